// Makes the README's picture from a made-up session: `node screenshot.js FILE`.

import { details, launchChromium, row } from "./browser.js";
import { answers, calls, compaction, result, SESSION, user, write } from "./logs.js";
import { startServer } from "./server.js";

const FILES = [
  "src/router.py",
  "src/limiter.py",
  "tests/test_router.py",
  "src/quota.py",
  "docs/api.md",
];
const FAILURE =
  "Exit code 1\nFAILED tests/test_router.py::test_burst\n" +
  "  expected 429, got 200\n1 failed, 41 passed";

const LOG = Array.from({ length: 400 }, (_, n) => `\nrequest ${n + 1}: GET /trees 200`).join("");

/** One phase: rounds of reading, editing and testing, with the window that they would add up to. */
function work(prompt, rounds) {
  const records = [user(prompt)];
  let window = 18_000;
  const step = (tool, input, output, failed) => {
    const id = `${rounds}-${records.length}`;
    records.push(calls(id, tool, input, window), result(id, output, failed));
    window += Math.floor((Object.values(input).join("").length + output.length) / 4);
  };
  for (let round = 0; round < rounds; round++) {
    const file_path = `/home/dev/app/${FILES[round % FILES.length]}`;
    const failed = round % 3 === 0;
    step("Read", { file_path }, "source\n".repeat(1500 + ((round * 1700) % 4300)));
    step("Edit", { file_path, new_string: "change\n".repeat(1400) }, "The file was updated.");
    step("Bash", { command: "pytest -q" }, failed ? FAILURE + LOG : "42 passed", failed);
  }
  return [...records, answers("Each key now gets 60 requests a minute. ".repeat(150), window)];
}

const server = await startServer();
const browser = await launchChromium();
try {
  const lines = [
    ...work("Add rate limiting to the API, with tests", 16),
    compaction(),
    ...work("Now add quotas", 11),
  ];
  const began = Date.now() - lines.length * 9000;
  write(
    server,
    lines.map((line, place) => ({ ...line, timestamp: new Date(began + place * 9000) })),
  );
  const page = await browser.newPage({ viewport: { width: 1200, height: 1100 } });
  await page.goto(server.link);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  await page.goto(`${server.url}/#/session/${SESSION}/context?window=200000`);
  await row(page, "Failed result").first().dispatchEvent("click");
  await details(page).locator("pre").waitFor();
  await page.getByText("compacted").waitFor();
  await page.evaluate(() => scrollTo(0, 0));
  await page.screenshot({ path: process.argv[2] });
} finally {
  await browser.close();
  await server.stop();
}
