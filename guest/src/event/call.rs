//! A tool call and its result.

use super::Body;
use crate::json::{Json, Text};
use crate::key::Key;
use crate::prelude::*;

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
                let decoded = string.decoded();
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
