//! Has a program's driver make one call, and reads its reply.

use crate::calls::{CallReply, Expectation, REPLY_BYTES, TestCall};
use crate::grader::own_problem::{LoadedCase, OwnProblem};
use crate::local_files::LocalFile;
use crate::model::Result;
use crate::runner::{self, Conditions, Executor};
use crate::sandbox::{Attachment, Outcome};
use crate::scoring::{MadeCall, Matching};
use crate::tasks::blocking;

/// The drivers have these names too.
const REQUEST_FILE: &str = ".call";
const REPLY_FILE: &str = ".reply";

/// A call, and what a program did with it.
pub struct CallResult {
    pub call: TestCall,
    pub reply: CallReply,
    pub printed: String,
}

impl CallResult {
    pub fn under(&self, matching: Matching) -> MadeCall<'_> {
        MadeCall { call: &self.call, reply: &self.reply, printed: &self.printed, matching }
    }

    /// For the solution's result. The error says why other programs cannot be held to it.
    pub fn as_expectation(&self) -> Result<Expectation, String> {
        let failure = || self.under(Matching::default()).failure().map(|(how, _)| how).unwrap_or_default();
        match Expectation::of_solution(&self.reply, &self.printed).ok_or_else(failure)? {
            expected if expected.is_opaque() => Err(format!(
                "the call returns {}, which cannot be compared; test that object's attributes or methods instead",
                self.reply.text_of_value().unwrap_or_default()
            )),
            expected => Ok(expected),
        }
    }
}

/// There is no result if the program gave no reply that can be read. The case's answer is not touched.
pub async fn make_call(
    program: &mut dyn Executor,
    problem: &OwnProblem,
    case: &LoadedCase,
    conditions: &Conditions,
) -> Result<(Outcome, Option<CallResult>)> {
    let call = case.call().await?;
    let defined = problem.package.code_tests.as_ref().map_or(&[][..], |tests| &tests.defines);
    let request = problem.file_holding(call.request(defined))?;
    let (printed, to_printed) = LocalFile::create(problem.files.scratch())?;
    let (reply, to_reply) = LocalFile::create(problem.files.scratch())?;
    let mut files = case.data_attachments()?;
    files.extend([
        (Attachment::Copy(REQUEST_FILE.into()), request.open()?),
        (Attachment::Output, to_printed),
        (Attachment::OutputFile, to_reply),
    ]);
    let conditions = Conditions { output_file: Some(REPLY_FILE.into()), ..conditions.clone() };
    let mut outcome = program.call(&conditions, runner::Call { files, ..runner::Call::default() }).await?;
    outcome.transcript.iter_mut().for_each(|transcript| transcript.output_file = None);
    let read = move |_: &_| {
        let printed = printed.excerpt(REPLY_BYTES)?;
        Ok(CallReply::decode(&reply.head(REPLY_BYTES + 1)?).map(|reply| CallResult { call, reply, printed }))
    };
    Ok((outcome, blocking(read).await?))
}
