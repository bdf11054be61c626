//! The same program gets the same mark, on any run and with any toolchain.

use super::*;
use crate::programs::lacks;

/// Each prints something that would differ from run to run at home.
const UNSEEDED: [(&str, &str); 10] = [
    ("py", "import random\nprint(hash('a'), random.random(), random.Random().random(), id(object()))"),
    (
        "c",
        r#"#include <stdio.h>
             #include <stdlib.h>
             #include <time.h>
             int main(void) { volatile long unset[64], all = 0; for (int i = 0; i < 64; i++) all |= unset[i];
                              srand(time(0)); printf("%d %ld %p\n", rand() == 1804289383, all, (void *)&all); }"#,
    ),
    ("cpp", "#include <iostream>\n#include <random>\nint main() { std::cout << std::random_device()(); }"),
    (
        "java",
        r#"import java.util.*; public class Main { public static void main(String[] a) {
                List<Integer> all = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6, 7, 8)); Collections.shuffle(all);
                System.out.println(Set.copyOf(all) + " " + all + Math.random() + new Random().nextInt()); } }"#,
    ),
    ("rs", r#"fn main() { println!("{:?}", std::collections::HashSet::<u8>::from_iter(0..30)); }"#),
    ("js", "console.log(Math.random())"),
    ("cs", "using System; class P { static void Main() { Console.WriteLine(new Random().Next()); } }"),
    ("pas", "begin randomize; writeln('randomize ', RandSeed, ' ', random(1000000)) end."),
    ("php", "<?php echo rand(), ' ', str_shuffle('abcdefgh');"),
    ("go", "package main\nimport (\"fmt\"; \"math/rand\")\nfunc main() { fmt.Println(rand.Int()) }"),
];

#[test]
fn seeds_and_unset_variables_are_the_same_in_every_run() {
    if lacks("c cpp python java rust javascript csharp pascal php go") {
        return;
    }
    let desk = exercise(&[("1", "1", "x"), ("2", "2", "x")]);
    desk.run("problem add p --time-limit 5").status(0);
    for (extension, text) in UNSEEDED {
        desk.write(&format!("class/in_{extension}.{extension}"), text);
    }
    desk.write("class/named_like_the_module/random.py", "import random\nprint(random.random())");
    let outputs = |runs: Vec<String>| {
        let of_run =
            |run: &String| fields(&desk.run(&format!("show {run} --json")).json(), "case", "verdict given");
        Vec::from_iter(runs.iter().map(of_run))
    };
    let first = outputs(fields(&desk.json("grade class --suite p"), "run", "run"));
    for cases in &first {
        assert!(cases[0].starts_with("wrong_answer") && cases[0] == cases[1], "{cases:?}");
    }
    for start in ["wrong_answer 1 0 0x", "wrong_answer randomize 0 "] {
        assert!(first.iter().any(|cases| cases[0].starts_with(start)), "{first:?}");
    }
    desk.run("regrade --suite p --force").status(0);
    let newest = "SELECT CAST(max(id) AS TEXT) FROM runs WHERE submission IS NOT NULL GROUP BY submission ORDER BY submission";
    assert_eq!(outputs(desk.sql(newest)), first);
}

#[test]
fn a_seed_of_the_programs_own_is_kept_and_a_loop_of_rolls_still_ends() {
    if lacks("python java") {
        return;
    }
    let desk = exercise(&[("1", "42", "0.6394267984578837")]);
    desk.run("problem add p --time-limit 5").status(0);
    let rolls = r#"public class Main { public static void main(String[] a) {
                   while (new java.util.Random().nextInt(50) != 7) {} System.out.println("0.6394267984578837"); } }"#;
    let own_class = r#"class Random {} public class Main { public static void main(String[] a) {
                       new Random(); System.out.println("0.6394267984578837"); } }"#;
    let seeded = "import random\nrandom.seed(int(input()))\nprint(random.random())";
    check(
        &desk,
        "",
        &[("s101.py", seeded, FULL), ("s102.java", rolls, FULL), ("s103.java", own_class, FULL)],
    );
}

