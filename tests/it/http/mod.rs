//! `subwatch serve`.

mod access;
pub mod client;
mod limits;
mod mcp;
mod rest;
mod starting;
#[cfg(unix)]
mod stopping;
