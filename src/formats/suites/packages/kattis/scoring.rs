//! Scoring as the version 2025-09 states it, in `test_group.yaml`, and as its drafts did.

use std::collections::BTreeSet;

use super::Folders;
use super::folders::group_name;
use crate::formats::suites::layout::CaseLayout;
use crate::formats::suites::packages::yaml::Config;
use crate::model::text::quote;
use crate::model::{Advice, Aggregation, Error, GroupRule, Result, SAMPLE_GROUP, Worth};

/// Any of these shows that a package is scored in this way.
pub const KEYS: [&str; 4] = ["max_score", "score_aggregation", "require_pass", "scoring"];

const SECRET: &str = "secret";

pub fn read(layout: &mut CaseLayout, folders: &Folders) -> Result<()> {
    let secret = folders.config_in(SECRET);
    let hidden = layout.cases.iter().filter(|case| case.group != SAMPLE_GROUP);
    let names: BTreeSet<String> = hidden.map(|case| case.group.clone()).collect();
    let config_of = |name: &str| folders.find(&format!("{SECRET}/{}", name.trim_start_matches("secret/")));
    let groups: Vec<(&String, Option<&Config>)> = names.iter().map(|name| (name, config_of(name))).collect();
    for config in folders.all().filter(|config| config.has("static_validation_score")) {
        layout.cannot_follow(&config.name, "`static_validation_score`");
    }

    for config in folders.deeper_than_groups().filter(|config| KEYS.iter().any(|key| config.has(key))) {
        layout.cannot_follow(&config.name, "the scoring of a subtask within a subtask");
    }

    // A folder with no settings of its own is no group.
    let stated: Vec<&Config> = groups.iter().filter_map(|(_, config)| *config).collect();
    let of_secret = aggregation(secret, Aggregation::Sum)?;
    if stated.is_empty() || of_secret == Aggregation::Min {
        return add_as_one_group(layout, secret, of_secret, &stated);
    }

    for (name, config) in groups {
        let Some(config) = config else { continue };
        let aggregation = aggregation(config, Aggregation::Min)?;
        if config.has("scoring.score") && aggregation == Aggregation::Sum {
            layout.notes.push(format!(
                "{}: `scoring.score` is read as the points for the whole subtask",
                config.name
            ));
        }
        if is_pass_fail(config, true) {
            forbid_scores(layout, name);
        }
        let requires = [required(layout, secret)?, required(layout, config)?].concat();
        add(layout, max_score(config, None), GroupRule { aggregation, requires, ..GroupRule::plain(name) });
    }
    let total: f64 = layout.points.values().sum();
    if max_score(secret, Some(total)).is_ok_and(|stated| stated != total) {
        layout.not_followed(&secret.name, "`max_score`", &format!("the subtasks add up to {total}"));
    }
    Ok(())
}

/// For a `secret` that has no groups, or that needs every one of them.
fn add_as_one_group(
    layout: &mut CaseLayout,
    secret: &Config,
    aggregation: Aggregation,
    groups: &[&Config],
) -> Result<()> {
    let mut requires = required(layout, secret)?;
    for config in groups {
        requires.extend(required(layout, config)?.into_iter().filter(|group| group == SAMPLE_GROUP));
        if !is_pass_fail(config, true) {
            layout.cannot_follow(&config.name, "`score_aggregation` below a `min` over all subtasks");
        }
    }
    requires.dedup();
    let least = groups.iter().flat_map(|config| max_score(config, None)).reduce(f64::min);
    let points = least.filter(|_| !is_pass_fail(secret, false)).map_or(max_score(secret, Some(100.0)), Ok);
    layout
        .cases
        .iter_mut()
        .filter(|case| case.group != SAMPLE_GROUP)
        .for_each(|case| case.group = SECRET.into());
    if is_pass_fail(secret, false) {
        forbid_scores(layout, SECRET);
    }
    add(layout, points, GroupRule { aggregation, requires, ..GroupRule::plain(SECRET) });
    Ok(())
}

fn is_pass_fail(config: &Config, by_default: bool) -> bool {
    let key = key_in(config, AGGREGATION);
    if config.has(key) { config.says(key, "pass-fail") } else { by_default }
}

fn forbid_scores(layout: &mut CaseLayout, group: &str) {
    let cases = layout.cases.iter().filter(|case| case.group == group);
    layout.worths.extend(cases.map(|case| (case.name.clone(), Worth::PassOrFail)));
}

/// Each as the version has it, and as its drafts did.
const AGGREGATION: [&str; 2] = ["score_aggregation", "scoring.aggregation"];
const MAX_SCORE: [&str; 2] = ["max_score", "scoring.score"];
const REQUIRE_PASS: [&str; 2] = ["require_pass", "scoring.require_pass"];

fn key_in(config: &Config, [key, draft]: [&'static str; 2]) -> &'static str {
    if config.has(draft) { draft } else { key }
}

fn add(layout: &mut CaseLayout, points: Result<f64>, rule: GroupRule) {
    layout.add_group(points.clone().unwrap_or(0.0), rule);
    layout.points_fault = layout.points_fault.take().or(points.err());
}

fn max_score(config: &Config, default: Option<f64>) -> Result<f64> {
    let key = key_in(config, MAX_SCORE);
    let stated = if config.says(key, "unbounded") { None } else { config.number(key)?.or(default) };
    stated.ok_or_else(|| unbounded(config, key))
}

pub fn unbounded(config: &Config, key: &str) -> Error {
    config
        .fault(key, "a score with no upper bound is not supported, so the package must state one")
        .advising(Advice::GivePoints)
}

fn aggregation(config: &Config, default: Aggregation) -> Result<Aggregation> {
    let key = key_in(config, AGGREGATION);
    match config.words(key).join(" ").as_str() {
        "" => Ok(default),
        "sum" => Ok(Aggregation::Sum),
        "min" | "pass-fail" => Ok(Aggregation::Min),
        other => Err(config.fault(key, format!("expected pass-fail, sum or min, found {}", quote(other)))),
    }
}

fn required(layout: &CaseLayout, config: &Config) -> Result<Vec<String>> {
    let key = key_in(config, REQUIRE_PASS);
    let mut groups = Vec::new();
    for path in config.words(key) {
        let group = if path.contains('/') { group_name(&path) } else { path.clone() };
        if layout.cases.iter().any(|case| case.group == group) {
            groups.push(group);
        } else if group != SAMPLE_GROUP {
            return Err(config.fault(key, format!("there is no subtask {}", quote(&path))));
        }
    }
    Ok(groups)
}
