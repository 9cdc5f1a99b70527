// Tokens and cost, by agent and by turn.

import { ALL, call, callForAll } from "../../lib/api.js";
import { h, patch } from "../../lib/dom.js";
import { compact, cost, exact, latency, money } from "../../lib/format.js";
import { setting } from "../../lib/route.js";
import { columnChart, total } from "../../parts/chart.js";
import { clipped, facts, meter, settingChoice, swatch, table } from "../../parts/controls.js";
import { entryHead } from "../../parts/entry.js";
import { LongList } from "../../parts/long-list.js";
import { empty, notes, panel, Slot } from "../../parts/panel.js";
import { agentFilter } from "./agent-menus.js";

/** @import { Fetched } from "../../parts/fetched.js" */
/** @import { Entry, Tokens, Turn, Usage } from "../../replies" */
/** @import { Session } from "./model.js" */

/** What a response is made of. */
const WRITTEN = ["thinking", "text", "tool_call"];
const MAX_CHARS = 100_000;

/** @type {[string, string][]} */
const ORDERS = [
  ["", "By time"],
  ["cost", "Costliest first"],
];

/** @type {{ field: keyof Tokens, name: string, tone: string }[]} */
const KINDS = [
  { field: "cache_read_input_tokens", name: "Cache read", tone: "cache-read" },
  { field: "cache_write_input_tokens", name: "Cache write", tone: "cache-write" },
  { field: "input_tokens", name: "Input", tone: "input" },
  { field: "output_tokens", name: "Output", tone: "output" },
];

/** @type {[string, string, (row: Tokens) => string][]} */
const TOKEN_COLUMNS = KINDS.map(({ field, name }) => [
  name,
  field === "output_tokens" ? "number" : "number wide-only",
  (row) => exact(row[field]),
]);

/** @type {(turn: Turn) => string} */
const costOfTurn = cost;

/** @param {Session} session */
function agentTable(session) {
  const { by_agent, prompt_metrics } = session.metrics;
  /** @param {Usage} usage */
  const name = ({ agent_id }) => {
    const href = session.linkTo("context", { agent: agent_id });
    return h("a", { class: "clipped", href }, session.nameOf(agent_id));
  };
  /** @type {Usage[]} */
  const rows = by_agent ?? [{ ...prompt_metrics, agent_id: session.topId }];
  return table(rows, ({ agent_id = "" }) => agent_id, [
    ["Agent", "grow", name],
    ...TOKEN_COLUMNS,
    ["Cost", "number", cost],
    [
      "Share",
      "share wide-only",
      (usage) => meter("cost", usage.estimated_cost / prompt_metrics.estimated_cost),
    ],
  ]);
}

/** @param {Turn[]} turns @param {(turn: Turn) => void} onPick */
function charts(turns, onPick) {
  if (!turns.length) return empty("No model has responded yet.");
  const at = (/** @type {number} */ column) => /** @type {Turn} */ (turns[column]);
  const shared = {
    name: (/** @type {number} */ column) => `Turn ${at(column).turn_n}`,
    onPick: (/** @type {number} */ column) => onPick(at(column)),
  };
  const series = KINDS.map(({ field, tone }) => ({
    tone,
    values: turns.map((turn) => turn[field]),
  }));
  const legend = KINDS.map(({ name, tone }) => h("span", {}, swatch(tone), name));
  const tokens = columnChart({
    ...shared,
    label: "Tokens by turn",
    series,
    format: compact,
    describe: (column) =>
      `${exact(total(series, column))} tokens, ${exact(at(column).output_tokens)} of them output`,
  });
  const dollars = columnChart({
    ...shared,
    label: "Cost by turn",
    series: [{ tone: "cost", values: turns.map((turn) => turn.estimated_cost ?? 0) }],
    format: money,
    describe: (column) => cost(at(column)),
  });
  return [
    h("div", {}, h("p", { class: "legend" }, legend), tokens),
    turns.some((turn) => turn.estimated_cost !== undefined) &&
      h("div", {}, h("p", { class: "legend" }, h("span", {}, swatch("cost"), "Cost")), dollars),
  ];
}

/**
 * All that the model wrote in a turn, which may lie on several lines.
 * @param {Session} session @param {Turn} turn @param {number} line @param {Fetched} fetched
 */
