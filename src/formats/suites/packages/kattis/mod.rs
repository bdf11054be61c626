//! Kattis, ICPC and DOMjudge packages.

pub mod domjudge;
mod folders;
mod keys;
mod legacy_scoring;
mod scoring;

pub use self::folders::Folders;
use super::shared::milliseconds;
use super::yaml::{self, Config};
use crate::formats::files::{Content, Entry};
use crate::formats::suites::layout::{self, CaseLayout, pair};
use crate::model::{Limit, Result, SAMPLE_GROUP};

const PROBLEM_FILE: &str = "problem.yaml";

pub fn is_sign(name: &str) -> bool {
    (name.starts_with("data/secret/") || name.starts_with("data/sample/")) && name.ends_with(".in")
}

pub fn read(files: Vec<Entry>) -> Result<CaseLayout> {
    let role = |file: &Entry| {
        let (stem, role) = layout::plain_role(file)?;
        let is_data = ["data/sample/", "data/secret/"]
            .iter()
            .any(|folder| stem.to_ascii_lowercase().starts_with(folder));
        is_data.then(|| (stem["data/".len()..].into(), role))
    };
    let mut layout = pair(files, role);
    for case in &mut layout.cases {
        case.group = match case.name.split('/').collect::<Vec<_>>()[..] {
            [top, ..] if top.eq_ignore_ascii_case(SAMPLE_GROUP) => SAMPLE_GROUP.into(),
            // Only data/sample may be shown to students.
            [_, SAMPLE_GROUP, _, ..] => "secret/sample".into(),
            [_, group, _, ..] => group.into(),
            _ => "secret".into(),
        };
    }
    let problem = problem_config(&mut layout.others)?;
    let folders = Folders::take(&mut layout.others, &problem)?;
    read_limits(&mut layout, &problem)?;
    keys::warn_of_unknown(&mut layout, &problem, &folders);

    let is_scored = problem.says("type", "scoring") || problem.says("validation", "score");
    let has_any = |keys: &[&str]| folders.all().any(|config| keys.iter().any(|key| config.has(key)));
    // Drafts between the two versions mix their files, so the keys say more than the version does.
    if has_any(&scoring::KEYS) || (is_scored && !is_legacy(&problem) && !has_any(&legacy_scoring::KEYS)) {
        scoring::read(&mut layout, &folders)?;
    } else if is_scored || has_any(&legacy_scoring::KEYS) {
        legacy_scoring::read(&mut layout, &folders, &problem)?;
    }
    Ok(layout)
}

pub fn problem_config(files: &mut Vec<Entry>) -> Result<Config> {
    Config::take(files, &[PROBLEM_FILE])
}

pub fn is_legacy(problem: &Config) -> bool {
    problem.words("problem_format_version").iter().all(|version| version.starts_with("legacy"))
}

fn read_limits(layout: &mut CaseLayout, problem: &Config) -> Result<()> {
    let of_domjudge = domjudge::time_limit(&mut layout.others)?;
    let seconds = problem.number("limits.time_limit")?.or(of_domjudge);
    layout.settings.time_limit_ms = seconds.map(milliseconds);
    layout.settings.memory_limit_mib = problem.number("limits.memory")?.map(|mib| mib as i64);
    layout.settings.output_limit_mib = problem.number("limits.output")?.map(|mib| mib as i64);
    if problem.has("limits.code") {
        layout.not_followed(&problem.name, "`limits.code`", "a source file has the judge's own limit");
    }
    if problem.has("languages") && !problem.says("languages", "all") {
        layout.not_followed(&problem.name, "`languages`", "every language is allowed");
    }
    Ok(())
}

/// Each way to name one of the problem's constants, such as `n` or `n.tex`, with its value.
pub fn constants(problem: &Config) -> Vec<(String, String)> {
    let mut constants = Vec::new();
    for (name, value) in problem.get("constants").as_mapping().into_iter().flatten() {
        let name = yaml::text(name).unwrap_or_default();
        if let Some(plain) = yaml::text(value).or(yaml::text(&value["value"])) {
            constants.extend([(format!("{name}.value"), plain.clone()), (name.clone(), plain)]);
        }
        let variants = value.as_mapping().into_iter().flatten();
        constants.extend(variants.filter_map(|(variant, value)| {
            Some((format!("{name}.{}", yaml::text(variant)?), yaml::text(value)?))
        }));
    }
    constants
}

/// The file with each `{{name}}` filled in.
pub fn with_constants(file: &Entry, constants: &[(String, String)]) -> Result<Entry> {
    if constants.is_empty() || matches!(file.content, Content::Refused(_)) {
        return Ok(file.clone());
    }
    let Ok(mut text) = String::from_utf8(file.bytes()?) else { return Ok(file.clone()) };
    for (name, value) in constants {
        let written = format!("{{{{{name}}}}}");
        let longest = text.len() + text.matches(&written).count() * value.len();
        file.limits.check(Limit::CaseBytes, longest, format_args!("{} with its constants", file.label))?;
        text = text.replace(&written, value);
    }
    Ok(Entry { content: Content::InMemory(text.into()), link_to: None, ..file.clone() })
}
