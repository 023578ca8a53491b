//! GitHub Copilot CLI: <https://docs.github.com/en/copilot/reference/hooks-reference>.

mod wire;

use std::path::PathBuf;

use super::agent::hidden::{narrower_than, path_from};
use super::agent::{Agent, Hook, HookTable, Location, Registration, home_or};
use super::deny::{project_folders, strings_in};
use super::hooks::Program::{PostToolUse, PreToolUse, SessionStart, UserPrompt};
use crate::base::state;
use crate::workspace::{Pattern, Workspace};

pub static COPILOT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    command: "copilot",
    folder,
    hooks_file: Location { user: "hooks/codegraph.json", project: ".github/hooks/codegraph.json" },
    registration: Registration::Table(HookTable {
        // The spelling of an event picks the form of its payload. This one is also sent to Claude
        // Code's hooks, and only in it does a prompt take context.
        hooks: &[
            Hook::on("SessionStart", SessionStart),
            Hook::on(wire::SUBAGENT_START, SessionStart),
            Hook::matching("PreToolUse", "Bash|Read|Grep|Edit|Write", PreToolUse),
            Hook::matching("PostToolUse", "Bash|Grep|Edit|Write", PostToolUse),
            Hook::on("UserPromptSubmit", UserPrompt),
        ],
        is_grouped: false,
        version: Some(1),
        has_comments: false,
        // A program that is missing would deny every call, so a shell stands between.
        entry: r#"{"type": "command", "bash": "$posix", "powershell": "$powershell",
            "timeoutSec": 10}"#,
        servers_file: Location { user: "mcp-config.json", project: ".github/mcp.json" },
        server: r#"{"type": "stdio", "command": "$program", "args": ["mcp"], "tools": ["*"]}"#,
    }),
    next_step: "Start a new Copilot CLI session.",
    decode: wire::decode,
    reply: wire::reply,
    borrows_hook: Some(wire::is_own),
    hidden_paths,
    shell_variables: &["COPILOT_CLI"],
    launch_variable: Some("COPILOT_PROJECT_DIR"),
    samples: include_str!("samples.json"),
};

fn folder() -> Option<PathBuf> {
    home_or("COPILOT_HOME", ".copilot")
}

/// What its sandbox denies. An organisation's content exclusions are kept on GitHub's servers.
fn hidden_paths(workspace: &Workspace) -> Vec<Pattern> {
    let settings = folder().and_then(|folder| state::read_text(&folder.join("settings.json")));
    let mut patterns = Vec::new();
    for path in strings_in(&settings.unwrap_or_default(), &["deniedPaths"]) {
        patterns.extend(project_folders(workspace).iter().flat_map(|it| path_from(it, &path)));
    }
    narrower_than(&workspace.root, patterns)
}
