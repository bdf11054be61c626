//! What a student's editor holds and sends, as a browser without scripts uses it.
#![cfg(target_os = "linux")]

use crate::packing::{files, zipped};
use crate::pages::class;
use crate::programs::{PYTHON_SOLVES, lacks};
use crate::visitor::{Reply, Visitor};

const TASK: &str = "/task?assignment=a";

/// Each file in the page's form, as `name: text`.
fn in_editor(page: &Reply) -> Vec<String> {
    let mut fields = page.form_fields("/task");
    fields.retain(|(name, _)| ["file_name", "source", "other_name", "other_source"].contains(&name.as_str()));
    fields.chunks(2).map(|pair| format!("{}: {}", pair[0].1, pair[1].1)).collect()
}

/// Sends the page's form as it stands, with these fields and files as well.
fn press(
    visitor: &Visitor,
    address: &str,
    page: &Reply,
    more: &[(&str, &str)],
    uploads: &[(&str, &str)],
) -> Reply {
    let shown = page.form_fields("/task");
    let fields =
        Vec::from_iter(shown.iter().map(|(name, value)| (&**name, &**value)).chain(more.iter().copied()));
    visitor.upload(
        address,
        &fields,
        &Vec::from_iter(uploads.iter().map(|(name, text)| (*name, text.as_bytes()))),
    )
}

#[test]
fn the_files_that_the_page_shows_are_the_files_that_are_submitted() {
    if lacks("python") {
        return;
    }
    let (desk, codes) = class("");
    let daemon = desk.serve();
    let own = Visitor::signed_in(&daemon, &codes[0]);
    let play = "import rule\nprint(rule.word)";
    let project = [("p/play.py", play), ("p/rule.py", PYTHON_SOLVES), ("p/test_it.py", "import play")];
    let page =
        own.upload(TASK, &[], &[("p.zip", &zipped(&files(&project)))]).is(200).shows("gnoring p/test_it.py");
    let both = [format!("play.py: {play}"), format!("rule.py: {PYTHON_SOLVES}")];
    assert_eq!(in_editor(&page), both);

    let in_c = press(&own, TASK, &page, &[("language", "main.c")], &[]);
    assert_eq!(in_editor(&in_c)[0], format!("play.c: {play}"));
    let back = press(&own, TASK, &in_c, &[("language", "main.py")], &[]);
    assert_eq!(in_editor(&back), both);
    let sent = press(&own, TASK, &back, &[("do", "submit")], &[]).is(303);
    own.get(&sent.header("location").replace("#outcome", "&wait=true")).shows("Score: <strong>100/100");

    let alone = press(&own, TASK, &back, &[("do", "delete-file 1")], &[]).shows(" in play.py, with rule.py");
    assert_eq!(in_editor(&alone), both[..1]);
    press(&own, TASK, &alone, &[("do", "try")], &[])
        .shows("The program imports rule, which the judge does not have");
    assert_eq!(in_editor(&press(&own, TASK, &alone, &[("do", "reopen 2")], &[])), both);
}

