//! The rule for marks. `docs/marks.md` gives it in words.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use super::Roster;
use crate::model::text::{count, natural_order};
use crate::model::*;

/// All that is stored about one assignment's marks.
#[derive(Clone, Default)]
pub struct Ledger {
    pub roster: Roster,
    pub attempts: Vec<Attempt>,
    /// Oldest first.
    pub rulings: Vec<Ruling>,
    /// Students whose latest work could not be read, with the cause.
    pub unread: Vec<(StudentId, String)>,
    /// Names that came with students' work.
    pub names: HashMap<StudentId, String>,
}

/// What the marks are worked out under.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub rules: &'a Rules,
    /// `None` takes each submission's newest score, on whatever version.
    pub suite_version: Option<i64>,
    pub max_score: Points,
}

/// One student's part of a ledger.
#[derive(Default)]
pub struct Record<'a> {
    attempts: Vec<&'a Attempt>,
    rulings: Vec<&'a Ruling>,
    unread: Option<&'a str>,
}

impl Ledger {
    fn records(&self) -> BTreeMap<StudentId, Record<'_>> {
        let mut records: BTreeMap<_, Record> =
            self.roster.members().iter().map(|member| (member.id.clone(), Record::default())).collect();
        for attempt in &self.attempts {
            records.entry(self.roster.id_of(&attempt.student)).or_default().attempts.push(attempt);
        }
        for ruling in &self.rulings {
            records.entry(self.roster.id_of(&ruling.student)).or_default().rulings.push(ruling);
        }
        for (student, cause) in &self.unread {
            records.entry(self.roster.id_of(student)).or_default().unread = Some(cause);
        }
        records
    }

    pub fn record(&self, student: &StudentId) -> Record<'_> {
        self.records().remove(&self.roster.id_of(student)).unwrap_or_default()
    }

    /// One mark for everybody who is on the roster, or has work or a ruling.
    pub fn marks(&self, terms: Terms) -> Vec<Mark> {
        let with_name = |(student, record): (StudentId, Record)| {
            let author = Author::from(student.clone());
            let name = self
                .roster
                .find(&author)
                .and_then(|member| member.name.clone())
                .or(self.names.get(&student).cloned());
            let aliases = self.roster.find(&author).map(|member| member.aliases.clone()).unwrap_or_default();
            let mut mark = Mark { name, aliases, ..record.mark(student, terms) };
            if self.roster.shuts_out(&author) {
                add_note(&mut mark, "not on the roster".into());
            }
            mark
        };
        let mut marks: Vec<Mark> = self.records().into_iter().map(with_name).collect();
        marks.sort_by(|a, b| natural_order(a.student.as_str(), b.student.as_str()));
        marks
    }
}

fn add_note(mark: &mut Mark, note: String) {
    mark.note = Some(mark.note.take().map_or(note.clone(), |earlier| format!("{earlier}; {note}")));
}

/// A submission with a score.
struct Scored<'a> {
    run: RunId,
    raw: Points,
    groups: &'a [GroupResult],
    late_seconds: Option<i64>,
    /// What is left after the penalty, out of `ALL`.
    kept: i128,
}

const ALL: i128 = 10_000;

