//! `subwatch serve`.

mod access;
mod client;
mod lifetime;
mod limits;
mod mcp;
mod rest;
