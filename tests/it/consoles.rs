//! Talking to a program: `try --interactive`, the requests that the page makes, and consoles on a worker.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::harness::*;
use crate::pages::class;
use crate::programs::{lacks, small_suite};
use crate::visitor::{Visitor, WebConsole};
use crate::workers::{as_documented, start_worker};

const ECHO: &str = "while True:\n    print('got', input('? '))\n";

/// A `try --interactive --json` that is still running.
struct Talk {
    process: Process,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Talk {
    fn start(command: &mut Command) -> Self {
        let mut process =
            Process(command.args(["--interactive", "--json"]).stdin(Stdio::piped()).spawn().unwrap());
        let lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
        Self { process, lines }
    }

    /// Gives all that is printed until the program waits or ends, and the line that says which.
    fn listen(&mut self) -> (String, Value) {
        let mut printed = String::new();
        for line in self.lines.by_ref() {
            let line: Value = serde_json::from_str(&line.unwrap()).unwrap();
            match line["type"].as_str().unwrap() {
                "output" | "errors" => printed += line["text"].as_str().unwrap(),
                "typed" => {}
                _ => return (printed, line),
            }
        }
        (printed, Value::Null)
    }

    /// A runtime may seem to wait for input while it starts, so this listens until the prompt has come.
    #[track_caller]
    fn until_it_asks(&mut self, prompt: &str) -> String {
        let mut all = String::new();
        while !all.ends_with(prompt) {
            let (printed, last) = self.listen();
            all += &printed;
            assert_eq!(last["type"], "waiting", "after {all:?}: {last}");
        }
        all
    }

    fn until_it_ends(&mut self) -> (String, Value) {
        let mut all = String::new();
        loop {
            let (printed, last) = self.listen();
            all += &printed;
            if last["type"] != "waiting" {
                return (all, last);
            }
        }
    }

    fn say(&mut self, line: &str) {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{line}").unwrap();
    }
}

/// Each prints a random number and a prompt, and then doubles the number that it is given. None flushes a prompt that
/// it would not have to flush in a terminal.
const PROGRAMS: [(&str, &str, &str); 10] = [
    ("python", "main.py", "import random\nprint(random.randrange(10**9))\nprint(2 * int(input('n? ')))"),
    (
        "c",
        "main.c",
        "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/time.h>\nint main(void) { struct timeval now; int n;
         gettimeofday(&now, 0); srand(now.tv_usec); printf(\"%d\\nn? \", rand()); scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }",
    ),
    (
        "cpp",
        "main.cpp",
        "#include <iostream>\n#include <random>\nint main() { std::random_device dice; int n;
         std::cout << dice() << \"\\nn? \"; std::cin >> n; std::cout << 2 * n << \"\\n\"; }",
    ),
    (
        "java",
        "Main.java",
        "import java.util.*;\nclass Main { public static void main(String[] a) { System.out.print(new Random().nextInt() + \"\\nn? \");
         System.out.println(2 * new Scanner(System.in).nextInt()); } }",
    ),
    (
        "rust",
        "main.rs",
        "use std::hash::{BuildHasher, RandomState};\nuse std::io::Write;\nfn main() { print!(\"{}\\nn? \", RandomState::new().hash_one(1));
         std::io::stdout().flush().unwrap(); let mut line = String::new(); std::io::stdin().read_line(&mut line).unwrap();
         println!(\"{}\", 2 * line.trim().parse::<i32>().unwrap()); }",
    ),
    (
        "javascript",
        "main.js",
        "const io = require('readline').createInterface({ input: process.stdin, output: process.stdout });
         console.log(Math.random()); io.question('n? ', (n) => { console.log(String(2 * n)); io.close(); });",
    ),
    (
        "csharp",
        "main.cs",
        "using System; class P { static void Main() { Console.Write(new Random().Next() + \"\\nn? \");
         Console.WriteLine(2 * int.Parse(Console.ReadLine())); } }",
    ),
    (
        "pascal",
        "main.pas",
        "uses sysutils; var n: integer;\nbegin randomize; writeln(random(1000000), ' ', gettickcount64); write('n? '); readln(n); writeln(2 * n) end.",
    ),
    ("php", "main.php", "<?php echo rand(), \"\\nn? \"; echo 2 * (int) fgets(STDIN), \"\\n\";"),
    (
        "go",
        "main.go",
        "package main\nimport (\"fmt\"; \"math/rand\"; \"time\")\nfunc main() { var n int; rand.Seed(time.Now().UnixNano())
         fmt.Print(rand.Int(), \"\\nn? \"); fmt.Scan(&n); fmt.Println(2 * n) }",
    ),
];

