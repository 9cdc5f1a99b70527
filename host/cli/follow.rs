//! `--follow`: asking again and again, and printing what is new.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::output::{self, Stop};
use super::settings::Settings;
use super::show::Show;
use super::terminal::Terminal;
use crate::ErrorKind;
use crate::api::{
    AgentStates, Arguments, LastStatus, LastTools, StatesReply, StatusEntry, TailReply, ToolsEntry,
};
use crate::tools::{Followed, REST_PER_WORK, Reply, SLOWEST_POLL, Tool};

const TAIL_EVERY: Duration = Duration::from_millis(200);
const TREE_EVERY: Duration = Duration::from_millis(500);

/// The most entries that one query gives.
pub const ALL: u32 = 100_000;

pub trait TailQuery: Arguments + Tool {
    /// Its `after_line` and its `count`.
    fn range(&mut self) -> (&mut u64, &mut u32);
}

impl TailQuery for LastStatus {
    fn range(&mut self) -> (&mut u64, &mut u32) {
        (&mut self.after_line, &mut self.count)
    }
}

impl TailQuery for LastTools {
    fn range(&mut self) -> (&mut u64, &mut u32) {
        (&mut self.after_line, &mut self.count)
    }
}

pub trait TailEntry: Serialize + DeserializeOwned {
    fn line(&self) -> u64;
}

impl TailEntry for StatusEntry {
    fn line(&self) -> u64 {
        self.line
    }
}

impl TailEntry for ToolsEntry {
    fn line(&self) -> u64 {
        self.line
    }
}

/// Each poll asks for the last entry that it has seen once more. If the log no longer has that
/// entry at that line, it is another log.
pub async fn tail<Q, Entry>(settings: &Settings, mut first_query: Q) -> Result<(), Stop>
where
    Q: TailQuery<Reply = TailReply<Entry>>,
    Entry: TailEntry,
    TailReply<Entry>: Show + Serialize + DeserializeOwned,
{
    let terminal = Terminal::new(settings, first_query.subject())?;
    let first_count = *first_query.range().1 as usize;
    *first_query.range().1 = first_count.max(1) as u32;
    let mut query = first_query.clone();
    let mut last_seen: Option<Reply> = None;
    let mut last_line = 0;
    loop {
        let began = Instant::now();
        let mut reply: TailReply<Entry> = match terminal.ask(query.clone()).await {
            // A log may move between being found and being read.
            Err(error) if error.kind() == ErrorKind::NotFound => {
                terminal.ask(query.clone()).await?
            }
            reply => reply?,
        }
        .parse()?;
        let first_entry = reply.entries.first().map(Reply::of).transpose()?;
        let is_same_log = last_seen.is_none()
            || last_seen.as_ref().map(Reply::json) == first_entry.as_ref().map(Reply::json);
        if reply.last_line < last_line || !is_same_log {
            let lines = reply.last_line;
            let change = if lines < last_line { "cut back to" } else { "replaced by one of" };
            output::warn(&format!("the log was {change} {lines} lines; showing its end again."));
            query = first_query.clone();
            *query.range().0 = 0;
            last_seen = None;
            last_line = 0;
            continue;
        }
        let (after_line, count) = query.range();
        let is_first_poll = *count != ALL;
        let not_to_print = usize::from(last_seen.is_some() || (is_first_poll && first_count == 0));
        if let Some(entry) = reply.entries.last() {
            last_seen = Some(Reply::of(entry)?);
            *after_line = entry.line() - 1;
            reply.entries.drain(..not_to_print);
        }
        *count = ALL;
        reply.skipped_lines.take_if(|lines| {
            lines.retain(|line| *line > last_line);
            lines.is_empty()
        });
        if !reply.entries.is_empty() || reply.skipped_lines.is_some() {
            terminal.print(&reply)?;
        }
        last_line = reply.last_line;
        tokio::time::sleep(rest_after(began.elapsed(), TAIL_EVERY)).await;
    }
}

/// Polling stays cheap among many projects too, where each poll has more to look at.
fn rest_after(work: Duration, usual: Duration) -> Duration {
    (work * REST_PER_WORK).clamp(usual, SLOWEST_POLL)
}

/// On a terminal the tree is drawn over itself. Elsewhere each change of it is printed.
pub async fn agents(settings: &Settings, mut query: AgentStates) -> Result<(), Stop> {
    let terminal = Terminal::new(settings, query.subject())?;
    let redraws = std::io::stdout().is_terminal() && !terminal.json;
    let mut reply = first_states(&terminal, &query).await?;
    let mut session = Followed::new(query.session_id.clone(), &reply);
    let mut last_cursor = String::new();
    let mut work = Duration::ZERO;
    loop {
        if redraws {
            redraw(&terminal.screen(&reply))?;
        } else if reply.cursor != last_cursor {
            terminal.print(&reply)?;
        }
        last_cursor = reply.cursor;
        tokio::time::sleep(rest_after(work, TREE_EVERY)).await;
        let began = Instant::now();
        let next = session.states(&terminal.call, &query).await;
        work = began.elapsed();
        terminal.end_progress();
        reply = next?.parse()?;
    }
}

async fn first_states(terminal: &Terminal, query: &AgentStates) -> Result<StatesReply, Stop> {
    let mut has_warned = false;
    loop {
        match terminal.ask(query.clone()).await {
            Err(error) if error.kind() == ErrorKind::NotFound && query.session_id.is_none() => {
                if !std::mem::replace(&mut has_warned, true) {
                    output::warn("there is no session yet; waiting for one.");
                }
                tokio::time::sleep(TREE_EVERY).await;
            }
            reply => return Ok(reply?.parse()?),
        }
    }
}

pub fn redraw(screen: &str) -> Result<(), Stop> {
    const HOME: &str = "\x1b[H";
    const CLEAR_TO_END_OF_LINE: &str = "\x1b[K";
    const CLEAR_BELOW: &str = "\x1b[J";
    let height = terminal_size::terminal_size().map_or(usize::MAX, |(_, height)| height.0.into());
    let room = height.saturating_sub(2).max(1);
    let mut lines: Vec<String> = screen.lines().map(str::to_owned).collect();
    if lines.len() > room {
        let hidden = lines.split_off(room).len();
        lines.push(format!("… and {hidden} more lines"));
    }
    // These do not go through `output::print`, which drops them along with colour.
    let control = |sequence: &str| write!(std::io::stdout(), "{sequence}");
    control(HOME)?;
    for line in lines {
        control(CLEAR_TO_END_OF_LINE)?;
        output::print(&format!("{line}\n"))?;
    }
    control(CLEAR_BELOW)?;
    Ok(std::io::stdout().flush()?)
}
