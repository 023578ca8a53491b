//! Merges the findings of the frameworks' pass into the columns of a base, in place.
//!
//! Its symbols go to the end of their file's run and its edges among the file's sites, so that no
//! reader needs to know where they came from.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::additions::Additions;
use super::{append_text, span_since};
use crate::snapshot::format::*;

/// A file's additions, with the ids of their names.
type Named<'a, 't> = BTreeMap<u32, (&'a Additions<'t>, Vec<u32>)>;

pub fn merge(columns: &mut Columns, all: &BTreeMap<u32, Additions<'_>>) {
    add_names(columns, all.values().flat_map(Additions::names).collect());
    let ids = |own: &Additions<'_>| own.names().map(|name| name_id(columns, name)).collect();
    let all: Named<'_, '_> = all.iter().map(|(&file, own)| (file, (own, ids(own)))).collect();
    let moved = add_symbols(columns, &all);
    let renumber = |id: &mut u32| *id = moved.get(*id as usize).copied().unwrap_or(NONE);
    columns.sites.par_iter_mut().with_min_len(1 << 14).for_each(|row| renumber(&mut row.to));
    columns.exports.iter_mut().for_each(|row| renumber(&mut row.symbol));
    columns.routes.iter_mut().flat_map(|it| [&mut it.router, &mut it.handler]).for_each(renumber);
    let first_symbols = Vec::from_iter(columns.files.iter().map(|file| file.first_symbol));
    add_sites(columns, &all, &first_symbols);
    let mut files = std::mem::take(&mut columns.files);
    for (&file, (own, _)) in &all {
        own.write_rest(columns, file, &mut files[file as usize], &first_symbols);
    }
    columns.files = files;
}

fn find_name(columns: &Columns, name: &str) -> Result<usize, usize> {
    columns.names.binary_search_by(|span| columns.pool[span.range()].cmp(name.as_bytes()))
}

fn name_id(columns: &Columns, name: &str) -> u32 {
    find_name(columns, name).map_or(NONE, |id| id as u32)
}

/// Keeps the names sorted, so every id after a new name moves.
fn add_names(columns: &mut Columns, names: BTreeSet<&str>) {
    let new: Vec<(usize, &str)> =
        names.into_iter().filter_map(|it| Some((find_name(columns, it).err()?, it))).collect();
    let mut new = new.into_iter().peekable();
    let (old, mut moved) = (std::mem::take(&mut columns.names), Vec::new());
    for at in 0..=old.len() {
        while let Some((_, name)) = new.next_if(|it| it.0 == at) {
            let span = append_text(&mut columns.pool, name);
            columns.names.push(span);
        }
        moved.push(columns.names.len() as u32);
        columns.names.extend(old.get(at));
    }
    super::renumber_names(columns, &moved);
}

/// Gives the new id of each symbol that was there.
fn add_symbols(columns: &mut Columns, all: &Named<'_, '_>) -> Vec<u32> {
    let added: u32 = all.values().map(|(own, _)| own.symbol_count()).sum();
    let room = Vec::with_capacity(columns.symbols.len() + added as usize);
    let mut old = std::mem::replace(&mut columns.symbols, room).into_iter();
    let mut moved = Vec::with_capacity(old.len());
    for file in 0..columns.files.len() {
        let first = columns.symbols.len();
        columns.symbols.extend(old.by_ref().take(columns.files[file].symbols.len as usize));
        moved.extend(first as u32..columns.symbols.len() as u32);
        if let Some((own, names)) = all.get(&(file as u32)) {
            own.write_symbols(columns, file as u32, first, names);
        }
        let row = &mut columns.files[file];
        (row.symbols, row.first_symbol) = (span_since(first, &columns.symbols), first as u32);
    }
    moved
}

/// The sites are the largest column, so they are moved apart in place, from the last file back.
fn add_sites(columns: &mut Columns, all: &Named<'_, '_>, first_symbols: &[u32]) {
    let Columns { sites, files, .. } = columns;
    let mut shift: u32 = all.values().map(|(own, _)| own.site_count()).sum();
    sites.reserve_exact(shift as usize);
    sites.resize(sites.len() + shift as usize, SiteRow::BLANK);
    for (id, file) in files.iter_mut().enumerate().rev() {
        let own = all.get(&(id as u32));
        let added = own.map_or(0, |(own, _)| own.site_count());
        shift -= added;
        sites.copy_within(file.sites.range(), (file.sites.start + shift) as usize);
        file.sites = Span { start: file.sites.start + shift, len: file.sites.len + added };
        if let Some((own, names)) = own {
            own.write_sites(&mut sites[file.sites.range()], names, first_symbols);
        }
    }
}
