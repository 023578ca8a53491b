//! The public surface: what code outside the repository can name.

use serde::Serialize;

use super::{Insight, Section};
use crate::base::model::EntryRole;
use crate::graph::edges;
use crate::render::cite::Definition;
use crate::render::page::{count, some_of};
use crate::snapshot::{File, Graph, Symbol};

const MOST_NAMES_IN_A_ROW: usize = 12;

#[derive(Serialize)]
pub struct Api {
    /// The names under which packages are imported.
    entry_points: Vec<String>,
    /// File by file, the most used files first.
    symbols: Vec<Public>,
}

#[derive(Serialize)]
struct Public {
    #[serde(flatten)]
    definition: Definition,
    public_members: usize,
}

impl Api {
    pub fn of<'a>(graph: Graph<'a>, files: &[File<'a>]) -> Self {
        let api = graph.public_api();
        let public = |file: File<'a>| -> Vec<Symbol<'a>> {
            file.symbols().filter(|it| api.contains(&it.id())).collect()
        };
        let mut by_file: Vec<Vec<Symbol<'a>>> = files.iter().copied().map(public).collect();
        by_file.sort_by_cached_key(|all| {
            std::cmp::Reverse(all.iter().map(|it| it.incoming_count()).sum::<usize>())
        });
        let mut symbols = Vec::new();
        for all in &by_file {
            let is_outer = |it: &Symbol<'a>| {
                it.owner().is_none() && it.receiver().is_none() && it.name() != "__all__"
            };
            let mut outer: Vec<Symbol<'a>> = all.iter().copied().filter(is_outer).collect();
            outer.dedup_by_key(|symbol| symbol.qualified_name());
            let members = |outer: Symbol<'a>| {
                outer
                    .members()
                    .chain(edges::detached_methods(graph, outer))
                    .filter(|it| api.contains(&it.id()))
                    .count()
            };
            symbols.extend(
                outer.iter().map(|&it| Public {
                    definition: Definition::of(it),
                    public_members: members(it),
                }),
            );
        }
        let entries = graph
            .entries()
            .filter(|it| it.role == EntryRole::Library && files.binary_search(&it.file).is_ok());
        let mut entry_points: Vec<String> = entries.map(|entry| entry.label.into()).collect();
        entry_points.dedup();
        Self { entry_points, symbols }
    }
}

impl Insight for Api {
    fn section(&self) -> Section {
        let row = |in_file: &[Public]| {
            let names =
                in_file.iter().map(|Public { definition, public_members }| match public_members {
                    0 => definition.name.clone(),
                    members => format!("{} (+{members})", definition.name),
                });
            format!("  {}: {}", in_file[0].definition.file, some_of(names, MOST_NAMES_IN_A_ROW))
        };
        let rows: Vec<String> =
            self.symbols.chunk_by(|a, b| a.definition.file == b.definition.file).map(row).collect();
        let (symbols, files) = (count(self.symbols.len(), "symbol"), count(rows.len(), "file"));
        let headline = match (rows.is_empty(), some_of(&self.entry_points, 4)) {
            (true, _) => "Public API: none; no manifest names a library entry point that exports \
                          anything here."
                .into(),
            (_, entries) if entries.is_empty() => {
                format!("Public API: {symbols} (+members) in {files}")
            }
            (_, entries) => {
                format!("Public API: {symbols} (+members) in {files}, imported as {entries}")
            }
        };
        Section { headline, rows, caveat: None }
    }
}
