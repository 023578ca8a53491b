//! The symbols that a branch and the working tree changed.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag};

use crate::base::model::{EdgeKind, Lines};
use crate::base::paths::stem;
use crate::commands::versions::{declarations, declarations_at};
use crate::graph::diff::{self, Change};
use crate::graph::{Context, barrels};
use crate::lang;
use crate::snapshot::{File, Graph, Site, Symbol};
use crate::workspace::git::diff::Diff;

/// Past this, a diff is coarser and so names more symbols, never fewer.
const DIFF_TIME: Duration = Duration::from_secs(2);
/// Parts of a path that say that a tool wrote the file, where its header may not.
const GENERATED_MARKS: &[&str] = &[
    "/generated/",
    "/__generated__/",
    ".gen.",
    ".generated.",
    ".pb.",
    "_pb.",
    "_pb2",
    ".Designer.",
];

#[derive(Default)]
pub struct Changes<'a> {
    pub files: Vec<File<'a>>,
    /// Those of the files that a tool wrote.
    pub generated: Vec<File<'a>>,
    pub symbols: Vec<Symbol<'a>>,
    /// The lines that were added or rewritten.
    pub written: FxHashSet<(File<'a>, u32)>,
    /// Files where code outside every symbol changed, which runs whenever they are loaded.
    pub loaded: Vec<File<'a>>,
    /// New signatures, renames and removals, each with the path of its file.
    pub breaking: Vec<(String, Change)>,
    /// Changed, and outside the graph: manifests, data, docs, and code of the light tier.
    pub unindexed: Vec<String>,
}

impl<'a> Changes<'a> {
    pub fn of(cx: &Context<'a>, diff: &Diff<'_>) -> Self {
        let by_path: Vec<_> = diff.paths.par_iter().map(|it| Self::of_path(cx, diff, it)).collect();
        let mut all = Self::default();
        for one in by_path {
            all.files.extend(one.files);
            all.generated.extend(one.generated);
            all.symbols.extend(one.symbols);
            all.written.extend(one.written);
            all.loaded.extend(one.loaded);
            all.breaking.extend(one.breaking);
            all.unindexed.extend(one.unindexed);
        }
        all
    }

    fn of_path(cx: &Context<'a>, diff: &Diff<'_>, path: &str) -> Self {
        let Some(file) = cx.graph.file_at(path) else { return Self::of_unindexed(cx, diff, path) };
        let new = file.read(&cx.workspace.root);
        let is_generated = new.as_deref().is_some_and(lang::is_generated)
            || GENERATED_MARKS.iter().any(|mark| format!("/{path}").contains(mark));
        let edited =
            diff.old_text(path).zip(new).and_then(|(old, new)| Self::of_edit(file, &old, &new));
        let mut changes = edited.unwrap_or_else(|| Self::of_whole(vec![file]));
        changes.generated.extend(is_generated.then_some(file));
        // No edge leads to a file of the light tier, so nothing says which tests depend on it.
        changes.unindexed.extend(file.language().is_outlined.then(|| path.to_owned()));
        changes
    }

    /// Gives `None` when the old text cannot be parsed.
    fn of_edit(file: File<'a>, old: &str, new: &str) -> Option<Self> {
        let old_lines: Vec<&str> = old.lines().collect();
        let new_lines: Vec<&str> = new.lines().collect();
        let deadline = Instant::now().checked_add(DIFF_TIME);
        let mut edits = similar::capture_diff_slices_deadline(
            Algorithm::Myers,
            &old_lines,
            &new_lines,
            deadline,
        );
        edits.retain(|edit| edit.tag() != DiffTag::Equal);
        let code_lines = |lines: &[&str], range: Range<usize>| -> Vec<u32> {
            range.filter(|&at| is_code(lines[at])).map(|at| at as u32 + 1).collect()
        };
        let mut changes = Self { files: vec![file], ..Self::default() };
        let mut symbols = BTreeSet::new();
        for line in edits.iter().flat_map(|edit| code_lines(&new_lines, edit.new_range())) {
            changes.written.insert((file, line));
            changes.note_new_line(file, line, &mut symbols);
        }

        // A deleted line leaves no trace in the new text, so it is placed among the old symbols.
        let before = declarations(file, old)?;
        let mut shortened = FxHashSet::default();
        for line in edits.iter().flat_map(|edit| code_lines(&old_lines, edit.old_range())) {
            let around = before.iter().filter(|symbol| symbol.lines.contains(line));
            match around.min_by_key(|symbol| symbol.lines.count()) {
                Some(old) => {
                    shortened.insert(old.qualified_name.as_str());
                }
                None if old_lines[line as usize - 1].contains('(') => changes.loaded = vec![file],
                None => {}
            }
        }
        symbols
            .extend(file.symbols().filter(|it| shortened.contains(it.qualified_name().as_str())));
        changes.symbols = symbols.into_iter().collect();
        if let Some(after) = declarations(file, new) {
            let breaking = diff::changes(&before, &after).into_iter();
            changes.breaking = breaking.map(|change| (file.path().into(), change)).collect();
        }
        Some(changes)
    }

