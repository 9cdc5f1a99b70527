// The bar above every view: home, search, the theme and signing out.

import { auth } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { currentRoute, link } from "../lib/route.js";

/** @import { Me } from "../replies" */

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
  const search = document.getElementById("search");
  if (event.key !== "/" || isTyping || !search) return;
  event.preventDefault();
  search.focus();
});

function searchForm() {
  const { path, query } = currentRoute();
  const settings = path[0] === "search" ? Object.fromEntries(query) : {};
  const label = "Search all logs";
  const box = h("input", {
    id: "search",
    type: "search",
    value: settings.q,
    placeholder: label,
    "aria-label": label,
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    if (box.value) location.hash = link(["search"], { ...settings, q: box.value });
  };
  return h("form", { role: "search", onsubmit }, box, h("kbd", { "aria-hidden": "true" }, "/"));
}

/** @param {Me} [me] */
export function topBar(me) {
  const signOut = {
    type: "button",
    title: `Signed in as ${me?.user}`,
    onclick: () => auth.signOut(),
  };
  return [
    h(
      "a",
      { class: "brand", href: link([]) },
      h("img", { src: "icon.svg", alt: "" }),
      h("span", {}, "subwatch"),
    ),
    me?.reads_logs ? searchForm() : h("span", { class: "spacer" }),
    h(
      "button",
      { type: "button", onclick: switchTheme, title: "Switch between light and dark" },
      "Theme",
    ),
    me ? h("button", signOut, "Sign out") : "",
  ];
}
