//! A problem as a Kattis package. It is in the legacy format, which every tool can score.

mod cases;
mod programs;

use std::collections::{HashMap, HashSet};

use super::export_folder::ExportedFile;
use super::{export_folder, to_latex};
use crate::model::paths::base_of;
use crate::model::text::shorten;
use crate::model::{
    CaseData, Checker, DEFAULT_TIME_LIMIT_MS, Io, Notes, Package, PackageFile, Protocol, ScoreFile,
    StoredProblem, Suite, TestCase,
};
use crate::runner::languages::{Languages, PYTHON};
use crate::source::is_header;

/// The files of a package, with notes on what the format cannot express.
pub struct PackageExport {
    pub files: Vec<(String, ExportedFile)>,
    pub notes: Notes,
    /// The paths that are in use. They are in lower case, since some file systems ignore it.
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

/// The file's name, changed if need be to one that the format allows.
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
        // The legacy format has no time limit, so it goes in DOMjudge's file. Other tools work one out.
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
}
