//! What the map says of a file on every level.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::application::{self, Landmark};
use crate::base::model::{FileKind, SymbolKind};
use crate::snapshot::{File, Graph, Import, Symbol};
use rayon::prelude::*;

pub const MOST_NAMES: usize = 3;
const TRANSLATION_FOLDERS: [&str; 7] =
    ["lang", "langs", "locale", "locales", "i18n", "l10n", "translations"];

#[derive(Serialize)]
pub struct FileSummary<'a> {
    path: &'a str,
    pub kind: FileKind,
    language: &'a str,
    lines: u32,
    purpose: &'a str,
    /// The names of its main symbols, each with its weight.
    #[serde(serialize_with = "names_alone")]
    pub names: Vec<(&'a str, usize)>,
    /// File ids, sorted, as are the importers.
    pub imports: Vec<u32>,
    #[serde(skip)]
    pub importers: Vec<u32>,
    /// The files whose handlers it sends requests to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<u32>,
    #[serde(skip)]
    pub requesters: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Landmark>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Landmark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<&'a str>,
}

impl<'a> FileSummary<'a> {
    /// By file id.
    pub fn of_all(graph: Graph<'a>, files: &[File<'a>]) -> Vec<Self> {
        let mut all: Vec<Self> = files.par_iter().map(|&file| Self::of(file)).collect();
        for (id, routes) in application::routes(graph) {
            if let Some(summary) = all.get_mut(id as usize) {
                summary.routes = routes;
            }
        }
        for from in 0..all.len() {
            for to in all[from].requests.clone() {
                if let Some(summary) = all.get_mut(to as usize) {
                    summary.requesters.push(from as u32);
                }
            }
        }
        all
    }

    fn of(file: File<'a>) -> Self {
        let main_symbols = main_symbols(file);
        // A file that is mostly one symbol is for whatever that symbol is for.
        let is_bulk = |symbol: &Symbol<'_>| {
            main_symbols.len() == 1 || symbol.lines().count() > file.line_count() / 2
        };
        let bulk = main_symbols.iter().map(|&(symbol, _)| symbol).find(is_bulk);
        let others = |imports: &mut dyn Iterator<Item = Option<File<'_>>>| {
            distinct(imports.flatten().filter(|&other| other != file).map(|other| other.id().0))
        };
        Self {
            path: file.path(),
            kind: if is_translation(file) { FileKind::Other } else { file.kind() },
            language: file.language().name,
            lines: file.line_count(),
            purpose: bulk.filter(|_| file.doc().is_empty()).map_or(file.doc(), Symbol::doc),
            names: main_symbols
                .iter()
                .take(MOST_NAMES)
                .map(|&(symbol, uses)| (symbol.name(), uses))
                .collect(),
            imports: others(&mut file.imports().map(|import: Import<'_>| import.to)),
            importers: others(&mut file.importers().map(|import| Some(import.from))),
            requests: others(&mut file.requests().map(|request| request.handler.map(Symbol::file))),
            requesters: Vec::new(),
            routes: Vec::new(),
            tables: application::tables(file),
            fault: file.fault(),
        }
    }
}

/// Words for one locale, written in a programming language. The code that loads them is no such
/// file, and neither is a compiler's `lang` folder.
fn is_translation(file: File<'_>) -> bool {
    let is_locale = |name: &str| {
        let language = name.split(['_', '-', '.']).next().unwrap_or_default();
        (2..=3).contains(&language.len()) && language.bytes().all(|it| it.is_ascii_lowercase())
    };
    let mut below = file.path().split('/').skip_while(|part| !TRANSLATION_FOLDERS.contains(part));
    below.nth(1).is_some_and(is_locale)
        && !file.symbols().any(|symbol| symbol.kind().is_callable() || symbol.kind().is_type())
}

/// The top-level symbols, each with a weight: its uses in other files and those of its members, by
/// its size.
fn main_symbols(file: File<'_>) -> Vec<(Symbol<'_>, usize)> {
    let mut uses: BTreeMap<Symbol<'_>, usize> = BTreeMap::new();
    for symbol in file.symbols().filter(|symbol| symbol.receiver().is_none()) {
        let outermost =
            symbol.with_owners().take_while(|it| it.kind() != SymbolKind::Namespace).last();
        if let Some(top_level) =
            outermost.filter(|it| it.name() != "default" && !it.name().starts_with("__"))
        {
            *uses.entry(top_level).or_default() +=
                symbol.incoming().filter(|site| site.file() != file).count();
        }
    }
    let weighed = |(symbol, uses): (Symbol<'_>, usize)| {
        (uses + 1) * (symbol.lines().count().ilog2() as usize + 1)
    };
    let mut main_symbols: Vec<_> =
        uses.into_iter().map(|entry| (entry.0, weighed(entry))).collect();
    main_symbols.sort_by_key(|&(symbol, weight)| Reverse((symbol.is_exported(), weight)));
    main_symbols
}

pub fn distinct(ids: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut ids: Vec<u32> = ids.into_iter().collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

fn names_alone<S: Serializer>(names: &[(&str, usize)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(names.iter().map(|(name, _)| name))
}
