//! A test whose input, answer and output are files of any size. The output is compared, or given to a checker.

use std::cmp::Reverse;
use std::io::BufReader;
use std::sync::Arc;

use super::checker;
use super::judgement::{Judgement, NearMiss};
use crate::grader::ending;
use crate::grader::own_problem::{LoadedCase, OwnProblem};
use crate::grader::tools::{FileRun, ToolRunner, conversation_in};
use crate::local_files::{LocalFile, disk_error};
use crate::model::text::shorten;
use crate::model::{Error, GIVEN_BYTES, Result, Verdict};
use crate::runner::{Conditions, Executor};
use crate::sandbox::Outcome;
use crate::scoring::prompts::{Conversation, ConversationReader, Reading, Readings};
use crate::scoring::{Difference, LONGEST_SAMPLE, Matching};
use crate::tasks::blocking;

const READ_BYTES: usize = 1 << 16;

pub struct FileTest<'a> {
    pub problem: &'a OwnProblem,
    pub case: LoadedCase,
}

impl FileTest<'_> {
    /// Also gives the program's output.
    pub(super) async fn run(
        &self,
        program: &mut dyn Executor,
        conditions: &Conditions,
    ) -> Result<(Outcome, Arc<LocalFile>)> {
        FileRun::of(&self.case, conditions, self.problem).on(program).await
    }

    /// The check allows other words, so a prompt could pass for the answer.
    pub(super) fn prompts_could_help(&self) -> bool {
        let package = &self.problem.package;
        package.ignores_prompts
            && package.checker.is_none()
            && self.matching().is_ok_and(|matching| matching.contains)
    }

    fn matching(&self) -> Result<Matching> {
        Matching::from_flags(&self.case.arguments.checker).map_err(Error::Internal)
    }

    /// Checks an output as it stands.
    pub async fn check(&self, tools: &mut ToolRunner<'_>, output: &LocalFile) -> Result<Judgement> {
        let mut judgement = match &self.problem.package.checker {
            Some(checker) => {
                let call = checker::call(checker, &self.case, Some(output))?;
                let outcome = tools.call(self.problem, &checker.tool, call).await?;
                checker::judgement(checker, &outcome, self.problem.tool_limits())?
            }
            None => self.compare(output).await?,
        };
        let excerpt = output.excerpt(if judgement.passed() { GIVEN_BYTES } else { LONGEST_SAMPLE })?;
        let given = shorten(&excerpt, GIVEN_BYTES).trim_end().to_owned();
        judgement.comparison.given = (!given.is_empty()).then_some(given);
        if !judgement.passed() {
            let answer = self.case.answer.excerpt(LONGEST_SAMPLE)?;
            if has_the_words_in_another_order(&excerpt, &answer) {
                judgement.near_miss = Some(NearMiss::InAnotherOrder);
            }
            let difference = Difference::find(&excerpt, &answer, judgement.comparison.message.as_deref());
            judgement.wrong_byte = difference.map(|difference| difference.first_wrong_byte);
            judgement.longer_output = (excerpt.len() > GIVEN_BYTES).then(|| excerpt.trim_end().into());
        }
        Ok(judgement)
    }

    /// Checks what a run printed. If its input was typed, its prompts are told apart.
    pub(super) async fn check_run(
        &self,
        tools: &mut ToolRunner<'_>,
        output: &LocalFile,
        outcome: &Outcome,
    ) -> Result<Judgement> {
        let conversation = if outcome.pauses.is_empty() { None } else { conversation_in(output, outcome)? };
        match conversation {
            Some(conversation) => self.check_conversation(tools, conversation).await,
            None => self.check(tools, output).await,
        }
    }

    /// Checks the same without a last line such as `Press Enter to close`. `None` if there is no such line.
    pub(super) async fn check_without_farewell(
        &self,
        tools: &mut ToolRunner<'_>,
        output: &LocalFile,
        outcome: &Outcome,
    ) -> Result<Option<Judgement>> {
        let Some(mut conversation) = conversation_in(output, outcome)? else { return Ok(None) };
        let Ok(text) = str::from_utf8(&conversation.output) else { return Ok(None) };
        let asks_for_a_key = || ending::without_request_for_a_key(text);
        let Some(answer) = ending::without_last_prompt(text, outcome).or_else(asks_for_a_key) else {
            return Ok(None);
        };
        conversation.output = format!("{}\n", answer.trim_end_matches('\n')).into();
        conversation.pauses.retain(|pause| pause.typed > 0 && pause.printed < conversation.output.len());
        match conversation.pauses.is_empty() {
            true => self.check(tools, &*self.problem.file_holding(conversation.output)?).await.map(Some),
            false => self.check_conversation(tools, conversation).await.map(Some),
        }
    }

    async fn check_conversation(
        &self,
        tools: &mut ToolRunner<'_>,
        conversation: Conversation,
    ) -> Result<Judgement> {
        let ignores_prompts = self.problem.package.ignores_prompts;
        let only_reading = match ignores_prompts {
            true => self.prompts_could_help().then_some(Reading::WITHOUT_QUESTIONS),
            false => Some(Reading::AS_PRINTED),
        };
        let expected = self.case.answer.head(LONGEST_SAMPLE)?;
        let mut passing = Readings::default();
        let mut best: Option<(_, Reading, Judgement)> = None;
        let mut some_reading_passes = false;
        let input = self.case.input.head(LONGEST_SAMPLE)?;
        let (reader, groups) = blocking(move |_| {
            let reader = ConversationReader::new(conversation, &input);
            let groups = reader.groups_of_readings();
            Ok((reader, groups))
        })
        .await?;
        for readings in groups {
            let reading = readings[0];
            let answer = reader.answer(reading);
            let counting =
                readings.into_iter().filter(|reading| only_reading.is_none_or(|only| only == *reading));
            let counting = Vec::from_iter(counting);
            let judgement = match self.check(tools, &*self.problem.file_holding(&answer)?).await {
                // A checker may break on a part of an output, and the verdict does not depend on that part.
                Err(_) if counting.is_empty() => continue,
                judgement => judgement?,
            };
            some_reading_passes |= judgement.passed();
            if judgement.passed() {
                counting.iter().for_each(|reading| passing.add(*reading));
            }
            let merit = (judgement.passed(), likeness(&answer, &expected));
            if !counting.is_empty() && best.as_ref().is_none_or(|(best, ..)| merit > *best) {
                best = Some((merit, reading, judgement));
            }
        }
        let (_, reading, mut judgement) =
            best.ok_or_else(|| Error::Internal("the output cannot be read".into()))?;
        judgement.readings = passing;
        judgement.wrong_byte = judgement.wrong_byte.map(|place| reader.place_in_output(reading, place));
        if some_reading_passes && !judgement.passed() {
            judgement.near_miss =
                Some(if ignores_prompts { NearMiss::WithPrompts } else { NearMiss::WithoutPrompts });
        }
        Ok(judgement)
    }

    async fn compare(&self, output: &LocalFile) -> Result<Judgement> {
        let matching = self.matching()?;
        let open = |file: &LocalFile| file.open().map(|file| BufReader::with_capacity(READ_BYTES, file));
        let answers = [&self.case.answer].into_iter().chain(&self.case.other_answers);
        let pairs = answers.map(|answer| Ok((open(answer)?, open(output)?))).collect::<Result<Vec<_>>>()?;
        let difference = blocking(move |_| {
            let mut first = None;
            for (answer, output) in pairs {
                let Some(difference) = matching.first_difference(answer, output).map_err(disk_error)? else {
                    return Ok(None);
                };
                first.get_or_insert(difference);
            }
            Ok(first)
        });
        let difference = difference.await?;
        let verdict = if difference.is_some() { Verdict::WrongAnswer } else { Verdict::Accepted };
        Ok(Judgement::new(verdict, difference))
    }
}

/// Ranks the readings of a wrong output, so that the student is shown the one that they most likely meant.
fn likeness(output: &[u8], expected: &[u8]) -> (usize, Reverse<usize>, Reverse<usize>) {
    let lines = |text: &[u8]| text.trim_ascii_end().split_inclusive(|&byte| byte == b'\n').count();
    let same = output.iter().zip(expected).take_while(|(one, other)| one == other).count();
    let same_lines = expected[..same].iter().filter(|&&byte| byte == b'\n').count();
    (same_lines, Reverse(lines(output).abs_diff(lines(expected))), Reverse(output.len()))
}

fn has_the_words_in_another_order(output: &str, answer: &str) -> bool {
    let [mut given, mut right] = [output, answer].map(|text| {
        Vec::from_iter(
            text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()),
        )
    });
    let differ = given != right;
    given.sort_unstable();
    right.sort_unstable();
    differ && given == right
}
