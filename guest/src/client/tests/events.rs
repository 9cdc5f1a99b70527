//! Snapshots of the events in a log of each format. A row starts with the number of its line in
//! `logs/`. `INSTA_UPDATE=always cargo test -p subwatch-guest` writes the snapshots anew.
//!
//! This is the only file of these tests that knows the types of events.

use std::fmt::Write;

use crate::client::Client;
use crate::event::{Author, Envelope, Event, Expected, ResponseId, Tokens, Usage};
use crate::excerpt::Quoter;
use crate::in_memory::{InMemory, ROOT};
use crate::json::Json;
use crate::key::Key;
use crate::log::{Content, Log};

#[test]
fn claude_transcript() {
    insta::assert_snapshot!(events_in(include_str!("logs/claude-transcript.jsonl")));
}

#[test]
fn claude_capture() {
    insta::assert_snapshot!(events_in(include_str!("logs/claude-capture.jsonl")));
}

#[test]
fn codex_rollout() {
    insta::assert_snapshot!(events_in(include_str!("logs/codex-rollout.jsonl")));
}

#[test]
fn codex_oldest_format() {
    insta::assert_snapshot!(events_in(include_str!("logs/codex-oldest-format.jsonl")));
}

fn events_in(text: &str) -> String {
    let files = InMemory::default().with("log.jsonl", text);
    let log = Log::open(&files, &format!("{ROOT}/log.jsonl")).unwrap();
    let mut entries = log.entries().unwrap();
    let mut names = KeyNames::default();
    let mut rows = String::new();
    while let Some(entry) = entries.next().unwrap() {
        let line = entry.place.line;
        let Content::Record(record) = entry.content else { panic!("line {line} is no record") };
        let author = author(&record.envelope(), &mut names);
        let mut events = Vec::new();
        record.events(&mut |event| events.push(describe(&event, record.client, &mut names)));
        if events.is_empty() {
            events.push(format!("({})", record.record_type().name));
        }
        for event in events {
            writeln!(rows, "{line:>2} {author}{event}").unwrap();
        }
    }
    format!("client: {}\n{rows}", entries.client().unwrap().name())
}

/// Numbers keys in the order in which they appear, since a hash tells a reader nothing.
#[derive(Default)]
struct KeyNames(Vec<Key>);

impl KeyNames {
    fn of(&mut self, key: impl Into<Option<Key>>) -> String {
        let Some(key) = key.into() else { return "#none".into() };
        if !self.0.contains(&key) {
            self.0.push(key);
        }
        format!("#{}", self.0.iter().position(|known| *known == key).unwrap() + 1)
    }
}

fn author(envelope: &Envelope, names: &mut KeyNames) -> String {
    match envelope.author {
        Author::Main => String::new(),
        Author::Agent(id) => format!("[agent {}] ", id.decode()),
        Author::LaunchedBy { call, .. } => format!("[launched by {}] ", names.of(call)),
        Author::SameAs(record) => format!("[same as {}] ", names.of(record)),
    }
}

