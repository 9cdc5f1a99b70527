//! Each tool, defined once. MCP, REST and the command line all come from these definitions.
//!
//! A tool is its arguments: a struct whose doc comments are the help of the schema and of the flags.

pub mod arguments;
mod call;
pub mod inspect;
mod recorded;
pub mod remember;
mod reply;
mod schema;
pub mod supervise;
mod surrogates;
pub mod tail;
mod toolbox;
mod wait;

use std::pin::Pin;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio::task::JoinError;

pub use self::call::Call;
pub use self::reply::Reply;
pub use self::surrogates::mend_surrogates;
pub use self::toolbox::{Storage, Toolbox};
use crate::{Error, ErrorKind, Result};

pub type JsonObject = Map<String, Value>;

pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const TITLE: &str;
    /// What a model chooses by: what comes back, and when to use a sibling instead.
    const DESCRIPTION: &str;
    const READ_ONLY: bool = true;

    type Reply: Serialize + JsonSchema + Send;

    fn run(self, call: &Call) -> impl Future<Output = Result<Self::Reply>> + Send;

    /// The argument that may name a log, whose folder the command line then grants.
    fn subject(&mut self) -> Option<&mut String> {
        None
    }
}

/// In the order in which clients list them.
static TOOLS: &[Definition] = &[
    Definition::of::<supervise::AgentStates>(),
    Definition::of::<tail::LastStatus>(),
    Definition::of::<tail::LastTools>(),
    Definition::of::<tail::ReadLine>(),
    Definition::of::<supervise::Problems>(),
    Definition::of::<supervise::ChangedFiles>(),
    Definition::of::<supervise::SearchLogs>(),
    Definition::of::<inspect::RecentSessions>(),
    Definition::of::<inspect::SessionMetrics>(),
    Definition::of::<inspect::TokenBreakdown>(),
    Definition::of::<inspect::ToolMetrics>(),
    Definition::of::<inspect::AgentTrace>(),
    Definition::of::<inspect::CostEstimate>(),
    Definition::of::<inspect::ContextTimeline>(),
    Definition::of::<remember::RecordSession>(),
    Definition::of::<remember::JournalWrite>(),
    Definition::of::<remember::JournalList>(),
];

type Running<'a> = Pin<Box<dyn Future<Output = Result<Reply>> + Send + 'a>>;

/// A [`Tool`] for callers that speak JSON.
pub struct Definition {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub read_only: bool,
    pub input_schema: fn() -> JsonObject,
    pub output_schema: fn() -> JsonObject,
    run: for<'a> fn(JsonObject, &'a Call) -> Running<'a>,
}

impl Definition {
    const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            title: T::TITLE,
            description: T::DESCRIPTION,
            read_only: T::READ_ONLY,
            input_schema: schema::of_arguments::<T>,
            output_schema: schema::of_reply::<T::Reply>,
            run: |given, call| {
                Box::pin(async move { Reply::of(&arguments::parse::<T>(given)?.run(call).await?) })
            },
        }
    }

    /// Starts a call in a task of its own, because a handler that panics would never answer.
    pub fn start(
        &'static self,
        arguments: JsonObject,
        call: Call,
    ) -> impl Future<Output = Result<Reply>> {
        let running = tokio::spawn(async move { (self.run)(arguments, &call).await });
        async { running.await.map_err(panicked)? }
    }
}

fn panicked(panic: JoinError) -> Error {
    ErrorKind::Internal.because(format!("{panic}. Please report this."))
}