#[test]
fn in_every_language_the_prompt_comes_before_the_answer_and_random_numbers_are_fresh() {
    let desk = small_suite("");
    let daemon = Daemon::start(&mut desk.command("serve --listen 127.0.0.1:0 --max console-idle-seconds=60"));
    for (_, file, source) in PROGRAMS.into_iter().filter(|(language, ..)| !lacks(language)) {
        desk.write(file, source);
        let [first, second] = [(); 2].map(|()| {
            let mut talk = Talk::start(&mut daemon.command(&desk, &format!("try {file} --suite w")));
            let opening = talk.until_it_asks("n? ");
            talk.say("21");
            assert_eq!(talk.until_it_ends(), ("42\n".into(), json!({"type": "console"})), "{file}");
            opening
        });
        assert_ne!(first, second, "{file}");
    }
}

#[test]
fn a_console_is_sandboxed_in_either_way_and_its_text_cannot_control_the_terminal() {
    if lacks("python c") {
        return;
    }
    let desk = small_suite("");
    desk.write("secret.txt", "SECRET");
    let path = desk.path("secret.txt");
    desk.write("main.py", format!("print('\\x1b[2J', input())\nprint(open({path:?}).read())"));
    desk.write("sum.c", "#include <stdio.h>\nint main(void) { int n, all = 0; while (scanf(\"%d\", &n) == 1) all += n; printf(\"%d\", all); }");
    for sandbox in ["", "--sandbox landlock"] {
        let ran = desk.pipe(&format!("try main.py --suite w --interactive {sandbox}"), "é\r\n").status(0);
        assert_eq!(ran.stdout, "\\u{1b}[2J é\n");
        ran.says("line 2").says("runtime_error");
        let ran = desk.pipe(&format!("try sum.c --suite w --interactive {sandbox}"), "1 2\n3").status(0);
        assert_eq!(ran.stdout, "6");
    }
}

#[test]
fn a_console_ends_at_each_of_its_limits_and_says_which() {
    if lacks("python") {
        return;
    }
    let desk = small_suite("--memory-limit 64");
    let limits = "--max console-idle-seconds=2 --max console-bytes=1000";
    let ending = |source: &str| {
        desk.write("main.py", source);
        let (printed, ending) =
            Talk::start(&mut desk.command(&format!("try main.py --suite w {limits}"))).until_it_ends();
        (printed, fields(&[ending], "console", "verdict stopped message").concat())
    };
    let (printed, too_much) = ending("for i in range(10**7): print(i)");
    assert!(printed.starts_with("0\n1\n") && (900..=1000).contains(&printed.len()), "{printed}");
    assert_eq!(too_much, "output_limit - printed more than 1000 B");
    assert_eq!(
        ending("input()").1,
        "- true the program was stopped, because nothing was typed or printed for 2 seconds"
    );
    let hoards_after_a_rest =
        "import time\ntime.sleep(0.5)\nall = [b'x' * 2**20 for _ in range(200)]\ntime.sleep(1)";
    assert_eq!(ending(hoards_after_a_rest).1, "memory_limit - needed more than 64 MiB of memory");
    assert!(ending("print(").1.starts_with("compile_error - "));
    desk.write("main.py", "import sys\nsys.stdin.read()");
    desk.pipe(&format!("try main.py --suite w --interactive {limits}"), "x".repeat(1000))
        .refuses("console-bytes=1000");
}

