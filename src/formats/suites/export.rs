//! Writes a suite as a folder that reads back the same.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::{self, ListedCase, Manifest};
use super::recognise;
use crate::formats::files::{file_error, is_litter, tree};
use crate::model::text::shorten;
use crate::model::{Error, Limits, NewCase, Result, Suite};
use crate::problems;

/// A folder that is being filled with a suite's cases.
pub struct Export {
    folder: PathBuf,
    cases: Vec<ListedCase>,
    /// In lower case, since some file systems ignore it.
    taken: HashSet<String>,
    /// Whether each input so far is recognised as its own problem.
    recognisable: bool,
}

impl Export {
    pub fn begin(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).map_err(|error| file_error(folder, error))?;
        if fs::read_dir(folder).map_err(|error| file_error(folder, error))?.next().is_some() {
            return Err(Error::Conflict(format!(
                "{} is not empty; export to a new folder",
                folder.display()
            )));
        }
        Ok(Self { folder: folder.into(), cases: Vec::new(), taken: HashSet::new(), recognisable: true })
    }

    pub fn add(&mut self, case: NewCase) -> Result<()> {
        let mut file = safe_path(&case.name);
        while !self.taken.insert(file.to_lowercase()) {
            file = format!("{file}_{}", self.cases.len() + 1);
        }
        self.write(&format!("{file}.in"), &case.input)?;
        self.write(&format!("{file}.ans"), format!("{}\n", case.expected.unwrap_or_default()).as_bytes())?;
        self.recognisable = self.recognisable
            && problems::parse(&case.input, None)
                .is_ok_and(|parsed| parsed.instance.problem.id().0 == case.problem);
        self.cases.push(ListedCase { file, name: case.name, group: case.group, problem: case.problem });
        Ok(())
    }

    pub fn finish(mut self, suite: &Suite) -> Result<()> {
        let read_back = recognise::layout_of("", tree::read(&self.folder, Limits::default())?, false)
            .map(|layout| layout.cases)
            .unwrap_or_default();
        let files_say_it_all = self.recognisable
            && read_back
                .iter()
                .map(|case| (&case.name, &case.group))
                .eq(self.cases.iter().map(|case| (&case.name, &case.group)));
        let manifest = Manifest {
            settings: suite.settings.clone(),
            points: suite
                .groups
                .iter()
                .filter_map(|group| Some((group.name.clone(), group.points?.as_f64())))
                .collect(),
            cases: if files_say_it_all { Vec::new() } else { std::mem::take(&mut self.cases) },
        };
        let json = serde_json::json!(manifest);
        if json == serde_json::json!({}) {
            return Ok(());
        }
        self.write(manifest::FILE_NAME, format!("{json:#}\n").as_bytes())
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(name);
        let written =
            fs::create_dir_all(path.parent().unwrap_or(&self.folder)).and_then(|()| fs::write(&path, bytes));
        written.map_err(|error| file_error(&path, error))
    }
}

/// A relative path that stays inside its folder, and is legal on every common system.
fn safe_path(name: &str) -> String {
    let parts: Vec<&str> = name.split('/').collect();
    let safe_part = |(depth, part): (usize, &&str)| {
        let is_illegal = |c: char| c.is_control() || r#"<>:"\|?*"#.contains(c);
        let mut part = shorten(part, 200).replace(is_illegal, "_");
        // A folder must not take the name of a file beside it.
        let like_a_file =
            [".in", ".ans", ".json"].iter().any(|extension| part.to_lowercase().ends_with(extension));
        if part.is_empty() || part.ends_with(['.', ' ']) || (like_a_file && depth + 1 < parts.len()) {
            part.push('_');
        }
        if is_litter(&part) || is_windows_device(&part) {
            part.insert(0, '_');
        }
        part
    };
    parts.iter().enumerate().map(safe_part).collect::<Vec<_>>().join("/")
}

fn is_windows_device(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or(part).to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    )
}
