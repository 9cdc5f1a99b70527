//! A query in shards answers as it does in one piece, and no bytes make the merge panic.

#![no_main]

use serde_json::json;
use subwatch_fuzz::{LOG, one_log};
use subwatch_guest::api::Context;
use subwatch_guest::in_memory::{InMemory, NOW, call_in_shards};
use subwatch_guest::query::{Caches, QueryContext, scan};
use subwatch_guest::shard::Shard;

fn calls() -> [(&'static str, String); 6] {
    [
        ("get_last_status", json!({"path": LOG})),
        ("get_last_tools", json!({"path": LOG, "skip_malformed": true})),
        ("get_cost_estimate", json!({"by": "project"})),
        ("get_tool_metrics", json!({})),
        ("get_recent_sessions", json!({})),
        ("search_logs", json!({"query": "e", "limit": 10_000})),
    ]
    .map(|(tool, arguments)| (tool, arguments.to_string()))
}

/// Merges a true shard in which the last bytes of the input have changed some places.
fn merge_damaged(files: &InMemory, caches: &mut Caches, tool: &str, arguments: &str, input: &[u8]) {
    let _reply_or_refusal =
        QueryContext::with(files, caches, Some(NOW), Context::default(), |it| {
            let mut shard = scan::read_shard_of_tool(it, tool, arguments, Shard::WHOLE)?;
            for change in input.rchunks_exact(2).take(3) {
                let place = usize::from(change[0]) % shard.len();
                shard[place] = change[1];
            }
            scan::merge_shards_of_tool(it, tool, arguments, vec![shard])
        });
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The other logs hold copies of the first one's lines, which must count once.
    let (start, end) = bytes.split_at(bytes.len() / 2);
    let files = one_log(bytes).with("b.jsonl", start).with("deeper/c.jsonl", end);
    let [whole, shards @ ..] = &mut <[Caches; 4]>::default();
    for (tool, arguments) in calls() {
        let reply = files.call_tool(whole, tool, &arguments);
        assert_eq!(call_in_shards(&files, shards, tool, &arguments), reply, "{tool}");
        merge_damaged(&files, whole, tool, &arguments, bytes);
    }
});
