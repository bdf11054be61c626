//! Calls to `HistoryService`.

use std::ops::ControlFlow;

use futures_util::{Stream, stream};

use super::{Client, LARGEST_PAGE, Outage, joined, pages};
use crate::api::{FromWire, ToWire, error_from, required, v1};
use crate::model::{
    CaseRecord, CaseResult, CountQuery, Counts, Error, Filter, HistoryItem, HistoryUnit, Progress, Report,
    ReportSubject, Result, Run, RunId, Similarity, SimilarityQuery, SourceFile, Sources,
};

/// What a command hears while it follows the history.
pub enum FollowEvent {
    /// With the reason why nothing may match, if the judge can tell.
    Begun(Option<String>),
    Stored(Box<HistoryItem>),
    Reconnecting,
    Reconnected,
}

impl Client {
    /// `note` hears why nothing matches, if the judge can tell.
    pub fn runs(
        &self,
        filter: Filter,
        page_size: i32,
        note: impl Fn(String),
    ) -> impl Stream<Item = Result<Vec<Run>>> {
        pages(async move |page_token| {
            let request =
                v1::ListRunsRequest { filter: Some(filter.clone().to_wire()), page_size, page_token };
            let page = self.call(request).await?;
            page.note.into_iter().for_each(&note);
            Ok((page.runs, page.next_page_token))
        })
    }

    pub fn cases(
        &self,
        filter: Filter,
        page_size: i32,
        note: impl Fn(String),
    ) -> impl Stream<Item = Result<Vec<CaseRecord>>> {
        pages(async move |page_token| {
            let request =
                v1::ListCasesRequest { filter: Some(filter.clone().to_wire()), page_size, page_token };
            let page = self.call(request).await?;
            page.note.into_iter().for_each(&note);
            Ok((page.cases, page.next_page_token))
        })
    }

    pub async fn counts(&self, query: CountQuery, note: impl Fn(String)) -> Result<Counts> {
        let request: v1::CountHistoryRequest = query.to_wire();
        let mut whole = Counts { counts: Vec::new(), has_more: false };
        for part in self.call_for_all([request]).await? {
            part.note.into_iter().for_each(&note);
            whole.counts.append(&mut part.counts.to_model()?);
            whole.has_more = part.more;
        }
        Ok(whole)
    }

    /// Goes on until `listener` has had enough. If the connection breaks, it resumes from where it was.
    pub async fn follow(
        &self,
        filter: Filter,
        unit: HistoryUnit,
        mut listener: impl FnMut(FollowEvent) -> ControlFlow<()>,
    ) -> Result<()> {
        let cases = unit == HistoryUnit::Cases;
        let mut request =
            v1::FollowHistoryRequest { filter: Some(filter.to_wire()), cases, cursor: String::new() };
        let mut outage = Outage::default();
        loop {
            let follow = async {
                let mut replies = self.exchange(stream::iter([request.clone()])).await?;
                loop {
                    let reply = replies.message().await.map_err(error_from)?.ok_or(Error::Stopped)?;
                    outage = Outage::default();
                    let is_first = std::mem::replace(&mut request.cursor, reply.cursor).is_empty();
                    let event = match reply.item {
                        Some(item) => FollowEvent::Stored(Box::new(item.to_model()?)),
                        None if is_first => FollowEvent::Begun(reply.note),
                        None => FollowEvent::Reconnected,
                    };
                    if listener(event).is_break() {
                        return Ok(());
                    }
                }
            };
            let Err(error) = follow.await else { return Ok(()) };
            let is_new = outage.0.is_none();
            self.wait_out(&mut outage, error).await?;
            if is_new {
                _ = listener(FollowEvent::Reconnecting);
            }
        }
    }

    pub async fn run(&self, run: RunId) -> Result<Run> {
        self.get_run(v1::GetRunRequest { run: run.0, wait: false, score_first: true }).await
    }

    pub async fn finished_run(&self, run: RunId) -> Result<Run> {
        self.get_run(v1::GetRunRequest { run: run.0, wait: true, score_first: false }).await
    }

    /// Waits until the run has its score. The search for a counterexample may still be running.
    pub async fn scored_run(&self, run: RunId) -> Result<Run> {
        self.get_run(v1::GetRunRequest { run: run.0, wait: true, score_first: true }).await
    }

