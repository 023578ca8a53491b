//! The recent past of a folder: which symbols changed, and which files change together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::log::{Commit, Log};
use crate::base::model::{SymbolFlags, SymbolKind};
use crate::commands::versions::declarations;
use crate::graph::Context;
use crate::render::cite::Definition;
use crate::render::page::some_of;
use crate::render::{Page, source};
use crate::snapshot::{File, Symbol};

/// How many commits are looked at.
pub const WINDOW: usize = 500;
/// How many versions of files are parsed, with the version before each.
const MOST_VERSIONS: usize = 40;
/// A commit with more files is an import or a sweep, which says nothing of any two of them.
const LARGEST_COMMIT: usize = 30;
const MOST_PAIRS: usize = 10;
const MOST_SYMBOLS_IN_A_ROW: usize = 6;

#[derive(Serialize)]
pub struct Area {
    /// Each under the newest commit that changed it.
    changed_symbols: Vec<Changed>,
    change_together: Vec<Pair>,
}

#[derive(Serialize)]
struct Changed {
    #[serde(flatten)]
    definition: Definition,
    hash: String,
    date: String,
}

#[derive(Serialize)]
struct Pair {
    files: [String; 2],
    /// The commits that changed both, and those that changed either.
    both: usize,
    either: usize,
}

impl Area {
    pub fn of<'a>(cx: &Context<'a>, log: &Log, commits: &[Commit]) -> Self {
        let focused: Vec<&Commit> =
            commits.iter().filter(|commit| commit.files.len() <= LARGEST_COMMIT).collect();
        let versions = focused.iter().flat_map(|&it| {
            it.files.iter().filter_map(move |path| Some((it, cx.graph.file_at(path)?)))
        });
        let versions: Vec<(&Commit, File<'a>)> = versions.take(MOST_VERSIONS).collect();
        let changed: Vec<Vec<Symbol<'a>>> =
            versions.par_iter().map(|&(commit, file)| changed_by(log, commit, file)).collect();
        let (mut seen, mut changed_symbols) = (FxHashSet::default(), Vec::new());
        for ((Commit { hash, date, .. }, _), symbols) in versions.into_iter().zip(changed) {
            let new = symbols.into_iter().filter(|&symbol| seen.insert(symbol)).map(Definition::of);
            changed_symbols.extend(new.map(|definition| Changed {
                definition,
                hash: hash.clone(),
                date: date.clone(),
            }));
        }
        Self { changed_symbols, change_together: pairs(cx, &focused) }
    }

    pub fn write(&self, page: &mut Page) {
        if !self.changed_symbols.is_empty() {
            page.line("Recently changed symbols:");
        }
        page.part(70, |page| {
            for group in self
                .changed_symbols
                .chunk_by(|a, b| (&a.hash, &a.definition.file) == (&b.hash, &b.definition.file))
            {
                let names = group
                    .iter()
                    .map(|it| format!("{} {}", it.definition.name, it.definition.lines));
                let Changed { hash, date, definition } = &group[0];
                page.line(format_args!(
                    "  {hash} {date} {}: {}",
                    definition.file,
                    some_of(names, MOST_SYMBOLS_IN_A_ROW)
                ));
            }
        });
        if !self.change_together.is_empty() {
            page.line("Files that change together (commits with both, of those with either):");
        }
        for Pair { files: [first, second], both, either } in &self.change_together {
            page.line(format_args!("  {both} of {either} {first} and {second}"));
        }
    }
}

/// Today's symbols whose text a commit changed or added. Of a class and its changed method, only
/// the method.
fn changed_by<'a>(log: &Log, commit: &Commit, file: File<'a>) -> Vec<Symbol<'a>> {
    let bodies = |commit: &str| {
        let text = log.text_at(commit, file.path()).unwrap_or_default();
        let mut bodies: FxHashMap<String, String> = FxHashMap::default();
        for symbol in declarations(file, &text)? {
            let body = bodies.entry(symbol.qualified_name).or_default();
            body.extend(source::slice(&text, symbol.lines).flat_map(str::split_whitespace));
        }
        Some(bodies)
    };
    let Some((before, after)) = bodies(&format!("{}^", commit.hash)).zip(bodies(&commit.hash))
    else {
        return Vec::new();
    };
    let is_changed = |symbol: &Symbol<'a>| {
        let key = symbol.qualified_name();
        !symbol.flags().contains(SymbolFlags::LOCAL)
            && !matches!(symbol.kind(), SymbolKind::Property | SymbolKind::Variant)
            && after.get(&key).is_some_and(|body| before.get(&key) != Some(body))
    };
    let changed: Vec<Symbol<'a>> = file.symbols().filter(is_changed).collect();
    let owners: FxHashSet<Symbol<'a>> =
        changed.iter().filter_map(|symbol| symbol.owner()).collect();
    changed.into_iter().filter(|symbol| !owners.contains(symbol)).collect()
}

fn pairs(cx: &Context<'_>, commits: &[&Commit]) -> Vec<Pair> {
    let (mut alone, mut together) =
        (FxHashMap::<&str, usize>::default(), BTreeMap::<[&str; 2], usize>::new());
    for commit in commits {
        for (at, first) in commit.files.iter().enumerate() {
            *alone.entry(first).or_default() += 1;
            commit.files[at + 1..]
                .iter()
                .for_each(|second| *together.entry([first, second]).or_default() += 1);
        }
    }
    let exists = |path: &&str| cx.workspace.root.join(path).exists();
    let often = together.into_iter().filter(|(files, both)| *both > 1 && files.iter().all(exists));
    let pair = |(files, both): ([&str; 2], usize)| Pair {
        files: files.map(str::to_owned),
        both,
        either: alone[files[0]] + alone[files[1]] - both,
    };
    let mut pairs: Vec<Pair> = often.map(pair).collect();
    // Both how often and how faithfully they go together count.
    pairs.sort_by_key(|pair| Reverse(100 * pair.both * pair.both / pair.either));
    pairs.truncate(MOST_PAIRS);
    pairs
}
