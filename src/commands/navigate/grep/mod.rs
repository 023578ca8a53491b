//! A live text search whose hits come grouped by the symbol around them. `codegraph grep` and a
//! denied search share it.

pub mod arguments;
mod layout;
mod listing;
#[cfg(test)]
mod tests;

use std::fs;

use anyhow::{Context as _, Result};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, sinks};
use ignore::types::{Types, TypesBuilder};
use rayon::prelude::*;
use serde::Serialize;

use crate::base::model::{FileKind, Lines, content_hash};
use crate::base::text;
use crate::graph::Context;
use crate::render::outline;
use crate::snapshot::{File, FileId, Graph, Symbol};
use crate::steer::call::Dialect;
use crate::steer::dialect::to_regex;
use crate::workspace::{Globs, WalkEntry, Workspace, walk};

/// Later hits in a file are counted only.
const KEPT_PER_FILE: usize = 200;
const LONGEST_QUOTE: usize = 160;

/// Paths start at the root, which is `""`.
#[derive(Default)]
pub struct Query {
    /// A regular expression in ripgrep's syntax, unless it is `literal`.
    pub pattern: String,
    pub literal: bool,
    pub ignore_case: bool,
    pub whole_word: bool,
    pub paths: Vec<String>,
    /// In the syntax of `.gitignore`, where `!` excludes.
    pub globs: Vec<String>,
    /// File types by ripgrep's names.
    pub types: Vec<String>,
    /// Where a glob with a slash starts.
    pub folder: String,
}

#[derive(Clone, Serialize)]
pub struct Hits {
    /// Those that define what was found come first, then source, tests, and files that are not
    /// indexed.
    pub files: Vec<FileHits>,
    /// The indexed files that were scanned, sorted.
    #[serde(skip)]
    pub sources: Vec<FileId>,
    /// What was left out for another reason than the user's ignore rules: too large, minified,
    /// build output.
    pub not_scanned: Vec<String>,
    /// The query's paths that are missing, ignored or denied.
    pub unreached: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct FileHits {
    pub path: String,
    /// Of matching lines.
    pub count: usize,
    /// Of those lines, with their line ends.
    #[serde(skip)]
    pub bytes: usize,
    /// `None` for a file that is not indexed source. Nothing of such a file is quoted.
    pub kind: Option<FileKind>,
    pub groups: Vec<Group>,
}

/// Hits that follow each other in one symbol, or outside any.
#[derive(Clone, Serialize)]
pub struct Group {
    pub symbol: Option<Enclosing>,
    pub hits: Vec<Hit>,
}

#[derive(Clone, Serialize, PartialEq)]
pub struct Enclosing {
    /// With its owners.
    pub name: String,
    pub signature: String,
    pub lines: Lines,
    /// The signature under the full name, cut to fit a line.
    #[serde(skip)]
    heading: String,
}

#[derive(Clone, Serialize)]
pub struct Hit {
    pub line: u32,
    pub text: String,
    /// Whether a symbol whose name matches is declared on this line.
    pub defines: bool,
}

enum Met {
    Folder,
    File(String),
    FilteredOut,
    Skipped(String),
}

/// For paths as a person types them: from the current folder, else from the root. With none, the
/// whole root.
pub fn as_typed(cx: &Context<'_>, mut query: Query) -> Result<Hits> {
    let workspace = cx.workspace;
    for path in &mut query.paths {
        let from_here = Some(workspace.working_directory.join(&path)).filter(|path| path.exists());
        let located = from_here
            .and_then(|path| workspace.relative(&path))
            .or_else(|| workspace.relative(path.as_ref()));
        *path =
            located.with_context(|| format!("{path} is outside {}", workspace.root.display()))?;
    }
    if query.paths.is_empty() {
        query.paths.push(String::new());
    }
    let hits = search(workspace, cx.graph, &query);
    // Agents write alternatives as plain grep does, where a bracket is itself.
    let is_basic = !query.literal && query.pattern.contains("\\|");
    if is_basic
        && !hits.as_ref().is_ok_and(|hits| !hits.files.is_empty())
        && let Some(pattern) = to_regex(&query.pattern, Dialect::Basic)
    {
        return search(workspace, cx.graph, &Query { pattern, ..query });
    }
    hits
}

pub fn search(workspace: &Workspace, graph: Graph<'_>, query: &Query) -> Result<Hits> {
    let scanner = Scanner { workspace, graph, matcher: Matcher::new(query)? };
    let (filter, deny) = (Filter::new(query)?, workspace.deny_rules());
    let (mut paths, mut not_scanned, mut unreached) = (Vec::new(), Vec::new(), Vec::new());
    for under in &query.paths {
        let met = walk(workspace, &deny, under, |found| {
            Some(filter.meet(found, under, workspace.config.max_file_bytes))
        });
        if !met.iter().any(|met| matches!(met, Met::File(_) | Met::FilteredOut)) {
            unreached.push(under.clone());
        }
        for met in met {
            match met {
                Met::File(path) => paths.push(path),
                Met::Skipped(path) => not_scanned.push(path),
                Met::Folder | Met::FilteredOut => {}
            }
        }
    }
    for list in [&mut paths, &mut not_scanned] {
        list.sort_unstable();
        list.dedup();
    }
    let searcher = || SearcherBuilder::new().bom_sniffing(false).build();
    let scanned =
        paths.par_iter().map_init(searcher, |searcher, path| scanner.file(searcher, path));
    let mut files: Vec<FileHits> = scanned.flatten().collect();
    files.sort_by_key(|file| (file.kind.is_none(), file.kind, !file.hits().any(|hit| hit.defines)));
    let sources = paths.iter().filter_map(|path| graph.file_at(path)).map(File::id).collect();
    Ok(Hits { files, sources, not_scanned, unreached })
}

impl FileHits {
    pub fn hits(&self) -> impl Iterator<Item = &Hit> {
        self.groups.iter().flat_map(|group| &group.hits)
    }
}

impl Hits {
    pub fn count(&self) -> usize {
        self.files.iter().map(|file| file.count).sum()
    }

