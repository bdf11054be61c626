//! Where a command goes: to a named daemon, to the data folder's, or to a judge in this process.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use tokio::sync::OnceCell;

use crate::client::{Client, Connection};
use crate::data_folder::DataFolder;
use crate::formats::files::read_file;
use crate::formats::roster::read_roster;
use crate::model::{Isolation, Limit, Limits, Member, Notes, zone};
use crate::runner::languages::Languages;
use crate::server::Embedded;
use crate::service::{LockWait, Options};

// The flags that every command takes. A doc comment on flags that are flattened would become help.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct GlobalFlags {
    /// The data folder [default: snapjudge, in your platform's data folder]
    #[arg(long, global = true, value_name = "DIR", env = "SNAPJUDGE_DATA", value_parser = any_path)]
    data: Option<PathBuf>,
    /// Use the daemon at this address instead of a data folder
    #[arg(long, global = true, value_name = "URL", env = "SNAPJUDGE_SERVER")]
    server: Option<String>,
    /// Trust this certificate for an https:// --server, in place of the system's
    #[arg(long, global = true, value_name = "FILE", env = "SNAPJUDGE_TLS_CA")]
    tls_ca: Option<PathBuf>,
    /// Set a limit, such as case-bytes=64MiB; docs/upkeep.md lists them
    #[arg(long, global = true, value_name = "NAME=VALUE", env = "SNAPJUDGE_MAX", value_delimiter = ',', value_parser = Limit::parse)]
    max: Vec<(Limit, usize)>,
    /// Require one kind of sandbox [default: the best that works]
    #[arg(long, global = true, value_name = "KIND", env = "SNAPJUDGE_SANDBOX", value_parser = ["namespaces", "landlock"])]
    sandbox: Option<String>,
    /// Run programs with no sandbox, so that they can do anything that you can
    #[arg(long, global = true)]
    no_sandbox: bool,
}

/// clap's own parser refuses an empty variable, which should count as unset.
fn any_path(text: &str) -> Result<PathBuf> {
    Ok(text.into())
}

/// Connects on first use, so that a command with bad arguments touches nothing.
pub struct Session {
    pub limits: Limits,
    flags: GlobalFlags,
    client: OnceCell<Client>,
    embedded: OnceCell<Embedded>,
    lock_wait: LockWait,
}

impl Session {
    pub fn new(flags: GlobalFlags) -> Self {
        Self {
            limits: Limits::new(&flags.max),
            flags,
            client: OnceCell::new(),
            embedded: OnceCell::new(),
            lock_wait: LockWait::default(),
        }
    }

    fn server(&self) -> Option<&str> {
        self.flags.server.as_deref().filter(|url| !url.is_empty())
    }

    fn folder_path(&self) -> Result<PathBuf> {
        Ok(match self.flags.data.clone().filter(|path| !path.as_os_str().is_empty()) {
            Some(path) => path,
            None => etcetera::base_strategy::choose_native_strategy()
                .context("you have no home folder; name a data folder with --data")?
                .data_dir()
                .join("snapjudge"),
        })
    }

    /// Answers without creating the data folder or connecting to a judge.
    pub fn may_have_own_languages(&self) -> bool {
        self.server().is_some()
            || self.folder_path().is_ok_and(|path| DataFolder::may_have_language_settings(&path))
    }

    pub fn folder(&self) -> Result<DataFolder> {
        let folder = DataFolder::open(&self.folder_path()?)?;
        if folder.is_new() {
            super::view::notes(folder.network_warning().as_slice());
        }
        Ok(folder)
    }

    /// The options for a judge that runs in this process.
    pub fn options(&self) -> Result<Options> {
        let insisted = self.flags.sandbox.as_deref().map(str::parse).transpose()?;
        Ok(Options {
            isolation: if self.flags.no_sandbox { Some(Isolation::None) } else { insisted },
            limits: self.limits,
            lock_wait: self.lock_wait.clone(),
            ..Options::default()
        })
    }

    /// The students of a `--roster`, if one was given.
    pub fn read_roster(&self, file: Option<&Path>) -> Result<Option<Vec<Member>>> {
        file.map(|file| self.read_table(|limits, notes| read_roster(file, &zone::local(), limits, notes)))
            .transpose()
    }

    /// Prints the notes that `read` makes about its file.
    pub fn read_table<T>(
        &self,
        read: impl FnOnce(Limits, &mut Notes) -> crate::model::Result<T>,
    ) -> Result<T> {
        let mut notes = Notes::new();
        let table = read(self.limits, &mut notes)?;
        super::view::notes(&notes);
        Ok(table)
    }

    /// Whether `--server` names a daemon, or a daemon is serving the data folder.
    pub fn has_daemon(&self) -> Result<bool> {
        Ok(self.server().is_some() || self.folder()?.has_daemon()?)
    }

    pub async fn client(&self) -> Result<&Client> {
        self.client.get_or_try_init(|| self.connect()).await
    }

    /// Asks the judge for its languages, by which a command tells which files are programs.
    ///
    /// For a teacher, this fails if the language settings have a mistake.
    pub async fn languages(&self) -> Result<Languages> {
        Ok(Languages::from_named(&self.client().await?.languages().await?))
    }

    async fn connect(&self) -> Result<Client> {
        let given = std::env::var("SNAPJUDGE_TOKEN")
            .ok()
            .map(|token| token.trim().to_owned())
            .filter(|token| !token.is_empty());
        let with_daemon = |connection| {
            if self.flags.no_sandbox {
                super::view::note("a daemon is running the programs, so the daemon's sandbox settings apply");
            }
            connection
        };
        // The folder's own token never goes to an address.
        if let Some(url) = self.server() {
            let authority =
                self.flags.tls_ca.as_deref().map(|file| read_file(file, self.limits)).transpose()?;
            return Ok(Client::new(
                with_daemon(Connection::connect_url(url, authority).await?),
                given.as_deref(),
            )?);
        }
        let folder = self.folder()?;
        let connection = match Connection::connect_folder(&folder).await? {
            Some(connection) => with_daemon(connection),
            None => {
                let (embedded, pipe) = Embedded::start(folder.clone(), self.options()?).await?;
                _ = self.embedded.set(embedded);
                Connection::connect_pipe(pipe).await?
            }
        };
        Ok(Client::new(connection, given.or(folder.teacher_token()).as_deref())?)
    }

    /// Prints one note if the command is waiting for another process to unlock the database. It never returns.
    pub async fn explain_any_wait<T>(&self) -> T {
        loop {
            tokio::time::sleep(Duration::from_millis(1500)).await;
            let is_waiting = match self.client.get().filter(|_| !self.embedded.initialized()) {
                Some(of_daemon) => of_daemon.is_waiting_for_lock().await,
                None => self.lock_wait.is_waiting(),
            };
            if is_waiting {
                super::view::note(
                    "waiting for another program, such as a suspended upload, that has the database locked; Ctrl-C gives up",
                );
                return std::future::pending().await;
            }
        }
    }

    pub async fn close(&self) {
        if let Some(embedded) = self.embedded.get() {
            embedded.stop().await;
        }
    }
}

/// The user's login name, which is recorded with their rulings and comments.
pub fn user_name() -> String {
    let named = ["USER", "USERNAME", "LOGNAME"].into_iter().find_map(|variable| std::env::var(variable).ok());
    #[cfg(unix)]
    let named = named.or_else(|| Some(nix::unistd::User::from_uid(nix::unistd::getuid()).ok()??.name));
    named.unwrap_or("a teacher".into())
}
