//! The page's files, which are part of the binary, and the headers that restrict a browser.

use std::path::Path;

use axum::Router;
use axum::http::{HeaderName, HeaderValue, header};
use axum::response::Response;
use axum::routing::get;
use include_dir::{Dir, include_dir};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/host/http/page");

/// Only the page's own files run, nothing leaves for another site, and no string becomes markup.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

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
    add_routes(Router::new(), &PAGE)
}

fn add_routes(mut routes: Router, folder: &'static Dir) -> Router {
    for file in folder.files() {
        let Some(content_type) = content_type(file.path()) else { continue };
        let url = match file.path().to_string_lossy().as_ref() {
            "index.html" => "/".to_owned(),
            name => format!("/{name}"),
        };
        let response = ([(header::CONTENT_TYPE, content_type)], file.contents());
        routes = routes.route(&url, get(response));
    }
    folder.dirs().fold(routes, add_routes)
}

/// A file of any other type, such as `replies.d.ts`, is not for the browser and is not served.
fn content_type(file: &Path) -> Option<&'static str> {
    match file.extension()?.to_str()? {
        "html" => Some("text/html; charset=utf-8"),
        "css" => Some("text/css; charset=utf-8"),
        "js" => Some("text/javascript; charset=utf-8"),
        "svg" => Some("image/svg+xml"),
        _ => None,
    }
}

pub async fn with_browser_rules(mut response: Response) -> Response {
    for (name, value) in BROWSER_RULES {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
