//! `get_context_timeline`.

use core::cmp::Reverse;

use super::responses::UniqueResponses;
use super::{Choice, RECORDED, Subject, tokens, window};
use crate::api::{
    Category, CategoryTotal, ContextBlock, ContextTimeline, LabelTotal, RecordedSession,
    TimelineReply,
};
use crate::notes::Note;
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::{Answer, QueryContext, window_size};
use crate::session::{MAIN, Session};
use crate::transcript::{Detail, WindowSigns};
use crate::words;

const LARGEST: usize = 10;
const MAX_CATEGORIES: usize = 50;
const MAX_CATEGORY_CHARS: usize = 50;
const MAX_LABEL_CHARS: usize = 300;

/// One phase of one agent's window, whatever its source.
struct Timeline {
    blocks: Vec<ContextBlock>,
    phase: u32,
    phases: u32,
    model: String,
    stated_window: Option<u64>,
    signs: WindowSigns,
    agent_id: Option<String>,
    path: Option<String>,
}

impl Answer for ContextTimeline {
    fn answer(self, context: &mut QueryContext) -> Result<TimelineReply> {
        if self.context_window == Some(0) {
            let cause = "`context_window` is 0. Pass the window's size in tokens, or leave it out.";
            return Err(Error::InvalidArgument(cause.into()));
        }
        let (subject, Choice { session_id, chosen_by }) =
            Subject::named_or_own(context, self.session_id.as_ref(), Detail::Blocks)?;
        let timeline = match subject {
            Subject::Transcript(session) => {
                context.note(Note::BlocksAreEstimates);
                of_transcript(&session, &self)?
            }
            Subject::Recorded(session) => {
                context.note(Note::BlocksWereRecorded);
                of_recorded(*session, &self)?
            }
        };
        let context_window = match self.context_window {
            Some(tokens) => tokens,
            None => size_of_window(context, &timeline)?,
        };
        let Timeline { blocks, phase, phases, agent_id, path, .. } = timeline;
        let total_tokens = blocks.last().map_or(0, |last| last.cumulative_tokens);
        let largest = totals(&blocks, |block| &block.label, LARGEST);
        let mut by_category = Vec::new();
        for total in totals(&blocks, |block| &block.category, MAX_CATEGORIES) {
            let LabelTotal { category, token_estimate, count, .. } = total;
            by_category.push(CategoryTotal { category, token_estimate, count });
        }

        let page = Page::new(self.offset, self.limit).beside(&by_category).beside(&largest);
        let page = page.noted_rows(blocks, "blocks", &mut context.reader.notes, |_, block| {
            let cumulative_pct = block.cumulative_tokens as f64 * 100.0 / context_window as f64;
            ContextBlock { cumulative_pct, ..block }
        });
        Ok(TimelineReply {
            session_id,
            chosen_by,
            result: page.rows,
            context_window,
            total_tokens,
            phase,
            phases,
            by_category,
            largest,
            agent_id,
            path,
            next_offset: page.next_offset,
            notes: context.take_notes(),
        })
    }
}

fn size_of_window(context: &mut QueryContext, timeline: &Timeline) -> Result<u64> {
    let mut signs = timeline.signs;
    if signs.peak == 0 {
        // Nothing was measured, so the estimates have to serve.
        signs.peak = timeline.blocks.last().map_or(0, |last| last.cumulative_tokens);
    }
    let price = context.prices()?.of(&timeline.model);
    let size = window_size::of(signs, timeline.stated_window, price);
    if let Some(basis) = size.assumed_by {
        context.note(Note::WindowAssumed { tokens: size.tokens, basis });
    }
    Ok(size.tokens)
}

