//! Clients that know nothing of this crate.

use std::process::Command;

use crate::harness::*;

/// In the desk's folder `stubs`.
fn make_stubs(desk: &Desk) {
    let generate = "mkdir \"$0\" && python3 -m grpc_tools.protoc -I proto --python_out=\"$0\" --grpc_python_out=\"$0\" \
                    proto/snapjudge/v1/*.proto";
    Ran::of(Command::new("sh").args(["-c", generate]).arg(desk.path("stubs")).current_dir(project_file("")))
        .status(0);
}

/// Those of docs/api.md, from a heading on.
fn scripts_under(heading: &str) -> Vec<String> {
    let page = std::fs::read_to_string(project_file("docs/api.md")).unwrap();
    let blocks = page.split_once(heading).unwrap().1.split("```sh").skip(1);
    blocks.map(|block| block.split("```").next().unwrap().into()).collect()
}

#[test]
fn a_python_client_made_from_the_proto_streams_and_pages() {
    if skip_unless(runs("python3", &["-c", "import grpc_tools"]), "Python with grpcio-tools") {
        return;
    }
    let desk = Desk::new();
    let daemon = desk.serve();
    make_stubs(&desk);

    let mut client = Command::new("python3");
    client
        .args([&project_file("examples/python/client.py"), daemon.address()])
        .env("PYTHONPATH", desk.path("stubs"))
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
    let script = scripts_under("## grpcurl").remove(0);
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

#[test]
fn the_examples_under_tls_in_the_docs_work() {
    let has_tools = runs("grpcurl", &["-version"]) && runs("openssl", &["version"]);
    if skip_unless(
        has_tools && runs("python3", &["-c", "import grpc_tools"]),
        "grpcurl, openssl and grpcio-tools",
    ) {
        return;
    }
    let desk = Desk::new();
    let scripts = scripts_under("## Under TLS");
    let shell = |script: &str| {
        let mut shell = Command::new("sh");
        let script = format!("snapjudge() {{ \"$0\" \"$@\"; }}\n{script}");
        shell.args(["-ec", &script, env!("CARGO_BIN_EXE_snapjudge")]).current_dir(desk.path(""));
        shell
    };
    let (certificate, serve) = scripts[0].split_once("snapjudge serve").unwrap();
    Ran::of(&mut shell(certificate)).status(0);
    let daemon = Daemon::start(&mut desk.command(&format!("serve --listen 127.0.0.1:0 {serve}")));
    make_stubs(&desk);
    let port = daemon.address().rsplit(':').next().unwrap();
    let clients = scripts[1].replace("50051", port).replace("examples/", &project_file("examples/"));
    let ran = Ran::of(shell(&clients).env("SNAPJUDGE_TOKEN", &daemon.token)).status(0);
    ran.prints("\"answer\": \"ROSE\"").prints("solved").prints("run 2: 3 of 5 passed");
}
