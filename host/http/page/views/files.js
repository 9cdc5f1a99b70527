// The files that a session changed.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, within } from "../lib/format.js";
import { follow } from "../lib/poll.js";
import { badge } from "../parts/controls.js";
import { empty, growingList, panel } from "../parts/panel.js";

/** @import { Replies } from "../replies" */
/** @import { Session } from "./session.js" */

const PAGE = 20;

/** @param {Session} session @param {Replies["get_changed_files"]["files"][number]} file */
function row(session, { path, agents, edits, certain }) {
  const names = agents.map((agent) => session.nameOf(agent)).join(", ");
  return h(
    "li",
    { class: "line", title: `${path}\nChanged by: ${names}` },
    h("span", { class: "code path" }, within(path, session.folder)),
    agents.length > 1 && badge("stalled", counted(agents.length, "agent")),
    h("small", {}, certain ? counted(edits, "edit") : "perhaps, by a command"),
  );
}

/** @param {Session} session @param {AbortSignal} signal */
export function filesPanel(session, signal) {
  const list = growingList(PAGE, signal, async (limit) => {
    const { files, next_offset } = await call(
      "get_changed_files",
      { session_id: session.id, limit },
      signal,
    );
    const rows = files.map((file) => row(session, file));
    const content = rows.length ? h("ul", { class: "files" }, rows) : empty("No file was changed.");
    return { content, hasMore: next_offset !== undefined };
  });
  follow(session.version, signal, list.refresh);
  return panel("Changed files", list.element);
}
