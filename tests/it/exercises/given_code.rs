//! The teacher's own code: `include`, which is built with each program, and `starter`.

use super::*;
use crate::programs::lacks;

const GRADER: &str = "#include <stdio.h>\n#include \"twice.h\"\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }";
const HEADER: &str = "int twice(int n);";
const TWICE: &str = "#include \"twice.h\"\nint twice(int n) { return 2 * n; }";

#[test]
fn a_driver_in_each_language_calls_the_students_function() {
    if lacks("c python java") {
        return;
    }
    let java_grader = "public class Grader { public static void main(String[] a) { System.out.println(Twice.twice(new java.util.Scanner(System.in).nextInt())); } }";
    let desk = Desk::new();
    for (name, text) in [
        ("data/secret/1.in", "21\n"),
        ("data/secret/1.ans", "42\n"),
        ("include/c/main.c", GRADER),
        ("include/c/twice.h", HEADER),
        ("include/python3/main.py", "from doubling import twice\nprint(twice(int(input())))"),
        ("include/java/Grader.java", java_grader),
        ("submissions/accepted/doubling.py", "def twice(n): return 2 * n"),
    ] {
        desk.write(&format!("p/{name}"), text);
    }
    desk.run("problem add p --time-limit 3").status(0);
    let class = [
        ("s101.c", TWICE, FULL),
        ("s102/main.c", &*format!("{TWICE}\nint main(void) {{ return twice(1); }}"), FULL),
        ("s102/twice.h", "#error this is replaced", ""),
        ("s103/main.py", "def twice(n): return n + n", FULL),
        ("s104.java", "public class Twice { static int twice(int n) { return 2 * n; } }", FULL),
        ("s105.c", "int twice(int n) { return n; }", "0 -"),
    ];
    check(&desk, "", &class);

    desk.run("problem export p out").status(0);
    assert_eq!(std::fs::read_to_string(desk.path("out/include/c/main.c")).unwrap(), GRADER);
}

#[test]
fn a_cms_task_with_a_grader_works() {
    if lacks("c python") {
        return;
    }
    let desk = folder(&[
        ("task.yaml", "name: twice\ninfile: ''\noutfile: ''\ntime_limit: 2\nn_input: 1"),
        ("input/input0.txt", "21\n"),
        ("output/output0.txt", "42\n"),
        ("sol/grader.c", GRADER),
        ("sol/twice.h", HEADER),
        ("sol/grader.py", "import twice\nprint(twice.twice(int(input())))"),
        ("sol/solution.c", TWICE),
    ]);
    assert_eq!(fields(&desk.json("problem add p"), "problem", "solution"), ["sol/solution.c"]);
    check(&desk, "", &[("s101.c", TWICE, FULL), ("s102.py", "def twice(n): return 2 * n", FULL)]);
}

#[test]
fn tests_and_students_share_the_classes_in_include() {
    if lacks("python") {
        return;
    }
    let node =
        "class Node:\n    def __init__(self, value, rest=None):\n        self.value, self.rest = value, rest";
    let right = "from node import Node\ndef append(node, value):\n    while node.rest: node = node.rest\n    node.rest = Node(value)\n    return node.rest";
    let tests = "import unittest\nfrom node import Node\nfrom chain import append\nclass Tests(unittest.TestCase):\n    def test_append(self):\n\
                 \x20       head = Node(1, Node(2))\n        added = append(head, 3)\n        self.assertIsInstance(added, Node)\n\
                 \x20       self.assertIs(head.rest.rest, added)\n        self.assertEqual(added.value, 3)";
    let desk = problem(
        &[
            ("include/node.py", node),
            ("chain.py", right),
            ("test_chain.py", tests),
            ("calls.txt", "append(Node(1), 5).value == 5"),
        ],
        "",
    );
    check(
        &desk,
        "",
        &[("s101.py", right, FULL), ("s102/chain.py", right, FULL), ("s102/node.py", "Node = None", "")],
    );
}

