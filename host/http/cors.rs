//! CORS headers for the origins that `origin_check` has admitted.

use std::time::Duration;

use axum::extract::Request;
use axum::http::{HeaderName, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use tower_http::cors::{AllowOrigin, Cors};

use super::list::NOTES_HEADER;

const REQUEST_HEADERS: [&str; 7] = [
    "authorization",
    "content-type",
    "last-event-id",
    "mcp-method",
    "mcp-name",
    "mcp-protocol-version",
    "mcp-session-id",
];
const RESPONSE_HEADERS: [&str; 4] =
    ["mcp-session-id", "retry-after", NOTES_HEADER, "www-authenticate"];

/// tower-http answers every `OPTIONS` itself, without a token. Only a browser's preflight may skip
/// the token, so this chooses the requests that tower-http sees.
pub async fn answer(request: Request, next: Next) -> Response {
    let is_options = request.method() == Method::OPTIONS;
    let is_preflight =
        is_options && request.headers().contains_key(header::ACCESS_CONTROL_REQUEST_METHOD);
    if !request.headers().contains_key(header::ORIGIN) || (is_options && !is_preflight) {
        return next.run(request).await;
    }
    let cors = Cors::new(next)
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(REQUEST_HEADERS.map(HeaderName::from_static))
        .expose_headers(RESPONSE_HEADERS.map(HeaderName::from_static))
        .max_age(Duration::from_secs(600));
    let Ok(mut response) = TowerToHyperService::new(cors).call(request).await;
    if is_preflight {
        *response.status_mut() = StatusCode::NO_CONTENT;
    }
    response
}
