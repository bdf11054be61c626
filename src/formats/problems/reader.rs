//! A problem that is being read, and the steps that every package format shares.

use std::collections::HashMap;

use crate::formats::files::{Entry, safe_name};
use crate::formats::suites::layout::{CaseFiles, CaseLayout};
use crate::formats::suites::{Item, read_list};
use crate::local_files::{LocalFile, Staging, disk_error};
use crate::model::clean_text::{LastLine, copy_clean};
use crate::model::paths::is_plain_path;
use crate::model::text::quote;
use crate::model::{
    Arguments, Checker, DATA_FILE_BYTES, Digest, Error, MIB, NewCase, NewProblemCase, Note, Package,
    PackageFile, Protocol, Result, ScoreFile, SuiteName, TestKind, TimeRule, Tool, VISIBLE_GROUP, Worth,
};
use crate::scoring;

/// A problem that is being read.
pub(super) struct ProblemReader<'a> {
    pub source: String,
    pub layout: CaseLayout,
    /// All the files of a package, or the files of a plain folder that are not part of a case.
    pub files: Vec<Entry>,
    pub package: Package,
    /// In the order of the layout's cases. Any that is past the end has `usual_arguments`.
    pub details: Vec<CaseDetails>,
    pub usual_arguments: Arguments,
    pub time_rule: TimeRule,
    pub last_line: LastLine,
    pub unused_files: Vec<String>,
    pub unused_programs: Vec<Tool>,
    pub loose_files: Vec<PackageFile>,
    staging: &'a mut Staging,
    /// What each real file has been staged as.
    staged: HashMap<String, Digest>,
}

/// What a package says of one case.
#[derive(Clone, Default)]
pub(super) struct CaseDetails {
    pub arguments: Arguments,
    pub shown: [Option<String>; 2],
    pub data_files: Vec<PackageFile>,
}

impl<'a> ProblemReader<'a> {
    pub fn new(name: &SuiteName, source: String, mut layout: CaseLayout, staging: &'a mut Staging) -> Self {
        layout.notes.insert(0, format!("read as {}", layout.title).into());
        Self {
            source,
            files: layout.package.take().map_or_else(|| layout.others.clone(), |(_, files)| files),
            layout,
            package: Package { name: name.to_string(), title: name.to_string(), ..Package::default() },
            details: Vec::new(),
            usual_arguments: Arguments { checker: vec!["case_sensitive".into()], ..Arguments::default() },
            time_rule: TimeRule::default(),
            last_line: LastLine::Ended,
            unused_files: Vec::new(),
            unused_programs: Vec::new(),
            loose_files: Vec::new(),
            staging,
            staged: HashMap::new(),
        }
    }

