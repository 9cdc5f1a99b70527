//! The page's files, which are part of the binary, and the rules that a browser gets with every response.

use axum::Router;
use axum::http::{HeaderName, HeaderValue, header};
use axum::response::Response;
use axum::routing::get;

macro_rules! embedded {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
    "icon.svg",
    "index.html",
    "lib/api.js",
    "lib/dom.js",
    "lib/format.js",
    "lib/poll.js",
    "lib/route.js",
    "main.js",
    "parts/chart.js",
    "parts/controls.js",
    "parts/log-text.js",
    "parts/long-list.js",
    "parts/panel.js",
    "parts/top-bar.js",
    "styles/parts.css",
    "styles/theme.css",
    "styles/views.css",
    "views/agents.js",
    "views/explorer/blocks.js",
    "views/explorer/explorer.js",
    "views/explorer/growth.js",
    "views/explorer/kinds.js",
    "views/explorer/window-bar.js",
    "views/files.js",
    "views/problems.js",
    "views/search.js",
    "views/session.js",
    "views/sessions.js",
    "views/sign-in.js",
    "views/spending.js",
    "views/tokens.js",
    "views/trace.js",
];

/// Only the page's own files run, nothing leaves for another site, and no string can be turned into markup.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const BROWSER_RULES: [(HeaderName, &str); 6] = [
    (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    // Transcripts stay out of the browser's disk cache.
    (header::CACHE_CONTROL, "no-store"),
];

pub fn routes() -> Router {
    FILES.iter().fold(Router::new(), |routes, &(name, text)| {
        let path = if name == "index.html" { "/".into() } else { format!("/{name}") };
        routes.route(&path, get(async move || ([(header::CONTENT_TYPE, content_type(name))], text)))
    })
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

pub async fn with_browser_rules(mut response: Response) -> Response {
    response
        .headers_mut()
        .extend(BROWSER_RULES.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
