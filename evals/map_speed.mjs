#!/usr/bin/env node
// Time a map in headless Chromium: until its first frame, and until the first search has led somewhere. See docs/map.md.
import { pathToFileURL } from "node:url";
import { launchChromium } from "../tests/node/stage.js";

const RUNS = 5;

if (process.argv.length !== 3) {
  console.error("usage: map_speed.mjs MAP.html");
  process.exit(2);
}
const browser = await launchChromium();
/** @type {Record<string, number[]>} */
const times = { open: [], "first search": [] };
for (let run = 0; run < RUNS; run++) {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(process.argv[2]).href);
  const nextFrame = async () =>
    Number(
      await page.evaluate(
        "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))",
      ),
    );
  const opened = await nextFrame();
  await page.keyboard.type("/e\n");
  await page.waitForURL(/#/);
  times.open.push(opened);
  times["first search"].push((await nextFrame()) - opened);
  await page.close();
}
await browser.close();
for (const [name, all] of Object.entries(times)) {
  console.log(`${name}: median ${all.sort((a, b) => a - b)[RUNS >> 1].toFixed(0)} ms of ${RUNS}`);
}
