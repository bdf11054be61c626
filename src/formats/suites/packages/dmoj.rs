//! DMOJ problems.

use std::collections::{HashMap, HashSet};

use serde_yaml_ng::Value;

use super::shared::{fault, take};
use super::yaml::{self, number};
use crate::formats::files::archive::{self, Unpacked};
use crate::formats::files::{Entry, tidy};
use crate::formats::suites::layout::{CaseFiles, Layout};
use crate::formats::suites::plain;
use crate::model::text::quote;
use crate::model::{Error, Result};

const INIT: &str = "init.yml";

pub fn is_sign(name: &str) -> bool {
    name == INIT
}

pub fn read(mut files: Vec<Entry>) -> Result<Layout> {
    let init = take(&mut files, INIT).ok_or_else(|| Error::Internal(format!("{INIT} has gone")))?;
    let plan = yaml::read(&init)?;
    if let Some(name) = plan["archive"].as_str() {
        unpack_cases(&mut files, name, &init)?;
    }
    let Some(items) = plan["test_cases"].as_sequence() else {
        let mut layout = plain::read(&init.label, tidy(files))?;
        layout.notes.push("init.yml does not list its cases, so it gives no points".into());
        return Ok(layout);
    };

    let mut layout = Layout { cases: listed_cases(items, &files, &init)?, ..Layout::default() };
    if layout.cases.is_empty() {
        return Err(fault(&init, "it lists no cases"));
    }
    for (item, group) in items.iter().zip(1u32..) {
        let points = number(&item["points"]).or(number(&plan["points"]));
        layout.points.extend(points.map(|points| (group.to_string(), points)));
    }
    let used = layout.cases.iter().flat_map(|case| case.input.iter().chain(&case.answers));
    let used: HashSet<&str> = used.map(|file| file.name.as_str()).collect();
    files.retain(|file| !used.contains(file.name.as_str()));
    Ok(Layout { others: files, ..layout })
}

fn unpack_cases(files: &mut Vec<Entry>, name: &str, init: &Entry) -> Result<()> {
    match take(files, name) {
        Some(packed) => {
            let entries = archive::unpack(&packed, &mut Unpacked::default(), 2)?;
            files.extend(entries.into_iter().filter(|entry| !entry.is_folder()));
        }
        // Somebody has unpacked it already.
        None if files.iter().any(|file| file.extension() == "in") => {}
        None => return Err(fault(init, format!("its archive {} is missing", quote(name)))),
    }
    Ok(())
}

/// Each item of `test_cases` is a group: one case, or a batch of them.
fn listed_cases(items: &[Value], files: &[Entry], init: &Entry) -> Result<Vec<CaseFiles>> {
    let by_name: HashMap<&str, &Entry> = files.iter().rev().map(|file| (file.name.as_str(), file)).collect();
    let find = |name: &str| {
        let in_any_case = || files.iter().find(|file| file.name.eq_ignore_ascii_case(name));
        let found = by_name.get(name).copied().or_else(in_any_case);
        found.cloned().ok_or_else(|| fault(init, format!("it names {}, which is missing", quote(name))))
    };
    let (mut cases, mut stems) = (Vec::new(), HashSet::new());
    for (item, group) in items.iter().zip(1u32..) {
        for case in item["batched"].as_sequence().map_or(std::slice::from_ref(item), Vec::as_slice) {
            let no_input = || fault(init, format!("a case of item {group} has no `in` file"));
            let input = find(case["in"].as_str().ok_or_else(no_input)?)?;
            let answer = case["out"].as_str().map(find).transpose()?;
            let stem = input.stem().to_owned();
            let name = if stems.insert(stem.clone()) { stem.clone() } else { format!("{group}/{stem}") };
            cases.push(CaseFiles {
                stem,
                name,
                group: group.to_string(),
                input: Some(input),
                answers: answer.into_iter().collect(),
                ..CaseFiles::default()
            });
        }
    }
    Ok(cases)
}
