//! Runs the tests in `tests/browser`, which drive Chromium against a real daemon.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use crate::harness::*;
use crate::programs::lacks;

fn run(file: &str) {
    let has_tools = runs("node", &["--version"])
        && ["chromium-headless-shell", "chromium"].iter().any(|chromium| runs(chromium, &["--version"]))
        && Path::new(&project_file("tests/browser/node_modules/playwright-core")).exists();
    if skip_unless(has_tools, "node, chromium and `npm ci --prefix tests/browser`") || lacks("c python") {
        return;
    }
    let mut node = Command::new("node");
    node.arg("--test-reporter=spec").arg(project_file(&format!("tests/browser/{file}.test.js")));
    Ran::of(node.env("SNAPJUDGE_BINARY", env!("CARGO_BIN_EXE_snapjudge"))).status(0).prints("fail 0");
}

#[test]
fn signing_in() {
    run("signing-in");
}

#[test]
fn drafts() {
    run("drafts");
}

#[test]
fn trying_and_submitting() {
    run("working");
}

#[test]
fn files_in_tabs_and_the_choice_of_language() {
    run("workspace");
}

#[test]
fn the_console() {
    run("console");
}

#[test]
fn the_stepper() {
    run("stepper");
}

#[test]
fn older_browsers_and_many_tabs() {
    run("fallbacks");
}

#[test]
fn a_teachers_own_problem() {
    run("own-problem");
}

#[test]
fn the_exercise_editor() {
    run("editor");
}

#[test]
fn a_course_from_the_library() {
    run("library");
}

#[test]
fn a_timed_test() {
    run("timed");
}

#[test]
fn a_contest() {
    run("contest");
}

#[test]
fn two_assistants_mark_a_class() {
    run("marking");
}

#[test]
fn a_teachers_week() {
    run("teaching");
}

#[test]
fn every_page_of_staff_is_accessible_and_keeps_markup_as_text() {
    run("staff-pages");
}

#[test]
fn every_page_is_accessible_and_keeps_markup_as_text() {
    run("every-page");
}

#[test]
fn school_sign_in_and_a_learning_platform() {
    let has_the_platform = Path::new(&project_file("tests/peers/open_edx/.venv/bin/python")).exists();
    if !skip_unless(has_the_platform, "Open edX's code in tests/peers/open_edx/.venv, which .ci/run installs")
    {
        run("school");
    }
}
