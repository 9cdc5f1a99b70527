//! `doctor`.

use indicatif::DecimalBytes;

use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, PLAIN, Screen, Show, Table, dim, plain, span, text};
use crate::api::{LinkRule, LogReport};
use crate::cli::doctor::{Health, ProcessCounts, Report, RootReport};

impl Show for Report {
    fn show(&self, screen: &mut Screen) {
        screen.line([span(format!("subwatch {}", self.version), BOLD)]);

        screen.heading("Roots");
        let (missing, there): (Vec<_>, Vec<_>) =
            self.roots.iter().partition(|root| matches!(root.state, Health::Missing));
        for root in there {
            show_location(screen, Some(&root.path), root.state, &contents(root), "");
        }
        if !missing.is_empty() {
            screen.paragraph("  ", "These do not exist, and are read once they do:", DIM);
            missing.iter().for_each(|root| screen.name("    ", &root.path, DIM));
        }
        if self.roots.iter().all(|root| root.logs == 0) {
            screen.paragraph("  ", "No logs yet. If they are elsewhere, pass --root DIR.", PLAIN);
        }
        screen.heading("Live evidence");
        if let Some(live) = &self.live {
            let records = processes(&live.process_records);
            screen.paragraph("  ", &format!("Claude Code's process records: {records}"), PLAIN);
            let locks = match cfg!(target_os = "linux") {
                true => processes(&live.thread_locks),
                false => "cannot be seen on this system".into(),
            };
            screen.paragraph("  ", &format!("Codex's thread locks: {locks}"), PLAIN);
        } else {
            screen.paragraph("  ", "turned off by --no-live or --root", DIM);
        }
        screen.heading("Store");
        let store = self.store.location.as_deref();
        show_location(screen, store, self.store.state, "opens", "is made at the first write");
        screen.heading("Cache");
        let cache = self.cache.location.as_deref();
        show_location(screen, cache, self.cache.state, "holds the compiled component", "");

        screen.heading("What the component imports; only the roots, read-only, stand behind these");
        // The others are its own types, which hold no function.
        for import in self.imports.iter().filter(|name| name.starts_with("wasi:")) {
            screen.paragraph("  ", import, PLAIN);
        }

        screen.gap();
        for problem in &self.problems {
            screen.name("", problem, BAD);
        }
        if self.problems.is_empty() {
            screen.line([span("No problems.", GOOD)]);
        }
        screen.notes(&self.notes, None);
    }
}

/// A path is never cut: it is what the reader came for.
fn show_location(
    screen: &mut Screen,
    location: Option<&str>,
    state: Health,
    if_ok: &str,
    if_missing: &str,
) {
    let (words, style) = match state {
        Health::Ok => (if_ok, GOOD),
        Health::Missing => (if_missing, DIM),
        Health::Failing => ("cannot be used; see below", BAD),
    };
    screen.paragraph("  ", location.unwrap_or("none"), PLAIN);
    screen.paragraph("    ", words, style);
}

fn processes(counts: &ProcessCounts) -> String {
    let all = [
        (counts.running, "running"),
        (counts.stopped, "stopped"),
        (counts.gone, "gone"),
        (counts.unknown, "out of sight, as in a container"),
    ];
    let seen = all.iter().filter(|(count, _)| *count > 0);
    let seen: Vec<_> = seen.map(|(count, words)| format!("{count} {words}")).collect();
    if seen.is_empty() { "none".into() } else { seen.join(", ") }
}

fn contents(root: &RootReport) -> String {
    let logs = text::counted(root.logs, "log");
    let Some(last_written) = root.last_written else { return logs };
    format!("{logs}, {}, last written {}", DecimalBytes(root.bytes), text::minute(last_written))
}

impl Show for LogReport {
    fn show(&self, screen: &mut Screen) {
        screen.name("", &self.path, BOLD);
        let client = self.client.as_deref().unwrap_or("unknown, since it has no record yet");
        screen.line([dim("client   "), plain(client)]);
        screen.line([dim("session  "), plain(&self.session_id)]);
        screen.line([dim("lines    "), plain(text::count(self.lines))]);

        screen.gap();
        let rows = self.record_types.iter().map(|count| {
            let mark = span(if count.known { "" } else { "unknown" }, DOUBTFUL);
            [plain(text::count(count.lines)), mark, plain(&count.name)]
        });
        screen.table(Table::new([">lines", "", "record type"], rows), "No records.");

        screen.gap();
        let rows = self.agents.iter().map(|agent| {
            let rule = match agent.linked_by {
                _ if agent.path.is_none() => "its launch; it has no log yet",
                Some(rule) => link_in_words(rule),
                None => "",
            };
            [plain(&agent.agent_id), plain(agent.parent.as_deref().unwrap_or_default()), dim(rule)]
        });
        screen.table(Table::new(["agent", "parent", "linked by"], rows), "");

        let mut notes = self.notes.clone();
        if self.record_types.iter().any(|count| !count.known) {
            let advice = "Unknown records are passed over. If an answer looks wrong, report them.";
            notes.push(advice.into());
        }
        screen.notes(&notes, None);
    }
}

fn link_in_words(rule: LinkRule) -> &'static str {
    match rule {
        LinkRule::Sidecar => "the file beside its log",
        LinkRule::OwnLines => "its own lines",
        LinkRule::LaunchResult => "its id in the parent's log",
        LinkRule::Wording => "a launch with the same words (a guess)",
        LinkRule::Helper => "nothing: it is a helper of the client",
        LinkRule::Place => "only the place of its log",
    }
}
