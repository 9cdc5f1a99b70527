//! The commands that test, build, lint or check types, and how a run of one went.
//!
//! `passed` has to be safe to believe. It takes an exit status that is the check's own, or else the
//! runner's summary, seen in enough of the output. Anything less is `unknown`.

mod commands;
mod outcome;
mod plan;
mod runners;
mod summaries;

pub use self::outcome::{Judge, without_colours};
pub use self::plan::Plan;

/// How much of what a check printed is in the log, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum View {
    /// Nothing that can be trusted: it was rewritten, or is mixed with a file's text.
    None,
    /// Some whole lines, as from `grep` or `head`.
    Lines,
    /// Its last lines, as from `tail`.
    End,
    All,
}

#[cfg(test)]
mod tests;
