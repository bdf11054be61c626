//! A problem as a Kattis package. It is in the legacy format, which every tool can score.

use std::collections::{HashMap, HashSet};

use super::export_folder::ExportedFile;
use super::kattis::{GENERATOR, STAND_IN_VALIDATOR};
use super::submissions::FOLDERS;
use super::{export_folder, to_latex};
use crate::model::check_flags::{CONTAINS, LINE_BY_LINE, LINE_SENSITIVE, NUMBER_TOLERANCE, UNICODE};
use crate::model::paths::base_of;
use crate::model::text::shorten;
use crate::model::{
    Aggregation, Arguments, CaseData, Checker, DEFAULT_TIME_LIMIT_MS, Example, Expected, GroupRule, Io,
    Notes, Package, PackageFile, Points, Protocol, SAMPLE_GROUP, ScoreFile, StoredProblem, Suite, TestCase,
    Tool, Validator,
};
use crate::runner::languages::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, Languages, PASCAL, PHP, PYTHON, RUST};
use crate::source::is_header;

const ANY_TEXT: &str = include_str!("any_text.py");

/// How a script of Kattis's kind asks a program of another judge's. `$it` runs that program.
const CMS_CHECKER: &str = r#"cat >"$3/output"
share=$($it "$1" "$2" "$3/output" 2>"$3/teammessage.txt") || exit 1
awk -v share="$share" 'BEGIN { exit share + 0 >= 1 ? 42 : 43 }'
"#;
const TESTLIB_CHECKER: &str = r#"cat >"$3/output"
input=$1 answer=$2 feedback=$3
shift 3
$it "$input" "$feedback/output" "$answer" "$@" 2>"$feedback/judgemessage.txt"
status=$?
grep -q '^partially correct' "$feedback/judgemessage.txt" && exit 43
case $status in 0) exit 42 ;; 1 | 2 | 4 | 7 | 8) exit 43 ;; *) exit 1 ;; esac
"#;
const TESTLIB_VALIDATOR: &str = "$it \"$@\" && exit 42\nexit 43\n";

/// The files of a package, and what it could not be made to say.
pub struct PackageExport {
    pub files: Vec<(String, ExportedFile)>,
    pub notes: Notes,
    /// In lower case, since some file systems ignore it.
    taken: HashSet<String>,
    languages: Languages,
}

pub fn is_a_script(name: &str) -> bool {
    name.ends_with("/build") || name.ends_with("/run")
}

/// No package format has tests of functions, so such a problem is always written as a plain folder. With
/// `prefers_a_folder`, so is every problem that was added from one.
pub fn export(problem: &StoredProblem, prefers_a_folder: bool, languages: Languages) -> PackageExport {
    let StoredProblem { suite, package, tests, .. } = problem;
    let mut export =
        PackageExport { files: Vec::new(), notes: Notes::new(), taken: HashSet::new(), languages };
    if package.code_tests.is_some() || (prefers_a_folder && package.is_exercise) {
        export.files = export_folder::files(problem);
        return export;
    }
    let (cases, data): (Vec<TestCase>, Vec<CaseData>) = tests.iter().cloned().unzip();
    export.add_settings(suite, package);
    export.add_included(package);
    export.add_statement(package);
    export.add_programs(package);
    export.add_cases(suite, package, &cases, &data);
    export
}

/// As the format allows a file's name to be.
fn legal(name: &str) -> String {
    let base = shorten(base_of(name), 100);
    let name = base.replace(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c), "_");
    if name.starts_with(|c: char| c.is_ascii_alphanumeric()) { name } else { format!("x{name}") }
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    serde_json::json!(text).to_string()
}

impl PackageExport {
    fn add_text(&mut self, name: impl Into<String>, text: impl Into<String>) {
        self.files.push((name.into(), ExportedFile::Text(text.into())));
    }

    fn note(&mut self, note: impl Into<String>) {
        self.notes.push_once(note.into());
    }

    /// A path in `folder` that nothing has yet.
    fn unused(&mut self, folder: &str, name: &str) -> String {
        let mut path = format!("{folder}/{}", legal(name));
        let mut number = 1;
        while !self.taken.insert(path.to_lowercase()) {
            number += 1;
            path = format!("{folder}/{number}-{}", legal(name));
        }
        path
    }

