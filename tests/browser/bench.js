// How fast the explorer opens and scrolls with 10,000 blocks.

import { launchChromium, sees } from "./browser.js";
import { longJob, SESSION, write } from "./logs.js";
import { startServer } from "./server.js";

/** Runs in the page. Each frame jumps so far that every row is new. */
async function frameTimes(list, frames) {
  const times = [];
  let before = await new Promise(requestAnimationFrame);
  for (let frame = 1; frame <= frames; frame++) {
    list.scrollTop = (list.scrollHeight * frame) / frames;
    const now = await new Promise(requestAnimationFrame);
    times.push(now - before);
    before = now;
  }
  return times.sort((a, b) => a - b);
}

const server = await startServer();
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(server.link);
  await sees(page, "No sessions yet");
  write(server, longJob(5000));
  const began = performance.now();
  await page.goto(`${server.url}/#/session/${SESSION}/context`);
  await page.waitForFunction(() => document.querySelector("[role=listbox] [role=option]"));
  console.log(`Opened in ${(performance.now() - began).toFixed(0)} ms`);
  await page.getByRole("listbox").scrollIntoViewIfNeeded();
  const times = await page.getByRole("listbox").evaluate(frameTimes, 200);
  console.log(
    `Frames while scrolling: median ${times[100].toFixed(0)} ms, ` +
      `95th percentile ${times[190].toFixed(0)} ms`,
  );
} finally {
  await browser.close();
  await server.stop();
}