#[test]
fn an_upload_joins_the_program_that_it_belongs_to_and_replaces_any_other() {
    let (desk, codes) = class("");
    let daemon = desk.serve();
    let own = Visitor::signed_in(&daemon, &codes[0]);
    let lone = [("main.py", "import dice\nprint(open('words.txt'))")];
    let two = [lone[0], ("dice.py", "SIDES = 6")];
    let (module, program) = ("def f():\n    return 1", "print(input())");
    let main_class = "class Main { public static void main(String[] a) { Dice.roll(); } }";
    let tested_class =
        "class Dice { static void roll() {} public static void main(String[] a) { System.out.println(1); } }";
    for (present, uploads, expected) in [
        (&two[..], &[("Dice.py", module)][..], "main.py dice.py*"),
        (&two, &[("main.py", program)], "main.py* dice.py"),
        (&two, &[("extra.py", module)], "main.py dice.py extra.py*"),
        (&two, &[("game.py", program)], "game.py* dice.py"),
        (&two, &[("a.c", "int main(void) { return 0; }")], "a.c*"),
        (&lone, &[("dice.py", module)], "main.py dice.py*"),
        (&lone, &[("words.txt", "a b")], "main.py words.txt*"),
        (&lone, &[("main.py", program), ("more.py", module)], "main.py* more.py*"),
        (&lone, &[("mine.py", module)], "main.py mine.py*"),
        (&lone, &[("mine.py", program)], "mine.py*"),
        (
            &lone,
            &[("dice.py", "def f(): pass\nif __name__ == '__main__':\n    print(f())")],
            "main.py dice.py*",
        ),
        (&two, &[("dice (1).py", module), ("empty.txt", "")], "main.py dice.py*"),
        (&[("Main.java", main_class)], &[("Dice.java", tested_class)], "Main.java Dice.java*"),
        (&[("f.py", "# Your solution\ndef f(): pass")], &[("solution.py", module)], "f.py*"),
    ] {
        let mut form = vec![("file_name", present[0].0), ("source", present[0].1)];
        form.extend(
            present[1..].iter().flat_map(|(name, text)| [("other_name", *name), ("other_source", *text)]),
        );
        let page = press(&own, TASK, &own.post(TASK, &form).is(200), &[], uploads).is(200);
        // A star marks each file that has an upload's text.
        let starred = |file: &String| {
            let (name, text) = file.split_once(": ").unwrap();
            format!("{name}{}", if uploads.iter().any(|(_, uploaded)| *uploaded == text) { "*" } else { "" })
        };
        assert_eq!(Vec::from_iter(in_editor(&page).iter().map(starred)).join(" "), expected, "{uploads:?}");
    }

    // The student may think that the upload is what they are submitting.
    let page = own.post(TASK, &[("file_name", "main.py"), ("source", program)]).is(200);
    press(&own, TASK, &page, &[("do", "submit")], &[("mine.py", module)])
        .is(200)
        .shows("Your program starts from main.py, which does not use mine.py yet.")
        .shows("Nothing submitted");
}

#[test]
fn a_main_class_stays_with_the_class_that_is_named_for_a_part() {
    if lacks("java python") {
        return;
    }
    let (desk, codes) = class("");
    desk.run("upload files --suite climb --points 100").status(0);
    desk.run("assignment create two --class A --suite climb --suite snap --exam").status(0);
    let daemon = desk.serve();
    let own = Visitor::signed_in(&daemon, &codes[0]);
    let names = |address: &str| {
        Vec::from_iter(
            in_editor(&own.get(address)).iter().map(|file| file.split(':').next().unwrap().to_owned()),
        )
    };
    let main =
        "public class Main { public static void main(String[] a) { System.out.println(Climb.word()); } }";
    let climb = "class Climb { static String word() { return \"ROSE\"; } }";
    let [first, second] = ["/task?assignment=two", "/task?assignment=two&part=snap"];
    own.upload(first, &[], &[("Main.java", main.as_bytes()), ("Climb.java", climb.as_bytes())]).is(200);
    assert_eq!(names(first), ["Main.java", "Climb.java"]);
    let whole = |name: &str| {
        format!(
            "// Like Climb\npublic class {name} {{ public static void main(String[] a) {{ System.out.println(1); }} }}"
        )
    };
    let (main, climb) = (whole("Main"), whole("Climb"));
    own.upload(second, &[], &[("Main.java", main.as_bytes()), ("Climb.java", climb.as_bytes())]).is(200);
    assert_eq!([names(first), names(second)], [["Climb.java"], ["Main.java"]]);
    own.upload(second, &[], &[("climb.py", b"print(input())"), ("mine.py", b"print(input(), 2)")]).is(200);
    assert_eq!([names(first), names(second)], [["climb.py"], ["mine.py"]]);

    own.post(second, &[("do", "submit")]).is(303);
    own.get("/").shows("1 of 2 parts submitted").hides("</span>Submitted");
}

