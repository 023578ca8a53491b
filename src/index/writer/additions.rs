//! What the frameworks' pass adds to one file, in a form that no renumbering changes. So it can be
//! compared with what the file holds already.

use std::collections::BTreeMap;

use super::{Plan, append, append_text, push_symbol};
use crate::base::model::{Lines, SymbolFlags, SymbolKind};
use crate::frameworks::{End, Findings};
use crate::link::SymbolRef;
use crate::snapshot::format::*;
use crate::snapshot::{File, FileId, Graph, Lead, Reads, SymbolId, rows};

#[derive(Default, PartialEq)]
pub struct Additions<'t> {
    /// What the pass read of the file.
    pub marks: u8,
    /// They go behind the file's own.
    symbols: Vec<AddedSymbol<'t>>,
    /// Sorted by line.
    sites: Vec<AddedSite<'t>>,
    served: Vec<AddedRoute<'t>>,
    requests: Vec<AddedRoute<'t>>,
    leads: Vec<Lead<'t>>,
}

#[derive(PartialEq)]
struct AddedSymbol<'t> {
    name: &'t str,
    signature: &'t str,
    kind: SymbolKind,
    owner: u32,
    lines: Lines,
}

#[derive(PartialEq)]
struct AddedSite<'t> {
    from: u32,
    to: Option<SymbolRef>,
    name: &'t str,
    packed: u32,
}

#[derive(PartialEq)]
struct AddedRoute<'t> {
    method: &'t str,
    path: &'t str,
    handler: Option<SymbolRef>,
    lines: Lines,
}

impl<'t> Additions<'t> {
    /// By file. `marks` has an entry for each file of the graph that the pass read.
    pub fn by_file(findings: &'t Findings, marks: &[u8], graph: Graph<'_>) -> BTreeMap<u32, Self> {
        let marked = marks.iter().zip(0..).filter(|it| *it.0 != 0);
        let mut all: BTreeMap<u32, Self> =
            marked.map(|(&marks, file)| (file, Self { marks, ..Self::default() })).collect();
        let last_line = |file| graph.file(file).map_or(1, |it| it.line_count().max(1));
        let linked = |id: SymbolId| {
            graph.symbol(id).map(|it| SymbolRef { file: it.file().id().0, index: it.index() })
        };

        let mut defined: Vec<SymbolRef> = Vec::new();
        for found in &findings.definitions {
            let symbols = &mut Self::grown(&mut all, found.file).symbols;
            let own = graph.file(found.file).map_or(0, File::own_symbol_count);
            defined.push(SymbolRef { file: found.file.0, index: (own + symbols.len()) as u32 });
            let start = found.lines.start.clamp(1, last_line(found.file));
            symbols.push(AddedSymbol {
                name: &found.name,
                signature: &found.signature,
                kind: found.kind,
                owner: found.owner.map_or(NONE, |owner| defined[owner].index),
                lines: Lines { start, end: found.lines.end.clamp(start, last_line(found.file)) },
            });
        }

        let place = |end: End| match end {
            End::Linked(id) => linked(id),
            End::Found(at) => Some(defined[at]),
        };
        let mut edges = Vec::from_iter(&findings.edges);
        edges.sort_by_key(|edge| (edge.file, edge.line, edge.to));
        edges.dedup_by_key(|edge| (edge.file, edge.line, edge.to));
        for edge in edges {
            let fields = SiteFields {
                line: edge.line.clamp(1, last_line(edge.file)),
                kind: edge.kind,
                resolution: edge.resolution,
                doubt: None,
                is_through_super: false,
            };
            Self::grown(&mut all, edge.file).sites.push(AddedSite {
                from: edge.from.and_then(place).map_or(NONE, |from| from.index),
                to: place(edge.to),
                name: &edge.name,
                packed: fields.pack(),
            });
        }

        for (routes, are_requests) in [(&findings.routes, false), (&findings.requests, true)] {
            let mut routes = Vec::from_iter(routes);
            routes.sort_by_key(|route| route.lines.start);
            for route in routes {
                let own = Self::grown(&mut all, route.file);
                let list = if are_requests { &mut own.requests } else { &mut own.served };
                let (method, path, lines) = (&*route.method, &*route.path, route.lines);
                let handler = route.handler.and_then(linked);
                list.push(AddedRoute { method, path, handler, lines });
            }
        }
        for (file, lead) in &findings.leads {
            all.entry(file.0).or_default().leads.push(lead.borrowed());
        }
        all
    }

    /// Those of a file that gains rows, and so counts as read.
    fn grown(all: &mut BTreeMap<u32, Self>, file: FileId) -> &mut Self {
        let own = all.entry(file.0).or_default();
        own.marks |= Reads::CONTENT;
        own
    }

    /// Whether a file of the layers that a plan made has these and no others. A mark too many only
    /// makes the pass run when it need not.
    pub fn are_held_by(&self, file: File<'_>, plan: &Plan<'_>) -> bool {
        let held = Additions::held_by(file, plan);
        *self == Additions { marks: held.marks & self.marks, ..held }
    }

