//! CMS and task-maker tasks.

use std::collections::BTreeSet;

use regex_lite::Regex;
use serde_yaml_ng::Value;

use super::shared::{milliseconds, numbered, pair_numbered, take};
use super::yaml::{self, Config};
use crate::formats::files::Entry;
use crate::formats::suites::layout::{CaseFiles, CaseLayout};
use crate::model::encoding::decode;
use crate::model::text::{count, quote};
use crate::model::{Aggregation, GroupRule, Result, SUITE_GROUPS};

const PARAMETERS: &str = "score_type_parameters";

/// Unlike groups, subtasks may have cases in common.
#[derive(Default)]
struct CmsSubtask {
    name: String,
    points: f64,
    /// By their places in the task.
    cases: BTreeSet<usize>,
}

pub fn is_sign(name: &str) -> bool {
    numbered(name, "input/input", ".txt").is_some()
}

pub fn task_config(files: &mut Vec<Entry>) -> Result<Config> {
    Config::take(files, &["task.yaml", "task.yaml.orig"])
}

pub fn read(mut files: Vec<Entry>) -> Result<CaseLayout> {
    let task = task_config(&mut files)?;
    let plan = take(&mut files, "gen/GEN");
    let mut layout = pair_numbered(files, ("input/input", ".txt"), ("output/output", ".txt"));
    layout.settings.time_limit_ms = task.number("time_limit")?.or(task.number("timeout")?).map(milliseconds);
    layout.settings.memory_limit_mib =
        task.number("memory_limit")?.or(task.number("memlimit")?).map(|mib| mib as i64);
    let cases = layout.cases.len();
    if let Some(stated) = task.number("n_input")?.filter(|&stated| stated != cases as f64) {
        return Err(task.fault(
            "n_input",
            format!("the value is {stated}, but the folder input has {}", count(cases, "test")),
        ));
    }

    // CMS lets task.yaml override gen/GEN only if it has all three keys.
    let overrides = task.has("score_type") && task.has(PARAMETERS) && (task.has("n_input") || plan.is_none());
    let subtasks = match &plan {
        _ if overrides && !task.says("score_type", "Sum") => stated_subtasks(&task, &layout.cases)?,
        Some(plan) if !overrides => planned_subtasks(plan, cases)?,
        _ => Vec::new(),
    };
    if task.has(PARAMETERS) && !overrides {
        layout.not_followed(
            &task.name,
            format!("`{PARAMETERS}`"),
            "this key also needs `score_type` and `n_input`",
        );
    }
    if subtasks.is_empty() {
        let each = if overrides { task.number(PARAMETERS)? } else { None };
        if let Some(points) = each.map(|each| each * cases as f64).or(task.number("total_value")?) {
            layout.add_group(points, GroupRule::test_by_test(""));
        }
        return Ok(layout);
    }
    let aggregation = match task.words("score_type").concat().as_str() {
        "" | "GroupMin" | "min" => Aggregation::Min,
        "GroupMul" => Aggregation::Product,
        "Sum" | "sum" => Aggregation::Sum,
        other => {
            layout.cannot_follow(&task.name, format!("`score_type: {other}`"));
            Aggregation::Min
        }
    };
    add_subtasks(&mut layout, &subtasks, aggregation);
    Ok(layout)
}

/// Each names its cases by a count, a regular expression or a list.
fn stated_subtasks(task: &Config, cases: &[CaseFiles]) -> Result<Vec<CmsSubtask>> {
    let unexpected = |what: &str| task.fault(PARAMETERS, format!("expected {what}"));
    let items = task.get(PARAMETERS).as_sequence().filter(|items| items.len() <= SUITE_GROUPS);
    let codename =
        |case: &CaseFiles| format!("{:0>3}", case.name.trim_start_matches(|c: char| !c.is_ascii_digit()));
    let codenames: Vec<String> = cases.iter().map(codename).collect();
    let those_that =
        |fit: &dyn Fn(&String) -> bool| (0..cases.len()).filter(|&at| fit(&codenames[at])).collect();
    let mut subtasks = Vec::new();
    let mut next = 0;
    for item in items.ok_or_else(|| unexpected("a list of subtasks"))? {
        let (points, named) =
            if item.is_mapping() { (&item["max_score"], &item["testcases"]) } else { (&item[0], &item[1]) };
        let members: BTreeSet<usize> = match named {
            Value::Number(amount) => {
                let amount = amount
                    .as_u64()
                    .map(|amount| amount as usize)
                    .filter(|amount| *amount <= cases.len() - next);
                let first = next;
                next +=
                    amount.ok_or_else(|| unexpected(&format!("counts that add up to {}", cases.len())))?;
                (first..next).collect()
            }
            Value::String(pattern) => {
                let pattern =
                    Regex::new(&format!("^(?:{pattern})")).map_err(|error| task.fault(PARAMETERS, error))?;
                those_that(&|codename| pattern.is_match(codename))
            }
            listed => those_that(&|codename| yaml::words(listed).contains(codename)),
        };
        let points = task.as_number(PARAMETERS, points)?;
        if members.is_empty() && points > 0.0 {
            return Err(task.fault(PARAMETERS, format!("subtask {} has no tests", subtasks.len() + 1)));
        }
        subtasks.push(CmsSubtask { points, cases: members, ..CmsSubtask::default() });
    }
    Ok(subtasks)
}

