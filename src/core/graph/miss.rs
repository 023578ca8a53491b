//! An argument that means nothing, or several things. It travels as an error, and is shown as an
//! empty answer.

use crate::base::model::{Lines, SymbolKind};
use crate::snapshot::{File, Symbol};

#[derive(Debug)]
pub struct Miss {
    pub argument: String,
    pub cause: Cause,
    /// What the argument means, or failing that what it resembles.
    pub candidates: Vec<Candidate>,
}

#[derive(Debug)]
pub enum Cause {
    NoSymbol,
    NoSymbolOnLine,
    /// A denied file has this cause too, so that it cannot be told from a missing one.
    NoFile,
    Skipped {
        reason: String,
    },
    Folder,
    NotIndexed,
    SeveralSymbols,
    SeveralFiles,
    /// In a command's own words.
    Other(String),
}

#[derive(Debug)]
pub struct Candidate {
    /// What to pass instead.
    pub argument: String,
    pub extent: Extent,
}

/// What tells one candidate from the next.
#[derive(Debug)]
pub enum Extent {
    Symbol { kind: SymbolKind, lines: Lines, uses: usize },
    File { lines: u32 },
}

impl Miss {
    pub fn new(argument: &str, cause: Cause, candidates: Vec<Candidate>) -> Self {
        Self { argument: argument.into(), cause, candidates }
    }

    pub fn plain(message: String) -> Self {
        Self::new("", Cause::Other(message), Vec::new())
    }

    /// Whether the argument means each of the candidates. If not, it only resembles them.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self.cause, Cause::SeveralSymbols | Cause::SeveralFiles)
    }
}

impl Candidate {
    pub fn symbol(symbol: Symbol<'_>) -> Self {
        Self {
            argument: format!("{}:{}", symbol.file().path(), symbol.qualified_name()),
            extent: Extent::Symbol {
                kind: symbol.kind(),
                lines: symbol.lines(),
                uses: symbol.incoming_count(),
            },
        }
    }

    pub fn file(file: File<'_>) -> Self {
        Self { argument: file.path().into(), extent: Extent::File { lines: file.line_count() } }
    }
}
