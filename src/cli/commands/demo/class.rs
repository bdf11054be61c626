//! The demo's class. Its programs are in C, because any machine that built snapjudge has a C compiler.

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};

use crate::cli::view;
use crate::client::Client;
use crate::model::{
    AssignmentName, Card, ClassName, Clock, CodeRequest, Member, NewAssignment, NewComment, NewPublication,
    NewSubmission, Points, Rules, Scope, SetFor, SourceFile, StudentId, SuiteName, Verdict, Work,
};

macro_rules! example {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/", $path))
    };
}

const RIGHT: &str = example!("class/s101.c");
const OVERFLOWS: &str = example!("class/s106.c");
const DOES_NOT_COMPILE: &str = example!("class/s111.c");
const NO_ABS: &str = example!("demo/no-abs.c");
const NO_END_TIME: &str = example!("demo/no-end-time.c");

/// The demo prints the sign-in link of the first of these students.
const STUDENTS: [(&str, &str); 4] =
    [("s101", "Student One"), ("s102", "Student Two"), ("s103", "Student Three"), ("s104", "Student Four")];

const WEEK_1: &str = "10A/week1";
const WEEK_2: &str = "10A/week2";
const TEST: &str = "10A/test";
/// An assignment from the library, which nobody has started.
const PRACTICE: &str = "10A/practice";
const EXERCISES: [&str; 2] = ["town-greeting", "leap-year"];

/// Each is an assignment, a part, a student, how many days ago it was handed in, and a program.
const WORK: [(&str, &str, &str, i64, &str); 7] = [
    (WEEK_1, "snap", "s101", 8, OVERFLOWS),
    (WEEK_1, "snap", "s102", 9, RIGHT),
    (WEEK_1, "snap", "s103", 6, RIGHT),
    (WEEK_1, "snap", "s104", 8, DOES_NOT_COMPILE),
    (WEEK_2, "snap", "s101", 1, NO_ABS),
    (WEEK_2, "clash", "s101", 1, NO_END_TIME),
    (WEEK_2, "snap", "s102", 2, RIGHT),
];

/// Gives the first student's card, once all the work is graded.
pub async fn make(client: &Client) -> Result<Card> {
    let class = ClassName::new("10A")?;
    let member = |(id, name): &(&str, &str)| Ok(Member::new(StudentId::new(*id)?, Some(name.to_string())));
    client.create_class(class.clone(), STUDENTS.iter().map(member).collect::<Result<_>>()?).await?;
    set_assignments(client, &class).await?;

    let mut runs = Vec::new();
    for (assignment, part, student, days_ago, source) in WORK {
        let submission = NewSubmission {
            scope: Scope::Assignment(AssignmentName::new(assignment)?),
            part: Some(SuiteName::new(part)?),
            author: StudentId::new(student)?.into(),
            handed_in: Some(in_days(-days_ago)),
            work: Work::Program(
                SourceFile { file_name: "main.c".into(), source: without_its_heading(source).into() }.into(),
            ),
            hunt: false,
        };
        runs.push(client.submit(submission).await?.run.id);
    }
    let mut faults = Vec::new();
    for run in &runs {
        let run = client.finished_run(*run).await?;
        faults.extend(run.message.filter(|_| run.verdict == Some(Verdict::JudgeError)));
    }
    faults
        .first()
        .inspect(|fault| view::warning(format_args!("the submissions could not be graded: {fault}")));

    let text = "Close! How large can this sum get, and how much does an int hold?".into();
    client
        .add_comment(NewComment { run: runs[0], file: None, line: Some(9), text, by: "Teacher".into() })
        .await?;
    client
        .publish(NewPublication { assignment: AssignmentName::new(WEEK_1)?, force: true, dry_run: false })
        .await?;
    client
        .create_codes(CodeRequest { class, student: None, site: None, only_missing: false, dry_run: false })
        .await?
        .cards
        .into_iter()
        .next()
        .context("the class has no students")
}

async fn set_assignments(client: &Client, class: &ClassName) -> Result<()> {
    let homework = |due: i64| Rules {
        due: Some(in_days(due)),
        closes: Some(in_days(due + 3)),
        late_penalty: Points::whole(20),
        ..Rules::default()
    };
    let test = Rules { closes: Some(in_days(9)), attempts: Some(2), exam: true, ..Rules::default() };
    for exercise in EXERCISES {
        client.add_from_library(&SuiteName::new(exercise)?).await?;
    }
    for (name, suites, rules) in [
        (WEEK_1, &["snap"][..], homework(-7)),
        (WEEK_2, &["snap", "clash"], homework(3)),
        (TEST, &["snap"], test),
        (PRACTICE, &EXERCISES, homework(5)),
    ] {
        let suites = suites.iter().copied().map(SuiteName::new).collect::<Result<_, _>>()?;
        let students = SetFor::Class(class.clone());
        client
            .create_assignment(NewAssignment {
                name: AssignmentName::new(name)?,
                suites,
                rules,
                rubric: Vec::new(),
                teams: Vec::new(),
                is_policy_chosen: false,
                is_feedback_chosen: false,
                students,
            })
            .await?;
    }
    Ok(())
}

/// The time that many days from now, rounded down to the hour as a teacher would set it.
fn in_days(days: i64) -> Timestamp {
    let now = Clock::default().now();
    now - SignedDuration::from_secs(now.as_second() % 3600) + SignedDuration::from_hours(24 * days)
}

/// Drops an example's first line, which is a comment that says what its mistake is.
fn without_its_heading(source: &'static str) -> &'static str {
    source.split_once('\n').map_or(source, |(_, rest)| rest)
}
