//! Claude Code's work that outlasts a turn: commands, parked subagents, reports and timers.

use serde_json::json;

use crate::in_memory::NOW;
use crate::testing::{ClaudeLog, Replies, column, files, notification};

const WAITING: &str = "waiting background";
const PARKED: &str = "Agent \"Build\" is waiting on its own background work";

fn awaiting_command(log: ClaudeLog) -> ClaudeLog {
    log.prompt("Build it.").backgrounded("make all", "b1").answer("It is building.")
}

fn command_notice(status: &str, code: u8) -> String {
    notification("b1", status, &format!("Background command \"Build\" ended (exit code {code})"))
}

#[test]
fn an_agent_awaits_its_command_by_the_text_of_the_result_or_by_its_structured_copy() {
    let by_copy = ClaudeLog::main().ran("make all", "Moved to the background.");
    let by_copy = by_copy.detailed(json!({"backgroundTaskId": "b1"})).answer("It is building.");
    for log in
        [awaiting_command(ClaudeLog::main()), awaiting_command(ClaudeLog::capture()), by_copy]
    {
        assert_eq!(log.state(), WAITING);
        log.assert_evidence("main", "make all");
    }
}

#[test]
fn neither_the_wish_for_the_background_nor_quoted_words_make_an_agent_wait() {
    let wish = json!({"command": "make", "run_in_background": true});
    let asked = || ClaudeLog::main().call("a", "Bash", wish.clone());
    let words = "Command running in background with ID: b1";
    for log in [
        asked().result("a", "Built."),
        asked().failure("a", "Exit code 1"),
        ClaudeLog::main().ran("cat notes", &format!("It said: {words}")),
        ClaudeLog::main().ran("cat notes", words).detailed(json!({"stdout": words})),
    ] {
        assert_eq!(log.answer("Done.").state(), "finished", "a log without a background command");
    }
}

#[test]
fn a_command_in_the_background_leaves_an_agent_in_mid_turn_working() {
    assert_eq!(ClaudeLog::main().backgrounded("make all", "b1").state(), "working");
}

#[test]
fn the_wait_for_a_command_lasts_an_hour_or_until_an_agent_would_stall() {
    let since = |seconds| awaiting_command(ClaudeLog::main().ago(seconds));
    assert_eq!([since(3599).state(), since(3601).state()], [WAITING, "finished"]);
    for (seconds, state) in [(7199, "waiting"), (7201, "finished")] {
        let reply = since(seconds).reply_with("get_agent_states", json!({"stall_seconds": 7200}));
        assert_eq!(reply["agents"][0]["state"], state);
    }
}

#[test]
fn a_notice_is_awaited_while_it_is_queued_and_wakes_the_agent_when_it_is_delivered() {
    let notice = command_notice("completed", 0);
    let queued = awaiting_command(ClaudeLog::main()).enqueue(&*notice);
    assert_eq!(queued.state(), WAITING);
    for woken in [queued.clone().queue("dequeue").prompt(&notice), queued.queued_command(&notice)] {
        assert_eq!(woken.state(), "working");
        assert_eq!(woken.answer("It is built.").state(), "finished");
    }
}

#[test]
fn an_agent_waits_until_each_of_its_commands_has_ended() {
    let log = awaiting_command(ClaudeLog::main().backgrounded("make docs", "b2"));
    let log = log.prompt(&command_notice("completed", 0)).answer("One is left.");
    log.assert_evidence("main", "make docs");
    assert_eq!(log.notice("b2", "killed").answer("None is left.").state(), "finished");
}

#[test]
fn a_command_that_the_agent_stopped_or_saw_end_is_not_awaited() {
    for (tool, text, state) in [
        ("TaskStop", "Stopped.", "finished"),
        ("TaskOutput", "<status>completed</status>", "finished"),
        ("TaskOutput", "<status>running</status>", WAITING),
    ] {
        let log = ClaudeLog::main().backgrounded("make all", "b1");
        let log = log.call("c", tool, json!({"task_id": "b1"})).result("c", text);
        assert_eq!(log.answer("So far.").state(), state, "{tool} {text}");
    }
}

