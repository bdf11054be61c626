//! `--forbid` and `--require`.

use super::*;
use crate::programs::lacks;

#[test]
fn breaking_a_rule_scores_nothing_and_a_try_says_so_first() {
    if lacks("python") {
        return;
    }
    let right = "def total(xs):\n    sum = 0  # not sum(xs)\n    for x in xs: sum += x\n    return sum";
    let desk = problem(
        &[("sample/calls.txt", "total([1]) == 1"), ("calls.txt", "total([1, 2]) == 3"), ("adding.py", right)],
        "--forbid sum() --require loop",
    );
    let class = [
        ("s101.py", right, FULL),
        ("s102.py", "def total(xs):\n    return sum(x for x in xs)", "0 forbidden"),
        ("s103.py", "def total(xs): return xs[0] + total(xs[1:]) if xs else 0", "0 required"),
    ];
    let runs = check(&desk, "", &class);
    assert_eq!(said(&runs, "s102", "message"), "s102.py:2: error: this exercise does not allow `sum`");
    desk.run("try class/s102.py --suite p").prints("In s102.py, line 2, the program uses `sum`");
    desk.run("statement p").prints("must not use `sum`");

    // The rules carry over, the solution must keep them, and they can be lifted after students have submitted.
    desk.run("problem add p --time-limit 2").status(0).says("forbidden names (sum), required names (loop)");
    desk.run("problem add p --require recursion").refuses("adding.py breaks the problem's own rules");
    desk.run("problem add p --forbid a-b").refuses("expected the name of a function");
    desk.run("problem add p --reset forbid,require").status(0);
    desk.run("regrade --suite p").status(0);
    assert_eq!(fields(&desk.json("gradebook --suite p"), "mark", "score"), ["100"; 3]);
}

#[test]
fn the_rules_hold_for_a_file_that_is_named_like_the_teachers() {
    if lacks("c") {
        return;
    }
    let driver = "#include <stdio.h>\n#include \"sum.h\"\nint main(void) { printf(\"%d\\n\", sum(3)); }";
    let header = "int sum(int n);";
    let files = [("1.in", "3"), ("1.ans", "6"), ("include/main.c", driver), ("include/sum.h", header)];
    check(
        &problem(&files, "--require recursion --forbid loop"),
        "",
        &[
            ("s101/main.c", "#include \"sum.h\"\nint sum(int n) { return n ? n + sum(n - 1) : 0; }", FULL),
            ("s101/sum.h", header, ""),
            (
                "s102/main.c",
                "#include \"sum.h\"\nint sum(int n) { int s = 0; while (n) s += n--; return s; }",
                "0 forbidden",
            ),
            ("s102/sum.h", header, ""),
            ("s103.c", "int Sum(int n) { return n ? n + Sum(n - 1) : 0; }", "0 function-name"),
        ],
    );
}
