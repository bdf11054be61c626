//! What a daemon and its workers share: how they reach NATS, and what they say through it.
//!
//! The daemon's end is `queue::workers`, and the other is `worker`.

mod link;
mod load;
mod object_store;
pub mod packed_suite;
pub mod pieces;
pub mod protocol;

pub use self::link::{FAILOVER, NatsLink, NatsServer, Side};
pub use self::load::{Load, Phase};
pub use self::object_store::ObjectStore;
