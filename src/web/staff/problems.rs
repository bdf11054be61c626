//! The list of problems and suites, and adding one.

use axum::extract::Request;
use maud::{Markup, html};
use strum::IntoEnumIterator;

use super::background::TaskProgress;
use super::form::{Form, blame};
use super::home::{Step, steps};
use super::links::{self, Address};
use super::staff_request::{Reply, StaffRequest, refused};
use crate::formats::problems::{self, ProblemInbox, ProblemOutbox};
use crate::formats::suites::{Item, Items, Source};
use crate::model::text::{count, list as in_words};
use crate::model::{
    AddedProblem, CheckMode, Error, KeptSetting, MIB, NewCase, Notes, OutputLayout, Points, ProblemOptions,
    Prompts, Python, Result, Run, Settings, SourceRules, Suite, SuiteName, SuitePlan, typed_milliseconds,
};
use crate::problems::built_in::built_in_suites;
use crate::report::wide_table;
use crate::service::Upload;
use crate::tasks::blocking;
use crate::web::layout::Page;

/// How many cases, or else how many bytes of them, are solved and stored at a time.
const BATCH: (usize, usize) = (1024, 8 * MIB);

/// How many of the cases that failed are named.
const FAILURES_NAMED: usize = 20;

/// In a few words.
pub fn about(suite: &Suite) -> String {
    let kind = match &suite.problems[..] {
        [only] if crate::problems::find(only).is_err() => "your own problem".into(),
        _ if suite.built_in => "built in".into(),
        built_in => format!("cases for {}", in_words(built_in, "and")),
    };
    format!("{kind}, {}", count(suite.cases, "case"))
}

pub fn to_set(suite: &SuiteName) -> Address {
    links::suite(suite).on("/assignment")
}

