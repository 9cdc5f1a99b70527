//! `get-context-timeline`.

use core::cmp::Reverse;

use super::{Inspector, Subject, window};
use crate::prelude::*;
use crate::session::Session;
use crate::transcript::Detail;
use crate::wit::inspect::{CategoryTotal, ContextBlock, LabelTotal, TimelineReply, TimelineView};
use crate::wit::recorded::RecordedSession;
use crate::words;

const LARGEST: usize = 10;
const MAX_CATEGORIES: usize = 50;
const MAX_LABEL_CHARS: usize = 300;

/// The sizes that windows come in, for when neither the log nor the price file fits.
const USUAL_WINDOWS: [u64; 2] = [200_000, 1_000_000];

/// One phase of one agent's window, whatever its source.
struct Timeline {
    blocks: Vec<ContextBlock>,
    phase: u32,
    phases: u32,
    model: String,
    stated_window: Option<u64>,
    agent_id: Option<String>,
    path: Option<String>,
}

impl Inspector<'_> {
    pub fn context_timeline(
        mut self,
        session: &str,
        view: Option<TimelineView>,
    ) -> Result<TimelineReply> {
        let view =
            view.unwrap_or(TimelineView { context_window: None, phase: None, agent_id: None });
        if view.context_window == Some(0) {
            return Err(Error::InvalidArgument(
                "context_window is 0. Pass the window's size in tokens, or leave it out.".into(),
            ));
        }
        let timeline = match self.subject(session, Detail::Blocks)? {
            Subject::Transcript(session) => {
                self.reader.notes.add("Block sizes are estimates; the running total before each response is measured.");
                of_transcript(&session, &view)?
            }
            Subject::Recorded(session) => {
                self.reader.notes.add("Block sizes are the estimates that were recorded.");
                of_recorded(session, &view)?
            }
        };
        let context_window = view
            .context_window
            .or(timeline.stated_window)
            .unwrap_or_else(|| self.assumed_window(&timeline));
        let Timeline { blocks, phase, phases, agent_id, path, .. } = timeline;
        let total_tokens = blocks.last().map_or(0, |last| last.cumulative_tokens);

        let by_category = totals(&blocks, |block| &block.category, MAX_CATEGORIES).into_iter();
        let by_category =
            by_category.map(|LabelTotal { category, token_estimate, count, .. }| CategoryTotal {
                category,
                token_estimate,
                count,
            });
        let (by_category, largest): (Vec<_>, _) =
            (by_category.collect(), totals(&blocks, |block| &block.label, LARGEST));
        let page = self.page.beside(&by_category).beside(&largest);
        let (result, next_offset) =
            page.noted_rows(blocks, "blocks", &mut self.reader.notes, |_, block| ContextBlock {
                cumulative_pct: block.cumulative_tokens as f64 * 100.0 / context_window as f64,
                ..block
            });
        let notes = self.reader.notes.take();
        Ok(TimelineReply {
            result,
            context_window,
            total_tokens,
            phase,
            phases,
            by_category,
            largest,
            agent_id,
            path,
            next_offset,
            notes,
        })
    }

    fn assumed_window(&mut self, timeline: &Timeline) -> u64 {
        let peak = timeline.blocks.iter().map(|block| block.cumulative_tokens).max().unwrap_or(0);
        let listed = self.prices.of(&timeline.model).and_then(|price| price.context_window);
        let tokens =
            listed.into_iter().chain(USUAL_WINDOWS).find(|size| *size >= peak).unwrap_or(peak);
        let basis = if listed == Some(tokens) {
            "the model's listed size"
        } else {
            "the smallest usual size that fits"
        };
        self.reader.notes.add(format!(
            "The window is assumed to be {tokens} tokens, {basis}. Pass context_window to set it."
        ));
        tokens
    }
}

fn of_transcript(session: &Session, view: &TimelineView) -> Result<Timeline> {
    let id = view.agent_id.as_ref().unwrap_or(&session.top().id);
    let agent = session
        .agents
        .iter()
        .find(|agent| agent.id == *id && !agent.is_superseded)
        .ok_or_else(|| no_such_agent(id))?;
    let thread = agent.thread();
    let phases = thread.blocks.compactions.len() as u32 + 1;
    let phase = chosen_phase(view, phases)?;
    Ok(Timeline {
        blocks: window::sized_blocks(&thread.blocks, &agent.log.ledger, phase as usize - 1),
        phase,
        phases,
        model: thread.model.clone(),
        stated_window: agent.log.windows.get(&thread.model).copied(),
        agent_id: Some(agent.id.clone()),
        path: Some(agent.path.clone()),
    })
}

fn of_recorded(session: RecordedSession, view: &TimelineView) -> Result<Timeline> {
    if let Some(id) = view.agent_id.as_ref().filter(|id| *id != crate::session::MAIN) {
        return Err(no_such_agent(id));
    }
    let mut total: u64 = 0;
    let blocks = session.context_blocks.into_iter().map(|block| {
        total = total.saturating_add(block.token_estimate);
        ContextBlock {
            visible: window::is_visible(&block.category),
            category: words::clip(&block.category, 50),
            label: words::clip(&block.label, MAX_LABEL_CHARS),
            char_count: block.char_count,
            token_estimate: block.token_estimate,
            turn_n: block.turn_n,
            status: block.status,
            cumulative_tokens: total,
            cumulative_pct: 0.0,
            line: None,
        }
    });
    let (blocks, phase) = (blocks.collect(), chosen_phase(view, 1)?);
    Ok(Timeline {
        blocks,
        phase,
        phases: 1,
        model: session.model,
        stated_window: None,
        agent_id: None,
        path: None,
    })
}

fn no_such_agent(id: &str) -> Error {
    Error::NotFound(format!(
        "the session has no agent {}. List its agents for their ids.",
        words::clip(id, 100)
    ))
}

fn chosen_phase(view: &TimelineView, phases: u32) -> Result<u32> {
    match view.phase.unwrap_or(phases) {
        phase if (1..=phases).contains(&phase) => Ok(phase),
        phase => Err(Error::InvalidArgument(format!(
            "phase is {phase}, but this window has phases 1 to {phases}. Pass one of those."
        ))),
    }
}

/// The `most` largest sums of blocks with an equal name, each under the category of its largest block.
fn totals(
    blocks: &[ContextBlock],
    name: fn(&ContextBlock) -> &String,
    most: usize,
) -> Vec<LabelTotal> {
    let mut sums = Map::<&String, (u64, u32, &ContextBlock)>::default();
    for block in blocks {
        let (tokens, count, largest) = sums.entry(name(block)).or_insert((0, 0, block));
        (*tokens, *count) = (tokens.saturating_add(block.token_estimate), *count + 1);
        if block.token_estimate > largest.token_estimate {
            *largest = block;
        }
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_unstable_by_key(|(name, (tokens, ..))| (Reverse(*tokens), *name));
    let total = |(name, (token_estimate, count, largest)): (&String, (u64, u32, &ContextBlock))| {
        LabelTotal {
            label: name.clone(),
            category: largest.category.clone(),
            token_estimate,
            count,
        }
    };
    sums.into_iter().take(most).map(total).collect()
}
