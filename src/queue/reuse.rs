//! Finds what a submission's last grading says of the tests that have not changed since.

use std::collections::HashMap;
use std::sync::Arc;

use super::Queue;
use crate::grader::{EarlierGrading, LoadedSuite, MOST_KNOWN_CASES};
use crate::model::{CaseData, CaseResult, Result, Settings, SubmissionId, SuiteName};
use crate::store::CaseQuery;

/// Two tests with the same key give a program the same result, whatever their names and subtasks.
#[derive(PartialEq, Eq, Hash)]
struct TestKey<'a> {
    content: TestContent<'a>,
    /// More is found out about a failure that students may see.
    is_shown: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum TestContent<'a> {
    /// With its problem, and the digest of its input.
    BuiltIn(&'a str, u128),
    Own(&'a CaseData),
}

async fn keys_of<'a>(suite: &'a Arc<LoadedSuite>, settings: &Settings) -> Result<Vec<TestKey<'a>>> {
    let contents: Vec<TestContent> = match suite.own() {
        Some(problem) => problem.cases.iter().map(TestContent::Own).collect(),
        None => {
            let inputs = suite.cases.iter().zip(suite.named_inputs().await?);
            inputs.map(|(case, (_, input))| TestContent::BuiltIn(&case.problem, input)).collect()
        }
    };
    let cases = contents.into_iter().zip(&suite.cases);
    Ok(cases.map(|(content, case)| TestKey { content, is_shown: settings.shows(&case.group) }).collect())
}

impl Queue {
    /// `version` and `settings` are those that the submission is now to be graded on.
    pub(super) async fn earlier_grading(
        &self,
        submission: SubmissionId,
        name: &SuiteName,
        version: i64,
        settings: &Settings,
    ) -> Result<Option<EarlierGrading>> {
        let mut db = self.store.snapshot().await?;
        let Some((run, record)) = db.reuse_record(submission).await? else { return Ok(None) };
        let run = db.run(run).await?;
        let old = db.suite(name, run.suite_version).await?;
        let results = db.run_cases(CaseQuery::all(run.id), None).await?;
        drop(db);

        let new_suite = self.suites.load(name, version).await?;
        if new_suite.cases.len() > MOST_KNOWN_CASES {
            return Ok(None);
        }
        let old_suite = self.suites.load(name, old.version).await?;
        let mut by_key = HashMap::new();
        for (key, result) in keys_of(&old_suite, &old.settings).await?.into_iter().zip(results) {
            if result.cpu_ms.is_some() {
                by_key.entry(key).or_insert(result);
            }
        }
        let new_keys = keys_of(&new_suite, settings).await?.into_iter().enumerate();
        let outcomes =
            new_keys.filter_map(|(index, key)| Some((index, CaseResult::outcome(by_key.get(&key)?))));
        Ok(Some(EarlierGrading {
            record,
            outcomes: outcomes.collect(),
            hint: run.hint().cloned(),
            counterexample: run.counterexample().cloned(),
            has_its_feedback: !run.is_searching(),
        }))
    }
}
