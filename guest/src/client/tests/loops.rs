//! The two rules for loops at their exact bounds, and ordinary work that must not trip them.

use serde_json::{Value, json};

use crate::testing::{ClaudeLog, CodexLog, Replies, command_item, printed_exit, running_source};

const REPEATS: &str = "looping repeats attention";
const NO_PROGRESS: &str = "looping no_progress attention";

fn start() -> ClaudeLog {
    ClaudeLog::main().prompt("Mend the tests.")
}

fn red(log: ClaudeLog) -> ClaudeLog {
    log.failed("pytest", "1 failed")
}

/// So many calls that the agent has not made before.
fn explore(log: ClaudeLog, count: usize) -> ClaudeLog {
    log.times(count, |log, id| log.call(id, "Read", json!({"file_path": id})).result(id, "Text"))
}

/// Three equal failures, with the same thing done after the first and after the second.
fn thrice_around(between: impl Fn(ClaudeLog) -> ClaudeLog) -> ClaudeLog {
    red(between(red(between(red(start())))))
}

fn edits_and_failures(log: ClaudeLog, count: usize) -> ClaudeLog {
    log.times(count, |log, _| red(log.edited("a.py")))
}

#[track_caller]
fn assert_no_loop(log: &impl Replies, case: &str) {
    assert_eq!((log.loops(), log.state()), (json!([]), "working".into()), "{case}");
}

#[test]
fn the_third_equal_call_with_an_equal_result_makes_a_loop() {
    assert_no_loop(&red(red(start())), "twice");
    let log = thrice_around(|log| log);
    assert_eq!((log.loops(), log.state()), (json!([["pytest", 3]]), REPEATS.into()));
    assert_eq!(start().times(3, |log, _| log.ran("ls", "a.py")).state(), REPEATS);
}

#[test]
fn three_new_calls_may_lie_between_repeats_and_four_may_not() {
    assert_eq!(thrice_around(|log| explore(log, 3)).state(), REPEATS);
    assert_no_loop(&thrice_around(|log| explore(log, 4)), "four each time");
    assert_no_loop(&red(explore(red(red(start())), 4)), "four before the last");
    assert_no_loop(&red(red(explore(red(start()), 4))), "four after the first");
}

#[test]
fn a_look_between_waits_is_no_loop_unless_it_fails() {
    let pause = |log: ClaudeLog| log.ran("sleep 30", "");
    let look = |log: ClaudeLog, _: &str| pause(log.ran("gh run view", "In progress"));
    assert_no_loop(&start().times(5, look), "a status");
    assert_eq!(thrice_around(pause).state(), REPEATS);
}

#[test]
fn following_the_output_of_a_background_command_is_no_loop() {
    let file = "/tmp/session/tasks/b1.output";
    let read = |log: ClaudeLog, id: &str| {
        log.call(id, "Read", json!({"file_path": file})).result(id, "Compiling")
    };
    assert_no_loop(&start().times(4, read), "Read");
    assert_no_loop(&start().times(4, |log, _| log.ran(&format!("tail {file}"), "Same")), "tail");
}

#[test]
fn a_long_cycle_is_a_loop_once_its_calls_are_no_longer_new() {
    let cycle = |log: ClaudeLog, _: &str| {
        ["a", "b", "c", "d", "e"].iter().fold(red(log), |log, command| log.ran(command, "Same"))
    };
    assert_eq!(start().times(4, cycle).state(), REPEATS);
    assert_no_loop(&start().times(2, cycle), "two rounds");
}

#[test]
fn a_known_call_with_a_new_result_is_a_new_call() {
    let changing = |log: ClaudeLog| log.times(4, |log, id| log.ran("tail build.log", id));
    assert_no_loop(&thrice_around(changing), "a log that grows");
}

#[test]
fn progress_and_prompts_part_repeats() {
    for command in [
        "sed -i s/a/b/ a.py",
        "cat > a.py <<'EOF'\npass\nEOF",
        "echo pass >> a.py",
        "bash -c 'sed -i s/a/b/ a.py'",
        "mv a.py b.py",
    ] {
        assert_no_loop(&thrice_around(|log| log.ran(command, "")), command);
    }
    let program = |log: ClaudeLog, id: &str| log.ran(&format!("python <<E\nfix('{id}')\nE"), "");
    assert_no_loop(&thrice_around(|log| log.times(1, program)), "a new program each time");
    assert_no_loop(&thrice_around(|log| log.edited("a.py")), "an edit");
    assert_no_loop(&thrice_around(|log| log.prompt("Again.")), "a prompt");
    assert_no_loop(&thrice_around(|log| log.enqueue("Again.").queue("remove")), "a queued prompt");
}

