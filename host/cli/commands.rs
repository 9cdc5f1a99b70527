//! The commands and their flags.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::queries::QueryCommand;
use super::settings::Settings;
use super::store::{Journal, RECORD_EXAMPLE, Token};
use super::wait::{self, Wait};
use super::watch::{self, Watch};
use crate::tools::Group;

const EXAMPLES: &str = "\
Examples:
  subwatch now --follow                 every live session, and which of them need you
  subwatch agents --follow              the agents of this project's session
  subwatch brief AGENT                  what an agent claims, and whether its checks back that
  subwatch read LOG -n 10               the end of a conversation; LOG is a path or an id
  subwatch sessions                     the newest sessions, with their ids and cost
  subwatch cost --since 7d --by project what the last week cost in each folder
  subwatch context 1a2b3c4d             what fills that session's context window
  claude mcp add subwatch -- subwatch mcp";

/// Shows what coding agents are doing, from their logs.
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
    #[command(flatten)]
    Query(QueryCommand),
    /// Wait until a session ends or needs attention, and say which in the exit status.
    #[command(after_help = wait::EXIT_STATUSES)]
    Wait(Wait),
    /// Print a line whenever an agent needs attention.
    #[command(after_help = watch::EXAMPLES)]
    Watch(Watch),
    /// Tell an agent that it loops: a PostToolUse hook, which reads its payload on standard input.
    Hook,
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
    Mcp {
        /// Offer only these groups of tools, so that they take less of a model's context.
        #[arg(long, value_delimiter = ',', value_name = "GROUPS")]
        #[arg(default_value = "supervise,inspect,store", hide_default_value = true)]
        tools: Vec<Group>,
    },
    /// Serve the tools over HTTP: MCP, REST and a page for your browser.
    Serve(crate::http::Options),
    /// Manage the tokens by which other users reach `subwatch serve`.
    #[command(subcommand)]
    Token(Token),
    /// Make the DynamoDB table that METRICS_TABLE names; SQLite needs no set-up.
    CreateTable,
    /// Show where subwatch looks for logs and whether all works, or how it reads one log.
    Doctor {
        /// A log's path or id. Shows its client, its records by type, and how its subagents link.
        log: Option<String>,
    },
    /// Write the WebAssembly component that reads the logs to a file, for another host.
    Component {
        /// Such as subwatch.wasm.
        file: PathBuf,
    },
    /// Print a script that completes commands and flags in a shell.
    #[command(after_help = "Example, in ~/.bashrc:\n  source <(subwatch completions bash)")]
    Completions { shell: clap_complete::Shell },
}
