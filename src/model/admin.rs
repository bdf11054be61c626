//! Looking after the judge itself.

/// One thing that `doctor` checked.
#[derive(Clone, Debug)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    /// False if the judge can do its job without it.
    pub required: bool,
    pub detail: String,
}
