//! Prompts count neither for a program nor against it.

use super::*;
use crate::programs::lacks;
use crate::visitor::Visitor;

/// It doubles each number, until a 0.
const DOUBLING: [(&str, &str, &str); 3] =
    [("sample/1", "2\n0\n", "4\n"), ("1", "1\n5\n7\n0\n", "2\n10\n14\n"), ("2", "30\n4\n0\n", "60\n8\n")];

/// `ASK` stands for the prompt.
const DOUBLERS: [(&str, &str); 10] = [
    (
        "c",
        r#"#include <stdio.h>
             int main(void) { for (int n; printf("ASK"), scanf("%d", &n) == 1 && n;) printf("%d\n", 2 * n); }"#,
    ),
    (
        "cpp",
        r#"#include <iostream>
               int main() { for (int n; std::cout << "ASK", std::cin >> n && n;) std::cout << 2 * n << "\n"; }"#,
    ),
    ("py", "while n := int(input('ASK')):\n    print(2 * n)"),
    (
        "java",
        r#"public class Main { public static void main(String[] a) { for (;;) { System.out.print("ASK");
                int n = new java.util.Scanner(System.in).nextInt(); if (n == 0) break; System.out.println(2 * n); } } }"#,
    ),
    (
        "rs",
        r#"use std::io::*;
              fn main() { loop { print!("ASK"); stdout().flush().unwrap(); let mut s = String::new();
              stdin().read_line(&mut s).unwrap(); let n: i32 = s.trim().parse().unwrap(); if n == 0 { break } println!("{}", 2 * n); } }"#,
    ),
    (
        "js",
        r#"const keys = require("readline/promises").createInterface({ input: process.stdin, output: process.stdout });
              (async () => { for (let n; (n = +(await keys.question("ASK"))); ) console.log(2 * n); keys.close(); })();"#,
    ),
    (
        "cs",
        r#"using System; class P { static void Main() { for (;;) { Console.Write("ASK");
              int n = int.Parse(Console.ReadLine()); if (n == 0) break; Console.WriteLine(2 * n); } } }"#,
    ),
    (
        "pas",
        "var n: integer; begin repeat write('ASK'); readln(n); if n <> 0 then writeln(2 * n) until n = 0 end.",
    ),
    ("php", r#"<?php for (;;) { echo "ASK"; $n = (int) fgets(STDIN); if (!$n) break; echo 2 * $n, "\n"; }"#),
    (
        "go",
        "package main\nimport \"fmt\"\nfunc main() { for { fmt.Print(\"ASK\"); var n int; fmt.Scan(&n); if n == 0 { break }; fmt.Println(2 * n) } }",
    ),
];

#[test]
fn a_prompt_counts_in_no_language_on_its_own_line_or_beside_the_input() {
    if lacks("c cpp python java rust javascript csharp pascal php go") {
        return;
    }
    let desk = exercise(&DOUBLING);
    desk.run("problem add p --time-limit 5").status(0);
    let mut class = Vec::new();
    for (extension, text) in DOUBLERS {
        class.push((format!("beside_{extension}.{extension}"), text.replace("ASK", "Your number: ")));
        if ["c", "py", "java", "pas"].contains(&extension) {
            let own_line = if extension == "pas" { "Next one'#10'" } else { "Next one\\n" };
            class.push((format!("above_{extension}.{extension}"), text.replace("ASK", own_line)));
        }
    }
    check(&desk, "", &Vec::from_iter(class.iter().map(|(name, text)| (&**name, &**text, FULL))));
}

#[test]
fn prompts_are_told_apart_under_landlock_and_on_long_inputs() {
    if lacks("c python landlock") {
        return;
    }
    let many = "7\n".repeat(BEYOND_SINGLE_LINES);
    let long_line = "7 ".repeat(5000);
    let desk = exercise(&[("1", &many, "42000\n"), ("2", &long_line, "35000\n")]);
    desk.run("problem add p --time-limit 5").status(0);
    let in_c = r#"#include <stdio.h>
                  int main(void) { int n, sum = 0; while (printf("More? "), scanf("%d", &n) == 1) sum += n; printf("%d\n", sum); }"#;
    let in_python = "import sys\nprint('Numbers, please')\nprint(sum(map(int, sys.stdin.read().split())))";
    check(&desk, "--sandbox landlock", &[("s101.c", in_c, FULL), ("s102.py", in_python, FULL)]);
}

