//! Polygon packages.

use roxmltree::{Document, Node};

use super::shared::{numbered, pair_numbered, take};
use crate::formats::files::Entry;
use crate::formats::suites::layout::CaseLayout;
use crate::model::encoding::decode;
use crate::model::text::{count, quote};
use crate::model::{Aggregation, GroupRule, MIB, Result, SAMPLE_GROUP, Worth};

pub const PROBLEM_FILE: &str = "problem.xml";

/// What `problem.xml` says of one test.
struct PolygonTest<'a> {
    is_sample: bool,
    group: &'a str,
    points: f64,
}

pub fn is_sign(name: &str) -> bool {
    numbered(name, "tests/", "").is_some()
}

pub fn read(mut files: Vec<Entry>) -> Result<CaseLayout> {
    let problem = take(&mut files, PROBLEM_FILE);
    let mut layout = pair_numbered(files, ("tests/", ""), ("tests/", ".a"));
    if let Some(file) = problem {
        with_document(&file, |root| {
            main_testset(root).map_or(Ok(()), |testset| read_testset(&mut layout, testset, &file))
        })?;
    }
    Ok(layout)
}

pub fn main_testset<'a, 'text>(root: Node<'a, 'text>) -> Option<Node<'a, 'text>> {
    named(root, "testset").find(|set| set.attribute("name").is_none_or(|name| name == "tests"))
}

/// A blank file says nothing.
pub fn with_document<T>(file: &Entry, read: impl FnOnce(Node) -> Result<T>) -> Result<T> {
    let bytes = file.bytes()?;
    let text = decode(&bytes);
    let document = Document::parse(if text.trim().is_empty() { "<problem/>" } else { text.trim_start() });
    read(document.map_err(|error| file.fault(error))?.root())
}

/// The elements with this name, at any depth.
pub fn named<'a, 'text>(node: Node<'a, 'text>, name: &'static str) -> impl Iterator<Item = Node<'a, 'text>> {
    node.descendants().filter(move |node| node.has_tag_name(name))
}

fn number(file: &Entry, what: &str, text: Option<&str>) -> Result<Option<f64>> {
    let unreadable = |text| file.fault(format!("{what}: expected a number, found {}", quote(text)));
    text.map(|text| text.trim().parse().map_err(|_| unreadable(text))).transpose()
}

fn read_testset(layout: &mut CaseLayout, testset: Node, file: &Entry) -> Result<()> {
    let stated = |name| number(file, name, named(testset, name).find_map(|node| node.text()));
    layout.settings.time_limit_ms = stated("time-limit")?.map(|ms| ms as i64);
    layout.settings.memory_limit_mib = stated("memory-limit")?.map(|bytes| bytes as i64 / MIB as i64);
    let mut tests = Vec::new();
    for test in named(testset, "test") {
        tests.push(PolygonTest {
            is_sample: test.attribute("sample") == Some("true"),
            group: test.attribute("group").unwrap_or(""),
            points: number(file, "points", test.attribute("points"))?.unwrap_or(0.0),
        });
    }
    let inputs = layout.cases.iter().filter(|case| case.input.is_some()).count();
    let listed =
        Some(tests.len()).filter(|&tests| tests > 0).or(stated("test-count")?.map(|tests| tests as usize));
    if let Some(listed) = listed.filter(|&listed| listed != inputs) {
        let advice =
            if inputs < listed { "; download the full package, which has the generated tests" } else { "" };
        return Err(file.fault(format!(
            "the file lists {}, but the folder tests has {inputs}{advice}",
            count(listed, "test")
        )));
    }
    for (case, test) in layout.cases.iter_mut().zip(&tests) {
        layout.worths.extend((test.points > 0.0).then(|| (case.name.clone(), Worth::of(test.points))));
        // A sample that is worth points stays hidden, or it would lose them.
        case.group =
            if test.is_sample && test.points == 0.0 { SAMPLE_GROUP } else { hidden_name(test.group) }.into();
    }
    let has_points = tests.iter().any(|test| test.points > 0.0)
        || named(testset, "group").any(|group| group.has_attribute("points"));
    if has_points { add_groups(layout, testset, &tests, file) } else { Ok(()) }
}

fn hidden_name(group: &str) -> &str {
    if group == SAMPLE_GROUP { "tests/sample" } else { group }
}

fn add_groups(layout: &mut CaseLayout, testset: Node, tests: &[PolygonTest], file: &Entry) -> Result<()> {
    let mut names: Vec<&str> = tests.iter().map(|test| test.group).collect();
    names.sort_unstable();
    names.dedup();
    let places_of = |name: &str| Vec::from_iter((0..tests.len()).filter(|&at| tests[at].group == name));
    let element = |name: &str| named(testset, "group").find(|group| group.attribute("name") == Some(name));

    let mut rules = Vec::new();
    for &name in &names {
        let (samples, hidden): (Vec<usize>, Vec<usize>) =
            places_of(name).into_iter().partition(|&at| layout.cases[at].group == SAMPLE_GROUP);
        let Some(&first) = hidden.first() else { continue };
        let sum = hidden.iter().map(|&at| tests[at].points).sum();
        let rule = GroupRule::plain(hidden_name(name));
        if element(name).is_some_and(|group| group.attribute("points-policy") == Some("complete-group")) {
            let stated = number(file, "points", element(name).and_then(|group| group.attribute("points")))?;
            let shared_cases = samples.iter().map(|&at| layout.cases[at].name.clone()).collect();
            rules.push((name, stated.unwrap_or(sum), GroupRule { shared_cases, ..rule }));
        } else if hidden.iter().all(|&at| tests[at].points == tests[first].points) {
            rules.push((name, sum, GroupRule { aggregation: Aggregation::Sum, ..rule }));
        } else {
            // Tests that are worth different amounts are each a group.
            for at in hidden {
                let case = &mut layout.cases[at];
                case.group.clone_from(&case.name);
                rules.push((name, tests[at].points, GroupRule::plain(&case.group)));
            }
        }
    }
    for (name, points, mut rule) in rules {
        let dependencies = element(name).into_iter().flat_map(|group| named(group, "dependency"));
        for needed in dependencies.filter_map(|dependency| dependency.attribute("group")) {
            rule.requires.extend(places_of(needed).into_iter().map(|at| layout.cases[at].group.clone()));
        }
        rule.requires.sort();
        rule.requires.dedup();
        layout.add_group(points, rule);
    }
    Ok(())
}
