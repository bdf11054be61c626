//! Tries a new problem's programs, and makes its answers.

mod prompts;
mod timing;
mod warnings;

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::join_all;

use super::carry_over::notes_on_added_tests;
use crate::grader::{Batched, Grader, OwnProblem, SolvedInput};
use crate::local_files::{LocalFile, Staging};
use crate::model::text::{gist, some_of};
use crate::model::{
    Advice, Arguments, CaseData, Error, GIVEN_BYTES, Group, MIB, MOST_OUTPUT_MIB, NewProblem, NewProblemCase,
    Package, Result, Settings, SuitePlan, TestCase, Tool,
};
use crate::runner::CompileError;
use crate::runner::languages::Languages;
use crate::tasks::blocking;

pub fn refusal(file: &str, cause: impl std::fmt::Display) -> Error {
    Error::invalid("path", format!("{file}: {}; no problem was saved", gist(&cause.to_string())))
}

pub fn why_not_built(tool: &Tool, error: &CompileError) -> String {
    let what = if error.hint.is_some() { "breaks the problem's own rules" } else { "does not compile" };
    format!("{} {what}: {}", tool.name, error.message)
}

/// A new problem, while its programs are being tried.
pub struct Admission<'a> {
    pub grader: &'a Grader,
    pub languages: Languages,
    pub new: NewProblem,
    pub plan: SuitePlan,
    pub staging: Staging,
    pub groups: Vec<Group>,
    /// A measured time limit is never less than this.
    pub least_time_limit_ms: Option<i64>,
}

