//! Sets an assignment, and edits one.

use axum::extract::Request;
use jiff::tz::TimeZone;
use maud::html;
use strum::IntoEnumIterator;

use super::confirming::Question;
use super::fields::{button, hidden};
use super::form::{Form, blame};
use super::home::{Step, after_setting, steps};
use super::links::{self, Address};
use super::moves::{Preview, moved_marks, what_is_lost};
use super::problem::about::about;
use super::problem::versions;
use super::staff_request::{Reply, StaffRequest, refused};
use super::{class_choice, rule_fields, uploads};
use crate::formats::marking::read_rubric;
use crate::model::text::{list, quote};
use crate::model::{
    Advice, Assignment, AssignmentEdit, AssignmentName, Deleted, Deletion, EditedAssignment, Error, NO_TESTS,
    NewAssignment, Result, Rule, Rules, Scope, SetFor, StaffRole, SuiteName,
};
use crate::report::optional;
use crate::service::Teacher;
use crate::web::layout::Page;

/// The fields that an edit may change, each with its name in a sentence.
fn editable_fields() -> impl Iterator<Item = (&'static str, &'static str)> {
    [("name", "the name"), ("suite", "the problems")].into_iter().chain(Rule::iter().map(rule_fields::names))
}

fn filled_in(Assignment { name, parts, rules, .. }: &Assignment, zone: &TimeZone) -> Form {
    let mut form = rule_fields::filled_in(rules, zone).with("name", name);
    form.values.extend(
        parts
            .iter()
            .filter(|part| part.suite.as_str() != NO_TESTS)
            .map(|part| ("suite".into(), part.suite.to_string())),
    );
    form
}

/// All of a field's values, in a form that can be compared.
fn value_of(form: &Form, field: &str) -> String {
    let mut values = Vec::from_iter(form.all(field).map(str::trim).filter(|value| !value.is_empty()));
    values.sort_unstable();
    values.join(", ")
}

/// Notes in the form what each field was, so that an edit can tell its own changes from a colleague's.
fn based_on(mut form: Form, stored: &Form) -> Form {
    editable_fields().for_each(|(field, _)| form.set(&format!("was-{field}"), value_of(stored, field)));
    form
}

pub async fn show(request: StaffRequest) -> Result<Page> {
    request.teacher()?;
    if !request.asked.is_on("assignment") {
        return page(&request, None, &class_choice::preselected(&request).await?.with("do", "save")).await;
    }
    let assignment = request.assignment().await?;
    let stored = filled_in(&assignment, &request.zone).with("do", "save");
    page(&request, Some(&assignment), &based_on(stored.clone(), &stored)).await
}

fn address(assignment: Option<&Assignment>) -> Address {
    assignment.map_or(links::to("/assignment"), |assignment| links::grid(&assignment.name).on("/assignment"))
}

