//! What this machine offers, and how to get what it lacks.

use super::Judge;
use crate::model::Check;
use crate::runner::Runner;

impl Judge {
    pub async fn diagnose(&self) -> Vec<Check> {
        let database = match self.store.faults().await {
            Ok(faults) if faults.is_empty() => Ok(format!("sound, in {}", self.folder.path().display())),
            Ok(faults) => Err(format!("{}; restore a backup", faults.join("; "))),
            Err(error) => Err(error.to_string()),
        };
        [vec![Check::required("database", database)], self.runner.checks().await].concat()
    }

    pub(super) async fn warm_up(self: std::sync::Arc<Self>) {
        self.runner.warm_up().await;
    }
}