#[test]
fn run_starts_the_students_own_main_with_the_data_files_and_without_the_rules() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.write("p/statement.md", "Write twice.")
        .write("p/files/a.txt", "data")
        .write("p/calls.txt", "twice(2) == 4");
    desk.write("p/twice.py", "def twice(n):\n    for _ in [1]:\n        return 2 * n\n");
    desk.run("problem add p --require loop").status(0);
    desk.write(
        "mine.py",
        "def twice(n):\n    return 2 * n\nprint(twice(int(input())), open('a.txt').read())",
    );
    assert_eq!(desk.pipe("try mine.py --suite p --interactive", "4\n").status(0).stdout, "8 data\n");
}

#[test]
fn programs_that_wait_or_compute_in_consoles_leave_the_only_core_to_a_submission() {
    if lacks("python") {
        return;
    }
    let desk = small_suite("");
    let daemon = Daemon::start(&mut desk.command("serve --listen 127.0.0.1:0 --jobs 1 --max consoles=4"));
    desk.write("echo.py", ECHO).write("busy.py", "input('? ')\nwhile True: pass");
    let start = |file: &str| Talk::start(&mut daemon.command(&desk, &format!("try {file} --suite w")));
    let mut talks = ["echo.py", "echo.py", "busy.py", "busy.py"].map(start);
    talks.iter_mut().for_each(|talk| _ = talk.until_it_asks("? "));
    daemon.run(&desk, "try echo.py --suite w --interactive").refuses("consoles=4");
    talks[2..].iter_mut().for_each(|talk| talk.say(""));
    desk.write("s1.py", format!("{}print(word)", crate::programs::PYTHON_SOLVES));
    daemon.run(&desk, "grade s1.py --suite w").status(0).prints("accepted");
    // The busy programs have not used up their CPU time, since they still have their places.
    daemon.run(&desk, "try echo.py --suite w --interactive").refuses("consoles=4");
    talks[0].say("still here");
    assert_eq!(talks[0].until_it_asks("? "), "got still here\n? ");

    // Ending the command stops its program, and frees its place.
    drop(talks);
    eventually(|| daemon.run(&desk, "try echo.py --suite w --interactive").code == Some(0));
}

#[test]
fn a_crash_in_a_console_is_explained_in_plain_words() {
    if lacks("python") {
        return;
    }
    let desk = small_suite("");
    for (source, hint) in [
        ("open('scores.txt')", "wrong-file"),
        ("import maths", "missing-module"),
        ("import tkinter\ntkinter.Tk()", "no-window"),
        ("class Box:\n    def _init_(self):\n        self.total = 0\nBox().total", "init-name"),
        ("def down(n):\n    down(n - 1)\ndown(3)", "deep-recursion"),
    ] {
        desk.write("main.py", source);
        let (printed, ending) = Talk::start(&mut desk.command("try main.py --suite w")).until_it_ends();
        assert_eq!(ending["hint"]["id"], hint, "{printed}");
    }
}

#[test]
fn when_the_consoles_together_hold_too_much_memory_the_largest_is_stopped() {
    if lacks("python") {
        return;
    }
    let desk = small_suite("");
    let daemon =
        Daemon::start(&mut desk.command("serve --listen 127.0.0.1:0 --max console-memory-bytes=160MiB"));
    desk.write("hoard.py", format!("held = b'x' * (int(input('? ')) << 20)\n{ECHO}"));
    let [mut large, mut small] = ["100", "60"].map(|mib| {
        let mut talk = Talk::start(&mut daemon.command(&desk, "try hoard.py --suite w"));
        talk.until_it_asks("? ");
        talk.say(mib);
        talk.until_it_asks("? ");
        talk
    });
    assert!(large.until_it_ends().1["message"].as_str().unwrap().contains("console-memory-bytes"));
    small.say("on");
    assert_eq!(small.until_it_asks("? "), "got on\n? ");
}

