// Cost by day and by model.

import { ALL, call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { compact, money } from "../lib/format.js";
import { poll } from "../lib/poll.js";
import { linkWith } from "../lib/route.js";
import { columnChart } from "../parts/chart.js";
import { clipped, meter } from "../parts/controls.js";
import { empty, notes, panel, Slot } from "../parts/panel.js";

/** @import { Cost, Usage } from "../replies" */

const PERIODS = ["7", "30", "90", "all"];
const DAY = 86_400_000;
const MOST_DAYS = 3660;
const MOST_MODELS = 4;

/** The local day, as the server writes days. @param {Date} date */
const dayOf = (date) =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

/**
 * Every day up to today, those without cost too.
 * @param {Usage[]} used
 * @param {Date | undefined} start
 */
function calendar(used, start) {
  const today = dayOf(new Date());
  const last = Date.parse(today);
  const first = Date.parse(start ? dayOf(start) : (used.at(-1)?.day ?? today));
  const count = Math.max(1, Math.min((last - first) / DAY + 1, MOST_DAYS));
  return Array.from({ length: count }, (_, index) => new Date(last - (count - 1 - index) * DAY));
}

/** @param {Cost} cost @param {Date | undefined} start */
function dayChart({ by_day = [] }, start) {
  const days = calendar(by_day, start);
  const byDay = new Map(by_day.map((usage) => [usage.day, usage]));
  const used = days.map((date) => byDay.get(date.toISOString().slice(0, 10)));
  const year = days.length > 300 ? "numeric" : undefined;
  return columnChart({
    label: "Cost by day",
    series: [{ tone: "cost", values: used.map((usage) => usage?.estimated_cost ?? 0) }],
    format: money,
    name: (at) =>
      days[at]?.toLocaleDateString("en", {
        timeZone: "UTC",
        year,
        month: "short",
        day: "numeric",
      }) ?? "",
    describe: (at) =>
      `${money(used[at]?.estimated_cost ?? 0)}, ${compact(used[at]?.total_tokens ?? 0)} tokens`,
  });
}

/** @param {Cost} cost */
function modelList({ result, by_model, unpriced_models }) {
  const rest = by_model.slice(MOST_MODELS);
  const restCost = rest.reduce((sum, usage) => sum + usage.estimated_cost, 0);
  const rows = [
    ...by_model.slice(0, MOST_MODELS),
    ...(rest.length > 1
      ? [{ model: `${rest.length} other models`, estimated_cost: restCost }]
      : rest),
  ];
  const items = rows.map(({ model = "", estimated_cost }) =>
    h(
      "li",
      {},
      clipped(model),
      h(
        "span",
        { class: "number" },
        unpriced_models?.includes(model) ? "no price" : money(estimated_cost),
      ),
      meter("cost", estimated_cost / result),
    ),
  );
  return h("ul", { class: "ranking" }, items);
}

/** @param {string} period @param {AbortSignal} signal */
async function spending(period, signal) {
  const start = period === "all" ? undefined : new Date();
  start?.setHours(24 - 24 * Number(period), 0, 0, 0);
  const period_seconds = start && (Date.now() - start.getTime()) / 1000;
  const cost = await call("get_cost_estimate", { period_seconds, limit: ALL }, signal);
  if (!cost.by_model.length)
    return empty(start ? `No model was used in the last ${period} days.` : "No cost yet.");
  const sum = h("p", { class: "headline" }, h("strong", {}, money(cost.result)), " at list prices");
  const body = h(
    "div",
    { class: "spending" },
    h("div", {}, sum, modelList(cost)),
    dayChart(cost, start),
  );
  return [body, notes(cost.notes)];
}

/** @param {URLSearchParams} query @param {AbortSignal} signal */
export function spendingPanel(query, signal) {
  const period = PERIODS.find((days) => days === query.get("days")) ?? "30";
  const slot = new Slot(signal);
  poll(20_000, signal, () => slot.show(() => spending(period, signal)));
  const links = PERIODS.map((days) =>
    h(
      "a",
      {
        href: linkWith({ days }),
        "aria-current": days === period && "true",
        "data-keep-focus": `days-${days}`,
      },
      days === "all" ? "All" : `${days} days`,
    ),
  );
  return panel(
    "Cost",
    slot.element,
    h("nav", { class: "segments", "aria-label": "Period" }, links),
  );
}
