// How full the window is, and of what.

import { h } from "../../../lib/dom.js";
import { compact, exact, percent } from "../../../lib/format.js";
import { swatch } from "../../../parts/controls.js";
import { add, inOrder, nameOf, scaledTo } from "./kinds.js";

/** @import { Timeline } from "../../../replies" */

/**
 * Below this share of the window, segments are too thin to compare, and a second bar magnifies
 * them.
 */
const MAGNIFY_BELOW = 0.5;

/**
 * @param {Timeline} timeline
 * @param {string} chosen the kind that the list shows
 * @param {(kind: string) => void} onChoose
 */
export function windowBar({ result, total_tokens: used, context_window: size }, chosen, onChoose) {
  const sums = scaledTo(result.reduce(add, new Map()), used);
  const parts = inOrder(sums.keys()).map((kind) => {
    const tokens = Math.round(sums.get(kind) ?? 0);
    const share = percent(used && (tokens / used) * 100);
    return { kind, tokens, share, onclick: () => onChoose(kind === chosen ? "" : kind) };
  });
  /** @param {string} label @param {number} whole */
  const bar = (label, whole) =>
    h(
      "div",
      { class: "window-bar", role: "img", "aria-label": label },
      parts.map(({ kind, tokens, share, onclick }) =>
        h("span", {
          "data-tone": kind,
          class: chosen && kind !== chosen && "faded",
          style: `width: ${(tokens / whole) * 100}%`,
          title: `${nameOf(kind)}: about ${exact(tokens)} tokens, ${share} of what is used`,
          onclick,
        }),
      ),
    );
  const chips = parts.map(({ kind, tokens, share, onclick }) =>
    h(
      "button",
      {
        type: "button",
        "aria-pressed": String(kind === chosen),
        title: `${share} of what is used. Click to list only these blocks.`,
        onclick,
      },
      swatch(kind),
      nameOf(kind),
      h("small", {}, `~${compact(tokens)}`),
    ),
  );
  const free = used > size ? `${compact(used - size)} over` : `${compact(size - used)} free`;
  return [
    h(
      "p",
      { class: "headline" },
      h("strong", {}, percent((used / size) * 100)),
      ` full: about ${exact(used)} of ${exact(size)} tokens`,
      h("small", {}, free),
    ),
    bar("The whole window, by category", Math.max(size, used)),
    used > 0 &&
      used / size < MAGNIFY_BELOW && [
        h(
          "div",
          { class: "magnifier", style: `--used: ${(used / size) * 100}%` },
          h("small", {}, "The used part, magnified"),
        ),
        bar("The used part, by category", used),
      ],
    h("div", { class: "legend" }, chips),
  ];
}
