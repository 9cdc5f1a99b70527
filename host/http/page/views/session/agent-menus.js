// The menus of a session's agents. A session with one agent has none, unless the address names one.

import { setting } from "../../lib/route.js";
import { choice, settingChoice } from "../../parts/controls.js";

/** @import { Session } from "./model.js" */

/**
 * For a view that shows one agent at a time.
 * @param {Session} session @param {(agent: string) => void} onChoose
 */
export function agentChoice({ agents, chosenAgent, topId }, onChoose) {
  const hasChoice = agents.length > 1 || chosenAgent !== topId;
  return hasChoice && choice("Agent", agents, chosenAgent, onChoose);
}

/**
 * For a list that shows all agents' rows, or those of one.
 * @param {Session} session @param {() => void} onChange
 */
export function agentFilter({ agents }, onChange) {
  const hasChoice = agents.length > 1 || setting("agent");
  return hasChoice && settingChoice("Agent", "agent", [["", "All"], ...agents], onChange);
}
