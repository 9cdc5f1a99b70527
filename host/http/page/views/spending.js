// Cost by day and by model.

import { ALL, call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { cost, money, tokenTotal, UNKNOWN } from "../lib/format.js";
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

/** @param {Cost} reply @param {Date | undefined} start */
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
    describe: (at) => {
      const usage = used[at] ?? { estimated_cost: 0, total_tokens: 0 };
      return `${cost(usage)}, ${tokenTotal(usage)} tokens`;
    },
  });
}

/** @param {Cost} reply */
function modelList({ result, by_model }) {
  const rest = by_model.slice(MOST_MODELS);
  const restTogether = {
    model: `${rest.length} other models`,
    estimated_cost: rest.reduce((sum, usage) => sum + usage.estimated_cost, 0),
    lower_bound: rest.some((usage) => usage.lower_bound),
  };
  const rows = [...by_model.slice(0, MOST_MODELS), ...(rest.length > 1 ? [restTogether] : rest)];
  const items = rows.map((row) =>
    h(
      "li",
      {},
      clipped(row.model ?? ""),
      h("span", { class: "number" }, cost(row)),
      meter("cost", row.estimated_cost / result),
    ),
  );
  return h("ul", { class: "ranking" }, items);
}

/** @param {string} period @param {AbortSignal} signal */
async function spending(period, signal) {
  const start = period === "all" ? undefined : new Date();
  start?.setHours(24 - 24 * Number(period), 0, 0, 0);
  const period_seconds = start && (Date.now() - start.getTime()) / 1000;
  const reply = await call("get_cost_estimate", { period_seconds, limit: ALL }, signal);
  if (!reply.by_model.length && !reply.lower_bound)
    return empty(start ? `No model was used in the last ${period} days.` : "No cost yet.");
  const total = cost({ estimated_cost: reply.result, lower_bound: reply.lower_bound });
  const isKnown = total !== UNKNOWN;
  const sum = h(
    "p",
    { class: "headline" },
    h("strong", {}, total),
    isKnown ? " at list prices" : " the cost is unknown",
  );
  const body = h(
    "div",
    { class: "spending" },
    h("div", {}, sum, modelList(reply)),
    isKnown && dayChart(reply, start),
  );
  return [body, notes(reply.notes)];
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