    fn add_settings(&mut self, suite: &Suite, package: &Package) {
        let settings = &suite.settings;
        let mut yaml = format!("name: {}\n", quoted(&package.title));
        if suite.groups.iter().any(|group| group.points.is_some()) {
            yaml += "type: scoring\n";
        }
        if let Some(Checker { score_file, protocol, .. }) = &package.checker {
            let interactive = if package.is_interactive() { " interactive" } else { "" };
            yaml += &format!(
                "validation: custom{interactive}{}\n",
                if *score_file == ScoreFile::Required { " score" } else { "" }
            );
            if *score_file == ScoreFile::Optional || matches!(protocol, Protocol::Cms | Protocol::Testlib) {
                self.note("if the checker gives part marks for a test, the package cannot");
            }
        }
        yaml +=
            &format!("limits:\n  memory: {}\n  output: {}\n", settings.memory_mib(), settings.output_mib());
        self.add_text("problem.yaml", yaml);
        // The format has no place for it, and other tools work one out.
        let seconds = settings.time_limit_ms.unwrap_or(DEFAULT_TIME_LIMIT_MS) as f64 / 1000.0;
        self.add_text("domjudge-problem.ini", format!("timelimit='{seconds}'\n"));
        let lost = [
            (package.ignores_prompts, "prompts count as output, since the format cannot ignore them"),
            (!package.data_files.is_empty(), "data files become attachments, which programs cannot open"),
            (!package.rules.is_empty(), "the format has no rules on the source, so they are left out"),
            (!package.starter.is_empty(), "the starter code becomes an attachment"),
            (settings.has_visible_tests, "the visible tests become hidden"),
        ];
        lost.into_iter().filter(|(is_so, _)| *is_so).for_each(|(_, note)| self.note(note));
        if settings.io == Some(Io::Files) || package.input_file.is_some() || package.output_file.is_some() {
            self.note("programs must use standard input and output, since the format has no named files");
        }
    }

    fn add_statement(&mut self, package: &Package) {
        let mut pictures = HashMap::new();
        let unlinked = package
            .data_files
            .iter()
            .filter(|file| package.statement_files.iter().all(|linked| linked.name != file.name));
        for PackageFile { name, digest } in
            package.statement_files.iter().chain(unlinked).chain(&package.starter)
        {
            let is_a_picture =
                [".png", ".jpg", ".jpeg"].iter().any(|kind| name.to_lowercase().ends_with(kind));
            let path = self.unused(if is_a_picture { "problem_statement" } else { "attachments" }, name);
            pictures
                .extend(path.strip_prefix("problem_statement/").map(|file| (name.as_str(), file.to_owned())));
            self.files.push((path, ExportedFile::Stored(*digest)));
        }
        let picture = |address: &str| pictures.get(address.trim_start_matches("./")).cloned();
        self.add_text(
            "problem_statement/problem.en.tex",
            to_latex::convert(&package.title, &package.statement, picture),
        );
    }

    /// The format has a folder for each language, and `default` for the rest.
    fn add_included(&mut self, package: &Package) {
        let has_its_folder = |name: &str| {
            name.split_once('/').is_some_and(|(top, _)| {
                ["default", "python3"].contains(&top) || self.languages.find(top).is_ok()
            })
        };
        let mut files = Vec::new();
        for PackageFile { name, digest } in &package.included {
            let folders = match self.languages.of_file(name) {
                _ if has_its_folder(name) => vec![String::new()],
                _ if is_header(name) => vec!["c/".into(), "cpp/".into()],
                Some(language) if language.id == PYTHON => vec!["python3/".into()],
                Some(language) => vec![format!("{}/", language.name)],
                None => vec!["default/".into()],
            };
            files.extend(
                folders
                    .into_iter()
                    .map(|folder| (format!("include/{folder}{name}"), ExportedFile::Stored(*digest))),
            );
        }
        self.files.extend(files);
    }

    fn add_tool(&mut self, folder: &str, name: &str, tool: &Tool) {
        match &tool.files[..] {
            [file] if self.languages.of_file(&file.name).is_some() => {
                let is_kept = self.languages.of_file(name).is_some();
                let path = self.unused(folder, if is_kept { name } else { &file.name });
                self.files.push((path, ExportedFile::Stored(file.digest)));
            }
            _ => _ = self.add_folder(folder, name, tool, ""),
        }
    }

    /// Gives its path.
    fn add_folder(&mut self, folder: &str, name: &str, tool: &Tool, inner: &str) -> String {
        let path = self.unused(folder, name);
        self.files.extend(
            tool.files
                .iter()
                .map(|file| (format!("{path}/{inner}{}", file.name), ExportedFile::Stored(file.digest))),
        );
        path
    }

