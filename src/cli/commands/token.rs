//! `snapjudge token`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use crate::cli::view::{self, Cell, TextTable, json, local_time};
use crate::cli::{Exit, Output, Session, flags};
use crate::formats::tables::write_csv;
use crate::model::text::{count, list};
use crate::model::{ClassName, IssuedTokens, Member, NewToken, StudentId, Token, TokenId, TokenRequest};

/// Manage who may use the daemon
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  snapjudge token create --student s101")]
pub enum TokenCommand {
    /// Print a new token, which is never shown again
    #[command(after_help = "Example:\n  snapjudge token create --roster 10a.csv > tokens.csv")]
    Create {
        #[command(flatten)]
        holder: Holder,
        /// For an assistant of each --class, who can read submissions and marks, comment, score criteria and give extensions
        #[arg(long, requires = "class", conflicts_with_all = ["student", "teacher", "roster"])]
        assistant: bool,
        /// That assistant marks only the students of each --section
        #[arg(long, value_name = "NAME", requires = "assistant")]
        section: Vec<String>,
        /// The owner's name, shown in `token list` and beside their overrides, extensions and comments
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
    },
    /// List the tokens, without their secrets
    #[command(after_help = "Example:\n  snapjudge token list")]
    List,
    /// Stop a token from working
    #[command(after_help = "Example:\n  snapjudge token revoke 7")]
    Revoke {
        /// The token's number, as `token list` gives it
        id: i64,
    },
}

// The flags that say whose a new token is.
#[derive(clap::Args)]
#[group(required = true)]
pub struct Holder {
    /// For this student
    #[arg(long, value_name = "ID", value_parser = flags::student, conflicts_with_all = ["teacher", "roster", "class"])]
    student: Option<StudentId>,
    /// For a teacher of each --class; with no class, for an administrator, who may do everything
    #[arg(long)]
    teacher: bool,
    /// For each student of a roster, printed as CSV
    #[arg(long, value_name = "FILE", conflicts_with_all = ["teacher", "class"])]
    roster: Option<PathBuf>,
    /// For each student of a class, printed as CSV; or with --teacher or --assistant, one of their classes
    #[arg(long, value_parser = flags::class)]
    class: Vec<ClassName>,
}

pub async fn run(command: TokenCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        TokenCommand::Create { holder, assistant, section, label } => {
            create(holder, assistant, section, label, session, out).await?
        }
        TokenCommand::List => print(out, &client.tokens().await?),
        TokenCommand::Revoke { id } => print(out, &[client.revoke_token(TokenId(id)).await?]),
    }
    Ok(Exit::Done)
}

async fn create(
    holder: Holder,
    assistant: bool,
    sections: Vec<String>,
    label: Option<String>,
    session: &Session,
    out: &mut Output,
) -> Result<()> {
    let client = session.client().await?;
    let mut roster = session.read_roster(holder.roster.as_deref())?;
    let classes_if = |is_theirs: bool| if is_theirs { holder.class.clone() } else { Vec::new() };
    let teacher_of = classes_if(holder.teacher);
    let assistant_of = classes_if(assistant);
    let whole_classes = classes_if(!holder.teacher && !assistant);
    for class in &whole_classes {
        roster.get_or_insert_default().extend(client.members(class).await?);
    }
    let students = roster.iter().flatten().map(|member| member.id.clone()).chain(holder.student).collect();
    let request =
        TokenRequest { students, teacher: holder.teacher, teacher_of, assistant_of, sections, label };
    let IssuedTokens { tokens: created, had_tokens } = client.create_tokens(request).await?;
    if !had_tokens.is_empty() {
        view::note(format_args!(
            "{} already had a token, which works until you run `snapjudge token revoke`: {}",
            count(had_tokens.len(), "student"),
            list(&had_tokens, "and")
        ));
    }
    match roster {
        _ if out.json => {
            created.iter().for_each(|new| out.json_line(&as_json(&new.token, Some(&new.secret))))
        }
        Some(roster) => {
            let row = |(member, new): (Member, NewToken)| {
                vec![member.id.into(), member.name.unwrap_or_default(), new.secret]
            };
            let header = ["student", "name", "token"].map(String::from).into();
            out.raw(&write_csv([header].into_iter().chain(roster.into_iter().zip(created).map(row))));
        }
        None => created.iter().for_each(|new| out.line(&new.secret)),
    }
    Ok(())
}

fn as_json(token: &Token, secret: Option<&str>) -> Value {
    json::object(json!({
        "type": "token",
        "id": token.id.0,
        "role": token.role.to_string(),
        "student": json::text(token.student.as_ref()),
        "account": token.account.map(|account| account.0),
        "administrator": token.is_an_administrator.then_some(true),
        "classes": (!token.classes.is_empty()).then(|| Vec::from_iter(token.classes.iter().map(ClassName::as_str))),
        "sections": Some(&token.sections).filter(|sections| !sections.is_empty()),
        "label": token.label,
        "created": json::time(token.created),
        "revoked": token.revoked.map(json::time),
        "token": secret,
    }))
}

fn print(out: &mut Output, tokens: &[Token]) {
    if out.json {
        return tokens.iter().for_each(|token| out.json_line(&as_json(token, None)));
    }
    let row = |token: &Token| {
        vec![
            Cell::new(token.id),
            Cell::new(if token.is_an_administrator {
                "administrator".into()
            } else {
                token.role.to_string()
            }),
            Cell::optional(token.student.as_ref()),
            Cell::new(list(&token.classes, "and")),
            Cell::new(list(&token.sections, "and")),
            Cell::new(local_time(token.created)),
            Cell::optional(token.revoked.map(local_time)),
            Cell::optional(token.label.as_ref()),
        ]
    };
    out.table(&TextTable::new(
        ["ID", "ROLE", "STUDENT", "CLASSES", "SECTIONS", "CREATED", "REVOKED", "LABEL"],
        tokens.iter().map(row),
    ));
}
