//! The inputs and outputs of OpenCode's tools. Version 2 renamed some tools and arguments.

use serde::Deserialize;

use crate::clients::agent::{Message, Tool, lines_from, patch, text_search};
use crate::clients::json::parse;
use crate::clients::plugin;
use crate::steer::call::{Dialect, Search};
use crate::steer::rule::Rule;

#[derive(Deserialize)]
struct ShellInput {
    command: String,
    workdir: Option<String>,
}

#[derive(Deserialize)]
struct FileInput {
    #[serde(alias = "filePath")]
    path: String,
    offset: Option<u32>,
    limit: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PatchInput {
    patch_text: String,
}

/// A field that is not listed might change what the search means, so it lets the call through.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct GrepInput {
    pattern: String,
    path: Option<String>,
    include: Option<String>,
    literal: Option<bool>,
    case_sensitive: Option<bool>,
    limit: Option<u32>,
}

pub fn decode(json: &str) -> Result<Message, Rule> {
    let mut message = plugin::decode(json, tool)?;
    if matches!(message.tool, Some(Tool::Search(_))) {
        message.output = hits(&message.output);
    }
    Ok(message)
}

fn tool(name: &str, input: &str) -> Result<Option<Tool>, Rule> {
    Ok(Some(match name {
        "bash" | "shell" => {
            let ShellInput { command, workdir } = parse(input)?;
            Tool::shell(command, workdir)
        }
        "read" => {
            let FileInput { path, offset, limit } = parse(input)?;
            Tool::Read { path, lines: lines_from(offset, limit) }
        }
        "grep" => Tool::Search(search(parse(input).map_err(|_| Rule::UnknownArgument)?)),
        "edit" | "write" => Tool::Edit(vec![parse::<FileInput>(input)?.path]),
        "patch" | "apply_patch" => {
            Tool::Edit(patch::files_of(&parse::<PatchInput>(input)?.patch_text))
        }
        _ => return Ok(None),
    }))
}

fn search(input: GrepInput) -> Search {
    Search {
        dialect: if input.literal == Some(true) { Dialect::Fixed } else { Dialect::Extended },
        ignore_case: input.case_sensitive == Some(false),
        head: input.limit,
        ..text_search(input.pattern, input.path, input.include)
    }
}

/// The tool prints each file's path once, and below it lines such as `  Line 2: text`.
fn hits(output: &str) -> String {
    let mut path = "";
    let mut hits = String::new();
    for line in output.lines() {
        match line.strip_prefix("  Line ") {
            Some(hit) => hits.extend([path, hit, "\n"]),
            None => path = line,
        }
    }
    hits
}
