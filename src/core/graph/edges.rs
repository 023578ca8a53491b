//! What it takes for one symbol to run another: plain calls, dispatch, constructors and nesting.

use rustc_hash::FxHashSet;

use crate::base::model::{EdgeKind, FileKind, SymbolFlags, SymbolKind};
use crate::base::paths::parent;
use crate::snapshot::{File, Graph, Site, Symbol};

/// A site that leads to a symbol.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub site: Site<'a>,
    pub to: Symbol<'a>,
    /// What the site names, when that is a member that `to` overrides or is overridden by.
    pub through: Option<Symbol<'a>>,
}

/// Every use of a symbol, and the calls and reads that can arrive at it under another name.
pub fn links_to(symbol: Symbol<'_>) -> Vec<Link<'_>> {
    let mut links = own_links(symbol);
    for base in overridden(symbol) {
        links.extend(dispatched_links(symbol, base));
    }
    links
}

/// The uses that need no dispatch to arrive at a symbol.
pub fn own_links(symbol: Symbol<'_>) -> Vec<Link<'_>> {
    let constructions = constructing(symbol).into_iter().flat_map(Symbol::incoming);
    (symbol.incoming())
        .chain(definitions(symbol).flat_map(Symbol::incoming))
        .chain(constructions.filter(|site| site.kind() == EdgeKind::Call))
        .map(|site| Link { site, to: symbol, through: None })
        .collect()
}

/// The uses of `base` that can arrive at `symbol`, which overrides it.
pub fn dispatched_links<'a>(
    symbol: Symbol<'a>,
    base: Symbol<'a>,
) -> impl Iterator<Item = Link<'a>> {
    let is_dispatched = move |site: &Site<'a>| {
        let is_in_override = site.from().is_some_and(|from| from.name() == base.name());
        matches!(site.kind(), EdgeKind::Call | EdgeKind::Reference | EdgeKind::Write)
            && !(is_in_override && site.is_through_super())
    };
    base.incoming().filter(is_dispatched).map(move |site| Link {
        site,
        to: symbol,
        through: Some(base),
    })
}

/// Every use that must change when a symbol is renamed: its own, and those of the members that it
/// overrides and of all their overrides.
pub fn links_to_rename(symbol: Symbol<'_>) -> Vec<Link<'_>> {
    let mut links = own_links(symbol);
    let mut relatives = overridden(symbol);
    // Go's types share an interface by chance, so there a sibling is a mere possibility.
    let tops = if symbol.file().language().family == "go" { Vec::new() } else { relatives.clone() };
    relatives.extend(tops.into_iter().chain([symbol]).flat_map(overriders));
    relatives.sort_unstable();
    relatives.dedup();
    for relative in relatives.into_iter().filter(|&relative| relative != symbol) {
        let sites = relative
            .incoming()
            .filter(|site| site.kind() != EdgeKind::Overrides || site.from() != Some(symbol));
        links.extend(sites.map(|site| Link { site, to: symbol, through: Some(relative) }));
    }
    links
}

/// Whether two functions share a name and a scope, so that only their arguments tell them apart.
pub fn are_overloads<'a>(one: Symbol<'a>, other: Symbol<'a>) -> bool {
    let imports = |from: Symbol<'a>, to: Symbol<'a>| {
        from.file().imports().any(|import| import.to == Some(to.file()))
    };
    // A header declares the overloads that the files which include it define.
    let share_scope = || {
        one.file() == other.file()
            || one.flags().contains(SymbolFlags::ABSTRACT) && imports(other, one)
            || other.flags().contains(SymbolFlags::ABSTRACT) && imports(one, other)
    };
    one != other
        && one.kind().is_callable()
        && other.kind().is_callable()
        && !one.flags().contains(SymbolFlags::LOCAL)
        && (one.file() != other.file()
            || one.flags().contains(SymbolFlags::STATIC)
                == other.flags().contains(SymbolFlags::STATIC))
        && share_scope()
        && one.qualified_name() == other.qualified_name()
}

/// The links that run a symbol, or hand it to something that may.
pub fn calls_to<'a>(symbol: Symbol<'a>) -> Vec<Link<'a>> {
    let mut links = links_to(symbol);
    links.retain(|link| runs(link.site.kind(), symbol));
    links
}

/// A function that is passed as a value is passed to be called, and whatever names a table queries
/// it.
pub fn runs(edge: EdgeKind, target: Symbol<'_>) -> bool {
    edge == EdgeKind::Call
        || edge == EdgeKind::Reference && target.kind().is_callable()
        || target.kind() == SymbolKind::Table
}

