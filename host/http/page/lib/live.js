// The live sessions, which every view needs for its title.
//
// A browser has six connections for all tabs of a server. So one tab holds the waiting call, tells
// the others, and alone sends notifications. A hidden tab's timers are slowed, but no reply is.

import { ALL, ApiError, call } from "./api.js";
import { notifyOfNew } from "./notifications.js";
import { sleep } from "./poll.js";
import { countInTitle } from "./title.js";

/** @import { LiveSession, Replies } from "../replies" */
/** @import { Source } from "./poll.js" */

/**
 * @typedef {object} News
 * @property {Replies["get_live_sessions"]} [reply]
 * @property {{ kind: string, message: string }} [error]
 */

const NAME = "subwatch-live";

/** A change of state ends a wait at once. Other figures are this fresh. */
const WAIT_SECONDS = 3;
const REST_AFTER_FAILURE = 2000;
const LONGEST_HEAD_START = 2000;

const otherTabs = new BroadcastChannel(NAME);

class Live extends EventTarget {
  /** @type {Replies["get_live_sessions"] | undefined} */
  reply;
  /** Why the last call failed, if it did. @type {ApiError | undefined} */
  error;

  /**
   * For reports on all logs, which are slow in a large home. A named user has no live sessions to
   * tell of a change, so their reports are always due.
   * @type {Source}
   */
  source = {
    version: () => this.reply?.cursor ?? performance.now(),
    shortestRest: 3000,
    restPerWork: 100,
  };

  #firstAnswer = Promise.resolve();

  /** Reports on all logs take every core, so they let the first answer go ahead. */
  giveWay() {
    return Promise.race([this.#firstAnswer, sleep(LONGEST_HEAD_START)]);
  }

  /** @returns {LiveSession[]} */
  get needy() {
    return this.reply?.sessions.filter((session) => session.attention) ?? [];
  }

  forget() {
    this.reply = undefined;
    this.#take({});
  }

  /** @param {AbortSignal} signal */
  async watch(signal) {
    otherTabs.addEventListener("message", ({ data }) => this.#take(data), { signal });
    const asking = ask(0, signal);
    this.#firstAnswer = asking.then(() => {});
    const first = await asking;
    if (signal.aborted) return;
    this.#take(first);
    // A page from another machine has no locks without TLS, and then each tab asks for itself.
    if (!navigator.locks) return this.#lead(signal);
    await navigator.locks.request(NAME, () => this.#lead(signal));
  }

  /** @param {AbortSignal} signal */
  async #lead(signal) {
    while (!signal.aborted) {
      const news = await ask(WAIT_SECONDS, signal);
      if (signal.aborted) return;
      const before = this.reply && this.needy;
      this.#take(news);
      otherTabs.postMessage(news);
      if (before) notifyOfNew(before, this.needy);
      if (news.error) await sleep(REST_AFTER_FAILURE);
    }
  }

  /** @param {News} news */
  #take({ reply, error }) {
    this.reply = reply ?? this.reply;
    this.error = error && new ApiError(error.kind, error.message);
    countInTitle(this.needy.length);
    this.dispatchEvent(new Event("change"));
  }
}

/** @param {number} wait_seconds @param {AbortSignal} signal @returns {Promise<News>} */
async function ask(wait_seconds, signal) {
  try {
    return { reply: await call("get_live_sessions", { wait_seconds, limit: ALL }, signal) };
  } catch (error) {
    return error instanceof ApiError ? { error: { kind: error.kind, message: error.message } } : {};
  }
}

export const live = new Live();
