//! The files of the Claude Code plugin fit the binary.

use serde_json::{Value, json};

use crate::support::*;

const SKILL: &str = include_str!("../../plugin/skills/supervise/SKILL.md");

fn read(name: &str) -> Value {
    let path = format!("{}/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap().parse().unwrap()
}

#[test]
fn the_marketplace_leads_to_the_plugin() {
    let entry = read(".claude-plugin/marketplace.json")["plugins"][0].take();
    let folder = entry["source"].as_str().unwrap();
    assert_eq!(read(&format!("{folder}/.claude-plugin/plugin.json"))["name"], entry["name"]);
}

#[test]
fn every_command_is_one_that_the_binary_has() {
    let server = read("plugin/.mcp.json")["mcpServers"]["subwatch"].take();
    assert_eq!(server, json!({"command": "subwatch", "args": ["mcp"]}));
    let monitors = read("plugin/monitors/monitors.json");
    assert!(monitors[0]["name"].is_string() && monitors[0]["description"].is_string());
    let hooks = read("plugin/hooks/hooks.json")["hooks"].take();
    let after = |event: &str| &hooks[event][0]["hooks"][0];

    let home = Home::new();
    for entry in [&monitors[0], after("PostToolUse"), after("PostToolUseFailure")] {
        let command = entry["command"].as_str().unwrap().trim_end_matches("; exit 0");
        let words: Vec<_> = command.split(' ').chain(["--help"]).collect();
        assert_eq!(words[0], "subwatch");
        let usage = format!("Usage: subwatch {}", words[1]);
        assert!(home.printed(&words[1..]).contains(&usage), "{command}");
    }
}

#[cfg(unix)]
#[test]
fn a_missing_binary_is_explained_at_the_start_and_fails_no_hook() {
    use std::os::unix::fs::symlink;
    let home = Home::new();
    let hooks = read("plugin/hooks/hooks.json")["hooks"].take();
    let printed_at = |event: &str| {
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", hooks[event][0]["hooks"][0]["command"].as_str().unwrap()]);
        shell.env_clear().env("PATH", &home.path);
        shell.env("CLAUDE_PLUGIN_ROOT", concat!(env!("CARGO_MANIFEST_DIR"), "/plugin"));
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{event}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    symlink("/bin/sh", home.path.join("sh")).unwrap();
    let said: Value = printed_at("SessionStart").parse().unwrap();
    assert!(said["systemMessage"].as_str().unwrap().contains("docs/installing.md"), "{said}");
    assert_eq!([printed_at("PostToolUse"), printed_at("PostToolUseFailure")], ["", ""]);

    symlink(env!("CARGO_BIN_EXE_subwatch"), home.path.join("subwatch")).unwrap();
    assert_eq!(printed_at("SessionStart"), "");
}

#[test]
fn the_plugin_has_the_crates_version() {
    assert_eq!(read("plugin/.claude-plugin/plugin.json")["version"], env!("CARGO_PKG_VERSION"));
}

/// `asyncRewake` hangs `claude -p`, and what an `async` hook says goes to the parent instead.
#[test]
fn no_hook_runs_in_the_background() {
    let hooks = read("plugin/hooks/hooks.json");
    assert_eq!(hooks["hooks"].as_object().unwrap().len(), 3);
    assert!(!hooks.to_string().contains("async"), "{hooks}");
}

#[test]
fn the_skill_has_its_header_and_names_only_tools_that_exist() {
    assert!(SKILL.starts_with("---\nname: supervise\ndescription: "));
    let tools = column(&Home::new().server().request("tools/list", json!({}))["tools"], "name");
    let named: Vec<_> = SKILL.split('`').filter(|word| word.starts_with("get_")).collect();
    assert!(!named.is_empty());
    for name in named {
        assert!(tools.as_array().unwrap().contains(&json!(name)), "{name}");
    }
}

/// A header is YAML, in which a colon and a space end a plain value.
#[test]
fn the_skills_description_is_one_yaml_value() {
    let description = SKILL.lines().find_map(|line| line.strip_prefix("description: ")).unwrap();
    assert!(!description.contains(": ") && !description.contains(" #"), "{description}");
}
