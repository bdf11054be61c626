//! A Python program's steps, and the step at which its replay opens.

use serde_json::{Value, json};

use super::*;
use crate::programs::lacks;

const SUM: &str = "n = int(input())\nnumbers = [int(input()) for _ in range(n)]\nprint('Count:', n)\nprint('Total:', sum(numbers))\n";

fn sums() -> Desk {
    let desk = exercise(&[("sample/1", "2\n5\n9\n", ""), ("1", "3\n1\n-2\n777\n", ""), ("2", "1\n-4\n", "")]);
    desk.write("sums.py", SUM).run("problem add p --solution sums.py").status(0);
    desk
}

fn trace(desk: &Desk, source: &str) -> Vec<Value> {
    desk.write("mine.py", source).json("try mine.py --suite p --trace")
}

/// The type, line and finding of the step at which the replay opens.
fn opening(lines: &[Value]) -> String {
    let found = lines.iter().filter(|line| line["finding"].is_string());
    String::from_iter(found.map(|line| format!("{} {} {}", line["type"], line["line"], line["finding"])))
        .replace('"', "")
}

#[test]
fn each_line_has_a_step_with_the_variables_and_the_output_before_it_runs() {
    if lacks("python") {
        return;
    }
    let desk = sums();
    let lines = trace(
        &desk,
        "name = 'x'\ntotal = 0\nfor _ in range(int(input())):\n    total += int(input())\nprint('Count: 2')\nprint('Total:', total)",
    );
    assert_eq!(fields(&lines, "step", "line").join(" "), "1 2 3 4 3 4 3 5 6");
    assert_eq!(
        lines[8],
        json!({"type": "step", "line": 6, "file": "mine.py", "variables": {"name": "'x'", "total": "14", "_": "1"},
            "output": "Count: 2\n", "stack": [{"file": "mine.py", "line": 6}]})
    );
    assert_eq!(fields(&lines, "try", "verdict"), ["accepted"]);
    assert_eq!(opening(&lines), "");
    desk.write("main.c", "int main(void) {}")
        .run("try main.c --suite p --trace")
        .refuses("only a Python program");
}

#[test]
fn a_replay_opens_where_the_run_first_goes_wrong() {
    if lacks("python") {
        return;
    }
    let desk = sums();
    let reads = "n = int(input('How many? '))\nall = [int(input('Next: ')) for _ in range(n)]\n";
    for (rest, expected) in [
        ("print('Count:', n)\nprint('Total:', max(all))\nprint('Bye')", "step 4 wrong_output"),
        ("print('Count:', end=' ')\nprint(n + 1, end='')\nprint()\nprint('Total: 0')", "step 4 wrong_output"),
        ("def wrong():\n    return 1\nprint('Count:', wrong())", "resume 5 wrong_output"),
        ("print('Count:', n)\ntotal = sum(all)", "end 4 missing_output"),
        (
            "def last():\n    return all[n]\ntry:\n    1 / 0\nexcept Exception:\n    last()",
            "exception 4 crash",
        ),
        ("def down(n):\n    return down(n - 1)\ndown(n)", "exception 4 crash"),
        ("for same in [1, 1]:\n    pass\nwhile n > 0:\n    all[0] = 1", "step 5 repeated_state"),
        ("while n > 0:\n    n += 1", "out_of_time"),
        // The mistake is far from both ends of the run.
        ("for i in range(9000):\n    if i == 4000:\n        print('Count: 3')", "step 5 wrong_output"),
        ("for i in range(40000):\n    n += 1\nprint('Count:', n)\nprint('Bye')", "step 5 wrong_output"),
        ("for i in range(40000):\n    n += 1\nall[n]", "exception 5 crash"),
        ("text = 'x' * 300\nwhile True:\n    text += 'x'", "out_of_time"),
        ("try:\n    int('x')\nexcept ValueError:\n    pass\nnext(iter([]))", "exception 7 crash"),
        ("import sys\nsys.exit('bad')", "exception 4 crash"),
        (
            "import sys\nsys.setrecursionlimit(9000)\ndef down(n):\n    return n and down(n - 1)\nprint('Count:', down(1200))",
            "resume 7 wrong_output",
        ),
        (
            "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, line_buffering=True)\nprint('Count: 3')",
            "step 5 wrong_output",
        ),
        ("import threading\nthreading.Timer(0.3, print, ['Count: 3']).start()", "end 4 differs"),
    ] {
        let found = opening(&trace(&desk, &format!("{reads}{rest}")));
        assert!(found.ends_with(expected), "{rest}: {found}");
    }
}

#[test]
fn an_endless_loop_keeps_its_first_and_last_steps_and_a_forged_trace_stays_within_its_limit() {
    if lacks("python") {
        return;
    }
    let desk = sums();
    let lines = trace(&desk, "i = 0\nwhile True:\n    i += 1");
    let counts = fields(&lines, "step", "variables/i");
    let left_out: usize = fields(&lines, "gap", "steps")[0].parse().unwrap();
    assert_eq!((counts.len(), &*counts[1]), (2500, "0"));
    assert_eq!(counts[2499], ((2500 + left_out - 1) / 2).to_string());

    let wide = "rows = {k: 'é' * 500 for k in range(99)}\nglobals().update({f'v{k}': [k] * 99 for k in range(99)})\n\
                def down(n, more):\n    return n and down(n - 1, [n] * 99)\nwhile True:\n    v1[0] += down(40, rows) + 1";
    assert_eq!(opening(&trace(&desk, wide)).split(' ').next_back(), Some("out_of_time"));
    let forger = "open('.trace', 'a').write(('{\"printed\": \"' + 'x' * 1000 + '\"}\\n') * 2000); import os; os.kill(os.getpid(), 11)";
    let ran = desk.write("mine.py", forger).run("try mine.py --suite p --trace").status(0);
    assert!((900_000..1_100_000).contains(&ran.stdout.len()), "{}", ran.stdout.len());
}

