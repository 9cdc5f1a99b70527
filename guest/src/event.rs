//! What a line says, in terms that are the same for every agent. Formats make these; queries read them.

use crate::json::{Json, Text};
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;
use crate::words;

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

/// Content that is decoded only if someone asks.
pub enum Body<'a> {
    /// A string, a block with a text, or a list of those.
    Blocks(Json<'a>),
    /// Any value, to be read as JSON.
    Data(Json<'a>),
    Plain(Cow<'a, str>),
}

impl<'a> Body<'a> {
    /// The readable text. What is not text, such as an image, is named in brackets.
    pub fn text(&self) -> Cow<'a, str> {
        self.joined(Text::decode, usize::MAX)
    }

    /// The first `max` characters of the text.
    pub fn start(&self, max: usize) -> String {
        words::start(&self.joined(|text| text.start(max), max.saturating_mul(4)), max).to_owned()
    }

    /// The number of characters of text, and of images and documents.
    pub fn size(&self) -> (u64, u64) {
        match self {
            Self::Blocks(blocks) => parts(*blocks).fold((0, 0), |(chars, media), part| match part {
                Ok(text) => (chars + text.char_count(), media),
                Err(block) if block.pick(["source", "image_url"]).iter().any(|data| data.exists()) => {
                    (chars, media + 1)
                }
                Err(block) => (chars + block.raw().len() as u64, media),
            }),
            Self::Data(value) => (value.raw().len() as u64, 0),
            Self::Plain(text) => (text.chars().count() as u64, 0),
        }
    }

    fn joined(&self, decode: impl Fn(Text<'a>) -> Cow<'a, str>, enough_bytes: usize) -> Cow<'a, str> {
        let blocks = match self {
            Self::Blocks(blocks) => *blocks,
            Self::Data(value) => return String::from_utf8_lossy(&value.raw()[..value.raw().len().min(enough_bytes)]),
            Self::Plain(text) => return text.clone(),
        };
        let mut texts = parts(blocks).map(|part| part.map_or_else(|block| Cow::Owned(placeholder(block)), &decode));
        let mut joined = texts.next().unwrap_or_default();
        while joined.len() < enough_bytes
            && let Some(text) = texts.next()
        {
            joined.to_mut().extend(["\n", &text]);
        }
        joined
    }
}

/// Each text, and as an error each block that has none.
fn parts(blocks: Json<'_>) -> impl Iterator<Item = Result<Text<'_>, Json<'_>>> {
    let single = (blocks.is_object() || blocks.text().is_some()).then_some(blocks);
    single.into_iter().chain(blocks.items()).map(|block| {
        let [text, content] = block.pick(["text", "content"]);
        block.text().or(text.text()).or(content.text()).ok_or(block)
    })
}

fn placeholder(block: Json) -> String {
    let [kind, tool] = block.pick(["type", "tool_name"]);
    format!("[{}]", tool.string().or(kind.string()).unwrap_or_default())
}

pub struct Call<'a> {
    pub id: Option<Key>,
    /// The id of the response that made it, where the line gives one.
    pub response: Option<Key>,
    pub name: Text<'a>,
    pub input: Input<'a>,
    /// The format's knowledge of its tools.
    pub interpret: fn(name: &str, input: Json) -> Action,
}

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Value(Json<'a>),
    /// JSON within a string. If it turns out not to be JSON, the string is the input.
    Encoded(Json<'a>),
}

impl Input<'_> {
    pub fn with<T>(self, read: impl FnOnce(Json) -> T) -> T {
        match self {
            Self::Value(value) => read(value),
            Self::Encoded(string) => {
                let decoded = string.text().map(Text::decode).unwrap_or_default();
                read(Json::parse(decoded.as_bytes()).unwrap_or(string))
            }
        }
    }
}

impl Call<'_> {
    pub fn action(&self) -> Action {
        self.input.with(|input| (self.interpret)(&self.name.decode(), input))
    }
}

/// What a call is for.
pub struct Action {
    /// The gist of the input: the command, the path, the pattern.
    pub summary: String,
    /// Equal for calls that ask for the same thing.
    pub identity: Key,
    pub role: Role,
    /// The files that it changes if it succeeds, absolute or relative to the agent's folder.
    pub writes: Vec<String>,
    /// False when `writes` was read from a shell command.
    pub writes_are_certain: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Role {
    Work,
    /// Sleeps or looks at something again; repeating it is no loop.
    Poll,
    /// Waits for a subagent.
    Await,
    /// Asks a person.
    Question,
    Launch(Box<Brief>),
    /// Stops the agent with this id.
    Stop(Box<str>),
    /// Gives the agent's final report.
    HandBack(Box<str>),
}

/// What a subagent was launched with.
#[derive(Clone, PartialEq, Eq)]
pub struct Brief {
    pub description: Option<String>,
    pub prompt: Option<Key>,
    /// The call returns at once, so its result says nothing of the agent's end.
    pub background: bool,
}

pub struct CallResult<'a> {
    pub call: Option<Key>,
    pub status: Status,
    pub body: Body<'a>,
    /// Whatever else the format needs for `interpret`.
    pub details: Json<'a>,
    pub interpret: fn(&CallResult) -> Launched,
}

/// A result, read as the answer to a call that launched a subagent.
#[derive(Clone, Default)]
pub struct Launched {
    pub agent: Option<String>,
    /// The result does not say that the agent has ended.
    pub may_be_running: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    Ok,
    Error,
    /// A person or a permission rule refused it.
    Denied,
    Cancelled,
    Pending,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Error => "error",
            Self::Denied => "denied",
            Self::Cancelled => "cancelled",
            Self::Pending => "pending",
        }
    }
}

pub struct Usage<'a> {
    pub id: ResponseId,
    /// Absent where an [`Event::Model`] named it.
    pub model: Json<'a>,
    pub tokens: Tokens,
    /// The size of the window that the model was sent.
    pub context: u64,
    /// False while the output count may still be a placeholder.
    pub is_final: bool,
    pub fast: bool,
    pub purpose: Purpose,
}

/// What tells one response from another; every line of a response repeats its usage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResponseId {
    /// The same in every log that holds the response.
    Global(Key),
    /// The same in a log and its forks, but unrelated logs may share it by chance.
    InLineage(Key),
    Missing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Conversation,
    Compaction,
    Advisor,
    /// What the client's own total holds beyond the responses in the log.
    Remainder,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    /// The uncached part.
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    /// With either lifetime.
    pub cache_write: u64,
    /// The part of `cache_write` that lives for an hour.
    pub cache_write_1h: u64,
}

impl Tokens {
    /// Everything that the model was sent.
    pub fn sent(self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    pub fn total(self) -> u64 {
        self.sent().saturating_add(self.output)
    }

    pub fn plus(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }

    pub fn minus(self, other: Self) -> Self {
        self.zip(other, u64::saturating_sub)
    }

    pub fn max(self, other: Self) -> Self {
        self.zip(other, u64::max)
    }

    fn zip(self, other: Self, merge: fn(u64, u64) -> u64) -> Self {
        Self {
            input: merge(self.input, other.input),
            output: merge(self.output, other.output),
            cache_read: merge(self.cache_read, other.cache_read),
            cache_write: merge(self.cache_write, other.cache_write),
            cache_write_1h: merge(self.cache_write_1h, other.cache_write_1h),
        }
    }
}
