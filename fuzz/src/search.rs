//! A search finds a text exactly if the `regex` crate does, however JSON spells it. So the
//! prefilter, which reads the pattern and the raw bytes in its own way, never rules out a match.
//!
//! The input is a byte of options, a pattern, an LF and the text.

#![no_main]

use regex::RegexBuilder;
use serde_json::json;
use subwatch_fuzz::{ask, one_log};
use subwatch_guest::wit::Error;

/// A longer pattern only makes the run slower.
const MAX_PATTERN_BYTES: usize = 48;

/// The text as a JSON string, in which every so many characters are `\u` escapes.
fn spelled(text: &str, escape_every: usize) -> String {
    let mut json = String::new();
    for (index, character) in (1..).zip(text.chars()) {
        if escape_every > 0 && index % escape_every == 0 {
            let mut buffer = [0; 2];
            let units = character.encode_utf16(&mut buffer).iter();
            json.extend(units.map(|unit| format!("\\u{unit:04X}")));
        } else {
            let quoted = json!(character).to_string();
            json.push_str(&quoted[1..quoted.len() - 1]);
        }
    }
    format!("\"{json}\"")
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((options, rest)) = bytes.split_first() else { return };
    let rest = String::from_utf8_lossy(rest);
    let Some((pattern, text)) = rest.split_once('\n') else { return };
    if pattern.len() > MAX_PATTERN_BYTES || text.trim().is_empty() {
        return;
    }
    let (is_regex, case_sensitive) = (options & 1 == 0, options & 2 == 0);
    let content = spelled(text, usize::from(options >> 2 & 7));
    let log = format!(
        r#"{{"type":"assistant","message":{{"content":[{{"type":"text","text":{content}}}]}}}}"#
    );
    let arguments = json!({"query": pattern, "regex": is_regex, "case_sensitive": case_sensitive});
    let reply = match ask(&one_log(log), "search_logs", arguments) {
        Ok(reply) => reply,
        Err(error) => return assert!(matches!(error, Error::InvalidArgument(_)), "{error:?}"),
    };
    let source = if is_regex { pattern.to_owned() } else { regex::escape(pattern) };
    let mut builder = RegexBuilder::new(&source);
    let regex = builder.case_insensitive(!case_sensitive).multi_line(true).build();
    let is_match = regex.expect("the search took this pattern").is_match(text);
    assert_eq!(reply["matches"] != json!([]), is_match);
});
