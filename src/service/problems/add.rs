//! Adds a problem. Each of its programs is tried first, and nothing is stored unless all is well.

use std::collections::HashSet;
use std::sync::Arc;

use tokio::sync::OwnedSemaphorePermit;

use super::admission::{Admission, refusal};
use super::carry_over::PreviousVersion;
use super::code_tests::TestFinder;
use super::settings::apply_settings;
use super::suites::check_suite_name;
use super::{NewVersion, change_of_problem, check_replacing, revision_of};
use crate::local_files::Staging;
use crate::model::text::{quote, shorten};
use crate::model::{
    AddedProblem, Admitted, Advice, Digest, Digester, Error, Group, KeptSetting, Limit, Limits, NAME_BYTES,
    NewProblem, Package, ProblemSummary, Provenance, Replacing, Result, SUITE_GROUPS, SuiteName, SuitePlan,
};
use crate::scoring::{self, Matching};
use crate::service::access::reach::Access;
use crate::service::{Service, Teacher};
use crate::store::Tx;

/// A problem on its way in. It counts as an open upload.
pub struct ProblemUpload {
    service: Arc<Service>,
    access: Access,
    replacing: Replacing,
    _stream: OwnedSemaphorePermit,
}

impl Service {
    pub(super) async fn check_problem_name(&self, name: &SuiteName) -> Result<()> {
        if crate::problems::any_name(name.as_str()).is_err() || crate::problems::find(name.as_str()).is_ok() {
            return Err(Error::invalid("name", format!("the name {name} is reserved"))
                .advising(Advice::RenameProblem));
        }
        check_suite_name(name, self.limits())?;
        let package = Package { name: name.to_string(), ..Package::default() };
        match change_of_problem(&mut self.store.read().await?, name, Some(&package)).await? {
            Some(clash) => Err(Error::conflict(clash)),
            None => Ok(()),
        }
    }

    async fn changes_only_the_statement(&self, previous: &PreviousVersion, new: &NewVersion) -> Result<bool> {
        let PreviousVersion { suite, package: Some(package), .. } = previous else { return Ok(false) };
        if *package == new.package
            || !package.grades_like(&new.package)
            || suite.groups != new.groups
            || suite.settings != new.plan.settings
        {
            return Ok(false);
        }
        let old = self.load_own(suite.clone()).await?;
        let old_tests = old.cases().iter().zip(&old.problem()?.cases);
        let old_tests = old_tests.map(|(case, files)| (&case.name, &case.group, files));
        Ok(old_tests.eq(new.cases.iter().map(|(case, files)| (&case.name, &case.group, files))))
    }

    /// Changes the newest version in place, so that its students see the new statement at once and no mark moves.
    pub(super) async fn correct_statement(
        &self,
        previous: &PreviousVersion,
        corrected: Package,
        fingerprint: Option<Digest>,
    ) -> Result<()> {
        let suite = previous.suite.clone();
        let seen = previous
            .package
            .as_ref()
            .map_or(Replacing::Nothing, |package| Replacing::Revision(revision_of(&suite, package)));
        let correct = move |mut tx: Tx| async move {
            check_replacing(&mut tx, &suite.name, seen).await?;
            tx.correct_statement(suite.run, &corrected, fingerprint).await
        };
        self.store.write(correct).await
    }
}

impl Teacher {
    /// Refuses a name that will not do, before any file is sent.
    pub async fn open_problem(&self, name: &SuiteName, replacing: Replacing) -> Result<ProblemUpload> {
        let service = self.access.to_save(name).await?;
        let limits = service.limits();
        service.check_problem_name(name).await?;
        Ok(ProblemUpload {
            _stream: service.uploads.open_stream(limits)?,
            service: service.clone(),
            access: self.access.clone(),
            replacing,
        })
    }
}

/// A problem whose tests and settings are known. Its programs have not been tried on its inputs yet.
pub(super) struct PreparedProblem<'a> {
    pub admission: Admission<'a>,
    pub previous: Option<PreviousVersion>,
    provenance: Provenance,
    fingerprint: Digest,
    resets_something: bool,
}