async fn page(request: &StaffRequest, assignment: Option<&Assignment>, form: &Form) -> Result<Page> {
    let teacher = request.teacher()?;
    let mut problems = Vec::new();
    for suite in teacher.suites("", i64::MAX).await? {
        let mut facts = teacher.tags(&suite.name).await?;
        let title = teacher.problem_title(&suite.name).await?;
        facts.extend((title != suite.name.as_str()).then(|| suite.name.to_string()));
        facts.push(about(&suite));
        problems.push((suite.built_in, [suite.name.to_string(), title, facts.join(", ")]));
    }
    problems.sort_by_key(|(is_built_in, [name, title, _])| {
        (!form.all("suite").any(|ticked| ticked == name), *is_built_in, title.to_lowercase())
    });
    let others = match assignment {
        Some(assignment) => teacher.set_together_with(&assignment.name).await?,
        None => Vec::new(),
    };
    let own_class = optional(assignment.and_then(|assignment| assignment.class.as_ref()));
    let all_classes =
        if others.len() == 1 { "both classes".into() } else { format!("all {} classes", others.len() + 1) };
    let here = address(assignment);
    let fields = html! {
        @for (name, value) in form.values.iter().filter(|(name, _)| name.starts_with("was-")) { (hidden(name, value)) }
        @match assignment {
            Some(_) => (form.field("name", "Name").line()),
            None => {
                (class_choice::render(request, form).await?)
                (form.field("name", "Name").help("Such as Week 3. If it is empty, the assignment is named after its class and problem").line())
            },
        }
        (form.field("suite", "Problems").help("Tick one or more. Students submit each one separately").titled(problems.into_iter().map(|(_, option)| option)))
        p.aside { "For more problems, " a href="/library" { "choose from the library" } " or " a href=(links::editor(None)) { "write an exercise" } "." }
        @if assignment.is_none() { details.more-rules open[form.is_on("rubric")] {
            summary { "Marking by hand" }
            (form.field("rubric", "Rubric").help("One criterion on each line, with its points, such as Style, 10. With a rubric, you need not tick any problem").lines(3))
        } }
        (rule_fields::render(request, form))
        div.actions {
            @if assignment.is_none() { button.primary { "Set the assignment" } }
            @else if others.is_empty() { button.primary { "Save the changes" } }
            @else {
                button.primary { "Save for " (own_class) " only" }
                button.primary name="all_classes" value="on" { "Save for " (all_classes) }
            }
        }
    };
    let body = html! {
        @match assignment {
            Some(assignment) => {
                (links::assignment_tabs(assignment, true, "/assignment"))
                (versions::warning(request, assignment).await?)
                @if !others.is_empty() { p.prose {
                    "This assignment is also set for "
                    @for other in &others { a href=(address(Some(other))) { (optional(other.class.as_ref())) } ", " }
                    "so you can save a change for " (own_class) " only or for " (all_classes) ". Only the fields that you change are saved."
                } }
            },
            None => (steps(request, Some(Step::Assignment)).await?),
        }
        (form.post(&here, fields))
        @if assignment.is_some() { h2 { "Delete" } div.actions {
            (button(&here, "delete", "Delete the assignment", html! {}))
            @if !others.is_empty() { (button(&here, "delete", format!("Delete it in {all_classes}"), hidden("all_classes", "on"))) }
        } }
    };
    request.page(assignment.map_or("Set an assignment", |assignment| assignment.name.as_str()), body).await
}

fn chosen_suites(form: &Form, has_a_rubric: bool) -> Result<Vec<SuiteName>> {
    match form.all("suite").map(SuiteName::new).collect::<Result<Vec<_>>>()? {
        suites if !suites.is_empty() => Ok(suites),
        _ if has_a_rubric => Ok(vec![SuiteName::new(NO_TESTS)?]),
        _ => Err(Error::invalid("suite", "tick at least one problem, or give the assignment a rubric")),
    }
}

/// Finds the field that one of the service's refusals is about.
fn in_its_field(error: Error) -> Error {
    match error.note().advice {
        Some(Advice::EditAssignment) => blame("name")(error),
        Some(Advice::KeepPart) => blame("suite")(error),
        _ => error,
    }
}

pub async fn save(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let teacher = request.teacher()?;
    let stored = if request.asked.is_on("assignment") { Some(request.assignment().await?) } else { None };
    let mut form = Form::read(&request, incoming).await?;
    let done = match (&stored, form.action()) {
        (Some(stored), "delete") => return delete(&request, &teacher, &stored.name, &form).await,
        (Some(stored), _) => edit(&request, &teacher, stored, &mut form).await,
        (None, _) => create(&request, &teacher, &form).await,
    };
    match done {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, stored.as_ref(), &form.refusing(in_its_field(error))?).await),
    }
}

