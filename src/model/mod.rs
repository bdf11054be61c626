//! The words of the domain, as types. Every other module builds on these.

mod case;
mod error;
mod ids;
mod limits;
mod query;
mod run;
mod score;
mod submission;
mod suite;
pub mod text;

pub use case::*;
pub use error::*;
pub use ids::*;
pub use limits::*;
pub use query::*;
pub use run::*;
pub use score::*;
pub use submission::*;
pub use suite::*;
