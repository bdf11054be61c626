//! A package's program that is started as it stands: `build` and `run` scripts, a shell script or a binary.

use super::compiler::{refusal, run_compiler};
use super::interface::{CompileError, Compiled};
use super::program::LocalProgram;
use crate::model::SourceFile;
use crate::sandbox::SandboxResult;

const BUILD: &str = "build";
const RUN: &str = "run";
const SHELL: &str = "/bin/sh";

/// Whether the program's entry point is a `build` or `run` script.
pub fn is_script(files: &[SourceFile]) -> bool {
    files.first().is_some_and(|entry| [BUILD, RUN].contains(&entry.file_name.as_str()))
}

/// Whether the kernel can start it. Any other file is the shell's to read.
fn starts_itself(content: &[u8]) -> bool {
    content.starts_with(b"#!") || content.starts_with(b"\x7FELF")
}

/// `program` has no files yet.
pub async fn build(mut program: LocalProgram, files: &[SourceFile]) -> SandboxResult<Compiled> {
    let isolation = program.isolation;
    let folder = program.job.program_folder();
    for file in files {
        program.job.write(&file.file_name, &file.source)?;
    }
    program.job.make_executable()?;
    if let Some(build) = files.iter().find(|file| file.file_name == BUILD) {
        let shell = (!starts_itself(&build.source)).then_some(SHELL);
        let command = shell.into_iter().chain(["./build"]).map(String::from).collect();
        if let Some(error) = refusal(run_compiler(&program, command, None).await?) {
            return Ok(Compiled::new(Err(error), isolation));
        }
        program.job.make_executable()?;
    }
    let Ok(run) = std::fs::read(folder.join(RUN)) else {
        return Ok(Compiled::new(Err(CompileError::new("`build` left no file named `run`")), isolation));
    };
    if !starts_itself(&run) {
        program.run_override = Some("/bin/sh ../program/run");
    }
    Ok(Compiled::new(Ok(program), isolation))
}
