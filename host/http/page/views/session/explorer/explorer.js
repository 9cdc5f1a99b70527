// The Context Window Explorer: one phase of one agent's window.

import { callForAll } from "../../../lib/api.js";
import { h, patch } from "../../../lib/dom.js";
import { counted, exact, within } from "../../../lib/format.js";
import { remember, setting, wholeNumber } from "../../../lib/route.js";
import { choice, settingBox } from "../../../parts/controls.js";
import { empty, notes, panel, Slot } from "../../../parts/panel.js";
import { agentChoice } from "../agent-menus.js";
import { blockList, largestList } from "./blocks.js";
import { columnsOf, growthChart } from "./growth.js";
import { kindOf } from "./kinds.js";
import { windowBar } from "./window-bar.js";

/** @import { Settings } from "../../../lib/route.js" */
/** @import { Block, Timeline } from "../../../replies" */
/** @import { Session } from "../model.js" */
/** @import { Column } from "./growth.js" */

const USUAL_SIZES = [128_000, 200_000, 400_000, 1_000_000];

class Explorer {
  #controls = h("div", { class: "controls" });
  #filters = h("div", { class: "controls" });
  #growth = h("div", { class: "fills" });
  #largest = h("div");
  #below = h("div", { class: "stack", hidden: true });
  /**
   * Each agent's chart, by phase. An ended phase never changes.
   * @type {Map<string, Map<number, Column[]>>}
   */
  #columns = new Map();
  /** @type {Timeline | undefined} */
  #timeline;
  #session;
  #slot;
  #list;

  /** @param {Session} session @param {AbortSignal} leaving */
  constructor(session, leaving) {
    this.#session = session;
    this.#slot = new Slot(leaving, session.source, (signal) => this.#fetch(signal));
    this.#list = blockList(
      session,
      leaving,
      () => this.#timeline,
      () => this.#stayInPhase(),
    );
    this.#below.append(
      h(
        "div",
        { class: "columns" },
        panel("The window over turns", this.#growth),
        panel("Largest consumers", this.#largest, h("small", {}, "estimated tokens")),
      ),
      panel("Blocks, in the order they entered", this.#list.element, this.#filters),
    );
    const top = panel("Context window", this.#slot.element, this.#controls);
    this.element = h("div", { class: "stack" }, top, this.#below);
    this.#drawChoices();
  }

  /** The chosen block is in this phase, so the next compaction must not lead on to another. */
  #stayInPhase() {
    if (setting("phase") || this.#session.isRecorded) return;
    remember({ phase: this.#timeline?.phase });
    this.#slot.refresh();
  }

  /** Shows another agent, phase or size. @param {Settings} settings */
  #go(settings) {
    remember(settings);
    this.#drawChoices();
    this.#slot.reload();
  }

  /** @param {Settings} filter */
  #filter(filter) {
    remember(filter);
    this.#draw();
  }

  /** @param {AbortSignal} signal */
  async #fetch(signal) {
    const asked = {
      session_id: this.#session.id,
      agent_id: setting("agent"),
      context_window: wholeNumber("window"),
    };
    const ofPhase = (/** @type {number | undefined} */ phase) =>
      callForAll("get_context_timeline", { ...asked, phase }, signal);
    const timeline = await ofPhase(wholeNumber("phase"));
    const columns = this.#columnsOf(timeline).set(timeline.phase, columnsOf(timeline));
    this.#timeline = timeline;
    this.#draw();
    this.#drawGrowth(timeline);
    this.#slot.ready();
    for (let phase = timeline.phases; phase > 0; phase--) {
      const isComplete = phase < timeline.phases && columns.has(phase);
      if (phase === timeline.phase || isComplete) continue;
      columns.set(phase, columnsOf(await ofPhase(phase)));
      this.#drawGrowth(timeline);
    }
  }

  /** @param {Timeline} timeline */
  #columnsOf({ agent_id, phases }) {
    // A new compaction ends a phase that was still growing when it was read.
    const key = `${agent_id} ${phases}`;
    const columns = this.#columns.get(key) ?? new Map();
    this.#columns.set(key, columns);
    return columns;
  }

  /** @param {Timeline} timeline */
  #drawGrowth(timeline) {
    const onPick = (/** @type {Column} */ { phase, firstBlock, firstKey }) => {
      this.#filter({ kind: null, text: null });
      if (phase === timeline.phase) this.#list.reveal(firstBlock);
      else this.#go({ phase, block: firstKey });
    };
    patch(this.#growth, growthChart(this.#columnsOf(timeline), timeline, onPick));
  }

  /** @param {string} label */
  #revealLargest(label) {
    const blocks = this.#timeline?.result ?? [];
    const largest = blocks
      .filter((block) => block.label === label)
      .sort((a, b) => b.token_estimate - a.token_estimate)[0];
    this.#filter({ kind: null, text: within(label, this.#session.folder) });
    if (largest) this.#list.reveal(blocks.indexOf(largest));
  }