    /// Calls `listener` as the run progresses. This only feeds a progress bar, so it returns quietly on any failure.
    pub async fn watch_run(&self, run: RunId, listener: impl Fn(Progress)) {
        let Ok(mut stream) = self.exchange(stream::iter([v1::WatchRunRequest { run: run.0 }])).await else {
            return;
        };
        while let Ok(Some(moment)) = stream.message().await {
            moment.to_model().into_iter().for_each(&listener);
        }
    }

    async fn get_run(&self, request: v1::GetRunRequest) -> Result<Run> {
        required("run", self.call(request).await?.run)
    }

    pub fn run_cases(&self, run: RunId, name: Option<String>) -> impl Stream<Item = Result<Vec<CaseResult>>> {
        self.some_run_cases(run, name, false)
    }

    /// The cases of a run that did not pass.
    pub fn failed_cases(&self, run: RunId) -> impl Stream<Item = Result<Vec<CaseResult>>> {
        self.some_run_cases(run, None, true)
    }

    fn some_run_cases(
        &self,
        run: RunId,
        name: Option<String>,
        only_failed: bool,
    ) -> impl Stream<Item = Result<Vec<CaseResult>>> {
        pages(async move |page_token| {
            let request = v1::ListRunCasesRequest {
                run: run.0,
                name: name.clone(),
                only_failed,
                page_size: LARGEST_PAGE,
                page_token,
            };
            let page = self.call(request).await?;
            Ok((page.cases, page.next_page_token))
        })
    }

    pub async fn first_failed_case(&self, run: RunId) -> Result<Option<CaseResult>> {
        let request =
            v1::ListRunCasesRequest { run: run.0, only_failed: true, page_size: 1, ..Default::default() };
        let mut page = self.call(request).await?;
        page.cases.pop().to_model()
    }

    pub async fn source(&self, run: RunId) -> Result<Sources> {
        let request = v1::ReadSourceRequest { run: run.0, all_files: true };
        let pieces = self.call_for_all([request]).await?;
        let mut files = pieces.chunk_by(|a, b| a.file_name == b.file_name).map(|pieces| SourceFile {
            file_name: pieces[0].file_name.clone(),
            source: joined(pieces.to_vec(), |piece| piece.data).into(),
        });
        let entry = files.next().ok_or_else(|| Error::Internal("the judge sent no source".into()))?;
        Ok(Sources { entry, others: files.collect() })
    }

    pub async fn input(&self, run: RunId, sequence: i64) -> Result<Vec<u8>> {
        let request = v1::ReadInputRequest { run: run.0, sequence };
        let pieces = self.call_for_all([request]).await?;
        Ok(joined(pieces, |piece| piece.data))
    }

    /// Also returns the HTML page, which is empty unless the query asks for the evidence.
    pub async fn similar(&self, query: SimilarityQuery) -> Result<(Similarity, Vec<u8>)> {
        let request: v1::FindSimilarRequest = query.to_wire();
        let mut whole = Similarity::default();
        let mut page = Vec::new();
        for part in self.call_for_all([request]).await? {
            whole.programs.append(&mut part.programs.to_model()?);
            whole.pairs.append(&mut part.pairs.to_model()?);
            whole.groups.append(&mut part.groups.to_model()?);
            whole.notes.extend(part.notes);
            whole.flagged = part.flagged;
            page.extend(part.page);
        }
        let of_pairs = whole.pairs.iter().flat_map(|pair| [&pair.first, &pair.second]);
        let mut places = of_pairs.chain(whole.groups.iter().flat_map(|group| &group.programs));
        let are_all_listed = places.all(|&place| (place as usize) < whole.programs.len());
        drop(places);
        match are_all_listed {
            true => Ok((whole, page)),
            false => Err(Error::Internal("the judge named a program that it did not list".into())),
        }
    }

    pub async fn report(&self, subject: ReportSubject) -> Result<Report> {
        let request: v1::ReadReportRequest = subject.to_wire();
        let pieces = self.call_for_all([request]).await?;
        let notes = pieces.first().map(|piece| piece.notes.clone()).unwrap_or_default();
        Ok(Report { page: joined(pieces, |piece| piece.data).into(), notes: notes.to_model()? })
    }
}
