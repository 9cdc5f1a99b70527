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

/** This view with other settings. @param {Settings} changes */
export function linkWith(changes) {
  const { path, query } = currentRoute();
  return link(path, { ...Object.fromEntries(query), ...changes });
}

/** Notes in the address what the view already shows. @param {Settings} changes */
export function remember(changes) {
  const [before, after] = [location.hash, linkWith(changes)];
  try {
    if (before !== after) history.replaceState(null, "", after);
  } catch {
    // Safari refuses more than a hundred in ten seconds, which a held arrow key reaches.
  }
}

/** @param {URLSearchParams} query @param {string} name */
export function wholeNumber(query, name) {
  const text = query.get(name) ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}
