// A session's loops, failures and slow calls.

import { ALL, call } from "../../lib/api.js";
import { h, patch } from "../../lib/dom.js";
import { duration, within } from "../../lib/format.js";
import { badge, clipped, rowLimit } from "../../parts/controls.js";
import { empty, panel, Slot } from "../../parts/panel.js";

/** @import { Problem, Problems } from "../../replies" */
/** @import { Session } from "./model.js" */

/** @typedef {Problem & { mark: HTMLElement, line?: number, error?: string }} Row */

const ROWS = rowLimit("problems", 8);

/** The most pressing first. @param {Problems} problems @returns {Row[]} */
function rowsOf({ loops, failures, slow }) {
  const times = (/** @type {number} */ count) => (count > 1 ? ` ×${count}` : "");
  const failed = (/** @type {Problems["failures"][number]} */ row) => {
    const state = row.resolved ? "resolved" : "failed";
    return { ...row, mark: badge(state, state + times(row.count)), line: row.result_line };
  };
  const looping = (/** @type {Problems["loops"][number]} */ row) => {
    return { ...row, mark: badge("looping", `loop${times(row.count)}`), line: row.lines.at(-1) };
  };
  const slowly = (/** @type {Problems["slow"][number]} */ row) => {
    const words = `${row.pending ? "pending" : "took"} ${duration(row.seconds)}`;
    return { ...row, mark: badge("stalled", words) };
  };
  return [
    ...loops.map(looping),
    ...failures.filter((row) => !row.resolved).map(failed),
    ...slow.map(slowly),
    ...failures.filter((row) => row.resolved).map(failed),
  ];
}

/** @param {Session} session @param {Row} row */
function entry(session, { agent_id, tool, summary, mark, line, error }) {
  const href = session.linkTo("conversation", { agent: agent_id, at: line });
  return h(
    "a",
    { class: "entry problem", href, "data-key": [agent_id, tool, summary, error].join(" ") },
    h(
      "span",
      { class: "line" },
      mark,
      clipped(tool, "tool"),
      clipped(within(summary, session.folder), "code"),
    ),
    error && h("span", { class: "excerpt" }, error),
    session.agents.length > 1 && h("small", { class: "clipped" }, `by ${session.nameOf(agent_id)}`),
  );
}

/** @param {Session} session @param {AbortSignal} leaving */
export function problemsPanel(session, leaving) {
  /** @type {Slot} */
  const slot = new Slot(leaving, session.source, async (signal) => {
    const rows = rowsOf(await call("get_problems", { session_id: session.id, limit: ALL }, signal));
    patch(slot.body, [
      rows.length === 0 && empty("No failed, looping or slow calls."),
      rows.slice(0, ROWS.limit()).map((row) => entry(session, row)),
      rows.length > ROWS.limit() && ROWS.button("Show more", slot.refresh),
    ]);
  });
  return panel("Problems", slot.element);
}
