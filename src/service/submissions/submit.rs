//! Work that a teacher enters for one student.

use std::sync::Arc;

use jiff::Timestamp;

use super::extensions::copy_extension;
use super::intake::{AcceptedWork, Intake, keep_unreadable, part_for, single_timing};
use crate::identity::{NamedBy, worksheet};
use crate::model::text::shorten;
use crate::model::{
    Advice, Assignment, AssignmentName, Author, Digest, HandIn, HandInOutcome, HandInReceipt, Import,
    ImportMode, Imported, NAME_BYTES, NewSubmission, Note, Notes, Part, Receipt, Result, Scope, StudentId,
    SubmissionKind, TimeSource, Work,
};
use crate::queue::Change;
use crate::service::assignments::lookup::{current, note_on_classes};
use crate::service::classes::matching::StudentMatch;
use crate::service::marks::changes::MarkTracker;
use crate::service::{Service, Teacher};
use crate::store::{Line, Tx, Unreadable};

/// One piece of work that a teacher enters.
struct StaffEntry {
    submission: NewSubmission,
    /// A hash of each file that it came as.
    files: Vec<Digest>,
    arrived: Timestamp,
    dry_run: bool,
}

/// What became of a [`StaffEntry`].
struct EnteredWork {
    found: StudentMatch,
    /// Its notes include those about the match.
    taken: AcceptedWork,
}

impl Service {
    /// The one way in for work that a teacher enters for a student. It returns once the work is stored.
    async fn enter(self: &Arc<Self>, entry: StaffEntry) -> Result<EnteredWork> {
        let StaffEntry { submission, files, arrived, dry_run } = entry;
        let NewSubmission { scope, part, author, handed_in, work, hunt } = submission;
        let service = self.clone();
        let hunt = hunt && matches!(work, Work::Program(_));
        let assignment = service.assignment(&scope).await?;
        let part = part_for(&assignment, part.as_ref(), &work)?.clone();
        let work = service.check_work(work, &assignment, &part).await?;
        let take = move |mut tx: Tx| async move {
            let assignment = current(&mut tx, &assignment).await?;
            let found = service.match_one(&mut tx, &assignment.name, &author, NamedBy::Person).await?;
            let mut notes = found.notes.clone();
            let mut tracker = MarkTracker::default();
            tracker.watch(&mut tx, &assignment, Some(&found.student)).await?;
            let roster = service.rosters.get(&mut tx, &assignment.name).await?;
            if let Some(due) = worksheet::extension(&found.student, None, &roster) {
                notes.extend(copy_extension(&mut tx, &assignment, &found.student, due, arrived).await?);
            }
            let mut intake = Intake {
                assignment: &assignment,
                part: assignment.part(&part.suite)?,
                student: &found.student,
                author: found.author,
                timing: single_timing(handed_in, arrived),
                arrived,
                hunt,
                line: Line::Single,
                is_from_staff: true,
                kind: SubmissionKind::Regular,
            };
            let mut earlier = intake.earlier(&mut tx, &work, &service.suites).await?;
            if earlier.is_none() && intake.timing.source == TimeSource::Arrival {
                notes.extend(keep_original_time(&mut tx, &mut intake, &files).await?);
                if intake.timing.handed_in < arrived {
                    earlier = intake.stored_at_that_time(&mut tx, &work).await?;
                }
            }
            let is_repeat = earlier.is_some();
            let taken = intake.take_singly(&mut tx, &work, earlier).await?;
            notes.extend(taken.notes);
            notes
                .extend(dismiss_unassigned_work(&mut tx, &assignment.name, &found.student, is_repeat).await?);
            notes.extend(note_on_classes(&mut tx, &scope).await?);
            notes.extend(tracker.finish(&mut tx).await?.moves_besides_new_work(dry_run));
            Ok(EnteredWork { found, taken: AcceptedWork { notes, ..taken } })
        };
        if dry_run {
            return self.store.rehearse(take).await;
        }
        let entered = self.store.write(take).await?;
        self.queue.announce(Change::Queued);
        Ok(entered)
    }
}

impl Teacher {
    /// `arrived` is when the request reached the judge.
    pub async fn submit(&self, submission: NewSubmission, arrived: Timestamp) -> Result<Receipt> {
        let service = self.access.to_scope(&submission.scope).await?;
        let (files, hunt) = match &submission.work {
            Work::Program(program) => {
                (program.files().map(|file| Digest::of(&file.source)).collect(), submission.hunt)
            }
            Work::Sheet(_) => (Vec::new(), false),
        };
        let EnteredWork { found, taken } =
            service.enter(StaffEntry { submission, files, arrived, dry_run: false }).await?;
        let AcceptedWork { run, unchanged, mut notes, .. } = taken;
        if hunt && unchanged {
            notes.extend(service.hunt_in(run).await?);
        }
        Ok(Receipt { run: self.run(run).await?, unchanged, off_roster: found.off_roster, notes })
    }

