//! Looking after the judge: checks, counts, backups and erasing.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use tempfile::NamedTempFile;

use crate::data_folder::DataFolder;
use crate::identity::names::is_number;
use crate::model::text::{count, some_of};
use crate::model::{
    Advice, Check, Error, Forgotten, Note, QueueStatus, Result, StudentId, WAITS_FOR_THE_DISK, WorkerStatus,
};
use crate::service::assignments::teams::leave_team;
use crate::service::classes::matching::{ids_of, spellings_of};
use crate::service::{Administrator, Service, Teacher};
use crate::store::{Chore, Db, Store, Tx};
use crate::tasks::locked;

/// Counts since the service started, and of the queue now. They name no person.
pub struct Totals {
    pub calls: u64,
    pub refused_calls: u64,
    pub cases: u64,
    pub gradings: u64,
    pub judge_errors: u64,
    /// Like `running`, `None` if the store cannot be read.
    pub queued: Option<u64>,
    pub running: Option<u64>,
    /// Present if workers are used.
    pub is_nats_up: Option<bool>,
    pub workers: Vec<WorkerStatus>,
}

/// If the database is a backup that has just been restored, moves its language settings into the data folder.
///
/// From then on only the file counts, so a teacher can edit or delete it. The caller holds the setup lock.
pub(in crate::service) async fn finish_restore(store: &Store, folder: &DataFolder) -> Result<()> {
    let Some(content) = store.read().await?.backed_up_language_settings().await? else { return Ok(()) };
    folder.restore_language_settings(&content)?;
    if let Some(warning) = folder.restored_settings_warning() {
        tracing::warn!("{warning}");
    }
    store.write(|mut tx| async move { tx.remove_backed_up_language_settings().await }).await
}

impl Service {
    /// A front end may hold students' files or results between two requests. `clear` drops all of those, and is
    /// called whenever a student is erased.
    pub fn when_forgetting(&self, clear: impl Fn() + Send + 'static) {
        locked(&self.held_by_front_ends).push(Box::new(clear));
    }

    async fn write_backup(&self, file: &Path) -> Result<()> {
        let language_settings = self.folder.read_language_settings()?;
        self.store.copy_to(file, language_settings.as_deref()).await
    }

    pub async fn totals(&self) -> Totals {
        let (gradings, judge_errors) = self.queue.totals();
        let (queued, running) =
            async { self.store.read().await?.unfinished_counts().await }.await.ok().unzip();
        let [calls, refused_calls, cases] =
            [&self.calls.total, &self.calls.refused, &self.uploads.cases_solved]
                .map(|count| count.load(Relaxed));
        let (is_nats_up, workers) = self.queue.workers();
        Totals { calls, refused_calls, cases, gradings, judge_errors, queued, running, is_nats_up, workers }
    }
}

impl Teacher {
    /// What waits, what runs, and where. A teacher sees only their own classes' submissions in the list.
    pub async fn queue(&self) -> Result<QueueStatus> {
        let service = self.access.to_filter();
        let mut status = service.queue.status().await?;
        if !self.access.is_an_administrator() {
            let mut own = service.store.read().await?.assignments("").await?;
            own.retain(|assignment| self.access.reaches(assignment.class.as_ref()));
            status.runs.retain(|run| own.iter().any(|assignment| assignment.name == run.assignment));
            status.nats = None;
            status.trouble =
                status.trouble.map(|_| "grading is held up; an administrator can see why".into());
        }
        Ok(status)
    }
}

impl Administrator {
    /// What this machine offers, and how to get what it lacks.
    pub async fn diagnose(&self) -> Vec<Check> {
        let Service { store, folder, runner, .. } = &*self.service;
        let database = match async { store.read().await?.faults().await }.await {
            Ok(faults) if faults.is_empty() => Ok(format!("sound, in {}", folder.path().display())),
            Ok(faults) => Err(format!("{}; restore a backup", faults.join("; "))),
            Err(error) => Err(error.to_string()),
        };
        let disk = folder
            .network_warning()
            .map_or(Ok("the data folder is not on any known kind of network disk".into()), Err);
        let mut checks = vec![Check::required("database", database)];
        if self.service.waits_for_the_disk() {
            checks.push(Check::required("disk-space", Err(WAITS_FOR_THE_DISK.into())));
        }
        checks.extend(runner.checks().await);
        if let Some(warning) = folder.restored_settings_warning() {
            checks.push(Check::optional("restored-settings", Err(warning)));
        }
        checks.push(Check { required: false, ..Check::required_with_advice("local-disk", disk) });
        if let Some(found) = self.service.check_school_sign_in().await {
            checks.push(Check::optional("school-sign-in", found));
        }
        if let Ok(QueueStatus { nats: Some(server), trouble, workers, .. }) =
            self.service.queue.status().await
        {
            let found = Note::new(format!("{server}, with {}", count(workers.len(), "worker")))
                .advising(Advice::ListWorkers);
            checks.push(Check::required_with_advice(
                "nats",
                trouble.map_or(Ok(found), |trouble| Err(trouble.into())),
            ));
        }
        checks
    }

