// The address holds all that a view shows, so every view can be bookmarked.

/** @typedef {{ path: string[], query: URLSearchParams }} Route */
/** @typedef {Record<string, string | number | null | undefined>} Settings */

/** @returns {Route} */
export function currentRoute() {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  return {
    path: path.split("/").filter(Boolean).map(decoded),
    query: new URLSearchParams(query.join("?")),
  };
}

/** @param {string} part */
function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/**
 * Always a fragment, whatever a log calls its session.
 * @param {string[]} path
 * @param {Settings} settings
 */
export function link(path, settings = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(settings)) {
    if (value || value === 0) query.set(name, String(value));
  }
  return `#/${path.map(encodeURIComponent).join("/")}${query.size ? `?${query}` : ""}`;
}

/** Goes there, and shows it anew if the browser is there already. @param {string} address */
export function go(address) {
  if (location.hash === address) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}

/**
 * Changes settings of this view, which stays as it is until it reads them.
 * @param {Settings} changes
 */
export function remember(changes) {
  const { path, query } = currentRoute();
  const wanted = link(path, { ...Object.fromEntries(query), ...changes });
  try {
    if (wanted !== location.hash) history.replaceState(history.state, "", wanted);
  } catch {
    // Safari refuses more than a hundred in ten seconds, which a held arrow key reaches.
  }
}

/** @param {string} name */
export const setting = (name) => currentRoute().query.get(name) || undefined;

/** @param {string} name */
export function wholeNumber(name) {
  const text = setting(name) ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}