fn planned_subtasks(plan: &Entry, cases: usize) -> Result<Vec<CmsSubtask>> {
    let mut subtasks = Vec::<CmsSubtask>::new();
    let mut listed = 0;
    for (line, number) in decode(&plan.bytes()?).replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        let at_line = |cause: String| plan.fault(format!("line {number}: {cause}"));
        let (command, comment) = line.split_once('#').unwrap_or((line, ""));
        let (keyword, value) =
            comment.split_once(':').map_or(("", ""), |(keyword, value)| (keyword.trim(), value.trim()));
        if !command.trim().is_empty() || keyword == "COPY" {
            subtasks.last_mut().map(|subtask| subtask.cases.insert(listed));
            listed += 1;
        } else if keyword == "ST" {
            let points =
                value.parse().map_err(|_| at_line(format!("expected points, found {}", quote(value))))?;
            subtasks.push(CmsSubtask { points, ..CmsSubtask::default() });
        } else if let Some((subtask, earlier)) = subtasks.split_last_mut() {
            if keyword == "STNAME" {
                subtask.name = value.into();
            }
            for name in value.split_whitespace().filter(|_| keyword == "STDEP") {
                let mut needed = earlier.iter().filter(|other| name == "*" || other.name == name).peekable();
                if name != "*" && needed.peek().is_none() {
                    return Err(at_line(format!("no earlier subtask is named {}", quote(name))));
                }
                subtask.cases.extend(needed.flat_map(|other| &other.cases));
            }
        }
    }
    if !subtasks.is_empty() && listed != cases {
        return Err(plan.fault(format!("the file lists {}, but there are {cases}", count(listed, "test"))));
    }
    match subtasks.iter().position(|subtask| subtask.cases.is_empty() && subtask.points > 0.0) {
        Some(place) => Err(plan.fault(format!("subtask {} has no tests", place + 1))),
        None => Ok(subtasks),
    }
}

/// A case is in the group of its smallest subtask, and is shared with the others.
fn add_subtasks(layout: &mut CaseLayout, subtasks: &[CmsSubtask], aggregation: Aggregation) {
    let mut numbered: Vec<(&CmsSubtask, usize)> = subtasks.iter().zip(1..).collect();
    numbered.sort_by_key(|(subtask, _)| subtask.cases.len());
    for (subtask, number) in numbered {
        let group = number.to_string();
        let (members, mut shared): (Vec<usize>, Vec<usize>) =
            subtask.cases.iter().partition(|&&at| layout.cases[at].group.is_empty());
        members.iter().for_each(|&at| layout.cases[at].group.clone_from(&group));
        if members.is_empty() {
            // A group must have a case of its own.
            let Some(copied) = shared.pop().map(|at| layout.cases[at].clone()) else { continue };
            layout.cases.push(CaseFiles {
                name: format!("{group}/{}", copied.name),
                group: group.clone(),
                ..copied
            });
        }
        let shared_cases = shared.iter().map(|&at| layout.cases[at].name.clone()).collect();
        layout.add_group(subtask.points, GroupRule { aggregation, shared_cases, ..GroupRule::plain(group) });
    }
    // Cases in no subtask earn nothing.
    layout.cases.iter_mut().filter(|case| case.group.is_empty()).for_each(|case| case.group = "0".into());
    layout.points.insert("0".into(), 0.0);
}
