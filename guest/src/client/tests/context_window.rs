//! The size of a context window, and what leaves one without a compaction.

use serde_json::{Value, json};

use crate::testing::{ClaudeLog, CodexLog, Replies, SESSION, column, files, has_note};

const SMALL: u64 = 200_000;
const LARGE: u64 = 1_000_000;

fn sent(log: ClaudeLog, model: &str, tokens: u64) -> ClaudeLog {
    log.prompt("Go.").answer("Done.").by_model(model).using(tokens, 5)
}

fn size(log: &impl Replies) -> Value {
    log.reply("get_context_timeline")["context_window"].take()
}

/// The labels of the window's blocks of one category.
fn labels(log: &impl Replies, category: &str) -> Value {
    let mut blocks = log.reply("get_context_timeline")["result"].take();
    blocks.as_array_mut().unwrap().retain(|block| block["category"] == category);
    column(&blocks, "label")
}

#[test]
fn a_window_has_the_models_default_size_until_the_session_outgrows_it() {
    for (model, tokens, expected) in [
        ("claude-sonnet-4-5", 9000, SMALL),
        ("claude-sonnet-4-6", 9000, SMALL),
        ("claude-opus-4-6", SMALL, SMALL),
        ("claude-opus-4-6", SMALL + 1, LARGE),
        ("claude-sonnet-5", 9000, LARGE),
        ("claude-opus-5", 9000, LARGE),
        ("claude-sonnet-5-6", 9000, LARGE),
    ] {
        let log = sent(ClaudeLog::main(), model, tokens);
        assert_eq!(size(&log), expected, "{model} {tokens}");
        assert!(has_note(&log.reply("get_context_timeline"), "assumed"));
    }
}

#[test]
fn a_variant_in_the_models_id_chooses_the_large_window_for_that_agent() {
    let chose =
        |log: ClaudeLog, id| log.attachment(json!({"type": "model", "identity": {"modelId": id}}));
    let large = || chose(ClaudeLog::main(), "claude-opus-4-6[1m]");
    let main = sent(large(), "claude-opus-4-6", 9000);
    assert_eq!(size(&main), LARGE);
    assert_eq!(size(&sent(chose(large(), "claude-opus-4-6"), "claude-opus-4-6", 9000)), SMALL);
    let files = files(&[&main, &sent(ClaudeLog::subagent("a1"), "claude-haiku-4-5", 9000)]);
    let of_subagent = files.reply_with("get_context_timeline", json!({"agent_id": "a1"}));
    assert_eq!(of_subagent["context_window"], SMALL);
}

#[test]
fn an_automatic_compaction_shows_the_size_in_effect_for_all_phases() {
    for (trigger, before, after, expected) in [
        ("auto", 170_000, 9000, SMALL),
        ("manual", 170_000, 9000, LARGE),
        ("auto", 950_000, 9000, LARGE),
        ("auto", 170_000, 400_000, LARGE),
    ] {
        let in_transcript = json!({"compactMetadata": {"trigger": trigger, "preTokens": before}});
        let in_capture = json!({"compact_metadata": {"trigger": trigger, "pre_tokens": before}});
        for (log, fields) in
            [(ClaudeLog::main(), in_transcript), (ClaudeLog::capture(), in_capture)]
        {
            let log = sent(log, "claude-opus-5", before).system("compact_boundary", fields);
            let log = sent(log, "claude-opus-5", after);
            for phase in [1, 2] {
                let reply = log.reply_with("get_context_timeline", json!({"phase": phase}));
                assert_eq!(reply["context_window"], expected, "{trigger} {before} {after}");
            }
        }
    }
}

fn linked(log: ClaudeLog, id: &str, parent: &str) -> ClaudeLog {
    log.patched(json!({"uuid": id, "parentUuid": parent}))
}

/// A prompt that follows the line `parent`, and an answer whose id is the prompt's text.
fn exchange(log: ClaudeLog, text: &str, parent: &str) -> ClaudeLog {
    let prompt = format!("prompt {text}");
    linked(linked(log.prompt(text), &prompt, parent).answer("Done."), text, &prompt)
}

fn three_exchanges() -> ClaudeLog {
    exchange(exchange(exchange(ClaudeLog::main(), "one", "none"), "two", "one"), "three", "two")
}

#[test]
fn a_rewind_takes_the_lines_that_it_skips_out_of_the_window_but_not_out_of_the_cost() {
    for (parent, prompts) in [
        ("three", json!(["one", "two", "three", "four"])),
        ("two", json!(["one", "two", "four"])),
        ("one", json!(["one", "four"])),
        ("a line of another log", json!(["one", "two", "three", "four"])),
    ] {
        let log = exchange(three_exchanges(), "four", parent);
        assert_eq!((labels(&log, "user"), log.tokens()), (prompts, json!([40, 20])), "{parent}");
    }
    let twice = exchange(exchange(three_exchanges(), "four", "two"), "five", "one");
    assert_eq!(labels(&twice, "user"), json!(["one", "five"]));
}

#[test]
fn the_branches_of_parallel_calls_are_no_rewind() {
    let log = linked(three_exchanges().shell("a", "ls"), "call a", "three");
    let log = linked(log.shell("b", "pwd"), "call b", "call a");
    let log = linked(log.result("b", "/app"), "result b", "call b");
    let log = linked(log.result("a", "a.py"), "result a", "call a");
    let log = exchange(log, "four", "result b");
    assert_eq!(labels(&log, "tool_result"), json!(["Bash pwd", "Bash ls"]));
}

#[test]
fn rollbacks_add_up_and_take_turns_out_of_the_window_but_not_out_of_the_cost() {
    let turn = |log: CodexLog, text| log.prompt(text).text("Done.").using(100, 10);
    for (counts, prompts) in [
        (vec![0], json!(["one", "two", "three", "four"])),
        (vec![1], json!(["one", "two", "four"])),
        (vec![2], json!(["one", "four"])),
        (vec![1, 1], json!(["one", "four"])),
        (vec![u64::MAX], json!(["four"])),
    ] {
        let mut log = ["one", "two", "three"].into_iter().fold(CodexLog::main(), turn);
        for count in counts {
            log = log.event(json!({"type": "thread_rolled_back", "num_turns": count}));
        }
        let log = turn(log, "four");
        assert_eq!((labels(&log, "user"), log.tokens()), (prompts, json!([400, 40])));
    }
}

#[test]
fn instructions_that_come_again_are_one_block_and_tool_definitions_another() {
    let with_developer_message = |text| {
        let log = CodexLog::thread(SESSION);
        let log = log.header(json!({"base_instructions": {"text": "Be brief."}}));
        let log = log.item(json!({"type": "additional_tools", "tools": [{"name": "exec"}]}));
        log.prompt(text).with(json!({"role": "developer"})).prompt("Go.")
    };
    let log = with_developer_message("Be brief.");
    assert_eq!(labels(&log, "system"), json!(["System prompt"]));
    assert_eq!(labels(&log, "tools"), json!(["Tool definitions"]));
    let both = json!(["System prompt", "Instructions from the client"]);
    assert_eq!(labels(&with_developer_message("Be frank."), "system"), both);
}

#[test]
fn what_a_hook_shows_to_the_person_is_not_in_the_window() {
    let is_in_window = |kind: &str| {
        let log = ClaudeLog::main().attachment(json!({"type": kind, "content": "Mind the gap."}));
        let timeline = sent(log, "claude-opus-4-6", 9000).reply("get_context_timeline");
        timeline["result"].to_string().contains("Attached hook")
    };
    assert!(is_in_window("hook_additional_context"));
    assert!(!is_in_window("hook_system_message"));
}
