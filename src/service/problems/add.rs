//! Adds a problem. Each of its programs is tried first, and nothing is stored unless all is well.

use std::collections::HashSet;
use std::sync::Arc;

use tokio::sync::OwnedSemaphorePermit;

use super::admission::{Admission, refusal};
use super::carry_over::PreviousVersion;
use super::code_tests::TestFinder;
use super::settings::apply_settings;
use super::suites::check_suite_name;
use super::{NewVersion, change_of_problem};
use crate::local_files::Staging;
use crate::model::text::{quote, shorten};
use crate::model::{
    AddedProblem, Admitted, Advice, Digest, Digester, Error, Group, KeptSetting, Limit, Limits, NAME_BYTES,
    NewProblem, Package, ProblemSummary, Provenance, Result, SUITE_GROUPS, SuiteName, SuitePlan,
};
use crate::scoring::{self, Matching};
use crate::service::{Service, Teacher};
use crate::store::Tx;

/// A problem on its way in. It counts as an open upload.
pub struct ProblemUpload {
    service: Arc<Service>,
    _stream: OwnedSemaphorePermit,
}

impl Teacher {
    /// Refuses a name that will not do, before any file is sent.
    pub async fn open_problem(&self, name: &SuiteName) -> Result<ProblemUpload> {
        let service = self.service.clone();
        let limits = self.service.limits();
        if crate::problems::any_name(name.as_str()).is_err() || crate::problems::find(name.as_str()).is_ok() {
            return Err(Error::invalid("name", format!("the name {name} is reserved"))
                .advising(Advice::RenameProblem));
        }
        check_suite_name(name, limits)?;
        let package = Package { name: name.to_string(), ..Package::default() };
        if let Some(clash) = change_of_problem(&mut service.store.read().await?, name, Some(&package)).await?
        {
            return Err(Error::conflict(clash));
        }
        Ok(ProblemUpload { _stream: service.uploads.open_stream(limits)?, service })
    }
}

impl ProblemUpload {
    /// `staging` holds every file that `new` names.
    pub async fn add(self, mut new: NewProblem, mut staging: Staging) -> Result<AddedProblem> {
        let service = &self.service;
        let previous = service.previous_version(&new.suite.name).await?;
        let resets_something = !new.suite.reset.is_empty();
        let programs = service.choose_programs(&mut new, previous.as_ref(), &mut staging).await?;
        let finder = TestFinder {
            grader: service.queue.grader(),
            languages: service.languages(),
            new: &mut new,
            staging: &mut staging,
            programs: &programs,
        };
        let test_by_test = Box::pin(finder.add_code_tests()).await?;
        let mut groups = scoring::groups_named(new.cases.iter().map(|case| case.group.as_str()));
        let (mut plan, provenance) = apply_settings(&mut new, previous.as_ref(), &groups, programs)?;
        if !plan.points.is_empty() && plan.settings.scoring.is_empty() {
            plan.settings.scoring = test_by_test;
        }

        check_plan(&new, &plan, &mut groups, service.limits())
            .map_err(|cause| refusal(&new.source, cause))?;
        let fingerprint = fingerprint(&new, &plan);
        if let Some(previous) = &previous
            && !resets_something
            && service.store.read().await?.admitted(previous.suite.run).await?.fingerprint
                == Some(fingerprint)
        {
            return Ok(AddedProblem {
                problem: self.keep(previous, provenance).await?,
                unchanged: true,
                notes: new.notes,
            });
        }

        let least_time_limit_ms =
            previous.as_ref().and_then(|previous| measured_limit(previous, &new, &provenance));
        let added_before = match &previous {
            Some(previous) => service.added_tests(previous, &new.suite).await?,
            None => Vec::new(),
        };
        let grader = service.queue.grader();
        let languages = service.languages();
        let mut admission = Admission { grader, languages, new, plan, staging, groups, least_time_limit_ms };
        admission.compile().await?;
        admission.validate_and_answer().await?;
        admission.take_out_prompts().await?;
        let cases = admission.cases()?;
        admission.fit_output_limit()?;
        let timings = admission.run_right_programs(&cases).await?;
        admission.try_generator(&cases).await?;
        let added_tests = admission.keep_added_tests(added_before).await?;
        let cases = admission.cases()?;
        admission.warn_of_weak_tests(&cases).await?;

        let Admission {
            new: NewProblem { source, package, mut notes, .. }, plan, mut staging, groups, ..
        } = admission;
        plan.settings.check()?;
        let of_cases = cases.iter().flat_map(|(_, files)| files.digests());
        let needed: HashSet<Digest> = package.files().map(|file| file.digest).chain(of_cases).collect();
        staging.files.retain(|digest, _| needed.contains(digest));
        let source = shorten(&source, NAME_BYTES).into();
        let admitted = Admitted { fingerprint: Some(fingerprint), timings };
        let version = NewVersion { source, plan, groups, package, admitted, cases, provenance, added_tests };
        let (suite, note) = service.save_version(version, &staging).await?;
        notes.extend(note);
        let problem = service.summary(suite).await?;
        let unchanged = previous.is_some_and(|previous| previous.suite.version == problem.suite.version);
        Ok(AddedProblem { problem, unchanged, notes })
    }

