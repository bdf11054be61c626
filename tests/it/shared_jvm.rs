//! Java tests that share a JVM must get the results that each would get in a new one.
#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::Value;

use crate::harness::*;
use crate::programs::{lacks, small_suite};

/// A method that gives true only in a shared JVM, whose standard input is a socket and so cannot be opened by name.
const IS_SHARED: &str = r#"static boolean isShared() {
    try { new java.io.FileInputStream("/dev/stdin").close(); return false; } catch (java.io.IOException e) { return true; } }"#;

/// `body` finds the case's six numbers in `n`, and its answer in `word`.
fn program(members: &str, body: &str) -> String {
    format!(
        r#"import java.io.*; import java.util.*;
        public class Main {{ {IS_SHARED} {members}
            public static void main(String[] arguments) throws Exception {{
                Scanner in = new Scanner(System.in); long[] n = new long[6];
                for (int i = 0; i < 6; i++) n[i] = in.nextLong();
                String word = (n[2] + n[3] + n[4] + n[5]) % 2 == 1 ? "ROSE" : "SCARLET";
                {body}
            }}
        }}"#
    )
}

/// A suite `w` whose cases have 2, 3, 4… rows.
fn suite_of(cases: usize, flags: &str) -> Desk {
    let desk = Desk::new();
    desk.pipe(&format!("upload - --suite w {flags}"), numbered_cases(1, cases)).status(0);
    desk
}

/// Grades the programs as one class, and gives these fields of each program's cases.
fn graded(desk: &Desk, programs: &[String], flags: &str, names: &str) -> Vec<Vec<String>> {
    _ = std::fs::remove_dir_all(desk.path("class"));
    let first = 100 + desk.json("history --limit 0").len();
    for (at, source) in programs.iter().enumerate() {
        desk.write(&format!("class/s{}.java", first + at), source);
    }
    let lines = desk.json(&format!("grade class --suite w {flags}"));
    let cases_of =
        |run: &Value| Vec::from_iter(lines.iter().filter(|line| line["run"] == run["run"]).cloned());
    let runs = lines.iter().filter(|line| line["type"] == "run");
    runs.map(|run| fields(&cases_of(run), "case", names)).collect()
}

#[test]
fn nothing_carries_from_one_test_to_the_next_in_a_shared_jvm() {
    if lacks("java namespaces landlock") {
        return;
    }
    let members = "static int runs; enum Kind { ONLY; int uses; } static class Inner { static List<Long> seen = new ArrayList<>(); }";
    let is_clean = r#"if (!isShared() || runs++ + Kind.ONLY.uses++ + Inner.seen.size() > 0 || new File(".").list().length != 1) return;
           Inner.seen.add(n[0]);"#;
    let programs = [
        "System.out.println(word);",
        r#"new File("folder").mkdir(); new FileWriter("folder/left").close(); System.out.println(word);"#,
        r#"PrintWriter out = new PrintWriter("snapout.txt"); out.println(word); out.flush(); new FileReader("snapin.txt");"#,
        r#"System.out.println(word); System.setOut(new PrintStream("elsewhere")); System.setIn(null);"#,
        "System.out.println(word); System.out.close(); System.err.close(); in.close();",
        r#"System.out.println(word); try { System.exit(0); } finally { System.out.println("too late"); }"#,
        r#"if (in.hasNext()) return; System.err.print("unflushed"); System.out.print(word);"#,
    ]
    .map(|ending| program(members, &format!("{is_clean} {ending}")));
    let desk = suite_of(8, "--time-limit 20");
    for sandbox in ["namespaces", "landlock"] {
        let verdicts = graded(&desk, &programs, &format!("--sandbox {sandbox}"), "verdict");
        assert_eq!(verdicts, vec![["accepted"; 8]; programs.len()], "{sandbox}");
    }
}

