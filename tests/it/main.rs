//! Drives the real binary, with real daemons on loopback and real SQLite files.

mod api;
mod daemon;
mod harness;
mod history;
mod sheets;
mod solve;
mod stock_clients;
mod suites;
mod upload;
