//! `snapjudge question` and `snapjudge announce`.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::cli::session::user_name;
use crate::cli::view::{self, json, local_time};
use crate::cli::{Exit, Output, Session, flags};
use crate::model::{
    AssignmentName, Clarification, ClarificationId, ClassName, NewAnnouncement, NewAnswer, NewQuestion,
    Recipients, SuiteName, TaskName,
};

/// Ask a question or request a regrade, or read and answer what students have asked
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  snapjudge question list --assignment 10A/week3")]
pub enum QuestionCommand {
    /// As a student, ask your teacher a question
    #[command(after_help = "Example:\n  snapjudge question ask \"Can n be 0?\" --assignment 10A/week3")]
    Ask {
        /// Your question
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// The assignment that it is about
        #[arg(long, value_name = "NAME", value_parser = flags::assignment)]
        assignment: AssignmentName,
        /// The problem that it is about, if the assignment has several
        #[arg(long, value_name = "NAME", value_parser = flags::suite)]
        part: Option<SuiteName>,
        /// Ask for your published mark to be looked at again
        #[arg(long)]
        regrade: bool,
        /// The criterion of your published mark that you want looked at again
        #[arg(long, value_name = "NAME")]
        criterion: Option<String>,
    },
    /// List the questions and announcements; a student sees their own questions and everything that is public
    #[command(after_help = "Example:\n  snapjudge question list --assignment 10A/week3 --unanswered")]
    List {
        #[command(flatten)]
        of: RecipientFlags,
        /// Only the questions that have no answer yet
        #[arg(long)]
        unanswered: bool,
        /// Only the regrade requests
        #[arg(long, alias = "regrade")]
        regrades: bool,
    },
    /// Answer a question, or replace its answer
    #[command(after_help = "Example:\n  snapjudge question answer 3 \"No, n is at least 1.\" --all")]
    Answer {
        /// The question's number, as `question list` gives it
        id: i64,
        /// Your answer
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Show the question and your answer to every student, without saying who asked
        #[arg(long, aliases = ["public", "everybody"])]
        all: bool,
    },
    /// Delete a question or an announcement
    #[command(after_help = "Example:\n  snapjudge question remove 3")]
    Remove {
        /// Its number, as `question list` gives it
        id: i64,
    },
}

/// Send a message to every student of an assignment or a class
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snapjudge announce \"Ten minutes left.\" --assignment 10A/test")]
pub struct AnnounceArgs {
    /// The message
    #[arg(allow_hyphen_values = true)]
    text: String,
    #[command(flatten)]
    to: RecipientFlags,
}

// The flags that name an assignment or a class.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct RecipientFlags {
    /// One assignment
    #[arg(long, value_name = "NAME", value_parser = flags::assignment)]
    assignment: Option<AssignmentName>,
    /// Or a whole class
    #[arg(long, value_parser = flags::class)]
    class: Option<ClassName>,
}

impl RecipientFlags {
    fn recipients(self) -> Result<Recipients> {
        let named = self.assignment.map(Recipients::Assignment).or(self.class.map(Recipients::Class));
        named.context("name an --assignment or a --class")
    }
}

pub async fn run(command: QuestionCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        QuestionCommand::Ask { text, assignment, part, regrade, criterion } => {
            let new =
                NewQuestion { task: TaskName { assignment, part }, text, is_regrade: regrade, criterion };
            print(out, &client.ask_question(new).await?)
        }
        QuestionCommand::List { of, unanswered, regrades } => {
            let mut listed = client.questions(of.recipients()?).await?;
            listed.retain(|one| (!unanswered || one.answer.is_none()) && (!regrades || one.is_regrade));
            if listed.is_empty() {
                view::note(if regrades {
                    "no regrade request is waiting for a reply"
                } else if unanswered {
                    "no question is waiting for an answer"
                } else {
                    "there are no questions or announcements"
                });
            }
            listed.iter().for_each(|one| print(out, one));
        }
        QuestionCommand::Answer { id, text, all } => {
            let answer = NewAnswer { question: ClarificationId(id), text, is_public: all, by: user_name() };
            print(out, &client.answer_question(answer).await?)
        }
        QuestionCommand::Remove { id } => {
            client.remove_question(ClarificationId(id)).await?;
            out.result(&json!({"type": "deleted", "question": id}), format_args!("Deleted message {id}."));
        }
    }
    Ok(Exit::Done)
}

pub async fn announce(
    AnnounceArgs { text, to }: AnnounceArgs,
    session: &Session,
    out: &mut Output,
) -> Result<Exit> {
    let new = NewAnnouncement { to: to.recipients()?, text, by: user_name() };
    print(out, &session.client().await?.announce(new).await?);
    Ok(Exit::Done)
}

fn print(out: &mut Output, one: &Clarification) {
    if out.json {
        return out.json_line(&as_json(one));
    }
    let Clarification { id, assignment, class, part, student, question, answer, .. } = one;
    let place = json::text(assignment.as_ref()).or(json::text(class.as_ref())).unwrap_or_default();
    let by = one.by.as_deref().unwrap_or_default();
    let when = local_time(one.last_changed());
    if let Some(question) = question {
        let kind = if one.is_regrade { "Regrade request" } else { "Question" };
        let about = one
            .criterion
            .clone()
            .or(json::text(part.as_ref()))
            .map(|part| format!(" about {part}"))
            .unwrap_or_default();
        let from = student.as_ref().map(|student| format!(", from {student}")).unwrap_or_default();
        out.line(format_args!("{kind} {id} in {place}{about}{from}, at {}:", local_time(one.created)));
        out.indented(2, question);
    }
    match (question, answer) {
        (_, None) => out.line("Not answered yet."),
        (None, _) => out.line(format_args!("Announcement {id} to {place}, by {by} at {when}:")),
        _ => out.line(format_args!(
            "Answer{}, by {by} at {when}:",
            if one.is_public { " to everybody" } else { "" }
        )),
    }
    out.indented(2, answer.as_deref().unwrap_or_default());
}

fn as_json(one: &Clarification) -> Value {
    let Clarification {
        id,
        assignment,
        class,
        part,
        student,
        name,
        question,
        answer,
        is_public,
        by,
        created,
        answered,
        is_regrade,
        criterion,
    } = one;
    json::object(json!({
        "type": if question.is_some() { "question" } else { "announcement" },
        "id": id.0,
        "assignment": json::text(assignment.as_ref()),
        "class": json::text(class.as_ref()),
        "part": json::text(part.as_ref()),
        "student": json::text(student.as_ref()),
        "name": name,
        "text": question.as_ref().or(answer.as_ref()),
        "answer": question.as_ref().and(answer.as_ref()),
        "regrade": is_regrade.then_some(true),
        "criterion": criterion,
        "public": is_public,
        "by": by,
        "created": json::time(*created),
        "answered": question.as_ref().and(*answered).map(json::time),
    }))
}
