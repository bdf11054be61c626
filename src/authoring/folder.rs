//! Reads a problem from a folder that exists only as a list of files.

use crate::formats::problems::{self, ExportedFile, ProblemInbox};
use crate::local_files::Staging;
use crate::model::{
    Choices, Error, FilePiece, KeptSetting, NewProblem, ProblemOptions, Replacing, Result, SuiteName,
};
use crate::service::{ProblemUpload, Teacher};
use crate::tasks::blocking;

pub struct ProblemFolder {
    pub name: SuiteName,
    /// What messages and the history call the folder.
    pub source: &'static str,
    pub files: Vec<(String, ExportedFile)>,
    /// The teacher's settings. The solution and the generator are among the files.
    pub choices: Choices,
    pub reset: Vec<KeptSetting>,
}

impl ProblemFolder {
    /// Gives all that is needed to add the problem, or to try it out.
    pub async fn read(
        self,
        teacher: &Teacher,
        replacing: Replacing,
    ) -> Result<(ProblemUpload, NewProblem, Staging)> {
        let Self { name, source, files, choices, reset } = self;
        let upload = teacher.open_problem(&name, replacing).await?;
        let mut staging = teacher.staging();
        let mut inbox = ProblemInbox::new(source, &staging.scratch, teacher.limits(), teacher.languages())?;
        for (name, content) in files {
            let piece = |data| FilePiece { name: name.clone(), data, ..FilePiece::default() };
            match content {
                ExportedFile::Text(text) => inbox.add(piece(text.into()))?,
                ExportedFile::Stored(digest) => {
                    let gone = || {
                        Error::invalid(
                            "files",
                            format!("the file {name} is no longer stored; attach it again"),
                        )
                    };
                    inbox.add(piece(teacher.file_piece(digest, 0).await?.ok_or_else(gone)?))?;
                    for position in 1.. {
                        let Some(data) = teacher.file_piece(digest, position).await? else { break };
                        inbox.add(piece(data))?;
                    }
                }
            }
        }
        let options = ProblemOptions::new(name, source.into(), false, choices)?;
        blocking(move |_| Ok((upload, problems::read(inbox, options, reset, &mut staging)?, staging))).await
    }
}
