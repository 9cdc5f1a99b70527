//! `/api`: any tool by name, and the routes of mcp-context-inspector.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::accounts::Account;
use super::failure::Failure;
use super::list::List;
use crate::api::{
    AgentTrace, ContextTimeline, CostEstimate, DEFAULT_RECENT_SESSIONS, RecentSessions,
    SessionMetrics, TokenBreakdown, ToolMetrics,
};
use crate::tools::arguments::MAX_REQUEST_BYTES;
use crate::tools::store::RecordSession;
use crate::tools::{JsonObject, Reply, Tool};
use crate::{ErrorKind, Result};

type User = Extension<Arc<Account>>;
type Answer = Result<Json<Value>, Failure>;

/// The largest `limit`. A reply then ends only at its size limit.
const ALL: u64 = u32::MAX as u64;

pub fn routes() -> Router {
    Router::new()
        .route("/api/me", get(me))
        .route("/api/tools", get(tools))
        .route("/api/tools/{name}", post(any_tool))
        .route("/api/sessions", get(sessions).post(record))
        .route("/api/sessions/{session_id}", get(session))
        .route("/api/tool-metrics", get(list::<ToolMetrics>))
        .route("/api/cost", get(cost))
        .route("/api/context-timeline/{session_id}", get(list::<ContextTimeline>))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
}

async fn me(account: User) -> Json<Value> {
    let call = account.call();
    let version = env!("CARGO_PKG_VERSION");
    // A reply's days are those of the server, which may be far from the browser.
    let now = Timestamp::now().to_zoned_datetime(TimeZone::system());
    let mut me = json!({
        "user": call.user,
        "reads_logs": call.reads_logs,
        "version": version,
        "today": now.date().to_string(),
        "utc_offset": now.strftime("%:z").to_string(),
    });
    if call.reads_logs {
        let roots = call.toolbox.roots.folders().iter();
        me["roots"] = roots.map(|root| root.to_string_lossy()).collect();
    }
    Json(me)
}

async fn tools(account: User) -> Json<Value> {
    let descriptions: Vec<_> = account.call().toolbox.tools().map(crate::mcp::describe).collect();
    Json(json!(descriptions))
}

async fn any_tool(account: User, mut url: UrlArguments, body: Bytes) -> Result<Response, Failure> {
    let name = url.0.remove("name").unwrap_or_default();
    let name = name.as_str().unwrap_or_default();
    if let Some(stray) = url.0.keys().next() {
        let advice =
            format!("{stray} is in the URL. Send a tool's arguments as a JSON object in the body.");
        return Err(ErrorKind::InvalidArgument.because(advice).into());
    }
    let reply = run(&account, name, body_arguments(&body)?).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], reply.into_json()).into_response())
}

async fn record(account: User, body: Bytes) -> Answer {
    if account.call().toolbox.tool(RecordSession::NAME).is_none() {
        let advice = "this server is read-only. Start it without --read-only.";
        return Err(ErrorKind::Forbidden.because(advice).into());
    }
    let reply = run(&account, RecordSession::NAME, body_arguments(&body)?).await?;
    Ok(Json(reply.parse()?))
}

async fn sessions(account: User, mut url: UrlArguments) -> Result<List, Failure> {
    url.0.entry("limit").or_insert(DEFAULT_RECENT_SESSIONS.into());
    list::<RecentSessions>(account, url).await
}

async fn session(account: User, UrlArguments(arguments): UrlArguments) -> Answer {
    if let Some(stray) = arguments.keys().find(|name| *name != "session_id") {
        let advice =
            format!("{stray} is not an argument of this route. Leave it out, or use /api/tools.");
        return Err(ErrorKind::InvalidArgument.because(advice).into());
    }
    let mut with_every_agent = arguments.clone();
    with_every_agent.insert("limit".into(), ALL.into());
    let metrics: Value = run(&account, SessionMetrics::NAME, with_every_agent).await?.parse()?;
    let turns = whole_list(&account, TokenBreakdown::NAME, arguments.clone()).await?.rows.into();
    let trace = whole_list(&account, AgentTrace::NAME, arguments).await?.rows.into();
    // `json!` would copy the lists, which can be long.
    Ok(Json(Value::from_iter([("metrics", metrics), ("turns", turns), ("trace", trace)])))
}

async fn cost(account: User, url: UrlArguments) -> Answer {
    let mut reply: Value = run(&account, CostEstimate::NAME, url.with_numbers()).await?.parse()?;
    let mut total = json!({"total_cost": reply["result"].take()});
    // Without these, a sum that leaves something out would look complete.
    for caveat in ["lower_bound", "unpriced_models", "notes"] {
        if let Some(value) = reply.get_mut(caveat) {
            total[caveat] = value.take();
        }
    }
    Ok(Json(total))
}

