//! The words of the domain, as types. Every other module builds on these.

mod admin;
mod assignment;
mod case;
pub mod encoding;
mod error;
mod feedback;
mod hand_in;
mod ids;
mod limits;
mod mark;
pub mod platform;
mod query;
mod ruling;
mod run;
mod score;
mod student;
mod submission;
mod suite;
pub mod text;

pub use admin::*;
pub use assignment::*;
pub use case::*;
pub use error::*;
pub use feedback::*;
pub use hand_in::*;
pub use ids::*;
pub use limits::*;
pub use mark::*;
pub use query::*;
pub use ruling::*;
pub use run::*;
pub use score::*;
pub use student::*;
pub use submission::*;
pub use suite::*;
