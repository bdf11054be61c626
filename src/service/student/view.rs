//! What a student may see. Each type here is built field by field, so a new field of a run or a mark
//! is private until somebody adds it here.
//!
//! With two possible answers, a verdict on a hidden case gives away its key, and a program's output,
//! status, time or memory can carry its input. So of hidden cases a student learns only each group's
//! verdict and score.

use jiff::Timestamp;

use crate::model::{
    Assignment, AssignmentName, Attempt, CaseResult, Comment, Counterexample, CriterionMark, FailedTest,
    GradedWork, GroupResult, Hint, Isolation, LateCost, LateDayBalance, ListedAssignment, Mark, MarkHistory,
    Part, PartMark, PartStanding, Points, PublishedMark, Restriction, Result, Rules, Run, RunId, RunKind,
    RunState, Score, Standing, StudentId, SubmissionId, SubmissionKind, SuiteName, Verdict, VisibleMarks,
    Withheld,
};
use crate::scoring::{Disclosure, Ledger, Rulings, attempt_lateness};
use crate::service::access::signatures::name_in_signature;

/// A run as its student, or an assistant, sees it. It holds nothing about a single hidden case, unless the
/// assignment shows the first that fails.
#[derive(Clone, Debug)]
pub struct StudentRun {
    id: RunId,
    state: RunState,
    created: Timestamp,
    submission: SubmissionId,
    student: StudentId,
    assignment: AssignmentName,
    handed_in: Option<Timestamp>,
    is_regrade: bool,
    submission_kind: SubmissionKind,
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
    failed_test: Option<FailedTest>,
    is_searching: bool,
}

/// How one group went.
#[derive(Clone, Debug)]
enum StudentGroup {
    Shown(GroupResult),
    Hidden { name: String, verdict: Verdict, score: Option<Score> },
}

impl StudentRun {
    /// `shown` are the groups whose tests students may see.
    pub(super) fn new(
        run: &Run,
        restriction: Restriction,
        shown: &[&str],
        failed_test: Option<FailedTest>,
    ) -> Result<Self> {
        let withheld = restriction.withheld();
        let work = run.students_work()?;
        let is_withheld = withheld.is_some() && run.state == RunState::Complete;
        let shown_verdicts = work
            .groups
            .iter()
            .filter(|group| shown.contains(&group.name.as_str()))
            .map(|group| group.verdict);
        let (verdict, message) = match run.verdict {
            // Only a compiler has seen no case, so only its words are passed on.
            Some(Verdict::CompileError) => (run.verdict, run.message.as_deref()),
            Some(Verdict::JudgeError) => {
                (run.verdict, Some("the judge failed, which does not count against you; tell your teacher"))
            }
            _ if is_withheld => {
                (shown_verdicts.min_by_key(|verdict| verdict.passed()), withheld.map(Withheld::why))
            }
            Some(_) if restriction == Restriction::Help => (run.verdict, Some(Restriction::WHY_NO_HELP)),
            _ => (run.verdict, None),
        };
        let group = |group: &GroupResult| match group.name.as_str() {
            name if shown.contains(&name) => Some(StudentGroup::Shown(GroupResult {
                score: group.score.filter(|_| !is_withheld),
                ..group.clone()
            })),
            _ if is_withheld => None,
            name => {
                Some(StudentGroup::Hidden { name: name.into(), verdict: group.verdict, score: group.score })
            }
        };
        let help = (restriction == Restriction::None).then_some(work);
        Ok(Self {
            id: run.id,
            state: run.state,
            created: run.created,
            submission: work.submission,
            student: work.student.clone(),
            assignment: work.assignment.clone(),
            handed_in: work.handed_in,
            is_regrade: work.is_regrade,
            submission_kind: work.submission_kind,
            suite: run.suite.clone(),
            suite_version: run.suite_version,
            isolation: work.isolation,
            verdict,
            message: message.map(String::from),
            groups: work.groups.iter().filter_map(group).collect(),
            score: if is_withheld { None } else { work.score },
            hint: work.hint.clone().filter(|hint| {
                help.is_some() || (restriction == Restriction::Hints && hint.id == Hint::RESULT_VARIES)
            }),
            failed_test: help.and(failed_test),
            counterexample: help.and_then(|work| work.counterexample.clone()),
            is_searching: help.is_some_and(|work| work.is_searching),
        })
    }
}

