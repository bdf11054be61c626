//! All that one assignment's marks are worked out from, sorted by student.

use std::collections::HashMap;

use super::mark::{RunsCounted, StudentRecord, Terms};
use crate::model::text::natural_order;
use crate::model::{Alias, Assignment, Attempt, KnownAuthor, Mark, Member, Points, Ruling, RunId, StudentId};

/// An assignment's records as of one moment: everybody's, or one student's alone.
#[derive(Clone)]
pub struct Ledger {
    pub assignment: Assignment,
    pub max_score: Points,
    /// Those of the roster's students that the ledger covers.
    pub members: Vec<Member>,
    pub authors: Vec<KnownAuthor>,
    /// The names that students have from elsewhere, for those who have none here.
    pub names: HashMap<StudentId, String>,
    pub attempts: Vec<Attempt>,
    /// Oldest first.
    pub rulings: Vec<Ruling>,
    /// Work that could not be read and has nothing in its place, with the cause. Oldest first.
    pub unreadable: Vec<(StudentId, String)>,
}

impl Ledger {
    /// One mark for everybody who is on the roster, or has work or a ruling.
    pub fn marks(&self) -> Vec<Mark> {
        self.marks_from(RunsCounted::OnVersion(self.assignment.suite_version))
    }

    /// The last marks that there were when `run` was the newest, on whatever version.
    pub fn marks_up_to(&self, run: RunId) -> Vec<Mark> {
        self.marks_from(RunsCounted::NewestUpTo(run))
    }

    fn marks_from(&self, runs: RunsCounted) -> Vec<Mark> {
        let terms = Terms { rules: &self.assignment.rules, runs, max_score: self.max_score };
        let members: HashMap<&StudentId, &Member> =
            self.members.iter().map(|member| (&member.id, member)).collect();
        let mut authors: HashMap<&StudentId, Vec<&KnownAuthor>> = HashMap::new();
        for known in &self.authors {
            authors.entry(&known.student).or_default().push(known);
        }

        let mut marks = Vec::new();
        for (student, mut record) in self.records() {
            let (member, authors) = (members.get(student), authors.remove(student).unwrap_or_default());
            record.is_off_roster = self.assignment.rostered > 0 && member.is_none();
            let name = member
                .and_then(|member| member.name.as_ref())
                .or_else(|| authors.iter().find_map(|known| known.author.name.as_ref()))
                .or_else(|| self.names.get(student));
            let aliases = aliases(member.copied(), &authors);
            marks.push(Mark { name: name.cloned(), aliases, ..record.mark(student.clone(), terms) });
        }
        marks.sort_by(|a, b| natural_order(a.student.as_str(), b.student.as_str()));
        marks
    }

    fn records(&self) -> HashMap<&StudentId, StudentRecord<'_>> {
        let mut records: HashMap<_, StudentRecord> =
            self.members.iter().map(|member| (&member.id, StudentRecord::default())).collect();
        for attempt in &self.attempts {
            records.entry(&attempt.student).or_default().attempts.push(attempt);
        }
        for ruling in &self.rulings {
            records.entry(&ruling.student).or_default().rulings.0.push(ruling.clone());
        }
        for (student, cause) in &self.unreadable {
            records.entry(student).or_default().unreadable = Some(cause);
        }
        records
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
