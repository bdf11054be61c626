//! Tries a new problem's programs, and makes its answers.

mod prompts;
mod warnings;

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::{join_all, try_join_all};

use super::carry_over::notes_on_added_tests;
use super::examples::{first_failure, slowest_ms};
use crate::grader::{Batched, Extent, Grader, LoadedSuite, OwnProblem, SolvedInput, SuiteContent};
use crate::local_files::{LocalFile, Staging};
use crate::model::text::{gist, some_of};
use crate::model::{
    Advice, Arguments, CaseData, DEFAULT_TIME_LIMIT_MS, Error, GIVEN_BYTES, Group, LEAST_TIME_LIMIT_MS, MIB,
    MOST_OUTPUT_MIB, MOST_TIME_LIMIT_MS, NewProblem, NewProblemCase, Note, Package, Result, Settings,
    SuitePlan, TestCase, TimedProgram, Tool,
};
use crate::runner::CompileError;
use crate::runner::languages::{C, CPP, GO, Languages, PASCAL, RUST};
use crate::tasks::blocking;

/// While a time limit is being worked out, a right program has this long for a case.
const MEASURING_MS: i64 = 30_000;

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
                _ = (place < validators.len()).then(|| validators.remove(place));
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

    /// Checks the solution, or finds one among the accepted submissions, and works out the time limit.
    pub async fn run_right_programs(&mut self, cases: &[(TestCase, CaseData)]) -> Result<Vec<TimedProgram>> {
        let known = cases.iter().map(|(case, _)| case.clone()).collect();
        let problems = vec![self.new.package.name.clone().into()];
        let content = SuiteContent::Own(Box::new(self.problem(cases)));
        let suite = Arc::new(LoadedSuite::new(self.groups.clone(), problems, known, content));
        let stated_limit = self.plan.settings.time_limit_ms;
        let unhurried =
            Settings { time_limit_ms: stated_limit.max(Some(MEASURING_MS)), ..self.plan.settings.clone() };
        let mut timings = Vec::new();
        if let Some(solution) = &self.new.package.solution {
            let timed = self.time(solution, &suite, &unhurried).await?;
            self.refuse_a_solution_that_varies(cases, timed.as_ref().ok()).await?;
            timings
                .push(timed.map_err(|failure| refusal(&self.new.source, format!("the solution {failure}")))?);
        }

        let examples = self.new.package.examples.iter().filter(|example| example.sets_time_limit);
        let mut accepted: Vec<Tool> = examples.map(|example| example.tool.clone()).collect();
        let mut results = Vec::new();
        if stated_limit.is_none() {
            results =
                try_join_all(Vec::from_iter(accepted.iter().map(|tool| self.time(tool, &suite, &unhurried))))
                    .await?;
        } else if timings.is_empty() {
            // One that works is enough, and those that are compiled to machine code are the likeliest to be quick.
            accepted.sort_by_key(|tool| {
                self.languages
                    .of_file(&tool.files[0].name)
                    .map(|language| ![C, CPP, GO, PASCAL, RUST].contains(&language.id))
            });
            for tool in &accepted {
                results.push(self.time(tool, &suite, &self.plan.settings).await?);
                if results.last().is_some_and(Result::is_ok) {
                    break;
                }
            }
        }
        for result in results {
            result.map_or_else(|failure| self.new.notes.push(failure), |timed| timings.push(timed));
        }
        self.settle_time_limit(&timings);
        let quickest = timings.iter().min_by_key(|timed| timed.cpu_ms).map(|timed| &timed.name);
        let solution = &mut self.new.package.solution;
        *solution = solution.take().or(accepted.into_iter().find(|tool| Some(&tool.name) == quickest));
        Ok(timings)
    }

    /// The inner error says how it fails. A checker that fails on a right program refuses the whole problem.
    async fn time(
        &self,
        tool: &Tool,
        suite: &Arc<LoadedSuite>,
        settings: &Settings,
    ) -> Result<Result<TimedProgram, String>> {
        let grading = match self.grader.grade_example(tool, suite, settings, Extent::UntilFailure).await {
            Ok(grading) => grading,
            Err(cause) if self.grader.check_compiles(&self.problem(&[]), tool).await.is_err() => {
                return Ok(Err(gist(&format!("{} cannot be run: {cause}", tool.name))));
            }
            Err(cause) => return Err(refusal(&self.new.source, format!("with {}, {cause}", tool.name))),
        };
        let failed = grading.outcomes.iter().find(|outcome| !outcome.verdict.passed());
        if let Some(outcome) = failed.filter(|_| self.new.package.solution.as_ref() == Some(tool))
            && let Some(error) = self.refusal_of_a_unit_test(outcome)?
        {
            return Err(error);
        }
        if let Some(failure) = first_failure(&grading, &suite.cases) {
            return Ok(Err(format!("{} fails {failure}", tool.name)));
        }
        let earned = grading.score.map_or(0.0, |score| score.earned.as_f64());
        Ok(Ok(TimedProgram { name: tool.name.clone(), earned, cpu_ms: slowest_ms(&grading).unwrap_or(0) }))
    }

    fn settle_time_limit(&mut self, timings: &[TimedProgram]) {
        let NewProblem { time_rule, notes, .. } = &mut self.new;
        let settings = &mut self.plan.settings;
        let seconds = |ms: i64| ms as f64 / 1000.0;
        match (settings.time_limit_ms, timings.iter().max_by_key(|timed| timed.cpu_ms)) {
            (Some(limit), Some(TimedProgram { name, cpu_ms, .. })) if *cpu_ms > limit => {
                notes.push(format!(
                    "{name} takes {} s on a test, which is over the time limit",
                    seconds(*cpu_ms)
                ));
            }
            (Some(_), _) => {}
            (None, Some(TimedProgram { name, cpu_ms, .. })) => {
                let limit = time_rule.limit_ms(*cpu_ms).clamp(LEAST_TIME_LIMIT_MS, MOST_TIME_LIMIT_MS);
                let limit = limit.max(self.least_time_limit_ms.unwrap_or(0));
                settings.time_limit_ms = Some(limit);
                notes.push(
                    Note::new(format!(
                        "the time limit is {} s, which is at least {} times the {} s that {name} takes",
                        seconds(limit),
                        time_rule.multiplier,
                        seconds(*cpu_ms)
                    ))
                    .advising(Advice::SetTimeLimit),
                );
            }
            (None, None) => {
                settings.time_limit_ms = Some(DEFAULT_TIME_LIMIT_MS);
                notes.push(
                    Note::new(format!(
                        "there is no accepted submission or solution to time, so the time limit is {} s",
                        seconds(DEFAULT_TIME_LIMIT_MS)
                    ))
                    .advising(Advice::SetTimeLimit),
                );
            }
        }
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
