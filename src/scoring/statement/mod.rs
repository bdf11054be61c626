//! The task for students, in Markdown.

mod handing_in;
mod points;

use std::collections::BTreeSet;
use std::fmt::Write;

pub use self::handing_in::{handing_in, languages, part_heading};
use self::points::scoring_section;
use super::Matching;
use crate::model::paths::base_of;
use crate::model::text::{code_block, file_link, list, plain_markdown as plain, some_of};
use crate::model::{
    DEFAULT_TIME_LIMIT_MS, Io, Label, NO_TESTS, Package, Python, Settings, SourceRules, Suite, TestKind,
    Turn, short_test_name,
};
use crate::problems::{self, Problem};

/// A longer sample would not help anybody, and might not fit a message.
pub const LONGEST_SAMPLE: usize = 4096;

/// The files that a program may use in place of standard input and output.
pub fn file_names(problem: &dyn Problem) -> [String; 2] {
    ["in", "out"].map(|end| format!("{}{end}.txt", problem.id()))
}

/// One stretch of a statement. A page lays a sample out for itself.
pub enum Section {
    Markdown(String),
    Sample {
        number: usize,
        sample: Sample,
    },
    /// The calls and the unit tests that students may see, in Markdown.
    CodeTests(String),
}

/// A test that a statement shows.
pub struct Sample {
    pub input: String,
    pub answer: Label,
    /// How it goes at a terminal. It is empty if the program need print nothing until it has read all of its input.
    pub conversation: Vec<Turn>,
    pub scores: bool,
    pub kind: TestKind,
}

impl Sample {
    pub fn title(scores: bool, number: usize) -> String {
        if scores { format!("Visible test {number}") } else { format!("Sample {number}") }
    }
}

impl std::fmt::Display for Section {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Markdown(text) | Self::CodeTests(text) => f.write_str(text),
            Self::Sample { number, sample: Sample { input, answer, conversation, scores, .. } } => {
                write!(f, "## {}\n\n", Sample::title(*scores, *number))?;
                if !conversation.is_empty() {
                    let whole = String::from_iter(
                        conversation.iter().map(|(Turn::Printed(text) | Turn::Typed(text))| &**text),
                    );
                    write!(
                        f,
                        "In a terminal, including what the user types:\n\n{}\nInput:\n\n",
                        code_block(&whole)
                    )?;
                }
                match problems::find_word(answer) {
                    None => write!(f, "{}\nOutput:\n\n{}\n", code_block(input), code_block(answer)),
                    Some(_) => write!(f, "```text\n{input}```\n\nOutput: `{answer}`\n\n"),
                }
            }
        }
    }
}

/// What one problem contributes to its suite's statement.
pub struct ProblemText {
    /// The title and the task, in Markdown.
    task: String,
    samples: Vec<Sample>,
    /// Sentences on where a program reads and writes, and on how its output is checked.
    rules: String,
    default_time_limit_ms: i64,
}

impl ProblemText {
    pub fn built_in(problem: &dyn Problem, settings: &Settings, samples: Vec<Sample>) -> Self {
        let statement = problem.statement();
        let [input, output] = file_names(problem);
        let files = format!("read `{input}` and write `{output}`");
        let stdio = "use standard input and standard output";
        let io = match (settings.io, statement.uses_files) {
            (Some(Io::Files), _) => format!("must {files}"),
            (Some(Io::Stdio), _) => format!("must {stdio}"),
            (None, true) => format!("should {files}, but may {stdio}"),
            (None, false) => format!("should {stdio}"),
        };
        let ending = if settings.lenient { "" } else { ", and end with status 0" };
        Self {
            task: format!("# {}\n\n{}\n", statement.title, statement.text),
            samples,
            rules: format!("Your program {io}. It must write the word and nothing else{ending}."),
            default_time_limit_ms: statement.time_limit_ms,
        }
    }

    /// `flags` are those that the problem's outputs are compared by.
    pub fn own(package: &Package, settings: &Settings, samples: Vec<Sample>, flags: &[String]) -> Self {
        let has_title = package.statement.trim_start().starts_with("# ");
        let title = if has_title { String::new() } else { format!("# {}\n\n", plain(&package.title)) };
        let (input, output) = own_file_names(package, settings.io);
        let place = |file: Option<String>, standard: &str| match (file, settings.io) {
            (None, _) => standard.to_owned(),
            (Some(file), Some(Io::Files)) => plain(&file),
            (Some(file), _) => format!("{} or {standard}", plain(&file)),
        };
        let input = place(input, "standard input");
        let output = place(output, "standard output");
        let checking = match &package.checker {
            Some(_) if package.is_interactive() => {
                "The problem is interactive, so flush your output after each line.".into()
            }
            Some(_) => "A checker judges the output, so there may be more than one right answer.".into(),
            None => Matching::from_flags(flags).map(|matching| matching.in_words()).unwrap_or_default(),
        };
        let prompts = if package.ignores_prompts {
            " Prompts are not checked, so you may ask for input in any words."
        } else {
            ""
        };
        let as_a_whole = package
            .has_output_tests()
            .then(|| format!("Your program reads {input} and writes {output}. {checking}{prompts}"));
        let rules = as_a_whole.into_iter().chain(rules_on_code(package, flags));
        Self {
            task: format!("{title}{}\n\n{}", package.statement.trim(), data_files(package)),
            samples,
            rules: Vec::from_iter(rules).join(" "),
            default_time_limit_ms: DEFAULT_TIME_LIMIT_MS,
        }
    }
}

