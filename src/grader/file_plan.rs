//! Decides which files go to the compiler when a problem adds its own, and how those files are named and ordered.

use std::collections::BTreeSet;
use std::sync::Arc;

use regex_lite::Regex;

use crate::model::encoding::decode;
use crate::model::paths::{base_of, stem_of};
use crate::model::{SourceFile, module_of};
use crate::runner::languages::{C, CPP, JAVA, Language, Languages, PYTHON};
use crate::source::{CodeUsage, Outline, ParsedSource, is_header, java, normalize_code, split_tokens};

/// The files that go to the compiler.
pub struct AssembledFiles {
    pub files: Vec<SourceFile>,
    /// How many of the first files are the program's own, unless the teacher's entry point comes before them.
    pub own_files: usize,
    pub main_file: usize,
    /// The program's own files that are among them, with their names and text as they were handed in.
    pub handed_in: Vec<SourceFile>,
}

/// The files of `include` that are for this language, named as they are to be beside the program.
pub fn included_for(all: Vec<SourceFile>, language: &Language, languages: &Languages) -> Vec<SourceFile> {
    // Kattis names languages as we do, except that it calls Python `python3`.
    let language_of = |folder: &str| languages.find(if folder == "python3" { "python" } else { folder }).ok();
    let is_its_folder = |folder: &str| language_of(folder).is_some_and(|named| named.id == language.id);
    let has_a_folder =
        all.iter().any(|file| file.file_name.split_once('/').is_some_and(|(top, _)| is_its_folder(top)));
    let for_it = |file: SourceFile| match file.file_name.split_once('/') {
        Some((top, inner)) if top == "default" || top == "python2" || language_of(top).is_some() => {
            let is_wanted = if has_a_folder { is_its_folder(top) } else { top == "default" };
            is_wanted.then(|| SourceFile { file_name: inner.into(), source: file.source.clone() })
        }
        _ if is_header(&file.file_name) && !file.file_name.ends_with(".inc") => {
            [C, CPP].contains(&language.id).then_some(file)
        }
        _ => languages.of_file(&file.file_name).is_none_or(|own| own.id == language.id).then_some(file),
    };
    all.into_iter().filter_map(for_it).collect()
}

/// Whether an included file starts the program. `names` are those by which it could refer to the student's code.
pub fn is_a_driver(file: &SourceFile, language: &Language, names: &[String]) -> bool {
    if !language.matches_file(&file.file_name) {
        return false;
    }
    let is_java = language.id == JAVA;
    // A script has statements and a Java library may have a `main` of its own, so there a driver is told from a
    // library by whether it uses the program.
    let has_one_main =
        !is_java && language.id != PYTHON && !["js", "php"].contains(&language.extensions[0].as_str());
    let text = normalize_code(&file.source, language.id);
    let is_named_so =
        ["main", "grader", "driver", "stub"].contains(&stem_of(&file.file_name).to_lowercase().as_str());
    let parsed = ParsedSource::new(&text, language.id);
    let words = if is_java { parsed.tokens.all().to_vec() } else { split_tokens(&text) };
    let is_another = |name: &&String| *name != stem_of(&file.file_name);
    let uses_the_program = names.iter().filter(is_another).any(|name| words.contains(&name.as_str()));
    Outline::of(&parsed).is_entry_point && (has_one_main || is_named_so || uses_the_program)
}

/// What decides how a program's files are named and ordered.
pub struct FilePlan {
    pub language: Arc<Language>,
    pub included: Vec<SourceFile>,
    /// Present for Java, whose package a student's classes are moved into.
    pub solution: Vec<SourceFile>,
    /// The names that included code may know the program's file by.
    pub known_names: Vec<String>,
    pub module: Option<String>,
    /// The top-level names that the tests may use.
    pub wanted_names: Vec<String>,
    pub runs_main: bool,
}

impl FilePlan {
    fn text_of(&self, file: &SourceFile) -> String {
        normalize_code(&file.source, self.language.id)
    }

    fn is_code(&self, file: &SourceFile) -> bool {
        self.language.matches_file(&file.file_name)
    }

    fn replaces(&self, file: &SourceFile) -> bool {
        self.included.iter().any(|own| {
            own.file_name.eq_ignore_ascii_case(&file.file_name)
                || (self.language.id == JAVA && base_of(&own.file_name) == base_of(&file.file_name))
        })
    }

    /// The place of the included file that starts the program, if any does.
    fn driver(&self, own: &[SourceFile]) -> Option<usize> {
        if !self.runs_main || self.included.is_empty() {
            return None;
        }
        let is_java = self.language.id == JAVA;
        let own_classes = own.iter().filter(|file| is_java && self.is_code(file));
        let own_classes =
            own_classes.flat_map(|file| Outline::of(&ParsedSource::new(&self.text_of(file), JAVA)).defines);
        let names = Vec::from_iter(own_classes.chain(self.known_names.iter().cloned()));
        self.included.iter().position(|file| is_a_driver(file, &self.language, &names))
    }

    /// What a student's only source file is called beside the teacher's files.
    fn name_for(&self, file: &SourceFile, has_a_driver: bool) -> String {
        let extension = &self.language.extensions[0];
        if self.language.id == JAVA {
            let text = self.text_of(file);
            return format!("{}.java", java::class_names(&ParsedSource::new(&text, JAVA), "Submission").file);
        }
        let included = String::from_iter(self.included.iter().map(|file| decode(&file.source) + "\n"));
        let words = BTreeSet::from_iter(split_tokens(&included));
        let own = stem_of(&file.file_name);
        let known = self
            .known_names
            .iter()
            .map(String::as_str)
            .chain([own])
            .filter(|name| has_a_driver && words.contains(name));
        let names = known.chain(["main", "submission"]).map(|stem| format!("{stem}.{extension}"));
        names
            .into_iter()
            .find(|name| self.included.iter().all(|file| file.file_name != *name))
            .unwrap_or_default()
    }