impl ProblemUpload {
    /// `staging` holds every file that `new` names.
    pub async fn add(self, new: NewProblem, staging: Staging) -> Result<AddedProblem> {
        let service = &self.service;
        let mut prepared = Box::pin(self.prepare(new, staging)).await?;
        if let Some(previous) = &prepared.previous
            && !prepared.resets_something
            && service.store.read().await?.admitted(previous.suite.run).await?.fingerprint
                == Some(prepared.fingerprint)
        {
            let mut provenance = prepared.provenance;
            provenance.answered_by_solution = previous.provenance.answered_by_solution.clone();
            let problem = self.keep(previous, provenance).await?;
            return Ok(AddedProblem {
                problem,
                unchanged: true,
                statement_only: false,
                notes: prepared.admission.new.notes,
            });
        }

        let version = Box::pin(self.admit(&mut prepared)).await?;
        let PreparedProblem {
            admission: Admission { new: NewProblem { mut notes, .. }, mut staging, .. },
            previous,
            ..
        } = prepared;
        let of_cases = version.cases.iter().flat_map(|(_, files)| files.digests());
        let needed: HashSet<Digest> =
            version.package.files().map(|file| file.digest).chain(of_cases).collect();
        staging.files.retain(|digest, _| needed.contains(digest));

        if let Some(previous) = &previous
            && service.changes_only_the_statement(previous, &version).await?
        {
            service.files.store(&staging).await?;
            service.correct_statement(previous, version.package, version.admitted.fingerprint).await?;
            let problem = self.keep(previous, version.provenance).await?;
            return Ok(AddedProblem { problem, unchanged: false, statement_only: true, notes });
        }
        let (suite, note) =
            service.save_version(Some(&self.access), version, &staging, self.replacing).await?;
        notes.extend(note);
        let problem = service.summary(suite).await?;
        let unchanged = previous.is_some_and(|previous| previous.suite.version == problem.suite.version);
        Ok(AddedProblem { problem, unchanged, statement_only: false, notes })
    }

    pub(super) async fn prepare(
        &self,
        mut new: NewProblem,
        mut staging: Staging,
    ) -> Result<PreparedProblem<'_>> {
        let service = &self.service;
        check_replacing(&mut service.store.read().await?, &new.suite.name, self.replacing).await?;
        self.access.to_save(&new.suite.name).await?;
        let previous = service.previous_version(&new.suite.name).await?;
        let resets_something = !new.suite.reset.is_empty();
        let programs = service.choose_programs(&mut new, previous.as_ref(), &mut staging).await?;
        let grader = service.queue.grader();
        let languages = service.languages();
        let finder = TestFinder {
            grader,
            languages: languages.clone(),
            new: &mut new,
            staging: &mut staging,
            programs: &programs,
        };
        let test_by_test = Box::pin(finder.add_code_tests()).await?;
        let mut groups = scoring::groups_named(new.cases.iter().map(|case| case.group.as_str()));
        let (mut plan, mut provenance) = apply_settings(&mut new, previous.as_ref(), &groups, programs)?;
        if !plan.points.is_empty() && plan.settings.scoring.is_empty() {
            plan.settings.scoring = test_by_test;
        }
        check_plan(&new, &plan, &mut groups, service.limits())
            .map_err(|cause| refusal(&new.source, cause))?;

        let unanswered = new.cases.iter().filter(|case| case.answer.is_none());
        provenance.answered_by_solution = unanswered.map(|case| case.name.clone()).collect();
        let fingerprint = fingerprint(&new, &plan);
        let least_time_limit_ms =
            previous.as_ref().and_then(|previous| measured_limit(previous, &new, &provenance));
        let admission = Admission { grader, languages, new, plan, staging, groups, least_time_limit_ms };
        Ok(PreparedProblem { admission, previous, provenance, fingerprint, resets_something })
    }

    /// Tries the problem's programs, and makes the answers that are missing.
    pub(super) async fn admit(&self, prepared: &mut PreparedProblem<'_>) -> Result<NewVersion> {
        let admission = &mut prepared.admission;
        let added_before = match &prepared.previous {
            Some(previous) => self.service.added_tests(previous, &admission.new.suite).await?,
            None => Vec::new(),
        };
        admission.compile().await?;
        admission.validate_and_answer().await?;
        admission.refuse_a_silent_solution(&prepared.provenance.answered_by_solution)?;
        admission.take_out_prompts().await?;
        let cases = admission.cases()?;
        admission.fit_output_limit()?;
        let timings = admission.run_right_programs(&cases).await?;
        admission.try_generator(&cases).await?;
        let added_tests = admission.keep_added_tests(added_before).await?;
        let cases = admission.cases()?;
        admission.warn_of_weak_tests(&cases).await?;
        admission.plan.settings.check()?;

        let mut provenance = prepared.provenance.clone();
        provenance
            .answered_by_solution
            .extend(cases[cases.len() - added_tests..].iter().map(|(case, _)| case.name.to_string()));
        Ok(NewVersion {
            source: shorten(&admission.new.source, NAME_BYTES).into(),
            plan: admission.plan.clone(),
            groups: admission.groups.clone(),
            package: admission.new.package.clone(),
            admitted: Admitted { fingerprint: Some(prepared.fingerprint), timings },
            cases,
            provenance,
            added_tests,
        })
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
            return Err(format!("more than one test is named {}", quote(&case.name)));
        }
        if new.package.checker.is_none() {
            Matching::from_flags(&case.arguments.checker)?;
        }
    }
    if groups.len() > SUITE_GROUPS {
        return Err(format!("its subtasks are over the limit of {SUITE_GROUPS}"));
    }
    scoring::assign_points(groups, &plan.points)?;
    scoring::check_rules(groups, &plan.settings.scoring)
}
