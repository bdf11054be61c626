//! The manual's settings for nginx and systemd, read from the manual itself.
#![cfg(target_os = "linux")]

use std::net::{SocketAddr, TcpStream};
use std::process::Command;

use crate::harness::*;
use crate::nats::Nats;
use crate::programs::small_suite;
use crate::workers::{block_of_the_manual, log, make_certificate};

/// Debian's is not on an ordinary user's path.
const NGINX: [&str; 2] = ["nginx", "/usr/sbin/nginx"];

/// One nginx process with the manual's block, which passes requests to `daemon`. It keeps all its files on the desk.
fn start_nginx(desk: &Desk, address: SocketAddr, daemon: SocketAddr) -> Option<Process> {
    let program = NGINX.into_iter().find(|program| runs(program, &["-v"]));
    let has_tools = program.is_some() && runs("curl", &["--version"]);
    if skip_unless(has_tools, "nginx and curl") || !make_certificate(desk, &[address]) {
        return None;
    }
    let locations =
        block_of_the_manual("course", "grpc_pass").replace("127.0.0.1:50051", &daemon.to_string());
    let folders =
        ["client_body", "proxy", "fastcgi", "scgi", "uwsgi"].map(|kind| format!("{kind}_temp_path {kind};"));
    let settings = format!(
        "daemon off; master_process off; pid nginx.pid; error_log nginx.log; events {{}}
         http {{
             access_log off; {}
             server {{
                 listen {address} ssl http2; ssl_certificate cert.pem; ssl_certificate_key key.pem;
                 {locations}
             }}
         }}",
        folders.concat()
    );
    desk.write("nginx.conf", settings);
    let mut nginx = Command::new(program?);
    let mut nginx = Process(nginx.arg("-p").arg(desk.path("")).args(["-c", "nginx.conf"]).spawn().unwrap());
    eventually(|| {
        assert_eq!(nginx.0.try_wait().unwrap(), None, "nginx did not start");
        TcpStream::connect(address).is_ok()
    });
    Some(nginx)
}

#[test]
fn behind_the_manuals_nginx_block_pages_load_and_a_command_outlives_a_restart() {
    let desk = small_suite("");
    let [public, private] = [Nats::new_address(), Nats::new_address()];
    let Some(_nginx) = start_nginx(&desk, public, private) else { return };
    let serve = |flags: &str| {
        Daemon::start(
            &mut desk.command(&format!("serve --listen {private} --public-url https://{public} {flags}")),
        )
    };
    // With no cores, this daemon keeps the command waiting.
    let mut first = serve("--jobs 0");
    let mut page = Command::new("curl");
    page.args(["--silent", "--fail", "--location", "--noproxy", "*", "--cacert"]).arg(desk.path("cert.pem"));
    Ran::of(page.arg(format!("https://{public}/"))).status(0).prints("Sign in");

    desk.write("s101.txt", "ROSE\nSCARLET\n");
    let mut grade =
        desk.command(&format!("grade s101.txt --suite w --server https://{public} --tls-ca cert.pem"));
    let mut grade = Process(grade.env("SNAPJUDGE_TOKEN", &first.token).spawn().unwrap());
    eventually(|| fields(&desk.json("queue"), "job", "student") == ["s101"]);
    first.process.end("KILL");
    eventually(|| {
        assert_eq!(grade.0.try_wait().unwrap(), None, "the command gave up");
        log(&desk, "nginx.log").contains("Connection refused")
    });
    let _second = serve("");
    assert!(grade.0.wait().unwrap().success());
    assert_eq!(fields(&desk.json("history --student s101"), "run", "verdict"), ["accepted"]);
}

#[test]
fn the_manuals_user_unit_stops_and_restarts_as_the_packaged_unit_does() {
    // These say where the daemon's files are, or need root.
    let only_for_the_package = "User EnvironmentFile ExecStart StateDirectory StateDirectoryMode PrivateTmp ProtectHome \
                                ProtectSystem";
    let packaged = std::fs::read_to_string(project_file("packaging/debian/snapjudge.service")).unwrap();
    let service =
        packaged.lines().skip_while(|line| *line != "[Service]").take_while(|line| *line != "[Install]");
    let is_shared = |line: &&str| {
        line.split_once('=')
            .is_some_and(|(key, _)| !only_for_the_package.split(' ').any(|other| other == key))
    };
    let shared = Vec::from_iter(service.filter(is_shared));
    assert!(shared.contains(&"OOMPolicy=continue"));
    let user_unit = block_of_the_manual("course", "[Service]");
    for setting in shared {
        assert!(user_unit.lines().any(|line| line == setting), "docs/course.md lacks {setting}");
    }
}
