//! What Copilot CLI sends to a hook, and what it takes in reply. The tools have Claude Code's names
//! and their own arguments.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::state;
use crate::clients::agent::{Message, Tool, lines_between, patch, reply_line};
use crate::clients::claude_code::tools::{BashInput, grep_tool};
use crate::clients::json::parse;
use crate::steer::call::Search;
use crate::steer::event::Event;
use crate::steer::rule::{Effect, HookOutput, Rule};

/// This event has only the other form of payload, which does not name it.
pub const SUBAGENT_START: &str = "subagentStart";

#[derive(Deserialize)]
struct Payload<'a> {
    hook_event_name: Option<String>,
    cwd: PathBuf,
    session_id: Option<String>,
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    source: Option<String>,
    prompt: Option<String>,
    #[serde(default)]
    tool_name: String,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    tool_result: Option<ToolResult>,
}

#[derive(Deserialize)]
struct ToolResult {
    #[serde(default)]
    text_result_for_llm: String,
}

#[derive(Deserialize)]
struct ViewInput {
    path: String,
    /// A last line of -1 is the end of the file.
    view_range: Option<(u32, i64)>,
}

/// Claude Code inherits the variable when it is run in this client's shell, but sends no time.
pub fn is_own(json: &str) -> bool {
    state::variable("COPILOT_CLI").is_some()
        && parse::<Payload<'_>>(json).is_ok_and(|payload| payload.timestamp.is_some())
}

pub fn decode(json: &str) -> Result<Message, Rule> {
    let payload: Payload<'_> = parse(json)?;
    Ok(Message {
        tool: tool(&payload.tool_name, payload.tool_input.map_or("", RawValue::get))?,
        output: payload.tool_result.map(|it| it.text_result_for_llm).unwrap_or_default(),
        event: payload.hook_event_name.unwrap_or_else(|| SUBAGENT_START.into()),
        cwd: payload.cwd,
        session_id: payload.session_id,
        // A subagent has a session of its own.
        agent_id: None,
        // A call has no id, but each of its hooks is sent the same time.
        call_id: payload.timestamp.map(|time| time.get().into()),
        source: payload.source,
        prompt: payload.prompt,
    })
}

fn tool(name: &str, input: &str) -> Result<Option<Tool>, Rule> {
    Ok(Some(match name {
        "Bash" => Tool::shell(parse::<BashInput>(input)?.command, None),
        "Read" => {
            let ViewInput { path, view_range } = parse(input)?;
            let range = |(first, last)| lines_between(Some(first), u32::try_from(last).ok());
            Tool::Read { path, lines: view_range.and_then(range) }
        }
        "Grep" => Tool::Search(search(any_json(input)?)?),
        "Edit" | "Write" | "apply_patch" => Tool::Edit(edited(&any_json(input)?)),
        _ => return Ok(None),
    }))
}

fn any_json(input: &str) -> Result<Value, Rule> {
    serde_json::from_str(input).map_err(|_| Rule::BadInput)
}

/// It is Claude Code's tool but for `paths`, which is one path or a list.
fn search(input: Value) -> Result<Search, Rule> {
    let Value::Object(mut input) = input else { return Err(Rule::BadInput) };
    let paths = input.remove("paths");
    let mut search = grep_tool(&Value::from(input).to_string())?;
    match paths {
        None => {}
        Some(Value::String(path)) => search.paths = vec![path],
        Some(list) => {
            search.paths = serde_json::from_value(list).map_err(|_| Rule::UnknownArgument)?;
        }
    }
    Ok(search)
}

/// Some models edit with a patch, which is the whole input.
fn edited(input: &Value) -> Vec<String> {
    match input["path"].as_str() {
        Some(path) => vec![path.into()],
        None => patch::files_of(input.as_str().or(input["input"].as_str()).unwrap_or_default()),
    }
}

pub fn reply(_: &Event, output: &HookOutput) -> String {
    let opening = match output.rule.effect() {
        Effect::Deny => r#""permissionDecision":"deny","permissionDecisionReason""#,
        Effect::Add | Effect::Pass => r#""additionalContext""#,
    };
    reply_line(opening, output)
}
