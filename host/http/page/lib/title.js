// The tab's title: how many sessions need a person, and what the view shows.

let subject = "";
let needy = 0;

function draw() {
  const words = subject ? `${subject} · subwatch` : "subwatch";
  document.title = needy ? `(${needy}) ${words}` : words;
}

/** @param {string} text */
export function setTitle(text) {
  subject = text;
  draw();
}

/** @param {number} count */
export function countInTitle(count) {
  needy = count;
  draw();
}
