//! Keeps files in JetStream in pieces, which are written and read one request at a time. A piece is named by its
//! offset, and a name always stands for the same content, so pieces from two uploads of a file fit together.
//!
//! NATS's own object store pushes a whole file at its reader through a consumer. That crowds out the heartbeats on
//! a slow link, and needs rights that differ between versions of the server. Reading a piece needs only one right.

use async_nats::jetstream::message::StreamMessage;
use async_nats::jetstream::stream::{self, StorageType};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::link::{NatsLink, TRIES};
use super::protocol::{self, BEAT, Header};
use crate::local_files::disk_error;
use crate::model::Result;

/// One of the two streams that hold files. Operators' lists of rights name these streams and their subjects.
#[derive(Clone, Copy)]
pub enum ObjectStore {
    /// On the NATS server's disk.
    Suites,
    /// In its memory: tasks that are too large for one message, and the teacher's language settings.
    Tasks,
}

impl ObjectStore {
    fn bucket(self) -> &'static str {
        match self {
            Self::Suites => "snapjudge_suites",
            Self::Tasks => "snapjudge_tasks",
        }
    }

    pub fn stream_name(self) -> String {
        format!("OBJ_{}", self.bucket())
    }

    pub fn stream_config(self) -> stream::Config {
        stream::Config {
            name: self.stream_name(),
            subjects: vec![format!("$O.{}.>", self.bucket())],
            storage: match self {
                Self::Suites => StorageType::File,
                Self::Tasks => StorageType::Memory,
            },
            allow_direct: true,
            ..Default::default()
        }
    }

    fn subject(self, name: &str, offset: impl std::fmt::Display) -> String {
        format!("$O.{}.{name}.{offset}", self.bucket())
    }

    /// Stores `length` bytes of `content`. An empty file is one empty piece.
    pub async fn put(
        self,
        link: &NatsLink,
        name: &str,
        length: u64,
        content: &mut (dyn AsyncRead + Send + Unpin),
    ) -> Result<()> {
        let headers = protocol::headers(&[(Header::Length, length)]);
        let piece_bytes = link.message_bytes();
        for offset in (0..length.max(1)).step_by(piece_bytes) {
            let mut piece = vec![0; (length - offset).min(piece_bytes as u64) as usize];
            content.read_exact(&mut piece).await.map_err(disk_error)?;
            let _turn = link.turn_to_transfer().await;
            link.store_message(self.subject(name, offset), headers.clone(), piece.into()).await?;
        }
        Ok(())
    }

    /// Writes the whole file to `destination`, or fails.
    pub async fn get(
        self,
        link: &NatsLink,
        name: &str,
        destination: &mut (dyn AsyncWrite + Send + Unpin),
    ) -> Result<()> {
        let mut received = 0;
        loop {
            let piece = self.read_piece(link, self.subject(name, received)).await?;
            destination.write_all(&piece.payload).await.map_err(disk_error)?;
            received += piece.payload.len() as u64;
            if Some(received) >= Header::Length.number_in(&piece.headers) {
                return destination.flush().await.map_err(disk_error);
            }
        }
    }

    /// Tries a few times, so that one lost answer does not restart a long download.
    async fn read_piece(self, link: &NatsLink, subject: String) -> Result<StreamMessage> {
        let stream = link.jetstream.get_stream_no_info(self.stream_name()).await;
        let stream = stream.map_err(|error| link.failure(error))?;
        let mut tries = 1;
        loop {
            let turn = link.turn_to_transfer().await;
            match stream.direct_get_last_for_subject(&subject).await {
                Ok(piece) => return Ok(piece),
                Err(error) if tries == TRIES => return Err(link.failure(error)),
                Err(_) => tries += 1,
            }
            drop(turn);
            tokio::time::sleep(BEAT / 2).await;
        }
    }

    pub async fn delete(self, link: &NatsLink, name: &str) -> Result<()> {
        let stream = link.jetstream.get_stream_no_info(self.stream_name()).await;
        let stream = stream.map_err(|error| link.failure(error))?;
        stream.purge().filter(self.subject(name, "*")).await.map(drop).map_err(|error| link.failure(error))
    }
}
