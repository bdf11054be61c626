//! A worker's checks of itself. It offers a toolchain only while a known program works with it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::{Worker, replace_if_other};
use crate::grader::Lane;
use crate::model::Digest;
use crate::model::text::quote;
use crate::nats::protocol::Checked;
use crate::runner::languages::{CPP, Language};
use crate::tasks::{blocking, locked};

/// How soon a machine that has been mended, or given a new compiler, is noticed.
const BETWEEN_CHECKS: Duration = Duration::from_secs(600);
const BETWEEN_FAILED_CHECKS: Duration = Duration::from_secs(60);

/// Its pace is the best of five minutes, so a busy spell does not count, and saving power does.
const BETWEEN_MEASURES: Duration = Duration::from_secs(3);
const MEASURES_KEPT: usize = 100;

impl Worker {
    pub(super) async fn keep_checking(self: Arc<Self>) {
        let mut settings = self.settings.subscribe();
        loop {
            settings.mark_unchanged();
            let Checked { toolchains, faults, .. } = self.check().await;
            if toolchains.iter().any(|(name, _)| CPP.built_in_name() == Some(name)) {
                let worker = self.clone();
                self.tasks.spawn_until_stopped(async move {
                    let _core = worker.grader.free_core(Lane::BulkSearch).await;
                    worker.runner.prepare_speed_ups().await;
                });
            }
            let pause = if faults.is_empty() { BETWEEN_CHECKS } else { BETWEEN_FAILED_CHECKS };
            _ = tokio::time::timeout(pause, settings.changed()).await;
        }
    }

    pub(super) async fn keep_measuring(self: Arc<Self>) {
        let mut paces = VecDeque::from([*locked(&self.pace)]);
        loop {
            tokio::time::sleep(BETWEEN_MEASURES).await;
            let runner = self.runner.clone();
            if let Ok(pace) = blocking(move |_| Ok(runner.pace())).await {
                paces.push_front(pace);
                paces.truncate(MEASURES_KEPT);
                *locked(&self.pace) = paces.iter().copied().fold(pace, Duration::min);
            }
        }
    }

    /// Tries every toolchain, with the daemon's settings.
    async fn check(&self) -> Checked {
        let _alone = self.checking.lock().await;
        let settings = self.settings.borrow().clone();
        let mut checked =
            Checked { settings: Digest::of(&settings), toolchains: Vec::new(), faults: Vec::new() };
        match self.objects.check_the_disk().and_then(|()| Ok(self.runner.replace_settings(&settings)?)) {
            Ok(()) => self.try_toolchains(&mut checked).await,
            Err(fault) => checked.faults.push(fault.to_string()),
        }
        if self.checked.borrow().as_ref() != Some(&checked) {
            checked.faults.iter().for_each(|fault| tracing::warn!("{fault}"));
        }
        replace_if_other(&self.checked, Some(checked.clone()));
        checked
    }

    async fn try_toolchains(&self, Checked { toolchains, faults, .. }: &mut Checked) {
        let named = &self.options.languages;
        let languages = self.runner.languages();
        let is_offered = |language: &&Arc<Language>| named.is_empty() || named.contains(&language.name);
        let offered = Vec::from_iter(languages.toolchains().iter().filter(is_offered));
        let proofs = join_all(offered.iter().map(|language| self.runner.prove(language))).await;
        let mut missing = named.clone();
        for (language, proof) in offered.into_iter().zip(proofs) {
            let name = &language.name;
            missing.retain(|other| other != name || proof.is_none());
            match proof {
                Some(Ok(version)) => toolchains.push((name.clone(), version)),
                Some(Err(fault)) => faults.push(fault.0),
                None => {}
            }
        }
        faults.extend(
            missing
                .iter()
                .map(|name| format!("this worker was asked to run {}, which is not installed", quote(name))),
        );
        if toolchains.is_empty() {
            faults.push(
                "this worker cannot run any language, so it grades nothing; check the compilers on its machine".into(),
            );
        }
    }

    /// After a result that a broken machine would give. If it has broken, the daemon is told, and this gives how.
    pub(super) async fn check_again(&self, toolchains: &[String]) -> Option<String> {
        let fault = self.first_fault(toolchains).await?;
        self.check().await;
        _ = self.send_status().await;
        Some(fault)
    }

    async fn first_fault(&self, toolchains: &[String]) -> Option<String> {
        if let Err(fault) = self.objects.check_the_disk() {
            return Some(fault.to_string());
        }
        let languages = self.runner.languages();
        for language in languages.toolchains() {
            if !toolchains.contains(&language.name) {
                continue;
            }
            match self.runner.prove(language).await {
                Some(Ok(_)) => {}
                Some(Err(fault)) => return Some(fault.0),
                None => return Some(format!("{} is no longer installed", language.title)),
            }
        }
        None
    }
}
