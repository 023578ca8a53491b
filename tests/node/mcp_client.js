// Connects the official SDK's client to the server at the given path, and prints the tools and one answer.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "test", version: "1" });
const env = /** @type {Record<string, string>} */ (process.env);
await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["mcp"], env }));
const { tools } = await client.listTools();
const result = await client.callTool({ name: "show", arguments: { target: "formatPrice" } });
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), result }));
await client.close();
