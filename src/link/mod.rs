//! Every file's facts in, edges out.
//!
//! The linker is a small, lazy type evaluator that knows no language. To settle `a.b().c()` it
//! works out what `a` is, finds `b` among its members, and so on, giving up wherever it would have
//! to guess. Each file is linked by an evaluator of its own, which notes the files and names that
//! it consulted. So the result does not depend on the order of the work, and after an edit only the
//! files that looked up what changed in it need linking again.

mod barrel;
mod calls;
mod declarations;
mod decls;
mod doubts;
mod edges;
mod evaluate;
mod hierarchy;
mod interface;
mod lookup;
mod members;
mod memo;
mod modules;
mod namespaces;
mod program;
mod routes;
#[cfg(test)]
mod tests;
mod unit;
mod value;

pub use interface::Change;
pub use program::Program;
pub use unit::declared_keys;

use crate::base::model::{Doubt, EdgeKind, ImportFlags, Lines, Resolution};
use crate::lang::facts::Name;

/// A symbol by its file's number and its index in that file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolRef {
    pub file: u32,
    pub index: u32,
}

/// What linking one file gives. Names are those of the file's facts.
#[derive(Default)]
pub struct Linked {
    /// Sorted by line.
    pub edges: Vec<Edge>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    pub routes: Vec<Route>,
    /// The sorted hashes of the names that somewhere in the file provably mean no symbol.
    pub other_meanings: Vec<u32>,
    /// The symbols that a library may call.
    pub called_from_outside: Vec<u32>,
    /// The other files whose facts the result depends on.
    pub consulted: Vec<u32>,
    /// The repository-wide names and file names that it depends on, found or not.
    pub sought_keys: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub line: u32,
    pub kind: EdgeKind,
    pub name: Name,
    pub from: Option<u32>,
    pub to: Option<SymbolRef>,
    pub resolution: Resolution,
    /// Set when the resolution is `Unknown`.
    pub doubt: Option<Doubt>,
    pub is_through_super: bool,
    /// The file needs the target's file. A type that happens to satisfy an interface does not.
    pub is_dependency: bool,
}

pub struct Import {
    /// An index among the file's imports. `None` for an implicit one.
    pub statement: Option<usize>,
    /// The names that it lists, each followed by a space.
    pub names: String,
    pub to: Option<u32>,
    pub line: u32,
    pub flags: ImportFlags,
}

pub struct Export {
    /// `None` for `export *`.
    pub name: Option<Name>,
    pub symbol: Option<SymbolRef>,
    pub module: Option<u32>,
}

pub struct Route {
    /// Empty when `handler` is a router that is mounted at the path.
    pub method: String,
    pub path: String,
    /// The symbol that stands for the router: its variable, or the function that builds or receives
    /// it.
    pub router: Option<SymbolRef>,
    pub handler: Option<SymbolRef>,
    pub lines: Lines,
}
