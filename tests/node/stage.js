// A scratch repository, the pages that codegraph writes for it, and a browser that reports whatever a page does wrong.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const BINARY = path.resolve(process.env.CODEGRAPH_TEST_BINARY ?? "target/debug/codegraph");
const PATH = process.env.PATH ?? "";

export const IS_FIREFOX = process.env.CODEGRAPH_TEST_BROWSER === "firefox";

/** @param {string[]} names */
const onPath = (names) =>
  names.flatMap((name) => PATH.split(path.delimiter).map((it) => path.join(it, name))).find(fs.existsSync) ??
  assert.fail(`none of ${names.join(", ")} is on PATH`);

/** @param {Record<string, string>} [env] */
export function launchChromium(env) {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: onPath(["chromium", "chromium-browser", "google-chrome"]), args, env });
}

/** @type {(env: Record<string, string>) => ReturnType<typeof firefox.launch>} This channel drives an unpatched build. */
const launchFirefox = (env) =>
  firefox.launch({ channel: "moz-firefox", executablePath: onPath(["firefox-esr", "firefox"]), env });

export async function openStage() {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "codegraph-test-"));
  const home = path.join(scratch, "home");
  const env = {
    PATH,
    HOME: home,
    CLAUDE_CONFIG_DIR: path.join(home, ".claude"),
    CODEGRAPH_HOME: path.join(scratch, "state"),
  };
  fs.mkdirSync(home);
  const browser = await (IS_FIREFOX ? launchFirefox : launchChromium)(env);
  return {
    /** @type {(name: string, files: Record<string, string>) => string} */
    repository(name, files) {
      const root = path.join(scratch, name);
      for (const [file, text] of Object.entries(files)) {
        fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
        fs.writeFileSync(path.join(root, file), text);
      }
      return root;
    },

    /** @type {(root: string, ...words: string[]) => any} */
    codegraph: (root, ...words) =>
      JSON.parse(execFileSync(BINARY, [...words, "--json"], { cwd: root, env, encoding: "utf8" })),

    /**
     * Fails if the page logs, throws, opens a dialog or asks for anything but itself.
     * @type {(file: string, hash: string, steps: (page: Page) => Promise<void>) => Promise<void>}
     */
    async visit(file, hash, steps) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, offline: true });
      page.setDefaultTimeout(15_000);
      const url = pathToFileURL(file).href;
      /** @type {string[]} */
      const faults = [];
      page.on("console", (message) => faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("dialog", (dialog) => dialog.dismiss().then(() => faults.push(dialog.message())));
      page.on("request", (request) => request.url().split("#")[0] === url || faults.push(request.url()));
      await page.goto(url + hash);
      try {
        await page.locator("h1").waitFor();
        await steps(page);
      } finally {
        await page.close();
        assert.deepEqual(faults, []);
      }
    },

    async close() {
      await browser.close();
      fs.rmSync(scratch, { recursive: true });
    },
  };
}
