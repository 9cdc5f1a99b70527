// Asking for a token.

import { auth } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { failure, panel } from "../parts/panel.js";

/** @param {unknown} [refusal] why the last token did not do */
export function signInView(refusal) {
  const token = h("input", {
    type: "password",
    required: true,
    placeholder: "Token",
    "aria-label": "Token",
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    auth.signIn(token.value.trim());
  };
  const body = [
    refusal !== undefined && failure(refusal),
    h(
      "p",
      {},
      "Open the link that ",
      h("code", {}, "subwatch serve"),
      " printed, or paste a token here. If the server was started with ",
      h("code", {}, "MCP_AUTH_TOKEN"),
      ", that is the token.",
    ),
    h("form", { onsubmit }, token, h("button", { type: "submit" }, "Sign in")),
  ];
  return h("div", { class: "sign-in" }, panel("Sign in", body));
}
