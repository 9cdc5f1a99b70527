// Rows of any height in a box that scrolls. The row at its top stays there when the rows change.

import { h, patch } from "../lib/dom.js";

/** @typedef {{ key: string, offset: number }} Anchor a row, and how far it lies below the top */

/** In heights of the box. */
const NEAR = 2;

export class Scroller {
  element = h("div", { class: "scroller", role: "log", "aria-live": "off", tabindex: 0 });
  /** Where this code last left it. Any other place is the reader's doing. */
  #leftAt = 0;

  /** @param {string} label @param {() => void} onReaderScroll */
  constructor(label, onReaderScroll) {
    this.element.ariaLabel = label;
    this.element.addEventListener("scroll", () => {
      if (this.element.scrollTop === this.#leftAt) return;
      this.#leftAt = this.element.scrollTop;
      onReaderScroll();
    });
  }

  get #rows() {
    return /** @type {HTMLElement[]} */ ([...this.element.children]);
  }

  get #roomBelow() {
    const { scrollHeight, scrollTop, clientHeight } = this.element;
    return scrollHeight - scrollTop - clientHeight;
  }

  get isAtEnd() {
    return this.#roomBelow < 4;
  }

  get isNearEnd() {
    return this.#roomBelow < NEAR * this.element.clientHeight;
  }

  get isNearStart() {
    return this.element.scrollTop < NEAR * this.element.clientHeight;
  }

  /** @returns {Anchor | undefined} */
  get topRow() {
    const { scrollTop } = this.element;
    const row = this.#rows.find((row) => row.offsetTop + row.offsetHeight > scrollTop);
    return row?.dataset.key
      ? { key: row.dataset.key, offset: row.offsetTop - scrollTop }
      : undefined;
  }

  /** @param {HTMLElement[]} rows @param {Anchor} [atFirst] for when there were no rows */
  setRows(rows, atFirst) {
    const anchor = this.topRow ?? atFirst;
    patch(this.element, rows);
    if (!anchor) return;
    // A key begins with its line, so the row after one that is gone can be found.
    const line = Number.parseInt(anchor.key, 10);
    const row =
      this.#rows.find((row) => row.dataset.key === anchor.key) ??
      this.#rows.find((row) => Number.parseInt(row.dataset.key ?? "", 10) >= line);
    if (row) this.#scrollTo(row.offsetTop - (row.dataset.key === anchor.key ? anchor.offset : 0));
  }

  showStart() {
    this.#scrollTo(0);
  }

  showEnd() {
    this.#scrollTo(this.element.scrollHeight);
  }

  /** Shows what the first selector finds that finds anything. @param {string[]} selectors */
  show(...selectors) {
    const found = selectors.map((selector) => this.element.querySelector(selector)).find(Boolean);
    if (!found) return;
    const below = found.getBoundingClientRect().top - this.element.getBoundingClientRect().top;
    this.#scrollTo(this.element.scrollTop + below - this.element.clientHeight / 3);
  }

  /** Setting it even to what it is would end a scroll that is under way. @param {number} top */
  #scrollTo(top) {
    if (Math.abs(this.element.scrollTop - top) < 1) return;
    this.element.scrollTop = top;
    this.#leftAt = this.element.scrollTop;
  }
}
