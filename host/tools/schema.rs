//! JSON Schemas in the plain form that every client takes: no references, formats or lists of types.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::JsonObject;
use super::reply::{NOTES, NULLABLE, RAW_JSON};

/// As schemars makes it, but for references.
pub fn with_formats<T: JsonSchema>() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

pub fn of_arguments<T: JsonSchema>() -> JsonObject {
    top_level(with_formats::<T>(), false)
}

pub fn of_reply<T: JsonSchema>() -> JsonObject {
    top_level(with_formats::<T>(), true)
}

fn top_level(mut schema: Value, is_reply: bool) -> JsonObject {
    simplify(&mut schema, is_reply);
    let Value::Object(mut schema) = schema else { return JsonObject::new() };
    // The tool has its own.
    schema.shift_remove("description");
    schema
}

/// Each byte of `tools/list` takes room in a model's context.
fn goes_without_saying(keyword: &str, value: &Value) -> bool {
    match keyword {
        // That of a doc comment which only Rust readers need.
        "description" => value == "",
        "minimum" => value == 0,
        "default" => value == false,
        _ => false,
    }
}

fn simplify(schema: &mut Value, is_reply: bool) {
    if schema["properties"].get(RAW_JSON).is_some() {
        // Some clients refuse a schema that names no type.
        let types = ["object", "array", "string", "number", "boolean", "null"];
        *schema = json!({"anyOf": types.map(|name| json!({"type": name}))});
    }
    let Value::Object(keywords) = schema else { return };
    keywords.retain(|keyword, value| {
        !matches!(keyword.as_str(), "$schema" | "title" | "format") && !value.is_null()
    });
    keywords.retain(|keyword, value| !goes_without_saying(keyword, value));
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if let Some(types @ Value::Array(_)) = keywords.get_mut("type") {
        *types = types[0].take();
    }
    if let Some(items) = keywords.get_mut("items") {
        simplify(items, is_reply);
    }
    if let Some(Value::Array(required)) = keywords.get_mut("required").filter(|_| is_reply) {
        required.retain(|name| name != NOTES);
    }
    for (name, field) in
        keywords.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
    {
        let is_nullable = is_reply && field["type"].is_array() && NULLABLE.contains(&name.as_str());
        simplify(field, is_reply);
        if is_nullable {
            *field = json!({"anyOf": [field.take(), {"type": "null"}]});
        }
    }
}
