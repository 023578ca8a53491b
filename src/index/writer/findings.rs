//! Merges the findings of the frameworks' pass into the columns of a base.
//!
//! Its symbols go to the end of their file's run and its edges among the file's sites, so that no
//! reader needs to know where they came from.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{append, append_text, push_symbol, span_since};
use crate::base::model::SymbolFlags;
use crate::frameworks::{End, Findings, Lead};
use crate::snapshot::Reads;
use crate::snapshot::format::*;

pub fn merge(columns: &mut Columns, mut findings: Findings) {
    let served = findings.routes.iter().chain(&findings.requests).map(|it| it.file);
    let defined = findings.definitions.iter().map(|it| it.file);
    for file in findings.edges.iter().map(|it| it.file).chain(defined).chain(served) {
        columns.files[file.index()].marks |= Reads::CONTENT;
    }
    let names = findings
        .definitions
        .iter()
        .map(|it| &*it.name)
        .chain(findings.edges.iter().map(|it| &*it.name));
    add_names(columns, names.collect());
    let ids = add_symbols(columns, &findings);
    add_sites(columns, &mut findings, &ids);
    for row in &mut columns.exports {
        row.symbol = ids.linked(row.symbol);
    }
    for row in &mut columns.routes {
        (row.router, row.handler) = (ids.linked(row.router), ids.linked(row.handler));
    }
    for of_file in findings.leads.chunk_by(|a, b| a.0 == b.0) {
        let leads = append_leads(columns, of_file.iter().map(|it| &it.1));
        columns.files[of_file[0].0.index()].leads = leads;
    }
    let Columns { pool, files, routes, joined, .. } = columns;
    for (all, is_request) in [(&mut findings.routes, false), (&mut findings.requests, true)] {
        all.sort_by_key(|it| (it.file, it.lines.start));
        for of_file in all.chunk_by(|a, b| a.file == b.file) {
            let rows = of_file.iter().map(|it| RouteRow {
                file: it.file.0,
                method: append_text(pool, &it.method),
                path: append_text(pool, &it.path),
                router: NONE,
                handler: it.handler.map_or(NONE, |id| ids.linked(id.0)),
                start: it.lines.start,
                end: it.lines.end,
            });
            let file = &mut files[of_file[0].file.index()];
            *(if is_request { &mut file.requests } else { &mut file.served }) =
                append(routes, rows);
        }
    }

    for (path, reason) in findings.problems {
        joined.problems.push(SkippedRow {
            path: append_text(pool, &path),
            reason: append_text(pool, &reason),
        });
    }
    (joined.has_run, joined.has_leads) = (1, findings.has_leads.into());
}

pub fn append_leads<'l>(columns: &mut Columns, leads: impl Iterator<Item = &'l Lead>) -> Span {
    let rows = leads.map(|it| LeadRow {
        line: it.line,
        kind: it.kind as u32,
        manner: append_text(&mut columns.pool, &it.manner),
        key: append_text(&mut columns.pool, &it.key),
    });
    append(&mut columns.leads, rows)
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

/// The new id of each symbol.
struct Ids {
    linked: Vec<u32>,
    found: Vec<u32>,
}

impl Ids {
    fn linked(&self, old: u32) -> u32 {
        self.linked.get(old as usize).copied().unwrap_or(NONE)
    }

    fn of(&self, end: End) -> u32 {
        match end {
            End::Linked(id) => self.linked(id.0),
            End::Found(at) => self.found[at],
        }
    }
}

fn add_symbols(columns: &mut Columns, findings: &Findings) -> Ids {
    let mut order: Vec<_> = findings.definitions.iter().enumerate().collect();
    order.sort_by_key(|(_, definition)| definition.file);
    let mut order = order.into_iter().peekable();
    let mut ids = Ids { linked: Vec::new(), found: vec![NONE; findings.definitions.len()] };
    let mut old = std::mem::take(&mut columns.symbols).into_iter();
    for file in 0..columns.files.len() {
        let (first, FileRow { symbols: own, line_count, .. }) =
            (columns.symbols.len(), &columns.files[file]);
        let (own, last_line) = (own.len, (*line_count).max(1));
        for row in old.by_ref().take(own as usize) {
            ids.linked.push(columns.symbols.len() as u32);
            columns.symbols.push(row);
        }
        while let Some((at, found)) = order.next_if(|it| it.1.file.index() == file) {
            ids.found[at] = columns.symbols.len() as u32;
            let start = found.lines.start.clamp(1, last_line);
            let row = SymbolRow {
                file: file as u32,
                name: name_id(columns, &found.name),
                owner: found
                    .owner
                    .map_or(NONE, |owner| ids.found[owner].wrapping_sub(first as u32)),
                reach: 0,
                receiver: NONE,
                kind: found.kind as u16,
                flags: (SymbolFlags::EXPORTED | SymbolFlags::CALLED_FROM_OUTSIDE).bits(),
                start,
                name_line: start,
                end: found.lines.end.clamp(start, last_line),
                signature: append_text(&mut columns.pool, &found.signature),
                doc: Span::default(),
                decorators: Span::default(),
            };
            push_symbol(&mut columns.symbols, first, row);
        }
        let all = span_since(first, &columns.symbols);
        let file = &mut columns.files[file];
        (file.symbols, file.first_symbol, file.joined_symbols) = (all, all.start, all.len - own);
    }
    ids
}

/// The sites are the largest column, so they are moved apart in place, from the last file back.
fn add_sites(columns: &mut Columns, findings: &mut Findings, ids: &Ids) {
    findings.edges.sort_by_key(|edge| (edge.file, edge.line, edge.to));
    findings.edges.dedup_by_key(|edge| (edge.file, edge.line, edge.to));
    let mut sites = std::mem::take(&mut columns.sites);
    sites.par_iter_mut().with_min_len(1 << 14).for_each(|row| row.to = ids.linked(row.to));
    let blank = SiteRow { from: NONE, to: NONE, name: NONE, packed: 0 };
    sites.reserve_exact(findings.edges.len());
    sites.resize(sites.len() + findings.edges.len(), blank);
    let mut edges = &findings.edges[..];
    for id in (0..columns.files.len()).rev() {
        let own;
        (edges, own) = edges.split_at(edges.partition_point(|edge| edge.file.index() < id));
        let file = &columns.files[id];
        let (start, linked) = (file.sites.start + edges.len() as u32, file.sites.len);
        sites.copy_within(file.sites.range(), start as usize);
        let all = Span { start, len: linked + own.len() as u32 };
        for (edge, row) in own.iter().zip(&mut sites[all.range()][linked as usize..]) {
            let fields = SiteFields {
                line: edge.line.clamp(1, file.line_count.max(1)),
                kind: edge.kind,
                resolution: edge.resolution,
                doubt: None,
                is_through_super: false,
            };
            *row = SiteRow {
                from: edge.from.map_or(NONE, |it| ids.of(it).wrapping_sub(file.first_symbol)),
                to: ids.of(edge.to),
                name: name_id(columns, &edge.name),
                packed: fields.pack(),
            };
        }
        if !own.is_empty() {
            sites[all.range()].sort_by_key(|row| SiteFields::unpack(row.packed).line);
        }
        columns.files[id].sites = all;
    }
    columns.sites = sites;
}
