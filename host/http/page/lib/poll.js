// Asking again, for as long as someone looks.

/** A slow answer earns a longer rest, so that an open page never keeps the server busy. */
const REST_PER_WORK = 100;
const LONGEST_REST = 60_000;

/**
 * Runs `step` now and then every so often, until `signal` ends it. A hidden tab asks nothing.
 * @param {number} milliseconds @param {AbortSignal} signal @param {() => Promise<unknown>} step
 */
export async function poll(milliseconds, signal, step) {
  let workBefore = 0;
  while (!signal.aborted) {
    const began = performance.now();
    await step();
    const work = performance.now() - began;
    // One slow answer, such as the first, says little about the next.
    const usualWork = Math.min(work, workBefore);
    workBefore = work;
    const rest = Math.max(milliseconds, Math.min(usualWork * REST_PER_WORK, LONGEST_REST));
    await new Promise((resolve) => setTimeout(resolve, rest));
    if (document.hidden) {
      await new Promise((resolve) =>
        document.addEventListener("visibilitychange", resolve, { once: true, signal }),
      );
    }
  }
}

/**
 * Runs `step` now, and again whenever `version` gives something new. If `step` says that it failed,
 * it is repeated.
 * @param {() => unknown} version @param {AbortSignal} signal @param {() => Promise<boolean>} step
 */
export function follow(version, signal, step) {
  /** @type {unknown} */
  let shown = Symbol("nothing yet");
  poll(1500, signal, async () => {
    const latest = version();
    if (latest !== shown && (await step())) shown = latest;
  });
}
