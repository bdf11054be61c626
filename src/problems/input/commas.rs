//! Tells commas between numbers from commas inside one, as in `1,000` or `2,5`.

use std::ops::Range;

use super::lexemes::{Lexeme, Lexemes};

/// What is wrong with a line, at these bytes of the text.
pub enum CommaFault {
    EmptyCell(usize),
    /// Reads as one number, and the line separates its other numbers differently.
    OneNumber(Range<usize>),
    /// The whole line reads as one number. That is an error only if the count is wrong too.
    MaybeOneNumber(Range<usize>),
}

/// Numbers joined by commas alone.
struct Cluster {
    span: Range<usize>,
    numbers: usize,
    in_thousands: bool,
}

/// The signs, on one line, of what its commas are for.
#[derive(Default)]
struct CommasSeen {
    clusters: usize,
    lone_number: bool,
    bare_space: bool,
    semicolon: bool,
    thousands: Option<Range<usize>>,
    decimal: Option<Range<usize>>,
}

impl CommasSeen {
    fn add(&mut self, cluster: Cluster) {
        self.clusters += 1;
        match cluster.numbers {
            1 => self.lone_number = true,
            _ if cluster.in_thousands => _ = self.thousands.get_or_insert(cluster.span),
            2 => _ = self.decimal.get_or_insert(cluster.span),
            _ => {}
        }
    }
}

/// Looks over the line of numbers and punctuation that starts at byte `start`.
pub fn check_line(text: &[u8], start: usize) -> Option<CommaFault> {
    let mut seen = CommasSeen::default();
    let mut open: Option<Cluster> = None;
    let mut marks_since_number = 0;
    for (lexeme, span) in Lexemes::new(text, start).take_while(|(lexeme, _)| *lexeme != Lexeme::Break) {
        if !matches!(lexeme, Lexeme::Number(_)) {
            marks_since_number += 1;
            continue;
        }
        let digits = text[span.clone()].iter().filter(|byte| byte.is_ascii_digit()).count();
        let fresh = Cluster { span: span.clone(), numbers: 1, in_thousands: digits <= 3 };
        if let Some(cluster) = &mut open {
            let gap = &text[cluster.span.end..span.start];
            if marks_since_number > 1 {
                return Some(CommaFault::EmptyCell(cluster.span.end + 1));
            } else if gap == b"," {
                cluster.numbers += 1;
                cluster.in_thousands &= digits == 3 && span.len() == 3;
                cluster.span.end = span.end;
            } else {
                seen.semicolon |= gap.contains(&b';');
                seen.bare_space |= marks_since_number == 0;
                seen.add(std::mem::replace(cluster, fresh));
            }
        } else {
            open = Some(fresh);
        }
        marks_since_number = 0;
    }
    let last = open?;
    if seen.clusters == 0 {
        let short = (2..6).contains(&last.numbers);
        return (short && last.in_thousands).then_some(CommaFault::MaybeOneNumber(last.span));
    }
    seen.add(last);
    let mixed = seen.semicolon || (seen.bare_space && seen.lone_number);
    seen.thousands.or(if mixed { seen.decimal } else { None }).map(CommaFault::OneNumber)
}
