// A titled box, and the states that it can be in: loading, empty and failed.

import { ApiError } from "../lib/api.js";
import { h, patch } from "../lib/dom.js";

/** @import { Content } from "../lib/dom.js" */

/** The page's own controls, by the argument that each one sets. */
const CONTROLS = new Map([
  ["`context_window`", "“Size”"],
  ["`phase`", "“Phase”"],
]);

/**
 * The server marks an argument's name with backticks. Nothing else in its words is ever changed.
 * @param {string} message
 */
const withControlNames = (message) =>
  message.replace(/`\w+`/g, (marked) => CONTROLS.get(marked) ?? marked);

/** @param {string} title @param {Content} body @param {Content} [controls] */
export function panel(title, body, controls) {
  const head = h("div", { class: "panel-head" }, h("h2", {}, title), controls);
  return h("section", { class: "panel", "aria-label": title }, head, body);
}

/** @param {Content[]} words */
export const empty = (...words) => h("p", { class: "empty" }, ...words);

/** @param {unknown} error @param {() => void} [retry] */
export function failure(error, retry) {
  return h(
    "p",
    { class: "failure", role: "alert" },
    error instanceof ApiError && h("strong", {}, `${error.kind}: `),
    withControlNames(error instanceof Error ? error.message : String(error)),
    retry && h("button", { type: "button", onclick: retry }, "Try again"),
  );
}

/** The server's caveats. @param {string[] | undefined} texts */
export function notes(texts) {
  if (!texts?.length) return undefined;
  return h("p", { class: "notes" }, texts.map(withControlNames).join(" "));
}

/**
 * A place whose content comes from the server. A failed refresh keeps what was there, under the
 * error.
 */
export class Slot {
  #status = h("div", {}, h("p", { class: "empty loading", role: "status" }, "Loading…"));
  body = h("div", { class: "slot-body" });
  element = h("div", { class: "slot" }, this.#status, this.body);

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
  }

  /**
   * Runs `work`, which fills `body`, and tells whether it succeeded.
   * @param {() => Promise<void>} work
   */
  async load(work) {
    try {
      await work();
      this.ready();
      return true;
    } catch (error) {
      const retry = () => this.load(work);
      if (!this.signal.aborted) patch(this.#status, failure(error, retry));
      return false;
    }
  }

  /** Ends the loading state, for work that has something to show before it is done. */
  ready() {
    this.#status.replaceChildren();
  }

  /** @param {() => Promise<Content>} draw */
  show(draw) {
    return this.load(async () => patch(this.body, await draw()));
  }
}

/**
 * A slot for the first `limit` rows of a list, with a button that asks for more.
 * @param {number} limit @param {AbortSignal} signal
 * @param {(limit: number) => Promise<{ content: Node | Node[], hasMore: boolean }>} draw
 */
export function growingList(limit, signal, draw) {
  const slot = new Slot(signal);
  const showMore = () => {
    limit *= 4;
    refresh();
  };
  /** @returns {Promise<boolean>} */
  const refresh = () =>
    slot.show(async () => {
      const { content, hasMore } = await draw(limit);
      return [content, hasMore && h("button", { type: "button", onclick: showMore }, "Show more")];
    });
  return { element: slot.element, refresh };
}
