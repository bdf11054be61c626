//! Gathers what a statement says.

use jiff::tz::TimeZone;

use super::{CaseQuery, Service, Staff};
use crate::model::*;
use crate::scoring::{self, LONGEST_SAMPLE, Rulings, Section};
use crate::store::Db;

impl Staff {
    /// The task for students: on a suite's newest version, or on those that an assignment is on.
    pub async fn statement(&self, scope: &Scope) -> Result<String> {
        self.reach_scope(scope).await?;
        if let Scope::Suite(suite) = scope {
            let version = self.service.suite(suite, None).await?.version;
            return self.service.statement(&[Part { suite: suite.clone(), version }], None).await;
        }
        let assignment = self.service.assignment(scope).await?;
        self.service.statement(&assignment.parts, Some((&assignment, &Rulings::default()))).await
    }
}

impl Service {
    /// `set_as` is the assignment, with the reader's own rulings in it.
    pub(super) async fn statement(
        &self,
        parts: &[Part],
        set_as: Option<(&Assignment, &Rulings)>,
    ) -> Result<String> {
        let mut sections = Vec::new();
        for part in parts {
            sections.extend((parts.len() > 1).then(|| scoring::part_heading(&part.suite)));
            let own = statement_of(&mut self.store.read().await?, part).await?;
            sections.push(own.iter().map(Section::to_string).collect());
        }
        let tries_a_minute = self.limits().get(Limit::TriesAMinute);
        sections.extend(set_as.map(|(assignment, own)| {
            scoring::handing_in(assignment, own, tries_a_minute, &TimeZone::system())
        }));
        sections.push(scoring::languages(&self.runner.languages().await));
        Ok(sections.join("\n"))
    }
}

pub async fn statement_of(db: &mut Db, part: &Part) -> Result<Vec<Section>> {
    let suite = db.suite(&part.suite, Some(part.version)).await?;
    let first_few = CaseQuery { most: MOST_SAMPLES as i64, ..CaseQuery::all(suite.run) };
    let mut samples = Vec::new();
    for case in db.run_cases(first_few, Some(SAMPLE_GROUP)).await? {
        let input =
            db.input_piece(suite.run, case.sequence, 0).await?.filter(|input| input.len() <= LONGEST_SAMPLE);
        if let (Some(input), Some(problem), Some(answer)) = (input, case.problem, case.answer) {
            samples.push((crate::problems::parse_stored(&input, problem, &case.name)?, answer));
        }
    }
    Ok(scoring::statement(&suite, &samples))
}
