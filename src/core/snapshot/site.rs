//! A use of a name in the snapshot. Once resolved, it is an edge.

use super::format::{ArchivedSiteRow, SiteFields};
use super::{File, Graph, Symbol};
use crate::base::model::{Doubt, EdgeKind, Lines, Resolution, SymbolFlags, SymbolKind};

/// Every use is kept, except a plain name that is not called and provably means no symbol.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub(super) file: File<'a>,
    /// The id of its file, then its place there.
    pub(super) id: (u32, u32),
    pub(super) row: &'a ArchivedSiteRow,
}

super::identified_by_id!(Site);

impl<'a> Site<'a> {
    pub(super) fn new(file: File<'a>, index: usize, row: &'a ArchivedSiteRow) -> Self {
        Self { file, id: (file.id.0, index as u32), row }
    }

    /// The sites on some lines of a file.
    pub fn within(file: File<'a>, lines: Lines) -> impl Iterator<Item = Self> {
        let all = file.site_rows();
        let skipped =
            all.partition_point(|row| SiteFields::unpack(row.packed.into()).line < lines.start);
        let sites = (skipped..all.len()).map(move |at| Self::new(file, at, &all[at]));
        sites.take_while(move |site| site.line() <= lines.end).filter(|site| site.is_current())
    }

    /// See [`Graph::is_joined`].
    pub(super) fn is_current(self) -> bool {
        self.file.graph.is_joined() || self.via().is_none()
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
        match self.fields().resolution {
            Resolution::Unknown if self.doubt().is_none() => Resolution::Outside,
            Resolution::Conventional | Resolution::Requested => Resolution::Inferred,
            stored => stored,
        }
    }

    /// How a framework joined it to its target, when no name in the code leads there.
    pub fn via(self) -> Option<Resolution> {
        self.fields().via()
    }

    /// A request names a URL, so no change to its handler's name or signature breaks it.
    pub fn is_request(self) -> bool {
        self.via() == Some(Resolution::Requested)
    }

    /// Why the linker could not settle it, whether or not any symbol has its name. That matters for
    /// a name that was just removed.
    pub fn stored_doubt(self) -> Option<Doubt> {
        self.fields().doubt
    }

    /// Why the target is unknown, if it is.
    ///
    /// The linker sees one file at a time. Here the whole index is at hand, and a use that looks
    /// like a library's is proven to be one when no symbol could be meant by it.
    pub fn doubt(self) -> Option<Doubt> {
        let doubt = self.fields().doubt?;
        let family = self.file.language().family;
        let could_be_meant = |symbol: Symbol<'_>| {
            let is_member = matches!(symbol.kind(), SymbolKind::Method | SymbolKind::Property);
            symbol.file().language().family == family && !(is_member && doubt == Doubt::Undeclared)
        };
        let has_namesake = || match self.file.graph {
            // With one layer, the name's id spares the search for it.
            graph @ Graph { base: None, reads: None, .. } => {
                let rows = graph.top.symbols_by_name.get(self.row.name.into());
                rows.filter_map(|row| graph.top().symbol_in_row(row)).any(could_be_meant)
            }
            graph => graph.symbols_named(self.name()).any(could_be_meant),
        };
        (!doubt.is_faint() || has_namesake()).then_some(doubt)
    }

    /// Whether it is written as `super.save()`, which runs the base's own body and no override.
    pub fn is_through_super(self) -> bool {
        self.fields().is_through_super
    }

    /// As written: `b` in `a.b()`. It differs from the target's name under an alias.
    pub fn name(self) -> &'a str {
        self.file.layer().name(self.row.name)
    }

    /// The innermost symbol around it. `None` at the top level of a file.
    pub fn from(self) -> Option<Symbol<'a>> {
        self.file.symbol(self.row.from.into())
    }

    /// The exact or inferred target. Constructing a class leads to the class, not to its
    /// constructor.
    pub fn to(self) -> Option<Symbol<'a>> {
        self.file.layer().symbol(self.row.to)
    }

    /// For an unknown target, the only symbol of that name in the same family of languages. A match
    /// by name alone.
    pub fn guess(self) -> Option<Symbol<'a>> {
        if self.fields().doubt.is_none_or(Doubt::is_faint) {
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
