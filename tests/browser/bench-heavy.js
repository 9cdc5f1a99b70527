// The first screen in a heavy home: how soon it shows, and what it costs while nothing happens.
// `node bench-heavy.js FOLDER`. It reads /proc, so it needs Linux.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { launchChromium } from "./browser.js";
import { otherSession, runs, user, write } from "./logs.js";
import { startServer } from "./server.js";

const LIVE_SESSIONS = 10;
const SETTLING_SECONDS = 30;
const IDLE_SECONDS = 180;
const TICKS_PER_SECOND = 100;

function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

const home = mkdtempSync(join(tmpdir(), "subwatch-live-"));
for (let number = 1; number <= LIVE_SESSIONS; number++)
  write({ home }, [user(`Job ${number}`), runs("c1", "make")], { session: otherSession(number) });
const server = await startServer({ flags: ["--root", process.argv[2], "--root", home] });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  const began = performance.now();
  await page.goto(server.link);
  for (const [name, selector] of [
    ["Live sessions", ".board tbody tr"],
    ["Cost", ".headline"],
    ["Cost by project", "[aria-label='By project']"],
  ]) {
    await page.waitForFunction((own) => document.querySelector(own), selector, { timeout: 0 });
    console.log(`${name}: after ${(performance.now() - began).toFixed(0)} ms`);
  }
  await delay(SETTLING_SECONDS * 1000);
  const before = cpuSeconds(server.pid);
  await delay(IDLE_SECONDS * 1000);
  const share = (cpuSeconds(server.pid) - before) / IDLE_SECONDS;
  console.log(
    `Over ${IDLE_SECONDS} idle seconds the server took ${(share * 100).toFixed(1)}% of a core.`,
  );
} finally {
  await browser.close();
  await server.stop();
  rmSync(home, { recursive: true });
}
