//! `now`: a row for each session, with what needs a person on top.

use super::{BAD, BOLD, DIM, DOUBTFUL, PLAIN, Screen, Show, Span};
use super::{dim, plain, span, state_style, text};
use crate::api::{LiveReply, LiveSession, Reason, State};

/// The width that the board takes in a pipe, and the most that it takes on a terminal.
const MAX_WIDTH: usize = 120;

const GAP: &str = "  ";
const INDENT: &str = "    ";
const MAX_PROJECT_WIDTH: usize = 24;
const MIN_TITLE_WIDTH: usize = 16;

/// The board in one line, for a status bar.
pub struct BoardLine<'a>(pub &'a LiveReply);

impl Show for BoardLine<'_> {
    fn show(&self, screen: &mut Screen) {
        let mut line = counts(&self.0.sessions);
        if let Some(first) = self.0.sessions.first().filter(|first| needs_attention(first)) {
            line.push(plain(format!(" · {}: {}", project(first), word(first))));
        }
        screen.line(line);
    }
}

impl Show for LiveReply {
    fn show(&self, screen: &mut Screen) {
        if self.sessions.is_empty() && self.state_changed.is_some() {
            screen.line([dim("No session has changed.")]);
        } else {
            screen.line(counts(&self.sessions));
        }
        let layout = Layout::of(&self.sessions, screen.width.min(MAX_WIDTH));
        if !self.sessions.is_empty() {
            screen.gap();
            screen.line(layout.row(|column| dim(column.heading())));
        }
        for group in self.sessions.chunk_by(|a, b| needs_attention(a) == needs_attention(b)) {
            for session in group {
                screen.line(layout.row(|column| column.cell(session, &self.sessions)));
                show_details(screen, session, &self.sessions, &layout);
            }
            if group.len() < self.sessions.len() && needs_attention(&group[0]) {
                screen.gap();
            }
        }
        screen.notes(&self.notes, self.next_offset);
    }
}

fn counts(sessions: &[LiveSession]) -> Vec<Span> {
    let needy = sessions.iter().filter(|session| needs_attention(session)).count();
    let ended = sessions.iter().filter(|it| !needs_attention(it) && has_ended(it)).count();
    let active = sessions.len() - needy - ended;
    let verb = if needy == 1 { "needs" } else { "need" };
    let mut parts = Vec::new();
    for (count, words, style) in [
        (needy, format!("{verb} you"), DOUBTFUL.bold()),
        (active, "active".to_owned(), state_style(State::Working)),
        (ended, "done".to_owned(), DIM),
    ] {
        if count > 0 {
            parts.push(dim(if parts.is_empty() { "" } else { " · " }));
            parts.push(span(format!("{count} {words}"), style));
        }
    }
    if parts.is_empty() { vec![dim("No live sessions.")] } else { parts }
}

/// A session takes the more lines the more it matters, so that many fit in one pane.
fn show_details(screen: &mut Screen, session: &LiveSession, all: &[LiveSession], layout: &Layout) {
    if needs_attention(session) {
        // Whoever goes to look needs an id, also where its column has no room.
        let id = match &session.agent_id {
            Some(agent) => format!("subagent {agent}: "),
            None if !layout.has(Column::Session) => format!("{}: ", short_id(session, all)),
            None => String::new(),
        };
        // A board is drawn again in place, so a long word is cut where it would spill over.
        let reason = format!("{id}{}", session.evidence);
        for part in text::fold(&reason, screen.width.saturating_sub(INDENT.len())) {
            screen.line([plain(format!("{INDENT}{part}"))]);
        }
    } else if has_ended(session) {
        return;
    } else if session.subagents.is_none() {
        screen.line([dim(format!("{INDENT}{}", session.evidence))]);
    }
    if let Some(subagents) = &session.subagents {
        let counts: Vec<_> = subagents.iter().map(|(state, n)| format!("{n} {state}")).collect();
        screen.line([dim(format!("{INDENT}subagents: {}", counts.join(", ")))]);
    }
}

fn marked_state(session: &LiveSession) -> Span {
    let (mark, style) = match session.state {
        State::Waiting if needs_attention(session) => ("!", DOUBTFUL.bold().invert()),
        _ if needs_attention(session) => ("!", BAD.bold().invert()),
        _ if has_ended(session) => ("○", DIM),
        _ => ("●", state_style(State::Working)),
    };
    span(format!("{mark} {}", word(session)), style)
}

fn short_id<'a>(session: &'a LiveSession, all: &'a [LiveSession]) -> &'a str {
    text::short_id(&session.session_id, all.iter().map(|other| &*other.session_id))
}

/// A `+` says that the true cost may be higher.
fn cost(session: &LiveSession) -> String {
    match session.cost {
        Some(dollars) if session.lower_bound.is_some() => format!("${:.2}+", dollars.max(0.01)),
        Some(dollars) if dollars < 0.005 => "<$0.01".into(),
        Some(dollars) => format!("${dollars:.2}"),
        None => text::UNKNOWN.into(),
    }
}

/// The reason where it says more than the state does.
fn word(session: &LiveSession) -> &'static str {
    match session.reason {
        None | Some(Reason::Error | Reason::Silent | Reason::Repeats | Reason::NoProgress) => {
            session.state.name()
        }
        Some(reason) => reason.name(),
    }
}

fn needs_attention(session: &LiveSession) -> bool {
    session.attention == Some(true)
}

