//! The first page of `history` over 2,000,000 cases, against the same over 100.

use crate::harness::*;
use crate::measure::{idle_daemon, medians, target, timed};
use crate::upload::write_cases;
use crate::visitor::Visitor;

/// Each filter, and whether it matches something. Those that match nothing can stop no scan early.
const FILTERS: [(&str, bool); 17] = [
    ("", true),
    ("--student s101", true),
    ("--student s999", false),
    ("--assignment first", true),
    ("--assignment spare", false),
    ("--suite week", true),
    ("--suite unused", false),
    ("--problem snap", true),
    ("--problem clash", true),
    ("--verdict accepted", true),
    ("--verdict wrong_answer", true),
    ("--verdict time_limit", false),
    ("--since 2020-01-01", true),
    ("--since 1d", true),
    ("--since 2100-01-01", false),
    ("--until 2020-01-01", true),
    ("--until 2000-01-01", false),
];

/// 100 cases, of which the oldest are the only ones of their student, assignment, suite and verdict.
fn small_history() -> Desk {
    let desk = Desk::new();
    write_cases(&desk, "few.jsonl", 20);
    desk.write("s101.txt", "DRAW ".repeat(20));
    desk.run("upload few.jsonl --suite week").status(0);
    desk.run("assignment create first --suite week").status(0);
    desk.run("grade s101.txt --assignment first");
    desk.sql("UPDATE runs SET created = '2019-06-01T09:00:0' || id || '.000Z'");
    desk.run("upload few.jsonl --suite spare").status(0);
    desk.run("assignment create spare --suite spare").status(0);
    for _ in 0..2 {
        desk.run("upload few.jsonl").status(0);
    }
    desk
}

pub fn first_pages() {
    let desks = [(); 3].map(|()| small_history());
    write_cases(&desks[1], "bulk.jsonl", 1_999_900);
    desks[1].run("upload bulk.jsonl").status(0);
    // Copies of the last run, since a hundred thousand commands would take too long.
    desks[2].sql(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 99995)
         INSERT INTO runs (state, created, source, verdict, cases, passed)
         SELECT state, created, source, verdict, cases, passed FROM copies, runs WHERE id = 5;
         INSERT INTO cases (run, sequence, name, group_name, problem, answer, given, verdict, input)
         SELECT id, sequence, name, group_name, problem, answer, given, cases.verdict, input
         FROM runs CROSS JOIN cases WHERE id > 5 AND run = 5;
         INSERT INTO case_blocks SELECT holds, id, block FROM runs CROSS JOIN case_blocks WHERE id > 5 AND run = 5",
    );
    let counts = desks.each_ref().map(|desk| desk.sql("SELECT count(*) || '' FROM cases").concat());
    assert_eq!(counts, ["100", "2000000", "2000000"]);

    let daemons = desks.each_ref().map(idle_daemon);
    println!("{:<38} 100 cases  in one run  in 100,000 runs", "");
    let mut worst = (0.0, String::new());
    for (list, (filter, matches)) in
        ["", "--cases "].into_iter().flat_map(|list| FILTERS.map(|one| (list, one)))
    {
        let line = format!("history {list}{filter}");
        let [small, one_run, many_runs] = medians(21, || {
            [0, 1, 2].map(|at| {
                let (ran, seconds) = timed(|| daemons[at].run(&desks[at], &format!("{line} --json")));
                let page = ran.status(0).json();
                assert_eq!(!page.is_empty(), matches, "{line}");
                assert!(page.iter().all(|item| fits(item, filter)), "{line}");
                seconds * 1000.0
            })
        });
        println!("{line:<38} {small:>6.1} ms {one_run:>8.1} ms {many_runs:>13.1} ms");
        let ratio = one_run.max(many_runs) / small;
        if ratio > worst.0 {
            worst = (ratio, line);
        }
    }
    target("at most 2x the time", format!("{:.2}x at worst, for `{}`", worst.0, worst.1), worst.0 <= 2.0);
    web_pages(&daemons);
}

fn web_pages(daemons: &[Daemon; 3]) {
    let teachers = daemons.each_ref().map(|daemon| Visitor::signed_in(daemon, &daemon.token));
    let mut worst = (0.0, String::new());
    for (list, (filter, matches)) in
        ["", "cases=on&"].into_iter().flat_map(|list| FILTERS.map(|one| (list, one)))
    {
        let address = format!("/history?{list}{}", filter.trim_start_matches('-').replace(' ', "="));
        let time_page = |teacher: &Visitor| {
            let (page, seconds) = timed(|| teacher.get(&address));
            assert_eq!(page.is(200).text.contains("<table>"), matches, "{address}");
            seconds * 1000.0
        };
        let [small, one_run, many_runs] = medians(21, || teachers.each_ref().map(time_page));
        println!("{address:<38} {small:>6.1} ms {one_run:>8.1} ms {many_runs:>13.1} ms");
        if one_run.max(many_runs) / small > worst.0 {
            worst = (one_run.max(many_runs) / small, address);
        }
    }
    target(
        "the web page in at most 2x the time",
        format!("{:.2}x at worst, for {}", worst.0, worst.1),
        worst.0 <= 2.0,
    );
}

/// Whether a run or a case passes a filter. A run does not show its problems.
fn fits(item: &serde_json::Value, filter: &str) -> bool {
    let is_old = item["created"].as_str().unwrap().starts_with("2019");
    match filter.trim_start_matches('-').split_once(' ') {
        Some(("since", _)) => !is_old,
        Some(("until", _)) => is_old,
        // Only the oldest runs have these.
        Some(("student" | "assignment" | "suite", _)) => is_old,
        Some(("problem", _)) if item["type"] == "run" => true,
        Some((field, value)) => item[field] == value,
        None => true,
    }
}
