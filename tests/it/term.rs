//! Assignments and marks, through the real binary.

#[cfg(target_os = "linux")]
use crate::gate;
use crate::harness::*;
#[cfg(target_os = "linux")]
use crate::programs::{c_program, lacks};

const HEADER: &str = "student,name,status,score,max_score,raw_score,late,attempts,run,note\n";

#[track_caller]
fn check_gradebook(desk: &Desk, assignment: &str, status: i32, rows: &[&str]) {
    let printed = desk.run(&format!("gradebook --assignment {assignment}")).status(status).stdout;
    assert_eq!(printed, HEADER.to_owned() + &rows.iter().map(|row| format!("{row}\n")).collect::<String>());
}

/// A desk with the suite `w`, whose answers are ROSE and SCARLET, and sheets that score 100, 50 and 0.
fn two_cases(flags: &str) -> Desk {
    let desk = Desk::new();
    desk.write("files/a/1.in", ROSE_CASE).write("files/b/1.in", SCARLET_CASE);
    desk.write("both.txt", "ROSE SCARLET")
        .write("first.txt", "ROSE ROSE")
        .write("second.txt", "DRAW SCARLET");
    desk.run(&format!("upload files --suite w {flags}")).status(0);
    desk
}

#[cfg(target_os = "linux")]
#[test]
fn a_whole_term() {
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    let run = |line: &str| desk.run(line).status(0);
    for (name, input) in [("1", ROSE_CASE), ("2", SCARLET_CASE), ("3", "9 9 1 1 1 2"), ("4", "9 9 1 1 1 4")] {
        desk.write(&format!("files/{name}.in"), input);
    }
    desk.write("a.csv", "id,name,github\ns101,One,octo-1\ns102,Two,\ns103,Three,\ns104,Four,\ns105,Five,\n");
    desk.write("b.csv", "id,name\ns201,Six\n");
    desk.write("right.c", c_program("puts(word);")).write("rose.c", c_program(r#"puts("ROSE");"#));
    desk.write("scarlet.c", c_program(r#"puts("SCARLET");"#)).write("sheet.txt", "ROSE SCARLET DRAW DRAW");
    run("upload files --suite week3");
    run(
        "assignment create 10A --suite week3 --roster a.csv --due 2026-03-02 --closes 2026-03-09 --late-penalty 20",
    );
    run("assignment create 10B --suite week3 --roster b.csv --due 2026-03-02");

    // Runs 2 to 6. The first arrives under a GitHub login, and two arrive late.
    run("grade rose.c --assignment 10A --student Octo-1 --handed-in 2026-03-01T10:00");
    run("grade scarlet.c --assignment 10A --student s102 --handed-in 2026-03-02T23:59:59");
    run("grade right.c --assignment 10A --student s103 --handed-in 2026-03-04T01:59:59").says("1d 2h late");
    run("grade sheet.txt --assignment 10A --student s104 --handed-in 2026-03-10T23:59:59");
    run("grade rose.c --assignment 10B --student s201 --handed-in 2026-03-01");
    let mut a = [
        "s101,One,graded,75,100,75,,1,2,",
        "s102,Two,graded,25,100,25,,1,3,",
        "s103,Three,graded,80,100,100,1d 2h,1,4,20% off for being late",
        "s104,Four,graded,40,100,50,8d,1,5,20% off for being late",
        "s105,Five,missing,,100,,,0,,",
    ];
    let check = |a: &[&str]| {
        check_gradebook(&desk, "10A", 0, a);
        check_gradebook(&desk, "10B", 0, &["s201,Six,graded,75,100,75,,1,6,"]);
    };
    check(&a);

    run("assignment extend 10A --student s104 --due 2026-03-11 --reason ill");
    a[3] = "s104,Four,graded,50,100,50,,1,5,";
    check(&a);
    run("assignment publish 10A").prints("Published 5 marks");

    // Case 4 turns out to be a bad one. Neither the mending nor a dry run moves a mark.
    desk.write("files/4.in", "9 9 1 1 1 3");
    run("upload files --suite week3").prints("version 2");
    check(&a);
    let moves = |flags| {
        fields(&desk.json(&format!("regrade --assignment 10A {flags}")), "move", "student before after")
    };
    let expected = ["s101 75 50", "s102 25 50", "s104 50 66.67"];
    assert_eq!(moves("--dry-run"), expected);
    check(&a);

    // Runs 8 to 11.
    assert_eq!(moves(""), expected);
    a[0] = "s101,One,graded,50,100,50,,1,8,";
    a[1] = "s102,Two,graded,50,100,50,,1,9,";
    a[2] = "s103,Three,graded,80,100,100,1d 2h,1,10,20% off for being late";
    a[3] = "s104,Four,graded,66.67,100,66.67,,1,11,";
    check(&a);

    // Two rulings, which outlive a regrade: runs 12 to 15.
    run("mark set 75 --assignment 10A --student s101 --reason appeal");
    run("mark void 3 --reason copied");
    assert!(moves("--force").is_empty());
    a[0] = "s101,One,graded,75,100,50,,1,12,set by a teacher: appeal";
    a[1] = "s102,Two,missing,,100,,,0,,1 submission voided";
    a[2] = "s103,Three,graded,80,100,100,1d 2h,1,14,20% off for being late";
    a[3] = "s104,Four,graded,66.67,100,66.67,,1,15,";
    check(&a);

    run("mark restore 9");
    run("assignment publish 10A");
    run("mark clear --assignment 10A --student s101");
    a[0] = "s101,One,graded,50,100,50,,1,12,";
    a[1] = "s102,Two,graded,50,100,50,,1,13,";
    check(&a);

    let story =
        |student: &str, names| fields(&desk.json(&format!("mark list --student {student}")), "mark", names);
    assert_eq!(
        story("s102", "assignment published/0/score published/1/score score rulings/0/kind rulings/1/kind"),
        ["10A 25 50 50 void restore"]
    );
    assert_eq!(
        story("s101", "published_score score rulings/0/reason rulings/1/kind"),
        ["75 50 appeal clear"]
    );
    Ran::of(desk.command("mark set 1 --assignment 10B --student s201 --reason x").env("USER", "t1"))
        .status(0);
    run("mark list --student s201").prints("t1 (token 1) set the score to 1 out of 100: x");
    assert_eq!(fields(&desk.json("history --assignment 10B"), "run", "run suite_version"), ["6 1"]);
    desk.run("gradebook --suite week3").refuses("set as 10A and 10B; name one with --assignment");
}

#[test]
fn a_deadline_holds_to_the_second_across_a_change_of_the_clocks() {
    let desk = two_cases("");
    let in_london = |line: &str| Ran::of(desk.command(line).env("TZ", "GMT0BST,M3.5.0/1,M10.5.0")).status(0);
    for (name, due, in_time, late) in [
        ("winter", "2026-03-28", "2026-03-28T23:59:59.999Z", "2026-03-29T00:00:00Z"),
        ("short-day", "2026-03-29", "2026-03-29T22:59:59Z", "2026-03-30T00:00"),
        ("summer", "2026-03-29T09:00", "2026-03-29T08:00:59Z", "2026-03-29T08:01:00Z"),
        ("twice", "2026-10-25T01:30", "2026-10-25T01:30:59Z", "2026-10-25T01:31:00Z"),
    ] {
        in_london(&format!("assignment create {name} --suite w --due {due} --late-penalty 12.5%"));
        in_london(&format!("grade both.txt --assignment {name} --student a --handed-in {in_time}"));
        in_london(&format!("grade both.txt --assignment {name} --student b --handed-in {late}"));
        assert_eq!(
            fields(&desk.json(&format!("gradebook --assignment {name}")), "mark", "score late_seconds"),
            ["100 -", "87.5 1"],
            "{name}"
        );
    }
}

#[test]
fn policies_and_the_cap_follow_the_hand_in_time() {
    let desk = two_cases("--points 30,70");
    desk.run("grade first.txt --suite w --student s1 --handed-in 2026-01-02").status(0);
    desk.run("grade second.txt --suite w --student s1 --handed-in 2026-01-01").status(0);
    let score =
        |flags| fields(&desk.json(&format!("gradebook --suite w {flags}")), "mark", "score").remove(0);
    assert_eq!(
        ["", "--policy best", "--policy last", "--policy best-per-subtask"].map(score),
        ["70", "70", "30", "100"]
    );
    desk.run("assignment edit w --attempts 2 --policy last").status(0);
    desk.run("grade both.txt --suite w --student s1").status(0).says("attempt 3, over the limit of 2");
    assert_eq!(score(""), "30");
    desk.run("assignment edit w --attempts none").status(0);
    assert_eq!(score(""), "100");
}

#[test]
fn a_plain_assignment_follows_its_suite_and_its_marks_wait_for_the_regrade() {
    let desk = two_cases("");
    desk.write("class/s1.txt", "ROSE ROSE").write("class/s2.txt", "DRAW SCARLET");
    desk.run("grade class --suite w").status(0);
    // The first input moves and is laid out anew, the second goes, and a third comes.
    desk.write("next/x.in", CLASH_CASE).write("next/y.in", "2,3,1,1,2,3\r\n");
    desk.run("upload next --suite w").status(0);
    let waiting = ",,pending,,100,,,1,,\"the tests have changed, so the submission needs a regrade\"";
    check_gradebook(&desk, "w", 1, &[&format!("s1{waiting}"), &format!("s2{waiting}")]);
    desk.run("assignment publish w").refuses("2 marks pending or ungraded (s1 and s2)");
    desk.run("regrade --suite w --student s1")
        .status(0)
        .prints("s1       50      100")
        .says("1 other pending mark");
    // Grading the old sheet again does not hold it to cases that it never saw.
    desk.run("grade class --suite w").status(0);
    check_gradebook(&desk, "w", 0, &["s1,,graded,100,100,100,,1,5,", "s2,,graded,0,100,0,,1,6,"]);
    desk.run("regrade --suite w").status(0).prints("Graded 0 submissions");
}

#[test]
fn work_that_is_unreadable_or_from_a_stranger_is_reported_and_not_lost() {
    let desk = two_cases("");
    desk.write("r.csv", b"Class 10A;;\r\n\r\nID;Name;Class ID\r\ns1;\"=Z\xE9ro; One\";10A\r\ns2;Two;10A\r\n");
    desk.write("class/s1.txt", "ROSE SCARLET")
        .write("class/s2.pdf", "%PDF-1.7")
        .write("class/s9.txt", "ROSE ROSE");
    desk.run("assignment create a --suite w --roster r.csv").status(0);
    desk.run("grade class --assignment a").status(1).says("s9 is not on the roster").says("s2.pdf is a PDF");
    let ran = desk
        .run("gradebook --assignment a")
        .status(1)
        .prints("s2,Two,ungraded,,")
        .prints("s9,,graded,50,100,50,,1,3,not on the roster");
    assert!(
        ran.stdout.starts_with('\u{FEFF}') && ran.stdout.contains("s1,'=Zéro; One,graded,100"),
        "{}",
        ran.stdout
    );

    desk.run("grade both.txt --assignment a --student s2").status(0);
    desk.run("grade class --assignment a").says("another submission was graded instead");
    desk.run("gradebook --assignment a").status(0).prints("s2,Two,graded,100");
}

#[test]
fn a_slip_in_setting_or_ruling_is_refused() {
    let desk = two_cases("");
    desk.write("r.csv", "id,name\ns1,One\n")
        .write("twice.csv", "id\ns1\n\ns1\n")
        .write("big.csv", "id\n1.23457E+11\n");
    desk.run("assignment create a --suite w --roster r.csv --due 2026-03-02").status(0);
    for (line, cause) in [
        ("assignment create a --suite w", "exists already"),
        ("assignment create b --suite w --roster twice.csv", "twice.csv:4: the id \"s1\" is on line 2 too"),
        ("assignment create b --suite w --roster big.csv", "big.csv:2: the spreadsheet has rounded"),
        ("assignment edit a --closes 2026-03-01", "closes before it is due"),
        ("assignment edit a --late-penalty 101", "from 0 to 100"),
        ("assignment extend a --student s1 --due 2026-03-01", "cannot end before the due time"),
        ("grade both.txt --assignment b", "there is no assignment named \"b\""),
        ("mark set 850 --assignment a --student s1 --reason x", "out of 100"),
        ("mark set 85 --assignment a --student s7 --reason x", "s7 is not on the roster"),
        ("mark clear --assignment a --student s1", "no score is set"),
        ("mark void 1 --reason x", "run 1 is an upload"),
    ] {
        desk.run(line).refuses(cause);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn work_sent_during_a_regrade_is_graded_on_the_new_version_even_across_a_crash() {
    if skip_unless(runs("perl", &["-v"]), "perl") {
        return;
    }
    let desk = two_cases("--time-limit 120");
    gate::add_language(&desk);
    for n in 1..=4 {
        desk.write(&format!("class/s{n}.pl"), gate::program(&desk, true));
    }
    desk.run("assignment create a --suite w").status(0);
    desk.run("grade class --assignment a").status(0);
    desk.write("files/b/2.in", "9 9 1 1 1 2").write("late.pl", gate::program(&desk, true));
    desk.run("upload files --suite w").status(0);

    let mut daemon = desk.serve();
    let _regrade = Process(desk.command("regrade --assignment a").spawn().unwrap());
    eventually(|| desk.json("history").len() == 10);
    let late = desk.command("grade late.pl --assignment a --json").spawn().unwrap();
    eventually(|| desk.json("history").len() == 11);
    daemon.process.end("KILL");
    assert_eq!(desk.sql("SELECT state FROM runs WHERE state IN ('queued', 'running')").len(), 5);
    gate::open(&desk);
    let _daemon = desk.serve();
    assert_eq!(
        fields(&Ran::from(late.wait_with_output().unwrap()).status(0).json(), "run", "suite_version score"),
        ["2 100"]
    );
    eventually(|| desk.run("gradebook --assignment a").code == Some(0));
    assert_eq!(fields(&desk.json("history --limit 6"), "run", "suite_version cases"), ["2 3"; 6]);
}
