//! The symbols that a branch and the working tree changed.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;
use similar::{Algorithm, DiffTag};

use crate::base::model::{EdgeKind, ImportFlags, Lines, Resolution, SymbolFlags};
use crate::base::paths::stem;
use crate::graph::{Context, edges};
use crate::lang::{self, SymbolFacts};
use crate::snapshot::{File, Graph, Import, Site, Symbol};
use crate::workspace::git::diff::Diff;

/// Past this, a diff is coarser and so names more symbols, never fewer.
const DIFF_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Changes<'a> {
    pub files: Vec<File<'a>>,
    pub symbols: Vec<Symbol<'a>>,
    /// Files where code outside every symbol changed, which runs whenever they are loaded.
    pub loaded: Vec<File<'a>>,
    pub removed: Vec<Removed>,
    /// Changed, and in no indexed language: manifests, data, docs.
    pub unindexed: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Removed {
    pub file: String,
    /// With its owners in front.
    pub name: String,
}

impl<'a> Changes<'a> {
    pub fn of(cx: &Context<'a>, diff: &Diff<'_>) -> Self {
        let mut all = Self::default();
        for one in
            diff.paths.par_iter().map(|path| Self::of_path(cx, diff, path)).collect::<Vec<_>>()
        {
            all.files.extend(one.files);
            all.symbols.extend(one.symbols);
            all.loaded.extend(one.loaded);
            all.removed.extend(one.removed);
            all.unindexed.extend(one.unindexed);
        }
        all
    }

    fn of_path(cx: &Context<'a>, diff: &Diff<'_>, path: &str) -> Self {
        let Some(file) = cx.graph.file_at(path) else { return Self::of_unindexed(cx, diff, path) };
        let (Some(old), Some(new)) = (diff.old_text(path), file.read(&cx.workspace.root)) else {
            return Self::of_whole(vec![file]);
        };
        let (old_lines, new_lines): (Vec<&str>, Vec<&str>) =
            (old.lines().collect(), new.lines().collect());
        let deadline = Instant::now().checked_add(DIFF_TIME);
        let mut edits = similar::capture_diff_slices_deadline(
            Algorithm::Myers,
            &old_lines,
            &new_lines,
            deadline,
        );
        edits.retain(|edit| edit.tag() != DiffTag::Equal);
        let written = |lines: &[&str], range: Range<usize>| -> Vec<u32> {
            range.filter(|&at| is_code(lines[at])).map(|at| at as u32 + 1).collect()
        };
        let mut changes = Self { files: vec![file], ..Self::default() };
        let mut symbols = BTreeSet::new();
        for line in edits.iter().flat_map(|edit| written(&new_lines, edit.new_range())) {
            changes.note_new_line(file, line, &mut symbols);
        }

        // A deleted line leaves no trace in the new text, so it is placed among the old symbols.
        let Some(before) = old_symbols(path, &old) else { return Self::of_whole(vec![file]) };
        let now: Vec<(String, Symbol<'a>)> =
            file.symbols().map(|it| (owned_name(it), it)).collect();
        for line in edits.iter().flat_map(|edit| written(&old_lines, edit.old_range())) {
            let around = before.iter().filter(|symbol| symbol.lines.contains(line));
            match around.min_by_key(|symbol| symbol.lines.count()) {
                Some(old) => {
                    symbols.extend(now.iter().filter(|it| it.0 == old.name).map(|it| it.1))
                }
                None if old_lines[line as usize - 1].contains('(') => changes.loaded = vec![file],
                None => {}
            }
        }
        let kept: FxHashSet<&str> = now.iter().map(|(name, _)| name.as_str()).collect();
        changes.removed = removed(path, &before, &kept);
        changes.symbols = symbols.into_iter().collect();
        changes
    }

    fn note_new_line(&mut self, file: File<'a>, line: u32, symbols: &mut BTreeSet<Symbol<'a>>) {
        if let Some(innermost) = file.symbol_at(line) {
            // Several may share the line, as the members of a one-line class do.
            return symbols
                .extend(file.symbols().filter(|symbol| symbol.lines() == innermost.lines()));
        }
        for site in Site::within(file, Lines { start: line, end: line }) {
            if site.kind() == EdgeKind::Import {
                // The name may now mean something else, wherever it is used.
                let is_bound =
                    |used: &Site<'a>| used.kind() != EdgeKind::Import && used.to() == site.to();
                for used in file.sites().filter(is_bound) {
                    match used.from() {
                        Some(user) => drop(symbols.insert(user)),
                        None => self.loaded = vec![file],
                    }
                }
            } else {
                self.loaded = vec![file];
            }
        }
    }

    /// A deleted file, a submodule, or a file of another kind.
    fn of_unindexed(cx: &Context<'a>, diff: &Diff<'_>, path: &str) -> Self {
        let inside: Vec<File<'a>> = cx.graph.files_under(path).collect();
        if !inside.is_empty() {
            return Self::of_whole(inside);
        }
        let old = (!cx.workspace.root.join(path).exists()).then(|| diff.old_text(path)).flatten();
        match old.and_then(|old| old_symbols(path, &old)).filter(|symbols| !symbols.is_empty()) {
            Some(symbols) => {
                Self { removed: removed(path, &symbols, &FxHashSet::default()), ..Self::default() }
            }
            None => Self { unindexed: vec![path.into()], ..Self::default() },
        }
    }

    fn of_whole(files: Vec<File<'a>>) -> Self {
        Self {
            symbols: files.iter().flat_map(|file| file.symbols()).collect(),
            files,
            ..Self::default()
        }
    }

    /// The uses that now lead nowhere and bear the name of something that was removed.
    pub fn orphans(&self, graph: Graph<'a>) -> Vec<Site<'a>> {
        let mut sites = BTreeSet::new();
        for removed in self.removed.chunk_by(|a, b| a.file == b.file) {
            let (path, file) = (&removed[0].file, graph.file_at(&removed[0].file));
            // An import of a missing name looks like one of a library. A member of a library's type
            // is known to be one.
            let is_orphan = |site: &Site<'a>| {
                site.to().is_none()
                    && removed.iter().any(|gone| match gone.name.rsplit_once('.') {
                        Some((_, member)) => {
                            member == site.name() && site.resolution() == Resolution::Unknown
                        }
                        None => gone.name == site.name(),
                    })
            };
            let mentions = |specifier: &str| {
                specifier.split(['/', '.', ':', '\\']).any(|part| is_named_by(path, part))
            };
            let is_importer = |user: &File<'a>| {
                user.imports().any(|it| it.to.is_none() && mentions(it.specifier))
            };
            let users: Vec<File<'a>> = match file {
                Some(file) => importers_through_barrels(file),
                None => {
                    graph.files().filter(is_importer).flat_map(importers_through_barrels).collect()
                }
            };
            let uses = users.into_iter().flat_map(File::sites);
            sites.extend(uses.filter(is_orphan));
        }
        sites.into_iter().collect()
    }
}

