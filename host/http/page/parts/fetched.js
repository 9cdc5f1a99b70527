// Answers that a view needs only once something is opened, such as a block's text.
//
// They are kept here and not in elements, so that the view can be drawn anew at any time.

import { failure, loading } from "./panel.js";

/** @import { Content } from "../lib/dom.js" */

/** @typedef {{ version?: unknown, value?: unknown, error?: unknown }} Answer */

export class Fetched {
  /** @type {Map<string, Answer>} */
  #answers = new Map();
  #clearing = new AbortController();
  #leaving;
  #redraw;

  /** @param {AbortSignal} leaving @param {() => void} redraw is called when an answer has come */
  constructor(leaving, redraw) {
    this.#leaving = leaving;
    this.#redraw = redraw;
  }

  /**
   * What `draw` makes of the answer. It is fetched at first and for each new `version`, and the
   * one before stays until then.
   * @template Value
   * @param {{ key: string, version?: unknown }} name
   * @param {(signal: AbortSignal) => Promise<Value>} fetch
   * @param {(value: Value) => Content} draw
   * @returns {Content}
   */
  show({ key, version }, fetch, draw) {
    const answer = this.#answers.get(key);
    if (!answer || answer.version !== version) this.fetch({ key, version }, fetch);
    if (answer?.error) return failure(answer.error, () => this.fetch({ key, version }, fetch));
    return answer?.value === undefined ? loading() : draw(/** @type {Value} */ (answer.value));
  }

  /**
   * @param {{ key: string, version?: unknown }} name
   * @param {(signal: AbortSignal) => Promise<unknown>} fetch
   */
  async fetch({ key, version }, fetch) {
    /** @type {Answer} */
    const answer = { version, value: this.#answers.get(key)?.value };
    this.#answers.set(key, answer);
    const signal = AbortSignal.any([this.#leaving, this.#clearing.signal]);
    try {
      answer.value = await fetch(signal);
    } catch (error) {
      answer.error = error;
    }
    if (!signal.aborted) this.#redraw();
  }

  clear() {
    this.#clearing.abort();
    this.#clearing = new AbortController();
    this.#answers.clear();
  }
}