impl Record<'_> {
    pub fn rulings(&self) -> Vec<Ruling> {
        self.rulings.iter().copied().cloned().collect()
    }

    pub fn extension(&self) -> Option<Timestamp> {
        self.rulings.iter().rev().find_map(|ruling| ruling.due)
    }

    /// The ruling that sets the score, if one stands.
    pub fn overruling(&self) -> Option<&Ruling> {
        let last = self
            .rulings
            .iter()
            .rev()
            .find(|ruling| matches!(ruling.kind, RulingKind::Set | RulingKind::Clear));
        last.copied().filter(|ruling| ruling.kind == RulingKind::Set)
    }

    pub fn is_void(&self, submission: SubmissionId) -> bool {
        let last = self.rulings.iter().rev().find(|ruling| ruling.submission == Some(submission));
        last.is_some_and(|ruling| ruling.kind == RulingKind::Void)
    }

    /// The submissions that are not void, in the order of handing in.
    pub fn standing(&self) -> Vec<&Attempt> {
        let mut standing: Vec<_> =
            self.attempts.iter().copied().filter(|attempt| !self.is_void(attempt.submission)).collect();
        standing.sort_by_key(|attempt| (attempt.handed_in, attempt.submission));
        standing
    }

    /// How late a submission is, in whole seconds.
    pub fn lateness(&self, attempt: &Attempt, rules: &Rules) -> Option<i64> {
        if let Some(late) = attempt.late {
            // The platform knows nothing of an extension here. The work was handed in no later than it came.
            let is_excused = self.extension().is_some_and(|extension| attempt.handed_in <= extension);
            return (late && !is_excused).then_some(0);
        }
        let deadline = rules.deadline(self.extension()).filter(|deadline| attempt.handed_in > *deadline)?;
        Some((attempt.handed_in.as_second() - deadline.as_second()).max(1))
    }

    /// The whole rule.
    pub fn mark(&self, student: StudentId, terms: Terms) -> Mark {
        let mut counted = self.standing();
        let voided = self.attempts.len() - counted.len();
        let over_cap =
            counted.len().saturating_sub(terms.rules.attempts.map_or(usize::MAX, |cap| cap as usize));
        counted.truncate(counted.len() - over_cap);

        let (name, aliases, score, raw_score, late_seconds, run, note) = Default::default();
        let (status, max_score, attempts) = (MarkStatus::Missing, terms.max_score, counted.len() as i64);
        let mut mark = Mark {
            student,
            name,
            aliases,
            status,
            score,
            max_score,
            raw_score,
            late_seconds,
            attempts,
            run,
            note,
        };
        if terms.rules.policy == Policy::Last {
            counted.drain(..counted.len().saturating_sub(1));
        }
        match self.scores(&counted, terms) {
            Ok(scored) => settle(&mut mark, &scored, terms.rules),
            Err((status, cause)) => (mark.status, mark.note) = (status, Some(cause)),
        }

        if voided > 0 {
            add_note(&mut mark, format!("{} set aside", count(voided, "submission")));
        }
        if over_cap > 0 {
            add_note(&mut mark, format!("{} over the limit on attempts", count(over_cap, "submission")));
        }
        if let Some(ruling) = self.overruling() {
            (mark.status, mark.score) = (MarkStatus::Graded, ruling.score);
            add_note(&mut mark, format!("set by a teacher: {}", ruling.reason));
        }
        mark
    }

    /// Fails if the mark must be blank.
    fn scores<'a>(
        &self,
        counted: &[&'a Attempt],
        terms: Terms,
    ) -> Result<Vec<Scored<'a>>, (MarkStatus, String)> {
        if let Some(cause) = self.unread {
            return Err((MarkStatus::Ungraded, cause.into()));
        }
        let mut scored = Vec::new();
        for attempt in counted {
            let relevant = |run: &&AttemptRun| match terms.suite_version {
                Some(version) => run.suite_version == version,
                None => matches!(run.progress, Progress::Done(..)),
            };
            let newest = attempt.runs.iter().filter(relevant).max_by_key(|run| run.id);
            let waits = |cause: String| Err((MarkStatus::Pending, cause));
            match newest.map(|run| (run.id, &run.progress)) {
                None => return waits("the suite has changed, so it needs a regrade".into()),
                Some((_, Progress::Waiting)) => return waits("in the queue".into()),
                Some((run, Progress::JudgeError)) => {
                    return waits(format!("run {run} had a judge error, so it needs a regrade"));
                }
                Some((_, Progress::Done(None, _))) => {}
                Some((run, Progress::Done(Some(score), groups))) => {
                    let late_seconds = self.lateness(attempt, terms.rules);
                    let lost = late_seconds.map_or(0, |_| terms.rules.late_penalty.hundredths());
                    scored.push(Scored {
                        run,
                        raw: score.earned,
                        groups,
                        late_seconds,
                        kept: ALL - i128::from(lost),
                    });
                }
            }
        }
        if scored.is_empty() && !counted.is_empty() {
            return Err((
                MarkStatus::Ungraded,
                "none of the cases that the sheet answered are still in the suite".into(),
            ));
        }
        Ok(scored)
    }
}

