// The proxy in front of an HTTPS upstream on loopback, whose certificate it trusts or does not.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { BINARY } from "./stage.js";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "codegraph-test-"));

/** @param {string} name */
function selfSigned(name) {
  const [key, cert] = ["key", "pem"].map((ending) => path.join(scratch, `${name}.${ending}`));
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
  const extensions = ["subjectAltName=IP:127.0.0.1", "basicConstraints=CA:FALSE"].flatMap((it) => ["-addext", it]);
  execFileSync("openssl", [...words.split(" "), ...extensions, "-subj", `/CN=${name}`, "-keyout", key, "-out", cert], {
    stdio: "pipe",
  });
  return { key: fs.readFileSync(key), cert: fs.readFileSync(cert), file: cert };
}

const own = selfSigned("upstream");
const upstream = https.createServer(own, (request, reply) => request.pipe(reply)).listen(0, "127.0.0.1");
await once(upstream, "listening");
after(() => {
  upstream.close();
  fs.rmSync(scratch, { recursive: true });
});

/** @param {string} trusted */
async function postTrusting(trusted) {
  const { port } = /** @type {import("node:net").AddressInfo} */ (upstream.address());
  const env = { HOME: scratch, CLAUDE_CONFIG_DIR: scratch, CODEGRAPH_HOME: scratch, SSL_CERT_FILE: trusted };
  const proxy = spawn(BINARY, ["proxy", "--port", "0", "--upstream", `https://127.0.0.1:${port}`], { env });
  try {
    const [announced] = await once(createInterface(proxy.stderr), "line");
    const reply = await fetch(`${/http:\S+/.exec(announced)}/v1/messages`, { method: "POST", body: "hello" });
    return `${reply.status} ${await reply.text()}`;
  } finally {
    proxy.kill();
    await once(proxy, "exit");
  }
}

test("a trusted upstream gets the request", async () => assert.equal(await postTrusting(own.file), "200 hello"));

test("any other gets nothing, and the client is told why", async () =>
  assert.match(await postTrusting(selfSigned("other").file), /^502 .*certificate/));
