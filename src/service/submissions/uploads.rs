//! Counts the reading of a student's files against that student.

use crate::model::{Limit, Result};
use crate::problems::Cancel;
use crate::service::Student;
use crate::service::access::rates::{MINUTE, check_rate};
use crate::tasks::locked;

impl Student {
    /// Runs `read`, which unpacks or parses what the student has sent, within their share of the machine.
    /// It should stop soon after its [`Cancel`] is set, which happens when the sender hangs up.
    pub async fn read_upload<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.count_upload()?;
        self.service.queue.slow_step_for(&self.id, read).await
    }

    fn count_upload(&self) -> Result<()> {
        let now = self.service.now();
        let mut recent = locked(&self.uploads);
        recent.retain(|time| (now - MINUTE..=now).contains(time));
        check_rate("uploads", self.service.limits().get(Limit::UploadsAMinute), &recent, now)?;
        recent.push(now);
        Ok(())
    }
}
