//! Builds a snapshot from freshly linked files and from files that an older snapshot already holds.

mod fresh;
mod joined;
mod kept;

use std::collections::hash_map;

use rustc_hash::FxHashMap;

use crate::base::model::{ContentHash, Resolution, Stamp};
use crate::lang::layout::PackageFacts;
use crate::lang::{Facts, LANGUAGES, prose};
use crate::link::Linked;
use crate::snapshot::format::*;
use crate::snapshot::{Checked, File, Graph, Input, integrity};

/// Everything that goes into a snapshot. Lists are sorted by path.
pub struct Contents<'a> {
    pub root: &'a str,
    pub swept_at: u64,
    pub deny_fingerprint: u64,
    pub sweep_fingerprint: u64,
    /// The snapshot that the kept files come from.
    pub old: Option<Graph<'a>>,
    pub files: Vec<FileContents<'a>>,
    pub packages: &'a [PackageFacts],
    /// A folder and the first sentence of its README.
    pub folders: Vec<(&'a str, &'a str)>,
    pub inputs: Vec<Input<'a>>,
    pub skipped: Vec<(&'a str, &'a str)>,
    pub unindexed: Vec<(&'a str, u32)>,
}

pub struct FileContents<'a> {
    pub path: &'a str,
    pub stamp: Stamp,
    pub hash: ContentHash,
    /// The same file in the old snapshot, if its content has not changed.
    pub unchanged: Option<File<'a>>,
    /// `None` keeps the rows of `unchanged`.
    pub fresh: Option<Fresh<'a>>,
}

pub struct Fresh<'a> {
    pub facts: &'a Facts,
    pub linked: Linked,
    pub declared_keys: Vec<u32>,
}

/// A snapshot's columns, which no longer borrow the facts, so those can be freed first.
pub struct SnapshotDraft(Columns);

struct Writer<'a> {
    columns: Columns,
    /// Names are numbered as they come, and renumbered in order at the end.
    names: Vec<&'a str>,
    name_ids: FxHashMap<&'a str, u32>,
    /// For each file, the id of its first symbol.
    first_symbols: Vec<u32>,
    renumbering: kept::Renumbering,
}

impl SnapshotDraft {
    pub fn new(contents: Contents<'_>) -> Self {
        let mut writer = Writer::new(&contents);
        writer.surroundings(&contents);
        for file in contents.files {
            let row = match (file.fresh, file.unchanged) {
                (Some(fresh), _) => writer.fresh_file(file.path, fresh),
                (None, Some(old)) => writer.kept_file(old),
                (None, None) => FileRow::default(),
            };
            let path = writer.text(file.path);
            writer.columns.files.push(FileRow {
                path,
                stamp: file.stamp.into(),
                hash: file.hash,
                ..row
            });
        }
        writer.sort_names();
        Self(writer.columns)
    }

    /// Fails with the integrity check that does not hold.
    fn finish(self) -> Result<Checked, String> {
        let mut columns = self.0;
        integrity::check(&columns)?;
        let names = columns.names.len();
        let symbols = columns.symbols.len();
        let files = columns.files.len();
        let unresolved_name = |site: &SiteRow| {
            let is_unknown = SiteFields::unpack(site.packed).resolution == Resolution::Unknown;
            if is_unknown { site.name } else { NONE }
        };
        (columns.sites_by_target, (columns.unresolved_by_name, columns.symbols_by_name)) =
            rayon::join(
                || group(symbols, &columns.sites, |site| site.to),
                || {
                    (
                        group(names, &columns.sites, unresolved_name),
                        group(names, &columns.symbols, |symbol| symbol.name),
                    )
                },
            );
        columns.imports_by_target = group(files, &columns.imports, |import| import.to);
        Ok(Checked { columns, extractor_version: super::EXTRACTOR_VERSION })
    }
}

impl<'a> Writer<'a> {
    fn new(contents: &Contents<'a>) -> Self {
        let mut first_symbols = Vec::new();
        let mut symbols = 0;
        let mut sites = 0;
        for file in &contents.files {
            first_symbols.push(symbols as u32);
            let kept =
                || file.unchanged.map_or((0, 0), |old| (old.own_symbol_count(), old.sites().len()));
            let counts = file
                .fresh
                .as_ref()
                .map_or_else(kept, |it| (it.facts.symbols.len(), it.linked.edges.len()));
            symbols += counts.0;
            sites += counts.1;
        }
        let columns = Columns {
            swept_at: contents.swept_at,
            deny_fingerprint: contents.deny_fingerprint,
            sweep_fingerprint: contents.sweep_fingerprint,
            pool: Vec::with_capacity(symbols * 128),
            symbols: Vec::with_capacity(symbols),
            sites: Vec::with_capacity(sites),
            ..Columns::default()
        };
        let renumbering = kept::Renumbering::new(contents, &first_symbols);
        let name_ids = FxHashMap::with_capacity_and_hasher(symbols / 2, Default::default());
        Self { columns, names: Vec::new(), name_ids, first_symbols, renumbering }
    }

