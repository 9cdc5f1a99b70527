// The server speaks to programs too. These are the page's words for the same things.

const TITLES = new Map([
  ["offline", "The server does not answer."],
  ["invalid-argument", "That cannot be asked."],
  ["forbidden", "Not allowed."],
  ["outside-roots", "That is outside the folders that subwatch reads."],
  ["not-found", "Not found."],
  ["timeout", "That took too long."],
  ["too-large", "That is too much at once."],
  ["not-a-log", "That file is no log."],
  ["malformed-line", "The log is damaged."],
  ["storage", "The store cannot be read."],
]);

const NAMES = new Map([
  ["`context_window`", "“Size”"],
  ["`phase`", "“Phase”"],
  ["`since`", "“From”"],
  ["`until`", "“To”"],
  ["`project`", "“Project”"],
  ["`client`", "“Client”"],
  ["`kinds`", "“In”"],
  ["`regex`", "“Regular expression”"],
  ["`query`", "the search"],
  ["`session_id`", "a session"],
  ["`get_recent_sessions`", "the list of sessions"],
  ["`get_agent_states`", "the session's overview"],
]);

/** @param {string} kind of an error */
export const titleOf = (kind) => TITLES.get(kind) ?? "Something went wrong in subwatch.";

/**
 * The server marks the name of an argument or a tool with backticks. No other word is ever changed.
 * @param {string} message
 */
export const inPageWords = (message) =>
  message.replace(/`\w+`/g, (marked) => NAMES.get(marked) ?? marked);

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
