//! The tools over HTTP: MCP, REST and a page.
//!
//! Before a route sees a request, it passes `origin_check`, `cors`, `accounts` (which checks its
//! token) and `limits`.

mod accounts;
mod assets;
mod banner;
mod connections;
mod cors;
mod failure;
mod limits;
mod list;
mod mcp;
mod options;
mod origin_check;
mod rest;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::routing::{any, get};
use axum::{Json, Router};
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::accounts::{Accounts, OwnerToken};
use self::failure::Failure;
pub use self::options::Options;
use self::origin_check::AllowList;
use crate::tools::Toolbox;
use crate::{ErrorKind, Result};

pub async fn serve(toolbox: Arc<Toolbox>, options: Options) -> Result<()> {
    let token = OwnerToken::from_environment()?;
    let wanted = SocketAddr::new(options.bind, options.port);
    let cannot_listen = |error| {
        ErrorKind::InvalidArgument.because(format!(
            "cannot listen on {wanted}: {error}. Choose another --port or --bind."
        ))
    };
    let listener = TcpListener::bind(wanted).await.map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;
    let interrupted = connections::interruption().map_err(|error| {
        ErrorKind::Internal.because(format!("cannot watch for signals: {error}."))
    })?;

    toolbox.warm_up();

    let cancel_calls = CancellationToken::new();
    let accounts = Accounts::new(toolbox, &token, options.max_calls, cancel_calls.clone());
    let routes = routes(accounts, &options);
    banner::print(address, &token);
    connections::serve(listener, routes, &options, interrupted, cancel_calls).await;
    Ok(())
}

fn routes(accounts: Accounts, options: &Options) -> Router {
    // The layer that is added last runs first.
    let private = rest::routes()
        .route("/mcp", any(mcp::handle))
        .method_not_allowed_fallback(wrong_method)
        .fallback(no_such_route)
        .layer(from_fn_with_state(options.client_timeout, limits::admit))
        .layer(from_fn_with_state(Arc::new(accounts), accounts::sign_in));
    assets::routes()
        .route("/healthz", get(async || Json(json!({"status": "ok"}))))
        .method_not_allowed_fallback(wrong_method)
        .merge(private)
        .layer(from_fn(cors::answer))
        .layer(from_fn_with_state(Arc::new(AllowList::new(options)), origin_check::admit))
        .layer(map_response(assets::with_browser_rules))
}

async fn no_such_route() -> Failure {
    ErrorKind::NotFound.because("there is no such route. GET /api/tools lists the tools.").into()
}

async fn wrong_method() -> Failure {
    let advice = "this route does not take that method. Use one that the Allow header names.";
    Failure::new(StatusCode::METHOD_NOT_ALLOWED, ErrorKind::InvalidArgument.because(advice))
}
