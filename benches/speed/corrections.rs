//! A regrade after one test of fifty is corrected, against the class's first grading.

use crate::harness::*;
use crate::measure::{medians, once_idle, target, timed};
use crate::students::serve;

const TESTS: usize = 50;
const STUDENTS: usize = 8;

/// A program that names one of the usual clocks is repeated on each test, which would flatter the ratio.
const WORK_IN_C: &str = "struct rusage used;
    do getrusage(RUSAGE_SELF, &used); while (used.ru_utime.tv_usec + used.ru_stime.tv_usec < 50000);";

/// Each doubles a number after 50 ms of work, but is wrong if the number is `BAD`.
const PROGRAMS: [(&str, &str); 4] = [
    (
        "py",
        "import time\nn = int(input())\nend = time.process_time() + 0.05\nwhile time.process_time() < end: pass\nprint(2 * n + (n == BAD))",
    ),
    (
        "c",
        "#include <stdio.h>\n#include <sys/resource.h>\nint main(void) { int n; scanf(\"%d\", &n);
           WORK printf(\"%d\\n\", 2 * n + (n == BAD)); }",
    ),
    (
        "cpp",
        "#include <bits/stdc++.h>\n#include <sys/resource.h>\nint main() { int n; std::cin >> n;
             WORK std::cout << 2 * n + (n == BAD) << std::endl; }",
    ),
    (
        "java",
        "public class Main { public static void main(String[] a) { long end = new java.util.Date().getTime() + 50;
              int n = new java.util.Scanner(System.in).nextInt(); while (new java.util.Date().getTime() < end) {}
              System.out.println(2 * n + (n == BAD ? 1 : 0)); } }",
    ),
];

pub fn one_test_of_fifty() {
    let desk = Desk::new();
    for test in 1..=TESTS {
        desk.write(&format!("p/{test}.in"), test.to_string())
            .write(&format!("p/{test}.ans"), (2 * test).to_string());
    }
    let daemon = once_idle(&desk, serve(&desk, ""));
    let run = |line: String| daemon.run(&desk, &line).status(0);
    let mut names = (0..).map(|number| format!("p{number}"));
    for (extension, text) in PROGRAMS {
        for student in 0..STUDENTS {
            // A quarter of the class fails a test by a mistake of their own.
            let bad = if student % 4 == 0 { student + 1 } else { TESTS + 1 + student };
            desk.write(
                &format!("{extension}/s{}.{extension}", 101 + student),
                text.replace("BAD", &bad.to_string()).replace("WORK", WORK_IN_C),
            );
        }
        let mut name = String::new();
        let marks =
            |name: &str| fields(&run(format!("gradebook --suite {name} --json")).json(), "mark", "score");
        let [first, again] = medians(3, || {
            name = names.next().unwrap();
            desk.write("p/25.ans", "51");
            run(format!("problem add p --name {name} --time-limit 2"));
            let (_, first) = timed(|| run(format!("grade {extension} --suite {name}")));
            desk.write("p/25.ans", "50");
            run(format!("problem add p --name {name}"));
            let (_, again) = timed(|| run(format!("regrade --suite {name}")));
            assert_eq!(marks(&name), ["98", "100", "100", "100"].repeat(STUDENTS / 4));
            [first, again]
        });
        let quick = marks(&name);
        run(format!("regrade --suite {name} --force"));
        assert_eq!(marks(&name), quick);
        let figure = format!("{again:.2} s against {first:.2} s, 1/{:.1}", first / again);
        target(&format!(".{extension}: an eighth of the first grading's time"), figure, 8.0 * again <= first);
    }
}
