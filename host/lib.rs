//! Asks what coding agents are doing, from their logs.
//!
//! The logs are parsed by a WebAssembly component that can read the given [`Roots`] and do nothing
//! else. A [`Sandbox`] runs that component. [`Logs::call_tool`] gives the JSON reply of any
//! read-only tool, and the other methods of [`Logs`] give the [`types`] of `wit/`.
//!
//! ```
//! use subwatch::{Roots, Sandbox};
//!
//! let sandbox = Sandbox::builder().build();
//! let roots = Roots::new(["fixtures/projects"]);
//! let json = sandbox.logs(&roots).call_tool("get_problems", r#"{"session_id": "5d0c0de5"}"#)?;
//! assert!(json.contains("FAILED test_burst"));
//! let reply = sandbox.logs(&roots).last_status("a5d0c0de5d0c0de01", 1, 0, None)?;
//! assert_eq!(reply.entries.len(), 1);
//! # Ok::<(), subwatch::Error>(())
//! ```
//!
//! An agent loop that keeps no such log reports its runs with [`Store::record_session`].

#![warn(missing_docs)]
// Much of the store and some of the sandbox is private, and only the command calls it.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

extern crate alloc;

#[allow(dead_code, unused_imports, reason = "the guest uses the rest")]
#[path = "../api/mod.rs"]
mod api;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod clients;
mod error;
#[cfg(feature = "cli")]
mod http;
#[cfg(feature = "cli")]
mod live;
#[cfg(feature = "cli")]
mod mcp;
mod roots;
mod sandbox;
mod store;
#[cfg(feature = "cli")]
mod tools;

pub use error::{Error, ErrorKind, Result};
pub use roots::Roots;
pub use sandbox::{COMPONENT, Control, Logs, Sandbox, SandboxBuilder, types};
pub use store::{LoopBlock, LoopCall, LoopResult, LoopTurn, OWNER, Store};

/// Log text in a reply, which the guest has already cut.
type Excerpt = String;
