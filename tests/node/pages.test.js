// The map and the dashboard, in a headless browser.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { IS_FIREFOX, openStage } from "./stage.js";

/** @typedef {import("./stage.js").Page} Page */

const MARKUP = `</script><img src=x onerror=alert(1)><!--"&amp;`;
const ODD_FILE = `odd/+a&s=b #1 100% ${MARKUP}.ts`;
/** @type {(n: number) => string} Each imports the three before it, which is more than a picture can hold. */
const widget = (n) => [1, 2, 3].map((back) => (n >= back ? `import './w${n - back}';\n` : "")).join("");

const stage = await openStage();
after(stage.close);
const shop = stage.repository("shop", {
  "package.json": JSON.stringify({ name: "shop", description: `Sells ${MARKUP}`, main: "src/main.ts" }),
  "src/main.ts": "import { pay } from './till/pay';\npay();\n",
  "src/till/pay.ts": "import { Ledger } from '../books/ledger';\nexport const pay = () => new Ledger().post();\n",
  "src/books/README.md": "Double-entry accounts.\n",
  "src/books/audit.ts": "export function audit() {}\n",
  "src/books/unused.ts": "export function unused() {}\n",
  "src/books/ledger.ts": `// Keeps entries in order.\n\nimport { audit } from './audit';
export class Ledger {\n  post() { this.check(); }\n  check() { audit(); }\n  close() {}\n}\n`,
  [ODD_FILE]: `/** Says ${MARKUP} aloud. */\nexport function odd(tag: '${MARKUP}') {}\n`,
  ...Object.fromEntries(["user", "b", "c", "d"].map((it) => [`odd/${it}.ts`, `import '../${ODD_FILE}';\n`])),
  ...Object.fromEntries(Array.from({ length: 24 }, (_, n) => [`src/widgets/w${n}.ts`, widget(n)])),
});
const map = stage.codegraph(shop, "map", "--no-open").path;

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const box = (page, name) => page.locator(".box").filter({ has: page.getByText(name, { exact: true }) });

/** @type {(page: Page, selector: string) => Promise<string[]>} */
const names = async (page, selector) =>
  (await page.locator(`${selector} :is(.title, .badge + *)`).allInnerTexts()).sort();

/** @type {(page: Page, title: string, hash: string) => Promise<void>} */
async function arrivesAt(page, title, hash) {
  // A selected card has the same heading as the level that it opens, so the window's title tells them apart.
  const place = /^#[df]=([^&]*)/.exec(hash)?.[1] ?? title;
  await page.waitForFunction((wanted) => document.title === wanted, `${place} · map`);
  await page.getByRole("heading", { level: 1, name: title, exact: true }).waitFor();
  assert.equal(new URL(page.url()).hash, hash);
}

test("a click traces, another drills in, and Esc goes back up", () =>
  stage.visit(map, "", async (page) => {
    assert.match(await page.locator("aside").innerText(), /Entry point.*\s+main\.ts[^]*Hub[^]*Largest module/);
    assert.match(await box(page, "books").innerText(), /Double-entry accounts/);
    await box(page, "till").click();
    assert.deepEqual([await names(page, ".box.dependent"), await names(page, ".box.dependency")], [["src"], ["books"]]);

    await box(page, "books").click();
    await box(page, "books").click();
    await arrivesAt(page, "books", "#d=src/books");
    assert.deepEqual(await names(page, ".card"), ["audit.ts", "ledger.ts", "unused.ts"]);
    await box(page, "ledger.ts").click();
    assert.deepEqual(await page.locator(".pill.dependent").allInnerTexts(), ["till"]);
    assert.deepEqual(
      [await names(page, ".box.dependency"), await names(page, ".dimmed")],
      [["audit.ts"], ["unused.ts"]],
    );

    await box(page, "ledger.ts").click();
    await arrivesAt(page, "ledger.ts", "#f=src/books/ledger.ts");
    assert.deepEqual(await names(page, ".card"), ["audit.ts", "pay.ts"]);
    assert.match(await page.locator("aside").innerText(), /Keeps entries in order/);
    await box(page, "check").click();
    await arrivesAt(page, "Ledger.check", "#f=src/books/ledger.ts&s=Ledger.check");
    assert.deepEqual(
      [await names(page, ".box.dependent"), await names(page, ".box.dependency")],
      [["post"], ["audit.ts"]],
    );

    for (const [title, hash] of [
      ["ledger.ts", "#f=src/books/ledger.ts"],
      ["books", "#d=src/books"],
      ["shop", ""],
    ]) {
      await page.keyboard.press("Escape");
      await arrivesAt(page, title, hash);
    }
  }));

test("deep links open their place, and a dead one says so", async () => {
  await stage.visit(map, "#d=src", (page) => arrivesAt(page, "src", "#d=src"));
  const symbol = "#f=src/books/ledger.ts&s=Ledger.post";
  await stage.visit(map, symbol, (page) => arrivesAt(page, "Ledger.post", symbol));
  await stage.visit(map, "#f=gone%.ts", async (page) =>
    assert.match(await page.getByRole("alert").innerText(), /no file gone%/),
  );
});

