//! Runs the frameworks' pass on a finished snapshot, and merges what it finds into the columns.
//!
//! Its symbols go to the end of their file's run and its edges among the file's sites, so that no
//! reader needs to know where they came from.

use std::collections::BTreeSet;
use std::path::Path;

use super::{SnapshotDraft, append, span_since};
use crate::base::model::{FileKind, SymbolFlags};
use crate::frameworks::{self, End, Findings, Signs};
use crate::snapshot::format::*;
use crate::snapshot::{Checked, Graph};

impl SnapshotDraft {
    /// Fails with the integrity check that does not hold.
    pub fn finish_with_frameworks(
        self,
        mut signs: Signs,
        old: Option<Graph<'_>>,
        root: &Path,
    ) -> Result<Checked, String> {
        let mut checked = self.finish()?;
        describe(&mut checked.columns, &mut signs);
        if !frameworks::is_application(&signs) {
            return Ok(checked);
        }
        let linked = checked.in_memory().map_err(|error| error.to_string())?;
        let findings =
            frameworks::find(linked.graph().map_err(|error| error.to_string())?, old, root, &signs);
        drop(linked);
        let Some(findings) = findings else {
            let reason = "reading it failed, so routes may lack prefixes, and tables and requests \
                          are missing";
            let [path, reason] = ["the frameworks' code", reason]
                .map(|it| append(&mut checked.columns.pool, it.bytes()));
            checked.columns.skipped.push(SkippedRow { path, reason });
            return Ok(checked);
        };
        merge(&mut checked.columns, findings);
        Self(checked.columns).finish()
    }
}

fn text(pool: &[u8], span: Span) -> &str {
    str::from_utf8(&pool[span.range()]).unwrap_or_default()
}

/// Tells the signs what the source imports from libraries, and writes the brief.
fn describe(columns: &mut Columns, signs: &mut Signs) {
    let Columns { pool, files, imports, names, .. } = &*columns;
    let own = files.iter().filter(|file| file.kind == FileKind::Source as u8);
    let outside = own.flat_map(|file| &imports[file.imports.range()]).filter(|it| it.to == NONE);
    let specifiers: BTreeSet<u32> = outside.map(|import| import.specifier).collect();
    signs.add_imports(
        specifiers.iter().filter_map(|&id| Some(text(pool, *names.get(id as usize)?))),
    );
    let paths: Vec<_> =
        files.iter().map(|it| (text(pool, it.path), it.kind == FileKind::Test as u8)).collect();
    for (topic, fact) in frameworks::brief(signs, &paths) {
        let text = append(&mut columns.pool, fact.bytes());
        columns.brief.push(FactRow { topic: topic as u32, text });
    }
}

fn merge(columns: &mut Columns, mut findings: Findings) {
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
    let Columns { pool, files, routes, leads, skipped, .. } = columns;
    for (all, is_request) in [(&mut findings.routes, false), (&mut findings.requests, true)] {
        all.sort_by_key(|it| (it.file, it.lines.start));
        for of_file in all.chunk_by(|a, b| a.file == b.file) {
            let rows = of_file.iter().map(|it| RouteRow {
                method: append(pool, it.method.bytes()),
                path: append(pool, it.path.bytes()),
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
    for of_file in findings.leads.chunk_by(|a, b| a.0 == b.0) {
        let rows = of_file.iter().map(|(_, it)| LeadRow {
            line: it.line,
            kind: it.kind as u32,
            manner: append(pool, it.manner.bytes()),
            key: append(pool, it.key.bytes()),
        });
        files[of_file[0].0.index()].leads = append(leads, rows);
    }
    for (path, reason) in findings.problems {
        skipped.push(SkippedRow {
            path: append(pool, path.bytes()),
            reason: append(pool, reason.bytes()),
        });
    }
    (columns.is_joined, columns.has_leads) = (1, findings.has_leads.into());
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
            let span = append(&mut columns.pool, name.bytes());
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
            columns.symbols.push(SymbolRow { owner: ids.linked(row.owner), ..row });
        }
        while let Some((at, found)) = order.next_if(|it| it.1.file.index() == file) {
            ids.found[at] = columns.symbols.len() as u32;
            let start = found.lines.start.clamp(1, last_line);
            let row = SymbolRow {
                file: file as u32,
                name: name_id(columns, &found.name),
                owner: found.owner.map_or(NONE, |owner| ids.found[owner]),
                receiver: NONE,
                kind: found.kind as u16,
                flags: (SymbolFlags::EXPORTED | SymbolFlags::CALLED_FROM_OUTSIDE).bits(),
                start,
                name_line: start,
                end: found.lines.end.clamp(start, last_line),
                signature: append(&mut columns.pool, found.signature.bytes()),
                doc: Span::default(),
                decorators: Span::default(),
            };
            columns.symbols.push(row);
        }
        let all = span_since(first, &columns.symbols);
        (columns.files[file].symbols, columns.files[file].joined_symbols) = (all, all.len - own);
    }
    ids
}

fn add_sites(columns: &mut Columns, findings: &mut Findings, ids: &Ids) {
    findings.edges.sort_by_key(|edge| (edge.file, edge.line, edge.to));
    findings.edges.dedup_by_key(|edge| (edge.file, edge.line, edge.to));
    let mut edges = findings.edges.iter().peekable();
    let old = std::mem::take(&mut columns.sites);
    columns.sites.reserve(old.len() + edges.len());
    for file in 0..columns.files.len() {
        let (first, last_line) = (columns.sites.len(), columns.files[file].line_count.max(1));
        let linked = old[columns.files[file].sites.range()].iter();
        columns.sites.extend(linked.map(|row| SiteRow {
            from: ids.linked(row.from),
            to: ids.linked(row.to),
            ..*row
        }));
        let own = columns.sites.len();
        while let Some(edge) = edges.next_if(|edge| edge.file.index() == file) {
            let fields = SiteFields {
                line: edge.line.clamp(1, last_line),
                kind: edge.kind,
                resolution: edge.resolution,
                doubt: None,
                is_through_super: false,
            };
            let (from, name) =
                (edge.from.map_or(NONE, |from| ids.of(from)), name_id(columns, &edge.name));
            columns.sites.push(SiteRow { from, to: ids.of(edge.to), name, packed: fields.pack() });
        }
        if columns.sites.len() > own {
            columns.sites[first..].sort_by_key(|row| SiteFields::unpack(row.packed).line);
        }
        columns.files[file].sites = span_since(first, &columns.sites);
    }
}
