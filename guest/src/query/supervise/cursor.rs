//! What a caller has already seen of a session's agents, in a few bytes an agent.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::key::Key;
use crate::prelude::*;

const VERSION: u8 = 1;

/// An agent's id with its state, and then its last line, hashed.
pub type Mark = [u8; STATE_BYTES + LINE_BYTES];
const STATE_BYTES: usize = 4;
const LINE_BYTES: usize = 2;

pub fn mark(agent: &str, state: &str, last_line: u64) -> Mark {
    let [a, b, c, d, ..] = Key::of(agent).and(Key::of(state).0).0.to_le_bytes();
    let [e, f, ..] = last_line.to_le_bytes();
    [a, b, c, d, e, f]
}

fn header(session: &str) -> [u8; 3] {
    let [a, b, ..] = Key::of(session).0.to_le_bytes();
    [VERSION, a, b]
}

pub fn encode(session: &str, marks: impl Iterator<Item = Mark>) -> String {
    URL_SAFE_NO_PAD.encode(header(session).into_iter().chain(marks.flatten()).collect::<Vec<u8>>())
}

pub struct Cursor(Vec<Mark>);

impl Cursor {
    pub fn decode(text: &str, session: &str) -> Result<Self> {
        let refusal = |why| {
            Error::InvalidArgument(format!(
                "cursor {why}. Pass the cursor of an earlier reply, or leave it out."
            ))
        };
        let bytes = URL_SAFE_NO_PAD.decode(text).unwrap_or_default();
        let Some((own @ [VERSION, ..], (marks, []))) =
            bytes.split_first_chunk::<3>().map(|(header, rest)| (header, rest.as_chunks()))
        else {
            return Err(refusal("is not one that this tool made"));
        };
        if *own != header(session) {
            return Err(refusal("belongs to another session"));
        }
        let mut marks = marks.to_vec();
        marks.sort_unstable();
        Ok(Self(marks))
    }

    pub fn has(&self, mark: &Mark) -> bool {
        self.0.binary_search(mark).is_ok()
    }

    /// Whether the agent had this state, at whatever line.
    pub fn has_state(&self, mark: &Mark) -> bool {
        self.0.binary_search_by(|known| known[..STATE_BYTES].cmp(&mark[..STATE_BYTES])).is_ok()
    }
}
