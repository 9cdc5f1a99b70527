// Tokens and cost, by agent and by turn.

import { callForAll } from "../lib/api.js";
import { h, patch } from "../lib/dom.js";
import { compact, cost, exact, latency, money } from "../lib/format.js";
import { follow } from "../lib/poll.js";
import { link, remember, wholeNumber } from "../lib/route.js";
import { columnChart, total } from "../parts/chart.js";
import { choice, clipped, facts, meter, swatch, table } from "../parts/controls.js";
import { logText } from "../parts/log-text.js";
import { LongList } from "../parts/long-list.js";
import { empty, notes, panel, Slot } from "../parts/panel.js";

/** @import { Tokens, Turn, Usage } from "../replies" */
/** @import { Session } from "./session.js" */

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
    const href = link(["session", session.id, "context"], { agent: agent_id });
    return h("a", { class: "clipped", href }, session.nameOf(agent_id));
  };
  return table(by_agent ?? [prompt_metrics], [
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

/** @param {Session} session @param {Turn} turn @param {AbortSignal} signal */
function details(session, turn, signal) {
  return [
    h("h3", {}, `Turn ${turn.turn_n}: ${session.nameOf(turn.agent_id)}`),
    facts([
      ["Model", turn.model],
      ["Kind", turn.kind],
      ...KINDS.map(
        ({ name, field }) => /** @type {[string, string]} */ ([name, exact(turn[field])]),
      ),
      ["Cost", cost(turn)],
      ["Latency", latency(turn.latency_ms)],
      ["Line", turn.line],
    ]),
    turn.line !== undefined && logText(session.logOf(turn.agent_id), turn.line, signal),
  ];
}

/** @param {Session} session @param {URLSearchParams} query @param {AbortSignal} signal */
export function tokensTab(session, query, signal) {
  const slot = new Slot(signal);
  const [byAgent, controls, drawn] = [h("div"), h("div"), h("div", { class: "columns even" })];
  /** @type {LongList<Turn>} */
  const list = new LongList({
    noun: "turn",
    chosen: wholeNumber(query, "turn"),
    columns: [
      ["Turn", "place", (turn) => turn.turn_n],
      [
        "Agent",
        "grow",
        (turn) => clipped(session.nameOf(turn.agent_id) + (turn.kind ? ` (${turn.kind})` : "")),
      ],
      ...TOKEN_COLUMNS,
      ["Cost", "number", costOfTurn],
    ],
    details: (turn, closed) => details(session, turn, closed),
  });
  /** @type {Turn[]} */
  let turns = [];
  let agent = query.get("agent") ?? "";

  function draw() {
    const passes = (/** @type {Turn} */ turn) => !agent || turn.agent_id === agent;
    const onChoose = (/** @type {string} */ value) => {
      agent = value;
      remember({ agent });
      draw();
    };
    const onPick = (/** @type {Turn} */ turn) => list.reveal(turns.indexOf(turn));
    patch(
      controls,
      session.agents.length > 1 &&
        choice("Agent", [["", "All"], ...session.agents], agent, onChoose),
    );
    patch(drawn, charts(turns.filter(passes), onPick));
    list.setRows(turns, passes);
  }

  follow(session.version, signal, () => {
    patch(byAgent, [agentTable(session), notes(session.metrics.notes)]);
    return slot.load(async () => {
      turns = (await callForAll("get_token_breakdown", { session_id: session.id }, signal)).result;
      if (!list.element.isConnected) slot.body.append(drawn, list.element);
      draw();
    });
  });
  return h(
    "div",
    { class: "stack" },
    panel("By agent", byAgent),
    panel("By turn", slot.element, controls),
  );
}
