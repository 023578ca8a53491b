//! Symbols that nothing uses. A wrong entry here invites deleting live code, so every doubt keeps a
//! symbol off.
//!
//! The graph proposes, and a scan of the text confirms: a name in a string, a template or a
//! manifest counts as a use.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{Insight, Section};
use crate::base::model::{
    EdgeKind, FileKind, ImportFlags, Lines, Resolution, SymbolFlags, SymbolKind,
};
use crate::base::paths::stem;
use crate::base::text;
use crate::graph::{Context, edges};
use crate::render::cite::Definition;
use crate::render::page::count;
use crate::snapshot::{File, Site, Symbol};
use crate::workspace::{WalkEntry, walk};

/// Called by a language, a runtime or a common framework, by this name alone.
const CONVENTIONAL: &str = "main Main init default toString toJSON valueOf then readObject \
                            writeObject readResolve writeReplace serialVersionUID finalize \
                            initialize method_missing respond_to_missing? handler middleware \
                            loader action";
/// Frameworks load the files of such folders by their paths.
const LOADED_BY_PATH: &[&str] = &[
    "app",
    "pages",
    "routes",
    "api",
    "functions",
    "layouts",
    "plugins",
    "middleware",
    "migrations",
    "commands",
    "bin",
    "scripts",
    "workers",
];

/// Why a symbol without a use is not called dead.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    EntryPoint,
    PublicApi,
    Route,
    Decorated,
    Overriding,
    Unresolved,
    Mentioned,
    Indirect,
}

impl Doubt {
    const ALL: [(Self, &str); 8] = [
        (Self::EntryPoint, "entry points"),
        (Self::PublicApi, "public API"),
        (Self::Route, "routes"),
        (Self::Decorated, "decorated"),
        (Self::Overriding, "overriding"),
        (Self::Unresolved, "with an unresolved use of their name"),
        (Self::Mentioned, "named in other text"),
        (Self::Indirect, "reachable without their name"),
    ];
}

pub struct Verdicts<'a> {
    /// Sorted.
    pub dead: Vec<Symbol<'a>>,
    spared: BTreeMap<Doubt, usize>,
}

/// `is_application` says that no other repository uses this one, so that being public spares
/// nothing.
pub fn among<'a>(
    cx: &Context<'a>,
    symbols: impl Iterator<Item = Symbol<'a>>,
    is_application: bool,
) -> Verdicts<'a> {
    let graph = cx.graph;
    let api =
        LazyCell::new(|| if is_application { FxHashSet::default() } else { graph.public_api() });
    let entries =
        LazyCell::new(|| graph.entries().map(|entry| entry.file).collect::<FxHashSet<_>>());
    let libraries = LazyCell::new(|| !api.is_empty());
    let (mut dead, mut spared) = (Vec::new(), BTreeMap::new());
    for symbol in symbols.filter(|&symbol| is_judged(symbol) && is_unused(cx, symbol)) {
        let (file, is_member) =
            (symbol.file(), symbol.owner().is_some() || symbol.receiver().is_some());
        let is_hidden = symbol.flags().contains(SymbolFlags::PRIVATE);
        let doubt = if is_conventional(symbol)
            || symbol.is_exported() && (entries.contains(&file) || is_loaded_by_path(file))
        {
            Doubt::EntryPoint
        // A library hands out instances of classes that it does not export.
        } else if api.contains(&symbol.id()) || is_member && !is_hidden && *libraries {
            Doubt::PublicApi
        } else if file.routes().any(|route| route.handler == Some(symbol)) {
            Doubt::Route
        } else if symbol
            .with_owners()
            .chain(symbol.members())
            .any(|it| it.decorators().next().is_some())
        {
            Doubt::Decorated
        } else if symbol.flags().contains(SymbolFlags::CALLED_FROM_OUTSIDE)
            || !edges::overridden(symbol).is_empty()
        {
            Doubt::Overriding
        } else if graph.unresolved_named(symbol.name()).next().is_some() {
            Doubt::Unresolved
        } else if is_reached_indirectly(cx, symbol) {
            Doubt::Indirect
        } else {
            dead.push(symbol);
            continue;
        };
        *spared.entry(doubt).or_default() += 1;
    }
    let mentioned = mentioned(cx, &dead);
    spared.extend(Some((Doubt::Mentioned, mentioned.len())).filter(|&(_, number)| number > 0));
    dead.retain(|symbol| !mentioned.contains(symbol));
    dead.sort_unstable();
    Verdicts { dead, spared }
}

