use futures_util::TryStreamExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use indicatif::ProgressBar;
use jiff::Timestamp;
use serde_json::json;

use super::upload::{self, SuiteFlags};
use crate::cli::view::{self, Cell, TextTable, json, results};
use crate::cli::when::{self, When};
use crate::cli::{Exit, Output, Session, flags};
use crate::client::Client;
use crate::formats::files::{file_error, own_name};
use crate::formats::hand_ins::{CaseNames, FoundWork, StudentFiles, read_download};
use crate::model::text::{count, quote};
use crate::model::{
    AssignmentName, Error, NewSubmission, Receipt, Run, Scope, StudentId, SuiteName, Verdict,
};

/// Grade one student's program or answer sheet, or a whole class's
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  snapjudge grade examples/class --suite snap
  snapjudge grade main.cpp --assignment 10A/week3 --student s101 --handed-in 2026-03-02T09:15")]
pub struct Args {
    /// One student's file; or a class, as a folder, an archive, a platform's download or a table
    path: PathBuf,
    /// A stored or built-in suite, or else a path to upload first under its own name
    #[arg(long, value_name = "SUITE", required_unless_present = "assignment")]
    suite: Option<String>,
    /// The assignment that the work is for
    #[arg(long, value_name = "NAME", value_parser = flags::assignment, conflicts_with_all = ["suite", "points", "LimitFlags"])]
    assignment: Option<AssignmentName>,
    /// PATH is this one student's work, even if it is a folder
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    student: Option<StudentId>,
    /// When the work was handed in [default: now]
    #[arg(long, value_name = "T", value_parser = when::past)]
    handed_in: Option<When>,
    /// Try generated cases on programs that pass, and report any that fails; no score changes
    #[arg(long)]
    hunt: bool,
    /// Show who is matched to which file, and grade nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten, next_help_heading = "When SUITE is a path")]
    suite_flags: SuiteFlags,
}

/// Hands work in for one assignment.
struct Desk<'a> {
    client: &'a Client,
    scope: Scope,
    handed_in: Option<Timestamp>,
    case_names: CaseNames,
    hunt: bool,
}

pub async fn run(args: Args, session: &Session, out: &mut Output) -> Result<Exit> {
    args.path.metadata().map_err(|error| file_error(&args.path, error))?;
    let client = session.client().await?;
    let own = client.caller().await?.student;
    let scope = match (args.assignment, args.suite.unwrap_or_default()) {
        (Some(assignment), _) => Some(Scope::Assignment(assignment)),
        _ if own.is_some() => bail!("a student must name an assignment, with --assignment"),
        (None, suite) => find_suite(&suite, args.suite_flags, args.dry_run, session).await?.map(Scope::Suite),
    };
    let case_names = match scope.clone().filter(|_| own.is_none()) {
        Some(scope) => CaseNames::new(case_names(client, scope).await?),
        None => CaseNames::default(),
    };
    let class =
        read_download(&args.path, args.student.or(own).map(String::from), &case_names, session.limits)?;
    class.notes.iter().for_each(view::note);
    let Some(scope) = scope.filter(|_| !args.dry_run) else {
        return Ok(show_matches(&class.students, &case_names, out));
    };
    let desk =
        Desk { client, scope, handed_in: args.handed_in.map(|when| when.first), case_names, hunt: args.hunt };
    match &class.students[..] {
        [hand_in] if !class.is_class => desk.grade_one(hand_in, out).await,
        class => desk.grade_class(class, out).await,
    }
}

async fn case_names(client: &Client, scope: Scope) -> Result<Vec<String>> {
    let assignment = client.assignment(scope).await?;
    let suite = client.suite(&assignment.suite, Some(assignment.suite_version)).await?;
    Ok(client
        .run_cases(suite.run, None)
        .map_ok(|page| page.into_iter().map(|case| case.name).collect::<Vec<_>>())
        .try_concat()
        .await?)
}

