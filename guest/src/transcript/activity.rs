//! Where one agent stands: its last meaningful line, its last words and its open calls.

use super::{At, Calls};
use crate::event::{Ending, Event, Role, Verdict};
use crate::prelude::*;
use crate::time::Time;
use crate::words;

/// Enough for a sentence, and little enough that an agent costs a reply about 400 bytes.
const LAST_TEXT_CHARS: usize = 120;

#[derive(Default)]
pub struct Activity {
    pub last: Last,
    /// The line and time of `last`.
    pub line: u64,
    pub time: Option<Time>,
    pub last_text: Option<String>,
    /// The calls of this turn that have no result, oldest first.
    pub open_calls: alloc::collections::BTreeSet<usize>,
    pub prompts: u32,
}

/// The last thing that says anything about an agent's state.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Last {
    #[default]
    Nothing,
    Prompt,
    /// Text with no word on whether more is coming.
    Text,
    /// A turn is under way.
    Underway,
    Call,
    Result,
    Retry(String),
    End(Ending),
}

/// What a parent was told of an agent's end.
#[derive(Clone, Copy)]
pub struct Told {
    pub verdict: Verdict,
    pub line: u64,
    pub time: Option<Time>,
}

impl Told {
    pub(super) fn new(verdict: Verdict, at: At) -> Self {
        Self { verdict, line: at.place.line, time: at.time }
    }
}

impl Activity {
    /// `call` is the call that the event begins or ends.
    pub(super) fn apply(&mut self, at: At, event: &Event, call: Option<usize>, calls: &Calls) {
        self.last = match (event, call) {
            (Event::Prompt(_), _) => {
                self.prompts += 1;
                self.open_calls.clear();
                Last::Prompt
            }
            (Event::Text(text), _) => {
                let gist = words::gist(&text.start(8 * LAST_TEXT_CHARS), LAST_TEXT_CHARS);
                self.last_text =
                    Some(gist).filter(|gist| !gist.is_empty()).or(self.last_text.take());
                Last::Text
            }
            (Event::Call(_), Some(index)) => {
                let call = &calls.all[index];
                if let Role::HandBack(report) = &call.role {
                    self.last_text = Some(words::clip(report, LAST_TEXT_CHARS));
                }
                self.open_calls.extend(call.outcome.is_none().then_some(index));
                if call.outcome.is_none() { Last::Call } else { Last::Result }
            }
            (Event::Result(_), Some(index)) => {
                self.open_calls.remove(&index);
                let call = &calls.all[index];
                let has_reported = matches!(call.role, Role::HandBack(_))
                    && call.status() == crate::event::Status::Ok;
                if has_reported { Last::End(Ending::Finished) } else { Last::Result }
            }
            (Event::Underway, _)
                if matches!(self.last, Last::Call | Last::Result) && self.line == at.place.line =>
            {
                return;
            }
            (Event::Thinking(_) | Event::Underway, _) => Last::Underway,
            (Event::Retry(error), _) => Last::Retry(error.clone()),
            // The client closes a turn that failed or was interrupted, too.
            (Event::End(Ending::Closed), _) if matches!(self.last, Last::End(_)) => return,
            (Event::End(ending), _) => {
                self.open_calls.clear();
                Last::End(ending.clone())
            }
            _ => return,
        };
        (self.line, self.time) = (at.place.line, at.time);
    }
}
