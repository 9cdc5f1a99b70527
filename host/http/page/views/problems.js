// A session's loops, failures and slow calls.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, within } from "../lib/format.js";
import { poll } from "../lib/poll.js";
import { badge, clipped } from "../parts/controls.js";
import { openLine } from "../parts/log-text.js";
import { empty, growingList, panel } from "../parts/panel.js";

/** @import { Problem, Problems } from "../replies" */
/** @import { Session } from "./session.js" */

const PAGE = 8;

/** @param {Session} session @param {Problems} problems */
function entries(session, { loops, failures, slow }) {
  /**
   * @param {Problem} problem
   * @param {HTMLElement} mark
   * @param {number} line
   * @param {string} [error]
   */
  const entry = ({ agent_id, tool, summary }, mark, line, error) =>
    h(
      "button",
      {
        type: "button",
        class: "entry problem",
        onclick: () => openLine(tool, session.logOf(agent_id), line),
      },
      h(
        "span",
        { class: "line" },
        mark,
        h("strong", {}, tool),
        clipped(within(summary, session.folder), "code"),
      ),
      error && h("span", { class: "excerpt" }, error),
      session.agents.length > 1 &&
        h("small", { class: "clipped" }, `by ${session.nameOf(agent_id)}`),
    );
  const times = (/** @type {number} */ count) => (count > 1 ? ` ×${count}` : "");
  const failed = (/** @type {Problems["failures"][number]} */ row) => {
    const state = row.resolved ? "resolved" : "failed";
    return entry(row, badge(state, state + times(row.count)), row.result_line, row.error);
  };
  return [
    ...loops.map((row) =>
      entry(row, badge("looping", `loop${times(row.count)}`), row.lines.at(-1) ?? 1),
    ),
    ...failures.filter((row) => !row.resolved).map(failed),
    ...slow.map((row) =>
      entry(
        row,
        badge("stalled", `${row.pending ? "pending" : "took"} ${duration(row.seconds)}`),
        row.line,
      ),
    ),
    ...failures.filter((row) => row.resolved).map(failed),
  ];
}

/** @param {Session} session @param {AbortSignal} signal */
export function problemsPanel(session, signal) {
  const list = growingList(PAGE, signal, async (limit) => {
    const problems = await call("get_problems", { session_id: session.id, limit }, signal);
    const rows = entries(session, problems);
    const content = rows.length ? rows : empty("No failed, looping or slow calls.");
    return { content, hasMore: problems.next_offset !== undefined };
  });
  // A pending call turns slow with no change to any log.
  poll(4000, signal, list.refresh);
  return panel("Problems", list.element);
}