    /// Writes a backup into a file of this machine, which must be there and empty.
    pub async fn back_up_to(&self, file: &Path) -> Result<()> {
        if !file.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() == 0) {
            return Err(Error::invalid("path", format!("expected an empty file at {}", file.display())));
        }
        self.service.write_backup(file).await.map_err(|error| match error {
            Error::DiskFull => Error::limit(format!(
                "the disk that holds {} has no room for the copy",
                file.parent().unwrap_or(file).display()
            )),
            other => other,
        })
    }

    /// Makes a backup in the data folder or, if that has no room, among the system's temporary files.
    pub async fn backup(&self) -> Result<NamedTempFile> {
        let copy_in = async |folder: &Path| {
            let file = std::fs::create_dir_all(folder).and_then(|()| NamedTempFile::new_in(folder));
            let file = file.map_err(|error| self.service.folder.failed(error))?;
            self.service.write_backup(file.path()).await.map(|()| file)
        };
        match copy_in(&self.service.scratch).await {
            Err(Error::DiskFull) => copy_in(&std::env::temp_dir()).await,
            copied => copied,
        }
    }

    /// Erases a student under every spelling of their id. It also completes an earlier erasure that failed part way.
    pub async fn forget(&self, typed: StudentId, dry_run: bool) -> Result<Forgotten> {
        let store = &self.service.store;
        if dry_run {
            return find_to_forget(&mut store.snapshot().await?, &typed).await;
        }
        for clear in locked(&self.service.held_by_front_ends).iter() {
            clear();
        }
        self.service.marking.forget_queues();
        let asked = typed.clone();
        let erase = move |mut tx: Tx| async move {
            let forgotten = find_to_forget(&mut tx, &asked).await?;
            for student in &forgotten.students {
                for (name, _) in tx.teams_of(student).await? {
                    let assignment = tx.assignment(&name).await?;
                    leave_team(&mut tx, &assignment, student, false).await?;
                }
                tx.remove_student(student).await?;
            }
            tx.add_chore(Chore::Scrub).await?;
            Ok(forgotten)
        };
        let forgotten = store.write(erase).await?;
        let scrub = async {
            store.scrub().await?;
            store.write(|mut tx| async move { tx.finish_chore(Chore::Scrub).await }).await
        };
        let obstacle = match scrub.await {
            Ok(()) => return Ok(forgotten),
            Err(Error::Locked) => "another program has the database open; close it".into(),
            Err(Error::DiskFull) => {
                "the disk has no room for a second copy of the database; make room".into()
            }
            Err(error) => format!("{error}; fix that"),
        };
        Err(Error::conflict(format!(
            "{typed} is gone from the history, but their submissions can still be read in the database file, because {obstacle}, and try again"
        )))
    }
}

async fn find_to_forget(db: &mut Db, typed: &StudentId) -> Result<Forgotten> {
    // A number may be one student's on a platform and another's at the school, and erasing cannot be undone.
    let students =
        if is_number(typed.as_str()) { spellings_of(db, typed).await? } else { ids_of(db, typed).await? };
    if students.is_empty() && !db.has_chore(Chore::Scrub).await? {
        return Err(Error::not_found(match &db.also_known_as(typed).await?[..] {
            [] => format!("nothing is stored about {typed}"),
            others => format!(
                "nothing is stored about {typed} itself, which is another id of {}; name the student to erase",
                some_of(others)
            ),
        }));
    }
    let mut submissions = 0;
    let mut kept_for_groups = 0;
    for student in &students {
        submissions += db.submission_count(student).await?;
        kept_for_groups += db.shared_submission_count(student).await?;
    }
    Ok(Forgotten { students, submissions: submissions - kept_for_groups, kept_for_groups })
}
