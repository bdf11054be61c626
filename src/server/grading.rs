//! `GradingService`.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use tonic::{Request, Response};

use super::paging::messages;
use super::{Api, Outgoing, Pass, Reply, while_wanted};
use crate::api::{FromWire, ToWire, required, v1};
use crate::judge::Regrade;

#[tonic::async_trait]
impl v1::grading_service_server::GradingService for Api {
    type RegradeStream = Outgoing<v1::RegradeResponse>;

    async fn submit(&self, request: Request<v1::SubmitRequest>) -> Reply<v1::SubmitResponse> {
        let receipt = self.0.submit(&Pass::of(&request)?.caller, request.into_inner().to_model()?).await?;
        Ok(Response::new(receipt.to_wire()))
    }

    async fn report_unreadable(
        &self,
        request: Request<v1::ReportUnreadableRequest>,
    ) -> Reply<v1::ReportUnreadableResponse> {
        let request = request.into_inner();
        let (scope, author) = (required("scope", request.scope)?, required("author", request.author)?);
        let resolved = self.0.report_unreadable(&scope, author, &request.cause).await?;
        Ok(Response::new(v1::ReportUnreadableResponse { resolved }))
    }

    async fn regrade(&self, request: Request<v1::RegradeRequest>) -> Reply<Self::RegradeStream> {
        let v1::RegradeRequest { scope, student, dry_run, force } = request.into_inner();
        let regrade =
            Regrade { scope: required("scope", scope)?, student: student.to_model()?, dry_run, force };
        self.stream(|judge, outbox| async move {
            let (version, count) = (AtomicI64::new(0), AtomicI64::new(0));
            let report = |suite_version, done: usize, total: usize| {
                version.store(suite_version, Relaxed);
                count.store(total as i64, Relaxed);
                outbox.send(v1::RegradeResponse {
                    done: done as i64,
                    total: total as i64,
                    suite_version,
                    moves: Vec::new(),
                })
            };
            let work = async {
                for moves in messages(judge.regrade(regrade, report).await?.to_wire()) {
                    let (total, suite_version) = (count.load(Relaxed), version.load(Relaxed));
                    outbox.send(v1::RegradeResponse { done: total, total, suite_version, moves }).await?;
                }
                Ok(())
            };
            while_wanted(&judge, &outbox, work).await
        })
    }
}
