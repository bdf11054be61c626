//! The judge's end of the socket over which a helper relays a console.

use std::fs::File;
use std::io;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines, ReadHalf, WriteHalf};

use super::file_passing::{LocalSocket, socket_pair};
use super::protocol::{ConsoleNews, ConsoleOrder};

pub struct NewsReader(Lines<BufReader<ReadHalf<LocalSocket>>>);

pub struct OrderWriter(WriteHalf<LocalSocket>);

/// The file is the helper's end, which is sent with the task as [`super::Attachment::Console`].
pub fn console_link() -> io::Result<(NewsReader, OrderWriter, File)> {
    let (near, far) = socket_pair()?;
    let (reader, writer) = tokio::io::split(near);
    Ok((NewsReader(BufReader::new(reader).lines()), OrderWriter(writer), far))
}

impl NewsReader {
    /// Gives `None` once the program has ended and all of its output has been read.
    pub async fn next(&mut self) -> Option<ConsoleNews> {
        serde_json::from_str(&self.0.next_line().await.ok()??).ok()
    }
}

impl OrderWriter {
    /// An order for a program that has ended is dropped.
    pub async fn send(&mut self, order: &ConsoleOrder) {
        let mut line = serde_json::to_vec(order).unwrap_or_default();
        line.push(b'\n');
        _ = self.0.write_all(&line).await;
    }
}
