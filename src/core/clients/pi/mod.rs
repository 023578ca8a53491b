//! pi: <https://github.com/earendil-works/pi>. It has no rules that hide files.

use serde::Deserialize;

use super::agent::{Agent, Location, Registration, Tool, home_or, lines_from, text_search};
use super::claude_code::tools::BashInput;
use super::json::parse;
use super::plugin;
use crate::steer::call::{Dialect, Search};
use crate::steer::rule::Rule;

pub static PI: Agent = Agent {
    name: "pi",
    title: "pi",
    command: "pi",
    folder: || home_or("PI_CODING_AGENT_DIR", ".pi/agent"),
    hooks_file: Location {
        user: "extensions/codegraph.ts",
        project: ".pi/extensions/codegraph.ts",
    },
    registration: Registration::Plugin(include_str!("plugin.ts")),
    next_step: "Start a new pi session.",
    decode: |json| plugin::decode(json, tool),
    reply: plugin::reply,
    borrows_hook: None,
    hidden_paths: |_| Vec::new(),
    shell_variables: &["PI_CODING_AGENT"],
    launch_variable: Some(plugin::LAUNCH_VARIABLE),
    samples: include_str!("samples.json"),
};

#[derive(Deserialize)]
struct FileInput {
    path: String,
    offset: Option<u32>,
    limit: Option<u32>,
}

/// A field that is not listed might change what the search means, so it lets the call through.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct GrepInput {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
    ignore_case: Option<bool>,
    literal: Option<bool>,
    context: Option<u32>,
    limit: Option<u32>,
}

fn tool(name: &str, input: &str) -> Result<Option<Tool>, Rule> {
    Ok(Some(match name {
        "bash" | "powershell" => Tool::Shell {
            command: parse::<BashInput>(input)?.command,
            folder: String::new(),
            is_powershell: name == "powershell",
        },
        "read" => {
            let FileInput { path, offset, limit } = parse(input)?;
            Tool::Read { path, lines: lines_from(offset, limit) }
        }
        "grep" => Tool::Search(search(parse(input).map_err(|_| Rule::UnknownArgument)?)),
        "edit" | "write" => Tool::Edit(vec![parse::<FileInput>(input)?.path]),
        _ => return Ok(None),
    }))
}

fn search(input: GrepInput) -> Search {
    Search {
        dialect: if input.literal == Some(true) { Dialect::Fixed } else { Dialect::Extended },
        ignore_case: input.ignore_case == Some(true),
        lines_before: input.context.unwrap_or(0),
        lines_after: input.context.unwrap_or(0),
        head: input.limit,
        ..text_search(input.pattern, input.path, input.glob)
    }
}
