//! The files and the symbols that the most other files depend on.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Insight, Section};
use crate::base::model::{EdgeKind, FileKind};
use crate::graph::edges;
use crate::graph::modules::using_files;
use crate::render::cite::Definition;
use crate::render::page::count;
use crate::snapshot::{File, Site, Symbol};

/// A symbol that so many other source files use is marked as a hub wherever it is shown.
const HUB: usize = 10;
const MOST: usize = 20;

#[derive(Serialize)]
pub struct Hubs {
    files: Vec<HubFile>,
    symbols: Vec<HubSymbol>,
}

#[derive(Serialize)]
struct HubFile {
    file: String,
    used_in_files: usize,
    imports: usize,
}

#[derive(Serialize)]
struct HubSymbol {
    #[serde(flatten)]
    definition: Definition,
    used_in_files: usize,
}

/// Of a hub, how many other source files use it.
pub fn reach(symbol: Symbol<'_>) -> Option<usize> {
    (symbol.incoming_count() >= HUB).then(|| using_files(symbol)).filter(|&files| files >= HUB)
}

impl Hubs {
    pub fn of(files: &[File<'_>]) -> Self {
        let source = || files.iter().copied().filter(|file| file.kind() == FileKind::Source);
        let symbols = source()
            .flat_map(File::symbols)
            .filter(|&it| it.incoming_count() > 1 && !edges::is_test(it));
        let hub_file = |(file, used_in_files): (File<'_>, usize)| HubFile {
            file: file.path().into(),
            used_in_files,
            imports: distinct(file.imports().filter_map(|import| import.to)),
        };
        let hub_symbol = |(symbol, used_in_files)| HubSymbol {
            definition: Definition::of(symbol),
            used_in_files,
        };
        Self {
            files: top(source(), users).map(hub_file).collect(),
            symbols: top(symbols, using_files).map(hub_symbol).collect(),
        }
    }
}

/// By the symbols that they use, so that a file which only passes names on is no hub.
fn users(file: File<'_>) -> usize {
    let uses =
        file.symbols().flat_map(Symbol::incoming).filter(|site| site.kind() != EdgeKind::Import);
    distinct(uses.map(Site::file).filter(|&user| user != file && user.kind() == FileKind::Source))
}

fn distinct<'a>(files: impl Iterator<Item = File<'a>>) -> usize {
    files.collect::<rustc_hash::FxHashSet<_>>().len()
}

fn top<T: Copy>(
    items: impl Iterator<Item = T>,
    users: impl Fn(T) -> usize,
) -> impl Iterator<Item = (T, usize)> {
    let mut counted: Vec<(T, usize)> =
        items.map(|item| (item, users(item))).filter(|&(_, users)| users > 1).collect();
    counted.sort_by_key(|&(_, users)| Reverse(users));
    counted.into_iter().take(MOST)
}

impl Insight for Hubs {
    fn section(&self) -> Section {
        let files = self.files.iter().map(|HubFile { file, used_in_files, imports }| {
            (*used_in_files, format!("{file}, which imports {}", count(*imports, "file")))
        });
        let symbols =
            self.symbols.iter().map(|hub| (hub.used_in_files, hub.definition.to_string()));
        let mut rows: Vec<(usize, String)> = files.chain(symbols).collect();
        rows.sort_by_key(|&(users, _)| Reverse(users));
        let headline = match rows.is_empty() {
            true => "Hubs: none; nothing is used by two other source files.",
            false => "Hubs, with the number of other source files that use them:",
        };
        let rows = rows.into_iter().map(|(users, what)| format!("  {users} {what}")).collect();
        Section { headline: headline.into(), rows, caveat: None }
    }
}
