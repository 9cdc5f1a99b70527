// The page, in Chromium, against the real server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  details,
  fitsSideways,
  hasFocus,
  markedEntry,
  openTab,
  pageTests,
  region,
  row,
  sees,
} from "./browser.js";
import {
  answers,
  answersAs,
  calls,
  compaction,
  launches,
  longJob,
  result,
  SESSION,
  user,
  write,
} from "./logs.js";
import { inRepository } from "./server.js";

const pageTest = pageTests();
const fixtureTest = (name, body) =>
  pageTest(name, body, { flags: ["--root", inRepository("fixtures")] });

function recordExample(server, token) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, MCP_AUTH_TOKEN: token };
  execFileSync("python3", [inRepository("examples/agent-loop/agent.py"), server.url], { env });
}

fixtureTest("the printed link signs in, and leaves the address", async ({ page, server }) => {
  await page.goto(server.link);
  await sees(region(page, "Recent sessions"), "1 failed, 2 stalled");
  assert.equal(page.url(), `${server.url}/#/`);
  await page.getByLabel("To", { exact: true }).fill("2026-03-31");
  await sees(region(page, "Cost"), "Mar 31");
  await page.getByRole("slider", { name: "Cost by day" }).press("Home");
  await sees(region(page, "Cost"), /Mar 2: \$0\.\d+, .+ tokens/);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.reload();
  await region(page, "Sign in").waitFor();
});

fixtureTest(
  "a bookmark asks for a token, refuses a wrong one, and then opens",
  async ({ page, server }) => {
    await page.goto(`${server.url}/#/session/5d0c0de5/trace?status=error`);
    await sees(region(page, "Sign in"), "MCP_AUTH_TOKEN");
    await page.getByLabel("Token").fill("wröng ✓");
    await page.keyboard.press("Enter");
    await sees(page.getByRole("alert"), "wrong or revoked");
    await page.getByLabel("Token").fill(server.token);
    await page.keyboard.press("Enter");
    await row(page, "error").first().click();
    assert.equal(await row(page, "").count(), 4);
    await sees(details(page), /FAILED/);
  },
);

fixtureTest("an old link signs no tab out", async ({ page, server, open }) => {
  await open();
  const other = await page.context().newPage();
  await other.goto(`${server.url}/#token=0123abcd`);
  await sees(other, "Add rate limiting");
  await page.reload();
  await sees(page, "Add rate limiting");
});

fixtureTest("a transcript shows its agents, problems, files and turns", async ({ page, open }) => {
  await open();
  await region(page, "Recent sessions").getByRole("link", { name: "Add rate limiting" }).click();
  await sees(page.getByRole("article", { name: "Document the limits" }), "529 Overloaded");
  await sees(page.getByRole("article", { name: "Migrate the quota table" }), "psql orchard");
  await sees(region(page, "Changed files"), "src/limiter.py");
  await region(page, "Problems").getByRole("link", { name: "failed ×" }).click();
  await sees(markedEntry(page), /FAILED/);
  await page.goBack();
  await openTab(page, "Tokens and cost");
  await sees(region(page, "By agent"), "Write the limiter");
  await row(page, "Fix the tests").first().click();
  await sees(details(page), /Turn \d+: Fix the tests/);
});

fixtureTest("a block opens to its text, and its address opens it again", async ({ page, open }) => {
  await open("/session/5d0c0de5/context");
  await row(page, "Read src/router.py").filter({ hasText: "Tool result" }).click();
  await sees(details(page), "Tokens (estimate)");
  await sees(details(page), "does not see it");
  const text = await details(page).locator("pre").textContent();
  assert.equal(text.length, 6372);
  await page.reload();
  assert.equal(await details(page).locator("pre").textContent(), text);

  await page.getByLabel("Agent", { exact: true }).selectOption({ label: "Fix the tests" });
  await page.getByRole("button", { name: "Failed result" }).click();
  await sees(page, /^4 of \d+ blocks$/);
});

pageTest(
  "a recorded session has a bar in proportion, and a failed result in its own colour",
  async ({ page, server, open }) => {
    recordExample(server, server.token);
    await open();
    await page.getByRole("link", { name: "How many crates" }).click();
    await row(page, "Failed result").click();
    await sees(details(page), "keeps the sizes of its blocks");

    const tokens = (rows) => rows.reduce((sum, text) => sum + Number(text.match(/~(\d+)\|/)[1]), 0);
    const cells = await row(page, "").evaluateAll((rows) =>
      rows.map((own) => [...own.children].map((cell) => cell.textContent).join("|")),
    );
    assert.equal(cells.length, 13);
    const bar = page.getByRole("img", { name: "The used part" });
    const segment = (tone) => bar.locator(`[data-tone=${tone}]`);
    const share =
      (await segment("reasoning").boundingBox()).width / (await bar.boundingBox()).width;
    assert(
      Math.abs(
        share - tokens(cells.filter((text) => text.includes("|Reasoning|"))) / tokens(cells),
      ) < 0.005,
    );
    const colour = (tone) => segment(tone).evaluate((own) => getComputedStyle(own).backgroundColor);
    assert.notEqual(await colour("error"), await colour("tool_result"));
  },
);

