//! Writes the rows of a file that was just linked.

use super::{Fresh, Writer, append, push_symbol, span_since};
use crate::base::model::SymbolFlags;
use crate::lang::facts::Name;
use crate::lang::{Facts, LANGUAGES, file_kind};
use crate::link::SymbolRef;
use crate::snapshot::format::*;

impl<'a> Writer<'a, '_> {
    pub fn fresh_file(
        &mut self,
        file: u32,
        Fresh { facts, language, linked, declared_keys }: Fresh<'a>,
    ) -> FileRow {
        let path = self.plan.files[file as usize].path;
        let symbols = self.fresh_symbols(file, facts, &linked.called_from_outside);
        let mut name_ids = vec![NONE; facts.name_count()];
        let mut name = |this: &mut Self, name: Name| {
            let id = &mut name_ids[name.0 as usize];
            if *id == NONE {
                *id = this.name(facts.name(name));
            }
            *id
        };
        let starts = [
            self.columns.sites.len(),
            self.columns.imports.len(),
            self.columns.exports.len(),
            self.columns.routes.len(),
        ];
        self.columns.sites.reserve(linked.edges.len());
        for edge in &linked.edges {
            let row = SiteRow {
                from: edge.from.unwrap_or(NONE),
                to: self.symbol_id(edge.to),
                name: name(self, edge.name),
                packed: SiteFields {
                    line: edge.line,
                    kind: edge.kind,
                    resolution: edge.resolution,
                    doubt: edge.doubt,
                    is_through_super: edge.is_through_super,
                }
                .pack(),
            };
            self.columns.sites.push(row);
        }
        for import in &linked.imports {
            let specifier =
                self.name(import.statement.map_or("", |index| &facts.imports[index].specifier));
            let to = import.to.unwrap_or(NONE);
            let flags = import.flags.bits().into();
            let names = self.text(&import.names);
            self.columns.imports.push(ImportRow {
                names,
                from: file,
                to,
                specifier,
                line: import.line,
                flags,
            });
        }
        for export in &linked.exports {
            let name = match export.name {
                Some(own) => name(self, own),
                None => self.name("*"),
            };
            let symbol = self.symbol_id(export.symbol);
            let module = export.module.unwrap_or(NONE);
            self.columns.exports.push(ExportRow { name, symbol, module });
        }
        for route in &linked.routes {
            let method = self.text(&route.method);
            let path = self.text(&route.path);
            let router = self.symbol_id(route.router);
            let handler = self.symbol_id(route.handler);
            self.columns.routes.push(RouteRow {
                file,
                method,
                path,
                router,
                handler,
                start: route.lines.start,
                end: route.lines.end,
            });
        }
        FileRow {
            doc: self.text(&facts.doc),
            fault: self.text(&facts.fault),
            words: self.text(&facts.word_filter),
            language: LANGUAGES.iter().position(|known| known.name == language.name).unwrap_or(0)
                as u8,
            kind: file_kind(language, path, facts.is_generated) as u8,
            has_main: facts.has_main.into(),
            line_count: facts.line_count,
            symbols,
            sites: span_since(starts[0], &self.columns.sites),
            imports: span_since(starts[1], &self.columns.imports),
            exports: span_since(starts[2], &self.columns.exports),
            routes: span_since(starts[3], &self.columns.routes),
            consulted: append(&mut self.columns.consulted, linked.consulted),
            declared_keys: append(&mut self.columns.keys, declared_keys),
            other_meanings: append(&mut self.columns.keys, linked.other_meanings),
            sought_keys: append(&mut self.columns.keys, linked.sought_keys),
            ..FileRow::default()
        }
    }

    fn fresh_symbols(&mut self, file: u32, facts: &'a Facts, called_from_outside: &[u32]) -> Span {
        let first = self.columns.symbols.len();
        for symbol in &facts.symbols {
            let row = SymbolRow {
                file,
                name: self.name(&symbol.name),
                owner: symbol.owner.unwrap_or(NONE),
                reach: 0,
                receiver: if symbol.receiver.is_empty() {
                    NONE
                } else {
                    self.name(&symbol.receiver)
                },
                kind: symbol.kind as u16,
                flags: symbol.flags.bits(),
                start: symbol.lines.start,
                name_line: symbol.line,
                end: symbol.lines.end,
                signature: self.text(&symbol.signature),
                doc: self.text(&*symbol.doc),
                decorators: self.text(&*symbol.decorators),
            };
            push_symbol(&mut self.columns.symbols, first, row);
        }
        for &index in called_from_outside {
            self.columns.symbols[first + index as usize].flags |=
                SymbolFlags::CALLED_FROM_OUTSIDE.bits();
        }
        span_since(first, &self.columns.symbols)
    }

    fn symbol_id(&self, symbol: Option<SymbolRef>) -> u32 {
        super::additions::symbol_id(symbol, &self.plan.first_symbols)
    }
}
