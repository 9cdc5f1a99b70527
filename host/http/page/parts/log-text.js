// What a line of a log says, in place or in a dialog.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { empty, notes, Slot } from "./panel.js";

/** @import { Content } from "../lib/dom.js" */

/**
 * @typedef {string | ((signal: AbortSignal) => Promise<string>)} Log a path, or a way to find it
 */

/** @param {Log} log @param {number} line @param {AbortSignal} signal */
export function logText(log, line, signal) {
  const slot = new Slot(signal);
  const text = h("pre", { class: "log-text", tabindex: 0 });
  /** @param {number} offset */
  const readFrom = (offset) =>
    slot.load(async () => {
      const path = typeof log === "string" ? log : await log(signal);
      const reply = await call("read_line", { path, line, offset }, signal);
      const next = reply.next_offset;
      const more = h("button", { type: "button" }, "Show more");
      more.addEventListener("click", () => next && readFrom(next), { once: true });
      text.append(reply.text);
      const shown = text.textContent
        ? text
        : (notes(reply.notes) ?? empty("The log holds no text for this."));
      if (!shown.isConnected) slot.body.append(shown);
      slot.body.querySelector(":scope > button")?.remove();
      if (next) slot.body.append(more);
    });
  readFrom(0);
  return slot.element;
}

/** @param {string} title @param {(signal: AbortSignal) => Content} content */
export function openDialog(title, content) {
  const closing = new AbortController();
  const close = h("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const head = h("div", { class: "panel-head" }, h("h2", { class: "clipped" }, title), close);
  const dialog = h(
    "dialog",
    { "aria-label": title, closedby: "any" },
    head,
    content(closing.signal),
  );
  dialog.addEventListener("close", () => {
    closing.abort();
    dialog.remove();
  });
  document.querySelector("main")?.append(dialog);
  dialog.showModal();
}

/** @param {string} title @param {Log} log @param {number} line */
export function openLine(title, log, line) {
  openDialog(`Line ${line}: ${title}`, (signal) => logText(log, line, signal));
}
