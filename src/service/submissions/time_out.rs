//! Submits a student's drafts for them when their time runs out in an exam or a timed test.
//!
//! A draft that is saved in time is flagged in the same commit, and the flag is cleared in the commit that submits it.
//! It is therefore submitted exactly once, however long the daemon was down.

use std::sync::Arc;

use super::checked_work::CheckedWork;
use super::intake::{Intake, unvoided_submissions};
use crate::model::{
    Assignment, Draft, Isolation, LabEventKind, OwnTimes, Part, Policy, Result, RunId, Stage, StudentId,
    SubmissionKind, TimeSource, Timing,
};
use crate::queue::{Change, TICK};
use crate::scoring::own_times;
use crate::service::problems::starter::package_of;
use crate::service::{ProcessKind, Service};
use crate::source::ParsedSource;
use crate::store::{Line, Tx, WorkKey};

/// The longest draft that is parsed to find its language, in bytes. Other writes wait while it is parsed.
const MOST_PARSED: usize = 32 << 10;

/// What became of one draft.
enum DraftOutcome {
    /// The editor is empty, or holds work that the student has submitted already.
    NothingNew,
    Submitted(RunId),
    Refused(String),
}

/// Call this after students' times have changed. It flags the drafts of everybody whose time is not up.
/// A draft from before the opening time is left alone, because it may have been typed for practice.
pub async fn flag_drafts(tx: &mut Tx, assignment: &Assignment) -> Result<()> {
    if !assignment.rules.submits_drafts() {
        return Ok(());
    }
    let mut clocks = tx.clocks(assignment, None).await?;
    for student in tx.students_with_drafts(&assignment.name, assignment.rules.opens).await? {
        if !own_times(&assignment.rules, &clocks.remove(&student).unwrap_or_default()).has_closed_by(tx.now())
        {
            tx.set_drafts_awaiting(&assignment.name, &student, true).await?;
        }
    }
    Ok(())
}

impl Service {
    pub(in crate::service) async fn keep_submitting_drafts(self: Arc<Self>) {
        loop {
            self.try_to_submit_due_drafts().await;
            tokio::time::sleep(TICK).await;
        }
    }

    /// The history can still be read when this fails, as it does on a full disk.
    pub(in crate::service) async fn try_to_submit_due_drafts(self: &Arc<Self>) {
        if let Err(error) = self.submit_due_drafts().await {
            tracing::warn!(%error, "cannot submit the drafts of students whose time has run out");
        }
    }

    /// A command that has no daemon also waits for the results, since nothing else would grade them.
    pub(in crate::service) async fn submit_due_drafts(self: &Arc<Self>) -> Result<()> {
        let mut due = Vec::new();
        let mut db = self.store.read().await?;
        for assignment in db.assignments_with_awaiting_drafts().await? {
            let mut clocks = db.clocks(&assignment, None).await?;
            for student in db.students_with_awaiting_drafts(&assignment.name).await? {
                let times = own_times(&assignment.rules, &clocks.remove(&student).unwrap_or_default());
                if times.has_closed_by(db.now()) && self.may_submit_drafts() {
                    due.push((assignment.name.clone(), student));
                }
            }
        }
        drop(db);
        let mut runs = Vec::new();
        for (name, student) in due {
            let service = self.clone();
            let submit = move |mut tx: Tx| async move {
                let Some(assignment) = tx.find_assignment(&name).await? else { return Ok(Vec::new()) };
                service.submit_drafts_if_due(&mut tx, &assignment, &student).await
            };
            runs.extend(self.store.write(submit).await?);
            self.queue.announce(Change::Queued);
        }
        if self.queue.kind() == ProcessKind::Embedded {
            for run in runs {
                self.queue.wait_for(run, Stage::Explained).await?;
            }
        }
        Ok(())
    }

    /// A process with no sandbox leaves the drafts for one that has a sandbox.
    fn may_submit_drafts(&self) -> bool {
        self.options.isolation != Some(Isolation::None)
    }

