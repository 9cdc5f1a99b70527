// The files that a session changed, and the edits of the chosen one.

import { ALL, call } from "../../lib/api.js";
import { h, patch } from "../../lib/dom.js";
import { counted, within } from "../../lib/format.js";
import { remember, setting } from "../../lib/route.js";
import { badge, rowLimit } from "../../parts/controls.js";
import { Fetched } from "../../parts/fetched.js";
import { empty, notes, panel, Slot } from "../../parts/panel.js";

/** @import { ChangedFile } from "../../replies" */
/** @import { Session } from "./model.js" */

const ROWS = rowLimit("files", 20);

/** @param {string} diff */
function diffLines(diff) {
  const tones = new Map([
    ["+", "ok"],
    ["-", "error"],
  ]);
  const lines = diff.split("\n").map((line) => {
    return h("span", { "data-tone": tones.get(line.charAt(0)) }, line || " ");
  });
  return h("pre", { class: "log-text diff" }, lines);
}

/** @param {Session} session @param {NonNullable<ChangedFile["changes"]>[number]} change */
function edit(session, { agent_id, line, diff, command, truncated }) {
  const href = session.linkTo("conversation", { agent: agent_id, at: line });
  const isUnseen = !diff && !command;
  return h(
    "li",
    { "data-key": `${agent_id} ${line}` },
    h("a", { href }, `${session.nameOf(agent_id)}, line ${line}`),
    truncated && h("small", {}, " Cut short. The conversation has all of it."),
    isUnseen && h("small", {}, " The log does not show what changed."),
    command && h("pre", { class: "log-text" }, command),
    diff && diffLines(diff),
  );
}

/** @param {Session} session @param {ChangedFile} file @param {Fetched} fetched */
function edits(session, { path, edits: count }, fetched) {
  const asked = { session_id: session.id, path, limit: ALL };
  return fetched.show(
    { key: path, version: count },
    (signal) => call("get_changed_files", asked, signal),
    (reply) => {
      const changes = reply.files.find((file) => file.path === path)?.changes ?? [];
      const items = changes.map((change) => edit(session, change));
      return [h("ol", { class: "edits" }, items), notes(reply.notes)];
    },
  );
}

/**
 * @param {Session} session @param {ChangedFile} file @param {Fetched} fetched
 * @param {() => void} redraw
 */
function row(session, file, fetched, redraw) {
  const { path, agents, certain } = file;
  const isOpen = setting("file") === path;
  const onclick = () => {
    remember({ file: isOpen ? null : path });
    redraw();
  };
  const title = `${path}\nChanged by: ${agents.map((agent) => session.nameOf(agent)).join(", ")}`;
  const button = h(
    "button",
    { type: "button", class: "entry", "aria-expanded": String(isOpen), title, onclick },
    h("span", { class: "code path" }, within(path, session.folder)),
    agents.length > 1 && badge("stalled", counted(agents.length, "agent")),
    h("small", {}, certain ? counted(file.edits, "edit") : "perhaps, by a command"),
  );
  return h("li", { "data-key": path }, button, isOpen && edits(session, file, fetched));
}

/** @param {Session} session @param {AbortSignal} leaving */
export function filesPanel(session, leaving) {
  /** @type {ChangedFile[]} */
  let files = [];
  const fetched = new Fetched(leaving, draw);
  /** @type {Slot} */
  const slot = new Slot(leaving, session.source, async (signal) => {
    ({ files } = await call("get_changed_files", { session_id: session.id, limit: ALL }, signal));
    draw();
  });
  function draw() {
    const limit = ROWS.limit();
    const shown = files.filter(({ path }, index) => index < limit || path === setting("file"));
    const rows = shown.map((file) => row(session, file, fetched, draw));
    patch(slot.body, [
      rows.length ? h("ul", { class: "files" }, rows) : empty("No file was changed."),
      files.length > shown.length && ROWS.button("Show more", draw),
    ]);
  }
  return panel("Changed files", slot.element);
}
