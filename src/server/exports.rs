//! `ExportService`.

use futures_util::TryStreamExt;
use tonic::Request;

use super::gate::from_staff;
use super::streams::{Outgoing, all_at_once};
use super::{Api, Reply};
use crate::api::v1::ReadStudentReportsResponse;
use crate::api::{FromWire, ToWire, required, v1};
use crate::model::{Report, RunId, StudentReports};

impl Api {
    pub(super) async fn get_run_feedback(
        &self,
        request: Request<v1::GetRunFeedbackRequest>,
    ) -> Reply<Outgoing<v1::GetRunFeedbackResponse>> {
        let (staff, request) = from_staff(request)?;
        let runs: Vec<RunId> = request.runs.to_model()?;
        all_at_once(staff.run_feedback(&runs).await?.into_iter().map(ToWire::to_wire))
    }

    pub(super) async fn read_student_reports(
        &self,
        request: Request<v1::ReadStudentReportsRequest>,
    ) -> Reply<Outgoing<ReadStudentReportsResponse>> {
        let (staff, request) = from_staff(request)?;
        let StudentReports { students, notes, mut pages } =
            staff.student_reports(required("scope", request.scope)?).await?;
        self.stream(|outbox| async move {
            let students = students.to_wire();
            outbox
                .send(ReadStudentReportsResponse { students, notes: notes.to_wire(), ..Default::default() })
                .await?;
            while let Some(Report { page, notes }) = pages.try_next().await? {
                outbox
                    .send_in_pieces(page, |data| ReadStudentReportsResponse { data, ..Default::default() })
                    .await?;
                let end = ReadStudentReportsResponse {
                    ends_page: true,
                    notes: notes.to_wire(),
                    ..Default::default()
                };
                outbox.send(end).await?;
            }
            Ok(())
        })
    }
}
