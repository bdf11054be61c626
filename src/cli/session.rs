//! Where a command goes: to a named daemon, to the data folder's, or to a judge in this process.

use crate::judge::Options;
use crate::model::Isolation;
use std::path::PathBuf;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use tokio::sync::OnceCell;

use crate::client::Client;
use crate::data_folder::DataFolder;
use crate::server::Embedded;

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Place {
    /// The data folder [default: snapjudge, in your platform's data folder]
    #[arg(long, global = true, value_name = "DIR", env = "SNAPJUDGE_DATA", value_parser = any_path)]
    data: Option<PathBuf>,
    /// Use the daemon at this address instead of a data folder
    #[arg(long, global = true, value_name = "URL", env = "SNAPJUDGE_SERVER")]
    server: Option<String>,
    /// Insist on one kind of sandbox [default: the best that works]
    #[arg(long, global = true, value_name = "KIND", env = "SNAPJUDGE_SANDBOX", value_parser = ["namespaces", "landlock"])]
    sandbox: Option<String>,
    /// Run programs with no sandbox, able to do all that you can
    #[arg(long, global = true)]
    no_sandbox: bool,
}

/// clap's own parser refuses an empty variable, which should count as unset.
fn any_path(text: &str) -> Result<PathBuf> {
    Ok(text.into())
}

/// Connects on first use, so that a command with bad arguments touches nothing.
pub struct Session {
    place: Place,
    client: OnceCell<Client>,
    embedded: OnceCell<Embedded>,
}

impl Session {
    pub fn new(place: Place) -> Self {
        Self { place, client: OnceCell::new(), embedded: OnceCell::new() }
    }

    pub fn folder(&self) -> Result<DataFolder> {
        let path = match self.place.data.clone().filter(|path| !path.as_os_str().is_empty()) {
            Some(path) => path,
            None => etcetera::base_strategy::choose_native_strategy()
                .context("you have no home folder; name a data folder with --data")?
                .data_dir()
                .join("snapjudge"),
        };
        Ok(DataFolder::open(&path)?)
    }

    /// For a judge in this process.
    pub fn options(&self) -> Result<Options> {
        let insisted = self.place.sandbox.as_deref().map(str::parse).transpose()?;
        Ok(Options { isolation: if self.place.no_sandbox { Some(Isolation::None) } else { insisted } })
    }

    pub async fn client(&self) -> Result<&Client> {
        self.client.get_or_try_init(|| self.connect()).await
    }

    async fn connect(&self) -> Result<Client> {
        let with_daemon = |client| {
            if self.place.no_sandbox {
                super::view::note("a daemon is doing the work, so its own sandbox settings apply");
            }
            Ok(client)
        };
        if let Some(url) = self.place.server.as_deref().filter(|url| !url.is_empty()) {
            return with_daemon(Client::connect_url(url).await?);
        }
        let folder = self.folder()?;
        if let Some(client) = Client::connect_folder(&folder).await? {
            return with_daemon(client);
        }
        let (embedded, pipe) = Embedded::start(folder, self.options()?).await?;
        _ = self.embedded.set(embedded);
        Ok(Client::connect_pipe(pipe).await?)
    }

    pub async fn close(&self) {
        if let Some(embedded) = self.embedded.get() {
            embedded.stop().await;
        }
    }
}
