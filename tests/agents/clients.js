// How each real client is pointed at the scripted model, and what it names its tools.
import path from "node:path";

export const MODULES = path.resolve(process.env.CODEGRAPH_TEST_AGENTS ?? "target/tools/agents/node_modules");
export const CODEX_FOLDER = `${MODULES}/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl`;

/**
 * @typedef {import("./model.js").Call} Call
 * @typedef {object} Client
 * @property {string} name What follows `--client`.
 * @property {(url: string, root: string) => Record<string, object | string>} files Its settings, by their path from the home folder.
 * @property {(url: string) => Record<string, string>} env
 * @property {string[]} command The prompt follows it.
 * @property {(command: string) => Call} shell
 * @property {(file: string) => Call} read
 * @property {(pattern: string, folder: string) => Call} search
 * @property {(file: string, before: string, after: string) => Call} edit It replaces a whole line.
 * @property {(target: string) => Call} show The tool of our MCP server.
 * @property {Record<string, object | string>} [hiding] Files of the project that keep `src/vault` from its agent.
 */

/** @type {(name: string, input: object | string) => Call} */
const call = (name, input) => ({ name, input });

/** @type {Client} */
const codex = {
  name: "codex",
  files: (url, root) => ({
    ".codex/config.toml": `model = "gpt-5.5"
model_provider = "scripted"
# The scratch home is in the temporary folder, and a real one is closed to the sandbox.
sandbox_workspace_write.exclude_slash_tmp = true
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
[projects."${root}"]
trust_level = "trusted"
`,
  }),
  env: () => ({}),
  // The flag stands in for the user's approval of our hooks in `/hooks`.
  command: [`${CODEX_FOLDER}/bin/codex`, "exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"],
  shell: (cmd) => call("exec_command", { cmd, login: false }),
  read: (file) => codex.shell(`cat ${file}`),
  search: (pattern, folder) => codex.shell(`grep -rn ${pattern} ${folder}`),
  edit: (file, before, after) =>
    call("apply_patch", `*** Begin Patch\n*** Update File: ${file}\n@@\n-${before}\n+${after}\n*** End Patch\n`),
  show: (target) => ({ namespace: "mcp__codegraph", name: "show", input: { target } }),
  hiding: {
    ".codex/config.toml":
      'default_permissions = ":workspace"\n[permissions.work.filesystem.":workspace_roots"]\n"src/vault" = "deny"\n',
  },
};

/** @type {Client} */
const gemini = {
  name: "gemini",
  files: () => ({
    ".gemini/settings.json": {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
    },
  }),
  env: (url) => ({ GEMINI_API_KEY: "scripted", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" }),
  command: [`${MODULES}/.bin/gemini`, "--model", "gemini-2.5-pro", "--yolo", "--prompt"],
  shell: (command) => call("run_shell_command", { command }),
  read: (file_path) => call("read_file", { file_path }),
  search: (pattern, dir_path) => call("grep_search", { pattern, dir_path }),
  edit: (file_path, old_string, new_string) =>
    call("replace", { file_path, old_string, new_string, instruction: "Rename it." }),
  show: (target) => call("mcp_codegraph_show", { target }),
  hiding: { ".geminiignore": "src/vault/\n" },
};

/** @type {Client} */
const copilot = {
  name: "copilot",
  files: () => ({}),
  env: (url) => ({
    COPILOT_PROVIDER_BASE_URL: url,
    COPILOT_PROVIDER_TYPE: "anthropic",
    COPILOT_MODEL: "claude-sonnet-4.5",
    COPILOT_OFFLINE: "true",
    COPILOT_ALLOW_ALL: "true",
  }),
  command: [`${MODULES}/@github/copilot-linux-x64/copilot`, "--prompt"],
  shell: (command) => call("bash", { command, description: "Run it." }),
  read: (file) => call("view", { path: file }),
  search: (pattern, paths) => call("grep", { pattern, paths, output_mode: "content", "-n": true }),
  edit: (file, old_str, new_str) => call("edit", { path: file, old_str, new_str }),
  show: (target) => call("codegraph-show", { target }),
};

/** @type {Client} */
const opencode2 = {
  name: "opencode",
  files: (url) => ({
    ".config/opencode/opencode.json": {
      model: "anthropic/claude-sonnet-4-5",
      provider: {
        anthropic: { options: { baseURL: `${url}/v1`, apiKey: "scripted" }, models: { "claude-sonnet-4-5": {} } },
      },
    },
  }),
  // Version 1 installs the types of its plugins as it starts, and would wait for the network.
  env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1", npm_config_offline: "true" }),
  command: [`${MODULES}/@opencode/cli-linux-x64/bin/opencode`, "run", "--standalone"],
  shell: (command) => call("shell", { command }),
  read: (file) => call("read", { path: file }),
  search: (pattern, folder) => call("grep", { pattern, path: folder }),
  edit: (file, oldString, newString) => call("edit", { path: file, oldString, newString }),
  show: (target) => call("execute", { code: `return await tools.codegraph.show({ target: "${target}" })` }),
  hiding: { "opencode.json": { permissions: [{ action: "read", resource: "src/vault/*", effect: "deny" }] } },
};

/** @type {Client} */
const opencode1 = {
  ...opencode2,
  command: [`${MODULES}/opencode-linux-x64/bin/opencode`, "run"],
  shell: (command) => call("bash", { command, description: "Run it." }),
  read: (filePath) => call("read", { filePath }),
  edit: (filePath, oldString, newString) => call("edit", { filePath, oldString, newString }),
  show: (target) => call("codegraph_show", { target }),
  hiding: { "opencode.json": { permission: { read: { "src/vault/*": "deny" } } } },
};

/** @type {Client} */
const pi = {
  name: "pi",
  files: (baseUrl) => ({
    ".pi/agent/models.json": { providers: { anthropic: { baseUrl, apiKey: "scripted" } } },
    ".pi/agent/settings.json": { defaultTools: ["read", "bash", "edit", "write", "grep"] },
  }),
  env: () => ({ PI_OFFLINE: "1" }),
  command: [`${MODULES}/.bin/pi`, "--model", "anthropic/claude-sonnet-4-5", "--approve", "--print"],
  shell: (command) => call("bash", { command }),
  read: (file) => call("read", { path: file }),
  search: (pattern, folder) => call("grep", { pattern, path: folder }),
  edit: (file, oldText, newText) => call("edit", { path: file, edits: [{ oldText, newText }] }),
  show: (target) => call("mcp__codegraph__show", { target }),
};

export const CLIENTS = { codex, gemini, copilot, opencode1, opencode2, pi };
