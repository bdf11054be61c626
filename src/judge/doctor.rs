//! What this machine offers, and how to get what it lacks.

use futures_util::future::join_all;

use super::Judge;
use crate::model::{Check, Isolation};
use crate::runner::languages::{self, Language};

impl Judge {
    pub async fn diagnose(&self) -> Vec<Check> {
        let check = |name: &str, required, found: Result<String, String>| Check {
            name: name.into(),
            required,
            ok: found.is_ok(),
            detail: found.unwrap_or_else(|cause| cause),
        };
        let database = match self.store.faults().await {
            Ok(faults) if faults.is_empty() => Ok(format!("sound, in {}", self.folder.path().display())),
            Ok(faults) => Err(format!("{}; restore a backup", faults.join("; "))),
            Err(error) => Err(error.to_string()),
        };
        let sandbox = match self.runner.isolation().await {
            Ok(Isolation::None) => {
                Ok("none, because of --no-sandbox: programs can do all that you can".into())
            }
            Ok(isolation) => Ok(format!("{isolation}, with seccomp and resource limits")),
            Err(_) => Err("none works, so programs are refused unless you pass --no-sandbox".into()),
        };
        let mut checks = vec![check("database", true, database), check("sandbox", true, sandbox)];
        for (isolation, advice) in [
            (
                Isolation::Namespaces,
                "an administrator can allow unprivileged user namespaces, but Landlock is enough",
            ),
            (Isolation::Landlock, "it needs Linux 5.13 or later, with landlock in the kernel's lsm= list"),
        ] {
            let tried = self.runner.try_isolation(isolation).await;
            checks.push(check(
                isolation.into(),
                false,
                tried.map(|()| "available".into()).map_err(|cause| format!("{cause}; {advice}")),
            ));
        }
        let probe = async |language: &'static Language| match self.runner.toolchain(language).await {
            Ok(toolchain) => check(
                language.id.0,
                false,
                Ok(format!("{} ({})", toolchain.version().await, toolchain.tool.display())),
            ),
            Err(cause) => check(language.id.0, false, Err(cause.to_string())),
        };
        let mut probes = Vec::new();
        for language in &languages::ALL {
            probes.push(probe(language));
        }
        checks.extend(join_all(probes).await);
        checks
    }

    /// Finds the toolchains before the first submission needs them.
    pub(super) async fn warm_up(self: std::sync::Arc<Self>) {
        for language in &languages::ALL {
            match self.runner.toolchain(language).await {
                Ok(toolchain) => {
                    tracing::info!(language = language.id.0, tool = %toolchain.tool.display(), "ready")
                }
                Err(cause) => tracing::warn!("{cause}"),
            }
        }
    }
}
