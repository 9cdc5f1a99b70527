//! Any text is a cursor or a clear refusal, and the cursor of a reply always fits.

#![no_main]

use serde_json::json;
use subwatch_fuzz::{LOG, ask, one_log};
use subwatch_guest::wit::Error;

const LINES: &str = concat!(
    r#"{"type":"user","uuid":"1","message":{"content":"go"}}"#,
    "\n",
    r#"{"type":"user","isSidechain":true,"agentId":"a1","message":{"content":"job"}}"#,
);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files = one_log(LINES);
    let states = |cursor: Option<&str>| {
        ask(&files, "get_agent_states", json!({"session_id": LOG, "cursor": cursor}))
    };
    let first = states(None).expect("the log is fine");
    let good = first["cursor"].as_str().expect("a reply has a cursor");
    // With a good start, the text gets past the header.
    for cursor in [text.to_owned(), format!("{}{text}", &good[..4]), format!("{good}{text}")] {
        match states(Some(&cursor)) {
            Ok(reply) => assert_eq!(reply["cursor"], good),
            Err(error) => assert!(matches!(error, Error::InvalidArgument(_))),
        }
    }
    assert_eq!(states(Some(good)).expect("its own cursor fits")["agents"], json!([]));
});
