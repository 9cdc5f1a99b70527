// The project, the client and the period to which cost and history are narrowed. The address holds
// them as the tools and the command line take them.

import { h } from "../../lib/dom.js";
import { baseName, CLIENTS } from "../../lib/format.js";
import { remember, setting } from "../../lib/route.js";
import { chosenValue, settingChoice } from "../../parts/controls.js";

/** @type {[string, string][]} */
const PERIODS = [
  ["24h", "24 hours"],
  ["7d", "7 days"],
  ["30d", "30 days"],
  ["90d", "90 days"],
  ["", "All"],
];

/** As arguments of a tool. */
export const narrowing = () => ({
  since: setting("since"),
  until: setting("until"),
  project: setting("project"),
  client: setting("client"),
});

export const isNarrowed = () => Object.values(narrowing()).some(Boolean);

/** @param {string | undefined} text */
export const asDate = (text) => (/^\d{4}-\d\d-\d\d$/.test(text ?? "") ? text : undefined);

export function periodInWords() {
  const { since, until } = narrowing();
  const age = new Map(PERIODS).get(since ?? "none");
  if (age && !until) return `The last ${age}`;
  if (since) return until ? `From ${since} to ${until}` : `Since ${since}`;
  return until ? `Until ${until}` : "All time";
}

/** The command that gives the same cost. A folder's name is a log's text, so it is quoted. */
export function costCommand() {
  const quoted = (/** @type {string} */ value) =>
    /^[\w/.:][\w/.:-]*$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;
  const flags = Object.entries(narrowing()).flatMap(([name, value]) =>
    value ? [`--${name}`, quoted(value)] : [],
  );
  return ["subwatch cost", ...flags].join(" ");
}

/** @param {() => void} onChange */
function periodButtons(onChange) {
  const { since = "", until } = narrowing();
  const buttons = PERIODS.map(([age, text]) => {
    const onclick = () => {
      remember({ since: age, until: null });
      onChange();
    };
    const isInForce = age === since && !until;
    return h("button", { type: "button", "aria-pressed": String(isInForce), onclick }, text);
  });
  return h("div", { class: "segments", role: "group", "aria-label": "Period" }, buttons);
}

/** @param {string} label @param {string} name @param {() => void} onChange */
function dateBox(label, name, onChange) {
  const onchange = (/** @type {Event} */ event) => {
    remember({ [name]: chosenValue(event) });
    onChange();
  };
  const box = h("input", { type: "date", value: asDate(setting(name)), onchange });
  return h("label", { class: "choice" }, h("span", {}, label), box);
}

/** @param {Set<string>} projects @param {() => void} onChange */
export function narrowingControls(projects, onChange) {
  const namesakes = Map.groupBy(projects, baseName);
  /** @type {[string, string][]} */
  const options = [...projects].map((folder) => {
    const isAlone = namesakes.get(baseName(folder))?.length === 1;
    return [folder, isAlone ? baseName(folder) : folder];
  });
  options.sort(([, a], [, b]) => a.localeCompare(b));
  return [
    periodButtons(onChange),
    dateBox("From", "since", onChange),
    dateBox("To", "until", onChange),
    settingChoice("Project", "project", [["", "All"], ...options], onChange),
    settingChoice("Client", "client", [["", "All"], ...CLIENTS], onChange),
  ];
}
