// The bar above every view: home, search, the theme, signing out, and whether the server answers.

import { auth } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { currentRoute, go, link } from "../lib/route.js";
import { server } from "../lib/server.js";

const THEME_KEY = "subwatch-theme";
const root = document.documentElement;
root.dataset.theme = localStorage.getItem(THEME_KEY) ?? "";

/** Going back to the system's theme follows the system again. */
function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = other === system ? "" : other;
  localStorage.setItem(THEME_KEY, root.dataset.theme);
}

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey;
  const search = searchBox();
  if (event.key !== "/" || isTyping || !search) return;
  event.preventDefault();
  search.focus();
});

/** The settings of the search that is shown, if one is. */
function shownSearch() {
  const { path, query } = currentRoute();
  return path[0] === "search" ? Object.fromEntries(query) : {};
}

const searchBox = () => /** @type {HTMLInputElement | null} */ (document.querySelector("#search"));

export function fillSearchBox() {
  const box = searchBox();
  if (box) box.value = shownSearch().q ?? "";
}

function searchForm() {
  const label = "Search all logs and sessions";
  const naming = { placeholder: label, "aria-label": label };
  const box = h("input", { id: "search", type: "search", value: searchBox()?.value, ...naming });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const words = searchBox()?.value;
    if (words) go(link(["search"], { ...shownSearch(), q: words, rows: null }));
  };
  return h("form", { role: "search", onsubmit }, box, h("kbd", { "aria-hidden": "true" }, "/"));
}

/** @param {Date} since */
function silenceWarning(since) {
  return h(
    "p",
    { class: "silence", role: "alert" },
    h("strong", {}, `The server has not answered since ${since.toLocaleTimeString()}.`),
    " What you see may be out of date. Check that ",
    h("code", {}, "subwatch serve"),
    " is running.",
  );
}

export function topBar() {
  const { me, silentSince } = server;
  const signOut = { title: `Signed in as ${me?.user}`, onclick: () => auth.signOut() };
  const theme = { title: "Switch between light and dark", onclick: switchTheme };
  return [
    h(
      "a",
      { class: "brand", href: link([]), "aria-label": "subwatch" },
      h("img", { src: "icon.svg", alt: "" }),
      h("span", {}, "subwatch"),
    ),
    me?.reads_logs ? searchForm() : h("span", { class: "spacer" }),
    h("button", { type: "button", ...theme }, "Theme"),
    me && h("button", { type: "button", ...signOut }, "Sign out"),
    silentSince && silenceWarning(silentSince),
  ];
}
