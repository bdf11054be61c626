//! Students' programs for `snap`, and a daemon for them to wait on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::harness::*;
use crate::measure::timed;

/// The first release, whose queue and Python are the baselines.
pub const FIRST_RELEASE: &str = "21c60dd";
pub const LAST_RELEASE: &str = "ea3201b";

/// A Python with many packages takes four times as long to start, which would flatter every ratio.
pub const SYSTEM_PATH: &str = "/usr/bin:/bin";

#[derive(Clone, Copy)]
pub enum Language {
    Python,
    Cpp,
    Java,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quality {
    Right,
    /// It forgets the columns.
    Wrong,
    Looping,
}

/// Its extension and its source.
pub fn program(language: Language, quality: Quality, student: usize) -> (&'static str, String) {
    let sum = if quality == Quality::Wrong { "v[2] + v[4]" } else { "v[2] + v[3] + v[4] + v[5]" };
    let least = if quality == Quality::Looping { 0 } else { i32::MAX };
    match language {
        Language::Python => (
            "py",
            format!(
                "# s{student}\nv = list(map(int, input().split()))\nwhile v[0] > {least}:\n    pass\n\
                 print('ROSE' if ({sum}) % 2 else 'SCARLET')\n"
            ),
        ),
        Language::Cpp => (
            "cpp",
            format!(
                "// s{student}\n#include <{}>\nvolatile long least = {least};\n\
                 int main() {{ long v[6]; for (auto &x : v) std::cin >> x; while (v[0] > least) {{}}\n\
                 std::cout << (({sum}) % 2 ? \"ROSE\" : \"SCARLET\") << std::endl; }}\n",
                ["bits/stdc++.h", "iostream"][student % 2]
            ),
        ),
        Language::Java => (
            "java",
            format!(
                "// s{student}\nclass Main {{ public static void main(String[] a) {{\n\
                 var in = new java.util.Scanner(System.in); long[] v = new long[6];\n\
                 for (int i = 0; i < 6; i++) v[i] = in.nextLong(); while (v[0] > {least}) {{}}\n\
                 System.out.println(({sum}) % 2 == 1 ? \"ROSE\" : \"SCARLET\"); }} }}\n"
            ),
        ),
    }
}

/// Built from this checkout's history, once.
pub fn released_binary(commit: &str) -> Option<PathBuf> {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("released-{commit}"));
    let binary = home.join("bin/snapjudge");
    let source = format!("file://{}", project_file(""));
    let install =
        ["install", "--locked", "--git", &source, "--rev", commit, "--root", home.to_str()?, "snapjudge"];
    (binary.is_file() || runs("cargo", &install)).then_some(binary)
}

pub fn serve(desk: &Desk, flags: &str) -> Daemon {
    Daemon::start(desk.command(&format!("serve --listen 127.0.0.1:0 {flags}")).env("PATH", SYSTEM_PATH))
}

pub fn count_runs(desk: &Desk, condition: &str) -> usize {
    let query = format!("SELECT count(*) || '' FROM runs WHERE submission NOT NULL AND {condition}");
    desk.sql(&query)[0].parse().unwrap()
}

/// A daemon with the assignment `hw`.
pub struct Judge {
    pub daemon: Daemon,
    pub desk: Desk,
}

impl Judge {
    /// It has been idle for a while.
    pub fn start(desk: Desk) -> Self {
        desk.run("assignment create hw --suite snap").status(0);
        let daemon = serve(&desk, "");
        std::thread::sleep(Duration::from_secs(12));
        Self { daemon, desk }
    }

    pub fn submission(&self, language: Language, quality: Quality, student: usize) -> Command {
        let (extension, source) = program(language, quality, student);
        let file = format!("s{student}.{extension}");
        self.desk.write(&file, source);
        self.daemon.command(&self.desk, &format!("grade {file} --assignment hw --json"))
    }

    /// The seconds until `grade` ends, and so until any counterexample has come too.
    pub fn wait(&self, language: Language, quality: Quality, student: usize) -> f64 {
        let mut command = self.submission(language, quality, student);
        let (ran, seconds) = timed(|| Ran::of(&mut command).status(0));
        let deserved = match quality {
            Quality::Right => "accepted",
            Quality::Wrong => "wrong_answer",
            Quality::Looping => "time_limit",
        };
        assert_eq!(fields(&ran.json(), "run", "verdict"), [deserved]);
        seconds
    }
}
