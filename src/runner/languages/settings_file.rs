//! Keeps the table of languages up to date with `languages.yaml` on the disk.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Mutex;

use bytes::Bytes;

use super::settings::parse;
use super::table::Languages;
use crate::model::encoding::decode;
use crate::model::text::list;
use crate::tasks::locked;

/// The file, which is read again whenever it may matter, so that no daemon needs restarting.
pub struct SettingsFile {
    path: PathBuf,
    last: Mutex<LastRead>,
}

struct LastRead {
    text: Bytes,
    mistake: Option<String>,
    /// From the last text that had no mistake.
    languages: Languages,
    /// How many times `languages` has been replaced.
    revision: u64,
}

impl SettingsFile {
    pub fn new(path: PathBuf) -> Self {
        let last =
            LastRead { text: Bytes::new(), mistake: None, languages: Languages::built_in(), revision: 0 };
        Self { path, last: Mutex::new(last) }
    }

    /// The languages as they were last read.
    pub fn languages(&self) -> Languages {
        locked(&self.last).languages.clone()
    }

    /// A number that changes whenever the languages do.
    pub fn revision(&self) -> u64 {
        locked(&self.last).revision
    }

    /// Reads the file again, and gives its text. With a mistake in it, the languages stay as they were.
    pub fn reload(&self) -> Result<Bytes, String> {
        let mut last = locked(&self.last);
        let file = self.path.display();
        let text = match std::fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                self.check_its_name().map(|()| Vec::new())?
            }
            read => read.map_err(|error| format!("cannot read {file}: {error}"))?,
        };
        if text != last.text {
            match parse(&file.to_string(), &decode(&text)) {
                Ok(table) => {
                    last.languages = Languages::new(table);
                    last.revision += 1;
                    last.mistake = None;
                }
                Err(mistake) => last.mistake = Some(mistake),
            }
            last.text = text.into();
        }
        match &last.mistake {
            Some(mistake) => Err(mistake.clone()),
            None => Ok(last.text.clone()),
        }
    }

    pub fn replace(&self, text: &[u8]) -> std::io::Result<()> {
        let _nobody_reads_it = locked(&self.last);
        std::fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
        std::fs::write(&self.path, text)
    }

    /// Work must not be graded without settings that a teacher believes to be in force.
    fn check_its_name(&self) -> Result<(), String> {
        match ["yml", "yaml.txt"]
            .map(|ending| self.path.with_extension(ending))
            .iter()
            .find(|near| near.exists())
        {
            Some(near) => Err(format!("{} is not read; rename it to languages.yaml", near.display())),
            None => Ok(()),
        }
    }

    /// For `doctor`.
    pub fn describe(&self) -> Result<String, String> {
        self.reload()?;
        let languages = self.languages();
        let set = languages.toolchains().iter().filter(|language| language.set_at.is_some());
        Ok(match list(set.map(|language| &language.name), "and") {
            names if names.is_empty() => {
                format!("none; {} can add a language or change flags", self.path.display())
            }
            names => format!("for {names}, in {}", self.path.display()),
        })
    }
}
