// Makes the README's picture from made-up sessions: `node screenshot.js FILE`.

import { launchChromium, region, sees } from "./browser.js";
import {
  ago,
  answers,
  answersAs,
  calls,
  launches,
  otherSession,
  result,
  runs,
  SESSION,
  showPermissionPrompt,
  user,
  write,
} from "./logs.js";
import { startServer } from "./server.js";

const DAY = 86_400;
const PROJECTS = ["orchard", "billing", "orchard", "site", "docs", "billing", "orchard"];

/** Finished responses that give a session its cost. */
const work = (count, window) => Array.from({ length: count }, () => answers("Done.", window));

function writeHistory(server) {
  for (let day = 1; day < 30; day++) {
    const effort = day % 7 < 2 ? 1 : 4 + ((day * 5) % 11);
    const cheap = answersAs("claude-sonnet-4-5", "Done.", 40_000 * (1 + (day % 4)));
    const records = [user("Earlier work"), ...work(effort, 120_000), cheap];
    const place = { session: otherSession(100 + day), project: PROJECTS[day % PROJECTS.length] };
    write(server, ago(day * DAY, records), place);
  }
}

function writeLiveSessions(server) {
  const migration = runs("c1", "psql orchard -f migrations/004_quota.sql", 94_000);
  const limiting = [user("Add rate limiting to the orchard API"), ...work(5, 80_000), migration];
  write(server, ago(95, limiting), { project: "orchard" });
  showPermissionPrompt(server, SESSION);

  const billing = { session: otherSession(1), project: "billing" };
  const delegating = [...launches("a1", "Fix the tests"), answers("A subagent is on it.", 60_000)];
  write(server, ago(200, [user("Fix the flaky tests"), ...delegating]), billing);
  const attempt = (id) => [
    runs(id, "pytest tests/test_invoice.py -q", 70_000),
    result(id, "Exit code 1\nFAILED test_rounding", true),
  ];
  const attempts = [user("Fix the tests"), ...["t1", "t2", "t3", "t4"].flatMap(attempt)];
  write(server, ago(12, attempts), { ...billing, agentId: "a1" });

  const edit = calls("e1", "Edit", { file_path: "/home/dev/site/notes.md" }, 171_000);
  const notes = [user("Write the release notes"), edit];
  write(server, ago(3, notes), { session: otherSession(2), project: "site" });
  const cache = [user("Explain how the cache is cleared"), ...work(1, 52_000)];
  write(server, ago(480, cache), { session: otherSession(3), project: "docs" });
}

const server = await startServer();
const browser = await launchChromium();
try {
  writeHistory(server);
  writeLiveSessions(server);
  const page = await browser.newPage({ viewport: { width: 1200, height: 985 } });
  await page.goto(server.link);
  await page.getByRole("button", { name: "30 days" }).click();
  await sees(page, "2 sessions need you");
  await page.getByRole("list", { name: "By project" }).waitFor();
  await sees(region(page, "Recent sessions"), "1 looping");
  await page.screenshot({ path: process.argv[2] });
} finally {
  await browser.close();
  await server.stop();
}
