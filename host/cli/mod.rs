//! The command line: every tool as a command, and the servers.

mod board;
mod commands;
mod component;
mod diagnostics;
mod doctor;
mod extra_flags;
mod follow;
mod hook;
mod marks;
mod output;
mod queries;
mod settings;
mod show;
mod spreadsheet;
mod store;
mod terminal;
mod wait;
mod watch;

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
    let matches = match definition.try_get_matches_from_mut(std::env::args_os()) {
        Ok(matches) => matches,
        // A client takes the usual status of a mistake, 2, as a hook's veto.
        Err(mistake) if std::env::args_os().nth(1).is_some_and(|word| word == hook::COMMAND) => {
            _ = mistake.print();
            return ExitCode::SUCCESS;
        }
        Err(mistake) => mistake.exit(),
    };
    let Cli { command, mut settings } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    settings.follows = extra_flags::is_given(extra_flags::FOLLOW, &matches);
    settings.is_one_line = extra_flags::is_given(extra_flags::LINE, &matches);
    settings.is_csv = extra_flags::is_given(extra_flags::CSV, &matches);
    settings.marks = Marks::of(&definition, &matches);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(Stop::from).and_then(|runtime| {
        let outcome = runtime.block_on(run(command, &settings));
        // A query that hangs in a system call must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|stop| stop.report(&settings.marks))
}

fn definition() -> clap::Command {
    extra_flags::add(Cli::command())
}

async fn run(command: Command, settings: &Settings) -> Result<ExitCode, Stop> {
    #[cfg(unix)]
    survive_file_size_limit();
    let outcome = match command {
        Command::Query(query) if settings.follows => output::while_read(query.run(settings)).await,
        Command::Query(query) => query.run(settings).await,
        Command::Wait(wait) => return wait::run(settings, wait).await,
        Command::Watch(watch) => output::while_read(watch::run(settings, watch)).await,
        Command::Hook => {
            hook::run(settings).await;
            Ok(())
        }
        Command::Record => store::record(settings).await,
        Command::Journal(command) => store::journal(settings, command).await,
        Command::Import { file } => store::import(settings, file).await,
        Command::Token(command) => store::token(settings, command).await,
        Command::CreateTable => store::create_table(settings).await,
        Command::Mcp { tools } => {
            let session = clients::session_in_environment();
            Ok(mcp::stdio::serve(settings.toolbox(None)?, session, tools).await?)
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
    };
    outcome.map(|()| ExitCode::SUCCESS)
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
