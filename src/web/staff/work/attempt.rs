//! One attempt: its result, what changed since the one before, its source with comments, and its cases.

use maud::{Markup, html};

use super::source;
use crate::model::text::printable;
use crate::model::{Comment, Result, RunId, SourceFile, Sources, Stage, Verdict};
use crate::report::{self, ShownRun, time};
use crate::web::staff::fields::{button, hidden};
use crate::web::staff::form::Form;
use crate::web::staff::history::{case_in_full, case_link, graded_by};
use crate::web::staff::links::Address;
use crate::web::staff::staff_request::StaffRequest;

/// `here` is the address of this attempt's page.
pub async fn render(
    request: &StaffRequest,
    run: RunId,
    earlier: Option<RunId>,
    here: &Address,
    sent: &Form,
) -> Result<Markup> {
    let ShownRun { run, cases, source, comments } = request.staff.shown_run(run).await?;
    let has_run = run.verdict != Some(Verdict::CompileError);
    let first_failure =
        cases.iter().find(|case| has_run && !case.verdict.passed() && case.verdict != Verdict::Skipped);
    let commenting = Commenting { request, run: run.id, comments: &comments, here, form: sent.of("comment") };
    Ok(html! {
        div #outcome data-region data-live[!run.has_reached(Stage::Explained)] { (report::outcome(&run, html! {})) }
        (graded_by(&run))
        @if let Some((earlier, source)) = earlier.zip(source.as_ref()) {
            details #changes open {
                summary { "What changed since the attempt before" }
                (source::changes(&request.staff.source(earlier).await?, source))
            }
        }
        @for file in source.iter().flat_map(Sources::files) {
            h3 { (printable(&file.file_name)) " " span.aside { "Choose a line's number to comment on it" } }
            (commenting.listing(file).await?)
        }
        (commenting.on_the_whole())
        @if let Some(case) = first_failure {
            h3 { "The first case that failed: " (printable(&case.name)) }
            (case_in_full(request, run.id, case).await?)
        }
        @if has_run && !cases.is_empty() { (report::case_table(&run, &cases, case_link)) }
    })
}

/// The comments on one attempt, and the form for another.
struct Commenting<'a> {
    request: &'a StaffRequest,
    run: RunId,
    comments: &'a [Comment],
    here: &'a Address,
    form: Form,
}

impl Commenting<'_> {
    /// The file and the line that a comment is being written on.
    fn place(&self) -> Option<(&str, i64)> {
        let from = if self.form.fault.is_some() { &self.form } else { &self.request.asked };
        Some((from.text("file"), from.text("line").parse().ok()?))
    }

    async fn listing(&self, file: &SourceFile) -> Result<Markup> {
        let highlighted = source::HighlightedFile::of(file, &self.request.languages).await?;
        let name = file.file_name.as_str();
        let number = |line: i64| {
            let address = self.here.clone().with("file", name).with("line", line).at("comment");
            html! { a href=(address) aria-label={ "Comment on line " (line) } { (line) } }
        };
        let under = |line: i64| {
            let own = self
                .comments
                .iter()
                .filter(|comment| comment.line == Some(line) && comment.file.as_deref() == Some(name));
            let own = Vec::from_iter(own);
            let is_chosen = self.place() == Some((name, line));
            (is_chosen || !own.is_empty()).then(|| html! {
                @for comment in own { (self.written(comment)) }
                @if is_chosen { (self.writing(&format!("Comment on line {line}"), html! { (hidden("file", name)) (hidden("line", line)) })) }
            })
        };
        Ok(highlighted.listing(number, under))
    }

    fn on_the_whole(&self) -> Markup {
        html! {
            @for comment in self.comments.iter().filter(|comment| comment.line.is_none()) { (self.written(comment)) }
            @if self.place().is_none() { (self.writing("Comment on the whole attempt", html! {})) }
        }
    }

    fn written(&self, comment: &Comment) -> Markup {
        html! { div.comment id={ "comment-" (comment.id) } {
            div.title {
                p.aside { (printable(comment.label.as_ref().unwrap_or(&comment.by))) ", " (time(comment.created)) }
                (button(self.here, "remove-comment", "Remove", hidden("comment", comment.id)))
            }
            p { (report::typed_text(&comment.text)) }
        } }
    }

    fn writing(&self, label: &str, place: Markup) -> Markup {
        html! { div #comment { (self.form.post(self.here, html! {
            (hidden("run", self.run))
            (place)
            (self.form.field("text", label).help("The student sees it, but in an exam not until you publish").lines(2))
            div.actions { button { "Add the comment" } @if self.place().is_some() { a href=(self.here) { "Cancel" } } }
        })) } }
    }
}
