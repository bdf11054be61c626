//! Whether an example submission does what its package says.

use regex_lite::Regex;

use crate::model::text::{list, quote};
use crate::model::{CaseOutcome, Demand, Example, Expected, Grading, Points, Score, TestCase, Verdict};

/// A verdict in the four words that packages have.
fn in_package_words(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Solved | Verdict::Accepted => "AC",
        Verdict::WrongAnswer | Verdict::NoAnswer => "WA",
        Verdict::TimeLimit => "TLE",
        Verdict::RuntimeError | Verdict::MemoryLimit | Verdict::OutputLimit => "RTE",
        Verdict::InvalidInput | Verdict::CompileError | Verdict::Skipped | Verdict::JudgeError => "",
    }
}

/// How it departs from what is expected of it, if it does.
pub fn departure(example: &Example, grading: &Grading, cases: &[TestCase]) -> Option<String> {
    if in_package_words(grading.verdict).is_empty() {
        return Some("it could not be graded".into());
    }
    // Where groups have points, each is judged by itself.
    let scored_groups = grading.groups.iter().filter(|group| group.score.is_some());
    let failures: Vec<&str> =
        scored_groups.map(|group| group.verdict).chain([grading.verdict]).map(in_package_words).collect();
    let has_part_marks =
        grading.score.is_some_and(|Score { earned, max }| Points::ZERO < earned && earned < max);
    let (is_so, wanted) = match example.expected {
        Expected::Accepted => (grading.verdict.passed(), "pass every test"),
        Expected::PartiallyAccepted => (has_part_marks, "earn some of the points, but not all"),
        Expected::WrongAnswer => (failures.contains(&"WA"), "give a wrong answer"),
        Expected::TimeLimit => (failures.contains(&"TLE"), "run out of time"),
        Expected::RuntimeError => (failures.contains(&"RTE"), "crash"),
        Expected::Rejected => (!grading.verdict.passed(), "fail at least one test"),
        Expected::BruteForce => {
            (!grading.verdict.passed() && !failures.contains(&"WA"), "run out of time or crash")
        }
        Expected::AsStated => (true, ""),
    };
    if !is_so {
        return Some(format!("it should {wanted}"));
    }
    let broken = example.demands.iter().find_map(|demand| breach(demand, grading, cases));
    broken.map(|cause| format!("according to submissions.yaml, {cause}"))
}

fn breach(demand: &Demand, grading: &Grading, cases: &[TestCase]) -> Option<String> {
    let pattern = demand.cases.as_deref().and_then(|pattern| Regex::new(pattern).ok());
    let is_about = |name: &str| pattern.as_ref().is_none_or(|pattern| pattern.is_match(name));
    let was_run =
        |outcome: &&CaseOutcome| outcome.verdict != Verdict::Skipped && is_about(&cases[outcome.index].name);
    let outcomes: Vec<&CaseOutcome> = grading.outcomes.iter().filter(was_run).collect();
    let is_among = |words: &[String], outcome: &CaseOutcome| {
        words.is_empty() || words.iter().any(|word| word == in_package_words(outcome.verdict))
    };

    if let Some(outcome) = outcomes.iter().find(|outcome| !is_among(&demand.permitted, outcome)) {
        return Some(format!("{} may get only {}", cases[outcome.index].name, list(&demand.permitted, "or")));
    }
    if !demand.required.is_empty() && !outcomes.iter().any(|outcome| is_among(&demand.required, outcome)) {
        return Some(format!("at least one test must get {}", list(&demand.required, "or")));
    }
    let says = |words: &String| {
        outcomes
            .iter()
            .any(|outcome| outcome.judge_message.as_ref().is_some_and(|said| said.contains(words.as_str())))
    };
    if let Some(words) = demand.message.as_ref().filter(|words| !says(words)) {
        return Some(format!("the checker must say {}", quote(words)));
    }
    let [least, most] = demand.score?;
    let scores: Vec<Score> = if is_about("secret") {
        Vec::from_iter(grading.score)
    } else {
        let groups = grading.groups.iter().filter(|group| is_about(&format!("secret/{}", group.name)));
        groups.filter_map(|group| group.score).collect()
    };
    // Scores are kept to the hundredth.
    let stray = scores.iter().find(|score| !(least - 0.01..=most + 0.01).contains(&score.earned.as_f64()))?;
    Some(format!("it must score {least} to {most}, not {}", stray.earned))
}
