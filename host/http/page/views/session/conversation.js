// One agent's conversation. It follows a running agent for as long as the reader stays at its end.
//
// Only a window of entries is held, and it is read anew around the reader as they scroll or the log
// grows. So a conversation of any length costs the same, and no entry is ever stale.

import { call } from "../../lib/api.js";
import { h, patch } from "../../lib/dom.js";
import { place } from "../../lib/place.js";
import { remember, setting } from "../../lib/route.js";
import { capitalized } from "../../lib/wording.js";
import { clipped, marked, settingChoice, stateBadge } from "../../parts/controls.js";
import { entryHead, preview } from "../../parts/entry.js";
import { Fetched } from "../../parts/fetched.js";
import { keyOfBlock, logText } from "../../parts/log-text.js";
import { empty, panel, Slot } from "../../parts/panel.js";
import { Scroller } from "../../parts/scroller.js";
import { agentChoice } from "./agent-menus.js";

/** @import { Entry, Replies } from "../../replies" */
/** @import { Session } from "./model.js" */

const WINDOW = 200;
const MAX_CHARS = 4000;

const MESSAGES = ["prompt", "text", "compaction"];
const USUAL = [...MESSAGES, "thinking", "tool_call", "tool_result"];

/** By the setting `show`. */
const KINDS = new Map([
  ["messages", MESSAGES],
  ["all", [...USUAL, "system"]],
]);

/** @type {[string, string][]} */
const SHOWN = [
  ["messages", "Messages only"],
  ["", "Messages and calls"],
  ["all", "Also what the client adds"],
];

/** The setting `at`: a line, and perhaps one block of it. */
function target() {
  const [, line, part] = setting("at")?.match(/^(\d{1,12})(?:\.(\d{1,9}))?$/) ?? [];
  if (!line) return undefined;
  return { line: Number(line), part: part === undefined ? undefined : Number(part) };
}

/**
 * The entries with the target among them, and those that are the target. A line can lie outside the
 * conversation, and is then shown where it falls.
 * @param {Replies["read_log"]} reply
 */
function withTarget({ entries, more_before, more_after }) {
  const wanted = target();
  if (!wanted) return { entries, targets: [] };
  const ofLine = entries.filter(({ line }) => line === wanted.line);
  const failed = ofLine.filter(({ status }) => status === "error");
  const named = ofLine.filter(({ part = 0 }) => part === wanted.part);
  const targets = wanted.part !== undefined ? named : failed.length ? failed : ofLine;
  const before = entries.filter(({ line }) => line <= wanted.line).length;
  const isBeyond = (before === 0 && more_before) || (before === entries.length && more_after);
  if (targets.length || isBeyond) return { entries, targets };
  /** @type {Entry} */
  const standIn = { ...wanted, kind: "other", text: "", truncated: true };
  return { entries: entries.toSpliced(before, 0, standIn), targets: [standIn] };
}

class Conversation {
  /** @type {{ log: string, reply: Replies["read_log"] } | undefined} */
  #shown;
  /** The line around which entries are read. Without one, the end is followed. */
  #around = place.row
    ? Number.parseInt(place.row.key, 10)
    : place.isAtEnd
      ? undefined
      : target()?.line;
  /**
   * Where the next drawing scrolls to, if not to where it was.
   * @type {"start" | "target" | undefined}
   */
  #jump = target() && !place.row && !place.isAtEnd ? "target" : undefined;
  #isReading = false;
  /** The keys of the entries that the reader has opened or closed. @type {Set<string>} */
  #toggled = new Set();
  #controls = h("div", { class: "controls" });
  #state = h("p", { class: "line agent-state" });
  #scroller = new Scroller("Entries", () => this.#onScroll());
  #session;
  #fetched;
  #slot;

