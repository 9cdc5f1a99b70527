// Sessions, a row each.

import { h } from "../lib/dom.js";
import { baseName, clientName, cost, moment, tokenTotal, when } from "../lib/format.js";
import { link } from "../lib/route.js";
import { clipped, table } from "./controls.js";

/** @import { Content } from "../lib/dom.js" */
/** @import { Summary } from "../replies" */

/** @param {Summary} session */
function name({ session_id, title, prompt, cwd, source }) {
  const href = link(["session", session_id]);
  const project = cwd ? baseName(cwd) : "no project";
  return [
    h("a", { href, class: "clipped", title: prompt }, title || prompt || `Session ${session_id}`),
    h("small", { class: "clipped", title: cwd }, `${project} · ${clientName(source)}`),
  ];
}

/** @param {Summary[]} sessions @param {(session: Summary) => Content} [stateOf] */
export function sessionTable(sessions, stateOf) {
  /** @type {[string, string, (session: Summary) => Content][]} */
  const state = stateOf ? [["State", "state", stateOf]] : [];
  return table(sessions, ({ session_id }) => session_id, [
    ["Session", "grow", name],
    ...state,
    ["Model", "wide-only model muted", ({ model }) => clipped(model)],
    ["Tokens", "wide-only number", tokenTotal],
    ["Cost", "number", cost],
    [
      "Last active",
      "wide-only number muted",
      ({ timestamp }) => h("time", { title: moment(timestamp) }, when(timestamp)),
    ],
  ]);
}
