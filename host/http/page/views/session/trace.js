// Every tool call of a session.

import { ALL, callForAll } from "../../lib/api.js";
import { h, patch } from "../../lib/dom.js";
import { counted, exact, latency, within } from "../../lib/format.js";
import { setting } from "../../lib/route.js";
import { badge, clipped, facts, settingBox, settingChoice } from "../../parts/controls.js";
import { keyOfBlock, logText } from "../../parts/log-text.js";
import { LongList } from "../../parts/long-list.js";
import { notes, panel, Slot } from "../../parts/panel.js";
import { agentFilter } from "./agent-menus.js";

/** @import { Content } from "../../lib/dom.js" */
/** @import { Fetched } from "../../parts/fetched.js" */
/** @import { Step } from "../../replies" */
/** @import { Session } from "./model.js" */

/** The arguments that say most about a call, the best first. */
const TELLING = ["command", "cmd", "file_path", "pattern", "path", "url", "query", "description"];

/**
 * A recorded call has no line, and its session never grows.
 * @param {Step} step @param {number} index
 */
const keyOf = ({ agent_id, line, part }, index) =>
  line === undefined ? String(index) : `${agent_id}.${keyOfBlock({ line, part })}`;

/** @param {unknown} args */
function gist(args) {
  const telling = TELLING.map((name) => Object(args)[name]).find(
    (value) => typeof value === "string",
  );
  return (telling ?? (typeof args === "string" ? args : JSON.stringify(args))).slice(0, 300);
}

/** An argument a line, with strings free of JSON's escapes. @param {unknown} args */
function readable(args) {
  const text = (/** @type {unknown} */ value) =>
    typeof value === "string" ? value : JSON.stringify(value, null, 2);
  if (args === null || typeof args !== "object" || Array.isArray(args)) return text(args);
  const lines = Object.entries(args).map(([name, value]) => `${name}: ${text(value)}`);
  return lines.join("\n") || "none";
}

/** @param {Session} session @param {Step} step @param {Fetched} fetched */
function details(session, step, fetched) {
  const { agent_id, line, part, result_line, result_part, truncated } = step;
  const log = session.logOf(agent_id);
  const at = line && keyOfBlock({ line, part });
  const inConversation = session.linkTo("conversation", { agent: agent_id, at });
  return [
    h("h3", {}, step.tool),
    facts([
      ["Status", badge(step.status)],
      ["Agent", agent_id && session.nameOf(agent_id)],
      ["Duration", latency(step.latency_ms)],
      ["In the conversation", line && h("a", { href: inConversation }, `line ${line}`)],
    ]),
    h("h4", {}, truncated && !line ? "Arguments, cut short" : "Arguments"),
    truncated && line
      ? logText(fetched, log, { line, part })
      : h("pre", { class: "log-text" }, readable(step.args)),
    result_line !== undefined &&
      h(
        "div",
        {},
        h("h4", {}, "Result"),
        logText(fetched, log, { line: result_line, part: result_part }),
      ),
  ];
}

/**
 * @param {Session} session
 * @returns {[string, string, (step: Step, index: number) => Content][]}
 */
function columns(session) {
  /** @type {[string, string, (step: Step) => HTMLElement][]} */
  const agent = [
    ["Agent", "name wide-only muted", (step) => clipped(session.nameOf(step.agent_id))],
  ];
  /** @param {Step} step */
  const call = ({ tool, args }) => [
    clipped(tool, "tool"),
    clipped(within(gist(args), session.folder), "code"),
  ];
  return [
    ["#", "place wide-only", (_, index) => index + 1],
    ["Status", "status", (step) => badge(step.status)],
    ["Call", "grow", call],
    ...(session.agents.length > 1 ? agent : []),
    ["Duration", "number wide-only", (step) => latency(step.latency_ms)],
  ];
}

/**
 * The calls that hold `text`. A log's arguments come cut short, so the server has to look there.
 * @param {Session} session @param {Step[]} steps @param {string} text @param {AbortSignal} signal
 */
async function callsWith(session, steps, text, signal) {
  if (session.isRecorded) {
    const textOf = (/** @type {Step} */ step) => `${step.tool}\n${readable(step.args)}`;
    return new Set(steps.filter((step) => textOf(step).toLowerCase().includes(text.toLowerCase())));
  }
  const asked = { session_id: session.id, query: text, max_chars: 1 };
  const keys = new Set((await callForAll("get_agent_trace", asked, signal)).result.map(keyOf));
  return new Set(steps.filter((step, index) => keys.has(keyOf(step, index))));
}

/** @param {Session} session @param {AbortSignal} leaving */
export function traceTab(session, leaving) {
  const [controls, caveats] = [h("div", { class: "controls" }), h("div")];
  /** @type {LongList<Step>} */
  const list = new LongList(leaving, {
    noun: "call",
    keyOf,
    columns: () => columns(session),
    hasFailed: (step) => step.status === "error",
    details: (step, fetched) => details(session, step, fetched),
  });
  /** @type {Step[]} */
  let steps = [];
  /** Unless there is no text to filter by. @type {Set<Step> | undefined} */
  let withText;

  /** @type {Slot} */
  const slot = new Slot(leaving, session.source, async (signal) => {
    const asked = { session_id: session.id, max_chars: session.isRecorded ? ALL : undefined };
    const reply = await callForAll("get_agent_trace", asked, signal);
    const text = setting("text");
    withText = text ? await callsWith(session, reply.result, text, signal) : undefined;
    steps = reply.result;
    if (!list.element.isConnected) slot.body.append(list.element, caveats);
    patch(caveats, notes(reply.notes));
    draw();
  });

  function draw() {
    const [status, agent] = [setting("status"), setting("agent")];
    const passes = (/** @type {Step} */ step) =>
      (!status || step.status === status) &&
      (!agent || step.agent_id === agent) &&
      (!withText || withText.has(step));
    const passed = list.setRows(steps, passes);
    /** @type {[string, string][]} */
    const statuses = [...Map.groupBy(steps, (step) => step.status)].map(([name, { length }]) => [
      name,
      `${name} (${exact(length)})`,
    ]);
    const count = counted(steps.length, "call");
    patch(controls, [
      h("small", {}, passed < steps.length ? `${exact(passed)} of ${count}` : count),
      settingBox("Filter calls", "text", slot.reload),
      settingChoice("Status", "status", [["", "All"], ...statuses], draw),
      agentFilter(session, draw),
    ]);
  }

  return panel("Tool calls", slot.element, controls);
}
