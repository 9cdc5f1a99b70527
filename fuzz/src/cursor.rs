//! Any text is a cursor or a clear refusal, and the cursor of a reply always fits.

#![no_main]

use subwatch_fuzz::{LOG, NOW, OneLog};
use subwatch_guest::Instance;
use subwatch_guest::wit::common::Error;
use subwatch_guest::wit::supervise::StatesOptions;

const LINES: &str = concat!(
    r#"{"type":"user","uuid":"1","message":{"content":"go"}}"#,
    "\n",
    r#"{"type":"user","isSidechain":true,"agentId":"a1","message":{"content":"job"}}"#,
);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (log, mut instance) = (OneLog(LINES.as_bytes().into()), Instance::default());
    let mut ask = |cursor| {
        let options =
            StatesOptions { cursor, stall_seconds: None, caller: None, offset: None, limit: None };
        log.logs(&mut instance).agent_states(Some(LOG), NOW, Some(options))
    };
    let good = ask(None).expect("the log is fine").cursor;
    // With a good start, the text gets past the header.
    for cursor in [text.to_owned(), format!("{}{text}", &good[..4]), format!("{good}{text}")] {
        match ask(Some(cursor)) {
            Ok(reply) => assert_eq!(reply.cursor, good),
            Err(error) => assert!(matches!(error, Error::InvalidArgument(_))),
        }
    }
    assert!(ask(Some(good)).expect("its own cursor fits").agents.is_empty());
});
