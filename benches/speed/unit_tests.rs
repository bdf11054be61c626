//! Grading with a teacher's test files, beside running the same files with their own framework.

use std::process::Command;

use crate::harness::*;
use crate::measure::{medians, not_measured, once_idle, target, timed};
use crate::students::serve;

/// The median Exercism exercise has about this many tests.
const TESTS: usize = 13;
const ROUNDS: usize = 21;
const JARS: &str = "/usr/share/java";

fn each_test(pattern: &str) -> String {
    (0..TESTS)
        .map(|n| pattern.replace("SQUARE", &(n * n).to_string()).replace("NUMBER", &n.to_string()))
        .collect()
}

pub fn against_their_frameworks() {
    let desk = Desk::new();
    let python = "def square(n):\n    return n * n\n";
    let java = "public class Squares { static int square(int n) { return n * n; } }";
    let unittest =
        each_test("    def test_NUMBER(self):\n        self.assertEqual(square(NUMBER), SQUARE)\n");
    let pytest = each_test("def test_NUMBER():\n    assert square(NUMBER) == SQUARE\n");
    let junit = each_test(
        "@org.junit.jupiter.api.Test void testNUMBER() { assertThat(Squares.square(NUMBER)).isEqualTo(SQUARE); }\n",
    );
    desk.write("unittest/squares.py", python)
        .write("pytest/squares.py", python)
        .write("junit/Squares.java", java);
    desk.write(
        "unittest/test_squares.py",
        format!("import unittest\nfrom squares import square\nclass Tests(unittest.TestCase):\n{unittest}"),
    );
    desk.write("pytest/test_squares.py", format!("from squares import square\n{pytest}"));
    desk.write(
        "junit/SquaresTest.java",
        format!("import static org.assertj.core.api.Assertions.assertThat;\nclass SquaresTest {{\n{junit}}}"),
    );

    let jars = "junit-platform-console junit-platform-launcher junit-platform-reporting junit-jupiter-api junit-jupiter-engine assertj-core";
    let path = Vec::from_iter(jars.split(' ').map(|jar| format!("{JARS}/{jar}.jar"))).join(":");
    // Each submission is new, so neither side may keep anything that it has compiled of one.
    let plain_pytest = vec!["/usr/bin/python3 -B -m pytest -q -p no:cacheprovider".to_owned()];
    let plain_junit = vec![
        format!("javac -cp {path} -d ../classes Squares.java SquaresTest.java"),
        format!("java -cp {path}:../classes org.junit.platform.console.ConsoleLauncher -c SquaresTest"),
    ];
    let kinds = [
        ("unittest", "py", python, &plain_pytest, 1.5),
        ("pytest", "py", python, &plain_pytest, 1.5),
        ("junit", "java", java, &plain_junit, 0.5),
    ];
    // The judge must use the same Python as the baseline.
    let daemon = once_idle(&desk, serve(&desk, ""));
    let mut students = 100..;
    for (kind, extension, program, commands, most) in kinds {
        let goal = format!("{kind}: {most} times the time of the plain framework");
        let run_plainly = || {
            commands.iter().all(|line| {
                let words = Vec::from_iter(line.split(' '));
                let output = Command::new(words[0]).args(&words[1..]).current_dir(desk.path(kind)).output();
                output.is_ok_and(|output| output.status.success())
            })
        };
        if !run_plainly() {
            not_measured(&goal, "Debian's python3-pytest, junit5 or libassertj-core-java is not installed");
            continue;
        }
        daemon.run(&desk, &format!("problem add {kind}")).status(0);
        let [plain, graded] = medians(ROUNDS, || {
            let (has_passed, plain) = timed(run_plainly);
            let file = format!("s{}.{extension}", students.next().unwrap());
            desk.write(&file, program);
            let (ran, graded) = timed(|| daemon.run(&desk, &format!("grade {file} --suite {kind} --json")));
            assert!(has_passed);
            assert_eq!(fields(&ran.json(), "run", "score"), ["100"]);
            [plain, graded].map(|seconds| 1000.0 * seconds)
        });
        target(
            &goal,
            format!("{graded:.0} ms against {plain:.0} ms, {:.2}x", graded / plain),
            graded <= most * plain,
        );
    }
}
