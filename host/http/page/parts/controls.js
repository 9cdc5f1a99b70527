// Small things that many views use.

import { h } from "../lib/dom.js";

/** @import { Content } from "../lib/dom.js" */

/** A state or a status, in its colour. @param {string} tone @param {string} [text] */
export const badge = (tone, text = tone) => h("span", { class: "badge", "data-tone": tone }, text);

/** @param {string} tone */
export const swatch = (tone) => h("span", { class: "swatch", "data-tone": tone });

/** @param {string} tone @param {number} share from 0 to 1 */
export function meter(tone, share) {
  const width = `width: ${Math.min(share || 0, 1) * 100}%`;
  return h("span", { class: "meter", "data-tone": tone }, h("span", { style: width }));
}

/** One line, with the whole text as its tooltip. @param {string} text @param {string} [classes] */
export const clipped = (text, classes = "") =>
  h("span", { class: `clipped ${classes}`, title: text }, text);

/** @param {[string, Content][]} pairs */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value || value === 0);
  const items = known.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl", { class: "facts" }, items);
}

/**
 * @param {string} label @param {[string, string][]} options each a value and its text
 * @param {string} chosen @param {(value: string) => void} onChoose
 */
export function choice(label, options, chosen, onChoose) {
  const onchange = (/** @type {Event} */ event) =>
    onChoose(/** @type {HTMLSelectElement} */ (event.target).value);
  const items = options.map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
  return h(
    "label",
    { class: "choice" },
    h("span", {}, label),
    h("select", { onchange, "aria-label": label }, items),
  );
}

/** @param {string} label @param {string} text @param {(text: string) => void} onType */
export function filterBox(label, text, onType) {
  const oninput = (/** @type {Event} */ event) =>
    onType(/** @type {HTMLInputElement} */ (event.target).value);
  return h("input", {
    type: "search",
    value: text,
    placeholder: label,
    "aria-label": label,
    oninput,
  });
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {[string, string, (row: Row) => Content][]} columns each a heading, its cells' classes,
 *   and a cell
 */
export function table(rows, columns) {
  const headings = columns.map(([heading, classes]) =>
    h("th", { class: classes, scope: "col" }, heading),
  );
  const cells = (/** @type {Row} */ row) =>
    columns.map(([, classes, cell]) => h("td", { class: classes }, cell(row)));
  const lines = rows.map((row) => h("tr", {}, cells(row)));
  return h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, lines));
}
