//! Filtering, counting, exporting and following the history.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};

use serde_json::Value;
use snapjudge::api::v1::follow_history_response::Item;
use snapjudge::api::v1::history_service_client::HistoryServiceClient;
use snapjudge::api::v1::{Filter, FollowHistoryRequest, FollowHistoryResponse};
use tonic::{Code, Streaming};

use crate::harness::*;
use crate::visitor::Visitor;

const NAMES: [&str; 4] = ["sample/1", "secret/big-1", "secret/big-2", "secret/=odd[3]"];

/// Class A has s1 and s2, and class B has s3. s2 handed in twice, and A's work has been regraded. There are also two
/// uploads, of which one spans several blocks.
fn a_term() -> Desk {
    let desk = Desk::new();
    for (name, case) in NAMES.into_iter().zip([ROSE_CASE, ROSE_CASE, SCARLET_CASE, SCARLET_CASE]) {
        desk.write(&format!("files/{name}.in"), case);
    }
    desk.write("a.csv", "id\ns1\ns2\n").write("b.csv", "id\ns3\n");
    desk.run("upload files --suite w").status(0);
    for class in ["A", "B"] {
        desk.run(&format!("class create {class} --roster {}.csv", class.to_lowercase())).status(0);
        desk.run(&format!("assignment create hw{class} --suite w --class {class} --allow-sheets")).status(0);
    }
    for (student, class, sheet) in [
        ("s1", "A", "ROSE ROSE ROSE ROSE"),
        ("s2", "A", "ROSE DRAW DRAW DRAW"),
        ("s2", "A", "ROSE SCARLET ROSE SCARLET"),
        ("s3", "B", "ROSE SCARLET ROSE ROSE"),
    ] {
        desk.write("sheet.txt", sheet)
            .run(&format!("grade sheet.txt --assignment hw{class} --student {student}"));
    }
    desk.sql("UPDATE submissions SET handed_in = '2026-03-0' || id || 'T23:30:00.000Z'");
    desk.run("regrade --assignment hwA --force").status(0);
    desk.pipe("upload -", numbered_cases(1, 700)).status(0);
    desk.pipe("upload -", CLASH_CASE).status(0);
    desk
}

fn text<'a>(line: &'a Value, field: &str) -> &'a str {
    line[field].as_str().unwrap_or_default()
}

type Fits = fn(&Value) -> bool;

const OF_RUNS_AND_CASES: [(&str, Fits); 8] = [
    ("", |_| true),
    ("--last-graded", |line| ![2, 3, 4].contains(&line["run"].as_i64().unwrap())),
    ("--class A", |line| line["assignment"] == "hwA"),
    ("--class B --student s1", |_| false),
    ("--verdict wrong_answer --verdict solved", |line| {
        ["wrong_answer", "solved"].contains(&text(line, "verdict"))
    }),
    ("--class A --verdict accepted,no_answer", |line| {
        line["assignment"] == "hwA" && line["verdict"] == "accepted"
    }),
    ("--handed-in --since 2026-03-02 --until 2026-03-03", |line| line["student"] == "s2"),
    ("--latest", |line| [5, 6, 8].contains(&line["run"].as_i64().unwrap())),
];

const OF_CASES: [(&str, Fits); 12] = [
    ("--case secret/big-1", |line| line["name"] == "secret/big-1"),
    ("--case secret/*", |line| text(line, "name").starts_with("secret/")),
    ("--case *big-?", |line| text(line, "name").contains("big-")),
    ("--case *[13]", |line| text(line, "name").ends_with(['1', '3'])),
    ("--case secret/=odd[3]", |line| line["name"] == NAMES[3]),
    ("--case c25*", |line| text(line, "name").starts_with("c25")),
    ("--case c700", |line| line["name"] == "c700"),
    ("--case nothing*", |_| false),
    ("--answer scarlet", |line| line["answer"] == "SCARLET"),
    ("--answer CLASH", |line| line["answer"] == "CLASH"),
    ("--answer DRAW", |_| false),
    ("--class A --case *-2 --answer SCARLET --verdict wrong_answer", |line| {
        line["assignment"] == "hwA" && line["name"] == "secret/big-2" && line["verdict"] == "wrong_answer"
    }),
];

fn counted(lines: &[Value], key: &str) -> Vec<String> {
    let mut counts: BTreeMap<&str, (i64, i64)> = BTreeMap::new();
    for line in lines.iter().filter(|line| line[key].is_string()) {
        let (total, passed) = counts.entry(text(line, key)).or_default();
        *total += 1;
        *passed += i64::from(["accepted", "solved"].contains(&text(line, "verdict")));
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, (total, passed))| (passed - total, -total));
    counts.into_iter().map(|(key, (total, passed))| format!("{key} {total} {passed}")).collect()
}