/// Top-level symbols and the methods of classes. Fields and the members of object literals are read
/// in too many ways.
fn is_judged(symbol: Symbol<'_>) -> bool {
    let file = symbol.file();
    let is_whole_source =
        file.kind() == FileKind::Source && file.fault().is_none() && !file.path().contains(".d.");
    let is_plain = match symbol.owner() {
        None => !matches!(
            symbol.kind(),
            SymbolKind::Namespace | SymbolKind::Constructor | SymbolKind::Property
        ),
        Some(owner) => {
            symbol.kind() == SymbolKind::Method
                && matches!(owner.kind(), SymbolKind::Class | SymbolKind::Struct)
        }
    };
    let is_declared_only =
        symbol.flags().contains(SymbolFlags::ABSTRACT) && symbol.kind().is_callable();
    is_whole_source
        && is_plain
        && !is_declared_only
        && !symbol.flags().contains(SymbolFlags::LOCAL)
        && !edges::is_test(symbol)
}

/// Its own uses of itself do not count. Those of its overloads and of its members do.
fn is_unused<'a>(cx: &Context<'a>, symbol: Symbol<'a>) -> bool {
    let is_own =
        |site: Site<'a>| site.file() == symbol.file() && symbol.lines().contains(site.line());
    let twins = || {
        symbol
            .file()
            .symbols()
            .filter(|it| it.name() == symbol.name() && it.owner() == symbol.owner())
    };
    let parts = || twins().chain(symbol.members()).chain(edges::detached_methods(cx.graph, symbol));
    symbol.incoming().all(is_own) && parts().flat_map(Symbol::incoming).all(is_own)
}

fn is_conventional(symbol: Symbol<'_>) -> bool {
    let name = symbol.name();
    CONVENTIONAL.split_whitespace().any(|known| known == name)
        || name.starts_with("__")
        || name.trim_matches('_').is_empty()
        || !name.trim_start_matches('#').chars().all(text::is_name_char)
        || symbol
            .file()
            .exports()
            .any(|export| export.name == "default" && export.symbol == Some(symbol))
        || symbol.members().any(|member| matches!(member.name(), "main" | "Main"))
}

fn is_loaded_by_path(file: File<'_>) -> bool {
    let is_special = || {
        let name = stem(file.path());
        file.path().split('/').any(|folder| LOADED_BY_PATH.contains(&folder))
            || name.starts_with('+')
            || name == "index"
    };
    file.has_main() || file.importers().next().is_none() && is_special()
}

fn is_reached_indirectly<'a>(cx: &Context<'a>, symbol: Symbol<'a>) -> bool {
    let root = &cx.workspace.root;
    let sites = || Site::within(symbol.file(), symbol.lines());
    // Computing a value may be its whole purpose, and so may deriving a class from a library's.
    let has_effect = match symbol.kind() {
        SymbolKind::Class => {
            symbol.members().any(|it| it.flags().contains(SymbolFlags::CALLED_FROM_OUTSIDE))
        }
        // `const timer = setInterval(…)` counts as a function, as a wrapped component does.
        SymbolKind::Function => {
            symbol.signature().ends_with("(…)") && !symbol.name().starts_with(char::is_uppercase)
        }
        kind if kind.is_callable() || kind.is_type() => false,
        _ => sites().any(|site| site.kind() == EdgeKind::Call && site.from() == Some(symbol)),
    };
    let is_assembled =
        || symbol.file().read(root).is_none_or(|source| assembles(&source, symbol.name()));
    has_effect || is_assembled() || symbol.is_exported() && escapes_whole(symbol.file())
}

/// Whether the start of the name is completed at run time, as in `"visit_%s"` or `` `on${event}`
/// ``.
fn assembles(source: &str, name: &str) -> bool {
    let is_border =
        |&(at, c): &(usize, char)| at > 1 && (c.is_uppercase() || name[..at].ends_with('_'));
    name.char_indices().filter(is_border).any(|(at, _)| {
        source.match_indices(&name[..at]).any(|(start, _)| {
            let rest = &source[start + at..];
            let is_joined = rest
                .strip_prefix(['"', '\''])
                .is_some_and(|rest| rest.trim_start().starts_with(['+', '.']));
            source[..start].ends_with(['"', '\'', '`'])
                && (is_joined || rest.starts_with(['%', '{', '$', '#']))
        })
    })
}

/// Whether a module is loaded late, or handed on as one value, so that any of its exports may be
/// read.
fn escapes_whole(file: File<'_>) -> bool {
    let barrels = edges::closure(file, |it| {
        it.importers().filter(|it| it.flags.contains(ImportFlags::REEXPORT)).map(|it| it.from)
    });
    let mut imports = barrels.into_iter().chain([file]).flat_map(File::importers);
    imports.any(|import| import.flags.intersects(ImportFlags::LAZY | ImportFlags::WHOLE))
}

/// Each with its offset.
fn names(line: &str) -> impl Iterator<Item = (usize, &str)> {
    line.split(|c| !text::is_name_char(c))
        .map(move |name| (name.as_ptr().addr() - line.as_ptr().addr(), name))
}

