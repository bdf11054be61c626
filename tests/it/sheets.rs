use crate::harness::*;

/// The answers of the suite `w` are ROSE, SCARLET, CLASH, ROSE.
fn desk_with_suite(flags: &str) -> Desk {
    let desk = Desk::new();
    desk.write("files/a/1.in", ROSE_CASE).write("files/a/2.in", SCARLET_CASE);
    desk.write("files/b/3.in", CLASH_CASE).write("files/sample/1.in", ROSE_CASE);
    desk.run(&format!("upload files --suite w {flags}")).status(0);
    desk
}

#[test]
fn a_low_score_is_not_an_error() {
    let desk = desk_with_suite("");
    desk.write("s101.txt", "rose\r\nDRAW\r\n\r\nClash\r\nscarlet");
    let lines = desk.json("grade s101.txt --suite w");
    assert_eq!(
        fields(&lines, "case", "given verdict"),
        ["ROSE accepted", "DRAW wrong_answer", "CLASH accepted", "SCARLET wrong_answer"]
    );
    let run = fields(&lines, "run", "student suite suite_version verdict passed score max_score");
    assert_eq!(run, ["s101 w 1 wrong_answer 2 66.67 100"]);
}

#[test]
fn a_folder_answers_by_name_and_groups_are_all_or_nothing() {
    let desk = desk_with_suite("--points 30,70");
    desk.write("mine/a/1.out", "ROSE").write("mine/3.TXT", "clash\n").write("mine/9.ans", "ROSE");
    let lines = desk.json("grade mine --suite w --student s7");
    assert_eq!(fields(&lines, "case", "verdict"), ["accepted", "no_answer", "accepted", "no_answer"]);
    assert_eq!(
        fields(&lines, "run", "student score message"),
        ["s7 70 the problem has no test for the answers \"9\""]
    );
}

#[test]
fn a_sheet_of_the_wrong_length_is_refused_with_both_counts() {
    let desk = desk_with_suite("");
    desk.write("short.txt", "ROSE\nROSE\nSAFE\n").write("long.txt", "ROSE\n".repeat(5));
    desk.run("grade short.txt --suite w")
        .refuses("short.txt: the sheet has 3 words, but the problem has 4 tests");
    desk.run("grade long.txt --suite w").refuses("has 5 words, but the problem has 4 tests");
    assert_eq!(desk.json("history").len(), 1);
}

#[test]
fn one_unreadable_sheet_stops_nobody_else_and_unchanged_work_is_stored_once() {
    let desk = desk_with_suite("");
    desk.write("class/s1.txt", "ROSE SCARLET CLASH ROSE").write("class/s2.txt", "%PDF-1.7");
    desk.write("class/s10/answers.txt", "ROSE\nROSE\nSAFE\nROSE\n");
    for _ in 0..2 {
        let lines =
            desk.run("grade class --suite w --json").status(1).says("s2.txt is a PDF document").json();
        assert_eq!(fields(&lines, "run", "run student score"), ["2 s1 100", "3 s10 33.33"]);
    }
    desk.write("class/s2.txt", "ROSE SCARLET SAFE ROSE");
    desk.run("grade class --suite w")
        .status(0)
        .prints("66.67/100")
        .prints("Graded 3 of 3 students on w v1 (2 unchanged)");
}

#[test]
fn a_suite_may_be_a_path_but_nobody_is_graded_on_a_bad_one() {
    let desk = Desk::new();
    desk.write("sets/week3/1.in", ROSE_CASE).write("sets/week3/1.ans", "SCARLET").write("s1.txt", "ROSE");
    desk.run("grade s1.txt --suite sets/week3")
        .status(2)
        .says("the answer is ROSE, not SCARLET")
        .says("nobody was graded");
    desk.write("sets/week3/1.ans", "ROSE");
    assert_eq!(fields(&desk.json("grade s1.txt --suite sets/week3/"), "run", "suite score"), ["week3 100"]);
    desk.run("grade s1.txt --suite week4").refuses("there is no suite or path named \"week4\"");
}
