//! Compiles the judge's own Java classes once for each JDK, and puts them beside a program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use crate::cache::Cache;
use crate::model::paths::stem_of;
use crate::model::{Digest, Digester, SourceFile};
use crate::runner::compiler::{refusal, run_compiler};
use crate::runner::interface::{EntryPoint, Harness};
use crate::runner::job_folder::JobFolder;
use crate::runner::layout::ProgramLayout;
use crate::runner::program::LocalProgram;
use crate::runner::seeding::JAVA_LAUNCHER;
use crate::sandbox::{SandboxError, SandboxResult};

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

/// The folder, inside a program's, that has the judge's classes.
pub const HARNESS_FOLDER: &str = ".harness";

/// The compiled classes, in memory and in the data folder's cache.
pub struct JavaClasses {
    root: PathBuf,
    in_memory: Cache<Digest, Arc<Vec<SourceFile>>>,
}

/// The files under a folder that end in `.class`, named from there.
fn classes_in(folder: &Path) -> std::io::Result<Vec<SourceFile>> {
    let mut classes = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if let Some(name) =
            path.strip_prefix(folder).ok().and_then(Path::to_str).filter(|name| name.ends_with(".class"))
        {
            classes.push(SourceFile { file_name: name.into(), source: std::fs::read(&path)?.into() });
        }
    }
    Ok(classes)
}

impl JavaClasses {
    pub fn new(root: PathBuf) -> Self {
        Self { root, in_memory: Cache::new(8) }
    }

    /// Compiles `sources` against the system's `jars` and the teacher's, unless that has been done, and copies the classes.
    pub async fn install(
        &self,
        program: &LocalProgram,
        sources: &[(&str, &str)],
        jars: &[String],
        teachers_jars: &[Bytes],
    ) -> SandboxResult<()> {
        let tool = &program.toolchain.tool;
        let mut digester = Digester::default();
        for path in jars.iter().map(Path::new).chain([tool.as_path()]) {
            digester.add(format!("{path:?} {:?}", path.metadata().and_then(|file| file.modified()).ok()));
        }
        sources.iter().for_each(|(_, text)| _ = digester.add(text));
        teachers_jars.iter().for_each(|jar| _ = digester.add(jar));
        let key = digester.finish();
        let load = async {
            let folder = self.root.join(format!("java-{}", hex::encode(&key.0[..8])));
            match classes_in(&folder) {
                Ok(classes) if !classes.is_empty() => Ok(Arc::new(classes)),
                _ => Box::pin(compile(program, sources, jars, teachers_jars, &folder)).await.map(Arc::new),
            }
        };
        for class in self.in_memory.get_or_load(key, load).await?.iter() {
            program.job.write(&format!("{HARNESS_FOLDER}/{}", class.file_name), &class.source)?;
        }
        Ok(())
    }
}

async fn compile(
    beside: &LocalProgram,
    sources: &[(&str, &str)],
    jars: &[String],
    teachers_jars: &[Bytes],
    kept_in: &Path,
) -> SandboxResult<Vec<SourceFile>> {
    let scratch = beside.job.0.parent().unwrap_or(&beside.job.0);
    let mut program = LocalProgram::new(JobFolder::new(scratch)?, beside.toolchain.clone(), beside.isolation);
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
    let mut command = program.command(&template.replace("-d .", "-d classes"), 0);
    command.extend(["-cp".into(), class_path.join(":")]);
    if let Some(error) = refusal(run_compiler(&program, command, None).await?) {
        let needs = "tests of functions and classes need Java 11 or later, and JUnit 5.8 or later";
        return Err(SandboxError(format!(
            "the judge's own Java classes do not compile; {needs}: {}",
            error.message
        )));
    }
    let built = program.job.program_folder().join("classes");
    let classes = classes_in(&built)?;
    // After a power cut, the cache must not hold half a class. If it cannot be written, that costs only time.
    let keep = || {
        classes.iter().try_for_each(|class| std::fs::File::open(built.join(&class.file_name))?.sync_all())?;
        std::fs::create_dir_all(kept_in.parent().unwrap_or(kept_in))?;
        std::fs::rename(&built, kept_in)
    };
    _ = keep();
    Ok(classes)
}

/// For a program whose classes have been compiled into its folder.
pub async fn add_call_driver(
    program: &mut LocalProgram,
    layout: &ProgramLayout,
    harness: &Harness,
    classes: &JavaClasses,
) -> SandboxResult<()> {
    // The classes for JUnit include the driver.
    if harness.junit.is_none() {
        classes.install(program, &FOR_CALLS, &[], &[]).await?;
    }
    let compiled = classes_in(&program.job.program_folder())?;
    let names = compiled.iter().filter(|class| !class.file_name.starts_with('.'));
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
