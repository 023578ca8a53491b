//! From what a person or an agent typed to the file or the symbol that it means.

use std::path::Path;

use super::Context;
use super::miss::{Candidate, Cause, Miss};
use crate::base::model::{FileKind, Lines, SymbolFlags};
use crate::base::paths::stem;
use crate::base::text::around_word;
use crate::snapshot::{File, Graph, Site, Symbol};
use crate::workspace::Globs;

const MOST_SUGGESTIONS: usize = 6;

/// The declarations of one name in one file: a function's overloads, or a class and the namespace
/// merged with it.
pub struct Selection<'a> {
    pub first: Symbol<'a>,
    pub all: Vec<Symbol<'a>>,
    /// Less likely meanings: members, locals and what tests define.
    pub passed_over: Vec<Symbol<'a>>,
    pub loose_line: Option<LooseLine<'a>>,
}

/// How the line of a `path:line` fails to name just the symbol that was picked.
pub enum LooseLine<'a> {
    /// It lies in the symbol's body, where it uses these.
    Inside {
        line: u32,
        used: Vec<Symbol<'a>>,
    },
    Shared {
        line: u32,
        others: Vec<Symbol<'a>>,
    },
}

/// Reads `name`, `Class.method`, `path:name` or `path:line`.
pub fn symbol<'a>(cx: &Context<'a>, argument: &str) -> Result<Selection<'a>, Miss> {
    let argument = argument.trim();
    let Some((path, within)) = split_path(argument) else {
        return choose(argument, named(cx.graph, argument))
            .unwrap_or_else(|| Err(no_symbol(cx.graph, argument)));
    };
    if let Some(line) = line_number(within) {
        let file = file(cx, path)?;
        let nothing = || {
            Miss::new(
                &format!("{}:{line}", file.path()),
                Cause::NoSymbolOnLine,
                nearest_to(file, line),
            )
        };
        let spanning = line_range(argument)
            .and_then(|(_, lines)| file.symbols().find(|it| it.lines() == lines));
        let first = spanning.or_else(|| declared_at(file, line)).ok_or_else(nothing)?;
        let loose_line = spanning.is_none().then(|| loose_line(cx, first, line)).flatten();
        return Ok(Selection { first, all: vec![first], passed_over: Vec::new(), loose_line });
    }
    let files = files_matching(cx, path);
    if files.is_empty() {
        return Err(no_file(cx, path));
    }
    let mut matches = named(cx.graph, within);
    matches.retain(|symbol| files.contains(&symbol.file()));
    if matches.is_empty() {
        let exports = files.iter().flat_map(|file| file.exports());
        matches.extend(
            exports.filter(|export| export.name == within).filter_map(|export| export.symbol),
        );
    }
    choose(argument, matches).unwrap_or_else(|| Err(no_symbol(cx.graph, argument)))
}

/// Reads a path from the caller's folder or from the root, or the end of one.
pub fn file<'a>(cx: &Context<'a>, argument: &str) -> Result<File<'a>, Miss> {
    match files_matching(cx, argument).as_slice() {
        [] => Err(no_file(cx, argument)),
        &[file] => Ok(file),
        files => Err(Miss::new(
            argument,
            Cause::SeveralFiles,
            files.iter().copied().map(Candidate::file).collect(),
        )),
    }
}

/// The files in a folder, those that match a glob, or one file. With no argument, all. Sorted.
pub fn files<'a>(cx: &Context<'a>, argument: Option<&str>) -> anyhow::Result<Vec<File<'a>>> {
    let Some(argument) = argument else { return Ok(cx.graph.files().collect()) };
    let in_folder = |folder: String| cx.graph.files_under(&folder).collect::<Vec<_>>();
    let named = readings(cx, argument)
        .map(in_folder)
        .chain([files_matching(cx, argument)])
        .find(|it| !it.is_empty());
    match named {
        Some(files) => Ok(files),
        None if argument.contains(['*', '?', '{']) => {
            let glob = format!("**/{}", argument.trim_start_matches("./"));
            let glob = Globs::checked(&glob)?;
            Ok(cx.graph.files().filter(|file| glob.matches_file(file.path())).collect())
        }
        None => Err(no_file(cx, argument).into()),
    }
}

