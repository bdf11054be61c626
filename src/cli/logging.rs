//! The log of a daemon or a worker.

use std::io::IsTerminal;

use tracing::Level;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

// The flag of any command that keeps a log.
#[derive(clap::Args)]
pub struct LogFlag {
    /// How much to log on standard error: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info", env = "SNAPJUDGE_LOG")]
    log: Level,
}

impl LogFlag {
    pub fn start(&self) {
        // The NATS client logs whole messages, and each try to connect. Its failures are told in our own words.
        let without_nats = Targets::new().with_default(self.log).with_target("async_nats", LevelFilter::OFF);
        tracing_subscriber::fmt()
            .with_max_level(self.log)
            .with_target(false)
            .with_ansi(std::io::stderr().is_terminal())
            .with_writer(std::io::stderr)
            .log_internal_errors(false)
            .finish()
            .with(without_nats)
            .init();
    }
}
