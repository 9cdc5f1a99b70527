//! Every log in the roots, by its name alone.

use crate::client::LogRef;
use crate::prelude::*;

/// Each of many forks asks it for a parent, so no lookup goes through all logs.
#[derive(Default)]
pub struct Catalog {
    pub logs: Vec<LogRef>,
    /// The rest holds indexes into the logs.
    by_id: Map<String, Vec<usize>>,
    by_start_of_id: Map<String, Vec<usize>>,
    first_in_folder_of_session: Map<String, usize>,
    unnamed: Vec<usize>,
}

impl Catalog {
    pub fn new(logs: Vec<LogRef>) -> Self {
        let mut catalog = Self::default();
        for (index, log) in logs.iter().enumerate() {
            if let Some(id) = &log.id {
                catalog.by_id.entry_ref(id).or_default().push(index);
            }
            if let Some(start) = log.start_of_id() {
                catalog.by_start_of_id.entry_ref(start).or_default().push(index);
            }
            if let Some((session, _)) = &log.session {
                catalog.first_in_folder_of_session.entry_ref(session).or_insert(index);
            }
            if log.named_by.is_none() {
                catalog.unnamed.push(index);
            }
        }
        Self { logs, ..catalog }
    }

    /// The logs whose name holds this id.
    pub fn named(&self, id: &str) -> Vec<LogRef> {
        self.at(self.by_id.get(id)).cloned().collect()
    }

    /// The logs whose name holds only the start of an id, which is also the start of `id`.
    pub fn perhaps_named<'c>(&'c self, id: &'c str) -> impl Iterator<Item = &'c LogRef> {
        let starts = (1..=id.len()).filter_map(|length| id.get(..length));
        starts.flat_map(|start| self.at(self.by_start_of_id.get(start)))
    }

    /// The logs whose name holds only the start of an id, and agrees with `prefix` that far.
    pub fn perhaps_starting_with(&self, prefix: &str) -> impl Iterator<Item = &LogRef> {
        let agrees = move |start: &str| prefix.starts_with(start) || start.starts_with(prefix);
        self.logs.iter().filter(move |log| log.start_of_id().is_some_and(agrees))
    }

    /// One of the logs in the folder that is named after this session.
    pub fn in_folder_of(&self, session: &str) -> Option<&LogRef> {
        Some(&self.logs[*self.first_in_folder_of_session.get(session)?])
    }

    /// The ids that names and folders give, some of them more than once.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.by_id.keys().chain(self.first_in_folder_of_session.keys()).map(String::as_str)
    }

    /// The logs whose names are no client's, and so give no id.
    pub fn unnamed(&self) -> impl Iterator<Item = &LogRef> {
        self.at(Some(&self.unnamed))
    }

    fn at<'c>(&'c self, indexes: Option<&'c Vec<usize>>) -> impl Iterator<Item = &'c LogRef> {
        indexes.into_iter().flatten().map(|index| &self.logs[*index])
    }
}