#[test]
fn looking_at_the_variables_does_not_change_the_run() {
    if lacks("python") {
        return;
    }
    let desk = sums();
    let source = "import random, json\nclass Box:\n    def __repr__(self):\n        print('looked')\n        return 'box'\n\
                  box = Box()\nbox.inside = [box, (1,), set(), {'a': 2.5}]\nrest = iter([1, 2])\nprint(random.random(), next(rest), json.MINE)";
    desk.write("two/main.py", source).write("two/json.py", "MINE = 'own'\n");
    let lines = desk.json("try two --suite p --trace");
    assert_eq!(fields(&lines, "end", "output"), fields(&lines, "case", "output"));
    assert!(fields(&lines, "end", "variables/box")[0].starts_with("Box(inside=[Box(inside=["));
    assert!(fields(&lines, "end", "variables/box")[0].ends_with("(1,), set(), {'a': 2.5}])"));
    assert_eq!(fields(&lines, "step", "file line")[..2], ["main.py 1", "json.py 1"]);
}

#[test]
fn calls_and_unit_tests_are_traced_in_the_students_files_alone() {
    if lacks("python") {
        return;
    }
    let desk = problem(
        &[
            ("visible/calls.txt", "twice(3) == 6"),
            ("calls.txt", "twice(777) == 1554"),
            ("twice.py", "def twice(n):\n    return 2 * n\n"),
        ],
        "",
    );
    let lines = trace(
        &desk,
        "def square(n):\n    return n * n\ndef twice(n):\n    return square(n)\nprint(twice(1))",
    );
    assert_eq!(fields(&lines, "step", "line variables/n"), ["4 3", "2 3"]);
    assert_eq!(opening(&lines), "return 4 wrong_value");
    assert_eq!(opening(&trace(&desk, "def twice(n):\n    return n + 'a'")), "exception 2 crash");

    let machine = "class TicketMachine:\n    def __init__(self, price):\n        self.paid = 0\n    def insert(self, coins):\n        \
                   print('in')\n    def buy(self):\n        return self.paid\n";
    for framework in ["unittest", "pytest"] {
        let desk = Desk::new();
        desk.run(&format!(
            "problem add {} --name p",
            project_file(&format!("examples/exercises/{framework}"))
        ))
        .status(0);
        let lines = trace(&desk, machine);
        assert_eq!(
            fields(&lines, "step", "file line output"),
            ["mine.py 3 ", "mine.py 5 ", "mine.py 7 in\n"],
            "{framework}"
        );
        assert_eq!(opening(&lines), "return 7 last_call");
    }
}

#[test]
fn a_submission_is_replayed_on_its_failing_input_and_never_on_a_hidden_test() {
    if lacks("python") {
        return;
    }
    let desk = sums();
    desk.write("r.csv", "id\ns1\n").write("mine.py", SUM.replace("sum(numbers)", "sum(map(abs, numbers))"));
    for (name, rules) in [("hw", "--feedback tests"), ("quiet", "--feedback scores")] {
        desk.run(&format!("assignment create {name} --suite p --roster r.csv {rules}")).status(0);
    }
    let token = desk.token("--student s1");
    let daemon = desk.serve();
    let as_student = |line: &str| Ran::of(daemon.command(&desk, line).env("SNAPJUDGE_TOKEN", &token));
    let submit = |to: &str| {
        fields(&as_student(&format!("grade mine.py --assignment {to} --json")).json(), "run", "run").concat()
    };
    let (run, quiet_run) = (submit("hw"), submit("quiet"));

    let steps =
        |ran: Ran| Vec::from_iter(ran.status(0).json().into_iter().filter(|line| line["line"].is_u64()));
    let own = steps(as_student(&format!("show {run} --trace --json")));
    assert_eq!(opening(&own), "step 4 wrong_output");
    assert_eq!(steps(daemon.run(&desk, &format!("show {run} --trace --json"))), own);
    assert_eq!(
        fields(
            &steps(as_student(&format!("show {run} --trace --case sample/1 --json"))),
            "end",
            "variables/numbers"
        ),
        ["[5, 9]"]
    );
    for name in ["1", "secret/1"] {
        as_student(&format!("show {run} --trace --case {name}"))
            .refuses("no sample or visible test is named");
        as_student(&format!("try mine.py --assignment hw --trace --case {name}"))
            .refuses("no sample or visible test is named");
        daemon
            .run(&desk, &format!("show {run} --trace --case {name}"))
            .refuses("no sample or visible test is named");
    }
    as_student(&format!("show {quiet_run} --trace")).refuses("nothing to replay");
}
