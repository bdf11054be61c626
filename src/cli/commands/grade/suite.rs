//! `--suite`, which may name a stored suite or a path.

use std::path::Path;

use anyhow::{Result, bail};

use crate::cli::commands::upload;
use crate::cli::flags::SuiteFlags;
use crate::cli::{Session, view};
use crate::formats::files::own_name;
use crate::model::text::quote;
use crate::model::{Error, SuiteName};

/// The suite that `--suite` means.
pub enum SuiteArgument {
    Stored(SuiteName),
    /// With the name that a real run would upload it under.
    NotUploaded(SuiteName),
}

/// A stored suite, or else the one at that path, which a dry run does not upload.
pub async fn find_suite(
    named: &str,
    flags: SuiteFlags,
    dry_run: bool,
    session: &Session,
) -> Result<SuiteArgument> {
    let client = session.client().await?;
    let path = Path::new(named);
    match client.suite(&SuiteName::new(named)?, None).await {
        Ok(_) if flags != SuiteFlags::default() => {
            bail!(
                "{named} is a stored suite, whose points and limits only `snapjudge upload` or `snapjudge suite create` can set"
            )
        }
        Ok(suite) => {
            // A teacher's own problem is named for its folder, which --suite could not read.
            if path.exists() && suite.problems.iter().all(|problem| crate::problems::find(problem).is_ok()) {
                view::note(format_args!(
                    "using the stored suite {named}; for the files of that name, say --suite ./{named}"
                ));
            }
            return Ok(SuiteArgument::Stored(suite.name));
        }
        Err(Error::NotFound(_)) if path.join("statement.md").is_file() && !named.contains('/') => {
            bail!(
                "there is no problem named {}; add that folder with `snapjudge problem add`, or say \
                 --suite ./{named} if it holds tests for a built-in problem",
                quote(named)
            )
        }
        Err(Error::NotFound(_)) if path.exists() => {}
        Err(Error::NotFound(_)) => {
            bail!("there is no suite or path named {}; `snapjudge suite list` lists the suites", quote(named))
        }

        Err(error) => return Err(error.into()),
    }
    let name = match own_name(path) {
        reserved if crate::problems::built_in::find_built_in(&reserved).is_some() => {
            format!("{reserved}-files")
        }
        name => name,
    };
    let name = SuiteName::new(name)?;
    if dry_run {
        return Ok(SuiteArgument::NotUploaded(name));
    }
    let args =
        upload::Args { path: path.into(), suite: Some(name.clone()), problem: None, suite_flags: flags };
    let run = upload::send(args, session, |_, cases, progress| {
        for case in cases.into_iter().filter(|case| !case.verdict.passed()) {
            progress.suspend(|| {
                view::error(format_args!("test {}: {}", case.name, case.message.unwrap_or_default()))
            });
        }
    })
    .await?;
    let message = run.message.unwrap_or_default();
    if run.suite_version.is_none() {
        bail!("nobody was graded, because {message}");
    }
    view::note(format_args!("{named}: {message}"));
    Ok(SuiteArgument::Stored(name))
}
