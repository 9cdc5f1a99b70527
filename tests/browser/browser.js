// Chromium, and a page that fails its test on any script error, policy violation or outside
// request.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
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

/** Returns `pageTest(name, body, ...flags)`. Each has a server and a browser profile of its own. */
export function pageTests() {
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());
  return (name, body, ...flags) =>
    test(name, async (t) => {
      const server = await startServer(...flags);
      const page = await browser.newPage({
        viewport: { width: 1280, height: 900 },
        timezoneId: "UTC",
      });
      t.after(() => page.context().close().finally(server.stop));
      page.setDefaultTimeout(PATIENCE);
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on(
        "console",
        (message) =>
          /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
      );
      page.on(
        "request",
        (request) => request.url().startsWith(`${server.url}/`) || faults.push(request.url()),
      );
      const open = async (fragment) => {
        await page.goto(server.link);
        await page.getByRole("button", { name: "Sign out" }).waitFor();
        if (fragment) await page.goto(`${server.url}/#${fragment}`);
      };
      await body({ page, server, open });
      assert.deepEqual(faults, []);
    });
}

/** Waits until `place` shows `text`. */
export const sees = (place, text) =>
  place.getByText(text).filter({ visible: true }).first().waitFor();

export const region = (page, name) => page.getByRole("region", { name });

export const details = (page) => page.getByRole("complementary", { name: "Details" });

export const row = (page, text) =>
  page.getByRole("listbox").getByRole("option").filter({ hasText: text });
