// What a reader has chosen stays chosen and true while its log grows.

import assert from "node:assert/strict";
import {
  choiceIn,
  chosenRow,
  details,
  eventually,
  hasFocus,
  isInSight,
  menu,
  openTab,
  pageTests,
  region,
  row,
  sees,
} from "./browser.js";
import {
  ago,
  answers,
  compaction,
  launches,
  longJob,
  otherSession,
  result,
  runs,
  SESSION,
  steps,
  user,
  write,
} from "./logs.js";

const pageTest = pageTests();

/** Each has one prompt, and the one with the highest number is the oldest. */
function writeJobs(server, count) {
  for (let number = 1; number <= count; number++) {
    const records = ago(number * 60, [user(`Job ${number}: count the pears`), answers("Done.")]);
    write(server, records, { session: otherSession(number) });
  }
}

pageTest("a block stays chosen through new lines, a compaction and a reload", async (test) => {
  const { page, server, open } = test;
  const isStillChosen = async () => {
    await sees(details(page), "output of step 5.");
    await sees(chosenRow(page), "step 5");
    assert(await isInSight(chosenRow(page)));
  };
  write(server, longJob(8));
  await open(`/session/${SESSION}/context`);
  await row(page, "step 5").filter({ hasText: "Tool result" }).click();
  await isStillChosen();
  write(server, steps(50, 8));
  await sees(page, /^11\d blocks$/);
  await isStillChosen();
  write(server, [compaction(), user("Another job"), answers("Done.")]);
  await sees(region(page, "The window over turns"), "compacted");
  await isStillChosen();
  assert(await hasFocus(page.getByRole("listbox")));
  await page.reload();
  await page.getByRole("listbox").scrollIntoViewIfNeeded();
  await isStillChosen();
});

pageTest("a call stays chosen and in sight when earlier calls come to light", async (test) => {
  const { page, server, open } = test;
  write(server, [...ago(90, [user("Go"), ...launches("a1", "Help")]), ...steps(5)]);
  await open(`/session/${SESSION}/trace`);
  await row(page, "step 3").click();
  write(server, ago(60, [user("Help"), ...steps(80, 100)]), { agentId: "a1" });
  await sees(page, "86 calls");
  await sees(chosenRow(page), "step 3");
  await sees(details(page), "output of step 3");
  assert(await isInSight(chosenRow(page)));
  await page.keyboard.press("ArrowDown");
  await sees(details(page), "output of step 4");
});

pageTest("the focus stays with its session when another moves ahead", async (test) => {
  const { page, server, open } = test;
  writeJobs(server, 3);
  await open();
  const links = region(page, "Recent sessions").getByRole("link");
  await links.filter({ hasText: "Job 1" }).focus();
  write(server, [user("And the plums"), runs("c1", "ls")], { session: otherSession(3) });
  await sees(links.first(), "Job 3");
  assert(await hasFocus(links.filter({ hasText: "Job 1" })));
});

pageTest("a pending call's details follow its result, as its row does", async (test) => {
  const { page, server, open } = test;
  write(server, [user("Go"), runs("c1", "make test")]);
  await open(`/session/${SESSION}/trace`);
  await row(page, "pending").click();
  await sees(details(page), /^pending$/);
  write(server, [result("c1", "2 tests failed", true)]);
  await sees(chosenRow(page), /^error$/);
  await sees(details(page), "2 tests failed");
  assert.doesNotMatch(await details(page).innerText(), /pending/);
});

pageTest("a menu shows the choice in force, even if nothing fits it", async (test) => {
  const { page, server, open } = test;
  write(server, [user("Go"), ...launches("a1", "Help"), runs("c1", "make test")]);
  write(server, [user("Help")], { agentId: "a1" });
  await open(`/session/${SESSION}`);
  await page.getByRole("article", { name: "Help" }).getByRole("link", { name: "Context" }).click();
  await row(page, "Help").waitFor();
  assert.equal(await choiceIn(page, "Agent"), "Help");

  await openTab(page, "Trace");
  await menu(page, "Agent").selectOption("");
  await menu(page, "Status").selectOption("pending");
  await row(page, "make test").waitFor();
  write(server, [result("c1", "ok")]);
  await sees(page, "No call fits the filter.");
  assert.equal(await choiceIn(page, "Status"), "pending");
});

pageTest("Back and another period lead to the same rows at the same place", async (test) => {
  const { page, server, open } = test;
  writeJobs(server, 60);
  await open();
  await page.getByLabel("Title, first prompt or id").fill("pears");
  await page.getByRole("button", { name: "Show older sessions" }).click();
  const job = region(page, "Recent sessions").getByRole("link", { name: "Job 45:" });
  await job.scrollIntoViewIfNeeded();
  await job.click();
  await sees(region(page, "Brief"), "Job 45:");
  write(server, [user("Something else"), answers("Done.")]);
  await page.goBack();
  await eventually(() => isInSight(job));
  assert.equal(await page.getByLabel("Title, first prompt or id").inputValue(), "pears");

  await page.getByRole("button", { name: "7 days" }).click();
  await sees(region(page, "Cost"), "The last 7 days");
  await page.locator("[aria-busy]").first().waitFor({ state: "detached" });
  assert.equal(await region(page, "Recent sessions").getByRole("link").count(), 50);
  assert((await page.evaluate(() => scrollY)) > 0);
});

pageTest("another size of the window keeps the filter and the chosen block", async (test) => {
  const { page, server, open } = test;
  write(server, longJob(200));
  await open(`/session/${SESSION}/context`);
  await page.getByLabel("Filter blocks").fill("step 1");
  await page.getByRole("listbox").press("End");
  await sees(details(page), "output of step 199");
  const scrolled = () => page.getByRole("listbox").evaluate((list) => list.scrollTop);
  const before = await scrolled();
  await menu(page, "Size").selectOption("128000");
  await sees(page, "of 128,000 tokens");
  await sees(chosenRow(page), "step 199");
  assert.equal(await page.getByLabel("Filter blocks").inputValue(), "step 1");
  assert.equal(await scrolled(), before);
});

pageTest("Enter searches anew, and more matches are each there once", async (test) => {
  const { page, server, open } = test;
  const matches = region(page, "In the logs").locator(".match");
  const prompts = (name, count) =>
    Array.from({ length: count }, (_, number) => user(`quokka ${name}${number}`));
  await open();
  await page.getByLabel("Search all logs").fill("quokka");
  await page.keyboard.press("Enter");
  await sees(page, "No match for");
  write(server, ago(60, prompts("a", 40)), { session: otherSession(1) });
  write(server, prompts("b", 40), { session: otherSession(2) });
  await page.keyboard.press("Enter");
  await eventually(async () => (await matches.count()) === 50);

  write(server, prompts("c", 1), { session: otherSession(1) });
  await page.getByRole("button", { name: "Show more matches" }).click();
  await eventually(async () => (await matches.count()) > 50);
  const snippets = await matches.locator(".snippet").allTextContents();
  assert.deepEqual([snippets.length, new Set(snippets).size], [81, 81]);
});

pageTest("a project's name and an id find their session", async (test) => {
  const { page, server, open, goTo } = test;
  writeJobs(server, 1);
  await open();
  write(server, [user("Plant the trees"), answers("Done.")], { project: "orchard" });
  for (const words of ["orchard", SESSION, SESSION.slice(0, 8)]) {
    await goTo(`/search?q=${words}`);
    await sees(page, `No match for “${words}”`);
    const found = region(page, "Sessions").getByRole("link");
    await sees(found, "Plant the trees");
    assert.equal(await found.count(), 1);
  }
});
