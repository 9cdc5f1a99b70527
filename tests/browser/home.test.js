// The first view: what needs a person, and then cost and history.

import assert from "node:assert/strict";
import { choiceIn, eventually, menu, pageTests, region, sees } from "./browser.js";
import {
  ago,
  answers,
  calls,
  otherSession,
  result,
  runs,
  showPermissionPrompt,
  user,
  write,
  writeCodex,
} from "./logs.js";

const pageTest = pageTests();
const DAY = 86_400;

const needs = (page) => page.getByRole("list", { name: "Needs you" }).getByRole("link");
const asks = (id, question) => calls(id, "AskUserQuestion", { questions: [{ question }] });
const costShown = (page) => region(page, "Cost").locator(".headline");

pageTest("what needs a person comes first, and is counted in the title", async (test) => {
  const { page, server, open } = test;
  write(server, [user("Tidy up"), runs("c1", "cargo fmt")], { session: otherSession(1) });
  await open();
  await sees(region(page, "Live sessions"), "cargo fmt");
  await sees(page, "Nothing needs you");
  assert.equal(await page.title(), "subwatch");

  write(server, [user("Migrate the table"), runs("c2", "dropdb orchard")]);
  showPermissionPrompt(server);
  await sees(needs(page), "Needs your approval");
  await sees(needs(page), "dropdb orchard");
  assert.equal(await page.title(), "(1) subwatch");
  await sees(region(page, "Live sessions").getByRole("link").first(), "Migrate the table");

  await needs(page).click();
  await sees(page.getByRole("log"), "dropdb orchard");
  assert.equal(await page.title(), "(1) Migrate the table · subwatch");
});

pageTest("two tabs give one notification for a need, and none unasked", async (test) => {
  const { page, server, open } = test;
  const sent = [];
  await page.context().exposeFunction("onNotification", (...words) => sent.push(words));
  await page.context().addInitScript(() => {
    window.Notification = class extends EventTarget {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(title, { body }) {
        super();
        window.onNotification(title, body);
      }
    };
  });
  await open();
  const other = await page.context().newPage();
  await other.goto(server.url);
  write(server, [user("Pick a name"), asks("q1", "Which name?")], { session: otherSession(1) });
  await sees(needs(page), "Which name?");

  await page.getByRole("button", { name: "Notify me" }).click();
  await page.getByRole("button", { name: "Notify me", pressed: true }).waitFor();
  write(server, [user("Pick a port"), asks("q2", "Which port?")]);
  await sees(needs(other), "Which port?");
  write(server, [result("q2", "8080"), answers("It is 8080.")]);
  await sees(other, "1 session needs you");
  assert.equal(sent.length, 1);
  assert.equal(sent[0][0], "Asks you a question: Pick a port");
  assert.match(sent[0][1], /Which port\?/);
});

pageTest("cost and history are narrowed by project, client, date and words", async (test) => {
  const { page, server, open } = test;
  write(server, [user("Add the basket"), answers("Done.", 200_000)], { project: "shop" });
  const older = ago(40 * DAY, [user("Mend the basket"), answers("Done.", 100_000)]);
  write(server, older, { session: otherSession(1) });
  writeCodex(server, "<environment_context></environment_context>");
  const listed = region(page, "Recent sessions").getByRole("link");
  const shows = async (cost, titles) => {
    await sees(costShown(page), cost);
    await eventually(async () => `${(await listed.allTextContents()).sort()}` === `${titles}`);
  };
  await open();
  await shows("$1.63", ["Add the basket", "Mend the basket", "Write the release notes"]);
  await page
    .getByRole("list", { name: "By project" })
    .getByRole("button", { name: "shop" })
    .click();
  await shows("$1.00", ["Add the basket"]);
  assert.equal(await choiceIn(page, "Project"), "shop");
  await menu(page, "Project").selectOption("");
  await menu(page, "Client").selectOption({ label: "Codex" });
  await shows("$0.13", ["Write the release notes"]);
  await menu(page, "Client").selectOption("");
  const lastMonth = new Date(Date.now() - 30 * DAY * 1000).toISOString().slice(0, 10);
  await page.getByLabel("To", { exact: true }).fill(lastMonth);
  await shows("$0.50", ["Mend the basket"]);
  await page.getByRole("button", { name: "All", exact: true }).click();
  await page.getByLabel("Title, first prompt or id").fill("basket");
  await shows("$1.63", ["Add the basket", "Mend the basket"]);
});

pageTest("the menu of clients is the server's", async ({ page, open }) => {
  await open("/?client=none");
  const refusal = await region(page, "Cost").getByRole("alert").innerText();
  const valid = refusal.match(/Pass one of (.+?)\./)[1].split(", ");
  const options = menu(page, "Client").locator("option");
  const offered = await options.evaluateAll((all) => all.map(({ value }) => value));
  assert.deepEqual(offered.sort(), ["", "none", ...valid].sort());
});

pageTest("the period is stated, and its command gives the same cost", async (test) => {
  const { page, server, open } = test;
  // One lies just within seven days, where a period of whole days would leave it out.
  for (const [number, days] of [1, 6.99, 7.01].entries()) {
    const records = ago(days * DAY, [user("Go"), answers("Done.", 100_000)]);
    write(server, records, { session: otherSession(number) });
  }
  await open();
  await page.getByRole("button", { name: "7 days" }).click();
  await sees(region(page, "Cost"), "The last 7 days");
  await sees(costShown(page), "$1.00");
  write(server, [user("More"), answers("Done.", 100_000)]);
  await sees(costShown(page), "$1.50");
  const [, ...words] = (await region(page, "Cost").locator("code").innerText()).split(" ");
  assert.deepEqual(words, ["cost", "--since", "7d"]);
  assert.match(server.run(...words), /\$1\.50/);
});

pageTest("a period of more than a year is charted by month", async ({ page, server, open }) => {
  const on = (day) => ({ ...answers("Done.", 100_000), timestamp: `${day}T12:00:00Z` });
  write(server, [on("2024-01-05"), on("2024-01-20"), on("2025-06-01")]);
  await open();
  await page.getByRole("slider", { name: "Cost by month" }).press("Home");
  await sees(region(page, "Cost"), "Jan 2024: $1.00");
});

// These zones are 25 hours apart, so their dates differ at any time.
pageTest(
  "the chart has the server's today, wherever the browser is",
  async ({ page, server, open }) => {
    await open("/?since=7d");
    write(server, [user("Go"), answers("Done.", 100_000)]);
    await sees(region(page, "Cost"), "UTC+14:00");
    await page.getByRole("slider", { name: "Cost by day" }).press("End");
    const day = new Date(JSON.parse(server.run("cost", "--json")).by_day[0].day);
    const name = day.toLocaleDateString("en", { timeZone: "UTC", month: "short", day: "numeric" });
    await sees(region(page, "Cost"), `${name}: $0.50`);
  },
  { zone: "<+14>-14", browserZone: "Pacific/Pago_Pago" },
);

pageTest("a server that hangs is warned of, until it answers again", async (test) => {
  const { page, server, open } = test;
  write(server, [user("Go"), runs("c1", "make")]);
  await open();
  await sees(region(page, "Live sessions"), "make");
  server.signal("SIGSTOP");
  await sees(page.getByRole("alert"), "The server has not answered");
  write(server, [result("c1", "ok"), runs("c2", "make install")]);
  server.signal("SIGCONT");
  await sees(region(page, "Live sessions"), "make install");
  await page.getByRole("alert").waitFor({ state: "detached" });
});
