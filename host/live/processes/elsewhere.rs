//! Processes on systems other than Linux: only whether one lives.

use std::fs::Metadata;
use std::path::Path;

use crate::api::{ProcessState, RunningCommand};

/// A pid that was used again looks alive here, which leaves the log's state as it is.
pub fn state_of_recorded(pid: u32, _start: Option<&str>, domain: Option<&str>) -> ProcessState {
    // A container or a virtual machine may share the client's folder with this system.
    if domain.is_some_and(|domain| domain.starts_with("linux:")) {
        return ProcessState::Unknown;
    }
    if is_alive(pid) { ProcessState::Running } else { ProcessState::Gone }
}

pub fn state_of_holder(_pid: u32) -> ProcessState {
    ProcessState::Unknown
}

/// Asking for a process's group sends it no signal.
#[cfg(unix)]
pub fn is_alive(pid: u32) -> bool {
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some() && rustix::process::getpgid(pid) != Err(rustix::io::Errno::SRCH)
}

#[cfg(windows)]
pub fn is_alive(pid: u32) -> bool {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let only = ProcessesToUpdate::Some(&[Pid::from_u32(pid)]);
    // Doubt must not read as a kill.
    let Ok(mut system) = System::new() else { return true };
    system.refresh_processes_specifics(only, true, ProcessRefreshKind::nothing()) > 0
}

/// Only the parent is known, and only on Unix.
pub fn ancestors() -> Vec<u32> {
    #[cfg(unix)]
    return vec![std::os::unix::process::parent_id()];
    #[cfg(not(unix))]
    return Vec::new();
}

pub fn commands_below(_pid: u32) -> Option<Vec<RunningCommand>> {
    None
}

/// Nothing here tells who holds a lock without taking it.
pub enum LockTable {}

impl LockTable {
    pub fn read(_folder: &Path) -> Option<Self> {
        None
    }

    pub fn holder_of(&self, _file: &Metadata) -> Option<u32> {
        match *self {}
    }

    pub fn would_show_holder_of(&self, _file: &Metadata) -> bool {
        match *self {}
    }
}