    /// The version stays as it is, but the teacher may now have given a value that the files stated, or the reverse.
    async fn keep(&self, previous: &PreviousVersion, provenance: Provenance) -> Result<ProblemSummary> {
        let upload = previous.suite.run;
        let added_tests = previous.added_tests;
        let record = move |mut tx: Tx| async move {
            let run = tx.run(upload).await?;
            tx.set_provenance(&run, &provenance, added_tests).await
        };
        self.service.store.write(record).await?;
        self.service.summary(previous.suite.clone()).await
    }
}

/// The previous time limit, if it was measured in the same way on the same programs. Timings vary from run to run,
/// and that must not make a limit tighter.
fn measured_limit(previous: &PreviousVersion, new: &NewProblem, provenance: &Provenance) -> Option<i64> {
    let timed_examples = |package: &Package| {
        let timed = package.examples.iter().filter(|example| example.sets_time_limit);
        Vec::from_iter(timed.map(|example| example.tool.digest()))
    };
    let is_the_same = previous.provenance.measured_by == Some(new.time_rule)
        && previous.provenance.given.solution == provenance.given.solution
        && timed_examples(previous.package.as_ref()?) == timed_examples(&new.package);
    if is_the_same && !new.suite.resets(KeptSetting::TimeLimit) {
        previous.suite.settings.time_limit_ms
    } else {
        None
    }
}

fn fingerprint(new: &NewProblem, plan: &SuitePlan) -> Digest {
    let points: Vec<i64> = plan.points.iter().map(|points| points.hundredths()).collect();
    Digester::default().add_json(&(&new.package, &new.cases, points, &plan.settings, new.time_rule)).finish()
}

/// All that can be checked without running anything. It gives the groups their points.
fn check_plan(
    new: &NewProblem,
    plan: &SuitePlan,
    groups: &mut [Group],
    limits: Limits,
) -> Result<(), String> {
    plan.settings.check().map_err(|error| error.to_string())?;
    let mut names = HashSet::new();
    for case in &new.cases {
        let longest = case.name.len().max(case.group.len());
        limits
            .check(Limit::NameBytes, longest, format_args!("the name of {}", case.label))
            .map_err(|error| error.to_string())?;
        if !names.insert(&case.name) {
            return Err(format!("more than one case is named {}", quote(&case.name)));
        }
        if new.package.checker.is_none() {
            Matching::from_flags(&case.arguments.checker)?;
        }
    }
    if groups.len() > SUITE_GROUPS {
        return Err(format!("its groups are over the limit of {SUITE_GROUPS}"));
    }
    scoring::assign_points(groups, &plan.points)?;
    scoring::check_rules(groups, &plan.settings.scoring)
}
