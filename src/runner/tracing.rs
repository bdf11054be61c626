//! Starts a Python program under `tracer.py`, which records its steps.

use serde_json::json;

use super::interface::Tracing;

pub const SCRIPT: &str = include_str!("tracer.py");
pub const SCRIPT_NAME: &str = ".tracer.py";
pub const COMMAND: &str = "{tool} -s -B {run-flags} ../program/.tracer.py ../program/{source}";

/// The tracer writes this file in the working folder.
pub const TRACE_FILE: &str = ".trace";

/// The environment variable that tells the tracer what to record. `file_names` are those of all the program's files.
pub fn settings(
    Tracing { files, wrong_byte, makes_a_mistake }: &Tracing,
    file_names: &[String],
) -> (String, String) {
    let names = Vec::from_iter(files.iter().filter_map(|&place| file_names.get(place)));
    let settings = json!({"files": names, "wrong_byte": wrong_byte, "makes_a_mistake": makes_a_mistake, "trace_file": TRACE_FILE});
    ("SNAPJUDGE_TRACE".into(), settings.to_string())
}
