//! The view of a whole snapshot: where every lookup starts.

use rustc_hash::FxHashSet;

use super::format::{ArchivedColumns, ArchivedSpan, NONE};
use super::layer::merged;
use super::{File, FileId, Layer, Reads, Site, Symbol, SymbolId};
use crate::base::model::{ContentHash, EntryRole, FileKind, Stamp, name_hash};
use crate::base::paths::is_within;
use crate::base::state::stable_hash;

#[derive(Clone, Copy)]
pub struct Graph<'a> {
    /// The overlay if there is one, and else the base.
    pub(super) top: &'a ArchivedColumns,
    /// Set when an overlay covers it.
    pub(super) base: Option<&'a ArchivedColumns>,
    pub(super) reads: Option<&'a Reads>,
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
    /// Whether it is in the light tier, where symbols are known and no use is resolved.
    pub is_outlined: bool,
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
    /// The same graph, which notes all that is taken from it.
    pub fn recording(self, reads: &'a Reads) -> Self {
        Self { reads: Some(reads), ..self }
    }

    /// The layer with all that belongs to no file.
    pub fn top(self) -> Layer<'a> {
        Layer { graph: self, columns: self.top, is_covered: false }
    }

    /// The base, when an overlay covers it.
    pub fn below(self) -> Option<Layer<'a>> {
        self.base.map(|columns| Layer { graph: self, columns, is_covered: true })
    }

    pub(super) fn in_each_layer<T>(self, find: impl Fn(Layer<'a>) -> T) -> (T, Option<T>) {
        (find(self.top()), self.below().map(find))
    }

    /// The absolute path of the indexed folder.
    pub fn root(self) -> &'a str {
        self.text(&self.top.root)
    }

    /// When the files were looked at, in nanoseconds since 1970.
    pub fn swept_at(self) -> u64 {
        self.top.swept_at.into()
    }

    /// Of the deny rules that the snapshot was built under. Under any other rules it must not be
    /// shown.
    pub fn deny_fingerprint(self) -> u64 {
        self.top.deny_fingerprint.into()
    }

    /// Of all that the sweep found besides the source files and the inputs.
    pub fn sweep_fingerprint(self) -> u64 {
        self.top.sweep_fingerprint.into()
    }

    /// Sorted by path.
    pub fn inputs(self) -> impl Iterator<Item = Input<'a>> {
        self.top.inputs.iter().map(move |row| Input {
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
        self.base.map_or(self.top.files.len(), |_| self.top.overlay.file_count.to_native() as usize)
    }

    pub fn file(self, id: FileId) -> Option<File<'a>> {
        let own = |row: usize| {
            let row = self.top.files.get(row)?;
            let first_symbol = row.first_symbol.into();
            Some(File { graph: self, id, row, first_symbol, is_covered: false })
        };
        let Some(base) = self.below() else { return own(id.index()) };
        if let Ok(row) = self.top.overlay.files.binary_search_by_key(&id.0, |it| it.to_native()) {
            return own(row);
        }
        let row = base.columns.files.get(base.stored_file_id(id) as usize)?;
        let first_symbol = base.symbol_id(row.first_symbol);
        Some(File { graph: self, id, row, first_symbol, is_covered: true })
    }

    /// The file at a path relative to the root, with `/` between its parts.
    pub fn file_at(self, path: &str) -> Option<File<'a>> {
        let hash = stable_hash(path.as_bytes());
        let find = |layer: Layer<'a>| {
            let files = &layer.columns.files;
            let is_it = |&row: &usize| files.get(row).is_some_and(|row| row.path_hash == hash);
            layer.file_in_row(layer.columns.files_by_path.candidates(path).find(is_it)?)
        };
        find(self.top()).or_else(|| find(self.below()?))
    }

    /// Whether [`Self::files_under`] gives any. It touches fewer pages when there are some.
    pub fn has_files_under(self, folder: &str) -> bool {
        if folder.is_empty() {
            return self.file_count() > 0;
        }
        let base = self.below().unwrap_or(self.top());
        let rows = base.columns.files_by_path.candidates(folder);
        let is_below = |file: File<'_>| file.path() != folder && is_within(file.path(), folder);
        rows.filter_map(|row| base.file_in_row(row)).any(is_below)
            || self.files_under(folder).next().is_some()
    }

    /// The files at any depth below a folder. The root is `""`.
    pub fn files_under(self, folder: &str) -> impl Iterator<Item = File<'a>> + use<'a> {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{}/", folder.trim_end_matches('/'))
        };
        let (mut first, mut end) = (0, self.file_count());
        while first < end {
            let middle = first.midpoint(end);
            match self.file(FileId(middle as u32)).is_some_and(|file| *file.path() < *prefix) {
                true => first = middle + 1,
                false => end = middle,
            }
        }
        (first as u32..).map_while(move |id| {
            self.file(FileId(id)).filter(|file| file.path().starts_with(&prefix))
        })
    }

    pub fn symbols(self) -> impl Iterator<Item = Symbol<'a>> {
        self.files().flat_map(File::symbols)
    }

    pub fn symbol_count(self) -> usize {
        let with_overlay = |_| self.top.overlay.symbol_count.to_native() as usize;
        self.base.map_or(self.top.symbols.len(), with_overlay)
    }

    pub fn symbol(self, id: SymbolId) -> Option<Symbol<'a>> {
        let Some(base) = self.below() else { return self.top().symbol_in_row(id.0) };
        match self.top.overlay.symbol_rows.get(id.0) {
            Some(row) => self.top().symbol_in_row(row),
            None => base.symbol_in_row(base.stored_symbol_id(id)),
        }
    }

    pub fn symbols_named(self, name: &str) -> impl Iterator<Item = Symbol<'a>> + use<'a> {
        self.reads.inspect(|reads| reads.note([name_hash(name)]));
        let found = self.in_each_layer(|layer| {
            let rows = layer.named(&layer.columns.symbols_by_name, name);
            rows.filter_map(move |row| layer.symbol_in_row(row))
        });
        merged(found, |symbol| symbol.id)
    }

    /// The members that are written outside a type of this name.
    pub fn symbols_with_receiver(self, name: &str) -> impl Iterator<Item = Symbol<'a>> + use<'a> {
        self.reads.inspect(|reads| reads.note([name_hash(name)]));
        let found = self.in_each_layer(|layer| {
            let rows = layer.named(&layer.columns.symbols_by_receiver, name);
            rows.filter_map(move |row| layer.symbol_in_row(row))
        });
        merged(found, |symbol| symbol.id)
    }

    /// Every distinct name of a symbol, sorted.
    pub fn symbol_names(self) -> impl Iterator<Item = &'a str> {
        if self.reads.is_some() {
            self.files().for_each(|file| file.mark(Reads::CONTENT));
        }
        let found = self.in_each_layer(|layer| {
            let is_current = move |row: u32| {
                let id = || layer.symbol_id(row);
                !layer.is_covered
                    || id() != NONE && self.top.overlay.symbol_rows.get(id()).is_none()
            };
            let is_defined =
                move |&name: &u32| layer.columns.symbols_by_name.get(name).any(is_current);
            (0..layer.columns.names.len() as u32).filter(is_defined).map(move |id| layer.name(id))
        });
        let mut last = None;
        merged(found, |name| *name).filter(move |&name| last.replace(name) != Some(name))
    }

    /// The uses of a name whose target is unknown. Any symbol of that name might be meant by them.
    pub fn unresolved_named(self, name: &str) -> impl Iterator<Item = Site<'a>> + use<'a> {
        self.reads.inspect(|reads| reads.note([!name_hash(name)]));
        let found = self.in_each_layer(|layer| {
            let rows = layer.named(&layer.columns.unresolved_by_name, name);
            rows.filter_map(move |row| layer.site_in_row(row))
        });
        merged(found, |site| site.id).filter(|site| site.doubt().is_some())
    }

    /// Sorted by folder.
    pub fn packages(self) -> impl Iterator<Item = Package<'a>> {
        (0..self.top.packages.len()).filter_map(move |id| self.package(id))
    }

    /// Package by package, the main entry first. Files that merely have a `main` are told by
    /// [`File::has_main`].
    pub fn entries(self) -> impl Iterator<Item = Entry<'a>> {
        self.top.entries.iter().filter_map(move |row| {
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
        let found = self.top.folders.binary_search_by(|row| self.text(&row.path).cmp(folder));
        Some(self.text(&self.top.folders.get(found.ok()?)?.doc))
    }

    /// The path and the reason for everything that was left out.
    pub fn skipped(self) -> impl ExactSizeIterator<Item = (&'a str, &'a str)> {
        let rows = Vec::from_iter(self.top.skipped.iter().chain(self.top.joined.problems.iter()));
        rows.into_iter().map(move |row| (self.text(&row.path), self.text(&row.reason)))
    }

    /// How many files of each extension are in no indexed language.
    pub fn unindexed(self) -> impl Iterator<Item = (&'a str, u32)> {
        self.top.unindexed.iter().map(move |row| (self.text(&row.extension), row.count.into()))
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
        let row = self.top.languages.get(id)?;
        Some(Language {
            name: self.text(&row.name),
            family: self.text(&row.family),
            definition_keywords: self.text(&row.definition_keywords),
            api_is_what_entries_export: row.api_is_what_entries_export != 0,
            imports_run: row.imports_run != 0,
            is_outlined: row.is_outlined != 0,
        })
    }

    fn package(self, id: usize) -> Option<Package<'a>> {
        let row = self.top.packages.get(id)?;
        Some(Package {
            folder: self.text(&row.folder),
            name: self.text(&row.name),
            version: self.text(&row.version),
            description: self.text(&row.description),
        })
    }

    pub(super) fn text(self, span: &ArchivedSpan) -> &'a str {
        self.top().text(span)
    }
}

/// The rows of a span, or none when it is out of bounds.
pub fn rows<'a, Row>(column: &'a [Row], span: &ArchivedSpan) -> &'a [Row] {
    column.get(span.get().range()).unwrap_or_default()
}
