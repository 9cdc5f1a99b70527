//! The tools' arguments and replies, from `tools/list`.

use serde_json::{Value, json};

use super::{compare, keep};
use crate::support::Home;

/// A new argument has to be optional, so those that are required share a line. A reply may gain any
/// field.
fn schema_facts(path: String, schema: &Value, is_reply: bool, facts: &mut Vec<String>) {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let kind = |schema: &Value| schema["type"].as_str().unwrap().to_owned();
    let kinds = schema["anyOf"]
        .as_array()
        .map(|choices| choices.iter().map(kind).collect::<Vec<_>>().join(" or "));
    facts.push(format!("{path}: {}", kinds.unwrap_or_else(|| kind(schema))));
    if !is_reply && schema.get("properties").is_some() {
        facts.push(format!("{path} requires {}", json!(required)));
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let is_always_there = required.contains(&json!(name)) || field.get("anyOf").is_some();
        let mark = if is_reply && !is_always_there { "?" } else { "" };
        schema_facts(format!("{path}.{name}{mark}"), field, is_reply, facts);
    }
    if let Some(items) = schema.get("items") {
        schema_facts(format!("{path}[]"), items, is_reply, facts);
    }
}

#[test]
fn the_tools_keep_their_arguments_and_replies() {
    let mut facts = Vec::new();
    for tool in Home::new().server().request("tools/list", json!({}))["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        schema_facts(format!("{name} arguments"), &tool["inputSchema"], false, &mut facts);
        schema_facts(format!("{name} reply"), &tool["outputSchema"], true, &mut facts);
    }
    keep("tools", facts, keeps);
}

/// A required argument may become optional. That it still exists is promised by a line of its own.
fn keeps(fact: &str, promise: &str) -> bool {
    let (Some((object, required)), Some((promised_object, promised))) =
        (fact.split_once(" requires "), promise.split_once(" requires "))
    else {
        return fact == promise;
    };
    let names = |list| serde_json::from_str::<Vec<String>>(list).unwrap();
    let required = names(required);
    let mut still_required = names(promised);
    still_required.retain(|name| required.contains(name));
    object == promised_object && required == still_required
}

#[test]
fn an_argument_may_become_optional_but_not_required() {
    let facts = |names: &[&str], required: &[&str]| {
        let properties: Value =
            names.iter().map(|name| (*name, json!({"type": "string"}))).collect();
        let schema = json!({"type": "object", "properties": properties, "required": required});
        let mut facts = Vec::new();
        schema_facts("tool arguments".into(), &schema, false, &mut facts);
        facts
    };
    let promised = facts(&["a", "b", "c"], &["a", "b"]).join("\n");
    let broken = |names, required| compare(&promised, facts(names, required), keeps).broken;

    assert!(broken(&["a", "b", "c"], &["b"]).is_empty());
    assert!(broken(&["a", "b", "c", "d"], &[]).is_empty());
    let requirement = [r#"tool arguments requires ["a","b"]"#];
    assert_eq!(broken(&["a", "b", "c"], &["a", "b", "c"]), requirement);
    assert_eq!(broken(&["a", "b", "c"], &["c"]), requirement);
    assert_eq!(broken(&["a", "b", "c", "d"], &["a", "b", "d"]), requirement);
    assert_eq!(broken(&["a", "b", "c"], &["b", "a"]), requirement);
    assert_eq!(broken(&["a", "c"], &["a"]), ["tool arguments.b: string"]);
    assert!(!keeps("other arguments requires []", requirement[0]));
}
