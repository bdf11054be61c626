//! Builds a Java program together with a teacher's JUnit tests. `java/Build.java` does the compiling and the checks.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::compiled::{CompiledDrivers, HARNESS_FOLDER};
use super::java::{self, FOR_CALLS, FOR_JUNIT, REFUSED, SYSTEM_JARS};
use super::java_compiler::JavaCompilers;
use crate::model::{SourceFile, is_junit_data};
use crate::runner::compiler::{refusal, run_compiler};
use crate::runner::interface::{CompileError, CompiledTests, EntryPoint, Harness, JunitFiles};
use crate::runner::languages::JAVA;
use crate::runner::layout::ProgramLayout;
use crate::runner::program::LocalProgram;
use crate::runner::seeding::{self, JAVA_LAUNCHER, JAVA_LAUNCHER_FILE, JAVA_MAIN_PROPERTY};
use crate::sandbox::{self, SandboxError, SandboxResult};
use crate::source::normalize_code;

const INSTALL: &str = "install it, on Debian or Ubuntu with `sudo apt install junit4 junit5 libassertj-core-java`, or put \
                       junit-platform-console-standalone.jar in the problem's folder";

/// Each set of the system's jars, after the words in a test that call for it. An engine that is left out saves time.
const FRAMEWORKS: [(&[&str], &str); 5] = [
    (
        &[""],
        "junit-platform-launcher junit-platform-engine junit-platform-commons opentest4j apiguardian-api",
    ),
    (&["org.junit.jupiter"], "junit-jupiter-api junit-jupiter-engine junit-jupiter-params"),
    (
        &["org.junit.Test", "org.junit.*", "org.junit.Assert", "org.junit.run", "junit.framework"],
        "junit-vintage-engine junit4 hamcrest",
    ),
    (&["org.hamcrest"], "hamcrest"),
    (&["org.assertj"], "assertj-core byte-buddy"),
];

/// The folder that `Build.java` works in. It is removed before the program runs.
const BUILD_FOLDER: &str = ".build";

fn with_extension<'a>(files: &'a [SourceFile], extension: &'a str) -> impl Iterator<Item = &'a SourceFile> {
    files.iter().filter(move |file| file.file_name.ends_with(extension))
}

/// The system's jars that the tests need. `has_its_own` says whether a teacher's jar has a word in its name.
fn system_jars(tests: &str, has_its_own: impl Fn(&str) -> bool) -> SandboxResult<Vec<String>> {
    let mut jars = Vec::new();
    for (signs, names) in FRAMEWORKS.iter().filter(|(signs, _)| signs.iter().any(|sign| tests.contains(sign)))
    {
        let is_assertj = signs[0] == "org.assertj";
        let is_supplied =
            has_its_own(if is_assertj { "assertj" } else { "junit-platform-console-standalone" });
        let paths = Vec::from_iter(names.split(' ').map(|name| format!("{SYSTEM_JARS}/{name}.jar")));
        if !is_supplied && !Path::new(&paths[0]).is_file() {
            return Err(SandboxError(format!(
                "{} is not installed; {INSTALL}",
                if is_assertj { "AssertJ" } else { "JUnit" }
            )));
        }
        jars.extend(paths.into_iter().filter(|path| !is_supplied && Path::new(path).is_file()));
    }
    Ok(jars)
}

/// What a teacher's JUnit files turned out to hold.
struct WrittenTests {
    /// The text of all the sources.
    test_code: String,
    /// The names of the files that are neither sources nor jars.
    resources: Vec<String>,
    /// Where the teacher's jars are in the program's folder.
    own_jars: Vec<String>,
}

fn write_tests(program: &LocalProgram, tests: &JunitFiles) -> SandboxResult<WrittenTests> {
    let mut test_code = String::new();
    let mut resources = Vec::new();
    let mut own_jars = Vec::new();
    for SourceFile { file_name, source } in &tests.files {
        let in_build = format!("{BUILD_FOLDER}/tests/{file_name}");
        if file_name.ends_with(".java") {
            let text = seeding::rewrite_for_java(&normalize_code(source, JAVA));
            program.job.write(&in_build, text.as_bytes())?;
            test_code += &text;
        } else if file_name.ends_with(".jar") {
            own_jars.push(format!("{HARNESS_FOLDER}/{}.jar", own_jars.len()));
            program.job.write(&own_jars[own_jars.len() - 1], source)?;
        } else {
            program.job.write(&in_build, source)?;
            resources.push(file_name.clone());
        }
    }
    Ok(WrittenTests { test_code, resources, own_jars })
}

