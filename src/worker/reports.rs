//! Sends the daemon a task's progress and its result.

use async_nats::{HeaderMap, Request};
use bytes::Bytes;

use super::Worker;
use crate::nats::pieces;
use crate::nats::protocol::{self, BEAT, Header, PieceReceipt, TaskId, TaskReport};

/// The daemon has offered the task again long before so many have gone unanswered.
const TRIES: u32 = 30;

impl Worker {
    fn pieces(&self, task: TaskId, body: &Bytes) -> Vec<(HeaderMap, Bytes)> {
        pieces::split(body, self.link.message_bytes(), &[(Header::Task, task), (Header::Worker, self.id)])
    }

    /// For progress, which may be lost.
    pub(super) async fn mention(&self, task: TaskId, report: &TaskReport) {
        if self.link.is_up() {
            for (headers, piece) in self.pieces(task, &protocol::encode(report)) {
                _ = self.link.client.publish_with_headers(protocol::REPORT, headers, piece).await;
            }
        }
    }

    /// False if the daemon does not want it, or stays away.
    pub(super) async fn report(&self, task: TaskId, report: &TaskReport) -> bool {
        let body = protocol::encode(report);
        for _ in 0..TRIES {
            match self.send_in_pieces(task, &body).await {
                Some(PieceReceipt::Taken) => return true,
                Some(PieceReceipt::Unwanted) => return false,
                Some(PieceReceipt::StartAgain) | None => tokio::time::sleep(BEAT).await,
            }
        }
        false
    }

    /// `None` if a piece gets no answer.
    async fn send_in_pieces(&self, task: TaskId, body: &Bytes) -> Option<PieceReceipt> {
        for (headers, piece) in self.pieces(task, body) {
            if !self.link.is_up() {
                return None;
            }
            let request = Request::new().headers(headers).payload(piece);
            let answer = self.link.client.send_request(protocol::REPORT, request).await.ok()?;
            match protocol::decode(&answer.payload).ok()? {
                PieceReceipt::Taken => {}
                other => return Some(other),
            }
        }
        Some(PieceReceipt::Taken)
    }
}
