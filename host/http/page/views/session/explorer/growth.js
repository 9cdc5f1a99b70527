// The window at the end of each turn, over all phases.

import { compact, exact, percent } from "../../../lib/format.js";
import { columnChart } from "../../../parts/chart.js";
import { empty } from "../../../parts/panel.js";
import { keyOf } from "./blocks.js";
import { add, inOrder, scaledTo, turnOf } from "./kinds.js";

/** @import { Timeline } from "../../../replies" */

/**
 * @typedef {object} Column
 * @property {number} phase
 * @property {number | null} turn as the session numbers it
 * @property {number} firstBlock
 * @property {string} firstKey
 * @property {number} tokens
 * @property {Map<string, number>} byKind
 */

/** @param {Timeline} timeline */
export function columnsOf({ result: blocks, phase }) {
  /** @type {Column[]} */
  const columns = [];
  /** @type {Map<string, number>} */
  const sums = new Map();
  let [turn, firstBlock] = [blocks.find((block) => block.turn_n !== null)?.turn_n ?? 0, 0];
  blocks.forEach((block, place) => {
    add(sums, block);
    const next = blocks[place + 1];
    // A block with no turn stays with the one before it.
    const nextTurn = next?.turn_n ?? turn;
    if (next && nextTurn === turn) return;
    const tokens = block.cumulative_tokens;
    const own = blocks.slice(firstBlock, place + 1);
    columns.push({
      phase,
      turn: own.map(turnOf).find((number) => number !== null) ?? null,
      firstBlock,
      firstKey: keyOf(own[0] ?? block, firstBlock, blocks),
      tokens,
      byKind: scaledTo(sums, tokens),
    });
    [turn, firstBlock] = [nextTurn, place + 1];
  });
  return columns;
}

/**
 * @param {Map<number, Column[]>} byPhase
 * @param {Timeline} shown
 * @param {(column: Column) => void} onPick
 */
export function growthChart(byPhase, { phase, context_window }, onPick) {
  const columns = [...byPhase].sort(([a], [b]) => a - b).flatMap(([, own]) => own);
  if (!columns.length) return empty("No turns yet.");
  const at = (/** @type {number} */ column) => /** @type {Column} */ (columns[column]);
  const kinds = inOrder(columns.flatMap(({ byKind }) => [...byKind.keys()]));
  const first = columns.filter((column) => column.phase < phase).length;
  return columnChart({
    label: "The window over turns",
    series: kinds.map((tone) => ({
      tone,
      values: columns.map(({ byKind }) => byKind.get(tone) ?? 0),
    })),
    format: compact,
    name: (column) => (at(column).turn === null ? "No counted turn" : `Turn ${at(column).turn}`),
    describe: (column) => {
      const { tokens } = at(column);
      return `about ${exact(tokens)} tokens, ${percent((tokens / context_window) * 100)}`;
    },
    marks: columns.flatMap((own, column) =>
      column && own.phase !== at(column - 1).phase ? [{ column, text: "compacted" }] : [],
    ),
    focus: [first, first + (byPhase.get(phase)?.length ?? 0)],
    onPick: (column) => onPick(at(column)),
  });
}
