// The live tree of a session's agents, beside its problems and changed files.

import { ALL, call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, duration, within } from "../lib/format.js";
import { poll } from "../lib/poll.js";
import { link } from "../lib/route.js";
import { badge, clipped } from "../parts/controls.js";
import { openDialog, openLine } from "../parts/log-text.js";
import { empty, notes, panel, Slot } from "../parts/panel.js";
import { filesPanel } from "./files.js";
import { problemsPanel } from "./problems.js";

/** @import { Agent } from "../replies" */
/** @import { Session } from "./session.js" */

const LAST_MESSAGES = 5;

/** @param {Session} session @param {string} agent @param {string} lastWords */
function openMessages(session, agent, lastWords) {
  openDialog(`Last messages: ${session.nameOf(agent)}`, (signal) => {
    const slot = new Slot(signal);
    slot.show(async () => {
      const path = await session.logOf(agent)(signal);
      if (
        agent !== "main" &&
        path === session.metrics.session.path &&
        session.agents[0]?.[0] === "main"
      ) {
        const why = "This agent has no log of its own. Its context window lists its messages.";
        return [h("pre", { class: "log-text" }, lastWords), notes([why])];
      }
      const asked = { path, count: LAST_MESSAGES, skip_malformed: true, max_chars: 20_000 };
      const { entries } = await call("get_last_status", asked, signal);
      const messages = entries
        .reverse()
        .map(({ line, timestamp, texts }) => [
          h(
            "h3",
            {},
            `Line ${line}`,
            timestamp && h("small", {}, ` ${new Date(timestamp).toLocaleString()}`),
          ),
          h("pre", { class: "log-text" }, texts.join("\n\n")),
        ]);
      return messages.length ? messages : h("pre", { class: "log-text" }, lastWords);
    });
    return slot.element;
  });
}

/** @param {Session} session @param {Agent} agent */
function card(
  session,
  { agent_id, description, state, evidence, idle_seconds, last_text, pending, calls, errors },
) {
  const name = agent_id === "main" ? "Main agent" : (description ?? agent_id);
  const tab = (/** @type {string} */ path) =>
    link(["session", session.id, path], { agent: agent_id });
  const openPending = () =>
    pending && openLine(pending.tool, session.logOf(agent_id), pending.line);
  return h(
    "article",
    { class: "agent", "data-tone": state, "aria-label": name },
    h(
      "div",
      { class: "agent-head" },
      badge(state),
      h("h3", { class: "clipped", title: agent_id }, name),
      h("small", {}, `idle ${duration(idle_seconds)}`),
    ),
    h("p", { class: "muted" }, evidence),
    pending &&
      h(
        "button",
        { type: "button", class: "entry pending", onclick: openPending },
        h("strong", {}, pending.tool),
        clipped(within(pending.summary, session.folder), "code"),
        h("small", {}, `pending ${duration(pending.seconds)}`),
      ),
    last_text &&
      h(
        "button",
        {
          type: "button",
          class: "entry words",
          onclick: () => openMessages(session, agent_id, last_text),
        },
        last_text,
      ),
    h(
      "p",
      { class: "agent-links" },
      h("a", { href: tab("trace") }, counted(calls, "call")),
      errors > 0 &&
        h("a", { href: `${tab("trace")}&status=error`, class: "trouble" }, `${errors} failed`),
      h("a", { href: tab("context") }, "Context window"),
    ),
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

/** @param {Session} session @param {URLSearchParams} _query @param {AbortSignal} signal */
export function agentsTab(session, _query, signal) {
  const slot = new Slot(signal);
  poll(1500, signal, () =>
    slot.show(async () => {
      const reply = await call("get_agent_states", { session_id: session.id, limit: ALL }, signal);
      return [tree(session, reply.agents), notes(reply.notes)];
    }),
  );
  return h(
    "div",
    { class: "columns" },
    panel("Agents", slot.element, h("small", {}, "Live. Those that need attention come first.")),
    h("div", { class: "stack" }, problemsPanel(session, signal), filesPanel(session, signal)),
  );
}
