//! JSON Schemas in the plain form that every client takes: no references, formats or lists of
//! types.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use super::JsonObject;

fn settings() -> SchemaSettings {
    SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true)
}

/// As schemars makes it, but for references.
pub fn with_formats<T: JsonSchema>() -> Value {
    settings().into_generator().into_root_schema_for::<T>().to_value()
}

pub fn of_arguments<T: JsonSchema>() -> JsonObject {
    generate::<T>(settings())
}

pub fn of_reply<T: JsonSchema>() -> JsonObject {
    generate::<T>(settings().for_serialize().with_transform(RecursiveTransform(spell_out_nulls)))
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> JsonObject {
    let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    let mut keywords = std::mem::take(generator.into_root_schema_for::<T>().ensure_object());
    // The tool has its own.
    keywords.shift_remove("description");
    keywords
}

/// A field of a reply that is always there, and may be null, says so with `anyOf`.
fn spell_out_nulls(schema: &mut Schema) {
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let Some(Value::Object(fields)) = schema.get_mut("properties") else { return };
    for (name, field) in fields {
        if field["type"].is_array() && required.contains(&json!(name)) {
            *field = json!({"anyOf": [field.take(), {"type": "null"}]});
        }
    }
}

/// Each byte of `tools/list` takes room in a model's context.
fn simplify(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, value| !goes_without_saying(keyword, value));
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // The second type is null, which stands for a field that is left out.
    if let Some(types @ Value::Array(_)) = keywords.get_mut("type") {
        *types = types[0].take();
    }
}

fn goes_without_saying(keyword: &str, value: &Value) -> bool {
    match keyword {
        "$schema" | "title" | "format" => true,
        // That of a doc comment which only Rust readers need.
        "description" => value == "",
        "minimum" => value == 0,
        "default" => value == false || value.is_null(),
        _ => false,
    }
}
