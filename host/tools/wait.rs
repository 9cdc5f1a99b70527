//! The two reasons to ask the guest again: a caller's log that lags, and a wait for a change.
//!
//! Asking again, with a new `now`, also notices a stall, which watching the files would miss.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::{Followed, Following, Invocation, Reply};
use crate::api::{
    AgentStates, ChosenBy, LiveReply, LiveSessions, Query, Seconds, StatesReply, WaitOutcome,
};
use crate::{ErrorKind, Result};

/// A call reaches its caller's log within 0.1 s, or 2 s while the response is still streaming.
const CALLER_LAG: Duration = Duration::from_millis(2500);
const FIRST_PAUSE: Duration = Duration::from_millis(30);

pub const MAX_WAIT_SECONDS: f64 = 600.0;
const POLL_EVERY: Duration = Duration::from_millis(200);

/// A large session is polled less often, down to this, so that waiting stays cheap.
pub const SLOWEST_POLL: Duration = Duration::from_millis(800);
pub const REST_PER_WORK: u32 = 12;

const PROGRESS_EVERY: Duration = Duration::from_secs(5);

/// Asks about the session that the query names, or about the caller's own once its call is logged.
pub async fn for_own_session<Q: Query>(call: &Invocation, mut query: Q) -> Result<Reply> {
    let mut reply = call.ask_about_now(query.clone(), call.context()).await;
    if query.subject().is_some() || call.caller.tool_use_id.is_none() {
        return reply;
    }
    let deadline = Instant::now() + CALLER_LAG;
    let mut pause = FIRST_PAUSE;
    while may_be_another_session(&reply)? && call.may_wait_until(deadline) {
        call.sleep(pause).await?;
        pause = (pause * 2).min(POLL_EVERY);
        reply = call.ask_about_now(query.clone(), call.context()).await;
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

/// Holds back the reply until what `until` names has come, or else until a subagent's state changes
/// or all have ended; or until the time is up.
pub async fn for_agents(call: &Invocation, mut query: AgentStates) -> Result<Reply> {
    let Some(deadline) = deadline(query.wait_seconds.take())? else {
        return for_own_session(call, query).await;
    };
    let reply = for_own_session(call, query.clone()).await?;
    let first: StatesReply = reply.parse()?;
    if has_news(&first) {
        return Ok(reply);
    }
    let mut session = Followed::new(query.session_id.clone(), &first);
    let mut latest = first.clone();
    let mut pause = POLL_EVERY;
    let mut next_progress = Instant::now();
    while !has_news(&latest) && call.may_wait_until(deadline) {
        if Instant::now() >= next_progress {
            (call.progress)(match latest.active_subagents {
                0 => "waiting for the session".into(),
                1 => "waiting, with 1 subagent active".into(),
                active => format!("waiting, with {active} subagents active"),
            });
            next_progress += PROGRESS_EVERY;
        }
        call.sleep(pause.min(deadline - Instant::now())).await?;
        let probe = AgentStates { cursor: Some(latest.cursor), limit: Some(0), ..query.clone() };
        let began = Instant::now();
        latest = session.states(call, &probe).await?.parse()?;
        pause = (began.elapsed() * REST_PER_WORK).clamp(POLL_EVERY, SLOWEST_POLL);
    }
    let last: StatesReply = session.states(call, &query).await?.parse()?;
    // The caller's own cursor may be none, or older, and so not show what has ended the wait.
    let outcome = if has_news(&last) { last.outcome } else { latest.outcome };
    Reply::of(&StatesReply { chosen_by: first.chosen_by, outcome, ..last })
}

fn has_news(reply: &StatesReply) -> bool {
    match reply.outcome {
        Some(outcome) => outcome != WaitOutcome::Timeout,
        None => reply.state_changed == Some(true) || reply.active_subagents == 0,
    }
}

/// Holds back the reply until a session starts or changes its state, or the time is up.
pub async fn for_sessions(call: &Invocation, mut query: LiveSessions) -> Result<Reply> {
    let Some(deadline) = deadline(query.wait_seconds.take())? else {
        return Following::start(call, query.since_seconds).await?.ask(query).await;
    };
    let mut following = Following::go_on(call, query.since_seconds).await?;
    let mut latest: LiveReply = following.ask(query.clone()).await?.parse()?;
    let mut next_progress = Instant::now();
    while latest.state_changed != Some(true) && call.may_wait_until(deadline) {
        if Instant::now() >= next_progress {
            (call.progress)("waiting for a session to change".into());
            next_progress += PROGRESS_EVERY;
        }
        following.pause(Some(deadline.min(next_progress))).await?;
        let probe = LiveSessions { cursor: Some(latest.cursor), limit: Some(0), ..query.clone() };
        latest = following.ask(probe).await?.parse()?;
    }
    let reply = following.ask(query).await;
    following.hand_over();
    reply
}

/// `None` for a call that does not wait.
fn deadline(wait_seconds: Option<Seconds>) -> Result<Option<Instant>> {
    match wait_seconds {
        None | Some(Seconds(0.0)) => Ok(None),
        Some(Seconds(wait @ 0.0..=MAX_WAIT_SECONDS)) => {
            Ok(Some(Instant::now() + Duration::from_secs_f64(wait)))
        }
        Some(Seconds(wait)) => Err(ErrorKind::InvalidArgument.because(format!(
            "`wait_seconds` is {wait}. Pass 0 to 600, and call again to wait longer."
        ))),
    }
}