  /** @param {Session} session @param {AbortSignal} leaving */
  constructor(session, leaving) {
    this.#session = session;
    this.#fetched = new Fetched(leaving, () => this.#draw());
    this.#slot = new Slot(leaving, session.source, (signal) => this.#read(signal));
    this.#slot.body.append(this.#scroller.element, this.#state);
    this.element = panel("Conversation", this.#slot.element, this.#controls);
    session.addEventListener("change", () => this.#drawFrame(), { signal: leaving });
    this.#drawFrame();
  }

  /** @param {AbortSignal} signal */
  async #read(signal) {
    this.#isReading = true;
    const log = setting("log") ?? (await this.#session.logOf(this.#session.chosenAgent)(signal));
    const kinds = KINDS.get(setting("show") ?? "") ?? USUAL;
    const asked = { path: log, around: this.#around, count: WINDOW, kinds, max_chars: MAX_CHARS };
    const reply = await call("read_log", asked, signal).finally(() => {
      this.#isReading = false;
    });
    if (log !== this.#shown?.log) {
      this.#fetched.clear();
      this.#toggled.clear();
    }
    this.#shown = { log, reply };
    this.#slot.ready();
    this.#draw();
    // The reader may have scrolled on while this was on its way.
    if (asked.around !== this.#around) this.#readOnIfNearEdge();
  }

  #onScroll() {
    const isAtEnd = this.#scroller.isAtEnd && !this.#shown?.reply.more_after;
    const top = this.#scroller.topRow;
    this.#jump = undefined;
    this.#goTo(isAtEnd || !top ? undefined : Number.parseInt(top.key, 10));
    place.row = isAtEnd ? undefined : top;
    this.#readOnIfNearEdge();
  }

  #readOnIfNearEdge() {
    const { more_before, more_after } = this.#shown?.reply ?? {};
    const { isNearStart, isNearEnd } = this.#scroller;
    if (!this.#isReading && ((more_before && isNearStart) || (more_after && isNearEnd)))
      this.#slot.refresh();
  }

  /** @param {number | undefined} line */
  #goTo(line) {
    const wasFollowing = this.#around === undefined;
    this.#around = line;
    place.row = undefined;
    place.isAtEnd = line === undefined;
    if (wasFollowing !== place.isAtEnd) this.#drawFrame();
  }

  /** @param {"start" | "end"} side */
  #jumpTo(side) {
    this.#goTo(side === "start" ? 1 : undefined);
    this.#jump = side === "start" ? side : undefined;
    this.#slot.refresh();
  }

  /** @param {string} agent */
  #chooseAgent(agent) {
    remember({ agent, log: null, at: null, q: null });
    this.#jump = undefined;
    this.#goTo(undefined);
    this.#drawFrame();
    this.#slot.reload();
  }

  /** The controls above the entries, and the agent's state below them. */
  #drawFrame() {
    const isFollowing = this.#around === undefined;
    const follow = { "aria-pressed": String(isFollowing), onclick: () => this.#jumpTo("end") };
    patch(this.#controls, [
      agentChoice(this.#session, (agent) => this.#chooseAgent(agent)),
      settingChoice("Show", "show", SHOWN, this.#slot.reload),
      h("button", { type: "button", onclick: () => this.#jumpTo("start") }, "Start"),
      h("button", { type: "button", ...follow }, "Follow the end"),
    ]);
    const agent = this.#session.stateOf(this.#session.chosenAgent);
    patch(this.#state, agent && [stateBadge(agent), clipped(capitalized(agent.evidence), "muted")]);
  }

  #draw() {
    if (!this.#shown) return;
    const { log, reply } = this.#shown;
    const { entries, targets } = withTarget(reply);
    const rows = entries.map((entry) => this.#row(log, entry, targets.includes(entry)));
    this.#scroller.setRows(rows.length ? rows : [empty("Nothing has been said yet.")], place.row);
    if (this.#jump === "start") this.#scroller.showStart();
    else if (this.#jump === "target") this.#scroller.show("[aria-current] mark", "[aria-current]");
    else if (this.#around === undefined) this.#scroller.showEnd();
    // The target's whole text is yet to come, and the match may lie far into it.
    if (!this.#scroller.element.querySelector("[aria-current] .loading")) this.#jump = undefined;
  }

  /** @param {string} log @param {Entry} entry @param {boolean} isTarget */
  #row(log, entry, isTarget) {
    const key = keyOfBlock(entry);
    const { text, isCut } = preview(entry);
    const isOpen = isCut && isTarget !== this.#toggled.has(key);
    const words = isTarget ? setting("q") : undefined;
    const onclick = () => {
      if (!this.#toggled.delete(key)) this.#toggled.add(key);
      // Following would carry off what the reader has just opened.
      this.#goTo(entry.line);
      this.#draw();
    };
    const toggle = { type: "button", "aria-expanded": String(isOpen), onclick };
    return h(
      "article",
      { class: `said ${entry.kind}`, "data-key": key, "aria-current": isTarget && "location" },
      h(
        "div",
        { class: "line" },
        entryHead(entry),
        entry.agent_id && clipped(this.#session.nameOf(entry.agent_id), "muted"),
        isCut && h("button", toggle, isOpen ? "Show less" : "Show all"),
        h("small", {}, `line ${entry.line}`),
      ),
      isOpen
        ? logText(this.#fetched, log, entry, words)
        : h("pre", { class: "log-text" }, marked(text, words)),
    );
  }
}

/** @param {Session} session @param {AbortSignal} signal */
export function conversationTab(session, signal) {
  return new Conversation(session, signal).element;
}