    /// The index of the file that the tests should import. That is the file with the expected name, or else the one
    /// that defines or imports the most names that the tests use.
    fn file_under_test(&self, own: &[SourceFile]) -> usize {
        let Some(module) = self.module.as_ref().filter(|_| own.len() > 1) else { return 0 };
        let rank = |file: &SourceFile| {
            let text = self.text_of(file);
            let parsed = ParsedSource::new(&text, self.language.id);
            let is_wanted = |name: &&str| self.wanted_names.iter().any(|wanted| wanted == name);
            let usage = CodeUsage::of(&parsed);
            let mut offered = BTreeSet::from_iter(usage.top_level_names().filter(is_wanted));
            let defined = offered.len();
            for line in text.lines().filter(|line| line.starts_with("from ")) {
                offered.extend(split_tokens(line).into_iter().filter(is_wanted));
                offered.extend(
                    self.wanted_names.iter().map(String::as_str).filter(|_| line.contains("import *")),
                );
            }
            let is_named_so = module_of(&file.file_name).eq_ignore_ascii_case(module);
            (is_named_so && !offered.is_empty(), offered.len(), defined, is_named_so)
        };
        let places = (0..own.len()).rev().filter(|&place| self.is_code(&own[place]));
        places.max_by_key(|&place| rank(&own[place])).unwrap_or(0)
    }

    pub fn assemble(&self, mut own: Vec<SourceFile>) -> AssembledFiles {
        let driver = self.driver(&own);
        if self.module.is_some() {
            // These could take the place of the judge's own files, or of the test framework's.
            let is_plain =
                |name: &str| !name.starts_with('.') && !name.ends_with(".class") && !name.ends_with(".jar");
            let entry = own.remove(0);
            own.retain(|file| is_plain(&file.file_name));
            own.insert(
                0,
                SourceFile { file_name: entry.file_name.trim_start_matches(['.', '/']).into(), ..entry },
            );
        }
        let is_lone = own.iter().filter(|file| self.is_code(file)).count() == 1;
        if !is_lone && own.iter().any(|file| self.is_code(file) && !self.replaces(file)) {
            own.retain(|file| !self.replaces(file));
        }

        let first_code = own.iter().position(|file| self.is_code(file)).unwrap_or(0);
        own[..=first_code].rotate_right(1);
        let mut main_file = self.file_under_test(&own);
        if !self.runs_main {
            own[..=main_file].rotate_right(1);
            main_file = 0;
        }
        let entry = own.remove(0);
        own.retain(|file| !self.replaces(file));
        own.insert(0, entry);
        let handed_in = own.clone();
        if !self.included.is_empty()
            && (own.iter().filter(|file| self.is_code(file)).count() == 1 || self.replaces(&own[0]))
        {
            own[0].file_name = self.name_for(&own[0], driver.is_some());
        }
        main_file = main_file.min(own.len() - 1);
        self.move_into_the_solutions_package(&mut own);

        let mut included = self.included.clone();
        if let Some(place) = driver {
            own.iter_mut().for_each(|file| self.set_own_main_aside(file));
            own.insert(0, included.remove(place));
            main_file += 1;
        }
        AssembledFiles { own_files: own.len(), main_file, files: [own, included].concat(), handed_in }
    }

    /// A student's `main` is their own test code, and would clash with the driver's.
    fn set_own_main_aside(&self, file: &mut SourceFile) {
        if let (C | CPP, Ok(main)) = (self.language.id, Regex::new(r"\bmain(\s*\()"))
            && self.is_code(file)
        {
            let text = self.text_of(file);
            let parsed = ParsedSource::new(&text, self.language.id);
            file.source =
                parsed.with_code_rewritten(|code| main.replace_all(code, "own_main$1").into()).into();
        }
    }

    /// An IDE puts a new class in a package such as `org.example`, where the tests would not find it.
    fn move_into_the_solutions_package(&self, own: &mut [SourceFile]) {
        let packages_of = |files: &[SourceFile]| {
            let package_of = |file: &SourceFile| java::package(&ParsedSource::new(&self.text_of(file), JAVA));
            Vec::from_iter(BTreeSet::from_iter(
                files.iter().filter(|file| self.is_code(file)).map(package_of),
            ))
        };
        let [wanted] = &packages_of(&self.solution)[..] else { return };
        let packages = packages_of(own);
        let named = packages.iter().filter(|name| !name.is_empty()).map(|name| regex_lite::escape(name));
        let named = Vec::from_iter(named).join("|");
        // Once they are all in one package, the classes have no need to import each other.
        let declarations =
            Regex::new(&format!(r"\bpackage\s+[\w.]+\s*;|\bimport\s+(?:{named})\.(?:\w+|\*)\s*;"));
        let (Ok(declarations), false) = (declarations, packages.contains(wanted)) else { return };
        let line = if wanted.is_empty() { String::new() } else { format!("package {wanted}; ") };
        for file in own.iter_mut().filter(|file| self.is_code(file)) {
            let text = self.text_of(file);
            let rest = ParsedSource::new(&text, JAVA)
                .with_code_rewritten(|code| declarations.replace_all(code, "").into());
            file.source = format!("{line}{rest}").into();
        }
    }
}
