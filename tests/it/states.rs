//! Which state an agent is in.

use serde_json::Value;
use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

const OLD: i64 = 1000;

fn state_of(lines: Vec<Value>) -> Value {
    let home = Home::new();
    home.session(&lines);
    home.server().call("get_agent_states", json!({"session_id": SESSION}))["agents"][0].take()
}

fn aged(lines: impl IntoIterator<Item = Value>, seconds: i64) -> Vec<Value> {
    lines.into_iter().map(|line| line.ago(seconds)).collect()
}

fn failing(times: usize) -> Vec<Value> {
    (0..times)
        .flat_map(|try_| {
            [runs(&format!("t{try_}"), "make"), failure(&format!("t{try_}"), "Exit code 2")]
        })
        .collect()
}

#[test]
fn an_agent_by_its_own_lines() {
    let api_error = || {
        says("API Error: 529")
            .with(json!({"isApiErrorMessage": true, "message": {"model": "<synthetic>"}}))
    };
    let turn_closed = || record("system", json!({"subtype": "turn_duration"}));
    let edit = [calls("e", "Edit", json!({"file_path": "/a"})), result("e", "ok")];
    let others: Vec<_> = (0..5)
        .flat_map(|n| [runs(&format!("o{n}"), &format!("ls {n}")), result(&format!("o{n}"), "")])
        .collect();
    for (lines, state, evidence) in [
        (vec![user("go")], "working", "no response yet"),
        (vec![user("go"), says("Looking.")], "working", "mid-turn"),
        (vec![user("go"), runs("t", "make")], "working", "Bash pending"),
        (
            vec![
                user("go"),
                record("system", json!({"subtype": "api_error", "error": {"status": 529}})),
            ],
            "working",
            "retrying after an API error 529",
        ),
        (
            vec![
                user("go"),
                answers("Done."),
                record("last-prompt", json!({})),
                user("<command-name>/exit</command-name>"),
            ],
            "finished",
            "line 2",
        ),
        (vec![user("go"), says("Done."), turn_closed()], "finished", "line 3"),
        (vec![answers("Done."), user("More, please.")], "working", "no response yet"),
        (aged([user("go"), says("Done.")], OLD), "finished", "inferred"),
        (
            aged([user("go"), says("Next:").stopping("tool_use")], OLD),
            "stalled",
            "silent for 16 min",
        ),
        (aged([user("go"), runs("t", "make")], OLD), "stalled", "Bash pending for 16 min"),
        (
            vec![runs("t", "make").ago(OLD), record("progress", json!({}))],
            "working",
            "Bash pending for 16 min",
        ),
        (aged([calls("q", "AskUserQuestion", json!({}))], OLD), "waiting", "awaited a person"),
        (vec![user("go"), api_error(), turn_closed()], "failed", "API Error: 529"),
        (vec![api_error(), user("Try again.")], "working", "no response yet"),
        (
            vec![
                runs("t", "make"),
                user("[Request interrupted by user for tool use]"),
                turn_closed(),
            ],
            "interrupted",
            "line 2",
        ),
        (
            vec![runs("t", "cat log"), result("t", "[Request interrupted by user]")],
            "working",
            "tool result",
        ),
        (vec![says("API Error: 529 is what the test prints.")], "working", "mid-turn"),
        (failing(2), "working", "tool result"),
        (failing(3), "looping", "3 times: Bash make"),
        ([failing(3), edit.into()].concat(), "working", "tool result"),
        ([failing(3), others].concat(), "working", "tool result"),
    ] {
        let agent = state_of(lines);
        assert!(
            agent["state"] == state && agent["evidence"].as_str().unwrap().contains(evidence),
            "expected {state} ({evidence}): {agent}"
        );
    }
}

#[test]
fn a_hand_back_is_an_agents_last_words() {
    let ends_turn = result("h", "ok").with(json!({"toolEndsTurn": true}));
    let agent = state_of(vec![
        says("Working."),
        calls("h", "SubagentHandback", json!({"message": "All\ndone."})),
        ends_turn,
    ]);
    assert_like(
        &agent,
        json!({"state": "finished", "last_text": "All done.", "calls": 1, "errors": 0}),
    );
}

