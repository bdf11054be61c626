//! Work that a student submits for themselves.

use jiff::Timestamp;

use super::checked_work::CheckedWork;
use super::intake::{AcceptedWork, Intake, part_for, single_timing, unvoided_submissions};
use crate::model::text::count;
use crate::model::{
    Assignment, Author, Digester, Error, Isolation, Limit, NewSubmission, Notes, Part, Points, Policy,
    Receipt, RequestId, Result, RunId, StoredWork, StudentId, SubmissionKind, Warning, Work,
};
use crate::queue::Change;
use crate::scoring::seconds_late;
use crate::service::Student;
use crate::service::access::rates::{MINUTE, check_rate};
use crate::service::assignments::lookup::current;
use crate::service::student::permissions::deny;
use crate::service::student::standing::{cut_down, standing_in};
use crate::service::student::view::StudentRun;
use crate::store::{Line, Tx, WorkKey};

/// A tiny submission counts as this large, since its results take room too.
const LEAST_STORED_BYTES: usize = 4 << 10;

/// A submission that has passed the checks that need no transaction.
struct CheckedSubmission {
    assignment: Assignment,
    student: StudentId,
    part: Part,
    work: CheckedWork,
    request: Option<RequestId>,
}

impl Student {
    /// `arrived` is when the request reached the judge, which is the hand-in time however long it then waits.
    pub async fn submit(&self, submission: NewSubmission, arrived: Timestamp) -> Result<Receipt<StudentRun>> {
        self.submit_once(submission, arrived, "").await
    }

    /// The same work with the same `request_id` gives the same run, whatever has been submitted in between.
    pub async fn submit_once(
        &self,
        submission: NewSubmission,
        arrived: Timestamp,
        request_id: &str,
    ) -> Result<Receipt<StudentRun>> {
        let scope = submission.scope.clone();
        let CheckedSubmission { assignment, part, work, request, .. } =
            self.checked(submission, arrived, request_id).await?;
        let caller = self.clone();
        let take = move |mut tx: Tx| async move {
            if let Some(run) = tx.done_request(request.as_ref()).await? {
                let run = caller.own_run(&mut tx, RunId(run)).await?;
                return Ok(Receipt {
                    run: cut_down(&mut tx, &run).await?,
                    unchanged: true,
                    off_roster: false,
                    notes: Notes::new(),
                });
            }
            current(&mut tx, &assignment).await?;
            let (assignment, student) = caller.assignment(&mut tx, &scope, arrived).await?;
            let timing = single_timing(None, arrived);
            let mut intake = Intake {
                assignment: &assignment,
                part: assignment.part(&part.suite)?,
                student: &student,
                author: None,
                timing,
                arrived,
                hunt: false,
                line: Line::Single,
                is_from_staff: false,
                kind: SubmissionKind::Regular,
            };
            // Sending their latest work again, as after a lost connection, is always harmless.
            let mut earlier = intake.earlier(&mut tx, &work, &caller.service.suites).await?;
            if earlier.is_none()
                && intake.times(&mut tx).await?.has_closed_by(timing.handed_in)
                && tx.disclosure(&assignment).await?.allows_practice(&student)
            {
                intake.kind = SubmissionKind::Practice;
                earlier = tx.newest_with(intake.key(), work.digest).await?;
            }
            if earlier.is_none() {
                caller.admit(&mut tx, &intake).await?;
                caller.check_share(&mut tx, &intake, &work).await?;
            }
            let AcceptedWork { run, unchanged, notes, .. } =
                intake.take_singly(&mut tx, &work, earlier).await?;
            let run = tx.run(run).await?;
            tx.add_request(request.as_ref(), run.id.0).await?;
            Ok(Receipt { run: cut_down(&mut tx, &run).await?, unchanged, off_roster: false, notes })
        };
        let receipt = self.service.store.write(take).await?;
        self.service.queue.announce(Change::Queued);
        Ok(receipt)
    }

    /// What they should be asked about before this is submitted. There is nothing for work that would be refused
    /// as too late or too many, or that the judge has already.
    pub async fn warnings(
        &self,
        submission: NewSubmission,
        arrived: Timestamp,
        request_id: &str,
    ) -> Result<Vec<Warning>> {
        let CheckedSubmission { assignment, student, part, work, request } =
            self.checked(submission, arrived, request_id).await?;
        let Assignment { name, rules, .. } = &assignment;
        let mut db = self.service.store.read().await?;
        let rulings = db.rulings_on(name, &student).await?;
        let key = WorkKey { assignment: &assignment, student: &student, part: &part };
        let latest = db.handed_in_last(key, self.service.now().max(arrived)).await?;
        let is_repeat = latest.is_some_and(|latest| latest.digest == work.digest)
            || db.done_request(request.as_ref()).await?.is_some();
        let used = unvoided_submissions(&mut db, key, &rulings).await?.len();
        let left = rulings.cap(rules, &part.suite).map(|cap| cap.saturating_sub(used));
        let times = db.own_times(&assignment, &student).await?;
        if is_repeat || work.stored.is_err() || times.has_closed_by(arrived) || left == Some(0) {
            return Ok(Vec::new());
        }
        let late = seconds_late(single_timing(None, arrived), &times);
        let mut replaces_a_score = rules.policy == Policy::Last && used > 0;
        if replaces_a_score {
            // An exam withholds the score, so there the warning does not depend on it.
            let own = standing_in(&mut db, assignment.clone(), &student).await?;
            replaces_a_score =
                own.standing().part(&part.suite).and_then(|own| own.score) != Some(Points::ZERO);
        }
        let warnings = [
            (late.is_some(), Warning::Late),
            (left == Some(1), Warning::LastAttempt),
            (replaces_a_score, Warning::ReplacesAScore),
        ];
        Ok(warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect())
    }

