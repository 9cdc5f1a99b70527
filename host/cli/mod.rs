//! The command line: every tool as a command, and the servers.

mod commands;
mod component;
mod diagnostics;
mod doctor;
mod follow;
mod marks;
mod output;
mod queries;
mod settings;
mod show;
mod store;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use self::commands::{Cli, Command};
use self::marks::Marks;
use self::output::Stop;
use self::settings::Settings;
use self::terminal::Terminal;
use crate::api::{ExamineLog, LogOrId};
use crate::{clients, mcp};

pub fn main() -> ExitCode {
    diagnostics::start();
    let mut definition = definition();
    let matches = definition.get_matches_mut();
    let Cli { command, mut settings } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    settings.follows = follow::is_asked_for(&matches);
    settings.marks = Marks::of(&definition, &matches);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(Stop::from).and_then(|runtime| {
        let outcome = runtime.block_on(run(command, &settings));
        // A query that hangs in a system call must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(stop) => stop.report(&settings.marks),
    }
}

fn definition() -> clap::Command {
    follow::add_flags(Cli::command())
}

async fn run(command: Command, settings: &Settings) -> Result<(), Stop> {
    #[cfg(unix)]
    survive_file_size_limit();
    match command {
        Command::Query(query) => query.run(settings).await,
        Command::Record => store::record(settings).await,
        Command::Journal(command) => store::journal(settings, command).await,
        Command::Import { file } => store::import(settings, file).await,
        Command::Token(command) => store::token(settings, command).await,
        Command::CreateTable => store::create_table(settings).await,
        Command::Mcp => {
            Ok(mcp::stdio::serve(settings.toolbox(None)?, clients::session_in_environment())
                .await?)
        }
        Command::Serve(options) => Ok(crate::http::serve(settings.toolbox(None)?, options).await?),
        Command::Doctor { log: None } => doctor::run(settings).await,
        Command::Doctor { log: Some(log) } => {
            Terminal::query(settings, ExamineLog { path: LogOrId(log) }).await
        }
        Command::Component { file } => Ok(component::write(&file)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition(), "subwatch", &mut script);
            output::print(&String::from_utf8_lossy(&script))
        }
    }
}

/// Under `ulimit -f`, a store that cannot grow would otherwise end the process instead of failing
/// one write.
#[cfg(unix)]
fn survive_file_size_limit() {
    use tokio::signal::unix::{SignalKind, signal};
    // The handler stays when its listener is dropped.
    if let Err(error) = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw())) {
        tracing::warn!(%error, "SIGXFSZ cannot be handled");
    }
}