#[test]
fn the_editor_shows_included_headers_and_classes_but_not_a_drivers_code() {
    if lacks("c python java") {
        return;
    }
    let (desk, codes) = class("");
    let with_a_main = |class: &str, body: &str| {
        format!("public class {class} {{ public static void main(String[] a) {{ {body} }} }}")
    };
    for (name, text) in [
        ("1.in", "4".into()),
        ("1.ans", "8".into()),
        ("starter/Twice.java", "public class Twice {}".into()),
        ("include/twice.h", "int twice(int shown_header);".into()),
        ("include/check.c", "int main(void) { return twice(70001) != 140002; }".into()),
        ("include/node.py", "class ShownNode: pass".into()),
        ("include/main.py", "from solution import twice\nprint(twice(70001) == 140002)".into()),
        ("include/In.java", with_a_main("In", "int shownLibrary;")),
        ("include/Check.java", with_a_main("Check", "System.out.println(Twice.of(70001) == 140002);")),
    ] {
        desk.write(&format!("p/{name}"), text);
    }
    desk.run("problem add p --time-limit 3").status(0);
    desk.run("assignment create given --class A --suite p").status(0);
    let daemon = desk.serve();
    let page = Visitor::signed_in(&daemon, &codes[0]).get("/task?assignment=given");
    page.shows("shown_header").shows("ShownNode").shows("shownLibrary").shows("Check.java").hides("140002");
}

#[test]
fn an_error_names_its_own_file_in_each_language() {
    if lacks("c cpp python java rust javascript csharp php go") {
        return;
    }
    let (desk, codes) = class("");
    let daemon = desk.serve();
    let own = Visitor::signed_in(&daemon, &codes[0]);
    let java = "class Main { public static void main(String[] a) { Solver.f(); } }";
    let go = "package main\nfunc main() { f() }";
    for (main_name, main, name, broken) in [
        ("main.py", "import solver", "solver.py", "\ndef f(:"),
        ("main.py", "import solver\nsolver.f()", "solver.py", "def f():\n    1 / 0"),
        ("Main.java", java, "Solver.java", "class Solver {\nstatic void f() { Integer.parseInt(\"x\"); } }"),
        ("Main.java", java, "Solver.java", "class Solver {\nstatic void f() { int x } }"),
        ("main.c", "#include \"solver.h\"\nint main(void) {}", "solver.h", "\nint x = y;"),
        ("main.cpp", "int main() {}", "solver.cpp", "\nint x = y;"),
        ("main.rs", "mod solver;\nfn main() { solver::f() }", "solver.rs", "pub fn f() {\npanic!() }"),
        ("main.js", "require('./solver.js');", "solver.js", "\nnull.length;"),
        ("main.cs", "class P { static void Main() {} }", "solver.cs", "class S {\nint x = y; }"),
        ("main.php", "<?php require 'solver.php';", "solver.php", "<?php\nintdiv(1, 0);"),
        ("main.go", go, "solver.go", "package main\nfunc f() { panic(\"stop\") }"),
    ] {
        let form = [
            ("file_name", main_name),
            ("source", main),
            ("other_name", name),
            ("other_source", broken),
            ("do", "try"),
        ];
        own.post(TASK, &form)
            .is(200)
            .shows(&format!("<li data-line=\"2\" data-file=\"{name}\">"))
            .hides("/program/");
    }
}

#[test]
fn the_pages_around_the_editor_lead_nowhere_that_is_shut() {
    if lacks("python") {
        return;
    }
    let (desk, codes) = class("--attempts 1");
    let daemon = desk.serve();
    Visitor::new(&daemon).log_in(&[("code", "ABCD-EFGH-JKM")]).is(401).shows("value=\"ABCD-EFGH-JKM\"");
    Visitor::new(&daemon).log_in(&[("code", &format!("{}x", daemon.token))]).is(401).hides(&daemon.token);
    let own = Visitor::signed_in(&daemon, &codes[0]);
    own.get("/nowhere").is(404).shows("Sign out");
    Visitor::new(&daemon).get("/nowhere").is(404).hides("Sign out");

    let endless = [("file_name", "main.py"), ("source", "while True: print(1)"), ("do", "try")];
    let page = own.post(TASK, &endless).is(200).shows("loop that never ends").hides(" disabled");
    assert!(page.text.len() < 30_000, "{}", page.text.len());
    own.post(TASK, &[("file_name", "main.py"), ("source", "print(1)"), ("do", "submit last-attempt")])
        .is(303);
    desk.run_with("comment add 2", &["Look at the first line"]).status(0);
    own.get("/runs/2?wait=true").shows("Open in the editor");
    own.get(TASK).shows("value=\"submit\" disabled").shows("Look at the first line");
    desk.run("class archive A").status(0);
    for address in ["/runs/2", "/marks?assignment=a"] {
        own.get(address).is(200).shows("print(1)").hides("Open in the editor");
    }
}
