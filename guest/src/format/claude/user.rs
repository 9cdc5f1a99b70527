//! `user` lines, most of which no person wrote: tool results, notices, markers and the client's own text.

use crate::event::{
    Body, CallResult, Context, Ending, Event, Launched, Notice, Origin, Status, Verdict,
};
use crate::format::Emit;
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;
use crate::words;

const NOTICE: &str = "<task-notification>";

/// How text begins that the client wrote, and what to call it.
const CLIENT_TEXT: [(&str, &str); 10] = [
    ("<system-reminder>", "System reminder"),
    ("<local-command-caveat>", "Local command"),
    ("<local-command-stdout>", "Local command output"),
    ("<local-command-stderr>", "Local command output"),
    ("<bash-stdout>", "Shell output"),
    ("<bash-stderr>", "Shell output"),
    ("<ide_opened_file>", "Editor state"),
    ("<ide_selection>", "Editor state"),
    ("<ide_diagnostics>", "Editor state"),
    ("<user-prompt-submit-hook>", "Hook output"),
];

const REFUSAL_STARTS: [&str; 6] = [
    "The user doesn't want to",
    "Claude requested permissions to",
    "Permission prompt was aborted",
    "Permission to use ",
    "This command requires approval",
    "This Bash command contains multiple operations",
];

const CANCELLATION_STARTS: [&str; 4] = [
    "Sibling tool call errored",
    "Cancelled: parallel tool call",
    "[Tool call not completed",
    "[Request interrupted by user",
];

pub fn events<'a>(line: Json<'a>, emit: Emit<'_, 'a>) {
    let [message, is_meta, is_summary, ends_turn] =
        line.pick(["message", "isMeta", "isCompactSummary", "toolEndsTurn"]);
    let content = message.get("content");
    if is_summary.is_true() {
        return emit(client_text("Summary of the earlier conversation", content));
    }
    if content.text().is_some() {
        said(content, is_meta.is_true(), emit);
    }
    for block in content.items() {
        let [kind, text, call, output, is_error] =
            block.pick(["type", "text", "tool_use_id", "content", "is_error"]);
        match &*kind.word() {
            "tool_result" => {
                let body = Body::Blocks(output);
                let status =
                    if is_error.is_true() { kind_of_error(&body, line) } else { Status::Ok };
                emit(Event::Result(CallResult {
                    call: call.key(),
                    status,
                    body,
                    details: line,
                    interpret: launched,
                }));
            }
            "text" if text.text().is_some() => said(text, is_meta.is_true(), emit),
            "image" | "document" => emit(Event::Prompt(Body::Blocks(block))),
            _ => {}
        }
    }
    if ends_turn.is_true() {
        emit(Event::End(Ending::Finished));
    }
}

/// Text in the user's role, told apart by how it begins.
pub fn said<'a>(text: Json<'a>, is_meta: bool, emit: Emit<'_, 'a>) {
    let body = Body::Blocks(text);
    let start = body.start(40);
    let start = start.trim_start();
    if start.starts_with(NOTICE) {
        emit(client_text("Task notification", text));
        notices(text, false, emit);
        emit(Event::Underway);
    } else if start.starts_with("[Request interrupted by user") {
        emit(client_text("Interruption", text));
        emit(Event::End(Ending::Interrupted));
    } else if start.starts_with("<command-message>") {
        emit(Event::Prompt(Body::Plain(command(&body.text()).into())));
    } else if start.starts_with("<command-name>") || start.starts_with("<bash-input>") {
        let command = command(&body.text());
        let label = words::gist(&command, 80).into();
        emit(Event::Context(Context {
            origin: Origin::Command,
            label,
            body: Body::Plain(command.into()),
        }));
    } else if let Some((_, label)) = CLIENT_TEXT.iter().find(|(tag, _)| start.starts_with(tag)) {
        emit(client_text(label, text));
    } else if is_meta {
        emit(client_text("Instructions from the client", text));
    } else {
        emit(Event::Prompt(body));
    }
}

fn client_text<'a>(label: &'static str, text: Json<'a>) -> Event<'a> {
    Event::Context(Context {
        origin: Origin::Client,
        label: label.into(),
        body: Body::Blocks(text),
    })
}

