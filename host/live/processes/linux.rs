//! Processes and locks, as `/proc` shows them.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use procfs::process::{Process, Stat};
use procfs::{Current, Lock, LockType, ProcError, Uptime};

use crate::api::{self, ProcessState, RunningCommand};
use crate::live::epoch_seconds;

/// The kernel gives the first pid namespace this name on every machine.
const OUTERMOST_NAMESPACE: &str = "pid:[4026531836]";

/// NFS, SMB, CIFS, SMB2, FUSE and 9P, as `statfs` names them. Another machine may lock there.
const SHARED_FILE_SYSTEMS: [u32; 6] =
    [0x6969, 0x517B, 0xFF53_4D42, 0xFE53_4D42, 0x6573_5546, 0x0102_1997];

/// These bound the cost of a client that runs a large build, or a command with a long line.
const MAX_COMMANDS: usize = 256;
const MAX_WORDS: usize = 256;

/// `None` where `/proc` is missing, or is that of another namespace.
static NAMESPACE: LazyLock<Option<String>> = LazyLock::new(|| {
    let shows_this_process = Process::myself().ok()?.pid as u32 == std::process::id();
    let name = fs::read_link("/proc/self/ns/pid").ok().filter(|_| shows_this_process)?;
    Some(name.to_string_lossy().into_owned())
});

/// As Claude Code spells it.
static PID_DOMAIN: LazyLock<Option<String>> = LazyLock::new(|| {
    let machine = fs::read_to_string("/etc/machine-id").unwrap_or_default();
    Some(format!("linux:{}:{}", machine.trim(), NAMESPACE.as_ref()?))
});

pub fn state_of_recorded(pid: u32, start: Option<&str>, domain: Option<&str>) -> ProcessState {
    if domain.is_none() || domain != PID_DOMAIN.as_deref() {
        return ProcessState::Unknown;
    }
    match stat(pid) {
        Ok(stat) if start.is_some_and(|start| start != stat.starttime.to_string()) => {
            ProcessState::Gone
        }
        Ok(stat) => state(&stat),
        Err(ProcError::NotFound(_)) => ProcessState::Gone,
        Err(_) => ProcessState::Unknown,
    }
}

/// A lock outlives the process that took it while a child of that has the file open.
pub fn state_of_holder(pid: u32) -> ProcessState {
    match stat(pid).as_ref().map(state) {
        Ok(ProcessState::Gone) | Err(_) => ProcessState::Unknown,
        Ok(state) => state,
    }
}

pub fn is_alive(pid: u32) -> bool {
    match stat(pid) {
        Ok(stat) => state(&stat) != ProcessState::Gone,
        Err(error) => !matches!(error, ProcError::NotFound(_)),
    }
}

/// The parent of this process, its parent, and so on.
pub fn ancestors() -> Vec<u32> {
    let parent = |pid: &u32| Some(stat(*pid).ok()?.ppid as u32).filter(|parent| *parent > 0);
    std::iter::successors(parent(&std::process::id()), parent).collect()
}

/// The processes below `pid`, nearest first. `None` if the kernel does not list children.
pub fn commands_below(pid: u32) -> Option<Vec<RunningCommand>> {
    let booted_at = booted_at()?;
    let mut pending = std::collections::VecDeque::from(children(&Process::new(pid as i32).ok()?)?);
    let mut commands = Vec::new();
    while commands.len() < MAX_COMMANDS
        && let Some(child) = pending.pop_front()
    {
        // One that has ended meanwhile is no command any more.
        let Ok(child) = Process::new(child as i32) else { continue };
        let (Ok(stat), Ok(arguments)) = (child.stat(), child.cmdline()) else { continue };
        let mut words: Vec<u32> = api::word_hashes(&arguments.join(" ")).take(MAX_WORDS).collect();
        words.sort_unstable();
        words.dedup();
        commands.push(RunningCommand { started_at: started_at(&stat, booted_at), words });
        pending.extend(children(&child).unwrap_or_default());
    }
    Some(commands)
}

/// Each thread has children of its own.
fn children(process: &Process) -> Option<Vec<u32>> {
    let mut children = process.task_main_thread().ok()?.children().ok()?;
    for thread in process.tasks().ok()?.flatten().filter(|thread| thread.tid != process.pid) {
        children.extend(thread.children().unwrap_or_default());
    }
    Some(children)
}

/// The kernel's own figure for this has only whole seconds.
fn booted_at() -> Option<f64> {
    Some(epoch_seconds(SystemTime::now()) - Uptime::current().ok()?.uptime)
}

fn started_at(stat: &Stat, booted_at: f64) -> f64 {
    booted_at + stat.starttime as f64 / procfs::ticks_per_second() as f64
}

fn stat(pid: u32) -> Result<Stat, ProcError> {
    Process::new(pid as i32)?.stat()
}

fn state(stat: &Stat) -> ProcessState {
    match stat.state {
        'Z' | 'X' => ProcessState::Gone,
        'T' => ProcessState::Stopped,
        _ => ProcessState::Running,
    }
}

/// Who holds which file's lock. Reading it takes none.
pub struct LockTable {
    locks: Vec<Lock>,
    is_local: bool,
}

impl LockTable {
    pub fn read(folder: &Path) -> Option<Self> {
        NAMESPACE.as_ref()?;
        let kind = rustix::fs::statfs(folder).ok()?.f_type as u32;
        Some(Self { locks: procfs::locks().ok()?, is_local: !SHARED_FILE_SYSTEMS.contains(&kind) })
    }

    /// It goes by the inode alone, since layered file systems give two numbers for one device.
    pub fn holder_of(&self, file: &Metadata) -> Option<u32> {
        let is_its = |lock: &&Lock| lock.inode == file.ino() && lock.lock_type == LockType::FLock;
        Some(self.locks.iter().find(is_its)?.pid.unwrap_or(0) as u32)
    }

    /// The table leaves out the processes of outer namespaces. A sandbox around one command is
    /// younger than the client's lock, and so cannot hold that client.
    pub fn would_show_holder_of(&self, file: &Metadata) -> bool {
        if NAMESPACE.as_deref() == Some(OUTERMOST_NAMESPACE) {
            return self.is_local;
        }
        let (Ok(first), Some(booted_at), Ok(made)) = (stat(1), booted_at(), file.modified()) else {
            return false;
        };
        self.is_local && started_at(&first, booted_at) < epoch_seconds(made)
    }
}
