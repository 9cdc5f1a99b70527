//! The two reasons to ask the guest again: a caller's log that lags, and a wait for a change.
//!
//! Asking again, with a new `now`, also notices a stall, which watching the files would miss.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::{Invocation, Reply};
use crate::api::{AgentStates, ChosenBy, LogOrId, Query, Seconds, StatesReply};
use crate::{ErrorKind, Result};

/// A call reaches its caller's log within 0.1 s, or 2 s while the response is still streaming.
const CALLER_LAG: Duration = Duration::from_millis(2500);
const FIRST_PAUSE: Duration = Duration::from_millis(30);

const MAX_WAIT_SECONDS: f64 = 600.0;
const POLL_EVERY: Duration = Duration::from_millis(200);

/// A large session is polled less often, down to this, so that waiting stays cheap.
const SLOWEST_POLL: Duration = Duration::from_millis(800);
const REST_PER_WORK: u32 = 12;

const PROGRESS_EVERY: Duration = Duration::from_secs(5);

/// Asks about the session that the query names, or about the caller's own once its call is logged.
pub async fn for_own_session<Q: Query>(call: &Invocation, mut query: Q) -> Result<Reply> {
    let mut reply = call.ask_about_logs(query.clone(), call.context()).await;
    if query.subject().is_some() || call.caller.tool_use_id.is_none() {
        return reply;
    }
    let deadline = Instant::now() + CALLER_LAG;
    let mut pause = FIRST_PAUSE;
    while may_be_another_session(&reply)? && call.may_wait_until(deadline) {
        call.sleep(pause).await?;
        pause = (pause * 2).min(POLL_EVERY);
        reply = call.ask_about_logs(query.clone(), call.context()).await;
    }
    reply
}

fn may_be_another_session(reply: &Result<Reply>) -> Result<bool> {
    #[derive(Deserialize)]
    struct Choice {
        chosen_by: Option<ChosenBy>,
    }
    Ok(match reply {
        Ok(reply) => reply.parse::<Choice>()?.chosen_by != Some(ChosenBy::ToolCall),
        // The caller's cursor is an invalid argument for any session but its own.
        Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidArgument),
    })
}

/// Holds back the reply until a subagent's state changes, all have ended, or the time is up.
pub async fn for_a_change(call: &Invocation, mut query: AgentStates) -> Result<Reply> {
    let Seconds(wait) = query.wait_seconds.take().unwrap_or(Seconds(0.0));
    if !(0.0..=MAX_WAIT_SECONDS).contains(&wait) {
        return Err(ErrorKind::InvalidArgument.because(format!(
            "`wait_seconds` is {wait}. Pass 0 to 600, and call again to wait longer."
        )));
    }
    let deadline = Instant::now() + Duration::from_secs_f64(wait);
    let reply = for_own_session(call, query.clone()).await?;
    if wait == 0.0 {
        return Ok(reply);
    }
    let first: StatesReply = reply.parse()?;
    if has_news(&first) {
        return Ok(reply);
    }
    // A path finds the session without a look through the roots.
    query.session_id = Some(LogOrId(first.path.unwrap_or(first.session_id)));
    let probe = AgentStates { cursor: Some(first.cursor), limit: Some(0), ..query.clone() };
    let mut pause = POLL_EVERY;
    let mut next_progress = Instant::now();
    while call.may_wait_until(deadline) {
        if Instant::now() >= next_progress {
            let active = first.active_subagents;
            (call.progress)(format!("waiting for a change among {active} subagents"));
            next_progress += PROGRESS_EVERY;
        }
        call.sleep(pause.min(deadline - Instant::now())).await?;
        let began = Instant::now();
        if has_news(&states(call, probe.clone()).await?) {
            break;
        }
        pause = (began.elapsed() * REST_PER_WORK).clamp(POLL_EVERY, SLOWEST_POLL);
    }
    Reply::of(&StatesReply { chosen_by: first.chosen_by, ..states(call, query).await? })
}

async fn states(call: &Invocation, query: AgentStates) -> Result<StatesReply> {
    call.ask_about_logs(query, call.context()).await?.parse()
}

fn has_news(reply: &StatesReply) -> bool {
    reply.state_changed == Some(true) || reply.active_subagents == 0
}
