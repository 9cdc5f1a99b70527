//! What clients make of their lines, and what the transcript makes of that.

mod background;
mod calls;
mod conformance;
mod context_window;
mod costs;
mod endings;
mod events;
mod ledger;
mod loops;
mod processes;
mod prompts;
mod recognition;
mod scripts;
mod teams;
mod threads;
mod windows_paths;
