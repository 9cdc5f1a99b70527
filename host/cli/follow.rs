//! `--follow`: asking again and again, and printing what is new.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::output::{self, Stop};
use super::settings::Settings;
use super::show::Show;
use super::terminal::Terminal;
use crate::ErrorKind;
use crate::api::{AgentStates, Arguments, LastStatus, LastTools, LogOrId, StatesReply, TailReply};
use crate::tools::Tool;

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

pub async fn tail<Q, Entry>(settings: &Settings, mut query: Q) -> Result<(), Stop>
where
    Q: TailQuery<Reply = TailReply<Entry>>,
    TailReply<Entry>: Show + Serialize + DeserializeOwned,
{
    let terminal = Terminal::new(settings, query.subject())?;
    let first_count = *query.range().1;
    let mut last_line = 0;
    loop {
        let reply: TailReply<Entry> = terminal.ask(query.clone()).await?.parse()?;
        if !reply.entries.is_empty() || reply.skipped_lines.is_some() {
            terminal.print(&reply)?;
        }
        let (after_line, count) = query.range();
        if reply.last_line < last_line {
            let lines = reply.last_line;
            output::warn(&format!("the log was cut back to {lines} lines; showing its end again."));
            *after_line = 0;
            *count = first_count;
        } else {
            *after_line = reply.last_line.max(*after_line);
            *count = ALL;
        }
        last_line = reply.last_line;
        tokio::time::sleep(TAIL_EVERY).await;
    }
}

/// On a terminal the tree is drawn over itself. Elsewhere each change of it is printed.
pub async fn agents(settings: &Settings, mut query: AgentStates) -> Result<(), Stop> {
    let terminal = Terminal::new(settings, query.subject())?;
    let redraws = std::io::stdout().is_terminal() && !terminal.json;
    let mut last_cursor = String::new();
    let mut has_warned = false;
    loop {
        let reply: StatesReply = match terminal.ask(query.clone()).await {
            Err(error) if error.kind() == ErrorKind::NotFound && query.session_id.is_none() => {
                if !std::mem::replace(&mut has_warned, true) {
                    output::warn("there is no session yet; waiting for one.");
                }
                tokio::time::sleep(TREE_EVERY).await;
                continue;
            }
            reply => reply?.parse()?,
        };
        if redraws {
            redraw(&terminal.screen(&reply))?;
        } else if reply.cursor != last_cursor {
            terminal.print(&reply)?;
        }
        // It stays with the session that it began with.
        let named = query.session_id.unwrap_or(LogOrId(reply.session_id));
        query.session_id = Some(reply.path.map_or(named, LogOrId));
        last_cursor = reply.cursor;
        tokio::time::sleep(TREE_EVERY).await;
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
