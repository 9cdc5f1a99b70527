// The official MCP conformance scenarios that apply to a server which offers only tools.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { after, test } from "node:test";
import { inRepository, startServer } from "../browser/server.js";

const SHARED = ["tools-list", "dns-rebinding-protection", "server-sse-multiple-streams"];
const SCENARIOS = {
  "2026-07-28": [...SHARED, "server-stateless", "http-header-validation", "caching"],
  "2025-11-25": [...SHARED, "server-initialize", "ping", "server-session-lifecycle"],
};

const server = await startServer("--root", inRepository("fixtures"));

// The suite sends no token. This adds one, and passes all else as it came, Host and Origin too.
const proxy = createServer((incoming, outgoing) => {
  const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${server.token}`];
  const onward = request(
    `${server.url}/mcp`,
    { method: incoming.method, headers, agent: false },
    (response) => {
      outgoing.writeHead(response.statusCode, response.rawHeaders).flushHeaders();
      response.pipe(outgoing);
    },
  );
  onward.on("error", () => outgoing.destroy());
  outgoing.on("close", () => onward.destroy());
  incoming.pipe(onward);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");

after(async () => {
  proxy.close().closeAllConnections();
  await server.stop();
});

function runScenario(version, scenario) {
  const words = [
    inRepository("tests/conformance/node_modules/.bin/conformance"),
    ...["server", "--url", `http://127.0.0.1:${proxy.address().port}/mcp`, "--timeout", "120000"],
    ...["--scenario", scenario, "--spec-version", version],
    ...["--expected-failures", inRepository("tests/conformance/expected-failures.yml")],
  ];
  return new Promise((resolve) => {
    execFile(process.execPath, words, { cwd: server.home }, (error, out, err) =>
      resolve({ error, report: out + err }),
    );
  });
}

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`${version} ${scenario}`, async (t) => {
      const { error, report } = await runScenario(version, scenario);
      assert.equal(error, null, report);
      // A scenario that the suite skips also exits with 0.
      const summary = report.match(/Passed: [1-9].*/);
      assert(summary, report);
      t.diagnostic(summary[0]);
    });
  }
}