/// `program` has its sources, and has not been compiled.
pub async fn build(
    mut program: LocalProgram,
    layout: &ProgramLayout,
    harness: &Harness,
    tests: &JunitFiles,
    compiled: &CompiledDrivers,
    compilers: &JavaCompilers,
) -> SandboxResult<Result<LocalProgram, CompileError>> {
    let WrittenTests { test_code, resources, own_jars } = write_tests(&program, tests)?;
    let jar_files = || with_extension(&tests.files, ".jar");
    let system = system_jars(&test_code, |word| jar_files().any(|jar| jar.file_name.contains(word)))?;
    program.toolchain.readable.extend(java::system_jar_folder());
    let platform = Vec::from_iter(
        system.iter().filter(|jar| jar.contains("-platform-") || jar.contains("apiguardian")).cloned(),
    );
    let supplied = Vec::from_iter(
        jar_files().filter(|jar| jar.file_name.contains("junit-platform")).map(|jar| jar.source.clone()),
    );
    java::install(
        &program,
        compiled,
        &[&FOR_CALLS[..], &FOR_JUNIT, &[JAVA_LAUNCHER_FILE]].concat(),
        &platform,
        &supplied,
    )
    .await?;

    let libraries = [&[HARNESS_FOLDER.to_owned()], &own_jars[..]].concat();
    let frameworks = [&libraries[..], &system].concat();
    let sources = |files: &[SourceFile]| {
        Vec::from_iter(
            with_extension(files, ".java")
                .map(|file| file.file_name.clone())
                .filter(|name| name != JAVA_LAUNCHER_FILE.0),
        )
    };
    let (own, included) = layout.files.split_at(harness.own_files);
    // `Build.java` reads these by their positions.
    let plan = json!([
        sources(own),
        sources(included),
        libraries,
        frameworks,
        Vec::from_iter(program.toolchain.language.compile_flags.split_whitespace()),
        tests.allowed.as_deref().unwrap_or_default(),
        if tests.allowed.is_none() { "solution" } else { "" },
        tests.sets,
        resources,
        if tests.files.iter().any(|file| is_junit_data(&file.file_name)) { "data" } else { "" },
    ]);
    program.job.write(&format!("{BUILD_FOLDER}/plan.json"), plan.to_string().as_bytes())?;
    let outcome = match compilers.compile(&program, &[], compiled).await? {
        Some(outcome) => outcome,
        None => {
            let command = java::tool_command(&program, "snapjudge.Build");
            run_compiler(&program, command, None).await?
        }
    };
    let is_its_fault = outcome.ending == REFUSED || outcome.overrun.is_some();
    match refusal(outcome) {
        Some(error) if is_its_fault => return Ok(Err(error)),
        Some(error) => return Err(SandboxError(format!("the tests could not be built: {}", error.message))),
        None => program.compiled_tests = Some(Arc::new(take_results(&program, tests.sets.len())?)),
    }
    add_drivers(&mut program, &libraries, &system);
    java::add_call_driver(&mut program, layout, harness, compiled).await?;
    program.job.make_executable()?;
    Ok(Ok(program))
}

/// Nothing of the tests may be left where the program could read it.
fn take_results(program: &LocalProgram, sets: usize) -> SandboxResult<CompiledTests> {
    let folder = program.job.program_folder().join(BUILD_FOLDER);
    let bundle = |place| Ok(std::fs::read(folder.join(format!("{place}.bundle")))?.into());
    let bundles = (0..sets).map(bundle).collect::<SandboxResult<_>>()?;
    let findings = std::fs::read_to_string(folder.join("allowed"))?.lines().map(String::from).collect();
    sandbox::remove_folder(&folder)?;
    Ok(CompiledTests { bundles, findings })
}

fn add_drivers(program: &mut LocalProgram, libraries: &[String], system: &[String]) {
    let libraries = Vec::from_iter(libraries.iter().map(|path| format!("../program/{path}")));
    program.class_path = Some(format!("{}:../program", libraries.join(":")));
    program.add_driver(EntryPoint::Junit, |driver| {
        // The program's classes come with the tests, so its folder is not on this path.
        driver.class_path = Some([&libraries, system].concat().join(":"));
        driver.main_class = JAVA_LAUNCHER.into();
        driver.runtime_flags.push(format!("-D{JAVA_MAIN_PROPERTY}=snapjudge.TestRunner"));
    });
}
