//! `--rewrite-history`: results that a later one has superseded, and what is left of each.
//!
//! What is left depends on the call and its result alone, never on the disk, so it is the same in
//! every request.

use std::path::Path;

use rustc_hash::FxHashMap;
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

enum Act {
    Read { path: String, lines: Option<Lines> },
    Edit { path: String },
    Run { command: String },
}

impl Act {
    fn of(exchange: &Exchange<'_>) -> Option<Self> {
        #[derive(Deserialize)]
        struct EditInput {
            file_path: String,
        }
        match (exchange.tool, tools::understand(exchange.tool, exchange.input)) {
            (_, Ok(Placed { folder, call: Call::Read { path, lines } })) => {
                let path =
                    Path::new(&folder).join(path).to_str()?.trim_start_matches("./").to_owned();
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
    let (Act::Read { path: subject, .. }
    | Act::Edit { path: subject }
    | Act::Run { command: subject }) = Act::of(exchange)?;
    Some(clip(subject.lines().next()?, LONGEST_SUBJECT).into_owned())
}

/// For each exchange, whether it is.
pub struct Superseded(Vec<bool>);

#[derive(Clone, Copy, PartialEq)]
enum Later {
    Read,
    EditedAndRead,
}

impl Superseded {
    pub fn among(exchanges: &[Exchange<'_>]) -> Self {
        let acts: Vec<Option<Act>> = exchanges.iter().map(Act::of).collect();
        let edits = acts.iter().filter_map(|act| {
            if let Some(Act::Edit { path }) = act { Some(&**path) } else { None }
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
        let (mut files, mut commands) = (FxHashMap::default(), FxHashMap::default());
        let judge = |(act, exchange): (_, &Exchange<'_>)| match Option::as_ref(act) {
            Some(Act::Read { path, .. }) => file(path).is_some_and(|file| {
                *files.entry(file).or_insert(Later::Read) == Later::EditedAndRead
            }),
            Some(Act::Edit { path }) => {
                files.entry(path).and_modify(|later| *later = Later::EditedAndRead);
                false
            }
            // A second run that was refused or cut short says less than the first.
            Some(Act::Run { command }) => {
                let has_run = !exchange.is_error
                    || exchange.texts.first().is_some_and(|it| it.starts_with("\"Exit code"));
                let was_run_later: &mut bool = commands.entry(command.as_str()).or_default();
                std::mem::replace(was_run_later, *was_run_later || has_run)
            }
            None => false,
        };
        let mut verdicts: Vec<bool> = acts.iter().zip(exchanges).rev().map(judge).collect();
        verdicts.reverse();
        Self(verdicts)
    }

    pub fn holds(&self, at: usize) -> bool {
        self.0[at]
    }
}

/// `None` when that would be no shorter.
pub fn shortened(exchange: &Exchange<'_>) -> Option<String> {
    let whole = exchange.text()?;
    let reminders =
        whole.find(REMINDER).filter(|_| whole.trim_end().ends_with("</system-reminder>"));
    let (text, reminders) = whole.split_at(reminders.unwrap_or(whole.len()));
    let short = match Act::of(exchange)? {
        Act::Run { .. } => ends(text, "the command was run again later")?,
        // A range that starts at the top and comes back short has reached the end of the file.
        Act::Read { path, lines: Some(lines) }
            if lines.start > 1 || text.lines().count() >= lines.count() as usize =>
        {
            let last = lines.start.saturating_add(text.lines().count().saturating_sub(1) as u32);
            format!(
                "[codegraph: lines {}-{last} of {path} left out; the file was edited and read \
                 again]",
                lines.start
            )
        }
        Act::Read { path, .. } => {
            outline(&path, text).or_else(|| ends(text, "the file was edited and read again"))?
        }
        Act::Edit { .. } => return None,
    };
    Some(short + reminders).filter(|short| short.len() < whole.len())
}

fn ends(text: &str, reason: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let left_out = lines.len().checked_sub(HEAD_LINES + TAIL_LINES)?;
    let (head, tail) = (lines[..HEAD_LINES].join("\n"), lines[HEAD_LINES + left_out..].join("\n"));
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
    let symbols =
        lang::symbols(path, &source.map_or_else(|| shown.into(), |lines| lines.join("\n")))?;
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
