// A titled box, and the states that it can be in: loading, empty and failed.

import { ApiError } from "../lib/api.js";
import { h, patch } from "../lib/dom.js";
import { follow } from "../lib/poll.js";
import { capitalized, inPageWords, titleOf } from "../lib/wording.js";

/** @import { Content } from "../lib/dom.js" */
/** @import { Source } from "../lib/poll.js" */

/** @param {string} title @param {Content} body @param {Content} [controls] */
export function panel(title, body, controls) {
  const head = h("div", { class: "panel-head" }, h("h2", {}, title), controls);
  return h("section", { class: "panel", "aria-label": title }, head, body);
}

/** @param {Content[]} words */
export const empty = (...words) => h("p", { class: "empty" }, ...words);

export const loading = () => h("p", { class: "empty loading", role: "status" }, "Loading…");

/** @param {unknown} error @param {() => void} [retry] */
export function failure(error, retry) {
  return h(
    "p",
    { class: "failure", role: "alert" },
    h("strong", {}, titleOf(error instanceof ApiError ? error.kind : ""), " "),
    capitalized(inPageWords(error instanceof Error ? error.message : String(error))),
    retry && h("button", { type: "button", onclick: retry }, "Try again"),
  );
}

/** The top bar says this once for the whole page. @param {unknown} error */
export const isOffline = (error) => error instanceof ApiError && error.kind === "offline";

/** The server's caveats. @param {string[] | undefined} texts */
export function notes(texts) {
  if (!texts?.length) return undefined;
  return h("p", { class: "notes" }, texts.map(inPageWords).join(" "));
}

/**
 * A place whose content comes from the server. A failed refresh keeps what was there, under the
 * error.
 */
export class Slot {
  #status = h("div", {}, loading());
  body = h("div", { class: "slot-body" });
  element = h("div", { class: "slot" }, this.#status, this.body);
  #round = new AbortController();
  #leaving;
  #work;
  #source;

  /**
   * @param {AbortSignal} leaving
   * @param {Source | undefined} source without one, it is loaded only on request
   * @param {(signal: AbortSignal) => Promise<void>} work fills `body`
   */
  constructor(leaving, source, work) {
    this.#leaving = leaving;
    this.#source = source;
    this.#work = work;
    // By then its owner is built, and `work` may use all of that.
    queueMicrotask(this.refresh);
  }

  /** Asks now, and drops an answer that is still on its way. */
  refresh = () => {
    this.#round.abort();
    this.#round = new AbortController();
    const signal = AbortSignal.any([this.#leaving, this.#round.signal]);
    if (this.#source) follow(this.#source, signal, () => this.#load(signal));
    else this.#load(signal);
  };

  /** As `refresh`, after a setting has changed. What is shown fades, since it no longer holds. */
  reload = () => {
    this.body.ariaBusy = "true";
    this.refresh();
  };

  /** Ends the loading state, for work that has something to show before it is done. */
  ready() {
    this.#status.replaceChildren();
    this.body.ariaBusy = null;
  }

  /** @param {AbortSignal} signal */
  async #load(signal) {
    try {
      await this.#work(signal);
      signal.throwIfAborted();
      this.ready();
      return true;
    } catch (error) {
      const isSaidAbove = this.#source && isOffline(error);
      if (!signal.aborted && !isSaidAbove) patch(this.#status, failure(error, this.refresh));
      return false;
    }
  }
}
