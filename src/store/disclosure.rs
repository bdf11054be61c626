//! Fetches the records that decide what an assignment's students may see.

use super::Db;
use super::columns::Time;
use crate::model::{Assignment, Result};
use crate::scoring::{Disclosure, extensions};

impl Db {
    /// What the assignment's students may see now.
    pub async fn disclosure(&mut self, assignment: &Assignment) -> Result<Disclosure> {
        let mut disclosure = self.disclosure_within_its_class(assignment).await?;
        if assignment.rules.has_practice() && disclosure.is_over() {
            for other in self.set_together_with(&assignment.name).await? {
                disclosure.awaits_other_classes |= !self.disclosure_within_its_class(&other).await?.is_over();
            }
        }
        Ok(disclosure)
    }

    async fn disclosure_within_its_class(&mut self, assignment: &Assignment) -> Result<Disclosure> {
        let Assignment { rules, archived, released, .. } = assignment;
        let mut disclosure = Disclosure {
            rules: rules.clone(),
            archived: *archived,
            extensions: Vec::new(),
            first_published: None,
            released: *released,
            awaits_other_classes: false,
            now: self.now(),
        };
        if rules.is_a_test() || rules.has_practice() || released.has_files() {
            disclosure.extensions = extensions(rules, &self.clocks_with_more_time(assignment).await?);
        }
        if rules.is_a_test() {
            let query = sqlx::query_scalar(
                "SELECT min(created) FROM publications WHERE assignment = ? AND withdrawn IS NULL",
            );
            let first: Option<Time> = query.bind(&assignment.name).fetch_one(self.sql()).await?;
            disclosure.first_published = first.map(|time| time.0);
        }
        Ok(disclosure)
    }
}
