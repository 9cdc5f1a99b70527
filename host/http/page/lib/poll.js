// Asking again, for as long as someone looks. A slow answer earns a longer rest, so that an open
// page never keeps the server busy.

/**
 * @typedef {object} Source What tells that an answer may be out of date.
 * @property {() => unknown} version differs after a change
 * @property {number} shortestRest in milliseconds
 * @property {number} restPerWork how many times as long as an answer takes
 */

const LONGEST_REST = 60_000;
const LOOK_AT_VERSION_EVERY = 200;

/** No version shows every change, so an answer is renewed now and then without one. */
const IDLE = { shortestRest: 5000, restPerWork: 1000, longestRest: 600_000 };

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * Runs `step` now and after each change, until `signal` ends it. A hidden tab asks nothing.
 * @param {Source} source @param {AbortSignal} signal
 * @param {() => Promise<boolean>} step tells whether it succeeded, and is repeated if not
 */
export async function follow({ version, shortestRest, restPerWork }, signal, step) {
  let workBefore = 0;
  while (!signal.aborted) {
    const [shown, began] = [version(), performance.now()];
    const hasSucceeded = await step();
    const workNow = performance.now() - began;
    // One slow answer, such as the first, says little about the next.
    const work = Math.min(workNow, workBefore);
    workBefore = workNow;
    await sleep(clamp(work * restPerWork, shortestRest, LONGEST_REST));
    const renewAt = began + clamp(work * IDLE.restPerWork, IDLE.shortestRest, IDLE.longestRest);
    const isDue = () => !hasSucceeded || version() !== shown || performance.now() > renewAt;
    while (!signal.aborted && (document.hidden || !isDue())) await sleep(LOOK_AT_VERSION_EVERY);
  }
}

/**
 * For what changes without a sign.
 * @param {number} milliseconds @returns {Source}
 */
export const every = (milliseconds) => ({
  version: () => performance.now(),
  shortestRest: milliseconds,
  restPerWork: 50,
});
