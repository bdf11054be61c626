//! Takes in a submission, and grades one.

use super::{Judge, blocking};
use crate::model::text::{duration, list, quote, shorten};
use crate::model::*;
use crate::runner::languages;
use crate::scoring::{bind_sheet, carry_over, mark_sheet, score};
use crate::store::{Cover, StoredWork};

impl Judge {
    pub async fn submit(&self, caller: &Caller, submission: NewSubmission) -> Result<Receipt> {
        let arrived = jiff::Timestamp::now();
        let assignment = match &caller.student {
            Some(student) => {
                let assignment = self.assignment_for(student, &submission.scope).await?;
                self.vet_own_work(student, &submission, &assignment)?;
                assignment
            }
            None => self.assignment(&submission.scope).await?,
        };
        let NewSubmission { author, handed_in, late, modified, work, hunt, .. } = submission;
        let roster = self.store.roster(&assignment.name).await?;
        let member = roster.find(&author);
        let cover = Cover {
            student: roster.id_for(&author)?,
            name: author.name.clone().filter(|_| member.is_none_or(|member| member.name.is_none())),
            digest: digest(&work, self.limits)?,
            assignment,
            handed_in,
            late,
            modified,
            arrived,
            hunt: hunt && matches!(work, Work::Program(_)),
        };
        let (work, note) = match work {
            Work::Program(program) => (StoredWork::Program(program), None),
            Work::Sheet(sheet) => self.read_sheet(sheet, &cover).await?,
        };
        let turn = if caller.student.is_some() { Some(self.admitting.lock().await) } else { None };
        if turn.is_some() {
            self.admit(&cover).await?;
        }
        let (run, unchanged) = self.store.submit(cover.clone(), work, note).await?;
        drop(turn);
        self.queued.notify_one();
        let notes = self.caveats(&cover, run.submission).await?;
        Ok(Receipt {
            run: self.run_for(caller, run).await?,
            unchanged,
            off_roster: roster.shuts_out(&author),
            notes,
        })
    }

    pub async fn report_unreadable(&self, scope: &Scope, author: Author, cause: &str) -> Result<bool> {
        let assignment = self.assignment(scope).await?;
        let roster = self.store.roster(&assignment.name).await?;
        let (student, name) =
            (roster.id_for(&author)?, author.name.clone().filter(|_| roster.find(&author).is_none()));
        self.store.report_unreadable(assignment, student, name, shorten(cause, NAME_BYTES).into()).await
    }

    /// What was handed in for a run.
    pub async fn source(&self, run: &Run) -> Result<SourceFile> {
        let submission = run
            .submission
            .ok_or_else(|| Error::NotFound(format!("run {} is an upload, so it has no source", run.id)))?;
        Ok(match self.store.work(submission).await? {
            StoredWork::Program(program) => program,
            StoredWork::Sheet(_, answers) => {
                let lines: String =
                    answers.iter().map(|answer| format!("{}\n", answer.given.trim())).collect();
                SourceFile { file_name: "answers.txt".into(), source: lines.into() }
            }
        })
    }

    async fn read_sheet(&self, sheet: Sheet, cover: &Cover) -> Result<(StoredWork, Option<String>)> {
        let Assignment { suite, suite_version, .. } = &cover.assignment;
        // The same sheet after the suite was mended still answers the inputs that it was written for.
        if let Some((twin, _)) = self.store.twin(cover).await?
            && let StoredWork::Sheet(written_for, answers) = self.store.work(twin).await?
            && !self.answers_on(suite, written_for, &answers, *suite_version).await?.is_empty()
        {
            return Ok((StoredWork::Sheet(written_for, answers), None));
        }
        let loaded = self.load_suite(suite, *suite_version).await?;
        let bound = blocking(move |_| bind_sheet(sheet, &loaded.cases)).await?;
        Ok((StoredWork::Sheet(*suite_version, bound.answers), bound.note))
    }

