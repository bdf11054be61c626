//! A change that moves marks says so first, on the command line and on the pages.
#![cfg(target_os = "linux")]

use snapjudge::api::transport::Raw;

use crate::harness::*;
use crate::pages::class;
use crate::visitor::Visitor;

const SETTINGS: &str = "/assignment?assignment=a";
const GRID: &str = "/marks?assignment=a";
const WORK: &str = "/work?assignment=a&student=s1";

/// The classes of [`class`], in which s1 has earned 100 with run 2. Class B has `b`, which was due earlier.
fn with_full_marks(rules: &str) -> (Desk, Vec<String>) {
    let (desk, codes) = class(rules);
    desk.write("right.txt", "ROSE ROSE SCARLET");
    desk.run("grade right.txt --assignment a --student s1 --handed-in 2026-03-01").status(0);
    desk.run("assignment create b --class B --suite w --due 2026-02-01 --late-penalty 75").status(0);
    (desk, codes)
}

fn marks(desk: &Desk) -> Vec<String> {
    fields(
        &["a", "b"].map(|name| desk.json(&format!("gradebook --assignment {name}"))).concat(),
        "mark",
        "student score",
    )
}

#[test]
fn a_dry_run_prints_the_moves_that_the_real_command_then_prints() {
    let (desk, _) = with_full_marks("--due 2026-03-02 --late-penalty 20");
    for (line, expected) in [
        ("assignment edit a --due 2025-03-02", &["a s1 100 80"][..]),
        ("assignment edit a --attempts 5", &[]),
        ("assignment extend a --student s1 --due 2026-03-05", &["a s1 80 100"]),
        ("mark void 2 --reason copied", &["a s1 100 -"]),
        ("mark restore 2", &["a s1 - 100"]),
        ("student merge s1 s2", &["a s2 100 100", "a s2 - 100"]),
        ("assignment edit b --due 2026-02-02", &[]),
        ("mark set 40 --assignment a --student s2 --reason x", &["a s2 100 40"]),
        ("class move --student s2 --from A --to B", &["b s2 40 40"]),
    ] {
        let before = marks(&desk);
        let moves = |line: &str| fields(&desk.json(line), "move", "assignment student before after");
        assert_eq!(moves(&format!("{line} --dry-run")), expected, "{line}");
        assert_eq!(marks(&desk), before, "{line}");
        assert_eq!(moves(line), expected, "{line}");
    }
    desk.run("mark clear --assignment b --student s2 --dry-run").status(0).prints("1 mark would change");
    desk.run("mark set +10 --assignment b --student s2 --reason x").status(2).says("no + or -");
}

#[test]
fn a_page_shows_the_marks_that_would_move_and_asks_again_if_they_change() {
    let (desk, _) = with_full_marks("--due 2026-03-02 --late-penalty 20");
    let daemon = desk.serve();
    let teacher = Visitor::signed_in(&daemon, &daemon.token);
    let edit = |change| teacher.edit_settings(SETTINGS, &teacher.get(SETTINGS), &[change]);
    edit(("attempts", "3")).shows("Saved the attempts");

    let asked =
        edit(("due", "2025-03-02T23:59")).shows("1 mark would change").shows("<td>100</td><td><strong>80");
    desk.run("grade right.txt --assignment a --student s2 --handed-in 2026-03-01").status(0);
    let yes = asked.yes().unwrap();
    let again = teacher.post(SETTINGS, &Vec::from_iter(yes.iter().map(|(name, value)| (&**name, &**value))));
    assert_eq!(marks(&desk), ["s1 100", "s2 100", "s3 -"]);
    teacher
        .agree(SETTINGS, again.shows("changed since you were asked").shows("2 marks would change"))
        .shows("went from 100 to 80");

    let leaving =
        teacher.post("/students?class=A", &[("do", "leave"), ("student", "s1"), ("to", "B"), ("sure", "on")]);
    let leaving = leaving.shows("<td>80</td><td><strong>25").hides("changed since");
    assert_eq!(marks(&desk), ["s1 80", "s2 80", "s3 -"]);
    teacher.agree("/students?class=A", leaving).is(200);
    assert_eq!(marks(&desk), ["s2 80", "s1 25", "s3 -"]);
}

#[test]
fn an_open_exam_is_revealed_only_after_a_warning_and_never_on_the_projector() {
    let (desk, codes) = with_full_marks("--exam");
    let daemon = desk.serve();
    let teacher = Visitor::signed_in(&daemon, &daemon.token);
    let student = Visitor::signed_in(&daemon, &codes[0]);
    desk.run("assignment publish a --dry-run").status(0).says("no closing time");
    let asked = teacher.post(GRID, &[("do", "publish")]).shows("no closing time");
    student.get(GRID).hides("100/100");
    teacher.agree(GRID, asked).shows("Published 2 marks");
    teacher.get(&format!("{GRID}&projector=on")).shows("no results are shown").hides("Full marks");
    teacher.edit_settings(SETTINGS, &teacher.get(SETTINGS), &[("exam", "")]).shows("is still open");
    assert_eq!(fields(&desk.json("assignment list"), "assignment", "name exam"), ["a true", "b false"]);
}

