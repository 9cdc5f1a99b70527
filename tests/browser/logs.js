// Lines in the shapes that Claude Code and Codex write.

import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

export const SESSION = "12345678-2222-4333-8444-555555555555";

let serial = 0;

function record(type, fields) {
  return {
    type,
    uuid: `u${++serial}`,
    timestamp: new Date(),
    ...fields,
  };
}

export const user = (content, fields) =>
  record("user", { message: { role: "user", content }, ...fields });

function assistant(block, stop_reason, window) {
  const usage = { input_tokens: window, output_tokens: 20 };
  const message = {
    model: "claude-opus-4-7",
    id: `msg_${serial}`,
    content: [block],
    stop_reason,
    usage,
  };
  return record("assistant", { message });
}

export const answers = (text, window = 1000) =>
  assistant({ type: "text", text }, "end_turn", window);

export function answersAs(model, text, window) {
  const answer = answers(text, window);
  return { ...answer, message: { ...answer.message, model } };
}

export const calls = (id, name, input, window = 1000) =>
  assistant({ type: "tool_use", id, name, input }, "tool_use", window);

export const runs = (id, command, window) => calls(id, "Bash", { command }, window);

export const result = (id, content, is_error = false, fields = {}) =>
  user([{ type: "tool_result", tool_use_id: id, content, is_error }], fields);

export const compaction = () =>
  record("system", { subtype: "compact_boundary", compactMetadata: { trigger: "auto" } });

export const launches = (agentId, description) => [
  calls(`launch-${agentId}`, "Agent", { description, prompt: description }),
  result(`launch-${agentId}`, "Launched.", false, {
    toolUseResult: { status: "async_launched", agentId },
  }),
];

/** A call and its result for each step from `first` on. */
export function steps(count, first = 0) {
  const step = (n) => [
    runs(`c${n}`, `step ${n}`, 1000 + n * 10),
    result(`c${n}`, `output of step ${n}`.padEnd(80, ".")),
  ];
  return Array.from({ length: count }, (_, index) => step(first + index)).flat();
}

export const longJob = (count) => [user("A long job"), ...steps(count)];

/** One line with the blocks of all these. */
export function onOneLine(...records) {
  const content = records.flatMap(({ message }) => message.content);
  return { ...records[0], message: { ...records[0].message, content } };
}

/** The same records as lines of one response. */
export const inOneResponse = (...records) =>
  records.map((own) => ({ ...own, message: { ...own.message, id: records[0].message.id } }));

export const attachment = (content) => record("attachment", { attachment: content });

export const ago = (seconds, records) =>
  records.map((own) => ({ ...own, timestamp: new Date(Date.now() - seconds * 1000) }));

export const otherSession = (number) => `${String(number).padStart(8, "0")}${SESSION.slice(8)}`;

/** Appends to any log. `name` is its path within the server's home. */
export function append(server, name, records) {
  const path = join(server.home, name);
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, records.map((own) => `${JSON.stringify(own)}\n`).join(""));
}

/** Appends to a session's log, or to one of its subagents'. */
export function write(server, records, { session = SESSION, project = "app", agentId } = {}) {
  const name = agentId ? `${session}/subagents/agent-${agentId}.jsonl` : `${session}.jsonl`;
  const envelope = { sessionId: session, cwd: `/home/dev/${project}`, agentId };
  const lines = records.map((own) => ({ ...own, ...envelope, isSidechain: Boolean(agentId) }));
  append(server, `claude/projects/-home-dev-${project}/${name}`, lines);
}

/** A rollout of Codex whose first message from the user has these texts. Returns its id. */
export function writeCodex(server, ...texts) {
  const id = "019c0de5-aaaa-7bbb-8ccc-ddddeeee0002";
  const line = (type, payload) => ({ timestamp: new Date(), type, payload });
  const message = (role, type, own) =>
    line("response_item", { type: "message", role, content: own.map((text) => ({ type, text })) });
  const usage = { input_tokens: 100_000, output_tokens: 0, total_tokens: 100_000 };
  const info = { total_token_usage: usage, last_token_usage: usage };
  append(server, `codex/sessions/2026/03/02/rollout-2026-03-02T10-00-00-${id}.jsonl`, [
    line("session_meta", { id, cwd: "/home/dev/site" }),
    line("turn_context", { model: "gpt-5" }),
    message("user", "input_text", texts),
    message("user", "input_text", ["Write the release notes"]),
    message("assistant", "output_text", ["They are written."]),
    line("event_msg", { type: "token_count", info }),
  ]);
  return id;
}

/** Claude Code's record that it shows a permission prompt. This process stands in for it. */
export function showPermissionPrompt(server, session = SESSION) {
  const machine = existsSync("/etc/machine-id") ? readFileSync("/etc/machine-id", "utf8") : "";
  const processRecord = {
    pid: process.pid,
    procStart: readFileSync("/proc/self/stat", "utf8").split(") ").at(-1).split(" ")[19],
    pidDomain: `linux:${machine.trim()}:${readlinkSync("/proc/self/ns/pid")}`,
    sessionId: session,
    startedAt: Date.now() - 600_000,
    status: "waiting",
    waitingFor: "permission prompt",
    statusUpdatedAt: Date.now(),
  };
  const folder = join(server.home, "claude/sessions");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${process.pid}.json`), JSON.stringify(processRecord));
}
