//! What is written about the tools stays true. docs/tools.md is made from the tools' own
//! definitions. `UPDATE=1 make test` writes it anew.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::Home;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md");

const INTRODUCTION: &str = "\
# Tools

<!-- Generated from the tools' definitions by tests/it/manual.rs. -->

A reply is a JSON object, in `structuredContent` and again as text. A name with `?` may be left \
out. `tools/list` has the
full schemas, and [`wit/`](../wit) describes each field of a reply. For errors and limits see \
[logs.md](logs.md#limits).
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
    let is_required =
        object["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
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
            _ = writeln!(
                page,
                "| `{name}` | {} | {} |",
                text(&argument["type"]),
                text(&argument["description"])
            );
        }
        _ = writeln!(page, "\n→ `{}`", shape(&tool["outputSchema"]));
    }
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(PAGE).unwrap() == page,
        "docs/tools.md is out of date: run UPDATE=1 make test"
    );
}

/// Read as Wassette reads them: the first section of that name, without its version byte.
#[test]
fn the_component_describes_each_of_its_queries() {
    let home = Home::new();
    home.printed(&["component", "subwatch.wasm"]);
    let component = std::fs::read(home.path.join("subwatch.wasm")).unwrap();
    let name = b"\x0cpackage-docs\x01";
    let start = component.windows(name.len()).position(|bytes| bytes == name).unwrap() + name.len();
    let docs: Value = serde_json::from_slice(&component[start..]).unwrap();
    let queries = include_str!("../../wit/world.wit")
        .lines()
        .filter_map(|line| line.trim().strip_prefix("export "));
    let queries: Vec<_> = queries.filter_map(|line| Some(line.split_once(": func")?.0)).collect();
    assert!(queries.contains(&"get-last-status"));
    for query in queries {
        let text = docs["worlds"]["root"]["func_exports"][query]["docs"].as_str();
        assert!(text.is_some_and(|text| text.len() > 40), "{query}: {docs}");
    }
}
