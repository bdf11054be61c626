//! Calls to `GradingService`.

use super::Client;
use crate::api::v1::grading_service_client::GradingServiceClient as Service;
use crate::api::{FromWire, ToWire, v1};
use crate::model::{NewSubmission, Receipt, Result};

impl Client {
    pub async fn submit(&self, submission: NewSubmission) -> Result<Receipt> {
        let request: v1::SubmitRequest = submission.to_wire();
        self.call(request, async |to, request| Service::new(to).submit(request).await).await?.to_model()
    }
}