fn of_transcript(session: &Session, query: &ContextTimeline) -> Result<Timeline> {
    let id = query.agent_id.as_ref().unwrap_or(&session.top().id);
    let index = session.agents.iter().position(|it| it.answers_to(id) && !it.is_superseded);
    let index = index.ok_or_else(|| no_such_agent(id))?;
    let agent = &session.agents[index];
    let thread = agent.thread();
    let phases = thread.blocks.compactions.len() as u32 + 1;
    let phase = chosen_phase(query, phases)?;
    let mut blocks = window::sized_blocks(&thread.blocks, &agent.log, phase as usize - 1);
    let session_turns = session_turns(session, index);
    for block in &mut blocks {
        block.session_turn_n = block.turn_n.and_then(|turn| *session_turns.get(turn as usize)?);
    }
    Ok(Timeline {
        blocks,
        phase,
        phases,
        model: thread.model.clone(),
        stated_window: agent.log.windows.get(&thread.model).copied(),
        signs: thread.window,
        agent_id: Some(agent.id.clone()),
        path: Some(agent.path.clone()),
    })
}

/// For each response in the window of the agent with this index, its number in the whole session.
/// One that another session has paid for has none.
fn session_turns(session: &Session, agent: usize) -> Vec<Option<u32>> {
    let mut by_line = Map::<u64, u32>::default();
    for (turn, counted) in (0..).zip(tokens::in_turn(UniqueResponses::of_session(session))) {
        if counted.agent == agent && counted.response.side_request.is_none() {
            by_line.entry(counted.response.line).or_insert(turn);
        }
    }
    let agent = &session.agents[agent];
    let measured = agent.thread().blocks.list.iter().filter_map(|block| block.measurement);
    let lines = measured.map(|measurement| agent.log.ledger.responses[measurement.response].line);
    lines.map(|line| by_line.get(&line).copied()).collect()
}

fn of_recorded(session: RecordedSession, query: &ContextTimeline) -> Result<Timeline> {
    if let Some(id) = &query.agent_id
        && id != MAIN
    {
        return Err(no_such_agent(id));
    }
    let mut blocks = Vec::new();
    let mut total: u64 = 0;
    for block in session.context_blocks {
        total = total.saturating_add(block.token_estimate);
        blocks.push(ContextBlock {
            visible: Category::named(&block.category).is_some_and(window::is_visible),
            category: words::shortened(&block.category, MAX_CATEGORY_CHARS),
            label: RECORDED.head(&*block.label, MAX_LABEL_CHARS),
            char_count: block.char_count,
            token_estimate: block.token_estimate,
            turn_n: block.turn_n,
            session_turn_n: None,
            status: block.status,
            cumulative_tokens: total,
            cumulative_pct: 0.0,
            line: None,
            part: None,
        });
    }
    Ok(Timeline {
        blocks,
        phase: chosen_phase(query, 1)?,
        phases: 1,
        model: session.model,
        stated_window: None,
        signs: WindowSigns::default(),
        agent_id: None,
        path: None,
    })
}

fn no_such_agent(id: &str) -> Error {
    Error::NotFound(format!(
        "the session has no agent {}. Take an id from `get_agent_states`.",
        words::shortened(id, 100)
    ))
}

fn chosen_phase(query: &ContextTimeline, phases: u32) -> Result<u32> {
    let phase = query.phase.unwrap_or(phases);
    if (1..=phases).contains(&phase) {
        return Ok(phase);
    }
    Err(Error::InvalidArgument(format!(
        "`phase` is {phase}, but this window has phases 1 to {phases}. Pass one of those."
    )))
}

/// The `most` largest sums of blocks with an equal name. Each has the label and the category of its
/// largest block.
fn totals(
    blocks: &[ContextBlock],
    name: fn(&ContextBlock) -> &str,
    most: usize,
) -> Vec<LabelTotal> {
    struct Group<'a> {
        tokens: u64,
        count: u32,
        largest: &'a ContextBlock,
    }
    let mut groups = Map::<&str, Group>::default();
    for block in blocks {
        let empty = Group { tokens: 0, count: 0, largest: block };
        let group = groups.entry(name(block)).or_insert(empty);
        group.tokens = group.tokens.saturating_add(block.token_estimate);
        group.count += 1;
        if block.token_estimate > group.largest.token_estimate {
            group.largest = block;
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_unstable_by_key(|(name, group)| (Reverse(group.tokens), *name));
    let total = |(_, group): (&str, Group)| LabelTotal {
        label: group.largest.label.clone(),
        category: group.largest.category.clone(),
        token_estimate: group.tokens,
        count: group.count,
    };
    groups.into_iter().take(most).map(total).collect()
}
