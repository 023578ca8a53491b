//! Gemini CLI: <https://geminicli.com/docs/hooks/reference>.

mod wire;

use std::path::PathBuf;

use super::agent::hidden::ignore_file;
use super::agent::{Agent, Hook, HookTable, Location, Registration, home_or};
use super::deny::{project_folders, strings_in};
use super::hooks::Program::{PostToolUse, PreToolUse, SessionStart, UserPrompt};
use crate::base::state;
use crate::workspace::{Pattern, Workspace};

const SETTINGS: Location = Location { user: "settings.json", project: ".gemini/settings.json" };

pub static GEMINI: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    command: "gemini",
    folder,
    hooks_file: SETTINGS,
    registration: Registration::Table(HookTable {
        hooks: &[
            Hook::on("SessionStart", SessionStart),
            Hook::matching(
                "BeforeTool",
                "^(run_shell_command|read_file|grep_search|replace|write_file)$",
                PreToolUse,
            ),
            Hook::matching(
                "AfterTool",
                "^(run_shell_command|grep_search|replace|write_file)$",
                PostToolUse,
            ),
            Hook::on("BeforeAgent", UserPrompt),
        ],
        is_grouped: true,
        version: None,
        has_comments: true,
        // This client counts in milliseconds.
        entry: r#"{"type": "command", "command": "$native", "timeout": 10000}"#,
        servers_file: SETTINGS,
        server: r#"{"command": "$program", "args": ["mcp"]}"#,
    }),
    next_step: "Start a new Gemini CLI session in a folder that it trusts.",
    decode: wire::decode,
    reply: wire::reply,
    borrows_hook: None,
    hidden_paths,
    shell_variables: &["GEMINI_CLI"],
    launch_variable: Some("GEMINI_PROJECT_DIR"),
    samples: include_str!("samples.json"),
};

/// The variable replaces the home folder, and not the client's own.
fn folder() -> Option<PathBuf> {
    Some(home_or("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

/// `.geminiignore`, and the files like it that the settings name.
fn hidden_paths(workspace: &Workspace) -> Vec<Pattern> {
    let named_in = |file: PathBuf| {
        strings_in(&state::read_text(&file).unwrap_or_default(), &["customIgnoreFilePaths"])
    };
    let mut everywhere = folder().map(|it| named_in(it.join(SETTINGS.user))).unwrap_or_default();
    everywhere.push(".geminiignore".into());
    let mut patterns = Vec::new();
    for project in project_folders(workspace) {
        for name in named_in(project.join(SETTINGS.project)).iter().chain(&everywhere) {
            patterns.extend(ignore_file(&project, name));
        }
    }
    patterns
}
