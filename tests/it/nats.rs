//! A real `nats-server` on loopback. The unit tests and the benchmarks use it too.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::Duration;

use tempfile::TempDir;

/// Debian's is not on an ordinary user's path.
const PROGRAMS: [&str; 2] = ["nats-server", "/usr/sbin/nats-server"];

pub struct Nats {
    pub address: SocketAddr,
    pub process: Child,
    program: &'static str,
    folder: TempDir,
}

impl Nats {
    pub fn with_jetstream() -> Option<Self> {
        Self::start(Self::new_address(), "jetstream {}")
    }

    /// One of its own, so that no other test takes its port while it is down.
    pub fn new_address() -> SocketAddr {
        static STARTED: AtomicU8 = AtomicU8::new(1);
        let [low, high, ..] = std::process::id().to_le_bytes();
        (Ipv4Addr::new(127, high, low, STARTED.fetch_add(1, Relaxed)), 14222).into()
    }

    /// `None`, with a word of why, if it is not installed. In CI it must be.
    pub fn start(address: SocketAddr, settings: &str) -> Option<Self> {
        let is_there = |program: &&str| Command::new(program).arg("-v").output().is_ok();
        let Some(program) = PROGRAMS.into_iter().find(is_there).filter(|_| cfg!(target_os = "linux")) else {
            assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs nats-server");
            _ = writeln!(std::io::stderr(), "skipping a test that needs nats-server, on Linux");
            return None;
        };
        let folder = TempDir::new().unwrap();
        let mut settings = format!("{settings}\nlisten: \"{address}\"\n");
        // These servers can use longer subjects for acknowledgements, which the manual's rights must allow.
        if version_of(program) >= vec![2, 14] {
            settings += "feature_flags { js_ack_fc_v2: true }\n";
        }
        std::fs::write(folder.path().join("nats.conf"), settings).unwrap();
        Some(Self { address, process: launch(program, &folder, address), program, folder })
    }

    pub fn url(&self) -> String {
        format!("nats://{}", self.address)
    }

    pub fn kill(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }

    /// With nothing of what it had stored.
    pub fn start_again(&mut self) {
        self.kill();
        _ = std::fs::remove_dir_all(self.folder.path().join("store"));
        self.start_again_with_its_store();
    }

    pub fn start_again_with_its_store(&mut self) {
        self.kill();
        self.process = launch(self.program, &self.folder, self.address);
    }

    /// Whether any file that it has stored holds this.
    pub fn has_on_disk(&self, text: &str) -> bool {
        folder_holds(self.folder.path(), text)
    }

    /// What it has logged, such as each refusal for lack of a right.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap()
    }
}

pub fn folder_holds(folder: &std::path::Path, text: &str) -> bool {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten();
    let mut contents = files.filter_map(|file| std::fs::read(file.path()).ok());
    contents.any(|content| memchr::memmem::find(&content, text.as_bytes()).is_some())
}

fn version_of(program: &str) -> Vec<u32> {
    let printed = String::from_utf8(Command::new(program).arg("-v").output().unwrap().stdout).unwrap();
    printed.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}

fn launch(program: &str, folder: &TempDir, address: SocketAddr) -> Child {
    let store = folder.path().join("store");
    std::fs::create_dir_all(&store).unwrap();
    let mut command = Command::new(program);
    // With no other word on it, JetStream stores under the temporary folder.
    command.args(["-c", "nats.conf", "-l", "log"]).current_dir(folder.path()).env("TMPDIR", store);
    let mut process = command.stdin(Stdio::null()).spawn().unwrap();
    while TcpStream::connect(address).is_err() {
        assert_eq!(process.try_wait().unwrap(), None, "nats-server did not start");
        std::thread::sleep(Duration::from_millis(10));
    }
    process
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.kill();
    }
}
