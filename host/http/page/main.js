// Signs in, then shows the view that the address names.

import { auth } from "./lib/api.js";
import { h, patch } from "./lib/dom.js";
import { live } from "./lib/live.js";
import { enterPlace } from "./lib/place.js";
import { currentRoute, link } from "./lib/route.js";
import { server } from "./lib/server.js";
import { setTitle } from "./lib/title.js";
import { empty } from "./parts/panel.js";
import { fillSearchBox, topBar } from "./parts/top-bar.js";
import { homeView } from "./views/home/home.js";
import { searchView } from "./views/search.js";
import { sessionView } from "./views/session/session.js";
import { signInView } from "./views/sign-in.js";

const header = /** @type {HTMLElement} */ (document.querySelector("header"));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let signingOut = new AbortController();
let leaving = new AbortController();

/** @param {AbortSignal} signal */
function viewOfAddress(signal) {
  const [name, id, tab] = currentRoute().path;
  if (!name) return homeView(signal);
  if (name === "search") return searchView(signal);
  if (name === "session" && id) return sessionView(id, tab, signal);
  return empty("There is no such page. ", h("a", { href: link([]) }, "See the sessions."));
}

function showView() {
  if (!server.me) return;
  leaving.abort();
  leaving = new AbortController();
  setTitle("");
  fillSearchBox();
  enterPlace(main, () => viewOfAddress(leaving.signal));
  // Whoever has just searched may want to search again.
  if (document.activeElement?.id !== "search") main.focus({ preventScroll: true });
}

/** @param {unknown} [refusal] why the last token did not do */
async function start(refusal) {
  const refusalOfLink = await auth.takeTokenFromLink();
  leaving.abort();
  signingOut.abort();
  signingOut = new AbortController();
  const { signal } = signingOut;
  server.forget();
  live.forget();
  setTitle("");
  patch(header, topBar());
  main.replaceChildren();
  if (!auth.hasToken()) {
    main.append(signInView(refusalOfLink ?? refusal));
    main.querySelector("input")?.focus();
    return;
  }
  const me = await server.watch(signal, () => patch(header, topBar()));
  if (me.reads_logs) live.watch(signal);
  showView();
}

auth.onChange = start;
addEventListener("hashchange", () => (auth.isInAddress() ? start() : showView()));
start();