pageTest("a named user sees their own sessions and no transcript", async ({ page, server }) => {
  write(server, [user("A private prompt"), answers("Done.")]);
  const token = server.run("token", "add", "guest");
  await page.goto(`${server.url}/#token=${token}`);
  await sees(page, "guest has recorded no session yet");
  recordExample(server, token);
  await sees(page, "How many crates");
  assert.equal(await page.getByText("A private prompt").count(), 0);
  server.run("token", "revoke", "guest");
  await sees(region(page, "Sign in"), "wrong or revoked");
});

pageTest(
  "a live agent changes state without a reload, and focus stays",
  async ({ page, server, open }) => {
    await open();
    await sees(page, "No sessions yet");
    await sees(region(page, "Recent sessions"), `${server.home}/claude/projects`);
    write(server, [user("Build it"), ...launches("a1", "Run the tests")]);
    write(server, [user("Run the tests"), calls("c1", "Bash", { command: "make test" })], {
      agentId: "a1",
    });
    await region(page, "Live sessions").getByRole("link", { name: "Build it" }).click();
    const agent = page.getByRole("article", { name: "Run the tests" });
    await sees(agent, /^working$/);
    await sees(agent, "make test");
    const main = page
      .getByRole("article", { name: "Main agent" })
      .getByRole("link", { name: "Context window" });
    await main.focus();
    write(server, [result("c1", "ok"), answers("All 12 pass.")], { agentId: "a1" });
    await sees(agent, /^finished$/);
    await sees(agent, "All 12 pass.");
    assert(await hasFocus(main));
  },
);

pageTest("markup in a log stays text in every view", async ({ page, server, open }) => {
  const markup = '<img src=x onerror="document.title=1"><b>bold</b>';
  write(server, [
    user(markup),
    calls("c1", "Bash", { command: markup }),
    result("c1", markup, true),
    calls("c2", "Write", { file_path: `/home/dev/app/${markup}`, content: "" }),
    result("c2", "ok"),
    answers(markup),
  ]);
  const staysText = async (place) => {
    await sees(place, markup);
    assert.equal(await page.locator("main img, main b").count(), 0);
  };
  await open();
  for (const name of ["Live sessions", "Recent sessions"]) await staysText(region(page, name));
  await page.goto(`${server.url}/#/session/${SESSION}`);
  for (const name of ["Brief", "Agents", "Problems", "Changed files"])
    await staysText(region(page, name));
  for (const tab of ["Trace", "Context window"]) {
    await openTab(page, tab);
    await page.getByRole("listbox", { name: tab === "Trace" ? "calls" : "blocks" }).press("Home");
    await staysText(details(page));
  }
  await page.keyboard.press("/");
  await page.keyboard.type("<b>bold");
  await page.keyboard.press("Enter");
  await region(page, "In the logs")
    .getByRole("link", { name: /^Result/ })
    .click();
  await staysText(markedEntry(page));
});