/// Sentences on what tests call, what is built with a program, and what its source may use.
fn rules_on_code(package: &Package, flags: &[String]) -> Vec<String> {
    let mut sentences = Vec::new();
    if package.code_tests.is_some() {
        let numbers = Matching::from_flags(flags).map(Matching::numbers_in_words).unwrap_or_default();
        sentences.push(format!(
            "The tests call your code directly, so use exactly the names that the statement gives.{numbers}"
        ));
    }
    if let files @ [_, _, ..] = &package.expected_files()[..] {
        sentences.push(format!("Your files may be {}.", list(files.iter().map(|file| plain(file)), "and")));
    }
    if !package.included.is_empty() {
        let names = BTreeSet::from_iter(package.included.iter().map(|file| plain(base_of(&file.name))));
        sentences.push(format!("The judge supplies {}.", some_of(&Vec::from_iter(names))));
    }
    if !package.starter.is_empty() {
        let links = package.starter.iter().map(|file| file_link(&format!("starter/{}", file.name)));
        sentences.push(format!("Start from {}.", list(links, "and")));
    }
    for (names, verb, conjunction) in
        [(&package.rules.forbid, "must not", "or"), (&package.rules.require, "must", "and")]
    {
        let names = list(names.iter().map(|name| SourceRules::in_words(name)), conjunction);
        sentences
            .extend((!names.is_empty()).then(|| format!("Your program {verb} use {names}, or it scores 0.")));
    }
    sentences
}

/// Calls are shown as Python's prompt would show them, and unit tests by their names.
fn code_tests(samples: &[Sample]) -> Option<Section> {
    let heading = if samples.first()?.scores { "Visible tests" } else { "Samples" };
    let (units, calls): (Vec<&Sample>, Vec<&Sample>) =
        samples.iter().partition(|sample| sample.kind.is_unit());
    let calls = if calls.is_empty() { String::new() } else { code_block(&as_a_session(&calls)) + "\n" };
    let names = String::from_iter(
        units.iter().map(|unit| format!("- {}\n", plain(short_test_name(unit.input.trim())))),
    );
    Some(Section::CodeTests(format!(
        "## {heading}\n\n{calls}{names}{}",
        if names.is_empty() { "" } else { "\n" }
    )))
}

/// A call that carries on from the one before it does not repeat its set-up, and one that starts afresh follows a blank line.
fn as_a_session(calls: &[&Sample]) -> String {
    let mut session = String::new();
    let mut previous = "";
    for call in calls {
        let new_lines =
            call.input.strip_prefix(previous).filter(|rest| !previous.is_empty() && !rest.is_empty());
        let has_a_set_up = |input: &str| input.lines().count() > 1;
        if new_lines.is_none()
            && !previous.is_empty()
            && (has_a_set_up(previous) || has_a_set_up(&call.input))
        {
            session.push('\n');
        }
        for line in new_lines.unwrap_or(&call.input).lines() {
            _ = writeln!(session, "{} {line}", if line.starts_with(' ') { "..." } else { ">>>" });
        }
        _ = writeln!(session, "{}", call.answer.trim_end());
        previous = &call.input;
    }
    session
}

fn data_files(package: &Package) -> String {
    let links = list(package.data_files.iter().map(|file| file_link(&file.name)), "and");
    if links.is_empty() {
        links
    } else {
        format!(
            "Your program can open {links} by name, because {} in the same folder as your program.\n\n",
            if package.data_files.len() == 1 { "it is" } else { "they are" }
        )
    }
}

/// Each problem's task, samples and limits, and then how the suite is scored.
pub fn statement(suite: &Suite, problems: Vec<ProblemText>) -> Vec<Section> {
    let settings = &suite.settings;
    let about_pypy = if settings.python == Some(Python::Pypy) { " Python is run by PyPy." } else { "" };
    let mut sections = Vec::new();
    for ProblemText { task, samples, rules, default_time_limit_ms } in problems {
        sections.push(Section::Markdown(task));
        if suite.name.as_str() == NO_TESTS {
            return sections;
        }
        let (visible, samples): (Vec<Sample>, Vec<Sample>) =
            samples.into_iter().partition(|sample| sample.scores);
        for kind in [samples, visible] {
            let (whole, of_code): (Vec<Sample>, Vec<Sample>) =
                kind.into_iter().partition(|sample| sample.kind.is_output());
            sections.extend(
                whole.into_iter().zip(1..).map(|(sample, number)| Section::Sample { number, sample }),
            );
            sections.extend(code_tests(&of_code));
        }
        sections.push(Section::Markdown(format!(
            "## Your program\n\n{rules} On each test, your program has {} s of CPU time and {} MiB of \
             memory, and may write {} MiB.{about_pypy}\n\n",
            settings.time_limit_ms.unwrap_or(default_time_limit_ms) as f64 / 1000.0,
            settings.memory_mib(),
            settings.output_mib(),
        )));
    }
    sections.push(Section::Markdown(scoring_section(suite)));
    sections
}

/// The files that a program may use for a teacher's own problem: its input's, and its output's.
pub fn own_file_names(package: &Package, io: Option<Io>) -> (Option<String>, Option<String>) {
    let named = |file: &Option<String>, default: &str| match io {
        _ if package.is_interactive() => None,
        Some(Io::Stdio) => None,
        Some(Io::Files) => Some(file.clone().unwrap_or(default.into())),
        None => file.clone(),
    };
    (named(&package.input_file, "input.txt"), named(&package.output_file, "output.txt"))
}
