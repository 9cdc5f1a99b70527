//! Where one agent stands: its last meaningful line, its last words and its open calls.

use alloc::collections::BTreeSet;

use super::{At, Calls};
use crate::action::CallRole;
use crate::api::CallStatus;
use crate::event::{Ending, Event};
use crate::excerpt::Excerpt;
use crate::key::Key;
use crate::time::Time;

/// Enough for a sentence, and little enough that an agent costs a reply about 400 bytes.
const LAST_TEXT_CHARS: usize = 120;
const ERROR_CHARS: usize = 100;

/// The words on a usage limit often end with the time at which it is lifted.
const LIMIT_CHARS: usize = 140;

#[derive(Default)]
pub struct Activity {
    pub last: LastEvent,
    /// The line and time of `last`.
    pub line: u64,
    pub time: Option<Time>,
    pub last_text: Option<Excerpt>,
    /// The calls of this turn that have no result, as indexes into the log's calls.
    pub open_calls: BTreeSet<usize>,
    pub prompts: u32,
    /// When it has last asked to be woken.
    pub wakes_at: Option<Time>,
    /// The client said, as the last turn ended, that subagents or workflows have yet to report.
    pub has_reports_pending: bool,
    /// When the usage limit that was last reached is lifted.
    pub limit_resets_at: Option<Time>,
    /// The last line that says that the client's process has ended, or 0.
    pub exit_line: u64,
    /// When it first did anything after such a line.
    pub resumed_at: Option<Time>,
    /// The key of the request that is yet to be answered.
    open_request: Option<Key>,
}

/// The last thing that says anything about an agent's state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum LastEvent {
    #[default]
    Nothing,
    Prompt,
    /// Text with no word on whether more is coming.
    Text,
    /// A response that has made no call so far, from a client that logs no end of a turn.
    Answer,
    /// A notice, which starts a turn unless the client has only just been resumed.
    Woken,
    /// A turn is under way.
    Underway,
    Call,
    Result,
    /// With the error that the client met.
    Retry(Excerpt),
    /// With the cause, if it is a failure.
    End(Ending, Excerpt),
}

impl Activity {
    /// `call` is the call that the event begins or ends.
    pub(super) fn apply(&mut self, at: At, event: &Event, call: Option<usize>, calls: &Calls) {
        match event {
            Event::QueuedPrompt(_) => self.prompts += 1,
            Event::ReportsPending => self.has_reports_pending = true,
            Event::LimitResets(time) => self.limit_resets_at = Some(*time),
            Event::Exit => self.exit_line = at.place.line,
            _ => {}
        }
        self.last = match (event, call) {
            (Event::Prompt(_), _) => {
                self.prompts += 1;
                self.open_calls.clear();
                LastEvent::Prompt
            }
            (Event::Text(_), _) if !at.keeps_words => LastEvent::Text,
            (Event::Text(text), _) => {
                let words = at.quoter.one_line(text, LAST_TEXT_CHARS);
                if !words.is_empty() {
                    self.last_text = Some(words);
                }
                LastEvent::Text
            }
            (Event::Call(_), Some(index)) => self.begin_call(index, calls),
            (Event::Result(_), Some(index)) => self.end_call(index, calls),
            // The stop reason of a line with a call says less than the call does.
            (Event::Underway, _) if self.line == at.place.line && self.is_at_a_call() => return,
            (Event::Thinking(_) | Event::Underway, _) => LastEvent::Underway,
            (Event::Woken, _) => LastEvent::Woken,
            (Event::MayEnd, _) => LastEvent::Answer,
            (Event::FailureRetried, _) => match &self.last {
                LastEvent::End(ending, cause) if ending.is_failure() => {
                    LastEvent::Retry(cause.clone())
                }
                _ => return,
            },
            (Event::Request(key), _) => {
                let is_retry = self.open_request.replace(*key) == Some(*key);
                if is_retry
                    && matches!(self.last, LastEvent::Prompt | LastEvent::Woken | LastEvent::Result)
                {
                    self.last = LastEvent::Retry(Excerpt::default());
                }
                return;
            }
            (Event::Retry(error), _) => LastEvent::Retry(at.quoter.one_line(error, ERROR_CHARS)),
            // The client closes a turn that failed or was interrupted, too.
            (Event::End { ending: Ending::Closed, .. }, _) if self.has_ended() => return,
            // A second account of the same failure may not say that it was a limit.
            (Event::End { ending: Ending::Failed, .. }, _) if self.has_met_usage_limit() => return,
            (Event::End { ending, cause }, _) => {
                self.open_calls.clear();
                let cause = match ending {
                    Ending::UsageLimit => at.quoter.ends(&cause.text(), LIMIT_CHARS),
                    _ => at.quoter.one_line(cause, ERROR_CHARS),
                };
                LastEvent::End(*ending, cause)
            }
            _ => return,
        };
        if self.has_exited() {
            // The session was resumed, and a timer does not outlive its process.
            self.wakes_at = None;
            self.resumed_at = at.time;
        }
        self.line = at.place.line;
        self.time = at.time;
        self.open_request = None;
        self.has_reports_pending = false;
    }

    /// Whether the client's process has ended since the agent last did anything.
    pub fn has_exited(&self) -> bool {
        self.exit_line > 0 && self.exit_line >= self.line
    }

    fn has_met_usage_limit(&self) -> bool {
        matches!(self.last, LastEvent::End(Ending::UsageLimit, _))
    }

    fn is_at_a_call(&self) -> bool {
        matches!(self.last, LastEvent::Call | LastEvent::Result)
    }

    fn has_ended(&self) -> bool {
        matches!(self.last, LastEvent::End(..))
    }

    fn begin_call(&mut self, index: usize, calls: &Calls) -> LastEvent {
        let call = &calls.all[index];
        if let CallRole::HandBack(report) = &call.role {
            self.last_text = Some(report.head(LAST_TEXT_CHARS));
        }
        // A result can be written before its call.
        if call.outcome.is_some() {
            return LastEvent::Result;
        }
        self.open_calls.insert(index);
        LastEvent::Call
    }

    fn end_call(&mut self, index: usize, calls: &Calls) -> LastEvent {
        self.open_calls.remove(&index);
        let call = &calls.all[index];
        if matches!(call.role, CallRole::HandBack(_)) && call.status() == CallStatus::Ok {
            return LastEvent::End(Ending::Finished, Excerpt::default());
        }
        LastEvent::Result
    }
}
