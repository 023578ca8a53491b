//! What an install consists of, as data. Settings, the doctor and the verdict table all work from these lists.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::steer::programs;
use crate::workspace::{Workspace, state};

pub struct Hook {
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    pub program: &'static str,
}

pub const SESSION_START: &str = "codegraph-session-start";
pub const PRE_TOOL_USE: &str = "codegraph-pre-tool-use";

pub const HOOKS: &[Hook] = &[
    Hook { event: "SessionStart", matcher: None, program: SESSION_START },
    Hook { event: "SubagentStart", matcher: None, program: SESSION_START },
    Hook { event: "PreToolUse", matcher: Some("Read|Bash|Grep"), program: PRE_TOOL_USE },
    Hook { event: "PostToolUse", matcher: Some("Bash|Grep|Edit|MultiEdit|Write"), program: "codegraph-post-tool-use" },
    Hook { event: "UserPromptSubmit", matcher: None, program: "codegraph-user-prompt" },
];

/// Well above the hooks' own deadlines. The client's default is ten minutes.
pub const TIMEOUT_SECONDS: u32 = 10;

/// They run without a prompt, so none may write to a chosen path, run a chosen program or print an unindexed file.
/// That leaves out `export`, `map`, `logs` and `eval`.
const READ_ONLY_COMMANDS: &str = "summary,files,outline,deps,cycles,routes,find,show,grep,search,explore,refs,callers,\
    callees,impact,history,insights,check,status,note list,note search,label list";

pub fn allow_rules() -> Vec<String> {
    READ_ONLY_COMMANDS.split(',').map(|command| format!("Bash(codegraph {command} *)")).collect()
}

/// Whose settings are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    User,
    /// Checked in and shared with the team.
    Project,
    Local,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::User, Self::Project, Self::Local];

    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
        }
    }

    /// The words to add to `install` or `uninstall` for this scope.
    pub fn flag(self) -> String {
        if self == Self::User { String::new() } else { format!(" --scope {}", self.name()) }
    }

    /// `workspace` is an error outside any project, which matters to the project's scopes alone.
    pub fn settings_path(self, workspace: &Result<Workspace>) -> Result<PathBuf> {
        let in_project = |name| match workspace {
            Ok(workspace) => Ok(workspace.root.join(".claude").join(name)),
            Err(error) => Err(anyhow::anyhow!("{error:#}")),
        };
        match self {
            Self::User => state::claude_config_dir()
                .map(|folder| folder.join("settings.json"))
                .context("there is no home folder; set HOME or CLAUDE_CONFIG_DIR"),
            Self::Project => in_project("settings.json"),
            Self::Local => in_project("settings.local.json"),
        }
    }

    /// How this scope's file names a program. A shared file holds no path of one machine, and so relies on PATH.
    pub fn command(self, folder: &Path, program: &str) -> Result<String> {
        if self == Self::Project {
            return Ok(program.into());
        }
        let path = programs::in_folder(folder, program);
        let text = path.to_str().with_context(|| format!("{} is not Unicode; move the binaries", path.display()))?;
        Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.into() })
    }
}
