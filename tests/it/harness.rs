//! A teacher's machine in a temporary folder.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use sqlx::Connection;
use tempfile::TempDir;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;

pub const ROSE_CASE: &str = "2 3 1 1 2 3\n";
pub const SCARLET_CASE: &str = "5 1 2 1 4 1\n";
pub const CLASH_CASE: &str = "2\n0 0 0 10 0 0\n4 2 0 4 -3 0\n";

pub fn project_file(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// True, with a word of why, if a test cannot run here. In CI every test must.
pub fn skip_unless(available: bool, what: &str) -> bool {
    if !available {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs {what}");
        // The test harness does not capture this.
        _ = writeln!(std::io::stderr(), "skipping a test that needs {what}");
    }
    !available
}

pub fn runs(program: &str, args: &[&str]) -> bool {
    Command::new(program).args(args).output().is_ok_and(|output| output.status.success())
}

/// Waits for something that another process is about to make true.
#[track_caller]
pub fn eventually(mut is_true: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_true() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never came true");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// JSON Lines of `count` small cases, named from `first`.
pub fn numbered_cases(first: usize, count: usize) -> String {
    (first..first + count)
        .map(|n| format!("{{\"name\": \"c{n}\", \"input\": \"{0} 1 1 1 {0} 1\"}}\n", n + 1))
        .collect()
}

pub struct Desk {
    folder: TempDir,
    binary: PathBuf,
}

impl Desk {
    pub fn new() -> Self {
        Self::with_binary(env!("CARGO_BIN_EXE_snapjudge").into())
    }

    pub fn with_binary(binary: PathBuf) -> Self {
        Self { folder: TempDir::new().unwrap(), binary }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(&self.binary);
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SNAPJUDGE_"))
        {
            command.env_remove(name);
        }
        command.args(line.split_whitespace()).current_dir(self.folder.path());
        command.env("SNAPJUDGE_DATA", self.path("data")).env("TZ", "UTC").env_remove("CLICOLOR_FORCE");
        // Few tests need every compiler to be started. The benchmarks, which are optimised builds, keep the default.
        if cfg!(debug_assertions) {
            command.env("SNAPJUDGE_NO_WARM_UP", "1");
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.run_with(line, &[])
    }

    /// `more` are further arguments, which may hold spaces.
    pub fn run_with(&self, line: &str, more: &[&str]) -> Ran {
        Ran::of(self.command(line).args(more))
    }

    pub fn pipe(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        self.write(".stdin", input);
        Ran::of(self.command(line).stdin(std::fs::File::open(self.path(".stdin")).unwrap()))
    }

    /// The JSON Lines of a command that must succeed.
    #[track_caller]
    pub fn json(&self, line: &str) -> Vec<Value> {
        self.run_with(line, &["--json"]).status(0).json()
    }

    pub fn token(&self, holder: &str) -> String {
        self.run(&format!("token create {holder}")).status(0).stdout.trim().into()
    }

    pub fn serve(&self) -> Daemon {
        Daemon::start(&mut self.command("serve --listen 127.0.0.1:0"))
    }

    /// The first column of a query's rows, which must be text.
    pub fn sql(&self, query: &str) -> Vec<String> {
        sql(&self.path("data/history.db"), query)
    }
}

pub fn sql(database: &Path, query: &str) -> Vec<String> {
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(database).create_if_missing(true);
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut db = sqlx::SqliteConnection::connect_with(&options).await.unwrap();
        let rows = sqlx::query_scalar(sqlx::AssertSqlSafe(query)).fetch_all(&mut db).await.unwrap();
        db.close().await.unwrap();
        rows
    })
}

pub struct Ran {
    pub code: Option<i32>,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn status(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "{text:?} is not in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{text:?} is not in:\n{}", self.stderr);
        self
    }

    /// The command could not be done, and said so in one line.
    #[track_caller]
    pub fn refuses(self, text: &str) {
        let ran = self.status(2).says(text);
        let said = ran.stderr.lines().filter(|line| !line.contains(": read as "));
        assert_eq!((ran.stdout.as_str(), said.count()), ("", 1), "{}", ran.stderr);
    }

    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            bytes: output.stdout,
        }
    }
}