#[test]
fn every_filter_lists_and_counts_what_a_scan_of_everything_would() {
    let desk = a_term();
    for (unit, filters) in
        [("", OF_RUNS_AND_CASES.to_vec()), ("--cases", [&OF_RUNS_AND_CASES[..], &OF_CASES].concat())]
    {
        let everything = desk.json(&format!("history {unit} --limit 0"));
        for (filter, fits) in filters {
            let line = format!("history {unit} {filter} --limit 0");
            let expected = Vec::from_iter(everything.iter().filter(|line| fits(line)).cloned());
            assert_eq!(desk.json(&line), expected, "{line}");
            let keys =
                [("student", "student"), ("verdict", "verdict"), ("case", "name"), ("problem", "problem")];
            for (key, field) in &keys[..if unit.is_empty() { 2 } else { 4 }] {
                let counts = fields(&desk.json(&format!("{line} --by {key}")), "count", "key total passed");
                assert_eq!(counts, counted(&expected, field), "{line} --by {key}");
            }
        }
    }
    assert_eq!(fields(&desk.json("history --by problem"), "count", "key total"), ["snap 9", "clash 1"]);
}

#[test]
fn days_are_those_of_the_askers_zone_and_a_regrade_keeps_its_hand_in_time() {
    let desk = a_term();
    let days = |zone: &str| {
        let ran = Ran::of(desk.command("history --class A --handed-in --by day --json").env("TZ", zone));
        fields(&ran.json(), "count", "key total")
    };
    assert_eq!(days("UTC"), ["2026-03-01 2", "2026-03-02 2", "2026-03-03 2"]);
    assert_eq!(days("<+0545>-5:45"), ["2026-03-02 2", "2026-03-03 2", "2026-03-04 2"]);
    assert!(desk.json("history --until 2026-03-09").is_empty());
    let own = fields(&desk.json("history --student s1"), "run", "handed_in regrade");
    assert_eq!(own, ["2026-03-01T23:30:00Z true", "2026-03-01T23:30:00Z -"]);
    desk.run("history --student s1").prints("regrade");
}

#[test]
fn an_answer_of_several_lines_is_found_as_it_is_shown() {
    let desk = Desk::new();
    desk.write("p/1.in", "1")
        .write("p/1.ans", "50.00\nFAIL\n")
        .write("p/2.in", "2")
        .write("p/2.ans", "50.00\n");
    desk.run("problem add p").status(0);
    for answer in ["50.00 FAIL", "50.00\nFAIL\n"] {
        assert_eq!(
            fields(&desk.run_with("history --json --answer", &[answer]).json(), "case", "name"),
            ["1"]
        );
    }
}

#[test]
fn csv_has_the_fields_and_the_values_of_the_json() {
    let desk = a_term();
    for (flags, kind) in [("", "run"), ("--cases", "case"), ("--by student", "count")] {
        let exported = desk.run(&format!("history --csv {flags}")).status(0).bytes;
        let mut reader = csv::Reader::from_reader(&exported[..]);
        let columns = Vec::from_iter(reader.headers().unwrap()).join(" ");
        let rows = reader
            .records()
            .map(|row| Vec::from_iter(row.unwrap().iter().filter(|cell| !cell.is_empty())).join(" "));
        let lines = fields(&desk.json(&format!("history --limit 0 {flags}")), kind, &columns);
        let without_gaps = |line: &String| {
            Vec::from_iter(line.split(' ').filter(|cell| !["", "-"].contains(cell))).join(" ")
        };
        assert_eq!(Vec::from_iter(rows), Vec::from_iter(lines.iter().map(without_gaps)), "{flags}");
    }
    assert_eq!(desk.run("history --csv --by case --student s9").stdout, "key,total,passed\n");
    desk.pipe("upload -", r#"{"name": "=1+1", "input": "2 3 1 1 2 3"}"#).status(0);
    desk.run("history --csv --cases --limit 1").prints(",'=1+1,");
}

#[test]
fn the_page_draws_counts_that_lead_to_their_rows_and_exports_them() {
    let desk = a_term();
    let daemon = desk.serve();
    let teacher = Visitor::signed_in(&daemon, &daemon.token);
    for search in [
        "by=student",
        "by=case&class=A",
        "by=verdict&cases=on&class=B",
        "by=problem",
        "by=day&class=A&zone=Asia/Tokyo",
    ] {
        let counts = teacher.get(&format!("/history.csv?{search}")).is(200).text;
        let totals =
            counts.lines().skip(1).map(|row| row.split(',').nth(1).unwrap().parse::<usize>().unwrap());
        let chart = teacher.get(&format!("/history?{search}")).is(200).text;
        let bars = chart
            .split("<td class=\"bars\"><a href=\"")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap().replace("&amp;", "&"));
        let listed = bars.map(|address| teacher.get(&address).is(200).text.matches("href=\"/runs/").count());
        let links_a_row = if search.contains("case") { 2 } else { 1 };
        let expected = Vec::from_iter(totals.map(|total| links_a_row * total));
        assert!(!expected.is_empty());
        assert_eq!(Vec::from_iter(listed), expected, "{search}");
    }
    teacher.get("/history.csv?by=student").shows("s2,2,1");
    teacher.get("/history.csv?by=student&which=all").shows("s2,4,2");
    teacher.get("/history?test=big-1").shows("*/big-1");
    teacher.get("/history?until=2026-03-01").shows("Regraded").hides("s2");
    teacher.get("/history?until=2026-03-01&dates=graded").shows("Nothing matches");
    let exported = teacher.get("/history.csv?cases=on&verdict=solved&verdict=accepted").text;
    let printed = desk.run("history --csv --cases --last-graded --verdict solved,accepted").stdout;
    assert_eq!(exported, format!("\u{FEFF}{printed}"));
}

