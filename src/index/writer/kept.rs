//! Copies the rows of a file that needs no linking from the old snapshot, with every id brought up
//! to date.

use super::additions::{Additions, append_leads};
use super::{Writer, append, push_symbol, span_since};
use crate::snapshot::format::*;
use crate::snapshot::{File, Layer, Runs, rows};

/// Stands for a file or symbol that is gone. A kept row never refers to one, and the integrity
/// check sees to that.
const GONE: u32 = NONE - 1;

impl<'p> Writer<'p, '_> {
    /// What the frameworks' pass once added stays in an overlay, unless `additions` take its place.
    pub fn kept_file(
        &mut self,
        id: u32,
        old: File<'p>,
        additions: Option<&Additions<'p>>,
    ) -> FileRow {
        let (layer, row) = (old.layer(), old.row);
        let keeps_findings = self.plan.covers.is_some() && additions.is_none();
        let mut keys = |run| {
            append(&mut self.columns.keys, rows(&layer.columns.keys, run).iter().map(u32::from))
        };
        let [declared_keys, other_meanings, sought_keys] =
            [&row.declared_keys, &row.other_meanings, &row.sought_keys].map(&mut keys);
        let consulted = rows(&layer.columns.consulted, &row.consulted).iter();
        let consulted: Vec<u32> = consulted.map(|file| self.file_id(layer, file)).collect();
        let mut linked = FileRow {
            doc: self.text(layer.bytes(&row.doc)),
            fault: self.text(layer.bytes(&row.fault)),
            words: self.text(layer.bytes(&row.words)),
            language: row.language,
            kind: row.kind,
            has_main: row.has_main,
            line_count: row.line_count.into(),
            symbols: self.kept_symbols(id, old, keeps_findings),
            sites: self.kept_sites(old, keeps_findings),
            imports: self.kept_imports(id, old),
            exports: self.kept_exports(old),
            routes: self.kept_routes(id, layer, &row.routes),
            consulted: append(&mut self.columns.consulted, consulted),
            declared_keys,
            other_meanings,
            sought_keys,
            ..FileRow::default()
        };
        if keeps_findings {
            linked.joined_symbols = row.joined_symbols.into();
            [linked.served, linked.requests] =
                [&row.served, &row.requests].map(|run| self.kept_routes(id, layer, run));
            linked.leads = append_leads(&mut self.columns, old.leads());
            // A finding may lead to what an edit has removed. The pass then runs again.
            let Columns { sites, routes, .. } = &mut self.columns;
            let joined = sites[linked.sites.range()]
                .iter_mut()
                .filter(|it| SiteFields::unpack(it.packed).via().is_some());
            let handlers =
                routes[linked.served.start as usize..].iter_mut().map(|it| &mut it.handler);
            joined
                .map(|it| &mut it.to)
                .chain(handlers)
                .filter(|id| **id == GONE)
                .for_each(|id| *id = NONE);
        } else if let Some(additions) = additions {
            self.add(id, &mut linked, additions);
        }
        linked
    }

    /// The file's rows must be the last of their columns.
    fn add(&mut self, file: u32, row: &mut FileRow, additions: &Additions<'p>) {
        let names = Vec::from_iter(additions.names().map(|name| self.name(name)));
        let (columns, first_symbols) = (&mut self.columns, &self.plan.first_symbols);
        additions.write_symbols(columns, file, row.symbols.start as usize, &names);
        row.symbols.len += additions.symbol_count();
        row.sites.len += additions.site_count();
        columns.sites.resize(row.sites.range().end, SiteRow::BLANK);
        additions.write_sites(&mut columns.sites[row.sites.range()], &names, first_symbols);
        additions.write_rest(columns, file, row, first_symbols);
    }

    fn kept_symbols(&mut self, file: u32, old: File<'p>, keeps_findings: bool) -> Span {
        let (layer, first) = (old.layer(), self.columns.symbols.len());
        let count = if keeps_findings { usize::MAX } else { old.own_symbol_count() };
        for symbol in rows(&layer.columns.symbols, &old.row.symbols).iter().take(count) {
            let row = SymbolRow {
                file,
                name: self.kept_name(layer, symbol.name),
                owner: symbol.owner.into(),
                reach: 0,
                receiver: self.kept_name(layer, symbol.receiver),
                kind: symbol.kind.into(),
                flags: symbol.flags.into(),
                start: symbol.start.into(),
                name_line: symbol.name_line.into(),
                end: symbol.end.into(),
                signature: self.text(layer.bytes(&symbol.signature)),
                doc: self.text(layer.bytes(&symbol.doc)),
                decorators: self.text(layer.bytes(&symbol.decorators)),
            };
            push_symbol(&mut self.columns.symbols, first, row);
        }
        span_since(first, &self.columns.symbols)
    }

    fn kept_sites(&mut self, old: File<'p>, keeps_findings: bool) -> Span {
        let (layer, first) = (old.layer(), self.columns.sites.len());
        for site in rows(&layer.columns.sites, &old.row.sites) {
            let packed = site.packed.into();
            if keeps_findings || SiteFields::unpack(packed).via().is_none() {
                let (to, name) =
                    (self.symbol_id_of(layer, site.to), self.kept_name(layer, site.name));
                self.columns.sites.push(SiteRow { from: site.from.into(), to, name, packed });
            }
        }
        span_since(first, &self.columns.sites)
    }

    fn kept_imports(&mut self, from: u32, old: File<'p>) -> Span {
        let (layer, first) = (old.layer(), self.columns.imports.len());
        for import in rows(&layer.columns.imports, &old.row.imports) {
            let row = ImportRow {
                from,
                to: self.file_id(layer, import.to),
                specifier: self.kept_name(layer, import.specifier),
                names: self.text(layer.bytes(&import.names)),
                line: import.line.into(),
                flags: import.flags.into(),
            };
            self.columns.imports.push(row);
        }
        span_since(first, &self.columns.imports)
    }

    fn kept_exports(&mut self, old: File<'p>) -> Span {
        let (layer, first) = (old.layer(), self.columns.exports.len());
        for export in rows(&layer.columns.exports, &old.row.exports) {
            let row = ExportRow {
                name: self.kept_name(layer, export.name),
                symbol: self.symbol_id_of(layer, export.symbol),
                module: self.file_id(layer, export.module),
            };
            self.columns.exports.push(row);
        }
        span_since(first, &self.columns.exports)
    }

    fn kept_routes(&mut self, file: u32, layer: Layer<'p>, run: &ArchivedSpan) -> Span {
        let first = self.columns.routes.len();
        for route in rows(&layer.columns.routes, run) {
            let row = RouteRow {
                file,
                method: self.text(layer.bytes(&route.method)),
                path: self.text(layer.bytes(&route.path)),
                router: self.symbol_id_of(layer, route.router),
                handler: self.symbol_id_of(layer, route.handler),
                start: route.start.into(),
                end: route.end.into(),
            };
            self.columns.routes.push(row);
        }
        span_since(first, &self.columns.routes)
    }

    fn kept_name(&mut self, layer: Layer<'p>, stored: impl Into<u32>) -> u32 {
        match stored.into() {
            NONE => NONE,
            id => self.name(layer.name(id)),
        }
    }

    fn file_id(&self, layer: Layer<'_>, stored: impl Into<u32>) -> u32 {
        renumbered(stored.into(), |id| layer.file_id(id), &self.plan.file_ids)
    }

    fn symbol_id_of(&self, layer: Layer<'_>, stored: impl Into<u32>) -> u32 {
        renumbered(stored.into(), |id| layer.symbol_id(id), &self.plan.symbol_ids)
    }
}

fn renumbered(stored: u32, old_id: impl Fn(u32) -> u32, new_ids: &Runs) -> u32 {
    if stored == NONE { NONE } else { new_ids.get(old_id(stored)).unwrap_or(GONE) }
}
