//! Deciding, once for a file, which client wrote it.

use crate::client::{self, CLIENTS, Client, History, Record};
use crate::json::Json;
use crate::prelude::*;

/// The first line that some client recognises decides. That client then reads every line, also of
/// types that it has not met.
///
/// A file with a name of someone's own choosing may be several logs joined, so there another client
/// gets the lines that only it recognises.
#[derive(Clone, Copy)]
pub struct Recognition {
    pub client: Option<&'static dyn Client>,
    /// The client that gives its files such names.
    named_by: Option<&'static dyn Client>,
    has_foreign_objects: bool,
    history: History,
}

impl Recognition {
    pub fn for_path(path: &str) -> Self {
        let named_by = client::that_names(path);
        Self { client: None, named_by, has_foreign_objects: false, history: History::Unread }
    }

    /// Whether all that the start of a file has to tell is known: its client, and where any copied
    /// history ends. No line may be passed over before that.
    #[inline]
    pub fn is_settled(&self) -> bool {
        matches!(self.history, History::Own)
    }

    /// Whether what a line means depends on all lines before it.
    pub fn needs_every_line(&self) -> bool {
        matches!(self.history, History::Revised { .. })
    }

    #[inline]
    pub fn record<'a>(&mut self, line: Json<'a>) -> Option<Record<'a>> {
        if !line.is_object() {
            // A log that was saved as one array would otherwise pass for an empty one.
            self.has_foreign_objects |= line.items().next().is_some_and(Json::is_object);
            return None;
        }
        let kind = line.get("type").word();
        let client = match self.client {
            Some(own) if self.named_by.is_some() || own.recognizes(&kind, line, false) => own,
            Some(own) => self.recognize(&kind, line).unwrap_or(own),
            None => {
                self.client = self.recognize(&kind, line);
                self.has_foreign_objects |= self.client.is_none();
                self.client?
            }
        };
        if !self.is_settled() {
            self.history = client.history(self.history, &kind, line);
        }
        Some(Record::new(client, kind, line, self.history))
    }

    fn recognize(&self, kind: &str, line: Json) -> Option<&'static dyn Client> {
        CLIENTS.into_iter().find(|client| {
            let has_its_name = self.named_by.is_some_and(|named| named.name() == client.name());
            client.recognizes(kind, line, has_its_name)
        })
    }

    /// Refuses a file that was read to its end, and whose objects are no known client's.
    pub fn check(&self, path: &str) -> Result<()> {
        if self.client.is_some() || !self.has_foreign_objects {
            return Ok(());
        }
        Err(Error::NotALog(format!(
            "{path} holds JSON, but in no format that subwatch reads ({}). Name an agent's log.",
            Vec::from_iter(client::names()).join(", ")
        )))
    }
}