/// Reads `path:12-40`.
pub fn line_range(argument: &str) -> Option<(&str, Lines)> {
    let (path, range) = split_path(argument)?;
    let (start, end) = range.split_once('-')?;
    Some((path, Lines { start: start.parse().ok()?, end: end.parse().ok()? }))
}

/// Whether an argument that may be either is a FILE and not a SYMBOL.
pub fn is_file(cx: &Context<'_>, argument: &str) -> bool {
    split_path(argument).is_none()
        && named(cx.graph, argument).is_empty()
        && (argument.contains(['/', '\\'])
            || !files_matching(cx, argument).is_empty()
            || argument.rsplit_once('.').is_some_and(|(_, end)| is_known_extension(cx.graph, end)))
}

fn is_known_extension(graph: Graph<'_>, extension: &str) -> bool {
    graph.unindexed().any(|(known, _)| known == extension)
        || graph.files().any(|file| file.path().rsplit('.').next() == Some(extension))
}

/// What a typed path may mean, from the root.
pub fn readings(cx: &Context<'_>, path: &str) -> impl Iterator<Item = String> {
    let workspace = cx.workspace;
    let here = workspace
        .working_directory
        .starts_with(&workspace.root)
        .then(|| workspace.working_directory.join(path));
    let elsewhere = workspace.working_directory.join(path);
    here.into_iter()
        .chain([Path::new(path).to_owned(), elsewhere])
        .filter_map(|path| workspace.relative(&path))
}

fn files_matching<'a>(cx: &Context<'a>, argument: &str) -> Vec<File<'a>> {
    if let Some(file) = readings(cx, argument).find_map(|path| cx.graph.file_at(&path)) {
        return vec![file];
    }
    // A file that exists but is not indexed must not be taken for its namesake in another folder.
    if readings(cx, argument).any(|path| is_visible(cx, &path)) {
        return Vec::new();
    }
    let ending = format!("/{}", argument.replace('\\', "/").trim_start_matches("./"));
    cx.graph.files().filter(|file| file.path().ends_with(&ending)).collect()
}

pub fn is_visible(cx: &Context<'_>, path: &str) -> bool {
    cx.workspace.root.join(path).exists() && !cx.workspace.deny_rules().denies(path)
}

/// With the likeliest symbol of each name that resembles the argument.
pub fn no_symbol(graph: Graph<'_>, argument: &str) -> Miss {
    let near = near_names(graph.symbol_names(), last_name(argument)).into_iter();
    let likeliest = |name| {
        graph.symbols_named(name).min_by_key(|&symbol| (obscurity(symbol), unpopularity(symbol)))
    };
    Miss::new(
        argument,
        Cause::NoSymbol,
        near.filter_map(likeliest).map(Candidate::symbol).collect(),
    )
}

/// A denied file gets the same words as a missing one.
fn no_file(cx: &Context<'_>, argument: &str) -> Miss {
    let Some(path) = readings(cx, argument).find(|path| is_visible(cx, path)) else {
        let name = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        let names: Vec<String> = cx.graph.files().map(|file| name(file.path())).collect();
        let near = near_names(names.iter().map(String::as_str), &name(argument));
        let files = near
            .iter()
            .flat_map(|near| cx.graph.files().zip(&names).filter(move |(_, name)| name == near));
        let candidates =
            files.map(|(file, _)| Candidate::file(file)).take(MOST_SUGGESTIONS).collect();
        return Miss::new(argument, Cause::NoFile, candidates);
    };
    let covers =
        |skipped: &str| skipped == path || skipped.ends_with('/') && path.starts_with(skipped);
    let cause = match cx.graph.skipped().find(|(skipped, _)| covers(skipped)) {
        Some((_, reason)) => Cause::Skipped { reason: reason.into() },
        None if cx.graph.has_files_under(&path) => Cause::Folder,
        None => Cause::NotIndexed,
    };
    Miss::new(argument, cause, Vec::new())
}

