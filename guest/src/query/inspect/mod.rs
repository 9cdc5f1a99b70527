//! Tokens, cost, traces and the context window. One set of reports serves transcripts and recorded
//! sessions.

mod cost;
pub mod glance;
mod inputs;
mod log_costs;
mod metrics;
mod recent;
mod remainders;
mod responses;
mod summaries;
mod tally;
mod timeline;
mod tokens;
mod tool_metrics;
mod trace;
mod window;

pub use self::summaries::Summaries;
use super::QueryContext;
use crate::api::{ChosenBy, LogOrId, RecordedSession};
use crate::excerpt::Quoter;
use crate::prelude::*;
use crate::session::{self, Session};
use crate::time::Time;
use crate::transcript::Detail;

/// A recorded session is no log, and the store returns what it was given.
const RECORDED: Quoter = Quoter::Verbatim;

/// The session that a report is about.
enum Subject {
    Transcript(Session),
    Recorded(Box<RecordedSession>),
}

/// The session that was taken because none was named, for the reply to say so.
#[derive(Default)]
struct Choice {
    session_id: Option<String>,
    chosen_by: Option<ChosenBy>,
}

impl Subject {
    fn named(context: &mut QueryContext, LogOrId(name): &LogOrId, detail: Detail) -> Result<Self> {
        match context.recorded.iter().position(|session| session.session_id == *name) {
            Some(index) => Ok(Self::Recorded(context.recorded.swap_remove(index).into())),
            None => session::session_named(&mut context.reader, name, detail).map(Self::Transcript),
        }
    }

    fn named_or_own(
        context: &mut QueryContext,
        name: Option<&LogOrId>,
        detail: Detail,
    ) -> Result<(Self, Choice)> {
        if let Some(name) = name {
            return Ok((Self::named(context, name, detail)?, Choice::default()));
        }
        let (session, chosen_by) =
            session::named_or_own_session(&mut context.reader, None, &context.caller, detail)?;
        let choice = Choice { session_id: Some(session.id.clone()), chosen_by };
        Ok((Self::Transcript(session), choice))
    }
}

/// Sorts the items of several agents by time. Each agent's own keep their order, since timestamps
/// step backwards.
pub fn interleave<T>(
    items: Vec<T>,
    agent_and_time: impl Fn(&T) -> (usize, Option<Time>),
) -> Vec<T> {
    let mut latest_by_agent = Map::<usize, Option<Time>>::default();
    let mut timed = Vec::new();
    for item in items {
        let (agent, time) = agent_and_time(&item);
        let latest = latest_by_agent.entry(agent).or_default();
        *latest = time.max(*latest);
        timed.push((*latest, item));
    }
    timed.sort_by_key(|(time, _)| *time);
    timed.into_iter().map(|(_, item)| item).collect()
}