async fn create(request: &StaffRequest, teacher: &Teacher, form: &Form) -> Result<Reply> {
    let classes = class_choice::read(form)?;
    let typed_rubric =
        uploads::table(request, &form.uploads, ("rubric", form.text("rubric")), read_rubric).await?;
    let (rubric, _) = typed_rubric.unwrap_or_default();
    let suites = chosen_suites(form, !rubric.is_empty())?;
    let typed_name = form.optional("name", AssignmentName::new)?;
    if typed_name.is_none() && !form.is_on("suite") {
        return Err(Error::invalid(
            "name",
            "give the assignment a name, since it has no problem to be named after",
        ));
    }
    if typed_name.is_none() && form.is_on("duration") {
        let cause = "give a timed test a name, since students see the name before they start, and the usual one gives away the problems";
        return Err(Error::invalid("name", cause));
    }
    // Colleagues may both want a name such as Week 3, so a teacher's begins with their class's.
    let is_whole = |name: &AssignmentName| {
        teacher.role() == StaffRole::Administrator || name.without_class(&classes[0]).is_some()
    };
    let keeps_its_name = classes.len() == 1 && typed_name.as_ref().is_some_and(is_whole);
    let usual_name = || AssignmentName::new(Vec::from_iter(suites.iter().map(SuiteName::as_str)).join("+"));
    let name = typed_name.map_or_else(usual_name, Ok)?;
    let all_fields = Vec::from_iter(editable_fields().map(|(field, _)| field));
    let rules = rule_fields::read(request, form, &all_fields)?.applied_to(&Rules::default());
    let new = NewAssignment {
        name,
        suites,
        rubric,
        teams: Vec::new(),
        rules,
        is_policy_chosen: form.is_on("policy"),
        is_feedback_chosen: form.is_on("feedback"),
        students: SetFor::Class(classes[0].clone()),
    };
    let created = match keeps_its_name {
        true => vec![teacher.create_assignment(new, &form.request_id()).await?],
        false => teacher.set_for_classes(vec![new], classes.clone(), &form.request_id()).await?,
    };
    let (what, next) = match &created[..] {
        [only] => (only.name.as_str(), links::grid(&only.name)),
        _ => ("The assignment", links::to("/")),
    };
    request.done(
        after_setting(request, next).await?,
        &format!("{what} is set for {}", list(&classes, "and")),
        &[],
    )
}

/// Takes up in `form` what a colleague has changed meanwhile, and gives the fields that are this teacher's to save.
/// Fails if both have changed one, and the form then stands ready to be sent again.
fn merge(form: &mut Form, stored: &Form) -> Result<Vec<&'static str>> {
    let mut own = Vec::new();
    let mut clashes = Vec::new();
    for (field, title) in editable_fields() {
        let was = form.text(&format!("was-{field}")).to_owned();
        let typed = value_of(form, field);
        let now = value_of(stored, field);
        if typed == was {
            form.values.retain(|(name, _)| name != field);
            form.values.extend(stored.values.iter().filter(|(name, _)| name == field).cloned());
        } else if typed != now {
            own.push(field);
            let theirs = if now.is_empty() { "nothing".into() } else { quote(&now) };
            clashes.extend((now != was).then(|| (field, format!("{title} to {theirs}"))));
        }
    }
    *form = based_on(std::mem::take(form), stored);
    match clashes.first() {
        None => Ok(own),
        Some(&(field, _)) => {
            let theirs = list(clashes.iter().map(|(_, change)| change), "and");
            Err(Error::invalid(
                field,
                format!(
                    "somebody else has just changed {theirs}, so nothing was saved; save again to replace their change with yours"
                ),
            ))
        }
    }
}

