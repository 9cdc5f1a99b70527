//! What a session's agents are doing: their states, problems, changes and words.

mod changes;
pub(super) mod cursor;
mod diff;
pub(super) mod problems;
mod search;
pub(super) mod states;
mod until;
