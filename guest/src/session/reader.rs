//! One query's access to the logs: what is cached of them, and notes on what could not be read.

use super::SessionCaches;
use super::catalog::Catalog;
use super::folders::{Folders, Listing, Walk};
use crate::api::Recent;
use crate::client::{self, Client, FilePath, Finder, LogRef, Surroundings, database, is_uuid};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::log::{self, Reading};
use crate::notes::Notes;
use crate::path;
use crate::prelude::*;
use crate::shard::Shard;
use crate::source::Files;
use crate::time::Time;
use crate::transcript::{Detail, Identity, Transcript, Want};

/// For the transcripts of sessions, which are polled. It is half of an instance's usual limit, so a
/// session that does not fit could hardly be read at all.
const BUDGET: usize = 512 << 20;

/// For a query that passes through many logs, and will need few of them again.
const BUDGET_IN_PASSING: usize = 32 << 20;

/// What the first lines of a log say.
pub struct Head {
    /// `None` while the log has no record.
    pub client: Option<&'static dyn Client>,
    pub identity: Identity,
    pub first_time: Option<Time>,
}

pub struct Reader<'a> {
    pub files: &'a dyn Files,
    pub notes: Notes,
    /// It makes every excerpt of the query, and of the transcripts that are read for it.
    pub quoter: Quoter,
    /// The session of the agent that asks, where that is known without a search.
    pub callers_session: Option<String>,
    pub recent: Option<Recent>,
    /// The folders that hold a folder of each session, where shards have found them all.
    pub parents_of_sessions: Option<Map<String, Vec<String>>>,
    /// The typed exports of the tail queries are not told the time.
    pub(super) now: Option<Time>,
    pub(super) caches: &'a mut SessionCaches,
    folders: Folders<'a>,
    /// It is made when first needed: most queries about one session can do without.
    catalog: Option<Rc<Catalog>>,
    unnamed_by_session: Option<Map<String, Vec<LogRef>>>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a dyn Files, caches: &'a mut SessionCaches, now: Option<Time>) -> Self {
        caches.transcripts.begin_query(BUDGET);
        let folders = Folders::new(files);
        Self {
            files,
            notes: Notes::default(),
            quoter: Quoter::Masking,
            callers_session: None,
            recent: None,
            parents_of_sessions: None,
            now,
            caches,
            folders,
            catalog: None,
            unnamed_by_session: None,
        }
    }

    pub fn now(&self) -> Time {
        self.now.unwrap_or_default()
    }

    /// Says that the query passes through many logs, and need not keep them.
    pub fn keep_little(&mut self) {
        self.caches.transcripts.begin_query(BUDGET_IN_PASSING);
    }

    pub fn forget(&mut self, path: &str) {
        self.caches.transcripts.forget(path);
    }

    /// Calls `visit` with what the shard holds of each folder in the roots.
    pub fn walk(
        &mut self,
        shard: Shard,
        visit: &mut dyn FnMut(&mut Self, Listing) -> Result<()>,
    ) -> Result<()> {
        let mut walk = Walk::new(self.roots(), shard);
        while let Some(listing) = walk.next_listing(self.files, &mut self.notes) {
            visit(self, listing)?;
        }
        Ok(())
    }

    /// For a long query, which would otherwise try each of its logs in vain.
    pub fn ensure_not_stopped(&self) -> Result<()> {
        if self.files.was_told_to_stop() {
            return Err(Error::Other("the host has stopped the query. Ask again.".into()));
        }
        Ok(())
    }

    /// A read that the host has refused says nothing about the file.
    pub fn note_unreadable(&mut self, path: &str, error: &Error) {
        if !self.files.was_told_to_stop() {
            self.notes.unreadable(path, error);
        }
    }

    /// A look for a log takes any error to mean that there is none, and notes nothing by itself.
    pub fn note_any_fault(&mut self) {
        if let Some(fault) = self.files.first_fault().filter(|_| !self.notes.leave_out_work()) {
            self.notes.unreadable("", &fault);
        }
    }

    /// Notes the symlinks and the unreadable names that making the catalog has met.
    pub fn note_what_catalog_lacks(&mut self) {
        self.folders.note_what_was_passed_over(&mut self.notes);
    }

    pub(super) fn has_walked(&self) -> bool {
        self.catalog.is_some()
    }

    pub fn catalog(&mut self) -> Rc<Catalog> {
        if let Some(catalog) = &self.catalog {
            return catalog.clone();
        }
        let mut logs = Vec::new();
        for root in self.roots() {
            logs.extend(self.logs_under(&root, &|_| true));
        }
        self.catalog.insert(Rc::new(Catalog::new(logs))).clone()
    }

    /// The logs whose names give this id, or give its start while their lines give the rest.
    pub fn logs_with_id(&mut self, id: &str) -> Vec<LogRef> {
        // A database is asked for the one session, so that its size does not matter.
        let databases = self.files.roots().into_iter().filter(|root| database::may_be_one(root));
        let mut logs: Vec<_> = databases.map(|root| LogRef::at(&path::join(root, id))).collect();
        logs.retain(|log| log.id.as_deref() == Some(id) && self.files.stat(&log.path).is_ok());
        if !logs.is_empty() {
            return logs;
        }
        let catalog = self.catalog();
        logs = catalog.named(id);
        if logs.is_empty() {
            for log in catalog.perhaps_named(id) {
                if self.session_id_in(log).as_deref() == Some(id) {
                    logs.push(LogRef { id: Some(id.to_owned()), ..log.clone() });
                }
            }
        }
        logs
    }

    /// The logs whose names give no id, and whose first lines give this one.
    pub(super) fn unnamed_logs_of(&mut self, session: &str) -> Vec<LogRef> {
        if self.unnamed_by_session.is_none() {
            let mut by_session = Map::<String, Vec<LogRef>>::default();
            for log in self.catalog().unnamed() {
                if let Some(session) = self.session_id_in(log) {
                    by_session.entry(session).or_default().push(log.clone());
                }
            }
            self.unnamed_by_session = Some(by_session);
        }
        let logs = self.unnamed_by_session.as_ref().and_then(|all| all.get(session));
        logs.cloned().unwrap_or_default()
    }

    pub fn surroundings(&mut self, path: &str, named_by: Option<&dyn Client>) -> Surroundings {
        named_by.and_then(|it| it.surroundings(FilePath::new(path), self)).unwrap_or_default()
    }

    /// The log's transcript. Damaged lines cost a note.
    pub fn read(&mut self, path: &str, detail: Detail) -> Result<Reading<Transcript>> {
        let surroundings = self.surroundings(path, client::that_names(path));
        let want = Want { detail, quoter: self.quoter, surroundings };
        let mut reading = self.caches.transcripts.read(self.files, path, &want, self.now)?;
        if !reading.stamp.stat.has_believable_time(self.now) {
            reading.modified = reading.digest.last_time().unwrap_or(reading.modified);
        }
        if let Some(damaged) = reading.digest.damaged
            && detail > Detail::Identity
        {
            self.notes.damaged(path, damaged.count, damaged.first);
        }
        Ok(reading)
    }

    /// As [`read`](Self::read), but a log that cannot be read costs a note too.
    pub fn read_or_note(&mut self, path: &str, detail: Detail) -> Option<Reading<Transcript>> {
        self.read(path, detail).inspect_err(|error| self.note_unreadable(path, error)).ok()
    }

    /// As [`read_or_note`](Self::read_or_note), for a file that only might matter to the query. One
    /// that is missing, or is no log, does not.
    pub fn read_if_log(&mut self, path: &str, detail: Detail) -> Option<Reading<Transcript>> {
        let reading = self.read(path, detail);
        self.if_log(path, reading)
    }

    /// A walk may ask this of every log, so the head is kept and not the transcript.
    pub fn head(&mut self, path: &str) -> Result<Rc<Head>> {
        let stat = self.files.stat(path)?;
        if let Some(head) = self.caches.heads.get(path, stat) {
            return Ok(head);
        }
        let had_transcript = self.caches.transcripts.holds(path);
        let Reading { digest, client, stamp, .. } = self.read(path, Detail::Identity)?;
        let first_time = digest.threads[0].first_time;
        let head = Rc::new(Head { client, identity: digest.identity.clone(), first_time });
        // What lies around a log can change while the log does not.
        if stamp.stat.is_settled(self.now) && digest.surroundings == Surroundings::default() {
            self.caches.heads.keep(path, stamp.stat, head.clone());
            if !had_transcript {
                self.forget(path);
            }
        }
        Ok(head)
    }

    /// As [`read_if_log`](Self::read_if_log), for the head.
    pub fn head_if_log(&mut self, path: &str) -> Option<Rc<Head>> {
        let head = self.head(path);
        self.if_log(path, head)
    }

    fn if_log<T>(&mut self, path: &str, outcome: Result<T>) -> Option<T> {
        match outcome {
            Ok(found) => Some(found),
            Err(Error::NotFound(_) | Error::NotALog(_)) => None,
            Err(error) => {
                self.note_unreadable(path, &error);
                None
            }
        }
    }

    /// For a message on what was not found.
    pub fn roots_in_words(&self) -> String {
        match self.files.roots().as_slice() {
            [] => "no log folder exists yet".into(),
            roots => format!("looked in {}", roots.join(", ")),
        }
    }

    /// `None` for a file that is missing, or that cannot be read and costs a note.
    fn small_file(&mut self, path: &str, is_json: bool) -> Option<Rc<[u8]>> {
        match self.read_small_file(path, is_json) {
            Ok(text) => Some(text),
            Err(Error::NotFound(_) | Error::OutsideRoots(_)) => None,
            Err(error) => {
                self.note_unreadable(path, &error);
                None
            }
        }
    }

    fn read_small_file(&mut self, path: &str, is_json: bool) -> Result<Rc<[u8]>> {
        let stat = self.files.stat(path)?;
        if let Some(text) = self.caches.small_files.get(path, stat) {
            return Ok(text);
        }
        let text = Rc::<[u8]>::from(log::trimmed(&log::read_small_file(self.files, path, stat)?));
        // An empty file is one that is being written.
        if is_json && Json::parse(&text).is_err() && !text.is_empty() {
            return Err(Error::MalformedLine(format!("{path} is not JSON.")));
        }
        self.caches.small_files.keep(path, stat, text.clone());
        Ok(text)
    }
}

