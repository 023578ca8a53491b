//! `--rewrite-history`: results that a later one has superseded, and what is left of each.
//!
//! What is left depends on the call and its result alone, never on the disk, so it is the same in
//! every request.

use std::path::{MAIN_SEPARATOR, Path};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::history::Exchange;
use crate::base::model::Lines;
use crate::clients::claude_code::tools::{self, BashInput};
use crate::lang;
use crate::render::page::clip;
use crate::steer::call::{Call, Placed};

const HEAD_LINES: usize = 15;
const TAIL_LINES: usize = 10;
const LONGEST_SUBJECT: usize = 100;
const LONGEST_SIGNATURE: usize = 110;
/// The client appends these to a result. They are meant for the model, and are no part of the file
/// or the output.
const REMINDER: &str = "\n<system-reminder>";

enum ToolUse {
    Read { path: String, lines: Option<Lines> },
    Edit { path: String },
    Run { command: String },
}

impl ToolUse {
    fn of(exchange: &Exchange<'_>) -> Option<Self> {
        #[derive(Deserialize)]
        struct EditInput {
            file_path: String,
        }
        match (exchange.tool, tools::understand(exchange.tool, exchange.input)) {
            (_, Ok(Placed { folder, call: Call::Read { path, lines } })) => {
                let path = Path::new(&folder).join(path).to_str()?.replace(MAIN_SEPARATOR, "/");
                let path = path.trim_start_matches("./").to_owned();
                (!exchange.is_error).then_some(Self::Read { path, lines })
            }
            ("Edit" | "MultiEdit" | "Write", _) if !exchange.is_error => {
                Some(Self::Edit { path: tools::parse::<EditInput>(exchange.input).ok()?.file_path })
            }
            ("Bash", _) => {
                Some(Self::Run { command: tools::parse::<BashInput>(exchange.input).ok()?.command })
            }
            _ => None,
        }
    }
}

/// The file or the command that a call is about.
pub fn subject(exchange: &Exchange<'_>) -> Option<String> {
    let (ToolUse::Read { path: subject, .. }
    | ToolUse::Edit { path: subject }
    | ToolUse::Run { command: subject }) = ToolUse::of(exchange)?;
    Some(clip(subject.lines().next()?, LONGEST_SUBJECT).into_owned())
}

/// For each exchange, whether a later one has made its result out of date.
pub struct Superseded(Vec<bool>);

#[derive(Clone, Copy, PartialEq)]
enum LaterUse {
    Read,
    EditedAndRead,
}

impl Superseded {
    pub fn among(exchanges: &[Exchange<'_>]) -> Self {
        let tool_uses: Vec<Option<ToolUse>> = exchanges.iter().map(ToolUse::of).collect();
        let edits = tool_uses.iter().filter_map(|tool_use| {
            if let Some(ToolUse::Edit { path }) = tool_use { Some(&**path) } else { None }
        });
        let mut edited: Vec<&str> = edits.collect();
        edited.sort_unstable();
        edited.dedup();
        // A shell command names a file from a folder that we cannot see, so only one edited file
        // may end that way.
        let file = |path: &str| {
            let mut matches =
                edited.iter().copied().filter(|edited| Path::new(edited).ends_with(path));
            matches.next().filter(|_| matches.next().is_none())
        };
        // Going backwards, these hold what the rest of the conversation does.
        let mut files = FxHashMap::default();
        let mut commands = FxHashSet::default();
        let mut superseded = vec![false; exchanges.len()];
        for (at, exchange) in exchanges.iter().enumerate().rev() {
            match &tool_uses[at] {
                Some(ToolUse::Read { path, .. }) => {
                    if let Some(file) = file(path) {
                        let later = files.entry(file).or_insert(LaterUse::Read);
                        superseded[at] = *later == LaterUse::EditedAndRead;
                    }
                }
                Some(ToolUse::Edit { path }) => {
                    files.entry(path).and_modify(|later| *later = LaterUse::EditedAndRead);
                }
                Some(ToolUse::Run { command }) => {
                    superseded[at] = commands.contains(command);
                    // A second run that was refused or cut short says less than the first.
                    let has_run = !exchange.is_error
                        || exchange.texts.first().is_some_and(|it| it.starts_with("\"Exit code"));
                    if has_run {
                        commands.insert(command);
                    }
                }
                None => {}
            }
        }
        Self(superseded)
    }

    pub fn holds(&self, at: usize) -> bool {
        self.0[at]
    }
}

/// Gives `None` when the new text would be no shorter.
pub fn shortened(exchange: &Exchange<'_>) -> Option<String> {
    let whole = exchange.text()?;
    let reminders =
        whole.find(REMINDER).filter(|_| whole.trim_end().ends_with("</system-reminder>"));
    let (text, reminders) = whole.split_at(reminders.unwrap_or(whole.len()));
    let short = match ToolUse::of(exchange)? {
        ToolUse::Run { .. } => ends(text, "the command was run again later")?,
        // A range that starts at the top and comes back short has reached the end of the file.
        ToolUse::Read { path, lines: Some(lines) }
            if lines.start > 1 || text.lines().count() >= lines.count() as usize =>
        {
            let last = lines.start.saturating_add(text.lines().count().saturating_sub(1) as u32);
            format!(
                "[codegraph: lines {}-{last} of {path} left out; the file was edited and read \
                 again]",
                lines.start
            )
        }
        ToolUse::Read { path, .. } => {
            outline(&path, text).or_else(|| ends(text, "the file was edited and read again"))?
        }
        ToolUse::Edit { .. } => return None,
    };
    Some(short + reminders).filter(|short| short.len() < whole.len())
}

fn ends(text: &str, reason: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let left_out = lines.len().checked_sub(HEAD_LINES + TAIL_LINES)?;
    let head = lines[..HEAD_LINES].join("\n");
    let tail = lines[HEAD_LINES + left_out..].join("\n");
    Some(format!("{head}\n[codegraph: {left_out} lines left out; {reason}]\n{tail}"))
}

fn outline(path: &str, shown: &str) -> Option<String> {
    let unnumbered = |(at, line): (usize, _)| {
        str::trim_start_matches(line, ' ')
            .strip_prefix(&(at + 1).to_string())?
            .strip_prefix(['\t', '→'])
    };
    let source: Option<Vec<&str>> =
        shown.trim_end_matches('\n').lines().enumerate().map(unnumbered).collect();
    let source = source.map_or_else(|| shown.into(), |lines| lines.join("\n"));
    let symbols = lang::symbols(lang::Language::of_file(path, &source)?, path, &source)?;
    let mut text = format!(
        "[codegraph: {path} was edited and read again. This is the outline of what was read here]"
    );
    for symbol in &symbols {
        let indent = if symbol.owner.is_some() { " " } else { "" };
        let heading =
            if symbol.signature.contains(&symbol.name) { &symbol.signature } else { &symbol.name };
        text += &format!("\n{indent}{} {}", symbol.lines, clip(heading, LONGEST_SIGNATURE));
    }
    (!symbols.is_empty()).then_some(text)
}
