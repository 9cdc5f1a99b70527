//! A root that is a database looks like a folder of logs. Nothing else of the file can be reached,
//! for it has tables of access tokens too.
//!
//! ```text
//! opencode.db/<session>                       the log of a session or a subagent
//! opencode.db/children/<session>/<session>    the names of a session's subagents
//! ```

use core::cell::RefCell;

use super::tables;
use crate::path;
use crate::prelude::*;
use crate::source::sqlite::{Database, Snapshot};
use crate::source::{File, FileKind, Files, Stat};

const CHILDREN: &str = "children";
const ENDINGS: [&str; 3] = [".db", ".sqlite", ".sqlite3"];

pub fn is_session_id(name: &str) -> bool {
    let rest = name.strip_prefix("ses_").unwrap_or_default();
    (1..=64).contains(&rest.len()) && rest.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// By its name alone. A folder may have such a name too.
pub fn may_be_one(path: &str) -> bool {
    ENDINGS.iter().any(|ending| path.ends_with(ending))
}

pub(super) fn folder_of_children(database: &str, session: &str) -> String {
    format!("{database}/{CHILDREN}/{session}")
}

/// The database in the path of a session, in either of its two forms.
pub(super) fn that_holds(path: &str) -> Option<&str> {
    let folder = path::split(path).0;
    let (outer_folder, name) = path::split(path::split(folder).0);
    Some(if name == CHILDREN { outer_folder } else { folder }).filter(|it| may_be_one(it))
}

/// What outlives a query, by the path of each database.
#[derive(Default)]
pub struct Databases(RefCell<Map<String, Database>>);

/// The files of one query. It sees a session that is being written as it was at the first look, so
/// that the places which it has found in the session's log stay true.
pub struct WithDatabases<'a> {
    files: &'a dyn Files,
    databases: &'a Databases,
    /// The roots that are databases.
    paths: Vec<&'a str>,
    session_stats: RefCell<Map<String, Stat>>,
    last_opened: RefCell<Option<OpenedSession>>,
}

struct OpenedSession {
    path: String,
    log: Rc<dyn File>,
}

/// What a path within a database names.
enum Within<'p> {
    Whole,
    Session(&'p str),
    ChildrenOf(&'p str),
    Nothing,
}

impl<'a> WithDatabases<'a> {
    pub fn new(files: &'a dyn Files, databases: &'a Databases) -> Self {
        let is_file = |root: &str| files.stat(root).is_ok_and(|stat| stat.kind == FileKind::File);
        let mut paths = files.roots();
        paths.retain(|root| may_be_one(root) && is_file(root));
        Self {
            files,
            databases,
            paths,
            session_stats: RefCell::default(),
            last_opened: None.into(),
        }
    }

    fn locate<'p>(&self, path: &'p str) -> Option<(&'a str, Within<'p>)> {
        self.paths.iter().find_map(|database| {
            let within = match path.strip_prefix(database)? {
                "-wal" => Within::Nothing,
                _ => match path::within(path, database)?.split('/').collect::<Vec<_>>()[..] {
                    [""] => Within::Whole,
                    [session] => Within::Session(session),
                    [CHILDREN, session] => Within::ChildrenOf(session),
                    _ => Within::Nothing,
                },
            };
            Some((*database, within))
        })
    }

    fn read<T>(&self, path: &str, work: impl FnMut(&mut Snapshot) -> Result<T>) -> Result<T> {
        let mut databases = self.databases.0.borrow_mut();
        databases.entry_ref(path).or_default().read(self.files, path, work)
    }

    fn stat_session(&self, path: &str, database: &str, id: &str) -> Result<Stat> {
        if let Some(stat) = self.session_stats.borrow().get(path) {
            return Ok(*stat);
        }
        let stat = self.read(database, |it| tables::stat(it, database, id))?;
        let stat = stat.ok_or_else(|| missing(path))?;
        self.session_stats.borrow_mut().insert(path.to_owned(), stat);
        Ok(stat)
    }

    fn open_session(&self, path: &str, database: &str, id: &str) -> Result<Rc<dyn File>> {
        if let Some(opened) = &*self.last_opened.borrow()
            && opened.path == path
        {
            return Ok(opened.log.clone());
        }
        let text = self.read(database, |it| tables::log(it, database, id))?;
        let log: Rc<dyn File> = Rc::new(text.ok_or_else(|| missing(path))?);
        self.last_opened.replace(Some(OpenedSession { path: path.to_owned(), log: log.clone() }));
        Ok(log)
    }
}

impl Files for WithDatabases<'_> {
    fn roots(&self) -> Vec<&str> {
        let mut roots = self.files.roots();
        roots.retain(|root| !matches!(self.locate(root), Some((_, Within::Nothing))));
        roots
    }

    fn stat(&self, path: &str) -> Result<Stat> {
        match self.locate(path) {
            None => self.files.stat(path),
            Some((_, Within::Whole)) => {
                Ok(Stat { kind: FileKind::Folder, ..self.files.stat(path)? })
            }
            Some((database, Within::Session(id))) => self.stat_session(path, database, id),
            Some(_) => Err(missing(path)),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, FileKind)>> {
        let ids = match self.locate(folder) {
            None => return self.files.list(folder),
            Some((database, Within::Whole)) => {
                self.read(database, |it| tables::ids(it, database))?
            }
            Some((database, Within::ChildrenOf(id))) => {
                self.read(database, |it| tables::children(it, database, id))?
            }
            Some(_) => return Err(missing(folder)),
        };
        Ok(ids.into_iter().filter(|id| is_session_id(id)).map(|id| (id, FileKind::Made)).collect())
    }

    fn open(&self, path: &str) -> Result<Rc<dyn File>> {
        match self.locate(path) {
            None => self.files.open(path),
            Some((database, Within::Session(id))) => self.open_session(path, database, id),
            Some(_) => Err(missing(path)),
        }
    }

    fn was_told_to_stop(&self) -> bool {
        self.files.was_told_to_stop()
    }

    fn first_fault(&self) -> Option<Error> {
        self.files.first_fault()
    }
}

fn missing(path: &str) -> Error {
    Error::NotFound(format!("{path} is no session in that database. Name one by its id."))
}
