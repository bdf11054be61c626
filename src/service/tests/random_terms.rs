//! Plays random terms against a simple model, which knows people and never ids.
//!
//! Every id is a trap: the school numbers its students 0 to 3, and so does the platform, in another order.

use proptest::prelude::*;

use super::course::*;
use crate::model::{AssignmentEdit, Decision, HandIn, Points, Policy, RuleChanges, Rules, Run, RunId, Stage};

const PEOPLE: usize = 4;
const NAMES: [&str; PEOPLE] = ["Pupil Zero", "Pupil One", "Pupil Two", "Pupil Three"];
const PROGRAMS: [(&str, i64); 4] = [("0", 0), ("20", 20), ("20+30", 50), (FULL, 100)];

/// The form that a term's classes come in.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Downloads {
    Canvas,
    Moodle,
    NamedFiles,
}

/// Numbers that choose among things wrap around.
#[derive(Clone, Debug)]
enum Step {
    /// For each person, any new program and whether it is late. The others' last hand-ins come again.
    Import([Option<(usize, bool)>; PEOPLE]),
    ImportAgain(usize),
    Enter {
        person: usize,
        program: usize,
    },
    EnterAgain {
        person: usize,
        earlier: usize,
    },
    Submit {
        person: usize,
        program: usize,
    },
    Roster([bool; PEOPLE]),
    VoidOrRestore {
        person: usize,
        which: usize,
    },
    SetOrClear {
        person: usize,
        score: i64,
    },
    Policy(Policy),
    NewVersionAndRegrade,
}

fn steps() -> impl Strategy<Value = Step> {
    let person = || 0..PEOPLE;
    let any = || 0..12usize;
    prop_oneof![
        4 => prop::array::uniform4(prop::option::of((any(), prop::bool::ANY))).prop_map(Step::Import),
        4 => any().prop_map(Step::ImportAgain),
        2 => (person(), any()).prop_map(|(person, program)| Step::Enter { person, program }),
        1 => (person(), any()).prop_map(|(person, earlier)| Step::EnterAgain { person, earlier }),
        1 => (person(), any()).prop_map(|(person, program)| Step::Submit { person, program }),
        3 => prop::array::uniform4(prop::bool::ANY).prop_map(Step::Roster),
        2 => (person(), any()).prop_map(|(person, which)| Step::VoidOrRestore { person, which }),
        1 => (person(), 0..=100i64).prop_map(|(person, score)| Step::SetOrClear { person, score }),
        1 => prop::sample::select(&[Policy::Best, Policy::Last][..]).prop_map(Step::Policy),
        1 => Just(Step::NewVersionAndRegrade),
    ]
}

/// One submission, as the model knows it.
struct Handed {
    source: String,
    /// After any penalty.
    score: i64,
    run: RunId,
    is_void: bool,
}

/// All that the model knows of one student.
#[derive(Default)]
struct Person {
    is_listed: bool,
    was_ruled_on: bool,
    work: Vec<Handed>,
    set_score: Option<i64>,
    last_hand_in: Option<HandIn>,
}

impl Person {
    fn has_records(&self) -> bool {
        self.was_ruled_on || !self.work.is_empty()
    }

    fn score(&self, policy: Policy) -> Option<i64> {
        let mut scores = self.work.iter().filter(|work| !work.is_void).map(|work| work.score);
        self.set_score.or(if policy == Policy::Last { scores.next_back() } else { scores.max() })
    }
}

/// The service and the model, side by side.
struct Term {
    course: Course,
    kind: Downloads,
    people: [Person; PEOPLE],
    downloads: Vec<Vec<HandIn>>,
    policy: Policy,
    /// Makes each program, attachment and suite version unlike any before.
    serial: u32,
}

impl Term {
    fn new_program(&mut self, program: usize) -> (String, i64) {
        self.serial += 1;
        let (passes, score) = PROGRAMS[program % PROGRAMS.len()];
        (format!("{passes} {}", self.serial), score)
    }

    /// The id that the gradebook shows for them, if it shows them at all.
    async fn shown_id(&self, person: usize) -> Option<String> {
        let Person { work, is_listed, was_ruled_on, .. } = &self.people[person];
        match work.first() {
            Some(first) if !is_listed => {
                Some(self.course.teacher.run(first.run).await.unwrap().student()?.to_string())
            }
            _ => (*is_listed || *was_ruled_on).then(|| person.to_string()),
        }
    }

    async fn import(&mut self, new: [Option<(usize, bool)>; PEOPLE]) {
        let mut added = Vec::new();
        for (person, new) in new.into_iter().enumerate() {
            let Person { is_listed, last_hand_in, .. } = &self.people[person];
            // Nothing could tie an account that was never seen to a student whom no roster lists.
            let cannot_be_known = !is_listed && last_hand_in.is_none() && self.people[person].has_records();
            let Some((program, late)) = new.filter(|_| !cannot_be_known) else { continue };
            let (source, score) = self.new_program(program);
            let number = ((person + 1) % PEOPLE).to_string();
            let (hand_in, score) = match self.kind {
                Downloads::Canvas => (
                    canvas(&number, NAMES[person], self.serial, late, &source),
                    if late { score * 4 / 5 } else { score },
                ),
                Downloads::Moodle => (moodle(&number, NAMES[person], &source), score),
                Downloads::NamedFiles => (file(NAMES[person], &source), score),
            };
            self.people[person].last_hand_in = Some(hand_in);
            added.push((person, source, score));
        }
        let in_download: Vec<usize> =
            (0..PEOPLE).filter(|&person| self.people[person].last_hand_in.is_some()).collect();
        let download: Vec<HandIn> =
            self.people.iter().filter_map(|person| person.last_hand_in.clone()).collect();
        let receipts = self.course.import(&download).await;
        for (person, source, score) in added {
            let run = run_of(&receipts[in_download.binary_search(&person).unwrap()]).unwrap();
            self.people[person].work.push(Handed { source, score, run, is_void: false });
        }
        self.downloads.push(download);
    }

