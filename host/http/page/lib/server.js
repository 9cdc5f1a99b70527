// Whether the server answers. One that hangs fails no request, so it has to be asked.

import { whoAmI } from "./api.js";
import { follow } from "./poll.js";

/** @import { Me } from "../replies" */

const PATIENCE = 3000;
const PULSE = { version: () => performance.now(), shortestRest: 1500, restPerWork: 0 };

export const server = {
  /** @type {Me | undefined} */
  me: undefined,
  /** Set while it does not answer. @type {Date | undefined} */
  silentSince: undefined,

  forget() {
    this.me = this.silentSince = undefined;
  },

  /**
   * Asks until `signal` ends it, and returns the first answer.
   * @param {AbortSignal} signal @param {() => void} onNews
   * @returns {Promise<Me>}
   */
  watch(signal, onNews) {
    return new Promise((resolve) =>
      follow(PULSE, signal, async () => {
        const asked = new Date();
        const me = await whoAmI(AbortSignal.timeout(PATIENCE)).catch(() => undefined);
        if (signal.aborted) return true;
        this.me = me ?? this.me;
        this.silentSince = me ? undefined : (this.silentSince ?? asked);
        onNews();
        if (me) resolve(me);
        return true;
      }),
    );
  },
};
