// The live sessions, with those that need a person on top.

import { h, patch } from "../../lib/dom.js";
import {
  baseName,
  clientName,
  costIfKnown,
  duration,
  needOfSession,
  toneOf,
} from "../../lib/format.js";
import { live } from "../../lib/live.js";
import { linkToNeed, notificationState, switchNotifications } from "../../lib/notifications.js";
import { link } from "../../lib/route.js";
import { capitalized } from "../../lib/wording.js";
import { badge, clipped, rowLimit, table } from "../../parts/controls.js";
import { empty, failure, isOffline, loading, notes, panel } from "../../parts/panel.js";

/** @import { LiveSession } from "../../replies" */

const CALM_ROWS = rowLimit("live", 8);

/** @param {LiveSession} session */
const titleOf = ({ title, session_id }) => title || `Session ${session_id}`;

/** @param {LiveSession} session */
function whereabouts({ cwd, source, subagents = {} }) {
  const counts = Object.entries(subagents).map(([state, count]) => `${count} ${state}`);
  const ofSubagents = counts.length > 0 && `subagents: ${counts.join(", ")}`;
  return [cwd && baseName(cwd), clientName(source), ofSubagents].filter(Boolean).join(" · ");
}

/** @param {LiveSession} session */
function needCard(session) {
  const { session_id, evidence, idle_seconds } = session;
  const card = h(
    "a",
    { class: "need", href: linkToNeed(session), "data-tone": toneOf(session) },
    h(
      "span",
      { class: "line" },
      h("strong", { class: "need-name" }, needOfSession(session)),
      h("strong", { class: "clipped" }, titleOf(session)),
      h("small", {}, `idle ${duration(idle_seconds)}`),
    ),
    h("span", { class: "need-evidence" }, capitalized(evidence)),
    h("small", { class: "clipped", title: session.cwd }, whereabouts(session)),
  );
  return h("li", { "data-key": session_id }, card);
}

/** @param {LiveSession[]} sessions */
function calmTable(sessions) {
  /** @param {LiveSession} session */
  const title = (session) => [
    h("a", { class: "clipped", href: link(["session", session.session_id]) }, titleOf(session)),
    h("small", { class: "clipped", title: session.cwd }, whereabouts(session)),
  ];
  return table(sessions, ({ session_id }) => session_id, [
    ["Session", "grow", title],
    ["State", "state", ({ state }) => badge(state)],
    ["Evidence", "wide-only evidence muted", ({ evidence }) => clipped(evidence)],
    ["Window", "wide-only number", ({ context_pct }) => context_pct && `${context_pct}%`],
    ["Cost", "wide-only number", (session) => costIfKnown(session) ?? "unknown"],
    ["Idle", "number muted", ({ idle_seconds }) => duration(idle_seconds)],
  ]);
}

/** @param {() => void} redraw */
function board(redraw) {
  const { reply, error, needy } = live;
  const trouble = error && !isOffline(error) && failure(error);
  if (!reply) return trouble || loading();
  const calm = reply.sessions.filter((session) => !session.attention);
  return [
    trouble,
    needy.length > 0 && h("ul", { class: "needs", "aria-label": "Needs you" }, needy.map(needCard)),
    calm.length > 0 && calmTable(calm.slice(0, CALM_ROWS.limit())),
    calm.length > CALM_ROWS.limit() && CALM_ROWS.button("Show more live sessions", redraw),
    reply.sessions.length === 0 && empty("No agent is running, and none has run in the last hour."),
    notes(reply.notes),
  ];
}

/** @param {() => void} redraw */
function controls(redraw) {
  const count = live.needy.length;
  const state = notificationState();
  const button = {
    type: "button",
    "aria-pressed": String(state === "on"),
    disabled: state === "blocked",
    title:
      state === "blocked"
        ? "This browser does not let the page send notifications."
        : "A notification when a session needs you, for as long as a tab of this page is open",
    onclick: () => switchNotifications().then(redraw),
  };
  const summary = count === 1 ? "1 session needs you" : `${count} sessions need you`;
  return [
    live.reply && h("span", { role: "status" }, count ? summary : "Nothing needs you"),
    h("button", button, "Notify me"),
  ];
}

/** @param {AbortSignal} signal */
export function boardPanel(signal) {
  const [body, head] = [h("div", { class: "board" }), h("div", { class: "controls" })];
  function draw() {
    patch(body, board(draw));
    patch(head, controls(draw));
  }
  live.addEventListener("change", draw, { signal });
  draw();
  return panel("Live sessions", body, head);
}
