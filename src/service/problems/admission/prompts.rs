//! Takes the teacher's own prompts out of a new problem's answers.

use super::Admission;
use crate::model::Result;
use crate::model::text::quote;
use crate::scoring::LONGEST_SAMPLE;
use crate::scoring::prompts::{Conversation, PromptedAnswer, guess_in_answers, learn_prompts};

/// The solution's prompts are learned from this many tests, and it is run on this many at a time.
const AT_ONCE: usize = 20;

/// If it prints nothing before a read on so many of the smallest tests, it is not run on the larger ones.
const FIRST_LOOK: usize = 3;

/// Without a solution, prompts are looked for only if no input or answer is larger than this.
const GUESSED_BYTES: usize = 1 << 20;

impl Admission<'_> {
    pub async fn take_out_prompts(&mut self) -> Result<()> {
        if !self.new.package.takes_typed_input() || !self.new.package.has_output_tests() {
            return Ok(());
        }
        let mut unexplained = self.output_tests();
        if self.new.package.solution.is_some() {
            unexplained = self.follow_the_solution().await?;
        }
        if self.new.package.ignores_prompts {
            self.guess_from_the_answers(&unexplained)?;
        }
        let prompted = self.new.cases.iter().filter(|case| !case.other_answers.is_empty());
        if let Some(case) = prompted.min_by_key(|case| !self.plan.settings.shows(&case.group)) {
            let whole = self.staging.get(case.other_answers[0])?.excerpt(LONGEST_SAMPLE)?;
            let bare = self.staging.get(case.answer.unwrap_or(case.input))?.excerpt(LONGEST_SAMPLE)?;
            let [whole, bare] = [&whole, &bare].map(|text| quote(text.trim_end()));
            self.new.notes.push(format!(
                "prompts are not checked, so where your output is {whole}, a student's need only be {bare}"
            ));
        }
        Ok(())
    }

    /// The places of the cases that run the program on an input.
    fn output_tests(&self) -> Vec<usize> {
        (0..self.new.cases.len()).filter(|&place| self.new.cases[place].kind.is_output()).collect()
    }

    /// Gives the places of the cases whose answers are not what the solution prints.
    async fn follow_the_solution(&mut self) -> Result<Vec<usize>> {
        let problem = self.problem(&self.cases()?);
        let settings = self.generous_settings(self.plan.settings.time_limit_ms);
        let mut places = self.output_tests();
        places.sort_by_key(|&place| {
            (!settings.shows(&self.new.cases[place].group), problem.cases[place].input_bytes)
        });
        let shown = self.new.cases.iter().filter(|case| settings.shows(&case.group)).count();
        let first_few = &places[..places.len().min(shown + FIRST_LOOK)];
        let mut conversations = self.grader.conversations(&problem, &settings, first_few).await?;
        let prints_before_a_read =
            |one: &Conversation| one.pauses.iter().any(|pause| pause.printed > 0 && pause.typed > 0);
        let may_have_prompts =
            self.new.package.ignores_prompts && conversations.iter().flatten().any(prints_before_a_read);
        if may_have_prompts {
            let more = &places[conversations.len()..places.len().min(AT_ONCE).max(conversations.len())];
            conversations.extend(self.grader.conversations(&problem, &settings, more).await?);
            self.new.package.solution_prompts =
                learn_prompts(&Vec::from_iter(conversations.iter().flatten().cloned()));
        }

        let mut unexplained = Vec::new();
        let mut rest = &places[..];
        while !conversations.is_empty() {
            let (batch, later) = rest.split_at(conversations.len());
            for (&place, conversation) in batch.iter().zip(conversations) {
                if !conversation
                    .map_or(Ok(false), |conversation| self.apply_conversation(place, conversation))?
                {
                    unexplained.push(place);
                }
            }
            rest = later;
            let goes_on = self.new.package.solution_prompts.is_some() || !unexplained.is_empty();
            let next = if goes_on { &rest[..rest.len().min(AT_ONCE)] } else { &[] };
            conversations = self.grader.conversations(&problem, &settings, next).await?;
        }
        Ok(unexplained)
    }

    /// False if the case's answer is not what the solution printed.
    fn apply_conversation(&mut self, place: usize, conversation: Conversation) -> Result<bool> {
        self.show_conversation(place, &conversation)?;
        let Some(answer) = self.new.cases[place].answer else { return Ok(false) };
        let answer = self.staging.get(answer)?.head(2 * conversation.output.len() + LONGEST_SAMPLE)?;
        let words = |text: &[u8]| Vec::from_iter(text.split(u8::is_ascii_whitespace).flatten().copied());
        if words(&answer) != words(&conversation.output) {
            return Ok(false);
        }
        if let Some(known) = &self.new.package.solution_prompts {
            let prompted = PromptedAnswer::of_solution(conversation, known);
            self.replace_answer(place, &prompted)?;
        }
        Ok(true)
    }

    fn guess_from_the_answers(&mut self, places: &[usize]) -> Result<()> {
        let mut tests = Vec::new();
        for &place in places {
            let case = &self.new.cases[place];
            let Some(answer) = case.answer else { return Ok(()) };
            let [input, answer] =
                [case.input, answer].map(|digest| self.staging.get(digest)?.head(GUESSED_BYTES + 1));
            let test = (input?, answer?);
            // Most problems have no prompts, which their first answer shows.
            let is_hopeless = tests.is_empty() && guess_in_answers(std::slice::from_ref(&test)).is_none();
            if is_hopeless || test.0.len().max(test.1.len()) > GUESSED_BYTES {
                return Ok(());
            }
            tests.push(test);
        }
        for (&place, prompted) in places.iter().zip(guess_in_answers(&tests).unwrap_or_default()) {
            self.show_conversation(place, &prompted.conversation)?;
            self.replace_answer(place, &prompted)?;
        }
        Ok(())
    }

    fn show_conversation(&mut self, place: usize, conversation: &Conversation) -> Result<()> {
        let case = &mut self.new.cases[place];
        if self.plan.settings.shows(&case.group)
            && conversation.output.len() <= LONGEST_SAMPLE
            && let Some(input) = self.staging.get(case.input)?.text(LONGEST_SAMPLE)?
        {
            case.conversation = conversation.turns(input.as_bytes());
        }
        Ok(())
    }

    fn replace_answer(&mut self, place: usize, prompted: &PromptedAnswer) -> Result<()> {
        if prompted.has_prompts() {
            let staging = &mut self.staging;
            let mut stage = |bytes: Vec<u8>| staging.add_bytes(&bytes);
            let case = &mut self.new.cases[place];
            case.answer = Some(stage(prompted.bare())?);
            case.other_answers = prompted.other_forms().into_iter().map(stage).collect::<Result<_>>()?;
        }
        Ok(())
    }
}
