//! How large things may be.

pub const MIB: usize = 1 << 20;

/// The longest name of a case, group, suite, student or assignment.
pub const NAME_BYTES: usize = 512;

/// The largest input of one case.
pub const CASE_BYTES: usize = 256 * MIB;

/// A larger input is sent in pieces, and stored in chunks, of this size.
pub const PIECE_BYTES: usize = MIB;

/// The most groups in a suite, so that a run's results fit one message.
pub const SUITE_GROUPS: usize = 2000;

/// The longest reason for a ruling.
pub const REASON_BYTES: usize = 2000;
