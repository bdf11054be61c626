//! A form's fields in HTML, each with what was typed in it, and marked if it is at fault.

use jiff::tz::TimeZone;
use maud::{Markup, Render, html};

use super::form::Form;
use super::links::Address;
use super::uploaded_files::REMOVE_UPLOAD;
use super::uploads::AS_FOLDER;
use crate::model::random_hex;
use crate::model::text::printable;
use crate::report::sentence;
use crate::web::advice::for_pages;
use crate::web::layout::in_textarea;

pub fn hidden(name: &str, value: impl ToString) -> Markup {
    html! { input type="hidden" name=(name) value=(value.to_string()); }
}

/// A form that is only a button.
pub fn button(to: &Address, action: &str, label: impl Render, more: Markup) -> Markup {
    Form::default().of(action).post(to, html! { (more) button { (label) } })
}

/// A form for a region that refreshes itself. It has no request id, which would make the region differ each time, so
/// sending it twice must be harmless.
pub fn steady_form(to: &Address, action: &str, fields: Markup) -> Markup {
    html! { form method="post" action=(to) enctype="multipart/form-data" { (hidden("do", action)) (fields) } }
}

/// A builder for one field's HTML. A method such as `line` or `tick` finishes it.
pub struct Field<'a> {
    form: &'a Form,
    name: &'a str,
    label: &'a str,
    help: Option<&'a str>,
}

impl Form {
    /// Wraps `fields` in a form that posts to `to`, with any error shown at the top.
    pub fn post(&self, to: &Address, fields: Markup) -> Markup {
        html! { form.sheet method="post" action=(to) enctype="multipart/form-data" {
            (self.problem())
            (hidden("do", self.action()))
            (hidden("request", random_hex(8).unwrap_or_default()))
            @if !self.uploads.is_empty() { (hidden("held", self.text("held"))) }
            (fields)
        } }
    }

    /// A form that resends all of this form's values, as hidden fields, when one of `buttons` is pressed.
    pub fn again(&self, to: &str, buttons: Markup) -> Markup {
        html! { form.actions method="post" action=(to) enctype="multipart/form-data" {
            @for (name, value) in &self.values { (hidden(name, value)) }
            (buttons)
        } }
    }

    pub fn problem(&self) -> Markup {
        html! { @if let Some((_, cause)) = &self.fault {
            div #problem.notice.bad role="alert" { @for line in for_pages(cause).lines() { p { (sentence(line)) } } }
        } }
    }

    pub fn field<'a>(&'a self, name: &'a str, label: &'a str) -> Field<'a> {
        Field { form: self, name, label, help: None }
    }

    /// Says which zone its times are in, and sends that with them.
    pub fn zone_note(&self, otherwise: &TimeZone) -> Markup {
        let zone = self.zone(otherwise);
        if zone.is_unknown() {
            return html! {
                (hidden("zone", "UTC"))
                p.notice.warning { "The server does not know your time zone, so the times in this form are in UTC." }
            };
        }
        html! {
            (hidden("zone", zone.iana_name().unwrap_or("")))
            p.aside { "Times are in the zone " (zone.iana_name().unwrap_or("of the server")) "." }
        }
    }
}

impl<'a> Field<'a> {
    pub fn help(self, help: &'a str) -> Self {
        Self { help: Some(help), ..self }
    }

    fn is_at_fault(&self) -> bool {
        self.form.fault.as_ref().is_some_and(|(field, _)| *field == self.name)
    }

    /// The values of `aria-invalid` and `aria-describedby`.
    fn marks(&self) -> (Option<&'static str>, Option<&'static str>) {
        self.is_at_fault().then_some(("true", "problem")).unzip()
    }

    fn labelled(&self, control: Markup) -> Markup {
        html! { label.field { (self.label) @if let Some(help) = self.help { " " span.aside { (help) } } (control) } }
    }

    fn input(&self, kind: &str) -> Markup {
        let (invalid, described_by) = self.marks();
        self.labelled(html! {
            input type=(kind) name=(self.name) value=(self.form.text(self.name)) autocomplete="off"
                aria-invalid=[invalid] aria-describedby=[described_by] autofocus[self.is_at_fault()];
        })
    }

