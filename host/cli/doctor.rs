//! `subwatch doctor`: where everything is, and whether it works.

use std::fs;
use std::io::ErrorKind::NotFound;
use std::path::Path;

use serde::Serialize;

use super::output::Stop;
use super::settings::Settings;
use super::terminal::Terminal;
use crate::roots::{guest_path, real_path};
use crate::tools::Call;
use crate::types::{InspectOptions, Root};
use crate::{Error, ErrorKind, Result};

#[derive(Serialize)]
pub struct Report {
    pub version: &'static str,
    pub roots: Vec<RootState>,
    pub store: Place,
    pub cache: Place,
    /// All that the component could ask of a host.
    pub imports: Vec<String>,
    /// Each as the error that a command would meet.
    pub problems: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct RootState {
    pub path: String,
    /// `ok`, `missing` or `failing`.
    pub state: &'static str,
    pub logs: u64,
    pub bytes: u64,
    pub last_written: Option<f64>,
}

#[derive(Serialize)]
pub struct Place {
    pub location: Option<String>,
    /// `ok`, `missing` or `failing`.
    pub state: &'static str,
}

/// Prints the whole report, and then fails if anything in it does.
pub async fn run(settings: &Settings) -> Result<(), Stop> {
    let terminal = Terminal::new(settings, None)?;
    let report = examine(&terminal.call).await;
    terminal.end_progress();
    let report = report?;
    terminal.print(&report)?;
    if report.problems.is_empty() { Ok(()) } else { Err(Stop::Shown) }
}

async fn examine(call: &Call) -> Result<Report> {
    let toolbox = &call.toolbox;
    let mut problems = Vec::new();
    let mut state = |is_there: Result<bool>| match is_there {
        Ok(true) => "ok",
        Ok(false) => "missing",
        Err(error) => {
            problems.push(error.to_string());
            "failing"
        }
    };

    let seen = call.query(|logs| logs.roots()).await?;
    let roots = toolbox.roots.folders().iter().map(|folder| {
        let name = guest_path(&real_path(folder));
        let root = seen.roots.iter().find(|root| root.path == name);
        let (logs, bytes, last_written) = root
            .map_or((0, 0, None), |Root { logs, bytes, last_written, .. }| {
                (*logs, *bytes, *last_written)
            });
        RootState {
            path: folder.display().to_string(),
            state: state(is_readable(folder)),
            logs,
            bytes,
            last_written,
        }
    });
    let roots = roots.collect();

    let store_exists = call.read_store(|store, _| store.exists()).await;
    let store = Place { location: toolbox.storage.store.location(), state: state(store_exists) };
    let folder = toolbox.sandbox.cache_folder();
    let is_cached = toolbox.sandbox.is_cached().then_some(true).ok_or_else(|| uncached(folder));
    let cache = Place {
        location: folder.map(|folder| folder.display().to_string()),
        state: state(is_cached),
    };

    // The price file is read by every report, even by one that asks for no rows.
    let options =
        InspectOptions { prices: toolbox.prices.clone(), limit: Some(0), ..Default::default() };
    let priced = call.query(move |logs| logs.recent_sessions(Some(&options))).await;
    problems.extend(priced.err().map(|error| error.to_string()));

    let (version, imports) = (env!("CARGO_PKG_VERSION"), toolbox.sandbox.imports()?);
    Ok(Report { version, roots, store, cache, imports, problems, notes: seen.notes })
}

fn is_readable(root: &Path) -> Result<bool> {
    match fs::read_dir(root) {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == NotFound => Ok(false),
        Err(error) => Err(ErrorKind::Forbidden.because(format!(
            "the root {} cannot be read: {error}. Mend that, or pass --root.",
            root.display()
        ))),
    }
}

fn uncached(folder: Option<&Path>) -> Error {
    let cause = folder.map_or("there is no home folder for a cache".into(), |folder| {
        format!("the cache {} cannot be written, or other users can write to it", folder.display())
    });
    ErrorKind::Storage.because(format!(
        "{cause}, so every start compiles the component. Make that folder your own, or set XDG_CACHE_HOME."
    ))
}
