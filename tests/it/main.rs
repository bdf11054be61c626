//! Drives the real binary, with real daemons on loopback and real SQLite files.

mod api;
mod built_in;
mod daemon;
mod faulty;
mod guards;
mod harness;
mod history;
mod programs;
mod sheets;
mod solve;
mod stock_clients;
mod suites;
mod term;
mod upload;
