//! `SuiteService`.

use tonic::{Request, Response};

use super::paging::Page;
use super::{Api, Outbox, Outgoing, Reply, while_wanted};
use crate::api::v1::export_suite_response::Part as WirePart;
use crate::api::{Batcher, FromWire, Part, ToWire, v1};
use crate::judge::Judge;
use crate::model::{NewCase, Result, Settings, Suite};

pub fn checked_settings(settings: Option<v1::Settings>) -> Result<Settings> {
    let settings: Settings = settings.unwrap_or_default().to_model()?;
    settings.check()?;
    Ok(settings)
}

#[tonic::async_trait]
impl v1::suite_service_server::SuiteService for Api {
    type ExportSuiteStream = Outgoing<v1::ExportSuiteResponse>;

    async fn list_suites(&self, request: Request<v1::ListSuitesRequest>) -> Reply<v1::ListSuitesResponse> {
        let request = request.into_inner();
        let page: Page<String> = Page::new(request.page_size, &request.page_token, "suites")?;
        let suites = self.0.suites(page.after.as_deref().unwrap_or(""), page.fetch()).await?;
        let (suites, next_page_token) = page.finish(suites.to_wire(), |suite: &v1::Suite| suite.name.clone());
        Ok(Response::new(v1::ListSuitesResponse { suites, next_page_token }))
    }

    async fn get_suite(&self, request: Request<v1::GetSuiteRequest>) -> Reply<v1::GetSuiteResponse> {
        let request = request.into_inner();
        let suite = self.0.suite(&request.name.to_model()?, request.version).await?;
        Ok(Response::new(v1::GetSuiteResponse { suite: Some(suite.to_wire()) }))
    }

    async fn create_suite(&self, request: Request<v1::CreateSuiteRequest>) -> Reply<v1::CreateSuiteResponse> {
        let v1::CreateSuiteRequest { name, from, settings } = request.into_inner();
        let suite =
            self.0.create_suite(name.to_model()?, from.to_model()?, checked_settings(settings)?).await?;
        Ok(Response::new(v1::CreateSuiteResponse { suite: Some(suite.to_wire()) }))
    }

    async fn audit_suite(&self, request: Request<v1::AuditSuiteRequest>) -> Reply<v1::AuditSuiteResponse> {
        let v1::AuditSuiteRequest { name, fix } = request.into_inner();
        Ok(Response::new(self.0.audit(&name.to_model()?, fix).await?.to_wire()))
    }

    async fn export_suite(&self, request: Request<v1::ExportSuiteRequest>) -> Reply<Self::ExportSuiteStream> {
        let request = request.into_inner();
        let suite = self.0.suite(&request.name.to_model()?, request.version).await?;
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
        let case = NewCase::from_stored(case, input);
        for part in batcher.push(case) {
            send(part).await?;
        }
    }
    match batcher.flush() {
        Some(part) => send(part).await,
        None => Ok(()),
    }
}
