//! Every log in the roots, by its name alone.

use crate::client::LogRef;
use crate::prelude::*;

pub struct Catalog {
    pub logs: Vec<LogRef>,
    by_id: Map<String, Vec<usize>>,
}

impl Catalog {
    pub fn new(logs: Vec<LogRef>) -> Self {
        let mut by_id = Map::<String, Vec<usize>>::default();
        for (index, log) in logs.iter().enumerate() {
            if let Some(id) = &log.id {
                by_id.entry_ref(id).or_default().push(index);
            }
        }
        Self { logs, by_id }
    }

    /// The logs whose name holds this id.
    pub fn named(&self, id: &str) -> Vec<LogRef> {
        let indexes = self.by_id.get(id).into_iter().flatten();
        indexes.map(|index| self.logs[*index].clone()).collect()
    }

    /// The logs whose name holds only the start of an id, and agrees with `text` that far.
    pub fn perhaps_named(&self, text: &str) -> impl Iterator<Item = &LogRef> {
        let agrees = move |start: &str| text.starts_with(start) || start.starts_with(text);
        self.logs.iter().filter(move |log| log.start_of_id().is_some_and(agrees))
    }

    /// The ids that names and folders give, some of them more than once.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let of_folders = self.logs.iter().filter_map(|log| log.session.as_ref());
        self.by_id.keys().chain(of_folders.map(|(id, _)| id)).map(String::as_str)
    }

    /// The logs whose names are no client's, and so give no id.
    pub fn unnamed(&self) -> impl Iterator<Item = &LogRef> {
        self.logs.iter().filter(|log| log.named_by.is_none())
    }
}
