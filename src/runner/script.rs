//! A package's program that is started as it stands: `build` and `run` scripts, a shell script or a binary.

use std::path::PathBuf;

use super::Compiled;
use super::compile::{refusal, run_compiler};
use super::job_folder::JobFolder;
use super::languages::{self, Language};
use super::local::LocalRunner;
use super::program::LocalProgram;
use super::toolchain::Toolchain;
use crate::model::{LanguageId, SourceFile};
use crate::sandbox::SandboxResult;

const BUILD: &str = "build";
const RUN: &str = "run";
const SHELL: &str = "/bin/sh";

/// It is not among the languages that students have.
pub static SCRIPT: Language = Language {
    run: "../program/run",
    out_of_memory: &["Cannot allocate memory"],
    ..Language::new(LanguageId("script"), "A script")
};

/// By its entry point.
pub fn is_script(files: &[SourceFile]) -> bool {
    files.first().is_some_and(|entry| [BUILD, RUN].contains(&entry.file_name.as_str()))
}

/// Whether the kernel can start it. Any other file is the shell's to read.
fn starts_itself(content: &[u8]) -> bool {
    content.starts_with(b"#!") || content.starts_with(b"\x7FELF")
}

impl LocalRunner {
    pub(super) async fn build_script(&self, files: &[SourceFile]) -> SandboxResult<Compiled> {
        let job = JobFolder::new(&self.scratch)?;
        let mut program = LocalProgram::new(job, self.script_toolchain().await?, self.isolation().await?);
        let isolation = program.isolation;
        let folder = program.job.program_folder();
        for file in files {
            program.job.write(&file.file_name, &file.source)?;
        }
        program.job.make_executable()?;
        if let Some(build) = files.iter().find(|file| file.file_name == BUILD) {
            let shell = (!starts_itself(&build.source)).then_some(SHELL);
            let command = shell.into_iter().chain(["./build"]).map(String::from).collect();
            if let Some(words) = refusal(run_compiler(&program, command, None).await?) {
                return Ok(Compiled::new(Err(words), isolation));
            }
            program.job.make_executable()?;
        }
        let Ok(run) = std::fs::read(folder.join(RUN)) else {
            return Ok(Compiled::new(Err("`build` left no file named `run`".into()), isolation));
        };
        if !starts_itself(&run) {
            program.run = "/bin/sh ../program/run";
        }
        Ok(Compiled::new(Ok(program), isolation))
    }

    /// The system's programs, and the Python that students get.
    async fn script_toolchain(&self) -> SandboxResult<Toolchain> {
        let python = match languages::with_id(languages::PYTHON) {
            Some(python) => self.toolchain(python).await.ok(),
            None => None,
        };
        let tool = python.map_or(PathBuf::from("/usr/bin/sh"), |python| python.tool);
        let toolchain = Toolchain::new(&SCRIPT, tool, None);
        self.check_hides_the_data(&toolchain)?;
        Ok(toolchain)
    }
}
