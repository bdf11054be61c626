//! What `assignment delete` and `class delete` have in common.

use std::io::IsTerminal;

use anyhow::{Result, bail};
use serde_json::json;

use crate::cli::{Output, view};
use crate::model::text::count;
use crate::model::{Deleted, Deletion};

/// Deletes an assignment or a class, as `kind` says, and asks first if that would lose any work.
pub async fn delete(
    kind: &str,
    name: &str,
    yes: bool,
    delete_it: impl AsyncFn(Deletion) -> crate::model::Result<Deleted>,
    out: &mut Output,
) -> Result<()> {
    let work = |lost: &Deleted| {
        format!(
            "{} and the marks of {}",
            count(lost.submissions, "submission"),
            count(lost.students, "student")
        )
    };
    let deletion = if yes {
        Deletion::WithItsWork
    } else {
        let at_stake = delete_it(Deletion::DryRun).await?;
        // A class has a list of students to lose even if it has no work, so a person is always asked.
        let asks_anyway = kind == "class" && std::io::stdin().is_terminal();
        if at_stake.students == 0 && !asks_anyway {
            Deletion::IfEmpty
        } else if view::agrees(format_args!("this deletes {name} for good, with {}", work(&at_stake))).await?
        {
            Deletion::WithItsWork
        } else {
            bail!("nothing was deleted; answer yes, or pass --yes");
        }
    };
    let lost = delete_it(deletion).await?;
    let with_work = if lost.students > 0 { format!(", with {}", work(&lost)) } else { String::new() };
    out.result(
        &json!({"type": "deleted", kind: name, "students": lost.students, "submissions": lost.submissions}),
        format_args!("Deleted {name}{with_work}."),
    );
    Ok(())
}