    /// Why a submission may not count in full.
    async fn caveats(&self, cover: &Cover, submission: Option<SubmissionId>) -> Result<Vec<String>> {
        let book = self.store.book(&cover.assignment, Some(&cover.student)).await?;
        let (record, rules) = (book.ledger.record(&cover.student), &book.assignment.rules);
        let standing = record.standing();
        let Some(place) = standing.iter().position(|attempt| Some(attempt.submission) == submission) else {
            return Ok(vec!["this submission was set aside, so it does not count".into()]);
        };
        let late = record.lateness(standing[place], rules).map(|seconds| match seconds {
            0 => "it is late".into(),
            _ => format!("it is {} late", duration(seconds)),
        });
        let cap = rules.attempts.filter(|&cap| place as i64 >= cap);
        let over = cap
            .map(|cap| format!("it is attempt {}, over the limit of {cap}, so it does not count", place + 1));
        Ok(late.into_iter().chain(over).collect())
    }

    /// A sheet's answers, numbered for `version`.
    async fn answers_on(
        &self,
        suite: &SuiteName,
        written_for: i64,
        answers: &[SheetAnswer],
        version: i64,
    ) -> Result<Vec<SheetAnswer>> {
        if written_for == version {
            return Ok(answers.into());
        }
        let (old, new) = (self.load_suite(suite, written_for).await?, self.load_suite(suite, version).await?);
        Ok(carry_over(answers, &old.digests().await?, &new.digests().await?))
    }

    /// The caller holds one of the judge's cores. Any failure is a judge error, never a mark.
    pub(super) async fn grade(
        &self,
        submission: SubmissionId,
        suite: &SuiteName,
        version: i64,
        hunt: bool,
    ) -> Grading {
        let graded = async {
            let loaded = self.load_suite(suite, version).await?;
            match self.store.work(submission).await? {
                StoredWork::Program(program) => self.grade_program(&program, &loaded, hunt).await,
                StoredWork::Sheet(written_for, answers) => {
                    let answers = self.answers_on(suite, written_for, &answers, version).await?;
                    let unanswered = loaded.cases.len() - answers.len();
                    let message = (unanswered > 0).then(|| {
                        let cases = text::count(unanswered, "case");
                        format!("the sheet was written for version {written_for}, so it is not scored on {cases} changed or added since")
                    });
                    let suite = loaded.clone();
                    let grading =
                        blocking(move |_| Ok(score(&suite.suite.groups, mark_sheet(&answers, &suite.cases))))
                            .await?;
                    let hint = super::feedback::diagnosis(&grading, &loaded, None)
                        .await
                        .ok()
                        .flatten()
                        .map(|found| found.hint);
                    Ok(Grading { message, hint, ..grading })
                }
            }
        };
        graded.await.unwrap_or_else(Grading::judge_error)
    }
}

/// The same for the same work. Refuses a program in no known language.
fn digest(work: &Work, limits: Limits) -> Result<[u8; 32]> {
    let mut hasher = blake3::Hasher::new();
    match work {
        Work::Program(SourceFile { file_name, source }) => {
            limits.check(Limit::SourceBytes, source.len(), "the source file")?;
            let language =
                languages::of_file(file_name).filter(|_| file_name.len() <= NAME_BYTES).ok_or_else(|| {
                    let known = list(
                        languages::ALL.iter().map(|language| format!(".{}", language.extensions[0])),
                        "or",
                    );
                    Error::invalid(
                        "program.file_name",
                        format!("expected a file name that ends in {known}, found {}", quote(file_name)),
                    )
                })?;
            hasher.update(language.id.0.as_bytes()).update(b"\0").update(source)
        }
        Work::Sheet(Sheet::InOrder(words)) => hasher.update(serde_json::json!(words).to_string().as_bytes()),
        Work::Sheet(Sheet::ByName(answers)) => {
            hasher.update(serde_json::json!(answers).to_string().as_bytes())
        }
    };
    Ok(hasher.finalize().into())
}
