// Calling the server, and keeping the token.

/** @import { Lists, Me, Replies } from "../replies" */

// Storage belongs to one origin, port included. A cookie would go to every server on this host.
const TOKEN_KEY = "subwatch-token";

/** As a `limit`: as many rows as one reply can hold. */
export const ALL = 2 ** 32 - 1;

export class ApiError extends Error {
  /** @param {string} kind @param {string} message @param {number} [status] */
  constructor(kind, message, status) {
    super(message);
    this.kind = kind;
    this.status = status;
  }
}

// A restart makes a new token. Opening its link in one tab signs the others in too.
addEventListener("storage", ({ key }) => key === TOKEN_KEY && auth.onChange());

export const auth = {
  /** @type {(refusal?: unknown) => void} */
  onChange: () => {},

  hasToken: () => localStorage.getItem(TOKEN_KEY) !== null,

  isInAddress: () => location.hash.startsWith("#token="),

  /** The token leaves the address at once, so that no bookmark holds it. Returns any refusal. */
  async takeTokenFromLink() {
    if (!this.isInAddress()) return undefined;
    const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";
    history.replaceState(null, "", "#/");
    return keepIfAccepted(token);
  },

  /** @param {string} token */
  async signIn(token) {
    this.onChange(await keepIfAccepted(token));
  },

  /** @param {unknown} [refusal] */
  signOut(refusal) {
    localStorage.removeItem(TOKEN_KEY);
    this.onChange(refusal);
  },
};

/**
 * All tabs share the token, so an old link must not replace a good one. Returns any refusal.
 * @param {string} token
 * @returns {Promise<unknown>}
 */
async function keepIfAccepted(token) {
  try {
    await requestAs(token, "api/me", {});
    localStorage.setItem(TOKEN_KEY, token);
    return undefined;
  } catch (refusal) {
    return refusal;
  }
}

/** @param {string} token @param {string} path @param {RequestInit} options */
async function requestAs(token, path, options) {
  // A character that no header can carry would fail like a lost connection. This way it is a wrong
  // token.
  const headers = {
    Authorization: `Bearer ${token.replace(/[^ -~]/g, "?")}`,
    "Content-Type": "application/json",
  };
  let response, body;
  try {
    response = await fetch(path, { ...options, headers });
    body = await response.json();
  } catch {
    options.signal?.throwIfAborted();
    throw new ApiError("offline", "check that `subwatch serve` is running.");
  }
  if (!response.ok) throw new ApiError(body.kind, body.error, response.status);
  return body;
}

/** @param {string} path @param {RequestInit} options */
async function request(path, options) {
  const token = localStorage.getItem(TOKEN_KEY) ?? "";
  try {
    return await requestAs(token, path, options);
  } catch (error) {
    const isRefused = error instanceof ApiError && error.status === 401;
    // Another tab may have signed in anew meanwhile.
    if (isRefused && localStorage.getItem(TOKEN_KEY) === token) auth.signOut(error);
    throw error;
  }
}

/** @param {AbortSignal} signal @returns {Promise<Me>} */
export const whoAmI = (signal) => request("api/me", { signal });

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

/**
 * For an answer that the page can do without.
 * @template Reply
 * @param {Promise<Reply>} answer
 */
export function unlessRefused(answer) {
  return answer.catch((error) => (error instanceof ApiError ? undefined : Promise.reject(error)));
}
