//! Guesses from a file's words what it is for: real work, a test, a build script or an IDE's sample.

use crate::model::LanguageId;
use crate::source::language_ids::{CSHARP, GO, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};
use crate::source::parser::has_grammar;
use crate::source::python::Effect;
use crate::source::{Outline, ParsedSource, is_word};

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

/// A longer file is more than an IDE's first program.
const MAX_GREETING_BYTES: usize = 2000;

/// What one file appears to do.
pub struct Behavior {
    pub reads: bool,
    pub writes: bool,
    /// The file is more than a module that prepares something as it is imported.
    pub stands_alone: bool,
    /// The file calls the `main` of another file.
    pub calls_main: bool,
    pub uses_a_test_kit: bool,
    pub starts_programs: bool,
    /// The file replaces standard input with an input of its own.
    pub feeds_input: bool,
    /// The file is an IDE's first program, which greets the user and reads nothing.
    pub greets: bool,
    /// The file is a build script, a web page's script, or a scrap that cannot run.
    pub is_boilerplate: bool,
}

impl Behavior {
    pub fn of(parsed: &ParsedSource, outline: &Outline) -> Self {
        let ParsedSource { text, language, ref tokens, .. } = *parsed;
        let names = &outline.names;
        let has_any = |words: &str| words.split(' ').any(|word| names.contains(word));
        // Nothing is known of a teacher's own language, so any file in it may be a program.
        let has_any_own = |words: &str| {
            !has_grammar(language) || words.split_whitespace().any(|word| outline.has_name_in_any_case(word))
        };
        let is_python = language == PYTHON;

        let is_a_write =
            |name: &String| WRITES.iter().any(|word| name.starts_with(word) || name.ends_with(word));
        let writes = has_any_own(own_writes(language)) || names.iter().any(is_a_write);
        let reads = has_any_own(own_reads(language))
            || match language {
                // Scripts of web pages are full of words such as `input` and `open`.
                JAVASCRIPT => text.contains("prompt-sync"),
                PHP => false,
                _ => has_any(READS) || tokens.contains(&["System", ".", "in"]),
            };
        let builds = has_any(BUILD_KITS) || (language == RUST && text.contains("\"cargo:"));
        let is_for_a_page = language == JAVASCRIPT && has_any("document window jQuery") && !reads;
        Self {
            reads,
            writes,
            stands_alone: match language {
                PYTHON => {
                    names.contains("__name__")
                        || (writes && outline.python_effects.contains(&Effect::Command))
                }
                JAVASCRIPT | PHP => reads && writes && !has_any("exports export"),
                _ => true,
            },
            calls_main: tokens.contains(&[".", "main", "("])
                || (is_python && names.contains("main") && !tokens.contains(&["def", "main"])),
            uses_a_test_kit: has_any(TEST_KITS)
                || ["TEST", "TEST_F", "TEST_CASE"].iter().any(|name| outline.calls.contains(*name)),
            starts_programs: has_any("subprocess ProcessBuilder popen"),
            feeds_input: has_any("StringIO ByteArrayInputStream")
                && (tokens.contains(&["stdin", "="]) || has_any("setIn")),
            greets: !reads && is_a_greeting(text),
            is_boilerplate: builds || is_for_a_page || (is_python && !reads && is_a_scrap(tokens.all())),
        }
    }
}

fn is_a_greeting(text: &str) -> bool {
    if text.len() >= MAX_GREETING_BYTES {
        return false;
    }
    let letters = text.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase();
    GREETINGS.iter().any(|greeting| letters.contains(greeting))
}

/// Whether Python code uses a variable but sets none, as `print(n)` does.
fn is_a_scrap(tokens: &[&str]) -> bool {
    let binds = tokens.iter().any(|token| ["=", "import", "def", "class", "for", "lambda"].contains(token));
    let is_a_variable = |run: &[&str]| {
        let is_a_value =
            run[1].starts_with(|c: char| c.is_ascii_digit()) || ["True", "False", "None"].contains(&run[1]);
        run[0] == "(" && is_word(run[1]) && !is_a_value && [")", ",", "["].contains(&run[2])
    };
    !binds && tokens.windows(3).any(is_a_variable)
}