fn settle(mark: &mut Mark, scored: &[Scored], rules: &Rules) {
    // Of equal scores, the earliest.
    let Some(best) = scored.iter().rev().max_by_key(|one| one.raw.share(one.kept, ALL)) else { return };
    let (mut raw, mut score, mut late_seconds) =
        (best.raw, best.raw.share(best.kept, ALL), best.late_seconds);
    if rules.policy == Policy::BestPerSubtask {
        let combined = combine_groups(scored, mark.max_score);
        if combined.1 > score {
            (raw, score, late_seconds) = combined;
            add_note(mark, "the best of each subtask, from several submissions".into());
        }
    }
    if score < raw {
        add_note(mark, format!("{}% off for being late", rules.late_penalty));
    }
    (mark.status, mark.run, mark.late_seconds) = (MarkStatus::Graded, Some(best.run), late_seconds);
    (mark.raw_score, mark.score) = (Some(raw), Some(score));
}

/// Takes each group from the submission that earns most on it. Gives the raw score, the final score
/// and the worst lateness among those used.
fn combine_groups(scored: &[Scored], max_score: Points) -> (Points, Points, Option<i64>) {
    const FINE: i128 = 1_000_000;
    let mut groups: BTreeMap<&str, (i128, i128, &Scored)> = BTreeMap::new();
    for (one, group) in scored.iter().flat_map(|one| one.groups.iter().map(move |group| (one, group))) {
        let (got, of) = super::score::weights(group);
        let share = if of == 0 { 0 } else { FINE * i128::from(got) / i128::from(of) };
        let (weight, best_share, best) = groups.entry(&group.name).or_insert((0, share, one));
        *weight = i128::from(of).max(*weight);
        if share * one.kept > *best_share * best.kept {
            (*best_share, *best) = (share, one);
        }
    }
    let total = |part: fn(i128, &Scored) -> i128| {
        groups.values().map(|&(weight, share, one)| weight * part(share, one)).sum::<i128>()
    };
    let whole = total(|_, _| FINE * ALL).max(1);
    let used = groups.values().filter(|(weight, share, _)| weight * share > 0);
    (
        max_score.share(total(|share, _| share * ALL), whole),
        max_score.share(total(|share, one| share * one.kept), whole),
        used.filter_map(|(_, _, one)| one.late_seconds).max(),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::problems::Rng;

    const POLICIES: [Policy; 3] = [Policy::Best, Policy::Last, Policy::BestPerSubtask];
    const DUE: i64 = 5;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// The bits of `passed` are groups worth 20, 30 and 50.
    fn done(passed: u8) -> Progress {
        let group = |(bit, points): (usize, i64)| {
            let ok = passed >> bit & 1 == 1;
            let score = Some(Score {
                earned: Points::whole(if ok { points } else { 0 }),
                max: Points::whole(points),
            });
            GroupResult {
                name: bit.to_string(),
                verdict: Verdict::Accepted,
                cases: 1,
                passed: ok.into(),
                score,
            }
        };
        let groups: Vec<GroupResult> = [20, 30, 50].into_iter().enumerate().map(group).collect();
        let earned = groups.iter().map(|group| group.score.unwrap().earned).sum();
        Progress::Done(Some(Score { earned, max: Points::whole(100) }), groups)
    }

    /// Each submission is its hand-in time and the groups that it passes on version 2.
    fn ledger(submissions: &[(i64, u8)]) -> Ledger {
        let attempt = |(&(handed_in, passed), id): (&(i64, u8), i64)| Attempt {
            submission: SubmissionId(id),
            student: StudentId::new("s1").unwrap(),
            handed_in: at(handed_in),
            late: None,
            runs: vec![
                AttemptRun { id: RunId(id), suite_version: 1, progress: done(7) },
                AttemptRun { id: RunId(100 + id), suite_version: 2, progress: done(passed) },
            ],
        };
        Ledger { attempts: submissions.iter().zip(1..).map(attempt).collect(), ..Ledger::default() }
    }

    fn mark(ledger: &Ledger, policy: Policy, attempts: Option<i64>) -> Mark {
        let rules = Rules {
            due: Some(at(DUE)),
            late_penalty: Points::whole(10),
            policy,
            attempts,
            ..Rules::default()
        };
        let marks =
            ledger.marks(Terms { rules: &rules, suite_version: Some(2), max_score: Points::whole(100) });
        Mark { run: None, ..marks[0].clone() }
    }

    fn scores(ledger: &Ledger, attempts: Option<i64>) -> String {
        POLICIES
            .map(|policy| mark(ledger, policy, attempts).score.map_or("-".into(), |score| score.to_string()))
            .join(" ")
    }

    #[test]
    fn each_policy_weighs_the_penalty_of_each_submission() {
        assert_eq!(scores(&ledger(&[(1, 0b100), (DUE + 1, 0b011), (DUE, 0b001)]), None), "50 45 97");
        assert_eq!(scores(&ledger(&[(1, 0b100), (DUE + 1, 0b111)]), None), "90 90 95");
    }

    #[test]
    fn only_the_first_attempts_by_hand_in_time_count() {
        assert_eq!(scores(&ledger(&[(3, 0b111), (1, 0b010), (2, 0b001)]), Some(2)), "30 20 50");
    }

    #[test]
    fn a_mark_that_waits_is_blank_and_never_an_older_one() {
        for waiting in [None, Some(Progress::Waiting), Some(Progress::JudgeError)] {
            let mut ledger = ledger(&[(1, 0b001), (2, 0b010)]);
            match waiting {
                Some(progress) => {
                    ledger.attempts[0].runs.push(AttemptRun { id: RunId(999), suite_version: 2, progress })
                }
                None => ledger.attempts[0].runs.truncate(1),
            }
            assert_eq!(scores(&ledger, None), "- 30 -");
            assert_eq!(mark(&ledger, Policy::Best, None).status, MarkStatus::Pending);
        }
    }

    fn submissions() -> impl Strategy<Value = Vec<(i64, u8)>> {
        prop::collection::vec((0..10i64, 0..8u8), 1..6)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn the_order_of_grading_never_matters(mut work in submissions(), seed: [u8; 4], cap in prop::option::of(1..4i64)) {
            work.sort_unstable();
            work.dedup_by_key(|(handed_in, _)| *handed_in);
            let in_order = ledger(&work);
            let mut rng = Rng::new(&seed);
            rng.shuffle(&mut work);
            let mut shuffled = ledger(&work);
            rng.shuffle(&mut shuffled.attempts);
            shuffled.attempts.iter_mut().for_each(|attempt| rng.shuffle(&mut attempt.runs));
            for policy in POLICIES {
                prop_assert_eq!(mark(&in_order, policy, cap), mark(&shuffled, policy, cap));
            }
        }

        #[test]
        fn a_regrade_on_an_unchanged_suite_changes_nothing(work in submissions(), cap in prop::option::of(1..4i64)) {
            let before = ledger(&work);
            let mut after = before.clone();
            for (attempt, id) in after.attempts.iter_mut().rev().zip(200..) {
                attempt.runs.push(AttemptRun { id: RunId(id), ..attempt.runs[1].clone() });
            }
            for policy in POLICIES {
                prop_assert_eq!(mark(&before, policy, cap), mark(&after, policy, cap));
            }
        }

        #[test]
        fn the_policies_are_ordered_and_a_penalty_never_adds(work in submissions()) {
            let [best, last, per_subtask] = POLICIES.map(|policy| mark(&ledger(&work), policy, None));
            prop_assert!(last.score <= best.score && best.score <= per_subtask.score);
            for mark in [best, last, per_subtask] {
                prop_assert!(mark.score <= mark.raw_score && mark.raw_score <= Some(mark.max_score));
                prop_assert!(mark.score == mark.raw_score || mark.late_seconds.is_some());
            }
        }
    }
}
