//! Passing the responses of one instance's share of the logs to another instance.

use super::spending::Spending;
use crate::event::{Purpose, Tokens};
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;
use crate::transcript::Response;

/// The numbers of a response. The bytes of its model's name follow them.
const WORDS: usize = 9;

/// Keeps what cost depends on.
pub fn encode(spending: &Spending) -> Vec<u8> {
    let mut bytes = Vec::new();
    for response in spending.responses.iter().map(|spent| &spent.response) {
        let Tokens { input, output, cache_read, cache_write, cache_write_1h } = response.tokens;
        let flags = u64::from(response.is_final)
            | u64::from(response.fast) << 1
            | u64::from(response.purpose == Purpose::Remainder) << 2;
        let (time, name_length) =
            (response.time.unwrap_or_default().0 as u64, response.model.len() as u64);
        let words: [u64; WORDS] = [
            response.key.0,
            time,
            flags,
            input,
            output,
            cache_read,
            cache_write,
            cache_write_1h,
            name_length,
        ];
        bytes.extend(words.map(u64::to_le_bytes).as_flattened());
        bytes.extend(response.model.as_bytes());
    }
    bytes
}

/// `None` if the bytes are not from [`encode`].
pub fn decode_into(spending: &mut Spending, mut bytes: &[u8]) -> Option<()> {
    let mut models = Set::<Rc<str>>::default();
    while !bytes.is_empty() {
        let words: &[[u8; 8]; WORDS] =
            bytes.split_off(..WORDS * 8)?.as_chunks().0.try_into().ok()?;
        let [key, time, flags, input, output, cache_read, cache_write, cache_write_1h, name_length] =
            words.map(u64::from_le_bytes);
        let model = str::from_utf8(bytes.split_off(..usize::try_from(name_length).ok()?)?).ok()?;
        spending.add(
            0,
            Response {
                key: Key(key),
                key_is_local: false,
                model: models.get_or_insert_with(model, |model| model.into()).clone(),
                tokens: Tokens { input, output, cache_read, cache_write, cache_write_1h },
                thread: 0,
                line: 0,
                time: Some(Time(time as i64)),
                latency_ms: 0,
                is_final: flags & 1 != 0,
                fast: flags & 2 != 0,
                inherited: false,
                purpose: if flags & 4 != 0 { Purpose::Remainder } else { Purpose::Conversation },
            },
        );
    }
    Some(())
}
