//! A try on a teacher's own problem.

use std::sync::Arc;

use super::{LoadedCase, OwnJudge};
use crate::grader::ending::{self, TimeOut};
use crate::grader::on_core::ProgramOnCore;
use crate::grader::slips::{Evidence, Symptoms};
use crate::grader::tries::{TRY_OUTPUT_BYTES, refused, sample_places, with_all_it_wrote};
use crate::grader::{Core, LoadedSuite, OwnInput};
use crate::local_files::{LocalFile, disk_error};
use crate::model::clean_text::{LastLine, copy_clean};
use crate::model::*;
use crate::runner::Conditions;
use crate::scoring::{Comparison, LONGEST_SAMPLE};

/// One input that is ready to run on.
struct TryCase {
    case: LoadedCase,
    /// Whether the student is to be told if the program is right. If not, the answer may be empty.
    has_verdict: bool,
    known: TriedCase,
}

impl OwnJudge<'_> {
    pub async fn run_try(
        &mut self,
        files: &[SourceFile],
        input: Option<OwnInput>,
        suite: &LoadedSuite,
        core: &mut Core,
    ) -> Result<Tried> {
        let is_own_input = input.is_some();
        let cases = match input {
            Some(input) => vec![self.own_case(input).await?],
            None => self.samples(suite).await?,
        };
        let compiled = self.grader.runner.compile(files, self.settings).await?;
        let mut evidence = Evidence::new(files, &compiled);
        let mut program = match &compiled.program {
            Ok(program) => ProgramOnCore::new(&**program, core),
            Err(words) => {
                return refused(words.clone(), cases.into_iter().map(|case| case.known), evidence).await;
            }
        };
        self.explains = true;
        let mut tried = Vec::new();
        let mut room = TRY_OUTPUT_BYTES;
        for case in cases {
            let (case, symptoms) = match self.try_case(case, &mut program, &mut room).await {
                // With no validator, that is the first sign of an input which is not valid.
                Err(Error::Internal(_)) if is_own_input && self.problem.package.validators.is_empty() => {
                    return Err(Error::invalid("input", "the judge could not use that input; is it valid?"));
                }
                tried => tried?,
            };
            evidence.add_public(symptoms);
            tried.push(case);
        }
        Ok(Tried { compile_error: None, cases: tried, hint: evidence.hint().await? })
    }

    async fn samples(&mut self, suite: &LoadedSuite) -> Result<Vec<TryCase>> {
        let problem = self.problem;
        let mut cases = Vec::new();
        for index in sample_places(suite)? {
            let case = problem.load(index).await?;
            let [input, answer] = problem.cases[index].shown.clone();
            let mut known = TriedCase { name: suite.cases[index].name.to_string(), ..TriedCase::default() };
            known.input = input.or(case.input.text(LONGEST_SAMPLE)?);
            if !problem.package.is_interactive() {
                known.answer = Some(shown_answer(answer.unwrap_or(case.answer.excerpt(LONGEST_SAMPLE)?)));
            }
            cases.push(TryCase { case, has_verdict: true, known });
        }
        Ok(cases)
    }

    /// An input that is not valid is run all the same, with a word of what is wrong.
    async fn own_case(&mut self, OwnInput { file, judge }: OwnInput) -> Result<TryCase> {
        let problem = self.problem;
        let (input, mut writer) = LocalFile::create(problem.files.scratch())?;
        copy_clean(&file.source[..], &mut writer, LastLine::Ended).map_err(disk_error)?;
        let choices = problem.all_arguments();
        let arguments = choices.first().cloned().unwrap_or_default();
        let mut case = LoadedCase { input: Arc::new(input), answer: problem.file_holding("")?, arguments };
        let mut known = TriedCase { name: file.file_name, ..TriedCase::default() };
        let mut has_verdict = false;
        // What the validators and the solution say is for teachers: it may quote their source.
        match self.validate(&case.input, &choices).await? {
            Err(_) if problem.package.is_interactive() => {
                return Err(Error::invalid("input", "the input is not valid"));
            }
            Err(_) => known.message = Some("the input is not valid; check its layout and its bounds".into()),
            Ok(arguments) => {
                case.arguments = arguments;
                has_verdict = judge && problem.package.is_interactive();
                if judge && !has_verdict && problem.package.solution.is_some() {
                    match self.solve(&case.input, &case.arguments).await? {
                        Ok(answer) => {
                            known.answer = Some(shown_answer(answer.excerpt(LONGEST_SAMPLE)?));
                            (case.answer, has_verdict) = (answer, true);
                        }
                        Err(_) => {
                            known.message = Some("the judge could not solve this input; is it valid?".into())
                        }
                    }
                }
            }
        }
        Ok(TryCase { case, has_verdict, known })
    }

    async fn try_case(
        &mut self,
        TryCase { case, has_verdict, mut known }: TryCase,
        program: &mut ProgramOnCore<'_>,
        room: &mut usize,
    ) -> Result<(TriedCase, Option<Symptoms>)> {
        let problem = self.problem;
        let conditions = Conditions { transcribe: true, ..self.conditions() };
        if !has_verdict && !problem.package.is_interactive() {
            let outcome = self.run_in_turn(&conditions, program, &case).await?.0;
            let how_it_ended = ending::failure(&outcome, conditions.limits)?.map(|(_, how)| how);
            return Ok((with_all_it_wrote(known, how_it_ended, outcome, room), None));
        }
        let ran = self.run_under(&conditions, program, &case, TimeOut::Believe).await?;
        let Comparison { verdict, given, message } = ran.judged.comparison;
        (known.verdict, known.given) = (has_verdict.then_some(verdict), given);
        let is_about_its_ending = !matches!(verdict, Verdict::Accepted | Verdict::WrongAnswer);
        let message = message.filter(|_| has_verdict || is_about_its_ending);
        Ok((with_all_it_wrote(known, message, ran.outcome, room), ran.symptoms.filter(|_| has_verdict)))
    }
}

pub fn shown_answer(text: String) -> Label {
    text.trim_end().to_owned().into()
}
