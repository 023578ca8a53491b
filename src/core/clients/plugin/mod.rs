//! What our plugins send to the hook binaries, for the clients that run no commands as hooks.
//!
//! A plugin forwards a tool's name and input as they are, so that all understanding stays here.
//! `bridge.ts` is the other end.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::agent::{Hook, Message, Tool, reply_line};
use super::hooks::Program::{PostToolUse, PreToolUse, SessionStart, UserPrompt};
use super::json::parse;
use crate::steer::event::Event;
use crate::steer::rule::{Effect, HookOutput, Rule};

pub const BRIDGE: &str = include_str!("bridge.ts");

/// A plugin sets it for the hooks, the server and the agent's shell.
pub const LAUNCH_VARIABLE: &str = "CODEGRAPH_PROJECT_DIR";

pub const HOOKS: &[Hook] = &[
    Hook::on("session-start", SessionStart),
    Hook::on("pre-tool-use", PreToolUse),
    Hook::on("post-tool-use", PostToolUse),
    Hook::on("user-prompt", UserPrompt),
];

#[derive(Deserialize)]
struct Payload<'a> {
    event: String,
    cwd: PathBuf,
    session: Option<String>,
    call: Option<String>,
    source: Option<String>,
    prompt: Option<String>,
    #[serde(default)]
    tool: String,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
    #[serde(default)]
    output: String,
}

/// Understands a tool by its name and its input as JSON. `None` for one that is of no interest.
type ToolReader = fn(&str, &str) -> Result<Option<Tool>, Rule>;

pub fn decode(json: &str, tool: ToolReader) -> Result<Message, Rule> {
    let payload: Payload<'_> = parse(json)?;
    Ok(Message {
        tool: tool(&payload.tool, payload.input.map_or("", RawValue::get))?,
        event: payload.event,
        cwd: payload.cwd,
        session_id: payload.session,
        agent_id: None,
        call_id: payload.call,
        source: payload.source,
        prompt: payload.prompt,
        output: payload.output,
    })
}

pub fn reply(_: &Event, output: &HookOutput) -> String {
    let opening = match output.rule.effect() {
        Effect::Deny => r#""denial""#,
        Effect::Add | Effect::Pass => r#""context""#,
    };
    reply_line(opening, output)
}
