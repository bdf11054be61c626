//! Lets a regrade run only the tests that have changed.
//!
//! A test's result depends on the program, the test, the problem's rules and limits, the toolchain and the sandbox. The queue
//! finds the tests that are unchanged. A grading leaves a record of everything else, which the next one checks here.

use serde::{Deserialize, Serialize};

use super::Grader;
use super::job::EarlierGrading;
use super::known_results::{KnownResults, MOST_KNOWN_CASES, OutcomeDetails};
use super::suite::LoadedSuite;
use crate::model::{
    CaseOutcome, Counterexample, Digest, Digester, Grading, Hint, Isolation, Package, Result, Settings,
    SourceFile, Verdict,
};

/// All that a grading depends on, apart from the tests.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Basis {
    of_results: Digest,
    /// Hints and counterexamples also depend on the solution, the generator and the like.
    of_feedback: Digest,
}

/// What a grading's hint and counterexample follow from.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct FeedbackGrounds {
    /// The places of the first failure that students may see, and of the first hidden one, where there are any.
    pub first_failures: Vec<usize>,
    has_passed_a_case: bool,
    /// The hint that its outputs gave by themselves.
    diagnosis: Option<Hint>,
}

/// Stored beside a grading, as JSON. A record that cannot be read only makes the next grading run every test.
#[derive(Serialize, Deserialize)]
pub(super) struct ReuseRecord {
    pub basis: Basis,
    pub details: OutcomeDetails,
    pub grounds: FeedbackGrounds,
}

/// An earlier grading whose results still hold for the tests that are unchanged.
pub(super) struct Reusable {
    earlier: EarlierGrading,
    record: ReuseRecord,
}

impl Grader {
    /// `files` are those that were compiled. It is `None` if the suite is too large for results to be reused.
    pub(super) async fn basis(
        &self,
        files: &[SourceFile],
        suite: &LoadedSuite,
        settings: &Settings,
        isolation: Option<Isolation>,
    ) -> Result<Option<Basis>> {
        if suite.cases.len() > MOST_KNOWN_CASES {
            return Ok(None);
        }
        let package = suite.own().map(|problem| &problem.package);
        let languages = self.runner.languages();
        let of_program = files.first().and_then(|entry| languages.of_file(&entry.file_name));
        let checker = package.and_then(|package| package.checker.as_ref()?.tool.files.first());
        let of_checker = checker.and_then(|entry| languages.of_file(&entry.name));

        let mut digester = Digester::default();
        for language in
            of_program.map(|own| languages.toolchain_for(own, settings.python)).into_iter().chain(of_checker)
        {
            digester.add(self.runner.fingerprint(language).await?);
        }
        files.iter().for_each(|file| _ = digester.add(&file.file_name).add(&file.source));
        let limits = Settings { bounds: Vec::new(), scoring: Vec::new(), ..settings.clone() };
        let of_results =
            digester.add_json(&(limits, isolation)).add_json(&package.map(what_decides_results)).finish();
        let makers_of_inputs =
            package.map(|package| (&package.solution, &package.generator, &package.validators));
        let of_feedback = digester.add_json(&settings.bounds).add_json(&makers_of_inputs).finish();
        Ok(Some(Basis { of_results, of_feedback }))
    }
}

/// Empties the fields that are known to have no bearing on a result, so that any new field counts.
fn what_decides_results(package: &Package) -> Package {
    let mut package = Package {
        title: String::new(),
        statement: String::new(),
        statement_files: Vec::new(),
        validators: Vec::new(),
        generator: None,
        examples: Vec::new(),
        policy: None,
        starter: Vec::new(),
        ..package.clone()
    };
    // Each line of a table is a test's own input, whereas a test file may import the solution's helpers.
    package.code_tests.iter_mut().for_each(|tests| tests.tables.clear());
    if package.code_tests.as_ref().is_none_or(|tests| tests.test_files.is_empty()) {
        package.solution = None;
    }
    package
}

impl FeedbackGrounds {
    pub fn of(grading: &Grading, suite: &LoadedSuite, settings: &Settings) -> Self {
        let first_failure = |is_shown: bool| {
            let failures = grading.outcomes.iter().filter(|outcome| outcome.verdict.failed());
            failures
                .map(|outcome| outcome.index)
                .find(|&index| settings.shows(&suite.cases[index].group) == is_shown)
        };
        Self {
            first_failures: [true, false].into_iter().filter_map(first_failure).collect(),
            has_passed_a_case: grading.outcomes.iter().any(|outcome| outcome.verdict.passed()),
            diagnosis: grading.hint.clone(),
        }
    }
}

impl ReuseRecord {
    /// `None` for a program that crashed on every test. It may have lacked a library, which could be installed later.
    pub fn to_store(&self, outcomes: &[CaseOutcome]) -> Option<String> {
        let has_run =
            |outcome: &CaseOutcome| ![Verdict::RuntimeError, Verdict::Skipped].contains(&outcome.verdict);
        serde_json::to_string(self).ok().filter(|_| outcomes.iter().any(has_run))
    }
}

impl Reusable {
    /// `None` if anything but the tests has changed.
    pub fn new(earlier: EarlierGrading, basis: Basis) -> Option<Self> {
        let record: ReuseRecord = serde_json::from_str(&earlier.record).ok()?;
        (record.basis.of_results == basis.of_results).then_some(Self { earlier, record })
    }

    pub fn results(&self, suite: &LoadedSuite, settings: &Settings) -> KnownResults {
        let details = &self.record.details;
        let known = |(&index, outcome)| Some((index, details.result_of(outcome)?));
        let results = self.earlier.outcomes.iter().filter_map(known).collect();
        let mut known = KnownResults { results, io_note: details.io_note.clone(), symptom_log: None };
        // New feedback may need the first failure that students see, and that cannot be run after a hidden case.
        let is_a_shown_failure = |(index, outcome): &(&usize, &CaseOutcome)| {
            outcome.verdict.failed() && settings.shows(&suite.cases[**index].group)
        };
        if known.lacks_a_hidden_case(suite, settings)
            && let Some((index, _)) = self.earlier.outcomes.iter().find(is_a_shown_failure)
        {
            known.results.remove(index);
        }
        known
    }

    pub fn has_the_case(&self, index: usize) -> bool {
        self.earlier.outcomes.contains_key(&index)
    }

    /// The earlier hint and counterexample, if the program fails first on the same tests as before.
    pub fn feedback(&self, now: &ReuseRecord) -> Option<(Option<Hint>, Option<Counterexample>)> {
        let old_place = |index| Some(self.earlier.outcomes.get(index)?.index);
        let in_old_places = FeedbackGrounds {
            first_failures: now.grounds.first_failures.iter().map(old_place).collect::<Option<_>>()?,
            has_passed_a_case: now.grounds.has_passed_a_case,
            diagnosis: now.grounds.diagnosis.clone(),
        };
        let stands = self.earlier.has_its_feedback
            && !in_old_places.first_failures.is_empty()
            && (now.basis, &in_old_places) == (self.record.basis, &self.record.grounds);
        stands.then(|| (self.earlier.hint.clone(), self.earlier.counterexample.clone()))
    }
}