    /// Drops the hits on some lines, which the caller shows in its own way.
    pub fn leave_out(&mut self, path: &str, lines: Lines) {
        for file in self.files.iter_mut().filter(|file| file.path == path) {
            file.count -= file.hits().filter(|hit| lines.contains(hit.line)).count();
            file.groups
                .iter_mut()
                .for_each(|group| group.hits.retain(|hit| !lines.contains(hit.line)));
            file.groups.retain(|group| !group.hits.is_empty());
        }
        self.files.retain(|file| file.count > 0);
    }
}

struct Filter<'a> {
    globs: Globs,
    /// Whether some glob asks for files, so that those which no glob matches are left out.
    is_selective: bool,
    types: Types,
    folder: &'a str,
}

impl<'a> Filter<'a> {
    fn new(query: &'a Query) -> Result<Self> {
        let globs = Vec::from_iter(query.globs.iter().map(|glob| glob.trim_start_matches("./")));
        for glob in &globs {
            Globs::checked(glob)?;
        }
        let is_selective = globs.iter().any(|glob| !glob.starts_with('!'));
        let mut types = TypesBuilder::new();
        if !query.types.is_empty() {
            types.add_defaults();
        }
        for name in &query.types {
            types.select(name);
        }
        Ok(Self {
            globs: Globs::of_lines(globs.into_iter(), false),
            is_selective,
            types: types.build()?,
            folder: &query.folder,
        })
    }

    fn meet(&self, found: WalkEntry<'_>, under: &str, max_bytes: u64) -> Met {
        match found {
            WalkEntry::Folder(_) => Met::Folder,
            WalkEntry::File { path, .. } if !self.admits(path, under) => Met::FilteredOut,
            WalkEntry::File { path, entry }
                if entry.metadata().is_ok_and(|it| it.len() <= max_bytes) =>
            {
                Met::File(path.into())
            }
            WalkEntry::File { path, .. } | WalkEntry::Skipped { path, .. }
                if self.admits(path, under) =>
            {
                Met::Skipped(path.into())
            }
            WalkEntry::File { .. } | WalkEntry::Skipped { .. } => Met::Folder,
        }
    }

