//! The inputs of Claude Code's tools.

use serde::Deserialize;

use crate::base::model::Lines;
pub use crate::clients::json::parse;
use crate::steer::call::{Call, Dialect, Placed, Search};
use crate::steer::rule::{Rule, require};
use crate::steer::shell;

#[derive(Deserialize)]
pub struct BashInput {
    pub command: String,
}

#[derive(Deserialize)]
struct ReadInput {
    file_path: String,
    offset: Option<u32>,
    limit: Option<u32>,
}

/// A field that is not listed might change what the search means, so it lets the call through.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GrepInput {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
    #[serde(rename = "type")]
    file_type: Option<String>,
    output_mode: Option<String>,
    #[serde(rename = "-n")]
    numbered: Option<bool>,
    #[serde(rename = "-i")]
    ignore_case: Option<bool>,
    #[serde(rename = "-A")]
    after: Option<u32>,
    #[serde(rename = "-B")]
    before: Option<u32>,
    #[serde(rename = "-C", alias = "context")]
    context: Option<u32>,
    head_limit: Option<u32>,
    offset: Option<u32>,
    multiline: Option<bool>,
}

/// Understands a tool's input, given as JSON, or names the rule by which it passes.
pub fn understand(tool: &str, input: &str) -> Result<Placed, Rule> {
    let call = match tool {
        "Bash" | "PowerShell" => return shell::understand(&posix_line(tool, input)?),
        "Read" => read(parse(input)?),
        "Grep" => Call::Search(grep_tool(input)?),
        _ => return Err(Rule::OtherTool),
    };
    Ok(Placed { folder: String::new(), call })
}

/// The command line that a shell tool was given, as a POSIX shell would have it.
pub fn posix_line(tool: &str, input: &str) -> Result<String, Rule> {
    let BashInput { command } = parse(input)?;
    match tool {
        "PowerShell" => shell::powershell::to_posix(&command).ok_or(Rule::ShellSyntax),
        _ => Ok(command),
    }
}

fn read(input: ReadInput) -> Call {
    let start = input.offset.unwrap_or(1).max(1);
    let end = input.limit.map_or(u32::MAX, |limit| (start - 1).saturating_add(limit));
    let is_ranged = input.offset.is_some() || input.limit.is_some();
    Call::Read { path: input.file_path, lines: is_ranged.then_some(Lines { start, end }) }
}

pub fn grep_tool(input: &str) -> Result<Search, Rule> {
    let input: GrepInput = parse(input).map_err(|_| Rule::UnknownArgument)?;
    let names_only = match input.output_mode.as_deref() {
        Some("content") => false,
        None | Some("files_with_matches") => true,
        Some(_) => return Err(Rule::UnknownArgument),
    };
    require(
        input.multiline != Some(true) && input.offset.unwrap_or(0) == 0,
        Rule::UnknownArgument,
    )?;
    Ok(Search {
        pattern: input.pattern,
        dialect: Dialect::Extended,
        paths: vec![input.path.unwrap_or_else(|| ".".into())],
        globs: input.glob.as_deref().map(split_globs).unwrap_or_default(),
        types: input.file_type.into_iter().collect(),
        recursive: true,
        ignore_case: input.ignore_case == Some(true),
        whole_word: false,
        lines_before: input.before.or(input.context).unwrap_or(0),
        lines_after: input.after.or(input.context).unwrap_or(0),
        names_only,
        numbered: input.numbered != Some(false),
        head: input.head_limit.filter(|&limit| limit > 0),
    })
}

/// The tool takes several globs in one string, apart by spaces or by commas outside braces.
fn split_globs(globs: &str) -> Vec<String> {
    let parts = globs
        .split_whitespace()
        .flat_map(|part| part.split(move |c| c == ',' && !part.contains('{')));
    parts.filter(|glob| !glob.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(input: &str) -> Option<(u32, u32)> {
        match understand("Read", input).unwrap().call {
            Call::Read { lines, .. } => lines.map(|lines| (lines.start, lines.end)),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_read_is_whole_only_without_offset_and_limit() {
        assert_eq!(lines_of(r#"{"file_path": "a"}"#), None);
        assert_eq!(lines_of(r#"{"file_path": "a", "offset": 5, "limit": 3}"#), Some((5, 7)));
        assert_eq!(lines_of(r#"{"file_path": "a", "offset": 0, "limit": 3}"#), Some((1, 3)));
        assert_eq!(lines_of(r#"{"file_path": "a", "offset": 9}"#), Some((9, u32::MAX)));
    }

    #[test]
    fn globs_are_split_as_the_tool_splits_them() {
        assert_eq!(split_globs("*.js,*.ts  *.{c,h}"), ["*.js", "*.ts", "*.{c,h}"]);
    }
}
