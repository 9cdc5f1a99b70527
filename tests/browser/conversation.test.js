// A session's brief and its conversation.

import assert from "node:assert/strict";
import {
  eventually,
  isInSight,
  markedEntry,
  menu,
  pageTests,
  region,
  row,
  sees,
} from "./browser.js";
import {
  answers,
  calls,
  launches,
  longJob,
  result,
  runs,
  SESSION,
  steps,
  user,
  write,
} from "./logs.js";

const pageTest = pageTests();

const entry = (page, text) => page.getByRole("log").getByRole("article").filter({ hasText: text });

pageTest(
  "the brief sets a claim beside its checks, and a file opens to its edits",
  async (test) => {
    const { page, server, open } = test;
    const todos = [
      { content: "Write the limiter", status: "completed" },
      { content: "Document the limits", status: "pending" },
    ];
    const file_path = "/home/dev/app/limiter.py";
    const edit = (id, old_string, new_string) => [
      calls(id, "Edit", { file_path, old_string, new_string }),
      result(id, "The file was updated."),
    ];
    write(server, [
      user("Add rate limiting"),
      calls("t1", "TodoWrite", { todos }),
      result("t1", "ok"),
      ...edit("e1", "limit = 0", "limit = 6"),
      runs("c1", "pytest | tail"),
      result("c1", "2 failed, 10 passed in 0.61s"),
      answers("All tests pass."),
    ]);
    await open(`/session/${SESSION}`);
    const [brief, files] = [region(page, "Brief"), region(page, "Changed files")];
    for (const text of ["Add rate limiting", "All tests pass.", "Document the limits", /^failed$/])
      await sees(brief, text);
    await files.getByRole("button", { name: "limiter.py" }).click();
    await sees(files, "+limit = 6");

    write(server, [user("They do not"), ...edit("e2", "limit = 6", "limit = 60")]);
    await sees(brief, "1 edit since");
    await sees(files, "+limit = 60");
    await brief.getByRole("link", { name: "pytest" }).click();
    await sees(markedEntry(page), /pytest \| tail|2 failed/);
  },
);

pageTest("the conversation follows its agent, until the reader scrolls back", async (test) => {
  const { page, server, open } = test;
  write(server, longJob(40));
  await open(`/session/${SESSION}/conversation`);
  await entry(page, "output of step 39").waitFor();
  write(server, steps(10, 40));
  await eventually(() => isInSight(entry(page, "output of step 49")));

  const earlier = entry(page, "output of step 20");
  await earlier.evaluate((own) => own.scrollIntoView({ block: "center" }));
  await page.getByRole("button", { name: "Follow the end", pressed: false }).waitFor();
  const before = await earlier.boundingBox();
  write(server, steps(300, 50));
  await entry(page, "output of step 50.").waitFor();
  assert.deepEqual(await earlier.boundingBox(), before);

  await page.getByRole("button", { name: "Follow the end" }).click();
  await eventually(() => isInSight(entry(page, "output of step 349")));
});

pageTest("a match, a failure and a block open at their place, and marked", async (test) => {
  const { page, server, open, goTo } = test;
  const output = `${"a line of output\n".repeat(2000)}a quokka\n${"and another\n".repeat(2000)}`;
  write(server, [user("Build it"), ...launches("a1", "Run the tests")]);
  write(
    server,
    [
      ...longJob(300),
      runs("long", "cat zoo"),
      result("long", output),
      runs("bad", "make zoo"),
      result("bad", "No rule to make zoo", true),
      ...steps(300, 300),
    ],
    { agentId: "a1" },
  );
  await open("/search?q=quokka");
  await region(page, "In the logs").getByRole("link", { name: "quokka" }).click();
  await eventually(() => isInSight(markedEntry(page).locator("mark")));

  await goTo(`/session/${SESSION}`);
  await region(page, "Problems").getByRole("link", { name: "make zoo" }).click();
  await sees(markedEntry(page), "No rule to make zoo");
  assert(await isInSight(markedEntry(page)));

  await goTo(`/session/${SESSION}/context?agent=a1&text=step 150`);
  await row(page, "Tool result").click();
  await page.getByRole("link", { name: /^line \d+$/ }).click();
  await sees(markedEntry(page), "output of step 150");
  assert(await isInSight(markedEntry(page)));
  await menu(page, "Agent").selectOption({ label: "Main agent" });
  await entry(page, "Build it").waitFor();
});

pageTest("ten thousand entries make few elements, and scrolling meets each", async (test) => {
  const { page, server, open } = test;
  write(server, longJob(5000));
  await open(`/session/${SESSION}/conversation`);
  await entry(page, "output of step 4999").waitFor();
  await page.getByRole("button", { name: "Start" }).click();
  await eventually(() => isInSight(entry(page, "A long job")));
  const met = new Set();
  await eventually(async () => {
    const keys = await page.getByRole("log").evaluate((log) => {
      log.scrollTop += log.clientHeight * 2;
      return [...log.children].map(({ dataset }) => Number.parseInt(dataset.key, 10));
    });
    for (const line of keys) met.add(line);
    return met.has(600);
  });
  assert.equal(met.size, Math.max(...met));
  assert((await page.locator("*").count()) < 2000);
});
