//! The caveats that go with a reply, and the one place where they become sentences.
//!
//! A name in backticks is that of an argument or a tool. The command line shows it as a flag or a
//! command, and changes nothing else.

mod gathered;

use core::fmt;

use serde::{Deserialize, Serialize};

pub use self::gathered::{FileTrouble, Notes, ShardNotes};
use crate::event::UNKNOWN_MODEL;
use crate::prelude::*;
use crate::time::{self, Time};
use crate::words::counted;

#[derive(Clone, PartialEq)]
pub enum Note {
    BlankLine,
    BlocksAreEstimates,
    BlocksWereRecorded,
    FailedAgents { first: String, evidence: String, others: u64 },
    ForkOriginMissing,
    IncludesRecorded { sessions: u64 },
    LeftOutByHost(String),
    LineIsSplit { line: u64 },
    MainLogMissing,
    MayHaveEditedSince { commands: u64 },
    MoreNotes,
    NameIsShared { name: String, agents: usize, chosen: String },
    NoCallFits { tools: String, statuses: String },
    NoLogYet,
    NoSuchFileChanged { total: u64 },
    NoTimes,
    NoTokenCounts { logs: u64 },
    NotLogged { client: String, gap: Gap },
    OldChecksForgotten,
    OlderChecks { count: usize, failed: usize, unknown: usize },
    OutputUnfinished { responses: u64 },
    PartOfList { shown: usize, total: usize, of: &'static str },
    PremiumUnknown { responses: u64 },
    RecordWithoutText { kind: String },
    SameCursorForEachPage,
    SearchWasStopped { searched: u64, total: u64, complete_since: Option<Time> },
    SubagentsEditedSince { edits: u64 },
    TodoUnknown,
    UnknownLine,
    UnlistedDamage { lines: u64 },
    Unpriced { first: String, others: usize },
    WindowAssumed { tokens: u64, basis: WindowBasis },
}

#[derive(Clone, Copy, PartialEq)]
pub enum WindowBasis {
    Compaction,
    PriceList,
    UsualSizes,
}

/// Something that a client leaves out of its log.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Gap {
    Approvals,
    HeadlessErrors,
    ExitStatuses,
    CacheWrites,
    OwnRequests,
    SubagentTokens,
}

impl Gap {
    pub fn is_in_tokens(self) -> bool {
        matches!(self, Self::CacheWrites | Self::OwnRequests | Self::SubagentTokens)
    }

