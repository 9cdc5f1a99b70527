//! The commands that fill and manage the store.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use clap::Subcommand;
use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::json;

use super::output::{self, Stop};
use super::settings::Settings;
use super::terminal::Terminal;

use crate::store::journal::rfc3339;
use crate::tools::store::{JournalList, JournalWrite, RecordSession};
use crate::tools::{Invocation, arguments, mend_surrogates};
use crate::{ErrorKind, Result};

pub const RECORD_EXAMPLE: &str = r#"Example:
  echo '{"prompt": "Is the database up?", "model_id": "claude-sonnet-4-6", "loop_result": {
    "trace": [{"tool": "ping", "args": {"host": "db"}, "status": "ok"}],
    "turns": [{"input_tokens": 900, "output_tokens": 40, "latency_ms": 612.5}],
    "input_tokens": 900, "output_tokens": 40, "total_tokens": 940,
    "latency_ms": 700}}' > run.json
  subwatch record < run.json"#;

#[derive(Subcommand)]
pub enum Journal {
    /// Note something that was done.
    Write(JournalWrite),
    /// What was noted, newest first.
    List(JournalList),
}

#[derive(Subcommand)]
pub enum Token {
    /// Make a user's token and print it. It cannot be shown again.
    Add { name: String },
    /// The users who have a token.
    List {
        /// Only this user.
        name: Option<String>,
    },
    /// End a user's token at once. Their journal and sessions stay.
    Revoke { name: String },
}

#[derive(Serialize)]
pub struct TokenList {
    pub users: Vec<TokenRow>,
}

#[derive(Serialize)]
pub struct TokenRow {
    pub name: String,
    pub created_at: String,
}

pub async fn record(settings: &Settings) -> Result<(), Stop> {
    let session = session_from_stdin()?;
    Terminal::new(settings, None)?.run(session).await
}

fn session_from_stdin() -> Result<RecordSession> {
    let invalid = |cause: String| {
        ErrorKind::InvalidArgument.because(format!(
            "{cause}. Pipe in one JSON object with prompt, model_id and loop_result; \
             `subwatch record --help` shows one."
        ))
    };
    if io::stdin().is_terminal() {
        return Err(invalid("standard input is a terminal".into()));
    }
    // Indentation does not count towards the limit on a request.
    let most = 16 * arguments::MAX_REQUEST_BYTES;
    let mut json = Vec::new();
    let read = io::stdin().take(most as u64).read_to_end(&mut json);
    if read.map_err(|error| invalid(format!("standard input cannot be read: {error}")))? == most {
        return Err(arguments::too_large());
    }
    mend_surrogates(&mut json);
    let given = serde_json::from_slice(json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&json));
    arguments::parse(
        given.map_err(|error| invalid(format!("standard input is not a JSON object: {error}")))?,
    )
}

pub async fn journal(settings: &Settings, command: Journal) -> Result<(), Stop> {
    match command {
        Journal::Write(tool) => Terminal::new(settings, None)?.run(tool).await,
        Journal::List(tool) => Terminal::new(settings, None)?.run(tool).await,
    }
}

pub async fn import(settings: &Settings, file: PathBuf) -> Result<(), Stop> {
    let terminal = Terminal::new(settings, None)?;
    let bar = ProgressBar::no_length();
    let shown = bar.clone();
    let progress = move |done, total| {
        shown.set_length(total as u64);
        shown.set_position(done as u64);
    };
    let imported =
        terminal.call.write_store(move |store, user| store.import(user, &file, progress)).await;
    bar.finish_and_clear();
    terminal.print(&imported?)
}

pub async fn token(settings: &Settings, command: Token) -> Result<(), Stop> {
    let terminal = Terminal::new(settings, None)?;
    match command {
        Token::Add { name } => {
            let token = terminal.call.write_store(move |store, _| store.add_token(&name)).await?;
            say(settings, &token, json!({"token": token}))
        }
        Token::Revoke { name } => {
            let user = name.clone();
            terminal.call.write_store(move |store, _| store.revoke_token(&user)).await?;
            say(settings, &format!("Revoked the token of {name}."), json!({"revoked": name}))
        }
        Token::List { name } => {
            let holders = terminal.call.read_store(|store, _| store.token_holders()).await?;
            let wanted = holders
                .into_iter()
                .filter(|holder| name.as_ref().is_none_or(|name| *name == holder.user));
            let users = wanted.map(|holder| TokenRow {
                name: holder.user,
                created_at: rfc3339(holder.created_at),
            });
            terminal.print(&TokenList { users: users.collect() })
        }
    }
}

pub async fn create_table(settings: &Settings) -> Result<(), Stop> {
    let outcome = Invocation::new(settings.toolbox(None)?)
        .write_store(|store, _| store.create_table())
        .await?;
    say(settings, &outcome, json!({"result": outcome}))
}

fn say(settings: &Settings, line: &str, json: serde_json::Value) -> Result<(), Stop> {
    if settings.json {
        output::print_json(&json.to_string())
    } else {
        output::print(&format!("{line}\n"))
    }
}