    /// The path of a folder ends in `/`. Filters bind only what lies below the path that was named.
    fn admits(&self, path: &str, under: &str) -> bool {
        let start = if !self.folder.is_empty() && path.starts_with(&format!("{}/", self.folder)) {
            self.folder.len() + 1
        } else {
            0
        };
        let mut folders =
            path.match_indices('/').map(|(end, _)| end).filter(|&end| end > under.len().max(start));
        let is_file_admitted = || {
            self.globs.verdict(&path[start..], false).unwrap_or(!self.is_selective)
                && !self.types.matched(path, false).is_ignore()
        };
        !folders.any(|end| self.globs.verdict(&path[start..end], true) == Some(false))
            && (path == under || path.ends_with('/') || is_file_admitted())
    }
}

struct Matcher {
    /// Finds lines in a file.
    lines: RegexMatcher,
    /// Finds the place in a line.
    places: regex::Regex,
}

impl Matcher {
    fn new(query: &Query) -> Result<Self> {
        let pattern =
            if query.literal { regex::escape(&query.pattern) } else { query.pattern.clone() };
        let advice =
            "the pattern is no regular expression; pass -F to search for it as it is written";
        let places = regex::RegexBuilder::new(&pattern)
            .case_insensitive(query.ignore_case)
            .build()
            .context(advice)?;
        let mut builder = RegexMatcherBuilder::new();
        builder.case_insensitive(query.ignore_case).word(query.whole_word).multi_line(true);
        let lines =
            builder.crlf(true).line_terminator(Some(b'\n')).build(&pattern).context(advice)?;
        Ok(Self { lines, places })
    }

    /// A long line is cut around its match.
    fn quote(&self, line: &str) -> String {
        let line = line.trim();
        let place = self.places.find(line).map_or(0..0, |found| found.range());
        let start = if place.end > LONGEST_QUOTE {
            line.floor_char_boundary(place.start.saturating_sub(40))
        } else {
            0
        };
        let end = line.floor_char_boundary(start + LONGEST_QUOTE);
        let mark = |is_cut| if is_cut { "…" } else { "" };
        format!("{}{}{}", mark(start > 0), &line[start..end], mark(end < line.len()))
    }
}

struct Scanner<'a> {
    workspace: &'a Workspace,
    graph: Graph<'a>,
    matcher: Matcher,
}

impl Scanner<'_> {
    fn file(&self, searcher: &mut Searcher, path: &str) -> Option<FileHits> {
        let bytes = fs::read(self.workspace.root.join(path)).ok()?;
        let mut count = 0;
        let mut line_bytes = 0;
        let mut kept = Vec::new();
        let sink = sinks::Lossy(|line, text| {
            count += 1;
            line_bytes += text.len();
            kept.extend((count <= KEPT_PER_FILE).then(|| (line as u32, self.matcher.quote(text))));
            Ok(true)
        });
        searcher.search_slice(&self.matcher.lines, text::decode(&bytes)?.as_bytes(), sink).ok()?;
        let indexed = (count > 0)
            .then(|| self.graph.file_at(path))?
            .filter(|file| file.hash() == content_hash(&bytes));
        let groups = indexed.map(|file| self.groups(file, kept)).unwrap_or_default();
        Some(FileHits {
            path: path.into(),
            count,
            bytes: line_bytes,
            kind: indexed.map(File::kind),
            groups,
        })
    }

    fn groups(&self, file: File<'_>, lines: Vec<(u32, String)>) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for (line, text) in lines {
            let innermost = file.symbol_at(line);
            let defines = innermost
                .is_some_and(|it| it.line() == line && self.matcher.places.is_match(it.name()));
            // A symbol of one line is all in the hit, so its owner says more.
            let symbol = innermost
                .and_then(|it| it.with_owners().find(|it| it.lines().count() > 1))
                .map(Enclosing::of);
            let hit = Hit { line, text, defines };
            match groups.last_mut() {
                Some(group) if group.symbol == symbol => group.hits.push(hit),
                _ => groups.push(Group { symbol, hits: vec![hit] }),
            }
        }
        groups
    }
}

impl Enclosing {
    fn of(symbol: Symbol<'_>) -> Self {
        let name = symbol.qualified_name();
        Self {
            heading: outline::heading(symbol, &name),
            name,
            signature: symbol.signature().into(),
            lines: symbol.lines(),
        }
    }
}
