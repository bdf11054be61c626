//! Tells the daemon of one task.

use async_nats::{HeaderMap, Request};

use super::Worker;
use crate::nats::protocol::{self, BEAT, Header, PieceReceipt, TaskId, TaskReport};

/// The daemon has offered the task again long before so many have gone unanswered.
const TRIES: u32 = 30;

impl Worker {
    fn headers(&self, task: TaskId, offset: usize, length: usize) -> HeaderMap {
        let place = [(Header::Offset, offset as u64), (Header::Length, length as u64)];
        protocol::headers(&[[(Header::Task, task), (Header::Worker, self.id)], place].concat())
    }

    /// For progress, which may be lost.
    pub(super) async fn mention(&self, task: TaskId, report: &TaskReport) {
        if self.link.is_up() {
            let body = protocol::encode(report);
            let headers = self.headers(task, 0, body.len());
            _ = self.link.client.publish_with_headers(protocol::REPORT, headers, body).await;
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
    async fn send_in_pieces(&self, task: TaskId, body: &bytes::Bytes) -> Option<PieceReceipt> {
        let piece_bytes = self.link.message_bytes().max(1);
        for (piece, offset) in body.chunks(piece_bytes).zip((0..).step_by(piece_bytes)) {
            self.link.is_up().then_some(())?;
            let request =
                Request::new().headers(self.headers(task, offset, body.len())).payload(body.slice_ref(piece));
            let answer = self.link.client.send_request(protocol::REPORT, request).await.ok()?;
            match protocol::decode(&answer.payload).ok()? {
                PieceReceipt::Taken => {}
                other => return Some(other),
            }
        }
        Some(PieceReceipt::Taken)
    }
}
