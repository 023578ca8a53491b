// Stands in for the model on a loopback port: one scripted tool call in each turn, in the API that the client speaks.
import http from "node:http";
import { text } from "node:stream/consumers";

/**
 * A text for `input` calls a tool that takes no JSON. `namespace` is the Responses API's.
 * @typedef {{ name: string, input: object | string, namespace?: string }} Call
 * @typedef {(Call | undefined)[]} Script Where there is no call, the model ends its turn.
 * @typedef {{ events: (call: Call | undefined, id: string) => object[], results: (request: any) => unknown[] }} Api
 */

/** @type {Api} */
const MESSAGES = {
  events(call, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage };
    const block = call
      ? { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} }
      : { type: "text", text: "" };
    const delta = call
      ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
      : { type: "text_delta", text: "Done." };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
  results: (request) =>
    request.messages
      .flatMap((/** @type {any} */ message) => message.content)
      .filter((/** @type {any} */ block) => block.type === "tool_result"),
};

/** @type {Api} */
const RESPONSES = {
  events(call, id) {
    const named = { id: `item_${id}`, call_id: `call_${id}`, name: call?.name, namespace: call?.namespace };
    const item = !call
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }
      : typeof call.input === "string"
        ? { type: "custom_tool_call", ...named, input: call.input }
        : { type: "function_call", ...named, arguments: JSON.stringify(call.input) };
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { id, status: "completed", output: [item], usage } },
    ];
  },
  results: (request) => request.input.filter((/** @type {any} */ item) => item.type?.endsWith("call_output")),
};

/** @type {Api} */
const GEMINI = {
  events(call) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "Done." };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
  results: (request) =>
    request.contents
      .flatMap((/** @type {any} */ content) => content.parts)
      .filter((/** @type {any} */ part) => part.functionResponse),
};

/** @param {Script} script */
export async function startModel(script) {
  /** @type {any[]} The requests of the conversation itself. */
  const requests = [];
  let api = MESSAGES;
  const server = http.createServer(async (incoming, response) => {
    const url = incoming.url ?? "";
    const request = JSON.parse((await text(incoming)) || "{}");
    if (!request.stream && !url.includes("alt=sse")) return response.writeHead(404).end();
    api = url.includes("/responses") ? RESPONSES : url.includes("alt=sse") ? GEMINI : MESSAGES;
    // Side requests, such as the one for a title, offer no tools.
    const call = request.tools?.length ? script[requests.push(request) - 1] : undefined;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events(call, `${requests.length}`)) {
      response.write(`${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    return response.end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${port}`,
    requests,
    /** What the model was told of each call, as JSON. */
    results: () => api.results(requests.at(-1)).map((result) => JSON.stringify(result)),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
