//! A symbol in the snapshot.

use super::format::ArchivedSymbolRow;
use super::layer::merged;
use super::{File, Reads, Site};
use crate::base::model::{Lines, SymbolFlags, SymbolKind};

/// Valid for one snapshot only. Ids are dense, so they can index a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub u32);

impl SymbolId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub(super) file: File<'a>,
    pub(super) id: SymbolId,
    pub(super) row: &'a ArchivedSymbolRow,
}

super::identified_by_id!(Symbol);

impl<'a> Symbol<'a> {
    pub fn id(self) -> SymbolId {
        self.id
    }

    pub fn file(self) -> File<'a> {
        self.file
    }

    pub fn name(self) -> &'a str {
        self.file.layer().name(self.row.name)
    }

    /// With its owners in front: `Editor.getShape`.
    pub fn qualified_name(self) -> String {
        let names = self.with_owners().flat_map(|symbol| [Some(symbol.name()), symbol.receiver()]);
        let mut parts: Vec<&str> = names.flatten().collect();
        parts.reverse();
        parts.join(".")
    }

    /// Every symbol of its name, itself included.
    pub fn namesakes(self) -> impl Iterator<Item = Self> {
        self.file.graph.symbols_named(self.name())
    }

    /// The type that it belongs to when it is written outside of it, as a Go method or one in a
    /// Rust `impl` is.
    pub fn receiver(self) -> Option<&'a str> {
        Some(self.file.layer().name(self.row.receiver)).filter(|name| !name.is_empty())
    }

    pub fn kind(self) -> SymbolKind {
        SymbolKind::from_stored(self.row.kind.to_native().into())
    }

    pub fn flags(self) -> SymbolFlags {
        SymbolFlags::from_bits_truncate(self.row.flags.into())
    }

    /// Whether it is a member of a type that has no name, such as that of a parameter.
    pub fn is_inline_member(self) -> bool {
        self.flags().contains(SymbolFlags::LOCAL | SymbolFlags::ABSTRACT)
    }

    pub fn is_exported(self) -> bool {
        self.flags().contains(SymbolFlags::EXPORTED)
    }

    /// With its decorators and overloads, without its doc comment.
    pub fn lines(self) -> Lines {
        Lines { start: self.row.start.into(), end: self.row.end.into() }
    }

    /// The line that its name stands on.
    pub fn line(self) -> u32 {
        self.row.name_line.into()
    }

    /// The declaration up to its body, on one line, with no `export` and no values:
    /// `async function pay(n: number)`.
    pub fn signature(self) -> &'a str {
        self.file.layer().text(&self.row.signature)
    }

    /// The first line of its doc comment, or `""`.
    pub fn doc(self) -> &'a str {
        self.file.layer().text(&self.row.doc)
    }

    /// The names of its decorators, annotations or attributes.
    pub fn decorators(self) -> impl Iterator<Item = &'a str> {
        self.file.layer().text(&self.row.decorators).lines()
    }

    /// The symbol that it is written inside.
    pub fn owner(self) -> Option<Self> {
        // An owner comes first, so even a damaged chain of them ends.
        self.file.symbol(Some(self.row.owner.into()).filter(|&owner| owner < self.index())?)
    }

    /// Its place among the symbols of its file.
    pub fn index(self) -> u32 {
        self.id.0.wrapping_sub(self.file.first_symbol)
    }

    /// Itself, then its owner, and so on outwards.
    pub fn with_owners(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |symbol| symbol.owner())
    }

    pub fn members(self) -> impl Iterator<Item = Self> {
        let (index, all) = (self.index(), self.file.symbol_rows());
        let later =
            (0..).zip(all).skip(index as usize + 1).take(self.row.reach.to_native() as usize);
        later
            .filter(move |(_, row)| row.owner == index)
            .filter_map(move |(at, _)| self.file.symbol(at))
    }

    /// The exact and inferred edges that lead here, by file and line.
    pub fn incoming(self) -> impl Iterator<Item = Site<'a>> {
        self.file.mark(Reads::USES);
        let found = self.file.graph.in_each_layer(|layer| {
            let rows = layer.columns.sites_by_target.get(layer.stored_symbol_id(self.id));
            rows.filter_map(move |row| layer.site_in_row(row))
        });
        merged(found, |site| site.id)
    }

    pub fn incoming_count(self) -> usize {
        let graph = self.file.graph;
        if graph.reads.is_some() {
            return self.incoming().count();
        }
        let covered = graph.below().map_or(0, |base| {
            let rows = base.columns.sites_by_target.get(base.stored_symbol_id(self.id));
            rows.filter(|&row| graph.top.overlay.kept_sites.get(row).is_some()).count()
        });
        covered + graph.top.sites_by_target.get(self.id.0).len()
    }

    /// The uses of names inside it, its members' included, resolved or not.
    pub fn outgoing(self) -> impl Iterator<Item = Site<'a>> {
        let is_inside = move |site: &Site<'a>| {
            site.from().is_some_and(|from| from.with_owners().any(|s| s == self))
        };
        Site::within(self.file, self.lines()).filter(is_inside)
    }
}
