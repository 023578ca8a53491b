//! Everything that depends on some symbols, however far away.

use rustc_hash::FxHashSet;

use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::graph::edges;
use crate::graph::edges::Link;
use crate::snapshot::Symbol;

/// What about a symbol may have changed, which decides who is affected.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Change {
    /// Its declaration: every use is affected.
    Declaration,
    /// The shape of a type, because of a type that it is made of.
    Shape,
    /// What it does when it runs.
    Behaviour,
}

impl Change {
    fn spreads(self, edge: EdgeKind, from: Symbol<'_>) -> bool {
        match self {
            Self::Declaration => true,
            Self::Shape => edge != EdgeKind::Import,
            // Naming a class, as in `Vec.zero()`, does not construct it.
            Self::Behaviour if from.kind().is_type() => {
                matches!(edge, EdgeKind::Call | EdgeKind::Extends)
            }
            Self::Behaviour => matches!(edge, EdgeKind::Call | EdgeKind::Reference),
        }
    }
}

/// The links that lead to the seeds, hop by hop. Uses inside the seeds themselves are left out.
/// Symbols that are `broken` are declared as before, but no longer work.
pub fn hops<'a>(seeds: &[Symbol<'a>], broken: &[Symbol<'a>]) -> Vec<Vec<Link<'a>>> {
    let mut frontier: Vec<(Symbol<'a>, Change)> =
        seeds.iter().map(|&seed| (seed, Change::Declaration)).collect();
    let mut seen: FxHashSet<(Symbol<'a>, Change)> =
        seeds.iter().flat_map(|&seed| [(seed, Change::Shape), (seed, Change::Behaviour)]).collect();
    let is_seed: FxHashSet<Symbol<'a>> = seeds.iter().copied().collect();
    // A changed function that is nested in another changes that one too.
    let outer = seeds
        .iter()
        .chain(broken)
        .flat_map(|&seed| carriers(seed))
        .map(|carrier| (carrier, Change::Behaviour));
    frontier.extend(outer.filter(|&next| seen.insert(next)));

    let (mut hops, mut cited) = (Vec::new(), FxHashSet::default());
    let mut dispatched = FxHashSet::default();
    while !frontier.is_empty() {
        let mut links = Vec::new();
        for (symbol, change) in std::mem::take(&mut frontier) {
            // Every override of one member shares its calls, which need to be followed only once.
            let mut reaching = edges::own_links(symbol);
            for base in edges::overridden(symbol) {
                if dispatched.insert((base, change)) {
                    reaching.extend(edges::dispatched_links(symbol, base));
                }
            }
            for link in reaching {
                let from = link.site.from();
                let is_inside = from.is_some_and(|from| is_seed.contains(&from));
                if change.spreads(link.site.kind(), symbol) && !is_inside && cited.insert(link.site)
                {
                    let affected = from
                        .into_iter()
                        .flat_map(carriers)
                        .map(|it| (it, change_in(it, link.site.kind())));
                    frontier.extend(affected.filter(|&next| seen.insert(next)));
                    links.push(link);
                }
            }
        }
        edges::in_reading_order(&mut links);
        hops.push(links);
    }
    hops.retain(|links| !links.is_empty());
    hops
}

fn change_in(user: Symbol<'_>, edge: EdgeKind) -> Change {
    let is_structural =
        matches!(edge, EdgeKind::UsesType | EdgeKind::Extends | EdgeKind::Implements);
    let is_mere_shape = matches!(user.kind(), SymbolKind::Interface | SymbolKind::Type);
    if is_structural && is_mere_shape { Change::Shape } else { Change::Behaviour }
}

/// The symbol, and those whose users are its users too: the function around it and, for a member
/// that nothing here names, the object or class through which a library calls it.
fn carriers(symbol: Symbol<'_>) -> impl Iterator<Item = Symbol<'_>> {
    std::iter::successors(Some(symbol), |&inner| {
        let is_handed_over = |owner: &Symbol<'_>| {
            let is_object = matches!(owner.kind(), SymbolKind::Constant | SymbolKind::Variable);
            inner.incoming_count() == 0
                && (is_object || inner.flags().contains(SymbolFlags::CALLED_FROM_OUTSIDE))
        };
        edges::runners(inner).nth(1).or_else(|| inner.owner().filter(is_handed_over))
    })
}
