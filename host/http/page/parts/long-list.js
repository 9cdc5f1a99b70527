// A list of any length, beside the details of its chosen row. Only the rows in sight exist as
// elements.
//
// A row is known by its key and never by its place, which changes while a log grows.

import { h, patch } from "../lib/dom.js";
import { place } from "../lib/place.js";
import { remember, setting } from "../lib/route.js";
import { Fetched } from "./fetched.js";
import { empty } from "./panel.js";

/** @import { Content } from "../lib/dom.js" */

/**
 * @template Row
 * @typedef {object} Options
 * @property {string} noun what a row is; the address keeps the chosen one's key under this name
 * @property {(row: Row, index: number, rows: Row[]) => string} keyOf
 * @property {() => [string, string, (row: Row, index: number) => Content][]} columns each a
 *   heading, its cells' classes, and a cell
 * @property {(row: Row, fetched: Fetched) => Content} details is called after every change
 * @property {(row: Row) => boolean} [hasFailed]
 * @property {() => void} [onChoose]
 */

/** @template Row @typedef {{ key: string, index: number, row: Row }} Item */

const ROW_HEIGHT = 30;
const ROWS_DRAWN = 48;
const ROWS_ABOVE = 10;

/** @template Row */
export class LongList {
  /** @type {Map<string, Item<Row>>} */
  #items = new Map();
  /** Those that pass the filter, in the order shown. @type {Item<Row>[]} */
  #shown = [];
  /** @type {string | undefined} */
  #chosen;
  /** The row that the reader was at when they left this view. */
  #placeToReturnTo = place.row;
  #options;
  #fetched;
  #headings = h("div", { class: "row headings" });
  #drawn = h("div", { class: "drawn" });
  #canvas = h("div", {}, this.#drawn);
  #viewport = h("div", { class: "viewport", role: "listbox", tabindex: 0 }, this.#canvas);
  #details = h("aside", { class: "details", "aria-label": "Details", tabindex: 0 });
  element = h(
    "div",
    { class: "with-details", style: `--row: ${ROW_HEIGHT}px` },
    h("div", { class: "long-list" }, this.#headings, this.#viewport),
    this.#details,
  );

  /** @param {AbortSignal} signal @param {Options<Row>} options */
  constructor(signal, options) {
    this.#options = options;
    this.#fetched = new Fetched(signal, () => this.#drawDetails());
    this.#viewport.ariaLabel = `${options.noun}s`;
    this.#viewport.addEventListener("keydown", (event) => this.#onKey(event));
    this.#viewport.addEventListener("scroll", () => {
      place.row = this.#anchor();
      this.#drawRows();
    });
  }

  /**
   * Returns how many rows pass.
   * @param {Row[]} rows @param {(row: Row) => boolean} passes
   * @param {(a: Row, b: Row) => number} [order]
   */
  setRows(rows, passes, order) {
    const anchor = this.#placeToReturnTo ?? this.#anchor();
    this.#items = keyed(rows, this.#options.keyOf);
    this.#shown = [...this.#items.values()].filter(({ row }) => passes(row));
    if (order) this.#shown.sort((a, b) => order(a.row, b.row));
    this.#canvas.style.height = `${Math.max(this.#shown.length, 4) * ROW_HEIGHT}px`;
    const top = this.#topOf(anchor?.key);
    if (anchor && top >= 0) this.#scrollTo(top - anchor.offset);
    const inAddress = setting(this.#options.noun);
    if (inAddress !== this.#chosen) this.#open(inAddress);
    this.#placeToReturnTo = undefined;
    const columns = this.#options.columns();
    patch(
      this.#headings,
      columns.map(([heading, classes]) => h("span", { class: classes }, heading)),
    );
    this.#drawRows();
    this.#drawDetails();
    return this.#shown.length;
  }

  /** Chooses a row from elsewhere on the page. @param {number} index among all rows */
  reveal(index) {
    this.#choose([...this.#items.keys()][index]);
    this.element.scrollIntoView({ block: "nearest" });
    this.#viewport.focus({ preventScroll: true });
  }

  /** After the order has changed. */
  showStart() {
    this.#scrollTo(0);
  }

  /** @param {string | undefined} key */
  #choose(key) {
    if (key === undefined) return;
    remember({ [this.#options.noun]: key });
    this.#options.onChoose?.();
    this.#open(key);
    this.#drawRows();
    this.#drawDetails();
  }

  /** @param {string | undefined} key */
  #open(key) {
    if (key !== this.#chosen) {
      this.#fetched.clear();
      this.#details.scrollTop = 0;
    }
    this.#chosen = key;
    const [top, { scrollTop, clientHeight }] = [this.#topOf(key), this.#viewport];
    if (top < 0 || this.#placeToReturnTo) return;
    this.#scrollTo(Math.max(Math.min(scrollTop, top), top + ROW_HEIGHT - clientHeight));
  }

  /** Setting it even to what it is would end a scroll that is under way. @param {number} top */
  #scrollTo(top) {
    if (Math.abs(this.#viewport.scrollTop - top) >= 1) this.#viewport.scrollTop = top;
  }

  /** Negative for a row that is not shown. @param {string | undefined} key */
  #topOf(key) {
    return this.#shown.findIndex((item) => item.key === key) * ROW_HEIGHT;
  }

  /** The row that has to stay where it is: the chosen one if it is in sight, or else the first. */
  #anchor() {
    const { scrollTop, clientHeight } = this.#viewport;
    const first = Math.floor(scrollTop / ROW_HEIGHT);
    const inSight = this.#shown.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 1);
    const chosen = inSight.findIndex(({ key }) => key === this.#chosen);
    // Whoever is at the very start stays there, and sees the rows that come before the first.
    if (chosen < 0 && scrollTop === 0) return undefined;
    const position = first + Math.max(chosen, 0);
    const key = this.#shown[position]?.key;
    return key === undefined ? undefined : { key, offset: position * ROW_HEIGHT - scrollTop };
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const [now, last] = [this.#topOf(this.#chosen) / ROW_HEIGHT, this.#shown.length - 1];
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
    this.#choose(this.#shown[Math.max(0, Math.min(now + step, last))]?.key);
  }

  #drawDetails() {
    const { noun, details } = this.#options;
    const item = this.#items.get(this.#chosen ?? "");
    const hint = this.#chosen
      ? `The chosen ${noun} is no longer in this list.`
      : `Choose a ${noun} to see its details. The arrow keys move through the list.`;
    patch(this.#details, item ? details(item.row, this.#fetched) : empty(hint));
  }

  #drawRows() {
    const { noun, hasFailed } = this.#options;
    const columns = this.#options.columns();
    const inSight = Math.min(Math.floor(this.#viewport.scrollTop / ROW_HEIGHT), this.#shown.length);
    const first = Math.max(0, inSight - ROWS_ABOVE);
    const rows = this.#shown.slice(first, first + ROWS_DRAWN).map(({ key, index, row }, offset) => {
      const attributes = {
        id: `${noun}-${key}`,
        "data-key": key,
        class: hasFailed?.(row) ? "row failed" : "row",
        role: "option",
        "aria-selected": String(key === this.#chosen),
        "aria-posinset": first + offset + 1,
        "aria-setsize": this.#shown.length,
        onclick: () => {
          this.#choose(key);
          this.#details.scrollIntoView({ block: "nearest" });
        },
      };
      const cells = columns.map(([, classes, cell]) =>
        h("span", { class: classes }, cell(row, index)),
      );
      return h("div", attributes, cells);
    });
    this.#drawn.style.translate = `0 ${first * ROW_HEIGHT}px`;
    const nothing = this.#items.size ? `No ${noun} fits the filter.` : `No ${noun}s.`;
    patch(this.#drawn, rows.length ? rows : empty(nothing));
    this.#viewport.setAttribute("aria-activedescendant", `${noun}-${this.#chosen}`);
  }
}

/**
 * Rows that would share a key are told apart by their order.
 * @template Row
 * @param {Row[]} rows @param {Options<Row>["keyOf"]} keyOf
 */
function keyed(rows, keyOf) {
  /** @type {Map<string, Item<Row>>} */
  const items = new Map();
  rows.forEach((row, index) => {
    let key = keyOf(row, index, rows);
    while (items.has(key)) key += "~";
    items.set(key, { key, index, row });
  });
  return items;
}