#[test]
fn students_and_assistants_learn_nothing_new() {
    let desk = a_term();
    let [student, assistant] = ["--student s1", "--assistant --class A"].map(|holder| desk.token(holder));
    let daemon = desk.serve();
    let ask = |token: &str, flags: &str| {
        Ran::of(daemon.command(&desk, &format!("history {flags}")).env("SNAPJUDGE_TOKEN", token))
    };
    for flags in [
        "--cases",
        "--case secret/*",
        "--answer ROSE",
        "--by case",
        "--cases --by verdict",
        "--follow --cases",
        "--csv --cases",
    ] {
        for token in [&student, &assistant] {
            assert_eq!(ask(token, flags).status(2).stdout, "", "{flags}");
        }
    }
    for flags in [
        "--by verdict",
        "--verdict accepted,wrong_answer",
        "--follow --verdict accepted",
        "--follow --student s2",
    ] {
        assert_eq!(ask(&student, flags).status(2).stdout, "", "{flags}");
    }
    for flags in ["--class B", "--class B --by day", "--follow --assignment hwB", "--by day --student s3"] {
        assert_eq!(ask(&assistant, flags).status(2).stdout, "", "{flags}");
    }
    assert_eq!(fields(&ask(&student, "--class A --json").json(), "run", "student"), ["s1"; 2]);
    assert_eq!(
        fields(&ask(&assistant, "--by student --json").json(), "count", "key total"),
        ["s2 4", "s1 2"]
    );
    assert_eq!(fields(&ask(&assistant, "--by problem --json").json(), "count", "key total"), ["snap 6"]);

    let page = Visitor::signed_in(&daemon, &assistant);
    page.get("/history?by=student").shows("s2").hides("s3").hides("By test");
    page.get("/history.csv").shows("s2").hides("s3").hides("secret");
    for address in
        ["/history?by=case", "/history?test=secret*", "/history.csv?cases=on", "/history.csv?class=B"]
    {
        page.get(address).is(403);
    }
}

async fn follow(
    daemon: &Daemon,
    token: &str,
    request: FollowHistoryRequest,
) -> (String, Streaming<FollowHistoryResponse>) {
    let mut history = HistoryServiceClient::new(connect_as(daemon, token).await);
    let mut stream = history.follow_history(request).await.unwrap().into_inner();
    (stream.message().await.unwrap().unwrap().cursor, stream)
}