  /** They follow the address and not the last answer, which may be for an earlier choice. */
  #drawChoices() {
    const { phases = 1, context_window } = this.#timeline ?? {};
    const size = wholeNumber("window") ?? context_window;
    const phase = wholeNumber("phase") ?? phases;
    /** @type {[string, string][]} */
    const allPhases = Array.from({ length: phases }, (_, index) => [
      String(index + 1),
      `${index + 1} of ${phases}${index + 1 === phases ? " (latest)" : ""}`,
    ]);
    /** @type {[string, string][]} */
    const allSizes = [...USUAL_SIZES, size ?? 0]
      .sort((a, b) => a - b)
      .map((tokens) => [String(tokens), exact(tokens)]);
    const onAgent = (/** @type {string} */ agent) =>
      this.#go({ agent, phase: null, window: null, block: null });
    const onPhase = (/** @type {string} */ chosen) =>
      this.#go({ phase: chosen === String(phases) ? null : chosen, block: null });
    patch(this.#controls, [
      size !== undefined &&
        choice("Size", allSizes, String(size), (window) => this.#go({ window })),
      agentChoice(this.#session, onAgent),
      (phases > 1 || phase > 1) && choice("Phase", allPhases, String(phase), onPhase),
    ]);
  }

  #draw() {
    const timeline = this.#timeline;
    if (!timeline) return;
    const [kind = "", text = "", count] = [
      setting("kind"),
      setting("text"),
      timeline.result.length,
    ];
    const nothing = this.#session.isRecorded
      ? "This session was recorded without the blocks of its window."
      : "Nothing has entered this window yet.";
    this.#below.hidden = count === 0;
    this.#drawChoices();
    const bar = count
      ? windowBar(timeline, kind, (chosen) => this.#filter({ kind: chosen }))
      : [empty(nothing)];
    patch(this.#slot.body, [...bar, count > 0 && notes(timeline.notes)]);
    patch(
      this.#largest,
      largestList(this.#session, timeline, (label) => this.#revealLargest(label)),
    );
    const passes = (/** @type {Block} */ block) =>
      (!kind || kindOf(block) === kind) &&
      within(block.label, this.#session.folder).toLowerCase().includes(text.toLowerCase());
    const passed = this.#list.setRows(timeline.result, passes);
    const showAll = { type: "button", onclick: () => this.#filter({ kind: null, text: null }) };
    patch(this.#filters, [
      h("small", {}, passed < count && `${exact(passed)} of `, counted(count, "block")),
      settingBox("Filter blocks", "text", () => this.#draw()),
      (kind || text) && h("button", showAll, "Show all"),
    ]);
  }
}

/** @param {Session} session @param {AbortSignal} signal */
export function explorerTab(session, signal) {
  return new Explorer(session, signal).element;
}
