//! A teacher's own problem as grading needs it. Every input and answer is a file.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::OnceCell;

use super::alphabet::Alphabet;
use super::ending;
use crate::calls::TestCall;
use crate::local_files::{LocalFile, Staging};
use crate::model::paths::stem_of;
use crate::model::{
    Arguments, CaseData, DEFAULT_TIME_LIMIT_MS, Digest, Error, Io, Label, MIB, NAME_BYTES, Package,
    PackageFile, Result, Settings, SourceFile, TestKind,
};
use crate::runner::{Conditions, EntryPoint};
use crate::sandbox::{Attachment, Resources};
use crate::scoring::own_file_names;
use crate::shape::InputShape;
use crate::tasks::blocking;

/// For one run of a checker, a validator or a generator, unless the package says otherwise.
const TOOL_SECONDS: u64 = 20;
const TOOL_MEMORY_MIB: u64 = 2048;
const TOOL_OUTPUT_MIB: u64 = 64;

/// An input from outside the suite is tried with no more than this many of its cases' arguments.
const MOST_ARGUMENTS: usize = 16;

/// A problem's alphabet is taken from the beginnings of this many of its inputs.
const ALPHABET_CASES: usize = 1000;
const ALPHABET_BYTES: usize = 16 << 10;

/// The sizes that the generator is asked for, in each round.
pub const GENERATOR_SIZES: [u32; 12] = [1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100];
const GENERATOR_ROUNDS: usize = 40;

/// Where a problem's files are read from.
#[async_trait]
pub trait FileSource: Send + Sync {
    async fn file(&self, digest: Digest) -> Result<Arc<LocalFile>>;

    /// A folder for more temporary files.
    fn scratch(&self) -> &Path;

    /// Reads up to `most_bytes` of each file into memory.
    async fn read_files(&self, files: &[PackageFile], most_bytes: usize) -> Result<Vec<SourceFile>> {
        let mut read = Vec::new();
        for PackageFile { name, digest } in files {
            let source = self.file(*digest).await?.head(most_bytes)?.into();
            read.push(SourceFile { file_name: name.clone(), source });
        }
        Ok(read)
    }
}

#[async_trait]
impl FileSource for Staging {
    async fn file(&self, digest: Digest) -> Result<Arc<LocalFile>> {
        self.get(digest)
    }

    fn scratch(&self) -> &Path {
        &self.scratch
    }
}

/// One version of a teacher's own problem, ready to grade on.
pub struct OwnProblem {
    pub package: Package,
    /// In the suite's order.
    pub cases: Vec<CaseData>,
    pub files: Arc<dyn FileSource>,
    /// The generator's tests so far. They are kept here so that all students' searches share them.
    pub(super) generated: Vec<OnceCell<Option<GeneratedTest>>>,
    /// The shape of its inputs, if that is clear.
    pub(super) inferred: OnceCell<Option<InferredShape>>,
    /// The test for each input or call that a search has made up, or `None` if the input cannot be used.
    pub(super) drawn: Mutex<HashMap<String, Option<GeneratedTest>>>,
    /// A digest of the words of each small input in the suite.
    pub(super) small_inputs: OnceCell<HashSet<Digest>>,
    alphabet: OnceCell<Alphabet>,
}

/// An input with its answer, on this machine's disk.
#[derive(Clone)]
pub struct LoadedCase {
    pub input: Arc<LocalFile>,
    pub answer: Arc<LocalFile>,
    /// The answer with the teacher's prompts, which is right too.
    pub other_answers: Vec<Arc<LocalFile>>,
    pub arguments: Arguments,
    /// With their paths in the working folder.
    pub data_files: Vec<(String, Arc<LocalFile>)>,
    pub kind: TestKind,
}

impl LoadedCase {
    /// The input of a test of the kind `Call`.
    pub async fn call(&self) -> Result<TestCall> {
        let input = self.input.clone();
        let not_a_call = || {
            Error::invalid(
                "input",
                "expected a call in Python's notation, such as area(2, 3) or Counter(3).get()",
            )
        };
        blocking(move |_| TestCall::parse(input.excerpt(MIB)?.trim()).ok_or_else(not_a_call)).await
    }

    pub(super) fn data_attachments(&self) -> Result<Vec<(Attachment, File)>> {
        self.data_files
            .iter()
            .map(|(name, file)| Ok((Attachment::Copy(name.clone()), file.open()?)))
            .collect()
    }

    /// Gives the digests of the answer and of its other forms.
    pub fn stage_answers(&self, staging: &mut Staging) -> Result<(Digest, Vec<Digest>)> {
        let others =
            self.other_answers.iter().map(|other| staging.add(other.clone())).collect::<Result<_>>()?;
        Ok((staging.add(self.answer.clone())?, others))
    }
}

/// What the tests show of the inputs that are valid.
pub(super) struct InferredShape {
    pub shape: InputShape,
    /// On the tests, the solution reads every line, or tries to read more.
    pub reads_all: bool,
    pub reads_past_the_end: bool,
    /// A digest of the words of each test's answer.
    pub answers: Vec<Digest>,
}

/// A valid input that is not in the suite, with its answer.
#[derive(Clone)]
pub struct GeneratedTest {
    pub input: String,
    pub answer: String,
    pub other_answers: Vec<String>,
    pub arguments: Arguments,
}

impl OwnProblem {
    pub fn new(package: Package, cases: Vec<CaseData>, files: Arc<dyn FileSource>) -> Self {
        let rounds = if package.generator.is_some() { GENERATOR_ROUNDS } else { 0 };
        let generated = vec![OnceCell::new(); rounds * GENERATOR_SIZES.len()];
        Self {
            package,
            cases,
            files,
            generated,
            inferred: OnceCell::new(),
            drawn: Mutex::default(),
            small_inputs: OnceCell::new(),
            alphabet: OnceCell::new(),
        }
    }

