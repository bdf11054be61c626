//! A failing input with no generator, and errors in plain words.

use super::*;
use crate::programs::lacks;

/// The largest of n numbers.
fn largest() -> Desk {
    let tests =
        [("sample/1", "3\n1 5 2", ""), ("1", "2\n-4 -9", ""), ("2", "5\n7 7 30 2 11", ""), ("3", "1\n8", "")];
    let desk = exercise(&tests);
    desk.write("solution.py", "input('How many? ')\nprint(max(map(int, input('Which? ').split())))");
    desk.run("problem add p --solution solution.py --time-limit 2").status(0);
    desk
}

#[test]
fn the_smallest_failing_input_has_the_shape_of_the_tests() {
    if lacks("python") {
        return;
    }
    let runs = check(
        &largest(),
        "",
        &[
            ("s101.py", "input('n: ')\nprint(max(0, *map(int, input().split())))", "66.67 -"),
            (
                "s102.py",
                "input()\nall = sorted(map(int, input().split()))\nall[-2]\nprint(all[-1])",
                "66.67 index-error",
            ),
            (
                "s103.py",
                "input()\nline = input()\nprint(0 if line == '-4 -9' else max(map(int, line.split())))",
                "66.67 -",
            ),
        ],
    );
    assert_eq!(
        said(&runs, "s101", "counterexample/input counterexample/answer counterexample/given"),
        "1\n-1\n -1 0"
    );
    assert!(
        said(&runs, "s102", "hint/text").starts_with("In s102.py, line 3, the program asked for a position")
    );
    assert_eq!(said(&runs, "s103", "counterexample"), "-", "only a hidden test fails it");
}

#[test]
fn an_endless_loop_is_shown_an_input_and_an_unclear_shape_is_not() {
    if lacks("c python") {
        return;
    }
    let desk = exercise(&[("1", "8", ""), ("2", "3", ""), ("3", "20", "")]);
    desk.write("solution.py", "print(int(input()) // 2)");
    desk.run("problem add p --solution solution.py --time-limit 0.2").status(0);
    let halves = "#include <stdio.h>\nint main(void) { volatile long n; long k = 0; scanf(\"%ld\", &n); while (n != 0) n -= 2, k++; printf(\"%ld\\n\", k); }";
    let runs = check(&desk, "", &[("s101.c", halves, "66.67 -")]);
    assert_eq!(said(&runs, "s101", "counterexample/input").trim().parse::<i32>().unwrap() % 2, 1);

    let desk = exercise(&[("1", "(())", ""), ("2", "([)]", ""), ("3", "()[", "")]);
    desk.write("solution.py", "print(len(input()))");
    desk.run("problem add p --solution solution.py").status(0).says("the tests have no simple shape");
    let runs = check(&desk, "", &[("s101.py", "print(0)", "0 -")]);
    assert_eq!(said(&runs, "s101", "counterexample"), "-");
}

#[test]
fn a_crash_on_a_visible_input_is_explained_with_its_file_and_line() {
    if lacks("python java pascal") {
        return;
    }
    let desk = exercise(&[("sample/1", "4", "8"), ("1", "7", "14")]);
    desk.run("problem add p --time-limit 5").status(0);
    let java =
        |body: &str| format!("public class Twice {{ public static void main(String[] a) {{\n{body} }} }}");
    let [index, null, word] =
        ["int[] all = new int[2]; all[2] = 1;", "String s = null; s.length();", "Integer.parseInt(\"x\");"]
            .map(java);
    let runs = check(
        &desk,
        "",
        &[
            ("s101.py", "n = input()\nprint(n + 4)", "0 type-error"),
            ("s102.py", "n = 1\nprint(N)", "0 name-error"),
            ("s103.py", "n = 1\nint('4.5')", "0 value-error"),
            ("s104/main.py", "import maths\nprint(maths.twice(input()))", "0 key-error"),
            ("s104/maths.py", "def twice(n):\n    return {}[n]", ""),
            ("s105.java", &index, "0 index-error"),
            ("s106.java", &null, "0 null-reference"),
            ("s107.java", &word, "0 value-error"),
            (
                "s108.pas",
                "var n: integer; begin readln(n);\nwriteln(n div (n - n)) end.",
                "0 division-by-zero",
            ),
        ],
    );
    for run in &runs {
        let student = run["student"].as_str().unwrap();
        let file = if student == "s104" { "maths" } else { student };
        let hint = said(&runs, student, "hint/text");
        assert!(hint.starts_with(&format!("In {file}.")) && hint.contains(", line 2, "), "{hint}");
    }
}

#[test]
fn a_crash_on_a_hidden_test_gives_only_its_kind() {
    if lacks("python") {
        return;
    }
    let desk = exercise(&[("sample/1", "4", "8"), ("1", "31337", "62674")]);
    desk.run("problem add p").status(0).says("there is no solution or generator");
    let runs = check(
        &desk,
        "",
        &[
            ("s101.py", "print({'4': 8}[input()])", "0 key-error"),
            ("s102.py", "n = input()\nif n != '4': raise type('E' + n, (Exception,), {})\nprint(8)", "0 -"),
        ],
    );
    let hint = said(&runs, "s101", "hint/text");
    assert!(
        hint.starts_with("On a hidden test") && !hint.contains("31337") && !hint.contains("line"),
        "{hint}"
    );
}

#[test]
fn unset_variables_overruns_and_overflow_are_explained_in_c_and_cpp() {
    if lacks("c cpp") {
        return;
    }
    let desk = exercise(&[("sample/1", "100000", "10000000000"), ("1", "3", "9")]);
    desk.run("problem add p --time-limit 3").status(0);
    let c =
        |body: &str| format!("#include <stdio.h>\nint main(void) {{ long n; scanf(\"%ld\", &n);\n{body} }}");
    let [overflow, overrun, unset, unset_but_right, wrong, pointer] = [
        "int m = n; printf(\"%d\\n\", m * m);",
        "volatile int all[3] = {0}; printf(\"%d\\n\", all[n % 7 - 2]);",
        "long square; if (n < 5) square = n * n; printf(\"%ld\\n\", square);",
        "long sum; for (long i = 0; i < n; i++) sum += n; printf(\"%ld\\n\", sum);",
        "printf(\"%ld\\n\", n + n);",
        "sscanf(\"5\", \"%ld\", n);",
    ]
    .map(c);
    let vector = "#include <vector>\n#include <cstdio>\nint main() { std::vector<int> all(2); std::printf(\"%d\", all[2]); }";
    let runs = check(
        &desk,
        "",
        &[
            ("s101.c", &overflow, "100 overflow"),
            ("s102.c", &overrun, "0 overrun"),
            ("s103.c", &unset, "100 unset-variable"),
            ("s104.c", &unset_but_right, "100 unset-variable"),
            ("s105.c", &wrong, "0 -"),
            ("s106.c", &pointer, "0 bad-pointer"),
            ("s107.cpp", vector, "0 overrun"),
        ],
    );
    for student in ["s101", "s102", "s103", "s104", "s106"] {
        let hint = said(&runs, student, "hint/text");
        assert!(hint.starts_with(&format!("In {student}.c, line 3, ")), "{hint}");
    }
    desk.run("try class/s101.c --suite p").prints("100000 * 100000 cannot be represented");
}
