//! From a WIT record to the JSON that callers get. [`super::schema`] does the same to its schema.

use serde::Serialize;
use serde_json::Value;

use crate::{ErrorKind, Result};

const MAX_REPLY_BYTES: usize = 8 << 20;

/// The fields that are sent as null. Every other is left out when it does not apply.
pub(super) const NULLABLE: [&str; 3] = ["turn_n", "status", "subject"];

/// Left out when it is empty.
pub(super) const NOTES: &str = "notes";

/// The one field of the record that stands for any JSON value.
pub(super) const RAW_JSON: &str = "raw_json";

pub struct Reply {
    pub value: Value,
    /// `value` as compact JSON.
    pub text: String,
}

impl Reply {
    pub fn of(record: &impl Serialize) -> Result<Self> {
        let mut value = serde_json::to_value(record)
            .map_err(|error| ErrorKind::Internal.because(error.to_string()))?;
        tidy(&mut value);
        let text = value.to_string();
        if text.len() > MAX_REPLY_BYTES {
            return Err(ErrorKind::TooLarge.because(
                "the reply is over 8 MiB. Ask for a smaller count or limit, or set max_chars.",
            ));
        }
        Ok(Self { value, text })
    }
}

fn tidy(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(fields) => {
            if let Some(Value::String(json)) = fields.get_mut(RAW_JSON) {
                *value = serde_json::from_str(json).unwrap_or_else(|_| std::mem::take(json).into());
                return;
            }
            fields.retain(|name, field| match field {
                Value::Null => NULLABLE.contains(&name.as_str()),
                Value::Array(items) => name != NOTES || !items.is_empty(),
                _ => true,
            });
            fields.values_mut().for_each(tidy);
        }
        // 900 rather than 900.0: shorter, and what a recorded session gave.
        Value::Number(number) => {
            if let Some(whole) =
                number.as_str().strip_suffix(".0").and_then(|whole| whole.parse::<u64>().ok())
            {
                *number = whole.into();
            }
        }
        _ => {}
    }
}