/// Those whose name stands anywhere but in their own lines, in comments and in prose.
fn mentioned<'a>(cx: &Context<'a>, symbols: &[Symbol<'a>]) -> FxHashSet<Symbol<'a>> {
    let mut by_name: FxHashMap<&str, Vec<Symbol<'a>>> = FxHashMap::default();
    symbols.iter().for_each(|&symbol| {
        by_name.entry(symbol.name().trim_start_matches('#')).or_default().push(symbol)
    });
    let any_name = Vec::from_iter(by_name.keys().map(|name| regex::escape(name))).join("|");
    let Some(any_name) = regex::RegexBuilder::new(&any_name)
        .size_limit(usize::MAX)
        .build()
        .ok()
        .filter(|_| !symbols.is_empty())
    else {
        return symbols.iter().copied().collect();
    };
    let scan = |found: WalkEntry<'_>| {
        let WalkEntry::File { path, entry } = found else { return None };
        let is_prose = [".md", ".rst", ".txt", ".map"].iter().any(|end| path.ends_with(end));
        let is_read =
            !is_prose && entry.metadata().ok()?.len() <= cx.workspace.config.max_file_bytes;
        let bytes = is_read.then(|| fs::read(entry.path()).ok())??;
        let source = text::decode(&bytes).filter(|source| any_name.is_match(source))?;
        let (file, mut hits) = (cx.graph.file_at(path), Vec::new());
        for (line, number) in source.lines().zip(1..).filter(|(line, _)| !is_remark(line)) {
            let named = names(line).filter_map(|(_, name)| by_name.get(name)).flatten();
            hits.extend(
                named
                    .filter(|&&symbol| file.is_none_or(|file| !is_explained(symbol, file, number))),
            );
        }
        Some(hits)
    };
    walk(cx.workspace, &cx.workspace.deny_rules(), "", scan).into_iter().flatten().collect()
}

/// A comment that no tool reads. Tags such as `@type` and directives such as `//go:linkname` do use
/// names.
fn is_remark(line: &str) -> bool {
    text::is_comment(line)
        && !line.contains(['@', '{'])
        && !line.contains("//go:")
        && !line.trim_start().starts_with("* as")
}

/// Whether a symbol's name on a line is its own declaration, or is known to mean something else.
fn is_explained<'a>(symbol: Symbol<'a>, file: File<'a>, line: u32) -> bool {
    let is_member = symbol.owner().is_some() || symbol.receiver().is_some();
    let namesakes =
        || file.symbols().filter(|it| it.name() == symbol.name() && it.lines().contains(line));
    if file == symbol.file() && namesakes().any(|it| it.owner() == symbol.owner()) {
        return true;
    }
    // A method may stand in for its namesake in a type that it matches by shape alone.
    let mut sites = Site::within(file, Lines { start: line, end: line })
        .filter(|site| site.name() == symbol.name());
    !is_member
        && (namesakes().any(|it| it.line() == line)
            || sites.any(|site| site.resolution() == Resolution::Exact))
}

#[derive(Serialize)]
pub struct Dead {
    symbols: Vec<Definition>,
    /// How many more have no known use, by what speaks for them.
    left_out: BTreeMap<Doubt, usize>,
    skipped_files: usize,
}

impl Dead {
    pub fn of<'a>(cx: &Context<'a>, files: &[File<'a>], is_application: bool) -> Self {
        let Verdicts { mut dead, spared } =
            among(cx, files.iter().flat_map(|file| file.symbols()), is_application);
        let all: FxHashSet<Symbol<'a>> = dead.iter().copied().collect();
        dead.retain(|symbol| symbol.owner().is_none_or(|owner| !all.contains(&owner)));
        dead.dedup_by_key(|symbol| (symbol.file(), symbol.qualified_name()));
        dead.sort_by_key(|symbol| std::cmp::Reverse(symbol.lines().count()));
        let symbols = dead.into_iter().map(Definition::of).collect();
        Self { symbols, left_out: spared, skipped_files: cx.graph.skipped().len() }
    }
}

impl Insight for Dead {
    fn section(&self) -> Section {
        let lines: u32 = self.symbols.iter().map(|symbol| symbol.lines.count()).sum();
        let (symbols, lines) = (count(self.symbols.len(), "symbol"), count(lines as usize, "line"));
        let spared = Doubt::ALL
            .map(|(doubt, what)| format!("{} {what}", self.left_out.get(&doubt).unwrap_or(&0)));
        let advice = match self.left_out.contains_key(&Doubt::PublicApi) {
            true => {
                " If nothing outside imports this code, --application judges its public names too."
            }
            false => "",
        };
        let caveat = format!(
            "Left out, though no use is known: {}. Not seen: {} skipped, reflection and other \
             repositories.{advice}",
            spared.join(", "),
            count(self.skipped_files, "file"),
        );
        let rows = self.symbols.iter().map(|symbol| format!("  {symbol}")).collect();
        Section {
            headline: format!("Possibly dead, the longest first: {symbols}, {lines}"),
            rows,
            caveat: Some(caveat),
        }
    }
}
