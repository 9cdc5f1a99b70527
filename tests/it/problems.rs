//! Failures, loops, slow calls and changed files.

use serde_json::Value;
use serde_json::json;

use crate::support::claude::*;
use crate::support::*;

fn report(tool: &str, lines: Vec<Value>) -> Value {
    let home = Home::new();
    home.session(&lines);
    home.server().call(tool, json!({"session_id": SESSION}))
}

/// The same call and result, three times, with something after each.
fn thrice(
    tool: &str,
    input: Value,
    output: fn(&str, usize) -> Value,
    between: fn(usize) -> Vec<Value>,
) -> Value {
    let once = |n| {
        [
            vec![calls(&format!("t{n}"), tool, input.clone()), output(&format!("t{n}"), n)],
            between(n),
        ]
        .concat()
    };
    column(&report("get_problems", (0..3).flat_map(once).collect())["loops"], "count")
}

#[test]
fn equal_failures_fold_and_a_later_success_resolves_them() {
    let test = |id, why: &str| {
        calls(id, "Bash", json!({"description": why, "command": "pytest", "timeout": why.len()}))
    };
    let reply = report(
        "get_problems",
        vec![
            test("t1", "First try"),
            failure("t1", "Exit code 1\n1 failed in 0.31s"),
            failure("t2", "Exit code 1\n1 failed in 12.4s"),
            test("t2", "Again"),
            calls("t3", "Read", json!({"file_path": "/gone"})),
            failure("t3", "<tool_use_error>No such file.</tool_use_error>"),
            test("t4", "Once more"),
            result("t4", "1 passed"),
        ],
    );
    assert_like(
        &reply["failures"],
        json!([
            {
                "agent_id": "main",
                "tool": "Read",
                "summary": "/gone",
                "error": "No such file.",
                "count": 1,
                "resolved": null,
            },
            {"summary": "pytest", "count": 2, "lines": [1, 4], "result_line": 3, "resolved": true},
        ]),
    );
}

#[test]
fn refusals_and_cancellations_are_neither_failures_nor_slow() {
    let texts = [
        "The user doesn't want to proceed",
        "Claude requested permissions to write",
        "<tool_use_error>Sibling tool call errored</tool_use_error>",
    ];
    let lines: Vec<_> =
        texts.iter().flat_map(|text| [runs(text, "rm x").ago(500), failure(text, text)]).collect();
    assert_like(
        &report("get_problems", lines.clone()),
        json!({"failures": [], "loops": [], "slow": []}),
    );
    assert_eq!(
        column(&report("get_agent_trace", lines)["result"], "status"),
        json!(["denied", "denied", "cancelled"])
    );
}

#[test]
fn a_reason_typed_into_an_early_client_is_a_refusal() {
    let ended = |text, version| {
        [runs(text, "git commit"), failure(text, text).with(json!({"version": version}))]
    };
    let lines = [
        ended("please add the icon first", "2.0.5"),
        ended("fatal: bad revision here", "2.0.5"),
        ended("nothing to commit here", "1.0.98"),
    ];
    assert_eq!(
        column(&report("get_agent_trace", lines.concat())["result"], "status"),
        json!(["denied", "error", "error"])
    );
}

#[test]
fn what_is_a_loop() {
    let (make, same, nothing) =
        (json!({"command": "make"}), |id: &str, _| failure(id, "no"), |_| vec![]);
    assert_eq!(thrice("Bash", make.clone(), same, nothing), json!([3]));
    assert_eq!(
        thrice("Read", json!({"file_path": "/a"}), |id, _| result(id, "text"), nothing),
        json!([3])
    );
    let failed_edit = |n| {
        vec![
            calls(&format!("e{n}"), "Edit", json!({"file_path": format!("/{n}")})),
            failure(&format!("e{n}"), "no"),
        ]
    };
    assert_eq!(thrice("Bash", make.clone(), same, failed_edit), json!([3]));

    assert_eq!(
        thrice("Bash", make.clone(), |id, n| failure(id, &format!("{n} errors")), nothing),
        json!([])
    );
    assert_eq!(thrice("Bash", make.clone(), same, |_| vec![user("Try again.")]), json!([]));
    assert_eq!(
        thrice("Bash", make, same, |n| vec![
            runs(&format!("e{n}"), "sed -i s/a/b/ x"),
            result(&format!("e{n}"), "")
        ]),
        json!([])
    );
    for (poll, input) in
        [("Bash", json!({"command": "sleep 5; curl localhost"})), ("TaskOutput", json!({}))]
    {
        assert_eq!(thrice(poll, input, same, nothing), json!([]), "{poll}");
    }
}

#[test]
fn what_is_slow() {
    let waits = ["Agent", "TaskOutput", "AskUserQuestion"]
        .into_iter()
        .flat_map(|tool| [calls(tool, tool, json!({})).ago(900), result(tool, "")]);
    let abandoned = [runs("old", "killed").ago(5000), user("Go on.").ago(4000)];
    let own = [
        runs("a", "make").ago(400),
        result("a", "").ago(100),
        runs("b", "ls").ago(100),
        result("b", "").ago(99),
        runs("c", "psql").ago(90),
    ];
    let slow =
        report("get_problems", abandoned.into_iter().chain(waits).chain(own).collect())["slow"]
            .take();
    assert_like(
        &slow,
        json!([
            {"summary": "psql", "pending": true, "line": 13},
            {"summary": "make", "seconds": 300, "pending": null},
        ]),
    );
}

#[test]
fn long_lists_page_together() {
    let home = Home::new();
    let once = |n: usize| {
        [
            runs(&n.to_string(), &format!("job {n} {}", "x".repeat(200))).ago(100),
            failure(&n.to_string(), &"\u{1}".repeat(300)),
        ]
    };
    home.session(&(0..300).flat_map(once).collect::<Vec<_>>());
    let mut server = home.server();
    for list in ["failures", "slow"] {
        assert_eq!(server.all_rows("get_problems", list, json!({})).as_array().unwrap().len(), 300);
    }
}

#[test]
fn changed_files_name_their_agents_and_their_certainty() {
    let home = Home::new();
    let edit = |id, path| [calls(id, "Edit", json!({"file_path": path})), result(id, "ok")];
    let shell = [runs("s", "cd src && sed -i s/a/b/ a.rs > ../log.txt"), result("s", "")];
    let failed = [
        calls("f", "Write", json!({"file_path": "/never"})),
        failure("f", "no"),
        runs("g", "rm /never"),
        failure("g", "no"),
    ];
    home.session(
        &[
            &edit("e1", "/home/dev/app/src/a.rs")[..],
            &shell,
            &failed,
            &[calls("p", "Write", json!({"file_path": "/pending"}))],
        ]
        .concat(),
    );
    home.subagent("a1", &edit("e2", "/home/dev/app/src/./a.rs"));
    assert_eq!(
        home.server().call("get_changed_files", json!({}))["files"],
        json!([
            {"path": "/home/dev/app/log.txt", "agents": ["main"], "edits": 1, "certain": false},
            {
                "path": "/home/dev/app/src/a.rs",
                "agents": ["main", "a1"],
                "edits": 3,
                "certain": true,
            },
        ])
    );
}
