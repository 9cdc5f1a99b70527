// Every tool call of a session.

import { callForAll } from "../lib/api.js";
import { h, patch } from "../lib/dom.js";
import { counted, exact, latency, within } from "../lib/format.js";
import { follow } from "../lib/poll.js";
import { remember, wholeNumber } from "../lib/route.js";
import { badge, choice, clipped, facts, filterBox } from "../parts/controls.js";
import { logText } from "../parts/log-text.js";
import { LongList } from "../parts/long-list.js";
import { panel, Slot } from "../parts/panel.js";

/** @import { Step } from "../replies" */
/** @import { Session } from "./session.js" */

/** The arguments that say most about a call, the best first. */
const TELLING = ["command", "cmd", "file_path", "pattern", "path", "url", "query", "description"];

/** @param {unknown} args */
function gist(args) {
  const telling = TELLING.map((name) => Object(args)[name]).find(
    (value) => typeof value === "string",
  );
  return telling ?? (typeof args === "string" ? args : JSON.stringify(args));
}

/** An argument a line, with strings free of JSON's escapes. @param {unknown} args */
function readable(args) {
  const text = (/** @type {unknown} */ value) =>
    typeof value === "string" ? value : JSON.stringify(value, null, 2);
  if (args === null || typeof args !== "object" || Array.isArray(args)) return text(args);
  const lines = Object.entries(args).map(([name, value]) => `${name}: ${text(value)}`);
  return lines.join("\n") || "none";
}

/** @param {Session} session @param {Step} step @param {AbortSignal} signal */
function details(
  session,
  { tool, args, status, agent_id, line, result_line, latency_ms, truncated },
  signal,
) {
  const log = session.logOf(agent_id);
  return [
    h("h3", {}, tool),
    facts([
      ["Status", badge(status)],
      ["Agent", agent_id && session.nameOf(agent_id)],
      ["Duration", latency(latency_ms)],
      ["Line", line],
    ]),
    h("h4", {}, "Arguments"),
    truncated && line
      ? logText(log, line, signal)
      : h("pre", { class: "log-text" }, readable(args)),
    result_line !== undefined &&
      h("div", {}, h("h4", {}, "Result"), logText(log, result_line, signal)),
  ];
}

/** @param {Session} session @param {URLSearchParams} query @param {AbortSignal} signal */
export function traceTab(session, query, signal) {
  const slot = new Slot(signal);
  const controls = h("div", { class: "controls" });
  const filter = {
    text: query.get("text") ?? "",
    status: query.get("status") ?? "",
    agent: query.get("agent") ?? "",
  };
  /** @type {[string, string, (step: Step) => HTMLElement][]} */
  const agentColumn = [
    ["Agent", "name wide-only muted", (step) => clipped(session.nameOf(step.agent_id))],
  ];
  /** @type {LongList<Step>} */
  const list = new LongList({
    noun: "call",
    chosen: wholeNumber(query, "call"),
    columns: [
      ["#", "place wide-only", (_, place) => place + 1],
      ["Status", "status", (step) => badge(step.status)],
      [
        "Call",
        "grow",
        (step) => [
          h("strong", {}, step.tool),
          clipped(within(gist(step.args), session.folder), "code"),
        ],
      ],
      ...(session.agents.length > 1 ? agentColumn : []),
      ["Duration", "number wide-only", (step) => latency(step.latency_ms)],
    ],
    hasFailed: (step) => step.status === "error",
    details: (step, closed) => details(session, step, closed),
  });
  /** @type {Step[]} */
  let steps = [];

  /** @param {Step} step */
  const passes = ({ tool, args, status, agent_id }) =>
    (!filter.status || status === filter.status) &&
    (!filter.agent || agent_id === filter.agent) &&
    (!filter.text || `${tool} ${gist(args)}`.toLowerCase().includes(filter.text.toLowerCase()));
  /** @param {keyof typeof filter} name */
  const setter = (name) => (/** @type {string} */ value) => {
    filter[name] = value;
    remember(filter);
    draw();
  };
  function draw() {
    const passed = list.setRows(steps, passes);
    /** @type {[string, string][]} */
    const statuses = [...Map.groupBy(steps, (step) => step.status)].map(([status, { length }]) => [
      status,
      `${status} (${exact(length)})`,
    ]);
    patch(controls, [
      h(
        "small",
        {},
        passed < steps.length && `${exact(passed)} of `,
        counted(steps.length, "call"),
      ),
      filterBox("Filter calls", filter.text, setter("text")),
      choice("Status", [["", "All"], ...statuses], filter.status, setter("status")),
      session.agents.length > 1 &&
        choice("Agent", [["", "All"], ...session.agents], filter.agent, setter("agent")),
    ]);
  }

  follow(session.version, signal, () =>
    slot.load(async () => {
      steps = (await callForAll("get_agent_trace", { session_id: session.id }, signal)).result;
      if (!list.element.isConnected) slot.body.append(list.element);
      draw();
    }),
  );
  return panel("Tool calls", slot.element, controls);
}