    /// With `build` and `run` scripts around it.
    fn add_adapted(&mut self, folder: &str, tool: &Tool, script: &str) {
        let path = self.add_folder(folder, "adapted", tool, "program/");
        let entry = format!("'program/{}'", tool.files[0].name.replace('\'', "'\\''"));
        let (build, run) = match self.languages.of_file(&tool.files[0].name).map(|language| language.id) {
            Some(CPP) => (format!("c++ -O2 -o built {entry}"), "\"$here/built\"".into()),
            Some(C) => (format!("cc -O2 -o built {entry} -lm"), "\"$here/built\"".into()),
            Some(RUST) => (format!("rustc -O -o built {entry}"), "\"$here/built\"".into()),
            Some(PYTHON) => ("true".into(), format!("python3 \"$here\"/{entry}")),
            Some(JAVA) => ("true".into(), format!("java \"$here\"/{entry}")),
            Some(JAVASCRIPT) => ("true".into(), format!("node \"$here\"/{entry}")),
            Some(PHP) => ("true".into(), format!("php \"$here\"/{entry}")),
            Some(CSHARP) => (format!("mcs -out:built.exe {entry}"), "mono \"$here/built.exe\"".into()),
            Some(PASCAL) => (format!("fpc -O2 -FE. -obuilt {entry}"), "\"$here/built\"".into()),
            Some(GO) => (format!("go build -o built {entry}"), "\"$here/built\"".into()),
            _ => ("true".into(), format!("\"$here\"/{entry}")),
        };
        self.add_text(format!("{path}/build"), format!("#!/bin/sh\n{build}\n"));
        self.add_text(
            format!("{path}/run"),
            format!("#!/bin/sh\nhere=$(dirname \"$0\")\n{}", script.replace("$it", &run)),
        );
    }

    fn add_programs(&mut self, package: &Package) {
        if let Some(Checker { tool, protocol, .. }) = &package.checker {
            match protocol {
                Protocol::Kattis | Protocol::Interactive => {
                    self.add_tool("output_validators", &tool.name, tool)
                }
                Protocol::Cms => self.add_adapted("output_validators", tool, CMS_CHECKER),
                Protocol::Testlib => self.add_adapted("output_validators", tool, TESTLIB_CHECKER),
            }
        }
        for Validator { tool, status } in &package.validators {
            match status {
                0 => self.add_adapted("input_validators", tool, TESTLIB_VALIDATOR),
                _ => self.add_tool("input_validators", &tool.name, tool),
            }
        }
        if package.validators.is_empty() {
            self.add_text(STAND_IN_VALIDATOR, ANY_TEXT);
        }
        if let (Some(tool), Some((folder, stem))) = (&package.generator, GENERATOR.split_once('/')) {
            let language = match &tool.files[..] {
                [only] => self.languages.of_file(&only.name),
                _ => None,
            };
            self.add_tool(
                folder,
                &language.map_or(stem.into(), |language| format!("{stem}.{}", language.extensions[0])),
                tool,
            );
        }

        for Example { tool, expected, .. } in &package.examples {
            let is_legacy = !matches!(expected, Expected::Rejected | Expected::BruteForce);
            match FOLDERS.iter().find(|(_, own)| is_legacy && own == expected) {
                Some((folder, _)) => self.add_tool(&format!("submissions/{folder}"), &tool.name, tool),
                None => self.note("submissions are left out that the legacy format has no folder for"),
            }
        }
        let is_among_them = |tool: &Tool| {
            package.examples.iter().any(|example| {
                example.expected == Expected::Accepted && example.tool.digest() == tool.digest()
            })
        };
        match &package.solution {
            Some(tool) if !is_among_them(tool) => self.add_tool("submissions/accepted", &tool.name, tool),
            Some(_) => {}
            None => self
                .note("the format needs a right program in submissions/accepted, and the problem has none"),
        }
    }

    fn add_cases(&mut self, suite: &Suite, package: &Package, cases: &[TestCase], data: &[CaseData]) {
        let total: Points = suite.groups.iter().filter_map(|group| group.points).sum();
        let is_scored = suite.groups.iter().any(|group| group.points.is_some());
        // Without this flag, work that earns part of the points counts as rejected.
        let has_partial_work =
            package.examples.iter().any(|example| example.expected == Expected::PartiallyAccepted);
        let verdicts = if has_partial_work { "first_error accept_if_any_accepted" } else { "first_error" };
        if is_scored {
            self.add_text(
                "data/testdata.yaml",
                format!("on_reject: continue\nrange: 0 {total}\ngrader_flags: ignore_sample\n"),
            );
            self.add_text(
                "data/secret/testdata.yaml",
                format!("on_reject: continue\nrange: 0 {total}\ngrader_flags: {verdicts}\n"),
            );
        }
        let has_one_group = suite.groups.iter().filter(|group| group.name != SAMPLE_GROUP).count() == 1;
        for group in &suite.groups {
            let folder = match group.name.as_str() {
                SAMPLE_GROUP => "data/sample".into(),
                "" | "secret" if has_one_group && !is_scored => "data/secret".into(),
                "" => self.unused("data/secret", "all"),
                name => self.unused("data/secret", &name.replace('/', "-")),
            };
            let plain = GroupRule::plain(&group.name);
            let rule = suite.settings.scoring.iter().find(|rule| rule.group == group.name).unwrap_or(&plain);
            let members = self.members(rule, &suite.settings.scoring, cases);
            let own = members
                .iter()
                .find(|&&place| *cases[place].group == group.name)
                .map(|&place| &data[place].arguments);
            let mut yaml = match group.points {
                Some(points) => scoring_of(points, rule, members.len(), package, verdicts),
                None if is_scored => {
                    "on_reject: continue\naccept_score: 0\nrange: 0 0\ngrader_flags: first_error\n".into()
                }
                None => String::new(),
            };
            yaml += &self.flags_of(own.unwrap_or(&Arguments::default()));
            self.add_text(format!("{folder}/testdata.yaml"), yaml);
            for (&place, number) in members.iter().zip(1..) {
                let case = &cases[place];
                let files = &data[place];
                if *case.group == group.name && Some(&files.arguments) != own {
                    self.note("the tests of a subtask all get the arguments of its first");
                }
                let name = if rule.stops_at_failure {
                    format!("{number:04}-{}", legal(&case.name))
                } else {
                    case.name.to_string()
                };
                let stem = self.unused(&folder, &name);
                if !files.data_files.is_empty() {
                    self.note("the tests' own data files are left out, since the legacy format has no place for them");
                }
                self.files.extend(
                    // The solution must pass, so the answer has its prompts.
                    [
                        ("in", files.input),
                        ("ans", files.other_answers.first().copied().unwrap_or(files.answer)),
                    ]
                    .map(|(ending, digest)| (format!("{stem}.{ending}"), ExportedFile::Stored(digest))),
                );
            }
        }
    }