/// The file itself, its importers, and the importers of files that pass its names on.
fn importers_through_barrels(file: File<'_>) -> Vec<File<'_>> {
    let passes_on = |it: &Import<'_>| it.flags.contains(ImportFlags::REEXPORT);
    let barrels = edges::closure(file, |file| file.importers().filter(passes_on).map(|it| it.from));
    let importers =
        barrels.into_iter().chain([file]).flat_map(File::importers).map(|import| import.from);
    importers.chain([file]).collect()
}

/// An import names a file by its stem, or by its folder when it is the folder's main file.
fn is_named_by(path: &str, part: &str) -> bool {
    let is_main = matches!(stem(path), "index" | "__init__" | "mod");
    stem(path) == part || is_main && path.rsplit('/').nth(1) == Some(part)
}

/// A blank line or a line comment changes nothing.
fn is_code(line: &str) -> bool {
    let line = line.trim();
    !(line.is_empty() || line.starts_with("//") || line.starts_with("/**") && line.ends_with("*/"))
}

/// As [`old_symbols`] names them.
pub fn owned_name(symbol: Symbol<'_>) -> String {
    symbol
        .with_owners()
        .map(|it| it.name().to_owned())
        .reduce(|inner, owner| format!("{owner}.{inner}"))
        .unwrap_or_default()
}

/// Each under its name with its owners in front.
pub fn old_symbols(path: &str, text: &str) -> Option<Vec<SymbolFacts>> {
    let mut named: Vec<SymbolFacts> = Vec::new();
    for mut symbol in lang::symbols(path, text)? {
        if let Some(owner) = symbol.owner.and_then(|owner| named.get(owner as usize)) {
            symbol.name = format!("{}.{}", owner.name, symbol.name);
        }
        named.push(symbol);
    }
    Some(named)
}

/// What went with its owner, and what nothing else could name, is not worth a mention.
fn removed(path: &str, before: &[SymbolFacts], kept: &FxHashSet<&str>) -> Vec<Removed> {
    let is_kept = |symbol: &SymbolFacts| kept.contains(symbol.name.as_str());
    let gone = before.iter().filter(|symbol| {
        let owner = symbol.owner.and_then(|owner| before.get(owner as usize));
        !is_kept(symbol) && owner.is_none_or(is_kept) && !symbol.flags.contains(SymbolFlags::LOCAL)
    });
    let names: BTreeSet<&String> = gone.map(|symbol| &symbol.name).collect();
    names.into_iter().map(|name| Removed { file: path.into(), name: name.clone() }).collect()
}
