//! `now`: a row for each session, with what needs a person on top.

use anstyle::Style;

use super::{BAD, BOLD, DIM, DOUBTFUL, Screen, Show, Span, dim, plain, span, state_style, text};
use crate::api::{LiveReply, LiveSession, Reason, State};

/// The width that the board takes in a pipe, and the most that it takes on a terminal.
const MAX_WIDTH: usize = 110;

const STATE_COLUMNS: usize = 11;
const MAX_PROJECT_COLUMNS: usize = 14;
const MIN_TITLE_COLUMNS: usize = 10;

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
        let columns = Columns::of(&self.sessions, screen.width.min(MAX_WIDTH));
        if !self.sessions.is_empty() {
            screen.gap();
            screen
                .line([dim(columns.row(["  STATE", "PROJECT", "TITLE", "IDLE", "FULL", "COST"]))]);
        }
        for session in &self.sessions {
            show_session(screen, session, &self.sessions, &columns);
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

fn show_session(
    screen: &mut Screen,
    session: &LiveSession,
    all: &[LiveSession],
    columns: &Columns,
) {
    let (mark, style) = match session.state {
        State::Waiting if needs_attention(session) => ("!", DOUBTFUL.bold()),
        _ if needs_attention(session) => ("!", BAD.bold()),
        state if has_ended(session) => ("○", state_style(state)),
        _ => ("●", state_style(State::Working)),
    };
    let state = format!("{mark} {}", word(session));
    let idle = text::age(session.idle_seconds);
    let full = session.context_pct.map_or(text::UNKNOWN.into(), |percent| format!("{percent}%"));
    let cells = [&*state, project(session), &session.title, &idle, &full, &cost(session)];
    let [state, project, title, figures] = columns.cells(cells);
    let title_style = if needs_attention(session) { BOLD } else { Style::new() };
    screen.line([span(state, style), plain(project), span(title, title_style), dim(figures)]);

    // The id comes first, since it is what the other commands take.
    let id = text::short_id(&session.session_id, all.iter().map(|other| &*other.session_id));
    let mut details = vec![dim(format!("  {id}"))];
    if let Some(subagents) = &session.subagents {
        let counts: Vec<_> = subagents.iter().map(|(state, n)| format!("{n} {state}")).collect();
        details.push(dim(format!("  subagents: {}", counts.join(", "))));
    }
    if !needs_attention(session) && session.subagents.is_none() {
        details.push(dim(format!("  {}", session.evidence)));
    }
    screen.line(details);
    if needs_attention(session) {
        let agent = session.agent_id.as_ref().map_or(String::new(), |id| format!("{id}: "));
        screen.wrapped("  ", &format!("{agent}{}", session.evidence));
    }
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

/// The title gets what the other columns leave.
struct Columns {
    project: usize,
    title: usize,
}

impl Columns {
    fn of(sessions: &[LiveSession], width: usize) -> Self {
        let widest = sessions.iter().map(|session| text::width(project(session))).max();
        let project = widest.unwrap_or(0).clamp("PROJECT".len(), MAX_PROJECT_COLUMNS);
        let others = text::width(&Self { project, title: 0 }.row([""; 6]));
        Self { project, title: width.saturating_sub(others + 1).max(MIN_TITLE_COLUMNS) }
    }

    fn cells(&self, [state, project, title, idle, full, cost]: [&str; 6]) -> [String; 4] {
        [
            padded(state, STATE_COLUMNS + 2) + " ",
            padded(project, self.project) + "  ",
            padded(title, self.title),
            format!("{idle:>7}{full:>5}{cost:>9}"),
        ]
    }

    fn row(&self, cells: [&str; 6]) -> String {
        self.cells(cells).concat()
    }
}

fn padded(cell: &str, columns: usize) -> String {
    let fitted = text::fit(&text::harmless(cell), columns);
    let padding = " ".repeat(columns.saturating_sub(text::width(&fitted)));
    fitted + &padding
}
