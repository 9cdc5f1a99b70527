// The first view: cost by day, and the recent sessions with their states.

import { ALL, call } from "../lib/api.js";
import { h, patch } from "../lib/dom.js";
import { baseName, cost, moment, tokenTotal, when } from "../lib/format.js";
import { poll } from "../lib/poll.js";
import { link, remember, wholeNumber } from "../lib/route.js";
import { badge, clipped, table } from "../parts/controls.js";
import { empty, notes, panel, Slot } from "../parts/panel.js";
import { spendingPanel } from "./spending.js";

/** @import { Agent, Me, Noted, Summary } from "../replies" */

const PAGE = 25;
const TROUBLE = ["failed", "looping", "stalled"];
/** These change with time alone. The others change only when a log does. */
const PASSING = ["working", "waiting", "looping"];

/**
 * Each session's agents, kept from view to view.
 * @type {Map<string, { version: string, agents: Agent[] }>}
 */
const known = new Map();

/** @param {Summary} session @param {AbortSignal} signal */
async function refreshState({ session_id, path, timestamp, total_tokens }, signal) {
  const [before, version] = [known.get(session_id), `${timestamp} ${total_tokens}`];
  if (
    !path ||
    (before?.version === version && !before.agents.some(({ state }) => PASSING.includes(state)))
  )
    return;
  try {
    const { agents } = await call("get_agent_states", { session_id: path, limit: ALL }, signal);
    known.set(session_id, { version, agents });
  } catch {
    // One unreadable log does not fail the list. Its own view says what is wrong.
    signal.throwIfAborted();
    known.delete(session_id);
  }
}

/** @param {Summary} session */
function stateOf({ session_id, path }) {
  if (!path) return badge("recorded");
  const agents = known.get(session_id)?.agents ?? [];
  const top = agents.find(({ agent_id }) => agent_id === "main") ?? agents[0];
  if (!top) return h("span", { class: "muted" }, "…");
  const troubled = TROUBLE.flatMap((state) => {
    const count = agents.filter((agent) => agent !== top && agent.state === state).length;
    return count ? [`${count} ${state}`] : [];
  });
  return [
    h("span", { title: top.evidence }, badge(top.state)),
    troubled.length > 0 &&
      h("small", { class: "trouble", title: "Subagents" }, troubled.join(", ")),
  ];
}

/** @param {Summary} session */
function title({ session_id, prompt, cwd }) {
  const href = link(["session", session_id]);
  return [
    h("a", { href, class: "clipped", title: prompt }, prompt || `Session ${session_id}`),
    h("small", { class: "clipped", title: cwd }, cwd ? baseName(cwd) : "no project"),
  ];
}

/** @param {Summary[]} sessions */
function sessionTable(sessions) {
  return table(sessions, [
    ["Session", "grow", title],
    ["State", "state", stateOf],
    ["Model", "wide-only model muted", ({ model }) => clipped(model)],
    ["Tokens", "wide-only number", tokenTotal],
    ["Cost", "number", cost],
    [
      "Last active",
      "wide-only number muted",
      ({ timestamp }) => h("time", { title: moment(timestamp) }, when(timestamp)),
    ],
  ]);
}

/** @param {Me} me */
function nothingYet(me) {
  return me.reads_logs
    ? empty(
        "No sessions yet. They appear here once a coding agent writes a log. " +
          "For other folders, pass --root.",
      )
    : empty(
        `${me.user} has recorded no session yet. ` +
          "They appear here once an agent calls record_session.",
      );
}

/** @param {URLSearchParams} query @param {Me} me @param {AbortSignal} signal */
export function sessionsView(query, me, signal) {
  const slot = new Slot(signal);
  let limit = wholeNumber(query, "rows") || PAGE;

  const showMore = () => {
    limit += PAGE;
    remember({ rows: limit });
    slot.load(refresh);
  };
  /** @param {Noted & { result: Summary[] }} reply */
  const draw = (reply) =>
    patch(slot.body, [
      reply.result.length ? sessionTable(reply.result) : nothingYet(me),
      reply.next_offset !== undefined &&
        h("button", { type: "button", onclick: showMore }, "Show older sessions"),
      notes(reply.notes),
    ]);
  async function refresh() {
    const asked = limit;
    const reply = await call("get_recent_sessions", { limit }, signal);
    if (asked !== limit) return;
    draw(reply);
    slot.ready();
    // One at a time: the server's warm reader then answers from memory.
    for (const session of reply.result) await refreshState(session, signal);
    if (asked === limit) draw(reply);
  }

  poll(4000, signal, () => slot.load(refresh));
  return h(
    "div",
    { class: "stack" },
    h("h1", { class: "unseen" }, "Sessions"),
    spendingPanel(query, signal),
    panel("Recent sessions", slot.element),
  );
}
