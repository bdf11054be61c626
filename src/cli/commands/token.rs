//! `snapjudge token`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use crate::cli::view::{Cell, TextTable, json, local_time};
use crate::cli::{Exit, Output, Session, flags};
use crate::formats::tables::write_csv;
use crate::model::{NewToken, StudentId, Token, TokenId};

/// Manage who may use the daemon
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  snapjudge token create --student s101")]
pub enum TokenCommand {
    /// Print a new token, which is never shown again
    #[command(after_help = "Example:\n  snapjudge token create --roster 10a.csv > tokens.csv")]
    Create {
        #[command(flatten)]
        holder: Holder,
        /// A note for `token list`, such as whose it is
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
    },
    /// List the tokens, without their secrets
    #[command(after_help = "Example:\n  snapjudge token list")]
    List,
    /// Stop a token from working
    #[command(after_help = "Example:\n  snapjudge token revoke 7")]
    Revoke {
        /// Its number, as `token list` gives it
        id: i64,
    },
}

// The flags that say whose a new token is.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Holder {
    /// For this student
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    student: Option<StudentId>,
    /// For a teacher, who may do everything
    #[arg(long)]
    teacher: bool,
    /// For each student of a roster, printed as CSV
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
}

pub async fn run(command: TokenCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        TokenCommand::Create { holder, label } => {
            let roster = session.read_roster(holder.roster.as_deref())?;
            let students =
                roster.iter().flatten().map(|member| member.id.clone()).chain(holder.student).collect();
            let created = client.create_tokens(students, holder.teacher, label).await?;
            match roster {
                _ if out.json => {
                    created.iter().for_each(|new| out.json_line(&as_json(&new.token, Some(&new.secret))))
                }
                Some(roster) => {
                    let row = |(member, new): (crate::model::Member, NewToken)| {
                        vec![member.id.into(), member.name.unwrap_or_default(), new.secret]
                    };
                    let header = ["student", "name", "token"].map(String::from).into();
                    out.raw(&write_csv([header].into_iter().chain(roster.into_iter().zip(created).map(row))));
                }
                None => created.iter().for_each(|new| out.line(&new.secret)),
            }
        }
        TokenCommand::List => print(out, &client.tokens().await?),
        TokenCommand::Revoke { id } => print(out, &[client.revoke_token(TokenId(id)).await?]),
    }
    Ok(Exit::Done)
}

fn role(token: &Token) -> &'static str {
    if token.student.is_some() { "student" } else { "teacher" }
}

fn as_json(token: &Token, secret: Option<&str>) -> Value {
    json::object(json!({
        "type": "token",
        "id": token.id.0,
        "role": role(token),
        "student": json::text(token.student.as_ref()),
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
            Cell::new(role(token)),
            Cell::optional(token.student.as_ref()),
            Cell::new(local_time(token.created)),
            Cell::optional(token.revoked.map(local_time)),
            Cell::optional(token.label.as_ref()),
        ]
    };
    out.table(&TextTable::new(
        ["ID", "ROLE", "STUDENT", "CREATED", "REVOKED", "LABEL"],
        tokens.iter().map(row),
    ));
}
