//! `AdminService`.

use tonic::{Request, Response};

use super::{Api, Reply};
use crate::api::{ToWire, v1};

#[tonic::async_trait]
impl v1::admin_service_server::AdminService for Api {
    async fn diagnose(&self, _request: Request<v1::DiagnoseRequest>) -> Reply<v1::DiagnoseResponse> {
        Ok(Response::new(v1::DiagnoseResponse { checks: self.0.diagnose().await.to_wire() }))
    }
}
