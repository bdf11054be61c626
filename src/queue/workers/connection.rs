//! Keeps the daemon's connection and session in NATS alive, and answers what the workers send.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use async_nats::{Message, Request, Subscriber};
use futures_util::StreamExt;

use super::session::NatsSession;
use super::{Workers, reply};
use crate::model::{Digest, Error, Result};
use crate::nats::pieces::{Assembled, PieceAssembler};
use crate::nats::protocol::{self, BEAT, Header, Heartbeat, Orders, PieceReceipt, WorkerId};
use crate::nats::{FAILOVER, NatsLink, NatsServer, Side};
use crate::tasks::locked;

/// Orders list one unwanted task for each so many bytes that a message may hold, which leaves room for their other fields.
const BYTES_FOR_AN_UNWANTED_TASK: usize = 64;

impl Workers {
    /// Records what is wrong with NATS, and logs it if that has changed.
    fn note_trouble(&self, trouble: Option<Error>) {
        let trouble = trouble.map(|error| error.to_string());
        self.table().set_open(trouble.is_none());
        if std::mem::replace(&mut *locked(&self.trouble), trouble.clone()) != trouble {
            match trouble {
                Some(trouble) => tracing::warn!("{trouble}"),
                None => tracing::info!("work can go to workers"),
            }
        }
    }

    pub(super) async fn keep_connected(self: Arc<Self>, server: NatsServer) {
        let connect = async || {
            let link = server.connect(Side::Daemon).await?;
            let messages = link.client.subscribe(protocol::TO_THE_DAEMON).await;
            Result::<_>::Ok((messages.map_err(|error| link.failure(error))?, link))
        };
        let (messages, link) = loop {
            match connect().await {
                Ok(connected) => break connected,
                Err(error) => self.note_trouble(Some(error)),
            }
            tokio::time::sleep(BEAT).await;
        };
        // A daemon that meets another gives up for good, or it would take over whenever the other was held up.
        tokio::select! {
            () = self.answer_workers(&link, messages) => {}
            other_daemon = self.keep_a_session(&link) => self.note_trouble(Some(other_daemon)),
        }
    }

    /// Checks the session once a beat. It ends only if another daemon turns out to use this NATS server.
    async fn keep_a_session(&self, link: &NatsLink) -> Error {
        let mut last_worked = Instant::now();
        loop {
            let renewed = match self.renew_session(link).await {
                Err(other_daemon @ Error::Conflict(_)) => return other_daemon,
                renewed => renewed,
            };
            if renewed.is_ok() {
                last_worked = Instant::now();
            } else if last_worked.elapsed() > FAILOVER
                && let Some(session) = self.session()
            {
                // Its streams may be on nodes that will not come back.
                session.spoil();
            }
            self.nats_has_answered.store(renewed.is_ok(), Relaxed);
            self.note_trouble(renewed.err());
            _ = tokio::time::timeout(BEAT, self.look_now.notified()).await;
        }
    }

    /// Begins a new session if NATS has lost the last one, or if that is spoilt.
    async fn renew_session(&self, link: &NatsLink) -> Result<()> {
        link.check().await?;
        if let Some(session) = self.session()
            && session.is_sound().await?
        {
            return Ok(());
        }
        self.table().set_open(false);
        self.session.send_replace(None);
        let ping = Request::new().timeout(Some(BEAT));
        if link.client.send_request(protocol::IS_ANYBODY_THERE, ping).await.is_ok() {
            return Err(Error::conflict(format!(
                "another snapjudge server uses the NATS server at {}; give each its own NATS server or account, and then restart this server",
                link.server
            )));
        }
        self.session.send_replace(Some(Arc::new(NatsSession::open(link).await?)));
        Ok(())
    }

    async fn answer_workers(self: &Arc<Self>, link: &NatsLink, mut messages: Subscriber) {
        let mut has_had_a_session = false;
        let mut statuses = PieceAssembler::default();
        while let Some(message) = messages.next().await {
            // While this daemon has no session, the worker may be another daemon's.
            let session = self.session();
            has_had_a_session |= session.is_some();
            match (message.subject.as_str(), session) {
                (protocol::REPORT, session) => {
                    let unwanted = self.table().pass_on(message);
                    if let Some(message) = unwanted
                        && session.is_some()
                    {
                        reply(link, &message, &PieceReceipt::Unwanted).await;
                    }
                }
                (protocol::STATUS, Some(session)) => {
                    if let Some(id) = Header::Worker.number(&message)
                        && let Assembled::Whole(status) = statuses.add(id, &message)
                    {
                        self.answer_status(
                            session,
                            id,
                            protocol::decode(&status).unwrap_or_default(),
                            message,
                        );
                    }
                }
                (protocol::IS_ANYBODY_THERE, _) if has_had_a_session => reply(link, &message, &()).await,
                _ => {}
            }
        }
    }

    /// `message` is the last piece of the status.
    fn answer_status(
        self: &Arc<Self>,
        session: Arc<NatsSession>,
        id: WorkerId,
        status: Heartbeat,
        message: Message,
    ) {
        let has_them = |settings: &bytes::Bytes| {
            status.checked.as_ref().is_some_and(|checked| checked.settings == Digest::of(settings))
        };
        let settings = self.read_settings().ok().filter(|settings| !has_them(settings));
        let format = protocol::format_of(&message);
        let (pool, mut unwanted) = self.table().note_status(id, status, format);
        unwanted.truncate(session.link.message_bytes() / BYTES_FOR_AN_UNWANTED_TASK);
        let workers = self.clone();
        tokio::spawn(async move {
            let mut orders = Orders { unwanted, ..Orders::default() };
            let prepare = async {
                if let Some(settings) = settings {
                    orders.settings = Some(session.send_settings(&settings).await?);
                }
                if let Some(pool) = pool {
                    orders.queues = Some(session.queues(pool, id).await?);
                }
                Result::<_>::Ok(())
            };
            let failure = prepare.await.err();
            *locked(&workers.orders_trouble) = failure.map(|error| (error.to_string(), Instant::now()));
            reply(&session.link, &message, &orders).await;
        });
    }
}