fn describe(event: &Event, client: &dyn Client, names: &mut KeyNames) -> String {
    match event {
        Event::Header(header) => {
            let fields = [
                ("parent", header.parent),
                ("copied from", header.copied_from),
                ("name", header.name),
                ("description", header.description),
            ];
            let given = fields.iter().filter(|(_, value)| !value.word().is_empty());
            given.fold("header".into(), |row, (name, value)| {
                format!("{row}, {name} {}", value.word())
            })
        }
        Event::Prompt(body) => format!("prompt {}", quoted(&body.text())),
        Event::Injection(injection) => {
            let text = quoted(&injection.body.text());
            format!("injection {:?} {:?} {text}", injection.kind, injection.label)
        }
        Event::Text(text) => format!("text {}", quoted(&text.decode())),
        Event::Thinking(body) => format!("thinking {}", quoted(&body.text())),
        Event::Call(call) => {
            let action = client.tools().action(call, Quoter::Masking);
            let summary = quoted(&action.summary.to_string());
            let row = format!("call {} {} {summary}", names.of(call.id), call.name.decode());
            action.changes.files().fold(row, |row, (file, _)| format!("{row}, writes {file}"))
        }
        Event::Result(result) => {
            let text = quoted(
                &client.tools().returned(result, &result.body.text(), Expected::Ordinary).text,
            );
            format!("result {} {} {text}", names.of(result.call), result.status.name())
        }
        Event::Usage(usage) => describe_usage(usage, names),
        Event::FinalOutput(tokens) => format!("final output {tokens}"),
        Event::Total(total) => {
            let of_model =
                |(model, tokens): &(String, Tokens)| format!("{model} {}", counts(tokens));
            let by_model: Vec<_> = total.by_model.iter().map(of_model).collect();
            format!("total for the {:?}: {}", total.covers, by_model.join(", "))
        }
        Event::Step(step) => {
            let summary = client
                .tools()
                .action_of_step(step, Quoter::Masking)
                .map(|it| it.summary)
                .unwrap_or_default();
            format!("step {} {} {}", names.of(step.call), step.status.name(), quoted(&summary))
        }
        Event::QueuedPrompt(body) => format!("queued prompt {}", quoted(&body.text())),
        Event::Report(body) => format!("report {}", quoted(&body.text())),
        Event::RecordsSteps => "records steps".into(),
        Event::FastTier(is_fast) => format!("fast tier {is_fast}"),
        Event::WindowChosen(tokens) => format!("window chosen {tokens:?}"),
        Event::Rollback { prompts } => format!("rollback {prompts}"),
        Event::ReportsPending => "reports pending".into(),
        Event::LimitResets(time) => format!("limit resets at {}", time.as_seconds()),
        Event::Woken => "woken".into(),
        Event::Request(key) => format!("request {}", names.of(*key)),
        Event::CallStarted(call) => format!("start of {}", names.of(*call)),
        Event::Title { text, .. } => format!("title {}", quoted(&text.decode())),
        Event::Exit => "exit".into(),
        Event::Clock(time) => format!("clock {}", time.as_seconds()),
        Event::RewindTo(message) => format!("rewind to {}", names.of(*message)),
        Event::ApprovalAsked { call, .. } => format!("approval asked for {}", names.of(*call)),
        Event::ApprovalAnswered { .. } => "approval answered".into(),
        Event::WorkFailed { call, .. } => format!("work of {} failed", names.of(*call)),
        Event::FailureRetried => "failure retried".into(),
        Event::MayEnd => "may end".into(),
        Event::QueueEmptied => "queue emptied".into(),
        Event::Model(model) => format!("model {}", model.word()),
        Event::Window { model, tokens, .. } => {
            format!("window {tokens} of {}", model.as_deref().unwrap_or("the current model"))
        }
        Event::Compaction(_) => "compaction".into(),
        Event::Underway => "underway".into(),
        Event::Retry(cause) => format!("retry {}", quoted(&cause.text())),
        Event::End { ending, cause, .. } => match &*cause.text() {
            "" => format!("end {ending:?}"),
            cause => format!("end {ending:?} {}", quoted(cause)),
        },
        Event::Launch { call, agent, .. } => {
            format!("launch {} of {}", names.of(*call), agent.decode())
        }
        Event::Notice(notice) => {
            let queued = if notice.is_queued { ", queued" } else { "" };
            format!("notice {} {:?}{queued}", notice.about, notice.verdict)
        }
    }
}

fn describe_usage(usage: &Usage, names: &mut KeyNames) -> String {
    let id = match usage.id {
        ResponseId::Global(key) => names.of(key),
        ResponseId::InLineage(key) => format!("{} (in lineage)", names.of(key)),
        ResponseId::Missing => names.of(None),
    };
    let mut parts = vec![format!("usage {id}")];
    parts.extend(Json::string(usage.model));
    parts.push(counts(&usage.tokens));
    parts.push(format!("context={}", usage.context));
    parts.extend(usage.side_request.map(|request| request.name().to_owned()));
    if !usage.is_final {
        parts.push("unfinished".into());
    }
    parts.join(" ")
}

/// The counts that are not zero.
fn counts(tokens: &Tokens) -> String {
    let all = [
        ("in", tokens.input),
        ("out", tokens.output),
        ("read", tokens.cache_read),
        ("write", tokens.cache_write),
        ("1h", tokens.cache_write_1h),
    ];
    let given = all.iter().filter(|(_, count)| *count > 0);
    given.map(|(name, count)| format!("{name}={count}")).collect::<Vec<_>>().join(" ")
}

fn quoted(text: &str) -> String {
    match text.char_indices().nth(44) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