    pub fn line(self) -> Markup {
        self.input("text")
    }

    pub fn time(self) -> Markup {
        self.input("datetime-local")
    }

    pub fn lines(self, rows: u32) -> Markup {
        let (invalid, described_by) = self.marks();
        self.labelled(html! {
            textarea name=(self.name) rows=(rows) aria-invalid=[invalid] aria-describedby=[described_by]
                autofocus[self.is_at_fault()] { (in_textarea(self.form.text(self.name))) }
        })
    }

    pub fn tick(self) -> Markup {
        html! { label.choice {
            input type="checkbox" name=(self.name) checked[self.form.is_on(self.name)];
            " " (self.label) @if let Some(help) = self.help { " " span.aside { (help) } }
        } }
    }

    /// Each is a value and its words.
    pub fn one_of<V: AsRef<str>, W: AsRef<str>>(self, options: impl IntoIterator<Item = (V, W)>) -> Markup {
        let (invalid, described_by) = self.marks();
        self.labelled(html! {
            select name=(self.name) aria-invalid=[invalid] aria-describedby=[described_by] autofocus[self.is_at_fault()] {
                @for (value, words) in options {
                    option value=(value.as_ref()) selected[value.as_ref() == self.form.text(self.name)] { (printable(words.as_ref())) }
                }
            }
        })
    }

    /// A box for source code, or other text in which every character matters.
    pub fn code(self, rows: u32) -> Markup {
        let (invalid, described_by) = self.marks();
        self.labelled(html! {
            textarea.typed name=(self.name) rows=(rows) spellcheck="false" autocapitalize="off" autocomplete="off" wrap="off"
                aria-invalid=[invalid] aria-describedby=[described_by]
                autofocus[self.is_at_fault()] { (in_textarea(self.form.text(self.name))) }
        })
    }

    /// Boxes to tick, each with its value, its title and a few words about it.
    pub fn titled(self, options: impl IntoIterator<Item = [String; 3]>) -> Markup {
        let labelled = |[value, title, aside]: [String; 3]| {
            (value, html! { (printable(&title)) " " span.aside { (printable(&aside)) } })
        };
        self.ticks(options.into_iter().map(labelled).collect(), false)
    }

    /// Boxes to tick, each with a value and a short title.
    pub fn side_by_side(self, options: Vec<(String, String)>) -> Markup {
        self.ticks(
            options.into_iter().map(|(value, title)| (value, html! { (printable(&title)) })).collect(),
            true,
        )
    }

    fn ticks(self, options: Vec<(String, Markup)>, in_a_row: bool) -> Markup {
        let (invalid, described_by) = self.marks();
        html! { fieldset.choices.in-a-row[in_a_row].at-fault[self.is_at_fault()] aria-describedby=[described_by] {
            legend { (self.label) @if let Some(help) = self.help { " " span.aside { (help) } } }
            @for (value, label) in options { label.choice {
                input type="checkbox" name=(self.name) value=(value) aria-invalid=[invalid]
                    checked[self.form.all(self.name).any(|chosen| chosen == value)];
                " " (label)
            } }
        } }
    }

    fn chooser(&self, takes_several: bool) -> Markup {
        let (invalid, described_by) = self.marks();
        let held = self.form.uploads.name(self.name);
        let chooser = self.labelled(html! {
            input.drop type="file" name=(self.name) multiple[takes_several]
                aria-invalid=[invalid] aria-describedby=[described_by] autofocus[self.is_at_fault()];
            @if let Some(held) = &held {
                span.aside { (printable(held)) " is still here. Choose another only to replace it." }
            }
        });
        html! {
            (chooser)
            @if let Some(held) = held {
                label.choice { input type="checkbox" name=(REMOVE_UPLOAD) value=(self.name); " Remove " (printable(&held)) }
            }
        }
    }

    pub fn file(self) -> Markup {
        self.chooser(false)
    }

    pub fn files_or_folder(self) -> Markup {
        html! {
            (self.chooser(true))
            label.field { span.aside { "Or a whole folder" } input type="file" name={ (self.name) (AS_FOLDER) } webkitdirectory; }
        }
    }
}
