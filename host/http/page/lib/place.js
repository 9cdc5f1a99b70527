// Where the reader was in each entry of the browser's history, so that Back leads there again.
// The address holds what a view shows. This holds only how far it was scrolled.

/**
 * @typedef {object} Place
 * @property {{ top: number, height: number }} [page]
 * @property {{ key: string, offset: number }} [row] of its list, with its distance from the top
 * @property {boolean} [isAtEnd] of a conversation
 */

/** @type {Map<number, Place>} */
const places = new Map();

/** That of the present entry. @type {Place} */
export let place = {};

history.scrollRestoration = "manual";

/**
 * Makes `main` hold the view of the entry that the browser has just come to.
 * @param {HTMLElement} main @param {() => Node} view
 */
export function enterPlace(main, view) {
  if (!history.state) history.replaceState(performance.timeOrigin + performance.now(), "");
  place = places.get(history.state) ?? {};
  places.set(history.state, place);
  const { top = 0, height = 0 } = place.page ?? {};
  // The content has yet to come. Its room is kept, and its coming must not move the page.
  main.style.minHeight = `${height}px`;
  main.classList.toggle("returning", top > 0);
  main.replaceChildren(view());
  scrollTo(0, top);
}

addEventListener("scroll", () => {
  place.page = { top: scrollY, height: document.querySelector("main")?.offsetHeight ?? 0 };
});

for (const input of ["wheel", "pointerdown", "keydown"]) {
  addEventListener(input, () => document.querySelector("main")?.classList.remove("returning"));
}
