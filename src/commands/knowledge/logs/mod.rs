//! A search of the project's log files, with each hit tied to the code that wrote it.

mod entry;
mod origin;
mod time;

use std::collections::VecDeque;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
pub use entry::Level;
use entry::{LogEntry, LogReader};
use origin::Origin;
use regex::RegexBuilder;
use serde::Serialize;

use crate::base::secrets::masked;
use crate::base::text;
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::graph::Context;
use crate::render::page::{clip, count, some_of};
use crate::render::{Answer, Page};
use crate::workspace::{Globs, Workspace};

/// The newest so many are tied to the code and shown.
const MOST_HITS: usize = 40;
const LONGEST_MESSAGE: usize = 240;
/// The search goes this many folders below the part of a glob that has no wildcard.
const DEEPEST: usize = 6;

#[derive(Default)]
pub struct Query<'a> {
    /// A regular expression. Without a capital, case is ignored.
    pub pattern: &'a str,
    /// This level and those above it.
    pub level: Option<Level>,
    /// An age such as `2h`, or a date.
    pub since: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Logs {
    files: Vec<String>,
    total: usize,
    /// The newest, in the order of time.
    hits: Vec<Hit>,
    /// Entries that match, but say no level or time to filter by.
    unfiltered: usize,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Hit {
    file: String,
    line: usize,
    level: Option<Level>,
    message: String,
    written_by: Option<Origin>,
}

impl Logs {
    pub fn of(cx: &Context<'_>, query: &Query<'_>) -> Result<Self> {
        let advice = "`codegraph config set --project logs 'logs/*.log'` names some";
        ensure!(!cx.workspace.config.logs.is_empty(), "the config names no log files; {advice}");
        let is_blind = !query.pattern.contains(char::is_uppercase);
        let pattern =
            RegexBuilder::new(query.pattern).case_insensitive(is_blind).multi_line(true).build();
        let pattern = pattern.context(
            "the pattern is no regular expression; put \\ before its special characters",
        )?;
        let since = query.since.map(time::since).transpose()?;
        let mut logs = Self {
            files: files(cx.workspace),
            total: 0,
            hits: Vec::new(),
            unfiltered: 0,
            problems: Vec::new(),
        };
        let reader = LogReader::new()?;
        let mut newest = Vec::new();
        for path in &logs.files {
            let mut kept = VecDeque::new();
            let mut judge = |entry: LogEntry| {
                if !pattern.is_match(&entry.text) {
                    return;
                }
                let level = reader.level(&entry);
                let time = reader.time(&entry);
                if query.level.is_some() && level.is_none() || since.is_some() && time.is_none() {
                    logs.unfiltered += 1;
                } else if level >= query.level && time >= since {
                    logs.total += 1;
                    kept.drain(..kept.len().saturating_sub(MOST_HITS - 1));
                    kept.push_back((time, path, level, entry));
                }
            };
            if let Err(error) =
                open(&cx.workspace.root.join(path)).and_then(|file| reader.read(file, &mut judge))
            {
                logs.problems.push(format!("{path} cannot be read: {error}"));
            }
            newest.extend(kept);
        }
        newest.sort_by_key(|&(time, ..)| time);
        newest.drain(..newest.len().saturating_sub(MOST_HITS));
        let origins =
            origin::of(cx, &Vec::from_iter(newest.iter().map(|(.., entry)| entry.text.as_str())))?;
        let hit = |((_, path, level, entry), written_by): ((_, &String, _, LogEntry), _)| {
            let mut lines = entry.text.lines();
            let first = lines.next().unwrap_or_default();
            let later = lines.find(|line| !pattern.is_match(first) && pattern.is_match(line));
            // A secret that is cut short no longer looks like one, so masking comes first.
            let message = masked(later.map_or_else(
                || first.into(),
                |later| format!("{} … {}", clip(&masked(first.into()), 100), later.trim()),
            ));
            Hit {
                file: path.clone(),
                line: entry.line,
                level,
                message: clip(&message, LONGEST_MESSAGE).into(),
                written_by,
            }
        };
        logs.hits = newest.into_iter().zip(origins).map(hit).collect();
        Ok(logs)
    }
}

/// Logs are ignored by git as a rule, so ignore rules do not count here. Deny rules do, and no link
/// is followed out.
fn files(workspace: &Workspace) -> Vec<String> {
    let globs = Globs::new(&workspace.config.logs);
    let deny = workspace.deny_rules();
    let mut found = Vec::new();
    for glob in workspace.config.logs.iter().filter(|glob| !glob.starts_with('!')) {
        let parts = glob.split('/').filter(|part| !["", "."].contains(part));
        let plain: Vec<&str> =
            parts.take_while(|part| !part.contains(['*', '?', '[', '{'])).collect();
        let start = workspace.root.join(plain.join("/"));
        let mut walker = ignore::WalkBuilder::new(start);
        walker.standard_filters(false).max_depth(Some(DEEPEST));
        walker.filter_entry(|entry| {
            entry.file_name() != ".git" && entry.file_name() != "node_modules"
        });
        for entry in walker.build().flatten().filter(|entry| entry.path().is_file()) {
            let named = entry
                .path()
                .strip_prefix(&workspace.root)
                .map(|path| path.to_string_lossy().replace('\\', "/"));
            let real = named
                .ok()
                .filter(|path| globs.covers(path))
                .and_then(|_| workspace.relative(entry.path()));
            found.extend(real.filter(|path| !deny.denies(path)));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// UTF-8 is streamed, since a log may be huge. What PowerShell writes, UTF-16, is decoded whole.
fn open(path: &Path) -> io::Result<Box<dyn BufRead>> {
    let mut file = BufReader::with_capacity(1 << 16, fs::File::open(path)?);
    let head = file.fill_buf()?;
    if !head.iter().take(4).any(|byte| matches!(byte, 0 | 0xFE | 0xFF | 0x8B)) {
        return Ok(Box::new(file));
    }
    let text = text::decode(&fs::read(path)?)
        .ok_or_else(|| io::Error::other("it is not text"))?
        .into_owned();
    Ok(Box::new(io::Cursor::new(text)))
}

impl Answer for Logs {
    fn write(&self, page: &mut Page) {
        for problem in &self.problems {
            page.keep(format_args!("Problem: {problem}"));
        }
        if self.files.is_empty() {
            return page.keep("No file inside the root matches the config's `logs`.");
        }
        let newest = if self.total > self.hits.len() {
            format!(", of which the last {}", self.hits.len())
        } else {
            String::new()
        };
        page.keep(format_args!(
            "{} in {}{newest}, the newest first",
            count(self.total, "hit"),
            some_of(&self.files, 3)
        ));
        for Hit { file, line, message, written_by, .. } in self.hits.iter().rev() {
            page.line(format_args!("{file}:{line} {message}"));
            if let Some(origin) = written_by {
                page.line(format_args!("  ← {origin}"));
            }
        }
        if self.unfiltered > 0 {
            page.keep(format_args!(
                "Left out: {} with no level or time to filter by.",
                count(self.unfiltered, "hit")
            ));
        }
    }

    fn is_empty(&self) -> bool {
        self.total == 0
    }
}

/// Search the log files that the config names, and tie each hit to the code that wrote it
#[derive(clap::Args)]
pub struct Arguments {
    /// A regular expression. Without a capital, case is ignored
    pattern: String,
    /// Only this level and those above: trace, debug, info, warn, error or fatal
    #[arg(long)]
    level: Option<Level>,
    /// Only since then: an age such as 30m, 2h or 3d, or a date such as 2025-03-01T10:00
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        let query =
            Query { pattern: &self.pattern, level: self.level, since: self.since.as_deref() };
        request.ask(|cx| Logs::of(cx, &query))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    #[test]
    fn hits_are_tied_to_code_by_frame_or_text_and_filtered_by_level_and_time() {
        let mut repo = Repo::new(
            r#"
//- .gitignore
logs/
//- src/till.ts
export function open(id: string) {
  log.warn(`till ${id} is low on coins`);
}
export function close() {
  throw new Error(reason);
}
//- jobs/mail.py
def send(to):
    deliver(to)
def deliver(to):
    raise KeyError(to)
//- logs/app.log
2025-03-01T09:00:00Z WARN till 7 is low on coins
2025-03-01T10:00:00Z ERROR the till jammed
    at Object.run (/srv/node_modules/lib/src/till.ts:2:1)
    at close (/srv/shop/src/till.ts:5:9)
2025-03-01T11:00:00Z ERROR no receipt for the till
Traceback (most recent call last):
  File "/srv/shop/jobs/mail.py", line 2, in send
  File "/srv/shop/jobs/mail.py", line 4, in deliver
KeyError: 'nobody'
2025-03-01T12:00:00Z the till is idle
"#,
        );
        repo.workspace.config.logs = vec!["logs/*.log".into()];
        let logs = |pattern, level, since| {
            answer(&repo, |cx| Logs::of(cx, &Query { pattern, level, since }))
        };
        let answers = [
            logs("till", None, None),
            logs("till", Some(Level::Error), Some("2025-03-01T10:30Z")),
            logs("till", None, Some("soon")),
        ];
        expect![[r#"
            4 hits in logs/app.log, the newest first
            logs/app.log:10 2025-03-01T12:00:00Z the till is idle
            logs/app.log:5 2025-03-01T11:00:00Z ERROR no receipt for the till
              ← deliver jobs/mail.py:4 [by stack frame]
            logs/app.log:2 2025-03-01T10:00:00Z ERROR the till jammed
              ← close src/till.ts:5 [by stack frame]
            logs/app.log:1 2025-03-01T09:00:00Z WARN till 7 is low on coins
              ← open src/till.ts:2 [by its text]
            1 hit in logs/app.log, the newest first
            logs/app.log:5 2025-03-01T11:00:00Z ERROR no receipt for the till
              ← deliver jobs/mail.py:4 [by stack frame]
            Left out: 1 hit with no level or time to filter by.
            error: `soon` is no time; pass an age such as 30m, 2h or 3d, or a date such as 2025-03-01T10:00"#]]
        .assert_eq(&answers.concat());
    }
}
