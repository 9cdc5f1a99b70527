//! `get_agent_brief`: what an agent was asked, what it claims, what is left, and what backs that.

use core::cmp::Reverse;

use super::{last_checks, todo};
use crate::api::{AgentBrief, BriefReply, CheckOutcome, EditedFile};
use crate::excerpt::{self, Excerpt, Quoter};
use crate::notes::Note;
use crate::prelude::*;
use crate::query::inspect::glance::{self, Costs};
use crate::query::supervise::{problems, states};
use crate::query::{Answer, QueryContext, page};
use crate::session::{Agent, named_or_own_session};
use crate::transcript::Detail;
use crate::{path, state, words};

const MAX_BYTES: usize = 2900;

/// How much of each part a brief has room for, in characters and in rows.
struct Room {
    task: usize,
    last_text: usize,
    output: usize,
    /// For a command, a path or an item of the todo list.
    label: usize,
    checks: usize,
    /// For the files, and for the open items.
    rows: usize,
}

/// A brief takes the first that fits. The last fits any text, since a character takes at most six
/// bytes.
const ROOMS: [Room; 8] = [
    Room { task: 600, last_text: 900, output: 300, label: 160, checks: 8, rows: 20 },
    Room { task: 450, last_text: 700, output: 200, label: 140, checks: 6, rows: 12 },
    Room { task: 350, last_text: 550, output: 140, label: 120, checks: 5, rows: 8 },
    Room { task: 300, last_text: 400, output: 110, label: 100, checks: 4, rows: 6 },
    Room { task: 200, last_text: 300, output: 90, label: 90, checks: 4, rows: 4 },
    Room { task: 120, last_text: 160, output: 60, label: 60, checks: 3, rows: 3 },
    Room { task: 60, last_text: 80, output: 40, label: 40, checks: 2, rows: 2 },
    Room { task: 20, last_text: 20, output: 15, label: 15, checks: 1, rows: 1 },
];

/// These bound what no room bounds.
const MAX_NOTE_BYTES: usize = 600;
const MAX_ID_CHARS: usize = 80;

impl Answer for AgentBrief {
    fn answer(self, context: &mut QueryContext) -> Result<BriefReply> {
        let name = self.session_id.as_ref();
        let (session, chosen_by) =
            named_or_own_session(&mut context.reader, name, &context.caller, Detail::Conversation)?;
        let id = &session.top().id;
        let mut logs: Vec<&Agent> = session.agents.iter().filter(|it| it.id == *id).collect();
        logs.sort_by_key(|agent| (!agent.is_superseded, agent.thread().first_time));
        let latest = logs[logs.len() - 1];

        let agents = state::judge(&session, &context.live, states::clock(context, None)?);
        let Some(judged) = agents.iter().find(|agent| agent.id() == id) else {
            return Err(Error::NotFound(format!(
                "{} is a helper of the client, and has no task. Take an id from \
                 `get_agent_states`.",
                words::shortened(id, MAX_ID_CHARS)
            )));
        };
        let first_prompt = logs.iter().find_map(|agent| agent.thread().prompt.as_ref());
        let task = first_prompt.map(|prompt| &prompt.start);
        let task = task.or(latest.description.as_ref()).or(latest.thread().command.as_ref());
        let work = || logs.iter().rev().map(|agent| &agent.thread().work);
        let last_prompt = work().find_map(|work| work.last_prompt.as_ref());
        let last_prompt =
            last_prompt.filter(|(_, key)| first_prompt.is_none_or(|it| it.key != *key));
        let failures = logs.iter().map(|agent| problems::unresolved_failures(agent)).sum();

        let mut prices = context.prices()?;
        let cost = Costs::of(&session, &mut prices).of_agent(id);
        let notes = &mut context.reader.notes;
        let whole = BriefReply {
            session_id: chosen_by.map(|_| words::shortened(&session.id, MAX_ID_CHARS)),
            chosen_by,
            agent_id: words::shortened(id, MAX_ID_CHARS),
            state: judged.rule.state(),
            reason: judged.rule.reason(),
            task: task.cloned().unwrap_or_default(),
            last_prompt: last_prompt.map(|(prompt, _)| prompt.clone()),
            last_text: work().find_map(|work| work.last_text.clone()),
            todo: todo::of_top(&session, id, notes),
            files: edited_files(&logs, context.reader.quoter),
            checks: last_checks::of(&session, &logs, notes),
            failures: Some(failures).filter(|count| *count > 0),
            context_pct: glance::context_percent(latest, &mut prices),
            cost: cost.dollars,
            lower_bound: cost.lower_bound,
            resume: session.resume_command(),
            notes: fewest(context.take_notes()),
        };
        let smallest = || within(&ROOMS[ROOMS.len() - 1], &whole);
        let mut briefs = ROOMS.iter().map(|room| within(room, &whole));
        Ok(briefs.find(|brief| page::size(brief) <= MAX_BYTES).unwrap_or_else(smallest))
    }
}