    fn note_new_line(&mut self, file: File<'a>, line: u32, symbols: &mut BTreeSet<Symbol<'a>>) {
        if let Some(innermost) = file.symbol_at(line) {
            // Several may share the line, as the members of a one-line class do.
            symbols.extend(file.symbols().filter(|symbol| symbol.lines() == innermost.lines()));
            return;
        }
        for site in Site::within(file, Lines { start: line, end: line }) {
            if site.kind() != EdgeKind::Import {
                self.loaded = vec![file];
                continue;
            }
            // The name may now mean something else, wherever it is used.
            let is_bound = |used: &Site<'a>| {
                used.kind() != EdgeKind::Import
                    && used.to() == site.to()
                    && (site.to().is_some() || used.name() == site.name())
            };
            for used in file.sites().filter(is_bound) {
                match used.from() {
                    Some(user) => {
                        symbols.insert(user);
                    }
                    None => self.loaded = vec![file],
                }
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
        let before = old.and_then(|old| declarations_at(cx.workspace, path, &old));
        match before.filter(|symbols| !symbols.is_empty()) {
            Some(before) => {
                let removed = diff::changes(&before, &[]).into_iter();
                Self { breaking: removed.map(|it| (path.into(), it)).collect(), ..Self::default() }
            }
            None => Self { unindexed: vec![path.into()], ..Self::default() },
        }
    }

    fn of_whole(files: Vec<File<'a>>) -> Self {
        let sites = files.iter().flat_map(|file| file.sites());
        Self {
            symbols: files.iter().flat_map(|file| file.symbols()).collect(),
            written: sites.map(|site| (site.file(), site.line())).collect(),
            files,
            ..Self::default()
        }
    }

    pub fn removed(&self) -> impl Iterator<Item = &(String, Change)> {
        self.breaking.iter().filter(|(_, change)| change.fate.is_gone())
    }

    /// The uses that now lead nowhere and bear the name of something that was removed from a file
    /// which they can see.
    pub fn orphans(&self, graph: Graph<'a>) -> Vec<Site<'a>> {
        let mut sites = BTreeSet::new();
        let removed: Vec<_> = self.removed().collect();
        for from_one_file in removed.chunk_by(|a, b| a.0 == b.0) {
            let users = viewers(graph, &from_one_file[0].0);
            let is_orphan = |site: &Site<'a>| {
                site.stored_doubt().is_some()
                    && from_one_file.iter().any(|(_, change)| change.old.name == site.name())
            };
            sites.extend(users.into_iter().flat_map(File::sites).filter(is_orphan));
        }
        sites.into_iter().collect()
    }
}

/// The file at a path, and the files that import it or did until it was deleted.
fn viewers<'a>(graph: Graph<'a>, path: &str) -> BTreeSet<File<'a>> {
    let mentions = |it: &str| it.split(['/', '.', ':', '\\']).any(|part| is_named_by(path, part));
    let imported_it =
        |user: &File<'a>| user.imports().any(|it| it.to.is_none() && mentions(it.specifier));
    let nearest: Vec<File<'a>> = match graph.file_at(path) {
        Some(file) => vec![file],
        None => graph.files().filter(imported_it).collect(),
    };
    let imports = nearest.iter().flat_map(|&file| barrels::imports_reaching(file));
    imports.map(|import| import.from).chain(nearest.iter().copied()).collect()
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
