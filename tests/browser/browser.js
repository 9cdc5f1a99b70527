// Chromium, and a page that fails its test on any script error, policy violation or outside
// request.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { chromium } from "playwright-core";
import { startServer } from "./server.js";

/** Only so that a test that would hang fails instead. */
const PATIENCE = 60_000;

export function launchChromium() {
  const folders = process.env.PATH.split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const executablePath =
    process.env.CHROMIUM ??
    names.flatMap((name) => folders.map((at) => join(at, name))).find(existsSync);
  assert(executablePath, "Chromium is not on PATH. Install it, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Returns `pageTest(name, body, { flags, zone, browserZone })`. Each has a server and a browser
 * profile of its own.
 */
export function pageTests() {
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());
  return (name, body, { browserZone = "UTC", ...ofServer } = {}) =>
    test(name, async (t) => {
      const server = await startServer(ofServer);
      const viewport = { width: 1280, height: 900 };
      const profile = await browser.newContext({ viewport, timezoneId: browserZone });
      t.after(() => profile.close().finally(server.stop));
      profile.setDefaultTimeout(PATIENCE);
      const faults = faultsOf(profile, server);
      const page = await profile.newPage();
      const goTo = (fragment) => page.goto(`${server.url}/#${fragment}`);
      const open = async (fragment) => {
        await page.goto(server.link);
        await page.getByRole("button", { name: "Sign out" }).waitFor();
        if (fragment) await goTo(fragment);
      };
      await body({ page, server, open, goTo });
      assert.deepEqual(faults, []);
    });
}

/** A list that grows with each fault of any tab. */
function faultsOf(profile, server) {
  const faults = [];
  profile.on("weberror", (fault) => faults.push(fault.error().message));
  profile.on("console", (message) => {
    if (/Content.Security.Policy|Trusted/i.test(message.text())) faults.push(message.text());
  });
  profile.on("request", (request) => {
    if (!request.url().startsWith(`${server.url}/`)) faults.push(request.url());
  });
  return faults;
}

/** Waits until `place` shows `text`. */
export const sees = (place, text) =>
  place.getByText(text).filter({ visible: true }).first().waitFor();

export const region = (page, name) => page.getByRole("region", { name });

export const details = (page) => page.getByRole("complementary", { name: "Details" });

export const row = (page, text) =>
  page.getByRole("listbox").getByRole("option").filter({ hasText: text });

export const chosenRow = (page) =>
  page.getByRole("listbox").getByRole("option", { selected: true });

export const menu = (page, name) => page.getByRole("combobox", { name, exact: true });

/** The text that a menu shows. */
export const choiceIn = (page, name) => menu(page, name).locator("option:checked").textContent();

export const openTab = (page, name) =>
  page.getByRole("navigation").getByRole("link", { name }).click();

/** The entry of a conversation to which a link has led. */
export const markedEntry = (page) => page.getByRole("log").locator("[aria-current]");

export const hasFocus = (place) => place.evaluate((own) => own === document.activeElement);

/** Whether the middle of `place` is what lies there on the screen. */
export const isInSight = (place) =>
  place.evaluate((own) => {
    const { x, y, width, height } = own.getBoundingClientRect();
    return own.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

export const fitsSideways = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);

/** Waits until `holds` does. */
export async function eventually(holds) {
  const deadline = Date.now() + PATIENCE;
  while (!(await holds())) {
    assert(Date.now() < deadline, `This never came to hold: ${holds}`);
    await delay(50);
  }
}
