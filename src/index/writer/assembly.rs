//! Puts the parts of a layer together, and makes its indexes.

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Part, Plan, Surroundings, append_text, renumber_names};
use crate::base::blocks;
use crate::base::model::Resolution;
use crate::base::paths::folders_above;
use crate::snapshot::format::*;
use crate::snapshot::{Directory, integrity};

/// Where a part's rows start in each column.
#[derive(Clone, Copy, Default)]
struct Starts {
    pool: usize,
    symbols: usize,
    sites: usize,
    imports: usize,
    exports: usize,
    routes: usize,
    consulted: usize,
    keys: usize,
    leads: usize,
}

/// One of a part's names.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// Its first bytes.
    start: u64,
    hash: u64,
    part: u32,
    id: u32,
}

/// Fails with the integrity check that does not hold.
pub fn assemble(
    plan: &Plan<'_>,
    mut parts: Vec<Part>,
    surroundings: &Surroundings<'_>,
) -> Result<Columns, String> {
    let mut columns = Columns::default();
    surroundings.write(&mut columns);
    let name_ids = sort_names(&parts, &mut columns);
    let mut end = Starts { pool: columns.pool.len(), ..Starts::default() };
    let starts: Vec<Starts> = parts.iter().map(|part| end.advance(&part.columns)).collect();
    parts.par_iter_mut().zip(starts).zip(name_ids).for_each(|((part, starts), name_ids)| {
        starts.shift(&mut part.columns);
        renumber_names(&mut part.columns, &name_ids);
    });
    concatenate(parts, &mut columns);
    columns.overlay = plan.covers.map(|old| plan.overlay(old)).unwrap_or_default();
    check_and_index(&mut columns)?;
    Ok(columns)
}

/// Writes each distinct name once, in order, and gives the new id for each of a part's own.
fn sort_names<'p>(parts: &'p [Part], columns: &mut Columns) -> Vec<Vec<u32>> {
    let text = |entry: &Entry| {
        let part = &parts[entry.part as usize];
        &part.name_text[part.columns.names[entry.id as usize].range()]
    };
    let entries = |(part, own): (usize, &'p Part)| {
        own.columns.names.iter().zip(0..).map(move |(span, id)| {
            let name = &own.name_text[span.range()];
            let hash = FxBuildHasher.hash_one(name);
            Entry { start: u64::from_be_bytes(blocks::first(name)), hash, part: part as u32, id }
        })
    };
    // Collecting would gather them in pieces first, and so take twice the memory.
    let counts = || parts.iter().map(|part| part.columns.names.len());
    let mut order = Vec::from_par_iter(rayon::iter::repeat_n(Entry::default(), counts().sum()));
    let mut rest = &mut order[..];
    let runs = Vec::from_iter(counts().filter_map(|count| rest.split_off_mut(..count)));
    parts.par_iter().enumerate().zip(runs).for_each(|(part, run)| {
        run.iter_mut().zip(entries(part)).for_each(|(place, entry)| *place = entry);
    });
    // Sorting by numbers brings equal names together, so the texts of few have to be compared.
    order.par_sort_unstable_by_key(|entry| (entry.start, entry.hash));
    let are_same =
        |a: &Entry, b: &Entry| (a.start, a.hash) == (b.start, b.hash) && text(a) == text(b);
    let mut distinct: Vec<(u64, &[u8], &[Entry])> =
        order.par_chunk_by(are_same).map(|same| (same[0].start, text(&same[0]), same)).collect();
    distinct.par_sort_unstable_by_key(|&(start, name, _)| (start, name));
    let mut ids: Vec<_> = parts.iter().map(|part| vec![NONE; part.columns.names.len()]).collect();
    // Names whose hashes collide may have come apart.
    for same in distinct.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        for entry in same.iter().flat_map(|it| it.2) {
            ids[entry.part as usize][entry.id as usize] = columns.names.len() as u32;
        }
        columns.names.push(append_text(&mut columns.pool, same[0].1));
    }
    ids
}

impl Starts {
    /// Moves behind a part, and gives where that starts.
    fn advance(&mut self, part: &Columns) -> Self {
        let start = *self;
        self.pool += part.pool.len();
        self.symbols += part.symbols.len();
        self.sites += part.sites.len();
        self.imports += part.imports.len();
        self.exports += part.exports.len();
        self.routes += part.routes.len();
        self.consulted += part.consulted.len();
        self.keys += part.keys.len();
        self.leads += part.leads.len();
        start
    }

    fn shift(self, part: &mut Columns) {
        fn by<const N: usize>(start: usize, spans: [&mut Span; N]) {
            spans.into_iter().for_each(|span| span.start += start as u32);
        }
        for it in &mut part.files {
            by(self.pool, [&mut it.path, &mut it.doc, &mut it.fault, &mut it.words]);
            by(self.symbols, [&mut it.symbols]);
            by(self.sites, [&mut it.sites]);
            by(self.imports, [&mut it.imports]);
            by(self.exports, [&mut it.exports]);
            by(self.routes, [&mut it.routes, &mut it.served, &mut it.requests]);
            by(self.consulted, [&mut it.consulted]);
            by(self.keys, [&mut it.declared_keys, &mut it.sought_keys, &mut it.other_meanings]);
            by(self.leads, [&mut it.leads]);
        }
        for it in &mut part.symbols {
            by(self.pool, [&mut it.signature, &mut it.doc, &mut it.decorators]);
        }
        part.imports.iter_mut().for_each(|it| by(self.pool, [&mut it.names]));
        part.routes.iter_mut().for_each(|it| by(self.pool, [&mut it.method, &mut it.path]));
        part.leads.iter_mut().for_each(|it| by(self.pool, [&mut it.manner, &mut it.key]));
    }
}

