//! What is worth telling: entry points, purposes and key abstractions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{EntryPoint, LARGE_MODULE, LONGEST_PURPOSE, MAIN_STEMS, MOST_ABSTRACTIONS, MOST_PARTS};
use crate::base::model::{EdgeKind, EntryRole, FileKind, SymbolKind};
use crate::base::order;
use crate::base::paths::stem;
use crate::graph::modules::Module;
use crate::render::page::some_of;
use crate::snapshot::{File, Graph, Site, Symbol};

/// What is in such a folder is no part of the design, so it is never a module or an entry point.
const CHORES: [&str; 20] = [
    "examples",
    "migrations",
    "migration",
    "migrate",
    "alembic",
    "seeds",
    "seeders",
    "locales",
    "locale",
    "i18n",
    "translations",
    "lang",
    "scripts",
    "script",
    "hack",
    "dev",
    "gen",
    "generated",
    "public",
    "wwwroot",
];
/// A text that opens so is about a file, a reader or a tool, and not about what the code is for.
const NO_PURPOSES: [&str; 16] = [
    "there are",
    "we ",
    "this folder",
    "this directory",
    "this file",
    "see ",
    "class ",
    "you ",
    "to ",
    "if ",
    "please",
    "note",
    "run ",
    "install",
    "for ",
    "all ",
];
const FEWEST_WORDS: usize = 2;
/// In percent of the files. A program in such a language is somebody's helper script.
const RARE_LANGUAGE: usize = 2;
const DECLARATIVE: [&str; 3] = ["template", "sql", "prisma"];

/// How much of the source each family of languages is, so that a front end with many imports does
/// not crowd out its server.
pub struct Shares<'a>(BTreeMap<&'a str, usize>);

impl<'a> Shares<'a> {
    pub fn new(graph: Graph<'a>) -> Self {
        let mut files = BTreeMap::new();
        for file in graph.files().filter(|file| file.kind() == FileKind::Source) {
            *files.entry(file.language().family).or_default() += 1;
        }
        Self(files)
    }

    /// In percent, and at least 1.
    fn of(&self, file: File<'_>) -> usize {
        let own = self.0.get(file.language().family).unwrap_or(&0);
        (own * 100 / self.0.values().sum::<usize>().max(1)).max(1)
    }
}

/// Without those that are no part of the design. Families take turns, each as often as its share
/// says.
pub fn worth_telling<'a>(mut modules: Vec<Module<'a>>, shares: &Shares<'_>) -> Vec<Module<'a>> {
    let is_aside = |file: &&File<'_>| {
        is_chore(file.path())
            || DECLARATIVE.contains(&file.language().family)
            || file.path().ends_with(".blade.php")
    };
    let is_design = |module: &Module<'_>| {
        module.files.iter().filter(is_aside).count() * 2 <= module.files.len()
    };
    if modules.iter().any(is_design) {
        modules.retain(is_design);
    }
    let mut turns: BTreeMap<&str, usize> = BTreeMap::new();
    let mut ranked: Vec<(usize, Module<'a>)> = Vec::new();
    for module in modules {
        let Some(&typical) = module.files.get(module.files.len() / 2) else { continue };
        let turn = turns.entry(typical.language().family).or_default();
        *turn += 1;
        ranked.push((*turn * 10_000 / shares.of(typical), module));
    }
    order::sort_by_key(&mut ranked, |it| it.0);
    ranked.into_iter().map(|it| it.1).collect()
}

pub fn is_chore(path: &str) -> bool {
    let is_code = |folder: &str| folder == "lang" && path.contains("src/");
    let is_named = |folder: &str| {
        CHORES.iter().any(|it| it.eq_ignore_ascii_case(folder)) || folder.ends_with("_migrations")
    };
    path.split('/').any(|folder| !is_code(folder) && is_named(folder))
}

/// Whether it is a whole statement about the thing.
pub fn is_purpose(text: &str) -> bool {
    let lower = text.to_lowercase();
    text.split_whitespace().count() >= FEWEST_WORDS
        && !NO_PURPOSES.iter().any(|opening| lower.starts_with(opening))
        && !["://", "<", "[", "\"", "license", "copyright", "get started", "download "]
            .iter()
            .any(|mark| lower.contains(mark))
        && !text.ends_with([':', ',', '?'])
}