    pub(super) async fn alphabet(&self) -> Result<&Alphabet> {
        let read_inputs = || async {
            let mut alphabet = Alphabet::default();
            for case in self.cases.iter().take(ALPHABET_CASES) {
                let head = self.files.file(case.input).await?.head(ALPHABET_BYTES)?;
                alphabet.add(&String::from_utf8_lossy(&head));
            }
            Ok(alphabet)
        };
        self.alphabet.get_or_try_init(read_inputs).await
    }

    pub async fn load(&self, index: usize) -> Result<LoadedCase> {
        let CaseData { input, answer, other_answers, arguments, data_files, kind, .. } = &self.cases[index];
        let mut case = LoadedCase {
            input: self.files.file(*input).await?,
            answer: self.files.file(*answer).await?,
            other_answers: Vec::new(),
            arguments: arguments.clone(),
            data_files: self.data_files(data_files).await?,
            kind: kind.clone(),
        };
        for other in other_answers {
            case.other_answers.push(self.files.file(*other).await?);
        }
        Ok(case)
    }

    /// A case with an empty answer. `own_files` are its data files, beside those of every test.
    pub(super) async fn unanswered(
        &self,
        input: Arc<LocalFile>,
        arguments: Arguments,
        own_files: &[PackageFile],
    ) -> Result<LoadedCase> {
        let data_files = self.data_files(own_files).await?;
        Ok(LoadedCase {
            kind: self.kind_of(&input)?,
            input,
            answer: self.file_holding("")?,
            other_answers: Vec::new(),
            arguments,
            data_files,
        })
    }

    /// The same for an input that is in memory, and has no data files of its own.
    pub(super) async fn unanswered_text(&self, input: &str, arguments: Arguments) -> Result<LoadedCase> {
        self.unanswered(self.file_holding(input)?, arguments, &[]).await
    }

    /// The kind of test that a new input makes. Where both kinds are possible, a call starts with a name of the program's.
    pub fn kind_of(&self, input: &LocalFile) -> Result<TestKind> {
        let Some(tests) = &self.package.code_tests else { return Ok(TestKind::Output) };
        let start = input.excerpt(NAME_BYTES)?;
        let starts_with_a_call = start.split_once('(').is_some_and(|(name, _)| tests.knows(name.trim()));
        Ok(if !tests.has_output_tests || starts_with_a_call { TestKind::Call } else { TestKind::Output })
    }

    pub async fn read_all(&self, files: &[PackageFile]) -> Result<Vec<SourceFile>> {
        self.files.read_files(files, usize::MAX).await
    }

    /// The names, without extensions, that included code may know a program's file by. The likeliest comes first.
    pub fn known_names(&self) -> Vec<String> {
        let Package { program_name, starter, solution, examples, name, .. } = &self.package;
        let programs = solution.iter().chain(examples.iter().map(|example| &example.tool));
        let files = starter.iter().chain(programs.filter_map(|program| program.files.first()));
        let stems = files.map(|file| stem_of(&file.name).to_owned());
        program_name
            .iter()
            .cloned()
            .chain(stems)
            .chain([name.clone(), "solution".into(), "submission".into()])
            .collect()
    }

    pub(super) async fn data_files(
        &self,
        own_files: &[PackageFile],
    ) -> Result<Vec<(String, Arc<LocalFile>)>> {
        let mut files = Vec::new();
        for PackageFile { name, digest } in self.package.data_files_with(own_files) {
            files.push((name.clone(), self.files.file(*digest).await?));
        }
        Ok(files)
    }

    /// An input is valid if it would be in any group. The last groups are the widest, so they come first.
    pub fn all_arguments(&self) -> Vec<Arguments> {
        let mut seen = HashSet::new();
        let distinct =
            self.cases.iter().rev().map(|case| &case.arguments).filter(|arguments| seen.insert(*arguments));
        distinct.take(MOST_ARGUMENTS).cloned().collect()
    }

    /// How a student's program is run.
    pub(super) fn conditions(&self, settings: &Settings) -> Conditions {
        let (input_file, output_file) = own_file_names(&self.package, settings.io);
        Conditions {
            input_on_stdin: input_file.is_none() || settings.io != Some(Io::Files),
            has_own_data_files: self.package.is_exercise,
            input_file,
            output_file,
            ..Conditions::plain(ending::limits(settings, DEFAULT_TIME_LIMIT_MS))
        }
    }

    /// How a program is run for a call. Standard input is empty.
    pub(super) fn call_conditions(&self, settings: &Settings) -> Conditions {
        Conditions {
            entry: EntryPoint::Call,
            input_on_stdin: true,
            input_file: None,
            output_file: None,
            ..self.conditions(settings)
        }
    }

    pub(super) fn tool_limits(&self) -> Resources {
        Resources {
            cpu: Duration::from_secs(self.package.tool_seconds.unwrap_or(TOOL_SECONDS)),
            memory_bytes: self.package.tool_memory_mib.unwrap_or(TOOL_MEMORY_MIB) * MIB as u64,
            output_bytes: TOOL_OUTPUT_MIB * MIB as u64,
        }
    }

    pub(super) fn file_holding(&self, text: impl AsRef<[u8]>) -> Result<Arc<LocalFile>> {
        LocalFile::holding(self.files.scratch(), text.as_ref()).map(Arc::new)
    }
}

/// An answer as a student sees it.
pub fn shown_answer(text: &str) -> Label {
    text.trim_end().to_owned().into()
}