impl Admission<'_> {
    pub fn problem(&self, cases: &[(TestCase, CaseData)]) -> OwnProblem {
        let data = cases.iter().map(|(_, data)| data.clone()).collect();
        OwnProblem::new(self.new.package.clone(), data, Arc::new(self.staging.clone()))
    }

    /// A validator that this machine has no compiler for is left out, with a note. Marks do not depend on one.
    pub async fn compile(&mut self) -> Result<()> {
        let problem = &self.problem(&[]);
        let package = &self.new.package;
        let needed = package
            .checker
            .iter()
            .map(|checker| &checker.tool)
            .chain(&package.solution)
            .chain(&package.generator);
        let tools: Vec<&Tool> =
            package.validators.iter().map(|validator| &validator.tool).chain(needed).collect();
        let compiled =
            join_all(tools.iter().map(|tool| self.grader.check_compiles(problem, tool)).collect::<Vec<_>>())
                .await;
        let mut left_out = Vec::new();
        for (place, (tool, compiled)) in tools.into_iter().zip(compiled).enumerate() {
            match compiled {
                Ok(None) => {}
                Ok(Some(error)) => return Err(refusal(&self.new.source, why_not_built(tool, &error))),
                Err(Error::Internal(cause)) if place < package.validators.len() => {
                    left_out.push((place, format!("{} is not run, since {cause}", tool.name)));
                }
                Err(cause) => {
                    return Err(refusal(&self.new.source, format!("{} cannot be run: {cause}", tool.name)));
                }
            }
        }
        for (place, note) in left_out.into_iter().rev() {
            self.new.package.validators.remove(place);
            for Arguments { validators, .. } in self.new.cases.iter_mut().map(|case| &mut case.arguments) {
                if place < validators.len() {
                    validators.remove(place);
                }
            }
            self.new.notes.push(note);
        }
        Ok(())
    }

    pub async fn validate_and_answer(&mut self) -> Result<()> {
        let has_solution = self.new.package.solution.is_some();
        let unanswered: Vec<&String> =
            self.new.cases.iter().filter(|case| case.answer.is_none()).map(|case| &case.label).collect();
        if !unanswered.is_empty() && !has_solution {
            let accepted = self.new.package.examples.iter().find(|example| example.sets_time_limit);
            let such_as = accepted
                .map(|example| format!(", such as {}/{},", self.new.source, example.tool.name))
                .unwrap_or_default();
            let cause = format!(
                "there is no answer for {}; add the expected output, or a solution{such_as} to make it",
                some_of(&unanswered)
            );
            return Err(refusal(&self.new.source, cause).advising(Advice::GiveSolution));
        }
        // A case that is in several groups is run once.
        let mut places = HashMap::new();
        let mut batch = Vec::new();
        let mut labels = Vec::new();
        let key = |case: &NewProblemCase| {
            (case.input, case.arguments.clone(), case.data_files.clone(), case.answer.is_none())
        };
        for case in &self.new.cases {
            if *places.entry(key(case)).or_insert(batch.len()) == batch.len() {
                let input = self.staging.get(case.input)?;
                let arguments = [case.arguments.clone()].into();
                let data_files = case.data_files.clone();
                batch.push(Batched {
                    input,
                    arguments,
                    data_files,
                    needs_answer: case.answer.is_none(),
                    expected: None,
                });
                labels.push(case.label.clone());
            }
        }
        let settings = self.generous_settings(self.plan.settings.time_limit_ms);
        let solved = self.grader.solve_batch(&self.problem(&[]), &settings, &batch, true).await?;
        let mut answers = Vec::new();
        for (solved, label) in solved.into_iter().zip(labels) {
            answers.push(match solved {
                SolvedInput::Invalid(cause) | SolvedInput::Unsolved(cause) => {
                    return Err(refusal(&label, cause));
                }
                SolvedInput::Valid => None,
                SolvedInput::Solved(case, _) => {
                    let answer = case.answer.clone();
                    let digest = blocking(move |_| answer.digest()).await?;
                    self.staging.files.entry(digest).or_insert(case.answer);
                    Some(digest)
                }
            });
        }
        for case in &mut self.new.cases {
            case.answer = case.answer.or(answers[places[&key(case)]]);
        }
        Ok(())
    }

    /// An output limit that is not stated must not be why a solution fails.
    pub fn generous_settings(&self, time_limit_ms: Option<i64>) -> Settings {
        let output_limit_mib = self.plan.settings.output_limit_mib.or(Some(256));
        Settings { time_limit_ms, output_limit_mib, ..self.plan.settings.clone() }
    }

    pub fn cases(&self) -> Result<Vec<(TestCase, CaseData)>> {
        let case = |case: &NewProblemCase| {
            let NewProblemCase {
                name,
                group,
                input,
                answer,
                arguments,
                shown,
                worth,
                label,
                data_files,
                kind,
                other_answers,
                conversation,
            } = case.clone();
            let answer = answer.ok_or_else(|| refusal(&label, "it has no answer"))?;
            let known = TestCase {
                name: name.into(),
                group: group.into(),
                problem: self.new.package.name.clone().into(),
                answer: shown[1]
                    .clone()
                    .unwrap_or(self.staging.get(answer)?.excerpt(GIVEN_BYTES)?)
                    .trim_end()
                    .to_owned()
                    .into(),
                witness: None,
            };
            Ok((
                known,
                CaseData {
                    input,
                    input_bytes: self.staging.get(input)?.size()?,
                    answer,
                    arguments,
                    shown,
                    worth,
                    data_files,
                    other_answers,
                    conversation,
                    kind,
                },
            ))
        };
        self.new.cases.iter().map(case).collect()
    }

    /// No student may lose a mark for writing the right answer.
    pub fn fit_output_limit(&mut self) -> Result<()> {
        let NewProblem { cases, package, .. } = &self.new;
        let settings = &mut self.plan.settings;
        let size = |case: &NewProblemCase| self.staging.get(case.answer?).and_then(|file| file.size()).ok();
        let Some(largest) = cases.iter().max_by_key(|case| size(case)) else { return Ok(()) };
        let mib = size(largest).unwrap_or(0).div_ceil(MIB as u64) as i64;
        if let Some(limit) =
            settings.output_limit_mib.filter(|&limit| mib > limit && package.checker.is_none())
        {
            return Err(refusal(
                &largest.label,
                format!("its answer is over the output limit of {limit} MiB"),
            )
            .advising(Advice::SetOutputLimit));
        }
        let needed = 2 * mib;
        if settings.output_limit_mib.is_none() && needed > settings.output_mib() {
            settings.output_limit_mib = Some(needed.min(MOST_OUTPUT_MIB));
        }
        Ok(())
    }

    /// Appends those of the tests that audits added which are still valid, answered by the present solution.
    /// Gives how many they are.
    pub async fn keep_added_tests(&mut self, tests: Vec<(TestCase, Bytes)>) -> Result<usize> {
        let problem = self.problem(&[]);
        let mut kept = 0;
        let mut dropped = Vec::new();
        for (TestCase { name, group, .. }, input) in tests {
            let file = Arc::new(LocalFile::holding(&self.staging.scratch, &input)?);
            let input = self.staging.add(file.clone())?;
            let cases = &self.new.cases;
            // The teacher's files have it already if they were exported.
            if cases.iter().any(|case| case.input == input && case.group == *group) {
                continue;
            }
            let Some(neighbour) = cases.iter().rfind(|case| case.group == *group).cloned() else {
                dropped.push((name, "its subtask is gone".into()));
                continue;
            };
            if cases.iter().any(|case| case.name == *name) {
                dropped.push((name, "another test now has its name".into()));
                continue;
            }
            if problem.package.solution.is_none() || problem.package.is_interactive() {
                dropped.push((name, "there is no solution to answer it".into()));
                continue;
            }
            let arguments = [neighbour.arguments.clone()].into();
            let batch = [Batched {
                input: file,
                arguments,
                data_files: neighbour.data_files.clone(),
                needs_answer: true,
                expected: None,
            }];
            let kind = problem.kind_of(&batch[0].input)?;
            let (answer, other_answers) =
                match self.grader.solve_batch(&problem, &self.plan.settings, &batch, false).await?.pop() {
                    Some(SolvedInput::Solved(case, _)) => case.stage_answers(&mut self.staging)?,
                    Some(SolvedInput::Invalid(cause) | SolvedInput::Unsolved(cause)) => {
                        dropped.push((name, gist(&cause)));
                        continue;
                    }
                    Some(SolvedInput::Valid) | None => {
                        return Err(Error::Internal("the input was not solved".into()));
                    }
                };
            self.new.cases.push(NewProblemCase {
                label: name.to_string(),
                name: name.into(),
                input,
                answer: Some(answer),
                shown: Default::default(),
                kind,
                other_answers,
                conversation: Vec::new(),
                ..neighbour
            });
            self.groups.iter_mut().filter(|known| known.name == *group).for_each(|known| known.cases += 1);
            kept += 1;
        }
        self.new.notes.extend(notes_on_added_tests(kept, dropped));
        Ok(kept)
    }

    pub async fn try_generator(&self, cases: &[(TestCase, CaseData)]) -> Result<()> {
        let Package { generator: Some(generator), solution, .. } = &self.new.package else { return Ok(()) };
        let cause = match solution {
            _ if self.new.package.is_interactive() => Some("an interactive problem cannot have one".into()),
            None => {
                let cause =
                    format!("the generator {} needs a solution that passes every test", generator.name);
                return Err(refusal(&self.new.source, cause).advising(Advice::GiveSolution));
            }
            Some(_) => self.grader.check_generator(&self.problem(cases), &self.plan.settings).await?,
        };
        cause.map_or(Ok(()), |cause| {
            Err(refusal(&self.new.source, format!("the generator {} will not do: {cause}", generator.name)))
        })
    }
}
