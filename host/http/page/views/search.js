// Search: the sessions that the words name, and the places in all logs that hold them.

import { call, unlessRefused } from "../lib/api.js";
import { h, patch } from "../lib/dom.js";
import { baseName, when } from "../lib/format.js";
import { link, remember, setting } from "../lib/route.js";
import { setTitle } from "../lib/title.js";
import { marked, rowLimit, settingChoice } from "../parts/controls.js";
import { kindBadge } from "../parts/entry.js";
import { keyOfBlock } from "../parts/log-text.js";
import { empty, notes, panel, Slot } from "../parts/panel.js";
import { sessionTable } from "../parts/session-table.js";

/** @import { Match, Metrics, Replies } from "../replies" */

const MATCHES = rowLimit("rows", 50);
const SESSIONS = rowLimit("sessions", 5);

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
const wordsToMark = () => (setting("regex") ? undefined : setting("q"));

/** @param {string} session its id, or a log's path @param {Match} match */
function matchRow(session, match) {
  const { agent_id, path, kind, line, snippet } = match;
  const target = { agent: agent_id, log: path, at: keyOfBlock(match), q: wordsToMark() };
  const href = link(["session", session, "conversation"], target);
  return h(
    "a",
    { class: "entry match", href, title: path, "data-key": `${path} ${line}` },
    kindBadge(kind),
    h("span", { class: "snippet" }, marked(snippet, wordsToMark(), Boolean(setting("case")))),
    h("small", {}, agent_id !== "main" && "subagent, ", `line ${line}`),
  );
}

/**
 * @param {string} id @param {Match[]} matches
 * @param {Map<string, Metrics | undefined>} described
 */
function sessionMatches(id, matches, described) {
  const { session, prompt_metrics } = described.get(id) ?? {};
  // A subagent's log may have outlived its session's. Then it opens by itself.
  const nameOf = (/** @type {Match | undefined} */ match) =>
    described.has(id) && !session && match ? match.path : id;
  const head = h(
    "h3",
    { class: "match-head" },
    h(
      "a",
      { href: link(["session", nameOf(matches[0])]), class: "clipped" },
      prompt_metrics?.prompt || `Session ${id}`,
    ),
    session &&
      h("small", {}, session.cwd && `${baseName(session.cwd)} · `, when(session.timestamp)),
  );
  const rows = matches.map((match) => matchRow(nameOf(match), match));
  return h("div", { "data-key": id }, head, rows);
}

/** @param {string} name @param {string} label @param {() => void} onChange */
function option(name, label, onChange) {
  const onchange = () => {
    remember({ [name]: setting(name) ? null : 1 });
    onChange();
  };
  const box = h("input", { type: "checkbox", checked: Boolean(setting(name)), onchange });
  return h("label", { class: "choice" }, box, label);
}

/** @param {string} text @param {AbortSignal} leaving */
function matchesPanel(text, leaving) {
  /** @type {Map<string, Metrics | undefined>} */
  const described = new Map();
  /** @param {Replies["search_logs"]} reply */
  const draw = ({ matches, next_offset, notes: caveats }) => {
    const bySession = [...Map.groupBy(matches, ({ session_id }) => session_id)];
    patch(slot.body, [
      matches.length === 0 && empty(`No match for “${text}”.`),
      bySession.map(([id, own]) => sessionMatches(id, own, described)),
      next_offset !== undefined && MATCHES.button("Show more matches", slot.refresh),
      notes(caveats),
    ]);
  };
  /** @type {Slot} */
  const slot = new Slot(leaving, undefined, async (signal) => {
    // A log that is written moves to the front, so pages would overlap. More is one longer page.
    const asked = {
      query: text,
      regex: Boolean(setting("regex")),
      case_sensitive: Boolean(setting("case")),
      kinds: setting("kind")?.split(","),
      limit: MATCHES.limit(),
    };
    const reply = await call("search_logs", asked, signal);
    draw(reply);
    slot.ready();
    for (const { session_id } of reply.matches) {
      if (described.has(session_id)) continue;
      const describing = call("get_session_metrics", { session_id, limit: 0 }, signal);
      described.set(session_id, await unlessRefused(describing));
      draw(reply);
    }
  });
  const controls = [
    settingChoice("In", "kind", KINDS, slot.reload),
    option("case", "Match case", slot.reload),
    option("regex", "Regular expression", slot.reload),
  ];
  return panel("In the logs", slot.element, controls);
}

/**
 * The sessions of the project with this name, and those with these words in their title, their
 * first prompt or their id. A subagent's id stands for its session's.
 * @param {string} text @param {AbortSignal} signal
 */
async function sessionsNamed(text, signal) {
  const limit = SESSIONS.limit();
  const mayBeId = /^(?=.*\d)[\w-]{8,}$/.test(text);
  const named = { session_id: text, limit: 0 };
  const byId = mayBeId
    ? await unlessRefused(call("get_session_metrics", named, signal))
    : undefined;
  const query = byId?.session.session_id ?? text;
  // Few texts can be the name of a folder, and the server refuses the others.
  const inProject = await unlessRefused(
    call("get_recent_sessions", { project: text, limit }, signal),
  );
  const byWords = await call("get_recent_sessions", { query, limit }, signal);
  const found = [...(inProject?.result ?? []), ...byWords.result];
  const sessions = [...new Map(found.map((session) => [session.session_id, session])).values()];
  sessions.sort((a, b) => b.timestamp - a.timestamp);
  const hasMore = sessions.length > limit || Boolean(inProject?.next_offset ?? byWords.next_offset);
  return { sessions: sessions.slice(0, limit), hasMore };
}

/** @param {string} text @param {AbortSignal} leaving */
function sessionsPanel(text, leaving) {
  /** @type {Slot} */
  const slot = new Slot(leaving, undefined, async (signal) => {
    const { sessions, hasMore } = await sessionsNamed(text.trim(), signal);
    patch(slot.body, [
      sessions.length
        ? sessionTable(sessions)
        : empty("No session's title, id or project has this."),
      hasMore && SESSIONS.button("Show more sessions", slot.refresh),
    ]);
  });
  return panel("Sessions", slot.element);
}

/** @param {AbortSignal} signal */
export function searchView(signal) {
  const text = setting("q");
  if (!text) return panel("Search", empty("Type what to look for in the box above."));
  setTitle(text);
  return h("div", { class: "stack" }, sessionsPanel(text, signal), matchesPanel(text, signal));
}
