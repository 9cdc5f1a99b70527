//! `subwatch serve`.

mod access;
pub mod client;
mod lifetime;
mod limits;
mod mcp;
mod rest;
