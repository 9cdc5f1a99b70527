// The live tree of a session's agents.

import { h, patch } from "../../lib/dom.js";
import { costIfKnown, counted, duration, toneOf, within } from "../../lib/format.js";
import { capitalized } from "../../lib/wording.js";
import { clipped, stateBadge } from "../../parts/controls.js";
import { empty, notes, panel } from "../../parts/panel.js";

/** @import { Agent } from "../../replies" */
/** @import { Session } from "./model.js" */

/** @param {Session} session @param {Agent} agent */
function links(session, agent) {
  const { agent_id, calls, errors, context_pct } = agent;
  const to = (/** @type {string} */ tab, settings = {}) =>
    session.linkTo(tab, { agent: agent_id, ...settings });
  const window = context_pct === undefined ? "Context window" : `Context window ${context_pct}%`;
  return h(
    "p",
    { class: "agent-links" },
    h("a", { href: to("conversation") }, "Conversation"),
    h("a", { href: to("context") }, window),
    h("a", { href: to("trace") }, counted(calls, "call")),
    errors > 0 &&
      h("a", { href: to("trace", { status: "error" }), class: "trouble" }, `${errors} failed`),
    h("small", {}, costIfKnown(agent)),
  );
}

/** @param {Session} session @param {Agent} agent */
function card(session, agent) {
  const { agent_id, evidence, idle_seconds, last_text, pending } = agent;
  const name = session.nameOf(agent_id);
  const toPending = session.linkTo("conversation", { agent: agent_id, at: pending?.line });
  return h(
    "article",
    { class: "agent", "data-tone": toneOf(agent), "aria-label": name },
    h(
      "div",
      { class: "agent-head" },
      stateBadge(agent),
      h("h3", { class: "clipped", title: agent_id }, name),
      h("small", {}, `idle ${duration(idle_seconds)}`),
    ),
    h("p", { class: "muted" }, capitalized(evidence)),
    pending &&
      h(
        "a",
        { class: "entry pending", href: toPending },
        clipped(pending.tool, "tool"),
        clipped(within(pending.summary, session.folder), "code"),
        h("small", {}, `pending ${duration(pending.seconds)}`),
      ),
    last_text && h("blockquote", {}, last_text),
    links(session, agent),
  );
}

/** @param {Session} session @param {Agent[]} agents */
function tree(session, agents) {
  const ids = new Set(agents.map(({ agent_id }) => agent_id));
  const children = Map.groupBy(agents, ({ parent }) =>
    parent && ids.has(parent) ? parent : undefined,
  );
  /** @param {string | undefined} parent @returns {HTMLElement | undefined} */
  const branch = (parent) => {
    const own = children.get(parent);
    children.delete(parent);
    const items = own?.map((agent) =>
      h("li", { "data-key": agent.agent_id }, card(session, agent), branch(agent.agent_id)),
    );
    return items && h("ul", { class: "tree" }, items);
  };
  return branch(undefined) ?? empty("This session has no agent that has written anything.");
}

/** @param {Session} session @param {AbortSignal} signal */
export function agentsPanel(session, signal) {
  const body = h("div");
  const draw = () =>
    patch(body, [tree(session, session.states?.agents ?? []), notes(session.states?.notes)]);
  session.addEventListener("change", draw, { signal });
  draw();
  return panel("Agents", body, h("small", {}, "Those that need attention come first."));
}
