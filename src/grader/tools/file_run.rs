//! Runs a program with its input and its output in files.

use std::path::Path;
use std::sync::Arc;

use crate::local_files::LocalFile;
use crate::model::Result;
use crate::runner::{Call, Conditions, Executor};
use crate::sandbox::{Attachment, Outcome};

/// One run, whose output is kept whole.
pub struct FileRun<'a> {
    pub conditions: &'a Conditions,
    pub input: &'a LocalFile,
    pub arguments: &'a [String],
    pub scratch: &'a Path,
}

impl FileRun<'_> {
    pub async fn on(&self, program: &mut dyn Executor) -> Result<(Outcome, Arc<LocalFile>)> {
        let (printed, to_printed) = LocalFile::create(self.scratch)?;
        let mut files = vec![(Attachment::Input, self.input.open()?), (Attachment::Output, to_printed)];
        let mut written = None;
        if self.conditions.output_file.is_some() {
            let (file, to_file) = LocalFile::create(self.scratch)?;
            files.push((Attachment::OutputFile, to_file));
            written = Some(file);
        }
        let call = Call { arguments: self.arguments.into(), files, ..Call::default() };
        let outcome = program.call(self.conditions, call).await?;
        // If the program wrote the file, or had to, standard output may hold anything.
        let wrote_the_file = outcome.output_file.as_ref().is_some_and(|words| !words.trim().is_empty());
        let output = match written {
            Some(file) if wrote_the_file || !self.conditions.input_on_stdin => file,
            _ => printed,
        };
        Ok((outcome, Arc::new(output)))
    }
}
