#!/usr/bin/env node
// The npm package's `codegraph`. It runs the native program from this platform's package, and ends as that ends.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const isWindows = process.platform === "win32";

/** @type {NodeJS.Signals[]} */
const SIGNALS = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** @returns {string} */
function nativeProgram() {
  const { name } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
  const native = `${name}-${process.platform}-${process.arch}`;
  try {
    return join(dirname(require.resolve(`${native}/package.json`)), "bin", isWindows ? "codegraph.exe" : "codegraph");
  } catch {
    return fail(
      `the package ${native} is not installed. Install ${name} again with its optional dependencies, ` +
        "or build from source if this platform has no package.",
    );
  }
}

const program = nativeProgram();

// The listeners come first, or an early signal would end the launcher and leave the program running.
for (const signal of SIGNALS) {
  // A Windows console tells the program itself, and `kill` there would end it with no chance to clean up.
  process.on(signal, () => isWindows || child.kill(signal));
}

const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run ${program}: ${error.message}`));
child.on("exit", (code, signal) => {
  process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
  // Node.js gives some other signals a meaning of its own, so those are reported as a shell reports them.
  if (signal && SIGNALS.includes(signal)) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
