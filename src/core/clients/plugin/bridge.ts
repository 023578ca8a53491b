// Runs codegraph's hook binaries for a plugin. Nothing here throws: a fault lets the call through.
import { execFile } from "node:child_process";
import path from "node:path";

/** The folder of the binaries, which `codegraph install` fills in. When it is empty, PATH has them. */
const FOLDER: string = "";
const TIMEOUT_MS = 10_000;

type HookName = "session-start" | "user-prompt" | "pre-tool-use" | "post-tool-use";

interface HookInput {
  cwd: string;
  session: string;
  source?: string;
  prompt?: string;
  call?: string;
  tool?: string;
  input?: unknown;
  output?: string;
}

interface HookReply {
  denial?: string;
  context?: string;
}

export function program(name: string): string {
  return FOLDER ? path.join(FOLDER, name) : name;
}

export function runHook(client: string, event: HookName, input: HookInput): Promise<HookReply> {
  const reply = new Promise<string>((resolve) => {
    const env = { ...process.env, CODEGRAPH_PROJECT_DIR: input.cwd };
    const options = { env, timeout: TIMEOUT_MS, windowsHide: true };
    const child = execFile(program(`codegraph-${event}`), ["--client", client], options, (_, text) => resolve(text));
    child.stdin?.on("error", () => resolve(""));
    child.stdin?.end(JSON.stringify({ event, ...input }));
  });
  return reply.then((text): HookReply => ({ ...JSON.parse(text) })).catch(() => ({}));
}

/** The variables by which the agent's shell finds codegraph, and codegraph the project. */
export function shellVariables(cwd: string, searched = ""): Record<string, string> {
  const isMissing = FOLDER && !searched.split(path.delimiter).includes(FOLDER);
  // Our folder goes last, where it hides none of the user's programs.
  return { CODEGRAPH_PROJECT_DIR: cwd, ...(isMissing && { PATH: searched + path.delimiter + FOLDER }) };
}

/** The text of a tool's result. */
export function textOf(parts: readonly { type: string; text?: string }[]): string {
  return parts.map((part) => part.text ?? "").join("\n");
}