#[test]
fn a_page_may_repeat_any_request_and_reaches_only_its_own_students_latest_console() {
    if lacks("python") {
        return;
    }
    let (desk, codes) = class("");
    let daemon = Daemon::start(&mut desk.command("serve --listen 127.0.0.1:0 --max consoles=1"));
    let [own, classmate] = [0, 1].map(|place| Visitor::signed_in(&daemon, &codes[place]));
    let mut first = WebConsole::open(&own, "a", ECHO);
    first.read_until("? ");
    let seen = first.seen;
    for (earlier, lines) in [(0, &["a"][..]), (0, &["a"]), (0, &["a", "b"]), (2, &["c"])] {
        first.send(json!({"earlier": earlier, "lines": lines})).is(204);
    }
    first.send(json!({"earlier": 9, "lines": ["lost"]})).is(400);
    let answer_is_lost = own.get(&format!("{}&seen={seen}", first.address)).is(200);
    answer_is_lost.shows(r#"{"kind":"typed","text":"a"}"#);
    assert_eq!(first.read_until("got c\n? "), "a\ngot a\n? b\ngot b\n? c\ngot c\n? ");

    classmate.get(&first.address).is(404).hides("got");
    classmate.send("POST", &first.address, "text/plain", br#"{"stop": true}"#).is(404);
    classmate
        .post("/task?assignment=a", &[("file_name", "main.py"), ("source", ECHO), ("do", "run")])
        .is(429);
    let mut second = WebConsole::open(&own, "a", "print(input('next? '))");
    second.read_until("next? ");
    own.get(&first.address).is(404);
    second.send(json!({"stop": true})).is(204);
    second.read_until("You stopped the program");
    assert!(desk.sql("SELECT student FROM submissions").is_empty());
}

#[test]
fn a_worker_with_the_least_rights_runs_consoles_and_replays_and_its_death_ends_them_clearly() {
    let desk = small_suite("");
    if lacks("python") {
        return;
    }
    let Some((_nats, [as_daemon, as_worker])) = as_documented(&desk) else { return };
    let daemon =
        Daemon::start(&mut desk.command(&format!("serve --listen 127.0.0.1:0 --jobs 0 {as_daemon}")));
    let mut worker = start_worker(&desk, "w1", &format!("--jobs 1 --languages python {as_worker}"));
    eventually(|| fields(&desk.json("queue"), "worker", "state") == ["ready"]);
    desk.write("echo.py", ECHO)
        .write("lines.txt", String::from_iter((0..500).map(|line| format!("{line}\n"))));
    let mut talks = [(); 3].map(|()| Talk::start(&mut daemon.command(&desk, "try echo.py --suite w")));
    for (place, talk) in talks.iter_mut().enumerate() {
        talk.until_it_asks("? ");
        talk.say(&place.to_string());
        assert_eq!(talk.until_it_asks("? "), format!("got {place}\n? "));
    }
    let mut piped = daemon.command(&desk, "try echo.py --suite w --interactive");
    let ran =
        Ran::of(piped.stdin(std::fs::File::open(desk.path("lines.txt")).unwrap())).status(0).says("EOFError");
    assert_eq!(ran.stdout, String::from_iter((0..500).map(|line| format!("? got {line}\n"))) + "? ");
    let traced =
        daemon.run(&desk, "try echo.py --suite w --input files/2.in --trace --json").status(0).json();
    assert_eq!(fields(&traced, "step", "line"), ["1", "2", "1", "2"]);

    // Another worker must not start the programs again, and type the old lines into them.
    let _other = start_worker(&desk, "w2", &format!("--jobs 1 --languages python {as_worker}"));
    worker.end("KILL");
    for talk in &mut talks {
        assert_eq!(talk.listen(), (String::new(), Value::Null));
        let mut said = String::new();
        std::io::Read::read_to_string(talk.process.0.stderr.as_mut().unwrap(), &mut said).unwrap();
        assert!(said.contains("the computer that was running your program has stopped"), "{said}");
    }
}
