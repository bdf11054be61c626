//! A Kattis package's example submissions, and what `submissions.yaml` demands of them.

use regex_lite::Regex;
use serde_yaml_ng::Value;

use super::reader::ProblemReader;
use super::tools::{self, Allowed, programs_in};
use crate::formats::suites::packages::yaml::{self, Config};
use crate::model::text::{quote, some_of};
use crate::model::{Demand, Example, Expected, Result};

/// An export uses the first name of each. The later ones are not in the format, but real packages have them.
pub const FOLDERS: [(&str, Expected); 9] = [
    ("accepted", Expected::Accepted),
    ("partially_accepted", Expected::PartiallyAccepted),
    ("wrong_answer", Expected::WrongAnswer),
    ("time_limit_exceeded", Expected::TimeLimit),
    ("run_time_error", Expected::RuntimeError),
    ("rejected", Expected::Rejected),
    ("brute_force", Expected::BruteForce),
    ("time_limit", Expected::TimeLimit),
    ("runtime_error", Expected::RuntimeError),
];

const DEMANDS: [&str; 4] = ["permitted", "required", "score", "message"];
const OTHER_KEYS: [&str; 5] = ["language", "entrypoint", "authors", "model_solution", "use_for_time_limit"];

pub fn read(reader: &mut ProblemReader) -> Result<()> {
    let config = Config::take(&mut reader.files, &["submissions/submissions.yaml"])?;
    let mut rules = Vec::new();
    for (glob, rule) in config.value.as_mapping().into_iter().flatten() {
        let glob = yaml::text(glob).unwrap_or_default();
        rules.push((compiled(&config, &glob)?, glob, rule));
    }
    let mut in_other_languages = Vec::new();
    let mut in_other_folders = Vec::new();
    for folder in programs_in(&reader.files, "submissions").into_iter().map(|folder| folder.name) {
        let folder_name = &folder["submissions/".len()..];
        for program in programs_in(&reader.files, &folder) {
            let file = program.name["submissions/".len()..].to_owned();
            let mut expected =
                FOLDERS.iter().find(|(name, _)| *name == folder_name).map(|(_, expected)| *expected);
            let mut demands = Vec::new();
            let mut entry_point = None;
            let mut is_timed = true;
            for (_, glob, rule) in rules.iter().filter(|(pattern, ..)| pattern.is_match(&file)) {
                // A rule for the folder itself takes the place of what its name says.
                if glob == folder_name && (!rule["permitted"].is_null() || !rule["required"].is_null()) {
                    expected = None;
                }
                demands.extend(demands_of(&config, rule)?);
                entry_point = rule["entrypoint"].as_str().or(entry_point);
                is_timed &= rule["use_for_time_limit"] != Value::Bool(false);
            }
            let Some(expected) = expected.or((!demands.is_empty()).then_some(Expected::AsStated)) else {
                in_other_folders.push(file);
                continue;
            };
            let must_pass = expected == Expected::Accepted
                || demands.iter().any(|demand| demand.cases.is_none() && demand.permitted == ["AC"]);
            match tools::read(reader, &program, Allowed::StudentsLanguages, entry_point)? {
                Some(tool) => reader.package.examples.push(Example {
                    tool,
                    expected,
                    demands,
                    sets_time_limit: must_pass && is_timed,
                }),
                None => in_other_languages.push(file),
            }
        }
    }
    for (why, files) in [
        ("are in no language that the judge has", in_other_languages),
        ("are in folders that say nothing of them", in_other_folders),
    ] {
        if !files.is_empty() {
            reader.note(format!("leaving out the submissions that {why}: {}", some_of(&files)));
        }
    }
    Ok(())
}

/// A rule's demands on all cases, and then those under each key that is a glob for some of the cases.
fn demands_of(config: &Config, rule: &Value) -> Result<Vec<Demand>> {
    let mut parts = vec![(None, rule)];
    for (key, part) in rule.as_mapping().into_iter().flatten() {
        let key = yaml::text(key).unwrap_or_default();
        if !DEMANDS.iter().chain(&OTHER_KEYS).any(|known| *known == key) {
            parts.push((Some(compiled(config, &key)?.as_str().to_owned()), part));
        }
    }
    let mut demands = Vec::new();
    for (cases, part) in parts.into_iter().filter(|(_, part)| DEMANDS.iter().any(|key| !part[key].is_null()))
    {
        let scores =
            yaml::words(&part["score"]).into_iter().map(|score| config.as_number("score", &score.into()));
        let scores = scores.collect::<Result<Vec<_>>>()?;
        demands.push(Demand {
            cases,
            permitted: yaml::words(&part["permitted"]),
            required: yaml::words(&part["required"]),
            score: scores.first().zip(scores.last()).map(|(&least, &most)| [least, most]),
            message: yaml::text(&part["message"]),
        });
    }
    Ok(demands)
}

/// Turns a glob into a pattern that matches the paths that it names, and everything inside them.
fn compiled(config: &Config, glob: &str) -> Result<Regex> {
    let mut pattern = String::new();
    let mut depth = 0;
    for c in glob.chars() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        pattern += &match c {
            '*' => "[^/]*".into(),
            '{' => "(?:".into(),
            '}' => ")".into(),
            ' ' if depth > 0 => String::new(),
            ',' if depth > 0 => "|".into(),
            _ => regex_lite::escape(&c.to_string()),
        };
    }
    Regex::new(&format!("^(?:{pattern})(?:/|$)"))
        .map_err(|_| config.fault(&quote(glob), "its braces do not match"))
}
