//! A test that calls one of the program's functions. The result is compared here, outside the sandbox.

use super::judgement::Judgement;
use crate::calls::{Expectation, REPLY_BYTES};
use crate::grader::own_problem::{LoadedCase, OwnProblem};
use crate::grader::tools::make_call;
use crate::model::text::shorten;
use crate::model::{Error, GIVEN_BYTES, MIB, Result, Verdict};
use crate::runner::{Conditions, Executor};
use crate::sandbox::Outcome;
use crate::scoring::Matching;
use crate::tasks::blocking;

pub struct CallTest<'a> {
    pub problem: &'a OwnProblem,
    pub case: LoadedCase,
}

impl CallTest<'_> {
    /// For a case with no answer, the judgement's message only says what the call did.
    pub(super) async fn run(
        &self,
        program: &mut dyn Executor,
        conditions: &Conditions,
    ) -> Result<(Outcome, Judgement)> {
        let (outcome, result) = make_call(program, self.problem, &self.case, conditions).await?;
        let Some(result) = result else {
            let cause = match outcome.output_file.as_deref() {
                None | Some("") => "the program ended before the call returned".into(),
                Some(_) => {
                    format!("the result cannot be read, or is over the limit of {} MiB", REPLY_BYTES / MIB)
                }
            };
            return Ok((outcome, Judgement::new(Verdict::RuntimeError, Some(cause))));
        };
        let matching = Matching::from_flags(&self.case.arguments.checker).map_err(Error::Internal)?;
        let answer = self.case.answer.clone();
        let (comparison, mistake) = blocking(move |_| {
            let made = result.under(matching);
            match answer.excerpt(8 * REPLY_BYTES)?.as_str() {
                "" => Ok(made.describe()),
                text => {
                    let unreadable = || {
                        Error::Internal(format!("the answer {} cannot be read", shorten(text, GIVEN_BYTES)))
                    };
                    Ok(made.judge(&Expectation::parse(text).ok_or_else(unreadable)?))
                }
            }
        })
        .await?;
        Ok((outcome, Judgement::from(comparison).with_mistake(mistake, self.problem)))
    }
}
