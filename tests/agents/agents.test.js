// The real clients, each set up by `codegraph install`, against a scripted model. What counts is what the model is sent.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { CLIENTS } from "./clients.js";
import { openStage, write } from "./stage.js";

const GREETING = "ask codegraph in the shell";
const OUTLINE = "forSaleInAustria 14-25";
const BODY = "const isReduced";
const NET_OF = "export function netOf(gross: number, percent: number): number {";

/** @type {(text: string, part: string) => number} */
const count = (text, part) => text.split(part).length - 1;

/** @type {(text: string, part: string) => void} */
const assertHolds = (text, part) => assert.ok(text.includes(part), `no "${part}" in ${text.slice(-2500)}`);

for (const [title, client] of Object.entries(CLIENTS)) {
  test(`${title} hears every hook, and reaches the server and the commands`, async (context) => {
    const stage = await openStage(context, client);
    write(stage.root, client.hiding ?? {});
    stage.codegraph("install", "--client", client.name);
    const large = `${stage.root}/src/tax.ts`;
    const { first, last, results } = await stage.converse(
      client.read(large),
      client.read(large),
      client.search("postEntry", "src"),
      client.search("Math.sign", "src"),
      client.edit(large, NET_OF, NET_OF.replace("netOf", "net")),
      client.show("formatPrice"),
      client.shell("codegraph callers net; codegraph show unlockSafe"),
      client.shell(`codegraph show elsewhere --root ${stage.scratch}/other`),
    );
    const [denied, repeated, searched, , , shown, queried, refused] = results;
    assert.equal(count(first, GREETING), 1);
    assertHolds(first, "applyDiscount src/money.ts:12-14");
    assertHolds(denied, OUTLINE);
    assert.ok(!denied.includes(BODY), denied);
    assertHolds(repeated, BODY);
    assertHolds(searched, "by enclosing symbol");
    assertHolds(last, "2-5 function roundCents");
    assertHolds(last, "netOf is now net");
    assertHolds(shown, "toFixed");
    assertHolds(queried, "src/tax.ts:4-7");
    assert.equal(queried.includes("juniper"), !client.hiding, queried);
    assertHolds(refused, "not trusted");
    assertHolds(stage.codegraph("doctor"), "answered a trial call");
  });
}

for (const title of /** @type {const} */ (["gemini", "copilot", "opencode2", "pi"])) {
  const client = CLIENTS[title];
  for (const hasBinaries of [true, false]) {
    test(`${title} runs a project's hooks ${hasBinaries ? "from PATH" : "harmlessly without codegraph"}`, async (context) => {
      const stage = await openStage(context, client);
      stage.codegraph("install", "--client", client.name, "--scope", "project");
      if (!hasBinaries) stage.env.PATH = stage.env.PATH.replace(/:[^:]*$/, "");
      const { results } = await stage.converse(client.read(`${stage.root}/src/tax.ts`));
      assertHolds(results[0], hasBinaries ? OUTLINE : BODY);
    });
  }
}

for (const hasOwnHooks of [false, true]) {
  test(`copilot is answered once by Claude Code's hooks${hasOwnHooks ? " and its own" : ""}`, async (context) => {
    const { copilot } = CLIENTS;
    const stage = await openStage(context, copilot);
    stage.codegraph("install", "--scope", "project");
    if (hasOwnHooks) stage.codegraph("install", "--client", "copilot");
    const read = copilot.read(`${stage.root}/src/tax.ts`);
    const edit = copilot.edit(`${stage.root}/src/tax.ts`, NET_OF, NET_OF.replace("netOf", "net"));
    const { last, results } = await stage.converse(read, read, edit);
    assert.deepEqual(
      [GREETING, OUTLINE, "netOf is now net"].map((text) => count(last, text)),
      [1, 1, 1],
    );
    assertHolds(results[1], BODY);
  });
}

test("codex has its config back after uninstall", async (context) => {
  const stage = await openStage(context, CLIENTS.codex);
  stage.codegraph("install", "--client", "codex");
  await stage.converse();
  stage.codegraph("uninstall", "--client", "codex");
  const config = fs.readFileSync(`${stage.home}/.codex/config.toml`, "utf8");
  assertHolds(config, "[model_providers.scripted]");
  assert.ok(!config.includes("mcp_servers"), config);
});
