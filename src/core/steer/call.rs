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
    /// Several commands that only read, search and echo, with a whole read among them.
    Chain(Vec<Part>),
}

/// One command of a chain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Echo(String),
    Read { path: String, lines: Option<Lines> },
    Search(Search),
}

impl Call {
    pub fn paths_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Read { path, .. } => vec![path],
            Self::Search(search) => search.paths.iter_mut().collect(),
            Self::Chain(parts) => parts.iter_mut().flat_map(Part::paths_mut).collect(),
        }
    }
}

impl Part {
    pub fn paths_mut(&mut self) -> &mut [String] {
        match self {
            Self::Echo(_) => &mut [],
            Self::Read { path, .. } => std::slice::from_mut(path),
            Self::Search(search) => &mut search.paths,
        }
    }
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
    pub numbered: bool,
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
