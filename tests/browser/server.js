// `subwatch serve` in a home folder of its own.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const BINARY = inRepository("target/release/subwatch");

export async function startServer({ flags = [], zone = "UTC" } = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "subwatch-")));
  const env = {
    HOME: home,
    CLAUDE_CONFIG_DIR: join(home, "claude"),
    CODEX_HOME: join(home, "codex"),
    XDG_CACHE_HOME: inRepository("target/tmp"),
    TZ: zone,
  };
  const child = spawn(BINARY, ["serve", "--port", "0", ...flags], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "exit");
  const stop = async () => {
    child.kill();
    child.kill("SIGCONT");
    await ended;
    rmSync(home, { recursive: true, force: true });
  };
  const run = (...words) => execFileSync(BINARY, words, { env, encoding: "utf8" }).trim();
  for await (const line of createInterface(child.stdout)) {
    const [link, url, token] = line.match(/(http:\S+)\/#token=(\w+)/) ?? [];
    if (link)
      return {
        home,
        pid: child.pid,
        link,
        url,
        token,
        run,
        stop,
        signal: (name) => child.kill(name),
      };
  }
  throw new Error("subwatch serve ended without printing its link");
}
