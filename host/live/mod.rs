//! Looking at the clients' processes, so that the guest can tell a prompt or a kill from a pause.
//!
//! Keys lie beside what is read here, which is why the host looks and no folder is granted. Nothing
//! here reads a key or an environment, takes a lock or sends a signal.

mod follower;
mod locks;
mod processes;
mod recent_files;
mod records;

use std::time::{SystemTime, UNIX_EPOCH};

pub use self::follower::Follower;
pub use self::processes::{ancestors, is_alive};
pub use self::recent_files::RecentFiles;
use crate::api::{Commands, LiveEvidence, ProcessState, Sighting};
use crate::clients::{self, Trace};
use crate::roots::{guest_path, real_path};

/// Which record or lock ties each process to a session.
pub fn sightings() -> Vec<Sighting> {
    let mut sightings: Vec<_> = Trace::ALL.into_iter().flat_map(sightings_by).collect();
    sightings.sort_by(|a, b| (&a.id, a.pid).cmp(&(&b.id, b.pid)));
    sightings
}

pub fn sightings_by(trace: Trace) -> Vec<Sighting> {
    let look = match trace {
        Trace::ProcessRecords => records::sightings,
        Trace::ThreadLocks => locks::sightings,
    };
    clients::folders_with(trace).iter().flat_map(|folder| look(folder)).collect()
}

/// The sightings, with the commands that their processes run.
pub fn evidence() -> LiveEvidence {
    let mut sightings = sightings();
    // One process may hold many threads.
    let mut commands_by_pid = std::collections::HashMap::new();
    for sighting in &mut sightings {
        if let (ProcessState::Running, Some(pid)) = (sighting.process, sighting.pid) {
            sighting.commands = commands_by_pid.entry(pid).or_insert_with(|| commands(pid)).clone();
        }
    }
    let folders = clients::log_folders_with_traces();
    let folders = folders.iter().map(|folder| guest_path(&real_path(folder))).collect();
    LiveEvidence { folders, sightings }
}

fn commands(pid: u32) -> Option<Commands> {
    let seen_at = epoch_seconds(SystemTime::now());
    Some(Commands { seen_at, running: processes::commands_below(pid)? })
}

fn epoch_seconds(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}
