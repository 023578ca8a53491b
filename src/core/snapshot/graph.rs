//! The view of a whole snapshot: where every lookup starts.

use rustc_hash::FxHashSet;

use super::format::{ArchivedColumns, ArchivedSpan};
use super::{File, FileId, Site, Symbol, SymbolId};
use crate::base::model::{ContentHash, EntryRole, FileKind, Stamp};

#[derive(Clone, Copy)]
pub struct Graph<'a> {
    /// The raw rows, which a refresh copies. Everyone else goes through the handles.
    pub columns: &'a ArchivedColumns,
}

/// What readers need to know of a language, so that they link no grammar.
#[derive(Clone, Copy, Default)]
pub struct Language<'a> {
    pub name: &'a str,
    /// Languages of one family, such as C and C++, may link to each other.
    pub family: &'a str,
    definition_keywords: &'a str,
    api_is_what_entries_export: bool,
    pub imports_run: bool,
}

impl<'a> Language<'a> {
    /// The words that open a definition, such as `class` or `def`.
    pub fn definition_keywords(self) -> impl Iterator<Item = &'a str> {
        self.definition_keywords.split_whitespace()
    }
}

/// A folder with a manifest. The root is the folder `""`, and a text that the manifest lacks is
/// empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Package<'a> {
    pub folder: &'a str,
    pub name: &'a str,
    pub version: &'a str,
    pub description: &'a str,
}

/// An entry point that a manifest names, or that its ecosystem's layout implies.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub file: File<'a>,
    pub package: Package<'a>,
    pub role: EntryRole,
    /// The name that it is imported or run by: `rxjs/operators`, `tsc`, `start`.
    pub label: &'a str,
}

/// A swept file that is not among the indexed ones: a manifest, a README, or a source file that was
/// skipped.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub path: &'a str,
    pub stamp: Stamp,
    pub hash: ContentHash,
    /// Why a source file was skipped. Empty for the others.
    pub reason: &'a str,
}

impl Input<'_> {
    /// A file that could not be read may be readable later, though its stamp stays the same.
    pub fn was_read(&self) -> bool {
        self.hash != ContentHash::default()
    }
}

impl<'a> Graph<'a> {
    pub(super) fn new(columns: &'a ArchivedColumns) -> Self {
        Self { columns }
    }

