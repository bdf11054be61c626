//! Puts the files that a student uploads into their editor.

use std::ops::ControlFlow;

use super::actions::{Request, refuse, subject_and_verb};
use super::form::{SEND_THE_SOURCE, too_large};
use super::languages::choice_for;
use super::view::Notice;
use crate::formats::hand_ins::{EnlargedDraft, Wanted, add_to_draft, read_uploads};
use crate::model::text::list;
use crate::model::{DraftFile, Edit, Limit, Scope, SourceFile, Sources, TaskName, text};
use crate::problems::Cancel;
use crate::service::Task;
use crate::web::advice::note_sentence;
use crate::web::failure::{Failure, PageResult};

fn names_in(file: &DraftFile) -> Vec<String> {
    file.texts().map(|(name, _)| text::printable(name).into_owned()).collect()
}

impl Request {
    /// Files that belong to the `present` program are added to it. Otherwise each part's work goes in its own editor.
    /// Gives what this part's editor then holds, if any of the files were for it.
    pub(super) async fn take_uploads(
        &mut self,
        present: &DraftFile,
        mut uploads: Vec<SourceFile>,
    ) -> PageResult<Option<DraftFile>> {
        let task = self.student.task(&self.name, 0).await?;
        self.leave_out_provided(&mut uploads, &task);
        if uploads.is_empty() {
            return Ok(None);
        }
        let assignment = task.own.assignment();
        let limits = self.limits;
        let mut parts = Vec::new();
        for part in assignment.part_names() {
            let starter =
                self.student.starter(&Scope::Assignment(assignment.name.clone()), Some(&part)).await?;
            parts.push((part, starter));
        }
        let wanted = Wanted { parts, open: task.part.clone(), sheets: assignment.rules.sheets };
        // Loading the task has read the settings again, and the upload may be in a language that they added.
        self.languages = task.all_languages.clone();
        let languages = self.languages.clone();
        let draft = present.clone();
        let read = move |cancel: &Cancel| {
            Ok(match add_to_draft(&draft, &uploads, &wanted, limits, &languages) {
                Some(together) => ControlFlow::Break(together),
                None => ControlFlow::Continue(read_uploads(uploads, &wanted, limits, &languages, cancel)),
            })
        };
        let uploaded = match self.student.read_upload(read).await? {
            ControlFlow::Continue(uploaded) => uploaded,
            ControlFlow::Break(enlarged) => return self.take_enlarged_draft(enlarged).await,
        };
        let uploaded = uploaded.map_err(|error| Failure::of_size(error).advising(SEND_THE_SOURCE))?;
        let is_offered =
            |file: &DraftFile| match choice_for(&self.languages, &file.file_name).strip_prefix("main.") {
                Some(extension) => task.languages.iter().any(|language| language.extension == extension),
                None => assignment.rules.sheets,
            };
        if let Some((_, file)) = uploaded.drafts.iter().find(|(_, file)| !is_offered(file)) {
            let titles = list(task.languages.iter().map(|language| &language.title), "or");
            return refuse(&format!(
                "{} is not a program in {titles}, which this problem requires",
                file.file_name
            ));
        }

        let mut own = None;
        for (part, mut file) in uploaded.drafts {
            if part == task.part {
                self.leave_out_provided(&mut file.others, &task);
                self.replace(file.clone(), &names_in(&file)).await?;
                self.note_removed_files(present, &file);
                own = Some(file);
            } else {
                let notice = Notice::plain(&format!(
                    "{} now in the editor for {part}. Submit it from that tab.",
                    subject_and_verb(&names_in(&file))
                ));
                let name = TaskName { part: Some(part), ..self.name.clone() };
                self.student.save_draft(name, file, Edit::default()).await?;
                self.extras.notices.push(notice);
            }
        }
        self.extras.notices.extend(uploaded.notes.iter().map(|note| Notice::info(note_sentence(note))));
        Ok(own)
    }

    /// Replacing one file with another needs no notice of its own.
    fn note_removed_files(&mut self, old: &DraftFile, new: &DraftFile) {
        let removed = old
            .texts()
            .filter(|(name, text)| !text.trim().is_empty() && new.texts().all(|(kept, _)| kept != *name));
        let names = Vec::from_iter(removed.map(|(name, _)| text::printable(name)));
        if names.len() > 1 {
            let notice = format!("{} no longer in your program.", subject_and_verb(&names));
            self.extras.notices.push(Notice::plain(&notice));
        }
    }

    /// The teacher's copy of a provided file is the one that runs, so the editor must not show another.
    fn leave_out_provided(&mut self, files: &mut Vec<SourceFile>, task: &Task) {
        let is_provided = |file: &mut SourceFile| task.provided.iter().any(|own| own.name == file.file_name);
        for SourceFile { file_name, .. } in files.extract_if(.., is_provided) {
            let notice = format!(
                "Your teacher has provided {}, so your copy was left out.",
                text::printable(&file_name)
            );
            self.extras.notices.push(Notice::plain(&notice));
        }
    }

    /// Gives `None` if the program does not use a new file. The student may have meant that file to be run in its
    /// place, so nothing is tried or submitted until they have seen the notice.
    async fn take_enlarged_draft(
        &mut self,
        EnlargedDraft { draft, taken, unused, left_out }: EnlargedDraft,
    ) -> PageResult<Option<DraftFile>> {
        if Sources::from(draft.clone()).bytes() > self.limits.get(Limit::SourceBytes) {
            let what = "with the upload, the size of the program";
            return Err(too_large(Limit::SourceBytes, what, self.limits).advising(SEND_THE_SOURCE));
        }
        self.replace(draft.clone(), &Vec::from_iter(taken.iter().map(|name| text::printable(name)))).await?;
        let not_used = (!unused.is_empty()).then(|| {
            format!(
                "Your program starts from {}, which does not use {} yet.",
                draft.file_name,
                text::some_of(&unused)
            )
        });
        let notices = left_out
            .iter()
            .chain(&not_used)
            .map(|note| Notice::info(maud::html! { (text::printable(note)) }));
        self.extras.notices.extend(notices);
        Ok(unused.is_empty().then_some(draft))
    }
}
