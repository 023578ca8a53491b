//! What an install consists of, as data. Settings, the doctor and the verdict table all work from
//! these lists.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::programs;
use crate::clients::claude_code::{self, ClaudeCode};
use crate::clients::hooks::Program;
use crate::clients::{Client, SettingsPlace};
use crate::commands::table;
use crate::workspace::Workspace;

pub struct Hook {
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    pub program: &'static str,
}

pub const SESSION_START: &str = Program::SessionStart.name();
pub const PRE_TOOL_USE: &str = Program::PreToolUse.name();

/// Matches the tools of our MCP server, and not those of another that has its name.
pub const OWN_TOOLS: &str =
    "^mcp__(plugin_codegraph_)?codegraph__(explore|find|show|trace|project|recall|remember|logs)$";

/// Ends a command that teammates run too. Copilot CLI reads a project's hooks, and denies the call
/// when one fails, as a missing program does. Both `sh` and PowerShell read this.
pub const NEVER_FAILING: &str = "; exit 0";

pub const HOOKS: &[Hook] = &[
    Hook { event: "SessionStart", matcher: None, program: SESSION_START },
    Hook { event: "SubagentStart", matcher: None, program: SESSION_START },
    Hook { event: "PreToolUse", matcher: Some("Read|Bash|PowerShell|Grep"), program: PRE_TOOL_USE },
    Hook { event: "PreToolUse", matcher: Some(OWN_TOOLS), program: PRE_TOOL_USE },
    Hook {
        event: "PostToolUse",
        matcher: Some("Bash|PowerShell|Grep|Edit|MultiEdit|Write"),
        program: Program::PostToolUse.name(),
    },
    Hook { event: "UserPromptSubmit", matcher: None, program: Program::UserPrompt.name() },
];

/// Well above the hooks' own deadlines. The client's default is ten minutes.
pub const TIMEOUT_SECONDS: u32 = 10;

pub fn command_rules() -> Vec<String> {
    let shells: &[&str] = if cfg!(windows) { &["Bash", "PowerShell"] } else { &["Bash"] };
    let rules = |shell| table::pre_allowed().map(move |it| format!("{shell}(codegraph {it} *)"));
    shells.iter().flat_map(rules).collect()
}

pub const SERVER_NAME: &str = "codegraph";
pub const PLUGIN_NAME: &str = "codegraph";

pub fn tool_rules() -> Vec<String> {
    let allowed = table::tools().into_iter().filter(|tool| tool.is_pre_allowed);
    allowed.map(|tool| format!("mcp__{SERVER_NAME}__{}", tool.name)).collect()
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

    /// Holds the settings and the skills. `workspace` is an error outside any project, which the
    /// user's scope ignores.
    pub fn folder(self, workspace: &Result<Workspace>) -> Result<PathBuf> {
        match self {
            Self::User => claude_code::config_dir().context(NO_HOME),
            Self::Project | Self::Local => Ok(project_root(workspace)?.join(".claude")),
        }
    }

    pub fn settings_path(self, workspace: &Result<Workspace>) -> Result<PathBuf> {
        ClaudeCode.settings_file(self.place(workspace)?).context(NO_HOME)
    }

    /// The file that lists this scope's MCP servers.
    pub fn servers_path(self, workspace: &Result<Workspace>) -> Result<PathBuf> {
        // Local servers are listed in the user's own file, so that one is found outside a project
        // too.
        let scope = if self == Self::Local { Self::User } else { self };
        ClaudeCode.servers_file(scope.place(workspace)?).context(NO_HOME)
    }

    pub(super) fn place(self, workspace: &Result<Workspace>) -> Result<SettingsPlace<'_>> {
        Ok(match self {
            Self::User => SettingsPlace::User,
            Self::Project => SettingsPlace::Project(project_root(workspace)?),
            Self::Local => SettingsPlace::Local(project_root(workspace)?),
        })
    }

    /// How this scope's file names a program. A shared file holds no path of one machine, and so
    /// relies on PATH.
    pub fn command(self, folder: &Path, program: &str) -> Result<String> {
        if self == Self::Project {
            return Ok(program.into());
        }
        let path = programs::in_folder(folder, program);
        let text = path
            .to_str()
            .with_context(|| format!("{} is not Unicode; move the binaries", path.display()))?;
        Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.into() })
    }

    pub fn hook_command(self, folder: &Path, program: &str) -> Result<String> {
        let ending = if self == Self::Project { NEVER_FAILING } else { "" };
        Ok(self.command(folder, program)? + ending)
    }
}

const NO_HOME: &str = "there is no home folder; set HOME or CLAUDE_CONFIG_DIR";

pub fn project_root(workspace: &Result<Workspace>) -> Result<&Path> {
    workspace
        .as_ref()
        .map(|workspace| workspace.root.as_path())
        .map_err(|error| anyhow::anyhow!("{error:#}"))
}

#[cfg(test)]
mod tests {
    use jsonc_parser::cst::CstRootNode;
    use serde_json::{Value, json};

    use super::*;
    use crate::setup::{server, settings};

    fn parse(json: &str) -> Value {
        serde_json::from_str(json).unwrap()
    }

    #[test]
    fn the_matcher_of_our_tools_takes_each_and_no_stranger() {
        let matcher = regex::Regex::new(OWN_TOOLS).unwrap();
        for tool in table::tools() {
            assert!(matcher.is_match(&format!("mcp__{SERVER_NAME}__{}", tool.name)));
        }
        assert!(!matcher.is_match("mcp__codegraph__find_all"));
    }

    #[test]
    fn the_plugin_holds_what_install_adds() {
        let installed = CstRootNode::parse("{}", &Default::default()).unwrap();
        settings::register_hooks(&installed.object_value_or_set(), HOOKS, |program| {
            Ok(program.into())
        })
        .unwrap();
        assert_eq!(
            parse(include_str!("../../install/hooks/hooks.json")),
            parse(&installed.to_string())
        );

        let installed = CstRootNode::parse("{}", &Default::default()).unwrap();
        installed.object_value_or_set().append(SERVER_NAME, server::entry(programs::MAIN.into()));
        assert_eq!(
            parse(include_str!("../../install/.mcp.json")),
            json!({"mcpServers": parse(&installed.to_string())})
        );

        let manifest = parse(include_str!("../../install/.claude-plugin/plugin.json"));
        assert_eq!(
            [&manifest["name"], &manifest["version"]],
            [PLUGIN_NAME, env!("CARGO_PKG_VERSION")]
        );
        assert_eq!(
            parse(include_str!("../../install/.claude-plugin/marketplace.json"))["plugins"][0]["name"],
            PLUGIN_NAME
        );
    }
}
