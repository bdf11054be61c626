//! All that one assignment's marks are worked out from, sorted by student.

use std::collections::{HashMap, HashSet};

use super::LateDaysSpent;
use super::mark::Terms;
use super::own_times::own_times;
use super::rubric::ScoreLog;
use super::student_record::{RunsCounted, StudentRecord, Unread};
use crate::model::text::natural_order;
use crate::model::{
    Alias, Assignment, Attempt, Component, CountedWork, CriterionMark, CriterionScore, KnownAuthor, Mark,
    Member, Override, OwnTimes, Part, Points, PublishedMark, RubricComment, Ruling, RunId, StudentClock,
    StudentId, SubmissionId,
};

/// An assignment's records as of one moment: everybody's, or one student's alone.
#[derive(Clone)]
pub struct Ledger {
    pub assignment: Assignment,
    /// Every mark in the assignment is the sum of these.
    pub components: Vec<Component>,
    /// Those of the roster's students that the ledger covers.
    pub members: Vec<Member>,
    pub authors: Vec<KnownAuthor>,
    /// The names that students have from elsewhere, for those who have none here.
    pub names: HashMap<StudentId, String>,
    pub attempts: Vec<Attempt>,
    /// The submissions that were made for practice. No mark or rank depends on them.
    pub practice: Vec<Attempt>,
    /// Only the students who have started a timed test, or have been given more time, have one.
    pub clocks: HashMap<StudentId, StudentClock>,
    /// Oldest first.
    pub rulings: Vec<Ruling>,
    /// Oldest first.
    pub unreadable: Vec<Unread>,
    /// The student whose ledger this is, if it is one student's. It then has their partners' work too, but gives no
    /// marks for them.
    pub only: Option<StudentId>,
    /// The name of each student's group, for those who have one.
    pub teams: HashMap<StudentId, String>,
    /// The members who have left the roster, each with the newest submission that there was then.
    pub former_members: HashMap<StudentId, SubmissionId>,
    pub rubric_comments: Vec<RubricComment>,
    /// The log of marking.
    pub scores: Vec<CriterionScore>,
    /// In the ledger from which a student's own view is made, these stand in for `scores`.
    pub published_criteria: Option<Vec<CriterionMark>>,
    /// The late days that assignments which are due earlier have spent.
    pub spent_before: LateDaysSpent,
}

impl Ledger {
    /// A student learns of an override or a score, or of its removal, only from a publication that was made after it.
    pub fn without_changes_after(mut self, published: Option<jiff::Timestamp>) -> Self {
        self.rulings.retain(|ruling| !ruling.effect.decides_the_mark() || Some(ruling.created) <= published);
        self.scores.retain(|score| Some(score.created) <= published);
        self
    }

    /// For a ledger that is one student's: has the overrides and the rubric only as they were last published.
    pub fn with_only_published(mut self, published: Option<&PublishedMark>) -> Self {
        let criteria = published.map(|given| given.mark.criteria.clone()).unwrap_or_default();
        self.components.truncate(self.assignment.parts.len());
        self.components.extend(criteria.iter().map(|own| Component::of_criterion(&own.name, own.max_score)));
        self.published_criteria = Some(criteria);
        self.without_changes_after(published.map(|given| given.created))
    }

    /// The late days that a student may spend here.
    pub fn free_days(&self, student: &StudentId) -> i64 {
        if self.assignment.takes_late_days() {
            (self.assignment.late_days - self.spent_before.by(student)).max(0)
        } else {
            0
        }
    }

    pub fn has_late_work(&self) -> bool {
        self.records().values().any(StudentRecord::has_late_work)
    }

    /// Takes note of what has been `spent` before this assignment, and then adds to it what this assignment spends.
    pub fn spend_late_days(&mut self, spent: &mut LateDaysSpent) {
        if !self.assignment.takes_late_days() {
            return;
        }
        self.spent_before = spent.clone();
        for (student, record) in self.records() {
            let standing = record.rulings.standing_override().map(|(standing, _)| standing);
            if standing == Some(&Override::Excused) || !record.has_late_work() {
                continue;
            }
            let parts = record.marks_for_tests(student, self.terms(RunsCounted::OnCurrentVersion));
            let days = parts.iter().map(|part| part.mark.late_days).max().unwrap_or(0);
            *spent.days.entry(student.clone()).or_default() += days;
            // An override settles the mark, so nobody will go back to find out what the work would have spent.
            if standing.is_none() && parts.iter().any(|part| !part.mark.status.is_settled()) {
                spent.unsettled.entry(student.clone()).or_insert_with(|| self.assignment.name.clone());
            }
        }
    }

