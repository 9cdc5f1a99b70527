// All the text of one block of a log.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { marked } from "./controls.js";
import { empty, notes } from "./panel.js";

/** @import { Position, Replies } from "../replies" */
/** @import { Fetched } from "./fetched.js" */

/**
 * @typedef {string | ((signal: AbortSignal) => Promise<string>)} Log a path, or a way to find it
 */

const PAGE_CHARS = 100_000;

/** It stays the same however the log grows. @param {Position} position */
export const keyOfBlock = ({ line, part = 0 }) => `${line}.${part}`;

/**
 * @param {Fetched} fetched @param {Log} log @param {Position} position
 * @param {string} [words] to mark
 */
export function logText(fetched, log, { line, part = 0 }, words) {
  const name = { key: keyOfBlock({ line, part }) };
  /** @param {AbortSignal} signal @param {Replies["read_line"]} [before] */
  const readOn = async (signal, before) => {
    const path = typeof log === "string" ? log : await log(signal);
    const asked = { path, line, part, offset: before?.next_offset, max_chars: PAGE_CHARS };
    const page = await call("read_line", asked, signal);
    return { ...page, text: (before?.text ?? "") + page.text };
  };
  return fetched.show(name, readOn, (read) => {
    if (!read.text) return notes(read.notes) ?? empty("The log holds no text for this.");
    const onclick = () => fetched.fetch(name, (signal) => readOn(signal, read));
    return [
      h("pre", { class: "log-text" }, marked(read.text, words)),
      read.next_offset && h("button", { type: "button", class: "more", onclick }, "Show more"),
    ];
  });
}
