//! What a form needs from the request that it came in: its held files, and the sender's time.

use std::sync::Arc;

use axum::extract::Request;
use jiff::ZonedDateTime;

use super::form::Form;
use super::staff_request::StaffRequest;
use super::uploaded_files::REMOVE_UPLOAD;
use super::uploads;
use crate::model::Result;
use crate::model::when::{self, When};

impl Form {
    /// Reads a posted form. Its files are kept for a while, so the user need not choose them again if the form is
    /// refused or needs confirming.
    pub async fn read(request: &StaffRequest, incoming: Request) -> Result<Self> {
        let (values, mut uploads, fault) = uploads::receive(request, incoming).await?;
        let mut form = Self { values, fault, ..Self::default() };
        let held_uploads = &request.web.held.uploads;
        let earlier = held_uploads.get(request.account(), form.text("held"));
        let has_new_files = !uploads.is_empty();
        if form.is_on("held") && earlier.is_none() && !has_new_files {
            form.fault.get_or_insert((
                "files",
                "its files have been used, or are no longer kept; choose them again".into(),
            ));
        }
        let removed = Vec::from_iter(form.all(REMOVE_UPLOAD).map(String::from));
        earlier.iter().for_each(|earlier| uploads.fill_from(earlier, &removed));
        form.values.retain(|(name, _)| name != REMOVE_UPLOAD);
        form.uploads = Arc::new(uploads);
        if has_new_files || !removed.is_empty() {
            form.set("held", held_uploads.put(request.account(), form.uploads.clone())?);
        }
        Ok(form)
    }

    /// Lets go of its files, once it has been acted on.
    pub fn release(&self, request: &StaffRequest) {
        request.web.held.uploads.remove(request.account(), self.text("held"));
    }

    fn now(&self, request: &StaffRequest) -> ZonedDateTime {
        request.web.service.now().to_zoned_datetime(self.zone(&request.zone))
    }

    pub fn time(&self, field: &'static str, request: &StaffRequest) -> Result<Option<When>> {
        self.optional(field, |typed| when::future(typed, &self.now(request)))
    }

    pub fn past_time(&self, field: &'static str, request: &StaffRequest) -> Result<Option<When>> {
        self.optional(field, |typed| when::past(typed, &self.now(request)))
    }
}