    /// The other members of a student's group, in the order of their ids.
    pub fn partners_of(&self, student: &StudentId) -> Vec<&StudentId> {
        let Some(own) = self.teams.get(student) else { return Vec::new() };
        let partners = self.teams.iter().filter(|(other, team)| *team == own && *other != student);
        let mut partners = Vec::from_iter(partners.map(|(other, _)| other));
        partners.sort_by(|a, b| natural_order(a.as_str(), b.as_str()));
        partners
    }

    /// One for each student who has a place.
    pub fn score_logs(&self) -> HashMap<&StudentId, ScoreLog<'_>> {
        self.records().into_iter().map(|(student, record)| (student, record.scores)).collect()
    }

    /// Every score that goes into a mark, under the student whose mark that is.
    pub fn counting_scores(&self) -> Vec<CriterionScore> {
        let mut scores = Vec::new();
        for (student, log) in self.score_logs() {
            scores.extend(
                self.assignment.rubric.iter().filter_map(|criterion| log.counting(student, &criterion.name)),
            );
        }
        scores
    }

    /// For each student who has a place, the submissions that a marker must have seen.
    pub fn work_to_mark(&self) -> HashMap<&StudentId, Vec<SubmissionId>> {
        let Assignment { parts, rules, .. } = &self.assignment;
        let terms = self.terms(RunsCounted::OnCurrentVersion);
        let records = self.records().into_iter();
        records
            .map(|(student, record)| {
                (student, record.work_to_mark(parts, rules, &record.mark(student, terms)))
            })
            .collect()
    }

    pub fn times_of(&self, student: &StudentId) -> OwnTimes {
        own_times(&self.assignment.rules, self.clocks.get(student).unwrap_or(&StudentClock::default()))
    }

    pub fn max_score(&self) -> Points {
        self.components.iter().map(|component| component.max_score).sum()
    }

    /// One mark for everybody who is on the roster, or has work or a ruling.
    pub fn marks(&self) -> Vec<Mark> {
        self.marks_from(RunsCounted::OnCurrentVersion)
    }

    /// The last marks that there were when `run` was the newest, on whatever version.
    pub fn marks_up_to(&self, run: RunId) -> Vec<Mark> {
        self.marks_from(RunsCounted::NewestUpTo(run))
    }

    /// For a ledger that is one student's. They have a mark here even if they have no place.
    pub fn mark_of(&self, student: &StudentId) -> Mark {
        self.marks().pop().unwrap_or_else(|| {
            StudentRecord::default().mark(student, self.terms(RunsCounted::OnCurrentVersion))
        })
    }

    /// The work that `marks` come from. Where they have no run for a part, the latest stands in.
    pub fn work_behind(&self, marks: &[Mark]) -> Vec<CountedWork> {
        let Assignment { parts, rules, .. } = &self.assignment;
        let counted: HashSet<RunId> =
            marks.iter().flat_map(|mark| &mark.runs).map(|source| source.run).collect();
        let mut work = Vec::new();
        for (student, record) in self.records() {
            for Part { suite, .. } in parts {
                let part = (parts.len() > 1).then_some(suite);
                let of_run = |run| CountedWork { student: student.clone(), part: part.cloned(), run };
                work.extend(record.runs_behind(suite, rules, &counted).into_iter().map(of_run));
            }
        }
        work.sort_by(|a, b| natural_order(a.student.as_str(), b.student.as_str()));
        work
    }

    fn terms(&self, runs: RunsCounted) -> Terms<'_> {
        Terms {
            assignment: &self.assignment,
            components: &self.components,
            comments: &self.rubric_comments,
            published_criteria: self.published_criteria.as_deref(),
            runs,
        }
    }

    fn marks_from(&self, runs: RunsCounted) -> Vec<Mark> {
        let terms = self.terms(runs);
        let members: HashMap<&StudentId, &Member> =
            self.members.iter().map(|member| (&member.id, member)).collect();
        let mut authors: HashMap<&StudentId, Vec<&KnownAuthor>> = HashMap::new();
        for known in &self.authors {
            authors.entry(&known.student).or_default().push(known);
        }

        let mut marks = Vec::new();
        for (student, mut record) in self.records() {
            let member = members.get(student);
            let authors = authors.remove(student).unwrap_or_default();
            record.is_off_roster = self.assignment.has_roster() && member.is_none();
            let name = member
                .and_then(|member| member.name.as_ref())
                .or_else(|| authors.iter().find_map(|known| known.author.name.as_ref()))
                .or_else(|| self.names.get(student));
            let aliases = aliases(member.copied(), &authors);
            let group = self.teams.get(student).cloned();
            marks.push(Mark { name: name.cloned(), aliases, group, ..record.mark(student, terms) });
        }
        marks.sort_by(|a, b| natural_order(a.student.as_str(), b.student.as_str()));
        marks
    }

    /// A record for each student who has a place, with what they share with their group.
    pub(super) fn records(&self) -> HashMap<&StudentId, StudentRecord<'_>> {
        let mut records = self.empty_records();
        self.distribute(&mut records);
        for (student, record) in &mut records {
            record.times = self.times_of(student);
            record.free_days = self.free_days(student);
            record.free_days_await = self.spent_before.unsettled.get(*student);
        }
        records
    }

    fn covers(&self, student: &StudentId) -> bool {
        self.only.as_ref().is_none_or(|only| only == student)
    }

    /// A student has a place if they are on the roster or have anything of their own. If there is no roster, every
    /// member of a group has one too.
    fn empty_records(&self) -> HashMap<&StudentId, StudentRecord<'_>> {
        let authors = self.attempts.iter().map(|attempt| &attempt.student);
        let others = authors
            .chain(self.rulings.iter().map(|ruling| &ruling.student))
            .chain(self.unreadable.iter().map(|work| &work.student))
            .chain(self.scores.iter().map(|score| &score.student))
            .chain(self.teams.keys().filter(|_| !self.assignment.has_roster()));
        let mut records: HashMap<_, StudentRecord> =
            self.members.iter().map(|member| (&member.id, StudentRecord::default())).collect();
        for student in others.filter(|student| self.covers(student)) {
            records.entry(student).or_default();
        }
        records
    }

    /// Adds each attempt, ruling, unreadable submission and score to the record of every student who shares it.
    fn distribute<'a>(&'a self, records: &mut HashMap<&'a StudentId, StudentRecord<'a>>) {
        let teams = self.team_members();
        let team_of = |owner: &'a StudentId| {
            self.teams.get(owner).map_or(vec![owner], |team| teams[team.as_str()].clone())
        };
        // A member who has left the roster keeps what the group had submitted by then, and gets nothing more from it.
        let left_after = |student: &StudentId, owner: &StudentId| {
            self.former_members.get(student).filter(|_| student != owner)
        };
        for attempt in &self.attempts {
            for student in team_of(&attempt.student) {
                if self.covers(student)
                    && left_after(student, &attempt.student).is_none_or(|last| attempt.submission <= *last)
                {
                    let record = records.entry(student).or_default();
                    record.attempts.push(attempt);
                    record.scores.submissions.push(attempt.submission);
                }
            }
        }
        let mut share = |owner: &'a StudentId, add: &dyn Fn(&StudentId, &mut StudentRecord<'a>)| {
            for student in team_of(owner) {
                if let Some(record) = records.get_mut(student) {
                    add(student, record);
                }
            }
        };
        for ruling in &self.rulings {
            share(&ruling.student, &|student, record| {
                if *student == ruling.student || ruling.effect.is_shared_by_a_team() {
                    record.rulings.0.push(ruling.clone());
                }
            });
        }
        for work in &self.unreadable {
            share(&work.student, &|student, record| {
                if left_after(student, &work.student).is_none() {
                    record.unreadable.push(work);
                }
            });
        }
        for score in &self.scores {
            share(&score.student, &|student, record| {
                if left_after(student, &score.student).is_none() {
                    record.scores.entries.push(score);
                }
            });
        }
    }

    fn team_members(&self) -> HashMap<&str, Vec<&StudentId>> {
        let mut members: HashMap<&str, Vec<&StudentId>> = HashMap::new();
        for (student, team) in &self.teams {
            members.entry(team).or_default().push(student);
        }
        members
    }
}

/// The accounts that a student's work came from, and what the roster says for any other platform.
fn aliases(member: Option<&Member>, authors: &[&KnownAuthor]) -> Vec<Alias> {
    let account = |known: &&KnownAuthor| {
        Some(Alias { platform: known.author.platform.clone()?, id: known.author.id.to_string() })
    };
    let accounts: Vec<Alias> = authors.iter().filter_map(account).collect();
    let is_elsewhere = |alias: &&Alias| accounts.iter().all(|account| account.platform != alias.platform);
    let listed = member.iter().flat_map(|member| &member.aliases).filter(is_elsewhere);
    listed.chain(&accounts).cloned().collect()
}
