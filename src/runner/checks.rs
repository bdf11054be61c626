//! What `doctor` and a statement find out about sandboxes and languages.

use std::sync::Arc;

use futures_util::future::join_all;

use super::discovery::ToolchainFinder;
use super::isolation::IsolationChooser;
use super::languages::{Language, SettingsFile};
use super::toolchain;
use crate::model::text::gist;
use crate::model::{Advice, Check, Isolation, LanguageVersion, Note};
use crate::sandbox::ONLY_ON_LINUX;

pub async fn check_machine(
    settings: &SettingsFile,
    chooser: &IsolationChooser,
    toolchains: &ToolchainFinder,
) -> Vec<Check> {
    if !cfg!(target_os = "linux") {
        return vec![Check::required("sandbox", Err(ONLY_ON_LINUX.into()))];
    }
    let of_settings = Check::required("language-settings", settings.describe());
    let sandbox = match chooser.choose().await {
        Ok(Isolation::None) => {
            Ok("none, because the sandbox was turned off: programs can do anything that you can".into())
        }
        Ok(isolation) => Ok(format!("{isolation}, with seccomp and resource limits").into()),
        Err(_) => Err(Note::new("none works, so programs are refused").advising(Advice::AllowNoSandbox)),
    };
    let mut checks = vec![Check::required_with_advice("sandbox", sandbox)];
    for (isolation, advice) in [
        (
            Isolation::Namespaces,
            "an administrator can allow unprivileged user namespaces, but Landlock is enough",
        ),
        (Isolation::Landlock, "it needs Linux 5.13 or later, with landlock in the kernel's lsm= list"),
    ] {
        let found = match chooser.try_isolation(isolation).await {
            Ok(None) => Ok("available".into()),
            Ok(Some(obstacle)) => Ok(format!(
                "available, but programs can learn the sizes and times of files that they cannot read, \
                 because {obstacle}"
            )),
            Err(cause) => Err(format!("{cause}; {advice}")),
        };
        checks.push(Check::optional(isolation.into(), found));
    }
    let languages = settings.languages();
    checks.extend(
        join_all(languages.toolchains().iter().map(|language| check_language(toolchains, language))).await,
    );
    checks.push(of_settings);
    checks
}

async fn check_language(toolchains: &ToolchainFinder, language: &Arc<Language>) -> Check {
    let found = match toolchains.find(language).await {
        Ok(toolchain) => {
            let version = toolchain::version(language, &toolchain.tool).await;
            let passed_over = toolchain
                .passed_over
                .map(|cause| format!("; an earlier version on the path was skipped: {}", gist(&cause)));
            Ok(format!("{version} ({}){}", toolchain.tool.display(), passed_over.unwrap_or_default()))
        }
        Err(cause) => Err(cause.to_string()),
    };
    Check::optional(&language.name, found)
}

pub async fn language_versions(
    settings: &SettingsFile,
    toolchains: &ToolchainFinder,
) -> Vec<LanguageVersion> {
    let languages = settings.languages();
    let versions = languages.toolchains().iter().map(|language| language_version(toolchains, language));
    join_all(versions).await.into_iter().flatten().collect()
}

async fn language_version(toolchains: &ToolchainFinder, language: &Language) -> Option<LanguageVersion> {
    let tool = toolchains.likely_tool(language).await?;
    Some(language.with_version(toolchain::version(language, &tool).await))
}
