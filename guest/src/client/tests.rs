//! What clients make of their lines, and what the transcript makes of that.

mod calls;
mod conformance;
mod events;
mod ledger;
mod recognition;
