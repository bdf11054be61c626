//! Finds students by name, and names by id.

use std::collections::HashMap;

use super::matching::ids_of;
use crate::identity::names::NameSearch;
use crate::model::text::natural_order;
use crate::model::{Member, Result, StudentId};
use crate::service::Staff;
use crate::store::Db;

impl Staff {
    /// The students whose names or ids contain what was typed. It is empty if that is somebody's whole id.
    pub async fn search_students(&self, typed: &StudentId) -> Result<Vec<Member>> {
        let mut db = self.service.store.read().await?;
        if !ids_of(&mut db, typed).await?.is_empty() {
            return Ok(Vec::new());
        }
        let search = NameSearch::new(typed.as_str());
        let mut found = Vec::new();
        for (id, name) in db.all_students().await? {
            if search.finds(id.as_str(), name.as_deref()) && self.knows(&mut db, &id).await? {
                found.push(Member::new(id, name));
            }
        }
        found.sort_by(|a, b| natural_order(a.id.as_str(), b.id.as_str()));
        Ok(found)
    }

    /// Leaves out students who have no name, or who are outside an assistant's classes.
    pub async fn names_of(&self, students: &[StudentId]) -> Result<HashMap<StudentId, String>> {
        let mut db = self.service.store.read().await?;
        let mut names = HashMap::new();
        for (id, name) in db.names_of(students).await? {
            if self.knows(&mut db, &id).await? {
                names.insert(id, name);
            }
        }
        Ok(names)
    }

    async fn knows(&self, db: &mut Db, student: &StudentId) -> Result<bool> {
        match self.reach.only_classes() {
            Some(classes) => db.is_or_was_in(std::slice::from_ref(student), classes).await,
            None => Ok(true),
        }
    }
}
