// The page, in Chromium, against the real server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { details, pageTests, region, row, sees } from "./browser.js";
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
const fixtureTest = (name, body) => pageTest(name, body, "--root", inRepository("fixtures"));

function recordExample(server, token) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, MCP_AUTH_TOKEN: token };
  execFileSync("python3", [inRepository("examples/agent-loop/agent.py"), server.url], { env });
}

fixtureTest("the printed link signs in, and leaves the address", async ({ page, server }) => {
  await page.goto(server.link);
  await sees(page.getByRole("row").filter({ hasText: "Add rate limiting" }), "1 failed, 2 stalled");
  assert.equal(page.url(), `${server.url}/#/`);
  await page.getByRole("link", { name: "All", exact: true }).click();
  await page.locator("[aria-current]", { hasText: "All" }).waitFor();
  await page.getByRole("slider", { name: "Cost by day" }).press("Home");
  await sees(region(page, "Cost"), /Mar 2(, 2026)?: \$0\.\d+, .+ tokens/);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.reload();
  await region(page, "Sign in").waitFor();
});

fixtureTest(
  "a bookmark asks for a token, refuses a wrong one, and then opens",
  async ({ page, server }) => {
    await page.goto(`${server.url}/#/session/5d0c0de5/trace?status=error`);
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

fixtureTest("a transcript shows its agents, problems, files and turns", async ({ page, open }) => {
  await open();
  await page.getByRole("link", { name: "Add rate limiting" }).click();
  await sees(page.getByRole("article", { name: "Document the limits" }), "529 Overloaded");
  await sees(page.getByRole("article", { name: "Migrate the quota table" }), "psql orchard");
  await sees(region(page, "Changed files"), "src/limiter.py");
  await region(page, "Problems").getByRole("button", { name: "failed ×" }).click();
  await sees(page.getByRole("dialog"), /FAILED/);
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Tokens and cost" }).click();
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
    write(server, [user("Build it"), ...launches("a1", "Run the tests")]);
    write(server, [user("Run the tests"), calls("c1", "Bash", { command: "make test" })], "a1");
    await page.getByRole("link", { name: "Build it" }).click();
    const agent = page.getByRole("article", { name: "Run the tests" });
    await sees(agent, /^working$/);
    await sees(agent, "make test");
    const main = page
      .getByRole("article", { name: "Main agent" })
      .getByRole("link", { name: "Context window" });
    await main.focus();
    write(server, [result("c1", "ok"), answers("All 12 pass.")], "a1");
    await sees(agent, /^finished$/);
    await sees(agent, "All 12 pass.");
    assert(await main.evaluate((link) => link === document.activeElement));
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
  await staysText(region(page, "Recent sessions"));
  await page.goto(`${server.url}/#/session/${SESSION}`);
  for (const name of ["Agents", "Problems", "Changed files"]) await staysText(region(page, name));
  for (const tab of ["Trace", "Context window"]) {
    await page.getByRole("navigation").getByRole("link", { name: tab }).click();
    await page.getByRole("listbox", { name: tab === "Trace" ? "calls" : "blocks" }).press("Home");
    await staysText(details(page));
  }
  await page.keyboard.press("/");
  await page.keyboard.type("<b>bold");
  await page.keyboard.press("Enter");
  await region(page, "Search").getByRole("button", { name: "tool result" }).click();
  await staysText(page.getByRole("dialog"));
});

pageTest("a cost is a dash with no price, and a lower bound with some", async (test) => {
  const { page, server, open } = test;
  const showsCostAs = async (figure) => {
    await page.goto(`${server.url}/#/`);
    await sees(region(page, "Cost").locator(".headline"), figure);
    await sees(region(page, "Recent sessions"), figure);
    const overview = await page.locator("main").innerText();
    await page.goto(`${server.url}/#/session/${SESSION}/tokens`);
    await sees(page.locator(".session-head"), figure);
    await sees(region(page, "By agent"), figure);
    await sees(region(page, "By turn"), /^–$/);
    return overview + (await page.locator("main").innerText());
  };
  write(server, [user("Count the pears"), answersAs("homemade-7b", "Twelve.")]);
  await open();
  assert.doesNotMatch(await showsCostAs(/^–$/), /\$/);
  write(server, [user("And the plums"), answers("Forty.", 100_000)]);
  await showsCostAs(/^at least \$0\.50$/);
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
    ["/?days=all", "at list prices"],
    ["/search?q=limiter", "line "],
    ["/session/5d0c0de5/agents", "psql orchard"],
    ["/session/5d0c0de5/context", "Est. tokens"],
    ["/session/5d0c0de5/tokens", "Choose a turn"],
    ["/session/5d0c0de5/trace", "Choose a call"],
  ];
  for (const [fragment, text] of views) {
    await page.goto(`${server.url}/#${fragment}`);
    await sees(page, text);
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), fragment);
  }
});

fixtureTest(
  "errors say what is wrong, and what was shown stays when the server goes",
  async ({ page, server, open }) => {
    await open("/session/00000000-none");
    await sees(page.getByRole("alert"), "not-found");
    await page.goto(`${server.url}/#/search?q=(&regex=1`);
    await sees(page.getByRole("alert"), "invalid-argument");
    await page.goto(`${server.url}/#/search?q=no+such+words`);
    await sees(page, "No log holds");
    await page.goto(`${server.url}/#/`);
    await sees(page, "Add rate limiting");
    await server.stop();
    await sees(region(page, "Recent sessions"), "does not answer");
    await sees(page, "Add rate limiting");
  },
);
