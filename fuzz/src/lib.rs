//! One log in memory, for the targets that go through the queries.

use serde_json::Value;
use subwatch_guest::in_memory::InMemory;
use subwatch_guest::query::Caches;
use subwatch_guest::wit::Error;

pub const LOG: &str = "/logs/a.jsonl";

/// The files in which [`LOG`] is the only one.
pub fn one_log(bytes: impl AsRef<[u8]>) -> InMemory {
    InMemory::default().with("a.jsonl", bytes)
}

/// The reply of a fresh instance.
pub fn ask(files: &InMemory, tool: &str, arguments: Value) -> Result<Value, Error> {
    let reply = files.call_tool(&mut Caches::default(), tool, &arguments.to_string())?;
    Ok(reply.parse().expect("a reply is JSON"))
}
