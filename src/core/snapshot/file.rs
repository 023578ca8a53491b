//! A source file in the snapshot, with its imports and exports.

use std::fs;
use std::path::Path;

use super::format::{ArchivedFileRow, ArchivedImportRow};
use super::graph::{numbered, rows};
use super::word_filter::Probe;
use super::{Graph, Language, Site, Symbol, SymbolId};
use crate::base::model::{ContentHash, FileKind, ImportFlags, Stamp, content_hash, name_hash};
use crate::base::text;

/// Valid for one snapshot only. Ids are dense, so they can index a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub struct File<'a> {
    pub graph: Graph<'a>,
    pub(super) id: FileId,
    /// The raw row, which a refresh copies.
    pub row: &'a ArchivedFileRow,
}

super::identified_by_id!(File);

#[derive(Clone, Copy)]
pub struct Import<'a> {
    pub from: File<'a>,
    /// `None` for a library, and for a file that is missing or not indexed.
    pub to: Option<File<'a>>,
    /// As written. Empty for an implicit import.
    pub specifier: &'a str,
    pub line: u32,
    pub flags: ImportFlags,
    names: &'a str,
}

impl Import<'_> {
    /// Whether the statement spells out this name, even if the other file no longer has it.
    pub fn lists(self, name: &str) -> bool {
        self.names.split_terminator(' ').any(|listed| listed == name)
    }
    /// Whether loading the importer loads the target, so that a cycle through this import can do
    /// harm.
    pub fn is_eager(self) -> bool {
        self.from.language().imports_run
            && !self
                .flags
                .intersects(ImportFlags::TYPE_ONLY | ImportFlags::LAZY | ImportFlags::IMPLICIT)
    }
}

/// A name that a file offers to importers. `export * from` is the name `*` with a module.
#[derive(Clone, Copy)]
pub struct Export<'a> {
    pub name: &'a str,
    /// The declaration that the name leads to, which may be in another file.
    pub symbol: Option<Symbol<'a>>,
    /// Set when the name stands for a whole module.
    pub module: Option<File<'a>>,
}

impl<'a> File<'a> {
    pub fn id(self) -> FileId {
        self.id
    }

