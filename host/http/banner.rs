//! What the server says when it starts. A token that it made is printed here and nowhere else.

use std::io::{Write, stderr, stdout};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use tracing::warn;

use super::accounts::OwnerToken;

pub fn print(address: SocketAddr, token: &OwnerToken) {
    if let Some(warning) = warning(address)
        && let Err(error) = writeln!(stderr(), "subwatch: warning: {warning}")
    {
        warn!(%error, "cannot print a warning");
    }
    let reachable = match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    };
    let url = format!("http://{}", SocketAddr::new(reachable, address.port()));
    // A browser sends no fragment, so the token stays out of a proxy's log too.
    let (sign_in, shown) = match token {
        OwnerToken::Made(token) => (format!("#token={token}"), token.as_str()),
        OwnerToken::Given(_) => (String::new(), "the value of MCP_AUTH_TOKEN"),
    };
    let printed = writeln!(
        stdout(),
        "subwatch is serving. Ctrl-C stops it.\n  \
         Page   {url}/{sign_in}\n  \
         MCP    {url}/mcp\n  \
         Token  {shown}"
    );
    if let Err(error) = printed {
        warn!(%error, "cannot print the server's address");
    }
}

fn warning(address: SocketAddr) -> Option<String> {
    if address.ip().to_canonical().is_loopback() {
        return None;
    }
    Some(format!(
        "listening on {address}, beyond loopback. Other machines can connect, and tokens and \
         transcripts travel unencrypted. Put a TLS proxy in front, and name its host with \
         --allow-host."
    ))
}

// This is not tested through the binary, since no test listens beyond loopback.
#[cfg(test)]
mod tests {
    #[test]
    fn only_an_address_beyond_loopback_brings_a_warning() {
        let warns = |address: &str| super::warning(address.parse().unwrap()).is_some();
        assert_eq!(["0.0.0.0:1", "[::]:1", "192.0.2.1:1"].map(warns), [true; 3]);
        assert_eq!(["127.0.0.2:1", "[::1]:1", "[::ffff:127.0.0.1]:1"].map(warns), [false; 3]);
    }
}