/// Splits at the first single colon, since `::` belongs to a name and `C:\` to a path.
fn split_path(argument: &str) -> Option<(&str, &str)> {
    let splits = argument.match_indices(':').map(|(at, _)| (&argument[..at], &argument[at + 1..]));
    splits.into_iter().find(|(path, rest)| {
        !path.is_empty()
            && !path.ends_with(':')
            && !rest.is_empty()
            && !rest.starts_with([':', '/', '\\'])
    })
}

/// The first number of `12`, `12-40` or `12:5`, which is how answers and compilers cite.
fn line_number(text: &str) -> Option<u32> {
    text.split(['-', ':']).next()?.parse().ok()
}

/// On the first line of a one-line class, the class is meant and not its member.
fn declared_at(file: File<'_>, line: u32) -> Option<Symbol<'_>> {
    file.symbols().find(|symbol| symbol.line() == line).or_else(|| file.symbol_at(line))
}

fn loose_line<'a>(cx: &Context<'a>, picked: Symbol<'a>, line: u32) -> Option<LooseLine<'a>> {
    let file = picked.file();
    if picked.line() == line {
        let others = file.symbols().filter(|&it| it.line() == line && it != picked);
        let others: Vec<_> = others.collect();
        return (!others.is_empty()).then_some(LooseLine::Shared { line, others });
    }
    let sites = Site::within(file, Lines { start: line, end: line });
    // A decorator above the name, or a further signature of an overloaded function, is the symbol's
    // own.
    let repeats_name = || {
        let text = file.read(&cx.workspace.root).unwrap_or_default();
        let written = text.lines().nth(line as usize - 1).unwrap_or_default();
        around_word(written, picked.name())
            .is_some_and(|(before, after)| !before.ends_with('.') && after.starts_with(['(', '<']))
    };
    let mut used: Vec<_> = sites.filter_map(Site::to).collect();
    if line < picked.line() || !used.contains(&picked) && repeats_name() {
        return None;
    }
    used.sort_unstable();
    used.dedup();
    Some(LooseLine::Inside { line, used })
}

fn nearest_to(file: File<'_>, line: u32) -> Vec<Candidate> {
    let top_level = || file.symbols().filter(|symbol| symbol.owner().is_none());
    let around = [
        top_level().rfind(|symbol| symbol.line() < line),
        top_level().find(|symbol| symbol.line() > line),
    ];
    around.into_iter().flatten().map(Candidate::symbol).collect()
}

/// Other languages' spellings of `Class.method`, and a pasted `()`.
pub fn dotted(name: &str) -> String {
    let name = name
        .trim_end_matches("()")
        .replace("::", ".")
        .replace("->", ".")
        .replace(".prototype.", ".");
    match name.split_once('#') {
        Some((owner, member)) if !owner.is_empty() && !owner.ends_with('.') => {
            format!("{owner}.{member}")
        }
        _ => name,
    }
}

fn last_name(argument: &str) -> &str {
    argument.trim_end_matches("()").rsplit(['.', ':']).next().unwrap_or(argument)
}

/// The symbols whose qualified name is this, or ends in it. Failing that, `Owner.name` may be
/// inherited or in a module.
pub fn named<'a>(graph: Graph<'a>, name: &str) -> Vec<Symbol<'a>> {
    let literal: Vec<Symbol<'a>> = graph.symbols_named(name).collect();
    let name = dotted(name);
    if !literal.is_empty() {
        return literal;
    }
    let ending = format!(".{name}");
    // A name may hold dots itself, as `[Symbol.iterator]` does.
    let tails =
        [name.as_str()].into_iter().chain(name.match_indices('.').map(|(at, _)| &name[at + 1..]));
    let namesakes: Vec<Symbol<'a>> = tails.flat_map(|tail| graph.symbols_named(tail)).collect();
    let those = |test: &dyn Fn(Symbol<'a>) -> bool| -> Option<Vec<Symbol<'a>>> {
        Some(namesakes.iter().copied().filter(|&symbol| test(symbol)).collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
    };
    let owner = name.rsplit('.').nth(1).unwrap_or_default();
    let inherited = || {
        let mut bases = graph.symbols_named(owner).flat_map(super::edges::supertypes);
        bases.find_map(|base| those(&|symbol| symbol.owner() == Some(base)))
    };
    let in_module = |symbol: Symbol<'_>| {
        symbol.owner().is_none()
            && symbol.file().path().rsplit('/').take(2).any(|part| stem(part) == owner)
    };
    those(&|symbol| format!(".{}", symbol.qualified_name()).ends_with(&ending))
        .or_else(inherited)
        .or_else(|| those(&in_module))
        .unwrap_or_default()
}

