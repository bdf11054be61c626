//! `snapjudge class sign-in`.

use anyhow::Result;
use serde_json::json;

use crate::cli::view::{Cell, TextTable, json};
use crate::cli::{Output, flags};
use crate::client::Client;
use crate::model::{ClassName, ClassSignIn, StudentId, StudentSignIn};

/// Show whose school and platform accounts are linked, and manage the code with which students join
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  snapjudge class sign-in 10A --new-code
  snapjudge class sign-in 10A --unlink s101")]
pub struct Args {
    /// The class
    #[arg(value_parser = flags::class)]
    name: ClassName,
    /// Make a code with which anybody who has a school account can join; any earlier code stops working
    #[arg(long, conflicts_with = "no_code")]
    new_code: bool,
    /// Let nobody else join with the code
    #[arg(long)]
    no_code: bool,
    /// Forget which accounts are this student's, so that they are matched again at their next sign-in
    #[arg(long, value_name = "ID", value_parser = flags::student)]
    unlink: Option<StudentId>,
}

pub async fn run(
    Args { name, new_code, no_code, unlink }: Args,
    client: &Client,
    out: &mut Output,
) -> Result<()> {
    if let Some(student) = unlink {
        client.unlink_student(&name, &student).await?;
    }
    if new_code || no_code {
        client.set_join_code(&name, no_code).await?;
    }
    let ClassSignIn { join_code, students } = client.class_sign_in(&name).await?;
    if out.json {
        out.json_line(&json::object(json!({"type": "join_code", "class": name.as_str(), "code": join_code})));
        for StudentSignIn { student, name, address, has_school_account, has_platform_account } in students {
            out.json_line(&json::object(json!({
                "type": "sign_in",
                "student": student.as_str(),
                "name": name,
                "email": address,
                "school_account": has_school_account,
                "platform_account": has_platform_account,
            })));
        }
        return Ok(());
    }
    let linked = |is_linked| Cell::new(if is_linked { "linked" } else { "" });
    let row = |one: &StudentSignIn| {
        vec![
            Cell::new(&one.student),
            Cell::optional(one.name.as_ref()),
            Cell::optional(one.address.as_ref()),
            linked(one.has_school_account),
            linked(one.has_platform_account),
        ]
    };
    out.table(&TextTable::new(
        ["STUDENT", "NAME", "EMAIL", "SCHOOL ACCOUNT", "PLATFORM ACCOUNT"],
        students.iter().map(row),
    ));
    out.line("");
    match join_code { Some(code) => { out.line(format_args!("With school sign-in switched on, anybody who has a school account can join {name} with the code {code}."))
        }
        None => out.line(format_args!("{name} has no code to join with.")),
    }
    Ok(())
}
