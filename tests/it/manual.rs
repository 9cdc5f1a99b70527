//! docs/tools.md is made from the tools' own definitions. `UPDATE_DOCS=1 make test` writes it anew.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::Home;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md");

const INTRODUCTION: &str = "\
# Tools

<!-- Generated from the tools' definitions by tests/it/manual.rs. -->

A reply is a JSON object, in `structuredContent` and again as text. A name with `?` may be left out. `tools/list` has the
full schemas, and [`wit/`](../wit) describes each field of a reply. For errors and limits see [logs.md](logs.md#limits).
";

/// `{a, b?, c: [{d}]}`
fn shape(schema: &Value) -> String {
    match (schema["properties"].as_object(), schema.get("items")) {
        (Some(fields), _) => {
            let field = |(name, field): (&String, &Value)| match shape(field) {
                inner if inner.is_empty() => marked(schema, name),
                inner => format!("{}: {inner}", marked(schema, name)),
            };
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        (_, Some(items)) => format!("[{}]", shape(items)),
        _ => String::new(),
    }
}

fn marked(object: &Value, name: &str) -> String {
    let is_required = object["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
    let is_null_instead = object["properties"][name].get("anyOf").is_some();
    format!("{name}{}", if is_required || is_null_instead { "" } else { "?" })
}

#[test]
fn the_page_on_tools_is_up_to_date() {
    let text = |value: &Value| value.as_str().unwrap_or_default().replace('<', "&lt;");
    let mut page = INTRODUCTION.to_owned();
    for tool in Home::new().server().request("tools/list", json!({}))["tools"].as_array().unwrap() {
        let (name, description) = (text(&tool["name"]), text(&tool["description"]));
        _ = write!(page, "\n## {name}\n\n{description}\n\n| Argument | Type | |\n|---|---|---|\n");
        for (name, argument) in tool["inputSchema"]["properties"].as_object().unwrap() {
            let name = marked(&tool["inputSchema"], name);
            _ = writeln!(page, "| `{name}` | {} | {} |", text(&argument["type"]), text(&argument["description"]));
        }
        _ = writeln!(page, "\n→ `{}`", shape(&tool["outputSchema"]));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PAGE).unwrap() == page,
        "docs/tools.md is out of date: run UPDATE_DOCS=1 make test"
    );
}
