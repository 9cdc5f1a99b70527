//! From a request's token to its user, and to what the server keeps for that user.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use clap::ValueEnum;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::failure::Failure;
use super::mcp::McpEndpoint;
use crate::mcp::Server;
use crate::store::tokens::secret;
use crate::tools::{Group, Invocation, Toolbox};
use crate::{ErrorKind, Result};

pub enum OwnerToken {
    Given(String),
    Made(String),
}

impl OwnerToken {
    pub fn from_environment() -> Result<Self> {
        let given = std::env::var_os("MCP_AUTH_TOKEN").unwrap_or_default();
        match given.to_string_lossy().trim() {
            "" => secret().map(Self::Made),
            token if token.bytes().all(|byte| matches!(byte, b' '..=b'~')) => {
                Ok(Self::Given(token.to_owned()))
            }
            _ => Err(ErrorKind::InvalidArgument.because(
                "MCP_AUTH_TOKEN holds a character that no header can carry. Use printable ASCII.",
            )),
        }
    }
}

/// What the server keeps for one user. Nothing here is shared, so one user can neither use up
/// another's calls nor join their MCP session.
pub struct Account {
    server: Server,
    pub mcp: McpEndpoint,
    /// Holds a permit for each call that may still start.
    pub call_permits: Arc<Semaphore>,
    cancel_calls: CancellationToken,
}

impl Account {
    pub fn call(&self) -> Invocation {
        Invocation { cancelled: self.cancel_calls.child_token(), ..self.server.call() }
    }

    pub fn is_shutting_down(&self) -> bool {
        self.cancel_calls.is_cancelled()
    }
}

pub struct Accounts {
    toolbox: Arc<Toolbox>,
    /// Digests all have one length, so comparing them does not reveal the token's length.
    owner_digest: [u8; 32],
    max_calls: u16,
    cancel_calls: CancellationToken,
    /// The key is the token's name, and `None` for the owner's token.
    known: Mutex<HashMap<Option<String>, Arc<Account>>>,
}

impl Accounts {
    pub fn new(
        toolbox: Arc<Toolbox>,
        token: &OwnerToken,
        max_calls: u16,
        cancel_calls: CancellationToken,
    ) -> Self {
        let (OwnerToken::Given(token) | OwnerToken::Made(token)) = token;
        Self {
            toolbox,
            owner_digest: Sha256::digest(token).into(),
            max_calls,
            cancel_calls,
            known: Mutex::default(),
        }
    }

    /// The store is asked each time, so that a revoked token fails at once.
    async fn of_token(&self, token: &str) -> Result<Arc<Account>, Failure> {
        if Sha256::digest(token).as_slice().ct_eq(&self.owner_digest).into() {
            return Ok(self.account(None));
        }
        match self.toolbox.user_of_token(token).await {
            Ok(Some(name)) => Ok(self.account(Some(name))),
            Ok(None) => Err(unauthorized(
                "the token is wrong or revoked. Use the one that `subwatch serve` printed at its \
                 last start, or one from `subwatch token add`.",
            )),
            Err(error) => {
                // The cause names the store's file, so it goes to the log and not to a stranger.
                warn!(%error, "cannot look up a token");
                Err(unauthorized(
                    "the token is not the owner's, and the store of other tokens cannot be read. \
                     `subwatch token list` shows why.",
                ))
            }
        }
    }

    fn account(&self, user: Option<String>) -> Arc<Account> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let account = known.entry(user).or_insert_with_key(|user| {
            let server = Server {
                toolbox: self.toolbox.clone(),
                client_session: None,
                token_user: user.clone(),
                groups: Group::value_variants().into(),
            };
            Arc::new(Account {
                mcp: McpEndpoint::new(server.clone(), self.cancel_calls.clone()),
                server,
                call_permits: Arc::new(Semaphore::new(self.max_calls.into())),
                cancel_calls: self.cancel_calls.clone(),
            })
        });
        account.clone()
    }
}

pub async fn sign_in(
    State(accounts): State<Arc<Accounts>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let Some(token) = bearer_token(request.headers()) else {
        return Err(unauthorized(
            "the request has no token. Send `Authorization: Bearer TOKEN`, as `subwatch serve` \
             printed it.",
        ));
    };
    let account = accounts.of_token(token).await?;
    request.headers_mut().remove(header::AUTHORIZATION);
    request.extensions_mut().insert(account);
    Ok(next.run(request).await)
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") { Some(token.trim()) } else { None }
}

fn unauthorized(advice: &str) -> Failure {
    Failure::new(StatusCode::UNAUTHORIZED, ErrorKind::Forbidden.because(advice))
}