/// A slash command or a `!` command, as it was typed.
fn command(text: &str) -> String {
    let tag = |name| words::tagged(text, name);
    match (tag("command-name").or(tag("command-message")), tag("bash-input")) {
        (Some(name), _) => {
            format!("{name} {}", tag("command-args").unwrap_or_default()).trim_end().to_owned()
        }
        (None, shell) => format!("! {}", shell.unwrap_or(text)),
    }
}

/// The notices that `text` is made of, if it is. One that an agent quotes in its result is not read.
pub fn notices<'a>(text: Json<'a>, queued: bool, emit: Emit<'_, 'a>) {
    let body = Body::Blocks(text);
    if !body.start(40).trim_start().starts_with(NOTICE) {
        return;
    }
    let text = body.text();
    let unquoted = match text.split_once("<result>") {
        Some((before, quoted)) => {
            [before, quoted.rsplit_once("</result>").map_or("", |(_, after)| after)]
        }
        None => [&text, ""],
    };
    for notice in unquoted.into_iter().flat_map(|part| part.split(NOTICE).skip(1)) {
        if let Some((agent, verdict)) =
            words::tagged(notice, "task-id").zip(words::tagged(notice, "status").and_then(verdict))
        {
            emit(Event::Notice(Notice {
                agent: agent.to_owned(),
                verdict,
                queued,
                key: Key::of(notice),
            }));
        }
    }
}

pub fn verdict(status: &str) -> Option<Verdict> {
    match status {
        "completed" => Some(Verdict::Completed),
        "failed" => Some(Verdict::Failed),
        "killed" | "stopped" => Some(Verdict::Stopped),
        _ => None,
    }
}

/// The error flag also covers refusals and cancellations, which are nobody's failure.
fn kind_of_error(body: &Body, line: Json) -> Status {
    let start = body.start(300);
    let start = start.trim_start().trim_start_matches("<tool_use_error>");
    let [denial, ended, version] =
        line.pick(["toolDenialKind", "toolCallEnded", "version"]).map(Json::word);
    if REFUSAL_STARTS.iter().any(|refusal| start.starts_with(refusal))
        || is_typed_refusal(start, &version)
    {
        Status::Denied
    } else if CANCELLATION_STARTS.iter().any(|marker| start.starts_with(marker))
        || denial == "interrupted"
        || ended == "end_unknown"
    {
        Status::Cancelled
    } else if !denial.is_empty()
        || start.lines().next().is_some_and(|first| first.contains("was blocked. For security"))
    {
        Status::Denied
    } else {
        Status::Error
    }
}

/// Early in 2.0, the reason that a person typed for a refusal was the whole result. It is told from a
/// program's output by being one line of prose with none of the marks of an error.
fn is_typed_refusal(text: &str, version: &str) -> bool {
    const MARKS: [&str; 12] = [
        "\n",
        ": ",
        "error",
        "fail",
        "not ",
        "cannot",
        "no such",
        "denied",
        "invalid",
        "exit code",
        "timed out",
        "exceeds",
    ];
    let is_early = version
        .strip_prefix("2.0.")
        .and_then(|patch| patch.parse::<u32>().ok())
        .is_some_and(|patch| patch < 37);
    let text = text.to_lowercase();
    is_early
        && text.split(' ').count() >= 3
        && !text.ends_with("</tool_use_error>")
        && !MARKS.iter().any(|mark| text.contains(mark))
}

/// A subagent's own log has no structured copy of a result, so the text has to serve there.
fn launched(result: &CallResult) -> Launched {
    let [copy, stream_copy, ended] =
        result.details.pick(["toolUseResult", "tool_use_result", "toolCallEnded"]);
    let [agent, status] =
        if copy.exists() { copy } else { stream_copy }.pick(["agentId", "status"]);
    let text = result.body.text();
    let named_in_text = || {
        let (_, rest) = text.rsplit_once("agentId: ")?;
        rest.split(|c: char| c.is_whitespace() || c == '(')
            .next()
            .map(|id| words::start(id, 200).to_owned())
    };
    let may_be_running = match &*status.word() {
        "" => ["Async agent launched", "Spawned successfully"]
            .iter()
            .any(|start| text.trim_start().starts_with(start)),
        status => verdict(status).is_none(),
    };
    Launched {
        agent: agent.string().or_else(named_in_text),
        may_be_running: may_be_running || ended.word() == "end_unknown",
    }
}
