//! Right programs on a beginner's exercise, with and without prompts.

use crate::harness::*;
use crate::measure::{medians, not_measured, target, timed};
use crate::students::{LAST_RELEASE, released_binary, serve};

const TESTS: usize = 20;
const ROUNDS: usize = 21;

/// Medians of the same work differ by about this much.
const NOISE: f64 = 1.05;

/// Each adds three numbers. `ASK` stands for its prompt.
const PROGRAMS: [(&str, &str); 3] = [
    ("py", "print(sum(int(input('ASK')) for _ in range(3)))"),
    ("c", "#include <stdio.h>\nint main(void) { int sum = 0, n; for (int i = 0; i < 3; i++) { printf(\"ASK\"); scanf(\"%d\", &n); sum += n; } printf(\"%d\\n\", sum); }"),
    ("java", "public class Main { public static void main(String[] a) { java.util.Scanner in = new java.util.Scanner(System.in); int sum = 0;
              for (int i = 0; i < 3; i++) { System.out.print(\"ASK\"); sum += in.nextInt(); } System.out.println(sum); } }"),
];

fn with_the_exercise(desk: Desk) -> (Desk, Daemon) {
    for test in 0..TESTS {
        let name = if test == 0 { "sample/1".into() } else { test.to_string() };
        desk.write(&format!("sum/{name}.in"), format!("{test}\n20\n300\n"));
        desk.write(&format!("sum/{name}.ans"), (test + 320).to_string());
    }
    desk.run("problem add sum --time-limit 3").status(0);
    let daemon = serve(&desk, "");
    (desk, daemon)
}

pub fn right_programs() {
    let goal = "no slower than the last release";
    let Some(released) = released_binary(LAST_RELEASE) else {
        return not_measured(goal, "it could not be built");
    };
    let [now, before] = [Desk::new(), Desk::with_binary(released)].map(with_the_exercise);
    // Both daemons try their compilers first.
    std::thread::sleep(std::time::Duration::from_secs(40));
    let mut students = 100..;
    for (extension, text) in PROGRAMS {
        let mut grade = |(desk, daemon): &(Desk, Daemon), prompt: &str| {
            let file = format!("s{}.{extension}", students.next().unwrap());
            desk.write(&file, text.replace("ASK", prompt));
            let (ran, seconds) = timed(|| daemon.run(desk, &format!("grade {file} --suite sum --json")));
            assert_eq!(fields(&ran.json(), "run", "verdict"), ["accepted"]);
            1000.0 * seconds
        };
        let [old, plain, prompted] =
            medians(ROUNDS, || [grade(&before, ""), grade(&now, ""), grade(&now, "Number: ")]);
        let figure =
            |new: f64, old: f64| format!(".{extension}: {new:.0} ms against {old:.0} ms, {:.2}x", new / old);
        target(goal, figure(plain, old), plain <= NOISE * old);
        target("with prompts, twice the time", figure(prompted, plain), prompted <= 2.0 * plain);
    }
}
