// Building and updating elements. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Content[]} Content */

/** Handlers are properties, so that `patch` can carry them over. */
const HANDLERS = [
  "onclick",
  "onchange",
  "oninput",
  "onsubmit",
  "onkeydown",
  "onpointermove",
  "onpointerleave",
];

/** Colours, moves of the cursor, and a window's title or a link, as a terminal is told them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is sought.
const TERMINAL_CODES = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|\(B)/g;

/** @param {string} text */
export const withoutTerminalCodes = (text) => text.replace(TERMINAL_CODES, "");

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element @param {Record<string, unknown>} attributes @param {Content[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (HANDLERS.includes(name)) Reflect.set(element, name, value);
    // The content security policy refuses style attributes, but not the style object.
    else if (name === "style") element.style.cssText = String(value);
    else element.setAttribute(name, value === true ? "" : withoutTerminalCodes(String(value)));
  }
  for (const child of children) {
    if (Array.isArray(child)) fill(element, {}, child);
    else if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(withoutTerminalCodes(String(child)));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, unknown>} attributes @param {Content[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, unknown>} attributes
 * @param {Content[]} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Makes `parent` hold `content`, changing only what differs, so that focus and selected text
 * outlast a refresh.
 * @param {Element} parent @param {Content} content
 */
export function patch(parent, content) {
  const focused = document.activeElement;
  patchChildren(parent, h("div", {}, content));
  // An element that moves among its siblings loses the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement)
    focused.focus({ preventScroll: true });
}

/**
 * An element with `data-key` stays the same element wherever it moves. Others pair up in order.
 * @param {Node} node
 */
const keyOf = (node) =>
  `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;

/** @param {Element} shown @param {Element} wanted */
function patchChildren(shown, wanted) {
  const spare = Map.groupBy([...shown.childNodes], keyOf);
  const children = [...wanted.childNodes].map((node) => {
    const old = spare.get(keyOf(node))?.shift();
    if (old instanceof Element && node instanceof Element) patchElement(old, node);
    else if (old && old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
    return old ?? node;
  });
  for (const surplus of [...spare.values()].flat()) surplus.remove();
  let next = shown.firstChild;
  for (const child of children) {
    if (child === next) next = child.nextSibling;
    else shown.insertBefore(child, next);
  }
}

/** @param {Element} shown @param {Element} wanted */
function patchElement(shown, wanted) {
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) === value) continue;
    if (name === "style" && shown instanceof HTMLElement) shown.style.cssText = value;
    else shown.setAttribute(name, value);
  }
  for (const name of HANDLERS) Reflect.set(shown, name, Reflect.get(wanted, name));
  // Once a person has changed a field, its attributes no longer decide what it shows.
  const value = isField(wanted) ? wanted.value : undefined;
  patchChildren(shown, wanted);
  // What is being typed may be no value yet, as half a date is.
  const isBeingTyped = shown instanceof HTMLInputElement && shown === document.activeElement;
  if (isField(shown) && value !== undefined && shown.value !== value && !isBeingTyped)
    shown.value = value;
}

/** @param {Element} element */
function isField(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLSelectElement;
}
