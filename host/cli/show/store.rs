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
        let mut headline = vec![dim(text::second(&self.created_at))];
        if let Some(subject) = &self.subject {
            headline.push(span(format!("  {subject}"), BOLD));
        }
        for tag in &self.tags {
            headline.push(span(format!("  #{tag}"), ACCENT));
        }
        screen.line(headline);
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
        let mut notes = self.notes.clone();
        if let Some(cursor) = &self.next_cursor {
            notes.push(format!("There is more: --cursor {cursor}"));
        }
        screen.notes(&notes, None);
    }
}

impl Show for Imported {
    fn show(&self, screen: &mut Screen) {
        let mut sentence = format!("Imported {}", text::counted(self.imported as u64, "session"));
        if self.already_stored > 0 {
            let already_stored = text::count(self.already_stored as u64);
            sentence += &format!("; the store already had {already_stored}");
        }
        screen.line([plain(sentence + ".")]);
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
