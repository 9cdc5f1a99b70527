//! The command line: every tool as a command, and the servers.

mod commands;
mod component;
mod doctor;
mod follow;
mod output;
mod settings;
mod show;
mod store;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::commands::{Cli, Command};
use self::output::Stop;
use self::terminal::Terminal;

use crate::mcp;
use crate::tools::tail::{LastStatus, LastTools};

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(Stop::from).and_then(|runtime| {
        let outcome = runtime.block_on(run(cli));
        // A query that hangs in a system call must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    outcome.map_or_else(Stop::report, |()| ExitCode::SUCCESS)
}

async fn run(Cli { command, settings }: Cli) -> Result<(), Stop> {
    #[cfg(unix)]
    survive_file_size_limit();
    match command {
        Command::Status { tail, follow: true } => follow::tail(&settings, tail, LastStatus).await,
        Command::Tools { tail, follow: true } => follow::tail(&settings, tail, LastTools).await,
        Command::Agents { states, follow: true } => follow::agents(&settings, states).await,
        Command::Status { tail, .. } => Terminal::once(&settings, LastStatus(tail)).await,
        Command::Tools { tail, .. } => Terminal::once(&settings, LastTools(tail)).await,
        Command::Agents { states, .. } => Terminal::once(&settings, states).await,
        Command::Line(tool) => Terminal::once(&settings, tool).await,
        Command::Problems(tool) => Terminal::once(&settings, tool).await,
        Command::Files(tool) => Terminal::once(&settings, tool).await,
        Command::Search(tool) => Terminal::once(&settings, tool).await,
        Command::Sessions(tool) => Terminal::once(&settings, tool).await,
        Command::Metrics(tool) => Terminal::once(&settings, tool).await,
        Command::Tokens(tool) => Terminal::once(&settings, tool).await,
        Command::ToolMetrics(tool) => Terminal::once(&settings, tool).await,
        Command::Trace(tool) => Terminal::once(&settings, tool).await,
        Command::Cost(tool) => Terminal::once(&settings, tool).await,
        Command::Context(tool) => Terminal::once(&settings, tool).await,
        Command::Record => store::record(&settings).await,
        Command::Journal(command) => store::journal(&settings, command).await,
        Command::Import { file } => store::import(&settings, file).await,
        Command::Token(command) => store::token(&settings, command).await,
        Command::CreateTable => store::create_table(&settings).await,
        Command::Mcp => {
            Ok(mcp::stdio::serve(settings.toolbox(None)?, terminal::own_session_id()).await?)
        }
        Command::Serve(options) => Ok(crate::http::serve(settings.toolbox(None)?, options).await?),
        Command::Doctor => doctor::run(&settings).await,
        Command::Component { file } => Ok(component::write(&file)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "subwatch", &mut script);
            output::print(&String::from_utf8_lossy(&script))
        }
    }
}

/// Under `ulimit -f`, a store that cannot grow would otherwise end the process instead of failing one write.
#[cfg(unix)]
fn survive_file_size_limit() {
    use tokio::signal::unix::{SignalKind, signal};
    const SIGXFSZ: i32 = 25;
    // The handler stays when its listener is dropped.
    _ = signal(SignalKind::from_raw(SIGXFSZ));
}
