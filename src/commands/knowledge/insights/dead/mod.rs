//! Symbols that nothing uses. A wrong entry here invites deleting live code, so every doubt keeps a
//! symbol off.
//!
//! The graph proposes, and the account of the name's lines confirms: any possible use counts as a
//! use.

mod host;
mod unnamed;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Insight, Section};
use crate::base::model::{EdgeKind, FileKind, SymbolFlags, SymbolKind};
use crate::base::paths::parent;
use crate::commands::applications::Applications;
use crate::graph::uses::{self, Possible, Sought};
use crate::graph::{Context, conventions, edges};
use crate::render::cite::Definition;
use crate::render::page::count;
use crate::snapshot::{File, Site, Symbol};
use host::Host;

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

/// `is_application` says that no other repository uses this one, whatever its manifests say, so
/// that being public spares nothing.
pub fn among<'a>(
    cx: &Context<'a>,
    symbols: impl Iterator<Item = Symbol<'a>>,
    is_application: bool,
) -> Verdicts<'a> {
    let graph = cx.graph;
    let api = LazyCell::new(|| graph.public_api());
    let applications = LazyCell::new(|| Applications::new(*cx));
    let entries =
        LazyCell::new(|| graph.entries().map(|entry| entry.file).collect::<FxHashSet<_>>());
    let is_public = |symbol: Symbol<'a>| {
        // A library hands out instances of classes that it does not export.
        let is_open_member = is_member(symbol) && !symbol.flags().contains(SymbolFlags::PRIVATE);
        !is_application
            && !applications.holds(symbol.file())
            && (api.contains(&symbol.id()) || is_open_member && !api.is_empty())
    };
    // Symbols come file by file.
    let mut latest: Option<Host<'a>> = None;
    let mut doubt = |symbol: Symbol<'a>| {
        let file = symbol.file();
        latest.take_if(|host| host.file != file);
        let host = latest.get_or_insert_with(|| Host::of(file));
        let is_decorated = |it: Symbol<'_>| it.decorators().next().is_some();
        if unnamed::is_conventional(symbol, host)
            || symbol.is_exported() && (entries.contains(&file) || unnamed::is_loaded_by_path(file))
        {
            Some(Doubt::EntryPoint)
        } else if is_public(symbol) {
            Some(Doubt::PublicApi)
        } else if host.handlers.contains(&symbol) {
            Some(Doubt::Route)
        } else if symbol.with_owners().chain(symbol.members()).any(is_decorated) {
            Some(Doubt::Decorated)
        } else if conventions::may_serve_library(symbol) || !edges::overridden(symbol).is_empty() {
            Some(Doubt::Overriding)
        } else if unnamed::is_reached(cx, symbol, host) || may_stand_in(symbol) {
            Some(Doubt::Indirect)
        } else {
            None
        }
    };

    let mut spared = BTreeMap::new();
    let mut suspects = Vec::new();
    for symbol in symbols.filter(|&symbol| is_judged(symbol) && is_unused(cx, symbol)) {
        match doubt(symbol) {
            Some(doubt) => *spared.entry(doubt).or_default() += 1,
            None => suspects.push(symbol),
        }
    }
    // A class is alive when a member is, as one of extension methods shows, which nothing names.
    let parts = |symbol: Symbol<'a>| {
        [symbol].into_iter().chain(symbol.members().filter(|it| {
            it.kind() == SymbolKind::Method && it.flags().contains(SymbolFlags::STATIC)
        }))
    };
    let (wholes, sought): (Vec<Symbol<'a>>, Vec<_>) = suspects
        .iter()
        .flat_map(|&whole| {
            parts(whole)
                .map(move |part| (whole, Sought { is_wary: true, ..Sought::of(part, &[part]) }))
        })
        .unzip();
    let mut doubts = BTreeMap::new();
    for (whole, account) in wholes.into_iter().zip(uses::account(cx, &sought)) {
        let is_outside =
            |it: &&Possible<'a>| it.file != Some(whole.file()) || !whole.lines().contains(it.line);
        for line in account.possible.iter().filter(is_outside) {
            let doubt = if line.site.is_some() { Doubt::Unresolved } else { Doubt::Mentioned };
            doubts
                .entry(whole)
                .and_modify(|known: &mut Doubt| *known = doubt.min(*known))
                .or_insert(doubt);
        }
    }
    for &doubt in doubts.values() {
        *spared.entry(doubt).or_default() += 1;
    }
    let mut dead: Vec<_> = suspects.into_iter().filter(|it| !doubts.contains_key(it)).collect();
    dead.sort_unstable();
    Verdicts { dead, spared }
}

fn is_member(symbol: Symbol<'_>) -> bool {
    symbol.owner().is_some() || symbol.receiver().is_some()
}

/// Whether the uses of a namesake may be its own. A method can stand in for one of a type that it
/// matches by shape alone, and a function for its twin on another platform.
fn may_stand_in(symbol: Symbol<'_>) -> bool {
    let file = symbol.file();
    let is_twin = |other: Symbol<'_>| {
        parent(other.file().path()) == parent(file.path())
            && other.signature() == symbol.signature()
    };
    symbol.namesakes().any(|other| {
        other != symbol
            && other.incoming_count() > 0
            && other.file().language().family == file.language().family
            && if is_member(symbol) { is_member(other) } else { is_twin(other) }
    })
}

/// Top-level symbols and the methods of classes. Fields and the members of object literals are read
/// in too many ways.
fn is_judged(symbol: Symbol<'_>) -> bool {
    let file = symbol.file();
    let is_whole_source = file.kind() == FileKind::Source
        && file.fault().is_none()
        && !file.language().is_outlined
        && !file.path().contains(".d.");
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

/// Its own uses of itself do not count, nor does its place in a list of exports. Those of its
/// overloads and of its members do.
fn is_unused<'a>(cx: &Context<'a>, symbol: Symbol<'a>) -> bool {
    let is_own = |site: Site<'a>| {
        let is_export = site.kind() == EdgeKind::Import;
        site.file() == symbol.file() && (is_export || symbol.lines().contains(site.line()))
    };
    let twins = || {
        let owned = symbol.owner().map(Symbol::members);
        let free = symbol.owner().is_none().then(|| symbol.namesakes());
        let beside = free
            .into_iter()
            .flatten()
            .filter(|it| it.file() == symbol.file() && it.owner().is_none());
        owned.into_iter().flatten().filter(|it| it.name() == symbol.name()).chain(beside)
    };
    let parts = || twins().chain(symbol.members()).chain(edges::detached_methods(cx.graph, symbol));
    symbol.incoming().all(is_own) && parts().flat_map(Symbol::incoming).all(is_own)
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
