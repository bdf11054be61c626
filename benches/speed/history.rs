//! The history over 10,000,000 cases, against the same over 100: first pages, a class's counts, and exports.

use std::io::{BufRead, BufReader};
use std::process::Command;

use crate::harness::*;
use crate::measure::{idle_daemon, medians, metered, target, timed};
use crate::upload::write_cases;
use crate::visitor::Visitor;

const CASES: usize = 10_000_000;

/// Each filter, and whether it matches something. Those that match nothing can stop no scan early.
const FILTERS: [(&str, bool); 26] = [
    ("", true),
    ("--student s101", true),
    ("--student s999", false),
    ("--class mine", true),
    ("--class other", true),
    ("--class empty", false),
    ("--assignment first", true),
    ("--assignment spare", false),
    ("--suite week", true),
    ("--suite unused", false),
    ("--problem snap", true),
    ("--problem clash", true),
    ("--verdict accepted", true),
    ("--verdict wrong_answer", true),
    ("--verdict time_limit", false),
    ("--verdict time_limit --verdict wrong_answer", true),
    ("--verdict solved --verdict accepted", true),
    ("--since 2020-01-01", true),
    ("--since 1d", true),
    ("--since 2100-01-01", false),
    ("--until 2020-01-01", true),
    ("--until 2000-01-01", false),
    ("--until 2020-01-01 --handed-in", true),
    ("--since 2100-01-01 --handed-in", false),
    ("--last-graded", true),
    ("--latest", true),
];

const CASE_FILTERS: [(&str, bool); 11] = [
    ("--case old-7", true),
    ("--case old-*", true),
    ("--case *ld-7", true),
    ("--case c17", true),
    ("--case c1*", true),
    ("--case *7", true),
    ("--case nothing", false),
    ("--case *zz*", false),
    ("--answer ROSE", true),
    ("--answer CLASH", true),
    ("--answer DRAW", false),
];

/// 100 cases, of which the oldest are the only ones of their student, class, assignment, suite, names and verdict.
fn small_history() -> Desk {
    let desk = Desk::new();
    write_cases(&desk, "few.jsonl", 20);
    desk.write(
        "old.jsonl",
        std::fs::read_to_string(desk.path("few.jsonl")).unwrap().replace("\"c", "\"old-"),
    );
    for (class, student) in [("mine", "s101"), ("other", "t0"), ("empty", "u0")] {
        desk.write("roster.csv", format!("id\n{student}\n"));
        desk.run(&format!("class create {class} --roster roster.csv")).status(0);
    }
    desk.run("upload old.jsonl --suite week").status(0);
    desk.run("assignment create first --suite week --class mine").status(0);
    desk.write("s101.txt", "DRAW ".repeat(20)).run("grade s101.txt --assignment first");
    desk.sql("UPDATE runs SET created = '2019-06-01T09:00:0' || id || '.000Z'");
    desk.sql("UPDATE submissions SET handed_in = '2019-06-01T09:00:02.000Z'");
    let answers = fields(&desk.json("upload few.jsonl --suite spare"), "case", "answer");
    desk.run("assignment create spare --suite spare --class empty").status(0);
    desk.run("assignment create busy --suite spare --class other").status(0);
    desk.write("t0.txt", answers.join(" ")).run("grade t0.txt --assignment busy").status(0);
    desk.run("upload few.jsonl").status(0);
    desk
}

/// Copies the last two runs, an upload and another class's submission, since so many commands would take too long.
fn add_many_runs(desk: &Desk) {
    desk.sql(&format!(
        "CREATE TEMP TABLE copies AS WITH RECURSIVE numbers (n) AS (SELECT 6 UNION ALL SELECT n + 1 FROM numbers WHERE n < {})
         SELECT n, 4 + n % 2 AS original, iif(n % 2, NULL, 't' || (n / 200)) AS who FROM numbers;
         INSERT OR IGNORE INTO students SELECT who, NULL, who FROM copies WHERE who NOT NULL;
         INSERT INTO submissions (id, assignment, student, received, handed_in, suite, suite_version, digest)
         SELECT n, assignment, who, received, handed_in, suite, suite_version, digest
         FROM copies CROSS JOIN submissions WHERE id = 2 AND who NOT NULL;
         INSERT INTO runs (id, state, created, handed_in, source, submission, student, assignment, suite, suite_version,
                           verdict, cases, passed, score, max_score)
         SELECT n, state, (SELECT created FROM runs WHERE id = 5), handed_in, source, iif(who IS NULL, NULL, n), who,
                assignment, suite, suite_version, verdict, cases, passed, score, max_score
         FROM copies CROSS JOIN runs ON id = original;
         INSERT INTO cases (run, sequence, name, group_name, problem, answer, given, verdict, input)
         SELECT n, sequence, name, group_name, problem, answer, given, verdict, input
         FROM copies CROSS JOIN cases ON run = original;
         INSERT INTO case_blocks SELECT holds, n, block FROM copies CROSS JOIN case_blocks ON run = original",
        CASES / 20
    ));
}

/// The small history, one that is nearly all one run, and one of 500,000 runs.
struct Histories {
    daemons: [Daemon; 3],
    desks: [Desk; 3],
}

impl Histories {
    /// Gives how many times as long the larger ones take, at worst.
    fn compare(&self, what: &str, mut ask: impl FnMut(usize)) -> (f64, String) {
        let [small, one_run, many_runs] = medians(21, || [0, 1, 2].map(|at| 1000.0 * timed(|| ask(at)).1));
        println!("{what:<62} {small:>6.1} ms {one_run:>8.1} ms {many_runs:>13.1} ms");
        (one_run.max(many_runs) / small, what.into())
    }