    /// All that is not a source file's.
    fn surroundings(&mut self, contents: &Contents<'a>) {
        self.columns.root = self.text(contents.root);
        for language in LANGUAGES.iter() {
            let row = LanguageRow {
                name: self.text(language.name),
                family: self.text(language.family.name),
                definition_keywords: self.text(language.definition_keywords),
                api_is_what_entries_export: language.family.api_is_what_entries_export.into(),
                imports_run: language.family.imports_run.into(),
            };
            self.columns.languages.push(row);
        }
        for (package, id) in contents.packages.iter().zip(0..) {
            let description = prose::first_sentence(&package.description);
            let [folder, name, version, description] =
                [&package.folder, &package.name, &package.version, &description]
                    .map(|text| self.text(text));
            self.columns.packages.push(PackageRow { folder, name, version, description });
            for (file, role, label) in &package.entries {
                let label = self.text(label);
                self.columns.entries.push(EntryRow {
                    file: *file,
                    package: id,
                    role: *role as u32,
                    label,
                });
            }
        }
        self.columns.folders = contents
            .folders
            .iter()
            .map(|it| FolderRow { path: self.text(it.0), doc: self.text(it.1) })
            .collect();
        self.columns.skipped = contents
            .skipped
            .iter()
            .map(|it| SkippedRow { path: self.text(it.0), reason: self.text(it.1) })
            .collect();
        self.columns.unindexed = contents
            .unindexed
            .iter()
            .map(|it| ExtensionRow { extension: self.text(it.0), count: it.1 })
            .collect();
        for input in &contents.inputs {
            let path = self.text(input.path);
            let reason = self.text(input.reason);
            self.columns.inputs.push(InputRow {
                stamp: input.stamp.into(),
                hash: input.hash,
                path,
                reason,
            });
        }
    }

    fn text(&mut self, text: impl AsRef<[u8]>) -> Span {
        append(&mut self.columns.pool, text.as_ref().iter().copied())
    }

    fn name(&mut self, name: &'a str) -> u32 {
        match self.name_ids.entry(name) {
            hash_map::Entry::Occupied(known) => *known.get(),
            hash_map::Entry::Vacant(new) => {
                self.names.push(name);
                *new.insert(self.names.len() as u32 - 1)
            }
        }
    }

    fn sort_names(&mut self) {
        let mut order: Vec<(&str, u32)> = self.names.iter().copied().zip(0..).collect();
        rayon::slice::ParallelSliceMut::par_sort_unstable(&mut order[..]);
        let mut sorted_ids = vec![NONE; order.len()];
        for (&(name, id), sorted_id) in order.iter().zip(0..) {
            sorted_ids[id as usize] = sorted_id;
            let span = self.text(name);
            self.columns.names.push(span);
        }
        renumber_names(&mut self.columns, &sorted_ids);
    }
}

fn renumber_names(columns: &mut Columns, new_ids: &[u32]) {
    let Columns { symbols, sites, imports, exports, .. } = columns;
    let renumber = |id: &mut u32| *id = new_ids.get(*id as usize).copied().unwrap_or(NONE);
    symbols.iter_mut().flat_map(|row| [&mut row.name, &mut row.receiver]).for_each(renumber);
    for row in sites.iter_mut() {
        renumber(&mut row.name);
    }
    for row in imports.iter_mut() {
        renumber(&mut row.specifier);
    }
    for row in exports.iter_mut() {
        renumber(&mut row.name);
    }
}

fn append<Row>(column: &mut Vec<Row>, rows: impl IntoIterator<Item = Row>) -> Span {
    let start = column.len();
    column.extend(rows);
    span_since(start, column)
}

fn span_since<Row>(start: usize, column: &[Row]) -> Span {
    Span { start: start as u32, len: (column.len() - start) as u32 }
}

/// A counting sort of row ids by key. Rows whose key is [`NONE`] are left out.
fn group<Row>(key_count: usize, rows: &[Row], key: impl Fn(&Row) -> u32) -> Grouped {
    let keyed =
        || rows.iter().map(|row| key(row) as usize).zip(0..).filter(|&(key, _)| key < key_count);
    let mut starts = vec![0_u32; key_count + 1];
    for (key, _) in keyed() {
        starts[key + 1] += 1;
    }
    for at in 1..starts.len() {
        starts[at] += starts[at - 1];
    }
    let mut next = starts.clone();
    let mut items = vec![0; starts[key_count] as usize];
    for (key, id) in keyed() {
        items[next[key] as usize] = id;
        next[key] += 1;
    }
    Grouped { starts, items }
}
