//! DMOJ problems.

use std::collections::{BTreeMap, HashMap, HashSet};

use regex_lite::RegexBuilder;
use serde_yaml_ng::Value;

use super::shared::take;
use super::yaml::Config;
use crate::formats::files::archive::{self, Unpacked};
use crate::formats::files::{Entry, tidy};
use crate::formats::suites::layout::{CaseFiles, CaseLayout};
use crate::formats::suites::plain;
use crate::model::text::quote;
use crate::model::{GroupRule, Result};

const INIT: &str = "init.yml";

/// In a file's name, the last number is the case's, and a number before that its batch's.
const NUMBERS: &str = r"^.*?(?:(?:^|\W)(?P<batch>\d+)[^\d\s]+)?(?P<case>\d+)[^\d\s]*$";

/// One case or one batch, which becomes a group.
#[derive(Default)]
struct DmojItem {
    is_batch: bool,
    points: f64,
    /// Its cases state different points, so DMOJ would never give full marks for it.
    is_uneven: bool,
    /// The names of each case's input and answer.
    files: Vec<[Option<String>; 2]>,
    /// Batches, counted from 1 among the batches alone.
    dependencies: Vec<f64>,
}

pub fn is_sign(name: &str) -> bool {
    name == INIT
}

pub fn init_config(files: &mut Vec<Entry>) -> Result<Config> {
    Config::take(files, &[INIT])
}

pub fn read(mut files: Vec<Entry>) -> Result<CaseLayout> {
    let init = init_config(&mut files)?;
    if let Some(key) = computed_key(&init.value) {
        return Err(init
            .fault(key, "a value that is computed by Python code is not supported; write the value itself"));
    }
    if let Some(name) = init.get("archive").as_str() {
        unpack_cases(&mut files, name, &init)?;
    }
    let mut items = listed_items(&init, "pretest_test_cases")?;
    items.iter_mut().for_each(|pretest| pretest.points = 0.0);
    if init.get("test_cases").is_sequence() {
        items.extend(listed_items(&init, "test_cases")?);
    } else {
        let matched = matched_items(&init, &files)?;
        if matched.is_empty() {
            let mut layout = plain::read(INIT, tidy(files))?;
            layout.notes.push("init.yml does not list its tests, so it gives no points");
            return Ok(layout);
        }
        items.extend(matched);
    }

    let mut layout = CaseLayout { cases: cases_of(&items, &files, &init)?, ..CaseLayout::default() };
    if layout.cases.is_empty() {
        return Err(init.fault("test_cases", "the file lists no tests"));
    }
    add_groups(&mut layout, &items, &init)?;
    let used = layout.cases.iter().flat_map(|case| case.input.iter().chain(&case.answers));
    let used: HashSet<&str> = used.map(|file| file.name.as_str()).collect();
    files.retain(|file| !used.contains(file.name.as_str()));
    Ok(CaseLayout { others: files, ..layout })
}

/// DMOJ runs the value of any key that ends in a plus sign.
fn computed_key(value: &Value) -> Option<&str> {
    match value {
        Value::Sequence(items) => items.iter().find_map(computed_key),
        Value::Mapping(entries) => entries.iter().find_map(|(key, value)| {
            key.as_str().filter(|key| key.ends_with('+')).or_else(|| computed_key(value))
        }),
        _ => None,
    }
}

fn unpack_cases(files: &mut Vec<Entry>, name: &str, init: &Config) -> Result<()> {
    match take(files, name) {
        Some(packed) => {
            let entries = archive::unpack(&packed, &mut Unpacked::default(), 2)?;
            files.extend(entries.into_iter().filter(|entry| !entry.is_folder()));
        }
        // Somebody has unpacked it already.
        None if files.iter().any(|file| file.extension() == "in") => {}
        None => return Err(init.fault("archive", format!("the archive {} is missing", quote(name)))),
    }
    Ok(())
}

fn points_of(init: &Config, stated: &Value) -> Result<f64> {
    if stated.is_null() {
        Ok(init.number("points")?.unwrap_or(1.0))
    } else {
        init.as_number("points", stated)
    }
}

fn listed_items(init: &Config, key: &str) -> Result<Vec<DmojItem>> {
    let item = |item: &Value| {
        let batch = item["batched"].as_sequence();
        // A case takes what it does not state from its batch, and then from the top of the file.
        let file = |case: &Value, key| {
            [case, item, &init.value].iter().find_map(|it| it[key].as_str().map(String::from))
        };
        let cases = batch.map_or(std::slice::from_ref(item), Vec::as_slice);
        let dependencies = item["dependencies"].as_sequence().into_iter().flatten();
        let points_of_case = |case: &Value| {
            points_of(init, if case["points"].is_null() { &item["points"] } else { &case["points"] })
        };
        let points = cases.iter().map(points_of_case).collect::<Result<Vec<f64>>>()?;
        Ok(DmojItem {
            is_batch: batch.is_some(),
            points: points.first().copied().unwrap_or_default(),
            is_uneven: points.windows(2).any(|pair| pair[0] != pair[1]),
            files: cases.iter().map(|case| [file(case, "in"), file(case, "out")]).collect(),
            dependencies: dependencies
                .map(|batch| init.as_number("dependencies", batch))
                .collect::<Result<_>>()?,
        })
    };
    init.get(key).as_sequence().into_iter().flatten().map(item).collect()
}

