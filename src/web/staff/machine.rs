//! The state of the judge's machine, and a backup.

use axum::response::Response;
use maud::html;

use super::fields::button;
use super::staff_request::{StaffRequest, attachment, streamed};
use super::{links, queue};
use crate::local_files::disk_error;
use crate::model::Result;
use crate::model::text::printable;
use crate::report::wide_table;
use crate::web::advice::for_pages;
use crate::web::layout::Page;

pub async fn show(request: StaffRequest) -> Result<Page> {
    let checks = request.teacher()?.diagnose().await;
    let rows = html! { @for check in &checks { tr {
        td { (check.name) }
        td { @match (check.ok, check.required) {
            (true, _) => span.pass { "✓ Works" },
            (false, true) => span.fail { "✗ Broken" },
            (false, false) => span.neither { "○ Missing" },
        } }
        td.text { (printable(&for_pages(&check.detail))) }
    } } };
    let body = html! {
        h2 { "The queue" }
        (queue::live(&request).await?)
        h2 { "What it can grade" }
        (wide_table(&["Check", "State", "Detail"], rows))
        h2 { "Backup" }
        p.prose { "One file with every class, problem, program and mark. Keep it on another machine, and as safe as a gradebook." }
        (button(&links::to("/machine"), "backup", "Download a backup", html! {}))
    };
    request.page("This machine", body).await
}

pub async fn backup(request: StaffRequest) -> Result<Response> {
    let copy = request.teacher()?.backup().await?;
    let today = request.web.service.now().to_zoned_datetime(request.zone.clone()).date();
    Ok(attachment(&format!("snapjudge-{today}.db"), streamed(copy.reopen().map_err(disk_error)?)))
}
