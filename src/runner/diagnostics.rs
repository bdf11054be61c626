//! Finds the lines of a program that a compiler's errors or a crash report point at. No verdict depends on this.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::seeding::JAVA_LAUNCHER_FILE;
use crate::model::SourceFile;
use crate::model::paths::base_of;

/// One slip can set off hundreds more.
const MOST: usize = 10;

/// How C#, Pascal, Go, PHP and Node give an error: first their compilers, and then their crashes.
const PATTERNS: [&str; 8] = [
    r"(?m)^(?<file>[^\s(]+\.(?:cs|pas|pp|dpr|lpr))\((?<line>\d+)[,\d]*\):? (?:error CS\d+|Error|Fatal): (?<text>.*)",
    r"(?m)^\./(?<file>\S+\.go):(?<line>\d+):(?:\d+:)? (?<text>.*)",
    r"(?m)(?:Parse|Fatal) error: +(?<text>.*?) in \S*?(?<file>[^\s/]+\.php)(?::| on line )(?<line>\d+)",
    r"(?m)(?<file>[^\s/]+\.[cm]?js):(?<line>\d+)\n(?:.*\n){1,4}?(?<text>\w*Error\b.*)",
    r"(?m)^panic: (?<text>.*)\n(?s:.*?)^main\..*\n\s*\S*?(?<file>[^\s/]+\.go):(?<line>\d+)",
    r"(?m)UNHANDLED EXCEPTION: (?<text>.*)\n(?s:.*?)(?<file>[^\s/]+\.cs):(?<line>\d+)",
    r"(?m)^(?<text>Runtime error \d+)(?s:.*?)line (?<line>\d+) of (?<file>\S+)",
    r"(?m)^(?<text>E\w+: .*)\n(?s:.*?)line (?<line>\d+) of (?<file>\S+)",
];

/// An error at one line of one of the program's own files.
#[derive(Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// As it was compiled. A program's only file is compiled as `main`, whatever its student calls it.
    pub file: String,
    /// From 1.
    pub line: usize,
    pub text: String,
}

impl Diagnostic {
    /// `None` unless `path` is one of the program's own. The system's files have whole paths, and the judge's are hidden.
    fn new(path: &str, line: &str, text: &str) -> Option<Self> {
        let file = path.rsplit_once("/program/").map_or(path, |(_, own)| own).trim_start_matches("./");
        let (_, extension) = file.rsplit_once('.')?;
        let is_own = !file.starts_with(['/', '.', '<'])
            && !file.starts_with("library/")
            && file != JAVA_LAUNCHER_FILE.0
            && extension.starts_with(char::is_alphanumeric);
        is_own.then_some(Self { file: file.into(), line: line.parse().ok()?, text: text.into() })
    }

    /// For a place such as `main.c:3:12`.
    fn at(place: &str, text: &str) -> Option<Self> {
        let mut pieces = place.trim().split(':');
        Self::new(pieces.next()?, pieces.next()?, text)
    }
}

pub fn find(words: &str) -> Vec<Diagnostic> {
    let lines: Vec<&str> = words.lines().collect();
    let at = |at: usize| {
        let before = at.checked_sub(1).map_or("", |at| lines[at]);
        let after = lines.get(at + 1).unwrap_or(&"");
        gcc_or_javac(lines[at]).or_else(|| rustc(before, lines[at])).or_else(|| rust_panic(lines[at], after))
    };
    let found: Vec<Diagnostic> = (0..lines.len()).filter_map(at).take(MOST).collect();
    if !found.is_empty() {
        return found;
    }
    python(&lines).or_else(|| java_exception(&lines)).map_or_else(|| by_pattern(words), |found| vec![found])
}

fn by_pattern(words: &str) -> Vec<Diagnostic> {
    static COMPILED: LazyLock<Vec<Regex>> =
        LazyLock::new(|| PATTERNS.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect());
    let matches = COMPILED.iter().flat_map(|pattern| pattern.captures_iter(words));
    let found =
        matches.filter_map(|found| Diagnostic::new(&found["file"], &found["line"], found["text"].trim()));
    // Free Pascal ends with a count of the errors, at the last line.
    found.filter(|error| !error.text.starts_with("There were ")).take(MOST).collect()
}