    /// The absolute path of the indexed folder.
    pub fn root(self) -> &'a str {
        self.text(&self.columns.root)
    }

    /// When the files were looked at, in nanoseconds since 1970.
    pub fn swept_at(self) -> u64 {
        self.columns.swept_at.into()
    }

    /// Of the deny rules that the snapshot was built under. Under any other rules it must not be
    /// shown.
    pub fn deny_fingerprint(self) -> u64 {
        self.columns.deny_fingerprint.into()
    }

    /// Of all that the sweep found besides the source files and the inputs.
    pub fn sweep_fingerprint(self) -> u64 {
        self.columns.sweep_fingerprint.into()
    }

    /// Sorted by path.
    pub fn inputs(self) -> impl Iterator<Item = Input<'a>> {
        self.columns.inputs.iter().map(move |row| Input {
            path: self.text(&row.path),
            stamp: row.stamp.get(),
            hash: row.hash,
            reason: self.text(&row.reason),
        })
    }

    /// Every indexed source file, sorted by path.
    pub fn files(self) -> impl Iterator<Item = File<'a>> {
        (0..self.file_count() as u32).filter_map(move |id| self.file(FileId(id)))
    }

    pub fn file_count(self) -> usize {
        self.columns.files.len()
    }

    pub fn file(self, id: FileId) -> Option<File<'a>> {
        Some(File { graph: self, id, row: self.columns.files.get(id.index())? })
    }

    /// The file at a path relative to the root, with `/` between its parts.
    pub fn file_at(self, path: &str) -> Option<File<'a>> {
        let found =
            self.columns.files.binary_search_by(|row| self.bytes(&row.path).cmp(path.as_bytes()));
        self.file(FileId(found.ok()? as u32))
    }

    /// The files at any depth below a folder. The root is `""`.
    pub fn files_under(self, folder: &str) -> impl Iterator<Item = File<'a>> + use<'a> {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{}/", folder.trim_end_matches('/'))
        };
        let first =
            self.columns.files.partition_point(|row| self.bytes(&row.path) < prefix.as_bytes());
        (first as u32..).map_while(move |id| {
            self.file(FileId(id)).filter(|file| file.path().starts_with(&prefix))
        })
    }

    pub fn symbols(self) -> impl Iterator<Item = Symbol<'a>> {
        (0..self.symbol_count() as u32).filter_map(move |id| self.symbol(SymbolId(id)))
    }

    pub fn symbol_count(self) -> usize {
        self.columns.symbols.len()
    }

    pub fn symbol(self, id: SymbolId) -> Option<Symbol<'a>> {
        let row = self.columns.symbols.get(id.index())?;
        Some(Symbol { file: self.file(FileId(row.file.into()))?, id, row })
    }

    pub fn symbols_named(self, name: &str) -> impl Iterator<Item = Symbol<'a>> + use<'a> {
        let ids = self
            .name_id(name)
            .into_iter()
            .flat_map(move |name| self.columns.symbols_by_name.get(name));
        ids.filter_map(move |id| self.symbol(SymbolId(id)))
    }

    /// Every distinct name of a symbol, sorted.
    pub fn symbol_names(self) -> impl Iterator<Item = &'a str> {
        let is_defined = move |&name: &u32| self.columns.symbols_by_name.get(name).len() > 0;
        (0..self.columns.names.len() as u32).filter(is_defined).map(move |name| self.name(name))
    }

    /// The uses of a name whose target is unknown. Any symbol of that name might be meant by them.
    pub fn unresolved_named(self, name: &str) -> impl Iterator<Item = Site<'a>> + use<'a> {
        let ids = self
            .name_id(name)
            .into_iter()
            .flat_map(move |name| self.columns.unresolved_by_name.get(name));
        ids.filter_map(move |id| self.site(id)).filter(|site| site.doubt().is_some())
    }

    /// Sorted by folder.
    pub fn packages(self) -> impl Iterator<Item = Package<'a>> {
        (0..self.columns.packages.len()).filter_map(move |id| self.package(id))
    }

    /// Package by package, the main entry first. Files that merely have a `main` are told by
    /// [`File::has_main`].
    pub fn entries(self) -> impl Iterator<Item = Entry<'a>> {
        self.columns.entries.iter().filter_map(move |row| {
            Some(Entry {
                file: self.file(FileId(row.file.into()))?,
                package: self.package(row.package.to_native() as usize)?,
                role: EntryRole::from_stored(row.role.into()),
                label: self.text(&row.label),
            })
        })
    }

    /// The first sentence of a folder's README.
    pub fn folder_doc(self, folder: &str) -> Option<&'a str> {
        let found = self
            .columns
            .folders
            .binary_search_by(|row| self.bytes(&row.path).cmp(folder.as_bytes()));
        Some(self.text(&self.columns.folders.get(found.ok()?)?.doc))
    }

    /// The path and the reason for everything that was left out.
    pub fn skipped(self) -> impl ExactSizeIterator<Item = (&'a str, &'a str)> {
        self.columns.skipped.iter().map(move |row| (self.text(&row.path), self.text(&row.reason)))
    }

    /// How many files of each extension are in no indexed language.
    pub fn unindexed(self) -> impl Iterator<Item = (&'a str, u32)> {
        self.columns.unindexed.iter().map(move |row| (self.text(&row.extension), row.count.into()))
    }

    /// The symbols that code outside the repository can name, with their public members.
    pub fn public_api(self) -> FxHashSet<SymbolId> {
        let mut pending: Vec<File<'a>> = self
            .entries()
            .filter(|entry| entry.role == EntryRole::Library)
            .map(|entry| entry.file)
            .collect();
        let mut seen = FxHashSet::default();
        let mut api = FxHashSet::default();
        while let Some(file) = pending.pop() {
            if seen.insert(file) {
                for export in file.exports() {
                    api.extend(export.symbol.map(Symbol::id));
                    pending.extend(export.module);
                }
            }
        }
        for file in self.files() {
            let all_public =
                !file.language().api_is_what_entries_export && file.kind() == FileKind::Source;
            for symbol in file.symbols().filter(|symbol| symbol.is_exported()) {
                let receivers =
                    symbol.receiver().into_iter().flat_map(|name| self.symbols_named(name));
                if all_public
                    || symbol
                        .owner()
                        .into_iter()
                        .chain(receivers)
                        .any(|owner| api.contains(&owner.id()))
                {
                    api.insert(symbol.id());
                }
            }
        }
        api
    }

    pub(super) fn language(self, id: usize) -> Option<Language<'a>> {
        let row = self.columns.languages.get(id)?;
        Some(Language {
            name: self.text(&row.name),
            family: self.text(&row.family),
            definition_keywords: self.text(&row.definition_keywords),
            api_is_what_entries_export: row.api_is_what_entries_export != 0,
            imports_run: row.imports_run != 0,
        })
    }

    fn package(self, id: usize) -> Option<Package<'a>> {
        let row = self.columns.packages.get(id)?;
        Some(Package {
            folder: self.text(&row.folder),
            name: self.text(&row.name),
            version: self.text(&row.version),
            description: self.text(&row.description),
        })
    }

    pub(super) fn site(self, id: u32) -> Option<Site<'a>> {
        let files_before =
            self.columns.files.partition_point(|row| row.sites.get().range().end <= id as usize);
        Some(Site {
            file: self.file(FileId(files_before as u32))?,
            id,
            row: self.columns.sites.get(id as usize)?,
        })
    }

    fn name_id(self, name: &str) -> Option<u32> {
        self.columns
            .names
            .binary_search_by(|span| self.bytes(span).cmp(name.as_bytes()))
            .ok()
            .map(|id| id as u32)
    }

    pub fn name(self, id: u32) -> &'a str {
        self.columns.names.get(id as usize).map_or("", |span| self.text(span))
    }

    pub(super) fn text(self, span: &ArchivedSpan) -> &'a str {
        str::from_utf8(self.bytes(span)).unwrap_or_default()
    }

    pub fn bytes(self, span: &ArchivedSpan) -> &'a [u8] {
        rows(&self.columns.pool, span)
    }
}

/// The rows of a span, or none when it is out of bounds.
pub fn rows<'a, Row>(column: &'a [Row], span: &ArchivedSpan) -> &'a [Row] {
    column.get(span.get().range()).unwrap_or_default()
}

/// The rows of a span with their ids.
pub(super) fn numbered<'a, Row>(
    column: &'a [Row],
    span: &ArchivedSpan,
) -> impl DoubleEndedIterator<Item = (u32, &'a Row)> + ExactSizeIterator + use<'a, Row> {
    let first = span.get().start;
    rows(column, span).iter().enumerate().map(move |(offset, row)| (first + offset as u32, row))
}