#[tokio::test]
async fn a_follower_resumes_anywhere_with_nothing_missed_or_repeated() {
    let desk = Desk::new();
    desk.pipe("upload -", numbered_cases(9000, 3)).status(0);
    let mut daemon = desk.serve();
    let filter = Some(Filter { case: Some("c*".into()), ..Filter::default() });
    let from =
        |cursor: &str| FollowHistoryRequest { filter: filter.clone(), cases: true, cursor: cursor.into() };
    let (mut cursor, _) = follow(&daemon, &daemon.token, from("")).await;

    // The upload that began first goes on after a later one has ended.
    let mut slow = OpenUpload::start(&mut daemon.command(&desk, "upload -"));
    slow.send(&numbered_cases(1, 2));
    slow.receive(2);
    desk.pipe("upload -", numbered_cases(3, 2500)).status(0);
    desk.pipe("upload -", ROSE_CASE).status(0);
    slow.send(&numbered_cases(2503, 2));
    slow.finish();

    let mut names = Vec::new();
    for (taken, stored_while_down) in [(1, 0), (1, 3), (1001, 0), (1504, 0)] {
        let (first, mut stream) = follow(&daemon, &daemon.token, from(&cursor)).await;
        assert_eq!(first, cursor);
        for _ in 0..taken {
            let message = stream.message().await.unwrap().unwrap();
            let Some(Item::Case(case)) = message.item else { panic!("{message:?}") };
            names.push(case.result.unwrap().name);
            cursor = message.cursor;
        }
        if stored_while_down > 0 {
            drop(daemon);
            desk.pipe("upload -", numbered_cases(2505, stored_while_down)).status(0);
            daemon = desk.serve();
        }
    }
    assert_eq!(names, Vec::from_iter((1..=2507).map(|number| format!("c{number}"))));

    let mut history = HistoryServiceClient::new(connect(&daemon).await);
    for cursor in ["yesterday", "99999"] {
        assert_eq!(history.follow_history(from(cursor)).await.unwrap_err().code(), Code::InvalidArgument);
    }
}

#[tokio::test]
async fn each_follower_gets_only_what_it_may_see_and_only_while_its_token_lasts() {
    let desk = std::thread::spawn(a_term).join().unwrap();
    desk.run("assignment edit hwA --exam").status(0);
    let tokens = ["--student s2", "--assistant --class A"].map(|holder| desk.token(holder));
    let daemon = desk.serve();
    let mut streams = Vec::new();
    for token in &tokens {
        streams.push(follow(&daemon, token, FollowHistoryRequest::default()).await.1);
    }
    let hand_in = |student: &str, class: &str, word: &str| {
        desk.write("sheet.txt", word.repeat(4))
            .run(&format!("grade sheet.txt --assignment hw{class} --student {student}"))
    };
    for (student, class) in [("s3", "B"), ("s1", "A"), ("s2", "A")] {
        hand_in(student, class, "SCARLET ");
    }
    let mut seen = Vec::new();
    for at in [0, 1, 1] {
        let Some(Item::Run(run)) = streams[at].message().await.unwrap().unwrap().item else { panic!() };
        seen.push((run.student().to_owned(), run.score.is_some()));
    }
    assert_eq!(seen, [("s2".into(), false), ("s1".into(), true), ("s2".into(), true)]);

    for token in desk.json("token list").iter().filter(|token| token["role"] != "teacher") {
        desk.run(&format!("token revoke {}", token["id"])).status(0);
    }
    hand_in("s2", "A", "SAFE ");
    for stream in &mut streams {
        assert_eq!(stream.message().await.unwrap_err().code(), Code::Unauthenticated);
    }
}

#[test]
fn the_command_follows_through_a_restart_of_the_daemon() {
    let desk = Desk::new();
    let daemon = desk.serve();
    let mut following = Process(daemon.command(&desk, "history --follow --json").spawn().unwrap());
    let mut notes = BufReader::new(following.0.stderr.take().unwrap()).lines();
    let mut lines = BufReader::new(following.0.stdout.take().unwrap()).lines();
    let mut next_run =
        || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["run"].clone();
    assert!(notes.next().unwrap().unwrap().contains("waiting for new results"));
    desk.pipe("upload -", ROSE_CASE).status(0);
    assert_eq!(next_run(), 1);

    let address = daemon.address().to_owned();
    drop(daemon);
    desk.pipe("upload -", ROSE_CASE).status(0);
    let _daemon = Daemon::start(&mut desk.command(&format!("serve --listen {address}")));
    desk.pipe("upload -", ROSE_CASE).status(0);
    assert_eq!([next_run(), next_run()], [2, 3]);
    assert!(following.end("INT").success());
}

#[test]
fn show_begins_a_huge_run_with_its_totals_and_failures() {
    let desk = Desk::new();
    let wrong = "{\"name\": \"last\", \"input\": \"2 3 1 1 2 3\", \"answer\": \"SCARLET\"}\n";
    desk.pipe("upload -", numbered_cases(1, 2000) + wrong);
    let shown = desk.run("show 1").stdout;
    let places = ["2000 of 2001", "last", "c1 "].map(|words| shown.find(words).expect(words));
    assert!(places.is_sorted() && places[1] < 1000, "{}", &shown[..1000]);
    assert_eq!(desk.json("show 1").len(), 2002);
}
