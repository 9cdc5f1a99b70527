//! Replies as a person reads them. Log text reaches the screen only through [`Span`] and
//! [`Screen::paragraph`], which disarm it.

mod agents;
mod board;
mod context;
mod doctor;
mod inspect;
mod reading;
mod store;
mod supervise;
mod table;
mod tail;
pub mod text;
mod wait;

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

pub use self::board::BoardLine;
use self::table::Table;
pub use self::wait::WaitEnd;
use super::marks::Marks;
use crate::api::{CallStatus, ChosenBy, State};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const BAD: Style = AnsiColor::Red.on_default();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
const GOOD: Style = AnsiColor::Green.on_default();
const ACCENT: Style = AnsiColor::Cyan.on_default();

pub trait Show {
    fn show(&self, screen: &mut Screen);
}

/// Harmless text in one style.
#[derive(Clone)]
pub struct Span {
    text: String,
    style: Style,
}

fn span(text: impl ToString, style: Style) -> Span {
    Span { text: text::harmless_line(&text.to_string()), style }
}

fn plain(text: impl ToString) -> Span {
    span(text, PLAIN)
}

fn dim(text: impl ToString) -> Span {
    span(text, DIM)
}

fn optional(value: Option<impl ToString>) -> Span {
    match value {
        Some(value) => plain(value),
        None => plain(""),
    }
}

pub struct Screen {
    out: String,
    /// The terminal's width. Output to a pipe is never cut.
    width: usize,
    marks: Marks,
}

impl Screen {
    pub fn of(reply: &impl Show, marks: &Marks) -> String {
        let width = match terminal_size::terminal_size_of(std::io::stdout()) {
            Some((terminal_size::Width(columns), _)) => columns.into(),
            None => usize::MAX,
        };
        let mut screen = Self { out: String::new(), width, marks: marks.clone() };
        reply.show(&mut screen);
        screen.out
    }

    /// One line, cut to the terminal's width.
    fn line(&mut self, spans: impl IntoIterator<Item = Span>) {
        let mut room = self.width;
        for Span { text, style } in spans.into_iter().filter(|span| !span.text.is_empty()) {
            let shown = text::fit(&text, room);
            room = room.saturating_sub(text::width(&shown));
            _ = write!(self.out, "{style}{shown}{style:#}");
        }
        self.out.push('\n');
    }

    /// Whole text, with its own lines.
    fn paragraph(&mut self, indent: &str, text: &str, style: Style) {
        for line in text::harmless(text).lines() {
            let indent = if line.is_empty() { "" } else { indent };
            _ = writeln!(self.out, "{indent}{style}{line}{style:#}");
        }
    }

    /// All of a name or a path, on one line.
    fn name(&mut self, indent: &str, name: &str, style: Style) {
        self.paragraph(indent, &text::harmless_line(name), style);
    }

    /// A sentence or two, broken between words to the terminal's width.
    fn wrapped(&mut self, indent: &str, text: &str) {
        self.folded(indent, &text.split_whitespace().collect::<Vec<_>>().join(" "), PLAIN);
    }

    /// One line with all of its text, which goes on below where the terminal ends.
    fn folded(&mut self, indent: &str, line: &str, style: Style) {
        let room = self.width.saturating_sub(text::width(indent));
        for part in text::fold(&text::harmless(line), room) {
            let indent = if part.is_empty() { "" } else { indent };
            _ = writeln!(self.out, "{indent}{style}{part}{style:#}");
        }
    }

    fn gap(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn heading(&mut self, title: &str) {
        self.gap();
        self.line([span(title, BOLD)]);
    }

    /// The table, or `if_empty`.
    fn table(&mut self, table: Table, if_empty: &str) {
        if table.is_empty() {
            self.line([dim(if_empty)]);
            return;
        }
        for line in table.lines(self.width) {
            self.line(line);
        }
    }

    /// The reply's caveats, and how to get more.
    fn notes(&mut self, notes: &[String], next_offset: Option<u32>) {
        if !notes.is_empty() || next_offset.is_some() {
            self.gap();
        }
        for note in notes {
            self.folded("", &self.marks.apply(note).replace('\n', " "), DIM);
        }
        if let Some(offset) = next_offset {
            self.paragraph("", &format!("There is more: --offset {offset}"), DIM);
        }
    }

    /// Names the session only if the command has named none.
    fn chosen_session(&mut self, id: Option<&str>, chosen_by: Option<ChosenBy>) {
        if let Some(id) = id {
            self.session(id, chosen_by);
            self.gap();
        }
    }

    /// Names the session, and the rule that chose it.
    fn session(&mut self, id: &str, chosen_by: Option<ChosenBy>) {
        let why = match chosen_by {
            Some(ChosenBy::MostRecent) => "  (the most recently written)",
            Some(ChosenBy::Project) => "  (this project's latest)",
            Some(ChosenBy::ToolCall | ChosenBy::Environment) => "  (your own)",
            None => "",
        };
        self.line([span("Session ", BOLD), span(id, BOLD), dim(why)]);
    }
}

/// A recorded call may have a status of any name.
fn status_style(status: &str) -> Style {
    match CallStatus::named(status) {
        Some(CallStatus::Ok) => GOOD,
        Some(CallStatus::Error) => BAD,
        _ => DOUBTFUL,
    }
}

fn state_style(state: State) -> Style {
    match state {
        State::Finished => GOOD,
        State::Failed | State::Looping | State::Stalled => BAD,
        State::Working => ACCENT,
        State::Waiting | State::Interrupted => DOUBTFUL,
    }
}
