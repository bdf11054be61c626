//! Puts the judge's own Java classes beside a program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use super::compiled::{CompiledDrivers, HARNESS_FOLDER, OUTPUT_FOLDER, files_in, version_of};
use crate::model::Digester;
use crate::model::paths::stem_of;
use crate::runner::compiler::{refusal, run_compiler};
use crate::runner::interface::{EntryPoint, Harness};
use crate::runner::layout::ProgramLayout;
use crate::runner::program::LocalProgram;
use crate::runner::seeding::JAVA_LAUNCHER;
use crate::runner::shared_jvm;
use crate::sandbox::{Ending, SandboxError, SandboxResult};

macro_rules! embedded {
    ($($name:literal),*) => { [$((concat!($name, ".java"), include_str!(concat!("java/", $name, ".java")))),*] };
}

pub const FOR_CALLS: [(&str, &str); 4] = embedded!["CallDriver", "Json", "Traces", "Values"];
pub const FOR_JUNIT: [(&str, &str); 10] = embedded![
    "Build",
    "Bundle",
    "ClassCheck",
    "ClassFile",
    "Compilation",
    "Equality",
    "TestRepair",
    "TestRunner",
    "Verdicts",
    "Watchdog"
];
pub const FOR_COMPILING: [(&str, &str); 9] = embedded![
    "Build",
    "ClassCheck",
    "ClassFile",
    "Compilation",
    "CompileServer",
    "Json",
    "Resident",
    "SharingCheck",
    "TestRepair"
];
const FOR_SHARING: [(&str, &str); 3] = embedded!["ClassFile", "Resident", "SharedJvm"];

/// Where Debian and Ubuntu keep their jars.
pub const SYSTEM_JARS: &str = "/usr/share/java";

const TOOL_COMMAND: &str = "{home}/bin/java -Xmx512m -Xmn24m -Xss8m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
                            -XX:-UsePerfData -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions \
                            -XX:ArchiveRelocationMode=0 -Xlog:disable -cp";

/// How the judge's compiling classes end if the program is at fault.
pub const REFUSED: Ending = Ending::Status(3);

/// The command that starts one of the judge's compiling classes, which must have been installed beside the program.
pub fn tool_command(program: &LocalProgram, class: &str) -> Vec<String> {
    let mut command = program.command(TOOL_COMMAND, 0);
    command.extend([HARNESS_FOLDER, class].map(String::from));
    command
}

/// [`SYSTEM_JARS`], if this machine has that folder.
pub fn system_jar_folder() -> Option<PathBuf> {
    Some(PathBuf::from(SYSTEM_JARS)).filter(|folder| folder.is_dir())
}

/// Compiles `sources` against the system's `jars` and the teacher's, unless that has been done, and copies the classes.
pub async fn install(
    program: &LocalProgram,
    compiled: &CompiledDrivers,
    sources: &[(&str, &str)],
    jars: &[String],
    teachers_jars: &[Bytes],
) -> SandboxResult<()> {
    let mut inputs = Digester::default();
    jars.iter().for_each(|jar| _ = inputs.add(version_of(Path::new(jar))));
    sources.iter().for_each(|(_, text)| _ = inputs.add(text));
    teachers_jars.iter().for_each(|jar| _ = inputs.add(jar));
    compiled.install(program, inputs, |empty| compile(empty, sources, jars, teachers_jars)).await
}

async fn compile(
    mut program: LocalProgram,
    sources: &[(&str, &str)],
    jars: &[String],
    teachers_jars: &[Bytes],
) -> SandboxResult<LocalProgram> {
    let mut class_path = Vec::new();
    for (place, jar) in teachers_jars.iter().enumerate() {
        class_path.push(format!("{place}.jar"));
        program.job.write(&class_path[place], jar)?;
    }
    class_path.extend(jars.iter().cloned().chain([".".into()]));
    for (name, text) in sources {
        program.job.write(name, text.as_bytes())?;
        program.units.push((*name).into());
    }
    // The usual way of joining strings takes a new JVM 30 ms to set up.
    let template = program.toolchain.compile_command().replace("{compile-flags}", "-XDstringConcat=inline");
    let mut command = program.command(&template.replace("-d .", &format!("-d {OUTPUT_FOLDER}")), 0);
    command.extend(["-cp".into(), class_path.join(":")]);
    if let Some(error) = refusal(run_compiler(&program, command, None).await?) {
        let needs = "tests of functions and classes need Java 11 or later, and JUnit 5.8 or later";
        return Err(SandboxError(format!(
            "the judge's own Java classes do not compile; {needs}: {}",
            error.message
        )));
    }
    Ok(program)
}

/// For a program that has passed `SharingCheck.java`.
pub async fn add_shared_jvm(program: &mut LocalProgram, compiled: &CompiledDrivers) -> SandboxResult<()> {
    install(program, compiled, &FOR_SHARING, &[], &[]).await?;
    program.add_driver(EntryPoint::SharedMain, |driver| {
        driver.class_path = Some(format!("../program/{HARNESS_FOLDER}"));
        driver.arguments = vec![std::mem::replace(&mut driver.main_class, "snapjudge.SharedJvm".into())];
        driver.runtime_flags.push(shared_jvm::FLAG.into());
    });
    program.sharing = Some(Arc::default());
    Ok(())
}

/// For a program whose classes have been compiled into its folder.
pub async fn add_call_driver(
    program: &mut LocalProgram,
    layout: &ProgramLayout,
    harness: &Harness,
    compiled: &CompiledDrivers,
) -> SandboxResult<()> {
    // The classes for JUnit include the driver.
    if harness.junit.is_none() {
        install(program, compiled, &FOR_CALLS, &[], &[]).await?;
    }
    let files = files_in(&program.job.program_folder())?;
    let names =
        files.iter().filter(|file| file.file_name.ends_with(".class") && !file.file_name.starts_with('.'));
    let mut names =
        Vec::from_iter(names.map(|class| class.file_name.trim_end_matches(".class").replace('/', ".")));
    names.retain(|name| name != JAVA_LAUNCHER);
    // Where two classes have a method of one name, the main file's is the one that is called.
    let main = stem_of(&layout.files[harness.main_file].file_name);
    names.sort_by_key(|name| (name.rsplit('.').next() != Some(main), name.contains('$')));
    program.add_driver(EntryPoint::Call, |driver| {
        driver.class_path.get_or_insert(format!("../program/{HARNESS_FOLDER}:../program"));
        driver.set_main_class("snapjudge.CallDriver");
        driver.arguments = names;
    });
    Ok(())
}