fn show_matches(class: &[StudentFiles], case_names: &CaseNames, out: &mut Output) -> Exit {
    let (mut rows, mut fine) = (Vec::new(), true);
    for hand_in in class {
        let found = hand_in.author().and_then(|_| hand_in.read(case_names));
        let (name, fault) =
            (hand_in.author().ok().and_then(|author| author.name), json::text(found.as_ref().err()));
        let Some(FoundWork { label, handed_in, late, .. }) = found.ok() else {
            fine = false;
            match out.json {
                true => out.json_line(&json::object(
                    json!({"type": "ungraded", "student": hand_in.student, "name": name, "message": fault}),
                )),
                false => rows.push(vec![
                    Cell::new(&hand_in.student),
                    Cell::optional(name),
                    Cell::default(),
                    Cell::new(&hand_in.label),
                    Cell::optional(fault),
                ]),
            }
            continue;
        };
        if out.json {
            let time = handed_in.map(json::time);
            out.json_line(&json::object(json!({"type": "match", "student": hand_in.student, "name": name, "file": label, "handed_in": time, "late": late})));
        } else {
            let when = handed_in.map(view::local_time).or((late == Some(true)).then(|| "late".into()));
            rows.push(vec![
                Cell::new(&hand_in.student),
                Cell::optional(name),
                Cell::optional(when),
                Cell::new(label),
                Cell::default(),
            ]);
        }
    }
    out.table(&TextTable::new(["STUDENT", "NAME", "HANDED IN", "FILE", "FAULT"], rows));
    Exit::fine_if(fine)
}