function response(session, { agent_id, first_line, last_line }, line, fetched) {
  const lines = { from_line: first_line ?? line, to_line: last_line ?? line };
  /** @param {AbortSignal} signal */
  const read = async (signal) => {
    const path = await session.logOf(agent_id)(signal);
    const asked = { path, ...lines, kinds: WRITTEN, count: ALL, max_chars: MAX_CHARS };
    const { entries } = await call("read_log", asked, signal);
    // A log may mix several agents, and only the lines of its own have no id.
    const isGuest = entries.some((entry) => entry.agent_id === agent_id);
    return entries.filter((entry) => entry.agent_id === (isGuest ? agent_id : undefined));
  };
  /** @param {Entry} entry */
  const block = (entry) => [
    h("h4", { class: "line" }, entryHead(entry), entry.truncated && h("small", {}, "cut short")),
    h("pre", { class: "log-text" }, entry.text),
  ];
  return fetched.show({ key: "response", version: session.source.version() }, read, (entries) =>
    entries.length ? entries.flatMap(block) : empty("The log holds no text of this response."),
  );
}

/** @param {Session} session @param {Turn} turn @param {Fetched} fetched */
function details(session, turn, fetched) {
  const { agent_id, kind, line } = turn;
  const start = turn.first_line ?? line;
  const inConversation = session.linkTo("conversation", { agent: agent_id, at: start });
  return [
    h("h3", {}, `Turn ${turn.turn_n}: ${session.nameOf(agent_id)}`),
    facts([
      ["Model", turn.model],
      ["Kind", kind],
      ...KINDS.map(
        ({ name, field }) => /** @type {[string, string]} */ ([name, exact(turn[field])]),
      ),
      ["Cost", cost(turn)],
      ["Latency", latency(turn.latency_ms)],
      ["In the conversation", !kind && start && h("a", { href: inConversation }, `line ${start}`)],
    ]),
    kind && empty("This is no part of the conversation, so it has no text."),
    !kind && line !== undefined && h("div", {}, response(session, turn, line, fetched)),
  ];
}

/** @param {Session} session @param {AbortSignal} signal @returns {LongList<Turn>} */
function turnList(session, signal) {
  /** @param {Turn} turn */
  const author = ({ agent_id, kind }) =>
    clipped(session.nameOf(agent_id) + (kind ? ` (${kind})` : ""));
  return new LongList(signal, {
    noun: "turn",
    // A turn's number changes when another agent's log is written late.
    keyOf: ({ agent_id, line, turn_n }) => (line ? `${agent_id}.${line}` : String(turn_n)),
    columns: () => [
      ["Turn", "place", (turn) => turn.turn_n],
      ["Agent", "grow", author],
      ...TOKEN_COLUMNS,
      ["Cost", "number cost", costOfTurn],
    ],
    details: (turn, fetched) => details(session, turn, fetched),
  });
}

/** @param {Turn} a @param {Turn} b */
const costliestFirst = (a, b) => (b.estimated_cost ?? 0) - (a.estimated_cost ?? 0);

/** @param {Session} session @param {AbortSignal} leaving */
export function tokensTab(session, leaving) {
  const [byAgent, controls] = [h("div"), h("div", { class: "controls" })];
  const drawn = h("div", { class: "columns even" });
  const list = turnList(session, leaving);
  /** @type {Turn[]} */
  let turns = [];

  /** @type {Slot} */
  const slot = new Slot(leaving, session.source, async (signal) => {
    patch(byAgent, [agentTable(session), notes(session.metrics.notes)]);
    turns = (await callForAll("get_token_breakdown", { session_id: session.id }, signal)).result;
    if (!list.element.isConnected) slot.body.append(drawn, list.element);
    draw();
  });

  function draw() {
    const agent = setting("agent");
    const passes = (/** @type {Turn} */ turn) => !agent || turn.agent_id === agent;
    const onOrder = () => {
      draw();
      list.showStart();
    };
    patch(controls, [agentFilter(session, draw), settingChoice("Order", "order", ORDERS, onOrder)]);
    patch(
      drawn,
      charts(turns.filter(passes), (turn) => list.reveal(turns.indexOf(turn))),
    );
    list.setRows(turns, passes, setting("order") === "cost" ? costliestFirst : undefined);
  }

  return h(
    "div",
    { class: "stack" },
    panel("By agent", byAgent),
    panel("By turn", slot.element, controls),
  );
}
