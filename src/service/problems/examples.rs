//! Runs a package's example submissions: to verify it, and as the known mistakes of its audit.

use std::collections::HashMap;

use futures_util::future::join_all;
use futures_util::stream::{FuturesOrdered, Stream};
use jiff::{SignedDuration, Timestamp};

use super::{NewVersion, OwnSuite};
use crate::grader::{Extent, OwnProblem};
use crate::local_files::LocalFile;
use crate::model::text::{Examples, gist};
use crate::model::*;
use crate::scoring::{self, departure};
use crate::service::Teacher;

/// Adding a problem grades its accepted submissions. After this long the machine may have changed, so they are run again.
const TIMINGS_KEPT_FOR: SignedDuration = SignedDuration::from_mins(15);

/// Only so many of the commonest answers are tried as the constant one.
const COMMON_ANSWERS: usize = 20;

/// As in `on case 3: wrong_answer, line 1: …`.
pub fn first_failure(grading: &Grading, cases: &[TestCase]) -> Option<String> {
    if grading.verdict == Verdict::CompileError {
        return Some(format!("to compile: {}", gist(grading.message.as_deref().unwrap_or(""))));
    }
    let outcome = grading.outcomes.iter().find(|outcome| !outcome.verdict.passed())?;
    let words = outcome.judge_message.as_deref().or(outcome.message.as_deref());
    Some(format!("on case {}: {}", cases[outcome.index].name, gist(words.unwrap_or(outcome.verdict.into()))))
}

pub fn slowest_ms(grading: &Grading) -> Option<i64> {
    grading.outcomes.iter().filter_map(|outcome| outcome.usage).map(|usage| usage.cpu_ms.into()).max()
}

impl Teacher {
    /// In the package's order. Nothing is stored.
    pub async fn verify<'a>(&'a self, own: &'a OwnSuite) -> Result<impl Stream<Item = VerifiedExample> + 'a> {
        let examples = &own.problem()?.package.examples;
        if examples.is_empty() {
            let cause = "has no example submissions to verify; a package keeps them in folders such as submissions/accepted";
            return Err(Error::conflict(format!("{} {cause}", own.suite.name)));
        }
        let is_fresh = own
            .suite
            .created
            .is_some_and(|created| Timestamp::now().duration_since(created) < TIMINGS_KEPT_FOR);
        let timings = if is_fresh {
            self.service.store.read().await?.admitted(own.suite.run).await?.timings
        } else {
            Vec::new()
        };
        let verified = |example: &'a Example| {
            let known = timings.iter().find_map(|timed| known_to_pass(&own.suite, example, timed));
            async move {
                match known {
                    Some(known) => known,
                    None => self.verify_one(own, example).await,
                }
            }
        };
        Ok(examples.iter().map(verified).collect::<FuturesOrdered<_>>())
    }

    async fn verify_one(&self, own: &OwnSuite, example: &Example) -> VerifiedExample {
        let settings = &own.suite.settings;
        let cases = own.cases();
        let extent = if example.demands.is_empty() { Extent::Brief } else { Extent::Full };
        let graded =
            self.service.queue.grader().grade_example(&example.tool, &own.loaded, settings, extent).await;
        let grading = graded.unwrap_or_else(Grading::judge_error);
        let departure = departure(example, &grading, cases);
        let failure = first_failure(&grading, cases)
            .map(|failure| format!("it fails {failure}"))
            .or(grading.message.as_deref().map(gist));
        let was_cut_short = !has_points(&own.suite.groups)
            && grading.outcomes.iter().any(|outcome| outcome.verdict == Verdict::Skipped);
        VerifiedExample {
            file: example.file().into(),
            expected: example.expected,
            verdict: grading.verdict,
            score: grading.score.filter(|_| !was_cut_short),
            ok: departure.is_none(),
            cpu_ms: slowest_ms(&grading),
            time_limit_ms: settings.time_limit_ms.unwrap_or(DEFAULT_TIME_LIMIT_MS),
            message: departure
                .into_iter()
                .chain(failure)
                .reduce(|first, second| format!("{first}; {second}")),
        }
    }

    pub(in crate::service) async fn audit_own(&self, suite: Suite, fix: bool) -> Result<Audit> {
        let own = self.service.load_own(suite).await?;
        let audit = self.audit_version(&own).await?;
        if !fix || audit.holes() == 0 {
            return Ok(audit);
        }
        let patched = self.service.load_own(self.close_holes(&own, &audit).await?).await?;
        match patched.suite.cases - own.suite.cases {
            0 => Ok(audit),
            added => Ok(Audit { added, ..self.audit_version(&patched).await? }),
        }
    }

    async fn audit_version(&self, own: &OwnSuite) -> Result<Audit> {
        let problem = own.problem()?;
        let grader = self.service.queue.grader();
        let graded = wrong_examples(problem).map(|example| {
            grader.grade_example(&example.tool, &own.loaded, &own.suite.settings, Extent::Brief)
        });
        let gradings = join_all(graded.collect::<Vec<_>>()).await;
        let mut mistakes = Vec::new();
        let mut findings = Notes::from_iter(duplicates(own.cases(), problem));
        for (example, grading) in wrong_examples(problem).zip(gradings) {
            let grading = match grading {
                Err(cause) if grader.check_compiles(problem, &example.tool).await.is_err() => {
                    findings.push(gist(&format!(
                        "{} cannot be run, so it shows nothing: {cause}",
                        example.file()
                    )));
                    continue;
                }
                graded => graded?,
            };
            if grading.verdict == Verdict::CompileError {
                findings.push(format!("{} does not compile, so it shows nothing", example.file()));
                continue;
            }
            mistakes.push(AuditedMistake {
                problem: problem.package.name.clone().into(),
                id: example.file().into(),
                text: format!("The package files it under {}.", example.expected),
                caught: grading.score.is_some_and(|score| score.earned < score.max),
            });
        }
        if mistakes.is_empty() {
            findings.push(
                Note::new("no mistake is known: a package keeps wrong programs in submissions/wrong_answer")
                    .advising(Advice::SeeProblemTemplate),
            );
        }
        if problem.package.generator.is_none() && mistakes.iter().any(|mistake| !mistake.caught) {
            findings.push("the problem has no generator, so no cases can be added");
        }
        Ok(Audit {
            suite_version: own.suite.version,
            mistakes,
            findings,
            constant_score: constant_score(own, problem),
            added: 0,
        })
    }

    /// Saves a version with one generated case for each hole that it can find one for, in the last group that scores.
    async fn close_holes(&self, own: &OwnSuite, audit: &Audit) -> Result<Suite> {
        let problem = own.problem()?;
        let plan = own.suite.plan();
        let group =
            own.suite.groups.iter().rfind(|group| group.scores()).map_or("hidden", |group| &group.name);
        let mut cases: Vec<(TestCase, CaseData)> =
            own.cases().iter().cloned().zip(problem.cases.clone()).collect();
        let Some((like_it, data)) =
            cases.iter().rfind(|(case, _)| *case.group == *group).or(cases.last()).cloned()
        else {
            return Ok(own.suite.clone());
        };
        let mut staging = self.staging();
        let is_a_hole = |example: &&Example| {
            audit.mistakes.iter().any(|mistake| !mistake.caught && mistake.id == example.file())
        };
        for example in Vec::from_iter(wrong_examples(problem).filter(is_a_hole)) {
            let found = self
                .service
                .queue
                .grader()
                .catcher(problem, &plan.settings, &example.tool, &data.arguments)
                .await?;
            let Some(found) = found else { continue };
            let mut stage =
                |text: &str| staging.add(LocalFile::holding(&staging.scratch, text.as_bytes())?.into());
            let input = stage(&found.input)?;
            let answer = stage(&found.answer)?;
            let name = format!("{group}/audit-{}", cases.len() + 1).trim_start_matches('/').into();
            let excerpt = text::shorten(found.answer.trim_end(), GIVEN_BYTES).into_owned().into();
            cases.push((
                TestCase { name, group: group.into(), answer: excerpt, ..like_it.clone() },
                CaseData {
                    input,
                    input_bytes: found.input.len() as u64,
                    answer,
                    arguments: found.arguments,
                    shown: Default::default(),
                    worth: data.worth,
                },
            ));
        }
        if staging.files.is_empty() {
            return Ok(own.suite.clone());
        }
        let mut groups = scoring::groups_named(cases.iter().map(|(case, _)| &*case.group));
        scoring::assign_points(&mut groups, &plan.points).map_err(Error::conflict)?;
        let source = "audit --fix".into();
        let package = problem.package.clone();
        self.service
            .save_version(
                NewVersion { source, plan, groups, package, admitted: Admitted::default(), cases },
                &staging,
            )
            .await
    }
}

