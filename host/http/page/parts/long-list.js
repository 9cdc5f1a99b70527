// A list of any length, beside the details of its chosen row. Only the rows in sight exist as
// elements.

import { h, patch } from "../lib/dom.js";
import { remember } from "../lib/route.js";
import { empty } from "./panel.js";

/** @import { Content } from "../lib/dom.js" */

const ROW_HEIGHT = 30;
const ROWS_DRAWN = 48;
const ROWS_ABOVE = 10;

/** @template Row */
export class LongList {
  /** @type {Row[]} */
  #rows = [];
  /** The places in `#rows` that pass the filter. @type {number[]} */
  #shown = [];
  /** @type {number | undefined} */
  #opened;
  #closing = new AbortController();
  #drawn = h("div", { class: "drawn" });
  #canvas = h("div", {}, this.#drawn);
  #viewport = h("div", { class: "viewport", role: "listbox", tabindex: 0 }, this.#canvas);
  #details = h("aside", { class: "details", "aria-label": "Details" });

  /**
   * @param {object} options
   * @param {string} options.noun what a row is; the address keeps the chosen one under this name
   * @param {[string, string, (row: Row, place: number) => Content][]} options.columns heading,
   *   classes, cell
   * @param {(row: Row) => boolean} [options.hasFailed]
   * @param {(row: Row, signal: AbortSignal) => Content} options.details
   * @param {number | undefined} options.chosen
   */
  constructor(options) {
    this.options = options;
    this.chosen = options.chosen;
    this.#viewport.ariaLabel = `${options.noun}s`;
    this.#viewport.addEventListener("scroll", () => this.#draw());
    this.#viewport.addEventListener("keydown", (event) => this.#onKey(event));
    const headings = options.columns.map(([heading, classes]) =>
      h("span", { class: classes }, heading),
    );
    const list = h(
      "div",
      { class: "long-list" },
      h("div", { class: "row headings" }, headings),
      this.#viewport,
    );
    this.element = h(
      "div",
      { class: "with-details", style: `--row: ${ROW_HEIGHT}px` },
      list,
      this.#details,
    );
    this.#details.append(
      empty(`Choose a ${options.noun} to see its details. The arrow keys move through the list.`),
    );
  }

  /** Returns how many rows pass. @param {Row[]} rows @param {(row: Row) => boolean} passes */
  setRows(rows, passes) {
    this.#rows = rows;
    this.#shown = rows.flatMap((row, place) => (passes(row) ? [place] : []));
    this.#canvas.style.height = `${Math.max(this.#shown.length, 4) * ROW_HEIGHT}px`;
    this.#draw();
    if (this.chosen !== undefined && this.chosen !== this.#opened) this.choose(this.chosen);
    return this.#shown.length;
  }

  /** @param {number | undefined} place */
  choose(place) {
    const row = this.#rows[place ?? -1];
    if (place === undefined || row === undefined) return;
    this.chosen = this.#opened = place;
    remember({ [this.options.noun]: place });
    const [top, viewport] = [this.#shown.indexOf(place) * ROW_HEIGHT, this.#viewport];
    if (top >= 0) {
      viewport.scrollTop = Math.max(
        Math.min(viewport.scrollTop, top),
        top + ROW_HEIGHT - viewport.clientHeight,
      );
    }
    this.#draw();
    this.#closing.abort();
    this.#closing = new AbortController();
    this.#details.replaceChildren(h("div", {}, this.options.details(row, this.#closing.signal)));
  }

  /** Chooses a row from elsewhere on the page. @param {number} place */
  reveal(place) {
    this.choose(place);
    this.element.scrollIntoView({ block: "nearest" });
    this.#viewport.focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const [now, last] = [this.#shown.indexOf(this.chosen ?? -1), this.#shown.length - 1];
    const page = Math.floor(this.#viewport.clientHeight / ROW_HEIGHT);
    const steps = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: page,
      PageUp: -page,
      Home: -now,
      End: last + 1,
    };
    const step = new Map(Object.entries(steps)).get(event.key);
    if (step === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.choose(this.#shown[Math.max(0, Math.min(now + step, last))]);
  }

  #draw() {
    const { noun, columns, hasFailed } = this.options;
    const inSight = Math.min(Math.floor(this.#viewport.scrollTop / ROW_HEIGHT), this.#shown.length);
    const first = Math.max(0, inSight - ROWS_ABOVE);
    const rows = this.#shown.slice(first, first + ROWS_DRAWN).map((place, offset) => {
      const row = /** @type {Row} */ (this.#rows[place]);
      const attributes = {
        id: `${noun}-${place}`,
        "data-key": place,
        class: hasFailed?.(row) ? "row failed" : "row",
        role: "option",
        "aria-selected": String(place === this.chosen),
        "aria-posinset": first + offset + 1,
        "aria-setsize": this.#shown.length,
        onclick: () => {
          this.choose(place);
          this.#details.scrollIntoView({ block: "nearest" });
        },
      };
      const cells = columns.map(([, classes, cell]) =>
        h("span", { class: classes }, cell(row, place)),
      );
      return h("div", attributes, cells);
    });
    this.#drawn.style.translate = `0 ${first * ROW_HEIGHT}px`;
    this.#viewport.setAttribute("aria-activedescendant", `${noun}-${this.chosen}`);
    patch(
      this.#drawn,
      rows.length
        ? rows
        : empty(this.#rows.length ? `No ${noun} fits the filter.` : `No ${noun}s.`),
    );
  }
}
