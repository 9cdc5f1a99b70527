//! The component's edge: its exports, and the WASI calls behind [`Files`](crate::source::Files).

mod preopens;
mod run;
mod runtime;
mod streams;
mod typed;

use self::preopens::Preopens;
use crate::api::Context;
use crate::prelude::*;
use crate::query::{self, QueryContext};
use crate::shard::Shard;
use crate::wit::bindings::exports::subwatch::logs::shards;

struct Component;

#[allow(unsafe_code, reason = "generated glue for the canonical ABI")]
mod exports {
    use super::Component;

    crate::wit::bindings::export!(Component);
    wasip2::cli::command::export!(Component);
}

/// The preopens are asked for anew on each call, since the host may have changed them.
fn in_context<T>(
    now: Option<f64>,
    from_host: Context,
    work: impl FnOnce(&mut QueryContext) -> Result<T>,
) -> Result<T> {
    let files = Preopens::current();
    runtime::with_caches(|caches| QueryContext::with(&files, caches, now, from_host, work))
}

fn parse_context(json: Option<String>) -> Result<Context> {
    match json {
        Some(json) => query::from_json("context", &json),
        None => Ok(Context::default()),
    }
}

fn call_tool(name: &str, arguments: &str, now: f64, context: Option<String>) -> Result<String> {
    in_context(Some(now), parse_context(context)?, |context| {
        query::call_tool(context, name, arguments)
    })
}

impl shards::Guest for Component {
    fn read_shard(
        name: String,
        arguments: String,
        now: f64,
        index: u32,
        count: u32,
    ) -> Result<Vec<u8>> {
        Self::read_shard_in_context(name, arguments, now, None, index, count)
    }

    fn read_shard_in_context(
        name: String,
        arguments: String,
        now: f64,
        context: Option<String>,
        index: u32,
        count: u32,
    ) -> Result<Vec<u8>> {
        in_context(Some(now), parse_context(context)?, |context| {
            query::scan::read_shard_of_tool(context, &name, &arguments, Shard::new(index, count)?)
        })
    }

    fn merge_shards(
        name: String,
        arguments: String,
        now: f64,
        context: Option<String>,
        shards: Vec<Vec<u8>>,
    ) -> Result<String> {
        in_context(Some(now), parse_context(context)?, |context| {
            query::scan::merge_shards_of_tool(context, &name, &arguments, shards)
        })
    }
}
