//! The limits on one request: how many run at once, and the size and pace of its body.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde_json::Value;

use super::accounts::Account;
use super::failure::Failure;
use crate::tools::{arguments, mend_surrogates};
use crate::{ErrorKind, Result};

const MAX_CANCELLATION_BYTES: u64 = 4096;

pub async fn admit(
    State(timeout): State<Duration>,
    Extension(account): Extension<Arc<Account>>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let permit = account.call_permits.clone().try_acquire_owned().ok();
    // A cancellation needs no permit, because it is how an MCP client gets one back.
    let may_cancel = request.uri().path() == "/mcp"
        && request.body().size_hint().upper().is_some_and(|bytes| bytes <= MAX_CANCELLATION_BYTES);
    if permit.is_none() && !may_cancel {
        return Err(too_many_calls());
    }
    let (mut parts, body) = request.into_parts();
    let Ok(body) = tokio::time::timeout(timeout, read(body)).await else {
        let advice =
            "the request's body came too slowly. Send it again, or raise --client-timeout.";
        return Err(Failure::new(StatusCode::REQUEST_TIMEOUT, ErrorKind::Timeout.because(advice)));
    };
    let mut body = body?;
    mend_surrogates(&mut body);
    if permit.is_none() && !is_cancellation(&body) {
        return Err(too_many_calls());
    }
    // The permit is shared. A REST handler drops the parts before its call starts, so this function
    // holds it. An MCP call can outlive this function, and rmcp keeps the parts until it ends.
    let permit = Arc::new(permit);
    parts.extensions.insert(permit.clone());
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

async fn read(body: Body) -> Result<Vec<u8>> {
    // The hint is Content-Length, so a body that announces too much is not read at all.
    if body.size_hint().lower() > arguments::MAX_REQUEST_BYTES as u64 {
        return Err(arguments::too_large());
    }
    match Limited::new(body, arguments::MAX_REQUEST_BYTES).collect().await {
        Ok(collected) => Ok(collected.to_bytes().into()),
        Err(error) if error.is::<LengthLimitError>() => Err(arguments::too_large()),
        Err(error) => Err(ErrorKind::InvalidArgument
            .because(format!("the request's body broke off: {error}. Send it again."))),
    }
}
