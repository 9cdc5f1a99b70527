//! `subwatch wait`: holding a script until a session ends or needs attention.

use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use jiff::{Span, SpanRelativeTo};
use tokio::time::Instant;

use super::output::{self, Stop};
use super::settings::Settings;
use super::show::WaitEnd;
use super::terminal::Terminal;
use crate::api::{
    AgentStates, Arguments, LogOrId, Seconds, State, StatesReply, Until, WaitOutcome,
};
use crate::tools::MAX_WAIT_SECONDS;

pub const EXIT_STATUSES: &str = "\
Exit status:
  0    all agents have ended, and the session's own has finished
  3    the session's own agent failed or was interrupted
  4    an agent needs attention
  124  the time is up";

#[derive(Args)]
pub struct Wait {
    /// A session or subagent, by id or path. A whole session id that has no log yet is waited for.
    session: LogOrId,
    /// Give up after this long, such as 90s, 30m or 2h.
    #[arg(long = "for", value_name = "TIME", default_value = "30m", value_parser = time_span)]
    limit: Duration,
    /// The silence after which an agent is stalled. Default 300.
    #[arg(long, value_name = "SECONDS")]
    stall_seconds: Option<Seconds>,
}

fn time_span(text: &str) -> Result<Duration, &'static str> {
    let is_bare_number = text.parse::<f64>().is_ok();
    let span = if is_bare_number { format!("{text}s") } else { text.to_owned() };
    let to_duration = |span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours());
    let span = span.parse().and_then(to_duration).ok().and_then(|span| span.try_into().ok());
    span.ok_or("expected a time such as 90s, 30m or 2h")
}

pub async fn run(settings: &Settings, wait: Wait) -> Result<ExitCode, Stop> {
    let began = Instant::now();
    let mut query = AgentStates {
        session_id: Some(wait.session),
        until: Some(Until::Attention),
        stall_seconds: wait.stall_seconds,
        ..AgentStates::default()
    };
    let terminal = Terminal::new(settings, query.subject())?;
    loop {
        let left = wait.limit.saturating_sub(began.elapsed()).as_secs_f64();
        query.wait_seconds = Some(Seconds(left.min(MAX_WAIT_SECONDS)));
        let json = terminal.ask(query.clone()).await?;
        let reply: StatesReply = json.parse()?;
        if reply.outcome == Some(WaitOutcome::Timeout) && left > MAX_WAIT_SECONDS {
            continue;
        }
        let end = end_of(&reply);
        if terminal.json {
            output::print_json(json.json())?;
        } else {
            output::print(&terminal.screen(&(end, &reply)))?;
        }
        return Ok(ExitCode::from(match end {
            WaitEnd::Finished => 0,
            WaitEnd::EndedBadly => 3,
            WaitEnd::NeedsAttention => 4,
            WaitEnd::TimeIsUp => 124,
        }));
    }
}

fn end_of(reply: &StatesReply) -> WaitEnd {
    let top = reply.agents.iter().find(|agent| agent.parent.is_none());
    match (reply.outcome, top.map(|top| top.state)) {
        (Some(WaitOutcome::Timeout) | None, _) => WaitEnd::TimeIsUp,
        (_, Some(State::Failed | State::Interrupted)) => WaitEnd::EndedBadly,
        (Some(WaitOutcome::Done), _) => WaitEnd::Finished,
        (_, Some(State::Finished)) if reply.active_subagents == 0 => WaitEnd::Finished,
        _ => WaitEnd::NeedsAttention,
    }
}
