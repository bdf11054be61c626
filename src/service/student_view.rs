//! What a student may see. Each type here is built field by field, so a new field of a run or a mark
//! is private until somebody adds it here.
//!
//! With two possible answers, a verdict on a hidden case gives away its key, and a program's output,
//! status, time or memory can carry its input. So of hidden cases a student learns only each group's
//! verdict and score.

use jiff::Timestamp;

use crate::model::*;

/// One of a student's own runs. It cannot hold anything about a single hidden case.
#[derive(Clone, Debug)]
pub struct StudentRun {
    id: RunId,
    state: RunState,
    created: Timestamp,
    submission: SubmissionId,
    student: StudentId,
    assignment: AssignmentName,
    suite: Option<SuiteName>,
    suite_version: Option<i64>,
    isolation: Option<Isolation>,
    verdict: Option<Verdict>,
    message: Option<String>,
    /// In the suite's order.
    groups: Vec<StudentGroup>,
    score: Option<Score>,
    hint: Option<Hint>,
    counterexample: Option<Counterexample>,
}

/// How one group went.
#[derive(Clone, Debug)]
enum StudentGroup {
    Samples(GroupResult),
    Hidden { name: String, verdict: Verdict, score: Option<Score> },
}

impl StudentRun {
    pub(super) fn new(run: &Run, work: &GradedWork, assignment: &Assignment) -> Self {
        let is_withheld =
            assignment.rules.exam && assignment.published.is_none() && run.state == RunState::Complete;
        let samples = work.groups.iter().find(|group| group.name == SAMPLE_GROUP);
        let (verdict, message) = match run.verdict {
            // Only a compiler has seen no case, so only its words are passed on.
            Some(Verdict::CompileError) => (run.verdict, run.message.as_deref()),
            Some(Verdict::JudgeError) => {
                (run.verdict, Some("the judge failed, which costs you nothing; tell your teacher"))
            }
            _ if is_withheld => (
                samples.map(|samples| samples.verdict),
                Some("this is an exam: only the samples are shown until the marks are published"),
            ),
            _ => (run.verdict, None),
        };
        let group = |group: &GroupResult| match group.name.as_str() {
            SAMPLE_GROUP => Some(StudentGroup::Samples(group.clone())),
            _ if is_withheld => None,
            name => {
                Some(StudentGroup::Hidden { name: name.into(), verdict: group.verdict, score: group.score })
            }
        };
        let shown = (!is_withheld).then_some(work);
        Self {
            id: run.id,
            state: run.state,
            created: run.created,
            submission: work.submission,
            student: work.student.clone(),
            assignment: work.assignment.clone(),
            suite: run.suite.clone(),
            suite_version: run.suite_version,
            isolation: work.isolation,
            verdict,
            message: message.map(String::from),
            groups: work.groups.iter().filter_map(group).collect(),
            score: shown.and_then(|work| work.score),
            hint: shown.and_then(|work| work.hint.clone()),
            counterexample: shown.and_then(|work| work.counterexample.clone()),
        }
    }
}

/// For front ends that show staff and students the same shapes. It counts only the samples as cases.
impl From<StudentRun> for Run {
    fn from(run: StudentRun) -> Self {
        let group = |group| match group {
            StudentGroup::Samples(samples) => samples,
            StudentGroup::Hidden { name, verdict, score } => {
                GroupResult { name, verdict, cases: 0, passed: 0, score }
            }
        };
        let groups: Vec<GroupResult> = run.groups.into_iter().map(group).collect();
        let (cases, passed) =
            (groups.iter().map(|group| group.cases).sum(), groups.iter().map(|group| group.passed).sum());
        let StudentRun { submission, student, assignment, score, isolation, hint, counterexample, .. } = run;
        let work =
            GradedWork { submission, student, assignment, score, groups, isolation, hint, counterexample };
        let StudentRun { id, state, created, suite, suite_version, verdict, message, .. } = run;
        Self {
            id,
            state,
            created,
            suite,
            suite_version,
            verdict,
            cases,
            passed,
            message,
            kind: RunKind::Grading(work.into()),
        }
    }
}

/// A case that is known to be a sample, of which a student may see everything.
pub struct SampleResult(CaseResult);

impl SampleResult {
    pub(super) fn new(case: CaseResult) -> Option<Self> {
        (case.group == SAMPLE_GROUP).then_some(Self(case))
    }
}

impl From<SampleResult> for CaseResult {
    fn from(sample: SampleResult) -> Self {
        sample.0
    }
}

/// A student's published marks in one assignment, oldest first. It holds no ruling, and no reason.
pub struct StudentMarks {
    student: StudentId,
    assignment: AssignmentName,
    published: Vec<PublishedMark>,
}

impl StudentMarks {
    pub(super) fn new(student: StudentId, assignment: AssignmentName, published: Vec<PublishedMark>) -> Self {
        let cut_down = |PublishedMark { mark, suite_version, created }| {
            let mark = Mark {
                status: mark.status,
                score: mark.score,
                raw_score: mark.raw_score,
                late_seconds: mark.late_seconds,
                attempts: mark.attempts,
                run: mark.run,
                runs: mark.runs,
                note: mark.student_note.clone(),
                student_note: mark.student_note,
                comment: mark.comment,
                parts: mark.parts,
                ..Mark::missing(student.clone(), mark.max_score)
            };
            PublishedMark { mark, suite_version, created }
        };
        Self { published: published.into_iter().map(cut_down).collect(), student, assignment }
    }
}

impl From<StudentMarks> for MarkHistory {
    fn from(StudentMarks { student, assignment, published }: StudentMarks) -> Self {
        Self { student, assignment, present: None, published, rulings: Vec::new() }
    }
}
