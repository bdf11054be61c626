//! What one source file does, declares and uses, as far as its words show.

use std::collections::HashSet;

use super::c_symbols::Symbols;
use super::python_modules::{self, Action, Import};
use crate::model::LanguageId;
use crate::runner::languages::{self, C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};
use crate::runner::lexer::{self, is_name};

/// Words that take input, and the beginnings or endings of those that give output, in any of the languages.
const READS: &str = "input raw_input fileinput stdin open read read_text readline loadtxt cin scanf scanf_s fscanf \
                     fgets gets getchar getline fread ifstream fopen freopen Scanner BufferedReader FileReader \
                     StreamTokenizer DataInputStream readAllLines readString readln read_to_string";
const WRITES: [&str; 9] =
    ["print", "write", "put", "cout", "stdout", "ofstream", "printf", "puts", "savetxt"];

/// The names that take input in the languages that have their own, in lower case.
fn own_reads(language: LanguageId) -> &'static str {
    match language {
        JAVASCRIPT => "stdin readfilesync readfile readsync readline createinterface createreadstream",
        CSHARP => "readline read readtoend readalltext readalllines readlines streamreader openstandardinput",
        PASCAL => "read readln",
        PHP => "stdin fgets fscanf fread fopen file file_get_contents readline stream_get_contents",
        GO => "scan scanln scanf fscan fscanln fscanf stdin readfile open",
        _ => "",
    }
}

/// The same for giving output.
fn own_writes(language: LanguageId) -> &'static str {
    match language {
        JAVASCRIPT => "console",
        CSHARP => "write writeline writealltext writealllines",
        PASCAL => "write writeln",
        PHP => "echo file_put_contents",
        GO => "print println printf fprint fprintln fprintf writefile writestring",
        _ => "",
    }
}

const TEST_KITS: &str = "unittest pytest junit testng gtest Xunit NUnit TestMethod PHPUnit";
const BUILD_KITS: &str = "setuptools distutils";

/// What IDEs put in a new project, in lower case and without punctuation.
const GREETINGS: [&str; 3] = ["helloworld", "helloandwelcome", "printhi"];

/// The facts about one file.
pub struct Outline {
    /// It has `main`, or in Python a statement that does something.
    pub starts: bool,
    /// It is more than a module that prepares something as it is imported.
    pub stands_alone: bool,
    pub calls_main: bool,
    /// It has a C# extension method, which is used without its class's name.
    pub extends_types: bool,
    pub reads: bool,
    pub writes: bool,
    pub uses_a_test_kit: bool,
    pub starts_programs: bool,
    /// It puts an input of its own in place of the real one.
    pub feeds_input: bool,
    /// It is an IDE's first program, which reads nothing.
    pub greets: bool,
    /// A build script, or a scrap that cannot run.
    pub is_boilerplate: bool,
    /// What it offers to other files: functions and variables in C and C++, or types in Java and C#.
    pub defines: HashSet<String>,
    pub keeps_to_itself: HashSet<String>,
    /// What it expects of other files, in C and C++.
    pub declares: HashSet<String>,
    pub names: HashSet<String>,
    /// Those that follow no dot, and those of them that a bracket follows.
    bare_names: HashSet<String>,
    pub calls: HashSet<String>,
    package: String,
    pub imports: Vec<Import>,
    /// The modules that it declares in Rust.
    pub modules: Vec<String>,
    /// Its code without layout, comments or strings.
    pub shape: String,
}

