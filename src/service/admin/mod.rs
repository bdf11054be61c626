//! Looking after a data folder: checks, backups, erasing and upgrades.

pub(super) mod upgrade;
pub(super) mod upkeep;
