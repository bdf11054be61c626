//! DMOJ problems.

use serde_yaml_ng::Value;

use super::reader::ProblemReader;
use super::statement;
use crate::formats::suites::packages::dmoj::init_config;
use crate::formats::suites::packages::yaml::Config;
use crate::model::Result;
use crate::model::check_flags::LINE_SENSITIVE;
use crate::model::text::quote;

const UNSUPPORTED: [&str; 6] =
    ["custom_judge", "signature_grader", "interactive", "generator", "file_io", "output_only"];

pub fn read(reader: &mut ProblemReader) -> Result<()> {
    let init = init_config(&mut reader.files)?;
    if let Some(key) = UNSUPPORTED.into_iter().find(|key| init.has(key)) {
        return Err(init.fault(key, "such a problem is not supported"));
    }
    let items = init.get("test_cases").as_sequence().into_iter().flatten();
    let cases = items.flat_map(|item| item["batched"].as_sequence().into_iter().flatten().chain([item]));
    for key in UNSUPPORTED.into_iter().chain(["checker", "symlinks"]) {
        if cases.clone().any(|case: &Value| !case[key].is_null() && case[key] != *init.get(key)) {
            return Err(init.fault(key, "setting this for single tests is not supported"));
        }
    }
    read_symlinks(reader, &init)?;

    let name = init.get("checker").as_str().or(init.get("checker.name").as_str()).unwrap_or("standard");
    let precision = init.number("checker.args.precision")?.unwrap_or(6.0);
    let with_tolerance =
        |flag: &str| format!("case_sensitive {LINE_SENSITIVE} {flag} {}", 10f64.powf(-precision));
    let flags = match (name, init.get("checker.args.error_mode").as_str().unwrap_or("default")) {
        ("standard", _) => format!("case_sensitive {LINE_SENSITIVE}"),
        ("identical", _) => "case_sensitive space_change_sensitive".into(),
        ("floatsabs", _) | ("floats", "absolute") => with_tolerance("float_absolute_tolerance"),
        ("floatsrel", _) | ("floats", "relative") => with_tolerance("float_relative_tolerance"),
        ("floats", _) => with_tolerance("float_tolerance"),
        _ => return Err(init.fault("checker", format!("the checker {} is not supported", quote(name)))),
    };
    reader.usual_arguments.checker = flags.split(' ').map(String::from).collect();
    statement::read_loose(reader, &reader.files.clone()).map(drop)
}

/// DMOJ lets a program use files by linking their names to its standard streams.
fn read_symlinks(reader: &mut ProblemReader, init: &Config) -> Result<()> {
    let mut input = "";
    let mut output = "";
    for (name, target) in init.get("symlinks").as_mapping().into_iter().flatten() {
        let file = match target.as_str().unwrap_or("") {
            "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" if input.is_empty() => &mut input,
            "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1" if output.is_empty() => &mut output,
            other => {
                let cause = format!(
                    "only one link to standard input and one to standard output are supported, not this one to {}",
                    quote(other)
                );
                return Err(init.fault("symlinks", cause));
            }
        };
        *file = name.as_str().ok_or_else(|| init.fault("symlinks", "expected the name of a file"))?;
    }
    reader.set_file_names(input, output)
}
