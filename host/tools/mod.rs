//! Each tool, defined once. MCP, REST and the command line all come from these definitions.
//!
//! A tool is its arguments: a struct whose doc comments are the help of the schema and the flags.
//! Those of the guest's queries are in `api/`.

pub mod arguments;
mod followed;
mod following;
mod invocation;
mod queries;
mod recorded;
mod reply;
mod schema;
pub mod store;
mod surrogates;
mod toolbox;
mod wait;

use std::pin::Pin;
use std::time::Instant;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio::task::JoinError;
use tracing::Instrument;

pub use self::followed::Followed;
pub use self::following::Following;
pub use self::invocation::Invocation;
pub use self::reply::Reply;
pub use self::surrogates::mend_surrogates;
pub use self::toolbox::{Storage, Toolbox};
pub use self::wait::{MAX_WAIT_SECONDS, REST_PER_WORK, SLOWEST_POLL};
use crate::{Error, ErrorKind, Result, api};

pub type JsonObject = Map<String, Value>;

/// What `subwatch mcp --tools` chooses among.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Group {
    /// States, briefs, problems, reading and search.
    Supervise,
    /// Tokens, cost, traces and the context window.
    Inspect,
    /// The journal, and recording sessions.
    Store,
}

pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const TITLE: &str;
    /// What a model chooses by: what comes back, and when to use a sibling instead.
    const DESCRIPTION: &str;
    const GROUP: Group;
    const READ_ONLY: bool = true;

    /// What the JSON of its reply holds.
    type Reply: DeserializeOwned + JsonSchema;

    fn run(self, call: &Invocation) -> impl Future<Output = Result<Reply>> + Send;
}

/// Runs a tool within a span of its own. Neither arguments nor replies are logged, nor the words
/// of an error, since any of them may hold log text.
pub async fn run<T: Tool>(tool: T, call: &Invocation) -> Result<Reply> {
    let span = tracing::info_span!("call", tool = T::NAME);
    let began = Instant::now();
    let outcome = tool.run(call).instrument(span.clone()).await;
    let took = began.elapsed();
    span.in_scope(|| match &outcome {
        Ok(reply) => tracing::info!(?took, reply_bytes = reply.json().len(), "answered"),
        Err(error) => tracing::info!(?took, kind = error.kind().name(), "failed"),
    });
    outcome
}

macro_rules! queries_and_store_tools {
    ($($query:ident -> $reply:ident, $name:literal, $command:literal $operands:tt,
        $about:literal;)*) => {
        &[
            $(Definition::of::<api::$query>(),)*
            Definition::of::<store::RecordSession>(),
            Definition::of::<store::JournalWrite>(),
            Definition::of::<store::JournalList>(),
        ]
    };
}

/// In the order in which clients list them.
static TOOLS: &[Definition] = api::with_queries!(queries_and_store_tools);

type Running<'a> = Pin<Box<dyn Future<Output = Result<Reply>> + Send + 'a>>;

/// A [`Tool`] for callers that speak JSON.
pub struct Definition {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub group: Group,
    pub read_only: bool,
    pub input_schema: fn() -> JsonObject,
    pub output_schema: fn() -> JsonObject,
    run: for<'a> fn(JsonObject, &'a Invocation) -> Running<'a>,
}

impl Definition {
    const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            title: T::TITLE,
            description: T::DESCRIPTION,
            group: T::GROUP,
            read_only: T::READ_ONLY,
            input_schema: schema::of_arguments::<T>,
            output_schema: schema::of_reply::<T::Reply>,
            run: |given, call| Box::pin(async { run(arguments::parse::<T>(given)?, call).await }),
        }
    }

    /// Starts a call in a task of its own, because a handler that panics would never answer.
    pub fn start(
        &'static self,
        arguments: JsonObject,
        call: Invocation,
    ) -> impl Future<Output = Result<Reply>> {
        let running = tokio::spawn(async move { (self.run)(arguments, &call).await });
        async { running.await.map_err(panicked)? }
    }
}

fn panicked(panic: JoinError) -> Error {
    ErrorKind::Internal.because(format!("{panic}. This is a fault of subwatch: report it."))
}
