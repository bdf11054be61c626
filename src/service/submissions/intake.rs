//! Takes in one student's work, whether it came by itself or in an import.

use std::collections::HashSet;

use jiff::Timestamp;

use super::checked_work::CheckedWork;
use crate::identity::parts;
use crate::identity::repeats::{LatestSubmissions, Retiming, retiming, submitted_before};
use crate::model::text::{how_late, quote};
use crate::model::{
    Advice, Assignment, AssignmentName, AuthorId, Error, Note, Notes, Origin, OwnTimes, Part, Policy, Result,
    RunId, Sources, StoredSubmission, StudentId, SubmissionId, SubmissionKind, SuiteName, TimeSource, Timing,
    Verdict, Work,
};
use crate::scoring::{Rulings, seconds_late};
use crate::store::{Db, Line, SubmissionRecord, Tx, Unreadable, WorkKey};
use crate::suite_cache::SuiteCache;

/// The part that is named, the only one, or else the one that a program's file is named for.
pub fn part_for<'a>(assignment: &'a Assignment, named: Option<&SuiteName>, work: &Work) -> Result<&'a Part> {
    let names = assignment.part_names();
    let (found, what) = match (named, &names[..], work) {
        (Some(part), ..) | (None, [part], _) => return assignment.part(part),
        (None, _, Work::Program(Sources { entry, .. })) => {
            (parts::of_path(&entry.file_name, &names), quote(&entry.file_name))
        }
        (None, _, Work::Sheet(_)) => (None, "the answer sheet".into()),
    };
    assignment.part(found.ok_or_else(|| Error::invalid("part", parts::fits_none(&what, &names)))?)
}

/// One student's work on its way into one part of an assignment.
pub struct Intake<'a> {
    pub assignment: &'a Assignment,
    pub part: &'a Part,
    pub student: &'a StudentId,
    pub author: Option<AuthorId>,
    pub timing: Timing,
    /// When it reached the judge.
    pub arrived: Timestamp,
    pub line: Line,
    pub hunt: bool,
    pub is_from_staff: bool,
    pub kind: SubmissionKind,
}

/// Work that is stored, and has a run on its part's version.
pub struct AcceptedWork {
    pub run: RunId,
    /// The work and its run were there before.
    pub unchanged: bool,
    pub late_seconds: Option<i64>,
    pub notes: Notes,
}

