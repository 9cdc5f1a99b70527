// The first view: what needs a person now, and then cost and history.

import { h, patch } from "../../lib/dom.js";
import { server } from "../../lib/server.js";
import { boardPanel } from "./board.js";
import { historyPanel } from "./history.js";
import { narrowingControls } from "./narrowing.js";
import { spendingPanel } from "./spending.js";

/** @param {AbortSignal} signal */
export function homeView(signal) {
  const controls = h("div", { class: "controls narrowing", role: "group", "aria-label": "Narrow" });
  /** Every folder that a cost has named, so that the menu outlasts a choice. @type {Set<string>} */
  const projects = new Set();
  const drawControls = () => patch(controls, narrowingControls(projects, onNarrow));
  const history = historyPanel(signal, onNarrow);
  const spending = spendingPanel(signal, onNarrow, (folders) => {
    for (const folder of folders) projects.add(folder);
    drawControls();
  });
  function onNarrow() {
    drawControls();
    spending.reload();
    history.reload();
  }
  drawControls();
  return h(
    "div",
    { class: "stack" },
    h("h1", { class: "unseen" }, "Sessions"),
    server.me?.reads_logs && boardPanel(signal),
    controls,
    spending.element,
    history.element,
  );
}
