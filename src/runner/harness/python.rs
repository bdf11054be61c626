//! Lays out the two sides of a Python test: the student's program with its drivers, and the teacher's test files.

use std::collections::BTreeMap;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::compiled::{CompiledDrivers, OUTPUT_FOLDER};
use crate::model::paths::base_of;
use crate::model::{Digester, SourceFile, module_of};
use crate::runner::compiler::{refusal, run_compiler};
use crate::runner::interface::{EntryPoint, Harness, PythonTests};
use crate::runner::languages::PYTHON;
use crate::runner::layout::ProgramLayout;
use crate::runner::program::LocalProgram;
use crate::sandbox::{SandboxError, SandboxResult};
use crate::source::normalize_code;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("snapjudge_harness/", $name, ".py")))),*] };
}

const COMMON: [(&str, &str); 6] = embedded!["__init__", "folder", "handles", "peer", "top_level", "values"];
const STUDENTS: [(&str, &str); 3] = embedded!["calls", "loading", "student"];
const TESTERS: [(&str, &str); 6] =
    embedded!["frameworks", "gradescope", "solution", "stand_in", "tester", "tests_side"];

/// A file that has any of this is run by pytest. Any other needs only unittest, which starts much sooner.
const NEEDS_PYTEST: &str =
    r"(?m)^\s*(?:import|from) pytest\b|^(?:async )?def test|^class Test\w*\s*(?:\(\s*(?:object)?\s*\))?:";

fn is_python(file: &&SourceFile) -> bool {
    file.file_name.to_lowercase().ends_with(".py")
}

/// Compiling these modules would take each new interpreter longer than most tests take.
async fn compile(program: LocalProgram, modules: &[(&str, &str)]) -> SandboxResult<LocalProgram> {
    for (name, text) in modules {
        program.job.write(&format!("{OUTPUT_FOLDER}/snapjudge_harness/{name}.py"), text.as_bytes())?;
    }
    let command = format!("{{tool}} -I -m compileall -q --invalidation-mode unchecked-hash {OUTPUT_FOLDER}");
    match refusal(run_compiler(&program, program.command(&command, 0), None).await?) {
        Some(error) => Err(SandboxError(format!(
            "the judge's own modules do not compile with this Python: {}",
            error.message
        ))),
        None => Ok(program),
    }
}

async fn install(
    program: &mut LocalProgram,
    compiled: &CompiledDrivers,
    own_modules: &[(&str, &str)],
    settings: &Value,
) -> SandboxResult<()> {
    let modules = [&COMMON, own_modules].concat();
    let mut inputs = Digester::default();
    modules.iter().for_each(|(_, text)| _ = inputs.add(text));
    compiled.install(program, inputs, |empty| compile(empty, &modules)).await?;
    program.job.write(".harness/settings.json", settings.to_string().as_bytes())?;
    match program.variables.iter_mut().find(|(name, _)| name == "PYTHONPATH") {
        Some((_, path)) => *path += ":../program/.harness",
        None => program.variables.push(("PYTHONPATH".into(), "../program/.harness".into())),
    }
    Ok(())
}

/// Writes the script that starts one of the harness's modules, and gives the change that makes a program run it.
fn starting(program: &LocalProgram, module: &str) -> SandboxResult<impl FnOnce(&mut LocalProgram) + use<>> {
    let script = format!(".run-{module}.py");
    let module = format!("snapjudge_harness.{module}");
    // The program's folder comes first on the path, and its files must not hide the modules that the harness uses.
    program.job.write(
        &script,
        format!("import sys\ndel sys.path[0]\nfrom {module} import main\nmain()\n").as_bytes(),
    )?;
    Ok(move |program: &mut LocalProgram| {
        program.units = vec![script];
        program.runs_in_work_folder = false;
        program.preloads.iter_mut().for_each(|modules| modules.push(module.clone()));
    })
}

pub(super) async fn add_drivers(
    program: &mut LocalProgram,
    layout: &ProgramLayout,
    harness: &Harness,
    compiled: &CompiledDrivers,
) -> SandboxResult<()> {
    let (own, others) = layout.files.split_at(harness.own_files);
    let entry = &own[harness.main_file].file_name;
    let is_a_module = |file: &&SourceFile| is_python(file) && !file.file_name.starts_with('.');
    // A package's own file must be imported in the usual way, which gives it a path.
    let plain = own.iter().filter(is_a_module).filter(|file| base_of(&file.file_name) != "__init__.py");
    let mut modules = BTreeMap::from_iter(plain.map(|file| (module_of(&file.file_name), &file.file_name)));
    modules.insert(harness.module.clone(), entry);
    let settings = json!({
        "module": harness.module,
        "entry": entry,
        "modules": modules,
        "shared_modules": Vec::from_iter(others.iter().filter(is_a_module).map(|file| module_of(&file.file_name))),
        "is_copied": program.runs_in_work_folder,
    });
    install(program, compiled, &STUDENTS, &settings).await?;
    program.add_driver(EntryPoint::Call, starting(program, "calls")?);
    program.add_driver(EntryPoint::PythonTest, starting(program, "student")?);
    Ok(())
}

/// `program` has no files yet.
pub async fn tester(
    mut program: LocalProgram,
    tests: &PythonTests,
    compiled: &CompiledDrivers,
) -> SandboxResult<LocalProgram> {
    let PythonTests { test_files, support, included, solution, module } = tests;
    let text_of = |file: &SourceFile| normalize_code(&file.source, PYTHON);
    let folders = [("tests", test_files), ("tests", support), ("tests", included), ("solution", solution)];
    for (folder, file) in
        folders.into_iter().flat_map(|(folder, files)| files.iter().map(move |file| (folder, file)))
    {
        let content = if is_python(&file) { text_of(file).into() } else { file.source.clone() };
        program.job.write(&format!("{folder}/{}", file.file_name), &content)?;
    }
    let names = |files: &mut dyn Iterator<Item = &SourceFile>| {
        Vec::from_iter(files.map(|file| file.file_name.clone()))
    };
    let conftests = names(&mut support.iter().filter(|file| base_of(&file.file_name) == "conftest.py"));
    let signs = Regex::new(NEEDS_PYTEST).ok();
    let needs_pytest = |file: &&SourceFile| {
        !conftests.is_empty() || signs.as_ref().is_some_and(|signs| signs.is_match(&text_of(file)))
    };
    let (with_pytest, with_unittest): (Vec<&SourceFile>, Vec<&SourceFile>) =
        test_files.iter().partition(needs_pytest);
    let mut modules = BTreeMap::from_iter(
        solution.iter().skip(1).filter(is_python).map(|file| (module_of(&file.file_name), &file.file_name)),
    );
    modules.extend(solution.first().map(|entry| (module.clone(), &entry.file_name)));
    let settings = json!({
        "modules": modules,
        "shared_modules": Vec::from_iter(included.iter().filter(is_python).map(|file| module_of(&file.file_name))),
        "data_files": names(&mut support.iter().filter(|file| !is_python(file))),
        "pytest_files": ([names(&mut with_pytest.into_iter()), conftests].concat()),
        "unittest_files": names(&mut with_unittest.into_iter()),
    });
    // With a file of its own, pytest looks for no settings elsewhere.
    program.job.write(".harness/pytest.ini", b"[pytest]\n")?;
    program.variables.push(("PYTHONHASHSEED".into(), "0".into()));
    program.preloads = program.toolchain.language.run_flags.is_empty().then(Vec::new);
    install(&mut program, compiled, &TESTERS, &settings).await?;
    starting(&program, "tester")?(&mut program);
    Ok(program)
}
