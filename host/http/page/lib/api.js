// Calling the server, and keeping the token.

/** @import { Lists, Me, Replies } from "../replies" */

// Storage belongs to one origin, port included. A cookie would go to every server on this host.
const TOKEN_KEY = "subwatch-token";

/** As a `limit`: as many rows as one reply can hold. */
export const ALL = 2 ** 32 - 1;

export class ApiError extends Error {
  /** @param {string} kind @param {string} message */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

// A restart makes a new token. Opening its link in one tab signs the others in too.
addEventListener("storage", ({ key }) => key === TOKEN_KEY && auth.onChange());

export const auth = {
  /** @type {(refusal?: string) => void} */
  onChange: () => {},

  hasToken: () => localStorage.getItem(TOKEN_KEY) !== null,

  /** The token leaves the address at once, so that no bookmark holds it. */
  takeTokenFromLink() {
    const token = new URLSearchParams(location.hash.slice(1)).get("token");
    if (!token || !location.hash.startsWith("#token=")) return;
    localStorage.setItem(TOKEN_KEY, token);
    history.replaceState(null, "", "#/");
  },

  /** @param {string} token */
  signIn(token) {
    localStorage.setItem(TOKEN_KEY, token);
    this.onChange();
  },

  /** @param {string} [refusal] */
  signOut(refusal) {
    localStorage.removeItem(TOKEN_KEY);
    signedIn = undefined;
    this.onChange(refusal);
  },
};

/** @param {string} path @param {RequestInit} options */
async function request(path, options) {
  const token = localStorage.getItem(TOKEN_KEY);
  // A character that no header can carry would fail like a lost connection. This way it is a wrong
  // token.
  const headers = {
    Authorization: `Bearer ${token?.replace(/[^ -~]/g, "?")}`,
    "Content-Type": "application/json",
  };
  let response, body;
  try {
    response = await fetch(path, { ...options, headers });
    body = await response.json();
  } catch {
    options.signal?.throwIfAborted();
    throw new ApiError(
      "offline",
      "the server does not answer. Check that `subwatch serve` is running.",
    );
  }
  if (response.ok) return body;
  // Another tab may have signed in anew meanwhile.
  if (response.status === 401 && (localStorage.getItem(TOKEN_KEY) ?? token) === token)
    auth.signOut(body.error);
  throw new ApiError(body.kind, body.error);
}

/** @type {{ token: string | null, me: Me } | undefined} */
let signedIn;

/**
 * Asks once for each token, so that moving between views does not wait for it.
 * @param {AbortSignal} signal
 */
export async function whoAmI(signal) {
  const token = localStorage.getItem(TOKEN_KEY);
  if (!signedIn || signedIn.token !== token)
    signedIn = { token, me: await request("api/me", { signal }) };
  return signedIn.me;
}

/**
 * @template {keyof Replies} Tool
 * @param {Tool} tool @param {object} args @param {AbortSignal} signal
 * @returns {Promise<Replies[Tool]>}
 */
export function call(tool, args, signal) {
  return request(`api/tools/${tool}`, { method: "POST", body: JSON.stringify(args), signal });
}

/**
 * One reply with the rows of every page.
 * @template {keyof Lists} Tool
 * @param {Tool} tool @param {object} args @param {AbortSignal} signal
 * @returns {Promise<Replies[Tool]>}
 */
export async function callForAll(tool, args, signal) {
  let page = await call(tool, { ...args, limit: ALL }, signal);
  /** @type {unknown[][]} */
  const pages = [page.result];
  while (page.next_offset) {
    page = await call(tool, { ...args, limit: ALL, offset: page.next_offset }, signal);
    pages.push(page.result);
  }
  return { ...page, result: pages.flat() };
}
