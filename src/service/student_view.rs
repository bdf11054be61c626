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
    published: Vec<StudentMark>,
}

/// One mark as it was given out.
struct StudentMark {
    created: Timestamp,
    suite_version: i64,
    status: MarkStatus,
    score: Option<Points>,
    max_score: Points,
    raw_score: Option<Points>,
    late_seconds: Option<i64>,
    attempts: i64,
    run: Option<RunId>,
    runs: Vec<RunScore>,
    student_note: Option<String>,
    comment: Option<String>,
}

impl StudentMarks {
    pub(super) fn new(student: StudentId, assignment: AssignmentName, published: Vec<PublishedMark>) -> Self {
        let for_student = |PublishedMark { mark, suite_version, created }| {
            let Mark {
                status,
                score,
                max_score,
                raw_score,
                late_seconds,
                attempts,
                run,
                runs,
                student_note,
                comment,
                ..
            } = mark;
            StudentMark {
                created,
                suite_version,
                status,
                score,
                max_score,
                raw_score,
                late_seconds,
                attempts,
                run,
                runs,
                student_note,
                comment,
            }
        };
        Self { student, assignment, published: published.into_iter().map(for_student).collect() }
    }
}

impl From<StudentMarks> for MarkHistory {
    fn from(StudentMarks { student, assignment, published }: StudentMarks) -> Self {
        let widen = |given: StudentMark| {
            let StudentMark {
                status,
                score,
                raw_score,
                late_seconds,
                attempts,
                run,
                runs,
                student_note,
                comment,
                ..
            } = given;
            let (note, blank) = (student_note.clone(), Mark::missing(student.clone(), given.max_score));
            let mark = Mark {
                status,
                score,
                raw_score,
                late_seconds,
                attempts,
                run,
                runs,
                note,
                student_note,
                comment,
                ..blank
            };
            PublishedMark { mark, suite_version: given.suite_version, created: given.created }
        };
        let published = published.into_iter().map(widen).collect();
        Self { student, assignment, present: None, published, rulings: Vec::new() }
    }
}
