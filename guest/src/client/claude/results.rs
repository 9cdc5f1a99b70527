//! What the result of a tool call means.

use memchr::memmem;

use super::layout;
use crate::api::CallStatus;
use crate::client::task_notification;
use crate::event::{Body, CallResult, Expected, Job, Launched, Returned, Verdict};
use crate::json::Json;
use crate::prelude::*;
use crate::time::Time;
use crate::words;

const REFUSAL_STARTS: [&str; 6] = [
    "The user doesn't want to",
    "Claude requested permissions to",
    "Permission prompt was aborted",
    "Permission to use ",
    "This command requires approval",
    "This Bash command contains multiple operations",
];

const ANSWER_STARTS: [&str; 3] =
    ["User has answered your question", "Your questions have been answered", "The user answered"];
const BEFORE_A_REASON: &str = "the user said:";

const CANCELLATION_STARTS: [&str; 4] = [
    "Sibling tool call errored",
    "Cancelled: parallel tool call",
    "[Tool call not completed",
    "[Request interrupted by user",
];

const BACKGROUND_LAUNCH_STARTS: [&str; 2] = ["Async agent launched", "Spawned successfully"];

/// How the result of a call begins whose command or workflow goes on, up to the id of that.
const JOB_STARTS: [&str; 3] = [
    "Command running in background with ID: ",
    "Command was manually backgrounded by user with ID: ",
    "Workflow launched in background. Task ID: ",
];

/// The error flag also covers refusals and cancellations, which are nobody's failure.
pub fn kind_of_error(body: &Body, line: Json) -> CallStatus {
    let start = body.start(300);
    let start = start.trim_start().trim_start_matches("<tool_use_error>");
    let starts_with_any = |marks: &[&str]| marks.iter().any(|mark| start.starts_with(mark));
    let [denial, ended, version] =
        line.pick(["toolDenialKind", "toolCallEnded", "version"]).map(Json::word);
    if starts_with_any(&REFUSAL_STARTS) || is_typed_refusal(start, &version) {
        return CallStatus::Denied;
    }
    if starts_with_any(&CANCELLATION_STARTS) || denial == "interrupted" || ended == "end_unknown" {
        return CallStatus::Cancelled;
    }
    let first_line = start.lines().next().unwrap_or_default();
    if !denial.is_empty() || first_line.contains("was blocked. For security") {
        return CallStatus::Denied;
    }
    CallStatus::Error
}

/// Early in 2.0, the reason that a person typed for a refusal was the whole result. It is told from
/// a program's output by being one line of prose with none of the marks of an error.
fn is_typed_refusal(text: &str, version: &str) -> bool {
    const MARKS_OF_AN_ERROR: [&str; 12] = [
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
    let patch = version.strip_prefix("2.0.").and_then(|patch| patch.parse::<u32>().ok());
    if patch.is_none_or(|patch| patch >= 37) {
        return false;
    }
    let text = text.to_lowercase();
    text.split(' ').count() >= 3
        && !text.ends_with("</tool_use_error>")
        && !MARKS_OF_AN_ERROR.iter().any(|mark| text.contains(mark))
}

/// A subagent's own log has no structured copy of a result, so the text has to serve there.
pub fn returned<'t>(result: &CallResult, text: &'t str, expected: Expected) -> Returned<'t> {
    let copy = structured_copy(result);
    let mut returned = Returned::new(unwrapped(text), result.status);
    if matches!(expected, Expected::Launch | Expected::Anything) {
        let mut launched = launched(copy, text);
        launched.may_be_running |= result.details.get("toolCallEnded").is_spelled("end_unknown");
        returned.launched = Some(launched);
    }
    if result.status != CallStatus::Ok {
        return returned;
    }
    result.body.tell_images_apart(&mut returned.text);
    if expected == Expected::NewsOfJob {
        read_news_of_job(text, &mut returned);
    } else {
        returned.running.extend(job(copy, text));
    }
    returned.wakes_at = copy.get("scheduledFor").number().map(|millis| Time(millis as i64));
    returned
}

pub fn structured_copy<'a>(result: &CallResult<'a>) -> Json<'a> {
    let [copy, stream_copy] = result.details.pick(["toolUseResult", "tool_use_result"]);
    if copy.exists() { copy } else { stream_copy }
}

/// `content` is that of a result. It is looked at for every result, so nothing is decoded.
pub fn is_from_person(content: Json, status: CallStatus) -> bool {
    let text = content.text().or_else(|| content.items().next()?.get("text").text());
    let text = text.unwrap_or_default().raw();
    match status {
        CallStatus::Ok => ANSWER_STARTS.iter().any(|start| text.starts_with(start.as_bytes())),
        CallStatus::Denied => memmem::find(text, BEFORE_A_REASON.as_bytes()).is_some(),
        _ => false,
    }
}

fn unwrapped(text: &str) -> &str {
    if !text.trim_start().starts_with("<tool_use_error>") {
        return text;
    }
    words::tagged(text, "tool_use_error").unwrap_or(text)
}

pub fn job(copy: Json, text: &str) -> Option<Job> {
    let [command, kind, task, run] = copy.pick(["backgroundTaskId", "taskType", "taskId", "runId"]);
    let (id, group) = if kind.is_spelled("local_workflow") {
        (task.string()?, run.string())
    } else if copy.is_object() {
        (command.string()?, None)
    } else {
        let from_id = JOB_STARTS.iter().find_map(|start| text.strip_prefix(start))?;
        let run = text.lines().find_map(|line| line.strip_prefix("Run ID: "));
        (first_word(from_id), run.map(first_word))
    };
    Some(Job { id, is_in_background: true, group })
}

/// Once the agent has looked at a job that has ended, it may get no notice of that end.
fn read_news_of_job(text: &str, returned: &mut Returned) {
    match words::tagged(text, "status").and_then(task_notification::verdict) {
        Some(Verdict::Failed) => returned.failed_command = Some(text.to_owned()),
        Some(_) => {}
        None => returned.polled_job_runs = true,
    }
}

fn launched(copy: Json, text: &str) -> Launched {
    let [agent, status, name, team, turn_limit] =
        copy.pick(["agentId", "status", "name", "team_name", "turnLimit"]);
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    let may_be_running = match &*status.word() {
        "" => BACKGROUND_LAUNCH_STARTS.iter().any(|start| first_line.starts_with(start)),
        status => task_notification::verdict(status).is_none(),
    };
    let was_cut_off = turn_limit.is_object()
        || turn_limit.count() > 0
        || (first_line.starts_with("NOTE: this agent")
            && task_notification::tells_of_turn_limit(first_line));
    let name = layout::teammate_name(name, team);
    // A teammate's name is given as its id too, though no log goes by it.
    let agent =
        agent.string().or_else(|| agent_named_in(text)).filter(|id| Some(id) != name.as_ref());
    Launched {
        agent,
        name,
        may_be_running,
        verdict: if was_cut_off { Some(Verdict::TurnLimit) } else { None },
    }
}

fn first_word(text: &str) -> String {
    let is_in_id = |character: &char| character.is_alphanumeric() || "_-".contains(*character);
    text.chars().take_while(is_in_id).take(200).collect()
}

fn agent_named_in(text: &str) -> Option<String> {
    let (_, rest) = text.rsplit_once("agentId: ")?;
    let id = rest.split(|character: char| character.is_whitespace() || character == '(').next()?;
    Some(words::start(id, 200).to_owned())
}
