//! What is remembered of one model response, and of the client's own count of them all.

use serde::{Deserialize, Serialize};

use super::At;
use crate::api::SideRequest;
use crate::event::{Premiums, Tokens};
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

#[derive(Clone, Default)]
pub struct Response {
    pub key: Key,
    /// Unrelated logs may share `key`.
    pub key_is_local: bool,
    pub model: Rc<str>,
    pub tokens: Tokens,
    pub thread: usize,
    /// The first line with its usage.
    pub line: u64,
    /// How far its texts, thinking and calls reach on each side of that line.
    pub lines_before: u32,
    pub lines_after: u32,
    pub time: Option<Time>,
    pub latency_ms: u32,
    /// False while the output count may still be a placeholder.
    pub is_final: bool,
    pub premiums: Premiums,
    pub is_inherited: bool,
    pub side_request: Option<SideRequest>,
}

impl Response {
    pub(super) fn new(key: Key, model: Rc<str>, at: At, side_request: Option<SideRequest>) -> Self {
        Self {
            key,
            key_is_local: false,
            model,
            tokens: Tokens::default(),
            thread: at.thread,
            line: at.place.line,
            lines_before: 0,
            lines_after: 0,
            time: at.time,
            latency_ms: 0,
            is_final: true,
            premiums: Premiums::default(),
            is_inherited: at.is_inherited,
            side_request,
        }
    }

    /// What `total` holds beyond the lines of its session.
    pub fn remainder_of(
        total: &SessionTotal,
        session: Key,
        model: Rc<str>,
        tokens: Tokens,
    ) -> Self {
        Self {
            key: session.and(Key::of(&*model).0),
            key_is_local: false,
            model,
            tokens,
            thread: 0,
            line: total.line,
            lines_before: 0,
            lines_after: 0,
            time: total.time,
            latency_ms: 0,
            is_final: true,
            premiums: Premiums::default(),
            is_inherited: false,
            side_request: Some(SideRequest::Remainder),
        }
    }

    /// Notes that the line holds something that it wrote.
    pub(super) fn reach(&mut self, line: u64) {
        let distance = u32::try_from(self.line.abs_diff(line)).unwrap_or(u32::MAX);
        let side = if line < self.line { &mut self.lines_before } else { &mut self.lines_after };
        *side = distance.max(*side);
    }

    pub fn is_remainder(&self) -> bool {
        self.side_request == Some(SideRequest::Remainder)
    }
}

/// The client's last count for a whole session. Only all of the session's logs together can tell
/// what it holds beyond their lines.
#[derive(Clone, Serialize, Deserialize)]
pub struct SessionTotal {
    pub by_model: Vec<(Rc<str>, Tokens)>,
    pub line: u64,
    pub time: Option<Time>,
    /// The time of the first prompt after it.
    pub(super) resumed_at: Option<Time>,
}

impl SessionTotal {
    /// Whether the response came before it, and not in a later run of the session.
    pub fn can_hold(&self, response: &Response) -> bool {
        self.resumed_at.is_none() || response.time < self.resumed_at || response.time <= self.time
    }
}
