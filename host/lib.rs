//! Asks what coding agents are doing, from their logs.
//!
//! The logs are parsed by a WebAssembly component that can read the given [`Roots`] and do nothing
//! else. A [`Sandbox`] runs that component; its queries and their [`types`] are those of `wit/`.
//!
//! ```
//! use subwatch::{Roots, Sandbox};
//!
//! let sandbox = Sandbox::builder().build();
//! let roots = Roots::new(["fixtures/projects"]);
//! let reply = sandbox.logs(&roots).last_status("a5d0c0de5d0c0de01", 1, 0, None)?;
//! assert_eq!(reply.entries.len(), 1);
//! # Ok::<(), subwatch::Error>(())
//! ```
//!
//! An agent loop that keeps no such log reports its runs with [`Store::record_session`].

#![warn(missing_docs)]
// Much of the store and some of the sandbox is private, and only the command calls it.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod error;
#[cfg(feature = "cli")]
mod http;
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
