//! Grades a program: compiles it once, and spreads its cases over the idle cores.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio_util::sync::CancellationToken;

use super::Judge;
use super::outcome::{MOST_TIME_OUTS, Trial, skipped};
use super::suites::LoadedSuite;
use crate::model::{CaseResult, Error, Grading, ProblemId, Result, SAMPLE_GROUP, SourceFile, Suite, Verdict};
use crate::problems;
use crate::runner::{Executor, Program, Runner};
use crate::scoring::{Comparison, score};

/// How often a submission looks for another idle core.
const GLANCE: Duration = Duration::from_millis(5);

impl Judge {
    pub(super) async fn grade_program(
        &self,
        file: &SourceFile,
        suite: &LoadedSuite,
        hunt: bool,
    ) -> Result<Grading> {
        // Any fault in reading the inputs shows again when they are needed.
        let (compiled, _) = tokio::join!(self.runner.compile(std::slice::from_ref(file)), suite.inputs());
        let compiled = compiled?;
        let (cases, message) = match &compiled.program {
            Ok(program) => self.run_cases(&**program, suite).await?,
            Err(words) => {
                let refused = |case| {
                    Comparison { verdict: Verdict::CompileError, given: None, message: None }.applied_to(case)
                };
                (suite.cases.iter().map(refused).collect(), Some(words.clone()))
            }
        };
        let mut grading =
            Grading { message, isolation: Some(compiled.isolation), ..score(&suite.suite.groups, cases) };
        if let Ok(program) = &compiled.program
            && let Err(error) = super::feedback::explain(
                &mut grading,
                &**program,
                crate::model::encoding::decode(&file.source).into(),
                suite,
                hunt,
            )
            .await
        {
            tracing::warn!(%error, "the score stands, but its feedback is incomplete");
        }
        Ok(grading)
    }

    async fn run_cases(
        &self,
        program: &dyn Program,
        suite: &LoadedSuite,
    ) -> Result<(Vec<CaseResult>, Option<String>)> {
        let trial = |id: &ProblemId| Ok((*id, Trial::new(problems::find(id.0)?, &suite.suite.settings)));
        let sitting = Sitting {
            suite,
            trials: suite.suite.problems.iter().map(trial).collect::<Result<_>>()?,
            all_taken: CancellationToken::new(),
            shared: Mutex::new(Shared {
                next: 0,
                results: Vec::new(),
                skipping: Skipping::new(&suite.suite),
                departure: None,
            }),
        };
        let own_core = async {
            let mut bench = program.executor().await?;
            while sitting.run_next(&mut *bench).await? {}
            Ok(())
        };
        // A spare core is taken for one case at a time, so that other students never wait for it.
        // Between brisk cases a core waits on the judge, so one more sandbox than cores fills those gaps.
        let extra_sandbox = async |fills_gaps: bool| {
            let mut bench = None;
            while !sitting.all_taken.is_cancelled() {
                let core = if fills_gaps { None } else { self.cores.try_acquire().ok() };
                let may_run = if fills_gaps { sitting.is_brisk() } else { core.is_some() };
                if !may_run {
                    _ = tokio::time::timeout(GLANCE, sitting.all_taken.cancelled()).await;
                    continue;
                }
                let bench = match &mut bench {
                    Some(bench) => bench,
                    None => bench.insert(program.executor().await?),
                };
                sitting.run_next(&mut **bench).await?;
            }
            Ok::<_, Error>(())
        };
        let spare_cores = try_join_all((1..super::core_count()).map(|_| extra_sandbox(false)));
        tokio::try_join!(own_core, spare_cores, extra_sandbox(true))?;

        let Shared { mut results, departure, .. } =
            sitting.shared.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        results.sort_by_key(|case| case.sequence);
        // What is skipped must not depend on how many cores there were.
        let mut skipping = Skipping::new(&suite.suite);
        for (result, case) in results.iter_mut().zip(&suite.cases) {
            if skipping.skips(case) {
                *result = skipped().applied_to(case);
            }
            skipping.note(result);
        }
        Ok((results, departure))
    }
}

/// One program's way through one suite.
struct Sitting<'a> {
    suite: &'a LoadedSuite,
    trials: HashMap<ProblemId, Trial>,
    all_taken: CancellationToken,
    shared: Mutex<Shared>,
}

struct Shared {
    next: usize,
    results: Vec<CaseResult>,
    skipping: Skipping,
    departure: Option<String>,
}

impl Sitting<'_> {
    fn shared<T>(&self, change: impl FnOnce(&mut Shared) -> T) -> T {
        change(&mut self.shared.lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
    }

    /// Whether many cases are left, and the last few took next to no time.
    fn is_brisk(&self) -> bool {
        self.shared(|shared| {
            let recent = shared.results.last_chunk::<20>();
            shared.next + 200 < self.suite.cases.len()
                && recent.is_some_and(|recent| recent.iter().all(|case| matches!(case.cpu_ms, Some(..2))))
        })
    }

    /// False once there is none left.
    async fn run_next(&self, bench: &mut (dyn Executor + '_)) -> Result<bool> {
        let index = self.shared(|shared| {
            shared.next += 1;
            shared.next - 1
        });
        let Some(case) = self.suite.cases.get(index) else {
            self.all_taken.cancel();
            return Ok(false);
        };
        let (skips, doubtful) =
            self.shared(|shared| (shared.skipping.skips(case), shared.skipping.time_outs < MOST_TIME_OUTS));
        let (result, departure) = if skips {
            (skipped().applied_to(case), None)
        } else {
            let known = case.problem.and_then(|problem| self.trials.get(&problem)).zip(case.answer);
            let (trial, answer) =
                known.ok_or_else(|| Error::Internal(format!("the case {} has no answer", case.name)))?;
            let tried = trial.run(bench, &self.suite.clean_input(index).await?, answer, doubtful).await?;
            let (cpu_ms, memory_kib) = (Some(tried.cpu.as_millis() as i64), Some(tried.memory_kib as i64));
            (CaseResult { cpu_ms, memory_kib, ..tried.comparison.applied_to(case) }, tried.departure)
        };
        self.shared(|shared| {
            shared.skipping.note(&result);
            shared.results.push(result);
            shared.departure = shared.departure.take().or(departure);
        });
        Ok(true)
    }
}

/// Knows which cases can no longer change the score.
struct Skipping {
    time_outs: usize,
    all_or_nothing: bool,
    lost_groups: HashSet<String>,
}

impl Skipping {
    fn new(suite: &Suite) -> Self {
        let all_or_nothing = suite.groups.iter().any(|group| group.points.is_some());
        Self { time_outs: 0, all_or_nothing, lost_groups: HashSet::new() }
    }

    fn note(&mut self, result: &CaseResult) {
        self.time_outs += usize::from(result.verdict == Verdict::TimeLimit);
        if self.all_or_nothing && !result.verdict.passed() {
            self.lost_groups.insert(result.group.clone());
        }
    }

    fn skips(&self, case: &CaseResult) -> bool {
        // Skipping a sample would tell a student about the hidden cases before it.
        self.time_outs >= MOST_TIME_OUTS
            && case.group != SAMPLE_GROUP
            && self.lost_groups.contains(&case.group)
    }
}