/// `None` when there is nothing to choose from.
fn choose<'a>(argument: &str, mut matches: Vec<Symbol<'a>>) -> Option<Result<Selection<'a>, Miss>> {
    let written = dotted(split_path(argument).map_or(argument, |(_, name)| name));
    let is_prototype = |symbol: Symbol<'a>| {
        matches.iter().any(|&other| super::edges::is_prototype_of(symbol, other))
    };
    let prototypes: Vec<Symbol<'a>> =
        matches.iter().copied().filter(|&symbol| is_prototype(symbol)).collect();
    let rank =
        |it: Symbol<'a>| (obscurity(it), it.qualified_name() != written, prototypes.contains(&it));
    matches.sort_by_cached_key(|&symbol| (rank(symbol), unpopularity(symbol), symbol));
    let likeliest = *matches.first()?;
    let (mut all, passed_over): (Vec<_>, Vec<_>) =
        matches.iter().partition(|&&it| is_same_declaration(it, likeliest));
    if passed_over.first().is_some_and(|&second| rank(second) == rank(likeliest)) {
        let mut candidates: Vec<Candidate> = matches.into_iter().map(Candidate::symbol).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        candidates.retain(|candidate| seen.insert(candidate.argument.clone()));
        return Some(Err(Miss::new(argument, Cause::SeveralSymbols, candidates)));
    }
    all.sort_unstable();
    Some(Ok(Selection { first: likeliest, all, passed_over, loose_line: None }))
}

pub fn is_same_declaration(a: Symbol<'_>, b: Symbol<'_>) -> bool {
    a.file() == b.file() && a.qualified_name() == b.qualified_name()
}

/// Lower for what a reader more likely means.
pub fn obscurity(symbol: Symbol<'_>) -> (bool, bool) {
    let flags = symbol.flags();
    (
        flags.contains(SymbolFlags::LOCAL),
        symbol.file().kind() != FileKind::Source || flags.contains(SymbolFlags::TEST),
    )
}

fn unpopularity(symbol: Symbol<'_>) -> std::cmp::Reverse<usize> {
    std::cmp::Reverse(symbol.incoming_count())
}

/// Misspellings first, then names that contain the wanted one.
fn near_names<'a>(names: impl Iterator<Item = &'a str>, wanted: &str) -> Vec<&'a str> {
    let wanted = wanted.to_lowercase();
    let tolerance = (wanted.len() / 4).clamp(1, 3);
    let distance = |name: &str| {
        let name = name.to_lowercase();
        let edits = (name.len().abs_diff(wanted.len()) <= tolerance)
            .then(|| strsim::osa_distance(&name, &wanted));
        let surplus = || {
            (wanted.len() > 2 && name.contains(&wanted))
                .then(|| tolerance + name.len() - wanted.len())
        };
        edits.filter(|&edits| edits <= tolerance).or_else(surplus)
    };
    let mut near: Vec<(usize, &str)> =
        names.filter_map(|name| Some((distance(name)?, name))).collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().take(MOST_SUGGESTIONS).map(|(_, name)| name).collect()
}

/// The namesake that a reader most likely means sorts first: source before tests, what is visible
/// before a local, and then the most used.
pub fn sort_by_prominence(symbols: &mut [Symbol<'_>]) {
    symbols.sort_by_cached_key(|&symbol| (obscurity(symbol), unpopularity(symbol), symbol));
}