#[test]
fn after_a_void_every_page_labels_the_published_mark_and_the_current_one() {
    let (desk, codes) = with_full_marks("");
    desk.run("assignment publish a").status(0);
    let daemon = desk.serve();
    let teacher = Visitor::signed_in(&daemon, &daemon.token);
    let asked = teacher
        .post(WORK, &[("do", "void"), ("run", "2"), ("reason", "copied")])
        .shows("1 mark would change");
    teacher
        .agree(WORK, asked)
        .shows("Published mark: 100/100")
        .shows("sees both")
        .hides("once you publish again");
    let student = Visitor::signed_in(&daemon, &codes[0]);
    for address in ["/", GRID, "/task?assignment=a"] {
        student.get(address).shows("Published mark").shows("<strong>100").shows("Current mark");
    }
}

#[test]
fn a_request_that_sets_a_removed_field_is_refused_and_changes_nothing() {
    let (desk, _) = with_full_marks("--due 2026-03-02");
    let before = desk.json("assignment list");
    let daemon = desk.serve();
    // Each request names the assignment `a`, and then sets the removed field to an empty value.
    for (path, request, field) in [
        ("/snapjudge.v1.AssignmentService/UpdateAssignment", &b"\x0a\x01a\x12\x00"[..], "rules"),
        ("/snapjudge.v1.GradingService/Submit", b"\x0a\x03\x12\x01a\x38\x00", "late"),
        ("/snapjudge.v1.GradingService/Submit", b"\x0a\x03\x12\x01a\x42\x00", "modify_time"),
    ] {
        let status = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let mut grpc = tonic::client::Grpc::new(connect(&daemon).await);
            grpc.ready().await.unwrap();
            grpc.unary(tonic::Request::new(request.into()), path.parse().unwrap(), Raw).await.unwrap_err()
        });
        assert_eq!(status.code(), tonic::Code::InvalidArgument);
        assert!(status.message().contains(&format!("the field {field} has been removed")), "{status}");
    }
    assert_eq!(desk.json("assignment list"), before);
}

#[test]
fn an_override_from_a_released_database_keeps_its_share_from_then_on() {
    let desk = Desk::new();
    desk.write("data/history.db", std::fs::read(project_file("tests/formats/11/history.db")).unwrap());
    let mark =
        || fields(&desk.run("gradebook --json --assignment a").json(), "mark", "student score max_score");
    assert!(mark().contains(&"s102 70 80".into()));
    desk.run(&format!("upload {} --suite w --points 8", project_file("examples/suite"))).status(0);
    desk.run("regrade --assignment a");
    assert!(mark().contains(&"s102 7 8".into()), "{:?}", mark());
}

#[test]
fn a_new_version_says_how_many_marks_of_a_plain_assignment_it_changes() {
    let desk = Desk::new();
    let upload = |flags: &str| {
        desk.run(&format!("upload {} --suite w {flags}", project_file("examples/suite"))).status(0)
    };
    upload("--points 8");
    desk.run(&format!("grade {} --suite w", project_file("examples/sheets/s101.txt"))).status(0);
    upload("--points 10").prints("this changes 1 mark in the assignment w");
}

#[test]
fn a_daemon_that_states_no_revision_is_refused_before_anything_is_sent() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let incoming = runtime
        .block_on(async { tonic::transport::server::TcpIncoming::bind(([127, 0, 0, 1], 0).into()) })
        .unwrap();
    let address = incoming.local_addr().unwrap();
    let (_reporter, health) = tonic_health::server::health_reporter();
    runtime.spawn(tonic::transport::Server::builder().add_service(health).serve_with_incoming(incoming));
    let ran = Desk::new().run(&format!("--server http://{address} student merge s1 s2 --dry-run"));
    ran.status(2).says("the daemon is an older version");
}

#[test]
fn a_released_override_above_the_total_becomes_its_share_of_the_version_that_it_was_set_on() {
    let desk = Desk::new();
    desk.write("data/history.db", std::fs::read(project_file("tests/formats/11/history.db")).unwrap());
    // The suite was worth 75, then 100 when the override of 70 was set, and is now worth 10.
    desk.sql(
        "INSERT INTO suites (name, version, run, created, settings) VALUES ('w', 0, 13, '2026-01-01T00:00:00.000Z', '{}');
         INSERT INTO suite_groups VALUES ('w', 0, 1, 'edge', 5, 75);
         UPDATE suite_groups SET points = iif(suite_version = 1, 100, 10) WHERE name = 'edge' AND suite_version > 0",
    );
    let marks =
        fields(&desk.run("gradebook --json --assignment a").json(), "mark", "student score max_score");
    assert!(marks.contains(&"s102 7 10".into()), "{marks:?}");
}
