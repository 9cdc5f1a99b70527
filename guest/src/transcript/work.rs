//! What one agent was last asked, what it last said, and what it has on its list.

use super::{At, Calls};
use crate::action::{CallRole, REPORT_CHARS};
use crate::api::CallStatus;
use crate::event::{Event, TodoChange};
use crate::excerpt::Excerpt;
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

const TODO_CHARS: usize = 200;

#[derive(Default)]
pub struct Work {
    /// With the key of all of it.
    pub last_prompt: Option<(Excerpt, Key)>,
    pub last_text: Option<Excerpt>,
    /// Since the list was last replaced.
    pub todo_changes: Vec<(Option<Time>, TodoChange<Excerpt>)>,
    /// A change counts once its call has succeeded. These are by the index of the call.
    asked_changes: Map<usize, TodoChange>,
}

impl Work {
    /// `call` is the call that the event begins or ends.
    pub(super) fn apply(&mut self, at: At, event: &Event, call: Option<usize>, calls: &Calls) {
        match (event, call) {
            (Event::Prompt(body) | Event::QueuedPrompt(body), _) if !body.is_media() => {
                let text = body.text();
                self.last_prompt = Some((at.quoter.ends(&text, REPORT_CHARS), Key::of(&*text)));
            }
            (Event::Text(text), _) => {
                let words = at.quoter.ends(&text.decode(), REPORT_CHARS);
                if !words.is_empty() {
                    self.last_text = Some(words);
                }
            }
            (Event::Call(made), Some(index)) => {
                if let CallRole::HandBack(report) = &calls.all[index].role {
                    self.last_text = Some(report.clone());
                }
                self.asked_changes
                    .extend(at.client.tools().todo_in_call(made).map(|it| (index, it)));
            }
            (Event::Result(result), Some(index)) => {
                let asked = self.asked_changes.remove(&index);
                let told =
                    || at.client.tools().todo_in_result(&calls.all[index].tool, &result.body);
                if let Some(change) =
                    asked.or_else(told).filter(|_| result.status == CallStatus::Ok)
                {
                    self.change_todo(at, change);
                }
            }
            _ => {}
        }
    }

    fn change_todo(&mut self, at: At, change: TodoChange) {
        if matches!(change, TodoChange::Replace(_) | TodoChange::Unknown) {
            self.todo_changes.clear();
        }
        self.todo_changes.push((at.time, change.map(|text| at.quoter.one_line(text, TODO_CHARS))));
    }

    pub(super) fn weight(&self) -> usize {
        TODO_CHARS * self.todo_changes.len()
    }
}
