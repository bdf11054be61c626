//! `snapjudge class codes`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::cli::view::{self, Cell, TextTable, json};
use crate::cli::{Output, flags};
use crate::client::Client;
use crate::formats::files::file_error;
use crate::model::text::count;
use crate::model::{Card, ClassName, CodeRequest, SiteUrl, StudentId};
use crate::report::cards_page;

/// Make new codes for signing in to the web pages; the old ones stop working
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  snapjudge class codes 10A --out cards.html
  snapjudge class codes 10A --student s104")]
pub struct Args {
    /// The class
    #[arg(value_parser = flags::class)]
    name: ClassName,
    /// Only for this student, for example to replace a lost card
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    student: Option<StudentId>,
    /// Only for the students who have no card yet, so nobody is signed out
    #[arg(long, conflicts_with = "student")]
    missing: bool,
    /// Write a page of cards to print, each with a link and a QR code
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The address that the links point to [default: the daemon's --public-url, or else its address]
    #[arg(long, value_parser = SiteUrl::parse)]
    url: Option<SiteUrl>,
    /// On a terminal, do not ask before replacing a whole class's codes
    #[arg(long)]
    yes: bool,
}

/// Makes a temporary file that only its owner can read. This happens before any codes are replaced, so a bad path locks
/// nobody out.
fn private_file_beside(path: &Path) -> Result<NamedTempFile> {
    if path.is_dir() {
        return Err(file_error(path, std::io::ErrorKind::IsADirectory).into());
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder
        .metadata()
        .and_then(|_| NamedTempFile::new_in(folder))
        .map_err(|error| file_error(folder, error).into())
}

pub async fn run(args: Args, client: &Client, out: &mut Output) -> Result<()> {
    let file = args.out.as_deref().map(private_file_beside).transpose()?;
    let wanted = CodeRequest {
        class: args.name.clone(),
        student: args.student,
        site: args.url,
        only_missing: args.missing,
        dry_run: false,
    };
    // Somebody who only means to print the cards again would lock the class out.
    if wanted.student.is_none() && !args.yes && std::io::stdin().is_terminal() {
        let in_use = client.create_codes(CodeRequest { dry_run: true, ..wanted.clone() }).await?.replaced;
        let question =
            format!("this replaces {}, and signs out anyone who is using an old code", count(in_use, "card"));
        if in_use > 0 && !view::agrees(question).await? {
            bail!("nothing was changed; answer yes, or name one student with --student");
        }
    }
    let made = client.create_codes(wanted).await?;
    if made.replaced > 0 {
        view::note(format_args!(
            "{} already had a code, and the old code has stopped working",
            count(made.replaced, "student")
        ));
    }
    view::notes(&made.notes);
    if let Some((path, mut file)) = args.out.as_ref().zip(file) {
        file.write_all(cards_page(&args.name, &made).as_bytes())
            .and_then(|()| Ok(file.persist(path)?))
            .map_err(|error| file_error(path, error))
            .context("the old codes have stopped working, so run this again")?;
    }
    match args.out {
        _ if out.json => {
            for Card { student, name, code, link } in &made.cards {
                let line = json!({"type": "code", "student": student.as_str(), "name": name, "code": code, "link": link});
                out.json_line(&json::object(line));
            }
        }
        Some(path) => out.line(format_args!(
            "Wrote {} for {} to {}. Open the file in a browser to print the cards.",
            count(made.cards.len(), "card"),
            made.site,
            path.display()
        )),
        None => {
            let row = |card: &Card| {
                vec![
                    Cell::new(&card.student),
                    Cell::optional(card.name.as_ref()),
                    Cell::new(&card.code),
                    Cell::new(&card.link),
                ]
            };
            out.table(&TextTable::new(["STUDENT", "NAME", "CODE", "LINK"], made.cards.iter().map(row)));
        }
    }
    Ok(())
}
