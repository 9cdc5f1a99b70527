//! What programs may rely on, one fact a line, in `tests/promises/`. A line that no longer holds is a break.
//!
//! `UPDATE=1 make test` adds the lines of what is new, and never removes one.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use subwatch::COMPONENT;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Type};
use wasmtime::{Config, Engine, OptLevel};

use crate::support::Home;

fn keep(name: &str, facts: Vec<String>) {
    let path = format!("{}/tests/promises/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    let promised: BTreeSet<String> =
        fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();
    let facts = BTreeSet::from_iter(facts);
    let (broken, new) =
        (Vec::from_iter(promised.difference(&facts)), Vec::from_iter(facts.difference(&promised)));
    assert!(broken.is_empty(), "these promises are broken: {broken:#?}\nNow there is: {new:#?}");
    if std::env::var_os("UPDATE").is_some() {
        return fs::write(path, facts.iter().map(|fact| format!("{fact}\n")).collect::<String>())
            .unwrap();
    }
    assert!(new.is_empty(), "to promise these, run UPDATE=1 make test: {new:#?}");
}

/// Spells the component's types much as WIT does.
struct Wit {
    engine: Engine,
    named: Vec<(String, Type)>,
}

impl Wit {
    /// Each item by its name, and each within an instance by both names.
    fn flatten<'a>(
        &self,
        items: impl Iterator<Item = (&'a str, ComponentItem)>,
    ) -> Vec<(String, ComponentItem)> {
        let within = |(name, item): (&str, ComponentItem)| match item {
            ComponentItem::ComponentInstance(instance) => instance
                .exports(&self.engine)
                .map(|(inner, item)| (format!("{name}#{inner}"), item.ty))
                .collect(),
            item => vec![(name.to_owned(), item)],
        };
        items.flat_map(within).collect()
    }

    fn name(&self, ty: &Type) -> String {
        let known = self.named.iter().find(|(_, known)| known == ty);
        known
            .map_or_else(|| self.shape(ty), |(name, _)| name.rsplit('#').next().unwrap().to_owned())
    }

    fn shape(&self, ty: &Type) -> String {
        let maybe = |ty: Option<Type>| ty.map_or("_".into(), |ty| self.name(&ty));
        match ty {
            Type::Record(record) => {
                format!(
                    "record {{ {} }}",
                    self.list(record.fields().map(|field| (field.name, field.ty)))
                )
            }
            Type::Variant(variant) => {
                format!(
                    "variant {{ {} }}",
                    self.list(variant.cases().map(|case| (case.name, case.ty.unwrap())))
                )
            }
            Type::List(list) => format!("list<{}>", self.name(&list.ty())),
            Type::Option(option) => format!("option<{}>", self.name(&option.ty())),
            Type::Result(result) => {
                format!("result<{}, {}>", maybe(result.ok()), maybe(result.err()))
            }
            Type::Float64 => "f64".into(),
            simple => format!("{simple:?}").to_lowercase(),
        }
    }

    fn list<'a>(&self, members: impl Iterator<Item = (&'a str, Type)>) -> String {
        members
            .map(|(name, ty)| format!("{name}: {}", self.name(&ty)))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

#[test]
fn the_component_keeps_its_types_and_exports() {
    let engine = Engine::new(Config::new().cranelift_opt_level(OptLevel::None)).unwrap();
    let component = Component::new(&engine, COMPONENT).unwrap().component_type();
    let mut wit = Wit { engine: engine.clone(), named: Vec::new() };
    // `sandbox` pins the imports of WASI.
    let own_imports = component.imports(&engine).filter(|(name, _)| name.starts_with("subwatch:"));
    let items = wit
        .flatten(own_imports.chain(component.exports(&engine)).map(|(name, item)| (name, item.ty)));
    for (name, item) in &items {
        if let ComponentItem::Type(ty) = item {
            wit.named.push((name.clone(), ty.clone()));
        }
    }
    let fact = |(name, item): &(String, ComponentItem)| match item {
        ComponentItem::Type(ty) => format!("{name} = {}", wit.shape(ty)),
        ComponentItem::ComponentFunc(function) => {
            format!(
                "{name}: func({}) -> {}",
                wit.list(function.params()),
                wit.name(&function.results().next().unwrap())
            )
        }
        other => panic!("{name} is a {other:?}"),
    };
    keep("wit", items.iter().map(fact).collect());
}

/// A new argument has to be optional, so those that are required share a line. A reply may gain any field.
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
    keep("tools", facts);
}

/// From `--help`. The common options are promised once, on `subwatch` itself.
fn command_facts(home: &Home, words: &[&str], facts: &mut Vec<String>) {
    let (help, command) =
        (home.printed(&[words, &["-h"]].concat()), [&["subwatch"], words].concat().join(" "));
    let section = |title: &str| {
        let lines = help
            .lines()
            .skip_while(|line| *line != title)
            .skip(1)
            .take_while(|line| !line.is_empty());
        // A deeper line goes on with the description above it.
        let entries = lines.filter(|line| !line.starts_with("        "));
        entries.map(|line| line.trim_start().split("  ").next().unwrap()).collect::<Vec<_>>()
    };
    facts.push([vec![&*command], section("Arguments:")].concat().join(" "));
    let common = if words.is_empty() { section("Common options:") } else { Vec::new() };
    let flags =
        [section("Options:"), common].concat().into_iter().flat_map(|option| option.split(", "));
    facts.extend(
        flags
            .filter(|flag| !["-h", "--help"].contains(flag))
            .map(|flag| format!("{command} {flag}")),
    );
    for inner in section("Commands:").into_iter().filter(|inner| *inner != "help") {
        command_facts(home, &[words, &[inner]].concat(), facts);
    }
}

#[test]
fn the_commands_keep_their_flags() {
    let mut facts = Vec::new();
    command_facts(&Home::new(), &[], &mut facts);
    keep("commands", facts);
}
