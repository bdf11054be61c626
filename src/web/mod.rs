//! The web pages. They read forms, call the service and write HTML, and hold no rule about marks or access.

mod advice;
mod assets;
mod attachments;
mod events;
mod failure;
mod guard;
mod home;
mod layout;
mod links;
mod lti;
mod markdown;
mod messages;
mod news;
mod own_marks;
mod replay;
mod results;
mod school;
mod scoreboard;
mod scoreboard_table;
mod sign_in;
mod staff;
mod standing;
mod student_or_staff;
mod task;
mod tried;
mod visitor;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{self, MethodRouter};
use tokio::sync::Semaphore;

pub(crate) use self::guard::Site;
use crate::model::{LTI_KEYS_PATH, LTI_LAUNCH_PATH, LTI_LOGIN_PATH, SCHOOL_CALLBACK_PATH};
use crate::service::Service;

/// For every form but a task's and those of staff, which keep their own limits.
const SMALL_FORM_BYTES: usize = 16 << 10;

/// A platform may put a great deal into the token of a launch.
const LAUNCH_BYTES: usize = 128 << 10;
/// How many forms with a program in them are read at once for people who are not signed in.
const STRANGERS_AT_ONCE: usize = 32;

/// What every page works with.
#[derive(Clone)]
struct Web {
    service: Arc<Service>,
    site: Arc<Site>,
    strangers: Arc<Semaphore>,
    held: Arc<staff::HeldState>,
}

/// A method and a path, with what answers them.
type Route = (Method, &'static str, MethodRouter<Web>);

fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Web>) -> Route {
    (Method::GET, path, routing::get(handler))
}

fn post<T: 'static>(path: &'static str, handler: impl Handler<T, Web>) -> Route {
    (Method::POST, path, routing::post(handler))
}

fn routes() -> Vec<Route> {
    let for_anybody = [
        get("/", home::show),
        get("/assets/{version}/{*name}", assets::serve),
        get("/login", sign_in::show),
        post("/login", sign_in::sign_in),
        get("/login/school", school::begin),
        get(SCHOOL_CALLBACK_PATH, school::callback),
        post("/login/school", school::answer),
        get(LTI_LOGIN_PATH, lti::login),
        post(LTI_LOGIN_PATH, lti::login),
        post(LTI_LAUNCH_PATH, lti::launch.layer(DefaultBodyLimit::max(LAUNCH_BYTES))),
        post("/lti/continue", lti::answer),
        get(LTI_KEYS_PATH, lti::keys),
        get("/lti/register/{invitation}", lti::register),
        post("/logout", sign_in::sign_out),
        get("/task", task::show),
        post("/task", task::act),
        get("/task/file", task::statement_file),
        post("/task/replay", task::replay),
        post("/task/start", task::start::start),
        post("/task/question", messages::ask),
        get("/task/released", task::released::download),
        get("/news", news::poll),
        get("/scoreboard", scoreboard::show),
        get("/scoreboard/events", scoreboard::events),
        get("/console", task::console::read),
        post("/console", task::console::type_in),
        get("/draft", task::drafts::latest_draft),
        post("/draft", task::drafts::save_draft),
        get("/marks", results::marks),
        get("/runs/{run}", results::run),
        get("/runs/{run}/events", results::events),
        post("/runs/{run}/replay", replay::of_a_run),
    ];
    for_anybody.into_iter().chain(staff::routes()).collect()
}

/// Every route in the form `GET /task`, so that a test can check that it tries them all.
pub fn route_names() -> Vec<String> {
    routes().into_iter().map(|(method, path, _)| format!("{method} {path}")).collect()
}

pub(crate) fn router(service: Arc<Service>, site: Site) -> Router {
    let held = Arc::<staff::HeldState>::default();
    service.tasks().spawn_until_stopped(held.clone().keep_swept());
    let cleared = held.clone();
    service.when_forgetting(move || cleared.clear());
    let web =
        Web { service, site: Arc::new(site), strangers: Arc::new(Semaphore::new(STRANGERS_AT_ONCE)), held };
    routes()
        .into_iter()
        .fold(Router::new(), |router, (_, path, handler)| router.route(path, handler))
        .layer(DefaultBodyLimit::max(SMALL_FORM_BYTES))
        .layer(axum::middleware::from_fn_with_state(web.clone(), guard::guard))
        .with_state(web)
}
