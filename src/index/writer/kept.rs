//! Copies the rows of a file that needs no linking from the old snapshot, with every id brought up
//! to date.

use super::{Contents, Writer, append, span_since};
use crate::snapshot::format::*;
use crate::snapshot::{File, Graph, rows};

/// Stands for a file or symbol that is gone. A kept row never refers to one, and the integrity
/// check sees to that.
const GONE: u32 = NONE - 1;

/// The new id for each old one.
pub struct Renumbering {
    files: Vec<u32>,
    symbols: Vec<u32>,
    /// Filled as names are met, so that unused ones are dropped.
    names: Vec<u32>,
}

impl Renumbering {
    pub fn new(contents: &Contents<'_>, first_symbols: &[u32]) -> Self {
        let count = |column: fn(Graph<'_>) -> usize| contents.old.map_or(0, column);
        let mut files = vec![GONE; count(|old| old.file_count())];
        let mut symbols = vec![GONE; count(|old| old.symbol_count())];
        for (file, id) in contents.files.iter().zip(0..) {
            // A file that imports a changed one, and uses nothing of it, is kept.
            if let Some(old) = file.unchanged.or_else(|| contents.old?.file_at(file.path)) {
                files[old.id().index()] = id;
            }
            if let Some(old) = file.unchanged {
                for (symbol, id) in old.symbols().zip(first_symbols[id as usize]..) {
                    symbols[symbol.id().index()] = id;
                }
            }
        }
        Self { files, symbols, names: vec![NONE; count(|old| old.columns.names.len())] }
    }

    fn file(&self, old: impl Into<u32>) -> u32 {
        self.files.get(old.into() as usize).copied().unwrap_or(NONE)
    }

    fn symbol(&self, old: impl Into<u32>) -> u32 {
        self.symbols.get(old.into() as usize).copied().unwrap_or(NONE)
    }
}

impl<'a> Writer<'a> {
    pub fn kept_file(&mut self, old: File<'a>) -> FileRow {
        let graph = old.graph;
        let row = old.row;
        let file = self.columns.files.len() as u32;
        let symbols = self.kept_symbols(old, file);
        let starts = [
            self.columns.sites.len(),
            self.columns.imports.len(),
            self.columns.exports.len(),
            self.columns.routes.len(),
        ];
        // What the frameworks' pass added is found anew by each refresh.
        let is_linked =
            |site: &&ArchivedSiteRow| SiteFields::unpack(site.packed.into()).via().is_none();
        for site in rows(&graph.columns.sites, &row.sites).iter().filter(is_linked) {
            let from = self.renumbering.symbol(site.from);
            let to = self.renumbering.symbol(site.to);
            let name = self.kept_name(graph, site.name.into());
            self.columns.sites.push(SiteRow { from, to, name, packed: site.packed.into() });
        }
        for import in rows(&graph.columns.imports, &row.imports) {
            let to = self.renumbering.file(import.to);
            let specifier = self.kept_name(graph, import.specifier.into());
            let names = self.text(graph.bytes(&import.names));
            self.columns.imports.push(ImportRow {
                names,
                from: file,
                to,
                specifier,
                line: import.line.into(),
                flags: import.flags.into(),
            });
        }
        for export in rows(&graph.columns.exports, &row.exports) {
            let symbol = self.renumbering.symbol(export.symbol);
            let module = self.renumbering.file(export.module);
            let name = self.kept_name(graph, export.name.into());
            self.columns.exports.push(ExportRow { name, symbol, module });
        }
        for route in rows(&graph.columns.routes, &row.routes) {
            let method = self.text(graph.bytes(&route.method));
            let path = self.text(graph.bytes(&route.path));
            let router = self.renumbering.symbol(route.router);
            let handler = self.renumbering.symbol(route.handler);
            self.columns.routes.push(RouteRow {
                method,
                path,
                router,
                handler,
                start: route.start.into(),
                end: route.end.into(),
            });
        }
        FileRow {
            doc: self.text(graph.bytes(&row.doc)),
            fault: self.text(graph.bytes(&row.fault)),
            words: self.text(graph.bytes(&row.words)),
            language: row.language.into(),
            kind: row.kind,
            has_main: row.has_main,
            line_count: row.line_count.into(),
            symbols,
            sites: span_since(starts[0], &self.columns.sites),
            imports: span_since(starts[1], &self.columns.imports),
            exports: span_since(starts[2], &self.columns.exports),
            routes: span_since(starts[3], &self.columns.routes),
            consulted: append(
                &mut self.columns.consulted,
                old.consulted().map(|id| self.renumbering.file(id.0)),
            ),
            declared_keys: append(&mut self.columns.keys, old.declared_keys()),
            other_meanings: append(
                &mut self.columns.keys,
                rows(&graph.columns.keys, &row.other_meanings).iter().map(u32::from),
            ),
            sought_keys: append(&mut self.columns.keys, old.sought_keys()),
            ..FileRow::default()
        }
    }

    fn kept_symbols(&mut self, old: File<'a>, file: u32) -> Span {
        let graph = old.graph;
        let first = self.columns.symbols.len();
        for symbol in
            rows(&graph.columns.symbols, &old.row.symbols).iter().take(old.own_symbol_count())
        {
            let row = SymbolRow {
                file,
                name: self.kept_name(graph, symbol.name.into()),
                owner: self.renumbering.symbol(symbol.owner),
                receiver: self.kept_name(graph, symbol.receiver.into()),
                kind: symbol.kind.into(),
                flags: symbol.flags.into(),
                start: symbol.start.into(),
                name_line: symbol.name_line.into(),
                end: symbol.end.into(),
                signature: self.text(graph.bytes(&symbol.signature)),
                doc: self.text(graph.bytes(&symbol.doc)),
                decorators: self.text(graph.bytes(&symbol.decorators)),
            };
            self.columns.symbols.push(row);
        }
        span_since(first, &self.columns.symbols)
    }

    fn kept_name(&mut self, graph: Graph<'a>, old: u32) -> u32 {
        match self.renumbering.names.get(old as usize) {
            None => NONE,
            Some(&NONE) => {
                let id = self.name(graph.name(old));
                self.renumbering.names[old as usize] = id;
                id
            }
            Some(&id) => id,
        }
    }
}
