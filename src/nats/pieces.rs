//! Sends a worker's status or report in pieces that each fit one message, and puts the pieces together again.

use std::collections::HashMap;

use async_nats::{HeaderMap, Message};
use bytes::Bytes;

use super::protocol::{self, Header, WorkerId};

/// Each piece has the headers in `about`, and its own place in the whole.
pub fn split(body: &Bytes, piece_bytes: usize, about: &[(Header, u64)]) -> Vec<(HeaderMap, Bytes)> {
    let with_headers = |(piece, offset): (&[u8], u64)| {
        let place = [(Header::Offset, offset), (Header::Length, body.len() as u64)];
        (protocol::headers(&[about, &place].concat()), body.slice_ref(piece))
    };
    body.chunks(piece_bytes).zip((0..).step_by(piece_bytes)).map(with_headers).collect()
}

/// The pieces that have come so far from each worker.
#[derive(Default)]
pub struct PieceAssembler(HashMap<WorkerId, Vec<u8>>);

/// What came of adding a piece.
pub enum Assembled {
    /// An earlier piece was lost.
    OutOfOrder,
    Incomplete,
    Whole(Vec<u8>),
}

impl PieceAssembler {
    /// A message that does not give its place is taken to be whole.
    pub fn add(&mut self, worker: WorkerId, piece: &Message) -> Assembled {
        let offset = Header::Offset.number(piece).unwrap_or(0);
        let mut so_far = self.0.remove(&worker).unwrap_or_default();
        if offset == 0 {
            so_far.clear();
        }
        if offset != so_far.len() as u64 {
            return Assembled::OutOfOrder;
        }
        so_far.extend_from_slice(&piece.payload);
        if Some(so_far.len() as u64) >= Header::Length.number(piece) {
            return Assembled::Whole(so_far);
        }
        self.0.insert(worker, so_far);
        Assembled::Incomplete
    }
}