async fn list<T: Tool>(account: User, url: UrlArguments) -> Result<List, Failure> {
    whole_list(&account, T::NAME, url.with_numbers()).await
}

/// A bare list cannot say that there is more, so it holds every page, up to the caller's `limit`.
async fn whole_list(
    account: &Account,
    tool: &str,
    mut arguments: JsonObject,
) -> Result<List, Failure> {
    // The tool refuses a limit that is no whole number, so its value here does not matter then.
    let limit = arguments.entry("limit").or_insert(ALL.into());
    let wanted_rows = limit.as_f64().unwrap_or(0.0) as u64;
    let mut rows = Vec::new();
    let mut first_notes = None;
    loop {
        let mut page: Value = run(account, tool, arguments.clone()).await?.parse()?;
        if let Some(rows_of_page) = page["result"].as_array_mut() {
            rows.append(rows_of_page);
        }
        let notes = first_notes.get_or_insert_with(|| page["notes"].take());
        let next_offset = page["next_offset"].take();
        let missing_rows = wanted_rows.saturating_sub(rows.len() as u64);
        if next_offset.is_null() || missing_rows == 0 {
            return Ok(List { rows, notes: notes.take() });
        }
        arguments.insert("offset".into(), next_offset);
        arguments.insert("limit".into(), missing_rows.into());
    }
}

async fn run(account: &Account, name: &str, arguments: JsonObject) -> Result<Reply, Failure> {
    let call = account.call();
    let Some(tool) = call.toolbox.tool(name) else {
        let advice = format!("there is no tool {name:.80}. GET /api/tools lists the tools.");
        return Err(ErrorKind::NotFound.because(advice).into());
    };
    // This future is dropped when the client hangs up.
    let _cancel_on_drop = call.cancelled.clone().drop_guard();
    match tool.start(arguments, call).await {
        Ok(reply) => Ok(reply),
        Err(error) if error.kind() == ErrorKind::Timeout && account.is_shutting_down() => {
            let advice = "the server is shutting down. Call again when it is back.";
            Err(Failure::new(StatusCode::SERVICE_UNAVAILABLE, ErrorKind::Timeout.because(advice)))
        }
        Err(error) => Err(error.into()),
    }
}

fn body_arguments(body: &[u8]) -> Result<JsonObject> {
    if body.trim_ascii().is_empty() {
        return Ok(JsonObject::new());
    }
    match serde_json::from_slice(body) {
        Ok(Value::Object(arguments)) => Ok(arguments),
        Ok(_) => {
            let advice = "the body is no JSON object. Send the arguments by name.";
            Err(ErrorKind::InvalidArgument.because(advice))
        }
        Err(error) if is_for_depth(&error, body) => {
            Err(ErrorKind::TooLarge.because("the body is nested too deeply. Send flatter JSON."))
        }
        Err(error) => Err(ErrorKind::InvalidArgument.because(format!(
            "the body is not JSON: {error}. Send the arguments as a JSON object."
        ))),
    }
}

/// Whether `body` failed to parse for its depth. Passing over JSON has no limit on depth, and is
/// otherwise as strict, but that it does not check UTF-8.
fn is_for_depth(error: &serde_json::Error, body: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(body) else { return false };
    match serde_json::from_str::<serde::de::IgnoredAny>(text) {
        Ok(_) => true,
        Err(later_error) => later_error.is_eof() && !error.is_eof(),
    }
}

/// A route's placeholder and its query, as strings. The tool refuses what it does not know.
struct UrlArguments(JsonObject);

impl UrlArguments {
    /// An id, a name or words stay a string, even if they are all digits.
    fn with_numbers(mut self) -> JsonObject {
        for (name, value) in &mut self.0 {
            if !name.ends_with("_id")
                && !["project", "query", "since", "until"].contains(&name.as_str())
                && let Some(text) = value.as_str()
                && let Ok(number) = text.parse()
            {
                *value = Value::Number(number);
            }
        }
        self.0
    }
}

impl<S: Send + Sync> FromRequestParts<S> for UrlArguments {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        type Pairs = Vec<(String, String)>;
        let malformed = |cause: String| {
            ErrorKind::InvalidArgument.because(format!("{cause}. Percent-encode UTF-8."))
        };
        let Query(query) = Query::<Pairs>::try_from_uri(&parts.uri)
            .map_err(|error| malformed(error.body_text()))?;
        let Path(path) = Path::<Pairs>::from_request_parts(parts, state)
            .await
            .map_err(|error| malformed(error.body_text()))?;
        let mut arguments = JsonObject::new();
        for (name, value) in query {
            if !value.is_empty() {
                arguments.insert(name, value.into());
            }
        }
        for (name, value) in path {
            arguments.insert(name, value.into());
        }
        Ok(Self(arguments))
    }
}
