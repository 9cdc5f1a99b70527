//! The tools that watch over a session's agents.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::Instant;

use super::{Call, Tool, wait};
use crate::types::{
    FilesOptions, FilesReply, ProblemsOptions, ProblemsReply, SearchOptions, SearchReply,
    StatesOptions, StatesReply,
};
use crate::{ErrorKind, Logs, Result};

const MAX_WAIT_SECONDS: f64 = 600.0;

#[derive(Clone, Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct AgentStates {
    /// A session id, 8 or more of its first characters, a subagent's id, or a log's path. Default: your own session.
    #[arg(value_name = "SESSION")]
    pub session_id: Option<String>,
    /// From an earlier reply: only agents that changed since come back.
    #[arg(long)]
    pub cursor: Option<String>,
    /// Hold the reply until a subagent's state changes, for up to this long (at most 600).
    #[arg(long, visible_alias = "wait", value_name = "SECONDS")]
    pub wait_seconds: Option<f64>,
    /// The silence after which an agent is stalled. Default 300.
    #[arg(long, value_name = "SECONDS")]
    pub stall_seconds: Option<f64>,
    /// Rows to pass over.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most rows to return.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for AgentStates {
    const NAME: &str = "get_agent_states";
    const TITLE: &str = "The state of every agent";
    const DESCRIPTION: &str = "Start here to check on subagents. Gives each agent of a session as working, waiting, finished, \
        stalled, looping, failed or interrupted, with evidence, last words and pending call, in about 400 bytes each. Read-only. \
        Instead of polling, pass the reply's cursor with wait_seconds. For one agent's full messages use get_last_status.";
    type Reply = StatesReply;

    async fn run(self, call: &Call) -> Result<StatesReply> {
        let Self { session_id, cursor, wait_seconds, stall_seconds, offset, limit } = self;
        let wait = wait_seconds.unwrap_or(0.0);
        if !(0.0..=MAX_WAIT_SECONDS).contains(&wait) {
            return Err(ErrorKind::InvalidArgument.because(format!(
                "wait_seconds is {wait}. Pass 0 to 600, and call again to wait longer."
            )));
        }
        let deadline = Instant::now() + Duration::from_secs_f64(wait);
        let options = StatesOptions {
            cursor,
            stall_seconds,
            caller: Some(call.caller.clone()),
            offset,
            limit,
        };
        let first_options = options.clone();
        let ask = move |logs: Logs, session: Option<&str>| {
            logs.agent_states(session, Some(&first_options))
        };
        let first = wait::in_own_session(
            call,
            session_id,
            |reply: &StatesReply| reply.chosen_by.as_deref(),
            ask,
        )
        .await?;
        if wait == 0.0 {
            Ok(first)
        } else {
            wait::for_a_change(call, first, options, deadline).await
        }
    }

    fn subject(&mut self) -> Option<&mut String> {
        self.session_id.as_mut()
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct Problems {
    /// A session or subagent, by id or path. Default: your own session.
    #[arg(value_name = "SESSION")]
    pub session_id: Option<String>,
    /// A call that takes this long is slow. Default 60.
    #[arg(long, value_name = "SECONDS")]
    pub slow_seconds: Option<f64>,
    /// Rows to pass over in each list.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most rows in each list.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for Problems {
    const NAME: &str = "get_problems";
    const TITLE: &str = "Failures, loops and slow calls";
    const DESCRIPTION: &str = "What went wrong in a session: failed tool calls (equal ones folded, with whether they were \
        resolved), loops of the same call and result, and slow or hanging calls. Read-only. Open a full error with read_line.";
    type Reply = ProblemsReply;

    async fn run(self, call: &Call) -> Result<ProblemsReply> {
        let Self { session_id, slow_seconds, offset, limit } = self;
        let options =
            ProblemsOptions { slow_seconds, caller: Some(call.caller.clone()), offset, limit };
        let ask = move |logs: Logs, session: Option<&str>| logs.problems(session, Some(&options));
        wait::in_own_session(
            call,
            session_id,
            |reply: &ProblemsReply| reply.chosen_by.as_deref(),
            ask,
        )
        .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        self.session_id.as_mut()
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct ChangedFiles {
    /// A session or subagent, by id or path. Default: your own session.
    #[arg(value_name = "SESSION")]
    pub session_id: Option<String>,
    /// Rows to pass over.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most rows to return.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for ChangedFiles {
    const NAME: &str = "get_changed_files";
    const TITLE: &str = "The files that agents changed";
    const DESCRIPTION: &str = "The files that a session's agents changed, and which agents changed each, so that overlaps show. \
        A file that only a shell command wrote has certain: false. Read-only. For the edits themselves use get_last_tools.";
    type Reply = FilesReply;

    async fn run(self, call: &Call) -> Result<FilesReply> {
        let Self { session_id, offset, limit } = self;
        let options = FilesOptions { caller: Some(call.caller.clone()), offset, limit };
        let ask =
            move |logs: Logs, session: Option<&str>| logs.changed_files(session, Some(&options));
        wait::in_own_session(call, session_id, |reply: &FilesReply| reply.chosen_by.as_deref(), ask)
            .await
    }

    fn subject(&mut self) -> Option<&mut String> {
        self.session_id.as_mut()
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct SearchLogs {
    /// The text to look for.
    pub query: String,
    /// Read the query as a regular expression.
    #[serde(default)]
    #[arg(short = 'e', long)]
    pub regex: bool,
    /// Tell capitals from small letters.
    #[serde(default)]
    #[arg(short = 's', long)]
    pub case_sensitive: bool,
    /// Only this session or subagent, by id or path. Default: all logs.
    #[arg(long = "session", alias = "session-id", value_name = "SESSION")]
    pub session_id: Option<String>,
    /// Any of prompt, text, thinking, tool_call, tool_result (the default is these five) and system.
    #[arg(long, value_delimiter = ',')]
    pub kinds: Option<Vec<String>>,
    /// Only lines of the last so many seconds.
    #[arg(long, value_name = "SECONDS")]
    pub since_seconds: Option<f64>,
    /// Matches to pass over.
    #[arg(long)]
    pub offset: Option<u32>,
    /// The most matches to return. Default 20.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
}

impl Tool for SearchLogs {
    const NAME: &str = "search_logs";
    const TITLE: &str = "Search the logs";
    const DESCRIPTION: &str = "Finds text in the prompts, messages, calls and results of all sessions or of one, newest log \
        first, with a short snippet for each line. Read-only. Use it instead of grep on logs, and read_line to open a match.";
    type Reply = SearchReply;

    async fn run(self, call: &Call) -> Result<SearchReply> {
        let Self { query, regex, case_sensitive, session_id, kinds, since_seconds, offset, limit } =
            self;
        let (regex, case_sensitive) = (Some(regex), Some(case_sensitive));
        let options = SearchOptions {
            regex,
            case_sensitive,
            session_id,
            kinds,
            since_seconds,
            offset,
            limit,
        };
        call.query(move |logs| logs.search(&query, Some(&options))).await
    }

    fn subject(&mut self) -> Option<&mut String> {
        self.session_id.as_mut()
    }
}
