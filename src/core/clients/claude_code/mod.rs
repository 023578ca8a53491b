//! Claude Code.

mod deny_rules;
pub mod policy;
pub mod proxy;
mod shell_path;
pub mod tools;
pub mod transcripts;
pub(super) mod wire;

use std::path::{Path, PathBuf};

use self::wire::Payload;
use super::{Client, Reading, SettingsPlace};
use crate::base::state;
use crate::steer::call::Placed;
use crate::steer::event::{Event, Outcome, Start};
use crate::steer::rule::HookOutput;
use crate::workspace::{Host, Pattern, Workspace};

pub struct ClaudeCode;

impl Client for ClaudeCode {
    fn read_start(&self, payload: &str, host: Host) -> Reading<Start> {
        let payload = Payload::read(payload, &["SessionStart", "SubagentStart"])?;
        let start = payload.start();
        Ok((payload.into_event(host), start))
    }

    fn read_prompt(&self, payload: &str, host: Host) -> Reading<String> {
        let mut payload = Payload::read(payload, &["UserPromptSubmit"])?;
        let prompt = payload.take_prompt()?;
        Ok((payload.into_event(host), prompt))
    }

    fn read_call(&self, payload: &str, host: Host) -> Reading<Placed> {
        let payload = Payload::read(payload, &["PreToolUse"])?;
        let call = payload.call()?;
        Ok((payload.into_event(host), call))
    }

    fn read_outcome(&self, payload: &str, host: Host) -> Reading<Outcome> {
        let payload = Payload::read(payload, &["PostToolUse"])?;
        let outcome = payload.outcome()?;
        Ok((payload.into_event(host), outcome))
    }

    fn warn_of_own_call(&self, payload: &str) -> Option<String> {
        Payload::read(payload, &["PreToolUse"]).ok()?.worktree_warning(&self.launch_folder()?)
    }

    fn write_verdict(&self, event: &Event, output: &HookOutput) -> String {
        wire::reply(event, output)
    }

    fn prepare_session(&self, are_hooks_on: bool) {
        // This holds in any mode and any folder: a session whose base URL is dead cannot work at
        // all.
        proxy::keep_running();
        if are_hooks_on {
            shell_path::export_to_shell();
        }
    }

    fn hidden_paths(&self, workspace: &Workspace) -> Vec<Pattern> {
        deny_rules::read_rules(workspace)
    }

    fn additional_folders(&self) -> Vec<PathBuf> {
        deny_rules::additional_folders(self.launch_folder().as_deref())
    }

    fn settings_file(&self, place: SettingsPlace<'_>) -> Option<PathBuf> {
        Some(match place {
            SettingsPlace::User => config_dir()?.join("settings.json"),
            SettingsPlace::Project(root) => root.join(".claude").join("settings.json"),
            SettingsPlace::Local(root) => root.join(".claude").join("settings.local.json"),
        })
    }

    /// The client ignores servers that are listed in its settings.
    fn servers_file(&self, place: SettingsPlace<'_>) -> Option<PathBuf> {
        match place {
            SettingsPlace::Project(root) => Some(root.join(".mcp.json")),
            SettingsPlace::User | SettingsPlace::Local(_) => {
                Some(moved_config_dir().or_else(state::home)?.join(".claude.json"))
            }
        }
    }

    fn owns_this_shell(&self) -> bool {
        state::variable("CLAUDECODE").is_some_and(|value| value != "0")
    }

    fn launch_folder(&self) -> Option<PathBuf> {
        state::variable("CLAUDE_PROJECT_DIR").map(PathBuf::from)
    }
}

/// Where the user's settings and skills are.
pub fn config_dir() -> Option<PathBuf> {
    moved_config_dir().or_else(|| Some(state::home()?.join(".claude")))
}

fn moved_config_dir() -> Option<PathBuf> {
    state::variable("CLAUDE_CONFIG_DIR").map(|folder| state::expand_home(Path::new(&folder)))
}
