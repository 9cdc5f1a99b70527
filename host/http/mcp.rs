//! `/mcp`: Streamable HTTP. 2026-07-28 has no sessions; the versions before it get one each.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::Extension;
use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{
    SessionId, SessionManager, StreamableHttpServerConfig, StreamableHttpService,
};
use tokio_util::sync::CancellationToken;
use tracing::{debug, warn};

use super::accounts::Account;
use crate::mcp::Server;

/// Clients often leave without ending their session, so past this many a user's least recently used
/// session is closed.
const MAX_SESSIONS: usize = 256;

/// How long an answer is kept for a client that lost its connection and resumes.
const RESUMABLE_FOR: Duration = Duration::from_secs(10);

pub struct McpEndpoint {
    service: StreamableHttpService<Server, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    /// The least recently used session comes first.
    session_ids: Mutex<Vec<SessionId>>,
}

impl McpEndpoint {
    pub fn new(server: Server, cancel_calls: CancellationToken) -> Self {
        let mut sessions = LocalSessionManager::default();
        // An agent may think for hours between two calls, and not every client recovers from an
        // expired session.
        sessions.session_config.keep_alive = Some(Duration::from_hours(24));
        sessions.session_config.completed_cache_ttl = RESUMABLE_FOR;
        let sessions = Arc::new(sessions);
        // `origin_check` has checked Host and Origin, as for every route.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_json_response(true)
            .with_cancellation_token(cancel_calls);
        let service =
            StreamableHttpService::new(move || Ok(server.clone()), sessions.clone(), config);
        Self { service, sessions, session_ids: Mutex::default() }
    }

    async fn note_use(&self, id: SessionId) {
        let is_open = self.sessions.has_session(&id).await.unwrap_or_else(|error| {
            warn!(%error, "cannot look up an MCP session");
            false
        });
        let least_recently_used = {
            let mut ids = self.session_ids.lock().unwrap_or_else(PoisonError::into_inner);
            ids.retain(|known| *known != id);
            if is_open {
                ids.push(id);
            }
            if ids.len() <= MAX_SESSIONS {
                return;
            }
            ids.remove(0)
        };
        debug!("closing the least recently used MCP session, to make room");
        if let Err(error) = self.sessions.close_session(&least_recently_used).await {
            warn!(%error, "cannot close an MCP session");
        }
    }
}

pub async fn handle(Extension(account): Extension<Arc<Account>>, request: Request) -> Response {
    let sent_id = session_id(request.headers());
    let ends_session = request.method() == Method::DELETE;
    let mut response = account.mcp.service.handle(request).await;
    // The Python client reports rmcp's 202 as a failure.
    if ends_session && response.status() == StatusCode::ACCEPTED {
        *response.status_mut() = StatusCode::NO_CONTENT;
    }
    if let Some(id) = session_id(response.headers()).or(sent_id) {
        account.mcp.note_use(id).await;
    }
    response.into_response()
}

fn session_id(headers: &HeaderMap) -> Option<SessionId> {
    Some(headers.get("mcp-session-id")?.to_str().ok()?.into())
}
