//! What a host has seen of the clients' processes. The host looks, and the guest decides.
//!
//! Times are in seconds since the epoch.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LiveEvidence {
    /// The clients' own log folders. A log anywhere else is a copy, of which this proves nothing.
    pub folders: Vec<String>,
    pub sightings: Vec<Sighting>,
}

/// One record or lock that ties a process to a session or a thread.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sighting {
    /// The id of the session or the thread.
    pub id: String,
    pub pid: Option<u32>,
    pub process: ProcessState,
    pub started_at: Option<f64>,
    /// The client's own words for what it is doing, and for what it awaits.
    pub status: Option<String>,
    pub waiting_for: Option<String>,
    pub status_since: Option<f64>,
    /// Left out where they cannot be seen.
    pub commands: Option<Commands>,
}

/// Of several sightings of one session, the one that is declared last here counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProcessState {
    Gone,
    /// It may run on another machine or in a container.
    #[default]
    Unknown,
    Stopped,
    Running,
}

/// The processes below a client.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Commands {
    pub seen_at: f64,
    pub running: Vec<RunningCommand>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunningCommand {
    pub started_at: f64,
    /// The [`word_hashes`] of its command line, which itself may hold a secret.
    pub words: Vec<u32>,
}

/// Paths in the roots, which a host picks by their names and times alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recent {
    /// Every file that was written lately, or is named after a sighting.
    pub files: Vec<String>,
    /// Every folder whose name is a UUID that is part of one of those paths.
    pub folders: Vec<String>,
}

/// The words of a command, without the quotes and separators that a shell changes on the way.
pub fn word_hashes(command: &str) -> impl Iterator<Item = u32> {
    let words = command.split(|character: char| !character.is_alphanumeric());
    let hash = |word: &str| xxhash_rust::xxh3::xxh3_64(word.as_bytes()) as u32;
    words.filter(|word| !word.is_empty()).map(hash)
}
