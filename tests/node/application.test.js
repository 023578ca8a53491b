// The map of a web application, in a headless browser.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openStage } from "./stage.js";

/** @typedef {import("./stage.js").Page} Page */

const stage = await openStage();
after(stage.close);
const shop = stage.repository("shop", {
  "server/requirements.txt": "fastapi\n",
  "server/main.py": "from api.orders import router\n",
  "server/api/orders.py": `from fastapi import APIRouter\nfrom store.orders import load\nrouter = APIRouter()
@router.get("/orders")\ndef list_orders():\n    return load()\n`,
  "server/api/test_orders.py": "from store.orders import load\n",
  "server/store/orders.py": "def load(): ...\n",
  "server/store/schema.sql": "CREATE TABLE orders (id INTEGER);\n",
  "web/pages/list.ts": "import { ask } from '../client/ask';\nexport const list = () => ask();\n",
  "web/client/ask.ts": "export function ask() {\n  return fetch('/orders');\n}\n",
  ...Object.fromEntries(["de", "fr", "pt_BR"].map((it) => [`web/lang/${it}/words.ts`, "export default { a: 'b' };\n"])),
});
const map = stage.codegraph(shop, "map", "--no-open").path;

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const card = (page, name) => page.locator(".card").filter({ has: page.getByText(name, { exact: true }) });

/** @type {(page: Page, title: string) => import("playwright-core").Locator} */
const listed = (page, title) =>
  page.locator("aside section", { has: page.getByText(title, { exact: true }) }).locator("a");

/** @type {(page: Page, name: string) => Promise<void>} */
const seesHeading = (page, name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();

test("the overview has the two sides apart, their routes and tables, and no translations", () =>
  stage.visit(map, "", async (page) => {
    assert.deepEqual(await page.locator(".caption", { hasText: " end" }).allTextContents(), [
      "Front end · 2 files",
      "Back end · 4 files · 1 route · 1 table",
    ]);
    const border = (await page.getByText("Back end ·").boundingBox())?.x ?? assert.fail("no back end");
    const sides = await page
      .locator(".card .title")
      .evaluateAll((all, x) => all.map((it) => `${it.textContent} ${it.getBoundingClientRect().x < x}`), border);
    assert.deepEqual(sides.sort(), ["api false", "client true", "pages true", "server false", "store false"]);
    await listed(page, "Tables").click();
    await seesHeading(page, "orders");
    await page.evaluate(() => history.back());
    await listed(page, "Routes").filter({ hasText: "GET /orders" }).click();
    await seesHeading(page, "list_orders");
  }));

test("a request is followed on every level, and marked as one", () =>
  stage.visit(map, "", async (page) => {
    assert.equal(await page.locator(".arrow.request").count(), 1);
    await card(page, "client").click();
    assert.equal(await page.locator(".arrow.request.dependency").count(), 1);
    await listed(page, "Sends requests to").click();
    await seesHeading(page, "api");
    assert.match(await listed(page, "Requested by").innerText(), /client/);
    await page.keyboard.type("/list_orders\n");
    await seesHeading(page, "list_orders");
    await listed(page, "Requested by").click();
    await seesHeading(page, "ask");
    assert.match(await listed(page, "Sends requests to").innerText(), /list_orders/);
    assert.equal(await listed(page, "Calls").count(), 0);
  }));

test("a card opens on as many files and imports as it counted", () =>
  stage.visit(map, "", async (page) => {
    const facts = () => page.locator(".heading .muted").innerText();
    for (const [name, hash] of [
      ["api", "#d=server/api"],
      ["server", "#m=server"],
    ]) {
      await card(page, name).click();
      const outside = [await facts(), await listed(page, "Dependencies").allInnerTexts()];
      await card(page, name).click();
      await page.getByText("Subsystem", { exact: true }).waitFor();
      assert.equal(new URL(page.url()).hash, hash);
      assert.deepEqual([await facts(), await listed(page, "Uses").allInnerTexts()], outside);
      await page.keyboard.press("Escape");
      await seesHeading(page, "shop");
    }
  }));

test("dimmed text keeps a contrast of 4.5 in both themes", () =>
  stage.visit(map, "", async (page) => {
    await card(page, "pages").click();
    for (const scheme of ["light", "dark"]) {
      const ratios = await page.locator(".dimmed :is(.title, .purpose, .facts)").evaluateAll((all, theme) => {
        document.documentElement.style.colorScheme = theme;
        const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
        if (!canvas) return [];
        /** @param {string} colour */
        const luminance = (colour) => {
          canvas.fillStyle = colour;
          canvas.fillRect(0, 0, 1, 1);
          const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((it) => (it / 255) ** 2.2);
          return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
        };
        return all.map((it) => {
          const { color, opacity } = getComputedStyle(it);
          const ground = getComputedStyle(it.closest(".box") ?? it).backgroundColor;
          const [dark, light] = [color, ground].map(luminance).sort((a, b) => a - b);
          return opacity === "1" ? light / dark : 0;
        });
      }, scheme);
      assert.ok(ratios.length > 0 && Math.min(...ratios) >= 4.5, `${scheme}: ${ratios}`);
    }
  }));
