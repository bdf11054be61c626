//! How far each student of a class has come in one assignment.

use jiff::Timestamp;

use super::{
    Assignment, GroupResult, Hint, Mark, OwnTimes, PartMark, Points, Ruling, RunId, Score, StudentId,
    SubmissionKind, SuiteName, Verdict, VisibleMarks,
};

/// A student is stuck after this many attempts in a row that gain nothing.
const ATTEMPTS_TO_BE_STUCK: usize = 3;

/// What one finished run came to.
#[derive(Clone, Debug)]
pub struct RunSummary {
    pub verdict: Verdict,
    pub hint: Option<Hint>,
}

impl RunSummary {
    /// In a word or two, which hold nothing of the program.
    pub fn title(&self) -> &str {
        self.hint.as_ref().map_or(self.verdict.title(), Hint::title)
    }
}

/// Every student by every subtask, as of one moment.
pub struct Grid {
    pub assignment: Assignment,
    /// For each part, the names of its groups.
    pub groups: Vec<Vec<String>>,
    pub max_score: Points,
    /// The results may be shown to the whole class, for example on a projector.
    pub may_be_projected: bool,
    /// In the order of the students' ids.
    pub rows: Vec<GridRow>,
}

/// One student.
pub struct GridRow {
    pub mark: Mark,
    pub parts: Vec<GridPart>,
    pub has_draft: bool,
    pub last_handed_in: Option<Timestamp>,
}

/// One student in one part.
pub struct GridPart {
    pub mark: PartMark,
    /// Those that the mark comes from or, while there is none, those of their latest result.
    pub groups: Vec<GroupResult>,
    pub is_being_graded: bool,
    /// Present while they lack some of the points.
    pub obstacle: Option<Obstacle>,
}

/// What their latest attempt at a part got wrong.
pub struct Obstacle {
    /// The first that it failed.
    pub group: Option<String>,
    pub cause: RunSummary,
    /// How many attempts in a row have gained nothing.
    pub fruitless: usize,
}

impl Obstacle {
    /// The same for all who have made the same mistake.
    pub fn kind(&self) -> &str {
        self.cause.hint.as_ref().map_or(self.cause.verdict.into(), |hint| &hint.id)
    }

    pub fn has_stopped_them(&self) -> bool {
        self.fruitless >= ATTEMPTS_TO_BE_STUCK
    }
}

impl GridRow {
    pub fn obstacles(&self) -> impl Iterator<Item = (&SuiteName, &Obstacle)> {
        self.parts.iter().filter_map(|part| Some((&part.mark.part, part.obstacle.as_ref()?)))
    }

    pub fn is_stuck(&self) -> bool {
        self.obstacles().any(|(_, obstacle)| obstacle.has_stopped_them())
    }

    pub fn is_being_graded(&self) -> bool {
        self.parts.iter().any(|part| part.is_being_graded)
    }

    pub fn is_writing(&self) -> bool {
        self.has_draft && self.last_handed_in.is_none()
    }

    pub fn has_not_started(&self) -> bool {
        self.mark.status == super::MarkStatus::Missing && self.last_handed_in.is_none() && !self.has_draft
    }
}

/// All that one student has done in one assignment.
pub struct StudentWork {
    pub assignment: Assignment,
    pub mark: Mark,
    /// The last that was given out, unless it was withdrawn.
    pub published: Option<Mark>,
    /// The marks that the student is shown now.
    pub visible: VisibleMarks,
    /// Oldest first, like `rulings`.
    pub attempts: Vec<AttemptSummary>,
    pub rulings: Vec<Ruling>,
    pub times: OwnTimes,
}

/// One submission, by its newest run.
pub struct AttemptSummary {
    pub run: RunId,
    /// With those from before any regrade.
    pub all_runs: Vec<RunId>,
    pub part: SuiteName,
    pub handed_in: Timestamp,
    pub late_seconds: Option<i64>,
    /// `None` while it is being graded.
    pub verdict: Option<Verdict>,
    pub score: Option<Score>,
    pub is_void: bool,
    pub kind: SubmissionKind,
    /// The mark comes from it, or some of the mark does.
    pub counts: bool,
    /// The other member of their group who submitted it, if one did.
    pub partner: Option<StudentId>,
    /// Its time is not the server's own, so a teacher may say how late it was.
    pub may_be_retimed: bool,
}
