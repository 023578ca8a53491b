// codegraph for OpenCode: the greeting, the answers in place of wasteful reads, the edit guard and the MCP server.
import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import type { Plugin } from "@opencode/plugin";
import { program, runHook, shellVariables, textOf } from "../plugin/bridge.ts";

const TOOLS = ["bash", "shell", "read", "grep", "edit", "write", "patch", "apply_patch"];

/** What both versions of the plugin interface do, for one project. */
function steering(cwd: string) {
  const greetings = new Map<string, Promise<string | undefined>>();
  const greet = (session: string, source: string) =>
    runHook("opencode", "session-start", { cwd, session, source }).then((reply) => reply.context);
  return {
    server: {
      type: "local" as const,
      command: [program("codegraph"), "mcp"],
      environment: { CODEGRAPH_PROJECT_DIR: cwd },
    },

    /** It is the same for each request of a session, so that the prompt stays cached. */
    greeting(session: string): Promise<string | undefined> {
      const greeting = greetings.get(session) ?? greet(session, "startup");
      greetings.set(session, greeting);
      return greeting;
    },

    compacted(session: string): void {
      greetings.set(session, greet(session, "compact"));
    },

    async named(session: string, prompt: string): Promise<string | undefined> {
      // The greeting brings the index up to date.
      await this.greeting(session);
      return (await runHook("opencode", "user-prompt", { cwd, session, prompt })).context;
    },

    /** To throw is how a plugin denies a call. */
    async before(session: string, call: string, tool: string, input: unknown): Promise<void> {
      if (!TOOLS.includes(tool)) return;
      const { denial } = await runHook("opencode", "pre-tool-use", { cwd, session, call, tool, input });
      if (denial) throw new Error(denial);
    },

    async after(session: string, call: string, tool: string, input: unknown, output: string) {
      if (!TOOLS.includes(tool) || tool === "read") return undefined;
      return (await runHook("opencode", "post-tool-use", { cwd, session, call, tool, input, output })).context;
    },
  };
}

/** The entry point for OpenCode 1. */
async function server({ directory }: PluginInput): Promise<Hooks> {
  const steer = steering(directory);
  return {
    async config(config) {
      config.mcp = { codegraph: steer.server, ...config.mcp };
    },
    async "shell.env"(_, { env }) {
      Object.assign(env, shellVariables(directory, env.PATH ?? process.env.PATH));
    },
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const greeting = sessionID && (await steer.greeting(sessionID));
      if (greeting) system.push(greeting);
    },
    async "experimental.session.compacting"({ sessionID }) {
      steer.compacted(sessionID);
    },
    async "chat.message"({ sessionID }, { parts }) {
      const prompt = parts.find((part) => part.type === "text");
      const text = prompt && (await steer.named(sessionID, prompt.text));
      if (text) parts.push({ ...prompt, id: `${prompt.id}0`, text, synthetic: true });
    },
    "tool.execute.before": ({ sessionID, callID, tool }, { args }) => steer.before(sessionID, callID, tool, args),
    async "tool.execute.after"({ sessionID, callID, tool, args }, result) {
      const text = await steer.after(sessionID, callID, tool, args, result?.output);
      if (text) result.output += `\n\n${text}`;
    },
  };
}

/** The entry point for OpenCode 2. */
async function setup(context: Plugin.Context): Promise<void> {
  const { directory } = context.location;
  const steer = steering(directory);
  await context.mcp.transform((servers) => {
    if (!servers.get("codegraph")) servers.set("codegraph", steer.server);
  });
  await context.shell.hook("create.before", ({ env }) => {
    Object.assign(env, shellVariables(directory, env.PATH ?? process.env.PATH));
  });
  await context.session.hook("context", async ({ sessionID, system }) => {
    const text = await steer.greeting(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await context.session.hook("compaction", ({ sessionID }) => steer.compacted(sessionID));
  await context.session.hook("prompt", async ({ sessionID, prompt }) => {
    const text = await steer.named(sessionID, prompt.text);
    if (text) prompt.text += `\n\n${text}`;
  });
  await context.tool.hook("execute.before", ({ sessionID, id, tool, input }) =>
    steer.before(sessionID, id, tool, input),
  );
  await context.tool.hook("execute.after", async (event) => {
    if (event.status !== "completed") return;
    const { content = [] } = event.result;
    const parts = typeof content === "string" ? [{ type: "text" as const, text: content }] : content;
    const text = await steer.after(event.sessionID, event.id, event.tool, event.input, textOf(parts));
    if (text) event.result = { ...event.result, content: [...parts, { type: "text", text }] };
  });
}

export default { id: "codegraph", server, setup };