#[test]
fn only_a_real_notice_ends_a_subagent() {
    let queued = |agent, status| {
        record("queue-operation", json!({"operation": "enqueue", "content": notice(agent, status)}))
    };
    let attached = record(
        "attachment",
        json!({"attachment": {"type": "queued_command", "prompt": notice("a3", "killed")}}),
    );
    let quoting = notice("a1", "completed")
        .replace("</status>", &format!("</status><result>{}</result>", notice("a5", "failed")));
    let home = Home::new();
    let agents = ["a1", "a2", "a3", "a4", "a5", "a6"];
    for agent in agents {
        home.subagent(agent, &aged([user("job"), runs("t", "make")], 50));
    }
    home.subagent("a6", &[user("job").ago(50), user("One more thing.").ago(10)]);
    let mut lines = aged(agents.into_iter().flat_map(launches), 60);
    lines.extend([
        queued("a6", "completed").ago(20),
        user(quoting),
        queued("a2", "failed"),
        attached,
        user(notice("a6", "completed")),
    ]);
    lines.extend([
        runs("c", "cat log"),
        result("c", &notice("a4", "completed")),
        answers(&notice("a4", "failed")),
    ]);
    home.session(&lines);
    let expected = json!({
        "main": "waiting",
        "a1": "finished",
        "a2": "failed",
        "a3": "interrupted",
        "a4": "working",
        "a5": "working",
        "a6": "working",
    });
    assert_eq!(states(&mut home.server(), SESSION), expected);
}

#[test]
fn a_foreground_launch_ends_with_its_result() {
    for (ending, main, subagent) in [
        (None, "waiting", "working"),
        (Some(result("t", "Report.")), "working", "finished"),
        (Some(failure("t", "Agent terminated early")), "working", "failed"),
        (Some(failure("t", "The user doesn't want to proceed")), "working", "interrupted"),
    ] {
        let home = Home::new();
        home.subagent("a1", &aged([user("Count the trees."), says("Counting.")], 5));
        home.session(
            &[calls("t", "Task", json!({"prompt": "Count the trees."})).ago(6)]
                .into_iter()
                .chain(ending)
                .collect::<Vec<_>>(),
        );
        assert_eq!(states(&mut home.server(), SESSION), json!({"main": main, "a1": subagent}));
    }
}

#[test]
fn a_silent_parent_of_stalled_subagents_is_stalled_too() {
    for (parent_age, state) in [(OLD, "stalled"), (5, "waiting")] {
        let home = Home::new();
        home.session(
            &[aged(launches("a1"), OLD), vec![answers("Waiting.").ago(parent_age)]].concat(),
        );
        home.subagent("a1", &[user("job").ago(OLD - 1)]);
        assert_eq!(states(&mut home.server(), SESSION), json!({"main": state, "a1": "stalled"}));
    }
}

#[test]
fn lines_without_times_are_as_old_as_their_file() {
    let home = Home::new();
    let path = home.session(&[runs("t", "make").with(json!({"timestamp": null}))]);
    let mut server = home.server();
    assert_eq!(states(&mut server, SESSION), json!({"main": "working"}));
    std::fs::File::open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(states(&mut server, SESSION), json!({"main": "stalled"}));
}

#[test]
fn five_agents_cost_less_than_3500_bytes() {
    let reply = Home::new()
        .server_with(&["--root", FIXTURES])
        .call("get_agent_states", json!({"session_id": "5d0c0de5", "stall_seconds": 1e12}));
    // The parent was told of the failure, so the loop is what needs attention.
    assert_eq!(
        column(&reply["agents"], "state"),
        json!(["looping", "failed", "waiting", "working", "finished"])
    );
    assert_like(
        &reply["agents"][3],
        json!({
            "parent": "main",
            "description": "Migrate the quota table",
            "pending": {"tool": "Bash", "line": 6},
        }),
    );
    assert!(reply.to_string().len() < 3500);
}

#[test]
fn a_thousand_subagents_page_with_trouble_first() {
    let home = Home::new();
    let ids: Vec<String> = (0..1000).map(|number| format!("a{number:016}")).collect();
    home.session(
        &[aged(ids.iter().flat_map(|id| launches(id)), 2 * OLD), vec![answers("Waiting.")]]
            .concat(),
    );
    for (number, id) in ids.iter().enumerate() {
        home.subagent(
            id,
            &[if number % 400 == 399 {
                user("job").ago(OLD)
            } else {
                answers(&"Done. ".repeat(99))
            }],
        );
    }
    let agents = home.server().all_rows("get_agent_states", "agents", json!({}));
    assert_eq!(agents.as_array().unwrap().len(), 1001);
    assert_like(
        &agents.as_array().unwrap()[..2].into(),
        json!([{"agent_id": ids[399], "state": "stalled"}, {"agent_id": ids[799]}]),
    );
}
