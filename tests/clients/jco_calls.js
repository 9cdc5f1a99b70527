// Reads [[export, ...arguments], ...] as JSON, calls each through jco, and prints the replies. See
// embedded.py.

import { readFileSync } from "node:fs";

const SHIM = "../../examples/embed/node_modules/@bytecodealliance/preview2-shim";
const { _setPreopens } = await import(`${SHIM}/dist/nodejs/filesystem.js`);
const exports = await import("../../examples/embed/generated/subwatch.js");
const root = process.argv[2];
_setPreopens({ [root]: root });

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
