//! The commands and their flags. A tool's own flags are the fields of its arguments.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use etcetera::BaseStrategy;

use super::store::{Journal, RECORD_EXAMPLE, Token};
use crate::store::{backend_name, tokens};
use crate::tools::{Storage, Toolbox, inspect, supervise, tail};
use crate::{ErrorKind, OWNER, Result, Roots, Sandbox, Store};

const EXAMPLES: &str = "\
Examples:
  subwatch agents --follow              watch the newest session's agents
  subwatch status LOG -n 3              what an agent last said; LOG is a path or an id
  subwatch sessions                     the newest sessions, with their ids and cost
  subwatch context 1a2b3c4d             what fills that session's context window
  claude mcp add subwatch -- subwatch mcp";

/// Shows what coding agents are doing, from the logs of Claude Code and Codex.
#[derive(Parser)]
#[command(name = "subwatch", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Subcommand)]
pub enum Command {
    /// The state of each agent of a session: working, stalled, looping, failed, finished…
    Agents {
        #[command(flatten)]
        states: supervise::AgentStates,
        /// Keep the tree up to date until interrupted.
        #[arg(short, long, conflicts_with_all = ["cursor", "wait_seconds"])]
        follow: bool,
    },
    /// What an agent last said.
    Status {
        #[command(flatten)]
        tail: tail::Tail,
        /// Keep printing new entries until interrupted.
        #[arg(short, long)]
        follow: bool,
    },
    /// The tools that an agent last called.
    Tools {
        #[command(flatten)]
        tail: tail::Tail,
        /// Keep printing new entries until interrupted.
        #[arg(short, long)]
        follow: bool,
    },
    /// What one line of a log says.
    Line(tail::ReadLine),
    /// A session's failed calls, loops and slow calls.
    Problems(supervise::Problems),
    /// The files that a session's agents changed.
    Files(supervise::ChangedFiles),
    /// Find text in prompts, messages, calls and results.
    Search(supervise::SearchLogs),
    /// The newest sessions.
    Sessions(inspect::RecentSessions),
    /// A session's tokens, calls, duration and cost.
    Metrics(inspect::SessionMetrics),
    /// The tokens of each model response of a session.
    Tokens(inspect::TokenBreakdown),
    /// Tool calls counted by name and status.
    ToolMetrics(inspect::ToolMetrics),
    /// A session's tool calls, in order.
    Trace(inspect::AgentTrace),
    /// Cost in dollars, by model, day and agent.
    Cost(inspect::CostEstimate),
    /// What fills an agent's context window.
    Context(inspect::ContextTimeline),
    /// Store a run of your own agent loop, from JSON on standard input.
    #[command(after_help = RECORD_EXAMPLE)]
    Record,
    /// Write or list notes on what agents have done.
    #[command(subcommand)]
    Journal(Journal),
    /// Copy the sessions of an mcp-context-inspector database into the store.
    Import {
        /// Its metrics.db, which is only read.
        file: PathBuf,
    },
    /// Serve the tools over MCP on standard input and output.
    Mcp,
    /// Serve the tools over HTTP: MCP, REST and a page for your browser.
    Serve(crate::http::Options),
    /// Manage the tokens by which other users reach `subwatch serve`.
    #[command(subcommand)]
    Token(Token),
    /// Make the DynamoDB table that METRICS_TABLE names; SQLite needs no set-up.
    CreateTable,
    /// Print a script that completes commands and flags in a shell.
    #[command(after_help = "Example, in ~/.bashrc:\n  source <(subwatch completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Settings {
    /// Print the tool's reply as JSON.
    #[arg(long, global = true)]
    pub json: bool,
    /// Read logs in this folder instead of Claude Code's and Codex's own. May be repeated.
    #[arg(long = "root", global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    roots: Vec<PathBuf>,
    /// Stop a query after this many seconds.
    #[arg(long, global = true, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// A JSON file of prices that replace the built-in ones.
    #[arg(long, global = true, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// The SQLite file of recorded sessions and the journal. Default: METRICS_DB_PATH, else one in your data folder.
    #[arg(long, global = true, value_name = "FILE")]
    db: Option<PathBuf>,
    /// Whose journal and recorded sessions to use.
    #[arg(long, global = true, value_name = "NAME", default_value = OWNER, value_parser = user)]
    user: String,
    /// Write nothing to the store, and offer no tool that would.
    #[arg(long, global = true)]
    read_only: bool,
}

fn user(name: &str) -> Result<String, String> {
    tokens::check_user(name).map(|()| name.to_owned()).map_err(|error| error.message().to_owned())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

impl Settings {
    /// `granted` is one more root, for a log that was named on the command line.
    pub fn toolbox(&self, granted: Option<PathBuf>) -> Result<Arc<Toolbox>> {
        let roots = if self.roots.is_empty() { Roots::standard() } else { Roots::new(&self.roots) };
        for missing in roots.folders().iter().filter(|folder| !self.roots.is_empty() && !folder.is_dir()) {
            super::output::warn(&format!(
                "--root {} is not a folder; it is read if it becomes one.",
                missing.display()
            ));
        }
        let read = |file: &PathBuf| {
            std::fs::read_to_string(file).map_err(|error| {
                ErrorKind::InvalidArgument
                    .because(format!("--prices {} cannot be read: {error}. Name a JSON file.", file.display()))
            })
        };
        let sandbox = Sandbox::builder().timeout(self.timeout);
        let sandbox = cache_folder().into_iter().fold(sandbox, |sandbox, folder| sandbox.cache_folder(folder));
        let roots = Roots::new(roots.folders().iter().cloned().chain(granted));
        Ok(Toolbox::new(sandbox.build(), roots, self.prices.as_ref().map(read).transpose()?, self.storage()))
    }

    fn storage(&self) -> Storage {
        if self.db.is_some() && backend_name() == "dynamodb" {
            super::output::warn("--db is not used, since STORAGE_BACKEND is dynamodb.");
        }
        Storage { store: Store::chosen(self.db.clone()), user: self.user.clone(), read_only: self.read_only }
    }
}

fn cache_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("subwatch"))
}
