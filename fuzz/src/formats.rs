//! No log makes a query panic, and reading it in two goes gives the answers of reading it in one.

#![no_main]

use std::cell::RefCell;
use std::sync::LazyLock;

use serde_json::json;
use subwatch_fuzz::{LOG, one_log};
use subwatch_guest::api::QueryInfo;
use subwatch_guest::query::Caches;

/// Each tool with its arguments. They come from the table of queries, so a new one is fuzzed too.
static CALLS: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
    let skipping =
        json!({"path": LOG, "count": 3, "after_line": 1, "skip_malformed": true, "max_chars": 9});
    let mut calls = vec![("get_last_tools", skipping), ("get_cost_estimate", json!({}))];
    for query in QueryInfo::all() {
        let mut arguments = json!({});
        if let Some(subject) = query.subject() {
            arguments[subject] = LOG.into();
        }
        for (name, value) in [("line", json!(2)), ("query", json!("e"))] {
            if query.operands.contains(&name) {
                arguments[name] = value;
            }
        }
        calls.push((query.name, arguments));
    }
    let calls: Vec<_> = calls.into_iter().map(|(tool, json)| (tool, json.to_string())).collect();
    // A call that is refused for its arguments would never reach the log.
    let good_log = one_log("{\"type\":\"user\",\"message\":{\"content\":\"go\"}}\n".repeat(2));
    for (tool, arguments) in &calls {
        let reply = good_log.call_tool(&mut Caches::default(), tool, arguments);
        assert!(reply.is_ok(), "{tool} needs other arguments: {reply:?}");
    }
    calls
});

thread_local! {
    /// They are kept between runs, so that the prices are read once.
    static CACHES: RefCell<[Caches; 2]> = RefCell::default();
}

fn answers(log: &[u8], caches: &mut Caches) -> Vec<String> {
    let files = one_log(log);
    let replies = CALLS.iter().map(|(tool, arguments)| files.call_tool(caches, tool, arguments));
    replies.map(|reply| format!("{reply:?}")).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    CACHES.with_borrow_mut(|[fresh, live]| {
        // An empty log makes each forget the log of the last run.
        answers(b"", fresh);
        answers(b"", live);
        answers(&bytes[..bytes.len() * 2 / 3], live);
        assert_eq!(answers(bytes, live), answers(bytes, fresh));
    });
});
