//! What a line says, in terms that are the same for every agent. Formats make these; queries read them.

mod body;
mod call;
mod usage;

pub use body::Body;
pub use call::{Action, Brief, Call, CallResult, Input, Launched, Role, Status};
pub use usage::{Purpose, ResponseId, Tokens, Usage};

use crate::json::{Json, Text};
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

/// What a line says about itself.
#[derive(Default)]
pub struct Envelope<'a> {
    pub time: Option<Time>,
    /// A second line with the same id is history written again.
    pub id: Option<Key>,
    pub session: Json<'a>,
    pub cwd: Json<'a>,
    pub lane: Lane<'a>,
    /// The line's place in its thread's history, where the format counts it.
    pub ordinal: Option<u64>,
    /// It was copied from the session that this one forked from.
    pub inherited: bool,
}

/// Whose line it is, in a log that may mix several agents.
#[derive(Clone, Copy, Default)]
pub enum Lane<'a> {
    #[default]
    Main,
    /// The subagent with this id.
    Agent(Text<'a>),
    /// The subagent that this call launched.
    Launched { call: Key, agent: Option<Text<'a>> },
    /// The subagent that wrote the line with this id; without one, a new subagent.
    After(Option<Key>),
}

pub enum Event<'a> {
    Header(Header<'a>),
    /// A person or a parent asks for something.
    Prompt(Body<'a>),
    /// The client puts something into the window.
    Context(Context<'a>),
    Text(Text<'a>),
    Thinking(Body<'a>),
    Call(Call<'a>),
    Result(CallResult<'a>),
    /// Comes after the blocks that it paid for.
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
    Retry(String),
    End(Ending),
    /// The call launched the agent with this id.
    Launch {
        call: Key,
        agent: Text<'a>,
    },
    Notice(Notice),
}

/// A log's account of where it comes from.
pub struct Header<'a> {
    /// The agent that launched this one.
    pub parent: Json<'a>,
    pub forked_from: Json<'a>,
    pub description: Json<'a>,
    /// Lines with a lower ordinal are inherited.
    pub first_own_ordinal: u64,
}

pub struct Context<'a> {
    pub origin: Origin,
    pub label: Cow<'a, str>,
    pub body: Body<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Reminders, hook output, summaries and the like.
    Client,
    /// The system prompt, which every window starts with.
    SystemPrompt,
    /// Tool definitions, which every window starts with.
    Tools,
    /// A command that a person gave to the client and not to the model.
    Command,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// The client closed the turn, however it went.
    Closed,
    Interrupted,
    Failed(String),
}

/// A parent is told that an agent has ended.
pub struct Notice {
    pub agent: String,
    pub verdict: Verdict,
    /// A notice is written when it is queued, and again when it is delivered.
    pub queued: bool,
    pub key: Key,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Completed,
    Failed,
    Stopped,
}
