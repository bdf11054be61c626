//! Takes in a class's download or one student's files: first as a dry run that shows what will happen, and then for real.

use axum::extract::Request;
use maud::{Markup, html};
use std::collections::HashSet;

use super::fields::hidden;
use super::files::{self, import_address, part_field};
use super::form::{Form, blame};
use super::links;
use super::people::{name_and_id, name_or_id, person};
use super::same_person::{self, Confirmed};
use super::staff_request::{Reply, StaffRequest, note_list, refused};
use crate::formats::hand_ins::{
    CaseNames, HandInSummary, ParsedWork, PartContents, Parts, UnattributedFiles, needs_case_names,
};
use crate::model::encoding::decode;
use crate::model::text::{count, how_late, printable};
use crate::model::{
    Assignment, Author, GradebookQuery, HandIn, HandInOutcome, HandInReceipt, Import, Note, Notes, Rematched,
    Result, Scope, SourceFile, StudentId, SuiteName, text,
};
use crate::report::{block, sentence, wide_table};
use crate::service::CaseQuery;
use crate::tasks::blocking;
use crate::web::advice::note_sentence;

/// What the teacher has chosen for the work that came under one id is in the field of this name and that id.
const WHOSE: &str = "whose:";

/// The choice that grades it for nobody. No student's id has a control character.
const LEFT_OUT: &str = "\u{7F}";

/// The choice that brings back what was left out of an earlier import.
const INCLUDED: &str = "\u{7F}included";

/// The most of each file that the preview shows.
const SOURCE_SHOWN: usize = 8 << 10;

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

/// Also gives the notes on it.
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
        return check(request, assignment, form, rows, &unattributed, &notes).await;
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

async fn check(
    request: &StaffRequest,
    assignment: &Assignment,
    form: &Form,
    mut rows: Vec<ImportRow>,
    unattributed: &[UnattributedFiles],
    notes: &[Note],
) -> Result<Reply> {
    let is_chosen = |row: &ImportRow| form.is_on(&format!("{WHOSE}{}", row.author.id));
    let is_reconsidered = |row: &ImportRow| form.text("reconsider") == row.author.id.as_str();
    let needs_a_choice = |row: &ImportRow| row.is_in_doubt() || is_chosen(row) || is_reconsidered(row);
    rows.sort_by_key(|row| !needs_a_choice(row));
    let mut students = request.staff.gradebook(GradebookQuery::all(request.scope()?)).await?.marks;
    let with_work: HashSet<&StudentId> =
        rows.iter().flat_map(|row| &row.receipt).map(|receipt| &receipt.student).collect();
    let has_work = |student: &StudentId| with_work.contains(student);
    let absent = students.iter().filter(|mark| !has_work(&mark.student));
    let absent =
        Vec::from_iter(absent.map(|mark| name_or_id(&mark.student, mark.name.as_deref()).to_owned()));
    // Those who have nothing in the download are the likeliest owners.
    students.sort_by_cached_key(|mark| has_work(&mark.student));
    let options = |row: &ImportRow| {
        // Work under a student's own id can be nobody else's.
        let is_fixed = row
            .receipt
            .as_ref()
            .is_some_and(|receipt| !receipt.off_roster && row.author == receipt.student.clone().into());
        let roster = students
            .iter()
            .map(|mark| (mark.student.to_string(), name_and_id(&mark.student, mark.name.as_deref())));
        let usual = if row.was_left_out {
            [("", "Nobody: leave it out again"), (INCLUDED, "Include it, and match it automatically")]
        } else {
            [("", "Match it automatically"), (LEFT_OUT, "Nobody: leave it out")]
        };
        usual
            .into_iter()
            .map(|(value, words)| (value.to_owned(), words.to_owned()))
            .chain(roster.filter(move |_| !is_fixed))
    };
    let table = html! {
        @for UnattributedFiles { label, cause, .. } in unattributed { tr { td.text { (printable(label)) } td {} td.text { span.fail { "✗ " } (sentence(cause)) } td {} } }
        @for (place, row) in rows.iter().enumerate() { tr {
            td.text { (printable(&row.sent.work_label)) @if let Some(part) = &row.sent.part { " " span.badge { (part) } } }
            td.text { @if let Some(receipt) = &row.receipt { (person(&receipt.student, receipt.name.as_deref(), None)) } }
            td.text {
                @match &row.receipt {
                    Some(receipt) => (outcome(receipt)),
                    None => { span.neither { "○ Left out" } @if row.was_left_out { div.aside { "You left it out of an earlier import." } } },
                }
                @for file in &row.ungraded_files {
                    details { summary { "Show " (printable(&file.file_name)) } (block(&text::shorten(&decode(&file.source), SOURCE_SHOWN))) }
                }
            }
            td { @if needs_a_choice(row) && rows[..place].iter().all(|earlier| earlier.author.id != row.author.id) {
                @let (field, label) = (format!("{WHOSE}{}", row.author.id), format!("Whose is {}?", row.author.name.as_deref().unwrap_or(row.author.id.as_str())));
                (form.field(&field, &label).one_of(options(row)))
            } @else if row.receipt.as_ref().is_some_and(|receipt| receipt.student != row.author.id) {
                button name="reconsider" value=(row.author.id) { "Change" span.unseen { " the student for " (row.author.id) } }
            } }
        } }
    };
    let doubts = unattributed.len()
        + rows
            .iter()
            .filter(|row| row.receipt.as_ref().is_some_and(|receipt| !receipt.is_in_order()))
            .count();
    let body = html! {
        p.lead { (count(rows.len() + unattributed.len(), "submission")) ". " @if doubts > 0 { span.late { (doubts) @if doubts == 1 { " needs attention" } @else { " need attention" } } } @else { "None needs attention" } }
        p.aside { "Nothing has been saved yet. Your choices are remembered for later imports into this assignment." }
        @if rows.iter().any(|row| !row.ungraded_files.is_empty()) {
            p.prose { "If a student sent several programs, import anyway. You can then choose which one to grade on that student's page." }
        }
        (note_list(notes))
        @if !absent.is_empty() && !form.is_on("student") { p.prose { "These files have no submission from " (printable(&text::some_of(&absent))) "." } }
        div.matching { (form.post(&import_address(&assignment.name), html! {
            @for name in ["student", "handed_in", same_person::ANSWERED] { (hidden(name, form.text(name))) }
            (form.zone_note(&request.zone))
            div.prose { (part_field(assignment, form)) }
            (wide_table(&["File", "Student", "What will happen", "Your choice"], table))
            div.actions {
                button.primary name="sure" value="on" { "Import and grade" }
                @if rows.iter().any(needs_a_choice) { button { "Update the preview" } }
                a.button href=(links::grid(&assignment.name).on("/files")) { "Cancel" }
            }
        })) }
    };
    request.page(&format!("Preview the import into {}", assignment.name), body).await.map(Reply::Page)
}

fn outcome(HandInReceipt { off_roster, late_seconds, notes, outcome, .. }: &HandInReceipt) -> Markup {
    html! {
        @match outcome {
            HandInOutcome::Unreadable { cause, .. } => { span.fail { "✗ Cannot be graded" } " " (note_sentence(cause)) },
            HandInOutcome::Taken { .. } if *off_roster => span.late { "Not on the class list" },
            HandInOutcome::Taken { unchanged: true, .. } => span.neither { "○ Already imported" },
            HandInOutcome::Taken { .. } => span.pass { "✓ Will be graded" },
        }
        @if let Some(seconds) = late_seconds { " " span.late { (how_late(*seconds)) } }
        @for note in notes { div.aside { (note_sentence(note)) } }
    }
}
