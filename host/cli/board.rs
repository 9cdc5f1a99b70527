//! `subwatch now`: the board of live sessions, once or kept up to date.

use std::io::IsTerminal;
use std::time::Duration;

use terminal_size::terminal_size;

use super::follow;
use super::output::{self, Stop};
use super::settings::Settings;
use super::show::BoardLine;
use super::terminal::Terminal;
use crate::api::{LiveReply, LiveSessions};
use crate::tools::Following;

const LOOK_AT_SIZE_EVERY: Duration = Duration::from_millis(250);

pub async fn run(settings: &Settings, mut query: LiveSessions) -> Result<(), Stop> {
    let terminal = Terminal::new(settings, None)?;
    if !terminal.json {
        // The counts are made from the rows, so one page of them would not do.
        query.limit = query.limit.or(Some(follow::ALL));
    }
    let screen = |reply: &LiveReply| match settings.is_one_line {
        true => terminal.screen(&BoardLine(reply)),
        false => terminal.screen(reply),
    };
    if !settings.follows {
        if terminal.json {
            return terminal.run(query).await;
        }
        return output::print(&screen(&terminal.ask(query).await?.parse()?));
    }
    let redraws = std::io::stdout().is_terminal() && !terminal.json && !settings.is_one_line;
    let mut following = Following::start(&terminal.call, query.since_seconds).await?;
    let mut reply: LiveReply = following.ask(query.clone()).await?.parse()?;
    let mut last_shown = None;
    loop {
        terminal.end_progress();
        // Where each change adds lines, a clock that ticks on is no change.
        let shown = if redraws || settings.is_one_line {
            screen(&reply)
        } else {
            reply.cursor.clone() + &reply.notes.concat()
        };
        if last_shown.as_ref() != Some(&shown) {
            if redraws {
                follow::redraw(&shown)?;
            } else if terminal.json {
                terminal.print(&reply)?;
            } else {
                output::print(&screen(&reply))?;
            }
        }
        last_shown = Some(shown);
        tokio::select! {
            paused = following.pause(None) => paused?,
            stop = redraw_when_resized(|| screen(&reply)), if redraws => return stop,
        }
        // A board that is left open all day has to outlast one slow or failed reading.
        match following.ask(query.clone()).await {
            Ok(newer) => reply = newer.parse()?,
            Err(error) => reply.notes = vec![format!("This board is out of date. {error}")],
        }
    }
}

/// An idle board is asked for again only now and then, which is too late for a new size.
async fn redraw_when_resized(screen: impl Fn() -> String) -> Result<(), Stop> {
    let mut size = terminal_size();
    loop {
        tokio::time::sleep(LOOK_AT_SIZE_EVERY).await;
        if std::mem::replace(&mut size, terminal_size()) != size {
            follow::redraw(&screen())?;
        }
    }
}
