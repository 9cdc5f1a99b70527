//! The tools that read the end of one log.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Tool};
use crate::Result;
use crate::types::{LineOptions, LineReply, StatusReply, TailOptions, ToolsReply};

#[derive(Clone, Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct Tail {
    /// A log's path, the tasks/<agent id>.output path that a parent is given, an agent id or a session id.
    #[arg(value_name = "LOG")]
    pub path: String,
    /// How many entries.
    #[arg(short = 'n', long, alias = "limit", default_value_t = 5)]
    pub count: u32,
    /// Only lines after this one. Pass the highest line seen to get only what is new.
    #[serde(default)]
    #[arg(long, value_name = "LINE", default_value_t = 0, hide_default_value = true)]
    pub after_line: u64,
    /// Pass over damaged lines instead of failing.
    #[serde(default)]
    #[arg(long)]
    pub skip_malformed: bool,
    /// Cut each string to this many characters.
    #[arg(long, value_name = "CHARS")]
    pub max_chars: Option<u32>,
}

impl Tail {
    fn options(&self) -> TailOptions {
        TailOptions { skip_malformed: Some(self.skip_malformed), max_chars: self.max_chars }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct LastStatus(pub Tail);

impl Tool for LastStatus {
    const NAME: &str = "get_last_status";
    const TITLE: &str = "What an agent last said";
    const DESCRIPTION: &str = "The last messages that one agent wrote, whole and oldest first, without thinking or tool \
        results. Read-only, and the safe way to read a subagent's .output file. For its calls use get_last_tools; to check \
        on several agents use get_agent_states.";
    type Reply = StatusReply;

    async fn run(self, call: &Call) -> Result<StatusReply> {
        let Self(tail) = self;
        call.query(move |logs| {
            logs.last_status(&tail.path, tail.count, tail.after_line, Some(&tail.options()))
        })
        .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        Some(&mut self.0.path)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct LastTools(pub Tail);

impl Tool for LastTools {
    const NAME: &str = "get_last_tools";
    const TITLE: &str = "The tools an agent last called";
    const DESCRIPTION: &str = "The last tool calls that one agent made, oldest first, with their whole inputs and without \
        results. Read-only. Inputs can hold whole files, so set max_chars. For failures use get_problems.";
    type Reply = ToolsReply;

    async fn run(self, call: &Call) -> Result<ToolsReply> {
        let Self(tail) = self;
        call.query(move |logs| {
            logs.last_tools(&tail.path, tail.count, tail.after_line, Some(&tail.options()))
        })
        .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        Some(&mut self.0.path)
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct ReadLine {
    /// A log's path, a tasks/<agent id>.output path, an agent id or a session id.
    #[arg(value_name = "LOG")]
    pub path: String,
    /// The line's number, from 1.
    pub line: u64,
    /// How many characters to pass over.
    #[arg(long, value_name = "CHARS")]
    pub offset: Option<u64>,
    /// How many characters to return. Default 20000.
    #[arg(long, value_name = "CHARS")]
    pub max_chars: Option<u32>,
}

impl Tool for ReadLine {
    const NAME: &str = "read_line";
    const TITLE: &str = "One line of a log";
    const DESCRIPTION: &str = "What one line of a log says (a prompt, a message, a call or its result), as readable text, in \
        pages. Read-only. Use it to open a line number that another tool gave.";
    type Reply = LineReply;

    async fn run(self, call: &Call) -> Result<LineReply> {
        let Self { path, line, offset, max_chars } = self;
        call.query(move |logs| {
            logs.read_line(&path, line, Some(&LineOptions { offset, max_chars }))
        })
        .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        Some(&mut self.path)
    }
}