pageTest("colour codes are not shown, and a long name widens no view", async (test) => {
  const { page, server, open, goTo } = test;
  const tool = `mcp__${"very_long_name_".repeat(20)}`;
  write(server, [
    user("Go"),
    calls("c1", tool, { path: "x" }),
    result("c1", "\x1b[31mred\x1b[0m alert", true),
    calls("c2", tool, { path: "y" }),
  ]);
  await open();
  await sees(region(page, "Live sessions"), "very_long_name");
  assert(await fitsSideways(page));
  for (const tab of ["agents", "conversation", "context?block=3.0", "trace?call=main.2.0"]) {
    await goTo(`/session/${SESSION}/${tab}`);
    await sees(page, "red alert");
    assert.doesNotMatch(await page.locator("main").innerText(), /\[31m/, tab);
    assert(await fitsSideways(page), tab);
  }
});

pageTest("turns are sorted by cost", async ({ page, server, open }) => {
  write(server, [user("Go"), answers("a", 2000), answers("b", 90_000), answers("c", 30_000)]);
  await open(`/session/${SESSION}/tokens`);
  await page.getByLabel("Order").selectOption({ label: "Costliest first" });
  await sees(row(page, "").first(), "$0.45");
  assert.deepEqual(await row(page, "").locator(".place").allTextContents(), ["1", "2", "0"]);
});

pageTest("the trace's filter sees whole arguments", async ({ page, server, open }) => {
  const command = `echo ${"word ".repeat(200)}quokka`;
  write(server, [...longJob(3), calls("long", "Bash", { command })]);
  await open(`/session/${SESSION}/trace`);
  await page.getByLabel("Filter calls").fill("Quokka");
  await sees(page, "1 of 4 calls");
  await row(page, "echo word").click();
  await sees(details(page), "word quokka");
});

pageTest("the server's notes are whole, but for marked names", async ({ page, server, open }) => {
  write(server, [user("Count the pears"), answersAs("no Pass `given`", "Twelve.")]);
  const notesOf = (...words) => JSON.parse(server.run(...words, SESSION, "--json")).notes.join(" ");
  await open(`/session/${SESSION}/tokens`);
  assert.match(notesOf("metrics"), /no Pass `given`/);
  await sees(region(page, "By agent"), notesOf("metrics"));
  await page.getByRole("link", { name: "Context window" }).last().click();
  assert.match(notesOf("context"), /`context_window`/);
  await sees(page, notesOf("context").replace("`context_window`", "“Size”"));
});

pageTest("compactions are marked, and each phase can be chosen", async ({ page, server, open }) => {
  write(server, [
    user("First job"),
    answers("One.", 150_000),
    compaction(),
    user("Second job"),
    answers("Two.", 9000),
  ]);
  await open(`/session/${SESSION}/context?window=200000`);
  await sees(region(page, "The window over turns"), "compacted");
  await sees(region(page, "Context window"), "4.5%");
  await page.getByLabel("Phase").selectOption("1");
  await sees(region(page, "Context window"), "75%");
  await row(page, "First job").waitFor();
  await page.getByRole("slider").press("End");
  await page.keyboard.press("Enter");
  await sees(details(page), "Second job");
});

pageTest(
  "ten thousand blocks make few elements, and the keyboard reaches the last",
  async ({ page, server, open }) => {
    write(server, longJob(5000));
    await open(`/session/${SESSION}/context`);
    await sees(page, /^10,00\d blocks$/);
    await page.getByRole("listbox").press("End");
    await sees(details(page), "output of step 4999");
    await page.keyboard.press("ArrowUp");
    await page.keyboard.press("ArrowUp");
    await sees(details(page), "output of step 4998");
    assert((await page.locator("*").count()) < 1000);
    write(server, [answers("The long job is done.", 60_000)]);
    await page.getByRole("button", { name: "Answer" }).first().waitFor();
    await sees(details(page), "output of step 4998");
  },
);

fixtureTest("every view fits a narrow window, in the dark too", async ({ page, server, open }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await open();
  const background = () =>
    page.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await page.getByRole("button", { name: "Theme" }).click();
  assert.equal(await background(), light);
  const views = [
    ["/", "at list prices"],
    ["/search?q=limiter", "line "],
    ["/session/5d0c0de5/agents", "psql orchard"],
    ["/session/5d0c0de5/conversation", "Still waiting"],
    ["/session/5d0c0de5/context", "Est. tokens"],
    ["/session/5d0c0de5/tokens", "Choose a turn"],
    ["/session/5d0c0de5/trace", "Choose a call"],
  ];
  for (const [fragment, text] of views) {
    await page.goto(`${server.url}/#${fragment}`);
    await sees(page, text);
    assert(await fitsSideways(page), fragment);
  }
});

fixtureTest(
  "errors say what is wrong, and what was shown stays when the server goes",
  async ({ page, server, open }) => {
    await open("/session/00000000-none");
    await sees(page.getByRole("alert"), "Not found.");
    assert.doesNotMatch(await page.getByRole("alert").innerText(), /not-found|`/);
    await page.goto(`${server.url}/#/search?q=(&regex=1`);
    await sees(page.getByRole("alert"), "That cannot be asked.");
    assert.doesNotMatch(await page.getByRole("alert").innerText(), /invalid-argument|`/);
    await page.goto(`${server.url}/#/search?q=no+such+words`);
    await sees(page, "No match for");
    await page.goto(`${server.url}/#/`);
    await sees(page, "Add rate limiting");
    await server.stop();
    await sees(page.getByRole("alert"), "The server has not answered");
    await sees(page, "Add rate limiting");
  },
);
