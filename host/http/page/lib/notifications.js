// Telling a person who has asked for it that a session needs them.

import { withoutTerminalCodes } from "./dom.js";
import { needOfSession } from "./format.js";
import { link } from "./route.js";

/** @import { LiveSession } from "../replies" */

const CHOICE_KEY = "subwatch-notify";

/** @returns {"on" | "off" | "blocked"} */
export function notificationState() {
  if (!("Notification" in window) || Notification.permission === "denied") return "blocked";
  return Notification.permission === "granted" && localStorage.getItem(CHOICE_KEY) ? "on" : "off";
}

export async function switchNotifications() {
  if (notificationState() === "on") return localStorage.removeItem(CHOICE_KEY);
  if ((await Notification.requestPermission()) === "granted")
    localStorage.setItem(CHOICE_KEY, "on");
}

/** @param {LiveSession} session */
export const linkToNeed = ({ session_id, agent_id }) =>
  link(["session", session_id, "conversation"], { agent: agent_id });

/**
 * The evidence is no part of it, since that may hold an age, which changes while the need lasts.
 * @param {LiveSession} session
 */
const keyOfNeed = ({ session_id, agent_id, state, reason }) =>
  [session_id, agent_id, state, reason].join(" ");

/** @param {LiveSession[]} before @param {LiveSession[]} now those that need a person */
export function notifyOfNew(before, now) {
  if (notificationState() !== "on") return;
  const known = new Set(before.map(keyOfNeed));
  for (const session of now.filter((session) => !known.has(keyOfNeed(session)))) {
    const title = withoutTerminalCodes(`${needOfSession(session)}: ${session.title}`);
    const body = withoutTerminalCodes(session.evidence);
    const notification = new Notification(title, { body, icon: "icon.svg" });
    notification.addEventListener("click", () => {
      location.hash = linkToNeed(session);
      window.focus();
    });
  }
}
