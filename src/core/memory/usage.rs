//! The usage log: one line of JSON for each query and each time a hook stepped in. It never leaves
//! the machine.
//!
//! Logging never fails a call. A field may be added to [`Record`]; one that changes its meaning
//! needs a new version.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::base::model::nanoseconds;
use crate::base::secrets::masked;
use crate::base::state;
use crate::workspace::Workspace;

const VERSION: u32 = 1;
const CURRENT: &str = "usage.jsonl";
/// The log's older half.
const PREVIOUS: &str = "usage.1.jsonl";
const MOST_BYTES_A_HALF: u64 = 2_000_000;
const MOST_ARGUMENTS: usize = 8;
const LONGEST_ARGUMENT: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    #[serde(rename = "v")]
    pub version: u32,
    /// In seconds since 1970.
    pub time: u64,
    pub kind: Kind,
    /// The command, the MCP tool or the hook's rule.
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<String>,
    /// The size of the result.
    pub bytes: u64,
    pub micros: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    /// Ties a denial to what followed it. A hash of the session, the agent and the topic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denial: Option<String>,
    /// Of a denial: about how many bytes the call would have given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub displaced: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A query that a person typed.
    #[default]
    Person,
    /// A query in an agent's shell.
    Shell,
    Mcp,
    DeniedRead,
    DeniedSearch,
    /// What a hook added to the conversation.
    Context,
    /// A denied call, made again.
    Override,
    /// A read of a file that a denial was about.
    FollowUp,
}

/// How a query was put, before it is sanitised.
#[derive(Clone, Default)]
pub struct Invocation {
    pub kind: Kind,
    pub name: String,
    pub arguments: Vec<String>,
}

/// Oldest first.
#[derive(Default)]
pub struct Log {
    pub records: Vec<Record>,
    /// Lines that are damaged, or that a later release wrote in a form unknown to this one.
    pub unreadable: usize,
}

pub fn is_on() -> bool {
    state::variable("CODEGRAPH_NO_LOG").is_none_or(|value| value == "0")
}

impl Record {
    pub fn new(kind: Kind, name: &str, bytes: usize, took: Duration) -> Self {
        Self {
            version: VERSION,
            time: nanoseconds(SystemTime::now()) / 1_000_000_000,
            kind,
            name: name.into(),
            bytes: bytes as u64,
            micros: took.as_micros() as u64,
            ..Self::default()
        }
    }

    pub fn with_arguments(self, arguments: &[impl AsRef<str>]) -> Self {
        Self {
            arguments: arguments
                .iter()
                .take(MOST_ARGUMENTS)
                .map(|it| sanitised(it.as_ref()))
                .collect(),
            ..self
        }
    }

    pub fn log(&self, workspace: &Workspace) {
        if let (true, Ok(line)) = (is_on(), serde_json::to_string(self)) {
            let path = workspace.data_dir().join(CURRENT);
            rotate(&path);
            let _ = state::append_private(&path, (line + "\n").as_bytes());
        }
    }
}

/// Names, paths and flags are kept. Several words may be a prompt or a line of source, so they are
/// only counted.
fn sanitised(argument: &str) -> String {
    match argument.split_whitespace().count() {
        0 | 1 => masked(argument.chars().filter(|c| !c.is_control()).collect())
            .chars()
            .take(LONGEST_ARGUMENT)
            .collect(),
        words => format!("<{words} words>"),
    }
}

/// Only the holder of the lock renames, and it looks again first: a second rename would drop the
/// half just set aside.
fn rotate(path: &Path) {
    let is_full = || fs::metadata(path).is_ok_and(|metadata| metadata.len() >= MOST_BYTES_A_HALF);
    if is_full()
        && let Ok(file) = state::open_private(path)
        && file.try_lock().is_ok()
        && is_full()
    {
        let _ = fs::rename(path, path.with_file_name(PREVIOUS));
    }
}

impl Log {
    pub fn of(workspace: &Workspace) -> Self {
        let folder = workspace.data_dir();
        Self::parse(
            &[PREVIOUS, CURRENT]
                .map(|half| state::read_text(&folder.join(half)).unwrap_or_default())
                .join("\n"),
        )
    }

    pub fn parse(text: &str) -> Self {
        let mut log = Self::default();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            // A writer that was cut off leaves a fragment in front of the next record.
            let whole = &line[line.rfind(r#"{"v":"#).unwrap_or(0)..];
            let record = serde_json::from_str(whole)
                .ok()
                .filter(|record: &Record| record.version == VERSION);
            log.unreadable += usize::from(record.is_none() || whole.len() < line.len());
            log.records.extend(record);
        }
        log
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_line_spoils_no_other() {
        let log = Log::parse(
            "{\"v\":1,\"name\":\"cu{\"v\":1,\"name\":\"find\"}\r\n\0\0\n{\"v\":2}\n{\"v\":1,\"new\":0}\n",
        );
        assert_eq!((log.records.len(), &*log.records[0].name, log.unreadable), (2, "find", 3));
    }

    #[test]
    fn arguments_keep_no_prose_secret_or_control_character() {
        let secret = format!("ghp_{}", "aB3".repeat(12));
        let typed = ["src/a.ts", "how is tax rounded", "odd\x1b[31m", &"é".repeat(500), &secret];
        let kept = Record::default().with_arguments(&typed).arguments;
        assert_eq!(kept[..4], ["src/a.ts", "<4 words>", "odd[31m", &"é".repeat(LONGEST_ARGUMENT)]);
        assert!(!kept[4].contains("aB3"), "{kept:?}");
    }
}
