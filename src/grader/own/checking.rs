//! Says whether an output is right: by comparing it, or by asking the problem's checker.

use std::io::BufReader;
use std::sync::Arc;

use super::{LoadedCase, OwnJudge, OwnProblem, how_it_ended, message};
use crate::grader::ending;
use crate::local_files::{LocalFile, disk_error};
use crate::model::text::quote;
use crate::model::*;
use crate::runner::Call;
use crate::sandbox::{Attachment, Ending, Outcome, Resources, WORK_FOLDER};
use crate::scoring::{Comparison, Matching, Scheme};
use crate::tasks::blocking;

const READ_BYTES: usize = 1 << 16;

/// A checker may print a third of the points with only so many digits.
const PRINTING_ERROR: f64 = 1e-5;

/// What a Kattis checker may write in its feedback folder.
const FEEDBACK_FILES: [&str; 5] =
    ["teammessage.txt", "judgemessage.txt", "judgeerror.txt", "score.txt", "score_multiplier.txt"];

pub const KATTIS_ACCEPTS: i32 = 42;
pub const KATTIS_REJECTS: i32 = 43;

/// What the judge makes of a program's run on one case.
#[derive(Clone)]
pub struct Judged {
    pub comparison: Comparison,
    pub judge_message: Option<String>,
    pub(super) credit: Credit,
    pub usage: Option<Usage>,
}

/// What a case that passes earns.
#[derive(Clone, Copy)]
pub(super) enum Credit {
    Share(f64),
    Points(f64),
}

impl Judged {
    pub fn unanswered(verdict: Verdict, message: String) -> Self {
        Self::new(verdict, Some(message))
    }

    /// The same, for a program whose bad ending is forgiven.
    pub(super) fn ending_badly(mut self, how: &str) -> Self {
        self.comparison.message.get_or_insert(ending::after_the_answer(how));
        self
    }

    fn new(verdict: Verdict, message: Option<String>) -> Self {
        Self {
            comparison: Comparison::unanswered(verdict, message),
            judge_message: None,
            credit: Credit::Share(1.0),
            usage: None,
        }
    }

    /// By a checker, with what it says for the student and for teachers.
    fn checked(credit: Option<Credit>, for_student: Option<String>, judge_message: Option<String>) -> Self {
        let (verdict, usual) = match credit {
            None => (Verdict::WrongAnswer, Some("the checker rejects the output".into())),
            Some(Credit::Share(share)) if share < 1.0 => {
                (Verdict::Accepted, Some(format!("the checker gives it {share} of the marks")))
            }
            Some(Credit::Share(_)) => (Verdict::Accepted, None),
            Some(Credit::Points(points)) => {
                (Verdict::Accepted, Some(format!("the checker scores it {points}")))
            }
        };
        Self {
            judge_message,
            credit: credit.unwrap_or(Credit::Share(1.0)),
            ..Self::new(verdict, for_student.or(usual))
        }
    }

    pub fn on_case(self, index: usize, scheme: Scheme, problem: &OwnProblem) -> Result<CaseOutcome> {
        let share = self.share(&scheme.cases[index].group, scheme, problem.cases[index].worth, problem);
        let share =
            share.map_err(|cause| Error::Internal(format!("the checker gives a score, but {cause}")))?;
        Ok(CaseOutcome {
            share,
            judge_message: self.judge_message.map(Into::into),
            usage: self.usage,
            ..self.comparison.on_case(index)
        })
    }

    fn share(&self, group: &str, scheme: Scheme, worth: Worth, problem: &OwnProblem) -> Result<f64, String> {
        if group == SAMPLE_GROUP || matches!(self.credit, Credit::Share(1.0)) {
            return Ok(1.0);
        }
        let in_the_suite = scheme.case_points(group).ok_or("the suite has no points")?;
        let (points, most) = match self.credit {
            _ if worth == Worth::PassOrFail => return Err("the case is in a pass-fail group".into()),
            Credit::Share(share) => return Ok(share),
            Credit::Points(points) => (points, worth.points().unwrap_or(in_the_suite)),
        };
        // The legacy format bounds only a whole group, so one case may earn more than the others.
        let is_legacy =
            problem.package.checker.as_ref().is_some_and(|checker| checker.score_file == ScoreFile::Required);
        match points / most {
            _ if most == 0.0 => Ok(1.0),
            share if (share - 1.0).abs() < PRINTING_ERROR => Ok(1.0),
            share if share < 1.0 || is_legacy => Ok(share),
            _ => Err(format!("{points} is over the {most} that the case is worth")),
        }
    }
}

impl OwnJudge<'_> {
    pub(super) async fn check(&mut self, case: &LoadedCase, output: Arc<LocalFile>) -> Result<Judged> {
        let given =
            Some(output.excerpt(GIVEN_BYTES)?.trim_end().to_owned()).filter(|given| !given.is_empty());
        let problem = self.problem;
        let mut judged = match &problem.package.checker {
            Some(checker) => {
                let limits = problem.tool_limits();
                let call = checker_call(checker, case, Some(&output))?;
                let outcome = self.call(&checker.tool, call).await?;
                judgement(checker, &outcome, limits)?
            }
            None => compare(case, output).await?,
        };
        judged.comparison.given = given;
        Ok(judged)
    }
}

