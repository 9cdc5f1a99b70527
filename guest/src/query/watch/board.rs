//! `get_live_sessions`.

use alloc::collections::BTreeMap;

use super::live_sessions;
use crate::api::{DEFAULT_LIVE_SECONDS, LiveReply, LiveSession, LiveSessions, Reason, Seconds};
use crate::notes::Note;
use crate::prelude::*;
use crate::price::Prices;
use crate::query::inspect::glance::{self, Costs};
use crate::query::page::Page;
use crate::query::scope::Project;
use crate::query::supervise::cursor::{self, Cursor, Mark};
use crate::query::supervise::states::{clock, refuse_to_wait};
use crate::query::{Answer, QueryContext};
use crate::session::{MAIN, Session};
use crate::state::{self, Judged};
use crate::time::span_argument;
use crate::words::flag;

/// What a cursor of this tool belongs to, in place of a session's id.
const ALL_SESSIONS: &str = "*";
const TITLE_CHARS: usize = 60;

/// A session with its agents' states.
struct Glance<'a> {
    session: &'a Session,
    agents: Vec<Judged<'a>>,
    /// The index of the agent that its row tells of.
    shown: usize,
}

impl Answer for LiveSessions {
    fn answer(self, context: &mut QueryContext) -> Result<LiveReply> {
        refuse_to_wait(self.wait_seconds)?;
        let seen = self.cursor.map(|cursor| Cursor::decode(&cursor, ALL_SESSIONS)).transpose()?;
        let period = self.since_seconds.or(Some(Seconds(DEFAULT_LIVE_SECONDS)));
        let period = span_argument("since_seconds", period)?.unwrap_or_default();
        let clock = clock(context, None)?;

        let mut sessions = live_sessions(context, clock.now.minus_millis(period));
        if let Some(project) = Project::of(self.project.as_deref())? {
            sessions.retain(|session| project.holds(session.folder.as_deref()));
        }
        let mut glances = Vec::new();
        for session in &sessions {
            glances.extend(Glance::of(session, state::judge(session, &context.live, clock)));
        }
        let cursor = cursor::encode(ALL_SESSIONS, glances.iter().map(Glance::mark));
        let mut state_changed = None;
        if let Some(seen) = &seen {
            state_changed = Some(glances.iter().any(|glance| !seen.has_state(&glance.mark())));
            glances.retain(|glance| !seen.has(&glance.mark()));
        }
        glances.sort_by_cached_key(Glance::order);

        let mut prices = context.prices()?;
        let page = Page::new(self.offset, self.limit).beside(&cursor);
        let notes = &mut context.reader.notes;
        let page = page.noted_rows(glances, "sessions", notes, |_, glance| glance.row(&mut prices));
        if page.next_offset.is_some() && seen.is_some() {
            context.note(Note::SameCursorForEachPage);
        }
        let notes = context.take_notes();
        Ok(LiveReply {
            cursor,
            sessions: page.rows,
            state_changed,
            next_offset: page.next_offset,
            notes,
        })
    }
}

impl<'a> Glance<'a> {
    fn of(session: &'a Session, agents: Vec<Judged<'a>>) -> Option<Self> {
        let needy = agents.iter().enumerate().filter(|(_, agent)| agent.needs_attention());
        // What a person alone can answer goes before what a parent may yet mend.
        let most_needy = needy.min_by_key(|(_, agent)| (!asks_person(agent), agent.urgency()));
        let shown = most_needy.map_or(0, |(index, _)| index);
        if agents.is_empty() { None } else { Some(Self { session, agents, shown }) }
    }

    fn agent(&self) -> &Judged<'a> {
        &self.agents[self.shown]
    }

    fn mark(&self) -> Mark {
        let agent = self.agent();
        let lines = self.agents.iter().filter_map(Judged::logged).map(|it| it.last_line).sum();
        let subject = format!("{} {}", self.session.id, agent.id());
        cursor::mark(&subject, agent.rule.state(), agent.rule.reason(), lines)
    }

    /// Sessions at work go by their start, so that their rows do not swap places with each line.
    fn order(&self) -> (bool, bool, bool, i64) {
        let agent = self.agent();
        let began = self.session.top().thread().first_time.unwrap_or_default();
        let time = if agent.has_ended() { self.session.last_active() } else { began };
        (!agent.needs_attention(), !asks_person(agent), agent.has_ended(), time.0.saturating_neg())
    }

    fn row(&self, prices: &mut Prices) -> LiveSession {
        let top = self.session.top();
        let thread = top.thread();
        let agent = self.agent();
        let prompt = thread.prompt.as_ref().map(|prompt| &prompt.start).or(thread.command.as_ref());
        let title = thread.title.as_ref().map(|(title, _)| title).or(prompt);
        let mut subagents = BTreeMap::<String, u32>::new();
        for subagent in self.agents.iter().filter(|agent| agent.id() != MAIN) {
            *subagents.entry(subagent.rule.state().name().into()).or_default() += 1;
        }
        let mut evidence = agent.evidence();
        // A row has no pending call, and whoever is asked wants to know what about.
        if let Some(summary) = agent.summary()
            && !evidence.contains(summary.trim_end_matches('…'))
        {
            evidence = format!("{evidence}: {summary}");
        }
        let cost = Costs::of(self.session, prices).of_session();
        LiveSession {
            session_id: self.session.id.clone(),
            source: top.client.map_or("unknown", |client| client.name()).into(),
            cwd: top.log.identity.cwd.clone(),
            title: title.map(|title| title.one_line(TITLE_CHARS)).unwrap_or_default(),
            state: agent.rule.state(),
            reason: agent.rule.reason(),
            attention: flag(agent.needs_attention()),
            agent_id: Some(agent.id().to_owned()).filter(|id| id != MAIN),
            evidence,
            idle_seconds: agent.idle_millis() / 1000,
            subagents: Some(subagents).filter(|counts| !counts.is_empty()),
            context_pct: agent.logged().and_then(|agent| glance::context_percent(agent, prices)),
            cost: cost.dollars,
            lower_bound: cost.lower_bound,
        }
    }
}

fn asks_person(agent: &Judged) -> bool {
    matches!(agent.rule.reason(), Some(Reason::Approval | Reason::Question))
}
