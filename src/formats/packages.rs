//! Suites as other judges lay them out.

use serde_yaml_ng::Value;

use super::archive::{self, Budget};
use super::layout::{self, CaseFiles, Layout, Role, pair};
use super::tree::{self, Entry};
use crate::model::encoding::decode;
use crate::model::text::{count, quote};
use crate::model::{Error, Result, SAMPLE_GROUP};

pub struct Package {
    pub title: &'static str,
    /// Whether a file, named in lower case from the package's root, shows that it is one.
    pub is_sign: fn(&str) -> bool,
    pub read: fn(Vec<Entry>) -> Result<Layout>,
}

pub static PACKAGES: [Package; 4] = [
    Package {
        title: "a Kattis, ICPC or DOMjudge package",
        is_sign: |name| {
            (name.starts_with("data/secret/") || name.starts_with("data/sample/")) && name.ends_with(".in")
        },
        read: kattis,
    },
    Package {
        title: "a CMS or task-maker task",
        is_sign: |name| numbered(name, "input/input", ".txt").is_some(),
        read: cms,
    },
    Package {
        title: "a Polygon package",
        is_sign: |name| numbered(name, "tests/", "").is_some(),
        read: polygon,
    },
    Package { title: "a DMOJ problem", is_sign: |name| name == "init.yml", read: dmoj },
];

/// The digits between a prefix and a suffix, which match in any letter case.
fn numbered(name: &str, prefix: &str, suffix: &str) -> Option<String> {
    let name = name.to_ascii_lowercase();
    let digits = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| digits.into())
}

fn take(files: &mut Vec<Entry>, name: &str) -> Option<Entry> {
    files.iter().position(|file| file.name.eq_ignore_ascii_case(name)).map(|place| files.remove(place))
}

fn fault(file: &Entry, cause: impl std::fmt::Display) -> Error {
    Error::invalid("path", format!("{}: {cause}", file.label))
}

fn yaml(file: &Entry) -> Result<Value> {
    // The parser is slow on deep nesting, and no honest file comes near this.
    let text = Some(decode(&file.bytes()?).into_owned()).filter(|text| text.len() <= 1 << 18);
    serde_yaml_ng::from_str(&text.ok_or_else(|| fault(file, "it is over the limit of 256 KiB"))?)
        .map_err(|error| fault(file, error))
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

fn kattis(files: Vec<Entry>) -> Result<Layout> {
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
        file.map_or(Ok(Value::Null), |file| yaml(&file))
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

/// Pairs numbered files, in the order of their numbers and with no groups.
fn pair_numbered(files: Vec<Entry>, input: (&str, &str), answer: (&str, &str)) -> Layout {
    let stem = |file: &Entry, (prefix, suffix)| {
        numbered(&file.name, prefix, suffix).map(|digits| format!("{}{digits}", input.0))
    };
    let mut layout = pair(files, |file| {
        stem(file, input)
            .map(|stem| (stem, Role::Input))
            .or(stem(file, answer).map(|stem| (stem, Role::Answer)))
    });
    layout.cases.sort_by(|a, b| crate::model::text::natural_order(&a.name, &b.name));
    layout.cases.iter_mut().for_each(|case| case.group.clear());
    layout
}

fn polygon(files: Vec<Entry>) -> Result<Layout> {
    Ok(pair_numbered(files, ("tests/", ""), ("tests/", ".a")))
}

fn cms(mut files: Vec<Entry>) -> Result<Layout> {
    let plan = take(&mut files, "gen/GEN");
    let mut layout = pair_numbered(files, ("input/input", ".txt"), ("output/output", ".txt"));
    let Some(plan) = plan else { return Ok(layout) };
    let mut groups = Vec::new();
    for (line, number) in decode(&plan.bytes()?).replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        let (command, comment) = line.split_once('#').unwrap_or((line, ""));
        if let Some(points) = comment.trim().strip_prefix("ST:").filter(|_| command.trim().is_empty()) {
            let points = points.trim().parse().map_err(|_| {
                fault(&plan, format!("line {number}: expected points, found {}", quote(points.trim())))
            })?;
            layout.points.insert((layout.points.len() + 1).to_string(), points);
        } else if !command.trim().is_empty() || comment.trim().starts_with("COPY:") {
            groups.push(layout.points.len().to_string());
        }
    }
    if layout.points.is_empty() {
        return Ok(layout);
    }
    if groups.len() != layout.cases.len() {
        return Err(fault(
            &plan,
            format!("it lists {}, but there are {}", count(groups.len(), "case"), layout.cases.len()),
        ));
    }
    layout.cases.iter_mut().zip(groups).for_each(|(case, group)| case.group = group);
    // Cases above the first subtask earn nothing.
    layout.points.insert("0".into(), 0.0);
    Ok(layout)
}

fn dmoj(mut files: Vec<Entry>) -> Result<Layout> {
    let init = take(&mut files, "init.yml").ok_or_else(|| Error::Internal("init.yml has gone".into()))?;
    let plan = yaml(&init)?;
    if let Some(name) = plan["archive"].as_str() {
        match take(&mut files, name) {
            Some(packed) => files.extend(
                archive::unpack(&packed, &mut Budget::default(), 2)?
                    .into_iter()
                    .filter(|entry| !entry.is_folder()),
            ),
            None if files.iter().any(|file| file.extension() == "in") => {}
            None => return Err(fault(&init, format!("its archive {} is missing", quote(name)))),
        }
    }
    let Some(listed) = plan["test_cases"].as_sequence() else {
        let mut layout = layout::plain(&init.label, tree::tidy(files))?;
        layout.notes.push("init.yml does not list its cases, so it gives no points".into());
        return Ok(layout);
    };
    let mut layout = Layout::default();
    for (item, group) in listed.iter().zip(1u32..) {
        layout.points.extend(
            number(&item["points"]).or(number(&plan["points"])).map(|points| (group.to_string(), points)),
        );
        for case in item["batched"].as_sequence().map_or(std::slice::from_ref(item), Vec::as_slice) {
            let file = |key: &str| {
                let name = case[key].as_str()?;
                let found = files
                    .iter()
                    .find(|file| file.name == name)
                    .or_else(|| files.iter().find(|file| file.name.eq_ignore_ascii_case(name)));
                Some(
                    found
                        .cloned()
                        .ok_or_else(|| fault(&init, format!("it names {}, which is missing", quote(name)))),
                )
            };
            let input = file("in")
                .ok_or_else(|| fault(&init, format!("a case of item {group} has no `in` file")))??;
            let is_repeat = layout.cases.iter().any(|earlier| earlier.stem == input.stem());
            let name = if is_repeat { format!("{group}/{}", input.stem()) } else { input.stem().into() };
            let answers = file("out").transpose()?.into_iter().collect();
            layout.cases.push(CaseFiles {
                stem: input.stem().into(),
                name,
                group: group.to_string(),
                input: Some(input),
                answers,
                ..CaseFiles::default()
            });
        }
    }
    if layout.cases.is_empty() {
        return Err(fault(&init, "it lists no cases"));
    }
    files.retain(|file| {
        !layout
            .cases
            .iter()
            .flat_map(|case| case.input.iter().chain(&case.answers))
            .any(|used| used.name == file.name)
    });
    Ok(Layout { others: files, ..layout })
}
