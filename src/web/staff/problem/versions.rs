//! Moves a problem's assignments to its newest version, after showing which marks that would change.

use maud::{Markup, html};

use crate::model::text::{count, printable};
use crate::model::{Assignment, Note, Regrade, Regraded, Result, Scope, Suite, SuiteName};
use crate::report::sentence;
use crate::web::staff::background::TaskProgress;
use crate::web::staff::confirming::changed_meanwhile;
use crate::web::staff::fields::button;
use crate::web::staff::form::Form;
use crate::web::staff::moves::moves_table;
use crate::web::staff::staff_request::{Reply, StaffRequest, note_list};
use crate::web::staff::{links, regrading};

/// The assignments that have the problem, each with the version that it uses.
async fn users(request: &StaffRequest, suite: &Suite) -> Result<Vec<(Assignment, i64)>> {
    let with_version = |assignment: Assignment| {
        let version = assignment.find_part(&suite.name)?.version;
        Some((assignment, version))
    };
    let all = request.staff.assignments(false, "", i64::MAX).await?.into_iter();
    Ok(all
        .filter(|assignment| request.staff.teaches(assignment.class.as_ref()))
        .filter_map(with_version)
        .collect())
}

async fn outdated(request: &StaffRequest, suite: &Suite) -> Result<Vec<(Assignment, i64)>> {
    Ok(users(request, suite).await?.into_iter().filter(|(_, version)| *version < suite.version).collect())
}

fn listed(assignments: &[(Assignment, i64)], newest: i64) -> Markup {
    html! { ul { @for (assignment, version) in assignments { li {
        a href=(links::grid(&assignment.name)) { (assignment.name) }
        @if *version < newest { " " span.late { "uses version " (version) } }
    } } } }
}

/// The part of a problem's page that says where it is set.
pub async fn section(request: &StaffRequest, suite: &Suite) -> Result<Markup> {
    let users = users(request, suite).await?;
    Ok(html! { @if !users.is_empty() {
        h2 { "Assignments" }
        (listed(&users, suite.version))
        (offer_to_move(request, suite).await?)
    } })
}

/// It is empty unless an assignment is on an earlier version.
pub async fn offer_to_move(request: &StaffRequest, suite: &Suite) -> Result<Markup> {
    Ok(html! { @if !outdated(request, suite).await?.is_empty() { div.notice.warning {
        p { "Students get your latest changes only when their assignment moves to version " (suite.version) "." }
        (button(&links::suite(&suite.name), "move", "See which marks would change", html! {}))
    } } })
}

/// A warning for an assignment's pages, if any of its problems has a newer version.
pub async fn warning(request: &StaffRequest, assignment: &Assignment) -> Result<Markup> {
    let Ok(teacher) = request.teacher() else { return Ok(html! {}) };
    let mut behind = Vec::new();
    for part in &assignment.parts {
        let newest = teacher.suite(&part.suite, None).await?.version;
        if part.version < newest {
            behind.push((part, newest, teacher.problem_title(&part.suite).await?));
        }
    }
    Ok(html! { @for (part, newest, title) in behind { p.notice.warning {
        "This assignment uses version " (part.version) " of " a href=(links::suite(&part.suite)) { (printable(&title)) }
        ", but the newest is version " (newest) ". Regrade the assignment to move it to that version."
    } } })
}

async fn regrade(
    request: &StaffRequest,
    name: &SuiteName,
    dry_run: bool,
    counter: &TaskProgress,
) -> Result<Regraded> {
    let scope = Scope::Suite(name.clone());
    let wanted = Regrade {
        scope,
        all_classes: true,
        part: None,
        student: None,
        dry_run,
        force: false,
        began_after: None,
    };
    regrading::run(request, wanted, counter).await
}

async fn offer(
    request: &StaffRequest,
    suite: &Suite,
    notice: Markup,
    counter: &TaskProgress,
) -> Result<Reply> {
    let outdated = outdated(request, suite).await?;
    let Regraded { progress, moves, notes, .. } = regrade(request, &suite.name, true, counter).await?;
    let here = links::suite(&suite.name);
    let agreed = Form::default().with("do", "move").with("stakes", suite.version);
    let body = html! {
        (notice)
        (listed(&outdated, suite.version))
        p.prose {
            @if progress.total == 0 { "Nothing needs to be graded again, so no mark would change." }
            @else { "Moving regrades " (count(progress.total, "submission")) ", and " (count(moves.len(), "mark")) " would change. Earlier results stay in the history." }
        }
        (note_list(&notes))
        (moves_table(&Vec::from_iter(&moves)))
        (agreed.again(&here.to_string(), html! {
            button.primary name="sure" value="on" { "Move and regrade" }
            a.button href=(here) { "Not now" }
        }))
        @if outdated.len() > 1 { p.aside { "To move only one assignment, open it and choose Regrade." } }
    };
    Ok(Reply::Page(request.page(&format!("Move the assignments to version {}?", suite.version), body).await?))
}

/// Leads to the problem's page, or first to the offer to move its assignments if they are on an earlier version.
pub async fn after_saving(
    request: &StaffRequest,
    name: &SuiteName,
    what: &str,
    notes: &[Note],
    counter: &TaskProgress,
) -> Result<Reply> {
    let suite = request.teacher()?.suite(name, None).await?;
    if outdated(request, &suite).await?.is_empty() {
        return request.done(links::suite(name), what, notes);
    }
    let notice = html! { div #done.notice role="status" { p { (sentence(what)) } (note_list(notes)) } };
    offer(request, &suite, notice, counter).await
}

pub async fn move_assignments(
    request: &StaffRequest,
    suite: &Suite,
    form: &Form,
    counter: &TaskProgress,
) -> Result<Reply> {
    if !form.is_on("sure") {
        return offer(request, suite, html! {}, counter).await;
    }
    if form.text("stakes") != suite.version.to_string() {
        return offer(request, suite, changed_meanwhile(), counter).await;
    }
    let is_published =
        outdated(request, suite).await?.iter().any(|(assignment, _)| assignment.published.is_some());
    let Regraded { progress, moves, mut notes, .. } = regrade(request, &suite.name, false, counter).await?;
    notes.extend(
        (is_published && !moves.is_empty())
            .then_some("students see the published marks until you publish again"),
    );
    let regraded = count(progress.total, "submission");
    let what = format!(
        "The assignments now use version {}. Regraded {regraded}, and {} changed",
        suite.version,
        count(moves.len(), "mark")
    );
    request.done(links::suite(&suite.name), &what, &notes)
}
