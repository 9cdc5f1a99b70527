//! What a person typed, apart from what a client put around it, and found once.

use serde_json::{Value, json};

use crate::testing::{ClaudeLog, CodexLog, Replies, column, files, notification};

fn first_prompt(log: &impl Replies) -> Value {
    log.reply("get_session_metrics")["prompt_metrics"]["prompt"].take()
}

fn busy() -> ClaudeLog {
    ClaudeLog::main().prompt("Build it.").shell("a", "make")
}

fn lines_found(log: &ClaudeLog, arguments: Value) -> Value {
    column(&log.reply_with("search_logs", arguments)["matches"], "line")
}

#[test]
fn an_editors_context_is_no_part_of_a_prompt() {
    for context in [
        "<ide_opened_file>a.py is open</ide_opened_file>",
        "<ide_selection>a.py, line 3</ide_selection>\n",
        "<ide_opened_file>a.py</ide_opened_file>\n<ide_selection>a.py</ide_selection> ",
    ] {
        let log = ClaudeLog::main().prompt(context).prompt(&format!("{context}Rename it."));
        assert_eq!(first_prompt(&log), "Rename it.", "{context}");
        assert_eq!(log.matches("a.py"), json!([]), "{context}");
    }
    for context in ["\n# Files mentioned by the user:", "# Context from my IDE setup:"] {
        let text = format!("{context}\n\n## a.py\n\n## My request for Codex:\nRename it.\n");
        let log = CodexLog::main().prompt(&text);
        assert_eq!(first_prompt(&log), "Rename it.", "{context}");
        assert_eq!(log.matches("Rename"), json!([["main", 3, "prompt"]]), "{context}");
    }
}

#[test]
fn a_prompt_that_only_mentions_such_marks_stays_whole() {
    let text = "Why is <ide_selection>x</ide_selection> before ## My request for Codex: here?";
    assert_eq!(first_prompt(&ClaudeLog::main().prompt(text)), text);
    assert_eq!(first_prompt(&CodexLog::main().prompt(text)), text);
}

#[test]
fn the_prompt_after_attached_images_is_its_text() {
    let text = |text| json!({"type": "input_text", "text": text});
    let image = [
        text("<image name=[Image #1] path=\"/app/a.png\">"),
        json!({"type": "input_image", "image_url": "data:image/png;base64,AAAA"}),
        text("</image>"),
    ];
    for count in 1..=2 {
        let mut content = vec![image.clone(); count].concat();
        content.push(text("What is this?"));
        let log = CodexLog::main().prompt("").with(json!({"content": content}));
        assert_eq!(first_prompt(&log), "What is this?", "{count}");
    }
}

#[test]
fn the_text_that_keeps_a_goal_going_is_no_prompt_and_ends_no_loop() {
    for text in [
        "<codex_internal_context source=\"goal\">Press on.</codex_internal_context>",
        "<goal_context>\nPress on.\n</goal_context>",
    ] {
        let round = |log: CodexLog, id: &str| log.prompt(text).shell(id, "make").failure(id, "Red");
        let log = CodexLog::main().times(3, round);
        assert_eq!((log.matches("Press on"), log.loops()), (json!([]), json!([["make", 3]])));
    }
}

#[test]
fn a_prompt_typed_in_mid_turn_is_found_once() {
    let queued = || busy().enqueue("Use clang.");
    let absorbed = json!({"content": "Use clang.", "reason": "absorbed_mid_turn"});
    let in_blocks = busy().enqueue(json!([{"type": "text", "text": "Use clang."}]));
    for (case, log, line) in [
        ("still queued", queued(), 3),
        ("removed", queued().queue("remove"), 3),
        ("removed with its text", queued().queue("remove").patched(absorbed.clone()), 3),
        ("attached", queued().queue("remove").patched(absorbed).queued_command("Use clang."), 5),
        ("sent as a prompt", queued().queue("dequeue").prompt("Use clang."), 5),
        ("sent with another", queued().enqueue("Fast.").prompt("Use clang.\nFast."), 5),
        ("queued as blocks", in_blocks.queue("remove"), 3),
    ] {
        assert_eq!(log.matches("clang"), json!([["main", line, "prompt"]]), "{case}");
    }
}

#[test]
fn a_queued_prompt_is_not_lost_to_a_later_one_that_holds_its_words() {
    let log = busy().enqueue("use clang").queue("remove").prompt("Why did you not use clang?");
    assert_eq!(lines_found(&log, json!({"query": "clang"})), json!([3, 5]));
}

#[test]
fn pages_of_any_size_give_each_queued_prompt_once() {
    let log = busy().enqueue("clang one").enqueue("clang two").result("a", "No clang here");
    let log = log.queued_command("clang two").text("Trying clang.");
    for query in [json!({"query": "clang"}), json!({"query": "clang|gcc", "regex": true})] {
        for limit in 1..=4 {
            let mut lines = Vec::new();
            for offset in (0..5).step_by(limit) {
                let mut arguments = query.clone();
                (arguments["limit"], arguments["offset"]) = (limit.into(), offset.into());
                lines.append(lines_found(&log, arguments).as_array_mut().unwrap());
            }
            assert_eq!(lines, [3, 5, 6, 7], "{query}, {limit} a page");
        }
    }
}

#[test]
fn a_queued_notice_is_no_prompt() {
    let log = busy().enqueue(notification("b1", "completed", "The clang build is done"));
    assert_eq!(log.matches("clang"), json!([]));
}

#[test]
fn an_empty_file_a_lone_title_and_an_unknown_line_are_no_error() {
    let title = ClaudeLog::main().line(json!({"type": "ai-title", "aiTitle": "A build"}));
    let unknown = busy().line(json!({"type": "weather", "sky": "clear"}));
    for (log, calls) in [(ClaudeLog::main(), 0), (title, 0), (unknown, 1)] {
        assert_eq!(files(&[&log]).row_of("main")["calls"], calls);
    }
}
