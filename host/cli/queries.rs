//! The guest's queries as commands. A command's flags are the fields of the query's arguments.

use super::output::Stop;
use super::settings::Settings;
use super::terminal::Terminal;
use super::{board, follow, spreadsheet};
use crate::api::{self, ContextTimeline, CostEstimate, TokenBreakdown};
use crate::roots::{expand_home, real_path};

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
    pub async fn run(mut self, settings: &Settings) -> Result<(), Stop> {
        if let Some(project) = self.project() {
            *project = project.take().map(as_folder_or_name);
        }
        // A table that lacks rows would add up to a wrong sum.
        let every_row = |limit: Option<u32>| limit.or(Some(u32::MAX));
        match self {
            Self::RecentSessions(query) if settings.is_csv => {
                spreadsheet::print(settings, query).await
            }
            Self::CostEstimate(query) if settings.is_csv => {
                spreadsheet::print(
                    settings,
                    CostEstimate { limit: every_row(query.limit), ..query },
                )
                .await
            }
            Self::TokenBreakdown(query) if settings.is_csv => {
                spreadsheet::print(
                    settings,
                    TokenBreakdown { limit: every_row(query.limit), ..query },
                )
                .await
            }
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

    fn project(&mut self) -> Option<&mut Option<String>> {
        match self {
            Self::LiveSessions(query) => Some(&mut query.project),
            Self::RecentSessions(query) => Some(&mut query.project),
            Self::SearchLogs(query) => Some(&mut query.project),
            Self::CostEstimate(query) => Some(&mut query.project),
            _ => None,
        }
    }
}

/// A person may give a folder as `.` or `~/app`. A bare name stays one.
fn as_folder_or_name(project: String) -> String {
    if !project.contains(std::path::is_separator) && ![".", "..", "~"].contains(&&*project) {
        return project;
    }
    match std::path::absolute(expand_home(project.as_ref())) {
        Ok(folder) => real_path(&folder).to_string_lossy().into_owned(),
        Err(_) => project,
    }
}
