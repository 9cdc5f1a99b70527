//! What clients and sessions tell each other about where logs lie. No file is opened here.

use super::{CLIENTS, Client};
use crate::event::Verdict;
use crate::excerpt::{Excerpt, Quoter};
use crate::json::Json;
use crate::key::Key;
use crate::path;
use crate::prelude::*;
use crate::time::Time;

/// A log, with what its name and place say about it.
#[derive(Clone)]
pub struct LogRef {
    pub path: String,
    /// The client that gives its files such names. The content may still turn out to be another's.
    pub named_by: Option<&'static dyn Client>,
    pub role: LogRole,
    /// The id of the session or agent in its name.
    pub id: Option<String>,
    /// The id of the session in whose folder it lies, and the folder of that session's own log.
    pub session: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogRole {
    Main,
    Subagent,
    /// The client's own helper, which nobody launched: its cost counts, but nobody supervises it.
    Helper,
    /// Only its content tells.
    Unknown,
}

/// A path, split once for all the clients that are asked about it.
#[derive(Clone, Copy)]
pub struct FilePath<'a> {
    pub whole: &'a str,
    pub folder: &'a str,
    pub name: &'a str,
    /// The name of that folder, and the folder that it lies in.
    pub folder_name: &'a str,
    pub outer_folder: &'a str,
}

impl<'a> FilePath<'a> {
    pub fn new(whole: &'a str) -> Self {
        let (folder, name) = path::split(whole);
        let (outer_folder, folder_name) = path::split(folder);
        Self { whole, folder, name, folder_name, outer_folder }
    }
}

impl LogRef {
    /// Any path, since a log that is named may have any name.
    pub fn at(path: &str) -> Self {
        Self::of(FilePath::new(path))
    }

    fn of(file: FilePath) -> Self {
        match CLIENTS.into_iter().find_map(|client| client.log_at(file)) {
            Some(log) => log,
            None => Self::new(file.whole, None, LogRole::Unknown, None),
        }
    }

    /// `None` for a file that a walk through the roots does not take for a log.
    pub fn found_at(path: &str) -> Option<Self> {
        let file = FilePath::new(path);
        let log = Self::of(file);
        let has_usual_ending = stem(file.name).is_some();
        let is_log = match log.named_by {
            Some(client) => has_usual_ending || client.is_log_with_other_ending(file),
            None => has_usual_ending && !CLIENTS.iter().any(|client| client.is_bookkeeping(path)),
        };
        if is_log { Some(log) } else { None }
    }

    pub(super) fn new(
        path: &str,
        named_by: Option<&'static dyn Client>,
        role: LogRole,
        id: Option<&str>,
    ) -> Self {
        Self { path: path.to_owned(), named_by, role, id: id.map(str::to_owned), session: None }
    }

    pub fn folder(&self) -> &str {
        path::split(&self.path).0
    }

    /// The start of its session's id, where its name has no more of that.
    pub fn start_of_id(&self) -> Option<&str> {
        self.named_by.filter(|_| self.id.is_none())?.start_of_id(FilePath::new(&self.path))
    }

    /// Whether its name says that it is not a session's own log.
    pub fn is_below_main(&self) -> bool {
        matches!(self.role, LogRole::Subagent | LogRole::Helper)
    }
}

pub fn that_names(path: &str) -> Option<&'static dyn Client> {
    LogRef::at(path).named_by
}

/// What a client needs to find the rest of a session.
pub struct SessionPlace<'a> {
    pub id: &'a str,
    /// Where its own log is, or would be.
    pub folder: &'a str,
    /// The first and last times in its own logs.
    pub began: Time,
    pub ended: Time,
    /// The agents that it launched and knows only by name, each with the time of the launch.
    pub launched_by_name: Vec<(&'a str, Time)>,
}

/// A client's view of the roots. Whatever cannot be read is noted for the reply, and is absent.
pub trait Finder {
    /// For the words that a client keeps beside its logs.
    fn quoter(&self) -> Quoter;

    /// Without those that lie in another.
    fn roots(&self) -> Vec<String>;

    /// The paths of the folders in `folder`.
    fn folders_in(&mut self, folder: &str) -> Rc<[String]>;

    fn has_folder(&mut self, parent: &str, name: &str) -> bool;

    /// The folders that hold a folder with this name, where that is known without a search.
    fn known_parents_of(&self, name: &str) -> Option<Vec<String>>;

    /// The logs in `top`, and under those of its folders that `enter` admits, sorted by path.
    fn logs_under(&mut self, top: &str, enter: &dyn Fn(&str) -> bool) -> Vec<LogRef>;

    /// The first session id in a log's lines.
    fn session_id_in(&mut self, log: &LogRef) -> Option<String>;

    /// The agent that launched a log's own, where its lines name one.
    fn parent_id_in(&mut self, log: &LogRef) -> Option<String>;

    /// The name of a log's own agent, and the time of its first line.
    fn name_in(&mut self, log: &LogRef) -> Option<(String, Time)>;

    /// When a file was last written.
    fn modified(&mut self, path: &str) -> Option<Time>;

    /// The time of a log's last line, or else that of its file.
    fn last_active(&mut self, path: &str) -> Option<Time>;

    fn now(&self) -> Time;

    /// Calls `visit` with each line of JSON in a file that is no log.
    fn json_lines(&mut self, path: &str, visit: &mut dyn FnMut(Json));

    /// The text of a small file of JSON, validated.
    fn json_file(&mut self, path: &str) -> Option<Rc<[u8]>>;

    /// The text of any small file.
    fn text_file(&mut self, path: &str) -> Option<String>;
}

/// What holds for a log until its own lines say otherwise.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Surroundings {
    pub cwd: Option<String>,
    pub model: Option<String>,
}

#[derive(Clone, Default)]
pub struct Sidecar {
    /// The call that launched the agent.
    pub launched_by: Option<Key>,
    pub parent: Option<String>,
    pub description: Option<Excerpt>,
    /// The key of the whole description.
    pub wording: Option<Key>,
    /// The name by which the other agents know it.
    pub name: Option<String>,
    /// The job, such as a workflow, that it is one of the agents of.
    pub group: Option<String>,
    /// How that job says that it ended.
    pub verdict: Option<Verdict>,
}

pub struct TaskLink {
    pub agent: String,
    /// Where the agent's log most likely is, within a root.
    pub likely_path: String,
}

/// The name without `.jsonl` and any suffix of compression; `None` if it has no `.jsonl`.
pub fn stem(name: &str) -> Option<&str> {
    without_suffix(uncompressed(name), ".jsonl")
}

pub fn uncompressed(name: &str) -> &str {
    without_suffix(name, ".gz").or(without_suffix(name, ".zst")).unwrap_or(name)
}

fn without_suffix<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    if end.eq_ignore_ascii_case(suffix) { Some(stem) } else { None }
}

pub fn is_uuid(text: &str) -> bool {
    const SHAPE: &[u8] = b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    let fits = |(byte, shape): (u8, &u8)| match shape {
        b'-' => byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    text.len() == SHAPE.len() && text.bytes().zip(SHAPE).all(fits)
}

/// The logs with the id of `log` that lie in its folder.
pub(super) fn with_same_id_beside(log: &LogRef, finder: &mut dyn Finder) -> Vec<LogRef> {
    let Some(id) = &log.id else { return Vec::new() };
    let mut logs = finder.logs_under(log.folder(), &|_| false);
    logs.retain_mut(|other| {
        if other.start_of_id().is_some_and(|start| id.starts_with(start)) {
            other.id = finder.session_id_in(other);
        }
        other.id == log.id
    });
    logs
}
