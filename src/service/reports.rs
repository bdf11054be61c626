//! Gathers what a teacher's report shows.

use super::{CaseQuery, Teacher};
use crate::model::{Gradebook, Mark, ReportSubject, Result, RunId, Scope, SuiteName};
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
            ReportSubject::Class(scope) => self.class_report(&scope, None).await,
            ReportSubject::AllClasses(suite) => {
                self.class_report(&Scope::Suite(suite.clone()), Some(suite)).await
            }
        }
    }

    /// With `in_all_classes`, it is about that suite wherever it is set.
    async fn class_report(&self, scope: &Scope, in_all_classes: Option<SuiteName>) -> Result<String> {
        let (assignments, _) = self.service.assignments_covered(scope, in_all_classes.is_some()).await?;
        let (mut books, mut runs) = (Vec::new(), Vec::new());
        for assignment in &assignments {
            let ledger =
                self.service.ledger(&mut self.service.store.snapshot().await?, assignment, None).await?;
            let mut book =
                Gradebook { marks: ledger.marks(), assignment: ledger.assignment, notes: Vec::new() };
            if let Some(suite) = &in_all_classes {
                book = book.of_part(suite);
            }
            for run in book.marks.iter().flat_map(Mark::main_runs) {
                let mut graded = self.run_with_cases(run).await?;
                // The page counts only failures.
                graded.cases.retain(|case| !case.verdict.passed());
                graded.cases.shrink_to_fit();
                runs.push(graded);
            }
            books.push(book);
        }
        let about =
            in_all_classes.map_or(assignments[0].name.to_string(), |suite| format!("{suite} in all classes"));
        blocking(move |_| Ok(class_page(&about, &books, &runs))).await
    }

    async fn run_with_cases(&self, id: RunId) -> Result<RunWithCases> {
        Ok(RunWithCases { run: self.run(id).await?, cases: self.run_cases(CaseQuery::all(id)).await? })
    }
}
