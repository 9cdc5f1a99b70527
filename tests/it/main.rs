//! The real binary and the real component, driven as users drive them.

mod cli;
mod codex;
mod context;
mod cost;
mod doctor;
mod http;
mod limits;
mod live;
mod manual;
mod mcp;
mod paths;
mod problems;
mod promises;
mod reading;
mod sandbox;
mod scanner;
mod search;
mod sessions;
mod states;
mod store;
mod support;
mod tail;
mod tokens;
mod waiting;
