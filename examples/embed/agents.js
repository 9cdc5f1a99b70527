// Prints each agent of a session with its state, through jco. In this folder:
//
//   npm install
//   node agents.js ../../target/subwatch.wasm ../../fixtures 5d0c0de5

import { openLogs } from "./open-logs.js";

const [component, folder, session] = process.argv.slice(2);
if (!component || !folder) {
  console.error("usage: node agents.js COMPONENT FOLDER [SESSION]");
  process.exit(2);
}

const { callTool } = await openLogs(component, folder);
const given = JSON.stringify({ session_id: session });
const reply = JSON.parse(callTool("get_agent_states", given, Date.now() / 1000, undefined));
for (const agent of reply.agents) {
  console.log(`${agent.agent_id} is ${agent.state}: ${agent.evidence}`);
}
