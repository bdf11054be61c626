//! Turns a Jupyter notebook into a Python program.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::value::RawValue;

/// The parts of a notebook that matter. The rest, which may be much larger, is never held in memory.
#[derive(Deserialize)]
struct Notebook {
    #[serde(default)]
    metadata: NotebookMetadata,
    cells: Vec<NotebookCell>,
}

#[derive(Default, Deserialize)]
struct NotebookMetadata {
    kernelspec: Option<Kernel>,
    language_info: Option<KernelLanguage>,
}

#[derive(Deserialize)]
struct Kernel {
    language: Option<String>,
}

#[derive(Deserialize)]
struct KernelLanguage {
    name: Option<String>,
}

#[derive(Deserialize)]
struct NotebookCell {
    cell_type: String,
    /// A text, or a list of lines.
    source: Option<Box<RawValue>>,
}

/// Joins the code cells in order, with IPython's own commands commented out. `None` unless it is a Python notebook
/// with code in it.
pub fn code_cells(json: &str) -> Option<String> {
    let Notebook { metadata, cells } = serde_json::from_str(json).ok()?;
    let stated = [
        metadata.kernelspec.and_then(|kernel| kernel.language),
        metadata.language_info.and_then(|language| language.name),
    ];
    if stated.iter().flatten().any(|name| !name.to_lowercase().starts_with("python")) {
        return None;
    }
    let mut program = String::new();
    let mut modules = HashSet::new();
    for cell in cells.iter().filter(|cell| cell.cell_type == "code") {
        let source = cell.source.as_ref()?.get();
        let lines = serde_json::from_str::<Vec<Box<str>>>(source).map(|lines| lines.concat());
        let text: String = lines.or_else(|_| serde_json::from_str(source)).ok()?;
        let first_line = text.trim_start().lines().next().unwrap_or("").trim_end();
        let wraps_python = first_line.starts_with("%%time")
            || first_line.starts_with("%%capture")
            || first_line.ends_with(".py");
        if first_line.starts_with("%%") && !wraps_python {
            continue;
        }
        let written = first_line.strip_prefix("%%writefile").and_then(|rest| rest.trim().strip_suffix(".py"));
        modules.extend(written.map(String::from));
        for line in text.lines() {
            program += &as_plain_python(line, &modules);
        }
        program.push('\n');
    }
    let has_code = program.lines().any(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    has_code.then_some(program)
}

/// The cells that wrote `modules` with `%%writefile` are now part of the program, so an import of one of them becomes
/// an import of `__main__`.
fn as_plain_python(line: &str, modules: &HashSet<String>) -> String {
    let is_magic =
        line.strip_prefix('%').is_some_and(|rest| rest.starts_with(|c: char| c.is_alphabetic() || c == '%'));
    let is_a_command = (line.starts_with('!') && !line.starts_with("!=")) || line.starts_with("pip install ");
    let is_own = |name: &str| modules.contains(name);
    match Vec::from_iter(line.splitn(3, ' '))[..] {
        _ if is_magic || is_a_command => format!("# {line}\n"),
        ["from", module, rest] if is_own(module) => format!("from __main__ {rest}\n"),
        ["import", module, rest] if is_own(module) => format!("import __main__ {rest}\n"),
        ["import", module] if is_own(module) => format!("import __main__ as {module}\n"),
        _ => format!("{line}\n"),
    }
}
