//! All of subwatch that understands a log. It is compiled to a WebAssembly component, and reads
//! only through [`source::Files`].
//!
//! The way of the data: `source` → `log` → `client` → `event` → `transcript` → `session` → `query`.

#![cfg_attr(target_arch = "wasm32", no_std)]

extern crate alloc;

mod action;
#[path = "../../api/mod.rs"]
pub mod api;
mod checks;
mod client;
pub mod command;
#[cfg(target_arch = "wasm32")]
mod component;
mod event;
mod excerpt;
#[cfg(not(target_arch = "wasm32"))]
pub mod in_memory;
pub mod json;
mod key;
mod log;
mod notes;
mod path;
mod prelude;
mod price;
pub mod query;
mod secrets;
mod session;
pub mod shard;
mod simd;
pub mod source;
mod state;
#[cfg(test)]
mod testing;
mod time;
mod transcript;
pub mod wit;
mod words;

pub use crate::excerpt::Excerpt;
