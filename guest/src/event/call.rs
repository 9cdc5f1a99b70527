//! A tool call and its result.

use super::Body;
use crate::api::CallStatus;
use crate::json::{Json, Text};
use crate::key::Key;
use crate::prelude::*;

pub struct Call<'a> {
    pub id: Option<Key>,
    /// The response that made it, where the line tells.
    pub response: Option<Key>,
    pub name: Text<'a>,
    /// The group or server that the tool belongs to, where the name does not hold that.
    pub namespace: Json<'a>,
    pub input: Input<'a>,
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

pub struct CallResult<'a> {
    pub call: Option<Key>,
    pub status: CallStatus,
    pub body: Body<'a>,
    /// Whatever else the client needs to read the result more closely.
    pub details: Json<'a>,
}

/// A result, read as the answer to a call that launched a subagent.
#[derive(Clone, Debug, Default)]
pub struct Launched {
    pub agent: Option<String>,
    /// The result does not say that the agent has ended.
    pub may_be_running: bool,
}