#[test]
fn a_result_that_still_varies_fails_and_says_so() {
    if lacks("go") {
        return;
    }
    let desk = exercise(&[("1", "4", "0 1 2 3")]);
    desk.run("problem add p").status(0);
    let program = |print: &str| {
        format!(
            "package main\nimport (\"fmt\"; \"sort\")\nfunc main() {{ m := map[int]bool{{0: true, 1: true, 2: true, 3: true}}
             var all []int; for k := range m {{ all = append(all, k) }}; {print}
             fmt.Println(all[0], all[1], all[2], all[3]) }}"
        )
    };
    let [unsorted, sorted] = ["_ = sort.Ints", "sort.Ints(all)"].map(program);
    check(&desk, "", &[("s101.go", &unsorted, "0 result-varies"), ("s102.go", &sorted, FULL)]);
}

#[test]
fn a_teacher_is_told_of_a_solution_that_varies_and_of_tests_that_a_constant_passes() {
    if lacks("python") {
        return;
    }
    let desk = exercise(&[("1", "a b c d e f g h", ""), ("2", "b a", ""), ("3", "c d", "")]);
    for varying in ["print(*set(input().split()))", "import random\nprint(random.random())"] {
        desk.write("solution.py", varying);
        desk.run("problem add p --solution solution.py").status(2).says("output differs between runs");
    }
    desk.run("grade solution.py --suite p").status(2).says("there is no problem named \"p\"");
    desk.write("solution.py", "print(len(input().split()))");
    desk.run("problem add p --solution solution.py")
        .status(0)
        .says("the same answer would score at least 66.67/100");
    desk.write("solution.py", "print(input())");
    let notes = desk.run("problem add p --solution solution.py").status(0).stderr;
    assert!(!notes.contains("the same answer"), "{notes}");
}

#[test]
fn programs_from_other_toolchains_and_machines_work_as_at_home() {
    if lacks("c rust python")
        || skip_unless(std::path::Path::new("/usr/share/zoneinfo/Asia").exists(), "tzdata")
    {
        return;
    }
    let desk = exercise(&[("1", "1", "9")]);
    desk.write("data/languages.yaml", "c:\n  compile_flags: -funsigned-char\n");
    desk.run("problem add p --time-limit 3").status(0);
    let in_tokyo = "import datetime, zoneinfo\nprint(datetime.datetime.fromtimestamp(0, zoneinfo.ZoneInfo('Asia/Tokyo')).hour)";
    check(
        &desk,
        "",
        &[
            (
                "s101.c",
                "#include <stdio.h>\nint main(void) { char c; while ((c = getchar()) != EOF) {} puts(\"9\"); }",
                FULL,
            ),
            (
                "s102.c",
                "#include <stdio.h>\nint main(void) { bool ok = true; printf(\"%d\\n\", 8 + ok); }",
                FULL,
            ),
            ("s103.c", "#include <stdio.h>\nmain() { printf(\"%d\\n\", abs(-9)); return 0; }", FULL),
            ("s104.rs", "fn main() { if let Some(n) = Some(9) && n > 0 { println!(\"{n}\"); } }", FULL),
            ("s105.py", in_tokyo, FULL),
        ],
    );
}

#[test]
fn doctor_says_when_it_passes_a_toolchain_over() {
    use std::os::unix::fs::PermissionsExt;
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    desk.write("broken/bin/gcc", "#!/bin/sh\necho 'no sysroot' >&2\nexit 1\n");
    std::fs::set_permissions(desk.path("broken/bin/gcc"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/bin:/bin", desk.path("broken/bin").display());
    let checks =
        fields(&Ran::of(desk.command("doctor --json").env("PATH", path)).json(), "check", "name ok detail");
    let of_c = checks.iter().find(|check| check.starts_with("c true")).unwrap();
    assert!(of_c.contains("was skipped") && of_c.contains("broken/bin/gcc"), "{of_c}");
}

#[test]
fn a_large_local_array_is_not_zeroed_on_every_call() {
    if lacks("c") {
        return;
    }
    let desk = exercise(&[("1", "1000000", "1000000")]);
    desk.run("problem add p --time-limit 2").status(0);
    // Zeroing it each time would write a terabyte.
    let in_c = r#"#include <stdio.h>
                  __attribute__((noinline)) int one(int at) { volatile char buffer[1 << 20]; buffer[at] = 1; return buffer[at]; }
                  int main(void) { int n, sum = 0; scanf("%d", &n); while (n--) sum += one(n % 9); printf("%d\n", sum); }"#;
    check(&desk, "", &[("s101.c", in_c, FULL)]);
}
