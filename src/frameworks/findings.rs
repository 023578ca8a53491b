//! What the pass hands to the snapshot's writer. It borrows nothing.

use crate::base::model::{EdgeKind, LeadKind, Lines, Resolution, SymbolKind};
use crate::snapshot::{self, FileId, SymbolId};

#[derive(Default)]
pub struct Findings {
    /// An owner comes before its members.
    pub definitions: Vec<Definition>,
    pub edges: Vec<Edge>,
    /// All of them, in place of those that the linker found.
    pub routes: Vec<Served>,
    pub requests: Vec<Served>,
    pub leads: Vec<(FileId, Lead)>,
    /// Where nothing is provided, no file is read for its leads.
    pub has_leads: bool,
    /// A file that could not be made sense of, and why.
    pub problems: Vec<(String, String)>,
}

/// One end of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    Linked(SymbolId),
    /// A place among the definitions.
    Found(usize),
}

/// A symbol that no language's reader gives: a table, a template, an RPC service.
pub struct Definition {
    pub file: FileId,
    pub name: String,
    pub kind: SymbolKind,
    pub lines: Lines,
    pub owner: Option<usize>,
    pub signature: String,
}

pub struct Edge {
    pub file: FileId,
    pub line: u32,
    pub from: Option<End>,
    pub to: End,
    pub name: String,
    pub kind: EdgeKind,
    pub resolution: Resolution,
}

/// A route, or a request with the method and path of the route that serves it.
pub struct Served {
    pub file: FileId,
    pub lines: Lines,
    pub method: String,
    pub path: String,
    pub handler: Option<SymbolId>,
}

/// Something that a line consumes, before it is known who provides it.
pub struct Lead {
    pub line: u32,
    pub kind: LeadKind,
    /// An HTTP method, a receiver's name or an SQL verb. It may be empty.
    pub manner: String,
    pub key: String,
}

impl Lead {
    pub fn borrowed(&self) -> snapshot::Lead<'_> {
        snapshot::Lead { line: self.line, kind: self.kind, manner: &self.manner, key: &self.key }
    }
}
