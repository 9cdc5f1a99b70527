//! An agent's present todo list, from the changes that were made to it.

use crate::api::Todo;
use crate::event::{TodoChange, TodoItem};
use crate::excerpt::Excerpt;
use crate::notes::{Note, Notes};
use crate::prelude::*;
use crate::session::Session;

/// The list of the session's topmost agent. `None` if it has none.
pub fn of_top(session: &Session, id: &str, notes: &mut Notes) -> Option<Todo> {
    let mut changes = Vec::new();
    for agent in &session.agents {
        // Items that have ids are shared, so a subagent may tick off its parent's.
        let counts = |change: &TodoChange<Excerpt>| {
            agent.id == id
                || matches!(change, TodoChange::Update { .. } | TodoChange::Remove { .. })
        };
        let mut latest = None;
        for (time, change) in agent.thread().work.todo_changes.iter().filter(|it| counts(&it.1)) {
            // An agent's own changes keep their order, although timestamps step backwards.
            latest = latest.max(*time);
            changes.push((latest, change));
        }
    }
    changes.sort_by_key(|(time, _)| *time);

    let mut list = Vec::<TodoItem<Excerpt>>::new();
    for (_, change) in &changes {
        apply(change, &mut list);
    }
    if matches!(changes.last(), Some((_, TodoChange::Unknown))) {
        notes.add(Note::TodoUnknown);
    }
    if list.is_empty() {
        return None;
    }
    let (done, open): (Vec<_>, Vec<_>) = list.into_iter().partition(|item| item.is_done);
    Some(Todo { done: done.len() as u32, open: open.into_iter().map(|item| item.text).collect() })
}

fn apply(change: &TodoChange<Excerpt>, list: &mut Vec<TodoItem<Excerpt>>) {
    match change {
        TodoChange::Replace(items) => list.clone_from(items),
        TodoChange::Unknown => list.clear(),
        TodoChange::Add(item) => {
            // A client starts a new list, with the same ids, once the last one is done.
            if list.iter().any(|known| known.id == item.id) {
                list.clear();
            }
            list.push(item.clone());
        }
        TodoChange::Remove { id } => list.retain(|item| item.id != *id),
        TodoChange::Update { id, text, is_done } => {
            let Some(item) = list.iter_mut().find(|item| item.id == *id) else { return };
            item.is_done = is_done.unwrap_or(item.is_done);
            if let Some(text) = text {
                item.text = text.clone();
            }
        }
    }
}