/// The last edited first.
fn edited_files(logs: &[&Agent], quoter: Quoter) -> Vec<EditedFile> {
    let mut files = Map::<Cow<str>, (usize, EditedFile)>::default();
    let calls = logs.iter().flat_map(|agent| agent.calls());
    for (order, path) in calls.flat_map(last_checks::edited_files).enumerate() {
        let unedited = || (order, EditedFile { path: quoter.whole(path), edits: 0 });
        let (last_edit, file) = files.entry(path::comparable(path)).or_insert_with(unedited);
        *last_edit = order;
        file.edits += 1;
    }
    let mut files: Vec<_> = files.into_values().collect();
    files.sort_unstable_by_key(|(last_edit, _)| Reverse(*last_edit));
    files.into_iter().map(|(_, file)| file).collect()
}

/// Notes on damaged files name their paths, and could fill a brief by themselves.
fn fewest(mut notes: Vec<String>) -> Vec<String> {
    let count = notes.len();
    while page::size(&notes) > MAX_NOTE_BYTES {
        notes.pop();
    }
    if notes.len() < count {
        notes.push(Note::MoreNotes.to_string());
    }
    notes
}

fn within(room: &Room, whole: &BriefReply) -> BriefReply {
    let mut brief = whole.clone();
    brief.task = whole.task.one_line(room.task);
    brief.last_prompt = whole.last_prompt.as_ref().map(|prompt| prompt.ends(room.task));
    brief.last_text = whole.last_text.as_ref().map(|text| text.ends(room.last_text));
    let mut cuts = Vec::new();
    let mut cut = |shown: usize, total: usize, of: &'static str| {
        if shown < total {
            cuts.push(Note::PartOfList { shown, total, of }.to_string());
        }
    };
    if let Some(todo) = &mut brief.todo {
        cut(room.rows, todo.open.len(), "open items");
        todo.open = todo.open.iter().take(room.rows).map(|item| item.head(room.label)).collect();
    }
    cut(room.rows, brief.files.len(), "files");
    brief.files.truncate(room.rows);
    for file in &mut brief.files {
        file.path = file.path.tail(room.label);
    }
    if brief.checks.len() > room.checks {
        let older = brief.checks.split_off(room.checks);
        let count = |outcome| older.iter().filter(|check| check.outcome == outcome).count();
        let [failed, unknown] = [CheckOutcome::Failed, CheckOutcome::Unknown].map(count);
        cuts.push(Note::OlderChecks { count: older.len(), failed, unknown }.to_string());
    }
    for check in &mut brief.checks {
        check.command = check.command.ends(room.label);
        check.output = last_whole_lines(&check.output, room.output);
    }
    brief.notes.splice(..0, cuts);
    brief
}

fn last_whole_lines(output: &Excerpt, max: usize) -> Excerpt {
    let end = output.tail(max);
    match end.split_once('\n') {
        Some((_, whole_lines)) if end != *output => excerpt::composed(whole_lines),
        _ => end,
    }
}
