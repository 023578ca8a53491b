// Finding one's way among the symbols of the map, in a headless browser.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openStage } from "./stage.js";

/** @typedef {import("./stage.js").Page} Page */

/** @type {(count: number, line: (n: number) => string) => string} */
const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");

const stage = await openStage();
after(stage.close);
const shop = stage.repository("shop", {
  "store/driver.ts": "export interface Driver {\n  save(): void;\n}\n",
  "store/sqlite/driver.ts": `import { Driver } from '../driver';
export interface Sqlite { size: number }\nexport class Sqlite implements Driver {\n  save() {\n  }\n}\n`,
  "web/app.ts": `import { Driver } from '../store/driver';\nimport { batched } from 'library';
export class App {\n  private onKey = batched((driver: Driver) => {\n    driver.save();\n  }, 5).cancellable;\n}\n`,
  "web/long.ts": lines(130, (n) => `export function step${n}() {}`),
});
const map = stage.codegraph(shop, "map", "--no-open").path;

/** @type {(page: Page, name: string) => Promise<void>} */
const seesHeading = (page, name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();

/** @type {(page: Page, title: string) => import("playwright-core").Locator} */
const listed = (page, title) =>
  page.locator("aside section", { has: page.getByText(title, { exact: true }) }).locator("a");

/** @type {(page: Page) => Promise<string>} */
const transform = (page) => page.locator(".world").evaluate((it) => it.style.transform);

test("callers and callees are links to symbols, through an interface and from a field that holds code", () =>
  stage.visit(map, "#f=web/app.ts&s=App.onKey", async (page) => {
    await listed(page, "Calls").filter({ hasText: "Sqlite.save" }).click();
    await seesHeading(page, "Sqlite.save");
    await listed(page, "Called by").filter({ hasText: "App.onKey" }).click();
    await seesHeading(page, "App.onKey");
  }));

test("a link means the class before the interface of its name, and a dead one says so", async () => {
  for (const [key, kind] of [
    ["Sqlite", "class"],
    ["Sqlite:2", "interface"],
  ]) {
    await stage.visit(map, `#f=store/sqlite/driver.ts&s=${key}`, async (page) =>
      assert.equal(await page.locator(".heading h2").textContent(), kind),
    );
  }
  await stage.visit(map, "#f=web/app.ts&s=Gone", (page) => page.getByText("This file has no symbol Gone.").waitFor());
});

test("search takes words of the path, puts bodies before signatures, and counts what it leaves out", () =>
  stage.visit(map, "", async (page) => {
    for (const [typed, expected] of [
      ["save", ["Sqlite.save", "Driver.save"]],
      ["store/sql save", ["Sqlite.save"]],
    ]) {
      await page.keyboard.type(`/${typed}`);
      await page.getByRole("option").first().waitFor();
      assert.deepEqual(await page.locator("[role=option] > :first-child").allInnerTexts(), expected);
      await page.keyboard.press("Escape");
    }
    await page.keyboard.type("/step");
    await page.getByText("30 more").waitFor();
  }));

test("Back leads from a symbol to its file, with the place kept", () =>
  stage.visit(map, "#f=web/long.ts", async (page) => {
    await page.keyboard.press("PageDown");
    const place = await transform(page);
    await page.getByText("step30", { exact: true }).click();
    await seesHeading(page, "step30");
    await page.evaluate(() => history.back());
    await seesHeading(page, "long.ts");
    assert.equal(await transform(page), place);
  }));

test("a narrow window keeps the selection in sight, its text legible and the breadcrumb clear", () =>
  stage.visit(map, "#f=web/long.ts&s=step100", async (page) => {
    await page.setViewportSize({ width: 400, height: 800 });
    await page.waitForFunction(() => {
      const { top, height } = document.querySelector(".selected")?.getBoundingClientRect() ?? new DOMRect();
      return top > 0 && top < 500 && height > 19 && height < 21;
    });
    const [crumbs, search] = await Promise.all(["nav", ".search"].map((it) => page.locator(it).boundingBox()));
    assert.ok(crumbs && search && crumbs.y + crumbs.height <= search.y);
  }));

test("two fingers zoom, and one key leads to the panel", () =>
  stage.visit(map, "#f=web/app.ts", async (page) => {
    const scale = async () => Number(/scale\((.*)\)/.exec(await transform(page))?.[1]);
    const before = await scale();
    /** @type {(type: string, pointerId: number, clientX: number) => Promise<void>} */
    const touch = (type, pointerId, clientX) =>
      page.locator(".viewport").dispatchEvent(type, { pointerType: "touch", pointerId, clientX, clientY: 300 });
    await touch("pointerdown", 1, 300);
    await touch("pointerdown", 2, 400);
    await touch("pointermove", 2, 450);
    assert.equal(((await scale()) / before).toFixed(2), "1.50");
    await page.keyboard.press("p");
    assert.equal(await page.evaluate(() => document.activeElement?.tagName), "ASIDE");
  }));

test("the theme outlives a reload, and the dashboard says when it was written", () =>
  stage.visit(stage.codegraph(shop, "dashboard", "--no-open").path, "", async (page) => {
    await page.getByRole("button", { name: "Switch between light and dark" }).click();
    await page.reload();
    await page.getByText(/^Written .*\d:\d\d/).waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.style.colorScheme), "dark");
  }));
