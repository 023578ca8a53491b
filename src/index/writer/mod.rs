//! Builds a layer from freshly linked files and from files that an older snapshot already holds.
//!
//! A [`Plan`] numbers everything first. Then each thread writes a [`Part`] of a few files by
//! itself, which borrows no facts, and the parts are put together at the end.

mod additions;
mod assembly;
mod findings;
mod fresh;
mod joined;
mod kept;
mod plan;
mod surroundings;

use std::collections::hash_map;

pub use assembly::assemble;
pub use joined::{complete_base, complete_overlay};
pub use plan::{Plan, Planned};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
pub use surroundings::Surroundings;

use crate::base::state::stable_hash;
use crate::lang::{Facts, Language};
use crate::link::Linked;
use crate::snapshot::format::*;

/// So much source makes a part: enough that names repeat within it, and little enough to share out.
const PART_BYTES: u64 = 128 << 10;

pub struct Fresh<'a> {
    pub facts: &'a Facts,
    pub language: &'static Language,
    pub linked: Linked,
    pub declared_keys: Vec<u32>,
}

/// The rows of some files. Ids are final, but spans and names count from the part's own start.
pub struct Part {
    columns: Columns,
    /// The text that the part's `names` point into.
    name_text: Vec<u8>,
}

struct Writer<'p, 'a> {
    plan: &'p Plan<'a>,
    columns: Columns,
    name_text: Vec<u8>,
    name_ids: FxHashMap<&'p str, u32>,
}

impl Plan<'_> {
    /// Writes some of the files, in order. `link` is asked for those that are not copied.
    pub fn parts<'p>(
        &'p self,
        files: &[u32],
        link: impl Fn(u32) -> Option<Fresh<'p>> + Sync,
    ) -> Vec<Part> {
        let pieces = self.pieces(files, PART_BYTES).into_par_iter().with_max_len(1);
        pieces.map(|piece| self.part(piece, &link)).collect()
    }

    /// Cuts a list of files into pieces with about so many bytes of source.
    pub fn pieces<'f>(&self, files: &'f [u32], bytes: u64) -> Vec<&'f [u32]> {
        let mut filled = 0;
        let ends_a_piece = |&file: &u32| {
            filled += self.files[file as usize].stamp.size;
            let is_full = filled >= bytes;
            filled *= u64::from(!is_full);
            is_full
        };
        files.split_inclusive(ends_a_piece).collect()
    }

    fn part<'p>(&'p self, files: &[u32], link: impl Fn(u32) -> Option<Fresh<'p>>) -> Part {
        let (columns, name_text, name_ids) = Default::default();
        let mut writer = Writer { plan: self, columns, name_text, name_ids };
        for &id in files {
            let file = &self.files[id as usize];
            let row = match (file.fresh_symbols.and_then(|_| link(id)), file.before) {
                (Some(fresh), _) => writer.fresh_file(id, fresh),
                (None, Some(old)) => writer.kept_file(id, old, file.additions.as_deref()),
                (None, None) => FileRow::default(),
            };
            let path = writer.text(file.path);
            let old_marks = self.covers.and(file.before).map_or(0, |before| before.row.marks);
            let marks = file.additions.as_ref().map_or(old_marks, |added| added.marks);
            writer.columns.files.push(FileRow {
                path_hash: stable_hash(file.path.as_bytes()),
                path,
                marks,
                stamp: file.stamp.into(),
                hash: file.hash,
                facts: file.facts,
                first_symbol: self.first_symbols[id as usize],
                ..row
            });
        }
        let Writer { mut columns, name_text, .. } = writer;
        // Every part is held until the last is written.
        columns.pool.shrink_to_fit();
        columns.symbols.shrink_to_fit();
        columns.sites.shrink_to_fit();
        columns.keys.shrink_to_fit();
        Part { columns, name_text }
    }
}

impl<'p> Writer<'p, '_> {
    fn text(&mut self, text: impl AsRef<[u8]>) -> Span {
        append_text(&mut self.columns.pool, text)
    }

    fn name(&mut self, name: &'p str) -> u32 {
        match self.name_ids.entry(name) {
            hash_map::Entry::Occupied(known) => *known.get(),
            hash_map::Entry::Vacant(new) => {
                self.columns.names.push(append_text(&mut self.name_text, name));
                *new.insert(self.columns.names.len() as u32 - 1)
            }
        }
    }
}

fn renumber_names(columns: &mut Columns, new_ids: &[u32]) {
    let Columns { symbols, sites, imports, exports, .. } = columns;
    let renumber = |id: &mut u32| *id = new_ids.get(*id as usize).copied().unwrap_or(NONE);
    symbols.iter_mut().flat_map(|row| [&mut row.name, &mut row.receiver]).for_each(renumber);
    sites.iter_mut().map(|row| &mut row.name).for_each(renumber);
    imports.iter_mut().map(|row| &mut row.specifier).for_each(renumber);
    exports.iter_mut().map(|row| &mut row.name).for_each(renumber);
}

/// `first` is the row of the first symbol of its file.
fn push_symbol(symbols: &mut Vec<SymbolRow>, first: usize, row: SymbolRow) {
    let own = &mut symbols[first..];
    let index = own.len() as u32;
    if let Some(owner) = own.get_mut(row.owner as usize) {
        owner.reach = index - row.owner;
    }
    symbols.push(row);
}

fn append_text(pool: &mut Vec<u8>, text: impl AsRef<[u8]>) -> Span {
    let start = pool.len();
    pool.extend_from_slice(text.as_ref());
    span_since(start, pool)
}

fn append<Row>(column: &mut Vec<Row>, rows: impl IntoIterator<Item = Row>) -> Span {
    let start = column.len();
    column.extend(rows);
    span_since(start, column)
}

fn span_since<Row>(start: usize, column: &[Row]) -> Span {
    Span { start: start as u32, len: (column.len() - start) as u32 }
}
