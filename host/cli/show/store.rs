//! `record`, `journal`, `import` and `token list`.

use super::{ACCENT, BOLD, DOUBTFUL, PLAIN, Screen, Show, Table, dim, plain, span, text};
use crate::cli::store::TokenList;
use crate::store::import::Imported;
use crate::store::journal::{EntryReply, ListReply, WriteReply};
use crate::tools::store::RecordReply;

/// Only the id, for scripts.
impl Show for RecordReply {
    fn show(&self, screen: &mut Screen) {
        screen.paragraph("", &self.result, PLAIN);
    }
}

impl Show for EntryReply {
    fn show(&self, screen: &mut Screen) {
        let subject = self.subject.iter().map(|subject| span(format!("  {subject}"), BOLD));
        let tags = self.tags.iter().map(|tag| span(format!("  #{tag}"), ACCENT));
        screen.line([dim(text::second(&self.created_at))].into_iter().chain(subject).chain(tags));
        screen.paragraph("  ", &self.body, PLAIN);
    }
}

impl Show for WriteReply {
    fn show(&self, screen: &mut Screen) {
        if !self.created {
            screen.line([span("Not written: that subject already has this entry.", DOUBTFUL)]);
        }
        self.entry.show(screen);
    }
}

impl Show for ListReply {
    fn show(&self, screen: &mut Screen) {
        if self.entries.is_empty() {
            screen.line([dim("No entries.")]);
        }
        for entry in &self.entries {
            screen.gap();
            entry.show(screen);
        }
        let more =
            self.next_cursor.iter().map(|cursor| format!("There is more: --cursor {cursor}"));
        screen.notes(&self.notes.iter().cloned().chain(more).collect::<Vec<_>>(), None);
    }
}

impl Show for Imported {
    fn show(&self, screen: &mut Screen) {
        let known = match self.already_stored {
            0 => String::new(),
            known => format!("; the store already had {}", text::count(known as u64)),
        };
        screen.line([plain(format!(
            "Imported {}{known}.",
            text::counted(self.imported as u64, "session")
        ))]);
    }
}

impl Show for TokenList {
    fn show(&self, screen: &mut Screen) {
        let rows =
            self.users.iter().map(|user| [dim(text::second(&user.created_at)), plain(&user.name)]);
        screen.table(
            Table::new(["added", "user"], rows),
            "No tokens. Make one with `subwatch token add NAME`.",
        );
    }
}
