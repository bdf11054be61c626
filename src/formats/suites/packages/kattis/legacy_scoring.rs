//! Scoring as the legacy version states it: a tree of folders, each with an inherited `testdata.yaml`.

use std::collections::{BTreeMap, BTreeSet};

use super::Folders;
use super::folders::group_name;
use super::scoring::unbounded;
use crate::formats::suites::layout::CaseLayout;
use crate::formats::suites::packages::yaml::Config;
use crate::model::paths::folder_of;
use crate::model::{Aggregation, GroupRule, Result, SAMPLE_GROUP};

/// Any of these shows that a package is scored in this way.
pub const KEYS: [&str; 3] = ["accept_score", "reject_score", "range"];

/// Turns the tree into a list of groups.
struct Flattener<'a> {
    layout: &'a mut CaseLayout,
    folders: &'a Folders,
    /// How many hidden cases lie directly in each folder.
    cases_in: BTreeMap<String, usize>,
    /// The group that each of those folders has become.
    group_of: BTreeMap<String, String>,
    /// A validator writes each case's score.
    has_own_scores: bool,
}

pub fn read(layout: &mut CaseLayout, folders: &Folders, problem: &Config) -> Result<()> {
    check_supported(layout, folders, problem)?;
    let mut cases_in = BTreeMap::new();
    for case in layout.cases.iter().filter(|case| case.group != SAMPLE_GROUP) {
        *cases_in.entry(folder_of(&case.name).to_owned()).or_default() += 1;
    }
    let Some(secret) = cases_in.keys().find_map(|folder| folder.split('/').next()).map(String::from) else {
        return Ok(());
    };
    let has_samples = layout.cases.iter().any(|case| case.group == SAMPLE_GROUP);
    let has_own_scores = problem.says("validation", "score");
    let mut tree = Flattener { layout, folders, cases_in, group_of: BTreeMap::new(), has_own_scores };
    let samples_gate = has_samples && tree.breaks("") && !tree.has_flag(SAMPLE_GROUP, "always_accept");
    tree.add_folder(&secret, Vec::from_iter(samples_gate.then(|| SAMPLE_GROUP.into())))?;

    let group_of = tree.group_of;
    for case in &mut layout.cases {
        group_of.get(folder_of(&case.name)).inspect(|group| case.group.clone_from(group));
    }
    // The format takes names letter by letter, so that 10 comes before 2, and here the order counts.
    if layout.settings.scoring.iter().any(|rule| rule.stops_at_failure) {
        layout.cases.sort_by(|a, b| a.name.split('/').cmp(b.name.split('/')));
    }
    Ok(())
}

fn check_supported(layout: &mut CaseLayout, folders: &Folders, problem: &Config) -> Result<()> {
    for config in folders.all() {
        if config.says("grading", "custom") {
            layout.cannot_follow(&config.name, "`grading: custom`");
        }
        if config.number("reject_score")?.is_some_and(|score| score != 0.0) {
            layout.cannot_follow(&config.name, "`reject_score`");
        }
    }
    for section in ["grading", "scoring"] {
        if problem.says(&format!("{section}.objective"), "min") {
            layout.cannot_follow(&problem.name, "`objective: min`");
        }
        for key in KEYS.iter().chain(&["on_reject"]).filter(|key| problem.has(&format!("{section}.{key}"))) {
            layout.cannot_follow(&problem.name, format!("`{section}.{key}` outside data/testdata.yaml"));
        }
    }
    let of_samples = folders.inherited(SAMPLE_GROUP, "accept_score");
    let samples_score = layout.cases.iter().any(|case| case.group == SAMPLE_GROUP)
        && !folders.config_in("").says("grader_flags", "ignore_sample")
        && of_samples.number("accept_score")? != Some(0.0);
    if samples_score && folders.config_in(SAMPLE_GROUP).has("accept_score") {
        layout.cannot_follow(&of_samples.name, "`accept_score` for samples");
    } else if samples_score {
        layout.not_followed("data/sample", "`accept_score`", "samples score nothing");
    }
    Ok(())
}

