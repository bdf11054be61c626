//! The pages of teachers and assistants.

mod accounts;
mod archive;
mod assignment;
mod assignment_edits;
mod background;
mod cards;
mod cases;
mod class_choice;
mod class_moves;
mod class_settings;
mod class_sign_in;
mod classes;
mod confirming;
mod downloads;
mod exercise;
mod expiring_store;
mod extra_time;
mod fields;
mod files;
mod form;
mod form_in_request;
mod grid;
mod groups;
mod history;
mod home;
mod import;
mod lab;
mod lateness;
mod library;
mod links;
mod machine;
mod marking;
mod moves;
mod paging;
mod people;
mod problem;
mod problem_settings;
mod problem_uploads;
mod problems;
mod progress;
mod publishing;
mod questions;
mod queue;
mod regrading;
mod releases;
mod requests;
mod rubric;
mod rule_fields;
mod same_person;
mod school;
mod scoreboard;
mod similar;
mod staff_request;
mod students;
mod term;
mod uploaded_files;
mod uploads;
mod work;

pub(super) use self::cases::{case_link, to_its_student};
pub(super) use self::grid::show as grid;
pub(super) use self::home::show as home;
pub(super) use self::scoreboard::show as scoreboard;
pub(super) use self::staff_request::{HeldState, StaffRequest};
use super::{Route, get, post};
use crate::model::ClassName;

pub(super) fn class_link(class: &ClassName) -> String {
    links::class(class).to_string()
}

pub(super) fn routes() -> Vec<Route> {
    vec![
        get("/changes", grid::changes),
        get("/errand", background::show),
        get("/report", grid::report),
        get("/similar", similar::show),
        post("/similar", similar::again),
        get("/assignment", assignment::show),
        post("/assignment", assignment::save),
        post("/marks", publishing::act),
        get("/lab", lab::show),
        post("/lab", lab::act),
        post("/release", releases::act),
        get("/questions", questions::show),
        post("/questions", questions::act),
        get("/marking", marking::show),
        post("/marking", marking::save),
        get("/rubric", rubric::show),
        post("/rubric", rubric::act),
        get("/groups", groups::show),
        post("/groups", groups::act),
        get("/lateness", lateness::show),
        post("/lateness", lateness::save),
        get("/requests", requests::show),
        post("/requests", requests::reply),
        get("/work", work::show),
        post("/work", work::act),
        get("/work/seen", work::as_seen),
        get("/files", files::show),
        post("/files/in", import::act),
        post("/files/out", downloads::act),
        get("/classes", classes::list),
        post("/classes", classes::create),
        get("/class", term::show),
        get("/class/gradebook", term::download),
        get("/class/settings", class_settings::show),
        post("/class/settings", class_settings::act),
        get("/class/sign-in", class_sign_in::show),
        post("/class/sign-in", class_sign_in::act),
        get("/progress", progress::show),
        get("/library", library::show),
        post("/library", library::set_one),
        get("/library/course", library::course::show),
        post("/library/course", library::course::set),
        get("/exercise", exercise::show),
        post("/exercise", exercise::act),
        get("/exercise/file", exercise::attached_file),
        get("/students", students::show),
        post("/students", students::act),
        get("/problems", problems::list),
        post("/problems", problems::add),
        get("/suite", problem::show),
        post("/suite", problem::act),
        get("/suite/file", problem::statement_file),
        get("/suite/download", problem::download::send),
        get("/suite/try", problem::trying::show),
        post("/suite/try", problem::trying::act),
        post("/suite/replay", problem::trying::replay),
        get("/history", history::page),
        get("/history.csv", history::csv),
        get("/runs/{run}/cases/{case}", cases::case),
        get("/runs/{run}/cases/{case}/input", cases::input),
        get("/staff", accounts::show),
        post("/staff", accounts::act),
        get("/school", school::show),
        post("/school", school::act),
        get("/queue", queue::show),
        get("/machine", machine::show),
        post("/machine", machine::backup),
    ]
}
