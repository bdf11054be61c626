//! Holds a suite against the known mistakes, and adds tests for those that it misses.

use std::ops::ControlFlow;
use std::sync::Arc;

use futures_util::future::join_all;

use super::NewVersion;
use super::carry_over::PreviousVersion;
use crate::grader::{Extent, LoadedSuite, OwnProblem};
use crate::local_files::LocalFile;
use crate::model::text::{gist, shorten};
use crate::model::{
    Admitted, Advice, Audit, AuditedMistake, CaseData, Error, Example, GIVEN_BYTES, NewCase, Note,
    ProblemRight, Replacing, Result, Run, Settings, Suite, SuiteName, TestCase, Verdict,
};
use crate::scoring::{self, Auditor};
use crate::service::history::upload::UploadTarget;
use crate::service::{Service, Teacher, Upload};
use crate::tasks::blocking;

/// What the history gives as the source of a version that an audit made.
const SOURCE: &str = "tests added by an audit";

/// One version of a suite, and what its audit found.
struct Audited {
    suite: Suite,
    loaded: Arc<LoadedSuite>,
    auditor: Auditor,
    audit: Audit,
}

impl Teacher {
    /// With `fix`, this saves a version with tests for the mistakes that are missed, and gives that version's audit.
    pub async fn audit(&self, name: &SuiteName, fix: bool) -> Result<Audit> {
        let before = self.audit_version(self.suite(name, None).await?).await?;
        let audit = before.audit.clone();
        if !fix || audit.holes() == 0 {
            return Ok(audit);
        }
        let cases_before = before.suite.cases;
        let fixed = match before.loaded.own() {
            Some(problem) => self.add_generated_tests(&before, problem).await?,
            None => self.add_built_in_tests(before).await?,
        };
        let Some(fixed) = fixed else { return Ok(audit) };
        Ok(Audit { added: fixed.cases - cases_before, ..self.audit_version(fixed).await?.audit })
    }

    async fn audit_version(&self, suite: Suite) -> Result<Audited> {
        let service = self.access.to_problem(&suite.name).await?;
        let loaded = service.suites.load(&suite.name, suite.version).await?;
        let mut auditor = Auditor::new(suite.clone());
        match loaded.own() {
            Some(problem) => {
                auditor.examine_files(&loaded.cases, &problem.cases, &problem.package);
                Self::grade_wrong_examples(service, &mut auditor, problem, &loaded, &suite.settings).await?;
            }
            None => {
                let examined = loaded.examine(auditor, |auditor, cases, batch| {
                    auditor.examine(cases, batch.first, &batch.instances);
                    ControlFlow::Continue(())
                });
                auditor = examined.await?;
            }
        }
        blocking(move |_| Ok(Audited { audit: auditor.audit(&loaded.cases), suite, loaded, auditor })).await
    }

    /// A package's known mistakes are its wrong example submissions.
    async fn grade_wrong_examples(
        service: &Service,
        auditor: &mut Auditor,
        problem: &OwnProblem,
        suite: &Arc<LoadedSuite>,
        settings: &Settings,
    ) -> Result<()> {
        let grader = service.queue.grader();
        let examples = Vec::from_iter(problem.package.wrong_examples());
        let graded = examples
            .iter()
            .map(|example| grader.grade_example(&example.tool, suite, settings, Extent::Brief));
        let gradings = join_all(Vec::from_iter(graded)).await;
        let mut known = 0;
        let mut missed = 0;
        for (example, grading) in examples.into_iter().zip(gradings) {
            let file = example.file();
            let grading = match grading {
                Err(cause) if grader.check_compiles(problem, &example.tool).await.is_err() => {
                    auditor
                        .note_finding(gist(&format!("{file} cannot be run, so it shows nothing: {cause}")));
                    continue;
                }
                graded => graded?,
            };
            if grading.verdict == Verdict::CompileError {
                auditor.note_finding(format!("{file} does not compile, so it shows nothing"));
                continue;
            }
            let caught = grading.score.is_some_and(|score| score.earned < score.max);
            known += 1;
            missed += usize::from(!caught);
            auditor.note_mistake(AuditedMistake {
                problem: problem.package.name.clone().into(),
                id: file.into(),
                text: describe_mistake(problem, example).await?,
                caught,
            });
        }
        if known == 0 {
            auditor.note_finding(
                Note::new("the problem has no wrong examples, so nothing was checked; they go in the folder submissions/wrong_answer")
                    .advising(Advice::SeeProblemTemplate),
            );
        }
        if missed > 0 && !problem.package.can_make_tests() {
            auditor.note_finding("the problem has no generator, so no tests can be added");
        }
        Ok(())
    }