/// The file and line of the program's own code that a crash or a warning points at. A file that `is_alone` is
/// compiled under another name.
pub fn crash_site<'a>(
    words: &str,
    is_alone: bool,
    files: &'a [SourceFile],
) -> Option<(&'a SourceFile, usize)> {
    static PLACE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"line (?<before>\d+) of (?<after>\S+)|(?<file>[^\s"(/]+\.\w+)(?:", line |:| on line )(?<line>\d+)"#).ok()
    });
    let own_place = |found: regex_lite::Captures| {
        let name = base_of(found.name("file").or(found.name("after"))?.as_str());
        let line = found.name("line").or(found.name("before"))?.as_str().parse().ok()?;
        let is_named_so = |file: &&SourceFile| match is_alone {
            true => name.starts_with("main."),
            false => base_of(&file.file_name).to_lowercase().ends_with(&name.to_lowercase()),
        };
        Some((files.iter().find(is_named_so)?, line))
    };
    let mut places = PLACE.as_ref()?.captures_iter(words).filter_map(own_place);
    // Python lists the innermost call last, and the other languages first.
    let place = if words.contains("File \"") { places.last() } else { places.next() };
    let in_java = || java_exception(&Vec::from_iter(words.lines())).filter(|_| is_alone);
    place.or_else(|| Some((files.first()?, in_java()?.line)))
}

/// The one line of a compiler's words that says most. A linker's last says only that it failed.
pub fn first_error(words: &str) -> String {
    let is_an_error = |line: &&str| {
        let names_a_fault = line.to_lowercase().contains("error") || line.contains("undefined reference");
        names_a_fault && !line.starts_with(' ') && !line.contains("warning: ")
    };
    // Go heads its errors with the package's name, and Free Pascal calls the gravest only fatal.
    let said = || words.lines().filter(|line| !line.starts_with("# "));
    let line =
        said().find(|line| is_an_error(line) || line.contains(") Fatal: ")).or(said().next()).unwrap_or("");
    line.find("undefined reference").map_or(line, |at| &line[at..]).into()
}

fn gcc_or_javac(line: &str) -> Option<Diagnostic> {
    let (place, text) = line.split_once(": error: ").or_else(|| line.split_once(": fatal error: "))?;
    Diagnostic::at(place, text)
}

fn rustc(before: &str, line: &str) -> Option<Diagnostic> {
    let (_, text) = before.strip_prefix("error")?.split_once(": ")?;
    Diagnostic::at(line.trim_start().strip_prefix("--> ")?, text)
}

fn rust_panic(line: &str, after: &str) -> Option<Diagnostic> {
    Diagnostic::at(line.split_once(" panicked at ")?.1, after)
}

/// The innermost call in the program's own files, with the error that ends the traceback.
fn python(lines: &[&str]) -> Option<Diagnostic> {
    let text = *lines.iter().rfind(|line| !line.trim().is_empty())?;
    // A fault in the indentation is told in one line.
    if let Some((cause, place)) = text.strip_prefix("Sorry: ").and_then(|text| text.rsplit_once(" (")) {
        let (file, line) = place.trim_end_matches(')').split_once(", line ")?;
        return Diagnostic::new(file, line, cause);
    }
    let in_traceback = |line: &&str| {
        let (file, rest) = line.trim_start().strip_prefix("File \"")?.split_once("\", line ")?;
        Diagnostic::new(file, rest.split(',').next()?, text)
    };
    lines.iter().rev().find_map(in_traceback)
}

