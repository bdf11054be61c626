//! Gathers what a teacher's report shows.

use super::{CaseQuery, Teacher};
use crate::model::{GradebookQuery, ReportSubject, Result, RunId};
use crate::report::{RunWithCases, class_page, run_page};
use crate::tasks::blocking;

impl Teacher {
    /// One self-contained HTML page.
    pub async fn report(&self, subject: ReportSubject) -> Result<String> {
        match subject {
            ReportSubject::Run(id) => {
                let graded = self.run_with_cases(id).await?;
                let source = if graded.run.work().is_some() { Some(self.source(id).await?) } else { None };
                blocking(move |_| Ok(run_page(&graded, source.as_ref()))).await
            }
            ReportSubject::Class(scope) => {
                let book = self
                    .gradebook(GradebookQuery { scope, student: None, policy: None, roster: None })
                    .await?;
                let mut runs = Vec::new();
                for run in book.marks.iter().filter_map(|mark| mark.run) {
                    let mut graded = self.run_with_cases(run).await?;
                    // The page counts only failures.
                    graded.cases.retain(|case| !case.verdict.passed());
                    graded.cases.shrink_to_fit();
                    runs.push(graded);
                }
                blocking(move |_| Ok(class_page(&book, &runs))).await
            }
        }
    }

    async fn run_with_cases(&self, id: RunId) -> Result<RunWithCases> {
        Ok(RunWithCases { run: self.run(id).await?, cases: self.run_cases(CaseQuery::all(id)).await? })
    }
}