#[test]
fn a_program_may_prompt_for_each_number_of_one_line() {
    if lacks("c java") {
        return;
    }
    let desk = exercise(&[("1", "2 3", "6"), ("2", "10 7", "70")]);
    desk.run("problem add p --time-limit 5").status(0);
    let in_c = r#"#include <stdio.h>
                  int main(void) { int a, b; printf("Width: "); scanf("%d", &a); printf("Height: "); scanf("%d", &b);
                                   printf("%d\n", a * b); }"#;
    let in_java = r#"public class Main { public static void main(String[] x) { java.util.Scanner in = new java.util.Scanner(System.in);
                     System.out.println("Width"); int a = in.nextInt(); System.out.println("Height");
                     System.out.println(a * in.nextInt()); } }"#;
    check(&desk, "", &[("s101.c", in_c, FULL), ("s102.java", in_java, FULL)]);
}

/// More lines than are typed one at a time.
const BEYOND_SINGLE_LINES: usize = 6000;

#[test]
fn guesses_around_the_reads_earn_no_more_than_one_guess() {
    if lacks("python") {
        return;
    }
    let tests = [("1", "2", "prime"), ("2", "4", "not prime"), ("3", "5", "prime"), ("4", "9", "not prime")];
    let desk = exercise(&tests);
    desk.run("problem add p").status(0);
    let by_its_input =
        "import sys\nseekable = sys.stdin.seekable()\ninput()\nprint('prime' if seekable else 'not prime')";
    check(
        &desk,
        "",
        &[
            ("s101.py", "input('not ')\nprint('prime')", "50 -"),
            ("s102.py", "print('prime')\ninput()\nprint('not prime')", "50 -"),
            ("s103.py", "input()\nprint('prime')\ntry: input()\nexcept EOFError: print('not prime')", "50 -"),
            ("s104.py", by_its_input, "50 -"),
            ("s105.py", "print('prime\\nnot prime')\ninput()", "0 -"),
        ],
    );
    let desk = exercise(&[("1", "2", "even"), ("2", "3", "odd")]);
    desk.run("problem add p --check contains").status(0);
    check(
        &desk,
        "",
        &[
            ("s101.py", "input('Is it odd or even? ')\nprint('No idea')", "0 -"),
            ("s102.py", "n = int(input('Number: '))\nprint(n, 'is', ['even', 'odd'][n % 2] + '.')", FULL),
        ],
    );
}

const GREETERS: [(&str, &str, &str); 4] = [
    ("s101.py", "print(f'Hello, {input(\"Name? \")}!')", FULL),
    ("s102.py", "print('Welcome.\\nWho are you?')\nprint(f'Hello, {input()}!')", FULL),
    ("s103.py", "print(f'Hello, {input()}!')", FULL),
    ("s104.py", "print(f'hello, {input(\"Name? \")}!')", "0 -"),
];

#[test]
fn the_teachers_own_prompts_are_no_part_of_the_answer_and_the_statement_shows_them() {
    if lacks("python") {
        return;
    }
    let from_a_solution = [("sample/1", "Ada", ""), ("1", "Bo", "")];
    let from_answers = [("sample/1", "Ada", "Name? Hello, Ada!"), ("1", "Bo", "Name? Hello, Bo!")];
    for (tests, flags) in [(from_a_solution, "--solution solution.py"), (from_answers, "")] {
        let desk = exercise(&tests);
        desk.write("solution.py", GREETERS[0].1);
        desk.run(&format!("problem add p {flags}")).status(0).says("need only be \"Hello, Ada!\"");
        desk.run("statement p").prints("Name? Ada\nHello, Ada!").prints("Prompts are not checked");
        check(&desk, "", &GREETERS);
        desk.run("assignment create hw --suite p").status(0);
        let daemon = desk.serve();
        let student = Visitor::signed_in(&daemon, &desk.token("--student s101"));
        student.get("/task?assignment=hw").shows("Name? <kbd>Ada\n</kbd>Hello, Ada!");
    }
}

