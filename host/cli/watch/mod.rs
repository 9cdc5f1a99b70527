//! `subwatch watch`: one line when an agent needs attention, and nothing else.

mod alert;
mod parent;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use clap::Args;
use tokio::time::Instant;

use self::parent::Parent;
use super::output::{self, Stop};
use super::settings::Settings;
use super::terminal::Terminal;
use crate::api::{Alert, Alerts, AlertsReply, Arguments, LogOrId, Reason, Seconds, State};
use crate::tools::Following;
use crate::{ErrorKind, Roots};

pub const EXAMPLES: &str = "\
With neither SESSION nor --all it serves the agent that started it: it follows that client, ends
with it, and tells only of subagents that loop, stall or were killed.

Example, for a desktop notification:
  subwatch watch --all --exec 'notify-send -- subwatch \"$(jq -r .evidence)\"'";

const LOOK_AT_PARENT_EVERY: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Watch {
    /// A session or subagent, by id or path.
    session: Option<LogOrId>,
    /// Watch all live sessions.
    #[arg(long, conflicts_with = "session")]
    all: bool,
    /// Run this in a shell for each alert, with the alert as JSON on standard input.
    #[arg(long, value_name = "COMMAND")]
    exec: Option<String>,
    /// The silence after which an agent is stalled. Default 300.
    #[arg(long, value_name = "SECONDS")]
    stall_seconds: Option<Seconds>,
}

/// An agent in one state. It is told of once, however long that lasts.
#[derive(PartialEq, Eq, Hash)]
struct Episode {
    session: String,
    agent: String,
    state: State,
    /// A question after an approval is another need, but one kind of loop after another is not.
    awaited: Option<Reason>,
}

pub async fn run(settings: &Settings, watch: Watch) -> Result<(), Stop> {
    let mut query =
        Alerts { session_id: watch.session.clone(), stall_seconds: watch.stall_seconds };
    let mut terminal = Terminal::new(settings, query.subject())?;
    terminal.call.progress = Box::new(drop);
    let serves_parent = !watch.all && watch.session.is_none();
    let mut parent = if serves_parent { Some(Parent::find()?) } else { None };
    let mut following =
        Following::start_within(places(settings, &query), &terminal.call, None).await?;
    let mut told = HashSet::new();
    let mut last_trouble = None;
    let mut has_answered = false;
    loop {
        if let Some(parent) = &mut parent {
            if parent.has_ended() {
                return Ok(());
            }
            if let Some(session) = parent.new_session() {
                query.session_id = Some(LogOrId(session));
            }
        }
        if watch.all || query.session_id.is_some() {
            match following.ask(query.clone()).await {
                Ok(reply) => {
                    let AlertsReply { mut alerts, .. } = reply.parse()?;
                    alerts.retain(|alert| !serves_parent || is_for_parent(alert));
                    for alert in alerts.iter().filter(|alert| !told.contains(&episode(alert))) {
                        tell(alert, &watch, terminal.json)?;
                    }
                    told = alerts.iter().map(episode).collect();
                    has_answered = true;
                    last_trouble = None;
                }
                Err(error) if error.kind() == ErrorKind::NotFound && is_whole_id(&query) => {}
                Err(error) if !has_answered && !serves_parent => return Err(error.into()),
                Err(error) => {
                    if last_trouble.replace(error.kind()) != Some(error.kind()) {
                        output::warn(&format!("{error} The watch goes on."));
                    }
                }
            }
        }
        let deadline = parent.as_ref().map(|_| Instant::now() + LOOK_AT_PARENT_EVERY);
        following.pause(deadline).await?;
    }
}

/// The folder of a log that is named by its path may be a whole project, so of that folder only the
/// log and what is named after it are followed.
fn places(settings: &Settings, query: &Alerts) -> Roots {
    let named = query.session_id.as_ref().map(|LogOrId(name)| PathBuf::from(name));
    let log = named.filter(|path| path.is_absolute());
    let of_log = log.into_iter().flat_map(|log| [log.with_extension(""), log]);
    Roots::new(settings.roots().folders().iter().cloned().chain(of_log))
}

/// A session has no log until its first prompt.
fn is_whole_id(query: &Alerts) -> bool {
    query.session_id.as_ref().is_some_and(|LogOrId(id)| id.parse::<uuid::fmt::Hyphenated>().is_ok())
}

/// A parent hears of a failure or a turn limit from its client, and cannot answer for a person.
fn is_for_parent(alert: &Alert) -> bool {
    let is_stuck = matches!(alert.state, State::Looping | State::Stalled);
    alert.agent_id != "main" && (is_stuck || alert.reason == Some(Reason::Killed))
}

fn episode(alert: &Alert) -> Episode {
    Episode {
        session: alert.session_id.clone(),
        agent: alert.agent_id.clone(),
        state: alert.state,
        awaited: alert.reason.filter(|_| alert.state == State::Waiting),
    }
}

fn tell(alert: &Alert, watch: &Watch, as_json: bool) -> Result<(), Stop> {
    let json = alert::as_json(alert);
    // It starts first, since a reader that has seen the line may end this process.
    if let Some(command) = &watch.exec {
        let started = start(command, &json);
        // A command that hangs must not hold up the next alert.
        std::thread::spawn(move || match started.and_then(|mut child| child.wait()) {
            Ok(status) if status.success() => {}
            Ok(status) => output::warn(&format!("the command of --exec ended with {status}.")),
            Err(error) => output::warn(&format!("the command of --exec cannot be run: {error}.")),
        });
    }
    let line = if as_json { json } else { alert::as_line(alert, watch.all) };
    output::print(&format!("{line}\n"))
}

/// Log text goes to standard input alone. What the command prints is kept out of the alerts.
fn start(command: &str, json: &str) -> std::io::Result<Child> {
    let mut child = in_shell(command).stdin(Stdio::piped()).stdout(std::io::stderr()).spawn()?;
    // An alert fits in any pipe, and a command may well end without reading it.
    _ = child.stdin.take().map(|mut input| input.write_all(format!("{json}\n").as_bytes()));
    Ok(child)
}

#[cfg(unix)]
fn in_shell(command: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]);
    shell
}

/// cmd does not undo the usual escaping of an argument. With `/S` it takes off the outer quotes.
#[cfg(windows)]
fn in_shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{command}\""));
    shell
}