    /// Enters one student's files, which may hold work for several parts. A hand-in that is refused stops no other.
    pub(super) async fn submit_each(
        &self,
        import: Import,
        hand_ins: Vec<HandIn>,
        arrived: Timestamp,
    ) -> Result<Imported> {
        let service = self.access.to_scope(&import.scope).await?;
        let dry_run = import.mode == ImportMode::DryRunSingly;
        let is_whole_folder = import.is_folder && hand_ins.len() == 1;
        let mut receipts = Vec::new();
        for HandIn { author, part, origin, work, .. } in hand_ins {
            let chosen = import.manual_matches.iter().find(|chosen| chosen.from == author.id);
            let author = chosen.map_or(author, |chosen| chosen.to.clone().into());
            let work = match work {
                Ok(work) => work,
                Err(cause) => {
                    // A folder is all that a student has sent, as on Gradescope, so their mark must say why it has no score.
                    if is_whole_folder && !dry_run {
                        self.report_unreadable(&import.scope, author.clone(), &cause, true).await?;
                    }
                    receipts.push(self.refusal(&import.scope, &author, cause.into()).await?);
                    continue;
                }
            };
            let submission = NewSubmission {
                scope: import.scope.clone(),
                part,
                author: author.clone(),
                handed_in: import.handed_in,
                work,
                hunt: import.hunt,
            };
            let entered =
                service.enter(StaffEntry { submission, files: origin.files, arrived, dry_run }).await;
            receipts.push(match entered {
                Ok(EnteredWork { found, taken }) => HandInReceipt {
                    student: found.student,
                    name: found.name,
                    off_roster: found.off_roster,
                    late: None,
                    late_seconds: taken.late_seconds,
                    notes: taken.notes,
                    outcome: HandInOutcome::Taken {
                        run: (!dry_run).then_some(taken.run),
                        unchanged: taken.unchanged,
                    },
                    teammates: Vec::new(),
                },
                Err(error) if error.is_about_the_request() => {
                    self.refusal(&import.scope, &author, error.note()).await?
                }
                Err(error) => return Err(error),
            });
        }
        if import.hunt {
            service.hunt_in_repeats(&mut receipts).await?;
        }
        Ok(Imported { receipts, notes: Notes::new() })
    }

    /// The receipt for work that was not stored.
    async fn refusal(&self, scope: &Scope, author: &Author, cause: Note) -> Result<HandInReceipt> {
        let service = self.access.to_scope(scope).await?;
        let assignment = service.assignment(scope).await?.name;
        let mut db = service.store.read().await?;
        let student = service.student_in(&mut db, &assignment, &author.id).await?;
        let roster = service.rosters.get(&mut db, &assignment).await?;
        Ok(HandInReceipt {
            name: roster.member(&student).and_then(|member| member.name.clone()),
            off_roster: roster.shuts_out(&student),
            student,
            late: None,
            late_seconds: None,
            notes: Notes::new(),
            outcome: HandInOutcome::Unreadable { cause, resolved: false },
            teammates: Vec::new(),
        })
    }

    /// Gives whether the same was reported before, and other work has come since.
    /// With `only_if_first`, it holds up no mark that other work has earned.
    pub async fn report_unreadable(
        &self,
        scope: &Scope,
        author: Author,
        cause: &str,
        only_if_first: bool,
    ) -> Result<bool> {
        let service = self.access.to_scope(scope).await?;
        let in_write = service.clone();
        let cause = shorten(cause, NAME_BYTES).into();
        let assignment = service.assignment(scope).await?;
        let report = move |mut tx: Tx| async move {
            let Assignment { name, parts, .. } = current(&mut tx, &assignment).await?;
            let part = (parts.len() == 1).then(|| parts[0].suite.clone());
            let StudentMatch { student, author, .. } =
                in_write.match_one(&mut tx, &name, &author, NamedBy::File).await?;
            if only_if_first {
                for Part { suite, .. } in &parts {
                    if !tx.submissions(&name, suite, Some(&student)).await?.is_empty() {
                        return Ok(true);
                    }
                }
            }
            let work = Unreadable {
                student,
                part,
                author,
                attachment: None,
                fingerprint: None,
                cause,
                resolved: false,
            };
            keep_unreadable(&mut tx, &name, &work).await
        };
        service.store.write(report).await
    }
}

/// Files that were part of a hand-in which could not be graded, such as one of two programs, keep that hand-in's time.
/// Other files do not, and get a note if that alone makes them late.
async fn keep_original_time(tx: &mut Tx, intake: &mut Intake<'_>, files: &[Digest]) -> Result<Option<Note>> {
    let mut origins = tx.unreadable_origins(&intake.assignment.name, intake.student).await?;
    origins.retain(|origin| origin.work.part.as_ref().is_none_or(|part| *part == intake.part.suite));
    let original = origins
        .iter()
        .rfind(|origin| !files.is_empty() && files.iter().all(|file| origin.files.contains(file)));
    if let Some(origin) = original {
        intake.timing = origin.timing;
        return Ok(Some(
            "this was part of an earlier submission that could not be graded, so it keeps that submission's time"
                .into(),
        ));
    }
    let times = intake.times(tx).await?;
    let is_late = |timing| intake.seconds_late(timing, &times).is_some();
    let replaces_punctual_work =
        origins.iter().any(|origin| !origin.work.resolved && !is_late(origin.timing));
    let note = || {
        Note::new("this replaces a submission that was on time, but has different files")
            .advising(Advice::KeepSubmissionTime)
    };
    Ok((replaces_punctual_work && is_late(intake.timing)).then(note))
}

/// By entering work that is there already, a teacher says that whatever fitted no part is to be left out.
/// Gives a note if there is any such.
async fn dismiss_unassigned_work(
    tx: &mut Tx,
    assignment: &AssignmentName,
    student: &StudentId,
    is_repeat: bool,
) -> Result<Option<Note>> {
    let unreadable = tx.unreadable(assignment, Some(student)).await?;
    if unreadable.iter().all(|work| work.resolved || work.part.is_some()) {
        return Ok(None);
    }
    if !is_repeat {
        return Ok(Some(
            Note::new("the student's mark is still waiting on a submission that fits no part")
                .advising(Advice::ResolveUnassignedWork),
        ));
    }
    tx.resolve_unreadable(assignment, student, None).await?;
    Ok(Some(
        "the student's submission that fitted no part is not graded, and their mark no longer waits on it"
            .into(),
    ))
}
