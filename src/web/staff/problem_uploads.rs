//! Stores what the forms on the Problems page send: a whole problem, or tests for a built-in one.

use super::background::TaskProgress;
use super::form::{Form, blame};
use super::problem_settings;
use super::staff_request::StaffRequest;
use crate::formats::problems::{self, ProblemInbox, ProblemOutbox};
use crate::formats::suites::{Item, Items, Source};
use crate::model::text::count;
use crate::model::{
    AddedProblem, Choices, Error, KeptSetting, MIB, NewCase, Notes, ProblemOptions, Replacing, Result, Run,
    Settings, SuiteName, SuitePlan,
};
use crate::service::Upload;
use crate::tasks::blocking;

/// Cases are solved and stored in batches. A batch ends when it reaches either of these sizes.
const BATCH_CASES: usize = 1024;
const BATCH_BYTES: usize = 8 * MIB;
/// How many of the cases that failed are named.
const FAILURES_NAMED: usize = 20;

/// The problem's name, what was done, and any notes.
pub type AddedSummary = (SuiteName, String, Notes);

pub fn chosen_name(form: &Form) -> Result<SuiteName> {
    form.whole()?.uploads.required("files")?;
    let name = form.words("name").or(form.uploads.own_name("files"));
    SuiteName::new(name.ok_or_else(|| Error::invalid("name", "give it a name"))?).map_err(blame("name"))
}

fn settings_to_reset(form: &Form) -> Result<Vec<KeptSetting>> {
    Ok(Vec::from_iter(form.optional("reset", KeptSetting::parse)?))
}

pub async fn add_fresh(request: &StaffRequest, form: &Form) -> Result<AddedSummary> {
    let name = form.required("name", SuiteName::new)?;
    let from = form.required("from", SuiteName::new)?;
    let suite = request
        .teacher()?
        .create_suite(name, from, Settings::default(), &form.request_id())
        .await
        .map_err(blame("name"))?;
    Ok((suite.name, format!("Made {}", count(suite.cases, "new test")), Notes::new()))
}

pub async fn add_problem(request: &StaffRequest, form: &Form) -> Result<AddedSummary> {
    let teacher = request.teacher()?;
    let limits = request.limits();
    let uploads = form.uploads.clone();
    let name = chosen_name(form)?;
    let choices = problem_settings::read(form)?;
    let reset = settings_to_reset(form)?;
    let replacing =
        if form.text("replace") == name.as_str() { Replacing::Anything } else { Replacing::Nothing };
    let upload = teacher.open_problem(&name, replacing).await.map_err(blame("name"))?;
    let mut staging = teacher.staging();
    let languages = request.languages.clone();
    let read = blocking(move |_| {
        let source = uploads.name("files").unwrap_or_default();
        let [solution, generator] = ["solution", "generator"].map(|field| uploads.path(field));
        let mut files = ProblemOutbox::open(
            &uploads.required("files")?,
            solution.as_deref(),
            generator.as_deref(),
            limits,
        )?;
        let mut inbox = ProblemInbox::new(&source, &staging.scratch, limits, languages)?;
        files.try_for_each(|piece| inbox.add(piece?))?;
        let options = ProblemOptions::new(name, source, files.is_archive, choices)?;
        Ok((problems::read(inbox, options, reset, &mut staging)?, staging))
    });
    let (new, staging) = read.await.map_err(blame("files"))?;
    let added: AddedProblem = upload.add(new, staging).await.map_err(blame("files"))?;
    let what = added.in_words();
    Ok((added.problem.suite.name, what, added.notes))
}

pub async fn add_suite(request: &StaffRequest, form: &Form, counter: &TaskProgress) -> Result<AddedSummary> {
    let Choices { points, settings, .. } = problem_settings::read(form)?;
    let chosen = SuitePlan { name: chosen_name(form)?, points, settings };
    let path = form.uploads.required("files")?;
    let limits = request.limits();
    let source = blocking(move |_| Source::open(&path, limits)).await.map_err(blame("files"))?;
    let suite = source.request(chosen, settings_to_reset(form)?).map_err(blame("files"))?;
    let name = suite.name.clone();
    let mut notes = Notes::new();
    let total = source.total.unwrap_or(0) as i64;
    let mut upload = request
        .teacher()?
        .open_upload("", form.uploads.name("files"), Some(suite))
        .await
        .map_err(blame("name"))?;
    let (run, failures) =
        match judge_all(&mut upload, source.items, form, &mut notes, |sent| counter.set(sent, total)).await {
            Ok(judged) => judged,
            Err(error) => {
                upload.interrupt().await;
                return Err(blame("files")(error));
            }
        };
    match (run.suite_version, run.message.unwrap_or_default()) {
        (Some(_), what) => Ok((name, what, notes)),
        (None, why_not) => Err(Error::invalid("files", [vec![why_not], failures].concat().join("\n"))),
    }
}

/// Also gives a line for each of the first cases that failed.
async fn judge_all(
    upload: &mut Upload,
    mut items: Items,
    form: &Form,
    notes: &mut Notes,
    tell: impl Fn(i64),
) -> Result<(Run, Vec<String>)> {
    let mut sent = 0;
    let mut failures = Vec::new();
    loop {
        let (mut cases, more_notes);
        (cases, more_notes, items) =
            blocking(move |_| next_batch(&mut items).map(|(cases, notes)| (cases, notes, items))).await?;
        notes.extend(more_notes);
        if cases.is_empty() {
            return Ok((upload.close(sent).await?, failures));
        }
        for NewCase { source, unreadable, .. } in &mut cases {
            unreadable.iter_mut().chain([source]).for_each(|text| *text = form.uploads.unprefixed(text));
        }
        let results = upload.judge(sent + 1, cases).await?.await?;
        sent += results.len() as i64;
        let failed =
            results.into_iter().filter(|case| !case.verdict.passed()).take(FAILURES_NAMED - failures.len());
        failures.extend(failed.map(|case| {
            format!("test {}: {}", case.name, case.message.unwrap_or(case.verdict.title().into()))
        }));
        tell(sent);
    }
}

fn next_batch(items: &mut Items) -> Result<(Vec<NewCase>, Notes)> {
    let mut cases = Vec::new();
    let mut notes = Notes::new();
    let mut bytes = 0;
    while cases.len() < BATCH_CASES
        && bytes < BATCH_BYTES
        && let Some(item) = items.next()
    {
        match item? {
            Item::Case(case) => {
                bytes += case.input.len();
                cases.push(case);
            }
            Item::Note(note) => notes.push(note),
            Item::Pause => {}
        }
    }
    Ok((cases, notes))
}
