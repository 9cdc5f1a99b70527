//! What a record says, in terms that are the same for every client. Clients make these, and the
//! transcript and the queries read them. Text in them is whole, and is decoded only on request.

mod body;
mod call;
mod ending;
mod usage;
mod work;

pub use body::{Body, Size};
pub use call::{Call, CallResult, Expected, FinishedCall, Input, Job, Launched, Returned, Step};
pub use ending::{Ending, Notice, Verdict};
pub use usage::{Premiums, ResponseId, Tokens, Total, TotalCovers, UNKNOWN_MODEL, Usage};
pub use work::{CommandEnd, FileEdit, TextChange, TodoChange, TodoItem};

use crate::api::TextKind;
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
    /// The id of the message that it is one version of. A rewind goes by that.
    pub message: Option<Key>,
    pub session: Json<'a>,
    pub cwd: Json<'a>,
    pub author: Author<'a>,
    /// The name by which the other agents of a team know the author.
    pub author_name: Option<String>,
    /// The id of the record that it follows in the conversation.
    pub follows: Json<'a>,
    /// The session that this one forked from has paid for it.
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
    /// The record's later events happened at this time.
    Clock(Time),
    /// A person or a parent asks for something.
    Prompt(Body<'a>),
    /// A person typed this during a turn. It may come again as a prompt, or never.
    QueuedPrompt(Body<'a>),
    /// Another agent reports or sends a message.
    Report(Body<'a>),
    /// The client puts something into the window.
    Injection(Injection<'a>),
    Text(Text<'a>),
    Thinking(Body<'a>),
    Call(Call<'a>),
    Result(CallResult<'a>),
    Step(Step<'a>),
    /// This log has a step for every command and edit, so that none has to be guessed.
    RecordsSteps,
    Usage(Usage<'a>),
    /// The true output count of the last response.
    FinalOutput(u64),
    Total(Total),
    /// Whether the responses that follow are paid for at the fast tier.
    FastTier(bool),
    /// The model of the responses that follow.
    Model(Json<'a>),
    /// The size of a model's context window; without a model, of the current one.
    Window {
        model: Option<String>,
        tokens: u64,
    },
    /// The window that the agent was set up with, where that is not the model's default.
    WindowChosen(Option<u64>),
    Compaction(Compaction),
    /// So many of the last prompts leave the window, with all that followed them.
    Rollback {
        prompts: u64,
    },
    /// The message with this id leaves the window, with all that followed it.
    RewindTo(Key),
    /// The model is at work on a turn, or is about to be.
    Underway,
    /// A notice has been put before the model, which most often starts a turn.
    Woken,
    /// The client sends the model a request. A retry has the same key.
    Request(Key),
    /// The call with this id is past any prompt for approval.
    CallStarted(Key),
    /// A person is asked whether a call may run.
    ApprovalAsked {
        request: Key,
        call: Key,
    },
    ApprovalAnswered {
        request: Key,
    },
    /// The work that a call set off has failed, whatever its result says.
    WorkFailed {
        call: Key,
        cause: Body<'a>,
    },
    /// The name that the client or a person gave the session.
    Title {
        text: Text<'a>,
        is_persons: bool,
    },
    /// The client is retrying a request after this error.
    Retry(Body<'a>),
    /// If the turn has just ended on an error, the client tries again after all.
    FailureRetried,
    /// The response has made no call so far. If none follows, the turn is over.
    MayEnd,
    /// A turn is over. `cause` is the text of a failure.
    End {
        ending: Ending,
        cause: Body<'a>,
    },
    /// The client says, as a turn ends, that subagents or workflows have yet to report.
    ReportsPending,
    /// When the usage limit that was reached is lifted.
    LimitResets(Time),
    /// The client's process has ended.
    Exit,
    /// The call launched the agent with this id.
    Launch {
        call: Key,
        agent: Text<'a>,
    },
    Notice(Notice),
    /// What was queued for the agent has left the queue, in no way that starts a turn.
    QueueEmptied,
}

impl<'a> Event<'a> {
    pub fn end(ending: Ending) -> Self {
        Self::End { ending, cause: Body::Plain("".into()) }
    }

    /// The API has ended the turn with this message and this HTTP status, which may be absent.
    pub fn api_failure(message: Json<'a>, status: Json) -> Self {
        let words = message.word().to_lowercase();
        let names_limit = ["usage limit", "quota"].iter().any(|mark| words.contains(mark));
        let is_limit = names_limit || status.count() == 429;
        let ending = if is_limit { Ending::UsageLimit } else { Ending::Failed };
        Self::End { ending, cause: Body::Blocks(message) }
    }

    /// `None` for a value that is no text, or an empty one.
    pub fn text(value: Json<'a>) -> Option<Self> {
        value.text().filter(|text| !text.is_empty()).map(Self::Text)
    }

    /// `None` for a value that is no number of milliseconds since the epoch.
    pub fn clock(millis: Json) -> Option<Self> {
        Some(Self::Clock(Time(millis.number()? as i64)))
    }

    /// Something that the client tells the model, and a person has not said.
    pub fn aside(label: &'static str, text: Json<'a>) -> Self {
        Self::injection(InjectionKind::Aside, label, Body::Blocks(text))
    }

    /// Whose words it holds. `None` for an event that has no text.
    pub fn kind(&self) -> Option<TextKind> {
        match self {
            Self::Prompt(_) | Self::QueuedPrompt(_) => Some(TextKind::Prompt),
            Self::Injection(it) if it.kind == InjectionKind::Command => Some(TextKind::Prompt),
            Self::Injection(_) => Some(TextKind::System),
            Self::Text(_) => Some(TextKind::Text),
            Self::Thinking(_) => Some(TextKind::Thinking),
            Self::Call(_) => Some(TextKind::ToolCall),
            Self::Result(_) | Self::Report(_) | Self::Step(_) => Some(TextKind::ToolResult),
            _ => None,
        }
    }

    /// As [`kind`](Self::kind), for someone who follows the conversation and not the lines.
    pub fn kind_in_conversation(&self) -> Option<TextKind> {
        match self {
            Self::Result(result) if result.is_from_person => Some(TextKind::Prompt),
            Self::Compaction(_) => Some(TextKind::Compaction),
            // Its output is a second copy of its call's.
            Self::Step(_) => None,
            _ => self.kind(),
        }
    }

    /// Whether it is one of the blocks of its line, which replies number from 0 as `part`.
    pub fn is_part(&self) -> bool {
        self.kind().is_some() || matches!(self, Self::Compaction(_))
    }

    pub fn injection(kind: InjectionKind, label: impl Into<Cow<'a, str>>, body: Body<'a>) -> Self {
        Self::Injection(Injection { kind, label: label.into(), body })
    }
}

/// A log's account of where it comes from.
#[derive(Default)]
pub struct Header<'a> {
    /// The agent that launched this one.
    pub parent: Json<'a>,
    /// The log that this one starts with a copy of, unless it marks where that copy ends.
    pub copied_from: Json<'a>,
    /// The name by which the other agents know it.
    pub name: Json<'a>,
    pub description: Json<'a>,
    /// It is the client's own helper, which nobody launched.
    pub is_helper: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Compaction {
    /// The size of the window, if the client compacted it because it was full.
    pub full_at: Option<u64>,
    /// The last response was the request for the summary.
    pub took_last_response: bool,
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