    async fn checked(
        &self,
        submission: NewSubmission,
        arrived: Timestamp,
        request_id: &str,
    ) -> Result<CheckedSubmission> {
        let (assignment, student) =
            self.assignment(&mut self.service.store.read().await?, &submission.scope, arrived).await?;
        self.check_submission(&submission, &assignment)?;
        let part = part_for(&assignment, submission.part.as_ref(), &submission.work)?.clone();
        let work = self.service.check_work(submission.work, &assignment, &part).await?;
        // Only a digest is kept, which says nothing of a student who is later erased.
        let mut request = Digester::default();
        request.add(request_id).add(student.as_str()).add(assignment.name.as_str()).add(part.suite.as_str());
        let request = format!("submit:{}", hex::encode(request.add(work.digest.0).finish().0));
        let request = (!request_id.is_empty()).then(|| RequestId::new(request)).transpose()?;
        Ok(CheckedSubmission { assignment, student, part, work, request })
    }

    /// The checks that do not depend on what is stored.
    fn check_submission(&self, submission: &NewSubmission, assignment: &Assignment) -> Result<()> {
        let Author { id, name, platform } = &submission.author;
        if !self.is(id) || name.is_some() || platform.is_some() {
            return deny(format!("this token submits only as {}", self.id));
        }
        if submission.handed_in.is_some() {
            return deny("only a teacher may say when a submission was made");
        }
        if submission.hunt {
            return deny("only a teacher may ask for a hunt");
        }
        match submission.work {
            Work::Sheet(_) if !assignment.rules.sheets => {
                deny(format!("{} takes programs, not answer sheets", assignment.name))
            }
            Work::Sheet(_) => Ok(()),
            Work::Program(_) => self.check_sandbox(),
        }
    }

    pub(in crate::service) fn check_sandbox(&self) -> Result<()> {
        match self.service.options.isolation {
            Some(Isolation::None) => deny("this server has no sandbox, so it cannot run students' programs"),
            _ => Ok(()),
        }
    }

    /// The checks on new work that depend on what is stored. They are made in its transaction, so the limits are exact.
    async fn admit(&self, tx: &mut Tx, intake: &Intake<'_>) -> Result<()> {
        if intake.kind != SubmissionKind::Practice {
            check_in_time_with_an_attempt(tx, intake).await?;
        }
        let waiting = tx.unfinished_runs_of(intake.student).await? + 1;
        self.service.limits().check(Limit::Queued, waiting, "the number of your submissions that are waiting")
    }

    /// The rate is counted for each problem, so that a student can submit many parts at a deadline. It also bounds
    /// how quickly verdicts can spell out a hidden input.
    async fn check_share(&self, tx: &mut Tx, intake: &Intake<'_>, work: &CheckedWork) -> Result<()> {
        let limits = self.service.limits();
        let now = tx.now();
        let recent = tx.submission_times(intake.student, &intake.part.suite, now - MINUTE, now).await?;
        check_rate("submissions for one problem", limits.get(Limit::SubmissionsAMinute), &recent, now)?;
        let new_bytes = work.stored.as_ref().map_or(0, StoredWork::bytes).max(LEAST_STORED_BYTES);
        let bytes = tx.stored_bytes_of(intake.student, LEAST_STORED_BYTES).await? + new_bytes;
        limits.check(Limit::StoredBytes, bytes, "the total size of your submissions")
    }
}

async fn check_in_time_with_an_attempt(tx: &mut Tx, intake: &Intake<'_>) -> Result<()> {
    let Assignment { name, rules, parts, .. } = intake.assignment;
    let times = intake.times(tx).await?;
    if let Some(closes) = times.closes.filter(|closes| intake.timing.handed_in > *closes) {
        return deny(match times.started {
            Some(_) => {
                format!("your time in {name} ran out at {closes:.0}; only a teacher can add a submission now")
            }
            None => format!("{name} closed at {closes:.0}; only a teacher can add a submission now"),
        });
    }
    let rulings = intake.rulings(tx).await?;
    if let Some(cap) = rulings.cap(rules, &intake.part.suite)
        && unvoided_submissions(tx, intake.key(), &rulings).await?.len() >= cap
    {
        let on_part = if parts.len() > 1 { format!(" on {}", intake.part.suite) } else { String::new() };
        let attempts = count(cap, "attempt");
        return Err(Error::limit(format!(
            "{name} has a limit of {attempts}{on_part}, and you have none left"
        )));
    }
    Ok(())
}