impl Flattener<'_> {
    fn has_flag(&self, folder: &str, flag: &str) -> bool {
        self.folders.inherited(folder, "grader_flags").says("grader_flags", flag)
    }

    /// Whether it stops at the first thing in it that is rejected.
    fn breaks(&self, folder: &str) -> bool {
        !self.folders.inherited(folder, "on_reject").says("on_reject", "continue")
    }

    fn aggregation(&self, folder: &str) -> Aggregation {
        let flags = self.folders.inherited(folder, "grader_flags").words("grader_flags");
        let named = |flag: &String| match flag.as_str() {
            "sum" => Some(Aggregation::Sum),
            "avg" => Some(Aggregation::Average),
            "min" => Some(Aggregation::Min),
            "max" => Some(Aggregation::Max),
            _ => None,
        };
        flags.iter().rev().find_map(named).unwrap_or(Aggregation::Sum)
    }

    fn accept_score(&self, folder: &str) -> Result<Option<f64>> {
        self.folders.inherited(folder, "accept_score").number("accept_score")
    }

    /// Those below it that have cases of their own.
    fn folders_below(&self, folder: &str) -> Vec<String> {
        let prefix = format!("{folder}/");
        let from_there = self.cases_in.range(prefix.clone()..).map(|(inner, _)| inner.clone());
        from_there.take_while(|inner| inner.starts_with(&prefix)).collect()
    }

    /// Gives the groups that must pass for the folder to count as accepted.
    fn add_folder(&mut self, folder: &str, mut requires: Vec<String>) -> Result<Vec<String>> {
        let below = self.folders_below(folder);
        let aggregation = self.aggregation(folder);
        let is_like_it = |inner: &String| {
            self.aggregation(inner) == Aggregation::Min
                && self.accept_score(inner).ok() == self.accept_score(folder).ok()
        };
        let mut gates = Vec::new();
        if below.is_empty() || (aggregation == Aggregation::Min && below.iter().all(is_like_it)) {
            gates.push(self.add_group(folder, &below, requires)?);
        } else {
            let flags_file = self.folders.inherited(folder, "grader_flags").name.clone();
            if aggregation != Aggregation::Sum {
                self.layout.cannot_follow(
                    &flags_file,
                    format!("`grader_flags` other than `sum` over the subtasks in {folder}"),
                );
            }
            let child = |inner: &String| {
                inner[folder.len() + 1..].split('/').next().map(|name| format!("{folder}/{name}"))
            };
            let direct = self.cases_in.contains_key(folder).then(|| folder.to_owned());
            let parts: BTreeSet<String> = direct.into_iter().chain(below.iter().filter_map(child)).collect();
            for part in &parts {
                let own_gates = if part == folder {
                    vec![self.add_group(part, &[], requires.clone())?]
                } else {
                    self.add_folder(part, requires.clone())?
                };
                if self.breaks(folder) && !own_gates.is_empty() {
                    self.check_gate(part, parts.last() == Some(part));
                    // Those require the earlier ones in their turn.
                    requires.clone_from(&own_gates);
                }
                gates.extend(own_gates);
            }
        }
        Ok(if self.has_flag(folder, "always_accept") { Vec::new() } else { gates })
    }

    fn check_gate(&mut self, folder: &str, is_last: bool) {
        if !is_last && self.has_flag(folder, "accept_if_any_accepted") {
            let file = &self.folders.inherited(folder, "grader_flags").name;
            self.layout.cannot_follow(
                file,
                format!("`accept_if_any_accepted` for {folder}, which later subtasks depend on,"),
            );
        }
    }

    /// Makes one group of a folder's own cases and those of the folders `below`, and gives its name.
    fn add_group(&mut self, folder: &str, below: &[String], requires: Vec<String>) -> Result<String> {
        let name = group_name(folder);
        let members = || below.iter().map(String::as_str).chain([folder]);
        let cases: usize = members().filter_map(|member| self.cases_in.get(member)).sum();
        self.group_of.extend(members().map(|member| (member.to_owned(), name.clone())));

        let mut aggregation = self.aggregation(folder);
        let each = self.accept_score(folder)?;
        let mut points =
            each.unwrap_or(1.0) * if aggregation == Aggregation::Sum { cases as f64 } else { 1.0 };
        let is_only_group = self.cases_in.len() == 1;
        let ranged = if is_only_group {
            self.folders.inherited(folder, "range")
        } else {
            self.folders.config_in(folder)
        };
        let top = ranged
            .words("range")
            .get(1)
            .and_then(|top| top.parse::<f64>().ok())
            .filter(|top| top.is_finite());
        match top {
            Some(top) if self.has_own_scores => points = top,
            None if self.has_own_scores && each.is_none() => {
                self.layout.points_fault.get_or_insert(unbounded(ranged, &format!("range of data/{folder}")));
            }
            Some(top) if points > top => {
                if each >= Some(top) {
                    aggregation = Aggregation::Min;
                }
                let instead = format!(
                    "the tests would earn {points}, which is over `range`, so the subtask is worth {top}"
                );
                self.layout.not_followed(&ranged.name, "`accept_score`", &instead);
                points = top;
            }
            Some(top) if points < top && each.is_none() => self.layout.notes.push(format!(
                "{}: `range` is only a bound, and with no `accept_score` the subtask is worth {points}",
                ranged.name
            )),
            _ => {}
        }
        if cases == 1 {
            aggregation = Aggregation::Min;
        }
        let stops_at_failure = self.breaks(folder) && aggregation != Aggregation::Min;
        self.layout.add_group(
            points,
            GroupRule { aggregation, stops_at_failure, requires, ..GroupRule::plain(&name) },
        );
        Ok(name)
    }
}
