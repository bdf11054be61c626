//! Keeps what a teacher has typed into the exercise editor and not yet saved.

use jiff::Timestamp;

use crate::model::{Digest, Result};
use crate::service::Teacher;
use crate::store::Tx;

impl Teacher {
    /// What this teacher last typed into the editor in one browser, and when. `problem` is empty for a new exercise.
    pub async fn exercise_draft(&self, browser: &str, problem: &str) -> Result<Option<(Timestamp, String)>> {
        self.access
            .to_common_things()
            .store
            .read()
            .await?
            .exercise_draft(&self.draft_owner(browser), problem)
            .await
    }

    /// `id` tells apart the drafts of several tabs. `draft` has the editor's content and the files that it names, and
    /// `None` discards the draft.
    pub async fn set_exercise_draft(
        &self,
        browser: &str,
        problem: String,
        id: String,
        draft: Option<(String, Vec<Digest>)>,
    ) -> Result<()> {
        let service = self.access.to_common_things();
        let owner = self.draft_owner(browser);
        let store = move |mut tx: Tx| async move {
            match draft {
                Some((content, files)) => {
                    tx.set_exercise_draft([&owner, &problem, &id], &content, &files).await
                }
                None => tx.remove_exercise_draft([&owner, &problem, &id]).await,
            }
        };
        service.store.write(store).await
    }

    /// Several teachers may share an account, so a draft belongs to a browser as well.
    fn draft_owner(&self, browser: &str) -> String {
        format!("{} {browser}", self.account().map_or(0, |account| account.0))
    }
}
