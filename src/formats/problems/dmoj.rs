//! DMOJ problems.

use serde_yaml_ng::Value;

use super::reader::ProblemReader;
use super::statement;
use crate::formats::suites::packages::dmoj::init_config;
use crate::model::text::quote;
use crate::model::{CheckMode, Result};
use crate::scoring::LINE_SENSITIVE;

pub fn read(reader: &mut ProblemReader) -> Result<()> {
    let init = init_config(&mut reader.files)?;
    let keys = ["custom_judge", "signature_grader", "interactive", "generator", "file_io", "output_only"];
    if let Some(key) = keys.into_iter().find(|key| init.has(key)) {
        return Err(init.fault(key, "such a problem is not supported"));
    }
    let items = init.get("test_cases").as_sequence().into_iter().flatten();
    let mut cases = items.flat_map(|item| item["batched"].as_sequence().into_iter().flatten().chain([item]));
    if cases.any(|case: &Value| !case["checker"].is_null() && case["checker"] != *init.get("checker")) {
        return Err(init.fault("checker", "a checker for single cases is not supported"));
    }

    let name = init.get("checker").as_str().or(init.get("checker.name").as_str()).unwrap_or("standard");
    let precision = init.number("checker.args.precision")?.unwrap_or(6.0);
    let with_tolerance =
        |flag: &str| format!("case_sensitive {LINE_SENSITIVE} {flag} {}", 10f64.powf(-precision));
    let flags = match (name, init.get("checker.args.error_mode").as_str().unwrap_or("default")) {
        ("standard", _) => format!("case_sensitive {LINE_SENSITIVE}"),
        ("identical", _) => CheckMode::Exact.flags().join(" "),
        ("floatsabs", _) | ("floats", "absolute") => with_tolerance("float_absolute_tolerance"),
        ("floatsrel", _) | ("floats", "relative") => with_tolerance("float_relative_tolerance"),
        ("floats", _) => with_tolerance("float_tolerance"),
        _ => return Err(init.fault("checker", format!("the checker {} is not supported", quote(name)))),
    };
    reader.usual_arguments.checker = flags.split(' ').map(String::from).collect();
    statement::read_loose(reader, &reader.files.clone()).map(drop)
}
