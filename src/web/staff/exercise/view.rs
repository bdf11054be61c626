//! The editor's page.

use maud::{Markup, html};
use strum::IntoEnumIterator;

use super::fields::{self, FormSection, of_test};
use crate::authoring::{ExerciseTrial, TestForm};
use crate::model::text::{list, printable};
use crate::model::{PackageFile, SAMPLE_GROUP, SuiteName};
use crate::report::{block, group_name, sentence};
use crate::web::advice::for_pages;
use crate::web::staff::fields::hidden;
use crate::web::staff::form::Form;
use crate::web::staff::links::{self, Address};
use crate::web::staff::problem_settings;
use crate::web::staff::staff_request::{StaffRequest, note_list};
use crate::web::{assets, markdown};

/// The script puts a new key in place of this one when it copies the template of a test.
const TEMPLATE_KEY: &str = "KEY";

/// All that the page shows.
pub struct EditorPage<'a> {
    pub request: &'a StaffRequest,
    /// `None` for a new exercise.
    pub problem: Option<&'a SuiteName>,
    /// False if only the statement can be edited.
    pub is_whole: bool,
    pub form: &'a Form,
    pub trial: Option<&'a ExerciseTrial>,
    /// The place of the test that the form's fault is about.
    pub test_at_fault: Option<usize>,
    pub notice: Markup,
}

fn address_of(file: &PackageFile) -> Address {
    links::to("/exercise/file").with("digest", hex::encode(file.digest.0)).with("name", &file.name)
}

/// The statement as students will see it.
pub fn preview(form: &Form) -> Markup {
    let files = fields::files(form);
    let link = |name: &str| {
        let file =
            files.iter().find(|file| file.name == name || file.name.strip_prefix("files/") == Some(name));
        file.map_or(links::to("/exercise/file"), address_of).to_string()
    };
    let statement = crate::model::markdown::without_hidden_text(form.text("statement"));
    html! { div #preview.statement {
        @if let Some(title) = form.words("title") { h3.lead { (printable(&title)) } }
        @if statement.trim().is_empty() { p.aside { "The statement appears here as you type it." } }
        (markdown::render(&statement, &link))
    } }
}

/// What the solution does on each test, and whether the exercise can be saved. The script copies each part by its id.
pub fn trial_parts(form: &Form, trial: &ExerciseTrial) -> Markup {
    html! {
        @for (place, key) in form.all("test").enumerate() { (result(form, key, place, Some(trial))) }
        (verdict(Some(trial)))
    }
}

fn verdict(trial: Option<&ExerciseTrial>) -> Markup {
    html! { div #checked role="status" { @if let Some(trial) = trial {
        @match &trial.refusal {
            Some(refusal) => div.notice.warning {
                p { strong { "Not ready to save yet." } }
                div.cause { (sentence(&for_pages(&refusal.error.note()))) }
            },
            None => div.notice { p { span.pass { "✓ " } "The tests are ready." } (note_list(&trial.notes)) },
        }
    } } }
}

fn result(form: &Form, key: &str, place: usize, trial: Option<&ExerciseTrial>) -> Markup {
    let test = fields::read_test(form, key);
    let results = trial.and_then(|trial| trial.results.get(&place)).map_or(&[][..], Vec::as_slice);
    let refusal =
        trial.and_then(|trial| trial.refusal.as_ref()).filter(|refusal| refusal.test == Some(place));
    html! { div.result id={ "result-" (key) } {
        @match test.form {
            TestForm::File => @if !results.is_empty() { p.aside { "Tests found in this file: " (results.len()) } },
            _ => @for output in results.iter().flatten() {
                p.aside {
                    @if test.form == TestForm::Call { "Expected result:" }
                    @else if test.expected.trim().is_empty() { "Expected output, from the solution:" }
                    @else { "The solution prints:" }
                }
                @if output.trim().is_empty() { p.late { "Nothing" } } @else { (block(output)) }
            },
        }
        @if let Some(refusal) = refusal { p.fail.cause { (sentence(&for_pages(&refusal.error.note()))) } }
    } }
}

