//! What a session's agents are doing: their states, problems, changes and words.

mod changes;
mod cursor;
mod judge;
mod loops;
mod problems;
mod search;
mod sieve;
mod states;

pub use changes::changed_files;
pub use problems::problems;
pub use search::search;
pub use states::agent_states;