/// Finds cases and batches by the numbers in their files' names.
fn matched_items(init: &Config, files: &[Entry]) -> Result<Vec<DmojItem>> {
    // Text sorts before numbers.
    let key = |text: &str| {
        text.parse::<u64>().map_or((None, text.to_owned()), |number| (Some(number), String::new()))
    };
    let mut found: BTreeMap<_, (bool, BTreeMap<_, [Option<String>; 2]>)> = BTreeMap::new();
    for (role, (format, sign)) in
        [("test_cases.input_format", "in"), ("test_cases.output_format", "out")].into_iter().enumerate()
    {
        let stated = init.get(format).as_str();
        let pattern =
            RegexBuilder::new(&format!("^(?:{})", stated.unwrap_or(NUMBERS))).case_insensitive(true).build();
        let pattern = pattern.map_err(|error| init.fault(format, error))?;
        for file in files {
            let name = file.name.to_lowercase();
            let has_sign = stated.is_some() || name.starts_with(sign) || name.contains(&format!(".{sign}"));
            if !has_sign {
                continue;
            }
            let Some(numbers) = pattern.captures(&file.name) else { continue };
            let Some(case) = numbers.name("case") else { continue };
            let (is_batch, cases) =
                found.entry(key(numbers.name("batch").unwrap_or(case).as_str())).or_default();
            *is_batch |= numbers.name("batch").is_some();
            if let Some(other) = cases.entry(key(case.as_str())).or_default()[role].replace(file.name.clone())
            {
                return Err(init.fault(
                    "test_cases",
                    format!("{other} and {} have the same number; list the tests", file.name),
                ));
            }
        }
    }
    let case_points = init.get("test_cases.case_points");
    if case_points.as_sequence().is_some_and(|points| points.len() != found.len()) {
        return Err(init
            .fault("case_points", format!("expected {} numbers, one for each test or batch", found.len())));
    }
    let item = |(place, (is_batch, cases)): (usize, (bool, BTreeMap<_, _>))| {
        let points = points_of(init, &case_points[place])?;
        Ok(DmojItem { is_batch, points, files: cases.into_values().collect(), ..DmojItem::default() })
    };
    found.into_values().enumerate().map(item).collect()
}

fn cases_of(items: &[DmojItem], files: &[Entry], init: &Config) -> Result<Vec<CaseFiles>> {
    let by_name: HashMap<&str, &Entry> = files.iter().rev().map(|file| (file.name.as_str(), file)).collect();
    let find = |name: &String| {
        let in_any_case = || files.iter().find(|file| file.name.eq_ignore_ascii_case(name));
        let found = by_name.get(name.as_str()).copied().or_else(in_any_case);
        found.cloned().ok_or_else(|| {
            init.fault("test_cases", format!("the file names {}, which is missing", quote(name)))
        })
    };
    let mut cases = Vec::new();
    let mut names = HashSet::new();
    for (item, group) in items.iter().zip(1u32..) {
        for [input, answer] in &item.files {
            let no_input = || init.fault("test_cases", format!("a test of item {group} has no `in` file"));
            let input = find(input.as_ref().ok_or_else(no_input)?)?;
            // In `snap.in.2`, the ending is what tells one case from another.
            let is_numbered = input.extension().contains(|c: char| c.is_ascii_digit());
            let stem = if is_numbered { input.name.clone() } else { input.stem().to_owned() };
            let choices =
                [stem.clone(), format!("{group}/{stem}"), format!("{group}/{stem}~{}", cases.len() + 1)];
            cases.push(CaseFiles {
                name: choices.into_iter().find(|name| names.insert(name.clone())).unwrap_or_default(),
                stem,
                group: group.to_string(),
                input: Some(input),
                answers: answer.iter().map(find).collect::<Result<_>>()?,
                ..CaseFiles::default()
            });
        }
    }
    Ok(cases)
}

fn add_groups(layout: &mut CaseLayout, items: &[DmojItem], init: &Config) -> Result<()> {
    let mut batches = Vec::<String>::new();
    let mut gate = None;
    for (item, group) in items.iter().zip(1u32..) {
        let mut rule = GroupRule::plain(group.to_string());
        if item.files.is_empty() {
            return Err(init.fault("test_cases", format!("item {group} is a batch with no tests")));
        }
        if item.is_uneven {
            layout.cannot_follow(
                &init.name,
                format!("item {group}, a batch whose tests have different `points`,"),
            );
        }
        for &batch in &item.dependencies {
            let earlier = (batch as usize).checked_sub(1).and_then(|place| batches.get(place));
            let unknown =
                || init.fault("dependencies", format!("there is no batch {batch} before item {group}"));
            rule.requires.push(earlier.ok_or_else(unknown)?.clone());
        }
        // What is worth nothing must be passed for anything after it to count.
        rule.requires.extend(gate.clone().filter(|gate| !rule.requires.contains(gate)));
        if item.points == 0.0 {
            gate = Some(rule.group.clone());
        }
        batches.extend(item.is_batch.then(|| rule.group.clone()));
        layout.add_group(item.points, rule);
    }
    Ok(())
}