#[test]
fn a_failed_edit_and_the_clients_own_text_do_not_part_repeats() {
    let failed_edit = |log: ClaudeLog, id: &str| log.edit(id, "a.py").failure(id, "No match");
    assert_eq!(thrice_around(|log| log.times(1, failed_edit)).state(), REPEATS);
    assert_eq!(thrice_around(|log| log.meta("Mind the list.")).state(), REPEATS);
}

#[test]
fn saving_a_commands_own_output_is_no_progress_though_the_file_is_listed() {
    for command in ["pytest > out.txt 2>&1", "pytest | tee out.txt", "pytest | cat >> out.txt"] {
        let log = start().times(3, |log, _| log.ran(command, ""));
        assert_eq!(log.state(), REPEATS, "{command}");
        assert_eq!(log.changed_files(), json!(["/app/out.txt"]), "{command}");
    }
}

#[test]
fn only_the_incidental_arguments_of_a_tool_are_ignored() {
    for (tool, argument, state) in [
        ("Bash", "description", REPEATS),
        ("PowerShell", "description", REPEATS),
        ("mcp__tracker__create", "description", "working"),
        ("Bash", "command", "working"),
    ] {
        let log = start().times(3, |log, id| {
            let mut input = json!({"command": "ls"});
            input[argument] = id.into();
            log.call(id, tool, input).result(id, "Done")
        });
        assert_eq!(log.state(), state, "{tool} {argument}");
    }
}

#[test]
fn the_sixth_equal_failure_is_a_loop_whatever_was_edited() {
    assert_no_loop(&edits_and_failures(start(), 5), "five");
    let log = edits_and_failures(start(), 6);
    assert_eq!((log.loops(), log.state()), (json!([["pytest", 6]]), NO_PROGRESS.into()));
    assert_eq!(log.edited("b.py").state(), NO_PROGRESS);
}

#[test]
fn another_result_or_a_prompt_starts_the_count_of_failures_again() {
    let five = || edits_and_failures(start(), 5);
    for (case, log) in [
        ("another failure", five().failed("pytest", "2 failed")),
        ("a success", five().ran("pytest", "1 passed")),
        ("a prompt", five().prompt("Try the other way.")),
    ] {
        assert_no_loop(&edits_and_failures(log, 5), case);
    }
}

#[test]
fn repeats_win_where_both_rules_fit_and_the_loop_is_listed_once() {
    for log in [start().times(6, |log, _| red(log)), red(red(edits_and_failures(start(), 4)))] {
        assert_eq!((log.loops(), log.state()), (json!([["pytest", 6]]), REPEATS.into()));
    }
}

#[test]
fn an_agent_that_has_left_its_loop_works_again_and_the_loop_stays_listed() {
    let looping = || thrice_around(|log| log);
    assert_eq!(explore(looping(), 4).state(), REPEATS);
    for (case, log) in [
        ("five other calls", explore(looping(), 5)),
        ("an edit", looping().edited("a.py")),
        ("a prompt", looping().prompt("Stop that.")),
        ("a success", looping().ran("pytest", "1 passed")),
    ] {
        assert_eq!(
            (log.loops(), log.state()),
            (json!([["pytest", 3]]), "working".into()),
            "{case}"
        );
    }
}

#[test]
fn polls_never_loop() {
    for (tool, input) in [
        ("ListAgents", json!({})),
        ("TaskOutput", json!({"task_id": "b1"})),
        ("Bash", json!({"command": "sleep 20 && curl -s localhost/ready"})),
        ("PowerShell", json!({"command": "Start-Sleep -Seconds 5; Get-Job"})),
        ("PowerShell", json!({"command": "start-sleep 5"})),
        ("mcp__subwatch__get_problems", json!({})),
    ] {
        let log = start().times(7, |log, id| log.call(id, tool, input.clone()).result(id, "Same"));
        assert_no_loop(&log, &format!("{tool} {input}"));
    }
    assert_eq!(start().times(3, |log, _| log.ran("grep sleep a.py", "")).state(), REPEATS);
}

#[test]
fn routine_checks_between_stretches_of_work_are_no_loop() {
    let status = start().times(8, |log, _| explore(log, 6).ran("git status --short", " M a.py"));
    assert_no_loop(&status, "a status after each stretch of reading");
    let green = start().times(8, |log, id| log.edited(id).ran("cargo check", "Finished"));
    assert_no_loop(&green, "a check that passes after each edit");
    let search = start().times(8, |log, id| log.edited(id).failed("grep -r old_name src", ""));
    assert_no_loop(&search, "a search that finds nothing after each edit");
    let runs = start().times(4, |log, id| log.backgrounded("make test", id));
    assert_no_loop(&runs, "runs whose output the log does not hold");
}