/// For front ends that show staff and students the same shapes. It counts only the cases that students may see.
impl From<StudentRun> for Run {
    fn from(run: StudentRun) -> Self {
        let group = |group| match group {
            StudentGroup::Shown(shown) => shown,
            StudentGroup::Hidden { name, verdict, score } => {
                GroupResult { name, verdict, cases: 0, passed: 0, score }
            }
        };
        let groups: Vec<GroupResult> = run.groups.into_iter().map(group).collect();
        let cases = groups.iter().map(|group| group.cases).sum();
        let passed = groups.iter().map(|group| group.passed).sum();
        let StudentRun {
            submission,
            student,
            assignment,
            score,
            isolation,
            hint,
            counterexample,
            failed_test,
            is_searching,
            ..
        } = run;
        let work = GradedWork {
            submission,
            student,
            assignment,
            handed_in: run.handed_in,
            is_regrade: run.is_regrade,
            submission_kind: run.submission_kind,
            score,
            groups,
            isolation,
            worker: None,
            hint,
            counterexample,
            failed_test,
            is_searching,
        };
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

/// A case that is known to be a sample or a visible test, of which a student may see all but what a checker says for teachers.
pub struct SampleResult(CaseResult);

impl SampleResult {
    pub(in crate::service) fn new(case: CaseResult, shown: &[&str]) -> Option<Self> {
        shown.contains(&case.group.as_str()).then_some(Self(CaseResult { judge_message: None, ..case }))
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
    /// `None` if they may see none of them.
    pub(in crate::service) fn new(
        student: StudentId,
        assignment: AssignmentName,
        mut published: Vec<PublishedMark>,
        disclosure: &Disclosure,
    ) -> Option<Self> {
        published.retain(|given| disclosure.shows(given));
        let cut_down =
            |given: PublishedMark| PublishedMark { mark: without_reasons(given.mark, &student), ..given };
        let published: Vec<PublishedMark> = published.into_iter().map(cut_down).collect();
        (!published.is_empty()).then_some(Self { student, assignment, published })
    }
}

fn without_reasons(mark: Mark, student: &StudentId) -> Mark {
    Mark {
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
        criteria: mark
            .criteria
            .into_iter()
            .map(|criterion| CriterionMark { by: None, ..criterion })
            .collect(),
        group: mark.group,
        late_days: mark.late_days,
        ..Mark::missing(student.clone(), mark.max_score)
    }
}

impl From<StudentMarks> for MarkHistory {
    fn from(StudentMarks { student, assignment, published }: StudentMarks) -> Self {
        Self { student, assignment, present: None, published, rulings: Vec::new() }
    }
}

/// A comment without the number or the label of its writer's token.
pub struct StudentComment(Comment);

impl StudentComment {
    /// There are none to see while an exam's results are withheld.
    pub(in crate::service) fn all(comments: Vec<Comment>, withheld: Option<Withheld>) -> Vec<Self> {
        let cut_down = |Comment { id, run, file, line, text, by, created, .. }| {
            Self(Comment {
                id,
                run,
                file,
                line,
                text,
                by: name_in_signature(&by).into(),
                label: None,
                created,
            })
        };
        comments.into_iter().filter(|_| withheld.is_none()).map(cut_down).collect()
    }
}

impl From<StudentComment> for Comment {
    fn from(comment: StudentComment) -> Self {
        comment.0
    }
}

/// An assignment, and where one student stands in it. A score that a teacher has set shows only once it is published.
pub struct StudentAssignment {
    assignment: Assignment,
    standing: Standing,
    marks: VisibleMarks,
    /// Those that the mark comes from. While it is withheld they are the latest, or they would tell which is best.
    runs: Vec<RunId>,
    /// In the order that they were handed in.
    submissions: Vec<OwnSubmission>,
    student: StudentId,
    name: Option<String>,
    feedback_rules: Rules,
}

/// One of a student's submissions, without its result.
#[derive(Clone)]
pub struct OwnSubmission {
    pub part: SuiteName,
    /// Its newest.
    pub run: RunId,
    pub handed_in: Timestamp,
    pub late_seconds: Option<i64>,
    /// What its lateness costs, if it counts.
    pub cost: LateCost,
    /// The name of the other member of their group who submitted it, if one did.
    pub partner: Option<String>,
    pub is_set_aside: bool,
    pub kind: SubmissionKind,
    /// Their mark comes from it. It is false for every submission while an exam withholds the mark.
    pub counts: bool,
}

impl StudentAssignment {
    /// `ledger` and `published` are this student's alone.
    pub(in crate::service) fn new(
        student: &StudentId,
        ledger: Ledger,
        published: &[PublishedMark],
        disclosure: &Disclosure,
        late_days: Option<LateDayBalance>,
    ) -> Self {
        let last_shown = disclosure.last_shown(published);
        let mut ledger = ledger.with_only_published(last_shown);
        let is_rubric_shown = last_shown.is_some_and(|given| !given.mark.criteria.is_empty());
        let by_hand = ledger.assignment.rubric_points();
        let last_shown = last_shown.map(|given| given.created);
        let name_of = |id: &StudentId| ledger.names.get(id).cloned().unwrap_or_else(|| id.to_string());
        let partners = ledger.partners_of(student).into_iter().map(name_of).collect();
        let free_days = ledger.free_days(student);
        let VisibleMarks { published, current } = disclosure.visible_marks(student, &ledger, published);
        let marks = VisibleMarks {
            published: published.map(|mark| without_reasons(mark, student)),
            current: current.map(|mark| without_reasons(mark, student)),
        };
        let current = marks.current.as_ref().ok();
        // Only the attempts and the totals are taken from this mark, since an exam never hides those.
        let unfiltered = ledger.mark_of(student);
        let shown = current.map_or(&[][..], std::slice::from_ref);
        let runs = ledger.work_behind(shown).into_iter().map(|work| work.run).collect();
        let times = ledger.times_of(student);
        ledger.attempts.append(&mut ledger.practice);
        ledger.attempts.sort_by_key(Attempt::sort_key);
        let rulings = Rulings(ledger.rulings);
        let Assignment { name, class, parts, rules, archived, has_teams, late_days: term_days, .. } =
            ledger.assignment;

        let own_submission = |attempt: &Attempt| {
            let run = attempt.runs.iter().map(|run| run.id).max()?;
            let late_seconds = attempt_lateness(attempt, &times);
            Some(OwnSubmission {
                part: attempt.part.clone(),
                run,
                handed_in: attempt.timing.handed_in,
                late_seconds,
                cost: late_seconds.map(|seconds| rules.late_cost(seconds, free_days)).unwrap_or_default(),
                partner: (attempt.student != *student).then(|| {
                    ledger.names.get(&attempt.student).cloned().unwrap_or_else(|| attempt.student.to_string())
                }),
                kind: attempt.kind,
                is_set_aside: rulings.is_void(attempt.submission),
                counts: current.is_some_and(|mark| mark.comes_from(run)),
            })
        };
        let submissions = Vec::from_iter(ledger.attempts.iter().filter_map(own_submission));
        let attempts_left = |part: &SuiteName| {
            let uses_one = |own: &&OwnSubmission| {
                own.part == *part && own.kind == SubmissionKind::Regular && !own.is_set_aside
            };
            Some(rulings.cap(&rules, part)?.saturating_sub(submissions.iter().filter(uses_one).count()) as i64)
        };
        let in_part = |own: PartMark| PartStanding {
            attempts: own.attempts,
            attempts_left: attempts_left(&own.part),
            score: current.and(own.score),
            max_score: own.max_score,
            part: own.part,
        };
        let standing = Standing {
            as_of: disclosure.now,
            due: times.due,
            closes: times.closes,
            is_open: !archived && !times.has_closed_by(disclosure.now),
            started: times.started,
            seconds_allowed: times.seconds_allowed,
            needs_password: rules.password.is_some(),
            is_hidden: disclosure.hides_problems_from(&times),
            may_practise: disclosure.allows_practice(student) && !disclosure.hides_problems_from(&times),
            status: current.map(|mark| mark.status),
            score: current.and_then(|mark| mark.score),
            max_score: unfiltered.max_score,
            published: marks.published.as_ref().map(Mark::value),
            parts: current.unwrap_or(&unfiltered).by_part(&parts[0]).into_iter().map(in_part).collect(),
            unpublished_points: if is_rubric_shown { Points::ZERO } else { by_hand },
            group: unfiltered.group.clone(),
            partners,
            late_days,
        };
        let assignment = Assignment {
            name,
            class,
            parts,
            plain: false,
            rules: Rules { password: None, ..rules },
            rostered: 0,
            published: last_shown,
            archived,
            released: disclosure.released_now(),
            unanswered: 0,
            open_requests: 0,
            rubric: Vec::new(),
            has_teams,
            late_days: term_days,
        };
        let own = Self {
            assignment,
            standing,
            marks,
            runs,
            submissions,
            student: student.clone(),
            name: unfiltered.name,
            feedback_rules: Rules { password: None, ..disclosure.rules_for(student) },
        };
        if own.standing.is_hidden { own.without_problem_names() } else { own }
    }

    /// The name of a problem, such as `leap-year`, may be enough to give it away.
    fn without_problem_names(mut self) -> Self {
        for (number, (part, own)) in (1..).zip(self.assignment.parts.iter_mut().zip(&mut self.standing.parts))
        {
            if let Ok(stand_in) = SuiteName::new(format!("problem-{number}")) {
                own.part = stand_in.clone();
                *part = Part { suite: stand_in, version: 1 };
            }
        }
        self.marks.published.iter_mut().chain(&mut self.marks.current).for_each(|mark| mark.parts.clear());
        self
    }

    /// The assignment's rules, with the feedback that the student gets now.
    pub fn feedback_rules(&self) -> &Rules {
        &self.feedback_rules
    }

    /// Their name and id.
    pub(in crate::service) fn whose(&self) -> String {
        self.name.as_ref().map_or(self.student.to_string(), |name| format!("{name} ({})", self.student))
    }

    pub(in crate::service) fn runs(&self) -> &[RunId] {
        &self.runs
    }

    pub fn assignment(&self) -> &Assignment {
        &self.assignment
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    pub fn marks(&self) -> &VisibleMarks {
        &self.marks
    }

    pub fn published(&self) -> Option<&Mark> {
        self.marks.published.as_ref()
    }

    pub fn submissions(&self) -> &[OwnSubmission] {
        &self.submissions
    }

    pub fn mark(&self) -> Result<&Mark, Withheld> {
        self.marks.current.as_ref().map_err(|withheld| *withheld)
    }
}

impl From<StudentAssignment> for ListedAssignment {
    fn from(own: StudentAssignment) -> Self {
        Self { assignment: own.assignment, standing: Some(own.standing) }
    }
}