impl Finder for Reader<'_> {
    fn quoter(&self) -> Quoter {
        self.quoter
    }

    fn roots(&self) -> Vec<String> {
        self.folders.outermost_roots()
    }

    fn folders_in(&mut self, folder: &str) -> Rc<[String]> {
        self.folders.list(folder, &mut self.notes).folders.clone()
    }

    fn has_folder(&mut self, parent: &str, name: &str) -> bool {
        self.folders.has_folder(parent, name)
    }

    fn known_parents_of(&self, name: &str) -> Option<Vec<String>> {
        if !is_uuid(name) {
            return None;
        }
        if let Some(parents) = &self.parents_of_sessions {
            return Some(parents.get(name).cloned().unwrap_or_default());
        }
        let recent = self.recent.as_ref()?;
        recent.files.iter().find(|file| file.contains(name))?;
        let named = recent.folders.iter().map(|folder| path::split(folder));
        Some(named.filter(|(_, own)| *own == name).map(|(parent, _)| parent.to_owned()).collect())
    }

    fn logs_under(&mut self, top: &str, enter: &dyn Fn(&str) -> bool) -> Vec<LogRef> {
        self.folders.logs_under(top, enter, &mut self.notes)
    }

    fn session_id_in(&mut self, log: &LogRef) -> Option<String> {
        self.head_if_log(&log.path)?.identity.sessions.first().cloned()
    }

    fn parent_id_in(&mut self, log: &LogRef) -> Option<String> {
        self.head_if_log(&log.path)?.identity.parent.clone()
    }

    fn name_in(&mut self, log: &LogRef) -> Option<(String, Time)> {
        let head = self.head_if_log(&log.path)?;
        Some((head.identity.name.clone()?, head.first_time?))
    }

    fn modified(&mut self, path: &str) -> Option<Time> {
        let stat = self.files.stat(path).ok()?;
        Some(self.written(path, stat))
    }

    fn last_active(&mut self, path: &str) -> Option<Time> {
        let stat = self.files.stat(path).ok()?;
        self.last_time_in(path, stat).or_else(|| Some(self.written(path, stat)))
    }

    fn now(&self) -> Time {
        Reader::now(self)
    }

    fn json_lines(&mut self, path: &str, visit: &mut dyn FnMut(Json)) {
        match log::read_json_lines(self.files, path, visit) {
            Ok(()) | Err(Error::NotFound(_)) => {}
            Err(error) => self.note_unreadable(path, &error),
        }
    }

    fn json_file(&mut self, path: &str) -> Option<Rc<[u8]>> {
        self.small_file(path, true)
    }

    fn text_file(&mut self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.small_file(path, false)?).trim_end().to_owned())
    }
}