/// Some fields of each line of one type, joined by spaces, with `-` for one that is left out.
pub fn fields(lines: &[Value], kind: &str, names: &str) -> Vec<String> {
    let show = |line: &Value, name: &str| match line.pointer(&format!("/{name}")) {
        None => "-".to_owned(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    };
    let of_kind = lines.iter().filter(|line| line["type"] == kind);
    of_kind.map(|line| names.split(' ').map(|name| show(line, name)).collect::<Vec<_>>().join(" ")).collect()
}

/// A child that is killed if the test fails.
pub struct Process(pub Child);

impl Process {
    /// Ends it with a signal such as `TERM`.
    pub fn end(&mut self, signal: &str) -> ExitStatus {
        assert!(runs("sh", &["-c", &format!("kill -{signal} {}", self.0.id())]));
        self.0.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Daemon {
    pub process: Process,
    pub url: String,
    /// A teacher's.
    pub token: String,
}

impl Daemon {
    pub fn start(command: &mut Command) -> Self {
        Self::launch(command.stderr(Stdio::null()))
    }

    /// Its log goes to the desk's file `log`.
    pub fn start_logging(desk: &Desk, line: &str) -> Self {
        Self::launch(desk.command(line).stderr(std::fs::File::create(desk.path("log")).unwrap()))
    }

    pub fn launch(command: &mut Command) -> Self {
        let mut process = Process(command.spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim_end().strip_prefix("listening on ").expect("the daemon did not start").to_owned();
        let token = std::fs::read_to_string(command.get_current_dir().unwrap().join("data/teacher.token"));
        Self { process, url, token: token.unwrap_or_default().trim().into() }
    }

    pub fn address(&self) -> &str {
        self.url.split_once("://").unwrap().1
    }

    /// Runs a command through `--server`, with a data folder that cannot be used.
    pub fn run(&self, desk: &Desk, line: &str) -> Ran {
        Ran::of(&mut self.command(desk, line))
    }

    pub fn command(&self, desk: &Desk, line: &str) -> Command {
        let mut command = desk.command(line);
        command
            .args(["--server", &self.url, "--data", "/dev/null/unused"])
            .env("SNAPJUDGE_TOKEN", &self.token);
        command
    }
}

pub async fn connect(daemon: &Daemon) -> InterceptedService<Channel, impl Interceptor + Clone + use<>> {
    connect_as(daemon, &daemon.token).await
}

pub async fn connect_as(
    daemon: &Daemon,
    token: &str,
) -> InterceptedService<Channel, impl Interceptor + Clone + use<>> {
    let bearer: tonic::metadata::AsciiMetadataValue = format!("Bearer {token}").parse().unwrap();
    let sign = move |mut request: tonic::Request<()>| {
        request.metadata_mut().insert("authorization", bearer.clone());
        Ok(request)
    };
    InterceptedService::new(Channel::from_shared(daemon.url.clone()).unwrap().connect().await.unwrap(), sign)
}

/// An `upload -` whose standard input is still open.
pub struct OpenUpload {
    pub process: Process,
    lines: std::io::Lines<BufReader<std::process::ChildStdout>>,
}

impl OpenUpload {
    pub fn start(command: &mut Command) -> Self {
        let mut process = Process(command.arg("--json").stdin(Stdio::piped()).spawn().unwrap());
        let lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
        Self { process, lines }
    }

    pub fn send(&mut self, text: &str) {
        self.process.0.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub fn receive(&mut self, count: usize) -> Vec<Value> {
        self.lines.by_ref().take(count).map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
    }

    /// Closes its input, and gives the rest of its output.
    pub fn finish(mut self) -> Vec<Value> {
        drop(self.process.0.stdin.take());
        let rest = self.receive(usize::MAX);
        assert!(self.process.0.wait().unwrap().success());
        rest
    }
}
