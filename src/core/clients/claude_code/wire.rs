//! What Claude Code sends to a hook, and what it takes in reply.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::tools;
use crate::base::paths::resolve;
use crate::base::state;
use crate::clients::json::parse;
use crate::steer::call::Placed;
use crate::steer::event::{Event, Outcome, Start};
use crate::steer::rule::{Effect, HookOutput, Rule, require};
use crate::steer::shell::{self, RanSearch};
use crate::workspace::{Host, git};

/// The client gives no more than about this much of a Read, and of a command's output.
const MOST_READ_BYTES: u64 = 100_000;
const MOST_OUTPUT_BYTES: u64 = 30_000;

/// What the names of our server's tools start with, as installed and as a plugin.
const OWN_TOOLS: [&str; 2] = ["mcp__codegraph__", "mcp__plugin_codegraph_codegraph__"];

/// A tool's input and output are parsed only once they are known to matter. Codex sends the
/// same fields.
#[derive(Deserialize)]
pub struct Payload<'a> {
    pub hook_event_name: String,
    pub cwd: PathBuf,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub source: Option<String>,
    pub prompt: Option<String>,
    #[serde(default)]
    pub tool_name: String,
    pub tool_use_id: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
}

/// Of Bash, or of the Grep tool.
#[derive(Deserialize)]
struct SearchResponse {
    #[serde(alias = "content", default)]
    stdout: String,
}

#[derive(Deserialize)]
struct EditInput {
    file_path: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EditResponse {
    original_file: Option<String>,
}

impl<'a> Payload<'a> {
    /// It may hold a whole file, which [`parse`] would scan twice.
    pub fn of(json: &'a str) -> Result<Self, Rule> {
        serde_json::from_str(json).map_err(|_| Rule::BadInput)
    }

    /// Reads a payload that must be for one of these events.
    pub fn read(json: &'a str, events: &[&str]) -> Result<Self, Rule> {
        let payload = Self::of(json)?;
        require(events.contains(&payload.hook_event_name.as_str()), Rule::BadInput)?;
        require(payload.cwd.is_absolute(), Rule::BadInput)?;
        Ok(payload)
    }

    pub fn start(&self) -> Start {
        match (self.hook_event_name.as_str(), self.source.as_deref()) {
            ("SubagentStart", _) => Start::Subagent,
            (_, Some("compact" | "clear")) => Start::EmptiedSession,
            _ => Start::Session,
        }
    }

    pub fn take_prompt(&mut self) -> Result<String, Rule> {
        self.prompt.take().ok_or(Rule::BadInput)
    }

    pub fn call(&self) -> Result<Placed, Rule> {
        tools::understand(&self.tool_name, self.input())
    }

    pub fn outcome(&self) -> Result<Outcome, Rule> {
        let response = self.response();
        let searches = match self.tool_name.as_str() {
            "Edit" | "MultiEdit" | "Write" => {
                let EditInput { file_path } = parse(self.input())?;
                let before = parse::<EditResponse>(response).ok().and_then(|it| it.original_file);
                return Ok(Outcome::Edited { path: file_path, before });
            }
            tool @ ("Bash" | "PowerShell") => {
                shell::searches_in(&tools::posix_line(tool, self.input())?)?
            }
            "Grep" => {
                let search = tools::grep_tool(self.input())?;
                let operands = [search.paths, vec![search.pattern]].concat();
                vec![RanSearch { folder: PathBuf::new(), operands }]
            }
            _ => return Err(Rule::OtherTool),
        };
        Ok(Outcome::Searched { searches, output: parse::<SearchResponse>(response)?.stdout })
    }

    /// The reply that warns of a call of our server, when the agent has entered another worktree
    /// and nobody has chosen a root. The call itself is left as it is.
    pub fn worktree_warning(&self, launched_in: &Path) -> Option<String> {
        OWN_TOOLS.iter().find(|start| self.tool_name.starts_with(*start))?;
        let input: Value = serde_json::from_str(self.input()).ok()?;
        let is_chosen = !input["root"].is_null() || state::variable("CODEGRAPH_ROOT").is_some();
        if is_chosen {
            return None;
        }
        let cwd = resolve(&self.cwd);
        let siblings = git::sibling_worktrees(git::worktree_top(&resolve(launched_in))?);
        let top = git::worktree_top(&cwd).filter(|top| siblings.iter().any(|it| it == top))?;
        let text = format!(
            "codegraph: this answer comes from the checkout where the session started, not from \
             your worktree. To ask about that, pass root: {}",
            Value::from(top.to_str()?)
        );
        let output = json!({"hookEventName": self.hook_event_name, "additionalContext": text});
        Some(format!("{}\n", json!({"hookSpecificOutput": output})))
    }

    pub fn into_event(self, host: Host) -> Event {
        Event {
            name: self.hook_event_name,
            cwd: self.cwd,
            session_id: self.session_id,
            agent_id: self.agent_id,
            call_id: self.tool_use_id,
            output_limit: if self.tool_name == "Read" {
                MOST_READ_BYTES
            } else {
                MOST_OUTPUT_BYTES
            },
            host,
            began: Instant::now(),
        }
    }

    /// The tool's input as JSON.
    pub fn input(&self) -> &str {
        self.tool_input.map_or("", RawValue::get)
    }

    /// The tool's output as JSON.
    pub fn response(&self) -> &str {
        self.tool_response.map_or("", RawValue::get)
    }
}

/// It never says `allow`, which would skip the user's permission prompt.
pub fn reply(event: &Event, output: &HookOutput) -> String {
    let field = match output.rule.effect() {
        Effect::Deny => r#""permissionDecision":"deny","permissionDecisionReason""#,
        Effect::Add | Effect::Pass => r#""additionalContext""#,
    };
    let name = &event.name;
    let text = serde_json::to_string(&output.text).unwrap_or_default();
    format!("{{\"hookSpecificOutput\":{{\"hookEventName\":\"{name}\",{field}:{text}}}}}\n")
}
