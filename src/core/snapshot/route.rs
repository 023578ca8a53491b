//! Web routes. A router may be mounted in another file than its routes, so their paths are put
//! together on reading.

use super::format::{ArchivedRouteRow, ArchivedSpan, NONE};
use super::graph::rows;
use super::layer::merged;
use super::{File, Layer, Reads, Symbol, SymbolId};
use crate::base::model::Lines;
use crate::base::paths::joined_route;

const MOST_MOUNTS: usize = 8;

#[derive(Clone)]
pub struct Route<'a> {
    pub file: File<'a>,
    /// In capitals, or `ANY`.
    pub method: &'a str,
    /// With the prefixes of the routers that it is mounted under.
    pub path: String,
    /// `None` for a handler that is written inline or cannot be followed.
    pub handler: Option<Symbol<'a>>,
    /// Where it is registered, an inline handler included.
    pub lines: Lines,
}

impl<'a> File<'a> {
    pub fn routes(self) -> impl Iterator<Item = Route<'a>> {
        self.routes_in(if self.graph.top.joined.has_run == 0 {
            &self.row.routes
        } else {
            &self.row.served
        })
    }

    /// The requests that it makes, each with the path and the handler of the route that serves it.
    pub fn requests(self) -> impl Iterator<Item = Route<'a>> {
        self.routes_in(&self.row.requests)
    }

    fn routes_in(self, run: &'a ArchivedSpan) -> impl Iterator<Item = Route<'a>> {
        let layer = self.layer();
        if run.len != 0 {
            self.mark(Reads::CONTENT);
        }
        let own = rows(&layer.columns.routes, run).iter().filter(|row| !is_mount(row));
        own.flat_map(move |row| {
            full_paths(layer, row, &mut Vec::new()).into_iter().map(move |path| Route {
                file: self,
                method: layer.text(&row.method),
                path: tidied(&path),
                handler: layer.symbol(row.handler),
                lines: Lines { start: row.start.into(), end: row.end.into() },
            })
        })
    }
}

/// Keeps a slash at the end that was written behind a name, as it matters to Django and Flask.
fn tidied(path: &str) -> String {
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    let keeps_slash = !parts.is_empty() && path.ends_with('/');
    format!("/{}{}", parts.join("/"), if keeps_slash { "/" } else { "" })
}

fn is_mount(row: &ArchivedRouteRow) -> bool {
    row.method.len == 0
}

/// One path for each place where the row's router is mounted. `trail` holds the routers passed,
/// against cycles.
fn full_paths(layer: Layer<'_>, row: &ArchivedRouteRow, trail: &mut Vec<u32>) -> Vec<String> {
    let router = layer.symbol_id(row.router);
    let own = layer.text(&row.path);
    let mut paths = Vec::new();
    if router != NONE && !trail.contains(&router) && trail.len() < MOST_MOUNTS {
        trail.push(router);
        for (layer, mount) in mounts(layer, SymbolId(router)) {
            if paths.len() < MOST_MOUNTS {
                paths.extend(
                    full_paths(layer, mount, trail)
                        .into_iter()
                        .map(|prefix| joined_route(&prefix, own)),
                );
            }
        }
        trail.pop();
    }
    paths.sort();
    paths.dedup();
    if paths.is_empty() { vec![own.to_owned()] } else { paths }
}

/// In the order of their files.
fn mounts(
    any: Layer<'_>,
    router: SymbolId,
) -> impl Iterator<Item = (Layer<'_>, &ArchivedRouteRow)> {
    let found = any.graph.in_each_layer(|layer| {
        let rows = layer.columns.mounts_by_router.get(layer.stored_symbol_id(router));
        let rows = rows.filter_map(move |row| layer.columns.routes.get(row as usize));
        rows.filter(move |row| layer.holder(row.file).is_some()).map(move |row| (layer, row))
    });
    merged(found, |(layer, row)| layer.file_id(row.file))
}
