//! From a call's JSON to a tool's arguments, with errors that name the argument and what it takes.

use serde::Deserialize;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};

use super::{JsonObject, Tool, schema};
use crate::{Error, ErrorKind, Result};

pub const MAX_REQUEST_BYTES: usize = 4 << 20;
const MAX_QUOTED_CHARS: usize = 80;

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
    serde_path_to_error::deserialize(&given)
        .map_err(|error| ErrorKind::InvalidArgument.because(explain(error.path(), &given, &schema)))
}

pub fn too_large() -> Error {
    ErrorKind::TooLarge.because("the request is over 4 MiB. Send less in one call.")
}

/// To JSON Schema `5.0` is an integer, and so is `1e30`. One past its type's range means as much as
/// the largest.
fn make_integers_fit(value: &mut Value, schema: &Value) {
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                make_integers_fit(member, &schema["properties"][name]);
            }
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| make_integers_fit(item, &schema["items"]));
        }
        Value::Number(number) => {
            let whole_float = number.as_f64().filter(|float| *float >= 0.0 && float.fract() == 0.0);
            let whole = number.as_u64().or(whole_float.map(|float| float as u64));
            match (whole, schema["format"].as_str()) {
                (Some(whole), Some("uint32")) => *number = whole.min(u32::MAX.into()).into(),
                (Some(whole), Some("uint64")) => *number = whole.into(),
                _ => {}
            }
        }
        _ => {}
    }
}

/// What is wrong at `path`, going by the schema.
fn explain(path: &Path, mut value: &Value, mut schema: &Value) -> String {
    let place = shortened(&path.to_string());
    for step in path {
        match step {
            Segment::Seq { index } => {
                value = &value[index];
                schema = &schema["items"];
            }
            Segment::Map { key } if schema["properties"].get(key).is_none() => {
                let known = schema["properties"].as_object().into_iter().flat_map(JsonObject::keys);
                let known = known.map(String::as_str).collect::<Vec<_>>().join(", ");
                return format!("{place} is not an argument of this tool. Use one of {known}.");
            }
            Segment::Map { key } => {
                value = &value[key];
                schema = &schema["properties"][key];
            }
            Segment::Enum { .. } | Segment::Unknown => {}
        }
    }
    let mut required =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.find(|name| value.is_object() && value.get(name).is_none()) {
        let within = if path.iter().len() == 0 { String::new() } else { format!("{place}.") };
        return format!(
            "{within}{name} is missing. Pass {}.",
            expected(&schema["properties"][name])
        );
    }
    format!("{place} is {}. Pass {}.", shortened(&value.to_string()), expected(schema))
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
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
