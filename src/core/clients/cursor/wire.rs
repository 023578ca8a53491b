//! What Cursor sends to a hook, and what it takes in reply.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::clients::agent::{Message, Tool, lines_from, reply_line};
use crate::clients::claude_code::tools::grep_tool;
use crate::clients::json::parse;
use crate::steer::event::Event;
use crate::steer::rule::{Effect, HookOutput, Rule};

#[derive(Deserialize)]
struct Payload<'a> {
    hook_event_name: String,
    workspace_roots: Vec<PathBuf>,
    /// Only a tool's events have it, and it may be empty.
    cwd: Option<PathBuf>,
    conversation_id: Option<String>,
    #[serde(default)]
    tool_name: String,
    tool_use_id: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    /// JSON inside a string.
    tool_output: Option<String>,
}

#[derive(Deserialize)]
struct ShellInput {
    command: String,
    #[serde(alias = "cwd")]
    working_directory: Option<String>,
}

#[derive(Deserialize)]
struct FileInput {
    #[serde(alias = "path")]
    file_path: String,
    offset: Option<u32>,
    limit: Option<u32>,
}

/// The search for the key spares every other client's payload a second parse.
pub fn is_own(json: &str) -> bool {
    json.contains(r#""workspace_roots""#) && parse::<Payload<'_>>(json).is_ok()
}

pub fn decode(json: &str) -> Result<Message, Rule> {
    let payload: Payload<'_> = parse(json)?;
    let result: Value =
        serde_json::from_str(&payload.tool_output.unwrap_or_default()).unwrap_or_default();
    let mut folders = payload.cwd.into_iter().chain(payload.workspace_roots);
    Ok(Message {
        tool: tool(&payload.tool_name, payload.tool_input.map_or("", RawValue::get))?,
        output: result["stdout"].as_str().or(result["output"].as_str()).unwrap_or_default().into(),
        event: payload.hook_event_name,
        cwd: folders.find(|folder| folder.is_absolute()).ok_or(Rule::BadInput)?,
        session_id: payload.conversation_id,
        call_id: payload.tool_use_id,
        ..Message::default()
    })
}

fn tool(name: &str, input: &str) -> Result<Option<Tool>, Rule> {
    Ok(Some(match name {
        "Shell" => {
            let ShellInput { command, working_directory } = parse(input)?;
            Tool::shell(command, working_directory)
        }
        "Read" => {
            let FileInput { file_path, offset, limit } = parse(input)?;
            Tool::Read { path: file_path, lines: lines_from(offset, limit) }
        }
        // Its arguments are not documented. Any that Claude Code's tool lacks lets the call
        // through.
        "Grep" => Tool::Search(grep_tool(input)?),
        "Write" => Tool::Edit(vec![parse::<FileInput>(input)?.file_path]),
        _ => return Ok(None),
    }))
}

pub fn reply(_: &Event, output: &HookOutput) -> String {
    let opening = match output.rule.effect() {
        Effect::Deny => r#""permission":"deny","agent_message""#,
        Effect::Add | Effect::Pass => r#""additional_context""#,
    };
    reply_line(opening, output)
}
