//! `/api`: any tool by name, and the routes of mcp-context-inspector.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde_json::{Value, json};

use super::accounts::Account;
use super::failure::Failure;
use crate::api::{
    AgentTrace, ContextTimeline, CostEstimate, RecentSessions, SessionMetrics, TokenBreakdown,
    ToolMetrics,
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
    Json(
        json!({"user": call.user, "reads_logs": call.reads_logs, "version": env!("CARGO_PKG_VERSION")}),
    )
}

async fn tools(account: User) -> Json<Value> {
    Json(json!(account.call().toolbox.tools().map(crate::mcp::describe).collect::<Vec<_>>()))
}

async fn any_tool(account: User, mut url: UrlArguments, body: Bytes) -> Result<Response, Failure> {
    let name = url.0.remove("name").unwrap_or_default();
    if let Some(stray) = url.0.keys().next() {
        let advice =
            format!("{stray} is in the URL. Send a tool's arguments as a JSON object in the body.");
        return Err(ErrorKind::InvalidArgument.because(advice).into());
    }
    let reply = run(&account, name.as_str().unwrap_or_default(), body_arguments(&body)?).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], reply.into_json()).into_response())
}

async fn record(account: User, body: Bytes) -> Answer {
    if account.call().toolbox.tool(RecordSession::NAME).is_none() {
        return Err(ErrorKind::Forbidden
            .because("this server is read-only. Start it without --read-only.")
            .into());
    }
    Ok(Json(run(&account, RecordSession::NAME, body_arguments(&body)?).await?.parse::<Value>()?))
}

async fn sessions(account: User, mut url: UrlArguments) -> Answer {
    url.0.entry("limit").or_insert("10".into());
    list::<RecentSessions>(account, url).await
}

async fn session(account: User, url: UrlArguments) -> Answer {
    if let Some(stray) = url.0.keys().find(|name| *name != "session_id") {
        let advice =
            format!("{stray} is not an argument of this route. Leave it out, or use /api/tools.");
        return Err(ErrorKind::InvalidArgument.because(advice).into());
    }
    let mut with_every_agent = url.0.clone();
    with_every_agent.insert("limit".into(), ALL.into());
    let metrics = run(&account, SessionMetrics::NAME, with_every_agent).await?.parse::<Value>()?;
    let turns = whole_list(&account, TokenBreakdown::NAME, url.0.clone()).await?;
    let trace = whole_list(&account, AgentTrace::NAME, url.0).await?;
    let parts = [("metrics", metrics), ("turns", turns), ("trace", trace)];
    Ok(Json(parts.into_iter().collect()))
}

async fn cost(account: User, url: UrlArguments) -> Answer {
    let mut reply = run(&account, CostEstimate::NAME, url.typed()).await?.parse::<Value>()?;
    let mut total = json!({"total_cost": reply["result"].take()});
    // Without this, a sum that leaves a model out would look complete.
    if let Some(models) = reply.get_mut("unpriced_models") {
        total["unpriced_models"] = models.take();
    }
    Ok(Json(total))
}

async fn list<T: Tool>(account: User, url: UrlArguments) -> Answer {
    whole_list(&account, T::NAME, url.typed()).await.map(Json)
}

/// A bare list cannot say that there is more, so it holds every page, up to the caller's `limit`.
async fn whole_list(
    account: &Account,
    tool: &str,
    mut arguments: JsonObject,
) -> Result<Value, Failure> {
    let wanted = arguments.entry("limit").or_insert(ALL.into()).as_f64().unwrap_or(0.0) as u64;
    let mut rows = Vec::new();
    loop {
        let mut page = run(account, tool, arguments.clone()).await?.parse::<Value>()?;
        rows.append(page["result"].as_array_mut().unwrap_or(&mut Vec::new()));
        let missing = wanted.saturating_sub(rows.len() as u64);
        if page["next_offset"].is_null() || missing == 0 {
            return Ok(rows.into());
        }
        arguments.extend([
            ("offset".into(), page["next_offset"].take()),
            ("limit".into(), missing.into()),
        ]);
    }
}

async fn run(account: &Account, name: &str, arguments: JsonObject) -> Result<Reply, Failure> {
    let call = account.call();
    let tool = call.toolbox.tool(name).ok_or_else(|| {
        ErrorKind::NotFound
            .because(format!("there is no tool {name:.80}. GET /api/tools lists the tools."))
    })?;
    // This future is dropped when the client hangs up.
    let _cancel_on_drop = call.cancelled.clone().drop_guard();
    tool.start(arguments, call).await.map_err(|error| {
        if error.kind() == ErrorKind::Timeout && account.is_shutting_down() {
            let advice = "the server is shutting down. Call again when it is back.";
            return Failure::new(
                StatusCode::SERVICE_UNAVAILABLE,
                ErrorKind::Timeout.because(advice),
            );
        }
        error.into()
    })
}

fn body_arguments(body: &[u8]) -> Result<JsonObject> {
    match serde_json::from_slice(if body.trim_ascii().is_empty() { b"{}" } else { body }) {
        Ok(Value::Object(arguments)) => Ok(arguments),
        Ok(_) => Err(ErrorKind::InvalidArgument
            .because("the body is no JSON object. Send the arguments by name.")),
        // Passing over a value has no limit on depth, so only depth can have failed the first try.
        Err(_) if serde_json::from_slice::<serde::de::IgnoredAny>(body).is_ok() => {
            Err(ErrorKind::TooLarge.because("the body is nested too deeply. Send flatter JSON."))
        }
        Err(error) => Err(ErrorKind::InvalidArgument.because(format!(
            "the body is not JSON: {error}. Send the arguments as a JSON object."
        ))),
    }
}

/// A route's placeholder and its query, as strings. The tool refuses what it does not know.
struct UrlArguments(JsonObject);

impl UrlArguments {
    /// With numbers as numbers. An id stays a string, even one that is all digits.
    fn typed(mut self) -> JsonObject {
        for (_, value) in self.0.iter_mut().filter(|(name, _)| !name.ends_with("_id")) {
            if let Some(number) = value.as_str().and_then(|text| text.parse().ok()) {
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
        let given = query.into_iter().filter(|(_, value)| !value.is_empty()).chain(path);
        Ok(Self(given.map(|(name, value)| (name, value.into())).collect()))
    }
}