fn has_ended(session: &LiveSession) -> bool {
    matches!(session.state, State::Finished | State::Interrupted | State::Failed)
}

fn project(session: &LiveSession) -> &str {
    let folder = session.cwd.as_deref().unwrap_or_default();
    folder.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(folder)
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    State,
    Session,
    Project,
    Title,
    Idle,
    Full,
    Cost,
}

impl Column {
    const ALL: [Self; 7] = [
        Self::State,
        Self::Session,
        Self::Project,
        Self::Title,
        Self::Idle,
        Self::Full,
        Self::Cost,
    ];

    /// A narrow terminal loses these, in this order.
    const DISPENSABLE: [Self; 5] =
        [Self::Full, Self::Session, Self::Cost, Self::Idle, Self::Project];

    fn heading(self) -> &'static str {
        match self {
            Self::State => "  STATE",
            Self::Session => "SESSION",
            Self::Project => "PROJECT",
            Self::Title => "TITLE",
            Self::Idle => "IDLE",
            Self::Full => "FULL",
            Self::Cost => "COST",
        }
    }

    fn cell(self, session: &LiveSession, all: &[LiveSession]) -> Span {
        let style = match session {
            _ if needs_attention(session) => BOLD,
            _ if has_ended(session) => DIM,
            _ => PLAIN,
        };
        match self {
            Self::State => marked_state(session),
            Self::Session => dim(short_id(session, all)),
            Self::Project => span(project(session), style),
            Self::Title => span(&*session.title, style),
            Self::Idle => dim(text::age(session.idle_seconds)),
            Self::Full => {
                dim(session.context_pct.map_or(text::UNKNOWN.into(), |n| format!("{n}%")))
            }
            Self::Cost => dim(cost(session)),
        }
    }
}

/// The columns that fit, with their widths. The title gets what the others leave.
struct Layout(Vec<(Column, usize)>);

impl Layout {
    fn of(sessions: &[LiveSession], width: usize) -> Self {
        let widest = |column: Column| {
            let cells = sessions.iter().map(|it| text::width(&column.cell(it, sessions).text));
            cells.fold(column.heading().len(), usize::max)
        };
        let least = |column| match column {
            Column::Title => widest(column).min(MIN_TITLE_WIDTH),
            Column::Project => widest(column).min((width / 6).clamp(7, MAX_PROJECT_WIDTH)),
            _ => widest(column),
        };
        let mut layout = Self(Column::ALL.map(|column| (column, least(column))).into());
        for dispensable in Column::DISPENSABLE {
            if layout.width() > width {
                layout.0.retain(|(column, _)| *column != dispensable);
            }
        }
        let spare = width.saturating_sub(layout.width());
        if let Some((_, title)) = layout.0.iter_mut().find(|(column, _)| *column == Column::Title) {
            *title = widest(Column::Title).min(*title + spare);
        }
        layout
    }

    fn width(&self) -> usize {
        self.0.iter().map(|(_, width)| width + GAP.len()).sum::<usize>() - GAP.len()
    }

    fn has(&self, wanted: Column) -> bool {
        self.0.iter().any(|(column, _)| *column == wanted)
    }

    fn row(&self, cell_of: impl Fn(Column) -> Span) -> Vec<Span> {
        let mut row = Vec::new();
        for &(column, width) in &self.0 {
            let mut cell = cell_of(column);
            cell.text = text::fit(&cell.text, width);
            let padding = plain(" ".repeat(width.saturating_sub(text::width(&cell.text))));
            row.extend(match column {
                Column::Idle | Column::Full | Column::Cost => [padding, cell, plain(GAP)],
                _ => [cell, padding, plain(GAP)],
            });
        }
        row.pop();
        row
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn board(width: usize) -> String {
        let session = |id: &str, title: &str, state: &str, attention: Option<bool>| {
            json!({
                "session_id": id, "source": "claude", "cwd": "/home/dev/상태-보드-프로젝트",
                "title": title, "state": state, "attention": attention, "idle_seconds": 7500,
                "evidence": "same call and result 4 times: Bash pytest tests/test_router.py -q",
                "context_pct": 100, "cost": 123.45,
            })
        };
        let sessions = [
            session(
                "5d0c0de5-1111-4222-8333-444455556666",
                &"日本語".repeat(20),
                "looping",
                Some(true),
            ),
            session("019c0de5-aaaa-7bbb-8ccc-ddddeeee0001", &"❤️".repeat(30), "finished", None),
        ];
        let reply = json!({"cursor": "", "sessions": sessions}).to_string();
        let mut screen = Screen { out: String::new(), width, marks: Default::default() };
        serde_json::from_str::<LiveReply>(&reply).unwrap().show(&mut screen);
        anstream::adapter::strip_str(&screen.out).to_string()
    }

    #[test]
    fn no_line_is_wider_than_the_terminal() {
        for width in 1..130 {
            let board = board(width);
            assert!(board.lines().all(|line| text::width(line) <= width), "{width}:\n{board}");
        }
    }

    #[test]
    fn a_narrow_board_loses_whole_columns_and_keeps_the_id_of_what_needs_a_person() {
        let headings = |width| {
            let board = board(width);
            board.lines().nth(2).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
        };
        assert_eq!(headings(80), "STATE SESSION PROJECT TITLE IDLE FULL COST");
        assert_eq!(headings(50), "STATE PROJECT TITLE IDLE");
        assert!(board(50).contains("\n    5d0c0de5: same call"), "{}", board(50));
    }
}
