//! The commands and their flags. A tool's own flags are the fields of its arguments.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::settings::Settings;
use super::store::{Journal, RECORD_EXAMPLE, Token};
use crate::tools::{inspect, supervise, tail};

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
    /// Show where subwatch looks for logs and keeps its own files, and whether all of that works.
    Doctor,
    /// Write the WebAssembly component that reads the logs to a file, for another host.
    Component {
        /// Such as subwatch.wasm.
        file: PathBuf,
    },
    /// Print a script that completes commands and flags in a shell.
    #[command(after_help = "Example, in ~/.bashrc:\n  source <(subwatch completions bash)")]
    Completions { shell: clap_complete::Shell },
}
