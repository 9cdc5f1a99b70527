//! What a caller has already seen of a session's agents, or of all sessions, in a few bytes each.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::api::{Reason, State};
use crate::key::Key;
use crate::prelude::*;

const VERSION: u8 = 1;

/// A hash of an agent's id, state and reason, and then the low bytes of its last line.
pub type Mark = [u8; STATE_BYTES + LINE_BYTES];
const STATE_BYTES: usize = 4;
const LINE_BYTES: usize = 2;

/// It hashes names and not the order of cases, so that a cursor outlives an upgrade.
pub fn mark(agent: &str, state: State, reason: Option<Reason>, last_line: u64) -> Mark {
    let mut key = Key::of(agent).and(Key::of(state.name()).0);
    if let Some(reason) = reason {
        key = key.and(Key::of(reason.name()).0);
    }
    let [a, b, c, d, ..] = key.0.to_le_bytes();
    let [e, f, ..] = last_line.to_le_bytes();
    [a, b, c, d, e, f]
}

fn header(session: &str) -> [u8; 3] {
    let [a, b, ..] = Key::of(session).0.to_le_bytes();
    [VERSION, a, b]
}

pub fn encode(session: &str, marks: impl Iterator<Item = Mark>) -> String {
    let bytes: Vec<u8> = header(session).into_iter().chain(marks.flatten()).collect();
    URL_SAFE_NO_PAD.encode(bytes)
}

/// The marks, sorted.
pub struct Cursor(Vec<Mark>);

impl Cursor {
    pub fn decode(text: &str, session: &str) -> Result<Self> {
        let bytes = URL_SAFE_NO_PAD.decode(text).unwrap_or_default();
        let Some((own_header @ [VERSION, ..], rest)) = bytes.split_first_chunk::<3>() else {
            return Err(refusal("is not one that this tool made"));
        };
        let (marks, []) = rest.as_chunks() else {
            return Err(refusal("is not one that this tool made"));
        };
        if *own_header != header(session) {
            return Err(refusal("belongs to another session"));
        }
        let mut marks = marks.to_vec();
        marks.sort_unstable();
        Ok(Self(marks))
    }

    pub fn has(&self, mark: &Mark) -> bool {
        self.0.binary_search(mark).is_ok()
    }

    /// Whether the agent had this state and reason, at whatever line.
    pub fn has_state(&self, mark: &Mark) -> bool {
        self.0.binary_search_by(|known| known[..STATE_BYTES].cmp(&mark[..STATE_BYTES])).is_ok()
    }
}

fn refusal(why: &str) -> Error {
    Error::InvalidArgument(format!(
        "`cursor` {why}. Pass the cursor of an earlier reply, or leave it out."
    ))
}
