//! What a session's agents are doing: their states, problems, changes and words.

mod changes;
mod cursor;
mod problems;
mod search;
mod states;
