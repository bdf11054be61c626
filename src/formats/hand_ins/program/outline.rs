//! What one source file does, declares and uses, as far as its words show.

use std::collections::HashSet;

use super::python_modules::{self, Import};
use crate::model::LanguageId;
use crate::runner::languages::{JAVA, PYTHON, RUST};
use crate::runner::lexer::{self, is_name};

/// Words that take input, and the beginnings or endings of those that give output, in any of the languages.
const READS: &str = "input raw_input fileinput stdin open read read_text readline loadtxt cin scanf scanf_s fscanf \
                     fgets gets getchar getline fread ifstream fopen freopen Scanner BufferedReader FileReader \
                     StreamTokenizer DataInputStream readAllLines readString readln read_to_string";
const WRITES: [&str; 9] =
    ["print", "write", "put", "cout", "stdout", "ofstream", "printf", "puts", "savetxt"];

const TEST_KITS: &str = "unittest pytest junit testng gtest TEST TEST_F TEST_CASE";
const BUILD_KITS: &str = "setuptools distutils";

/// What IDEs put in a new project, in lower case and without punctuation.
const GREETINGS: [&str; 3] = ["helloworld", "helloandwelcome", "printhi"];

/// The facts about one file.
pub struct Outline {
    /// It has `main`, or in Python a statement that does something.
    pub starts: bool,
    /// What it does on starting is not done when another file uses it.
    pub starts_only_alone: bool,
    pub calls_main: bool,
    pub reads: bool,
    pub writes: bool,
    pub uses_a_test_kit: bool,
    pub starts_programs: bool,
    /// It is an IDE's first program, which reads nothing.
    pub greets: bool,
    /// A build script, or a scrap that cannot run.
    pub is_boilerplate: bool,
    /// Its functions in C and C++, or its types in Java.
    pub defines: HashSet<String>,
    pub names: HashSet<String>,
    pub imports: Vec<Import>,
    /// The modules that it declares in Rust.
    pub modules: Vec<String>,
    /// Its code without layout, comments or strings.
    pub shape: String,
}

impl Outline {
    pub fn of(text: &str, language: LanguageId) -> Self {
        let code = lexer::code(text, language);
        let tokens = lexer::tokens(&code);
        let names: HashSet<String> =
            tokens.iter().filter(|token| is_name(token)).map(|name| (*name).into()).collect();
        let has_any = |words: &str| words.split(' ').any(|word| names.contains(word));
        let has = |run: &[&str]| tokens.windows(run.len()).any(|window| window == run);
        let is_python = language == PYTHON;

        let defines = match language {
            PYTHON | RUST => HashSet::new(),
            JAVA => types(&tokens),
            _ => functions(&code),
        };
        let reads = has_any(READS) || has(&["System", ".", "in"]);
        let starts = match language {
            PYTHON => {
                python_modules::statements(&code).iter().any(|statement| python_modules::acts(statement))
            }
            JAVA => has(&["void", "main", "("]),
            RUST => has(&["fn", "main", "("]),
            _ => ["main", "_tmain", "wmain"].iter().any(|name| defines.contains(*name)),
        };
        let letters =
            || text.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase();
        let only_greets =
            !reads && text.len() < 2000 && GREETINGS.iter().any(|greeting| letters().contains(greeting));
        let builds = has_any(BUILD_KITS) || (language == RUST && text.contains("\"cargo:"));
        Self {
            starts,
            starts_only_alone: !is_python || names.contains("__name__"),
            calls_main: has(&[".", "main", "("])
                || (is_python && names.contains("main") && !has(&["def", "main"])),
            reads,
            writes: names
                .iter()
                .any(|name| WRITES.iter().any(|word| name.starts_with(word) || name.ends_with(word))),
            uses_a_test_kit: has_any(TEST_KITS),
            starts_programs: has_any("subprocess ProcessBuilder popen"),
            greets: only_greets,
            is_boilerplate: builds || (is_python && !reads && is_a_scrap(&tokens)),
            imports: if is_python { python_modules::imports(&code) } else { Vec::new() },
            modules: tokens
                .windows(3)
                .filter(|run| run[0] == "mod" && run[2] == ";")
                .map(|run| run[1].into())
                .collect(),
            shape: tokens.iter().copied().filter(|token| *token != "\"").collect(),
            defines,
            names,
        }
    }
}

/// As `print(n)` is: it uses a variable, and sets none.
fn is_a_scrap(tokens: &[&str]) -> bool {
    let binds = tokens.iter().any(|token| ["=", "import", "def", "class", "for", "lambda"].contains(token));
    let is_a_variable = |run: &[&str]| {
        let is_a_value =
            run[1].starts_with(|c: char| c.is_ascii_digit()) || ["True", "False", "None"].contains(&run[1]);
        run[0] == "(" && is_name(run[1]) && !is_a_value && [")", ",", "["].contains(&run[2])
    };
    !binds && tokens.windows(3).any(is_a_variable)
}

/// Those that a Java file declares, at any depth.
fn types(tokens: &[&str]) -> HashSet<String> {
    let declares =
        |run: &&[&str]| ["class", "interface", "enum", "record"].contains(&run[0]) && is_name(run[1]);
    tokens.windows(2).filter(declares).map(|run| run[1].into()).collect()
}

/// Those that have their bodies in a C or C++ file, outside any class.
fn functions(code: &str) -> HashSet<String> {
    let without_directives: String =
        code.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('#')).collect();
    let (mut functions, mut depth) = (HashSet::new(), 0usize);
    // The tokens since the last declaration ended.
    let mut head: Vec<&str> = Vec::new();
    for token in lexer::tokens(&without_directives) {
        match token {
            "{" if depth == 0 && (head.contains(&"namespace") || head == ["extern", "\"", "\""]) => {
                head.clear()
            }
            "{" => {
                let name = head
                    .iter()
                    .rposition(|token| *token == "main")
                    .or(head.iter().position(|token| *token == "(").and_then(|at| at.checked_sub(1)));
                functions
                    .extend(name.filter(|_| depth == 0 && head.contains(&"(")).map(|at| head[at].to_owned()));
                head.clear();
                depth += 1;
            }
            "}" => depth = depth.saturating_sub(1),
            ";" if depth == 0 => head.clear(),
            _ if depth == 0 => head.push(token),
            _ => {}
        }
    }
    functions
}