/// A later one hides an earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    ByWildcard,
    InItsPackage,
    ByFullName,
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

        let Symbols { defined: defines, private: keeps_to_itself, declared: declares } = match language {
            C | CPP => Symbols::of(&code),
            CSHARP => Symbols { defined: csharp_types(&tokens), ..Symbols::default() },
            JAVA => {
                let (defined, private) = types(&tokens);
                Symbols { defined, private, ..Symbols::default() }
            }
            _ => Symbols::default(),
        };
        let bare = || tokens.windows(3).filter(|run| run[0] != "." && is_name(run[1]));
        let calls: HashSet<String> = bare().filter(|run| run[2] == "(").map(|run| run[1].into()).collect();
        // Nothing is known of a teacher's own language, so any file in it may be a program.
        let [own_reads, own_writes] = [own_reads(language), own_writes(language)].map(|words| {
            let is_named = |word| names.iter().any(|name| name.eq_ignore_ascii_case(word));
            !languages::is_built_in(language) || words.split_whitespace().any(is_named)
        });
        let writes = own_writes
            || names
                .iter()
                .any(|name| WRITES.iter().any(|word| name.starts_with(word) || name.ends_with(word)));
        let actions = if is_python { python_modules::actions(&code) } else { Vec::new() };
        let reads = match language {
            // Scripts of web pages are full of words such as `input` and `open`.
            JAVASCRIPT => own_reads || text.contains("prompt-sync"),
            PHP => own_reads,
            _ => own_reads || has_any(READS) || has(&["System", ".", "in"]),
        };
        let starts = match language {
            PYTHON => !actions.is_empty(),
            JAVA => has(&["void", "main", "("]),
            RUST => has(&["fn", "main", "("]),
            C | CPP => ["main", "_tmain", "wmain"].iter().any(|name| defines.contains(*name)),
            CSHARP => has(&["Main", "("]),
            GO => has(&["func", "main", "("]),
            PASCAL => tokens.first().is_some_and(|first| !first.eq_ignore_ascii_case("unit")),
            _ => !tokens.is_empty(),
        };
        let letters =
            || text.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase();
        let only_greets =
            !reads && text.len() < 2000 && GREETINGS.iter().any(|greeting| letters().contains(greeting));
        let builds = has_any(BUILD_KITS) || (language == RUST && text.contains("\"cargo:"));
        let is_for_a_page = language == JAVASCRIPT && has_any("document window jQuery") && !reads;
        Self {
            starts,
            extends_types: tokens.windows(3).any(|run| run[..2] == ["(", "this"] && is_name(run[2])),
            stands_alone: match language {
                PYTHON => names.contains("__name__") || (writes && actions.contains(&Action::Command)),
                JAVASCRIPT | PHP => reads && writes && !has_any("exports export"),
                _ => true,
            },
            calls_main: has(&[".", "main", "("])
                || (is_python && names.contains("main") && !has(&["def", "main"])),
            reads,
            writes,
            uses_a_test_kit: has_any(TEST_KITS)
                || ["TEST", "TEST_F", "TEST_CASE"].iter().any(|name| calls.contains(*name)),
            feeds_input: has_any("StringIO ByteArrayInputStream")
                && (has(&["stdin", "="]) || has_any("setIn")),
            starts_programs: has_any("subprocess ProcessBuilder popen"),
            greets: only_greets,
            is_boilerplate: builds || is_for_a_page || (is_python && !reads && is_a_scrap(&tokens)),
            imports: if is_python { python_modules::imports(&code) } else { Vec::new() },
            modules: tokens
                .windows(3)
                .filter(|run| run[0] == "mod" && run[2] == ";")
                .map(|run| run[1].into())
                .collect(),
            shape: tokens.iter().copied().filter(|token| *token != "\"").collect(),
            bare_names: bare().map(|run| run[1].into()).collect(),
            package: if language == JAVA { package(&tokens) } else { String::new() },
            defines,
            keeps_to_itself,
            declares,
            names,
            calls,
        }
    }

    /// How this Java file can mean that class of the `holder`'s, if it can.
    pub fn sees(&self, holder: &Self, class: &str) -> Option<Sight> {
        let package = &holder.package;
        let is_bare = self.bare_names.contains(class);
        let names_in_full =
            |what: &str| !package.is_empty() && self.shape.contains(&format!("{package}.{what}"));
        if names_in_full(class) {
            Some(Sight::ByFullName)
        } else if is_bare && self.package == *package {
            Some(Sight::InItsPackage)
        } else {
            (is_bare && names_in_full("*")).then_some(Sight::ByWildcard)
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

/// Those that a Java file declares: at its top, and inside others.
fn types(tokens: &[&str]) -> (HashSet<String>, HashSet<String>) {
    let mut outer = HashSet::new();
    let mut inner = HashSet::new();
    let mut depth = 0usize;
    for run in tokens.windows(2) {
        match run[0] {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            "class" | "interface" | "enum" | "record" if is_name(run[1]) => {
                if depth == 0 { &mut outer } else { &mut inner }.insert(run[1].into());
            }
            _ => {}
        }
    }
    (outer, inner)
}

fn csharp_types(tokens: &[&str]) -> HashSet<String> {
    let declared_at = |at: usize| match tokens[at] {
        "class" | "struct" | "interface" | "enum" => tokens.get(at + 1).copied(),
        "delegate" => tokens[at + 1..].iter().take(20).take_while(|token| **token != "(").last().copied(),
        _ => None,
    };
    (0..tokens.len()).filter_map(declared_at).filter(|name| is_name(name)).map(String::from).collect()
}

fn package(tokens: &[&str]) -> String {
    tokens
        .strip_prefix(&["package"])
        .unwrap_or(&[])
        .iter()
        .copied()
        .take_while(|token| *token != ";")
        .collect()
}
