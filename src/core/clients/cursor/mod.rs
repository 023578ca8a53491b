//! Cursor: <https://cursor.com/docs/hooks>.

mod wire;

use std::path::PathBuf;

use super::agent::hidden::{ignore_file, path_from};
use super::agent::{Agent, Hook, HookTable, Location, Registration};
use super::deny::{project_folders, strings_in};
use super::hooks::Program::{PostToolUse, PreToolUse, SessionStart};
use crate::base::state;
use crate::workspace::{Pattern, Workspace};

pub static CURSOR: Agent = Agent {
    name: "cursor",
    title: "Cursor",
    command: "cursor-agent",
    folder,
    hooks_file: Location { user: "hooks.json", project: ".cursor/hooks.json" },
    registration: Registration::Table(HookTable {
        // Its hooks for a prompt and for a subagent cannot add context.
        hooks: &[
            Hook::on("sessionStart", SessionStart),
            Hook::matching("preToolUse", "Shell|Read|Grep|Write", PreToolUse),
            Hook::matching("postToolUse", "Shell|Write", PostToolUse),
        ],
        is_grouped: false,
        version: Some(1),
        has_comments: true,
        entry: r#"{"command": "$native", "timeout": 10}"#,
        servers_file: Location { user: "mcp.json", project: ".cursor/mcp.json" },
        // The editor does not start a server in the project.
        server: r#"{"command": "$program", "args": ["mcp", "--root", "${workspaceFolder}"]}"#,
    }),
    next_step: "Start a new chat in Cursor.",
    decode: wire::decode,
    reply: wire::reply,
    borrows_hook: Some(wire::is_own),
    hidden_paths,
    shell_variables: &["CURSOR_AGENT"],
    launch_variable: Some("CURSOR_PROJECT_DIR"),
    samples: include_str!("samples.json"),
};

fn folder() -> Option<PathBuf> {
    Some(state::home()?.join(".cursor"))
}

/// `.cursorignore`, and the Read rules that its command line denies.
fn hidden_paths(workspace: &Workspace) -> Vec<Pattern> {
    let denied_in =
        |file: PathBuf| strings_in(&state::read_text(&file).unwrap_or_default(), &["deny"]);
    let everywhere = folder().map(|it| denied_in(it.join("cli-config.json"))).unwrap_or_default();
    let mut patterns = Vec::new();
    for project in project_folders(workspace) {
        patterns.extend(ignore_file(&project, ".cursorignore"));
        for rule in denied_in(project.join(".cursor/cli.json")).iter().chain(&everywhere) {
            let path = rule.strip_prefix("Read(").and_then(|rest| rest.strip_suffix(')'));
            let Some(path) = path else { continue };
            let depth = if path.contains(std::path::is_separator) { "" } else { "**/" };
            patterns.extend(path_from(&project, &format!("{depth}{path}")));
        }
    }
    patterns
}
