//! Drafts. Saving always succeeds, and never loses work that its saver had not seen.

use crate::model::text::is_unprintable;
use crate::model::{
    Advice, Assignment, Draft, DraftFile, DraftId, Edit, Error, Limit, Part, Result, SavedDraft, Scope,
    Sources, StudentId, SuiteName, TaskName,
};
use crate::queue::Change;
use crate::service::{Student, Teacher};
use crate::store::{Db, Tx, WorkKey};

/// One part of an assignment, with the id that a student has in it.
pub(in crate::service) struct OwnPart {
    pub assignment: Assignment,
    pub part: Part,
    pub student: StudentId,
}

impl OwnPart {
    fn new(assignment: Assignment, part: Option<&SuiteName>, student: StudentId) -> Result<Self> {
        let part = part.map_or(Ok(assignment.first_part()), |part| assignment.part(part))?.clone();
        Ok(Self { assignment, part, student })
    }

    pub fn key(&self) -> WorkKey<'_> {
        WorkKey { assignment: &self.assignment, student: &self.student, part: &self.part }
    }

    pub async fn draft(&self, db: &mut Db, id: Option<DraftId>) -> Result<Option<Draft>> {
        Ok(db.draft(self.key(), id).await?.map(|(draft, _)| draft))
    }
}

impl Student {
    pub(in crate::service) async fn own_part(&self, db: &mut Db, task: &TaskName) -> Result<OwnPart> {
        let scope = Scope::Assignment(task.assignment.clone());
        let (assignment, student) = self.assignment(db, &scope, self.service.now()).await?;
        OwnPart::new(assignment, task.part.as_ref(), student)
    }

    /// The part that is named, or else the first.
    pub async fn part(&self, task: &TaskName) -> Result<SuiteName> {
        Ok(self.own_part(&mut self.service.store.read().await?, task).await?.part.suite)
    }

    /// The one with this id, or else the newest.
    pub async fn draft(&self, task: &TaskName, id: Option<DraftId>) -> Result<Option<Draft>> {
        let mut db = self.service.store.read().await?;
        self.own_part(&mut db, task).await?.draft(&mut db, id).await
    }

    /// The starter code that their editor opens with. Of several languages, they get that of the file
    /// `like`, or else the one that they last used.
    pub async fn starter_draft(&self, task: &TaskName, like: Option<&str>) -> Result<Option<DraftFile>> {
        let mut db = self.service.store.read().await?;
        let own = self.own_part(&mut db, task).await?;
        let usual = match like {
            Some(name) => name.into(),
            None => db.last_file_name(&own.student).await?.unwrap_or_default(),
        };
        drop(db);
        let mut files = self.service.starter(&own.part).await?.files;
        let languages = self.service.languages();
        let language_of = |name: &str| languages.of_file(name).map(|language| &language.name);
        files
            .retain(|file| language_of(&file.file_name).is_none_or(|name| own.assignment.rules.allows(name)));
        let code = || files.iter().enumerate().filter(|(_, file)| language_of(&file.file_name).is_some());
        let chosen =
            code().find(|(_, file)| language_of(&file.file_name) == language_of(&usual)).or(code().next());
        let Some((place, _)) = chosen else { return Ok(None) };
        let entry = files.remove(place);
        files.retain(|file| {
            language_of(&file.file_name).is_none_or(|name| Some(name) == language_of(&entry.file_name))
        });
        Ok(Some(Sources { entry, others: files }.into()))
    }

    /// It still works once the assignment has closed.
    pub async fn save_draft(&self, task: TaskName, file: DraftFile, edit: Edit) -> Result<SavedDraft> {
        let limits = self.service.limits();
        Sources::from(file.clone()).check(limits)?;
        limits.check(Limit::NameBytes, file.file_name.len().max(edit.editor.len()), "a name")?;
        if file.file_name.contains(is_unprintable) {
            return Err(Error::invalid("file_name", "a file name must be printable"));
        }
        // This read comes first, so that a refused or unchanged draft causes no write.
        if let Some(same) = self.draft(&task, None).await?.filter(|draft| draft.file == file) {
            return Ok(SavedDraft { id: same.id, kept_other: false });
        }
        let caller = self.clone();
        let save = move |mut tx: Tx| async move {
            let now = tx.now();
            let own = caller.own_part(&mut tx, &task).await?;
            // What was in the editor when their time ran out must be submitted before later typing replaces it.
            let is_in_time = !tx.own_times(&own.assignment, &own.student).await?.has_closed_by(now);
            let has_queued = !is_in_time
                && !caller
                    .service
                    .submit_drafts_if_due(&mut tx, &own.assignment, &own.student)
                    .await?
                    .is_empty();
            let mut kept_other = false;
            if let Some((old, old_edit)) = tx.draft(own.key(), None).await? {
                let is_same_editor = !edit.editor.is_empty() && edit.editor == old_edit.editor;
                if is_same_editor && edit.edits < old_edit.edits {
                    return Ok((SavedDraft { id: old.id, kept_other }, has_queued));
                }
                let has_work = old.file.has_any_text()
                    && (old.file.source != file.source || old.file.others != file.others);
                kept_other = has_work && !is_same_editor && edit.base != Some(old.id);
                let is_wiped = file.loses_most_of(&old.file);
                if !kept_other && !is_wiped {
                    tx.remove_draft(old.id).await?;
                }
            }
            let id = tx.add_draft(own.key(), &file, &edit).await?;
            if own.assignment.rules.submits_drafts() {
                tx.set_drafts_awaiting(&own.assignment.name, &own.student, is_in_time).await?;
            }
            Ok((SavedDraft { id, kept_other }, has_queued))
        };
        let (saved, has_queued) = self.service.store.write(save).await?;
        if has_queued {
            self.service.queue.announce(Change::Queued);
        }
        Ok(saved)
    }
}

impl Teacher {
    /// For a student who ran out of time before they submitted.
    pub async fn draft(&self, task: &TaskName, typed: Option<StudentId>) -> Result<Option<Draft>> {
        let service = self.access.to_assignment(&task.assignment).await?;
        let typed = typed.ok_or_else(|| {
            Error::invalid("student", "name the student whose draft you want").advising(Advice::NameStudent)
        })?;
        let mut db = service.store.read().await?;
        let assignment = db.assignment(&task.assignment).await?;
        let student = service.student_in(&mut db, &assignment.name, &typed).await?;
        OwnPart::new(assignment, task.part.as_ref(), student)?.draft(&mut db, None).await
    }
}