async fn edit(
    request: &StaffRequest,
    teacher: &Teacher,
    stored: &Assignment,
    form: &mut Form,
) -> Result<Reply> {
    let shown = filled_in(stored, &form.zone(&request.zone));
    let own = merge(form, &shown)?;
    let new_name = own.contains(&"name").then(|| form.required("name", AssignmentName::new)).transpose()?;
    let mut suites =
        if own.contains(&"suite") { chosen_suites(form, !stored.rubric.is_empty())? } else { Vec::new() };
    // The parts that stay keep their order, before any new one.
    suites
        .sort_by_key(|suite| stored.parts.iter().position(|part| part.suite == *suite).unwrap_or(usize::MAX));
    let edit = AssignmentEdit {
        suites,
        rules: rule_fields::read(request, form, &own)?,
        all_classes: form.is_on("all_classes"),
        seen: Some(stored.clone()),
        dry_run: true,
        ..AssignmentEdit::default()
    };
    let mut renamings = Vec::from_iter(new_name.clone().map(|name| (stored.name.clone(), name)));
    if let Some(new_name) = new_name.as_ref().filter(|_| edit.all_classes) {
        renamings.splice(..0, names_of_the_others(teacher, stored, new_name).await?);
    }
    for (_, name) in &renamings {
        if teacher.assignment(&Scope::Assignment(name.clone())).await.is_ok() {
            return Err(Error::invalid(
                "name",
                format!("the assignment {name} exists already; choose another name"),
            ));
        }
    }
    let EditedAssignment { moves, warnings, notes, .. } =
        teacher.edit_assignment(stored.name.clone(), edit.clone()).await?;
    let preview = Preview { moves: &moves, warnings: &warnings, notes: &notes };
    let title = format!("Save the changes to {}?", stored.name);
    if let Some(asking) =
        request.ask_before_moving(form, preview, &title, "Save the changes", address(Some(stored))).await?
    {
        return Ok(asking);
    }
    let mut edited =
        teacher.edit_assignment(stored.name.clone(), AssignmentEdit { dry_run: false, ..edit }).await?;
    edited.notes.extend(moved_marks(&edited.moves));
    // This assignment's own renaming comes last.
    for (name, new_name) in renamings {
        edited.assignment = teacher.rename_assignment(name, new_name, "").await?;
    }
    let changed = editable_fields().filter(|(field, _)| own.contains(field)).map(|(_, title)| title);
    let what =
        if own.is_empty() { "Nothing was changed".into() } else { format!("Saved {}", list(changed, "and")) };
    edited.notes.extend(stored.published.map(|_| "published marks stay as they are until you publish again"));
    request.done(address(Some(&edited.assignment)), &what, &edited.notes)
}

/// The old and the new name of the same assignment in each other class.
async fn names_of_the_others(
    teacher: &Teacher,
    renamed: &Assignment,
    new_name: &AssignmentName,
) -> Result<Vec<(AssignmentName, AssignmentName)>> {
    let mut renamings = Vec::new();
    let short_name = renamed.class.as_ref().and_then(|class| new_name.without_class(class));
    for other in teacher.set_together_with(&renamed.name).await? {
        let Some(class) = &other.class else { continue };
        let name = AssignmentName::in_class(class, short_name.unwrap_or(new_name.as_str()))?;
        if name != other.name {
            renamings.push((other.name, name));
        }
    }
    Ok(renamings)
}

async fn delete(
    request: &StaffRequest,
    teacher: &Teacher,
    name: &AssignmentName,
    form: &Form,
) -> Result<Reply> {
    let mut names = vec![name.clone()];
    if form.is_on("all_classes") {
        names.extend(teacher.set_together_with(name).await?.into_iter().map(|other| other.name));
    }
    let mut lost = Deleted { students: 0, submissions: 0 };
    for name in &names {
        let own = teacher.delete_assignment(name.clone(), Deletion::DryRun, "").await?;
        lost.students += own.students;
        lost.submissions += own.submissions;
    }
    let all = list(&names, "and");
    let question = Question {
        title: &format!("Delete {all}?"),
        touches: what_is_lost(&lost),
        yes: "Delete it",
        back: links::grid(name),
    };
    if let Some(asking) =
        request.ask_first_about(form, format!("{} {}", lost.students, lost.submissions), question).await?
    {
        return Ok(asking);
    }
    for name in names {
        teacher.delete_assignment(name, Deletion::WithItsWork, "").await?;
    }
    request.done(links::to("/"), &format!("Deleted {all}"), &[])
}
