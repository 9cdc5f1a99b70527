// The blocks in the order in which they entered, and the largest consumers among them.

import { h } from "../../lib/dom.js";
import { compact, exact, percent, within } from "../../lib/format.js";
import { badge, clipped, facts, meter, swatch } from "../../parts/controls.js";
import { logText } from "../../parts/log-text.js";
import { LongList } from "../../parts/long-list.js";
import { empty } from "../../parts/panel.js";
import { kindOf, nameOf } from "./kinds.js";

/** @import { Block, Timeline } from "../../replies" */
/** @import { Session } from "../session.js" */

/** @param {Block} block @param {string | undefined} log @param {AbortSignal} signal */
function details(block, log, signal) {
  const withoutText = log
    ? "No line of the log holds this. " +
      "It is what the measured window has beyond the blocks that the log shows."
    : "A recorded session keeps the sizes of its blocks, not their text.";
  return [
    h("h3", {}, block.label),
    facts([
      ["Category", badge(kindOf(block), nameOf(kindOf(block)))],
      ["Tokens (estimate)", `~${exact(block.token_estimate)}`],
      ["Characters", exact(block.char_count)],
      ["Running total", `${exact(block.cumulative_tokens)} (${percent(block.cumulative_pct)})`],
      ["End user", block.visible ? "sees it" : "does not see it"],
      ["Turn", block.turn_n],
      ["Status", block.status],
      ["Line", block.line],
    ]),
    log && block.line ? logText(log, block.line, signal) : empty(withoutText),
  ];
}

/**
 * @param {Session} session @param {string | undefined} log @param {number | undefined} chosen
 * @returns {LongList<Block>}
 */
export function blockList(session, log, chosen) {
  return new LongList({
    noun: "block",
    chosen,
    columns: [
      ["Turn", "place wide-only", (block) => block.turn_n],
      [
        "Category",
        "kind",
        (block) => [swatch(kindOf(block)), clipped(nameOf(kindOf(block)), "wide-only")],
      ],
      ["Block", "grow", (block) => clipped(within(block.label, session.folder))],
      [
        "User sees",
        "seen",
        (block) => (block.visible ? h("strong", {}, "yes") : h("span", { class: "muted" }, "no")),
      ],
      ["Est. tokens", "number", (block) => `~${exact(block.token_estimate)}`],
      ["Running total", "number total muted", (block) => exact(block.cumulative_tokens)],
    ],
    hasFailed: (block) => kindOf(block) === "error",
    details: (block, signal) => details(block, log, signal),
  });
}

/** @param {Session} session @param {Timeline} timeline @param {(label: string) => void} onPick */
export function largestList(session, { largest }, onPick) {
  const most = largest[0]?.token_estimate ?? 0;
  const items = largest.map(({ label, category, token_estimate, count }) =>
    h(
      "li",
      {},
      h(
        "button",
        { type: "button", class: "clipped", title: label, onclick: () => onPick(label) },
        within(label, session.folder),
      ),
      h(
        "span",
        { class: "number" },
        count > 1 && h("small", {}, `${exact(count)} blocks · `),
        `~${compact(token_estimate)}`,
      ),
      meter(category, token_estimate / most),
    ),
  );
  return items.length ? h("ol", { class: "ranking" }, items) : empty("Nothing yet.");
}
