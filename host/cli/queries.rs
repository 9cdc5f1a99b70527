//! The guest's queries as commands. A command's flags are the fields of the query's arguments.

use super::output::Stop;
use super::settings::Settings;
use super::terminal::Terminal;
use super::{board, follow};
use crate::api::{self, ContextTimeline};

macro_rules! commands {
    ($($query:ident -> $reply:ident, $name:literal, $command:literal $operands:tt,
        $about:literal;)*) => {
        #[derive(clap::Subcommand)]
        pub enum QueryCommand {
            $(#[command(name = $command, about = $about)] $query(api::$query),)*
        }

        impl QueryCommand {
            async fn run_once(self, settings: &Settings) -> Result<(), Stop> {
                match self {
                    $(Self::$query(query) => Terminal::query(settings, query).await,)*
                }
            }
        }
    };
}

api::with_queries!(commands);

impl QueryCommand {
    pub async fn run(self, settings: &Settings) -> Result<(), Stop> {
        match self {
            Self::AgentStates(query) if settings.follows => follow::agents(settings, query).await,
            Self::LiveSessions(query) => board::run(settings, query).await,
            Self::LastStatus(query) if settings.follows => follow::tail(settings, query).await,
            Self::LastTools(query) if settings.follows => follow::tail(settings, query).await,
            // A person is shown the totals, and not the single blocks.
            Self::ContextTimeline(query) if !settings.json => {
                Terminal::query(settings, ContextTimeline { limit: Some(0), ..query }).await
            }
            other => other.run_once(settings).await,
        }
    }
}
