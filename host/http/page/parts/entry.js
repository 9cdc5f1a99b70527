// One entry of a conversation: a prompt, a message, a thought, a call or a result.

import { badge, clipped } from "./controls.js";

/** @import { Content } from "../lib/dom.js" */
/** @import { Entry } from "../replies" */

/** Each with its name, and the category of a context window whose colour it has. */
const KINDS = new Map([
  ["prompt", { name: "Prompt", tone: "user" }],
  ["text", { name: "Message", tone: "answer" }],
  ["thinking", { name: "Thinking", tone: "thinking" }],
  ["tool_call", { name: "Call", tone: "tool_call" }],
  ["tool_result", { name: "Result", tone: "tool_result" }],
  ["system", { name: "System", tone: "system" }],
  ["compaction", { name: "Compaction", tone: "system" }],
]);

/** What people said is shown whole. Of the rest, so much of each end. */
const PREVIEW = { lines: 3, chars: 240 };

/** @param {string} kind @param {string} [status] */
export function kindBadge(kind, status) {
  const { name, tone } = KINDS.get(kind) ?? { name: "Line", tone: "system" };
  return status && status !== "ok" ? badge(status) : badge(tone, name);
}

/** The start and the end of a text, since an error's cause is at its end. @param {Entry} entry */
export function preview({ kind, text, truncated }) {
  const whole = text.trim();
  if (kind === "prompt" || kind === "text") return { text: whole, isCut: Boolean(truncated) };
  const start = whole.slice(0, PREVIEW.chars).split("\n").slice(0, PREVIEW.lines).join("\n");
  const end = whole.slice(-PREVIEW.chars).split("\n").slice(-PREVIEW.lines).join("\n");
  if (start.length + end.length + 1 >= whole.length)
    return { text: whole, isCut: Boolean(truncated) };
  const shown = kind === "tool_result" ? `${start}\n…\n${end}` : `${start}…`;
  return { text: shown.toWellFormed(), isCut: true };
}

/** Its kind, and its tool if it has one. @param {Entry} entry @returns {Content} */
export function entryHead({ kind, tool, status }) {
  return [kindBadge(kind, status), tool && clipped(tool, "tool")];
}