/// The table that a model is stored in.
pub fn table_of(model: Symbol<'_>) -> Option<Symbol<'_>> {
    let head = crate::base::model::Lines { start: model.line(), end: model.line() };
    let own = Site::within(model.file(), head)
        .filter(|site| site.via().is_some() && site.from() == Some(model));
    own.filter_map(Site::to).find(|target| target.kind() == SymbolKind::Table)
}

/// The other symbols whose calls run this one: `new` names a class, and runs the nearest
/// constructor above it.
fn constructing(symbol: Symbol<'_>) -> Vec<Symbol<'_>> {
    let declared = || symbol.namesakes().find(|&it| is_prototype_of(it, symbol))?.owner();
    match (
        symbol.kind(),
        symbol.owner().or_else(|| (symbol.kind() == SymbolKind::Constructor).then(declared)?),
    ) {
        (SymbolKind::Constructor, Some(class)) => {
            let heirs = |class| {
                sources(class, &[EdgeKind::Extends])
                    .filter(|&heir| constructors(heir).next().is_none())
            };
            [class].into_iter().chain(closure(class, heirs)).collect()
        }
        (SymbolKind::Class | SymbolKind::Struct, _) => constructors(symbol).collect(),
        _ => Vec::new(),
    }
}

/// As in C and C++, where a header declares what a file that includes it defines. Uses lead to the
/// definition.
pub fn is_prototype_of<'a>(prototype: Symbol<'a>, definition: Symbol<'a>) -> bool {
    let is_bodiless = |symbol: Symbol<'_>| symbol.flags().contains(SymbolFlags::ABSTRACT);
    is_bodiless(prototype)
        && !is_bodiless(definition)
        && prototype.kind().is_callable()
        && prototype.qualified_name() == definition.qualified_name()
        && definition.file().imports().any(|import| import.to == Some(prototype.file()))
}

fn definitions(symbol: Symbol<'_>) -> impl Iterator<Item = Symbol<'_>> {
    let namesakes = symbol.flags().contains(SymbolFlags::ABSTRACT).then(|| symbol.namesakes());
    namesakes.into_iter().flatten().filter(move |&other| is_prototype_of(symbol, other))
}

pub fn constructors(class: Symbol<'_>) -> impl Iterator<Item = Symbol<'_>> {
    class.members().filter(|member| member.kind() == SymbolKind::Constructor)
}

/// The members that this one overrides or implements, nearest first. A constructor is never
/// dispatched to.
pub fn overridden(symbol: Symbol<'_>) -> Vec<Symbol<'_>> {
    if symbol.kind() == SymbolKind::Constructor {
        return Vec::new();
    }
    closure(symbol, |member| targets(member, &[EdgeKind::Overrides]))
}

/// The members that override or implement this one, nearest first.
pub fn overriders(symbol: Symbol<'_>) -> Vec<Symbol<'_>> {
    closure(symbol, |member| sources(member, &[EdgeKind::Overrides]))
}

pub fn supertypes(symbol: Symbol<'_>) -> Vec<Symbol<'_>> {
    closure(symbol, |class| targets(class, &[EdgeKind::Extends, EdgeKind::Implements]))
}

pub fn subtypes(symbol: Symbol<'_>) -> Vec<Symbol<'_>> {
    closure(symbol, |class| sources(class, &[EdgeKind::Extends, EdgeKind::Implements]))
}

fn targets<'a>(symbol: Symbol<'a>, kinds: &'static [EdgeKind]) -> impl Iterator<Item = Symbol<'a>> {
    let sites = Site::within(symbol.file(), symbol.lines());
    sites
        .filter(move |site| kinds.contains(&site.kind()) && site.from() == Some(symbol))
        .filter_map(Site::to)
}

fn sources<'a>(symbol: Symbol<'a>, kinds: &'static [EdgeKind]) -> impl Iterator<Item = Symbol<'a>> {
    symbol.incoming().filter(move |site| kinds.contains(&site.kind())).filter_map(Site::from)
}

/// Everything that repeated steps lead to, nearest first and without the start. Cycles end.
pub fn closure<T: Copy + Eq + std::hash::Hash, Next: Iterator<Item = T>>(
    start: T,
    step: impl Fn(T) -> Next,
) -> Vec<T> {
    let mut seen = FxHashSet::from_iter([start]);
    let (mut found, mut visited) = (vec![start], 0);
    while let Some(&next) = found.get(visited) {
        found.extend(step(next).filter(|&item| seen.insert(item)));
        visited += 1;
    }
    found.split_off(1)
}

/// The symbols whose running runs the code of this one: itself, and the functions that it is nested
/// in. The value of a field is computed when its class is constructed.
pub fn runners(symbol: Symbol<'_>) -> impl Iterator<Item = Symbol<'_>> {
    std::iter::successors(Some(symbol), |inner| {
        let is_field = inner.kind() == SymbolKind::Property;
        inner.owner().filter(|owner| {
            is_field
                || owner.kind().is_callable()
                || (inner.flags() | owner.flags()).contains(SymbolFlags::LOCAL)
        })
    })
}

/// The symbol itself, or for a local one the function that it lies in.
pub fn outside_bodies(symbol: Symbol<'_>) -> Option<Symbol<'_>> {
    symbol.with_owners().find(|it| !it.flags().contains(SymbolFlags::LOCAL))
}

/// The methods of a type that are written outside it, as in Go and Rust: beside it, or in a file
/// that names it.
pub fn detached_methods<'a>(graph: Graph<'a>, owner: Symbol<'a>) -> Vec<Symbol<'a>> {
    if !owner.kind().is_type() {
        return Vec::new();
    }
    let home = owner.file();
    let methods: Vec<Symbol<'a>> = graph.symbols_with_receiver(owner.name()).collect();
    if methods.iter().all(|method| method.file() == home) {
        return methods;
    }
    let users: FxHashSet<File<'a>> = owner.incoming().map(Site::file).collect();
    let types = graph.symbols_named(owner.name()).filter(|it| it.kind().is_type());
    let with_own_type: FxHashSet<File<'a>> = types.map(Symbol::file).collect();
    // A Go receiver is no use of its type, and the files of a package need no import.
    let is_neighbour = |file: File<'a>| {
        parent(file.path()) == parent(home.path())
            && file.sites().all(|site| site.name() != owner.name())
    };
    let means_owner = |file: File<'a>| {
        file == home
            || !with_own_type.contains(&file) && (users.contains(&file) || is_neighbour(file))
    };
    let by_file = methods.chunk_by(|a, b| a.file() == b.file());
    by_file.filter(|same| means_owner(same[0].file())).flatten().copied().collect()
}

/// The type or the object that a member belongs to, also where it is written outside of it.
pub fn holders<'a>(graph: Graph<'a>, member: Symbol<'a>) -> Vec<Symbol<'a>> {
    let Some(receiver) = member.receiver() else {
        return member
            .owner()
            .filter(|it| it.kind() != SymbolKind::Namespace)
            .into_iter()
            .collect();
    };
    let file = member.file();
    let is_near = |ty: &Symbol<'a>| {
        parent(ty.file().path()) == parent(file.path())
            || file.imports().any(|it| it.to == Some(ty.file()))
    };
    let types = graph.symbols_named(receiver).filter(|it| it.kind().is_type());
    types.filter(is_near).collect()
}

pub fn is_in_test(site: Site<'_>) -> bool {
    site.file().kind() == FileKind::Test || site.from().is_some_and(is_test)
}

pub fn is_test(symbol: Symbol<'_>) -> bool {
    symbol.file().kind() == FileKind::Test
        || symbol.with_owners().any(|it| it.flags().contains(SymbolFlags::TEST))
}

/// Source before tests, then by path and line, with one link for each line and target. A call wins
/// over a mere mention.
pub fn in_reading_order(links: &mut Vec<Link<'_>>) {
    links.sort_by_key(|Link { site, to, through }| {
        (site.file().kind(), site.file(), site.line(), *to, site.kind(), through.is_some())
    });
    links.dedup_by_key(|link| (link.site.file(), link.site.line(), link.to.name()));
}

/// No hop is empty, and no symbol's callers are given twice.
pub fn caller_hops<'a>(start: &[Symbol<'a>], depth: u32) -> Vec<Vec<Link<'a>>> {
    let mut seen: FxHashSet<Symbol<'a>> = start.iter().copied().collect();
    let (mut frontier, mut hops) = (start.to_vec(), Vec::new());
    for _ in 0..depth {
        let mut links: Vec<Link<'a>> =
            frontier.iter().flat_map(|&symbol| calls_to(symbol)).collect();
        let callers = links.iter().filter_map(|link| link.site.from()).flat_map(runners);
        frontier = callers.filter(|&caller| seen.insert(caller)).collect();
        in_reading_order(&mut links);
        if !links.is_empty() {
            hops.push(links);
        }
    }
    hops
}
