//! MCP on standard input and output.

use std::io::{BufRead, Read};
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::runtime::Handle;

use super::Server;
use crate::tools::{Group, Toolbox, mend_surrogates};
use crate::{ErrorKind, Result};

/// A longer line goes on in pieces, for rmcp to refuse.
const MAX_PIECE: u64 = 8 << 20;

pub async fn serve(
    toolbox: Arc<Toolbox>,
    client_session: Option<String>,
    groups: Vec<Group>,
) -> Result<()> {
    toolbox.warm_up();

    let (requests, feed) = tokio::io::duplex(64 << 10);
    let runtime = Handle::current();
    let shared_toolbox = toolbox.clone();
    std::thread::spawn(move || {
        if let Err(error) = forward_stdin(&runtime, feed) {
            tracing::warn!(%error, "standard input is no longer read");
        }
        // A client ends the server by closing its input, and rmcp lets running calls finish first.
        shared_toolbox.end_waits();
    });
    let failed = |error: &dyn std::fmt::Display| {
        ErrorKind::Internal.because(format!("the MCP connection failed: {error}."))
    };
    match (Server { toolbox, client_session, token_user: None, groups })
        .serve((requests, tokio::io::stdout()))
        .await
    {
        Ok(running) => running.waiting().await.map(drop).map_err(|error| failed(&error)),
        // The client only looked, and left.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(failed(&error)),
    }
}

fn forward_stdin(runtime: &Handle, mut feed: DuplexStream) -> std::io::Result<()> {
    let mut stdin = std::io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if stdin.by_ref().take(MAX_PIECE).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        mend_surrogates(&mut line);
        if !is_response(&line) {
            runtime.block_on(feed.write_all(&line))?;
        }
    }
}

/// This server asks nothing, so any response is a stray. rmcp would end on one that came first.
fn is_response(line: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Message {
        method: Option<IgnoredAny>,
        result: Option<IgnoredAny>,
        error: Option<IgnoredAny>,
    }
    serde_json::from_slice(line).is_ok_and(|message: Message| {
        message.method.is_none() && message.result.or(message.error).is_some()
    })
}