/// Its result, if `timed` is of this example and settles all that is asked of it.
fn known_to_pass(suite: &Suite, example: &Example, timed: &TimedProgram) -> Option<VerifiedExample> {
    let time_limit_ms = suite.settings.time_limit_ms?;
    let is_settled =
        example.expected == Expected::Accepted && example.demands.is_empty() && timed.cpu_ms < time_limit_ms;
    (timed.name == example.tool.name && is_settled).then_some(VerifiedExample {
        file: example.file().into(),
        expected: example.expected,
        verdict: Verdict::Accepted,
        score: Some(Score {
            earned: Points::new("score", timed.earned).ok()?,
            max: scoring::max_score(&suite.groups),
        }),
        ok: true,
        cpu_ms: Some(timed.cpu_ms),
        time_limit_ms,
        message: Some("as it was graded when the problem was added".into()),
    })
}

fn wrong_examples(problem: &OwnProblem) -> impl Iterator<Item = &Example> {
    problem
        .package
        .examples
        .iter()
        .filter(|example| !matches!(example.expected, Expected::Accepted | Expected::AsStated))
}

/// Only within a group, since subtasks share cases on purpose.
fn duplicates(cases: &[TestCase], problem: &OwnProblem) -> Option<String> {
    let mut first_with = HashMap::new();
    let mut repeats = Examples::default();
    for (case, data) in cases.iter().zip(&problem.cases) {
        let first = *first_with.entry((&case.group, data.input, &data.arguments)).or_insert(&case.name);
        if *first != case.name {
            repeats.add(|| format!("{} repeats {first}", case.name));
        }
    }
    (!repeats.is_empty()).then(|| format!("duplicates: {repeats}"))
}

/// With a checker, one output may pass more cases than it is the answer to.
fn constant_score(own: &OwnSuite, problem: &OwnProblem) -> Score {
    let mut counts: HashMap<Digest, usize> = HashMap::new();
    problem.cases.iter().for_each(|case| *counts.entry(case.answer).or_default() += 1);
    let mut answers = Vec::from_iter(counts.into_iter().filter(|_| !problem.package.is_interactive()));
    answers.sort_by_key(|&(answer, cases)| (std::cmp::Reverse(cases), answer.0));
    let scheme = own.loaded.scheme(&own.suite.settings);
    let earned_by = |(answer, _): &(Digest, usize)| {
        scoring::score_if(scheme, |index| problem.cases[index].answer == *answer)
    };
    let earned = answers.iter().take(COMMON_ANSWERS).map(earned_by).max().unwrap_or_default();
    Score { earned, max: scoring::max_score(&own.suite.groups) }
}
