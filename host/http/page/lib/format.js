// Numbers, times and names, for people.

import { capitalized } from "./wording.js";

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

/** @param {number} value */
export const exact = (value) => whole.format(value);

/** @param {number} value */
export const compact = (value) => short.format(value);

/** With as many digits as the command line gives. @param {number} value */
export const money = (value) =>
  value > 0 && value < 0.1 ? `$${value.toFixed(4)}` : dollars.format(value);

/**
 * Dollars that may be only a part of the true cost, or none of it.
 * @param {{ estimated_cost?: number, lower_bound?: boolean, total_tokens?: number }} priced
 */
export function cost({ estimated_cost, lower_bound, total_tokens }) {
  if (estimated_cost === undefined) return "no price";
  if (!lower_bound) return money(estimated_cost);
  if (estimated_cost > 0) return `at least ${money(estimated_cost)}`;
  return total_tokens ? "no price" : "unknown";
}

/**
 * The same for a reply that leaves out a cost of which it knows nothing.
 * @param {{ cost?: number, lower_bound?: boolean }} priced
 */
export const costIfKnown = (priced) =>
  priced.cost === undefined ? undefined : cost({ ...priced, estimated_cost: priced.cost });

/**
 * A total of tokens. A lower bound of none is unknown.
 * @param {{ total_tokens: number, lower_bound?: boolean }} usage
 */
export const tokenTotal = ({ total_tokens, lower_bound }) =>
  lower_bound && total_tokens === 0 ? "unknown" : compact(total_tokens);

const NEEDS = new Map([
  ["approval", "needs your approval"],
  ["question", "asks you a question"],
  ["usage_limit", "hit its usage limit"],
  ["turn_limit", "ran out of turns"],
  ["killed", "was killed"],
  ["suspended", "is suspended"],
  ["failed", "has failed"],
  ["stalled", "has stalled"],
  ["looping", "is in a loop"],
  ["interrupted", "was interrupted"],
]);

/** Why an agent needs attention. @param {{ state: string, reason?: string }} agent */
export const need = ({ state, reason = "" }) =>
  NEEDS.get(reason) ?? NEEDS.get(state) ?? "needs attention";

/**
 * The same for a live session, which names the agent if that is not its main one.
 * @param {{ state: string, reason?: string, agent_id?: string }} session
 */
export const needOfSession = (session) =>
  session.agent_id ? `A subagent ${need(session)}` : capitalized(need(session));

/** @param {{ reason?: string }} agent */
export const asksPerson = ({ reason }) => reason === "approval" || reason === "question";

/** The colour of an agent's state. @param {{ state: string, reason?: string }} agent */
export const toneOf = (agent) => (asksPerson(agent) ? "asks" : agent.state);

/** By the `source` of a session. */
export const CLIENTS = new Map([
  ["claude", "Claude Code"],
  ["stream-json", "Claude Code, captured"],
  ["codex", "Codex"],
  ["gemini", "Gemini CLI"],
  ["copilot", "Copilot CLI"],
  ["pi", "pi"],
  ["qwen", "Qwen Code"],
  ["opencode", "OpenCode"],
  ["recorded", "Recorded"],
]);

/** @param {string} source */
export const clientName = (source) => CLIENTS.get(source) ?? source;

/** @param {number} value from 0 to 100 */
export const percent = (value) =>
  value > 0 && value < 0.1 ? "<0.1%" : `${value.toFixed(value < 10 ? 1 : 0)}%`;

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function duration(seconds) {
  const rounded = Math.round(seconds);
  if (rounded < 60) return `${rounded} s`;
  if (rounded < 3600) return `${Math.floor(rounded / 60)} min`;
  if (rounded < 48 * 3600) return `${Number((rounded / 3600).toFixed(1))} h`;
  return `${Math.floor(rounded / 86400)} days`;
}

/** @param {number | undefined} milliseconds */
export function latency(milliseconds) {
  if (!milliseconds) return "";
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  return milliseconds < 60_000
    ? `${(milliseconds / 1000).toFixed(1)} s`
    : duration(milliseconds / 1000);
}

/** @param {number} timestamp in seconds since the epoch */
export function when(timestamp) {
  const age = Date.now() / 1000 - timestamp;
  if (Math.abs(age) < 60) return "just now";
  if (age > 0 && age < 7 * 86400) return `${duration(age > 3600 ? age - (age % 3600) : age)} ago`;
  return new Date(timestamp * 1000).toLocaleDateString("en", { dateStyle: "medium" });
}

/** @param {number} timestamp in seconds since the epoch */
export const moment = (timestamp) => new Date(timestamp * 1000).toLocaleString();

/** @param {string} path */
export const baseName = (path) => path.split(/[/\\]/).findLast(Boolean) ?? path;

/**
 * A text with the paths in it made relative.
 * @param {string} text
 * @param {string | undefined} folder
 */
export const within = (text, folder) =>
  folder && folder.length > 1 ? text.replaceAll(`${folder}/`, "") : text;
