//! The record that Claude Code keeps of each of its processes: `sessions/<pid>.json`.

use std::fs;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use super::processes;
use crate::api::Sighting;

const MAX_BYTES: u64 = 1 << 20;

/// A record is rewritten in place, so a reading may meet it half written.
const ATTEMPTS: usize = 3;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(2);

/// Times are in milliseconds.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    pid: u32,
    session_id: String,
    /// When the process began, in the system's own terms. It tells a pid that was used again.
    proc_start: Option<String>,
    /// The machine and the namespace in which the pid means something.
    pid_domain: Option<String>,
    started_at: Option<f64>,
    status: Option<String>,
    waiting_for: Option<String>,
    status_updated_at: Option<f64>,
}

pub fn sightings(folder: &Path) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        // The keys in the same folder are never opened, not even through a link.
        let name = entry.file_name();
        let pid = name.to_str().and_then(|name| name.strip_suffix(".json"));
        let is_record = pid.is_some_and(|pid| pid.parse::<u32>().is_ok())
            && entry.metadata().is_ok_and(|file| file.is_file() && file.len() < MAX_BYTES);
        if is_record && let Some(record) = read(&entry.path()) {
            sightings.push(sighting(record));
        }
    }
    sightings
}

fn read(path: &Path) -> Option<Record> {
    for _ in 0..ATTEMPTS {
        if let Ok(record) = serde_json::from_slice(&fs::read(path).ok()?) {
            return Some(record);
        }
        std::thread::sleep(BETWEEN_ATTEMPTS);
    }
    tracing::debug!(?path, "a process record cannot be read");
    None
}

fn sighting(record: Record) -> Sighting {
    let seconds = |millis: f64| millis / 1000.0;
    let Record { pid, proc_start, pid_domain, .. } = &record;
    Sighting {
        process: processes::state_of_recorded(*pid, proc_start.as_deref(), pid_domain.as_deref()),
        id: record.session_id,
        pid: Some(record.pid),
        started_at: record.started_at.map(seconds),
        status: record.status,
        waiting_for: record.waiting_for,
        status_since: record.status_updated_at.map(seconds),
        commands: None,
    }
}
