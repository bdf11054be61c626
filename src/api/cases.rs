//! Packs cases into messages that any client can take, and unpacks them again.

use bytes::Bytes;

use super::v1::{self, case::Input};
use crate::model::text::shorten;
use crate::model::{Error, Limit, Limits, NAME_BYTES, NewCase, PIECE_BYTES, Result};

const BATCH_CASES: usize = 4096;

/// One message's worth of cases.
#[derive(Clone)]
pub enum StreamPart {
    Batch(v1::CaseBatch),
    Piece(v1::Piece),
}

/// Numbers cases from 1, gathering small ones and cutting up large ones.
#[derive(Default)]
pub struct Batcher {
    batch: Vec<v1::Case>,
    bytes: usize,
    count: i64,
}

impl Batcher {
    /// Gives the parts that are now full.
    pub fn push(&mut self, mut case: NewCase) -> Vec<StreamPart> {
        let mut parts = Vec::new();
        let long_expected =
            case.expected.as_mut().filter(|expected| expected.len() > PIECE_BYTES).map(std::mem::take);
        let large = case.input.len() > PIECE_BYTES || long_expected.is_some();
        if large {
            parts.extend(self.flush());
        }
        while case.input.len() > PIECE_BYTES {
            parts.push(StreamPart::Piece(v1::Piece {
                data: case.input.split_to(PIECE_BYTES),
                of_expected: false,
            }));
        }
        for piece in long_expected.iter().flat_map(|expected| expected.as_bytes().chunks(PIECE_BYTES)) {
            parts.push(StreamPart::Piece(v1::Piece {
                data: Bytes::copy_from_slice(piece),
                of_expected: true,
            }));
        }
        self.count += 1;
        // A text is cut far above the judge's limit, so the judge can still tell that it is too long.
        let bounded = |text: String| {
            if text.len() > 8 * NAME_BYTES { shorten(&text, 8 * NAME_BYTES).into() } else { text }
        };
        let case = v1::Case {
            sequence: self.count,
            name: bounded(case.name),
            group: bounded(case.group),
            problem: bounded(case.problem),
            input: Some(Input::Data(case.input)),
            expected: case.expected,
            source: bounded(case.source),
            source_line: case.source_line,
            unreadable: case.unreadable.map(bounded),
        };
        self.bytes += prost::Message::encoded_len(&case);
        self.batch.push(case);
        if large || self.batch.len() == BATCH_CASES || self.bytes >= PIECE_BYTES {
            parts.extend(self.flush());
        }
        parts
    }

    pub fn flush(&mut self) -> Option<StreamPart> {
        self.bytes = 0;
        (!self.batch.is_empty())
            .then(|| StreamPart::Batch(v1::CaseBatch { cases: std::mem::take(&mut self.batch) }))
    }
}

/// Joins pieces to their case, and checks the numbering.
#[derive(Default)]
pub struct Assembler {
    pieces: Vec<u8>,
    pieces_of_expected: Vec<u8>,
    last: Option<i64>,
    limits: Option<Limits>,
}

impl Assembler {
    pub fn piece(&mut self, v1::Piece { data, of_expected }: v1::Piece) -> Result<()> {
        self.check(&data)?;
        if of_expected { &mut self.pieces_of_expected } else { &mut self.pieces }.extend_from_slice(&data);
        Ok(())
    }

    /// Limits the size of each case. The client uses the default, which has no limit, because the judge checked its
    /// cases when it stored them.
    pub fn within(limits: Limits) -> Self {
        Self { limits: Some(limits), ..Self::default() }
    }

    fn check(&self, more: &[u8]) -> Result<()> {
        let bytes = self.pieces.len() + self.pieces_of_expected.len() + more.len();
        self.limits.map_or(Ok(()), |limits| limits.check(Limit::CaseBytes, bytes, "a case"))
    }

    /// Whether pieces have come without their case.
    pub fn is_midway(&self) -> bool {
        !self.pieces.is_empty() || !self.pieces_of_expected.is_empty()
    }

    /// Gives the case with its sequence number.
    pub fn case(&mut self, case: v1::Case) -> Result<(i64, NewCase)> {
        let next = self.last.map_or(1, |last| last.saturating_add(1));
        let sequence = if case.sequence == 0 { next } else { case.sequence };
        // A resumed stream may start anywhere.
        if sequence < 1 || (self.last.is_some() && sequence != next) {
            return Err(Error::invalid("sequence", format!("expected case {next} next, found {sequence}")));
        }
        self.last = Some(sequence);
        let mut input = match case.input {
            Some(Input::Text(text)) => text.into(),
            Some(Input::Data(data)) => data,
            None => Bytes::new(),
        };
        self.check(&input)?;
        if !self.pieces.is_empty() {
            self.pieces.extend_from_slice(&input);
            input = std::mem::take(&mut self.pieces).into();
        }
        let v1::Case { name, group, problem, mut expected, source, source_line, unreadable, .. } = case;
        if !self.pieces_of_expected.is_empty() {
            let beginning = std::mem::take(&mut self.pieces_of_expected);
            expected.get_or_insert_default().insert_str(0, &String::from_utf8_lossy(&beginning));
        }
        Ok((sequence, NewCase { name, group, problem, input, expected, source, source_line, unreadable }))
    }
}