#[test]
fn a_program_that_could_leave_or_notice_a_trace_gets_a_new_jvm_for_each_test() {
    if lacks("java") {
        return;
    }
    let uses = [
        ("", r#"System.setProperty("left", "yes");"#),
        ("", r#"System.getProperties().put("left", "yes");"#),
        ("", "Locale.setDefault(Locale.GERMANY);"),
        ("", "TimeZone.setDefault(null);"),
        ("", "new Thread(() -> {}).start();"),
        ("", "java.util.stream.IntStream.range(0, 9).parallel().sum();"),
        ("", "new java.util.Timer(true);"),
        ("", "Runtime.getRuntime().totalMemory();"),
        ("", "System.nanoTime();"),
        ("", "Math.random();"),
        ("", "Collections.shuffle(new ArrayList<>());"),
        ("", "word.intern();"),
        ("", r#"Integer.getInteger("left");"#),
        ("", r#"Integer.class.getDeclaredField("value");"#),
        ("", "java.util.function.Supplier<Long> clock = System::currentTimeMillis;"),
        ("", "new Throwable().getStackTrace();"),
        ("", "new FileOutputStream(FileDescriptor.out);"),
        ("static class Key {}", "new HashSet<Key>().add(new Key());"),
        ("static class Late { protected void finalize() {} }", "new Late();"),
        ("static class Worker extends Thread {}", "new Worker();"),
    ];
    let harmless = ("record Key(int x) {}", "new HashMap<Key, List<String>>().values().stream().count();");
    let telling = |(members, body)| {
        program(members, &format!(r#"{body} System.out.print(isShared() ? word : "NEW");"#))
    };
    let programs = Vec::from_iter([harmless].into_iter().chain(uses).map(telling));
    let given = graded(&suite_of(1, "--time-limit 20"), &programs, "", "given");
    assert_eq!(given[0], ["ROSE"]);
    for (given, used) in given[1..].iter().zip(uses) {
        assert_eq!(given, &["NEW"], "{used:?}");
    }
}

#[test]
fn output_status_stack_traces_and_limits_are_those_of_a_new_jvm() {
    if lacks("java") {
        return;
    }
    let down = "static int down(long n) { return n == 0 ? 0 : down(n - 1) + 1; }";
    // Each goes wrong only on the second case, so the tests before and after it do share a JVM.
    let faults = [
        ("", "throw new IllegalStateException(\"é\", new ArithmeticException());", "runtime_error"),
        (
            "static class Broken { static int x = 1 / Integer.parseInt(\"0\"); }",
            "Broken.x++;",
            "runtime_error",
        ),
        ("", "{ System.out.println(word); System.exit(3); }", "runtime_error"),
        ("", "{ System.out.println(word); System.exit(256); }", "accepted"),
        ("", "in.nextLong();", "runtime_error"),
        ("", "{ new PrintWriter(System.out).println(word); return; }", "no_answer"),
        ("", "{ for (char letter : word.toCharArray()) System.out.write(letter); return; }", ""),
        ("", "{ new Exception().printStackTrace(); word = \"é\"; }", "wrong_answer"),
        (down, "down(100_000);", "accepted"),
        (down, "down(1L << 40);", ""),
        ("", "word += new long[40_000_000].length;", "memory_limit"),
        ("static byte[] kept;", "kept = new byte[35 << 20];", "accepted"),
        ("", "for (int i = 0; i < 40; i++) System.out.print(word.repeat(20_000));", "output_limit"),
        ("static volatile long spun;", "while (spun++ < 100_000_000_000L) {}", "time_limit"),
    ];
    let versions = faults.iter().flat_map(|(members, fault, _)| {
        ["", "Thread.yield();"].map(|unshared| {
            program(members, &format!("{unshared} if (n[0] == 3) {fault}\nSystem.out.println(word);"))
        })
    });
    let desk = suite_of(3, "--time-limit 1 --memory-limit 64 --output-limit 1");
    let results = graded(&desk, &Vec::from_iter(versions), "", "verdict given message");
    for (pair, (_, fault, verdict)) in results.chunks(2).zip(faults) {
        assert_eq!(pair[0], pair[1], "{fault}");
        assert!(pair[0][1].starts_with(verdict) && pair[0][2].starts_with("accepted"), "{fault}: {pair:?}");
    }
}

#[test]
fn equal_objects_with_no_hash_code_are_as_distinct_as_in_a_new_jvm() {
    if lacks("java") {
        return;
    }
    let members = "static class Point { public boolean equals(Object other) { return true; } }";
    let programs = [
        "new LinkedHashSet<>(List.of(new Point(), new Point())).size() == 1",
        "List.of(new Point(), new Point()).stream().distinct().count() == 1",
        "new char[1].toString().equals(new char[1].toString())",
    ]
    .map(|are_the_same| program(members, &format!(r#"System.out.print({are_the_same} ? word : "TWO");"#)));
    assert_eq!(graded(&suite_of(2, "--time-limit 20"), &programs, "", "given"), [["TWO"; 2]; 3]);
}

#[test]
fn a_program_that_needs_most_of_a_limit_never_passes_in_a_shared_jvm() {
    if lacks("java") {
        return;
    }
    let desk = small_suite("--time-limit 20 --memory-limit 256");
    let hungry = |mib: usize| {
        let fill = format!("byte[] room = new byte[{mib} << 20]; Arrays.fill(room, (byte) 1);");
        program("", &format!(r#"{fill} System.out.print(isShared() ? word : "NEW");"#))
    };
    assert_eq!(graded(&desk, &[hungry(1), hungry(170)], "", "given"), [["ROSE", "SCARLET"], ["NEW", "NEW"]]);
}

#[test]
fn a_program_that_prompts_shares_a_jvm_too() {
    if lacks("java") {
        return;
    }
    let desk = Desk::new();
    desk.write("p/statement.md", "Add two numbers.");
    for (name, input, answer) in [("sample/1", "1\n2\n", "3"), ("1", "5\n6\n", "11"), ("2", "7\n1\n", "8")] {
        desk.write(&format!("p/{name}.in"), input).write(&format!("p/{name}.ans"), answer);
    }
    desk.run("problem add p --time-limit 20").status(0);
    let asks = format!(
        r#"public class Main {{ {IS_SHARED} public static void main(String[] a) {{ var in = new java.util.Scanner(System.in);
           System.out.print("First: "); int x = in.nextInt(); System.out.print("Second: "); int y = in.nextInt();
           System.out.println(isShared() ? x + y : -1); }} }}"#
    );
    let lines = desk.write("s101.java", asks).json("grade s101.java --suite p");
    assert_eq!(fields(&lines, "run", "verdict"), ["accepted"]);
}

#[test]
fn the_running_compiler_says_what_javac_says_and_remembers_no_earlier_program() {
    if lacks("java") {
        return;
    }
    let desk = small_suite("--time-limit 20");
    let daemon = desk.serve();
    let grade = |student: &str, source: &str| {
        let ran = daemon.run(
            desk.write("Main.java", source),
            &format!("grade Main.java --suite w --json --student {student}"),
        );
        fields(&ran.json(), "run", "verdict message").concat()
    };
    let calls_a_helper = program("", "System.out.print(Helper.same(word));");
    let helper = "class Helper { static String same(String text) { return text; } }";
    assert!(grade("s101", &format!("{calls_a_helper}\n{helper}")).starts_with("accepted"));
    for (student, source) in [("s102", calls_a_helper), ("s103", program("", "int é = \"1\"; long x = 1 +;"))]
    {
        let message = grade(student, &source);
        let mut javac = Command::new("javac");
        javac.args(["-J-Dfile.encoding=UTF-8", "-encoding", "UTF-8", "Main.java"]).env("LC_ALL", "C.UTF-8");
        let plain = Ran::of(javac.current_dir(desk.path(""))).status(1).stderr;
        assert_eq!(message.trim_end(), format!("compile_error {}", plain.trim_end()));
    }
}
