//! `--follow`: asking again and again, and printing what is new.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use super::output::{self, Stop};
use super::settings::Settings;
use super::show::{Screen, Show};
use super::terminal::Terminal;
use crate::ErrorKind;
use crate::tools::Tool;
use crate::tools::supervise::AgentStates;
use crate::tools::tail::Tail;
use crate::types::{StatusReply, ToolsReply};

const TAIL_EVERY: Duration = Duration::from_millis(200);
const TREE_EVERY: Duration = Duration::from_millis(500);

/// The most entries that one query gives.
const ALL: u32 = 100_000;

pub trait TailReply: Show + serde::Serialize {
    fn last_line(&self) -> u64;
    fn has_news(&self) -> bool;
}

impl TailReply for StatusReply {
    fn last_line(&self) -> u64 {
        self.last_line
    }

    fn has_news(&self) -> bool {
        !self.entries.is_empty() || self.skipped_lines.is_some()
    }
}

impl TailReply for ToolsReply {
    fn last_line(&self) -> u64 {
        self.last_line
    }

    fn has_news(&self) -> bool {
        !self.entries.is_empty() || self.skipped_lines.is_some()
    }
}

pub async fn tail<T: Tool<Reply: TailReply>>(
    settings: &Settings,
    mut tail: Tail,
    tool: fn(Tail) -> T,
) -> Result<(), Stop> {
    let terminal = Terminal::new(settings, Some(&mut tail.path))?;
    let (first_count, mut last_line) = (tail.count, 0);
    loop {
        let reply = terminal.ask(tool(tail.clone())).await?;
        if reply.has_news() {
            terminal.print(&reply)?;
        }
        if reply.last_line() < last_line {
            output::warn(&format!(
                "the log was cut back to {} lines; showing its end again.",
                reply.last_line()
            ));
            (tail.after_line, tail.count) = (0, first_count);
        } else {
            (tail.after_line, tail.count) = (tail.after_line.max(reply.last_line()), ALL);
        }
        last_line = reply.last_line();
        tokio::time::sleep(TAIL_EVERY).await;
    }
}

/// On a terminal the tree is drawn over itself. Elsewhere each change of it is printed.
pub async fn agents(settings: &Settings, mut states: AgentStates) -> Result<(), Stop> {
    let terminal = Terminal::new(settings, states.subject())?;
    let redraws = std::io::stdout().is_terminal() && !terminal.json;
    let (mut last_cursor, mut has_warned) = (String::new(), false);
    loop {
        let reply = match terminal.ask(states.clone()).await {
            Err(error) if error.kind() == ErrorKind::NotFound && states.session_id.is_none() => {
                if !std::mem::replace(&mut has_warned, true) {
                    output::warn("there is no session yet; waiting for one.");
                }
                tokio::time::sleep(TREE_EVERY).await;
                continue;
            }
            reply => reply?,
        };
        if redraws {
            redraw(&Screen::of(&reply))?;
        } else if reply.cursor != last_cursor {
            terminal.print(&reply)?;
        }
        // It stays with the session that it began with.
        states.session_id = reply.path.or(states.session_id).or(Some(reply.session_id));
        last_cursor = reply.cursor;
        tokio::time::sleep(TREE_EVERY).await;
    }
}

fn redraw(screen: &str) -> Result<(), Stop> {
    const HOME: &str = "\x1b[H";
    const CLEAR_TO_END_OF_LINE: &str = "\x1b[K";
    const CLEAR_BELOW: &str = "\x1b[J";
    let height =
        terminal_size::terminal_size().map_or(usize::MAX, |(_, height)| usize::from(height.0));
    let (lines, room) = (screen.lines().count(), height.saturating_sub(2).max(1));
    let more = (lines > room).then(|| format!("… and {} more lines", lines - room));
    // Not through `output::print`, which drops these sequences along with colour.
    let control = |sequence: &str| write!(std::io::stdout(), "{sequence}");
    control(HOME)?;
    for line in screen.lines().take(room).chain(more.as_deref()) {
        control(CLEAR_TO_END_OF_LINE)?;
        output::print(&format!("{line}\n"))?;
    }
    control(CLEAR_BELOW)?;
    Ok(std::io::stdout().flush()?)
}
