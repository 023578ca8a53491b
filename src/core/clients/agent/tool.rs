//! A tool call, whatever a client names the tool and its arguments.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::base::model::Lines;
use crate::steer::call::{Call, Dialect, Placed, Search};
use crate::steer::event::{Intent, Outcome};
use crate::steer::rule::Rule;
use crate::steer::shell::{self, RanSearch, powershell};

pub enum Tool {
    Shell {
        command: String,
        /// Where it runs, from the session's folder.
        folder: String,
        is_powershell: bool,
    },
    Read {
        path: String,
        lines: Option<Lines>,
    },
    Search(Search),
    /// It changes, makes or deletes these files.
    Edit(Vec<String>),
}

impl Tool {
    /// A command for the system's own shell, which on Windows is PowerShell.
    pub fn shell(command: String, folder: Option<String>) -> Self {
        Self::Shell { command, folder: folder.unwrap_or_default(), is_powershell: cfg!(windows) }
    }

    pub(super) fn intent(self) -> Result<Intent, Rule> {
        let here = |call| Placed { folder: String::new(), call };
        Ok(Intent::Look(match self {
            Self::Shell { command, folder, is_powershell } => {
                let placed = shell::understand(&in_posix(&command, is_powershell)?)?;
                let folder = Path::new(&folder).join(&placed.folder).to_string_lossy().into();
                Placed { folder, ..placed }
            }
            Self::Read { path, lines } => here(Call::Read { path, lines }),
            Self::Search(search) => here(Call::Search(search)),
            Self::Edit(paths) => return Ok(Intent::Edit(paths)),
        }))
    }

    pub(super) fn outcome(self, output: String) -> Result<Outcome, Rule> {
        let searches = match self {
            Self::Shell { command, folder, is_powershell } => {
                let mut searches = shell::searches_in(&in_posix(&command, is_powershell)?)?;
                for search in &mut searches {
                    search.folder = Path::new(&folder).join(&search.folder);
                }
                searches
            }
            Self::Search(search) => ran(search),
            Self::Edit(paths) => return Ok(Outcome::EditedSinceCall(paths)),
            Self::Read { .. } => return Err(Rule::OtherTool),
        };
        Ok(Outcome::Searched { searches, output })
    }
}

fn in_posix(command: &str, is_powershell: bool) -> Result<Cow<'_, str>, Rule> {
    if !is_powershell {
        return Ok(command.into());
    }
    Ok(powershell::to_posix(command).ok_or(Rule::ShellSyntax)?.into())
}

/// Some tools print paths from the folder that was searched, or the bare name of the one file.
fn ran(search: Search) -> Vec<RanSearch> {
    let operands = [search.paths.clone(), vec![search.pattern]].concat();
    let searched = search.paths.iter().map(Path::new);
    let folders = searched.flat_map(|path| path.ancestors().take(2)).map(Path::to_owned);
    let ran_in = |folder| RanSearch { folder, operands: operands.clone() };
    [PathBuf::new()].into_iter().chain(folders).map(ran_in).collect()
}

/// `limit` lines from line `offset`. Without either, the read is of the whole file.
pub fn lines_from(offset: Option<u32>, limit: Option<u32>) -> Option<Lines> {
    let skipped = offset.unwrap_or(1).saturating_sub(1);
    lines_between(offset, limit.map(|limit| skipped.saturating_add(limit)))
}

pub fn lines_between(first: Option<u32>, last: Option<u32>) -> Option<Lines> {
    let lines = Lines { start: first.unwrap_or(1).max(1), end: last.unwrap_or(u32::MAX) };
    first.or(last).map(|_| lines)
}

/// What a search tool does unless it is told more: it prints the numbered lines that match.
pub fn text_search(pattern: String, path: Option<String>, glob: Option<String>) -> Search {
    Search {
        pattern,
        dialect: Dialect::Extended,
        paths: vec![path.unwrap_or_else(|| ".".into())],
        globs: glob.into_iter().collect(),
        recursive: true,
        numbered: true,
        ..Search::default()
    }
}
