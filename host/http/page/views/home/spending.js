// Cost by day, by model and by project.

import { ALL, call } from "../../lib/api.js";
import { h, patch } from "../../lib/dom.js";
import { baseName, cost, money, tokenTotal } from "../../lib/format.js";
import { live } from "../../lib/live.js";
import { remember } from "../../lib/route.js";
import { server } from "../../lib/server.js";
import { columnChart } from "../../parts/chart.js";
import { clipped, meter } from "../../parts/controls.js";
import { empty, notes, panel, Slot } from "../../parts/panel.js";
import { asDate, costCommand, isNarrowed, narrowing, periodInWords } from "./narrowing.js";

/** @import { Content } from "../../lib/dom.js" */
/** @import { Cost, Priced, Usage } from "../../replies" */

const DAY = 86_400_000;
const MOST_DAYS = 3660;
/** More days would be too thin to see, and are shown by month. */
const MOST_COLUMNS = 370;
const MOST_RANKED = 5;

/** The server's name for the project of a session that has no folder. */
const NO_PROJECT = "(unknown)";

/**
 * Every day of the period, those without cost too. They are the server's days, and are held as
 * times in UTC so that the browser's own zone never shifts one.
 * @param {Usage[]} used
 */
function calendar(used) {
  const { since = "", until } = narrowing();
  const today = Date.parse(server.me?.today ?? "");
  const [, count, unit] = since.match(/^(\d+)([dh])$/) ?? [];
  const daysBack = unit === "h" ? Math.ceil(Number(count) / 24) : Number(count);
  const start = count ? today - daysBack * DAY : Date.parse(asDate(since) ?? "");
  const end = until ? Math.min(Date.parse(asDate(until) ?? ""), today) : today;
  const days = [start, end, ...used.map(({ day = "" }) => Date.parse(day))].filter(Number.isFinite);
  const last = Math.max(...days);
  const length = Math.min((last - Math.min(...days)) / DAY + 1, MOST_DAYS);
  return Array.from({ length }, (_, index) => new Date(last - (length - 1 - index) * DAY));
}

/** @param {(Priced & { total_tokens?: number })[]} rows */
const together = (rows) => ({
  estimated_cost: rows.reduce((sum, row) => sum + row.estimated_cost, 0),
  total_tokens: rows.reduce((sum, row) => sum + (row.total_tokens ?? 0), 0),
  lower_bound: rows.some((row) => row.lower_bound),
});

/** @param {Cost} reply */
function dayChart({ by_day = [] }) {
  const days = calendar(by_day);
  const isByMonth = days.length > MOST_COLUMNS;
  const naming = new Intl.DateTimeFormat("en", {
    timeZone: "UTC",
    year: days.length > 300 ? "numeric" : undefined,
    month: "short",
    day: isByMonth ? undefined : "numeric",
  });
  const names = [...new Set(days.map((date) => naming.format(date)))];
  const dated = by_day.filter(({ day = "" }) => Date.parse(day) >= Number(days[0]));
  const byName = Map.groupBy(dated, ({ day = "" }) => naming.format(Date.parse(day)));
  const usageAt = (/** @type {number} */ column) => together(byName.get(names[column] ?? "") ?? []);
  return columnChart({
    label: isByMonth ? "Cost by month" : "Cost by day",
    series: [{ tone: "cost", values: names.map((_, column) => usageAt(column).estimated_cost) }],
    format: money,
    name: (column) => names[column] ?? "",
    describe: (column) => `${cost(usageAt(column))}, ${tokenTotal(usageAt(column))} tokens`,
  });
}

/**
 * The costliest few, and the rest together.
 * @param {string} noun @param {(Priced & { name: Content })[]} all @param {number} total
 */
function ranking(noun, all, total) {
  const rest = all.slice(MOST_RANKED - 1);
  const restTogether = {
    ...together(rest),
    name: clipped(`${rest.length} other ${noun}s`, "muted"),
  };
  const rows = [...all.slice(0, MOST_RANKED - 1), ...(rest.length > 1 ? [restTogether] : rest)];
  const items = rows.map((row) =>
    h(
      "li",
      {},
      row.name,
      h("span", { class: "number" }, cost(row)),
      meter("cost", row.estimated_cost / total),
    ),
  );
  const title = `By ${noun}`;
  return h(
    "div",
    {},
    h("h3", {}, title),
    h("ul", { class: "ranking", "aria-label": title }, items),
  );
}

/** @param {Cost} reply @param {() => void} onNarrow */
function projectRanking({ by_project = [], result }, onNarrow) {
  const rows = by_project.map(({ project, cost: estimated_cost, lower_bound }) => {
    const onclick = () => {
      remember({ project });
      onNarrow();
    };
    const button = {
      type: "button",
      class: "clipped",
      title: project,
      "data-key": project,
      onclick,
    };
    const name =
      project === NO_PROJECT ? clipped("no project") : h("button", button, baseName(project));
    return { name, estimated_cost, lower_bound };
  });
  return ranking("project", rows, result);
}

/** @param {Cost} reply @param {Cost | undefined} byProject @param {() => void} onNarrow */
function spending(reply, byProject, onNarrow) {
  const { result, lower_bound, by_model } = reply;
  if (!by_model.length && !lower_bound)
    return [empty(isNarrowed() ? "No model was used here." : "No cost yet."), notes(reply.notes)];
  const total_tokens = by_model.reduce((sum, usage) => sum + usage.total_tokens, 0);
  const isKnown = result > 0 || !lower_bound;
  const headline = h(
    "p",
    { class: "headline" },
    h("strong", {}, cost({ estimated_cost: result, lower_bound, total_tokens })),
    isKnown && " at list prices",
  );
  const models = by_model.map((usage) => ({ ...usage, name: clipped(usage.model ?? "") }));
  return [
    h(
      "div",
      { class: "spending" },
      h("div", { class: "by-day" }, headline, isKnown && dayChart(reply)),
      byProject ? projectRanking(byProject, onNarrow) : h("div"),
      ranking("model", models, result),
    ),
    notes(reply.notes),
  ];
}

function statedPeriod() {
  return [`${periodInWords()} (UTC${server.me?.utc_offset}) · `, h("code", {}, costCommand())];
}

/**
 * @param {AbortSignal} leaving @param {() => void} onNarrow
 * @param {(folders: string[]) => void} onProjects
 */
export function spendingPanel(leaving, onNarrow, onProjects) {
  const period = h("small", { class: "period" }, statedPeriod());
  /** @type {Cost | undefined} */
  let byProject;
  /** @type {Slot} */
  const slot = new Slot(leaving, live.source, async (signal) => {
    await live.giveWay();
    const asked = { ...narrowing(), limit: ALL };
    const byDay = await call("get_cost_estimate", asked, signal);
    patch(slot.body, spending(byDay, byProject, onNarrow));
    slot.ready();
    byProject = await call("get_cost_estimate", { ...asked, by: "project" }, signal);
    patch(slot.body, spending(byDay, byProject, onNarrow));
    const folders = byProject.by_project?.map(({ project }) => project) ?? [];
    onProjects(folders.filter((folder) => folder !== NO_PROJECT));
  });
  const reload = () => {
    byProject = undefined;
    patch(period, statedPeriod());
    slot.reload();
  };
  return { element: panel("Cost", slot.element, period), reload };
}
