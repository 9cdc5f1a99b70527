// Loads the component in Node, through jco.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, realpath, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { _setPreopens } from "@bytecodealliance/preview2-shim/filesystem";

// What jco writes imports the shim, so it has to lie where node_modules is found.
const GENERATED = fileURLToPath(new URL("generated", import.meta.url));

/**
 * Gives the exports of `wit/world.wit`, in camel case, over the logs in `folder`.
 * @param {string} component
 * @param {string} folder
 */
export async function openLogs(component, folder) {
  // The shim does not make a folder read-only; see docs/embedding.md.
  const root = await realpath(folder);
  _setPreopens({ [root]: root });

  const wasm = await readFile(component);
  const kept = join(GENERATED, createHash("sha256").update(wasm).digest("hex"));
  if (!existsSync(kept)) await transpileInto(kept, wasm);
  return import(pathToFileURL(join(kept, "subwatch.js")).href);
}

/**
 * This takes seconds, so it is done once for each component.
 * @param {string} folder
 * @param {Uint8Array} wasm
 */
async function transpileInto(folder, wasm) {
  const { transpile } = await import("@bytecodealliance/jco");
  const { files } = await transpile(wasm, { name: "subwatch", noTypescript: true });
  await mkdir(GENERATED, { recursive: true });
  const draft = await mkdtemp(`${folder}-`);
  for (const [name, bytes] of Object.entries(files)) {
    await mkdir(dirname(join(draft, name)), { recursive: true });
    await writeFile(join(draft, name), bytes);
  }
  await rename(draft, folder);
}
