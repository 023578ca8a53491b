// codegraph for pi: the greeting, the answers in place of wasteful reads, the edit guard and the MCP server.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { program, runHook, shellVariables, textOf } from "../plugin/bridge.ts";

const TOOLS = ["bash", "powershell", "read", "grep", "edit", "write"];

function sessionOf(context: ExtensionContext) {
  return { cwd: context.cwd, session: context.sessionManager.getSessionId() };
}

export default function codegraph(pi: ExtensionAPI): void {
  /** Why the agent is yet to be greeted, if it is. */
  let source: string | undefined = "startup";

  // Versions from before pi had MCP lack this method, and a server of the user's may have the name.
  try {
    pi.registerMcpServer("codegraph", { command: program("codegraph"), args: ["mcp"], exposure: "direct" });
  } catch {
    // The hooks and the commands work without the server.
  }

  pi.on("session_start", (event, context) => {
    source = event.reason === "reload" ? undefined : event.reason;
    Object.assign(process.env, shellVariables(context.cwd, process.env.PATH));
  });

  pi.on("session_compact", () => {
    source = "compact";
  });

  pi.on("before_agent_start", async (event, context) => {
    const session = sessionOf(context);
    const greeting = source ? await runHook("pi", "session-start", { ...session, source }) : {};
    source = undefined;
    const named = "prompt" in event ? await runHook("pi", "user-prompt", { ...session, prompt: event.prompt }) : {};
    const content = [greeting.context, named.context].filter(Boolean).join("\n");
    return content ? { message: { customType: "codegraph", content, display: false } } : undefined;
  });

  pi.on("tool_call", async ({ toolName: tool, toolCallId: call, parentToolCallId, input }, context) => {
    // A script that calls a tool needs its real result.
    if (!TOOLS.includes(tool) || parentToolCallId) return undefined;
    const { denial } = await runHook("pi", "pre-tool-use", { ...sessionOf(context), call, tool, input });
    return denial ? { block: true, reason: denial } : undefined;
  });

  pi.on("tool_result", async (event, context) => {
    const { toolName: tool, toolCallId: call, input, content } = event;
    if (!TOOLS.includes(tool) || tool === "read" || event.isError || event.parentToolCallId) return undefined;
    const outcome = { ...sessionOf(context), call, tool, input, output: textOf(content) };
    const { context: text } = await runHook("pi", "post-tool-use", outcome);
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });
}