impl EditorPage<'_> {
    pub fn render(&self) -> Markup {
        let form = self.form;
        let here = links::editor(self.problem);
        let back = self.problem.map_or(links::to("/problems"), links::suite);
        let all_fields = html! {
            // Enter in a one-line field presses the form's first button, which must not save or remove anything.
            button.unseen name="do" value="check" tabindex="-1" aria-hidden="true" { "Check" }
            @for section in FormSection::iter() { (hidden(&section.original(), form.text(&section.original()))) }
            (hidden("draft", form.text("draft")))
            (form.field("title", "Title").line())
            div.halves {
                (form.field("statement", "Statement").help("Say what the program must do. Markdown works: **bold**, `code` and lists").lines(10))
                section aria-labelledby="preview-heading" { h2 #preview-heading.label { "What students see" } (preview(form)) }
            }
            @if self.is_whole { (self.programs()) (self.tests()) (self.files()) (self.settings()) }
            @else {
                @for (name, value) in form.values.iter().filter(|(name, _)| !["title", "statement", "do", "request", "draft"].contains(&name.as_str()) && !name.starts_with("was-")) { (hidden(name, value)) }
                p.prose { "Only the statement can be edited here, because this problem is a contest package or has very many tests. To change its tests, download it and upload a corrected version." }
            }
            div.actions.saving {
                button.primary name="do" value="save" { "Save" }
                button name="do" value="try" { "Save and try it as a student" }
                a.button href=(back) { "Close" }
                span #draft-state.aside {}
            }
        };
        html! {
            script type="module" src=(assets::address("exercise.js")) {}
            (self.notice)
            div #exercise { (form.post(&here, all_fields)) }
        }
    }

    fn programs(&self) -> Markup {
        let form = self.form;
        let known = self
            .request
            .languages
            .all()
            .filter_map(|language| Some((language.extensions.first()?.clone(), language.title.clone())));
        let mut languages = Vec::from_iter(known);
        let own = form.text("language");
        if languages.iter().all(|(extension, _)| extension != own) {
            languages.push((own.into(), format!("A .{own} file")));
        }
        html! {
            h2 { "Solution" }
            div.row {
                (form.field("language", "Language").one_of(languages))
                (form.field("module", "File name").help("A test file imports the program by this name").line())
            }
            (hidden("starter_name", form.text("starter_name")))
            div.halves {
                (form.field("code", "Your solution").help("Students never see it. It works out the expected results").code(12))
                (form.field("starter", "Starter code").help("Optional. Each student's editor opens with this").code(12))
            }
            p.aside.keys { "In these two boxes, Tab indents. Press Esc and then Tab to leave the box." }
        }
    }

    fn tests(&self) -> Markup {
        let add = |kind: TestForm| match kind {
            TestForm::Input => "Add an input",
            TestForm::Call => "Add a function call",
            TestForm::File => "Add a test file",
        };
        html! {
            h2 { "Tests" }
            p.prose.aside { "Students see the visible tests and can run them before they submit. The others stay hidden. Both kinds count towards the mark." }
            div #tests { @for (place, key) in self.form.all("test").enumerate() { (self.test(self.form, key, place)) } }
            div #adding.actions { @for kind in TestForm::iter() {
                button name="add" value=(kind) formaction={ (links::editor(self.problem)) "#adding" } { (add(kind)) }
                template id={ "new-" (kind) } {
                    @let mut blank = Form::default();
                    @let () = fields::add_test(&mut blank, TEMPLATE_KEY, &fields::new_test(kind, false));
                    (self.test(&blank, TEMPLATE_KEY, self.form.all("test").count()))
                }
            }
                button.exercise-stand-in name="do" value="check" formaction={ (links::editor(self.problem)) "#tests" } { "Run the solution" }
            }
            (verdict(self.trial))
        }
    }

    fn test(&self, form: &Form, key: &str, place: usize) -> Markup {
        let test = fields::read_test(form, key);
        let [text, expected, file, visible] =
            ["text", "expected", "file", "visible"].map(|field| of_test(field, key));
        let origin = test.origin.unwrap_or_default();
        html! { fieldset.test.at-fault[self.test_at_fault == Some(place)] {
            legend { "Test " span.number { (place + 1) } }
            (hidden("test", key))
            @for field in ["form", "origin"] { (hidden(&of_test(field, key), form.text(&of_test(field, key)))) }
            div.halves {
                div { @match test.form {
                    TestForm::Input if origin.input.is_some() => p.aside { "This input is too large to edit here, so it stays as it is." },
                    TestForm::Input => (form.field(&text, "Input").help("What the user types, one answer on each line").code(2)),
                    TestForm::Call => (form.field(&text, "Call").help("Such as area(2, 3), or area(2, 3) == 6, or a doctest").code(2)),
                    TestForm::File => {
                        (form.field(&file, "Name of the test file").line())
                        (form.field(&text, "unittest, pytest or JUnit code").code(12))
                    },
                } }
                div {
                    @if test.form == TestForm::Input {
                        @let help = if origin.answer.is_some() { "Leave it empty to keep the stored output" } else { "Leave it empty, and the solution fills it in" };
                        (form.field(&expected, "Expected output").help(help).code(2))
                    }
                    (result(form, key, place, self.trial))
                }
            }
            div.actions {
                (form.field(&visible, "Visible to students").tick())
                @if origin.group == SAMPLE_GROUP { span.aside { "This is a sample, which is worth no points while it is visible." } }
                @else if !origin.group.is_empty() && self.form.is_on("subtasks") { span.aside { "Subtask: " (printable(&origin.group)) } }
                button name="remove" value=(key) formaction={ (links::editor(self.problem)) "#tests" } { "Remove" span.unseen { " test " span.number { (place + 1) } } }
            }
        } }
    }

    fn files(&self) -> Markup {
        let back_here = format!("{}#files", links::editor(self.problem));
        let files = fields::files(self.form);
        html! {
            h2 #files { "Data files and pictures" }
            @for json in self.form.all("file") { (hidden("file", json)) }
            @if !files.is_empty() { ul.attached { @for file in &files { li {
                @let data_file = file.name.strip_prefix("files/");
                span {
                    a href=(address_of(file)) { (printable(data_file.unwrap_or(&file.name))) }
                    @if data_file.is_some() { " " span.aside { "Programs can open it, and students can download it" } }
                    @if file.name.starts_with("submissions/") { " " span.aside { "An example program, for checking the tests" } }
                }
                button name="remove_file" value=(file.name) formaction=(back_here) { "Remove" span.unseen { " " (printable(&file.name)) } }
            } } } }
            label.field {
                "Attach files " span.aside { "A picture is added to the statement. Any other file is put in the program's folder" }
                input #attach type="file" name="files" multiple;
            }
            button #attach-now.exercise-stand-in name="do" value="attach" formaction=(back_here) { "Attach" }
        }
    }

    fn settings(&self) -> Markup {
        let form = self.form;
        let is_at_fault =
            form.fault.as_ref().is_some_and(|(field, _)| problem_settings::FIELDS.contains(field));
        let points_help = match &fields::subtasks(form)[..] {
            [] => "Optional. A total such as 10, which the tests share equally. If it is empty, the exercise is out of 100".into(),
            subtasks => format!("One number for each subtask, in this order: {}", list(subtasks.iter().map(|(name, _)| group_name(name)), "and")),
        };
        html! { details.adding open[is_at_fault] {
            summary { "Points, limits and how outputs are compared" }
            @for field in ["other_settings", "subtasks"] { (hidden(field, form.text(field))) }
            (problem_settings::limits(form, &points_help))
            (problem_settings::checking(form, ["The usual way: line by line", "The usual way: ignored, unless outputs are compared exactly"]))
        } }
    }
}