fn image(kind: &str, data: &str) -> Value {
    json!([{"type": kind, "source": {"type": "base64", "data": data}, "image_url": data}])
}

#[test]
fn screenshots_are_equal_results_only_if_their_images_are() {
    let claude = |data: fn(&str) -> &str| {
        start().times(3, |log, id| {
            let content = image("image", data(id));
            let block = json!({"type": "tool_result", "tool_use_id": id, "content": content});
            let log = log.call(id, "mcp__browser__screenshot", json!({})).result(id, "");
            log.patched(json!({"message": {"content": [block]}}))
        })
    };
    let codex = |data: fn(&str) -> &str| {
        CodexLog::main().times(3, |log, id| {
            let log = log.call(id, "view_image", json!({"path": "page.png"})).result(id, "");
            log.with(json!({"output": image("input_image", data(id))}))
        })
    };
    assert_no_loop(&claude(|id| id), "Claude Code");
    assert_no_loop(&codex(|id| id), "Codex");
    assert_eq!([claude(|_| "same").state(), codex(|_| "same").state()], [REPEATS; 2]);
}

#[test]
fn equal_scripts_loop_whatever_differs_on_each_run_of_what_they_print() {
    let shapes: [fn(Value) -> Value; 4] = [
        |result| result,
        |result| json!([{"value": result}]),
        |result| json!({"raw": result.to_string()}),
        |result| format!("The tests gave {result:#}").into(),
    ];
    for (index, shape) in shapes.into_iter().enumerate() {
        let mut log = CodexLog::main();
        for (id, seconds) in [("a", "9s"), ("b", "10.25s"), ("c", "100.25555s")] {
            let output = format!("1 failed in {seconds}");
            log = log.script(id, &running_source("pytest"));
            log = log.printed(id, &[shape(printed_exit(id, 1, &output))]);
        }
        assert_eq!(log.loops(), json!([["pytest", 3]]), "shape {index}");
    }
}

#[test]
fn scripts_that_print_nothing_compare_by_their_items() {
    let runs = |output: fn(&str) -> &str| {
        CodexLog::main().times(3, |log, id| {
            let log = log.script(id, "await tools.exec_command({cmd: 'pytest'})");
            log.step(command_item("pytest", 1, output(id))).printed(id, &[])
        })
    };
    assert_eq!(runs(|_| "1 failed").state(), REPEATS);
    assert_no_loop(&runs(|id| id), "other output each time");
}

#[test]
fn a_patch_that_only_an_item_shows_is_progress() {
    let rounds = |count| {
        CodexLog::main().times(count, |log, id| {
            let change = json!({"type": "FileChange", "changes": {"/app/a.py": {}}});
            let log = log.script(id, "await tools.apply_patch(next())").step(change);
            log.printed(id, &[]).times(1, |log, id| {
                log.script(id, &running_source("pytest")).printed(id, &[printed_exit(id, 1, "Red")])
            })
        })
    };
    assert_no_loop(&rounds(5), "five rounds");
    assert_eq!(rounds(6).state(), NO_PROGRESS);
}

#[test]
fn scripts_that_poll_never_loop() {
    for (source, state) in [
        ("text(await tools.mcp__subwatch__get_agent_states({}))", "working"),
        ("const r = await tools.mcp__subwatch__get_last_status({path: id}); text(r)", "working"),
        ("await tools.exec_command({cmd: `sleep 30; cat ${file}`})", "working"),
        ("await tools.write_stdin({session_id: load('build')})", "working"),
        ("text(await tools.mcp__shop__get_problems({}))", REPEATS),
    ] {
        let log = CodexLog::main().times(4, |log, id| log.script(id, source).printed(id, &[]));
        assert_eq!(log.state(), state, "{source}");
    }
}

#[test]
fn an_item_shows_that_a_script_polls_where_its_source_does_not() {
    let mcp_item =
        |server| json!({"type": "McpToolCall", "server": server, "tool": "get_problems"});
    for (item, state) in [
        (command_item("sleep 30; cat state", 0, ""), "working"),
        (mcp_item("subwatch"), "working"),
        (mcp_item("shop"), REPEATS),
    ] {
        let log = CodexLog::main().times(4, |log, id| {
            log.script(id, "await tools[name](input)").step(item.clone()).printed(id, &[])
        });
        assert_eq!(log.state(), state, "{item}");
    }
}