    /// The format has no dependencies, so a group gets copies of the cases that it needs.
    fn members(&mut self, rule: &GroupRule, rules: &[GroupRule], cases: &[TestCase]) -> Vec<usize> {
        let mut groups = vec![&rule.group];
        let mut shared = HashSet::new();
        let mut next = 0;
        while let Some(group) = groups.get(next) {
            let Some(own) = rules.iter().find(|own| own.group == **group) else {
                next += 1;
                continue;
            };
            shared.extend(own.shared_cases.iter().map(String::as_str));
            if rule.aggregation == Aggregation::Min {
                let more: Vec<&String> =
                    own.requires.iter().filter(|needed| !groups.contains(needed)).collect();
                groups.extend(more);
            } else if !own.requires.is_empty() {
                self.note(format!("the subtask {} no longer requires any other", rule.group));
            }
            next += 1;
        }
        let is_member = |case: &TestCase| {
            groups.iter().any(|group| **group == *case.group) || shared.contains(&*case.name)
        };
        (0..cases.len()).filter(|&place| is_member(&cases[place])).collect()
    }

    fn flags_of(&mut self, Arguments { program, checker, validators }: &Arguments) -> String {
        if !program.is_empty() || validators.windows(2).any(|pair| pair[0] != pair[1]) {
            self.note("programs get no arguments, and every validator those of the first");
        }
        let mut for_checker = Vec::new();
        for flag in checker {
            match flag.as_str() {
                LINE_SENSITIVE | LINE_BY_LINE => {
                    self.note("outputs are compared word by word, with no regard to their lines")
                }
                CONTAINS => self.note("an output must be the answer, and not just contain it"),
                NUMBER_TOLERANCE => {
                    self.note("the tolerance also covers whole numbers, and only numbers that stand alone");
                    for_checker.push("float_tolerance");
                }
                UNICODE => {}
                other => for_checker.push(other),
            }
        }
        let for_validators = validators.first().map(|words| words.join(" ")).unwrap_or_default();
        format!(
            "input_validator_flags: {}\noutput_validator_flags: {}\n",
            quoted(&for_validators),
            quoted(&for_checker.join(" "))
        )
    }
}

/// The lines of a group's `testdata.yaml` that score it.
fn scoring_of(points: Points, rule: &GroupRule, cases: usize, package: &Package, verdicts: &str) -> String {
    let has_own_scores =
        package.checker.as_ref().is_some_and(|checker| checker.score_file == ScoreFile::Required);
    // An average never adds up to a hair over the points, as a sum can.
    let (flag, each) = match rule.aggregation {
        Aggregation::Min | Aggregation::Product => ("min", points.as_f64()),
        Aggregation::Max => ("max", points.as_f64()),
        Aggregation::Sum if rule.stops_at_failure || has_own_scores => {
            ("sum", points.as_f64() / cases as f64)
        }
        Aggregation::Sum | Aggregation::Average => ("avg", points.as_f64()),
    };
    let (on_reject, verdicts) = match flag {
        "min" => ("break", "first_error"),
        _ => (if rule.stops_at_failure { "break" } else { "continue" }, verdicts),
    };
    format!(
        "on_reject: {on_reject}\naccept_score: {each}\nrange: 0 {points}\ngrader_flags: {flag} {verdicts}\n"
    )
}
