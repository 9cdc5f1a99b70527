//! From a call's JSON to a tool's arguments, with errors that name the argument and what it takes.

use serde::Deserialize;
use serde_json::Value;

use super::{JsonObject, Tool, schema};
use crate::{Error, ErrorKind, Result};

pub const MAX_REQUEST_BYTES: usize = 4 << 20;

pub fn parse<T: Tool>(mut given: JsonObject) -> Result<T> {
    // Many clients fill what they leave out with null.
    given.retain(|_, value| !value.is_null());
    let mut given = Value::Object(given);
    if given.to_string().len() > MAX_REQUEST_BYTES {
        return Err(too_large());
    }
    if let Ok(arguments) = <T as Deserialize>::deserialize(&given) {
        return Ok(arguments);
    }
    let schema = schema::with_formats::<T>();
    make_integers_fit(&mut given, &schema);
    serde_path_to_error::deserialize(&given).map_err(|error| explain(&error, &given, &schema))
}

pub fn too_large() -> Error {
    ErrorKind::TooLarge.because("the request is over 4 MiB. Send less in one call.")
}

/// To JSON Schema `5.0` is an integer, and so is `1e30`. One past its type's range means as much as the largest.
fn make_integers_fit(value: &mut Value, schema: &Value) {
    match value {
        Value::Object(members) => members
            .iter_mut()
            .for_each(|(name, member)| make_integers_fit(member, &schema["properties"][name])),
        Value::Array(items) => {
            items.iter_mut().for_each(|item| make_integers_fit(item, &schema["items"]))
        }
        Value::Number(number) => {
            let whole = number
                .as_u64()
                .or(number.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| n as u64));
            match (whole, schema["format"].as_str()) {
                (Some(whole), Some("uint32")) => *number = whole.min(u32::MAX.into()).into(),
                (Some(whole), Some("uint64")) => *number = whole.into(),
                _ => {}
            }
        }
        _ => {}
    }
}

fn explain(
    error: &serde_path_to_error::Error<serde_json::Error>,
    given: &Value,
    schema: &Value,
) -> Error {
    use serde_path_to_error::Segment;
    let (value, schema) =
        error.path().iter().fold((given, schema), |(value, schema), step| match step {
            Segment::Seq { index } => (&value[index], &schema["items"]),
            Segment::Map { key } => (&value[key], &schema["properties"][key]),
            _ => (value, schema),
        });
    let (path, cause) = (shortened(&error.path().to_string()), error.inner().to_string());
    let message = if let Some(name) =
        cause.strip_prefix("missing field `").and_then(|rest| rest.strip_suffix('`'))
    {
        let within = if path == "." { String::new() } else { format!("{path}.") };
        format!("{within}{name} is missing. Pass {}.", expected(&schema["properties"][name]))
    } else if cause.starts_with("unknown field") {
        let known =
            cause.rsplit_once(", expected ").map_or("", |(_, known)| known).replace('`', "");
        format!("{path} is not an argument of this tool. Use {known}.")
    } else {
        format!("{path} is {}. Pass {}.", shortened(&value.to_string()), expected(schema))
    };
    ErrorKind::InvalidArgument.because(message)
}

fn expected(schema: &Value) -> &'static str {
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("integer") => "a whole number, 0 or more",
        Some("number") => "a number",
        Some("string") => "a string",
        Some("boolean") => "true or false",
        Some("array") => "a list",
        Some("object") => "an object",
        _ => "a value that fits the tool's schema",
    }
}

fn shortened(text: &str) -> String {
    text.char_indices()
        .nth(80)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
