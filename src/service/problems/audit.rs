//! Holds a suite against the known mistakes, and closes its holes.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::grader::LoadedSuite;
use crate::model::{Audit, Error, NewCase, Result, Run, Suite, SuiteName};
use crate::scoring::Auditor;
use crate::service::{Teacher, Upload};
use crate::tasks::blocking;

impl Teacher {
    /// With `fix`, this first saves a version that closes the holes, and audits that.
    pub async fn audit(&self, name: &SuiteName, fix: bool) -> Result<Audit> {
        let suite = self.suite(name, None).await?;
        if self.service.suites.load(name, suite.version).await?.own().is_some() {
            return self.audit_own(suite, fix).await;
        }
        let (auditor, loaded) = self.examine(suite.clone()).await?;
        let conclude = move || (auditor.audit(&loaded.cases), fix.then(|| auditor.patches(&loaded.cases)));
        let (audit, patches) = blocking(move |_| Ok(conclude())).await?;
        let Some(patches) = patches.filter(|patches| !patches.is_empty()) else { return Ok(audit) };

        let teacher = self.clone();
        let added = patches.len() as i64;
        // An upload that is begun must be ended, even if the caller goes.
        let run = self
            .service
            .tasks
            .spawn_to_its_end(async move { teacher.save_patched(&suite, patches).await })
            .await?;
        let version = run.suite_version.ok_or_else(|| Error::conflict(run.message.unwrap_or_default()))?;
        let (auditor, loaded) = self.examine(self.suite(name, Some(version)).await?).await?;
        blocking(move |_| Ok(Audit { added, ..auditor.audit(&loaded.cases) })).await
    }

    async fn examine(&self, suite: Suite) -> Result<(Auditor, Arc<LoadedSuite>)> {
        let loaded = self.service.suites.load(&suite.name, suite.version).await?;
        let auditor = loaded.examine(Auditor::new(suite), |auditor, cases, batch| {
            auditor.examine(cases, batch.first, &batch.instances);
            ControlFlow::Continue(())
        });
        Ok((auditor.await?, loaded))
    }

    async fn save_patched(&self, suite: &Suite, patches: Vec<NewCase>) -> Result<Run> {
        let mut upload = self.open_upload("", Some("audit --fix".into()), Some(suite.plan())).await?;
        let saved = self.service.tasks.unless_stopped(self.copy_into(&mut upload, suite, patches)).await;
        if saved.is_err() {
            upload.interrupt().await;
        }
        saved
    }

    async fn copy_into(&self, upload: &mut Upload, suite: &Suite, mut patches: Vec<NewCase>) -> Result<Run> {
        let mut sent = 0;
        loop {
            let mut cases = self.suite_cases(suite, sent).await?;
            if cases.is_empty() {
                cases = std::mem::take(&mut patches);
            }
            if cases.is_empty() {
                return upload.close(sent).await;
            }
            let first = sent + 1;
            sent += cases.len() as i64;
            upload.judge(first, cases).await?.await?;
        }
    }
}
