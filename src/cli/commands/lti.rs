//! `snapjudge lti`.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::cli::flags::DryRunFlag;
use crate::cli::view::{self, Cell, TextTable, changes, json, local_time};
use crate::cli::{Exit, Output, Session, flags};
use crate::client::Client;
use crate::model::text::{count, list};
use crate::model::{
    ActivityStatus, AssignmentName, ClassName, CourseStatus, LearningPlatform, PlatformChange, Registration,
    SavedPlatform, ToolDetails, UnsentMark,
};

/// Connect Moodle, Canvas or another learning platform through LTI 1.3
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  snapjudge lti add Moodle --address https://moodle.school.example\n  snapjudge lti status 10A"
)]
pub enum LtiCommand {
    /// Add a platform, or add to one; with only its address, print a link with which it registers itself
    #[command(after_help = "\
Example:
  snapjudge lti add Moodle --address https://moodle.school.example
  snapjudge lti add Moodle --deployment-id 2")]
    Add(PlatformArgs),
    /// List the platforms, and the addresses and the key that a platform needs to register this server by hand
    #[command(after_help = "Example:\n  snapjudge lti list")]
    List,
    /// Remove a platform; its classes keep their students and marks
    #[command(after_help = "Example:\n  snapjudge lti remove Moodle")]
    Remove {
        /// The platform
        name: String,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
    /// Show a class's course, and each published mark that has not arrived there; exit with 1 if there are any
    #[command(after_help = "Example:\n  snapjudge lti status 10A")]
    Status {
        /// The class
        #[arg(value_parser = flags::class)]
        class: ClassName,
    },
    /// Add the students who have joined a class's course
    #[command(after_help = "Example:\n  snapjudge lti sync 10A")]
    Sync {
        /// The class
        #[arg(value_parser = flags::class)]
        class: ClassName,
        #[command(flatten)]
        preview: DryRunFlag,
    },
    /// Try a class's unsent marks again now
    #[command(after_help = "Example:\n  snapjudge lti resend 10A")]
    Resend {
        /// The class
        #[arg(value_parser = flags::class)]
        class: ClassName,
        /// Send the marks that have arrived too, in place of any that were changed on the platform
        #[arg(long)]
        all: bool,
    },
    /// Forget a class's course; the platform keeps the marks that it has
    #[command(after_help = "Example:\n  snapjudge lti disconnect 10A")]
    Disconnect {
        /// The class
        #[arg(value_parser = flags::class)]
        class: ClassName,
        /// Only forget which activities open this assignment, so that you are asked again
        #[arg(long, value_name = "NAME", value_parser = flags::assignment)]
        assignment: Option<AssignmentName>,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub struct PlatformArgs {
    /// A name for the platform, such as Moodle
    name: String,
    /// An address at which people open the platform, or at which it has its services
    #[arg(long, value_name = "URL")]
    address: Vec<String>,
    /// The platform's issuer, which Moodle calls its platform ID
    #[arg(long, value_name = "URL", help_heading = "To register by hand")]
    issuer: Option<String>,
    /// The id that the platform gave this server
    #[arg(long, value_name = "ID", help_heading = "To register by hand")]
    client_id: Option<String>,
    /// A deployment from which launches are taken
    #[arg(long, value_name = "ID", help_heading = "To register by hand")]
    deployment_id: Vec<String>,
    /// The platform's authentication request URL
    #[arg(long, value_name = "URL", help_heading = "To register by hand")]
    auth_url: Option<String>,
    /// Its access token URL
    #[arg(long, value_name = "URL", help_heading = "To register by hand")]
    token_url: Option<String>,
    /// Its public keyset URL
    #[arg(long, value_name = "URL", help_heading = "To register by hand")]
    jwks_url: Option<String>,
    /// The audience of a request for a token, which only Brightspace needs [default: the token URL]
    #[arg(long, value_name = "URL", help_heading = "To register by hand")]
    token_audience: Option<String>,
}

pub async fn run(command: LtiCommand, session: &Session, out: &mut Output) -> Result<Exit> {
    let client = session.client().await?;
    match command {
        LtiCommand::Add(args) => add(args, client, out).await?,
        LtiCommand::List => {
            let (platforms, tool, notes) = client.platforms().await?;
            view::notes(&notes);
            print_platforms(out, &platforms);
            print_tool(out, &tool);
        }
        LtiCommand::Remove { name, yes } => {
            let classes = client.remove_platform(&name, true).await?;
            if !yes
                && !classes.is_empty()
                && !view::agrees(format_args!("this disconnects {}", list(&classes, "and"))).await?
            {
                bail!("nothing was removed; answer yes, or pass --yes");
            }
            let classes =
                Vec::from_iter(client.remove_platform(&name, false).await?.into_iter().map(String::from));
            let done = format!("Removed {name}.");
            out.result(&json!({"type": "removed", "platform": name, "classes": classes}), done);
        }
        LtiCommand::Status { class } => {
            let Some(course) = client.course(&class).await? else {
                bail!(
                    "{class} is not connected to a course; a teacher connects it by opening the tool in their learning platform"
                );
            };
            print_course(out, &class, &course);
            return Ok(Exit::fine_if(course.unsent.is_empty()));
        }
        LtiCommand::Sync { class, preview: DryRunFlag { dry_run } } => {
            let changed = client.sync_course(&class, dry_run).await?;
            let summary = format!("Added {} to {class}.", count(changed.added.len(), "student"));
            return Ok(changes::print(out, &changed, &summary, dry_run));
        }
        LtiCommand::Resend { class, all } => {
            let marks = client.resend_marks(&class, all).await?;
            let done = format!("The server will send {} again.", count(marks, "mark"));
            out.result(&json!({"type": "resending", "class": class.as_str(), "marks": marks}), done);
        }
        LtiCommand::Disconnect { class, assignment, yes } => {
            let what = assignment.as_ref().map_or(class.to_string(), AssignmentName::to_string);
            if !yes
                && !view::agrees(format_args!(
                    "no more marks of {what} will be sent until it is connected again"
                ))
                .await?
            {
                bail!("nothing was disconnected; answer yes, or pass --yes");
            }
            client.disconnect_course(&class, assignment.clone()).await?;
            let object = json!({"type": "disconnected", "class": class.as_str(), "assignment": json::text(assignment.as_ref())});
            out.result(&json::object(object), format_args!("Disconnected {what}."));
        }
    }
    Ok(Exit::Done)
}

async fn add(args: PlatformArgs, client: &Client, out: &mut Output) -> Result<()> {
    let registration = Registration {
        issuer: args.issuer.unwrap_or_default(),
        client_id: args.client_id.unwrap_or_default(),
        deployments: args.deployment_id,
        auth_url: args.auth_url.unwrap_or_default(),
        token_url: args.token_url.unwrap_or_default(),
        keys_url: args.jwks_url.unwrap_or_default(),
        token_audience: args.token_audience,
    };
    let change =
        PlatformChange { name: args.name, addresses: args.address, registration: Some(registration) };
    let SavedPlatform { platform, invitation, notes } = client.add_platform(change).await?;
    view::notes(&notes);
    match invitation {
        invitation if out.json => out.json_line(&platform_as_json(&platform, invitation)),
        Some(link) => {
            out.line("Paste this registration link into the platform. It works once, within 24 hours.");
            out.line(link);
        }
        None => print_platforms(out, &[platform]),
    }
    Ok(())
}

fn platform_as_json(platform: &LearningPlatform, invitation: Option<String>) -> Value {
    let own = platform.registration.as_ref();
    json::object(json!({
        "type": "platform",
        "name": platform.name,
        "addresses": platform.origins(),
        "issuer": own.map(|own| &own.issuer),
        "client_id": own.map(|own| &own.client_id),
        "deployment_ids": own.map(|own| &own.deployments),
        "auth_url": own.map(|own| &own.auth_url),
        "token_url": own.map(|own| &own.token_url),
        "jwks_url": own.map(|own| &own.keys_url),
        "token_audience": own.map(|own| &own.token_audience),
        "registration_link": invitation,
    }))
}

fn print_platforms(out: &mut Output, platforms: &[LearningPlatform]) {
    if out.json {
        return platforms.iter().for_each(|platform| out.json_line(&platform_as_json(platform, None)));
    }
    if platforms.is_empty() {
        return out.line("No platform has been added.");
    }
    let row = |platform: &LearningPlatform| {
        let own = platform.registration.as_ref();
        vec![
            Cell::new(&platform.name),
            Cell::new(own.map_or("has not registered yet", |own| &own.issuer)),
            Cell::optional(own.map(|own| &own.client_id)),
            Cell::optional(own.map(|own| own.deployments.join(" "))),
            Cell::new(platform.origins().join(" ")),
        ]
    };
    out.table(&TextTable::new(
        ["NAME", "ISSUER", "CLIENT ID", "DEPLOYMENTS", "ADDRESSES"],
        platforms.iter().map(row),
    ));
}

fn print_tool(out: &mut Output, ToolDetails { login_url, launch_url, keys_url, public_key }: &ToolDetails) {
    if out.json {
        return out.json_line(&json!({
            "type": "tool", "login_url": login_url, "launch_url": launch_url, "jwks_url": keys_url, "public_key": public_key,
        }));
    }
    out.line("");
    out.line("To register this server by hand, give the platform these:");
    out.line(format_args!("  Login URL                                {login_url}"));
    out.line(format_args!("  Launch, redirect and Deep Linking URL    {launch_url}"));
    out.line(format_args!("  Public keyset URL                        {keys_url}"));
    out.line("If the platform cannot reach the keyset, give it this key instead:");
    public_key.lines().for_each(|line| out.line(line));
}

fn print_course(
    out: &mut Output,
    class: &ClassName,
    CourseStatus { platform, title, synced, activities, unsent }: &CourseStatus,
) {
    if out.json {
        let course = json!({"type": "course", "class": class.as_str(), "platform": platform, "title": title, "synced": synced.map(json::time)});
        out.json_line(&json::object(course));
        for ActivityStatus { assignment, takes_marks, delivered, unsent } in activities {
            out.json_line(&json!({
                "type": "activity", "assignment": assignment.as_str(), "takes_marks": takes_marks, "delivered": delivered, "unsent": unsent,
            }));
        }
        for UnsentMark { assignment, student, reason, tries } in unsent {
            out.json_line(&json!({
                "type": "unsent", "assignment": assignment.as_str(), "student": student.as_str(), "reason": reason, "tries": tries,
            }));
        }
        return;
    }
    let roster =
        synced.map_or("has never been fetched".into(), |time| format!("was fetched at {}", local_time(time)));
    out.line(format_args!("{class} is the course {title} on {platform}. Its roster {roster}."));
    if activities.is_empty() {
        return out.line("None of its activities opens an assignment yet, so no marks are sent. Open each new activity once.");
    }
    let activity = |one: &ActivityStatus| match one.takes_marks {
        true => vec![Cell::new(&one.assignment), Cell::new(one.delivered), Cell::new(one.unsent)],
        false => vec![Cell::new(&one.assignment), Cell::new("no column on the platform"), Cell::new("")],
    };
    out.table(&TextTable::new(["ASSIGNMENT", "ARRIVED", "NOT ARRIVED"], activities.iter().map(activity)));
    if !unsent.is_empty() {
        let mark = |one: &UnsentMark| {
            vec![
                Cell::new(&one.assignment),
                Cell::new(&one.student),
                Cell::new(one.tries),
                Cell::new(&one.reason),
            ]
        };
        out.line("");
        out.table(&TextTable::new(
            ["ASSIGNMENT", "STUDENT", "TRIES", "WHY IT HAS NOT ARRIVED"],
            unsent.iter().map(mark),
        ));
    }
}
