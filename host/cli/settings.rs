//! The flags that every command takes, and the toolbox that they describe.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::FalseyValueParser;
use etcetera::BaseStrategy;

use super::marks::Marks;
use crate::api::Mask;
use crate::roots::is_database;
use crate::store::{backend_name, tokens};
use crate::tools::{Storage, Toolbox};
use crate::{ErrorKind, OWNER, Result, Roots, Sandbox, Store};

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Settings {
    /// Print the tool's reply as JSON.
    #[arg(long, global = true)]
    pub json: bool,
    /// Read logs in this folder instead of the clients' own. May be repeated.
    #[arg(long = "root", global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    roots: Vec<PathBuf>,
    /// Read OpenCode's database too. It also has tables for access tokens, which are never read.
    #[arg(long, global = true, env = "SUBWATCH_OPENCODE", hide_env_values = true)]
    #[arg(value_parser = FalseyValueParser::new())]
    opencode: bool,
    /// Go by the logs alone, and look at no client's process. --root implies it.
    #[arg(long, global = true)]
    no_live: bool,
    /// Where secrets are masked: summaries (everywhere but status, tools and line), all or none.
    #[arg(long, global = true, value_name = "WHERE", default_value = "summaries")]
    mask: Mask,
    /// Stop a query after this many seconds.
    #[arg(long, global = true, value_name = "SECONDS")]
    #[arg(default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// A JSON file of prices that replace the built-in ones.
    #[arg(long, global = true, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// The SQLite file of recorded sessions and the journal. Default: METRICS_DB_PATH, else one in
    /// your data folder.
    #[arg(long, global = true, value_name = "FILE")]
    db: Option<PathBuf>,
    /// Whose journal and recorded sessions to use.
    #[arg(long, global = true, value_name = "NAME", default_value = OWNER, value_parser = user)]
    user: String,
    /// Write nothing to the store, and offer no tool that would.
    #[arg(long, global = true)]
    read_only: bool,
    /// The command was given `--follow`.
    #[arg(skip)]
    pub follows: bool,
    /// The command was given `--line`.
    #[arg(skip)]
    pub is_one_line: bool,
    /// The command was given `--csv`.
    #[arg(skip)]
    pub is_csv: bool,
    #[arg(skip)]
    pub marks: Marks,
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
        let roots = self.roots();
        let named = Roots::new(&self.roots);
        for missing in named.folders().iter().filter(|root| !root.is_dir() && !is_database(root)) {
            super::output::warn(&format!(
                "--root {} is not a folder; it is read if it becomes one.",
                missing.display()
            ));
        }
        let read = |file: &PathBuf| {
            std::fs::read_to_string(file).map_err(|error| {
                ErrorKind::InvalidArgument.because(format!(
                    "--prices {} cannot be read: {error}. Name a JSON file.",
                    file.display()
                ))
            })
        };
        let mut sandbox = Sandbox::builder().timeout(self.timeout);
        if let Some(folder) = cache_folder() {
            sandbox = sandbox.cache_folder(folder);
        }
        let roots = Roots::new(roots.folders().iter().cloned().chain(granted));
        Ok(Toolbox::new(
            sandbox.build(),
            roots,
            !self.no_live && self.roots.is_empty(),
            self.prices.as_ref().map(read).transpose()?,
            self.mask,
            self.storage(),
        ))
    }

    pub fn roots(&self) -> Roots {
        let roots = if self.roots.is_empty() { Roots::standard() } else { Roots::new(&self.roots) };
        if self.opencode { roots.with_opencode() } else { roots }
    }

    fn storage(&self) -> Storage {
        if self.db.is_some() && backend_name() == "dynamodb" {
            super::output::warn("--db is not used, since STORAGE_BACKEND is dynamodb.");
        }
        Storage {
            store: Store::chosen(self.db.clone()),
            user: self.user.clone(),
            read_only: self.read_only,
        }
    }
}

fn cache_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("subwatch"))
}
