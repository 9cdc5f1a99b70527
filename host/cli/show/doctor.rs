//! `doctor`.

use indicatif::DecimalBytes;

use super::{BAD, BOLD, DIM, GOOD, PLAIN, Screen, Show, span, text};
use crate::cli::doctor::{Report, RootState};

impl Show for Report {
    fn show(&self, screen: &mut Screen) {
        screen.line([span(format!("subwatch {}", self.version), BOLD)]);

        screen.heading("Roots");
        for root in &self.roots {
            place(
                screen,
                Some(&root.path),
                root.state,
                &contents(root),
                "does not exist; it is read once it does",
            );
        }
        if self.roots.iter().all(|root| root.logs == 0) {
            screen.paragraph("  ", "No logs yet. If they are elsewhere, pass --root DIR.", PLAIN);
        }
        screen.heading("Store");
        place(
            screen,
            self.store.location.as_deref(),
            self.store.state,
            "opens",
            "is made at the first write",
        );
        screen.heading("Cache");
        place(
            screen,
            self.cache.location.as_deref(),
            self.cache.state,
            "holds the compiled component",
            "",
        );

        screen.heading("What the component imports; only the roots, read-only, stand behind these");
        // The others are its own types, which hold no function.
        for import in self.imports.iter().filter(|name| name.starts_with("wasi:")) {
            screen.paragraph("  ", import, PLAIN);
        }

        screen.gap();
        self.problems.iter().for_each(|problem| screen.paragraph("", problem, BAD));
        if self.problems.is_empty() {
            screen.line([span("No problems.", GOOD)]);
        }
        screen.notes(&self.notes, None);
    }
}

/// A path is never cut: it is what the reader came for.
fn place(screen: &mut Screen, location: Option<&str>, state: &str, if_ok: &str, if_missing: &str) {
    let (words, style) = match state {
        "ok" => (if_ok, GOOD),
        "missing" => (if_missing, DIM),
        _ => ("cannot be used; see below", BAD),
    };
    screen.paragraph("  ", location.unwrap_or("none"), PLAIN);
    screen.paragraph("    ", words, style);
}

fn contents(root: &RootState) -> String {
    let logs = text::counted(root.logs, "log");
    root.last_written.map_or(logs.clone(), |time| {
        format!("{logs}, {}, last written {}", DecimalBytes(root.bytes), text::minute(time))
    })
}
