//! A package's programs, each a file or a folder.

use std::collections::BTreeMap;

use super::reader::ProblemReader;
use crate::formats::files::{Entry, tree};
use crate::model::encoding::decode;
use crate::model::paths::path_in;
use crate::model::{Advice, Error, MIB, PackageFile, Result, Tool};
use crate::runner::languages::{C, CPP, Languages};
use crate::source::{is_header, normalize};

/// A program is held in memory to be compiled.
const MOST_BYTES: usize = 32 * MIB;
const MOST_FILES: usize = 200;

/// One program's files, named from its folder.
pub struct ProgramFiles {
    /// Its file or folder.
    pub name: String,
    pub files: Vec<Entry>,
}

/// What a program may be written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Allowed {
    StudentsLanguages,
    AlsoScripts,
}

impl ProgramFiles {
    pub fn of_file(file: &Entry) -> Self {
        Self { name: file.name.clone(), files: vec![Entry { name: file.base().into(), ..file.clone() }] }
    }

    /// All the files in a folder, if it has any. A program of one file is named after that file.
    pub fn of_folder(files: &[Entry], folder: &str) -> Option<Self> {
        let files = tree::inside(files, folder);
        let name = match &files[..] {
            [] => return None,
            [only] => only.name.clone(),
            _ => folder.into(),
        };
        Some(Self { name, files })
    }

    /// With the headers that it may include.
    pub fn with_headers(file: &Entry, others: &[Entry]) -> Self {
        let mut program = Self::of_file(file);
        let is_c = file.language().is_some_and(|language| [C, CPP].contains(&language.id));
        let headers = others.iter().filter(|other| is_c && is_header(&other.name));
        program.files.extend(headers.map(|header| Entry { name: header.base().into(), ..header.clone() }));
        program
    }
}

/// Treats each file and each folder directly in `folder` as one program.
pub fn programs_in(files: &[Entry], folder: &str) -> Vec<ProgramFiles> {
    let mut programs: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    for file in tree::inside(files, folder) {
        let (top, inner) = file.name.split_once('/').unwrap_or((&file.name, &file.name));
        let name = path_in(folder, top);
        programs.entry(name).or_default().push(Entry { name: inner.into(), ..file.clone() });
    }
    programs.into_iter().map(|(name, files)| ProgramFiles { name, files }).collect()
}

/// Reads the solution or generator that the teacher gave separately from the problem's folder, if there is one.
pub fn given(reader: &mut ProblemReader, files: &[Entry]) -> Result<Option<Tool>> {
    match &programs_in(files, "")[..] {
        [] => Ok(None),
        [program] => required(reader, program).map(Some),
        [first, ..] => Err(Error::invalid(
            "path",
            format!("{}: the files of one program must be in one folder", first.name),
        )),
    }
}

/// Like [`read`], but a program in no known language is an error.
pub fn required(reader: &mut ProblemReader, program: &ProgramFiles) -> Result<Tool> {
    let label = program.files.first().map_or(&program.name, |file| &file.label);
    let unknown = || {
        Error::invalid("path", format!("{label}: it is in no language that the judge has"))
            .advising(Advice::CheckMachine)
    };
    read(reader, program, Allowed::AlsoScripts, None)?.ok_or_else(unknown)
}

/// `None` if it is in no language that is allowed.
pub fn read(
    reader: &mut ProblemReader,
    program: &ProgramFiles,
    allowed: Allowed,
    entry_point: Option<&str>,
) -> Result<Option<Tool>> {
    let mut files = Vec::new();
    let mut bytes = 0;
    for file in &program.files {
        let content = file.bytes()?;
        bytes += content.len();
        if bytes > MOST_BYTES || files.len() == MOST_FILES {
            return Err(reader.refusal(format!(
                "{} is over the limit of {MOST_FILES} files or {}MiB for a program",
                program.name,
                MOST_BYTES / MIB
            )));
        }
        // The format takes a capital C for C++.
        files.push((
            if file.name.ends_with(".C") { format!("{}pp", file.name) } else { file.name.clone() },
            content,
        ));
    }
    let named = |wanted: &str| files.iter().position(|(name, _)| name == wanted);
    let script = match allowed {
        Allowed::AlsoScripts => ["build", "run"].into_iter().find_map(named),
        Allowed::StudentsLanguages => None,
    };
    let main = program.files.first().and_then(|first| main_source(&files, &first.languages));
    let entry = match (script.or(entry_point.and_then(named)).or(main), &mut files[..]) {
        (Some(entry), _) => entry,
        (None, [(name, content)]) if allowed == Allowed::AlsoScripts && runs_as_it_is(name, content) => {
            *name = "run".into();
            0
        }
        (None, _) => return Ok(None),
    };
    files[..=entry].rotate_right(1);
    let mut tool = Tool { name: program.name.clone(), files: Vec::new() };
    for (name, mut content) in files {
        // A shell takes a carriage return for part of a word.
        if ["build", "run"].contains(&name.as_str()) && !content.starts_with(ELF) {
            content = normalize(&content).into();
        }
        tool.files.push(PackageFile { name, digest: reader.stage_bytes(&content)? });
    }
    Ok(Some(tool))
}

const ELF: &[u8] = b"\x7FELF";

fn is_python_2(content: &[u8]) -> bool {
    content.starts_with(b"#!") && decode(content).lines().next().is_some_and(|line| line.contains("python2"))
}

fn runs_as_it_is(name: &str, content: &[u8]) -> bool {
    content.starts_with(ELF) || name.ends_with(".sh") || (content.starts_with(b"#!") && !is_python_2(content))
}

/// The likeliest entry point among the files in a known language.
fn main_source(files: &[(String, Vec<u8>)], languages: &Languages) -> Option<usize> {
    let likelihood = |(name, content): &(String, Vec<u8>)| {
        if name.ends_with(".txt") || is_python_2(content) {
            return None;
        }
        let language = languages.of_file(name)?;
        let is_named_so = ["main", "__main__"].contains(&name.split('.').next()?.to_lowercase().as_str());
        let has_main = ["main(", "main (", "__main__"].iter().any(|sign| decode(content).contains(sign));
        Some((language.id == CPP, is_named_so, has_main))
    };
    let sources = files.iter().enumerate().rev().filter_map(|(place, file)| Some((place, likelihood(file)?)));
    sources.max_by_key(|(_, likelihood)| *likelihood).map(|(place, _)| place)
}
