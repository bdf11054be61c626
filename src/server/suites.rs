//! `SuiteService`.

use tonic::{Request, Response};

use super::paging::Page;
use super::{Api, Outbox, Outgoing, Reply, while_wanted};
use crate::api::v1::export_suite_response::Part as WirePart;
use crate::api::{Batcher, FromWire, Part, ToWire, v1};
use crate::judge::Judge;
use crate::model::{NewCase, Result, Suite};

#[tonic::async_trait]
impl v1::suite_service_server::SuiteService for Api {
    type ExportSuiteStream = Outgoing<v1::ExportSuiteResponse>;

    async fn list_suites(&self, request: Request<v1::ListSuitesRequest>) -> Reply<v1::ListSuitesResponse> {
        let request = request.into_inner();
        let page: Page<String> = Page::new(request.page_size, &request.page_token, "suites")?;
        let mut suites: Vec<v1::Suite> = Vec::new();
        for name in self.0.store.suite_names(page.after.as_deref().unwrap_or(""), page.fetch()).await? {
            suites.push(self.0.store.suite(&name, None).await?.to_wire());
        }
        let (suites, next_page_token) = page.finish(suites, |suite| suite.name.clone());
        Ok(Response::new(v1::ListSuitesResponse { suites, next_page_token }))
    }

    async fn get_suite(&self, request: Request<v1::GetSuiteRequest>) -> Reply<v1::GetSuiteResponse> {
        let request = request.into_inner();
        let suite = self.0.store.suite(&request.name.to_model()?, request.version).await?;
        Ok(Response::new(v1::GetSuiteResponse { suite: Some(suite.to_wire()) }))
    }

    async fn export_suite(&self, request: Request<v1::ExportSuiteRequest>) -> Reply<Self::ExportSuiteStream> {
        let request = request.into_inner();
        let suite = self.0.store.suite(&request.name.to_model()?, request.version).await?;
        self.stream(|judge, outbox| async move {
            while_wanted(&judge, &outbox, export(&judge, &suite, &outbox)).await
        })
    }
}

async fn export(judge: &Judge, suite: &Suite, outbox: &Outbox<v1::ExportSuiteResponse>) -> Result<()> {
    let send = |part| {
        let part = match part {
            Part::Batch(batch) => WirePart::Batch(batch),
            Part::Piece(piece) => WirePart::Piece(piece),
        };
        outbox.send(v1::ExportSuiteResponse { part: Some(part) })
    };
    let mut batcher = Batcher::default();
    let mut cases = std::pin::pin!(judge.store.cases_with_inputs(suite.run, 0));
    while let Some((case, input)) = futures_util::TryStreamExt::try_next(&mut cases).await? {
        let case = NewCase {
            name: case.name,
            group: case.group,
            problem: case.problem.map(|problem| problem.to_string()).unwrap_or_default(),
            input,
            expected: case.answer.map(|answer| answer.to_string()),
            ..NewCase::default()
        };
        for part in batcher.push(case) {
            send(part).await?;
        }
    }
    match batcher.flush() {
        Some(part) => send(part).await,
        None => Ok(()),
    }
}
