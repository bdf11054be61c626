//! The form fields for a problem's settings, which the editor and the upload forms share.

use maud::{Markup, html};

use super::form::{Form, blame};
use crate::model::{
    CheckMode, Choices, OutputLayout, Points, Prompts, Python, Result, Settings, SourceRules,
    typed_milliseconds,
};

/// The names of all the fields here.
pub const FIELDS: [&str; 11] = [
    "check",
    "caseless",
    "tolerance",
    "prompts",
    "forbid",
    "require",
    "points",
    "time_limit",
    "memory_limit",
    "lenient",
    "pypy",
];

/// `unchosen` has the labels of the default choice in the two menus: first for the comparison, then for prompts.
pub fn checking(form: &Form, unchosen: [&str; 2]) -> Markup {
    let layouts = [
        ("", unchosen[0]),
        ("lines", "Line by line"),
        ("tokens", "Word by word, with any spacing"),
        ("contains", "The output need only contain the answer"),
        ("exact", "Exactly, with every space"),
    ];
    let prompts = [
        ("", unchosen[1]),
        ("ignore", "Ignored, however they are worded"),
        ("compare", "Checked as part of the output"),
    ];
    html! {
        (form.field("check", "How outputs are compared").one_of(layouts))
        (form.field("caseless", "Ignore letter case").tick())
        (form.field("tolerance", "Tolerance for numbers").help("Optional, such as 0.01. Whole numbers must still be exact").line())
        (form.field("prompts", "Prompts").help("The text that a program prints to ask for input").one_of(prompts))
        div.row {
            (form.field("forbid", "Programs must not use").help("Optional. Names such as sorted or max, separated by commas. Using one scores 0").line())
            (form.field("require", "Programs must use").help("Optional. A function's name, or the word loop or recursion").line())
        }
    }
}

/// `points` is the help for that field.
pub fn limits(form: &Form, points: &str) -> Markup {
    html! {
        (form.field("points", "Points").help(points).line())
        div.row {
            (form.field("time_limit", "Time limit").help("Optional. Seconds for each test").line())
            (form.field("memory_limit", "Memory limit").help("Optional. In MiB").line())
        }
        (form.field("lenient", "Accept a right answer even if the program then crashes").tick())
        (form.field("pypy", "Run Python with PyPy").help("Quicker on long loops, and slower to start").tick())
    }
}

/// What the form leaves empty is unset.
pub fn read(form: &Form) -> Result<Choices> {
    let points =
        form.optional("points", |typed| typed.split(',').map(Points::parse).collect::<Result<Vec<_>>>())?;
    let time_limit =
        Settings { time_limit_ms: form.optional("time_limit", typed_milliseconds)?, ..Settings::default() };
    time_limit.check().map_err(blame("time_limit"))?;
    let settings = Settings {
        memory_limit_mib: form.whole_number("memory_limit")?,
        lenient: form.is_on("lenient"),
        python: form.is_on("pypy").then_some(Python::Pypy),
        ..time_limit
    };
    settings.check().map_err(blame("memory_limit"))?;
    let names = |field| SourceRules::names(field, &Vec::from_iter(form.words(field)));
    Ok(Choices {
        points: points.unwrap_or_default(),
        settings,
        check: check_mode(form)?.map(|mode| mode.to_string()),
        prompts: form.optional("prompts", Prompts::parse)?,
        forbid: names("forbid")?,
        require: names("require")?,
        ..Choices::default()
    })
}

/// `None` if the teacher has chosen nothing.
fn check_mode(form: &Form) -> Result<Option<CheckMode>> {
    let tolerance = form.optional("tolerance", |typed| {
        let number = typed.parse().ok().filter(|number: &f64| (0.0..f64::INFINITY).contains(number));
        number.ok_or("expected a number such as 0.01")
    })?;
    let is_caseless = form.is_on("caseless");
    let refines = is_caseless || tolerance.is_some();
    let chosen = form.optional("check", CheckMode::parse)?.or(refines.then(|| OutputLayout::Lines.into()));
    Ok(chosen.map(|mode| CheckMode {
        is_caseless: is_caseless || mode.is_caseless,
        tolerance: tolerance.or(mode.tolerance),
        ..mode
    }))
}

/// Puts these settings into the form's fields. Gives those that have no field.
pub fn fill_in(form: &mut Form, choices: &Choices) -> Settings {
    let Choices { points, settings, check, prompts, forbid, require, .. } = choices;
    let mode = check.as_deref().and_then(|check| CheckMode::parse(check).ok());
    let tick = |is_on: bool| is_on.then(|| "on".to_owned());
    let values = [
        ("check", mode.map(|mode| mode.layout.to_string())),
        ("caseless", tick(mode.is_some_and(|mode| mode.is_caseless))),
        ("tolerance", mode.and_then(|mode| mode.tolerance).map(|tolerance| tolerance.to_string())),
        ("prompts", prompts.map(|prompts| prompts.to_string())),
        ("forbid", Some(forbid.join(", "))),
        ("require", Some(require.join(", "))),
        ("points", Some(Vec::from_iter(points.iter().map(Points::to_string)).join(", "))),
        ("time_limit", settings.time_limit_ms.map(|ms| (ms as f64 / 1000.0).to_string())),
        ("memory_limit", settings.memory_limit_mib.map(|mib| mib.to_string())),
        ("lenient", tick(settings.lenient)),
        ("pypy", tick(settings.python == Some(Python::Pypy))),
    ];
    values.into_iter().for_each(|(name, value)| form.set(name, value.unwrap_or_default()));
    Settings { time_limit_ms: None, memory_limit_mib: None, lenient: false, python: None, ..settings.clone() }
}