/// The library's own calls are written with their module and a slash.
fn java_exception(lines: &[&str]) -> Option<Diagnostic> {
    let (_, text) =
        lines.iter().find_map(|line| line.strip_prefix("Exception in thread ")?.split_once("\" "))?;
    let own_call = |line: &&str| {
        let call = line.trim_start().strip_prefix("at ").filter(|call| !call.contains('/'))?;
        Diagnostic::at(call.split_once('(')?.1.trim_end_matches(')'), text)
    };
    lines.iter().find_map(own_call)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(words: &str, expected: &[(usize, &str)]) {
        let found = find(words);
        assert_eq!(Vec::from_iter(found.iter().map(|error| (error.line, &*error.text))), expected);
    }

    #[test]
    fn only_errors_in_the_programs_own_file_are_found() {
        check(
            "main.cpp:2:5: warning: unused\n/usr/include/x.h:9:1: error: inside\nmain.cpp:4:1: error: expected ';'",
            &[(4, "expected ';'")],
        );
        check(
            "main.c:(.text+0x5): undefined reference to `f'\ncollect2: error: ld returned 1 exit status",
            &[],
        );
        check("", &[]);
    }

    #[test]
    fn each_school_language_points_at_its_line() {
        for (words, text) in [
            ("main.cs(3,9): error CS1525: Unexpected symbol `;'", "Unexpected symbol `;'"),
            (
                "main.pas(3,1) Error: Identifier not found\nmain.pas(4) Fatal: There were 1 errors",
                "Identifier not found",
            ),
            ("# command-line-arguments\n./main.go:3:1: undefined: x", "undefined: x"),
            ("Parse error: syntax error in main.php on line 3", "syntax error"),
            ("Fatal error: Uncaught Error: no in main.php:3\nStack trace:", "Uncaught Error: no"),
            ("main.js:3\nnull.a;\n     ^\n\nTypeError: no\n    at Object", "TypeError: no"),
            ("panic: no\n\ngoroutine 1 [running]:\nmain.main()\n\tmain.go:3 +0x1d", "no"),
            ("[ERROR] FATAL UNHANDLED EXCEPTION: No\n  at P.Main () [0x0] in main.cs:3 ", "No"),
            ("Runtime error 200 at $01\n  $01  main,  line 3 of main.pas", "Runtime error 200"),
            ("An unhandled exception\nERangeError: no\n  $01  main,  line 3 of main.pas", "ERangeError: no"),
        ] {
            check(words, &[(3, text)]);
        }
    }

    #[test]
    fn an_error_in_a_program_of_several_files_names_its_file() {
        for (words, file) in [
            ("In file included from ./main.c:1:\n./lib/stack.h:3:1: error: unknown type", "lib/stack.h"),
            ("./Solver.java:3: error: ';' expected", "Solver.java"),
            (
                "Exception in thread \"main\" X\n\tat Solver.f(Solver.java:3)\n\tat Main.main(Main.java:9)",
                "Solver.java",
            ),
            (
                "  File \"./game.py\", line 1, in <module>\n  File \"/a/program/dice.py\", line 3\nSyntaxError: no",
                "dice.py",
            ),
            ("Sorry: IndentationError: unexpected indent (game.py, line 3)", "game.py"),
            ("error[E0425]: no\n --> ./dice.rs:3:5", "dice.rs"),
            ("./Dice.cs(3,9): error CS1525: no", "Dice.cs"),
            ("panic: no\n\ngoroutine 1 [running]:\nmain.roll()\n\t/a/program/dice.go:3 +0x1d", "dice.go"),
            ("/a/program/dice.js:3\nnull.a;\n     ^\n\nTypeError: no\n", "dice.js"),
        ] {
            assert_eq!(
                Vec::from_iter(find(words).iter().map(|error| (&*error.file, error.line))),
                [(file, 3)]
            );
        }
    }

    #[test]
    fn a_traceback_points_at_the_programs_innermost_call() {
        let frames = "  File \"../program/main.py\", line 9, in <module>\n  File \"../program/main.py\", line 4, in f\n  \
                      File \"/usr/lib/python3/fractions.py\", line 70, in g\nZeroDivisionError: Fraction(1, 0)\n";
        check(frames, &[(4, "ZeroDivisionError: Fraction(1, 0)")]);
    }
}
