//! The history, as staff read it, and the parts of it that students may read too.

use bytes::Bytes;

use crate::model::text::quote;
use crate::model::{
    Advice, CaseRecord, CaseResult, Error, Filter, HistoryUnit, Note, Restriction, Result, Run, RunId,
    SHEET_IN_ORDER, SourceFile, Sources, StaffRole, Stage, StoredWork,
};
use crate::problems::built_in::find_built_in;
use crate::service::access::reach::ReachedRun;
use crate::service::student::standing::{restricted, shown_groups, suite_of};
use crate::service::student::view::SampleResult;
use crate::service::{CaseQuery, Staff, Teacher};
use crate::store::Db;

/// What was handed in for a run. A sheet is given as text, an answer a line.
pub async fn source(db: &mut Db, run: &Run) -> Result<Sources> {
    let work = run
        .work()
        .ok_or_else(|| Error::not_found(format!("run {} is an upload, so it has no source", run.id)))?;
    Ok(match db.work(work.submission).await? {
        StoredWork::Program(program) => program,
        StoredWork::Sheet(_, answers) => {
            let lines: String = answers.iter().flat_map(|answer| [answer.given.trim(), "\n"]).collect();
            SourceFile { file_name: SHEET_IN_ORDER.into(), source: lines.into() }.into()
        }
    })
}

/// A run's results on the samples and the visible tests.
pub async fn samples(db: &mut Db, wanted: CaseQuery<'_>) -> Result<Vec<SampleResult>> {
    let run = db.run(wanted.run).await?;
    let shown = shown_groups(suite_of(db, &run).await?.as_ref());
    let cases = db.run_cases(wanted, Some(shown)).await?;
    Ok(cases.into_iter().filter_map(|case| SampleResult::new(case, shown)).collect())
}

/// Refuses a case that is no sample.
pub async fn sample_input_piece(
    db: &mut Db,
    run: RunId,
    sequence: i64,
    position: i64,
) -> Result<Option<Bytes>> {
    let next =
        samples(db, CaseQuery { after: sequence.saturating_sub(1), most: 1, ..CaseQuery::all(run) }).await?;
    if !next.into_iter().any(|sample| CaseResult::from(sample).sequence == sequence) {
        return Err(Error::denied("you may see only the inputs of samples and visible tests"));
    }
    db.input_piece(run, sequence, position).await
}

impl Staff {
    pub async fn source(&self, run: RunId) -> Result<Sources> {
        let (service, ReachedRun { run, .. }) = self.access.to_run(run).await?;
        source(&mut service.store.read().await?, &run).await
    }

    /// A run of one of their classes, without its hidden tests if they only assist there.
    pub(in crate::service) async fn as_they_see(&self, db: &mut Db, run: Run) -> Result<Run> {
        let in_full = match run.work().filter(|_| !self.access.is_an_administrator()) {
            Some(work) => self.teaches(db.assignment(&work.assignment).await?.class.as_ref()),
            None => true,
        };
        if in_full { Ok(run) } else { Ok(restricted(db, &run, Restriction::None).await?.into()) }
    }

    /// Up to `most` that are older than `before`, newest first.
    pub async fn runs(&self, filter: Filter, before: RunId, most: i64) -> Result<Vec<Run>> {
        let search = self.history_search(filter, HistoryUnit::Runs).await?;
        let mut db = self.access.to_filter().store.read().await?;
        let mut seen = Vec::new();
        for run in db.list_runs(&search, before, most).await? {
            seen.push(self.as_they_see(&mut db, run).await?);
        }
        Ok(seen)
    }

    pub async fn run(&self, id: RunId) -> Result<Run> {
        match self.access.to_run(id).await? {
            (_, ReachedRun { run, in_full: true }) => Ok(run),
            (service, ReachedRun { run, .. }) => {
                self.as_they_see(&mut service.store.read().await?, run).await
            }
        }
    }

    pub async fn wait_for(&self, id: RunId, stage: Stage) -> Result<Run> {
        let (service, ReachedRun { in_full, .. }) = self.access.to_run(id).await?;
        let run = service.queue.wait_for(id, stage).await?;
        if in_full { Ok(run) } else { self.run(id).await }
    }

    /// An assistant gets only the samples.
    pub async fn run_cases(&self, wanted: CaseQuery<'_>) -> Result<Vec<CaseResult>> {
        let (service, ReachedRun { in_full, .. }) = self.access.to_run(wanted.run).await?;
        let mut db = service.store.read().await?;
        match in_full {
            true => db.run_cases(wanted, None).await,
            false => Ok(samples(&mut db, wanted).await?.into_iter().map(Into::into).collect()),
        }
    }

    /// One piece of a case's input, counted from 0, or `None` past its end. An assistant may read only a sample's.
    pub async fn input_piece(&self, run: RunId, sequence: i64, position: i64) -> Result<Option<Bytes>> {
        let (service, ReachedRun { in_full, .. }) = self.access.to_run(run).await?;
        let mut db = service.store.read().await?;
        match in_full {
            true => db.input_piece(run, sequence, position).await,
            false => sample_input_piece(&mut db, run, sequence, position).await,
        }
    }

    /// Says so if a filter finds nothing because it names something that does not exist.
    pub async fn why_nothing_matches(&self, filter: &Filter) -> Result<Option<Note>> {
        if filter.since.zip(filter.until).is_some_and(|(since, until)| since > until) {
            return Ok(Some("the period ends before it begins".into()));
        }
        // An assistant has already been refused any name outside their classes, and must not learn of others.
        if self.role() == StaffRole::Assistant {
            return Ok(None);
        }
        let mut db = self.access.to_filter().store.read().await?;
        if let Some(name) = &filter.class
            && let Err(Error::NotFound(unknown)) = db.class(name).await
        {
            return Ok(Some(unknown));
        }
        if let Some(name) = &filter.assignment
            && db.find_assignment(name).await?.is_none()
        {
            return Ok(Some(
                Note::new(format!("no such assignment as {}", quote(name.as_str())))
                    .advising(Advice::ListAssignments),
            ));
        }
        if let Some(name) = filter.suite.as_ref().filter(|name| find_built_in(name.as_str()).is_none())
            && (db.find_suite(name, None).await?.is_none()
                || self.access.right_to(&mut db, name).await?.is_none())
        {
            return Ok(Some(
                Note::new(format!("no such suite as {}", quote(name.as_str()))).advising(Advice::ListSuites),
            ));
        }
        let short_name = filter.case.as_ref().filter(|name| !name.contains('/') && !name.starts_with('*'));
        Ok(short_name.map(|name| {
            Note::new(format!(
                "a test's name begins with its folder, if it has one, so try {}",
                quote(&format!("*/{name}"))
            ))
        }))
    }
}

impl Teacher {
    /// Up to `most` that are older than `before`, newest first.
    pub async fn cases(&self, filter: Filter, before: (RunId, i64), most: i64) -> Result<Vec<CaseRecord>> {
        let search = self.history_search(filter, HistoryUnit::Cases).await?;
        self.access.to_filter().store.read().await?.list_cases(&search, before, most).await
    }
}
