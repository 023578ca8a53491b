//! A read or a search, whichever tool it came through.

use serde::{Deserialize, Serialize};

use crate::base::model::Lines;

/// Paths are as written, relative to the folder that the call runs in, until they are located in a
/// workspace.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    /// Of the whole file, when there are no `lines`.
    Read {
        path: String,
        lines: Option<Lines>,
    },
    Search(Search),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub pattern: String,
    pub dialect: Dialect,
    pub paths: Vec<String>,
    /// Filters in the syntax of `.gitignore`, where `!` excludes.
    pub globs: Vec<String>,
    /// File types by ripgrep's names.
    pub types: Vec<String>,
    pub recursive: bool,
    pub ignore_case: bool,
    pub whole_word: bool,
    pub lines_before: u32,
    pub lines_after: u32,
    pub names_only: bool,
    /// How many lines of output the caller keeps.
    pub head: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    /// Plain `grep`, where `(` is itself and `\|` is an operator.
    #[default]
    Basic,
    Extended,
    Fixed,
}

/// A call, and the folder that a leading `cd` moves it to.
#[derive(Debug, PartialEq)]
pub struct Placed {
    pub folder: String,
    pub call: Call,
}
