//! `subwatch doctor`: where everything is, and whether it works.

use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::output::Stop;
use super::settings::Settings;
use super::terminal::Terminal;
use crate::api::{ProcessState, RecentSessions};
use crate::clients::Trace;
use crate::roots::{guest_path, real_path, try_to_open};
use crate::tools::Invocation;
use crate::{ErrorKind, Result, Roots, Sandbox, clients, live};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Report {
    pub version: &'static str,
    pub roots: Vec<RootReport>,
    /// Left out when live evidence is turned off.
    pub live: Option<LiveReport>,
    pub store: Place,
    pub cache: Place,
    /// All that the component could ask of a host.
    pub imports: Vec<String>,
    /// Each as the error that a command would meet.
    pub problems: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct RootReport {
    pub path: String,
    pub state: Health,
    pub logs: u64,
    pub bytes: u64,
    pub last_written: Option<f64>,
}

#[derive(Serialize)]
pub struct LiveReport {
    pub process_records: ProcessCounts,
    pub thread_locks: ProcessCounts,
}

/// How many records or locks have a process in each state.
#[derive(Default, Serialize)]
pub struct ProcessCounts {
    pub running: u64,
    pub stopped: u64,
    pub gone: u64,
    pub unknown: u64,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Place {
    pub location: Option<String>,
    pub state: Health,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Missing,
    Failing,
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

async fn examine(call: &Invocation) -> Result<Report> {
    let toolbox = &call.toolbox;
    let mut problems = Vec::new();
    let mut health = |is_there: Result<bool>| match is_there {
        Ok(true) => Health::Ok,
        Ok(false) => Health::Missing,
        Err(error) => {
            problems.push(error.to_string());
            Health::Failing
        }
    };

    let seen = call.in_sandbox(|logs, _| logs.roots()).await?;
    let mut roots = Vec::new();
    for folder in toolbox.roots.folders() {
        let name = guest_path(&real_path(folder));
        let root = seen.roots.iter().find(|root| root.path == name);
        roots.push(RootReport {
            path: folder.display().to_string(),
            state: health(is_readable(folder)),
            logs: root.map_or(0, |root| root.logs),
            bytes: root.map_or(0, |root| root.bytes),
            last_written: root.and_then(|root| root.last_written),
        });
    }
    let store = Place {
        location: toolbox.storage.store.location(),
        state: health(call.read_store(|store, _| store.exists()).await),
    };
    let cache = Place {
        location: toolbox.sandbox.cache_folder().map(|folder| folder.display().to_string()),
        state: health(check_cache(&toolbox.sandbox).map(|()| true)),
    };

    // The price file is read by every list of sessions, even by one that asks for no rows.
    let no_rows = RecentSessions { limit: Some(0), ..Default::default() };
    if let Err(error) = call.ask(no_rows, call.context()).await {
        problems.push(error.to_string());
    }

    let live = toolbox.looks_at_processes.then(|| LiveReport {
        process_records: count_processes(Trace::ProcessRecords),
        thread_locks: count_processes(Trace::ThreadLocks),
    });
    let version = env!("CARGO_PKG_VERSION");
    let imports = toolbox.sandbox.imports()?;
    let notes = seen.notes.into_iter().chain(unread_databases(&toolbox.roots)).collect();
    Ok(Report { version, roots, live, store, cache, imports, problems, notes })
}

fn unread_databases(roots: &Roots) -> Vec<String> {
    let mut unread = clients::opencode_databases();
    unread.retain(|database| database.is_file() && !roots.folders().contains(database));
    let note = |database: &PathBuf| {
        format!(
            "OpenCode's database {} is not read, since it has tables for access tokens too. Pass \
             --opencode or set SUBWATCH_OPENCODE=1 to read its sessions.",
            database.display()
        )
    };
    unread.iter().map(note).collect()
}

fn count_processes(trace: Trace) -> ProcessCounts {
    let mut counts = ProcessCounts::default();
    for sighting in live::sightings_by(trace) {
        match sighting.process {
            ProcessState::Running => counts.running += 1,
            ProcessState::Stopped => counts.stopped += 1,
            ProcessState::Gone => counts.gone += 1,
            ProcessState::Unknown => counts.unknown += 1,
        }
    }
    counts
}

fn is_readable(root: &Path) -> Result<bool> {
    match try_to_open(root) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == NotFound => Ok(false),
        Err(error) => Err(ErrorKind::Forbidden.because(format!(
            "the root {} cannot be read: {error}. Mend that, or pass --root.",
            root.display()
        ))),
    }
}

fn check_cache(sandbox: &Sandbox) -> Result<()> {
    let cause = match sandbox.cache_folder() {
        Some(folder) => match sandbox.check_cache(folder) {
            Ok(()) => return Ok(()),
            Err(error) => format!("the cache {} {error:#}", folder.display()),
        },
        None => "there is no home folder for a cache".into(),
    };
    let variable = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" };
    Err(ErrorKind::Storage.because(format!(
        "{}. So every start compiles the component. Make that folder your own, or set {variable}.",
        cause.trim_end_matches('.')
    )))
}