    /// Gives the runs that it has queued.
    pub(in crate::service) async fn submit_drafts_if_due(
        &self,
        tx: &mut Tx,
        assignment: &Assignment,
        student: &StudentId,
    ) -> Result<Vec<RunId>> {
        let name = &assignment.name;
        let times = tx.own_times(assignment, student).await?;
        let is_due =
            assignment.rules.submits_drafts() && times.has_closed_by(tx.now()) && self.may_submit_drafts();
        if !is_due || !tx.set_drafts_awaiting(name, student, false).await? {
            return Ok(Vec::new());
        }
        let mut runs = Vec::new();
        for part in &assignment.parts {
            let Some((draft, _)) = tx.draft(WorkKey { assignment, student, part }, None).await? else {
                continue;
            };
            let for_part = format!("for {}", part.suite);
            match self.submit_draft(tx, assignment, part, student, draft, times).await? {
                DraftOutcome::NothingNew => {}
                DraftOutcome::Submitted(run) => {
                    tx.add_lab_event(name, student, LabEventKind::DraftSubmitted, &format!("({for_part})"))
                        .await?;
                    runs.push(run);
                }
                DraftOutcome::Refused(cause) => {
                    let detail = format!("({for_part}): {cause}");
                    tx.add_lab_event(name, student, LabEventKind::DraftNotSubmitted, &detail).await?;
                }
            }
        }
        Ok(runs)
    }

    async fn submit_draft(
        &self,
        tx: &mut Tx,
        assignment: &Assignment,
        part: &Part,
        student: &StudentId,
        Draft { mut file, saved, .. }: Draft,
        times: OwnTimes,
    ) -> Result<DraftOutcome> {
        let Some(end) = times.closes.filter(|_| !file.is_blank()) else {
            return Ok(DraftOutcome::NothingNew);
        };
        let demanded = package_of(tx, part).await?.map(|package| package.languages()).unwrap_or_default();
        if file.file_name.is_empty() {
            let usual = tx.last_file_name(student).await?.unwrap_or_default();
            file.file_name = self.likely_file_name(&file.source, &usual, assignment, &demanded);
        }
        let work = match self.check_program(file.into(), assignment, &demanded) {
            Ok(CheckedWork { stored: Err(cause), .. }) | Err(cause) => {
                return Ok(DraftOutcome::Refused(cause.to_string()));
            }
            Ok(work) => work,
        };
        // A draft that was finished by the due time is not late, even if the student had until a later closing time.
        let handed_in = times.due.filter(|due| saved <= *due).unwrap_or(end);
        let intake = Intake {
            assignment,
            part,
            student,
            author: None,
            timing: Timing::new(handed_in, None, TimeSource::Student),
            arrived: end,
            line: Line::Bulk,
            hunt: false,
            is_from_staff: false,
            kind: SubmissionKind::Draft,
        };
        let rulings = intake.rulings(tx).await?;
        let used = unvoided_submissions(tx, intake.key(), &rulings).await?.len();
        let same_work = tx.same_content(intake.key(), Some(work.digest), None).await?;
        let latest = tx.stored_last(intake.key()).await?.map(|latest| latest.id);
        // Where only the last submission counts, going back to earlier work is new. Work that a teacher has voided is not.
        let is_repeat = same_work.iter().any(|same| {
            assignment.rules.policy != Policy::Last || Some(same.id) == latest || rulings.is_void(same.id)
        });
        if is_repeat {
            return Ok(DraftOutcome::NothingNew);
        }
        if rulings.cap(&assignment.rules, &part.suite).is_some_and(|cap| used >= cap) {
            return Ok(DraftOutcome::Refused("they had no attempt left".into()));
        }
        Ok(DraftOutcome::Submitted(intake.store_new(tx, &work, None).await?.run))
    }

    /// Names a draft whose language was never chosen, after the first allowed language whose grammar it fits.
    fn likely_file_name(
        &self,
        text: &str,
        usual: &str,
        assignment: &Assignment,
        demanded: &[String],
    ) -> String {
        let languages = self.languages();
        // C's grammar accepts much of C++, and a C++ compiler accepts most of C.
        let likeliest = [usual, "main.py", "main.cpp"].into_iter().filter_map(|name| languages.of_file(name));
        let mut allowed = likeliest
            .chain(languages.all())
            .filter(|language| {
                assignment.rules.allows(&language.name)
                    && (demanded.is_empty() || demanded.contains(&language.name))
            })
            .peekable();
        let first = allowed.peek().copied();
        let fitting = allowed.find(|language| {
            // Any text is a PHP page.
            let is_possible = language.extensions[0] != "php" || text.contains("<?");
            is_possible && text.len() <= MOST_PARSED && ParsedSource::new(text, language.id).is_well_formed()
        });
        fitting.or(first).map(|language| format!("main.{}", language.extensions[0])).unwrap_or_default()
    }
}
