//! What a student is given to begin with, and what their program must be like to be graded at all.

use crate::grader::FileSource;
use crate::model::paths::base_of;
use crate::model::{Package, Part, Result, Scope, StarterCode, SuiteName, module_of};
use crate::service::{Service, Staff, Student};
use crate::store::Db;

impl Staff {
    /// The default is the first part.
    pub async fn starter(&self, scope: &Scope, part: Option<&SuiteName>) -> Result<StarterCode> {
        let service = self.access.to_problems_of(scope).await?;
        let assignment = self.assignment(scope).await?;
        service.starter(part.map_or(Ok(assignment.first_part()), |part| assignment.part(part))?).await
    }
}

impl Student {
    /// Like the statement, it is theirs once the assignment has opened.
    pub async fn starter(&self, scope: &Scope, part: Option<&SuiteName>) -> Result<StarterCode> {
        let (assignment, _) =
            self.assignment(&mut self.service.store.read().await?, scope, self.service.now()).await?;
        self.service.starter(part.map_or(Ok(assignment.first_part()), |part| assignment.part(part))?).await
    }
}

/// `None` for a part of the built-in problems.
pub(in crate::service) async fn package_of(db: &mut Db, part: &Part) -> Result<Option<Package>> {
    match db.find_suite(&part.suite, Some(part.version)).await? {
        Some(suite) => db.package(suite.run).await,
        None => Ok(None),
    }
}

impl Service {
    pub(in crate::service) async fn starter(&self, part: &Part) -> Result<StarterCode> {
        let package = package_of(&mut self.store.read().await?, part).await?;
        let Some(package) = package else { return Ok(StarterCode::default()) };
        let mut files = self.files.read_files(&package.starter, usize::MAX).await?;
        let languages = self.languages();
        let module = package.code_tests.as_ref().map(|tests| &tests.module);
        files.sort_by_key(|file| {
            (
                Some(&module_of(base_of(&file.file_name))) != module,
                languages.of_file(&file.file_name).is_none(),
            )
        });
        Ok(StarterCode { files, expected_files: package.expected_files() })
    }
}
