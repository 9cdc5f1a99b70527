//! A tool call, its result, and the work that it sets off.

use super::{Body, Verdict};
use crate::api::CallStatus;
use crate::json::{Json, Text};
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

pub struct Call<'a> {
    pub id: Option<Key>,
    /// The response that made it, where the line tells.
    pub response: Option<Key>,
    pub name: Text<'a>,
    /// The group or server that the tool belongs to, where the name does not hold that.
    pub namespace: Json<'a>,
    pub input: Input<'a>,
}

impl<'a> Call<'a> {
    /// `None` if it has no name.
    pub fn new(id: Json, name: Json<'a>, input: Json<'a>) -> Option<Self> {
        let (name, input) = (name.text()?, Input::Value(input));
        Some(Self { id: id.key(), response: None, name, namespace: Json::default(), input })
    }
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
    /// It holds a person's answer to a question, or their reason for a refusal.
    pub is_from_person: bool,
    /// Whatever else the client needs to read the result more closely.
    pub details: Json<'a>,
}

impl<'a> CallResult<'a> {
    pub fn new(call: Json, status: CallStatus, body: Body<'a>, details: Json<'a>) -> Self {
        Self { call: call.key(), status, body, is_from_person: false, details }
    }
}

/// What a result is known to answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    /// The result was written before its call.
    Anything,
    Launch,
    /// The call looks at a job that an earlier call started.
    NewsOfJob,
    Ordinary,
}

/// A result, read closely. Only the queries about calls pay for that.
pub struct Returned<'t> {
    /// Without what the client wraps around it, and what differs on every run.
    pub text: Cow<'t, str>,
    /// How the call itself went, whatever became of the commands that it ran or looked at.
    pub status: CallStatus,
    /// What the first of those printed, if any failed.
    pub failed_command: Option<String>,
    /// The jobs that it has started, and that go on.
    pub running: Vec<Job>,
    /// The job that it looks at has not ended.
    pub polled_job_runs: bool,
    pub launched: Option<Launched>,
    /// The agent has asked to be woken then.
    pub wakes_at: Option<Time>,
}

impl<'t> Returned<'t> {
    pub fn new(text: impl Into<Cow<'t, str>>, status: CallStatus) -> Self {
        Self {
            text: text.into(),
            status,
            failed_command: None,
            running: Vec::new(),
            polled_job_runs: false,
            launched: None,
            wakes_at: None,
        }
    }
}

/// Work that outlasts the call that started it: a command, a script or a workflow.
#[derive(Clone, Debug)]
pub struct Job {
    /// As polls, steps and notices spell it.
    pub id: String,
    /// Nobody waits for it, and the client wakes the agent at its end.
    pub is_in_background: bool,
    /// What the sidecars of its agents call it, if it has agents.
    pub group: Option<String>,
}

/// The client's own record of a command, an edit or a request that it carried out for a call.
pub struct Step<'a> {
    /// Its id. A step of a script has one of its own, which is no call's.
    pub call: Option<Key>,
    pub job: Option<String>,
    pub began: Option<Time>,
    pub status: CallStatus,
    /// The client ended it, as it does with servers that are left running.
    pub was_killed: bool,
    pub exit_code: Option<i64>,
    pub output: Body<'a>,
    /// What the client needs to tell what the step did.
    pub details: Json<'a>,
}

/// What a client tells a hook of a call that has just returned. The log may not have it yet.
pub struct FinishedCall<'a> {
    /// The hook's own name, by which its answer has to go.
    pub hook: String,
    pub session: String,
    /// Set within a subagent.
    pub agent: Option<String>,
    pub call: Call<'a>,
    /// `None` where the hook is not told.
    pub status: Option<CallStatus>,
    /// As the log will have it. `None` where the hook gets it in another form.
    pub output: Option<String>,
}

/// What the result of a launch says of the subagent.
#[derive(Clone, Debug, Default)]
pub struct Launched {
    pub agent: Option<String>,
    /// The name by which the other agents know it.
    pub name: Option<String>,
    /// The result does not say that the agent has ended.
    pub may_be_running: bool,
    /// How it ended, where a successful result does not mean that it completed.
    pub verdict: Option<Verdict>,
}