#[test]
fn where_prompts_are_compared_the_hint_comes_only_if_they_are_the_cause() {
    if lacks("c python") {
        return;
    }
    let desk = exercise(&[("sample/1", "4", "8"), ("1", "7", "14")]);
    let added = desk.json("problem add p --prompts compare");
    assert_eq!(fields(&added, "problem", "check prompts"), ["lines compare"]);
    let in_c = r#"#include <stdio.h>
                  int main(void) { int n; printf("n: "); scanf("%d", &n); printf("%d\n", 2 * n); }"#;
    let class = [
        ("s101.py", "print(2 * int(input('n: ')))", "0 extra-output"),
        ("s102.py", "print(3 * int(input('n: ')))", "0 -"),
        ("s103.c", in_c, "0 extra-output"),
    ];
    check(&desk, "", &class);
    desk.write("p/2.in", "1").write("p/2.ans", "2");
    assert_eq!(fields(&desk.json("problem add p"), "problem", "prompts"), ["compare"]);
    assert_eq!(fields(&desk.json("problem add p --reset prompts"), "problem", "prompts"), ["ignore"]);
    assert_eq!(fields(&desk.json("problem add p --check exact"), "problem", "prompts"), ["compare"]);
}

#[test]
fn asking_for_a_key_at_the_end_is_the_same_mistake_in_every_language() {
    if lacks("python pascal csharp") {
        return;
    }
    let programs = [
        ("s101.py", "print(2 * int(input('n? ')))\ninput('Press Enter to close')"),
        (
            "s102.pas",
            "var n: integer; begin write('n? '); readln(n); writeln(2 * n); writeln('Press Enter'); readln end.",
        ),
        (
            "s103.cs",
            r#"using System; class P { static void Main() { Console.WriteLine(2 * int.Parse(Console.ReadLine()));
                       Console.Write("Press any key"); Console.ReadKey(); } }"#,
        ),
    ];
    for (flags, result) in [("", "0 last-input"), ("--lenient", FULL)] {
        let desk = exercise(&[("sample/1", "4", "8"), ("1", "7", "14")]);
        desk.run(&format!("problem add p --time-limit 5 {flags}")).status(0);
        check(&desk, "", &programs.map(|(name, text)| (name, text, result)));
    }
}

#[test]
fn a_print_that_is_indented_into_the_loop_is_no_prompt() {
    if lacks("python") {
        return;
    }
    let desk = exercise(&[("1", "2\n3\n4", "7"), ("2", "3\n1\n1\n8", "10")]);
    desk.run("problem add p").status(0);
    let adds = "total = 0\nfor i in range(int(input())):\n    total += int(input(f'{i + 1}. '))\n";
    let [right, wrong] = ["", "    "].map(|indent| format!("{adds}{indent}print(total)"));
    check(&desk, "", &[("s101.py", &right, FULL), ("s102.py", &wrong, "0 -")]);
}

#[test]
fn prompts_may_follow_a_long_list_that_has_none() {
    if lacks("c") {
        return;
    }
    let desk =
        exercise(&[("1", &format!("{}\n{}", "5 ".repeat(60), "100\n".repeat(50)), &"400\n".repeat(50))]);
    desk.run("problem add p --time-limit 5").status(0);
    let in_c = r#"#include <stdio.h>
                  int main(void) { int n, sum = 0; for (int i = 0; i < 60; i++) scanf("%d", &n), sum += n;
                                   for (int i = 0; i < 50; i++) printf("Add? "), scanf("%d", &n), printf("%d\n", sum + n); }"#;
    check(&desk, "", &[("s101.c", in_c, FULL)]);
}

#[test]
fn a_samples_verdict_does_not_depend_on_the_hidden_tests() {
    if lacks("python") {
        return;
    }
    let desk = exercise(&[("sample/1", "2", "prime"), ("1", "4", "not prime")]);
    desk.run("problem add p").status(0);
    let runs = check(&desk, "", &[("s101.py", "input('not ')\nprint('prime')", FULL)]);
    let shown = desk.json(&format!("show {}", said(&runs, "s101", "run")));
    assert_eq!(fields(&shown, "case", "verdict"), ["accepted", "accepted"]);
}