    fn held_by(file: File<'t>, plan: &Plan<'_>) -> Self {
        let (layer, row) = (file.layer(), file.row);
        let (marks, leads) = (row.marks, file.leads().collect());
        if !file.was_read_by_frameworks() {
            return Self { marks, leads, ..Self::default() };
        }
        let place = |stored: u32| plan.place_of(layer.symbol_id(stored));
        let symbol = |it: &ArchivedSymbolRow| AddedSymbol {
            name: layer.name(it.name),
            signature: layer.text(&it.signature),
            kind: SymbolKind::from_stored(it.kind.to_native().into()),
            owner: it.owner.into(),
            lines: Lines { start: it.start.into(), end: it.end.into() },
        };
        let site = |it: &ArchivedSiteRow| {
            let packed = it.packed.into();
            SiteFields::unpack(packed).via()?;
            let (to, name) = (place(it.to.into()), layer.name(it.name));
            Some(AddedSite { from: it.from.into(), to, name, packed })
        };
        let route = |it: &ArchivedRouteRow| AddedRoute {
            method: layer.text(&it.method),
            path: layer.text(&it.path),
            handler: place(it.handler.into()),
            lines: Lines { start: it.start.into(), end: it.end.into() },
        };
        let routes = |run| rows(&layer.columns.routes, run).iter().map(route).collect();
        let symbols = rows(&layer.columns.symbols, &row.symbols).iter();
        Self {
            marks,
            symbols: symbols.skip(file.own_symbol_count()).map(symbol).collect(),
            sites: rows(&layer.columns.sites, &row.sites).iter().filter_map(site).collect(),
            served: routes(&row.served),
            requests: routes(&row.requests),
            leads,
        }
    }

    pub fn symbol_count(&self) -> u32 {
        self.symbols.len() as u32
    }

    pub fn site_count(&self) -> u32 {
        self.sites.len() as u32
    }

    /// Those of the symbols, then those of the sites. Their ids are given back in this order.
    pub fn names(&self) -> impl Iterator<Item = &'t str> {
        self.symbols.iter().map(|it| it.name).chain(self.sites.iter().map(|it| it.name))
    }

    /// `first` is the row of the file's first symbol, and its last is the last of the column.
    pub fn write_symbols(&self, columns: &mut Columns, file: u32, first: usize, names: &[u32]) {
        for (symbol, &name) in self.symbols.iter().zip(names) {
            let row = SymbolRow {
                file,
                name,
                owner: symbol.owner,
                reach: 0,
                receiver: NONE,
                kind: symbol.kind as u16,
                flags: (SymbolFlags::EXPORTED | SymbolFlags::CALLED_FROM_OUTSIDE).bits(),
                start: symbol.lines.start,
                name_line: symbol.lines.start,
                end: symbol.lines.end,
                signature: append_text(&mut columns.pool, symbol.signature),
                doc: Span::default(),
                decorators: Span::default(),
            };
            push_symbol(&mut columns.symbols, first, row);
        }
    }

    /// `all` are the file's own sites, with room behind them for these.
    pub fn write_sites(&self, all: &mut [SiteRow], names: &[u32], first_symbols: &[u32]) {
        let added = self.sites.iter().zip(&names[self.symbols.len()..]);
        let own = all.len() - self.sites.len();
        for (row, (site, &name)) in all[own..].iter_mut().zip(added) {
            let to = symbol_id(site.to, first_symbols);
            *row = SiteRow { from: site.from, to, name, packed: site.packed };
        }
        if !self.sites.is_empty() {
            all.sort_by_key(|row| SiteFields::unpack(row.packed).line);
        }
    }

    /// Writes the routes, requests and leads, and completes the file's row.
    pub fn write_rest(
        &self,
        columns: &mut Columns,
        file: u32,
        row: &mut FileRow,
        first_symbols: &[u32],
    ) {
        let Columns { pool, routes, .. } = columns;
        [row.served, row.requests] = [&self.served, &self.requests].map(|list| {
            let rows = list.iter().map(|it| RouteRow {
                file,
                method: append_text(pool, it.method),
                path: append_text(pool, it.path),
                router: NONE,
                handler: symbol_id(it.handler, first_symbols),
                start: it.lines.start,
                end: it.lines.end,
            });
            append(routes, rows)
        });
        row.leads = append_leads(columns, self.leads.iter().copied());
        (row.marks, row.joined_symbols) = (self.marks, self.symbol_count());
    }
}

pub fn append_leads<'l>(columns: &mut Columns, leads: impl Iterator<Item = Lead<'l>>) -> Span {
    let rows = leads.map(|it| LeadRow {
        line: it.line,
        kind: it.kind as u32,
        manner: append_text(&mut columns.pool, it.manner),
        key: append_text(&mut columns.pool, it.key),
    });
    append(&mut columns.leads, rows)
}

pub fn symbol_id(symbol: Option<SymbolRef>, first_symbols: &[u32]) -> u32 {
    symbol.map_or(NONE, |symbol| first_symbols[symbol.file as usize] + symbol.index)
}