    async fn enter(&mut self, person: usize, source: String) {
        let Some(id) = self.shown_id(person).await else { return };
        let run = self.course.enter(&id, &source, None).await.id;
        let work = &mut self.people[person].work;
        if work.last().is_none_or(|latest| latest.source != source) {
            let (_, score) =
                *PROGRAMS.iter().find(|(passes, _)| source.split(' ').next() == Some(passes)).unwrap();
            work.push(Handed { source, score, run, is_void: false });
        }
    }

    async fn play(&mut self, step: Step) {
        let course = &self.course;
        match step {
            Step::Import(new) => self.import(new).await,
            Step::ImportAgain(which) if !self.downloads.is_empty() => {
                let before = course.gradebook().await;
                course.import(&self.downloads[which % self.downloads.len()]).await;
                assert_eq!(before, course.gradebook().await, "importing again moved a mark");
            }
            Step::Enter { person, program } => {
                let (source, _) = self.new_program(program);
                self.enter(person, source).await;
            }
            Step::EnterAgain { person, earlier } if !self.people[person].work.is_empty() => {
                let work = &self.people[person].work;
                self.enter(person, work[earlier % work.len()].source.clone()).await;
            }
            Step::Submit { person, program: which } if self.people[person].is_listed => {
                let (source, score) = self.new_program(which);
                let id = person.to_string();
                let student = self.course.student(&id).await;
                let receipt = student
                    .submit(self.course.submission(&id, program(&source)), jiff::Timestamp::now())
                    .await
                    .unwrap();
                let run =
                    Run::from(student.wait_for(Run::from(receipt.run).id, Stage::Explained).await.unwrap())
                        .id;
                self.people[person].work.push(Handed { source, score, run, is_void: false });
            }
            Step::Roster(listed) if listed.contains(&true) => {
                let lines: Vec<String> =
                    (0..PEOPLE).filter(|&n| listed[n]).map(|n| format!("{n},{}", NAMES[n])).collect();
                course.set_roster(&Vec::from_iter(lines.iter().map(String::as_str))).await;
                self.people.iter_mut().zip(listed).for_each(|(person, listed)| person.is_listed = listed);
            }
            Step::VoidOrRestore { person, which } if !self.people[person].work.is_empty() => {
                let count = self.people[person].work.len();
                let work = &mut self.people[person].work[which % count];
                course
                    .rule(if work.is_void { Decision::Restore(work.run) } else { Decision::Void(work.run) })
                    .await;
                work.is_void = !work.is_void;
            }
            Step::SetOrClear { person, score } if let Some(shown) = self.shown_id(person).await => {
                let person = &mut self.people[person];
                (person.set_score, person.was_ruled_on) = (person.set_score.xor(Some(score)), true);
                course
                    .rule(Decision::Score(name("hw"), id(&shown), person.set_score.map(Points::whole)))
                    .await;
            }
            Step::Policy(policy) => {
                let rules = RuleChanges { policy: Some(policy), ..RuleChanges::default() };
                course
                    .teacher
                    .edit_assignment(name("hw"), AssignmentEdit { rules, ..AssignmentEdit::default() })
                    .await
                    .unwrap();
                self.policy = policy;
            }
            Step::NewVersionAndRegrade => {
                self.serial += 1;
                course.save_suite(1 + i64::from(self.serial)).await;
                course.regrade(false).await;
            }
            _ => {}
        }
    }

    /// Each person has one row, with their own mark, and there is no other row.
    async fn check(&self) {
        let mut expected = Vec::new();
        for (place, person) in self.people.iter().enumerate() {
            let Some(shown) = self.shown_id(place).await else { continue };
            for work in &person.work {
                assert_eq!(
                    self.course.teacher.run(work.run).await.unwrap().student(),
                    Some(&id(&shown)),
                    "{}",
                    NAMES[place]
                );
            }
            expected.push((shown, person.score(self.policy).map(Points::whole)));
        }
        let mut found: Vec<_> = self
            .course
            .gradebook()
            .await
            .into_iter()
            .map(|mark| (mark.student.to_string(), mark.score))
            .collect();
        expected.sort();
        found.sort();
        assert_eq!(found, expected);
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(60))]

    #[test]
    fn importing_again_never_moves_a_mark_and_nobody_gets_anothers(
        kind in prop::sample::select(&[Downloads::Canvas, Downloads::Moodle, Downloads::NamedFiles][..]),
        steps in prop::collection::vec(steps(), 1..24),
    ) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let course = Course::new(Rules { late_penalty: Points::whole(20), ..Rules::default() }, &[]).await;
            let mut term = Term { course, kind, people: Default::default(), downloads: Vec::new(), policy: Policy::Best, serial: 0 };
            for step in steps {
                term.play(step).await;
                term.check().await;
            }
            term.course.service.stop().await;
        });
    }
}
