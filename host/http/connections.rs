//! Accepting connections, within limits of number and time, until a signal stops the server.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{StatusCode, header};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;
use tracing::{debug, warn};

use super::Options;
use super::failure::Failure;
use crate::ErrorKind;

/// How many connections past the limit are told so at one time. Any more are just closed.
const MAX_REFUSALS: usize = 256;
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(1);

const MAX_HEADER_BYTES: usize = 64 << 10;

/// At shutdown, running calls get this long to finish. Those that are then cancelled get as long
/// again to say so.
const GRACE: Duration = Duration::from_secs(2);

/// How long a client may go on sending after its last response.
const LINGER: Duration = Duration::from_secs(2);

/// The address under which the client reached the server.
#[derive(Clone, Copy)]
pub struct LocalAddress(pub SocketAddr);

/// Resolves at Ctrl-C or SIGTERM. It listens from now on, not from its first poll.
#[cfg(unix)]
pub fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn interruption() -> io::Result<impl Future<Output = ()>> {
    Ok(async {
        if let Err(error) = tokio::signal::ctrl_c().await {
            warn!(%error, "cannot watch for Ctrl-C");
        }
    })
}

pub async fn serve(
    listener: TcpListener,
    routes: Router,
    options: &Options,
    interrupted: impl Future<Output = ()>,
    cancel_calls: CancellationToken,
) {
    let connection_permits = Arc::new(Semaphore::new(options.max_connections.into()));
    let refusal_permits = Arc::new(Semaphore::new(MAX_REFUSALS));
    let refusal = refusal();
    let closing = CancellationToken::new();
    let mut interrupted = pin!(interrupted);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut interrupted => break,
        };
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                warn!(%error, "cannot accept a connection");
                // The likely cause is a lack of descriptors, which lasts until a connection ends.
                time::sleep(Duration::from_millis(50)).await;
                continue;
            }
        };
        let start = |permit, routes: &Router, timeout| {
            let served = serve_connection(stream, routes.clone(), timeout, closing.clone());
            tokio::spawn(async move {
                if let Err(error) = served.await {
                    debug!(%peer, ?error, "a connection ended with an error");
                }
                drop(permit);
            });
        };
        if let Ok(permit) = connection_permits.clone().try_acquire_owned() {
            start(permit, &routes, options.client_timeout);
        } else if let Ok(permit) = refusal_permits.clone().try_acquire_owned() {
            warn!(%peer, "refusing a connection past --max-connections");
            start(permit, &refusal, REFUSAL_TIMEOUT);
        } else {
            warn!(%peer, "closing a connection past --max-connections without an answer");
        }
    }
    drop(listener);
    closing.cancel();
    let all_closed =
        || time::timeout(GRACE, connection_permits.acquire_many(options.max_connections.into()));
    if all_closed().await.is_err() {
        cancel_calls.cancel();
        if all_closed().await.is_err() {
            warn!("stopping with connections still open");
        }
    }
}

fn refusal() -> Router {
    Router::new().fallback(async || {
        let advice =
            "the server has too many connections. Try again shortly, or raise --max-connections.";
        let failure =
            Failure::new(StatusCode::SERVICE_UNAVAILABLE, ErrorKind::TooLarge.because(advice));
        ([(header::CONNECTION, "close")], failure)
    })
}

async fn serve_connection(
    mut stream: TcpStream,
    routes: Router,
    timeout: Duration,
    closing: CancellationToken,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let local = LocalAddress(stream.local_addr()?);
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|mut request| {
        request.extensions_mut().insert(local);
        routes.call(request)
    });
    let outcome = {
        // Without this timeout, a client that stops reading would keep its reply in memory.
        let mut writer = TimeoutWriter::new(&mut stream);
        writer.set_timeout(Some(timeout));
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(timeout)
            .max_buf_size(MAX_HEADER_BYTES)
            .serve_connection(TokioIo::new(Box::pin(writer)), service);
        let mut connection = pin!(connection);
        let Some(outcome) = closing.run_until_cancelled(connection.as_mut()).await else {
            connection.as_mut().graceful_shutdown();
            return connection.await.map_err(io::Error::other);
        };
        outcome
    };
    let lingered = linger(stream).await;
    outcome.map_err(io::Error::other)?;
    lingered
}

/// Discards what the client still sends. Closing on an unread body would reset the connection, and
/// the client would never see why it was refused.
async fn linger(mut stream: TcpStream) -> io::Result<()> {
    // hyper has often shut the stream down already, which is no reason to stop reading.
    if let Err(error) = stream.shutdown().await
        && error.kind() != io::ErrorKind::NotConnected
    {
        return Err(error);
    }
    time::timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await??;
    Ok(())
}
