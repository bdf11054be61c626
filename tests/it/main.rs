//! Drives the real binary, with real daemons on loopback and real SQLite files.

mod access;
mod api;
mod beginners;
mod browser;
mod built_in;
mod checkers;
mod classes;
mod crashes;
mod daemon;
mod faulty;
mod feedback;
mod gradebooks;
mod guards;
mod harness;
mod history;
mod identity;
mod layouts;
mod limits;
mod own_problems;
#[cfg(unix)]
mod packing;
mod pages;
mod platforms;
mod programs;
mod roles;
mod scoring;
mod sheets;
mod solve;
mod stalls;
mod stock_clients;
mod suites;
mod teaching;
mod term;
mod upkeep;
mod upload;
mod visitor;
