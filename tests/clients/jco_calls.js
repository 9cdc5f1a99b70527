// Reads [[export, ...arguments], ...] as JSON, calls each through jco, and prints the replies. See
// embedded.py.

import { readFileSync } from "node:fs";
import { openLogs } from "../../examples/embed/open-logs.js";

const [component, root] = process.argv.slice(2);
const exports = await openLogs(component, root);

const replies = JSON.parse(readFileSync(0, "utf8")).map(([name, ...values]) => {
  try {
    return exports[name.replace(/-(.)/g, (_, letter) => letter.toUpperCase())](
      ...values.map((v) => v ?? undefined),
    );
  } catch (error) {
    return { error: `${error.payload.tag}: ${error.payload.val}` };
  }
});
const plain = (_, value) =>
  typeof value === "bigint" ? Number(value) : ArrayBuffer.isView(value) ? [...value] : value;
console.log(JSON.stringify(replies, plain));
