//! Grades a new problem's solution and accepted submissions, and works out the time limit from their times.

use std::sync::Arc;

use futures_util::future::try_join_all;

use super::{Admission, refusal};
use crate::grader::{Extent, LoadedSuite, SuiteContent};
use crate::model::text::gist;
use crate::model::{
    Advice, CaseData, DEFAULT_TIME_LIMIT_MS, LEAST_TIME_LIMIT_MS, MOST_TIME_LIMIT_MS, NewProblem, Note,
    Result, Settings, TestCase, TimedProgram, Tool,
};
use crate::runner::languages::{C, CPP, GO, PASCAL, RUST};
use crate::service::problems::examples::{first_failure, slowest_ms};

/// While a time limit is being worked out, a right program has this long for a case.
const MEASURING_MS: i64 = 30_000;

impl Admission<'_> {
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
}
