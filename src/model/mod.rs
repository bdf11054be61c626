//! The words of the domain, as types. Every other module builds on these.

mod admin;
mod assignment;
mod case;
pub mod encoding;
mod error;
mod feedback;
mod ids;
mod limits;
mod mark;
pub mod platform;
mod query;
mod run;
mod score;
mod submission;
mod suite;
pub mod text;

pub use admin::*;
pub use assignment::*;
pub use case::*;
pub use error::*;
pub use feedback::*;
pub use ids::*;
pub use limits::*;
pub use mark::*;
pub use query::*;
pub use run::*;
pub use score::*;
pub use submission::*;
pub use suite::*;
