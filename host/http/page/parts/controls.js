// Small things that many views use.

import { h, withoutTerminalCodes } from "../lib/dom.js";
import { asksPerson, need, toneOf } from "../lib/format.js";
import { remember, setting, wholeNumber } from "../lib/route.js";

/** @import { Content } from "../lib/dom.js" */

/** A state or a status, in its colour. @param {string} tone @param {string} [text] */
export const badge = (tone, text = tone) => h("span", { class: "badge", "data-tone": tone }, text);

/** @param {{ state: string, reason?: string }} agent */
export const stateBadge = (agent) =>
  badge(toneOf(agent), asksPerson(agent) ? need(agent) : agent.state);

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

/** @param {Event} event */
export const chosenValue = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/**
 * A menu. It shows what is in force, even if that is not among the options, or no longer.
 * @param {string} label @param {[string, string][]} options each a value and its text
 * @param {string} chosen @param {(value: string) => void} onChoose
 */
export function choice(label, options, chosen, onChoose) {
  const texts = new Map(options);
  if (!texts.has(chosen)) texts.set(chosen, chosen);
  const items = [...texts].map(([value, text]) =>
    h("option", { value, selected: value === chosen, "data-key": value }, text),
  );
  const onchange = (/** @type {Event} */ event) => onChoose(chosenValue(event));
  return h(
    "label",
    { class: "choice", "data-key": label },
    h("span", {}, label),
    h("select", { onchange, "aria-label": label }, items),
  );
}

/**
 * A menu for the setting `name` of the address, in which the option "" stands for none.
 * @param {string} label @param {string} name @param {[string, string][]} options
 * @param {() => void} onChange
 */
export function settingChoice(label, name, options, onChange) {
  return choice(label, options, setting(name) ?? "", (value) => {
    remember({ [name]: value });
    onChange();
  });
}

/**
 * A box for the setting `name` of the address.
 * @param {string} label @param {string} name @param {() => void} onChange
 */
export function settingBox(label, name, onChange) {
  const oninput = (/** @type {Event} */ event) => {
    remember({ [name]: chosenValue(event) });
    onChange();
  };
  const naming = { placeholder: label, "aria-label": label };
  return h("input", { type: "search", value: setting(name), ...naming, oninput });
}

/**
 * The setting `name` of the address, as the number of rows that a list shows.
 * @param {string} name @param {number} usual
 */
export function rowLimit(name, usual) {
  const limit = () => wholeNumber(name) || usual;
  /** @param {string} label @param {() => void} onChange */
  const button = (label, onChange) => {
    const onclick = () => {
      remember({ [name]: limit() * 2 });
      onChange();
    };
    return h("button", { type: "button", class: "more", onclick }, label);
  };
  return { limit, button };
}

/**
 * The text, with each place marked that has these words.
 * @param {string} text @param {string | undefined} words @param {boolean} [matchesCase]
 */
export function marked(text, words, matchesCase) {
  if (!words) return text;
  const literal = words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pieces = withoutTerminalCodes(text).split(
    new RegExp(`(${literal})`, matchesCase ? "" : "i"),
  );
  return pieces.map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece));
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => string} keyOf by which a row keeps its focus when it moves
 * @param {[string, string, (row: Row) => Content][]} columns each a heading, its cells' classes,
 *   and a cell
 */
export function table(rows, keyOf, columns) {
  const headings = columns.map(([heading, classes]) =>
    h("th", { class: classes, scope: "col" }, heading),
  );
  const cells = (/** @type {Row} */ row) =>
    columns.map(([, classes, cell]) => h("td", { class: classes }, cell(row)));
  const lines = rows.map((row) => h("tr", { "data-key": keyOf(row) }, cells(row)));
  return h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, lines));
}
