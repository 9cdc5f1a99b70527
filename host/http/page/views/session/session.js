// One session: its totals, kept up to date, above the chosen tab.

import { ALL, call } from "../../lib/api.js";
import { h, patch } from "../../lib/dom.js";
import {
  baseName,
  clientName,
  cost,
  duration,
  exact,
  moment,
  tokenTotal,
  when,
} from "../../lib/format.js";
import { every } from "../../lib/poll.js";
import { go, link, setting } from "../../lib/route.js";
import { setTitle } from "../../lib/title.js";
import { clipped, facts, stateBadge } from "../../parts/controls.js";
import { Slot } from "../../parts/panel.js";
import { conversationTab } from "./conversation.js";
import { explorerTab } from "./explorer/explorer.js";
import { Session } from "./model.js";
import { overviewTab } from "./overview.js";
import { tokensTab } from "./tokens.js";
import { traceTab } from "./trace.js";

const TABS = [
  { name: "agents", title: "Overview", view: overviewTab, needsLog: true },
  { name: "conversation", title: "Conversation", view: conversationTab, needsLog: true },
  { name: "context", title: "Context window", view: explorerTab },
  { name: "tokens", title: "Tokens and cost", view: tokensTab },
  { name: "trace", title: "Trace", view: traceTab },
];

/** @param {Session} session */
function heading({ metrics: { session, prompt_metrics: totals }, topAgent }) {
  return [
    h("h1", { title: totals.prompt }, totals.prompt || `Session ${session.session_id}`),
    facts([
      ["State", topAgent && h("span", { title: topAgent.evidence }, stateBadge(topAgent))],
      ["Project", session.cwd && h("span", { title: session.cwd }, baseName(session.cwd))],
      ["Client", h("span", { title: session.path }, clientName(session.source))],
      ["Model", session.model],
      ["Cost", cost(totals)],
      ["Tokens", h("span", { title: exact(totals.total_tokens) }, tokenTotal(totals))],
      ["Calls", exact(totals.tool_call_count)],
      ["Duration", totals.latency_ms > 0 && duration(totals.latency_ms / 1000)],
      ["Last active", h("time", { title: moment(session.timestamp) }, when(session.timestamp))],
      ["Id", clipped(session.session_id, "code session-id")],
    ]),
  ];
}

/** @param {Session} session @param {string | undefined} wanted @param {AbortSignal} signal */
function tabs(session, wanted, signal) {
  const offered = TABS.filter((tab) => !(tab.needsLog && session.isRecorded));
  const chosen = offered.find(({ name }) => name === wanted) ?? offered[0];
  const links = offered.map((tab) => {
    const path = ["session", session.id, tab.name];
    // The chosen agent goes along, and it may have changed since this link was drawn.
    const onclick = (/** @type {MouseEvent} */ event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(link(path, { agent: setting("agent") }));
    };
    const isChosen = tab === chosen;
    return h("a", { href: link(path), "aria-current": isChosen && "page", onclick }, tab.title);
  });
  return [
    h("nav", { class: "tabs", "aria-label": "Session" }, links),
    chosen?.view(session, signal) ?? "",
  ];
}

/** @param {string} id @param {string | undefined} tab @param {AbortSignal} leaving */
export function sessionView(id, tab, leaving) {
  const head = h("div", { class: "session-head" });
  /** @type {Session | undefined} */
  let session;
  /** @type {Slot} */
  const slot = new Slot(leaving, every(1000), async (signal) => {
    const asked = { session_id: id, limit: ALL };
    const metrics = await call("get_session_metrics", asked, signal);
    const hasLog = metrics.session.source !== "recorded";
    const states = hasLog ? await call("get_agent_states", asked, signal) : undefined;
    session ??= new Session(id, metrics);
    session.update(metrics, states);
    patch(head, heading(session));
    setTitle(metrics.prompt_metrics.prompt.slice(0, 60) || id);
    if (!head.isConnected) slot.body.append(head, ...tabs(session, tab, leaving));
  });
  return slot.element;
}
