#!/usr/bin/env node
// Starts the binary of this platform, which npm installed as an optional dependency.

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

/** @type {NodeJS.Signals[]} */
const PASSED_ON = ["SIGINT", "SIGTERM", "SIGHUP"];

const isWindows = process.platform === "win32";
// Windows on Arm runs x86-64 programs.
const platformPackage = `@subwatch/${process.platform}-${isWindows ? "x64" : process.arch}`;

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`subwatch: ${message}`);
  process.exit(1);
}

function findBinary() {
  try {
    return require.resolve(`${platformPackage}/subwatch${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${platformPackage}, which holds the program, is not installed. Install it ` +
        "beside this one, or install again without --omit=optional. There are packages for " +
        "macOS, Windows, and Linux with glibc, on x64 and arm64. Elsewhere, build with cargo.",
    );
  }
}

const binary = findBinary();
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`${binary} cannot be started: ${error.message}`));

for (const signal of PASSED_ON) {
  // On Windows the console tells the child itself, and `kill` would leave it no time to wind up.
  process.on(signal, () => isWindows || child.kill(signal));
}
// A shell reports death by a signal in the same way.
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
