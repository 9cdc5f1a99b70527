// The MCP Inspector's check that every client can take the tools' schemas.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { inRepository } from "../browser/server.js";

test("tools/list passes --strict with no warning", (t) => {
  const home = mkdtempSync(join(tmpdir(), "subwatch-"));
  t.after(() => rmSync(home, { recursive: true, force: true }));
  const words = [
    inRepository("tests/conformance/node_modules/.bin/mcp-inspector"),
    ...[
      "--cli",
      inRepository("target/release/subwatch"),
      "mcp",
      "--method",
      "tools/list",
      "--strict",
    ],
  ];
  const env = { HOME: home, CLAUDE_CONFIG_DIR: home, CODEX_HOME: home };
  const { status, stdout, stderr } = spawnSync(process.execPath, words, { env, encoding: "utf8" });
  // A warning goes to stderr, and leaves the status at 0.
  assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
  assert(JSON.parse(stdout).tools.some((tool) => tool.name === "get_last_tools"));
});
