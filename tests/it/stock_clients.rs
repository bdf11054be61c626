//! Clients that know nothing of this crate.

use std::process::Command;

use crate::harness::*;

#[test]
fn a_python_client_made_from_the_proto_streams_and_pages() {
    if skip_unless(runs("python3", &["-c", "import grpc_tools"]), "Python with grpcio-tools") {
        return;
    }
    let desk = Desk::new();
    let daemon = desk.serve();
    let stubs = desk.path("").display().to_string();
    let generate = "python3 -m grpc_tools.protoc -I proto --python_out=\"$0\" --grpc_python_out=\"$0\" proto/snapjudge/v1/*.proto";
    Ran::of(Command::new("sh").args(["-c", generate, &stubs]).current_dir(project_file(""))).status(0);

    let mut client = Command::new("python3");
    client
        .args([&project_file("examples/python/client.py"), daemon.address()])
        .env("PYTHONPATH", stubs)
        .env("SNAPJUDGE_TOKEN", &daemon.token);
    let expected = "\
tiny ROSE VERDICT_ACCEPTED
corridor SCARLET VERDICT_WRONG_ANSWER
head-on CLASH VERDICT_ACCEPTED
broken - VERDICT_INVALID_INPUT
padded SAFE VERDICT_SOLVED
run 1: 3 of 5 passed
page: padded broken
page: head-on corridor
page: tiny
";
    assert_eq!(Ran::of(&mut client).status(0).stdout, expected);
}

#[test]
fn the_grpcurl_examples_in_the_docs_work() {
    if skip_unless(runs("grpcurl", &["-version"]), "grpcurl") {
        return;
    }
    let desk = Desk::new();
    let daemon = desk.serve();
    let page = std::fs::read_to_string(project_file("docs/api.md")).unwrap();
    let script =
        page.split_once("## grpcurl").unwrap().1.split("```").nth(1).unwrap().strip_prefix("sh").unwrap();
    Ran::of(
        Command::new("sh")
            .args(["-ec", &script.replace("127.0.0.1:50051", daemon.address())])
            .env("SNAPJUDGE_TOKEN", &daemon.token),
    )
    .status(0)
    .prints("snapjudge.v1.JudgeService")
    .prints("\"status\": \"SERVING\"")
    .prints("\"answer\": \"ROSE\"")
    .prints("\"time\": \"1/2\"")
    .prints("\"closed\"")
    .prints("nextPageToken");
}
