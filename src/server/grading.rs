//! `GradingService`.

use tonic::{Request, Response};

use super::{Api, Reply};
use crate::api::{FromWire, ToWire, v1};

#[tonic::async_trait]
impl v1::grading_service_server::GradingService for Api {
    async fn submit(&self, request: Request<v1::SubmitRequest>) -> Reply<v1::SubmitResponse> {
        let receipt = self.0.submit(request.into_inner().to_model()?).await?;
        Ok(Response::new(receipt.to_wire()))
    }
}