#[test]
fn a_command_that_fails_in_the_background_is_one_failure_of_its_call() {
    let notice = command_notice("failed", 2);
    let waiting = || awaiting_command(ClaudeLog::main());
    let in_capture = json!({"task_id": "b1", "status": "failed", "summary": "exit code 2"});
    for log in [
        waiting().enqueue(&*notice),
        waiting().enqueue(&*notice).prompt(&notice),
        waiting().queued_command(&notice),
        awaiting_command(ClaudeLog::capture()).system("task_notification", in_capture),
    ] {
        assert_eq!(log.failures(&["summary", "count"]), json!([["make all", 1]]));
        assert!(log.failures(&["error"]).to_string().contains("exit code 2"));
    }
    for status in ["completed", "killed"] {
        assert_eq!(waiting().prompt(&command_notice(status, 0)).failures(&["count"]), json!([]));
    }
}

#[test]
fn a_notice_that_a_result_quotes_ends_nothing() {
    let log = ClaudeLog::main().backgrounded("make all", "b1");
    let log = log.ran("cat old.log", &command_notice("failed", 2)).answer("Still building.");
    assert_eq!((log.state(), log.failures(&["count"])), (WAITING.into(), json!([])));
}

fn parent() -> ClaudeLog {
    ClaudeLog::main().ago(90).launch("l", "Build", "Build it.").launched("l", "a1").ago(50)
}

fn told(log: ClaudeLog, summary: &str) -> ClaudeLog {
    log.prompt(&notification("a1", "completed", summary)).answer("Noted.")
}

fn woken(log: ClaudeLog) -> ClaudeLog {
    let text = format!("[SYSTEM NOTIFICATION - automatic]\n{}", command_notice("completed", 0));
    log.ago(40).meta(&text).patched(json!({"origin": {"kind": "task-notification"}}))
}

#[test]
fn a_parked_subagent_waits_and_so_does_its_parent() {
    let with_command = awaiting_command(ClaudeLog::subagent("a1"));
    let without_command = ClaudeLog::subagent("a1").prompt("Build it.").answer("It is building.");
    let sidecar = with_command.sidecar(json!({"toolUseId": "l", "finished": true}));
    for (parent, child) in [
        (told(parent(), PARKED), &with_command),
        (told(parent(), PARKED), &without_command),
        (parent().answer("Launched."), &with_command),
    ] {
        let files = files(&[&parent, child, &sidecar]);
        assert_eq!([files.state_of("a1"), files.state()], [WAITING, "waiting subagents"]);
        assert_eq!(files.reply("get_agent_states")["active_subagents"], 1);
    }
}

#[test]
fn a_parked_subagent_is_woken_parks_again_and_finishes() {
    let parent = told(parent(), PARKED);
    let child = woken(awaiting_command(ClaudeLog::subagent("a1")));
    assert_eq!(files(&[&parent, &child]).state_of("a1"), "working");
    let child = child.backgrounded("make docs", "b2").answer("Now the docs.");
    let parent = told(parent.ago(30), PARKED);
    assert_eq!(files(&[&parent, &child]).state_of("a1"), WAITING);
    let files = files(&[&told(parent.ago(20), "Agent \"Build\" finished"), &child]);
    assert_eq!([files.state_of("a1"), files.state()], ["finished"; 2]);
}

#[test]
fn a_description_that_sounds_like_parking_or_a_limit_is_neither() {
    let child = ClaudeLog::subagent("a1").prompt("Build it.").answer("Built.");
    for words in ["is waiting on its own background work", "stopped at its 2-turn limit"] {
        let parent = told(parent(), &format!("Agent \"Ask why it {words}\" finished"));
        assert_eq!(files(&[&parent, &child]).state_of("a1"), "finished", "{words}");
    }
}

#[test]
fn a_subagent_that_has_returned_its_result_awaits_no_server_that_it_left() {
    let parent = ClaudeLog::main().launch("l", "Build", "Build it.").ago(50).returned("l", "a1");
    let files = files(&[&parent.answer("Done."), &awaiting_command(ClaudeLog::subagent("a1"))]);
    assert_eq!([files.state_of("a1"), files.state()], ["finished"; 2]);
}

