//! Adds a problem's tests to a package, with the `testdata.yaml` files that score them.

use std::collections::HashSet;

use super::{PackageExport, legal, quoted};
use crate::formats::problems::export_folder::ExportedFile;
use crate::model::check_flags::{CONTAINS, LINE_BY_LINE, LINE_SENSITIVE, NUMBER_TOLERANCE, UNICODE};
use crate::model::{
    Aggregation, Arguments, CaseData, Expected, GroupRule, Package, Points, SAMPLE_GROUP, ScoreFile, Suite,
    TestCase,
};

impl PackageExport {
    pub(super) fn add_cases(
        &mut self,
        suite: &Suite,
        package: &Package,
        cases: &[TestCase],
        data: &[CaseData],
    ) {
        let total: Points = suite.groups.iter().filter_map(|group| group.points).sum();
        let is_scored = suite.groups.iter().any(|group| group.points.is_some());
        // Without this flag, work that earns part of the points counts as rejected.
        let has_partial_work =
            package.examples.iter().any(|example| example.expected == Expected::PartiallyAccepted);
        let verdicts = if has_partial_work { "first_error accept_if_any_accepted" } else { "first_error" };
        if is_scored {
            self.add_text(
                "data/testdata.yaml",
                format!("on_reject: continue\nrange: 0 {total}\ngrader_flags: ignore_sample\n"),
            );
            self.add_text(
                "data/secret/testdata.yaml",
                format!("on_reject: continue\nrange: 0 {total}\ngrader_flags: {verdicts}\n"),
            );
        }
        let has_one_group = suite.groups.iter().filter(|group| group.name != SAMPLE_GROUP).count() == 1;
        for group in &suite.groups {
            let folder = match group.name.as_str() {
                SAMPLE_GROUP => "data/sample".into(),
                "" | "secret" if has_one_group && !is_scored => "data/secret".into(),
                "" => self.unused("data/secret", "all"),
                name => self.unused("data/secret", &name.replace('/', "-")),
            };
            let plain = GroupRule::plain(&group.name);
            let rule = suite.settings.scoring.iter().find(|rule| rule.group == group.name).unwrap_or(&plain);
            let members = self.members(rule, &suite.settings.scoring, cases);
            let own = members
                .iter()
                .find(|&&place| *cases[place].group == group.name)
                .map(|&place| &data[place].arguments);
            let mut yaml = match group.points {
                Some(points) => scoring_of(points, rule, members.len(), package, verdicts),
                None if is_scored => {
                    "on_reject: continue\naccept_score: 0\nrange: 0 0\ngrader_flags: first_error\n".into()
                }
                None => String::new(),
            };
            yaml += &self.flags_of(own.unwrap_or(&Arguments::default()));
            self.add_text(format!("{folder}/testdata.yaml"), yaml);
            for (&place, number) in members.iter().zip(1..) {
                let case = &cases[place];
                let files = &data[place];
                if *case.group == group.name && Some(&files.arguments) != own {
                    self.note("the tests of a subtask all get the arguments of its first");
                }
                let name = if rule.stops_at_failure {
                    format!("{number:04}-{}", legal(&case.name))
                } else {
                    case.name.to_string()
                };
                let stem = self.unused(&folder, &name);
                if !files.data_files.is_empty() {
                    self.note("the tests' own data files are left out, since the legacy format has no place for them");
                }
                self.files.extend(
                    // The solution must pass, so the answer has its prompts.
                    [
                        ("in", files.input),
                        ("ans", files.other_answers.first().copied().unwrap_or(files.answer)),
                    ]
                    .map(|(ending, digest)| (format!("{stem}.{ending}"), ExportedFile::Stored(digest))),
                );
            }
        }
    }

    /// The format has no dependencies, so a group gets copies of the cases that it needs.
    fn members(&mut self, rule: &GroupRule, rules: &[GroupRule], cases: &[TestCase]) -> Vec<usize> {
        let mut groups = vec![&rule.group];
        let mut shared = HashSet::new();
        let mut next = 0;
        while let Some(group) = groups.get(next) {
            next += 1;
            let Some(own) = rules.iter().find(|own| own.group == **group) else { continue };
            shared.extend(own.shared_cases.iter().map(String::as_str));
            if rule.aggregation == Aggregation::Min {
                let more: Vec<&String> =
                    own.requires.iter().filter(|needed| !groups.contains(needed)).collect();
                groups.extend(more);
            } else if !own.requires.is_empty() {
                self.note(format!("the subtask {} no longer requires any other", rule.group));
            }
        }
        let is_member = |case: &TestCase| {
            groups.iter().any(|group| **group == *case.group) || shared.contains(&*case.name)
        };
        (0..cases.len()).filter(|&place| is_member(&cases[place])).collect()
    }

    fn flags_of(&mut self, Arguments { program, checker, validators }: &Arguments) -> String {
        if !program.is_empty() || validators.windows(2).any(|pair| pair[0] != pair[1]) {
            self.note("programs get no arguments, and every validator those of the first");
        }
        let mut for_checker = Vec::new();
        for flag in checker {
            match flag.as_str() {
                LINE_SENSITIVE | LINE_BY_LINE => {
                    self.note("outputs are compared word by word, with no regard to their lines")
                }
                CONTAINS => self.note("an output must be the answer, and not just contain it"),
                NUMBER_TOLERANCE => {
                    self.note("the tolerance also covers whole numbers, and only numbers that stand alone");
                    for_checker.push("float_tolerance");
                }
                UNICODE => {}
                other => for_checker.push(other),
            }
        }
        let for_validators = validators.first().map(|words| words.join(" ")).unwrap_or_default();
        format!(
            "input_validator_flags: {}\noutput_validator_flags: {}\n",
            quoted(&for_validators),
            quoted(&for_checker.join(" "))
        )
    }
}

/// The lines of a group's `testdata.yaml` that score it.
fn scoring_of(points: Points, rule: &GroupRule, cases: usize, package: &Package, verdicts: &str) -> String {
    let has_own_scores =
        package.checker.as_ref().is_some_and(|checker| checker.score_file == ScoreFile::Required);
    // An average never adds up to a hair over the points, as a sum can.
    let (flag, each) = match rule.aggregation {
        Aggregation::Min | Aggregation::Product => ("min", points.as_f64()),
        Aggregation::Max => ("max", points.as_f64()),
        Aggregation::Sum if rule.stops_at_failure || has_own_scores => {
            ("sum", points.as_f64() / cases as f64)
        }
        Aggregation::Sum | Aggregation::Average => ("avg", points.as_f64()),
    };
    let (on_reject, verdicts) = match flag {
        "min" => ("break", "first_error"),
        _ => (if rule.stops_at_failure { "break" } else { "continue" }, verdicts),
    };
    format!(
        "on_reject: {on_reject}\naccept_score: {each}\nrange: 0 {points}\ngrader_flags: {flag} {verdicts}\n"
    )
}
