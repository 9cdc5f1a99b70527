// The blocks in the order in which they entered, and the largest consumers among them.

import { h } from "../../../lib/dom.js";
import { compact, exact, percent, within } from "../../../lib/format.js";
import { badge, clipped, facts, meter, swatch } from "../../../parts/controls.js";
import { keyOfBlock, logText } from "../../../parts/log-text.js";
import { LongList } from "../../../parts/long-list.js";
import { empty } from "../../../parts/panel.js";
import { kindOf, nameOf, turnOf } from "./kinds.js";

/** @import { Fetched } from "../../../parts/fetched.js" */
/** @import { Block, Timeline } from "../../../replies" */
/** @import { Session } from "../model.js" */

/**
 * A block without a line is a remark on the one before it, or else of a recorded session.
 * @param {Block} block @param {number} index @param {Block[]} blocks
 */
export function keyOf({ line, part }, index, blocks) {
  if (line !== undefined) return keyOfBlock({ line, part });
  const lineBefore = blocks[index - 1]?.line;
  return lineBefore === undefined ? String(index) : `${lineBefore}.after`;
}

/**
 * @param {Session} session @param {Timeline} timeline @param {Block} block
 * @param {Fetched} fetched
 */
function details(session, { path, agent_id }, block, fetched) {
  const { line, part, category } = block;
  const withoutText = path
    ? "No line of the log holds this. " +
      "It is what the measured window has beyond the blocks that the log shows."
    : "A recorded session keeps the sizes of its blocks, not their text.";
  const inConversation = session.linkTo("conversation", {
    agent: agent_id,
    at: line && keyOfBlock({ line, part }),
    show: category === "system" || category === "tools" ? "all" : null,
  });
  return [
    h("h3", {}, block.label),
    facts([
      ["Category", badge(kindOf(block), nameOf(kindOf(block)))],
      ["Tokens (estimate)", `~${exact(block.token_estimate)}`],
      ["Characters", exact(block.char_count)],
      ["Running total", `${exact(block.cumulative_tokens)} (${percent(block.cumulative_pct)})`],
      ["End user", block.visible ? "sees it" : "does not see it"],
      ["Turn", turnOf(block)],
      ["Status", block.status],
      ["In the conversation", line && h("a", { href: inConversation }, `line ${line}`)],
    ]),
    h("div", {}, path && line ? logText(fetched, path, { line, part }) : empty(withoutText)),
  ];
}

/**
 * @param {Session} session @param {AbortSignal} signal
 * @param {() => Timeline | undefined} timeline the one that is shown
 * @param {() => void} onChoose
 * @returns {LongList<Block>}
 */
export function blockList(session, signal, timeline, onChoose) {
  return new LongList(signal, {
    noun: "block",
    keyOf,
    onChoose,
    columns: () => [
      ["Turn", "place wide-only", turnOf],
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
    details: (block, fetched) => {
      const shown = timeline();
      return shown && details(session, shown, block, fetched);
    },
  });
}

/** @param {Session} session @param {Timeline} timeline @param {(label: string) => void} onPick */
export function largestList(session, { largest }, onPick) {
  const most = largest[0]?.token_estimate ?? 0;
  const items = largest.map(({ label, category, token_estimate, count }) =>
    h(
      "li",
      { "data-key": label },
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
