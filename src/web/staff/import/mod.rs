//! Takes in a class's download or one student's files: first as a dry run that shows what will happen, and then for real.

mod preview;

use axum::extract::Request;

use super::files;
use super::form::{Form, blame};
use super::links;
use super::people::name_and_id;
use super::same_person::{self, Confirmed};
use super::staff_request::{Reply, StaffRequest, refused};
use crate::formats::hand_ins::{
    CaseNames, HandInSummary, ParsedWork, PartContents, Parts, UnattributedFiles, needs_case_names,
};
use crate::model::text::count;
use crate::model::{
    Assignment, Author, HandIn, HandInOutcome, HandInReceipt, Import, Notes, Rematched, Result, Scope,
    SourceFile, StudentId, SuiteName,
};
use crate::service::CaseQuery;
use crate::tasks::blocking;

/// This prefix and an author's id name the field in which the teacher says whose that author's work is.
const WHOSE: &str = "whose:";

/// The choice that grades it for nobody. No student's id has a control character.
const LEFT_OUT: &str = "\u{7F}";

/// The choice that brings back what was left out of an earlier import.
const INCLUDED: &str = "\u{7F}included";

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    request.teacher()?;
    let assignment = request.assignment().await?;
    let form = Form::read(&request, incoming).await?.with("do", "import");
    request.run_in_background("Reading the files", |request, _| async move {
        match take_in(&request, &assignment, &form).await {
            Ok(reply) => Ok(reply),
            Err(error) => refused(files::page(&request, &form.refusing(error)?).await),
        }
    })
}

/// Parses the uploaded files, and also returns any notes about them.
async fn read(request: &StaffRequest, assignment: &Assignment, form: &Form) -> Result<(ParsedWork, Notes)> {
    let teacher = request.teacher()?;
    let limits = request.limits();
    let path = form.whole()?.uploads.required("files")?;
    let student = form.optional("student", StudentId::new)?;
    let chosen = form.optional("part", SuiteName::new)?;
    let mut parts = Vec::new();
    for part in &assignment.parts {
        let run = teacher.suite(&part.suite, Some(part.version)).await?.run;
        let cases = if needs_case_names(&path, limits) {
            teacher.run_cases(CaseQuery::all(run)).await?
        } else {
            Vec::new()
        };
        let case_names = CaseNames::new(cases.into_iter().map(|case| case.name).collect());
        let scope = Scope::Assignment(assignment.name.clone());
        let starter = teacher.starter(&scope, Some(&part.suite)).await?;
        parts.push((part.suite.clone(), PartContents { case_names, starter }));
    }
    let uploads = form.uploads.clone();
    let zone = form.zone(&request.zone);
    let languages = request.languages.clone();
    let read = blocking(move |_| {
        let mut notes = Notes::new();
        let mut parsed = ParsedWork::of(
            &path,
            student,
            &Parts::new(parts, chosen),
            &zone,
            limits,
            &languages,
            &mut |note| notes.push(note),
        )?;
        parsed
            .messages()
            .chain(notes.iter_mut().map(|note| &mut note.text))
            .for_each(|text| *text = uploads.unprefixed(text));
        Ok((parsed, notes))
    });
    read.await.map_err(blame("files"))
}

/// One hand-in, and what becomes of it.
#[derive(Clone)]
struct ImportRow {
    author: Author,
    sent: HandInSummary,
    ungraded_files: Vec<SourceFile>,
    /// The same files were left out of an earlier import.
    was_left_out: bool,
    /// `None` if it is left out.
    receipt: Option<HandInReceipt>,
}

impl ImportRow {
    /// The teacher should say whose it is.
    fn is_in_doubt(&self) -> bool {
        self.receipt.as_ref().is_none_or(|receipt| !receipt.is_in_order() || !receipt.notes.is_empty())
    }
}

