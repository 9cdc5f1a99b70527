//! The limits on one request: how many run at once, and the size and pace of its body.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use serde_json::Value;

use super::accounts::Account;
use super::failure::Failure;
use crate::tools::{arguments, mend_surrogates};
use crate::{ErrorKind, Result};

const MAX_CANCELLATION_BYTES: u64 = 4096;

pub async fn admit(
    State(patience): State<Duration>,
    Extension(account): Extension<Arc<Account>>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let turn = account.turns.clone().try_acquire_owned().map(Arc::new).ok();
    // A cancellation needs no turn: it is how an MCP client gets one back.
    let may_cancel = request.uri().path() == "/mcp"
        && request.body().size_hint().upper().is_some_and(|bytes| bytes <= MAX_CANCELLATION_BYTES);
    if turn.is_none() && !may_cancel {
        return Err(too_many_calls());
    }
    let (mut parts, body) = request.into_parts();
    let mut body = tokio::time::timeout(patience, read(body)).await.map_err(|_| {
        let advice =
            "the request's body came too slowly. Send it again, or raise --client-timeout.";
        Failure::new(StatusCode::REQUEST_TIMEOUT, ErrorKind::Timeout.because(advice))
    })??;
    mend_surrogates(&mut body);
    if turn.is_none() && !is_cancellation(&body) {
        return Err(too_many_calls());
    }
    // An MCP call can outlive its response's headers. rmcp keeps these parts, and so the turn, until it ends.
    parts.extensions.insert(turn.clone());
    Ok(next.run(Request::from_parts(parts, body.into())).await)
}

fn too_many_calls() -> Failure {
    let advice =
        "you have too many calls running. Try again when one has ended, or raise --max-calls.";
    Failure::new(StatusCode::TOO_MANY_REQUESTS, ErrorKind::TooLarge.because(advice))
}

fn is_cancellation(body: &[u8]) -> bool {
    serde_json::from_slice(body)
        .is_ok_and(|message: Value| message["method"] == "notifications/cancelled")
}

async fn read(mut body: Body) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // The hint is what remains of Content-Length, so a body that announces too much is not read at all.
    while (bytes.len() as u64).saturating_add(body.size_hint().lower())
        <= arguments::MAX_REQUEST_BYTES as u64
    {
        let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await else {
            return Ok(bytes);
        };
        let frame = frame.map_err(|error| {
            ErrorKind::InvalidArgument
                .because(format!("the request's body broke off: {error}. Send it again."))
        })?;
        bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
    }
    Err(arguments::too_large())
}
