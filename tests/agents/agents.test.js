// The real clients, each set up by `codegraph install`, against a scripted model. What counts is what the model is sent.
import assert from "node:assert/strict";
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

for (const title of /** @type {const} */ (["codex", "gemini", "copilot", "opencode2", "pi"])) {
  const client = CLIENTS[title];
  for (const hasBinaries of [true, false]) {
    test(`${title} runs a project's hooks ${hasBinaries ? "from PATH" : "harmlessly without codegraph"}`, async (context) => {
      const stage = await openStage(context, client);
      stage.codegraph("install", "--client", client.name, "--scope", "project");
      if (!hasBinaries) stage.env.PATH = stage.env.PATH.replace(/:[^:]*$/, "");
      const calls = [client.read(`${stage.root}/src/tax.ts`), ...(hasBinaries ? [client.show("formatPrice")] : [])];
      const { results } = await stage.converse(...calls);
      if (hasBinaries) assertHolds(results[1], "toFixed");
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
      [1, 1, Number(hasOwnHooks)],
    );
    assertHolds(results[1], BODY);
  });
}

test("the edit guard reads the patches that some models give copilot", async (context) => {
  const stage = await openStage(context, CLIENTS.copilot);
  Object.assign(stage.env, {
    COPILOT_PROVIDER_TYPE: "openai",
    COPILOT_PROVIDER_WIRE_API: "responses",
    COPILOT_MODEL: "gpt-5.3-codex",
  });
  stage.codegraph("install", "--client", "copilot");
  const { last } = await stage.converse(CLIENTS.codex.edit("src/tax.ts", NET_OF, NET_OF.replace("netOf", "net")));
  assertHolds(last, "netOf is now net");
});

for (const [title, name, input] of /** @type {const} */ ([
  ["copilot", "task", { agent_type: "explore", name: "a", mode: "sync" }],
  ["opencode2", "subagent", { agent: "explore" }],
])) {
  test(`a subagent of ${title} is greeted, and has not seen what its parent saw`, async (context) => {
    const client = CLIENTS[title];
    const stage = await openStage(context, client);
    stage.codegraph("install", "--client", client.name);
    const read = client.read(`${stage.root}/src/tax.ts`);
    const start = { name, input: { ...input, description: "Look.", prompt: "Look." } };
    const { requests } = await stage.converse(read, start, read, undefined);
    const lastOfSubagent = JSON.stringify(requests[3]);
    assert.deepEqual([count(lastOfSubagent, GREETING), count(lastOfSubagent, OUTLINE)], [1, 1]);
  });
}

test("queries are fresh in codex's sandbox, which is closed to notes", async (context) => {
  const { codex } = CLIENTS;
  const stage = await openStage(context, codex);
  stage.codegraph("install", "--client", "codex");
  const { results } = await stage.converse(
    codex.shell("echo 'export function fresh() {}' > src/new.ts; codegraph show fresh"),
    codex.shell("codegraph note add 'Tills close at six.'"),
  );
  assertHolds(results[0], "src/new.ts:1");
  assertHolds(results[1], "exited with code 2");
});
