//! Accepting connections, within limits of number and patience, until a signal asks for an orderly end.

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
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Options;
use super::failure::Failure;
use super::stall::Impatient;
use crate::ErrorKind;

/// How many connections past the limit are told so at one time. Any more are just closed.
const MAX_REFUSALS: usize = 256;
const REFUSAL_PATIENCE: Duration = Duration::from_secs(1);

const MAX_HEADER_BYTES: usize = 64 << 10;

/// At the end, running calls get this long to finish, and then this long to say that they were cancelled.
const GRACE: Duration = Duration::from_secs(2);

const LINGER: Duration = Duration::from_secs(2);

/// The address under which the client reached the server.
#[derive(Clone, Copy)]
pub struct LocalAddress(pub SocketAddr);

/// Resolves at Ctrl-C or SIGTERM. It listens from now on, not from its first poll.
#[cfg(unix)]
pub fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn interruption() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

pub async fn serve(
    listener: TcpListener,
    routes: Router,
    options: &Options,
    interrupted: impl Future<Output = ()>,
    cancel_calls: CancellationToken,
) {
    let seats = Arc::new(Semaphore::new(options.max_connections.into()));
    let (refusals, refusal) = (Arc::new(Semaphore::new(MAX_REFUSALS)), refusal());
    let (closing, mut interrupted) = (CancellationToken::new(), pin!(interrupted));
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut interrupted => break,
        };
        let Ok((stream, _)) = accepted else {
            // Out of descriptors, most likely, until some connection ends.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let (seat, routes, patience) =
            match (seats.clone().try_acquire_owned(), refusals.clone().try_acquire_owned()) {
                (Ok(seat), _) => (seat, routes.clone(), options.client_timeout),
                (_, Ok(seat)) => (seat, refusal.clone(), REFUSAL_PATIENCE),
                _ => continue,
            };
        let closing = closing.clone();
        tokio::spawn(async move {
            _ = converse(stream, routes, patience, closing).await;
            drop(seat);
        });
    }
    drop(listener);
    closing.cancel();
    let all_closed = || timeout(GRACE, seats.acquire_many(options.max_connections.into()));
    if all_closed().await.is_err() {
        cancel_calls.cancel();
        _ = all_closed().await;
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

async fn converse(
    mut stream: TcpStream,
    routes: Router,
    patience: Duration,
    closing: CancellationToken,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let (local, routes) = (LocalAddress(stream.local_addr()?), TowerToHyperService::new(routes));
    let service = service_fn(|mut request| {
        request.extensions_mut().insert(local);
        routes.call(request)
    });
    {
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_buf_size(MAX_HEADER_BYTES)
            .serve_connection(TokioIo::new(Impatient::new(&mut stream, patience)), service);
        let mut connection = pin!(connection);
        if closing.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            return connection.await.map_err(io::Error::other);
        }
    }
    // Closing on an unread body would reset the connection, and the client would never see why it was refused.
    _ = stream.shutdown().await;
    _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
    Ok(())
}