    fn json(&self, at: usize, line: &str) -> Vec<serde_json::Value> {
        self.daemons[at].run(&self.desks[at], &format!("{line} --json")).status(0).json()
    }
}

fn at_most_twice(goal: &str, ratios: impl Iterator<Item = (f64, String)>) {
    let (ratio, what) = ratios.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    target(
        &format!("{goal} in at most 2x the time"),
        format!("{ratio:.2}x at worst, for {what}"),
        ratio <= 2.0,
    );
}

/// Whether each search lists cases, its filter, and whether that matches something.
fn searches() -> impl Iterator<Item = (bool, &'static str, bool)> {
    let of_cases = FILTERS.into_iter().chain(CASE_FILTERS).map(|(filter, matches)| (true, filter, matches));
    FILTERS.into_iter().map(|(filter, matches)| (false, filter, matches)).chain(of_cases)
}

pub fn ten_million_cases() {
    let desks = [(); 3].map(|()| small_history());
    write_cases(&desks[1], "bulk.jsonl", CASES - 100);
    desks[1].run("upload bulk.jsonl").status(0);
    add_many_runs(&desks[2]);
    let counts = desks.each_ref().map(|desk| desk.sql("SELECT count(*) || '' FROM cases").concat());
    assert_eq!(counts, [100, CASES, CASES].map(|count| count.to_string()));
    let histories = Histories { daemons: desks.each_ref().map(idle_daemon), desks };

    println!("{:<62} 100 cases  in one run  in 500,000 runs", "");
    let commands = searches().map(|(lists_cases, filter, matches)| {
        let line = format!("history {}{filter}", if lists_cases { "--cases " } else { "" });
        histories.compare(&line, |at| {
            let page = histories.json(at, &line);
            assert!(page.is_empty() != matches && page.iter().all(|item| fits(item, filter)), "{line}");
        })
    });
    at_most_twice("the first page", commands);

    let teachers = histories.daemons.each_ref().map(|daemon| Visitor::signed_in(daemon, &daemon.token));
    let pages = searches().map(|(lists_cases, filter, matches)| {
        let address = format!("/history?{}{}", if lists_cases { "cases=on&" } else { "" }, query_for(filter));
        histories.compare(&address, |at| {
            assert_eq!(teachers[at].get(&address).is(200).text.contains("<table>"), matches, "{address}");
        })
    });
    at_most_twice("the web page", pages);

    let counts = ["student", "case", "verdict", "problem", "day"].into_iter().map(|key| {
        let line = format!("history --class mine --cases --by {key}");
        let expected = histories.json(0, &line);
        assert_eq!(expected.iter().map(|count| count["total"].as_i64().unwrap()).sum::<i64>(), 20);
        histories.compare(&line, |at| assert_eq!(histories.json(at, &line), expected))
    });
    at_most_twice("a class's counts", counts);
    exports(&histories.desks[1], &histories.daemons[1], &teachers[1]);
}

fn exports(desk: &Desk, daemon: &Daemon, teacher: &Visitor) {
    let [small, large] = [CASES / 10, CASES].map(|rows| {
        let mut export = Command::new("sh");
        let line = format!(r#""$0" history --cases --csv --limit {rows} --server {} | wc -l"#, daemon.url);
        export.args(["-c", &line, env!("CARGO_BIN_EXE_snapjudge")]).current_dir(desk.path(""));
        let client = metered(export.env("SNAPJUDGE_TOKEN", &daemon.token));
        assert_eq!(client.ran.stdout.trim(), (rows + 1).to_string());
        println!("exporting {rows} cases takes {:.1} s", client.seconds);
        [client.peak_mb, daemon.peak_mb()]
    });
    let download = teacher.open("GET", "/history.csv?cases=on", "", b"").into_body().into_reader();
    assert_eq!(BufReader::new(download).lines().count(), CASES + 1);
    let peaks = [
        ("the client", small[0], large[0]),
        ("the daemon, with the page's download too", small[1], daemon.peak_mb()),
    ];
    for (who, small, large) in peaks {
        let goal = format!("an export of ten times the cases in a quarter more memory, for {who}");
        target(&goal, format!("{small} MB, then {large} MB"), 4 * large <= 5 * small);
    }
}

/// The same filter, as the page's form sends it.
fn query_for(filter: &str) -> String {
    let field = |flag: &str| match flag.trim() {
        "handed-in" => "dates=".into(),
        "latest" => "which=latest".into(),
        "last-graded" => "which=".into(),
        other => other.replace("case ", "test ").replace(' ', "="),
    };
    Vec::from_iter(["dates=graded".into()].into_iter().chain(filter.split("--").skip(1).map(field))).join("&")
}

/// Whether a run or a case passes a filter. A run does not show its problems.
fn fits(item: &serde_json::Value, filter: &str) -> bool {
    let is_old = item["created"].as_str().unwrap().starts_with("2019");
    match filter.trim_start_matches('-').split_once(' ') {
        Some(("since", _)) => !is_old,
        Some(("class", "other")) => item["assignment"] == "busy",
        // Only the oldest runs have these.
        Some(("until" | "student" | "class" | "assignment" | "suite", _)) => is_old,
        Some(("problem", _)) if item["type"] == "run" => true,
        Some(("verdict", verdicts)) => verdicts.contains(item["verdict"].as_str().unwrap()),
        Some(("case", pattern)) => item["name"].as_str().unwrap().contains(pattern.trim_matches('*')),
        Some((field, value)) => item[field] == value,
        None => filter != "--latest" || item["student"].is_string(),
    }
}