    /// Relative to the root, with `/` between its parts.
    pub fn path(self) -> &'a str {
        self.graph.text(&self.row.path)
    }

    pub fn language(self) -> Language<'a> {
        self.graph.language(self.row.language.to_native().into()).unwrap_or_default()
    }

    pub fn kind(self) -> FileKind {
        FileKind::from_stored(self.row.kind.into())
    }

    pub fn line_count(self) -> u32 {
        self.row.line_count.into()
    }

    /// In bytes, on disk.
    pub fn size(self) -> u64 {
        self.row.stamp.size.into()
    }

    pub fn hash(self) -> ContentHash {
        self.row.hash
    }

    /// The first line of the file's own doc or header comment, or `""`.
    pub fn doc(self) -> &'a str {
        self.graph.text(&self.row.doc)
    }

    /// Why the file is only partly parsed, if it is.
    pub fn fault(self) -> Option<&'a str> {
        Some(self.graph.text(&self.row.fault)).filter(|fault| !fault.is_empty())
    }

    /// Whether a name may stand in its text as a word. A yes is wrong about one time in twenty.
    pub fn may_hold(self, name: &Probe) -> bool {
        name.may_be_in(self.graph.bytes(&self.row.words))
    }

    /// Whether it can be run: it has a `main` function, a `__main__` guard or a `#!` line.
    pub fn has_main(self) -> bool {
        self.row.has_main != 0
    }

    /// In source order, each owner before its members.
    pub fn symbols(self) -> impl DoubleEndedIterator<Item = Symbol<'a>> + ExactSizeIterator {
        let symbols = numbered(&self.graph.columns.symbols, &self.row.symbols);
        symbols.map(move |(id, row)| Symbol { file: self, id: SymbolId(id), row })
    }

    /// The innermost symbol around a line.
    pub fn symbol_at(self, line: u32) -> Option<Symbol<'a>> {
        // A table may share its lines with its model, and the code comes first.
        let own = self.own_symbol_count();
        let around = self.symbols().enumerate().filter(|(_, symbol)| symbol.lines().contains(line));
        around.min_by_key(|(at, symbol)| (*at >= own, symbol.lines().count())).map(|it| it.1)
    }

    /// Every use of a name in the file, by line.
    pub fn sites(self) -> impl ExactSizeIterator<Item = Site<'a>> {
        numbered(&self.graph.columns.sites, &self.row.sites).map(move |(id, row)| Site {
            file: self,
            id,
            row,
        })
    }

    /// One for each statement and target, so a file may occur more than once.
    pub fn imports(self) -> impl Iterator<Item = Import<'a>> {
        rows(&self.graph.columns.imports, &self.row.imports)
            .iter()
            .filter_map(move |row| import(self.graph, row))
    }

    /// The imports that lead to this file, in the order of the importers' paths.
    pub fn importers(self) -> impl Iterator<Item = Import<'a>> {
        let columns = self.graph.columns;
        let ids = columns.imports_by_target.get(self.id.0);
        ids.filter_map(move |id| import(self.graph, columns.imports.get(id as usize)?))
    }

    pub fn exports(self) -> impl Iterator<Item = Export<'a>> {
        let graph = self.graph;
        rows(&graph.columns.exports, &self.row.exports).iter().map(move |row| Export {
            name: graph.name(row.name.into()),
            symbol: graph.symbol(SymbolId(row.symbol.into())),
            module: graph.file(FileId(row.module.into())),
        })
    }

    /// The files whose facts its edges depend on.
    pub fn consulted(self) -> impl Iterator<Item = FileId> {
        rows(&self.graph.columns.consulted, &self.row.consulted).iter().map(|id| FileId(id.into()))
    }

    /// Hashes of the repository-wide names that it declares, sorted.
    pub fn declared_keys(self) -> impl Iterator<Item = u32> {
        rows(&self.graph.columns.keys, &self.row.declared_keys).iter().map(u32::from)
    }

    /// Hashes of the repository-wide names and the file names that its edges depend on.
    pub fn sought_keys(self) -> impl Iterator<Item = u32> {
        rows(&self.graph.columns.keys, &self.row.sought_keys).iter().map(u32::from)
    }

    /// Whether a name provably means something other than a symbol somewhere in the file: a local,
    /// a parameter, or a library's name. Such a use has no site, unless it is a call or a member.
    pub fn has_other_meaning(self, name: &str) -> bool {
        let hashes = rows(&self.graph.columns.keys, &self.row.other_meanings);
        hashes.binary_search_by_key(&name_hash(name), |hash| hash.to_native()).is_ok()
    }

    pub fn stamp(self) -> Stamp {
        self.row.stamp.get()
    }

    /// Whether the file on disk is still the one that was indexed. As a rule this costs one `stat`.
    pub fn is_fresh(self, root: &Path) -> bool {
        let path = root.join(self.path());
        fs::metadata(&path).is_ok_and(|metadata| {
            self.is_vouched_for_by(Stamp::of(&metadata))
                || metadata.len() == self.size() && self.indexed_bytes(&path).is_some()
        })
    }

    /// Whether this stamp alone proves the content unchanged.
    pub fn is_vouched_for_by(self, stamp: Stamp) -> bool {
        stamp == self.stamp() && !stamp.is_racy_at(self.graph.swept_at())
    }

    /// The decoded text, unless the file has changed since it was indexed: old ranges must never
    /// cut new text.
    pub fn read(self, root: &Path) -> Option<String> {
        Some(text::decode(&self.indexed_bytes(&root.join(self.path()))?)?.into_owned())
    }

    fn indexed_bytes(self, path: &Path) -> Option<Vec<u8>> {
        let is_alike = fs::metadata(path)
            .is_ok_and(|metadata| metadata.is_file() && metadata.len() == self.size());
        is_alike.then(|| fs::read(path).ok())?.filter(|bytes| content_hash(bytes) == self.hash())
    }
}

fn import<'a>(graph: Graph<'a>, row: &ArchivedImportRow) -> Option<Import<'a>> {
    Some(Import {
        from: graph.file(FileId(row.from.into()))?,
        to: graph.file(FileId(row.to.into())),
        specifier: graph.name(row.specifier.into()),
        names: graph.text(&row.names),
        line: row.line.into(),
        flags: ImportFlags::from_bits_truncate(row.flags.to_native() as u8),
    })
}
