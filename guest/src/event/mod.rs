//! What a record says, in terms that are the same for every client. Clients make these, and the
//! transcript and the queries read them. Text in them is whole, and is decoded only on request.

mod body;
mod call;
mod usage;

pub use body::{Body, Size};
pub use call::{Call, CallResult, Input, Launched};
pub use usage::{ResponseId, Tokens, Usage};

use crate::json::{Json, Text};
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

/// What a record says about itself.
#[derive(Default)]
pub struct Envelope<'a> {
    /// As it was written.
    pub timestamp: Json<'a>,
    /// A second record with the same id is history written again.
    pub id: Option<Key>,
    pub session: Json<'a>,
    pub cwd: Json<'a>,
    pub author: Author<'a>,
    /// The record's place in its thread's history, where the client counts it.
    pub ordinal: Option<u64>,
    /// It was copied from the session that this one forked from.
    pub is_inherited: bool,
}

impl Envelope<'_> {
    pub fn time(&self) -> Option<Time> {
        Time::of(self.timestamp)
    }
}

/// Whose record it is, in a log that may mix several agents.
#[derive(Clone, Copy, Default)]
pub enum Author<'a> {
    #[default]
    Main,
    /// The subagent with this id.
    Agent(Text<'a>),
    /// The subagent that this call launched.
    LaunchedBy { call: Key, agent: Option<Text<'a>> },
    /// The subagent that wrote the record with this id; without one, a new subagent.
    SameAs(Option<Key>),
}

pub enum Event<'a> {
    Header(Header<'a>),
    /// A person or a parent asks for something.
    Prompt(Body<'a>),
    /// The client puts something into the window.
    Injection(Injection<'a>),
    Text(Text<'a>),
    Thinking(Body<'a>),
    Call(Call<'a>),
    Result(CallResult<'a>),
    /// It comes after the blocks that it paid for.
    Usage(Usage<'a>),
    /// The true output count of the last response.
    FinalOutput(u64),
    /// The client's own running total for one model.
    Total {
        model: String,
        tokens: Tokens,
    },
    /// The model of the responses that follow.
    Model(Json<'a>),
    /// The size of a model's context window; without a model, of the current one.
    Window {
        model: Option<String>,
        tokens: u64,
    },
    Compaction,
    /// The model is at work on a turn, or is about to be.
    Underway,
    /// The client is retrying a request after this error.
    Retry(Body<'a>),
    /// A turn is over. `cause` is the text of a failure.
    End {
        ending: Ending,
        cause: Body<'a>,
    },
    /// The call launched the agent with this id.
    Launch {
        call: Key,
        agent: Text<'a>,
    },
    Notice(Notice),
}

impl<'a> Event<'a> {
    pub fn end(ending: Ending) -> Self {
        Self::End { ending, cause: Body::Plain("".into()) }
    }

    pub fn failure(cause: Body<'a>) -> Self {
        Self::End { ending: Ending::Failed, cause }
    }

    pub fn injection(kind: InjectionKind, label: impl Into<Cow<'a, str>>, body: Body<'a>) -> Self {
        Self::Injection(Injection { kind, label: label.into(), body })
    }
}

/// A log's account of where it comes from.
pub struct Header<'a> {
    /// The agent that launched this one.
    pub parent: Json<'a>,
    pub forked_from: Json<'a>,
    pub description: Json<'a>,
    /// Records with a lower ordinal are inherited.
    pub first_own_ordinal: u64,
}

pub struct Injection<'a> {
    pub kind: InjectionKind,
    pub label: Cow<'a, str>,
    pub body: Body<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InjectionKind {
    /// Reminders, hook output, summaries and the like.
    Aside,
    /// The system prompt, which every window starts with.
    SystemPrompt,
    /// Tool definitions, which every window starts with.
    Tools,
    /// A command that a person gave to the client and not to the model. It is its own label.
    Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// The client closed the turn, however it went.
    Closed,
    Interrupted,
    Failed,
}

/// A parent is told that an agent has ended.
#[derive(Debug)]
pub struct Notice {
    pub agent: String,
    pub verdict: Verdict,
    /// A notice may be written when it is queued, and again when it is delivered.
    pub is_queued: bool,
    /// The same for both of those.
    pub key: Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Completed,
    Failed,
    Stopped,
    /// Its parent is done with it. That stops an agent at work, and leaves a finished one finished.
    Dismissed,
}