/// What manifests name, each package's first entry before anyone's second; then programs; else
/// files named like one.
pub fn entry_points(graph: Graph<'_>, modules: &[Module<'_>]) -> Vec<EntryPoint> {
    let mut places: BTreeMap<(&str, EntryRole), usize> = BTreeMap::new();
    let mut ranked = Vec::new();
    for entry in graph
        .entries()
        .filter(|entry| entry.file.kind() == FileKind::Source && !is_chore(entry.file.path()))
    {
        let place = places.entry((entry.package.folder, entry.role)).or_default();
        let size = graph.files_under(entry.package.folder).count();
        ranked.push((
            (entry.role == EntryRole::Script, *place, Reverse(size)),
            entry.file,
            entry.role,
            entry.label,
        ));
        *place += 1;
    }
    order::sort_by_key(&mut ranked, |&entry| entry);
    let mut entries: Vec<_> =
        ranked.into_iter().map(|(_, file, role, label)| (file, role, label)).collect();

    // A program that is buried in a package is a tool of that package.
    let shares = Shares::new(graph);
    let is_near_top = |path: &str| path.matches('/').count() <= 3 || path.contains("/java/");
    let mut files: Vec<File<'_>> =
        modules.iter().flat_map(|module| &module.files).copied().collect();
    files.sort_by_cached_key(|&file| (file.path().matches('/').count(), file));
    entries.extend(
        files
            .iter()
            .filter(|file| {
                file.has_main()
                    && !is_chore(file.path())
                    && is_near_top(file.path())
                    && shares.of(**file) > RARE_LANGUAGE
            })
            .map(|&file| (file, EntryRole::Program, "")),
    );
    if entries.is_empty() {
        let is_top = |file: &&File<'_>| {
            MAIN_STEMS.contains(&stem(file.path())) && file.importers().next().is_none()
        };
        entries.extend(
            files.iter().filter(is_top).take(3).map(|&file| (file, EntryRole::Library, "")),
        );
    }
    let mut seen = FxHashSet::default();
    entries.retain(|&(file, ..)| seen.insert(file));
    entries
        .into_iter()
        .map(|(file, role, label)| EntryPoint {
            file: file.path().into(),
            role,
            label: label.into(),
        })
        .collect()
}

/// In the project's own words: the manifest, else the README, else the header of the folder's main
/// file.
pub fn purpose<'a>(graph: Graph<'a>, module: &Module<'a>) -> &'a str {
    let folder = module.folder;
    let manifest = graph
        .packages()
        .find(|package| package.folder == folder)
        .map(|package| package.description);
    // Packages of one repository often share one blurb, which tells them apart no better than none.
    let manifest =
        manifest.filter(|&text| graph.packages().filter(|it| it.description == text).count() == 1);
    let is_main = |file: &&File<'_>| {
        let (parent, name) = file.path().rsplit_once('/').unwrap_or(("", file.path()));
        (parent == folder || parent.strip_suffix("/src") == Some(folder))
            && (MAIN_STEMS.contains(&stem(name))
                || stem(name) == stem(folder)
                || module.files.len() == 1)
    };
    let about_the_folder =
        manifest.into_iter().chain(graph.folder_doc(folder)).filter(|_| !folder.is_empty());
    // A long header is about the file's workings, and not about what the folder is for.
    let headers = module
        .files
        .iter()
        .filter(is_main)
        .map(|file| file.doc())
        .filter(|doc| doc.len() <= LONGEST_PURPOSE);
    let mut texts = about_the_folder.chain(headers);
    texts.find(|text| is_purpose(text)).unwrap_or_default()
}

pub fn layout(module: &Module<'_>) -> Option<String> {
    if module.files.len() < LARGE_MODULE {
        return None;
    }
    if let Some((inner, parts)) = module.branches() {
        let parts = parts.iter().take(MOST_PARTS).map(|(name, files)| format!("{name} {files}"));
        return Some(format!(
            "{inner}{}{{{}}}",
            if inner.is_empty() { "" } else { "/" },
            some_of(parts, MOST_PARTS)
        ));
    }
    let mut files = module.files.clone();
    files.sort_by_cached_key(|file| Reverse(file.importers().count()));
    let names = files
        .iter()
        .take(MOST_PARTS)
        .map(|file| file.path()[module.folder.len()..].trim_start_matches('/'));
    Some(format!("most imported: {}", some_of(names, MOST_PARTS)))
}

/// Types with behaviour outrank plain data and helpers that are used as often, and types that
/// others build on rank first.
pub fn abstractions<'a>(
    pillars: &[Vec<(Symbol<'a>, usize)>],
    shares: &Shares<'_>,
) -> Vec<(Symbol<'a>, usize)> {
    let weight = |symbol: Symbol<'_>| match symbol.kind() {
        SymbolKind::Class | SymbolKind::Trait | SymbolKind::Struct => 6,
        SymbolKind::Interface => 4,
        SymbolKind::Enum | SymbolKind::Type => 2,
        _ => 1,
    };
    let mut all: Vec<(Symbol<'a>, usize)> = pillars.iter().flatten().copied().collect();
    order::sort_by_key(&mut all, |&(symbol, files)| {
        let is_heir =
            |site: &Site<'_>| matches!(site.kind(), EdgeKind::Extends | EdgeKind::Implements);
        let heirs = symbol.incoming().filter(is_heir).count().min(files);
        let mentions =
            symbol.incoming_count() + symbol.members().map(Symbol::incoming_count).sum::<usize>();
        (
            Reverse(
                shares.of(symbol.file()).pow(2)
                    * weight(symbol)
                    * ((files + 2 * heirs) * mentions).isqrt(),
            ),
            symbol,
        )
    });
    let mut seen = FxHashSet::default();
    all.into_iter()
        .filter(|(symbol, _)| seen.insert(symbol.name()))
        .take(MOST_ABSTRACTIONS)
        .collect()
}

/// A name that many files define says little without its file.
pub fn telling_name(graph: Graph<'_>, symbol: Symbol<'_>) -> String {
    let (name, file) = (symbol.name(), stem(symbol.file().path()));
    let is_common =
        graph.symbols_named(name).filter(|other| other.owner().is_none()).nth(2).is_some();
    match name {
        "default" => file.into(),
        _ if is_common && name != file && !MAIN_STEMS.contains(&file) => format!("{file}.{name}"),
        _ => name.into(),
    }
}
