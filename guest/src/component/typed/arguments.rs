//! From the option records of the typed exports to a query's context.

use crate::api::Context;
use crate::wit::bindings::subwatch::logs::inspect::*;
use crate::wit::bindings::subwatch::logs::supervise::*;
use crate::wit::bindings::subwatch::logs::tail::*;

use super::convert::Convert;

#[path = "../../../../api/unset_by_default.rs"]
mod unset_by_default;

pub fn caller_context(caller: Option<Caller>) -> Context {
    let Caller { tool_use_id, session_id } = caller.unwrap_or_default();
    let mut context = Context::default();
    context.caller.tool_use_id = tool_use_id;
    context.caller.session_id = session_id;
    context
}

/// The offset, the limit, and the rest as a context.
pub fn inspect_context(options: Option<InspectOptions>) -> (Option<u32>, Option<u32>, Context) {
    let InspectOptions { offset, limit, prices, recorded, utc_offsets } =
        options.unwrap_or_default();
    let context = Context {
        prices,
        recorded: recorded.unwrap_or_default().convert(),
        utc_offsets: utc_offsets.unwrap_or_default().convert(),
        ..Context::default()
    };
    (offset, limit, context)
}
