// Each text is its block's own, and each figure comes with its caveat.

import assert from "node:assert/strict";
import { details, openTab, pageTests, region, row, sees } from "./browser.js";
import {
  ago,
  answers,
  answersAs,
  attachment,
  inOneResponse,
  launches,
  onOneLine,
  result,
  runs,
  SESSION,
  steps,
  user,
  write,
  writeCodex,
} from "./logs.js";

const pageTest = pageTests();

/** Chooses a row, and returns its text once that has `words`. */
async function textOf(page, chosen, words) {
  await chosen.click();
  await sees(details(page).locator("pre"), words);
  return (await details(page).locator("pre").allTextContents()).join("\n");
}

pageTest("blocks that share a line each have their own text", async (test) => {
  const { page, server, open, goTo } = test;
  const snapshot = {
    type: "prompt_snapshot",
    systemPrompt: ["Be brief."],
    tools: [{ name: "Bash", description: "Runs a command." }],
  };
  write(server, [
    attachment(snapshot),
    user("Count"),
    onOneLine(runs("pears", "wc pears"), runs("plums", "wc plums")),
  ]);
  await open(`/session/${SESSION}/context`);
  assert.doesNotMatch(await textOf(page, row(page, "Tool definitions"), "Runs a"), /brief/);
  write(server, [onOneLine(result("pears", "twelve"), result("plums", "forty"))]);
  const plums = row(page, "wc plums").filter({ hasText: "Tool result" });
  assert.equal(await textOf(page, plums, "forty"), "forty");
  await openTab(page, "Trace");
  assert.doesNotMatch(await textOf(page, row(page, "wc pears"), "twelve"), /forty|plums/);

  const environment = "<environment_context>bash</environment_context>";
  const thread = writeCodex(server, "# AGENTS.md instructions\nUse tabs.", environment);
  await goTo(`/session/${thread}/context`);
  assert.equal(await textOf(page, row(page, "Environment"), "bash"), environment);
});

pageTest("a turn has its whole response, also while that is written", async (test) => {
  const { page, server, open, goTo } = test;
  const [first, second] = inOneResponse(answers("First a look."), runs("c1", "ls src"));
  write(server, [user("Go"), first]);
  await open(`/session/${SESSION}/tokens`);
  await textOf(page, row(page, "Main agent"), "First a look.");
  write(server, [second]);
  await sees(details(page), "ls src");
  await sees(details(page), "First a look.");

  await goTo(`/session/${writeCodex(server, "Hello")}/tokens`);
  assert.equal(await textOf(page, row(page, "100,000"), "written"), "They are written.");
});

pageTest("a response has one number among turns and among blocks", async (test) => {
  const { page, server, open } = test;
  write(server, ago(90, [user("Go"), ...launches("a1", "Help")]));
  write(server, ago(60, [user("Help"), ...steps(5)]), { agentId: "a1" });
  await open(`/session/${SESSION}/tokens`);
  write(server, [answers("The help is done.", 77_000)]);
  await row(page, "77,000").click();
  await sees(details(page), "Turn 6: Main agent");
  await openTab(page, "Context window");
  assert.equal(await row(page, "Answer").locator(".place").textContent(), "6");
});

pageTest("a cost says when it has no price, or is a lower bound", async (test) => {
  const { page, server, open, goTo } = test;
  const showsCostAs = async (figure) => {
    await goTo("/");
    await sees(region(page, "Cost").locator(".headline"), figure);
    await sees(region(page, "Recent sessions"), figure);
    const overview = await page.locator("main").innerText();
    await goTo(`/session/${SESSION}/tokens`);
    await sees(page.locator(".session-head"), figure);
    await sees(region(page, "By agent"), figure);
    await sees(region(page, "By turn"), /^no price$/);
    return overview + (await page.locator("main").innerText());
  };
  write(server, [user("Count the pears"), answersAs("homemade-7b", "Twelve.")]);
  await open();
  assert.doesNotMatch(await showsCostAs(/^no price$/), /\$/);
  write(server, [user("And the plums"), answers("Forty.", 100_000)]);
  await showsCostAs(/^at least \$0\.50$/);
});

pageTest("a recorded call has its whole argument", async ({ page, server, open }) => {
  const text = `${"word ".repeat(100)}end`;
  const tokens = { input_tokens: 10, output_tokens: 2, latency_ms: 900 };
  const trace = [{ tool: "say", args: { text }, status: "ok" }];
  const loop_result = { trace, turns: [tokens], ...tokens, total_tokens: 12 };
  const recording = await fetch(`${server.url}/api/sessions`, {
    method: "POST",
    headers: { Authorization: `Bearer ${server.token}` },
    body: JSON.stringify({ prompt: "Speak", model_id: "claude-opus-4-7", loop_result }),
  });
  await open(`/session/${(await recording.json()).result}/trace`);
  assert.equal(await textOf(page, row(page, "say"), "word"), `text: ${text}`);
});