test("search finds symbols, files and folders", () =>
  stage.visit(map, "", async (page) => {
    for (const [typed, title, hash] of [
      ["CHECK", "Ledger.check", "#f=src/books/ledger.ts&s=Ledger.check"],
      ["books/aud", "audit.ts", "#f=src/books/audit.ts"],
      ["widg", "widgets", "#d=src/widgets"],
    ]) {
      await page.keyboard.type(`/${typed}\n`);
      await arrivesAt(page, title, hash);
    }
    await page.keyboard.type("/zebra");
    await page.getByText("Nothing has that name.").waitFor();
    await page.keyboard.press("Escape");
    await page.keyboard.type("/unused");
    await page.getByRole("option").first().click();
    await arrivesAt(page, "unused.ts", "#f=src/books/unused.ts");
  }));

test("the keyboard alone reaches a file", () =>
  stage.visit(map, "#d=src/till", async (page) => {
    for (const key of ["Tab", "Tab", "Enter", "Enter"]) await page.keyboard.press(key);
    await arrivesAt(page, "pay.ts", "#f=src/till/pay.ts");
  }));

test("a drag pans and selects nothing, and the wheel zooms", () =>
  stage.visit(map, "", async (page) => {
    const place = async () => (await box(page, "books").boundingBox()) ?? assert.fail("not shown");
    const before = await place();
    await page.mouse.move(before.x + 20, before.y + 20);
    await page.mouse.down();
    await page.mouse.move(before.x + 120, before.y - 30, { steps: 4 });
    await page.mouse.up();
    const dragged = await place();
    assert.deepEqual([dragged.x - before.x, dragged.y - before.y].map(Math.round), [100, -50]);
    assert.equal(await page.locator(".selected").count(), 0);
    await page.mouse.wheel(0, -200);
    await page.waitForFunction(
      (width) => (document.querySelector(".card")?.getBoundingClientRect().width ?? 0) > width * 1.2,
      before.width,
    );
  }));

test("a crowded folder shows every file, none on another, and says how many links it drew", () =>
  stage.visit(map, "#d=src/widgets", async (page) => {
    const cards = await page
      .locator(".card")
      .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
    const clashes = cards.filter((a) =>
      cards.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom),
    );
    assert.deepEqual([cards.length, clashes], [24, []]);
    await page.getByText(`${await page.locator(".arrow").count()} of 66 links are drawn`).waitFor();
    await box(page, "w12.ts").dispatchEvent("click");
    assert.equal(await page.locator(".arrow:not(.faint)").count(), 6);
  }));

test("markup in a path, a doc or a signature stays text", () =>
  stage.visit(map, "", async (page) => {
    await page.keyboard.type("/odd/user\n");
    await page.locator(".card", { hasText: "onerror" }).click();
    await page.locator(".symbol").click();
    await page.reload();
    assert.ok((await page.locator(".heading").innerText()).includes(`Says ${MARKUP}`));
    assert.ok((await page.locator(".source").innerText()).includes(MARKUP));
    assert.equal(await page.locator("img").count(), 0);
  }));

test("both pages follow the system's colours, and can be switched", async () => {
  for (const file of [map, stage.codegraph(shop, "dashboard", "--no-open").path]) {
    await stage.visit(file, "", async (page) => {
      const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      const light = await ground();
      const toggle = page.getByRole("button", { name: "Switch between light and dark" });
      // The driver cannot change the system's colours in Firefox, so there only the switch is tried.
      await (IS_FIREFOX ? toggle.click() : page.emulateMedia({ colorScheme: "dark" }));
      assert.notEqual(await ground(), light);
      await toggle.click();
      assert.equal(await ground(), light);
    });
  }
});

test("the dashboard gives the account of the log, and keeps names as text", async () => {
  const log = path.join(stage.codegraph(shop, "status").data, "usage.jsonl");
  fs.copyFileSync(new URL("../../fixtures/usage/v1.jsonl", import.meta.url), log);
  await stage.visit(stage.codegraph(shop, "dashboard", "--no-open").path, "", async (page) => {
    const text = (await page.locator("main").innerText()).replace(/\s+/g, " ");
    const lines = ["ESTIMATED NET SAVING +9,900", "Denials that were overridden 1 −300", "large-read 2 1", "show 2 1"];
    for (const line of [...lines, "Method: A token", "typescript 34", `${ODD_FILE} 4`])
      assert.ok(text.includes(line), `${line}: ${text}`);
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("a repository without source gets pages that say so", async () => {
  const empty = stage.repository("empty", { "notes.txt": "" });
  for (const [command, text] of [
    ["dashboard", "Nothing is logged"],
    ["map", "No source files are indexed"],
  ]) {
    await stage.visit(stage.codegraph(empty, command, "--no-open").path, "", (page) => page.getByText(text).waitFor());
  }
});