#[test]
fn starter_code_can_be_saved_and_counts_for_nothing_in_similarity() {
    if lacks("python") {
        return;
    }
    let starter = String::from_iter((0..30).map(|n| {
        format!(
            "def step_{n}(items):\n    return [item * {n} for item in items if item % {} == {}]\n",
            n + 2,
            n % 2
        )
    }));
    let flagged = |has_starter: bool| {
        let files = [("calls.txt", "one() == 1"), ("starter/steps.py", &*starter)];
        let desk = problem(&files[..1 + usize::from(has_starter)], "");
        let own =
            ["def one(): return 1", "def one():\n    return len('a')"].map(|own| format!("{starter}{own}"));
        check(&desk, "", &[("s101.py", &own[0], FULL), ("s102.py", &own[1], FULL)]);
        let pairs = fields(&desk.json("similar --suite p"), "pair", "flagged");
        (pairs.contains(&"true".into()), desk)
    };
    assert!(flagged(false).0);
    let (is_flagged, desk) = flagged(true);
    assert!(!is_flagged);
    desk.run("statement p --starter").status(0);
    assert_eq!(std::fs::read_to_string(desk.path("steps.py")).unwrap(), starter);
    desk.run("statement p --starter").refuses("steps.py already exists");
}

#[test]
fn every_kind_of_new_problem_can_be_added_and_its_starter_fails() {
    if lacks("c python java") || junit::lacks_junit() || python_tests::lacks_pytest() {
        return;
    }
    let desk = Desk::new();
    for kind in ["io", "calls", "unittest", "pytest", "junit", "include"] {
        desk.run(&format!("problem new {kind} --kind {kind}")).status(0);
        desk.run(&format!("problem add {kind}")).status(0);
        if kind != "io" {
            assert_eq!(
                fields(&desk.json(&format!("try {kind}/starter --suite {kind}")), "try", "passed"),
                ["0"],
                "{kind}"
            );
        }
    }
    desk.run("problem new other --kind nose").refuses("expected package, io, calls");
}

#[test]
fn a_java_library_with_a_main_of_its_own_is_not_the_driver() {
    if lacks("java") {
        return;
    }
    let library = "public class In { static int next() { return new java.util.Scanner(System.in).nextInt(); }
        public static void main(String[] a) { System.out.println(\"demo\"); } }";
    let desk = problem(&[("1.in", "4"), ("1.ans", "8"), ("include/In.java", library)], "");
    let twice =
        "public class Twice { public static void main(String[] a) { System.out.println(2 * In.next()); } }";
    check(&desk, "", &[("s101.java", twice, FULL)]);
}

#[test]
fn an_untouched_starter_file_never_stands_in_for_the_work() {
    if lacks("python") {
        return;
    }
    let (stub, done) = ("def twice(x):\n    pass\n", "def twice(x):\n    return x * UNIT * 2\n");
    let done = &format!("from units import UNIT\n{done}");
    let units = "UNIT = 1\ndef unit(): return UNIT\n";
    let files = [
        ("calls.txt", "twice(2) == 4\nhalf(2) == 1"),
        ("calc.py", "def twice(x): return 2 * x\ndef half(x): return x / 2"),
        ("starter/calc.py", stub),
        ("starter/units.py", units),
    ];
    let runs = check(
        &problem(&files, ""),
        "",
        &[
            ("s101/calc.py", &stub.replace('\n', "\r\n"), "50 function-name"),
            ("s101/calc_final.py", done, ""),
            ("s101/units.py", units, ""),
            ("s102/starter/calc.py", stub, "50 function-name"),
            ("s102/calc.py", done, ""),
            ("s102/units.py", units, ""),
        ],
    );
    // `twice` is right as it is, so the hint must not suggest renaming it.
    assert!(said(&runs, "s101", "hint/text").contains("`half`, which the program does not define"));
}
