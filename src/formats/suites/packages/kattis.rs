//! Kattis, ICPC and DOMjudge packages.

use serde_yaml_ng::Value;

use super::shared::take;
use super::yaml::{self, number};
use crate::formats::files::Entry;
use crate::formats::suites::layout::{self, Layout, pair};
use crate::model::{Result, SAMPLE_GROUP};

pub fn is_sign(name: &str) -> bool {
    (name.starts_with("data/secret/") || name.starts_with("data/sample/")) && name.ends_with(".in")
}

pub fn read(files: Vec<Entry>) -> Result<Layout> {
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
    let mut settings_in = |folder: &str| {
        let file = ["testdata.yaml", "test_group.yaml"]
            .into_iter()
            .find_map(|name| take(&mut layout.others, &format!("data/{folder}/{name}")));
        file.map_or(Ok(Value::Null), |file| yaml::read(&file))
    };
    let shared = settings_in("secret")?;
    for cases in
        layout.cases.chunk_by(|a, b| a.group == b.group).filter(|cases| cases[0].group != SAMPLE_GROUP)
    {
        let own = settings_in(&format!("secret/{}", cases[0].group.trim_start_matches("secret/")))?;
        let most = own["range"]
            .as_str()
            .and_then(|range| range.split_whitespace().nth(1)?.parse().ok())
            .filter(|most: &f64| most.is_finite());
        // With no subgroups, accept_score is what each case is worth, unless the worst one decides.
        let is_all_or_nothing = cases[0].group != "secret"
            || shared["grader_flags"].as_str().is_some_and(|flags| flags.contains("min"));
        let stated = most
            .or(number(&own["max_score"]))
            .or(number(&own["accept_score"]))
            .or(number(&shared["accept_score"]));
        if let Some(points) = stated.filter(|_| is_all_or_nothing) {
            layout.points.entry(cases[0].group.clone()).or_insert(points);
        }
    }
    Ok(layout)
}
