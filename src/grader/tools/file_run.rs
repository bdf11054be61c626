//! Runs a program with its input and its output in files.

use std::path::Path;
use std::sync::Arc;

use crate::grader::own_problem::{LoadedCase, OwnProblem};
use crate::local_files::LocalFile;
use crate::model::{MIB, Result};
use crate::runner::{Call, Conditions, Executor};
use crate::sandbox::{Attachment, Outcome};
use crate::scoring::prompts::Conversation;

/// Prompts are told apart only where the input and the output each have at most this much.
const CONVERSATION_BYTES: u64 = 16 * MIB as u64;

pub fn can_be_typed(input: &LocalFile, conditions: &Conditions) -> Result<bool> {
    Ok(conditions.input_on_stdin && (1..=CONVERSATION_BYTES).contains(&input.size()?))
}

/// `None` if the output is too long.
pub fn conversation_in(output: &LocalFile, outcome: &Outcome) -> Result<Option<Conversation>> {
    if output.size()? > CONVERSATION_BYTES {
        return Ok(None);
    }
    Ok(Some(Conversation { output: output.head(usize::MAX)?, pauses: outcome.pauses.clone() }))
}

/// One run, whose output is kept whole.
pub struct FileRun<'a> {
    pub conditions: &'a Conditions,
    pub input: &'a LocalFile,
    pub arguments: &'a [String],
    pub data_files: &'a [(String, Arc<LocalFile>)],
    pub scratch: &'a Path,
}

impl<'a> FileRun<'a> {
    pub fn of(case: &'a LoadedCase, conditions: &'a Conditions, problem: &'a OwnProblem) -> Self {
        let LoadedCase { input, arguments, data_files, .. } = case;
        Self {
            conditions,
            input,
            arguments: &arguments.program,
            data_files,
            scratch: problem.files.scratch(),
        }
    }

    pub async fn on(&self, program: &mut dyn Executor) -> Result<(Outcome, Arc<LocalFile>)> {
        let (printed, to_printed) = LocalFile::create(self.scratch)?;
        let mut files = vec![(Attachment::Input, self.input.open()?), (Attachment::Output, to_printed)];
        // A data file must not stand in for the input, or be read back as the program's answer.
        let reserved = [&self.conditions.input_file, &self.conditions.output_file];
        for (name, file) in self.data_files {
            if reserved.into_iter().flatten().all(|reserved| !reserved.eq_ignore_ascii_case(name)) {
                files.push((Attachment::Copy(name.clone()), file.open()?));
            }
        }
        let mut written = None;
        if self.conditions.output_file.is_some() {
            let (file, to_file) = LocalFile::create(self.scratch)?;
            files.push((Attachment::OutputFile, to_file));
            written = Some(file);
        }
        let call = Call { arguments: self.arguments.into(), files, ..Call::default() };
        let mut outcome = program.call(self.conditions, call).await?;
        // If the program wrote the file, or had to, standard output may hold anything.
        let wrote_the_file = outcome.output_file.as_ref().is_some_and(|words| !words.trim().is_empty());
        let output = match written {
            Some(file) if wrote_the_file || !self.conditions.input_on_stdin => {
                outcome.pauses.clear();
                file
            }
            _ => printed,
        };
        Ok((outcome, Arc::new(output)))
    }
}
