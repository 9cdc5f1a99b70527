//! A bare list as an answer. Its body has no place for the reply's notes, so a header has them.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

pub const NOTES_HEADER: &str = "subwatch-notes";

pub struct List {
    pub rows: Vec<Value>,
    /// A list of sentences, or null.
    pub notes: Value,
}

impl IntoResponse for List {
    fn into_response(self) -> Response {
        let header = self.notes.is_array().then(|| [(NOTES_HEADER, in_ascii(&self.notes))]);
        (header, Json(self.rows)).into_response()
    }
}

/// A header cannot hold other characters.
fn in_ascii(json: &Value) -> String {
    let mut ascii = String::new();
    for unit in json.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii
}