#[test]
fn a_subagents_command_fails_by_the_notice_in_its_own_log() {
    let wake_up = format!("[SYSTEM NOTIFICATION]\n{}", command_notice("failed", 2));
    let child = awaiting_command(ClaudeLog::subagent("a1")).meta(&wake_up);
    assert_eq!(files(&[&parent(), &child]).failures(&["agent_id"]), json!([["a1"]]));
}

#[test]
fn a_parent_awaits_a_report_only_where_its_log_shows_that_one_is_to_come() {
    let child = ClaudeLog::subagent("a1").prompt("Build it.").ago(5).answer("Built.");
    let ended = |counts| parent().answer("Launched.").system("turn_duration", counts);
    let pending = || ended(json!({"pendingBackgroundAgentCount": 1}));
    let notice = notification("a1", "completed", "Agent \"Build\" finished");
    for (case, parent, state) in [
        ("no sign", ended(json!({})), "finished"),
        ("a count", pending(), WAITING),
        ("a count of workflows", ended(json!({"pendingWorkflowCount": 2})), WAITING),
        ("a queued notice", ended(json!({})).ago(2).enqueue(&*notice), WAITING),
        ("a delivered notice", pending().ago(2).prompt(&notice).answer("Good."), "finished"),
    ] {
        assert_eq!(files(&[&parent, &child]).state(), state, "{case}");
    }
}

#[test]
fn a_subagent_without_a_log_works_then_stalls_and_has_no_row_once_it_has_ended() {
    let launched = |seconds| {
        ClaudeLog::main().ago(seconds).launch("l", "Build", "Go.").launched("l", "a1").answer("Ok")
    };
    assert_eq!(launched(299).state_of("a1"), "working");
    assert_eq!(launched(300).state_of("a1"), "stalled silent attention");
    let log = told(launched(299).ago(9), "Agent \"Build\" finished");
    assert_eq!((log.agents(), log.state()), (json!(["main"]), "finished".into()));
}

fn with_timer(log: ClaudeLog, seconds_from_now: f64) -> ClaudeLog {
    let millis = (NOW + seconds_from_now) * 1000.0;
    let log = log.times(1, |log, id| log.call(id, "ScheduleWakeup", json!({})).result(id, "Set."));
    log.detailed(json!({"scheduledFor": millis as u64})).answer("Until then.")
}

#[test]
fn a_timer_is_awaited_until_its_time_however_long_the_silence() {
    let start = || ClaudeLog::main().ago(9000);
    assert_eq!(with_timer(start(), 1.0).state(), "waiting timer");
    assert_eq!(with_timer(start(), -1.0).state(), "finished");
    assert_eq!(with_timer(with_timer(start(), 600.0), -1.0).state(), "finished");
    assert_eq!(with_timer(start(), 600.0).ago(5).prompt("Now.").state(), "working");
}

#[test]
fn a_change_of_reason_alone_is_a_change_for_a_cursor() {
    let parent = parent().answer("Ok").system("turn_duration", json!({"pendingWorkflowCount": 1}));
    let child = ClaudeLog::subagent("a1").prompt("Build it.");
    let cursor = files(&[&parent, &child]).reply("get_agent_states")["cursor"].take();
    let changed = |child: &ClaudeLog| {
        let since = json!({"cursor": cursor});
        column(&files(&[&parent, child]).reply_with("get_agent_states", since)["agents"], "reason")
    };
    assert_eq!(changed(&child), json!([]));
    assert_eq!(changed(&child.answer("Built.")), json!(["background", null]));
}

#[test]
fn a_stop_hook_that_blocks_keeps_the_turn_going() {
    for (log, agent) in [(ClaudeLog::main(), "main"), (ClaudeLog::subagent("a1"), "a1")] {
        let ended = log.prompt("Build it.").answer("Built.");
        let summary = |log: ClaudeLog| log.system("stop_hook_summary", json!({}));
        assert_eq!(summary(ended.clone()).state_of(agent), "finished");
        let blocked = summary(ended.meta("Stop hook feedback:\nRun the tests first."));
        assert_eq!(blocked.state_of(agent), "working");
    }
}
