//! `SUBWATCH_LOG`: what subwatch is doing, on standard error.

use std::env;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

pub fn start() {
    let level = match env::var("SUBWATCH_LOG").unwrap_or_default().to_ascii_lowercase().as_str() {
        "" | "0" | "off" => return,
        "error" => LevelFilter::ERROR,
        "warn" => LevelFilter::WARN,
        "info" => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    // The libraries would log whole requests and replies, with tokens and log text in them.
    let only_our_own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let to_stderr = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    tracing_subscriber::registry().with(only_our_own).with(to_stderr).init();
}