impl Intake<'_> {
    pub fn key(&self) -> WorkKey<'_> {
        WorkKey { assignment: self.assignment, student: self.student, part: self.part }
    }

    pub async fn rulings(&self, tx: &mut Tx) -> Result<Rulings> {
        tx.rulings_on(&self.assignment.name, self.student).await
    }

    pub async fn times(&self, tx: &mut Tx) -> Result<OwnTimes> {
        tx.own_times(self.assignment, self.student).await
    }

    /// The submission that work which came by itself repeats.
    pub async fn earlier(
        &self,
        tx: &mut Tx,
        work: &CheckedWork,
        suites: &SuiteCache,
    ) -> Result<Option<StoredSubmission>> {
        let key = self.key();
        let timing = self.timing;
        // Two copies that were sent together may get here in either order.
        let by = if timing.source == TimeSource::Teacher {
            timing.handed_in
        } else {
            tx.now().max(timing.handed_in)
        };
        let latest = LatestSubmissions {
            stored_last: tx.stored_last(key).await?,
            handed_in_last: tx.handed_in_last(key, by).await?,
        };
        match submitted_before(work.digest, timing, latest) {
            Some(sheet) if !work.is_a_program && !self.still_answers(&sheet, suites).await? => Ok(None),
            earlier => Ok(earlier),
        }
    }

    /// The same work, if it is the last that is stored with exactly this hand-in time.
    pub async fn stored_at_that_time(
        &self,
        tx: &mut Tx,
        work: &CheckedWork,
    ) -> Result<Option<StoredSubmission>> {
        let last = tx.handed_in_last(self.key(), self.timing.handed_in).await?;
        Ok(last.filter(|last| last.digest == work.digest && last.timing.handed_in == self.timing.handed_in))
    }

    /// Whether any input that a sheet was written for is still in the suite. If not, the same words are new answers.
    async fn still_answers(&self, sheet: &StoredSubmission, suites: &SuiteCache) -> Result<bool> {
        let Part { suite, version } = self.part;
        if sheet.suite_version == *version {
            return Ok(true);
        }
        let old = suites.load(suite, sheet.suite_version).await?;
        let new = suites.load(suite, *version).await?;
        let answered: HashSet<u128> = old.named_inputs().await?.into_iter().map(|(_, input)| input).collect();
        Ok(new.named_inputs().await?.iter().any(|(_, input)| answered.contains(input)))
    }

    /// Stores work that came by itself, unless [`Self::earlier`] found that it is a repeat.
    /// Either way, it stands in for any of the student's work that could not be read.
    pub async fn take_singly(
        &self,
        tx: &mut Tx,
        work: &CheckedWork,
        earlier: Option<StoredSubmission>,
    ) -> Result<AcceptedWork> {
        let Some(earlier) = earlier else { return self.store_new(tx, work, None).await };
        self.stand_in_for_unreadable(tx).await?;
        self.repeat(tx, &earlier, true).await
    }

    /// Work that fitted no part was meant for one that has none. It holds the mark up until they all have some, or
    /// until a teacher, who has been told of it, fills one of them.
    async fn stand_in_for_unreadable(&self, tx: &mut Tx) -> Result<()> {
        if self.kind == SubmissionKind::Regular {
            for member in tx.team_of(self.assignment, self.student).await? {
                self.stand_in_for_unreadable_of(tx, &member).await?;
            }
        }
        Ok(())
    }

    async fn stand_in_for_unreadable_of(&self, tx: &mut Tx, student: &StudentId) -> Result<()> {
        let name = &self.assignment.name;
        if tx.unreadable(name, Some(student)).await?.iter().all(|work| work.resolved) {
            return Ok(());
        }
        tx.resolve_unreadable(name, student, Some(&self.part.suite)).await?;
        let mut all_have_work = true;
        for part in &self.assignment.parts {
            all_have_work &=
                tx.stored_last(WorkKey { part, ..self.key() }).await?.is_some() || part == self.part;
        }
        if all_have_work || (self.is_from_staff && tx.stored_last(self.key()).await?.is_none()) {
            tx.resolve_unreadable(name, student, None).await?;
        }
        Ok(())
    }

    pub async fn store_new(
        &self,
        tx: &mut Tx,
        work: &CheckedWork,
        came_as: Option<&Origin>,
    ) -> Result<AcceptedWork> {
        let source = if self.is_from_staff { self.timing.source } else { TimeSource::Student };
        let record = SubmissionRecord {
            key: self.key(),
            author: self.author,
            digest: work.digest,
            attachment: came_as.and_then(|origin| origin.attachment.as_deref()),
            fingerprint: came_as.map(|origin| origin.fingerprint),
            timing: Timing { source, ..self.timing },
            received: self.arrived,
            kind: self.kind,
        };
        self.stand_in_for_unreadable(tx).await?;
        let submission = tx.add_submission(record, work.stored.as_ref().map_err(Error::clone)?).await?;
        let run = tx
            .enqueue(submission, self.part.version, self.line_for(work), self.hunt, work.note.as_deref())
            .await?;
        let late_seconds = self.seconds_late(self.timing, &self.times(tx).await?);
        Ok(AcceptedWork {
            run,
            unchanged: false,
            late_seconds,
            notes: self.caveats(tx, submission, self.timing, late_seconds).await?,
        })
    }

    fn line_for(&self, work: &CheckedWork) -> Line {
        if self.line == Line::Single && work.is_slow_to_compile { Line::SlowToCompile } else { self.line }
    }

    pub fn seconds_late(&self, timing: Timing, times: &OwnTimes) -> Option<i64> {
        if self.kind == SubmissionKind::Practice { None } else { seconds_late(timing, times) }
    }

    /// Stores no work. It is graded only if it has no sound run on its part's version.
    pub async fn repeat(
        &self,
        tx: &mut Tx,
        earlier: &StoredSubmission,
        is_new_download: bool,
    ) -> Result<AcceptedWork> {
        let times = self.times(tx).await?;
        let is_late = |timing| self.seconds_late(timing, &times).is_some();
        let mut timing = earlier.timing;
        let mut notes = Notes::new();
        match retiming(timing, earlier.received, is_late(timing), self.timing, is_new_download) {
            Retiming::Keep => {}
            Retiming::HadItBy(time) => notes
                .push(format!("the server had this submission by {time:.0}, so its submission time stays")),
            Retiming::Change(changed) => {
                notes.extend((is_late(timing) && !is_late(changed)).then_some("it is no longer late"));
                tx.set_timing(earlier.id, changed).await?;
                timing = changed;
            }
        }
        let late_seconds = self.seconds_late(timing, &times);
        notes.extend(self.caveats(tx, earlier.id, timing, late_seconds).await?);

        let version = self.part.version;
        let (run, unchanged) = match tx.newest_run(earlier.id, version).await? {
            Some(run) if run.verdict != Some(Verdict::JudgeError) => (run.id, true),
            _ => (tx.enqueue(earlier.id, version, self.line, self.hunt, None).await?, false),
        };
        Ok(AcceptedWork { run, unchanged, late_seconds, notes })
    }

    async fn note_on_lateness(&self, tx: &mut Tx, seconds: i64) -> Result<Note> {
        let rules = &self.assignment.rules;
        let free_days =
            tx.late_day_balance(self.assignment, self.student).await?.map_or(0, |days| days.available);
        let late = format!("it is {}", how_late(seconds));
        Ok(
            match rules.late_cost(seconds, free_days).in_words().filter(|_| rules.counts_days_late(free_days))
            {
                None => late.into(),
                Some(_) if seconds == 0 => {
                    Note::new("it is late, but the download does not say by how much, so it has no mark yet")
                        .advising(Advice::SayHowLate)
                }
                Some(cost) => format!("{late}, so if it counts, it {cost}").into(),
            },
        )
    }

    /// Why a submission may not count in full.
    async fn caveats(
        &self,
        tx: &mut Tx,
        submission: SubmissionId,
        timing: Timing,
        late_seconds: Option<i64>,
    ) -> Result<Notes> {
        if self.kind == SubmissionKind::Practice {
            return Ok(Notes::from_iter([
                "the time is up, so this submission is for practice and changes no mark or rank",
            ]));
        }
        let rulings = &self.rulings(tx).await?;
        if rulings.is_void(submission) {
            return Ok(Notes::from_iter(["this submission was voided, so it does not count"]));
        }
        let rules = &self.assignment.rules;
        let mut notes = Notes::new();
        if let Some(seconds) = late_seconds {
            notes.push(self.note_on_lateness(tx, seconds).await?);
        }
        // Work that has just arrived is the last, so a student never pays for a list of all that they have sent.
        let has_just_arrived = timing == self.timing && timing.source == TimeSource::Arrival;
        let may_be_overtaken = rules.policy == Policy::Last && !has_just_arrived;
        if rules.attempts.is_none() && !may_be_overtaken {
            return Ok(notes);
        }
        let standing = unvoided_submissions(tx, self.key(), rulings).await?;
        let attempt = standing.iter().position(|other| *other == submission).map_or(0, |place| place + 1);
        let cap = rulings.cap(rules, &self.part.suite).unwrap_or(usize::MAX);
        if attempt > cap {
            notes.push(format!("it is attempt {attempt}, over the limit of {cap}, so it does not count"));
        } else if rules.policy == Policy::Last && 0 < attempt && attempt < standing.len().min(cap) {
            notes.push("a later submission counts in its place");
        }
        Ok(notes)
    }
}

