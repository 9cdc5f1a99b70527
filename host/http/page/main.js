// Signs in, then shows the view that the address names.

import { ApiError, auth, whoAmI } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { currentRoute, link } from "./lib/route.js";
import { empty, failure } from "./parts/panel.js";
import { topBar } from "./parts/top-bar.js";
import { searchView } from "./views/search.js";
import { sessionView } from "./views/session.js";
import { sessionsView } from "./views/sessions.js";
import { signInView } from "./views/sign-in.js";

/** @import { Me } from "./replies" */
/** @import { Route } from "./lib/route.js" */

const header = /** @type {HTMLElement} */ (document.querySelector("header"));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let leaving = new AbortController();

/** @param {Route} route @param {Me} me @param {AbortSignal} signal */
function viewOf({ path: [name, id, tab], query }, me, signal) {
  if (!name) return sessionsView(query, me, signal);
  if (name === "search") return searchView(query, signal);
  if (name === "session" && id) return sessionView(id, tab, query, signal);
  return empty("There is no such page. ", h("a", { href: link([]) }, "See the sessions."));
}

/** @param {string} [refusal] why the last token did not do */
async function show(refusal) {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  auth.takeTokenFromLink();
  document.title = "subwatch";
  if (!auth.hasToken()) {
    header.replaceChildren(...topBar());
    main.replaceChildren(signInView(refusal));
    main.querySelector("input")?.focus();
    return;
  }
  try {
    const me = await whoAmI(signal);
    const focusedKey = document.activeElement?.getAttribute("data-keep-focus");
    header.replaceChildren(...topBar(me));
    main.replaceChildren(viewOf(currentRoute(), me, signal));
    const again =
      focusedKey && document.querySelector(`[data-keep-focus="${CSS.escape(focusedKey)}"]`);
    (again instanceof HTMLElement ? again : main).focus({ preventScroll: true });
  } catch (error) {
    if (signal.aborted || !(error instanceof ApiError)) return;
    header.replaceChildren(...topBar());
    main.replaceChildren(failure(error, () => show()));
  }
}

auth.onChange = show;
addEventListener("hashchange", () => show());
show();
