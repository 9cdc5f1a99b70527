//! The two reasons to ask the guest again: a caller's log that lags, and a wait for a change.
//!
//! Asking again, with a new `now`, also notices a stall, which watching the files would miss.

use std::time::Duration;

use tokio::time::Instant;

use super::Call;
use crate::types::{StatesOptions, StatesReply};
use crate::{ErrorKind, Logs, Result};

/// A call reaches its caller's log within 0.1 s, or 2 s while the response is still streaming.
const CALLER_LAG: Duration = Duration::from_millis(2500);

const POLL_EVERY: Duration = Duration::from_millis(200);

/// A large session is polled less often, down to this, so that waiting stays cheap.
const SLOWEST_POLL: Duration = Duration::from_millis(800);
const REST_PER_WORK: u32 = 12;

const PROGRESS_EVERY: Duration = Duration::from_secs(5);

/// Asks about `session`, or about the caller's own once its call shows in a log.
pub async fn in_own_session<T: Send + 'static>(
    call: &Call,
    session: Option<String>,
    chosen_by: fn(&T) -> Option<&str>,
    ask: impl Fn(Logs, Option<&str>) -> Result<T> + Clone + Send + 'static,
) -> Result<T> {
    let is_seeking = session.is_none() && call.caller.tool_use_id.is_some();
    let (mut deadline, mut pause) = (None, Duration::from_millis(30));
    loop {
        let (ask, session) = (ask.clone(), session.clone());
        let reply = call.query(move |logs| ask(logs, session.as_deref())).await;
        let may_improve = match &reply {
            Ok(reply) => chosen_by(reply) != Some("tool_call"),
            // Another session's cursor does not fit, for one.
            Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidArgument),
        };
        if !is_seeking
            || !may_improve
            || Instant::now() >= *deadline.get_or_insert(Instant::now() + CALLER_LAG)
        {
            return reply;
        }
        call.sleep(pause).await?;
        pause = (pause * 2).min(POLL_EVERY);
    }
}

/// Holds back `first`, the reply to `options`, until a subagent's state changes, all have ended, or `deadline` comes.
pub async fn for_a_change(
    call: &Call,
    first: StatesReply,
    options: StatesOptions,
    deadline: Instant,
) -> Result<StatesReply> {
    let has_news =
        |reply: &StatesReply| reply.state_changed == Some(true) || reply.active_subagents == 0;
    if has_news(&first) {
        return Ok(first);
    }
    // A path finds the session without a look through the roots.
    let session = first.path.clone().unwrap_or_else(|| first.session_id.clone());
    let ask = |options: StatesOptions| {
        let session = session.clone();
        call.query(move |logs| logs.agent_states(Some(&session), Some(&options)))
    };
    let probe = StatesOptions { cursor: Some(first.cursor), limit: Some(0), ..options.clone() };
    let (mut pause, mut next_progress) = (POLL_EVERY, Instant::now());
    while Instant::now() < deadline {
        if Instant::now() >= next_progress {
            (call.progress)(format!(
                "waiting for a change among {} subagents",
                first.active_subagents
            ));
            next_progress += PROGRESS_EVERY;
        }
        call.sleep(pause.min(deadline - Instant::now())).await?;
        let began = Instant::now();
        if has_news(&ask(probe.clone()).await?) {
            break;
        }
        pause = (began.elapsed() * REST_PER_WORK).clamp(POLL_EVERY, SLOWEST_POLL);
    }
    Ok(StatesReply { chosen_by: first.chosen_by, ..ask(options).await? })
}
