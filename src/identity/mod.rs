//! Who a student is, and which hand-in is which. No I/O and no async.

pub mod names;
