//! Which calls count as the same call again, whatever the rules then make of repeats.

use serde_json::{Value, json};

use crate::support::claude::*;
use crate::support::*;

const ROUNDS: usize = 5;

/// The counts of the loops in a session that holds these lines for each round.
fn loop_counts(home: &Home, server: &mut Server, round: impl Fn(&str) -> Vec<Value>) -> Value {
    let mut lines = vec![user("go")];
    for number in 0..ROUNDS {
        lines.extend(round(&format!("call-{number}")));
    }
    home.session(&lines);
    column(&server.call("get_problems", json!({"session_id": SESSION}))["loops"], "count")
}

#[test]
fn saving_a_commands_output_changes_a_file_but_hides_no_loop() {
    let home = Home::new();
    let mut server = home.server();
    for command in ["cargo test > run.txt 2>&1", "cargo test | tee run.txt"] {
        let round = |id: &str| vec![runs(id, command), result(id, "3 failed")];
        assert_eq!(loop_counts(&home, &mut server, round), json!([ROUNDS]), "{command}");
        assert_like(
            &server.call("get_changed_files", json!({}))["files"],
            json!([{"path": "/home/dev/app/run.txt", "certain": false}]),
        );
    }
}

#[test]
fn calls_that_a_gateway_gives_one_id_are_each_counted() {
    let home = Home::new();
    let mut server = home.server();
    let round = |_: &str| vec![runs("same-id", "cargo build"), failure("same-id", "no linker")];
    assert_eq!(loop_counts(&home, &mut server, round), json!([ROUNDS]));
    assert_like(
        &server.call("get_agent_states", json!({}))["agents"],
        json!([{"calls": ROUNDS, "errors": ROUNDS}]),
    );
}

#[test]
fn a_description_is_incidental_only_to_a_tool_that_is_known() {
    let home = Home::new();
    let mut server = home.server();
    for (tool, expected) in [("Bash", json!([ROUNDS])), ("mcp__tracker__file_bug", json!([]))] {
        let round = |id: &str| {
            vec![calls(id, tool, json!({"command": "ls", "description": id})), result(id, "ok")]
        };
        assert_eq!(loop_counts(&home, &mut server, round), expected, "{tool}");
    }
}

#[test]
fn another_servers_tool_is_no_poll_although_it_has_one_of_our_names() {
    let home = Home::new();
    let mut server = home.server();
    for tool in ["mcp__grafana__search_logs", "mcp__modem__read_line"] {
        let round = |id: &str| vec![calls(id, tool, json!({})), failure(id, "unreachable")];
        assert_eq!(loop_counts(&home, &mut server, round), json!([ROUNDS]), "{tool}");
    }
}

/// A user names the server when adding it to a client.
#[test]
fn a_tool_that_only_we_have_is_a_poll_under_any_server_name() {
    let home = Home::new();
    let tool = "mcp__watch__get_last_status";
    let round = |id: &str| vec![calls(id, tool, json!({})), failure(id, "no")];
    assert_eq!(loop_counts(&home, &mut home.server(), round), json!([]));
}

/// The guest has its own idea of which tools those are, and the host's list is the true one.
#[test]
fn exactly_our_read_only_tools_are_polls() {
    let home = Home::new();
    let mut server = home.server();
    let list = server.request("tools/list", json!({}));
    let tools = list["tools"].as_array().unwrap();
    assert!(!tools.is_empty());
    for tool in tools {
        let only_reads = tool["annotations"]["readOnlyHint"] == true;
        let expected = if only_reads { json!([]) } else { json!([ROUNDS]) };
        for server_name in ["subwatch", "plugin_subwatch_subwatch"] {
            let name = format!("mcp__{server_name}__{}", tool["name"].as_str().unwrap());
            let round = |id: &str| vec![calls(id, &name, json!({})), result(id, "{}")];
            assert_eq!(loop_counts(&home, &mut server, round), expected, "{name}");
        }
    }
}
