//! Writes a suite as a folder that reads back the same.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::manifest::{self, ListedCase, Manifest};
use super::recognise;
use crate::formats::files::{empty_folder, safe_name, tree, write_file};
use crate::model::{Limits, NewCase, Result, Suite};
use crate::problems;

/// A folder that is being filled with a suite's cases.
pub struct SuiteExport {
    folder: PathBuf,
    cases: Vec<ListedCase>,
    /// In lower case, since some file systems ignore it.
    taken: HashSet<String>,
    /// Whether each input so far is recognised as its own problem.
    recognisable: bool,
}

impl SuiteExport {
    pub fn begin(folder: &Path) -> Result<Self> {
        empty_folder(folder)?;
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
            problem: None,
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
        write_file(&self.folder.join(name), bytes)
    }
}

/// A relative path that stays inside its folder, and is legal on every common system.
fn safe_path(name: &str) -> String {
    let parts: Vec<&str> = name.split('/').collect();
    let safe_part = |(depth, part): (usize, &&str)| {
        let mut part = safe_name(part);
        // A folder must not take the name of a file beside it.
        let like_a_file =
            [".in", ".ans", ".json"].iter().any(|extension| part.to_lowercase().ends_with(extension));
        if like_a_file && depth + 1 < parts.len() {
            part.push('_');
        }
        part
    };
    parts.iter().enumerate().map(safe_part).collect::<Vec<_>>().join("/")
}
