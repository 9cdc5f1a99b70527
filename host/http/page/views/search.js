// Search across all logs.

import { call } from "../lib/api.js";
import { h, patch } from "../lib/dom.js";
import { baseName, when } from "../lib/format.js";
import { link, linkWith } from "../lib/route.js";
import { badge, choice } from "../parts/controls.js";
import { openLine } from "../parts/log-text.js";
import { empty, notes, panel, Slot } from "../parts/panel.js";

/** @import { Match, Metrics, Noted } from "../replies" */

const PAGE = 50;

/** @type {[string, string][]} */
const KINDS = [
  ["", "Anything"],
  ["prompt", "Prompts"],
  ["text", "Messages"],
  ["thinking", "Thinking"],
  ["tool_call", "Tool calls"],
  ["tool_result", "Tool results"],
];

/** The server's regular expressions are not the browser's, so only plain text is marked. */
function marked(/** @type {string} */ snippet, /** @type {URLSearchParams} */ query) {
  if (query.has("regex")) return snippet;
  const literal = (query.get("q") ?? "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pieces = snippet.split(new RegExp(`(${literal})`, query.has("case") ? "" : "i"));
  return pieces.map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece));
}

/**
 * What is known of the sessions that matched, kept from search to search.
 * @type {Map<string, Metrics | undefined>}
 */
const sessions = new Map();

/** @param {string} id @param {Match[]} matches @param {URLSearchParams} query */
function sessionMatches(id, matches, query) {
  const rows = matches.map(({ agent_id, path, kind, line, snippet }) =>
    h(
      "button",
      {
        type: "button",
        class: "entry match",
        title: path,
        onclick: () => openLine(baseName(path), path, line),
      },
      badge(kind === "prompt" ? "user" : kind === "text" ? "answer" : kind, kind.replace("_", " ")),
      h("span", { class: "snippet" }, marked(snippet, query)),
      h("small", {}, agent_id !== "main" && "subagent, ", `line ${line}`),
    ),
  );
  const { session, prompt_metrics } = sessions.get(id) ?? {};
  const head = h(
    "h3",
    { class: "match-head" },
    h(
      "a",
      { href: link(["session", id]), class: "clipped" },
      prompt_metrics?.prompt || `Session ${id}`,
    ),
    session &&
      h("small", {}, session.cwd && `${baseName(session.cwd)} · `, when(session.timestamp)),
  );
  return h("div", {}, head, rows);
}

/** @param {string} id @param {AbortSignal} signal */
async function describeSession(id, signal) {
  if (sessions.has(id)) return;
  // A subagent's log may have outlived its session's. Then the id has to do.
  const metrics = await call("get_session_metrics", { session_id: id, limit: 0 }, signal).catch(
    () => undefined,
  );
  signal.throwIfAborted();
  sessions.set(id, metrics);
}

/** @param {URLSearchParams} query @param {string} name @param {string} label */
function option(query, name, label) {
  const onchange = () => location.assign(linkWith({ [name]: query.has(name) ? null : 1 }));
  const box = h("input", {
    type: "checkbox",
    checked: query.has(name),
    onchange,
    "data-keep-focus": name,
  });
  return h("label", { class: "choice" }, box, label);
}

/** @param {URLSearchParams} query @param {AbortSignal} signal */
export function searchView(query, signal) {
  const [text, kind] = [query.get("q") ?? "", query.get("kind") ?? ""];
  if (!text) return panel("Search", empty("Type what to look for in the box above."));
  document.title = `${text} · subwatch`;
  const asked = {
    query: text,
    regex: query.has("regex"),
    case_sensitive: query.has("case"),
    limit: PAGE,
  };
  const slot = new Slot(signal);
  /** @type {Match[]} */
  let matches = [];
  /** @type {Noted} */
  let latest = {};
  /** @param {number} offset @returns {Promise<boolean>} */
  const readFrom = (offset) =>
    slot.load(async () => {
      const reply = await call(
        "search_logs",
        { ...asked, kinds: kind ? [kind] : null, offset },
        signal,
      );
      matches = [...matches.slice(0, offset), ...reply.matches];
      latest = reply;
      draw();
      slot.ready();
      for (const id of new Set(reply.matches.map(({ session_id }) => session_id))) {
        await describeSession(id, signal);
        draw();
      }
    });
  function draw() {
    const next = latest.next_offset;
    const bySession = [...Map.groupBy(matches, ({ session_id }) => session_id)];
    patch(slot.body, [
      matches.length === 0 && empty(`No log holds “${text}”.`),
      bySession.map(([id, own]) => sessionMatches(id, own, query)),
      next !== undefined &&
        h("button", { type: "button", onclick: () => readFrom(next) }, "Show more matches"),
      notes(latest.notes),
    ]);
  }
  readFrom(0);
  const kinds = choice("In", KINDS, kind, (value) => location.assign(linkWith({ kind: value })));
  kinds.lastElementChild?.setAttribute("data-keep-focus", "kind");
  const controls = [
    kinds,
    option(query, "case", "Match case"),
    option(query, "regex", "Regular expression"),
  ];
  return panel("Search", slot.element, controls);
}