/// Each column is filled by a thread of its own, which frees the parts' rows as it goes.
fn concatenate(mut parts: Vec<Part>, columns: &mut Columns) {
    fn fill<Row>(column: &mut Vec<Row>, pieces: Vec<Vec<Row>>) {
        let rows: usize = pieces.iter().map(Vec::len).sum();
        // With room for what the frameworks add, the column need not be moved for it.
        column.reserve_exact(rows + rows / 16);
        pieces.into_iter().for_each(|mut piece| column.append(&mut piece));
    }
    rayon::scope(|scope| {
        macro_rules! each {
            ($($name:ident)+) => {$(
                let taken = parts.iter_mut().map(|part| std::mem::take(&mut part.columns.$name));
                let (pieces, column) = (taken.collect(), &mut columns.$name);
                scope.spawn(move |_| fill(column, pieces));
            )+};
        }
        each!(sites pool symbols keys consulted imports exports files routes leads);
    });
}

/// Fails with the integrity check that does not hold.
pub(super) fn check_and_index(columns: &mut Columns) -> Result<(), String> {
    integrity::check(columns)?;
    let (names, symbols, sites) = (&columns.names, &columns.symbols, &columns.sites);
    let (imports, routes) = (&columns.imports, &columns.routes);
    let is_overlay = columns.overlay.file_count > 0;
    let dense = |count: usize| (!is_overlay).then_some(count);
    let unresolved_name = |site: &SiteRow| {
        let is_unknown = SiteFields::unpack(site.packed).resolution == Resolution::Unknown;
        if is_unknown { site.name } else { NONE }
    };
    let mounted = |route: &RouteRow| if route.method.len == 0 { route.handler } else { NONE };
    let text = |span: &Span| str::from_utf8(&columns.pool[span.range()]).unwrap_or_default();
    rayon::scope(|scope| {
        scope.spawn(|_| {
            columns.names_by_text = Directory::of(names.iter().map(text).zip(0..));
            columns.files_by_path = path_directory(columns.files.iter().map(|it| text(&it.path)));
        });
        scope.spawn(|_| {
            columns.unresolved_by_name = group(Some(names.len()), sites, unresolved_name);
        });
        scope.spawn(|_| {
            columns.symbols_by_name = group(Some(names.len()), symbols, |symbol| symbol.name);
            columns.imports_by_target = group(dense(columns.files.len()), imports, |it| it.to);
            columns.symbols_by_receiver = group(None, symbols, |symbol| symbol.receiver);
            columns.mounts_by_router = group(None, routes, mounted);
        });
        columns.sites_by_target = group(dense(symbols.len()), sites, |site| site.to);
    });
    Ok(())
}

fn path_directory<'t>(paths: impl Iterator<Item = &'t str>) -> Directory {
    let (mut entries, mut folders) = (Vec::new(), FxHashSet::default());
    for (path, row) in paths.zip(0..) {
        let new_folders = folders_above(path).take_while(|folder| folders.insert(*folder));
        entries.extend(new_folders.chain([path]).map(|text| (text, row)));
    }
    Directory::of(entries.into_iter())
}

/// Rows whose key is [`NONE`] are left out. With the number of keys it is a counting sort, and
/// without, only the keys that occur take room.
fn group<Row>(key_count: Option<usize>, rows: &[Row], key: impl Fn(&Row) -> u32) -> Grouped {
    let keyed = || rows.iter().map(&key).zip(0..).filter(|&(key, _)| key != NONE);
    let Some(key_count) = key_count else {
        let mut pairs: Vec<(u32, u32)> = keyed().collect();
        pairs.sort_unstable();
        let mut grouped = Grouped { starts: vec![0], ..Grouped::default() };
        for same in pairs.chunk_by(|a, b| a.0 == b.0) {
            grouped.keys.push(same[0].0);
            grouped.items.extend(same.iter().map(|pair| pair.1));
            grouped.starts.push(grouped.items.len() as u32);
        }
        return grouped;
    };
    let keyed = || keyed().map(|(key, id)| (key as usize, id)).filter(|it| it.0 < key_count);
    let mut starts = vec![0_u32; key_count + 1];
    keyed().for_each(|(key, _)| starts[key + 1] += 1);
    for at in 1..starts.len() {
        starts[at] += starts[at - 1];
    }
    let mut next = starts.clone();
    let mut items = vec![0; starts[key_count] as usize];
    keyed().for_each(|(key, id)| {
        items[next[key] as usize] = id;
        next[key] += 1;
    });
    Grouped { keys: Vec::new(), starts, items }
}