async fn compare(case: &LoadedCase, output: Arc<LocalFile>) -> Result<Judged> {
    let matching = Matching::from_flags(&case.arguments.checker).map_err(Error::Internal)?;
    let [answer, output] =
        [case.answer.open()?, output.open()?].map(|file| BufReader::with_capacity(READ_BYTES, file));
    let difference = blocking(move |_| matching.first_difference(answer, output).map_err(disk_error)).await?;
    Ok(Judged::new(if difference.is_some() { Verdict::WrongAnswer } else { Verdict::Accepted }, difference))
}

/// An interactor gets no `output`.
pub fn checker_call(checker: &Checker, case: &LoadedCase, output: Option<&LocalFile>) -> Result<Call> {
    let copy = |name: &str, file: &LocalFile| Ok::<_, Error>((Attachment::Copy(name.into()), file.open()?));
    let mut call =
        Call { files: vec![copy("input", &case.input)?, copy("answer", &case.answer)?], ..Call::default() };
    call.quotes_others = true;
    let paths = match checker.protocol {
        Protocol::Kattis | Protocol::Interactive => {
            call.files.extend(output.map(LocalFile::open).transpose()?.map(|file| (Attachment::Input, file)));
            call.read_back = FEEDBACK_FILES.map(|name| format!("feedback/{name}")).into();
            ["input", "answer", "feedback/"]
        }
        Protocol::Cms | Protocol::Testlib => {
            call.files.extend(output.map(|output| copy("output", output)).transpose()?);
            if checker.protocol == Protocol::Cms {
                ["input", "answer", "output"]
            } else {
                ["input", "output", "answer"]
            }
        }
    };
    call.arguments = paths
        .iter()
        .map(|path| format!("{WORK_FOLDER}/{path}"))
        .chain(case.arguments.checker.clone())
        .collect();
    Ok(call)
}

/// What a checker has said, by how it ended and what it wrote.
pub fn judgement(checker: &Checker, outcome: &Outcome, limits: Resources) -> Result<Judged> {
    let status = match outcome.ending {
        Ending::Status(status) if outcome.overrun.is_none() => Some(status),
        _ => None,
    };
    let said = message(&outcome.stderr);
    let judged = match (checker.protocol, status) {
        (Protocol::Kattis | Protocol::Interactive, Some(status @ (KATTIS_ACCEPTS | KATTIS_REJECTS))) => {
            let [for_student, for_teachers, _, score, multiplier] = feedback_files(outcome);
            let credit = (status == KATTIS_ACCEPTS)
                .then(|| kattis_credit(checker.score_file, score, multiplier))
                .transpose();
            credit.map(|credit| Judged::checked(credit, for_student, for_teachers))
        }
        // CMS shows a checker's words to contestants.
        (Protocol::Cms, Some(0)) => number("its output", &outcome.stdout, 1.0).map(|share| {
            let for_student = said.filter(|words| !words.starts_with("translate:"));
            Judged::checked((share > 0.0).then_some(Credit::Share(share)), for_student, None)
        }),
        (Protocol::Testlib, Some(0)) => Ok(Judged::checked(Some(Credit::Share(1.0)), None, None)),
        // A wrong answer, a wrong format, something left over, and an early end.
        (Protocol::Testlib, Some(1 | 2 | 4 | 8)) => Ok(Judged::checked(None, None, said)),
        (Protocol::Testlib, Some(7)) => {
            let points = outcome.stderr.split_whitespace().skip_while(|word| *word != "points").nth(1);
            number("its points", points.unwrap_or(""), f64::MAX)
                .map(|points| Judged::checked(Some(Credit::Points(points)), None, said))
        }
        (protocol, _) => {
            let [_, for_teachers, error, ..] = feedback_files(outcome);
            let is_kattis = matches!(protocol, Protocol::Kattis | Protocol::Interactive);
            let rule = if is_kattis && status == Some(0) { ", where it must exit with 42 or 43" } else { "" };
            let words = error.or(for_teachers).map(|words| format!(": {words}")).unwrap_or_default();
            Err(format!("{}{rule}{words}", how_it_ended(outcome, limits)?))
        }
    };
    judged.map_err(|cause| Error::Internal(format!("the checker {} failed: {cause}", checker.tool.name)))
}

/// In the order of [`FEEDBACK_FILES`].
fn feedback_files(outcome: &Outcome) -> [Option<String>; FEEDBACK_FILES.len()] {
    std::array::from_fn(|place| message(outcome.read_back.get(place)?.as_ref()?))
}

fn kattis_credit(
    score_file: ScoreFile,
    score: Option<String>,
    multiplier: Option<String>,
) -> Result<Credit, String> {
    match (score, multiplier) {
        (None, None) if score_file == ScoreFile::Required => {
            Err("it accepted, but wrote no score.txt".into())
        }
        (None, None) => Ok(Credit::Share(1.0)),
        _ if score_file == ScoreFile::Never => {
            Err("it wrote a score, but problem.yaml does not say that it scores".into())
        }
        (Some(score), None) => number("score.txt", &score, f64::MAX).map(Credit::Points),
        (None, Some(multiplier)) => number("score_multiplier.txt", &multiplier, 1.0).map(Credit::Share),
        (Some(_), Some(_)) => Err("it wrote both score.txt and score_multiplier.txt".into()),
    }
}

fn number(what: &str, text: &str, most: f64) -> Result<f64, String> {
    let range = if most == f64::MAX { "of 0 or more".into() } else { format!("from 0 to {most}") };
    let found = text
        .split_whitespace()
        .next()
        .and_then(|word| word.parse().ok())
        .filter(|number| (0.0..=most).contains(number));
    found.ok_or_else(|| format!("expected a number {range} in {what}, found {}", quote(text.trim())))
}
