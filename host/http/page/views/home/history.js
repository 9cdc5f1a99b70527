// The sessions, newest first, with their states.

import { ALL, call, unlessRefused } from "../../lib/api.js";
import { h, patch } from "../../lib/dom.js";
import { live } from "../../lib/live.js";
import { sleep } from "../../lib/poll.js";
import { remember, setting } from "../../lib/route.js";
import { server } from "../../lib/server.js";
import { badge, rowLimit, settingBox } from "../../parts/controls.js";
import { empty, notes, panel, Slot } from "../../parts/panel.js";
import { sessionTable } from "../../parts/session-table.js";
import { isNarrowed, narrowing } from "./narrowing.js";

/** @import { Agent, Noted, Summary } from "../../replies" */

const ROWS = rowLimit("rows", 25);
const TROUBLE = ["failed", "looping", "stalled"];

/** Words may match no session, and then every log is read. So they wait for the typing to pause. */
const TYPING_PAUSE = 300;

/**
 * Each session's agents, kept from view to view. One whose log cannot be read has none.
 * @type {Map<string, { version: string, agents: Agent[] }>}
 */
const known = new Map();

/** @param {Summary} session @param {AbortSignal} signal */
async function refreshState({ session_id, path, timestamp }, signal) {
  // A state changes with time alone only while the session is live.
  const row = live.reply?.sessions.find((other) => other.session_id === session_id);
  const version = JSON.stringify([timestamp, row?.state, row?.subagents]);
  if (!path || known.get(session_id)?.version === version) return;
  const asked = { session_id: path, limit: ALL };
  const reply = await unlessRefused(call("get_agent_states", asked, signal));
  known.set(session_id, { version: reply ? version : "", agents: reply?.agents ?? [] });
}

/** @param {Summary} session */
function stateOf({ session_id, path }) {
  if (!path) return badge("recorded");
  const agents = known.get(session_id)?.agents;
  const top = agents?.find(({ agent_id }) => agent_id === "main") ?? agents?.[0];
  if (!agents || !top) return h("span", { class: "muted" }, agents ? "unknown" : "…");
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

/** @param {() => void} onNarrow */
function noSessions(onNarrow) {
  if (isNarrowed() || setting("words")) {
    const onclick = () => {
      remember({ since: null, until: null, project: null, client: null, words: null });
      onNarrow();
    };
    return empty("No session fits. ", h("button", { type: "button", onclick }, "Show all"));
  }
  const { user, roots } = server.me ?? {};
  if (!roots) {
    return empty(
      `${user} has recorded no session yet. They appear here once an agent calls record_session.`,
    );
  }
  const folders = roots.map((root) => h("li", { class: "code" }, root));
  return h(
    "div",
    { class: "empty" },
    h("p", {}, "No sessions yet. They appear once a coding agent writes a log in one of these:"),
    h("ul", { class: "folders" }, folders),
    h("p", {}, "For another folder, start with ", h("code", {}, "subwatch serve --root FOLDER")),
  );
}

/** @param {AbortSignal} leaving @param {() => void} onNarrow */
export function historyPanel(leaving, onNarrow) {
  const controls = h("div", { class: "controls" });
  /** @param {Noted & { result: Summary[] }} reply */
  const draw = (reply) =>
    patch(slot.body, [
      reply.result.length ? sessionTable(reply.result, stateOf) : noSessions(onNarrow),
      reply.next_offset !== undefined && ROWS.button("Show older sessions", slot.refresh),
      notes(reply.notes),
    ]);
  /** @type {Slot} */
  const slot = new Slot(leaving, live.source, async (signal) => {
    await live.giveWay();
    const asked = { ...narrowing(), query: setting("words"), limit: ROWS.limit() };
    if (asked.query) await sleep(TYPING_PAUSE);
    const reply = await call("get_recent_sessions", asked, signal);
    draw(reply);
    slot.ready();
    // One at a time: the server's warm reader then answers from memory.
    for (const session of reply.result) await refreshState(session, signal);
    draw(reply);
  });
  const drawControls = () =>
    patch(controls, settingBox("Title, first prompt or id", "words", slot.reload));
  const reload = () => {
    drawControls();
    slot.reload();
  };
  drawControls();
  return { element: panel("Recent sessions", slot.element, controls), reload };
}
