//! Checks `Host` and `Origin`, so that no other site can use a browser to reach the server.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, header};
use axum::middleware::Next;
use axum::response::Response;

use super::Options;
use super::connections::LocalAddress;
use super::failure::Failure;
use crate::{ErrorKind, Result};

/// The value of a `Host` header or of `--allow-host`.
#[derive(Clone, PartialEq)]
pub struct HostAndPort {
    name: String,
    port: Option<u16>,
}

impl FromStr for HostAndPort {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str =
            "expected one host name, with or without a port, such as logs.example:8443";
        let authority = Authority::from_str(text).map_err(|_| EXPECTED)?;
        let name = authority.host();
        let port = authority.port_u16();
        // `Authority` accepts a user name, and a port that is no number. Neither is allowed here.
        let understood = match port {
            Some(port) => format!("{name}:{port}"),
            None => name.to_owned(),
        };
        if understood != text || name.is_empty() || name.contains(['*', ',']) {
            return Err(EXPECTED);
        }
        Ok(Self { name: name.to_ascii_lowercase(), port })
    }
}

impl HostAndPort {
    /// Whether the name means this machine, whatever anyone's DNS records say.
    fn is_this_machine(&self, local: SocketAddr) -> bool {
        match self.name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => ip.is_loopback() || ip == local.ip().to_canonical(),
            Err(_) => self.name == "localhost",
        }
    }
}

/// The value of an `Origin` header or of `--allow-origin`. Its port is always filled in.
#[derive(Clone, PartialEq)]
pub struct WebOrigin {
    scheme: String,
    host: HostAndPort,
}

impl FromStr for WebOrigin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str =
            "expected a scheme and one host, without a path, such as https://app.example";
        let (scheme, host) = text.split_once("://").ok_or(EXPECTED)?;
        let host = host.strip_suffix('/').unwrap_or(host);
        Ok(Self::new(scheme, host.parse().map_err(|_| EXPECTED)?))
    }
}

impl WebOrigin {
    fn new(scheme: &str, mut host: HostAndPort) -> Self {
        let scheme = scheme.to_ascii_lowercase();
        if host.port.is_none() {
            host.port = Some(if scheme == "https" { 443 } else { 80 });
        }
        Self { scheme, host }
    }
}

/// The hosts and origins that the flags admit, besides the server's own.
pub struct AllowList {
    hosts: Vec<HostAndPort>,
    origins: Vec<WebOrigin>,
}

impl AllowList {
    pub fn new(options: &Options) -> Self {
        Self { hosts: options.allow_host.clone(), origins: options.allow_origin.clone() }
    }

    fn check(&self, headers: &HeaderMap, local: SocketAddr) -> Result<()> {
        let host = match sent_once::<HostAndPort>(headers, header::HOST) {
            Some(host) if host.is_this_machine(local) || self.lists_host(&host) => host,
            _ => {
                return Err(ErrorKind::Forbidden.because(
                    "the Host header names a foreign host. To admit it, pass --allow-host.",
                ));
            }
        };
        if !headers.contains_key(header::ORIGIN) {
            return Ok(());
        }
        match sent_once(headers, header::ORIGIN) {
            Some(origin) if self.admits_origin(&origin, &host, local) => Ok(()),
            _ => Err(ErrorKind::Forbidden.because(
                "the Origin header names a foreign site. To admit it, pass --allow-origin.",
            )),
        }
    }

    fn admits_origin(&self, origin: &WebOrigin, host: &HostAndPort, local: SocketAddr) -> bool {
        let is_own_page = *origin == WebOrigin::new("http", host.clone());
        let is_own_page_behind_tls =
            *origin == WebOrigin::new("https", host.clone()) && self.lists_host(host);
        let is_own_page_by_another_name = origin.scheme == "http"
            && origin.host.is_this_machine(local)
            && origin.host.port == Some(local.port());
        self.origins.contains(origin)
            || is_own_page
            || is_own_page_behind_tls
            || is_own_page_by_another_name
    }

    fn lists_host(&self, host: &HostAndPort) -> bool {
        self.hosts.iter().any(|listed| {
            listed.name == host.name && (listed.port.is_none() || listed.port == host.port)
        })
    }
}

/// The value of a header, unless it is missing, repeated or malformed.
fn sent_once<T: FromStr>(headers: &HeaderMap, name: HeaderName) -> Option<T> {
    let mut values = headers.get_all(name).into_iter();
    let value = values.next()?;
    if values.next().is_some() {
        return None;
    }
    value.to_str().ok()?.parse().ok()
}

pub async fn admit(
    State(allowed): State<Arc<AllowList>>,
    Extension(LocalAddress(local)): Extension<LocalAddress>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    allowed.check(request.headers(), local)?;
    Ok(next.run(request).await)
}
