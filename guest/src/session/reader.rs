//! One query's access to the logs: what is cached of them, and notes on what could not be read.

use core::cmp::Reverse;

use super::catalog::Catalog;
use super::folders::Folders;
use crate::api::Recent;
use crate::client::{self, FilePath, Finder, LogRef, database, is_uuid};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::log::{self, DigestCache, Reading};
use crate::notes::Notes;
use crate::path;
use crate::prelude::*;
use crate::source::{Files, Stat};
use crate::time::Time;
use crate::transcript::{Detail, Transcript, Want};

const TRANSCRIPT_BUDGET: usize = 128 << 20;
const MAX_SMALL_FILES: usize = 20_000;

/// What outlives a query.
pub struct SessionCaches {
    transcripts: DigestCache<Transcript>,
    small_files: Map<String, (Stat, Rc<[u8]>)>,
}

impl Default for SessionCaches {
    fn default() -> Self {
        Self { transcripts: DigestCache::new(TRANSCRIPT_BUDGET), small_files: Map::default() }
    }
}

pub struct Reader<'a> {
    pub files: &'a dyn Files,
    pub notes: Notes,
    /// It makes every excerpt of the query, and of the transcripts that are read for it.
    pub quoter: Quoter,
    /// The session of the agent that asks, where that is known without a search.
    pub callers_session: Option<String>,
    pub recent: Option<Recent>,
    /// The typed exports of the tail queries are not told the time.
    now: Option<Time>,
    caches: &'a mut SessionCaches,
    folders: Folders<'a>,
    /// It is made when first needed: most queries about one session can do without.
    catalog: Option<Rc<Catalog>>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a dyn Files, caches: &'a mut SessionCaches, now: Option<Time>) -> Self {
        caches.transcripts.begin_query();
        let folders = Folders::new(files);
        Self {
            files,
            notes: Notes::default(),
            quoter: Quoter::Masking,
            callers_session: None,
            recent: None,
            now,
            caches,
            folders,
            catalog: None,
        }
    }

    pub fn now(&self) -> Time {
        self.now.unwrap_or_default()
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

    /// The log's transcript. Damaged lines cost a note.
    pub fn read(&mut self, path: &str, detail: Detail) -> Result<Reading<Transcript>> {
        let client = client::that_names(path);
        let surroundings = client.and_then(|it| it.surroundings(FilePath::new(path), self));
        let want =
            Want { detail, quoter: self.quoter, surroundings: surroundings.unwrap_or_default() };
        let reading = self.caches.transcripts.read(self.files, path, &want, self.now)?;
        if let Some(damaged) = reading.digest.damaged
            && detail > Detail::Identity
        {
            self.notes.damaged(path, damaged.count, damaged.first);
        }
        Ok(reading)
    }

    /// As [`read`](Self::read), but a log that cannot be read costs a note too.
    pub fn read_or_note(&mut self, path: &str, detail: Detail) -> Option<Reading<Transcript>> {
        self.read(path, detail).inspect_err(|error| self.notes.unreadable(path, error)).ok()
    }

    /// As [`read_or_note`](Self::read_or_note), for a file that only might matter to the query. One
    /// that is missing, or is no log, does not.
    pub fn read_if_log(&mut self, path: &str, detail: Detail) -> Option<Reading<Transcript>> {
        match self.read(path, detail) {
            Ok(reading) => Some(reading),
            Err(Error::NotFound(_) | Error::NotALog(_)) => None,
            Err(error) => {
                self.notes.unreadable(path, &error);
                None
            }
        }
    }

    /// The logs that are not empty, the last written first.
    pub fn by_age<'l>(
        &mut self,
        logs: impl IntoIterator<Item = &'l LogRef>,
    ) -> Vec<(Stat, &'l LogRef)> {
        let mut written = Vec::new();
        for log in logs {
            match self.files.stat(&log.path) {
                Ok(stat) if stat.size > 0 => written.push((stat, log)),
                Ok(_) => {}
                Err(error) => self.notes.unreadable(&log.path, &error),
            }
        }
        written.sort_by_key(|(stat, _)| Reverse(stat.modified_nanos));
        written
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
                self.notes.unreadable(path, &error);
                None
            }
        }
    }

    fn read_small_file(&mut self, path: &str, is_json: bool) -> Result<Rc<[u8]>> {
        let stat = self.files.stat(path)?;
        if let Some((known, text)) = self.caches.small_files.get(path)
            && *known == stat
        {
            return Ok(text.clone());
        }
        let text = Rc::<[u8]>::from(log::trimmed(&log::read_small_file(self.files, path, stat)?));
        // An empty file is one that is being written.
        if is_json && Json::parse(&text).is_err() && !text.is_empty() {
            return Err(Error::MalformedLine(format!("{path} is not JSON.")));
        }
        if self.caches.small_files.len() >= MAX_SMALL_FILES {
            self.caches.small_files.clear();
        }
        self.caches.small_files.insert(path.to_owned(), (stat, text.clone()));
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
        let recent = self.recent.as_ref().filter(|_| is_uuid(name))?;
        recent.files.iter().find(|file| file.contains(name))?;
        let named = recent.folders.iter().map(|folder| path::split(folder));
        Some(named.filter(|(_, own)| *own == name).map(|(parent, _)| parent.to_owned()).collect())
    }

    fn logs_under(&mut self, top: &str, enter: &dyn Fn(&str) -> bool) -> Vec<LogRef> {
        self.folders.logs_under(top, enter, &mut self.notes)
    }

    fn session_id_in(&mut self, log: &LogRef) -> Option<String> {
        self.read_if_log(&log.path, Detail::Identity)?.digest.identity.sessions.first().cloned()
    }

    fn parent_id_in(&mut self, log: &LogRef) -> Option<String> {
        self.read_if_log(&log.path, Detail::Identity)?.digest.identity.parent.clone()
    }

    fn name_in(&mut self, log: &LogRef) -> Option<(String, Time)> {
        let head = self.read_if_log(&log.path, Detail::Identity)?.digest;
        Some((head.identity.name.clone()?, head.threads[0].first_time?))
    }

    fn modified(&mut self, path: &str) -> Option<Time> {
        self.files.stat(path).ok().map(|stat| stat.modified())
    }

    fn json_lines(&mut self, path: &str, visit: &mut dyn FnMut(Json)) {
        match log::read_json_lines(self.files, path, visit) {
            Ok(()) | Err(Error::NotFound(_)) => {}
            Err(error) => self.notes.unreadable(path, &error),
        }
    }

    fn json_file(&mut self, path: &str) -> Option<Rc<[u8]>> {
        self.small_file(path, true)
    }

    fn text_file(&mut self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.small_file(path, false)?).trim_end().to_owned())
    }
}
