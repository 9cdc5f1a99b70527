// What one agent was asked, what it claims, what is left, and which checks back the claim.

import { call } from "../../lib/api.js";
import { h, patch } from "../../lib/dom.js";
import { counted, within } from "../../lib/format.js";
import { remember } from "../../lib/route.js";
import { badge, clipped, facts } from "../../parts/controls.js";
import { notes, panel, Slot } from "../../parts/panel.js";
import { agentChoice } from "./agent-menus.js";

/** @import { Brief } from "../../replies" */
/** @import { Session } from "./model.js" */

/** @param {Brief["todo"]} todo */
function todoList(todo) {
  if (!todo) return undefined;
  const items = todo.open.map((item) => h("li", {}, item));
  return [h("small", {}, `${todo.done} done`), h("ul", { class: "todo" }, items)];
}

/** @param {Session} session @param {string} agent @param {Brief["checks"][number]} check */
function checkRow(session, agent, { command, line, outcome, output, edits_since }) {
  const href = session.linkTo("conversation", { agent, at: line });
  return h(
    "a",
    { class: "entry problem", href, "data-key": command },
    h(
      "span",
      { class: "line" },
      badge(outcome),
      clipped(within(command, session.folder), "code"),
      edits_since > 0 && badge("stalled", `${counted(edits_since, "edit")} since`),
    ),
    output && h("span", { class: "excerpt lines" }, output),
  );
}

/** @param {Session} session @param {string} agent @param {Brief} brief */
function content(session, agent, brief) {
  const checks = brief.checks.map((check) => checkRow(session, agent, check));
  const noChecks = h("span", { class: "muted" }, "No test, build or lint command was seen.");
  return [
    facts([
      ["Task", brief.task],
      ["Last prompt", brief.last_prompt],
      ["Claim", brief.last_text],
      ["To do", todoList(brief.todo)],
      ["Checks", checks.length ? checks : noChecks],
      ["Resume", brief.resume && h("code", {}, brief.resume)],
    ]),
    notes(brief.notes),
  ];
}

/** @param {Session} session @param {AbortSignal} leaving */
export function briefPanel(session, leaving) {
  const controls = h("div", { class: "controls" });
  const onChoose = (/** @type {string} */ agent) => {
    remember({ agent });
    slot.reload();
  };
  /** @type {Slot} */
  const slot = new Slot(leaving, session.source, async (signal) => {
    const { chosenAgent, topId } = session;
    patch(controls, agentChoice(session, onChoose));
    const session_id = chosenAgent === topId ? session.id : chosenAgent;
    const brief = await call("get_agent_brief", { session_id }, signal);
    patch(slot.body, content(session, chosenAgent, brief));
  });
  slot.body.classList.add("brief");
  return panel("Brief", slot.element, controls);
}
