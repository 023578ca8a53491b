//! Claude Code's transcripts: where they are, and what each record says of requests and tool calls.
//!
//! The format is not documented, so whatever is not recognised is counted and passed over.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::tools::{self, BashInput};
use crate::steer::call::Call;
use crate::steer::shell;

/// The client cuts a project's folder name here, and adds a hash.
const LONGEST_FOLDER_NAME: usize = 200;
/// A subagent's transcript lies in `SESSION/subagents/`, or in a folder below that.
const DEEPEST: usize = 4;
/// Records that are known to say nothing about cost.
const OTHER_TYPES: [&str; 14] = [
    "system",
    "summary",
    "progress",
    "attachment",
    "file-history-snapshot",
    "queue-operation",
    "last-prompt",
    "permission-mode",
    "custom-title",
    "ai-title",
    "agent-name",
    "pr-link",
    "mode",
    "tag",
];

/// One line of a transcript.
pub struct Record<'a> {
    /// Where the session stood.
    pub cwd: Option<Cow<'a, str>>,
    /// Set inside a subagent.
    pub agent: Option<Cow<'a, str>>,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    /// A piece of a reply. The pieces of one reply repeat its id and its usage.
    Reply {
        id: Cow<'a, str>,
        usage: Usage,
        calls: Vec<(Cow<'a, str>, Purpose)>,
    },
    Results(Vec<ToolResult<'a>>),
    Compaction,
    Other,
}

/// In tokens.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    #[serde(rename = "input_tokens")]
    pub uncached: u32,
    #[serde(rename = "cache_read_input_tokens")]
    pub cache_read: Option<u32>,
    #[serde(rename = "cache_creation_input_tokens")]
    pub cache_write: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    WholeRead {
        path: String,
    },
    /// Any other read, search or listing.
    Looking,
    Other,
}

pub struct ToolResult<'a> {
    pub call_id: Cow<'a, str>,
    pub bytes: usize,
    pub lines: usize,
}

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    subtype: Option<Cow<'a, str>>,
    cwd: Option<Cow<'a, str>>,
    #[serde(rename = "agentId")]
    agent_id: Option<Cow<'a, str>>,
    #[serde(rename = "isSidechain")]
    is_sidechain: Option<bool>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message<'a> {
    id: Option<Cow<'a, str>>,
    usage: Option<Usage>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(alias = "tool_use_id")]
    id: Option<Cow<'a, str>>,
    name: Option<Cow<'a, str>>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

impl<'a> Record<'a> {
    /// `None` for a line that is damaged or of an unknown type.
    pub fn read(line: &'a [u8]) -> Option<Self> {
        let line: Line<'a> =
            serde_json::from_slice(line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line)).ok()?;
        let message = || serde_json::from_str::<Message<'a>>(line.message?.get()).ok();
        let content = match &*line.kind {
            "assistant" => {
                let message = message()?;
                let call =
                    |block: Block<'a>| Some((block.id?, purpose(&block.name?, block.input?.get())));
                let calls = message.blocks().into_iter().filter_map(call).collect();
                Content::Reply { id: message.id.unwrap_or_default(), usage: message.usage?, calls }
            }
            "user" => {
                Content::Results(message()?.blocks().into_iter().filter_map(result).collect())
            }
            "system" if line.subtype.as_deref() == Some("compact_boundary") => Content::Compaction,
            kind => OTHER_TYPES.contains(&kind).then_some(Content::Other)?,
        };
        let agent = (line.is_sidechain == Some(true)).then(|| line.agent_id.unwrap_or_default());
        Some(Self { cwd: line.cwd, agent, content })
    }
}

impl<'a> Message<'a> {
    /// A plain text has none.
    fn blocks(&self) -> Vec<Block<'a>> {
        let list = self.content.map(RawValue::get).filter(|json| json.starts_with('['));
        list.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }
}

/// It is measured as it stands in the JSON, so that no copy of it is made.
fn result(block: Block<'_>) -> Option<ToolResult<'_>> {
    let json = block.content?.get().as_bytes();
    let breaks = memchr::memmem::find_iter(json, br"\n")
        .filter(|&at| at > 0 && json[at - 1] != b'\\')
        .count();
    let escapes = memchr::memchr_iter(b'\\', json).count();
    Some(ToolResult { call_id: block.id?, bytes: json.len() - escapes, lines: breaks + 1 })
}

fn purpose(tool: &str, input: &str) -> Purpose {
    let is_looking = || match tool {
        "Bash" => {
            tools::parse::<BashInput>(input).is_ok_and(|input| shell::only_looks(&input.command))
        }
        _ => {
            matches!(tool, "Read" | "Grep" | "Glob" | "LS") || tool.starts_with("mcp__codegraph__")
        }
    };
    match tools::understand(tool, input).map(|placed| placed.call) {
        Ok(Call::Read { path, lines: None }) => Purpose::WholeRead { path },
        _ if is_looking() => Purpose::Looking,
        _ => Purpose::Other,
    }
}

/// Where the client keeps the transcripts of every project.
pub fn folder() -> Option<PathBuf> {
    Some(super::config_dir()?.join("projects"))
}

/// The transcripts that may be of sessions in or below some roots, sorted, each with whether its
/// folder is named after a root itself. Only their records can tell `shop/web` from `shop-web`.
pub fn candidates(projects: &Path, roots: &[PathBuf]) -> Vec<(PathBuf, bool)> {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    let name_of = |root: &PathBuf| {
        root.to_string_lossy().chars().map(plain).take(LONGEST_FOLDER_NAME).collect()
    };
    let names: Vec<String> = roots.iter().map(name_of).collect();
    let mut files = Vec::new();
    for project in fs::read_dir(projects).into_iter().flatten().flatten() {
        let own: String = project.file_name().to_string_lossy().chars().map(plain).collect();
        if names.iter().any(|name| own.starts_with(name)) {
            collect(&project.path(), names.contains(&own), DEEPEST, &mut files);
        }
    }
    files.sort_unstable();
    files
}

fn collect(folder: &Path, is_own: bool, depth: usize, files: &mut Vec<(PathBuf, bool)>) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.is_dir() && depth > 0 {
            collect(&path, is_own, depth - 1, files);
        } else if path.is_file() && path.extension().is_some_and(|extension| extension == "jsonl") {
            files.push((path, is_own));
        }
    }
}
