// The Context Window Explorer: one phase of one agent's window.

import { callForAll } from "../../lib/api.js";
import { h, patch } from "../../lib/dom.js";
import { counted, exact, within } from "../../lib/format.js";
import { follow } from "../../lib/poll.js";
import { currentRoute, remember, wholeNumber } from "../../lib/route.js";
import { choice, filterBox } from "../../parts/controls.js";
import { empty, notes, panel, Slot } from "../../parts/panel.js";
import { blockList, largestList } from "./blocks.js";
import { columnsOf, growthChart } from "./growth.js";
import { kindOf } from "./kinds.js";
import { windowBar } from "./window-bar.js";

/** @import { Block, Timeline } from "../../replies" */
/** @import { LongList } from "../../parts/long-list.js" */
/** @import { Settings } from "../../lib/route.js" */
/** @import { Session } from "../session.js" */
/** @import { Column } from "./growth.js" */

class Explorer {
  #controls = h("div", { class: "controls" });
  #filters = h("div", { class: "controls" });
  #growth = h("div", { class: "fills" });
  #largest = h("div");
  #blocks = h("div");
  #below = h(
    "div",
    { class: "stack", hidden: true },
    h(
      "div",
      { class: "columns" },
      panel("The window over turns", this.#growth),
      panel("Largest consumers", this.#largest, h("small", {}, "estimated tokens")),
    ),
    panel("Blocks, in the order they entered", this.#blocks, this.#filters),
  );
  #leaving = new AbortController();
  /**
   * Each agent's chart, by phase. An ended phase never changes.
   * @type {Map<string, Map<number, Column[]>>}
   */
  #columns = new Map();
  /** @type {{ timeline: Timeline, list: LongList<Block> } | undefined} */
  #shown;

  /** @param {Session} session @param {AbortSignal} signal */
  constructor(session, signal) {
    this.session = session;
    this.slot = new Slot(signal);
    this.element = h(
      "div",
      { class: "stack" },
      panel("Context window", this.slot.element, this.#controls),
      this.#below,
    );
    signal.addEventListener("abort", () => this.#leaving.abort());
    follow(session.version, signal, () => this.#load());
  }

  /** Shows another agent or phase. @param {Settings} settings */
  #go(settings) {
    remember({ block: null, kind: null, text: null, ...settings });
    this.#shown = undefined;
    this.#load();
  }

  /** @param {Settings} filter */
  #filter(filter) {
    remember(filter);
    this.#draw();
  }

  #load() {
    this.#leaving.abort();
    this.#leaving = new AbortController();
    const { signal } = this.#leaving;
    return this.slot.load(() =>
      this.#fetch(signal).catch((error) => (signal.aborted ? undefined : Promise.reject(error))),
    );
  }

  /** @param {AbortSignal} signal */
  async #fetch(signal) {
    const { query } = currentRoute();
    const asked = {
      session_id: this.session.id,
      agent_id: query.get("agent"),
      context_window: wholeNumber(query, "window"),
    };
    const timeline = await callForAll(
      "get_context_timeline",
      { ...asked, phase: wholeNumber(query, "phase") },
      signal,
    );
    const before = this.#shown;
    const list =
      before?.timeline.phase === timeline.phase
        ? before.list
        : blockList(this.session, timeline.path, before ? undefined : wholeNumber(query, "block"));
    if (list !== before?.list) this.#blocks.replaceChildren(list.element);
    const columns = this.#columnsOf(timeline).set(timeline.phase, columnsOf(timeline));
    this.#shown = { timeline, list };
    this.#draw();
    this.#drawGrowth(timeline);
    this.slot.ready();
    for (let phase = timeline.phases; phase > 0; phase--) {
      if (phase === timeline.phase || this.#isComplete(timeline, phase)) continue;
      columns.set(
        phase,
        columnsOf(await callForAll("get_context_timeline", { ...asked, phase }, signal)),
      );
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

  /** @param {Timeline} timeline @param {number} phase */
  #isComplete(timeline, phase) {
    return phase < timeline.phases && this.#columnsOf(timeline).has(phase);
  }

  /** @param {Timeline} timeline */
  #drawGrowth(timeline) {
    const onPick = (/** @type {Column} */ { phase, firstBlock }) => {
      if (phase !== timeline.phase) return this.#go({ phase, block: firstBlock });
      this.#filter({ kind: null, text: null });
      this.#shown?.list.reveal(firstBlock);
    };
    patch(this.#growth, growthChart(this.#columnsOf(timeline), timeline, onPick));
  }

  /** @param {string} label */
  #revealLargest(label) {
    const blocks = this.#shown?.timeline.result ?? [];
    const largest = blocks
      .filter((block) => block.label === label)
      .sort((a, b) => b.token_estimate - a.token_estimate)[0];
    this.#filter({ kind: null, text: within(label, this.session.folder) });
    if (largest) this.#shown?.list.reveal(blocks.indexOf(largest));
  }

  /** @param {Timeline} timeline */
  #choices({ agent_id = "", phase, phases, context_window }) {
    const { agents } = this.session;
    /** @type {[string, string][]} */
    const allPhases = Array.from({ length: phases }, (_, index) => [
      String(index + 1),
      `${index + 1} of ${phases}${index + 1 === phases ? " (latest)" : ""}`,
    ]);
    const sizes = [...new Set([128_000, 200_000, 400_000, 1_000_000, context_window])].sort(
      (a, b) => a - b,
    );
    /** @type {[string, string][]} */
    const allSizes = sizes.map((size) => [String(size), exact(size)]);
    return [
      choice("Size", allSizes, String(context_window), (window) => this.#go({ window })),
      agents.length > 1 &&
        choice("Agent", agents, agent_id, (agent) =>
          this.#go({ agent, phase: null, window: null }),
        ),
      phases > 1 &&
        choice("Phase", allPhases, String(phase), (chosen) =>
          this.#go({ phase: chosen === String(phases) ? null : chosen }),
        ),
    ];
  }

  #draw() {
    if (!this.#shown) return;
    const { timeline, list } = this.#shown;
    const { query } = currentRoute();
    const [kind, text, count] = [
      query.get("kind") ?? "",
      query.get("text") ?? "",
      timeline.result.length,
    ];
    const nothing = this.session.isRecorded
      ? "This session was recorded without context_blocks."
      : "Nothing has entered this window yet.";
    this.#below.hidden = count === 0;
    patch(this.#controls, this.#choices(timeline));
    const bar = count
      ? windowBar(timeline, kind, (chosen) => this.#filter({ kind: chosen }))
      : [empty(nothing)];
    patch(this.slot.body, [...bar, count > 0 && notes(timeline.notes)]);
    patch(
      this.#largest,
      largestList(this.session, timeline, (label) => this.#revealLargest(label)),
    );
    const passes = (/** @type {Block} */ block) =>
      (!kind || kindOf(block) === kind) &&
      (!text ||
        within(block.label, this.session.folder).toLowerCase().includes(text.toLowerCase()));
    const passed = list.setRows(timeline.result, passes);
    patch(this.#filters, [
      h("small", {}, passed < count && `${exact(passed)} of `, counted(count, "block")),
      filterBox("Filter blocks", text, (typed) => this.#filter({ text: typed })),
      (kind || text) &&
        h(
          "button",
          { type: "button", onclick: () => this.#filter({ kind: null, text: null }) },
          "Show all",
        ),
    ]);
  }
}

/** @param {Session} session @param {URLSearchParams} _query @param {AbortSignal} signal */
export function explorerTab(session, _query, signal) {
  return new Explorer(session, signal).element;
}
