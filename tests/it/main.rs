//! The real binary and the real component, driven as users drive them.

#[cfg(target_os = "linux")]
mod board;
mod cli;
mod codex;
mod context;
mod cost;
mod diagnostics;
mod doctor;
mod hook;
mod http;
mod library;
mod limits;
mod live;
mod loops;
mod manual;
mod masking;
mod mcp;
mod narrowing;
mod other_clients;
mod paths;
mod plugin;
mod problems;
#[cfg(target_os = "linux")]
mod processes;
mod promises;
mod reading;
mod sandbox;
mod scanner;
mod screens;
mod search;
mod sessions;
mod states;
mod store;
#[cfg(target_os = "linux")]
mod strain;
mod support;
mod tail;
mod tokens;
mod unknown;
mod until;
mod wait_command;
mod waiting;
#[cfg(target_os = "linux")]
mod watch;