async fn take_in(request: &StaffRequest, assignment: &Assignment, form: &Form) -> Result<Reply> {
    let (parsed, mut notes) = read(request, assignment, form).await?;
    let dry_run = !form.is_on("sure");
    let import = parsed.import(request.scope()?, dry_run);
    let ParsedWork { hand_ins, sent, unattributed, is_class, .. } = parsed;
    let choice = |author: &Author| form.text(&format!("{WHOSE}{}", author.id));
    let teacher = request.teacher()?;
    let were_left_out = teacher.were_left_out(&assignment.name, &hand_ins).await?;
    let mut included = Vec::new();
    let mut left_out = Vec::new();
    for ((hand_in, sent), was_left_out) in hand_ins.into_iter().zip(sent).zip(were_left_out) {
        let chosen = choice(&hand_in.author);
        let author = hand_in.author.clone();
        let was_left_out = was_left_out && is_class;
        let ungraded_files = hand_in.ungraded_files.clone();
        let row = ImportRow { author, sent, ungraded_files, was_left_out, receipt: None };
        if chosen == LEFT_OUT || (chosen.is_empty() && was_left_out) {
            left_out.push((hand_in, row));
        } else {
            included.push((hand_in, row));
        }
    }
    let (hand_ins, rows): (Vec<HandIn>, Vec<ImportRow>) = included.into_iter().unzip();
    let (left_out, left_out_rows): (Vec<HandIn>, Vec<ImportRow>) = left_out.into_iter().unzip();
    let manual_matches = rows.iter().filter_map(|ImportRow { author, .. }| {
        Some(Rematched { from: author.id.clone(), to: StudentId::new(choice(author)).ok()? })
    });
    let handed_in = form.past_time("handed_in", request)?.map(|when| when.first);
    let import = Import { handed_in, manual_matches: manual_matches.collect(), ..import };
    let arrived = request.web.service.now();
    let send =
        |same_person| teacher.import_all(Import { same_person, ..import.clone() }, hand_ins.clone(), arrived);
    let answer =
        same_person::ask_if_needed(request, form, links::grid(&assignment.name).on("/files"), send).await;
    let imported = match answer.map_err(blame("files"))? {
        Confirmed::Done(imported) => imported,
        Confirmed::Asking(question) => return Ok(question),
    };
    notes.extend(imported.notes);

    let with_receipts = ParsedWork::with_receipts(rows, imported.receipts).into_iter();
    let mut rows =
        Vec::from_iter(with_receipts.map(|(row, receipt)| ImportRow { receipt: Some(receipt), ..row }));
    rows.extend(left_out_rows);
    if dry_run {
        return preview::page(request, assignment, form, rows, &unattributed, &notes).await;
    }
    if is_class {
        teacher.leave_out(assignment.name.clone(), &left_out).await?;
    }
    form.release(request);
    let then = match &rows[..] {
        [ImportRow { receipt: Some(first), .. }, ..]
            if !is_class && matches!(first.outcome, HandInOutcome::Taken { .. }) =>
        {
            links::work(&assignment.name, &first.student)
        }
        _ => links::grid(&assignment.name),
    };
    let (what, left) = summary(&rows, &unattributed);
    request.done(then, &what, &left)
}

/// Also gives a note for each hand-in that still needs attention.
fn summary(rows: &[ImportRow], unattributed: &[UnattributedFiles]) -> (String, Notes) {
    let mut new = 0;
    let mut repeated = 0;
    let mut left = Notes::from_iter(
        unattributed.iter().map(|UnattributedFiles { label, cause, .. }| format!("{label}: {cause}")),
    );
    for ImportRow { sent, receipt, .. } in rows {
        match receipt.as_ref().map(|receipt| &receipt.outcome) {
            Some(HandInOutcome::Taken { unchanged: true, .. }) => repeated += 1,
            Some(HandInOutcome::Taken { .. }) => new += 1,
            Some(HandInOutcome::Unreadable { cause, .. }) => {
                left.push(cause.reworded(|text| format!("{}: {text}", sent.label)))
            }
            None => left.push(format!("{}: you left it out", sent.label)),
        }
        left.extend(receipt.iter().filter(|receipt| receipt.off_roster).map(|receipt| {
            format!("not on the class list: {}", name_and_id(&receipt.student, receipt.name.as_deref()))
        }));
    }
    let repeated =
        if repeated > 0 { format!("; {repeated} had been imported before") } else { String::new() };
    (format!("Imported {}{repeated}", count(new, "submission")), left)
}
