//! `SuiteService`.

use tonic::{Request, Response};

use super::gate::from_teacher;
use super::paging::PageRequest;
use super::streams::{Outbox, Outgoing};
use super::{Api, Reply};
use crate::api::v1::export_suite_response::Part as WirePart;
use crate::api::{Batcher, FromWire, StreamPart, ToWire, v1};
use crate::model::{Result, Suite};
use crate::service::Teacher;

impl Api {
    pub(super) async fn list_suites(
        &self,
        request: Request<v1::ListSuitesRequest>,
    ) -> Reply<v1::ListSuitesResponse> {
        let (teacher, request) = from_teacher(request)?;
        let page: PageRequest<String> = PageRequest::new(request.page_size, &request.page_token, "suites")?;
        let suites = teacher.suites(page.after.as_deref().unwrap_or(""), page.fetch()).await?;
        let (suites, next_page_token) = page.finish(suites.to_wire(), |suite: &v1::Suite| suite.name.clone());
        Ok(Response::new(v1::ListSuitesResponse { suites, next_page_token }))
    }

    pub(super) async fn get_suite(
        &self,
        request: Request<v1::GetSuiteRequest>,
    ) -> Reply<v1::GetSuiteResponse> {
        let (teacher, request) = from_teacher(request)?;
        let suite = teacher.suite(&request.name.to_model()?, request.version).await?;
        Ok(Response::new(v1::GetSuiteResponse { suite: Some(suite.to_wire()) }))
    }

    pub(super) async fn create_suite(
        &self,
        request: Request<v1::CreateSuiteRequest>,
    ) -> Reply<v1::CreateSuiteResponse> {
        let (teacher, v1::CreateSuiteRequest { name, from, settings, request_id }) = from_teacher(request)?;
        let settings = settings.unwrap_or_default().to_model()?;
        let suite = teacher.create_suite(name.to_model()?, from.to_model()?, settings, &request_id).await?;
        Ok(Response::new(v1::CreateSuiteResponse { suite: Some(suite.to_wire()) }))
    }

    pub(super) async fn delete_suite(
        &self,
        request: Request<v1::DeleteSuiteRequest>,
    ) -> Reply<v1::DeleteSuiteResponse> {
        let (teacher, v1::DeleteSuiteRequest { name, dry_run, request_id }) = from_teacher(request)?;
        let versions = teacher.delete_suite(name.to_model()?, dry_run, &request_id).await?;
        Ok(Response::new(v1::DeleteSuiteResponse { versions }))
    }

    pub(super) async fn audit_suite(
        &self,
        request: Request<v1::AuditSuiteRequest>,
    ) -> Reply<v1::AuditSuiteResponse> {
        let (teacher, request) = from_teacher(request)?;
        Ok(Response::new(teacher.audit(&request.name.to_model()?, request.fix).await?.to_wire()))
    }

    pub(super) async fn export_suite(
        &self,
        request: Request<v1::ExportSuiteRequest>,
    ) -> Reply<Outgoing<v1::ExportSuiteResponse>> {
        let (teacher, request) = from_teacher(request)?;
        let suite = teacher.suite(&request.name.to_model()?, request.version).await?;
        self.stream(|outbox| export(teacher, suite, outbox))
    }
}

async fn export(teacher: Teacher, suite: Suite, outbox: Outbox<v1::ExportSuiteResponse>) -> Result<()> {
    let mut batcher = Batcher::default();
    let mut sent = 0;
    loop {
        let cases = teacher.suite_cases(&suite, sent).await?;
        if cases.is_empty() {
            return Ok(());
        }
        sent += cases.len() as i64;
        let mut parts: Vec<StreamPart> = cases.into_iter().flat_map(|case| batcher.push(case)).collect();
        parts.extend(batcher.flush());
        for part in parts {
            let part = match part {
                StreamPart::Batch(batch) => WirePart::Batch(batch),
                StreamPart::Piece(piece) => WirePart::Piece(piece),
            };
            outbox.send(v1::ExportSuiteResponse { part: Some(part) }).await?;
        }
    }
}
