//! A source file in the snapshot, with its imports and exports.

use std::fs;
use std::path::Path;

use super::format::{
    ArchivedFileRow, ArchivedImportRow, ArchivedSiteRow, ArchivedSpan, ArchivedSymbolRow,
};
use super::layer::merged;
use super::word_filter::Probe;
use super::{Graph, Language, Layer, Reads, Site, Symbol, SymbolId, reads, rows};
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
    pub(super) first_symbol: u32,
    /// Whether its rows are in a base that an overlay covers.
    pub(super) is_covered: bool,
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

    /// Where its rows are.
    pub fn layer(self) -> Layer<'a> {
        self.graph.below().filter(|_| self.is_covered).unwrap_or(self.graph.top())
    }

    /// The same file, for a look that a recording graph does not note.
    pub fn unrecorded(self) -> Self {
        Self { graph: Graph { reads: None, ..self.graph }, ..self }
    }

    pub(super) fn mark(self, mark: u8) {
        self.graph.reads.inspect(|reads| reads.mark(self.id, mark));
    }

    /// Its layer, for whoever is about to read what the file holds.
    pub(super) fn content(self) -> Layer<'a> {
        self.mark(Reads::CONTENT);
        self.layer()
    }

    /// Relative to the root, with `/` between its parts.
    pub fn path(self) -> &'a str {
        self.layer().text(&self.row.path)
    }

    /// The same, for comparing many paths without checking each for valid text.
    pub fn path_bytes(self) -> &'a [u8] {
        self.layer().bytes(&self.row.path)
    }

    pub fn language(self) -> Language<'a> {
        self.graph.language(self.row.language.into()).unwrap_or_default()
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
        self.content().text(&self.row.doc)
    }

    /// Why the file is only partly parsed, if it is.
    pub fn fault(self) -> Option<&'a str> {
        Some(self.content().text(&self.row.fault)).filter(|fault| !fault.is_empty())
    }

    /// Whether a name may stand in its text as a word. A yes is wrong about one time in twenty.
    pub fn may_hold(self, name: &Probe) -> bool {
        if let Some(reads) = self.graph.reads {
            reads.note(name.0.iter().copied().map(reads::word_key(self)));
        }
        name.may_be_in(self.layer().bytes(&self.row.words))
    }

    /// Whether it can be run: it has a `main` function, a `__main__` guard or a `#!` line.
    pub fn has_main(self) -> bool {
        self.row.has_main != 0
    }

    /// In source order, each owner before its members.
    pub fn symbols(self) -> impl DoubleEndedIterator<Item = Symbol<'a>> + ExactSizeIterator {
        let symbols = self.symbol_rows().iter().enumerate();
        symbols.map(move |(index, row)| Symbol {
            file: self,
            id: self.symbol_id(index as u32),
            row,
        })
    }

    pub(super) fn symbol_rows(self) -> &'a [ArchivedSymbolRow] {
        let all = rows(&self.content().columns.symbols, &self.row.symbols);
        match self.row.joined_symbols == 0 || self.graph.is_joined() {
            true => all,
            false => &all[..self.own_symbol_count().min(all.len())],
        }
    }

    /// By its place among the file's symbols.
    pub(super) fn symbol(self, index: u32) -> Option<Symbol<'a>> {
        let row = self.symbol_rows().get(index as usize)?;
        Some(Symbol { file: self, id: self.symbol_id(index), row })
    }

    /// The id that the symbol at this place among the file's has.
    pub fn symbol_id(self, index: u32) -> SymbolId {
        SymbolId(self.first_symbol.wrapping_add(index))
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
        self.site_rows().iter().enumerate().map(move |(index, row)| Site::new(self, index, row))
    }

    pub(super) fn site_rows(self) -> &'a [ArchivedSiteRow] {
        rows(&self.content().columns.sites, &self.row.sites)
    }

    /// One for each statement and target, so a file may occur more than once.
    pub fn imports(self) -> impl Iterator<Item = Import<'a>> {
        let own = rows(&self.content().columns.imports, &self.row.imports);
        own.iter().map(move |row| self.import(row))
    }

    /// The imports that lead to this file, in the order of the importers' paths.
    pub fn importers(self) -> impl Iterator<Item = Import<'a>> {
        self.mark(Reads::USES);
        let found = self.graph.in_each_layer(|layer| {
            let rows = layer.columns.imports_by_target.get(layer.stored_file_id(self.id));
            let rows = rows.filter_map(move |row| layer.columns.imports.get(row as usize));
            rows.filter_map(move |row| Some(layer.holder(row.from)?.import(row)))
        });
        merged(found, |import| import.from.id)
    }

    pub fn exports(self) -> impl Iterator<Item = Export<'a>> {
        let layer = self.content();
        rows(&layer.columns.exports, &self.row.exports).iter().map(move |row| Export {
            name: layer.name(row.name),
            symbol: layer.symbol(row.symbol),
            module: layer.file(row.module),
        })
    }

    /// Whether its edges depend on the facts of any of some files, which are sorted and numbered as
    /// in its layer.
    pub fn consulted_any(self, stored_ids: &[u32]) -> bool {
        have_any_in_common(rows(&self.layer().columns.consulted, &self.row.consulted), stored_ids)
    }

    /// Hashes of the repository-wide names that it declares, sorted.
    pub fn declared_keys(self) -> impl Iterator<Item = u32> {
        self.keys(&self.row.declared_keys).iter().map(u32::from)
    }

    /// Whether its edges depend on any of these sorted hashes of names and file names.
    pub fn sought_any(self, keys: &[u32]) -> bool {
        have_any_in_common(self.keys(&self.row.sought_keys), keys)
    }

    fn keys(self, run: &ArchivedSpan) -> &'a [rkyv::Archived<u32>] {
        rows(&self.content().columns.keys, run)
    }

    /// Whether a name provably means something other than a symbol somewhere in the file: a local,
    /// a parameter, or a library's name. Such a use has no site, unless it is a call or a member.
    pub fn has_other_meaning(self, name: &str) -> bool {
        let hashes = self.keys(&self.row.other_meanings);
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
        self.mark(Reads::CONTENT);
        Some(text::decode(&self.indexed_bytes(&root.join(self.path()))?)?.into_owned())
    }

    fn indexed_bytes(self, path: &Path) -> Option<Vec<u8>> {
        let is_alike = fs::metadata(path)
            .is_ok_and(|metadata| metadata.is_file() && metadata.len() == self.size());
        is_alike.then(|| fs::read(path).ok())?.filter(|bytes| content_hash(bytes) == self.hash())
    }

    fn import(self, row: &ArchivedImportRow) -> Import<'a> {
        let layer = self.content();
        Import {
            from: self,
            to: layer.file(row.to),
            specifier: layer.name(row.specifier),
            names: layer.text(&row.names),
            line: row.line.into(),
            flags: ImportFlags::from_bits_truncate(row.flags.to_native() as u8),
        }
    }
}

/// Both are sorted. The shorter is walked, so a few keys touch little of the mapped file.
fn have_any_in_common(stored: &[rkyv::Archived<u32>], given: &[u32]) -> bool {
    if given.len() < stored.len() {
        given.iter().any(|key| stored.binary_search_by_key(key, |it| it.to_native()).is_ok())
    } else {
        stored.iter().any(|key| given.binary_search(&key.to_native()).is_ok())
    }
}
