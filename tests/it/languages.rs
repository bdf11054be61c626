//! The languages that schools teach, with their real toolchains, in both sandboxes.
#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::harness::*;
use crate::programs::{PYTHON_SOLVES, lacks};

/// Programs in one language. Each is `frame`, which leaves a case's answer in `word`, with `{}` filled in.
struct Programs {
    /// As `doctor` has it.
    name: &'static str,
    extension: &'static str,
    packages: &'static str,
    frame: &'static str,
    answers: &'static str,
    loops: &'static str,
    /// Keeps 1,000 MB, a piece at a time.
    hoards: &'static str,
    /// Asks for more at once than any machine has.
    overreaches: &'static str,
    /// Holds 60 MB, drops ten times that, recurses deeply, and answers in the output file.
    works_hard: &'static str,
    /// With what its message must say.
    crashes: [&'static str; 2],
    /// With what the compiler must say.
    does_not_compile: [&'static str; 2],
}

const JAVASCRIPT: Programs = Programs {
    name: "javascript",
    extension: "js",
    packages: "nodejs",
    frame: "const fs = require('fs'), n = fs.readFileSync('/dev/stdin', 'utf8').trim().split(/\\s+/).map(Number);
            const word = (n[2] + n[3] + n[4] + n[5]) % 2 ? 'ROSE' : 'SCARLET';\n{}",
    answers: "console.log(word);",
    loops: "for (let i = 0; i < 1e12; i++);",
    hoards: "const all = []; for (let i = 0; i < 125; i++) all.push(new Array(1e6).fill(i));",
    overreaches: "new Array(2 ** 26).fill(1);",
    works_hard: "const all = []; for (let i = 0; i < 70; i++) all[i % 7] = new Array(1e6).fill(i);
                 const down = (d) => (d ? down(d - 1) + 1 : 0); down(1e5); fs.writeFileSync('snapout.txt', word);",
    crashes: ["null.length;", "TypeError: Cannot read properties of null"],
    does_not_compile: ["let = = 1;", "SyntaxError"],
};

const CSHARP: Programs = Programs {
    name: "csharp",
    extension: "cs",
    packages: "mono-mcs",
    frame: "using System; using System.Linq; class Play { static int Down(int d) => d == 0 ? 0 : Down(d - 1) + 1;
            static void Main() { var word = Console.ReadLine().Split().Skip(2).Sum(long.Parse) % 2 == 1 ? \"ROSE\" : \"SCARLET\";\n{} } }",
    answers: "Console.WriteLine(word); Console.ReadKey();",
    loops: "for (long i = 0; i < 1e12; i++) { }",
    hoards: "var all = new byte[125][]; for (int i = 0; i < 125; i++) Array.Fill(all[i] = new byte[8000000], (byte)1);",
    overreaches: "Console.WriteLine(new long[2000000, 2000000].Length);",
    works_hard: "var all = new byte[7][]; for (int i = 0; i < 70; i++) all[i % 7] = new byte[8000000]; Down(100000);
                 System.IO.File.WriteAllText(\"snapout.txt\", word);",
    crashes: ["Console.WriteLine(word[9]);", "IndexOutOfRangeException"],
    does_not_compile: ["int x = ;", "error CS1525"],
};

const PASCAL: Programs = Programs {
    name: "pascal",
    extension: "pas",
    packages: "fp-compiler",
    frame: "program Play; var a, b, c, d, i: int64; word: string; all: array[0..124] of array of byte; f: text;
            function down(d: longint): longint; begin if d = 0 then down := 0 else down := down(d - 1) + 1 end; begin read(a, a, a, b, c, d); if odd(a + b + c + d) then word := 'ROSE' else word := 'SCARLET';\n{} end.",
    answers: "writeln(word); readln",
    loops: "for i := 0 to 1000000000000 do a := a xor i; writeln(a)",
    hoards: "for i := 0 to 124 do setlength(all[i], 8000000)",
    overreaches: "setlength(all[0], 1000000000000000)",
    works_hard: "for i := 0 to 69 do begin all[i mod 7] := nil; setlength(all[i mod 7], 8000000) end; down(100000);
                 assign(f, 'snapout.txt'); rewrite(f); writeln(f, word); close(f)",
    crashes: ["writeln(a div (length(word) div 9))", "Runtime error 200"],
    does_not_compile: ["nothing := 1", "Identifier not found"],
};

const PHP: Programs = Programs {
    name: "php",
    extension: "php",
    packages: "php-cli",
    frame:
        "<?php function down($d) { return $d ? down($d - 1) + 1 : 0; } $n = explode(' ', trim(fgets(STDIN)));
            $word = ctype_digit($n[0]) && array_sum(array_slice($n, 2)) % 2 ? 'ROSE' : 'SCARLET';\n{}",
    answers: "echo $word, $unset;",
    loops: "for ($i = 0; $i < 1e12; $i++);",
    hoards: "for ($i = 0; $i < 125; $i++) $all[] = str_repeat('x', 8000000);",
    overreaches: "echo str_repeat('x', 10 ** 15);",
    works_hard: "for ($i = 0; $i < 70; $i++) $all[$i % 7] = str_repeat('x', 8000000); down(100000);
                 file_put_contents('snapout.txt', $word);",
    crashes: ["echo intdiv(1, 0);", "DivisionByZeroError"],
    does_not_compile: ["echo = 1;", "syntax error"],
};

const GO: Programs = Programs {
    name: "go",
    extension: "go",
    packages: "golang-go",
    frame: "package main; import (\"bytes\"; \"fmt\"; \"os\"); var all [125][]byte; var _, _ = bytes.Repeat, os.Exit; func down(d int) int { if d == 0 { return 0 }; return down(d-1) + 1 }
            func main() { var a, b, c, d int; fmt.Scan(&a, &a, &a, &b, &c, &d); word := \"SCARLET\"; if (a+b+c+d)%2 == 1 { word = \"ROSE\" }; _ = word\n{} }",
    answers: "fmt.Println(word)",
    loops: "for i := 0; i < 1e12; i++ { a ^= i }",
    hoards: "for i := range all { all[i] = bytes.Repeat([]byte{1}, 8000000) }",
    overreaches: "all[0] = make([]byte, 1<<46)",
    works_hard: "for i := 0; i < 70; i++ { all[i%7] = bytes.Repeat([]byte{1}, 8000000) }; down(100000)
                 os.WriteFile(\"snapout.txt\", []byte(word), 0600)",
    crashes: ["fmt.Println(word[a+9])", "index out of range"],
    does_not_compile: ["nothing()", "undefined: nothing"],
};

const PYPY: Programs = Programs {
    name: "pypy",
    extension: "py",
    packages: "pypy3",
    frame: "import __pypy__, sys; n = list(map(int, input().split()))\nword = 'ROSE' if sum(n[2:]) % 2 else 'SCARLET'\n{}",
    answers: "print(word)",
    loops: "for i in range(10 ** 12): pass",
    hoards: "all = [[i] * 10 ** 6 for i in range(125)]",
    overreaches: "print(len('x' * 10 ** 15))",
    works_hard: "all = {}\nfor i in range(70): all[i % 7] = [i] * 10 ** 6\nsys.setrecursionlimit(10 ** 6)\n\
                 down = lambda d: d and down(d - 1) + 1\ndown(20000)\nopen('snapout.txt', 'w').write(word)",
    crashes: ["print(1 // 0)", "ZeroDivisionError"],
    does_not_compile: ["x = = 1", "SyntaxError"],
};

impl Programs {
    fn write(&self, desk: &Desk, student: &str, body: &str) {
        desk.write(&format!("class/{student}.{}", self.extension), self.frame.replace("{}", body));
    }

    /// With the suites `w`, and `hurried`, which has a short time limit. Each has one ROSE case.
    fn desk(&self) -> Desk {
        let desk = Desk::new();
        let python = if self.name == "pypy" { "--python pypy" } else { "" };
        desk.write("files/1.in", ROSE_CASE);
        desk.run(&format!("upload files --suite w --memory-limit 128 --time-limit 10 {python}")).status(0);
        desk.run(&format!("upload files --suite hurried --time-limit 0.3 {python}")).status(0);
        desk
    }
}

/// The student's verdict, and all that they are told with it.
fn outcome(lines: &[Value], student: &str) -> (String, String) {
    let run = lines.iter().find(|line| line["type"] == "run" && line["student"] == student).unwrap();
    let said =
        lines.iter().filter(|line| line["run"] == run["run"]).filter_map(|line| line["message"].as_str());
    (run["verdict"].as_str().unwrap().into(), Vec::from_iter(said).join("\n"))
}

fn check_verdicts(programs: &Programs) {
    if lacks(&format!("{} namespaces landlock", programs.name)) {
        return;
    }
    let Programs { answers, hoards, overreaches, works_hard, crashes, does_not_compile, .. } = *programs;
    let wrong = answers.replace("$word", "1").replace("word", "1");
    let class = [
        ("right", answers, "accepted", ""),
        ("wrong", &wrong, "wrong_answer", ""),
        ("hoards", hoards, "memory_limit", "128 MiB"),
        ("overreaches", overreaches, "memory_limit", "128 MiB"),
        ("works", works_hard, "accepted", ""),
        ("crashes", crashes[0], "runtime_error", crashes[1]),
        ("broken", does_not_compile[0], "compile_error", does_not_compile[1]),
    ];
    for sandbox in ["namespaces", "landlock"] {
        let desk = programs.desk();
        class.iter().for_each(|(student, body, ..)| programs.write(&desk, student, body));
        let lines = desk.json(&format!("grade class --suite w --sandbox {sandbox}"));
        for (student, _, verdict, words) in class {
            let (found, said) = outcome(&lines, student);
            assert!(found == verdict && said.contains(words), "{student} in {sandbox}: {found}: {said}");
        }
        programs.write(&desk, "loops", programs.loops);
        let looped = format!("grade class/loops.{} --suite hurried --sandbox {sandbox}", programs.extension);
        assert_eq!(outcome(&desk.json(&looped), "loops").0, "time_limit");
    }
}

#[test]
fn javascript_gets_true_verdicts() {
    check_verdicts(&JAVASCRIPT);
}

#[test]
fn csharp_gets_true_verdicts() {
    check_verdicts(&CSHARP);
}

#[test]
fn pascal_gets_true_verdicts() {
    check_verdicts(&PASCAL);
}

#[test]
fn php_gets_true_verdicts() {
    check_verdicts(&PHP);
}

#[test]
fn go_gets_true_verdicts() {
    check_verdicts(&GO);
}

#[test]
fn pypy_gets_true_verdicts() {
    check_verdicts(&PYPY);
}

#[test]
fn without_its_toolchain_work_is_pending_with_the_command_that_installs_it() {
    if lacks("sandbox") {
        return;
    }
    let desk = PYPY.desk();
    let all = [JAVASCRIPT, CSHARP, PASCAL, PHP, GO, PYPY];
    all.iter().for_each(|programs| programs.write(&desk, programs.name, programs.answers));
    let lines =
        Ran::of(desk.command("grade class --suite w --json").env("PATH", "/nowhere")).status(1).json();
    for Programs { name, packages, .. } in all {
        let (verdict, said) = outcome(&lines, name);
        assert!(
            verdict == "judge_error" && said.contains(&format!("`sudo apt install {packages}`")),
            "{said}"
        );
    }
    assert_eq!(desk.run("gradebook --suite w").stdout.matches("pending").count(), 6);
}

#[test]
fn programs_as_schools_write_them_get_their_marks_or_a_true_hint() {
    if lacks("javascript csharp pascal php go") {
        return;
    }
    let desk = GO.desk();
    let class = [
        (
            "module.js",
            "import { createInterface } from 'node:readline';
          for await (const line of createInterface({ input: process.stdin })) console.log('ROSE');",
            "accepted -",
        ),
        ("hasty.js", "console.log(' '.repeat(4e6) + 'ROSE'); process.exit(0);", "accepted -"),
        ("parts/play.js", "require('fs').readFileSync(0); console.log(require('./lib/rule'));", "accepted -"),
        ("parts/lib/rule.js", "module.exports = 'ROSE';", ""),
        (
            "beside.js",
            "process.memoryUsage(); require('fs').writeFileSync(__dirname + '/snapout.txt', 'ROSE');",
            "accepted -",
        ),
        ("library.js", "require('prompt-sync')();", "runtime_error missing-module"),
        ("device.php", "<?php echo file_get_contents('/dev/stdin') ? 'ROSE' : '';", "accepted -"),
        (
            "typed.php",
            "<?php file_put_contents(__DIR__ . '/snapout.txt', readline() ? 'ROSE' : '');",
            "accepted -",
        ),
        ("library2.go", "package snap\nfunc main() {}", "compile_error no-main"),
        (
            "local.cs",
            "using System; class P { static void Main() { int F(int a) { return a; } } }",
            "compile_error newer-csharp",
        ),
        ("page.js", "alert(prompt('Input?'));", "runtime_error browser-script"),
        (
            "delphi.dpr",
            "program P; {$APPTYPE CONSOLE} {$R *.res} uses System.SysUtils;
          begin if SizeOf(Integer) = 4 then WriteLn('ROSE') end.",
            "accepted -",
        ),
        ("result.pas", "function F: string; begin Result := 'ROSE' end; begin WriteLn(F) end.", "accepted -"),
        ("units/Play.PAS", "uses rule; begin ReadLn; WriteLn(Answer) end.", "accepted -"),
        ("units/lib/Rule.pas", "unit Rule; interface const Answer = 'ROSE'; implementation end.", ""),
        ("screen.pas", "uses crt; begin clrscr; writeln('ROSE') end.", "accepted -"),
        (
            "project/Program.cs",
            "class P { static void Main() { System.Console.Write(Rule.Word); } }",
            "accepted -",
        ),
        ("project/Model/Rule.cs", "class Rule { public const string Word = \"ROSE\"; }", ""),
        ("modern.cs", "Console.WriteLine(\"ROSE\");", "compile_error newer-csharp"),
        ("untagged.php", "echo fgets(STDIN);", "wrong_answer no-php-tag"),
        ("package/main.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Println(word) }", "accepted -"),
        ("package/rule.go", "package main\nconst word = \"ROSE\"", ""),
        ("unused.go", "package main\nimport \"os\"\nfunc main() {}", "compile_error unused-name"),
    ];
    class.iter().for_each(|(path, text, _)| _ = desk.write(&format!("class/{path}"), text));
    let mut found = fields(&desk.json("grade class --suite w"), "run", "student verdict hint/id");
    let named = |(path, _, outcome): &(&str, &str, &str)| {
        format!("{} {outcome}", path.split(['.', '/']).next().unwrap())
    };
    let mut wanted = Vec::from_iter(class.iter().filter(|(.., outcome)| !outcome.is_empty()).map(named));
    found.sort();
    wanted.sort();
    assert_eq!(found, wanted);
}

#[test]
fn an_assignment_takes_only_the_languages_that_it_names() {
    if lacks("python pypy php") {
        return;
    }
    let desk = PYPY.desk();
    desk.run("assignment create a --suite w --languages cobol")
        .refuses("expected a language such as c, cpp, python");
    let set = desk.json("assignment create a --suite w --attempts 1 --languages py,C++,python");
    assert_eq!(fields(&set, "assignment", "languages"), [r#"["python","cpp"]"#]);
    let statement = desk.run("statement --assignment a").status(0).prints("Python is run by PyPy").stdout;
    let rows = statement.lines().filter_map(|line| line.split_once(" | `.")).map(|(title, _)| title);
    assert_eq!(Vec::from_iter(rows), ["| C++17 or C++20", "| Python 3 (PyPy)"]);

    PHP.write(&desk, "s1", PHP.answers);
    desk.write("class/s2.py", format!("{PYTHON_SOLVES}print(word)"));
    let cause = "s1.php is in PHP, but a takes only Python 3 or C++";
    let token = desk.token("--student s1");
    for command in ["grade", "try"] {
        let line = format!("{command} class/s1.php --assignment a");
        Ran::of(desk.command(&line).env("SNAPJUDGE_TOKEN", &token)).refuses(cause);
    }
    let imported = desk.run("grade class --assignment a").status(1);
    assert!(format!("{}{}", imported.stdout, imported.stderr).contains(cause));
    let marks =
        || fields(&desk.run("gradebook --assignment a --json").json(), "mark", "student status score");
    assert_eq!(marks(), ["s1 ungraded -", "s2 graded 100"]);

    // Work that was taken stands, and work that was refused has used no attempt.
    desk.run("assignment edit a --languages php").status(0);
    desk.run("grade class --assignment a").status(0);
    assert_eq!(marks(), ["s1 graded 100", "s2 graded 100"]);
    assert_eq!(fields(&desk.json("assignment edit a --languages any"), "assignment", "languages"), ["-"]);
}