    /// Saves a version with a generated test for each missed example that one can be found for, in the last group
    /// that scores. `None` if no test is found.
    async fn add_generated_tests(&self, audited: &Audited, problem: &OwnProblem) -> Result<Option<Suite>> {
        let service = self.access.to_problem_with(ProblemRight::Edit, &audited.suite.name).await?;
        let Audited { suite, loaded, audit, .. } = audited;
        let group = suite
            .groups
            .iter()
            .rfind(|group| group.scores() && !suite.settings.shows(&group.name))
            .map_or("hidden", |group| &group.name);
        let mut cases = Vec::from_iter(loaded.cases.iter().cloned().zip(problem.cases.clone()));
        let last_in_group = cases.iter().rfind(|(case, _)| *case.group == *group).or(cases.last());
        let Some((neighbour, its_files)) = last_in_group.cloned() else { return Ok(None) };
        let grader = service.queue.grader();
        let mut name_in = Auditor::names_for_new_cases(&loaded.cases);
        let mut staging = self.staging();
        for example in problem.package.wrong_examples() {
            if !audit.mistakes.iter().any(|mistake| !mistake.caught && mistake.id == example.file()) {
                continue;
            }
            let found = grader.test_that_catches(
                &example.tool,
                loaded,
                problem,
                &suite.settings,
                &its_files.arguments,
            );
            let Some(found) = found.await? else { continue };
            let kind = problem.kind_of(&LocalFile::holding(&staging.scratch, found.input.as_bytes())?)?;
            let mut stage = |text: &str| staging.add_bytes(text.as_bytes());
            let files = CaseData {
                input: stage(&found.input)?,
                input_bytes: found.input.len() as u64,
                answer: stage(&found.answer)?,
                arguments: found.arguments,
                shown: Default::default(),
                worth: its_files.worth,
                other_answers: found.other_answers.iter().map(|other| stage(other)).collect::<Result<_>>()?,
                data_files: Vec::new(),
                conversation: Vec::new(),
                kind,
            };
            let answer = shorten(found.answer.trim_end(), GIVEN_BYTES).into_owned().into();
            let name = name_in(group).into();
            cases.push((TestCase { name, group: group.into(), answer, ..neighbour.clone() }, files));
        }
        if cases.len() == loaded.cases.len() {
            return Ok(None);
        }
        let plan = suite.plan();
        let mut groups = scoring::groups_named(cases.iter().map(|(case, _)| &*case.group));
        scoring::assign_points(&mut groups, &plan.points).map_err(Error::conflict)?;
        let PreviousVersion { package, mut provenance, added_tests, .. } =
            service.describe_version(suite.clone()).await?;
        // The loaded package may have an earlier statement.
        let package = package.unwrap_or_else(|| problem.package.clone());
        provenance
            .answered_by_solution
            .extend(cases[loaded.cases.len()..].iter().map(|(case, _)| case.name.to_string()));
        let added_tests = added_tests + cases.len() - loaded.cases.len();
        // Adding the same files again keeps the added tests, and so gives this version.
        let fingerprint = service.store.read().await?.admitted(suite.run).await?.fingerprint;
        let admitted = Admitted { fingerprint, timings: Vec::new() };
        let source = SOURCE.into();
        let version = NewVersion { source, plan, groups, package, admitted, cases, provenance, added_tests };
        Ok(Some(service.save_version(Some(&self.access), version, &staging, Replacing::Anything).await?.0))
    }

    /// Saves a version with a few tests that catch the missed mistakes. `None` if the suite's bounds allow none.
    async fn add_built_in_tests(&self, audited: Audited) -> Result<Option<Suite>> {
        let service = self.access.to_problem_with(ProblemRight::Edit, &audited.suite.name).await?;
        let Audited { suite, loaded, auditor, .. } = audited;
        let patches = blocking(move |_| Ok(auditor.patches(&loaded.cases))).await?;
        if patches.is_empty() {
            return Ok(None);
        }
        let name = suite.name.clone();
        let teacher = self.clone();
        // An upload that is begun must be ended, even if the caller goes.
        let save = async move { teacher.save_patched(&suite, patches).await };
        let run = service.tasks.spawn_to_its_end(save).await?;
        let version = run.suite_version.ok_or_else(|| Error::conflict(run.message.unwrap_or_default()))?;
        self.suite(&name, Some(version)).await.map(Some)
    }

    async fn save_patched(&self, suite: &Suite, patches: Vec<NewCase>) -> Result<Run> {
        let service = self.access.to_problem_with(ProblemRight::Edit, &suite.name).await?;
        let target = UploadTarget::Extension(service.describe_version(suite.clone()).await?.into());
        let mut upload = self.open_upload_to("", Some(SOURCE.into()), Some(target)).await?;
        let saved = service.tasks.unless_stopped(self.copy_into(&mut upload, suite, patches)).await;
        if saved.is_err() {
            upload.interrupt().await;
        }
        saved
    }

    async fn copy_into(&self, upload: &mut Upload, suite: &Suite, mut patches: Vec<NewCase>) -> Result<Run> {
        let mut sent = 0;
        loop {
            let mut cases = self.suite_cases(suite, sent).await?;
            if cases.is_empty() {
                cases = std::mem::take(&mut patches);
            }
            if cases.is_empty() {
                return upload.close(sent).await;
            }
            let first = sent + 1;
            sent += cases.len() as i64;
            upload.judge(first, cases).await?.await?;
        }
    }
}

/// The comment on a wrong example's first line, if it is a sentence, or else the verdict that it should get.
async fn describe_mistake(problem: &OwnProblem, example: &Example) -> Result<String> {
    let start = problem.files.file(example.tool.files[0].digest).await?.excerpt(GIVEN_BYTES)?;
    let first_line = start.lines().next().unwrap_or("");
    let comment = ["# ", "// "].iter().find_map(|marker| first_line.strip_prefix(marker));
    Ok(match comment.map(str::trim).filter(|comment| comment.ends_with('.')) {
        Some(sentence) => sentence.into(),
        None => format!("This example is in the folder for {}.", example.expected),
    })
}
