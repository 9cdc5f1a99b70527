// Prints each agent of a session with its state, through jco. In this folder:
//
//   npm install && npm run transpile
//   node agents.js ../../fixtures 5d0c0de5

import { realpathSync } from "node:fs";
import { _setPreopens } from "@bytecodealliance/preview2-shim/filesystem";
import { getAgentStates } from "./generated/subwatch.js";

const [folder = ".", session] = process.argv.slice(2);

// The shim does not make a folder read-only; see docs/embedding.md.
const root = realpathSync(folder);
_setPreopens({ [root]: root });

for (const agent of getAgentStates(session, Date.now() / 1000, undefined).agents) {
  console.log(`${agent.agentId} is ${agent.state}: ${agent.evidence}`);
}