pub async fn list(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

async fn page(request: &StaffRequest, form: &Form) -> Result<Page> {
    let suites = request.teacher()?.suites("", i64::MAX).await?;
    let rows = html! { @for suite in &suites { tr {
        td.text { a href=(links::suite(&suite.name)) { (suite.name) } @if suite.version > 1 { " v" (suite.version) } }
        td.text { (about(suite)) }
        td { (crate::scoring::max_score(&suite.groups)) }
        td { a.button href=(to_set(&suite.name)) { "Set it" span.unseen { ": " (suite.name) } } }
    } } };
    let own = form.of("problem");
    let cases = form.of("suite");
    let fresh = form.of("fresh");
    let layouts = [
        ("", "As before or as the package says; otherwise line by line"),
        ("lines", "Line by line"),
        ("tokens", "Word by word, with any spacing"),
        ("contains", "The output need only contain the answer"),
        ("exact", "Exactly, with every space"),
    ];
    let prompts = [
        ("", "As before; otherwise ignored, except in a package or an exact check"),
        ("ignore", "Ignored, however they are worded"),
        ("compare", "Checked as part of the output"),
    ];
    let section = |form: &Form, title: &str, fields: Markup| {
        html! {
            details.adding open[form.fault.is_some()] { summary { (title) } (form.post(&links::to("/problems"), fields)) }
        }
    };
    let body = html! {
        (steps(request, Some(Step::Problem)).await?)
        (wide_table(&["Name", "What it is", "Points", "For a class"], rows))
        h2 { "Add your own" }
        (section(&own, "A problem of your own", html! {
            (own.field("files", "Its files").help("A zip with a statement.md and the tests: inputs with their answers, a calls.txt, or unittest, pytest or JUnit files. Exercism exercises and Kattis, CMS, Polygon and DMOJ packages work too").files_or_folder())
            (own.field("solution", "A solution").help("Optional. It makes any answers that are missing, and finds students small failing inputs").file())
            (own.field("generator", "A generator").help("Optional. It makes failing inputs where the tests have no simple shape").file())
            (own.field("check", "How outputs are compared").one_of(layouts))
            (own.field("caseless", "Ignore letter case").tick())
            (own.field("tolerance", "Tolerance for numbers").help("Optional, such as 0.01. Whole numbers must still be exact").line())
            (own.field("prompts", "Prompts").one_of(prompts))
            div.row {
                (own.field("forbid", "Programs must not use").help("Optional. Names such as sorted or max, separated by commas. Using one scores 0").line())
                (own.field("require", "Programs must use").help("Optional. A function's name, or the word loop or recursion").line())
            }
            (plan_fields(&own))
            button.primary { "Add the problem" }
        }))
        (section(&cases, "Your own cases for snap or clash", html! {
            (cases.field("files", "The cases").help("A zip of inputs, or a spreadsheet or JSON list of them").files_or_folder())
            (plan_fields(&cases))
            button.primary { "Add the cases" }
        }))
        (section(&fresh, "A built-in suite with new hidden cases", html! {
            p.prose { "Anybody can read the built-in suites' cases, so use one of these for work that counts." }
            (fresh.field("from", "Like").one_of(built_in_suites().map(|(_, suite)| (suite.name, suite.name))))
            (fresh.field("name", "Name").line())
            button.primary { "Make the suite" }
        }))
    };
    request.page("Problems", body).await
}

fn settings_to_reset(form: &Form) -> Result<Vec<KeptSetting>> {
    Ok(Vec::from_iter(form.optional("reset", KeptSetting::parse)?))
}

fn plan_fields(form: &Form) -> Markup {
    let each_setting =
        KeptSetting::iter().map(|setting| (setting.to_string(), format!("Reset {}", setting.title())));
    let resets = [(String::new(), "None".to_owned())].into_iter().chain(each_setting);
    html! {
        (form.field("name", "Name").help("If empty, that of the file. A name that you have gets a new version, which keeps every setting that you leave empty").line())
        div.row {
            (form.field("points", "Points").help("Such as 25, 25, 50").line())
            (form.field("time_limit", "Time limit").help("Seconds").line())
            (form.field("memory_limit", "Memory limit").help("MiB").line())
        }
        (form.field("lenient", "Lenient").help("A right answer counts even if the program then crashes").tick())
        (form.field("pypy", "Run Python with PyPy").help("Quicker on long loops, and slower to start").tick())
        (form.field("reset", "Settings to reset").help("For a new version: what not to keep from the previous one").one_of(resets))
    }
}

fn plan(form: &Form) -> Result<SuitePlan> {
    form.whole()?.uploads.required("files")?;
    let name = form.words("name").or(form.uploads.own_name("files"));
    let name = SuiteName::new(name.ok_or_else(|| Error::invalid("name", "give it a name"))?)
        .map_err(blame("name"))?;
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
    Ok(SuitePlan { name, points: points.unwrap_or_default(), settings })
}

pub async fn add(request: StaffRequest, incoming: Request) -> Result<Reply> {
    request.teacher()?;
    let form = Form::read(&request, incoming).await?;
    if !["problem", "suite", "fresh"].contains(&form.action()) {
        return Err(Form::unknown_action());
    }
    request.run_in_background("Checking and storing it", |request, counter| async move {
        let added = match form.action() {
            "problem" => add_problem(&request, &form).await,
            "suite" => add_suite(&request, &form, &counter).await,
            _ => add_fresh(&request, &form).await,
        };
        match added {
            Ok((name, what, notes)) => {
                let notes = Notes::from_iter(
                    notes.iter().map(|note| note.reworded(|text| form.uploads.unprefixed(text))),
                );
                form.release(&request);
                request.done(links::suite(&name), &what, &notes)
            }
            Err(error) => refused(page(&request, &form.refusing(error)?).await),
        }
    })
}

/// The suite's name, what was done, and any notes.
type Added = (SuiteName, String, Notes);

async fn add_fresh(request: &StaffRequest, form: &Form) -> Result<Added> {
    let name = form.required("name", SuiteName::new)?;
    let from = form.required("from", SuiteName::new)?;
    let suite = request
        .teacher()?
        .create_suite(name, from, Settings::default(), &form.request_id())
        .await
        .map_err(blame("name"))?;
    Ok((suite.name, format!("Made {}", count(suite.cases, "new case")), Notes::new()))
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

async fn add_problem(request: &StaffRequest, form: &Form) -> Result<Added> {
    let teacher = request.teacher()?;
    let limits = request.limits();
    let uploads = form.uploads.clone();
    let SuitePlan { name, points, settings } = plan(form)?;
    let reset = settings_to_reset(form)?;
    let check = check_mode(form)?;
    let prompts = form.optional("prompts", Prompts::parse)?;
    let [forbid, require] =
        ["forbid", "require"].map(|field| SourceRules::names(field, &Vec::from_iter(form.words(field))));
    let [forbid, require] = [forbid?, require?];
    let upload = teacher.open_problem(&name).await.map_err(blame("name"))?;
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
        let options = ProblemOptions {
            name,
            source,
            is_archive: files.is_archive,
            check,
            prompts,
            forbid,
            require,
            points,
            settings,
        };
        Ok((problems::read(inbox, options, reset, &mut staging)?, staging))
    });
    let (new, staging) = read.await.map_err(blame("files"))?;
    let AddedProblem { problem, unchanged, notes } =
        upload.add(new, staging).await.map_err(blame("files"))?;
    let Suite { name, version, .. } = problem.suite;
    let what = if unchanged {
        format!("It is the same as version {version}")
    } else {
        format!("Saved version {version} of {name}")
    };
    Ok((name, what, notes))
}

async fn add_suite(request: &StaffRequest, form: &Form, counter: &TaskProgress) -> Result<Added> {
    let chosen = plan(form)?;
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
            format!("case {}: {}", case.name, case.message.unwrap_or(case.verdict.title().into()))
        }));
        tell(sent);
    }
}

fn next_batch(items: &mut Items) -> Result<(Vec<NewCase>, Notes)> {
    let mut cases = Vec::new();
    let mut notes = Notes::new();
    let mut bytes = 0;
    while cases.len() < BATCH.0
        && bytes < BATCH.1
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