    pub fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid("path", format!("{}: {cause}", self.source))
    }

    pub fn unsupported(&self, what: &str, sign: &str) -> Error {
        self.refusal(format!("{sign} makes it {what}, which is not supported"))
    }

    pub fn note(&mut self, note: impl Into<Note>) {
        self.layout.notes.push(note.into());
    }

    pub fn find(&self, name: &str) -> Option<Entry> {
        self.files.iter().find(|file| file.name.eq_ignore_ascii_case(name)).cloned()
    }

    /// The files in a folder, at any depth.
    pub fn under(&self, folder: &str) -> Vec<Entry> {
        let prefix = format!("{folder}/");
        self.files.iter().filter(|file| file.name.starts_with(&prefix)).cloned().collect()
    }

    /// Sets the files that a program may use in place of standard input and output. An empty name means no file.
    pub fn set_file_names(&mut self, input: &str, output: &str) -> Result<()> {
        if let Some(name) =
            [input, output].into_iter().find(|name| !name.is_empty() && safe_name(name) != **name)
        {
            return Err(self.refusal(format!("{} is no name for a program's input or output", quote(name))));
        }
        [self.package.input_file, self.package.output_file] =
            [input, output].map(|name| (!name.is_empty()).then(|| name.into()));
        Ok(())
    }

    pub fn stage_bytes(&mut self, bytes: &[u8]) -> Result<Digest> {
        self.staging.add_bytes(bytes)
    }

    fn stage_text(&mut self, label: &str, content: impl std::io::Read) -> Result<Digest> {
        let (local, mut file) = LocalFile::create(&self.staging.scratch)?;
        let other_kind = copy_clean(content, &mut file, self.last_line).map_err(disk_error)?;
        // A problem may well read raw bytes, but a document is what a teacher saved by mistake.
        if let Some(kind) = other_kind.filter(|kind| kind.contains("document") || kind.contains("UTF-16")) {
            return Err(Error::invalid(
                "path",
                format!("{label}: expected text, found {kind}; save it as plain text"),
            ));
        }
        self.staging.add(local.into())
    }

    /// `name` is its path in a program's working folder. Text is cleaned as an input is, and anything else is left as it is.
    pub fn stage_data_file(&mut self, name: &str, file: &Entry) -> Result<PackageFile> {
        let bytes = file.bytes()?;
        if bytes.len() > DATA_FILE_BYTES {
            return Err(
                file.fault(format!("it is over the limit of {} MiB for a data file", DATA_FILE_BYTES / MIB))
            );
        }
        if !is_plain_path(name) {
            return Err(file.fault("a program could not open a file of that name"));
        }
        let mut clean = Vec::new();
        copy_clean(&bytes[..], &mut clean, LastLine::AsItIs).map_err(disk_error)?;
        Ok(PackageFile { name: name.into(), digest: self.stage_bytes(&clean)? })
    }

    fn stage_case_file(&mut self, file: &Entry) -> Result<Digest> {
        let real = file.link_to.as_ref().unwrap_or(&file.label);
        if let Some(&digest) = self.staged.get(real) {
            return Ok(digest);
        }
        let digest = self.stage_text(&file.label, file.open().map_err(|error| file.failure(error))?)?;
        self.staged.insert(real.clone(), digest);
        Ok(digest)
    }

    /// A case may have several answer files, such as `1.ans` and `1.out`, but they must agree.
    fn stage_answer(&mut self, answers: &[Entry]) -> Result<Option<Digest>> {
        let mut digests =
            answers.iter().map(|answer| self.stage_case_file(answer)).collect::<Result<Vec<_>>>()?;
        digests.dedup();
        if digests.len() > 1 {
            return Err(
                self.refusal(format!("the answers {} and {} disagree", answers[0].name, answers[1].name))
            );
        }
        // Many interactors need no answer file.
        if digests.is_empty() && self.package.is_interactive() {
            return self.stage_bytes(b"").map(Some);
        }
        Ok(digests.pop())
    }

    pub fn cases(&mut self) -> Result<Vec<NewProblemCase>> {
        let usual = CaseDetails { arguments: self.usual_arguments.clone(), ..CaseDetails::default() };
        let mut cases = Vec::new();
        let worths = self.worths();
        let has_no_inputs =
            self.package.is_exercise && self.layout.cases.iter().all(|case| case.input.is_none());
        for (place, CaseFiles { name, group, input, answers, .. }) in
            self.layout.cases.clone().into_iter().enumerate()
        {
            let CaseDetails { arguments, shown, data_files } =
                self.details.get(place).unwrap_or(&usual).clone();
            let (label, input) = match input {
                Some(input) => (input.label.clone(), self.stage_case_file(&input)?),
                None if !data_files.is_empty() => {
                    (format!("{}/{name}.files", self.source), self.stage_bytes(b"")?)
                }
                // A task such as "print a greeting" has nothing to read.
                None if has_no_inputs => (
                    answers.first().map_or(name.clone(), |answer| answer.label.clone()),
                    self.stage_bytes(b"")?,
                ),
                None => {
                    let answer = answers.first().map_or(&name, |answer| &answer.label);
                    let cause = format!("{answer}: this answer has no input; add one, or remove it");
                    return Err(Error::invalid("path", cause));
                }
            };
            let answer = self.stage_answer(&answers)?;
            cases.push(NewProblemCase {
                worth: worths.get(&name).copied().unwrap_or_default(),
                name,
                group,
                input,
                label,
                answer,
                arguments,
                shown,
                data_files,
                kind: TestKind::Output,
                other_answers: Vec::new(),
                conversation: Vec::new(),
            });
        }
        let lists = std::mem::take(&mut self.layout.lists);
        let is_alone = cases.len() + lists.len() == 1;
        for item in lists.into_iter().flat_map(|list| read_list(list, is_alone)) {
            match item? {
                Item::Case(listed) => cases.push(self.listed_case(listed, cases.len() + 1)?),
                Item::Note(note) => self.note(note),
                Item::Pause => {}
            }
        }
        if cases.is_empty() && self.package.code_tests.is_none() {
            Err(self.refusal("it has no tests"))
        } else {
            Ok(cases)
        }
    }

    /// What each case is worth, by its name. This is empty unless the checker may give scores.
    fn worths(&self) -> HashMap<String, Worth> {
        let may_score = |checker: &Checker| {
            checker.score_file != ScoreFile::Never || checker.protocol == Protocol::Testlib
        };
        if !self.package.checker.as_ref().is_some_and(may_score) || self.layout.points_fault.is_some() {
            return HashMap::new();
        }
        let mut worths = HashMap::new();
        for group in scoring::groups_named(self.layout.cases.iter().map(|case| case.group.as_str())) {
            let rule = self.layout.settings.scoring.iter().find(|rule| rule.group == group.name);
            let points = self.layout.points.get(&group.name);
            worths.extend(points.map(|&points| {
                (group.name.clone(), Worth::of(scoring::worth_of_a_case(points, group.cases, rule)))
            }));
        }
        let worth = |case: &CaseFiles| {
            Some((case.name.clone(), *self.layout.worths.get(&case.name).or(worths.get(&case.group))?))
        };
        self.layout.cases.iter().filter_map(worth).collect()
    }

    fn listed_case(&mut self, case: NewCase, number: usize) -> Result<NewProblemCase> {
        let label = case.source_line.map_or(case.source.clone(), |line| format!("{}:{line}", case.source));
        if let Some(cause) = case.unreadable {
            return Err(Error::invalid("path", format!("{label}: {cause}")));
        }
        self.layout.settings.has_visible_tests |= self.package.is_exercise && case.group == VISIBLE_GROUP;
        Ok(NewProblemCase {
            name: if case.name.is_empty() { number.to_string() } else { case.name },
            group: case.group,
            input: self.stage_text(&label, &case.input[..])?,
            answer: case.expected.map(|answer| self.stage_text(&label, answer.as_bytes())).transpose()?,
            arguments: self.usual_arguments.clone(),
            shown: Default::default(),
            worth: Worth::Unstated,
            data_files: Vec::new(),
            kind: TestKind::Output,
            other_answers: Vec::new(),
            conversation: Vec::new(),
            label,
        })
    }

    pub fn note_what_it_lacks(&mut self) {
        let lacks = [
            (
                self.package.statement.is_empty(),
                "there is no statement, so students see only its samples and limits",
            ),
            (
                self.package.validators.is_empty() && !self.package.is_exercise,
                "there is no input validator, so every input is taken as valid",
            ),
        ];
        self.layout.notes.extend(lacks.into_iter().filter(|(is_so, _)| *is_so).map(|(_, note)| note));
    }
}
