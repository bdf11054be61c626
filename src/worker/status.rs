//! Sends the worker's status to the daemon, and follows the orders that come back.

use std::sync::Arc;

use async_nats::{Request, RequestErrorKind};

use super::{Worker, replace_if_other};
use crate::model::{Digest, Error, Result};
use crate::nats::pieces;
use crate::nats::protocol::{self, BEAT, FORMAT, Header, Heartbeat, Orders};
use crate::tasks::locked;

impl Worker {
    pub(super) async fn keep_in_touch(self: Arc<Self>) {
        let mut last = None;
        let mut checked = self.checked.subscribe();
        loop {
            let trouble = self.send_status().await.err().map(|error| error.to_string());
            match &trouble {
                _ if last.as_ref() == Some(&trouble) => {}
                Some(trouble) => tracing::warn!("{trouble}"),
                None => tracing::info!("the daemon answers"),
            }
            last = Some(trouble);
            _ = tokio::time::timeout(BEAT, checked.changed()).await;
        }
    }

    /// A failed fetch is tried again, because the daemon repeats its order until the worker has the settings.
    pub(super) async fn keep_fetching_settings(self: Arc<Self>) {
        let mut wanted = self.wanted_settings.subscribe();
        while wanted.changed().await.is_ok() {
            let digest = *wanted.borrow_and_update();
            let Some(digest) = digest.filter(|&digest| digest != Digest::of(&self.settings.borrow())) else {
                continue;
            };
            match self.objects.settings(digest).await {
                Ok(settings) => replace_if_other(&self.settings, settings),
                Err(error) => tracing::warn!(%error, "cannot fetch the daemon's language settings"),
            }
        }
    }

    /// Also applies the orders in the daemon's answer.
    pub(super) async fn send_status(&self) -> Result<()> {
        self.link.check().await?;
        let status = Heartbeat {
            name: self.options.name.clone(),
            cores: self.cores(),
            checked: self.checked.borrow().clone(),
            pace: *locked(&self.pace),
            is_stopping: self.stopping.is_cancelled(),
            under_way: self.under_way().keys().copied().collect(),
        };
        let about = [(Header::Worker, self.id)];
        let mut pieces = pieces::split(&protocol::encode(&status), self.link.message_bytes(), &about);
        // Only the last piece is answered.
        let (headers, last_piece) = pieces.pop().unwrap_or_default();
        for (headers, piece) in pieces {
            _ = self.link.client.publish_with_headers(protocol::STATUS, headers, piece).await;
        }
        let request = Request::new().headers(headers).payload(last_piece).timeout(Some(2 * BEAT));
        let server = &self.link.server;
        let answer = self.link.client.send_request(protocol::STATUS, request).await.map_err(|error| {
            Error::unreachable(match error.kind() {
                RequestErrorKind::NoResponders => {
                    format!("no daemon uses the NATS server at {server} yet; waiting for one")
                }
                _ => format!(
                    "no daemon answers through {server}; if this continues, check this user's rights there"
                ),
            })
        })?;
        if !protocol::is_of_this_format(&answer) {
            self.queues.send_replace(None);
            let theirs = protocol::format_of(&answer);
            return Err(Error::conflict(format!(
                "the server has version {theirs:?} and this worker has version {FORMAT:?}, so the worker grades nothing; install the same version on both"
            )));
        }
        let Orders { queues, settings, unwanted } = protocol::decode(&answer.payload)?;
        replace_if_other(&self.queues, queues);
        self.wanted_settings.send_replace(settings);
        let under_way = self.under_way();
        unwanted.iter().filter_map(|id| under_way.get(id)).for_each(|task| task.unwanted.cancel());
        Ok(())
    }
}
