//! Codex CLI: <https://developers.openai.com/codex/hooks>.

mod deny_rules;

use std::path::PathBuf;

use super::agent::{Agent, Hook, HookTable, Location, Message, Registration, Tool, home_or, patch};
use super::claude_code::tools::BashInput;
use super::claude_code::wire::{self, Payload};
use super::hooks::Program::{PostToolUse, PreToolUse, SessionStart, UserPrompt};
use super::json::parse;
use crate::steer::rule::Rule;

pub static CODEX: Agent = Agent {
    name: "codex",
    title: "Codex",
    command: "codex",
    folder,
    hooks_file: Location { user: "hooks.json", project: ".codex/hooks.json" },
    registration: Registration::Table(HookTable {
        hooks: &[
            Hook::on("SessionStart", SessionStart),
            Hook::on("SubagentStart", SessionStart),
            Hook::matching("PreToolUse", TOOLS, PreToolUse),
            Hook::matching("PostToolUse", TOOLS, PostToolUse),
            Hook::on("UserPromptSubmit", UserPrompt),
        ],
        is_grouped: true,
        version: None,
        has_comments: false,
        entry: r#"{"type": "command", "command": "$native", "timeout": 10}"#,
        servers_file: Location { user: "config.toml", project: ".codex/config.toml" },
        // A server gets only the variables that are listed, and these say where settings and
        // indexes are.
        server: r#"{"command": "$program", "args": ["mcp"], "env_vars": ["CODEGRAPH_HOME",
            "CODEX_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"]}"#,
    }),
    next_step: "Start Codex and approve the new hooks in `/hooks`: it skips them until then.",
    decode,
    reply: wire::reply,
    borrows_hook: None,
    hidden_paths: deny_rules::hidden_paths,
    shell_variables: &["CODEX_THREAD_ID", "CODEX_SANDBOX"],
    launch_variable: None,
    samples: include_str!("samples.json"),
};

const TOOLS: &str = "Bash|apply_patch";

fn folder() -> Option<PathBuf> {
    home_or("CODEX_HOME", ".codex")
}

/// The `cwd` of a shell call is the folder that it runs in.
fn decode(json: &str) -> Result<Message, Rule> {
    let payload = Payload::of(json)?;
    let input = || parse::<BashInput>(payload.input());
    let tool = match payload.tool_name.as_str() {
        "Bash" => Some(Tool::shell(input()?.command, None)),
        "apply_patch" => Some(Tool::Edit(patch::files_of(&input()?.command))),
        _ => None,
    };
    Ok(Message {
        output: serde_json::from_str(payload.response()).unwrap_or_default(),
        event: payload.hook_event_name,
        cwd: payload.cwd,
        session_id: payload.session_id,
        agent_id: payload.agent_id,
        call_id: payload.tool_use_id,
        source: payload.source,
        prompt: payload.prompt,
        tool,
    })
}