    /// How a sentence goes on after the name of the client.
    fn words(self) -> &'static str {
        match self {
            Self::Approvals => "logs no prompt for approval, so a pending call may await a person",
            Self::HeadlessErrors => {
                "logs no API error when it runs headless, so a silent agent may have failed"
            }
            Self::ExitStatuses => {
                "prints no exit statuses, so a command or subagent that failed looks like a success"
            }
            Self::CacheWrites => {
                "counts cache writes as input, so their number and any premium are unknown"
            }
            Self::OwnRequests => {
                "makes small requests of its own, such as for a title, that are not counted here"
            }
            Self::SubagentTokens => "prints no tokens of subagents, so those are not counted here",
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BlankLine => write!(out, "This line is blank."),
            Self::BlocksAreEstimates => write!(
                out,
                "Block sizes are estimates; the running total before each response is measured."
            ),
            Self::BlocksWereRecorded => {
                write!(out, "Block sizes are the estimates that were recorded.")
            }
            Self::FailedAgents { first, evidence, others } => {
                write!(out, "Agent {first} failed ({evidence}).")?;
                if *others > 0 {
                    let others = counted(*others, "other agent");
                    write!(out, " So did {others}; the agents' states say why.")?;
                }
                Ok(())
            }
            Self::ForkOriginMissing => write!(
                out,
                "A fork's parent log is missing, so the fork's totals may include what it \
                 inherited."
            ),
            Self::LeftOutByHost(sentence) => out.write_str(sentence),
            Self::IncludesRecorded { sessions } => write!(
                out,
                "This includes {} from the store, beside the logs.",
                counted(*sessions, "recorded session")
            ),
            Self::LineIsSplit { line } => {
                write!(out, "Line {line} has more entries than these. A larger `count` gives them.")
            }
            Self::MayHaveEditedSince { commands } => write!(
                out,
                "Since the newest check it ran {} that may have edited files.",
                counted(*commands, "command")
            ),
            Self::MoreNotes => write!(out, "There are more notes; `get_agent_states` has them."),
            Self::NoSuchFileChanged { total } => write!(
                out,
                "No changed file has that path or ends on it. The session changed {}.",
                counted(*total, "file")
            ),
            Self::OldChecksForgotten => write!(out, "Its oldest checks are not counted."),
            Self::OlderChecks { count, failed, unknown } => write!(
                out,
                "Left out: {}, of which {failed} failed and {unknown} unknown.",
                counted(*count as u64, "older check")
            ),
            Self::SubagentsEditedSince { edits } => write!(
                out,
                "Since the newest check its subagents made {}.",
                counted(*edits, "edit")
            ),
            Self::TodoUnknown => {
                write!(out, "A script computed its last todo list, so that is unknown.")
            }
            Self::MainLogMissing => {
                write!(out, "The session's own log is missing; only its subagents are left.")
            }
            Self::NameIsShared { name, agents, chosen } => write!(
                out,
                "{agents} agents are called {name}. This is {chosen}, which wrote last; give an id \
                 for another."
            ),
            Self::NoCallFits { tools, statuses } => write!(
                out,
                "The session's calls have the tools {tools}, and the statuses {statuses}."
            ),
            Self::NoLogYet => write!(out, "No log has this session id yet."),
            Self::NoTimes => write!(out, "The log gives no times, so a duration of 0 is unknown."),
            Self::NoTokenCounts { logs } => write!(
                out,
                "Tokens and cost are a lower bound: the model wrote in {} with no token counts.",
                counted(*logs, "log")
            ),
            Self::NotLogged { client, gap } => write!(out, "The client {client} {}.", gap.words()),
            Self::OutputUnfinished { responses } => write!(
                out,
                "Tokens and cost are a lower bound: the log lacks the final count of {}.",
                counted(*responses, "response")
            ),
            Self::PartOfList { shown, total, of } => {
                write!(out, "Showing {shown} of {total} {of}.")
            }
            Self::PremiumUnknown { responses } => write!(
                out,
                "Cost is a lower bound: {} ran in fast mode or in the US only, on a model whose \
                 premium for that is not known.",
                counted(*responses, "response")
            ),
            Self::RecordWithoutText { kind } => write!(
                out,
                "This is a record of type {kind}, with no prompt, text, call or result."
            ),
            Self::SameCursorForEachPage => write!(
                out,
                "Pass the same `cursor` for each page, and the new one only after the last."
            ),
            Self::SearchWasStopped { searched, total, complete_since } => {
                let total = counted(*total, "log");
                write!(out, "The search ran out of time after {searched} of {total}.")?;
                if let Some(time) = complete_since.and_then(next_minute) {
                    write!(out, " It covers all that was written after {time}.")?;
                }
                write!(out, " Narrow it with `project`, `since` or `session_id`.")
            }
            Self::UnknownLine => {
                write!(out, "This line is JSON, but no record of a known log format.")
            }
            Self::UnlistedDamage { lines } => {
                write!(out, "{lines} more damaged lines were skipped, and are not listed.")
            }
            Self::Unpriced { first, others } => {
                if first == UNKNOWN_MODEL && *others == 0 {
                    return write!(out, "Cost is a lower bound: a log does not name its model.");
                }
                write!(out, "Cost is a lower bound: no price is known for {first}")?;
                if *others > 0 {
                    write!(out, " and {others} more")?;
                }
                write!(out, ". Starting subwatch with --prices FILE supplies one.")
            }
            Self::WindowAssumed { tokens, basis } => {
                let basis = match basis {
                    WindowBasis::Compaction => "since the client compacted it just below that",
                    WindowBasis::PriceList => "the model's listed size",
                    WindowBasis::UsualSizes => "the smallest usual size that fits",
                };
                write!(
                    out,
                    "The window is assumed to be {tokens} tokens, {basis}. `context_window` \
                     sets it."
                )
            }
        }
    }
}

fn next_minute(time: Time) -> Option<String> {
    time::date_and_time(Time(time.0.saturating_add(60_000)))
}
