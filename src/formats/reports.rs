//! The files that students' reports are saved as.

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};

use super::files::safe_names;
use crate::model::{Report, Result, StudentId, StudentReports};

/// One student's report, with a name that any file system accepts and no classmate's report has.
pub struct ReportFile {
    pub student: StudentId,
    pub file_name: String,
    pub report: Report,
}

/// A report whose file cannot be named after its student's id gets a note that says so.
pub fn report_files(reports: StudentReports) -> BoxStream<'static, Result<ReportFile>> {
    let names = safe_names(&Vec::from_iter(reports.students.iter().map(StudentId::as_str)));
    let named = |((student, name), report): ((StudentId, String), Result<Report>)| {
        let mut report = report?;
        let file_name = format!("{name}.html");
        if name != student.as_str() {
            report.notes.push(format!("the page for {student} is {file_name}"));
        }
        Ok(ReportFile { student, file_name, report })
    };
    stream::iter(reports.students.into_iter().zip(names)).zip(reports.pages).map(named).boxed()
}
