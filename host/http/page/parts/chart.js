// Stacked columns. Each series is one path, so ten thousand columns cost no more elements than ten.

import { h, svg } from "../lib/dom.js";

/**
 * @typedef {object} Chart
 * @property {string} label
 * @property {{ tone: string, values: number[] }[]} series from the bottom up, all of one length
 * @property {(value: number) => string} format for the axis
 * @property {(column: number) => string} name
 * @property {(column: number) => string} describe
 * @property {{ column: number, text: string }[]} [marks] lines before these columns
 * @property {[number, number]} [focus] the first column in full colour, and the one after the last
 * @property {(column: number) => void} [onPick]
 */

/** Columns never grow wider than if there were this many. */
const FEWEST_PLACES = 7;
const MOST_WITH_GAPS = 92;
const MOST_NAMED_MARKS = 4;

/** The next round number, whose half is round too. @param {number} value */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return power * ([1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].find((step) => step * power >= value) ?? 10);
}

/** @param {Chart["series"]} series @param {number} count */
function stacks(series, count) {
  const heights = Array.from({ length: count }, () => 0);
  const peak = heights.reduce((most, _, at) => Math.max(most, total(series, at)), 0);
  const [top, gap] = [ceiling(peak), count > MOST_WITH_GAPS ? 0 : 0.1];
  const paths = series.map(({ tone, values }) => {
    const boxes = values.map((value, at) => {
      const [base, height] = [heights[at] ?? 0, (value / top) * 100];
      heights[at] = base + height;
      return value ? `M${at + gap} ${100 - base}v${-height}h${1 - 2 * gap}v${height}z` : "";
    });
    return svg("path", { d: boxes.join(""), "data-tone": tone });
  });
  return { top, paths };
}

/** @param {Chart["series"]} series @param {number} column */
export const total = (series, column) =>
  series.reduce((sum, { values }) => sum + (values[column] ?? 0), 0);

/**
 * Pointer and keys move one cursor, whose column is read out.
 * @param {Chart} chart
 * @param {number} places
 */
function cursorHandlers({ series, name, describe, onPick }, places) {
  const last = (series[0]?.values.length ?? 0) - 1;
  /** @param {Event} event @param {number} [wanted] */
  const move = (event, wanted) => {
    const plot = /** @type {HTMLElement} */ (event.currentTarget);
    const column = Math.max(0, Math.min(wanted ?? last, last));
    const text = `${name(column)}: ${describe(column)}`;
    plot.ariaValueNow = String(column);
    plot.ariaValueText = text;
    plot.style.setProperty("--cursor", wanted === undefined ? "-1" : String(column));
    plot.parentElement
      ?.querySelector("figcaption")
      ?.replaceChildren(wanted === undefined ? "" : text);
    return column;
  };
  const under = (/** @type {MouseEvent} */ event) => {
    const box = /** @type {HTMLElement} */ (event.currentTarget).getBoundingClientRect();
    return Math.floor(((event.clientX - box.left) / box.width) * places);
  };
  return {
    onpointermove: (/** @type {MouseEvent} */ event) => move(event, under(event)),
    onpointerleave: (/** @type {Event} */ event) => move(event),
    onclick: (/** @type {MouseEvent} */ event) => onPick?.(move(event, under(event))),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      const now = Number(/** @type {HTMLElement} */ (event.currentTarget).ariaValueNow);
      const wanted = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: last, Enter: now }[
        event.key
      ];
      if (wanted === undefined) return;
      event.preventDefault();
      const column = move(event, wanted);
      if (event.key === "Enter") onPick?.(column);
    },
  };
}

/** @param {Chart} chart */
export function columnChart(chart) {
  const { label, series, format, name, marks = [] } = chart;
  const count = series[0]?.values.length ?? 0;
  const places = Math.max(count, FEWEST_PLACES);
  const { top, paths } = stacks(series, count);
  const [from, to] = chart.focus ?? [0, count];
  const veil = (/** @type {number} */ x, /** @type {number} */ width) =>
    svg("rect", { class: "veil", x, width, height: 100 });
  const drawing = {
    viewBox: `0 0 ${places} 100`,
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  };
  const slider = {
    role: "slider",
    tabindex: 0,
    "aria-valuemax": count - 1,
    "aria-valuenow": count - 1,
  };
  const markOf = (/** @type {{ column: number, text: string }} */ { column, text }) =>
    h(
      "span",
      { class: "mark", style: `--at: ${column}`, title: text },
      marks.length <= MOST_NAMED_MARKS && h("span", {}, text),
    );
  const ticks = [top, top / 2, 0].map((value) => h("span", {}, format(value)));
  const ends = [...new Set([0, count - 1])].map((column) => h("span", {}, name(column)));
  return h(
    "figure",
    { class: "chart", style: `--places: ${places}; --count: ${count}` },
    h("div", { class: "axis" }, ticks),
    h(
      "div",
      { class: "plot", "aria-label": label, ...slider, ...cursorHandlers(chart, places) },
      svg("svg", drawing, paths, veil(0, from), veil(to, count - to)),
      marks.map(markOf),
    ),
    h("div", { class: "ends" }, ends),
    h("figcaption"),
  );
}
