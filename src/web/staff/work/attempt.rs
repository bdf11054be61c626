//! One attempt: its result, what changed since the one before, its source with comments, and its cases.

use maud::{Markup, html};

use super::source;
use crate::model::text::printable;
use crate::model::{Comment, CommentId, Result, RunId, SourceFile, Sources, Stage, Verdict};
use crate::report::{self, ShownRun, time};
use crate::service::signed_by;
use crate::web::replay;
use crate::web::staff::cases::{case_in_full, case_link, graded_by};
use crate::web::staff::fields::{button, hidden};
use crate::web::staff::form::Form;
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
    let shown = request.staff.shown_run(run).await?;
    let replays = html! { div.actions { (replay::buttons_for(&shown, &request.languages)) } };
    let ShownRun { run, cases, source, .. } = shown;
    // An assistant is shown the run as its student is, but should still see who wrote each comment.
    let comments = request.staff.comments(run.id).await?;
    let has_run = run.verdict != Some(Verdict::CompileError);
    let first_failure = cases.iter().find(|case| has_run && case.verdict.failed());
    let removable = request.staff.removable_comments(run.id).await?;
    let commenting =
        Commenting { request, run: run.id, comments: &comments, removable, here, form: sent.of("comment") };
    Ok(html! {
        div #outcome data-region data-live[!run.has_reached(Stage::Explained)] { (report::outcome(&run, replays)) }
        (graded_by(&run))
        @if let Some((earlier, source)) = earlier.zip(source.as_ref()) {
            details #changes open {
                summary { "What changed since the previous attempt" }
                (source::changes(&request.staff.source(earlier).await?, source))
            }
        }
        @for file in source.iter().flat_map(Sources::files) {
            h3 { (printable(&file.file_name)) " " span.aside { "Click a line number to comment on that line" } }
            (commenting.listing(file).await?)
        }
        (commenting.on_the_whole())
        @if let Some(case) = first_failure {
            h3 { "The first test that failed: " (printable(&case.name)) }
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
    removable: Vec<CommentId>,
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
                p.aside { (printable(signed_by(comment.label.as_deref(), &comment.by))) ", " (time(comment.created)) }
                @if self.removable.contains(&comment.id) { (button(self.here, "remove-comment", "Remove", hidden("comment", comment.id))) }
            }
            p { (report::typed_text(&comment.text)) }
        } }
    }

    fn writing(&self, label: &str, place: Markup) -> Markup {
        html! { div #comment { (self.form.post(self.here, html! {
            (hidden("run", self.run))
            (place)
            (self.form.field("text", label).help("The student sees it straight away, or in an exam once the marks are published").lines(2))
            div.actions { button { "Add the comment" } @if self.place().is_some() { a href=(self.here) { "Cancel" } } }
        })) } }
    }
}
