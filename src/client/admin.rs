//! Calls to `AdminService`.

use super::Client;
use crate::api::v1::admin_service_client::AdminServiceClient as Service;
use crate::api::{FromWire, v1};
use crate::model::{Check, Result};

impl Client {
    pub async fn diagnose(&self) -> Result<Vec<Check>> {
        self.call_once(Service::new(self.channel.clone()).diagnose(v1::DiagnoseRequest {}))
            .await?
            .checks
            .to_model()
    }
}
