// One session: its totals, kept up to date, above the chosen tab.

import { ALL, call } from "../lib/api.js";
import { h, patch } from "../lib/dom.js";
import { baseName, cost, duration, exact, moment, tokenTotal, when } from "../lib/format.js";
import { poll } from "../lib/poll.js";
import { link } from "../lib/route.js";
import { facts } from "../parts/controls.js";
import { Slot } from "../parts/panel.js";
import { agentsTab } from "./agents.js";
import { explorerTab } from "./explorer/explorer.js";
import { tokensTab } from "./tokens.js";
import { traceTab } from "./trace.js";

/** @import { Metrics } from "../replies" */

/** What the tabs know of their session. `metrics` is replaced as it goes on. */
export class Session {
  /** @type {Map<string, string>} */
  #logs = new Map();

  /** @param {string} id @param {Metrics} metrics */
  constructor(id, metrics) {
    this.id = id;
    this.metrics = metrics;
  }

  /** Differs once a log has grown. */
  version = () => JSON.stringify([this.metrics.session.timestamp, this.metrics.prompt_metrics]);

  get isRecorded() {
    return this.metrics.session.source === "recorded";
  }

  get folder() {
    return this.metrics.session.cwd;
  }

  /**
   * The log that holds an agent's lines. Its id would not do: older clients mix a subagent's into
   * its parent's.
   * @param {string | undefined} agent @returns {(signal: AbortSignal) => Promise<string>}
   */
  logOf(agent = "main") {
    return async (signal) => {
      const asked = { session_id: this.id, agent_id: agent, limit: 0 };
      const path =
        this.#logs.get(agent) ?? (await call("get_context_timeline", asked, signal)).path ?? agent;
      this.#logs.set(agent, path);
      return path;
    };
  }

  /** @param {string | undefined} agent */
  nameOf(agent) {
    if (!agent || agent === "main") return "Main agent";
    return this.metrics.by_agent?.find(({ agent_id }) => agent_id === agent)?.description ?? agent;
  }

  /** Each agent's id and name, the main one first. @returns {[string, string][]} */
  get agents() {
    const ids = this.metrics.by_agent?.map(({ agent_id }) => agent_id ?? "main") ?? [];
    return ids
      .sort((a, b) => Number(b === "main") - Number(a === "main"))
      .map((id) => [id, this.nameOf(id)]);
  }
}

const TABS = [
  { name: "agents", title: "Agents", view: agentsTab },
  { name: "context", title: "Context window", view: explorerTab },
  { name: "tokens", title: "Tokens and cost", view: tokensTab },
  { name: "trace", title: "Trace", view: traceTab },
];

/** @param {Metrics} metrics */
function heading({ session, prompt_metrics: totals }) {
  return [
    h("h1", { title: totals.prompt }, totals.prompt || `Session ${session.session_id}`),
    facts([
      ["Project", session.cwd && h("span", { title: session.cwd }, baseName(session.cwd))],
      ["Model", session.model],
      ["Cost", cost(totals)],
      ["Tokens", h("span", { title: exact(totals.total_tokens) }, tokenTotal(totals))],
      ["Calls", exact(totals.tool_call_count)],
      ["Duration", totals.latency_ms > 0 && duration(totals.latency_ms / 1000)],
      ["Last active", h("time", { title: moment(session.timestamp) }, when(session.timestamp))],
      ["Source", h("span", { title: session.path }, session.source)],
      ["Id", h("code", {}, session.session_id)],
    ]),
  ];
}

/**
 * @param {Session} session
 * @param {string | undefined} wanted
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 */
function tabs(session, wanted, query, signal) {
  // A recorded session has no log to judge agents by.
  const offered = TABS.slice(session.isRecorded ? 1 : 0);
  const chosen = offered.find(({ name }) => name === wanted) ?? offered[0];
  const links = offered.map((tab) => {
    const href = link(["session", session.id, tab.name]);
    return h("a", { href, "aria-current": tab === chosen && "page" }, tab.title);
  });
  return [
    h("nav", { class: "tabs", "aria-label": "Session" }, links),
    chosen?.view(session, query, signal) ?? "",
  ];
}

/**
 * @param {string} id
 * @param {string | undefined} tab
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 */
export function sessionView(id, tab, query, signal) {
  const slot = new Slot(signal);
  const head = h("div", { class: "session-head" });
  /** @type {Session | undefined} */
  let session;
  const refresh = async () => {
    const metrics = await call("get_session_metrics", { session_id: id, limit: ALL }, signal);
    patch(head, heading(metrics));
    document.title = `${metrics.prompt_metrics.prompt.slice(0, 60) || id} · subwatch`;
    if (session) {
      session.metrics = metrics;
    } else {
      session = new Session(id, metrics);
      slot.body.append(head, ...tabs(session, tab, query, signal));
    }
  };
  poll(2500, signal, () => slot.load(refresh));
  return slot.element;
}
