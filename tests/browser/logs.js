// Lines in the shapes that Claude Code writes.

import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

export const SESSION = "12345678-2222-4333-8444-555555555555";

let serial = 0;

function record(type, fields) {
  return {
    type,
    uuid: `u${++serial}`,
    cwd: "/home/dev/app",
    sessionId: SESSION,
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

export function answersAs(model, text) {
  const answer = answers(text);
  return { ...answer, message: { ...answer.message, model } };
}

export const calls = (id, name, input, window = 1000) =>
  assistant({ type: "tool_use", id, name, input }, "tool_use", window);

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

/** A prompt, and two blocks for each step. */
export function longJob(steps) {
  const step = (_, n) => [
    calls(`c${n}`, "Bash", { command: `step ${n}` }, 1000 + n * 10),
    result(`c${n}`, `output of step ${n}`.padEnd(80, ".")),
  ];
  return [user("A long job"), ...Array.from({ length: steps }, step).flat()];
}

/** Appends to the session's log, or to one of its subagents'. */
export function write(server, records, agentId) {
  const name = agentId ? `${SESSION}/subagents/agent-${agentId}.jsonl` : `${SESSION}.jsonl`;
  const path = join(server.home, "claude/projects/-home-dev-app", name);
  const lines = records.map(
    (own) => `${JSON.stringify({ isSidechain: Boolean(agentId), agentId, ...own })}\n`,
  );
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, lines.join(""));
}