/// A stored suite, or else the one at that path, which a dry run does not upload.
async fn find_suite(
    named: &str,
    flags: SuiteFlags,
    dry_run: bool,
    session: &Session,
) -> Result<Option<SuiteName>> {
    let (client, path) = (session.client().await?, Path::new(named));
    match client.suite(&SuiteName::new(named)?, None).await {
        Ok(_) if flags != SuiteFlags::default() => {
            bail!(
                "{named} is a stored suite, whose points and limits only `snapjudge upload` or `snapjudge suite create` can set"
            )
        }
        Ok(suite) => {
            if path.exists() {
                view::note(format_args!(
                    "using the stored suite {named}; for the files of that name, say --suite ./{named}"
                ));
            }
            return Ok(Some(suite.name));
        }
        Err(Error::NotFound(_)) if path.exists() && dry_run => return Ok(None),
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
    let args =
        upload::Args { path: path.into(), suite: Some(name.clone()), problem: None, suite_flags: flags };
    let run = upload::send(args, session, |_, cases, progress| {
        for case in cases.into_iter().filter(|case| !case.verdict.passed()) {
            progress.suspend(|| {
                view::error(format_args!("case {}: {}", case.name, case.message.unwrap_or_default()))
            });
        }
    })
    .await?;
    let message = run.message.unwrap_or_default();
    if run.suite_version.is_none() {
        bail!("nobody was graded, since {message}");
    }
    view::note(format_args!("{named}: {message}"));
    Ok(Some(name))
}

fn is_graded(run: &Run) -> bool {
    run.verdict != Some(Verdict::JudgeError)
}

impl Desk<'_> {
    /// The inner error is about this student's work alone, and stops nobody else.
    async fn submit(
        &self,
        hand_in: &StudentFiles,
        modified: Option<Timestamp>,
        progress: &ProgressBar,
    ) -> Result<Result<Receipt, String>> {
        let submitted = async {
            let (scope, author) = (self.scope.clone(), hand_in.author()?);
            let FoundWork { work, handed_in, late, .. } = hand_in.read(&self.case_names)?;
            // The teacher's word comes before the platform's.
            let (handed_in, late) =
                if self.handed_in.is_some() { (self.handed_in, None) } else { (handed_in, late) };
            self.client
                .submit(NewSubmission { scope, author, handed_in, late, modified, work, hunt: self.hunt })
                .await
        };
        let receipt = match submitted.await {
            Ok(receipt) => receipt,
            Err(error @ (Error::Invalid { .. } | Error::Limit(_))) => return Ok(Err(error.to_string())),
            Err(error) => return Err(error.into()),
        };
        let off_roster = receipt.off_roster.then(|| format!("{} is not on the roster", hand_in.student));
        for note in off_roster.iter().chain(&receipt.notes) {
            progress.suspend(|| view::note(format_args!("{}: {note}", hand_in.label)));
        }
        Ok(Ok(receipt))
    }

    async fn grade_one(&self, hand_in: &StudentFiles, out: &mut Output) -> Result<Exit> {
        let progress = view::progress(Some(1), "submission");
        let receipt = self
            .submit(hand_in, None, &progress)
            .await?
            .map_err(|cause| anyhow!("{}: {cause}", hand_in.label))?;
        let run = self.client.finished_run(receipt.run.id).await?;
        drop(progress);
        if receipt.unchanged {
            view::note(format_args!("{} is unchanged since run {}", hand_in.label, run.id));
        }
        results::whole_run(out, self.client, &run).await?;
        report_judge_error(&run, hand_in);
        Ok(Exit::fine_if(is_graded(&run) && !receipt.off_roster))
    }

    async fn grade_class(&self, class: &[StudentFiles], out: &mut Output) -> Result<Exit> {
        let progress = view::progress(Some(class.len()), "students");
        let (mut receipts, mut fine) = (Vec::new(), true);
        for hand_in in class {
            let receipt = self.submit(hand_in, hand_in.modified(), &progress).await?;
            fine &= match &receipt {
                Ok(receipt) => !receipt.off_roster,
                Err(cause) => self.report_unreadable(hand_in, cause, &progress).await?,
            };
            receipts.push(receipt);
        }
        let unchanged = receipts.iter().flatten().filter(|receipt| receipt.unchanged).count();

        let mut rows = Vec::new();
        for (hand_in, receipt) in class.iter().zip(receipts) {
            let run = match receipt {
                Ok(receipt) => Ok(self.client.finished_run(receipt.run.id).await?),
                Err(cause) => Err(cause),
            };
            match &run {
                Ok(run) if out.json => results::whole_run(out, self.client, run).await?,
                Err(cause) if out.json => {
                    out.json_line(&json!({"type": "ungraded", "student": hand_in.student, "message": cause}))
                }
                _ => {}
            }
            progress.suspend(|| {
                out.flush();
                run.iter().for_each(|run| report_judge_error(run, hand_in));
            });
            progress.inc(1);
            rows.push((hand_in.student.as_str(), run));
        }
        drop(progress);

        let runs: Vec<&Run> = rows.iter().flat_map(|(_, run)| run).collect();
        let graded = runs.iter().filter(|run| is_graded(run)).count();
        if !out.json {
            let on = runs
                .first()
                .and_then(|run| results::versioned(&run.suite, run.suite_version))
                .map(|suite| format!(" on {suite}"));
            let unchanged = (unchanged > 0).then(|| format!(" ({unchanged} unchanged)"));
            let (students, details) =
                (count(class.len(), "student"), on.into_iter().chain(unchanged).collect::<String>());
            out.table(&results::class_table(&rows));
            out.line("");
            out.line(format_args!(
                "Graded {graded} of {students}{details}. `snapjudge show RUN` gives the details."
            ));
        }
        Ok(Exit::fine_if(fine && graded == runs.len()))
    }

    /// True if the teacher has dealt with it already.
    async fn report_unreadable(
        &self,
        hand_in: &StudentFiles,
        cause: &str,
        progress: &ProgressBar,
    ) -> Result<bool> {
        let resolved = match hand_in.author() {
            Ok(author) => {
                self.client
                    .report_unreadable(
                        self.scope.clone(),
                        author,
                        format!("{cause} ({} handed in)", count(hand_in.bytes(), "byte")),
                    )
                    .await?
            }
            Err(_) => false,
        };
        progress.suspend(|| match resolved {
            true => {
                view::note(format_args!("{}: {cause}; other work was graded in its place", hand_in.label))
            }
            false => view::error(format_args!("{}: {cause}", hand_in.label)),
        });
        Ok(resolved)
    }
}

fn report_judge_error(run: &Run, hand_in: &StudentFiles) {
    if !is_graded(run) {
        view::error(format_args!(
            "{} has no score: {}",
            hand_in.label,
            run.message.as_deref().unwrap_or("the judge failed")
        ));
    }
}
