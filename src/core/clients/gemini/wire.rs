//! What Gemini CLI sends to a hook, and what it takes in reply.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::clients::agent::{Message, Tool, lines_between, reply_line, text_search};
use crate::clients::claude_code::wire;
use crate::clients::json::parse;
use crate::steer::call::Search;
use crate::steer::event::Event;
use crate::steer::rule::{Effect, HookOutput, Rule};

#[derive(Deserialize)]
struct Payload<'a> {
    hook_event_name: String,
    cwd: PathBuf,
    session_id: Option<String>,
    /// It is the same for every hook of one call, which has no other id.
    timestamp: Option<String>,
    source: Option<String>,
    prompt: Option<String>,
    #[serde(default)]
    tool_name: String,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    #[serde(default)]
    tool_response: Value,
}

#[derive(Deserialize)]
struct ShellInput {
    command: String,
    dir_path: Option<String>,
}

#[derive(Deserialize)]
struct FileInput {
    file_path: String,
    start_line: Option<u32>,
    end_line: Option<u32>,
}

/// A field that is not listed might change what the search means, so it lets the call through.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GrepInput {
    pattern: String,
    dir_path: Option<String>,
    include_pattern: Option<String>,
    names_only: Option<bool>,
    case_sensitive: Option<bool>,
    context: Option<u32>,
    before: Option<u32>,
    after: Option<u32>,
    total_max_matches: Option<u32>,
}

pub fn decode(json: &str) -> Result<Message, Rule> {
    let payload: Payload<'_> = parse(json)?;
    Ok(Message {
        tool: tool(&payload.tool_name, payload.tool_input.map_or("", RawValue::get))?,
        output: output(&payload.tool_response),
        event: payload.hook_event_name,
        cwd: payload.cwd,
        session_id: payload.session_id,
        agent_id: None,
        call_id: payload.timestamp,
        source: payload.source,
        prompt: payload.prompt.as_deref().map(without_greeting),
    })
}

fn tool(name: &str, input: &str) -> Result<Option<Tool>, Rule> {
    Ok(Some(match name {
        "run_shell_command" => {
            let ShellInput { command, dir_path } = parse(input)?;
            Tool::shell(command, dir_path)
        }
        "read_file" => {
            let FileInput { file_path, start_line, end_line } = parse(input)?;
            Tool::Read { path: file_path, lines: lines_between(start_line, end_line) }
        }
        "grep_search" => Tool::Search(search(parse(input).map_err(|_| Rule::UnknownArgument)?)),
        "replace" | "write_file" => Tool::Edit(vec![parse::<FileInput>(input)?.file_path]),
        _ => return Ok(None),
    }))
}

fn search(input: GrepInput) -> Search {
    Search {
        ignore_case: input.case_sensitive != Some(true),
        names_only: input.names_only == Some(true),
        lines_before: input.before.or(input.context).unwrap_or(0),
        lines_after: input.after.or(input.context).unwrap_or(0),
        head: input.total_max_matches,
        ..text_search(input.pattern, input.dir_path, input.include_pattern)
    }
}

/// A search lists its hits for the display. The text of a command opens with a label.
fn output(response: &Value) -> String {
    let line_of = |hit: &Value| {
        let path = hit["absolutePath"].as_str()?;
        Some(format!("{path}:{}:{}\n", hit["lineNumber"], hit["line"].as_str()?))
    };
    match response["returnDisplay"]["matches"].as_array() {
        Some(hits) => hits.iter().filter_map(line_of).collect(),
        None => response["llmContent"].as_str().unwrap_or_default().replacen("Output: ", "", 1),
    }
}

/// The client puts what was said at the start of a session before the first prompt.
fn without_greeting(prompt: &str) -> String {
    prompt.rsplit("</hook_context>").next().unwrap_or(prompt).into()
}

pub fn reply(event: &Event, output: &HookOutput) -> String {
    match output.rule.effect() {
        Effect::Deny => reply_line(r#""decision":"deny","reason""#, output),
        Effect::Add | Effect::Pass => wire::reply(event, output),
    }
}
