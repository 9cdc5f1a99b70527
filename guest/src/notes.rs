//! The caveats that go with a reply, and the one place where they become sentences.
//!
//! A name in backticks is that of an argument or a tool. The command line shows it as a flag or a
//! command, and changes nothing else.

use core::fmt;

use serde::{Deserialize, Serialize};

use crate::event::UNKNOWN_MODEL;
use crate::prelude::*;
use crate::words::{self, counted};

/// Past this many, trouble with files is only counted: a reply has to stay small.
const MAX_FILES_NAMED: usize = 5;
const MAX_FILE_NOTE_CHARS: usize = 500;

#[derive(Clone, PartialEq)]
pub enum Note {
    BlankLine,
    BlocksAreEstimates,
    BlocksWereRecorded,
    FailedAgents { first: String, evidence: String, others: u64 },
    ForkOriginMissing,
    FromHost(String),
    IncludesRecorded { sessions: u64 },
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
            Self::FromHost(sentence) => out.write_str(sentence),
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

#[derive(Clone, Serialize, Deserialize)]
pub enum FileTrouble {
    DamagedLines {
        count: u64,
        first: u64,
    },
    /// The cause names the file.
    Unreadable {
        cause: String,
    },
}

#[derive(Default)]
pub struct Notes {
    general: Vec<Note>,
    /// The first trouble of each file, by its path.
    files: alloc::collections::BTreeMap<String, FileTrouble>,
}

impl Notes {
    pub fn add(&mut self, note: Note) {
        if !self.general.contains(&note) {
            self.general.push(note);
        }
    }

    pub fn has(&self, note: &Note) -> bool {
        self.general.contains(note)
    }

    pub fn add_trouble(&mut self, path: &str, trouble: FileTrouble) {
        if !self.files.contains_key(path) {
            self.files.insert(path.to_owned(), trouble);
        }
    }

    pub fn damaged(&mut self, path: &str, count: u64, first: u64) {
        self.add_trouble(path, FileTrouble::DamagedLines { count, first });
    }

    pub fn unreadable(&mut self, path: &str, error: &Error) {
        self.add_trouble(path, FileTrouble::Unreadable { cause: error.cause().to_owned() });
    }

    pub fn take_troubles(&mut self) -> Vec<(String, FileTrouble)> {
        core::mem::take(&mut self.files).into_iter().collect()
    }

    /// The sentences for a reply.
    pub fn take(&mut self) -> Vec<String> {
        let mut sentences: Vec<_> = self.general.drain(..).map(|note| note.to_string()).collect();
        let troubles = self.take_troubles();
        for (path, trouble) in troubles.iter().take(MAX_FILES_NAMED) {
            let sentence = match trouble {
                FileTrouble::DamagedLines { count, first } => {
                    let lines = counted(*count, "damaged line");
                    format!("Skipped {lines} of {path}, from line {first}.")
                }
                FileTrouble::Unreadable { cause } => format!("Left out: {cause}"),
            };
            sentences.push(words::shortened(&sentence, MAX_FILE_NOTE_CHARS));
        }
        if troubles.len() > MAX_FILES_NAMED {
            let files = counted((troubles.len() - MAX_FILES_NAMED) as u64, "more file");
            sentences.push(format!("{files} had damaged lines or could not be read."));
        }
        sentences
    }
}