/// The submissions that use up a student's attempts at one part, in the order that they were handed in.
pub async fn unvoided_submissions(
    db: &mut Db,
    key: WorkKey<'_>,
    rulings: &Rulings,
) -> Result<Vec<SubmissionId>> {
    let mut submissions = db.regular_submissions(key).await?;
    submissions.retain(|submission| !rulings.is_void(*submission));
    Ok(submissions)
}

/// When work that comes by itself counts as handed in: at a teacher's time, or else on its arrival.
pub fn single_timing(handed_in: Option<Timestamp>, arrived: Timestamp) -> Timing {
    match handed_in {
        Some(handed_in) => Timing::new(handed_in, None, TimeSource::Teacher),
        None => Timing::new(arrived, None, TimeSource::Arrival),
    }
}

pub fn is_same_unreadable(old: &Unreadable, new: &Unreadable) -> bool {
    let has_same_files = match old.fingerprint.zip(new.fingerprint) {
        Some((old_files, new_files)) => old_files == new_files && old.attachment == new.attachment,
        None => old.cause == new.cause,
    };
    has_same_files && old.part == new.part
}

/// Stores work that cannot be read, unless it is there already. Gives whether other work stands in its place.
pub async fn keep_unreadable(tx: &mut Tx, assignment: &AssignmentName, work: &Unreadable) -> Result<bool> {
    let earlier = tx.unreadable(assignment, Some(&work.student)).await?;
    match earlier.iter().find(|old| is_same_unreadable(old, work)) {
        Some(old) => Ok(old.resolved),
        None => tx.add_unreadable(assignment, work).await.map(|()| work.resolved),
    }
}
