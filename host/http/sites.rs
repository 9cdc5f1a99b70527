//! Which `Host` and `Origin` are admitted, so that no other site can use a browser to reach the server.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Options;
use super::connections::LocalAddress;
use super::failure::Failure;
use crate::{ErrorKind, Result};

const REQUEST_HEADERS: &str = "authorization, content-type, last-event-id, mcp-method, mcp-name, mcp-protocol-version, mcp-session-id";
const RESPONSE_HEADERS: &str = "mcp-session-id, retry-after, www-authenticate";

#[derive(Clone, PartialEq)]
pub struct Host {
    name: String,
    port: Option<u16>,
}

impl FromStr for Host {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str =
            "expected one host name, with or without a port, such as logs.example:8443";
        let authority = Authority::from_str(text).map_err(|_| EXPECTED)?;
        let (name, port) = (authority.host(), authority.port_u16());
        // `Authority` passes over a user name, and over a port that is no number.
        let whole = port.map_or_else(|| name.to_owned(), |port| format!("{name}:{port}"));
        if whole != text || name.is_empty() || name.contains(['*', ',']) {
            return Err(EXPECTED);
        }
        Ok(Self { name: name.to_ascii_lowercase(), port })
    }
}

impl Host {
    /// Whether no one else's DNS record can lead to this name.
    fn is_own(&self, local: SocketAddr) -> bool {
        let ip = self.name.trim_matches(['[', ']']).parse::<IpAddr>();
        self.name == "localhost"
            || ip.is_ok_and(|ip| ip.is_loopback() || ip == local.ip().to_canonical())
    }
}

#[derive(Clone, PartialEq)]
pub struct Origin {
    scheme: String,
    host: Host,
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str =
            "expected a scheme and one host, without a path, such as https://app.example";
        let (scheme, host) = text.split_once("://").ok_or(EXPECTED)?;
        Ok(Self::new(scheme, host.strip_suffix('/').unwrap_or(host).parse().map_err(|_| EXPECTED)?))
    }
}

impl Origin {
    fn new(scheme: &str, host: Host) -> Self {
        let scheme = scheme.to_ascii_lowercase();
        let port = host.port.or(Some(if scheme == "https" { 443 } else { 80 }));
        Self { scheme, host: Host { port, ..host } }
    }
}

pub struct Sites {
    hosts: Vec<Host>,
    origins: Vec<Origin>,
}

impl Sites {
    pub fn new(options: &Options) -> Self {
        Self { hosts: options.allow_host.clone(), origins: options.allow_origin.clone() }
    }

    fn check(&self, headers: &HeaderMap, local: SocketAddr) -> Result<()> {
        let host = only::<Host>(headers, header::HOST)
            .filter(|host| host.is_own(local) || self.lists(host));
        let host = host.ok_or_else(|| {
            ErrorKind::Forbidden
                .because("the Host header names a foreign host. To admit it, pass --allow-host.")
        })?;
        let is_admitted = |origin: Origin| {
            self.origins.contains(&origin)
                || origin == Origin::new("http", host.clone())
                || (origin == Origin::new("https", host.clone()) && self.lists(&host))
                || (origin.scheme == "http"
                    && origin.host.is_own(local)
                    && origin.host.port == Some(local.port()))
        };
        if headers.contains_key(header::ORIGIN)
            && !only(headers, header::ORIGIN).is_some_and(is_admitted)
        {
            return Err(ErrorKind::Forbidden.because(
                "the Origin header names a foreign site. To admit it, pass --allow-origin.",
            ));
        }
        Ok(())
    }

    fn lists(&self, host: &Host) -> bool {
        self.hosts.iter().any(|listed| {
            listed.name == host.name && (listed.port.is_none() || listed.port == host.port)
        })
    }
}

/// The value of a header that was sent once.
fn only<T: FromStr>(headers: &HeaderMap, name: HeaderName) -> Option<T> {
    let mut values = headers.get_all(name).into_iter();
    values.next().filter(|_| values.next().is_none())?.to_str().ok()?.parse().ok()
}

pub async fn admit(
    State(sites): State<Arc<Sites>>,
    Extension(LocalAddress(local)): Extension<LocalAddress>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    sites.check(request.headers(), local)?;
    let Some(origin) = request.headers().get(header::ORIGIN).cloned() else {
        return Ok(next.run(request).await);
    };
    // A browser asks before it sends a token, so this question comes without one.
    let is_preflight = request.method() == Method::OPTIONS
        && request.headers().contains_key(header::ACCESS_CONTROL_REQUEST_METHOD);
    let mut response = if is_preflight { preflight() } else { next.run(request).await };
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers
        .insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(RESPONSE_HEADERS));
    headers.append(header::VARY, HeaderValue::from_static("origin"));
    Ok(response)
}

fn preflight() -> Response {
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, REQUEST_HEADERS),
        (header::ACCESS_CONTROL_MAX_AGE, "600"),
    ];
    (StatusCode::NO_CONTENT, headers).into_response()
}
