// How fast the page opens and scrolls with 10,000 blocks, and with as many entries.

import { launchChromium, sees } from "./browser.js";
import { longJob, SESSION, write } from "./logs.js";
import { startServer } from "./server.js";

const FRAMES = 600;

/** Runs in the page. */
async function frameTimes(list, { frames, pixels }) {
  const times = [];
  let before = await new Promise(requestAnimationFrame);
  for (let frame = 1; frame <= frames; frame++) {
    list.scrollTop += pixels;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - before);
    before = now;
  }
  return times.sort((a, b) => a - b);
}

async function measure(page, tab, role, rowSelector, pixels) {
  const began = performance.now();
  await page.goto(`${server.url}/#/session/${SESSION}/${tab}`);
  await page.waitForFunction((selector) => document.querySelector(selector), rowSelector);
  const opening = performance.now() - began;
  await page.getByRole(role).scrollIntoViewIfNeeded();
  const times = await page.getByRole(role).evaluate(frameTimes, { frames: FRAMES, pixels });
  const at = (share) => times[Math.floor(FRAMES * share)].toFixed(0);
  console.log(
    `${tab}: opened in ${opening.toFixed(0)} ms. At ${Math.abs(pixels)} px a frame, frames took ` +
      `${at(0.5)} ms at the median, ${at(0.95)} at the 95th percentile and ${at(0.99)} at the 99th.`,
  );
}

const server = await startServer();
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(server.link);
  await sees(page, "No sessions yet");
  write(server, longJob(5000));
  await measure(page, "context", "listbox", "[role=listbox] [role=option]", 500);
  // A conversation opens at its end.
  await measure(page, "conversation", "log", "[role=log] article", -100);
} finally {
  await browser.close();
  await server.stop();
}
