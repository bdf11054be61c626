use crate::harness::*;

/// Run 1 saves a suite, runs 2 and 3 grade sheets, and run 4 is a clash case.
fn a_little_history() -> Desk {
    let desk = Desk::new();
    desk.write("w/1.in", ROSE_CASE).write("w/2.in", SCARLET_CASE);
    desk.write("class/s1.txt", "ROSE\nSCARLET").write("class/s2.txt", "ROSE\nROSE");
    desk.run("grade class --suite w").status(0);
    desk.pipe("upload -", CLASH_CASE).status(0);
    desk
}

#[test]
fn every_filter_narrows_runs_and_cases() {
    let desk = a_little_history();
    desk.sql("UPDATE runs SET created = '2026-03-0' || id || 'T09:15:00.250Z'");
    for (filter, runs, cases) in [
        ("", "4 3 2 1", "4:stdin 3:2 3:1 2:2 2:1 1:2 1:1"),
        ("--limit 2", "4 3", "4:stdin 3:2"),
        ("--student s2", "3", "3:2 3:1"),
        ("--suite w", "3 2 1", "3:2 3:1 2:2 2:1 1:2 1:1"),
        ("--assignment w", "3 2", "3:2 3:1 2:2 2:1"),
        ("--problem Clash", "4", "4:stdin"),
        ("--verdict ACCEPTED", "2", "3:1 2:2 2:1"),
        ("--verdict solved --problem snap", "1", "1:2 1:1"),
        ("--verdict wrong_answer --suite w --problem snap", "3", "3:2"),
        ("--student s1 --problem clash", "", ""),
        ("--since 2026-03-03", "4 3", "4:stdin 3:2 3:1"),
        ("--until 2026-03-01", "1", "1:2 1:1"),
        ("--since 2026-03-02T09:15:00Z --until 2026-03-02T09:15:00Z", "2", "2:2 2:1"),
        ("--since 2026-03-04T09:15:01Z", "", ""),
        ("--until 2026-02-28", "", ""),
    ] {
        assert_eq!(
            fields(&desk.json(&format!("history {filter}")), "run", "run").join(" "),
            runs,
            "{filter}"
        );
        let found = fields(&desk.json(&format!("history --cases {filter}")), "case", "run name");
        assert_eq!(
            found.iter().map(|case| case.replace(' ', ":")).collect::<Vec<_>>().join(" "),
            cases,
            "{filter}"
        );
    }
}

#[test]
fn times_filter_exactly_even_after_the_clock_was_set_back() {
    let desk = Desk::new();
    desk.run("history").status(0);
    let days = [2, 4, 4, 1, 5, 3, 7, 7, 6, 4];
    for day in days {
        desk.sql(&format!(
            "INSERT INTO runs (state, created) VALUES ('complete', '2026-03-0{day}T12:00:00.000Z')"
        ));
    }
    for day in 1..=8 {
        for (flag, fits) in [("since", i32::ge as fn(&i32, &i32) -> bool), ("until", i32::le)] {
            let expected = (1..=days.len()).rev().filter(|id| fits(&days[id - 1], &day));
            let found = desk.json(&format!("history --{flag} 2026-03-0{day}T12:00:00Z"));
            let expected: Vec<String> = expected.map(|id| id.to_string()).collect();
            assert_eq!(fields(&found, "run", "run"), expected, "{flag} {day}");
        }
    }
}

#[test]
fn a_span_counts_back_from_now() {
    let desk = a_little_history();
    assert_eq!(desk.json("history --since 7d").len(), 4);
    assert_eq!(desk.json("history --until 7d").len(), 0);
    desk.run("history --since 02/03/2026").status(2).says("expected a date such as 2026-03-02");
}

#[test]
fn long_lists_cross_pages_without_gap_or_repeat() {
    let desk = Desk::new();
    desk.pipe("upload -", numbered_cases(1, 1300)).status(0);
    desk.pipe("upload -", numbered_cases(1301, 1300)).status(0);
    let newest_first: Vec<String> = (1..=2600).rev().map(|n| format!("c{n}")).collect();
    for filter in ["", "--verdict solved", "--problem snap"] {
        assert_eq!(
            fields(&desk.json(&format!("history --cases --limit 0 {filter}")), "case", "name"),
            newest_first
        );
    }
    assert_eq!(desk.json("history --cases").len(), 20);
    assert_eq!(desk.json("history --cases --limit 1001").len(), 1001);
    assert_eq!(desk.json("show 2").len(), 1301);
}

#[test]
fn a_problems_runs_cross_pages_once_each_however_many_blocks_they_have() {
    let desk = Desk::new();
    desk.run("history").status(0);
    desk.sql(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2600)
         INSERT INTO runs (id, state, created) SELECT n, 'complete', '2026-03-01T12:00:00.000Z' FROM numbers",
    );
    desk.sql(
        "INSERT INTO case_blocks SELECT iif(id % 2, 'snap', 'clash'), id, column1 FROM runs, (VALUES (0), (1))",
    );
    let newest_first: Vec<String> = (1..2600).step_by(2).rev().map(|id| id.to_string()).collect();
    assert_eq!(fields(&desk.json("history --limit 0 --problem snap"), "run", "run"), newest_first);
}

#[test]
fn a_graded_case_shows_the_input_of_its_suite() {
    let desk = a_little_history();
    assert_eq!(desk.run("show 3 --case 2 --input").status(0).stdout, SCARLET_CASE);
    assert_eq!(fields(&desk.json("show 3 --case 2"), "case", "name given"), ["2 ROSE"]);
}

#[test]
fn an_unknown_run_or_case_gets_a_sentence() {
    let desk = a_little_history();
    desk.run("show 99").refuses("there is no run 99");
    desk.run("show 1 --case 7").refuses("run 1 has no case named \"7\"");
}
