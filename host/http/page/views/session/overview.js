// A session at a glance: a brief and the tree of agents, beside problems and changed files.

import { h } from "../../lib/dom.js";
import { agentsPanel } from "./agents.js";
import { briefPanel } from "./brief.js";
import { filesPanel } from "./files.js";
import { problemsPanel } from "./problems.js";

/** @import { Session } from "./model.js" */

/** @param {Session} session @param {AbortSignal} signal */
export function overviewTab(session, signal) {
  return h(
    "div",
    { class: "columns" },
    h("div", { class: "stack" }, briefPanel(session, signal), agentsPanel(session, signal)),
    h("div", { class: "stack" }, problemsPanel(session, signal), filesPanel(session, signal)),
  );
}
