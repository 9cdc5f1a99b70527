//! The flags of `subwatch serve`.

use std::net::IpAddr;
use std::time::Duration;

use super::origin_check::{HostAndPort, WebOrigin};

#[derive(clap::Args)]
#[command(
    after_help = "The owner's token is MCP_AUTH_TOKEN, else one that is made at start and printed."
)]
pub struct Options {
    /// The port to listen on. 0 takes any free one.
    #[arg(long, env = "MCP_SERVER_PORT", default_value_t = 8787)]
    pub port: u16,
    /// The address to listen on. Beyond loopback, put a TLS proxy in front.
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    pub bind: IpAddr,
    /// Also answer under this host name, with or without a port. May be repeated.
    #[arg(long, value_name = "HOST")]
    pub allow_host: Vec<HostAndPort>,
    /// Let pages of this origin, such as https://app.example, call the server. May be repeated.
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<WebOrigin>,
    /// The most calls that one user may have running. More get 429.
    #[arg(long, value_name = "COUNT", default_value_t = 128, value_parser = count())]
    pub max_calls: u16,
    /// The most open connections. More get 503.
    #[arg(long, value_name = "COUNT", default_value_t = 512, value_parser = count())]
    pub max_connections: u16,
    /// Drop a client that takes this long to send its headers or body, or reads nothing this long.
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    pub client_timeout: Duration,
}

fn count() -> clap::builder::RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(1..)
}

fn address(text: &str) -> Result<IpAddr, &'static str> {
    let text = if text == "localhost" { "127.0.0.1" } else { text.trim_matches(['[', ']']) };
    text.parse()
        .map_err(|_| "expected an IP address, such as 127.0.0.1 or ::1; the port goes in --port")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if seconds > 0.0 && seconds <= 86_400.0 => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected a number of seconds above 0, and at most 86400"),
    }
}
