// The kinds of block: the server's categories, with failed results apart.

/** @import { Block } from "../../../replies" */

/** In the order in which bars stack them. A recorded session may bring others. */
const NAMES = new Map([
  ["system", "System"],
  ["tools", "Tool definitions"],
  ["user", "User"],
  ["thinking", "Thinking"],
  ["reasoning", "Reasoning"],
  ["tool_call", "Tool call"],
  ["tool_result", "Tool result"],
  ["error", "Failed result"],
  ["answer", "Answer"],
]);

/** @param {Block} block */
export const kindOf = ({ category, status }) =>
  status === "error" || status === "failed" ? "error" : category;

/**
 * The number that the block's turn has in the whole session, as in the list of turns. A log's block
 * has none until its response is counted there. A recorded session has only one agent.
 * @param {Block} block
 */
export const turnOf = ({ session_turn_n, turn_n, line }) =>
  session_turn_n ?? (line === undefined ? turn_n : null);

/** @param {string} kind */
export const nameOf = (kind) => NAMES.get(kind) ?? kind;

/** @param {Iterable<string>} kinds */
export function inOrder(kinds) {
  const present = new Set(kinds);
  return [...new Set([...NAMES.keys(), ...present])].filter((kind) => present.has(kind));
}

/**
 * Estimates by kind, scaled to a measured total: they exceed it once the client has dropped
 * content.
 * @param {Map<string, number>} sums @param {number} measured
 */
export function scaledTo(sums, measured) {
  const estimated = [...sums.values()].reduce((sum, tokens) => sum + tokens, 0);
  return new Map(
    [...sums].map(([kind, tokens]) => [kind, estimated && (tokens * measured) / estimated]),
  );
}

/** @param {Map<string, number>} sums @param {Block} block */
export function add(sums, block) {
  return sums.set(kindOf(block), (sums.get(kindOf(block)) ?? 0) + block.token_estimate);
}
