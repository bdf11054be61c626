//! The drivers that are put beside a program so that tests can call its functions and classes.
//!
//! `snapjudge_harness/` has Python's, `calls.cjs` has JavaScript's, and `java/` has Java's, with the
//! JUnit runner, the warm compiler and the JVM that tests share.

mod compiled;
pub mod java;
mod java_compiler;
pub mod junit;
pub mod python;

pub use self::compiled::{CompiledDrivers, version_of};
pub use self::java_compiler::JavaCompilers;
use super::interface::{EntryPoint, Harness};
use super::languages::{JAVA, JAVASCRIPT, PYTHON};
use super::layout::ProgramLayout;
use super::program::LocalProgram;
use crate::model::encoding::decode;
use crate::model::paths::{base_of, folder_of};
use crate::sandbox::{SandboxError, SandboxResult};
use crate::source::{ParsedSource, javascript};
use crate::tasks::blocking;

/// For a program that has been built.
pub async fn add_drivers(
    program: &mut LocalProgram,
    layout: &ProgramLayout,
    harness: &Harness,
    compiled: &CompiledDrivers,
) -> SandboxResult<()> {
    match program.toolchain.language.id {
        PYTHON => python::add_drivers(program, layout, harness, compiled).await,
        JAVASCRIPT => add_javascript_driver(program, layout, harness).await,
        JAVA => java::add_call_driver(program, layout, harness, compiled).await,
        _ => Ok(()),
    }
}

async fn add_javascript_driver(
    program: &mut LocalProgram,
    layout: &ProgramLayout,
    harness: &Harness,
) -> SandboxResult<()> {
    const DRIVER: &str = ".harness/calls.cjs";
    let file = layout.files[harness.main_file].clone();
    let name = format!("./{}/.called-{}", folder_of(&file.file_name), base_of(&file.file_name));
    let rewrite = move |_: &_| {
        Ok(javascript::without_harmful_top_level(&ParsedSource::new(&decode(&file.source), JAVASCRIPT)))
    };
    let text = blocking(rewrite).await.map_err(|error| SandboxError(error.to_string()))?;
    program.job.write(&name, text.as_bytes())?;
    program.job.write(DRIVER, include_bytes!("calls.cjs"))?;
    let folder = if program.runs_in_work_folder { "." } else { "../program" };
    program.add_driver(EntryPoint::Call, |driver| {
        driver.units = vec![DRIVER.into()];
        driver.arguments = vec![format!("{folder}/{name}")];
    });
    Ok(())
}
