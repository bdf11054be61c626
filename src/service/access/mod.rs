//! Who is calling, how they prove it, and which classes they may reach.

pub(super) mod callers;
pub(super) mod rates;
pub(super) mod reach;
pub(super) mod sign_ins;
pub(super) mod signatures;
pub(super) mod tokens;
