//! A use of a name in the snapshot. Once resolved, it is an edge.

use super::format::{ArchivedSiteRow, SiteFields};
use super::graph::rows;
use super::{File, Symbol, SymbolId};
use crate::base::model::{EdgeKind, Lines, Resolution, SymbolFlags, SymbolKind};

/// Every call is kept, resolved or not. Other uses are kept when they lead to a symbol, and a read
/// of a member of an unknown receiver is kept once for each file and name.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub(super) file: File<'a>,
    pub(super) id: u32,
    pub(super) row: &'a ArchivedSiteRow,
}

super::identified_by_id!(Site);

impl<'a> Site<'a> {
    /// The sites on some lines of a file.
    pub fn within(file: File<'a>, lines: Lines) -> impl Iterator<Item = Self> {
        let all = rows(&file.graph.columns.sites, &file.row.sites);
        let skipped =
            all.partition_point(|row| SiteFields::unpack(row.packed.into()).line < lines.start);
        let first = file.row.sites.get().start;
        let sites =
            (skipped..all.len()).map(move |at| Self { file, id: first + at as u32, row: &all[at] });
        sites.take_while(move |site| site.line() <= lines.end)
    }

    pub fn file(self) -> File<'a> {
        self.file
    }

    fn fields(self) -> SiteFields {
        SiteFields::unpack(self.row.packed.into())
    }

    pub fn line(self) -> u32 {
        self.fields().line
    }

    pub fn kind(self) -> EdgeKind {
        self.fields().kind
    }

    pub fn resolution(self) -> Resolution {
        self.fields().resolution
    }

    /// Whether it is written as `super.save()`, which runs the base's own body and no override.
    pub fn is_through_super(self) -> bool {
        self.fields().is_through_super
    }

    /// As written: `b` in `a.b()`. It differs from the target's name under an alias.
    pub fn name(self) -> &'a str {
        self.file.graph.name(self.row.name.into())
    }

    /// The innermost symbol around it. `None` at the top level of a file.
    pub fn from(self) -> Option<Symbol<'a>> {
        self.file.graph.symbol(SymbolId(self.row.from.into()))
    }

    /// The exact or inferred target. Constructing a class leads to the class, not to its
    /// constructor.
    pub fn to(self) -> Option<Symbol<'a>> {
        self.file.graph.symbol(SymbolId(self.row.to.into()))
    }

    /// For an unknown target, the only symbol of that name in the same family of languages. A match
    /// by name alone.
    pub fn guess(self) -> Option<Symbol<'a>> {
        if self.resolution() != Resolution::Unknown {
            return None;
        }
        let family = self.file.language().family;
        let mut namesakes = self.file.graph.symbols_named(self.name()).filter(|symbol| {
            let is_hidden = symbol.flags().intersects(SymbolFlags::PRIVATE | SymbolFlags::LOCAL);
            symbol.file().language().family == family
                && !matches!(
                    symbol.kind(),
                    SymbolKind::Type | SymbolKind::Interface | SymbolKind::Namespace
                )
                && (!is_hidden || symbol.file() == self.file)
        });
        namesakes.next().filter(|_| namesakes.next().is_none())
    }
}
