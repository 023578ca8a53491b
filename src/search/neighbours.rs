//! The call graph as a reader follows it: from function to function, through dispatch and
//! constructors.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::model::{EdgeKind, Resolution, SymbolKind};
use crate::graph::edges;
use crate::snapshot::{Graph, Site, Symbol};

/// An unresolved call of a name with more meanings than this leads nowhere.
const MOST_NAMESAKES: usize = 3;
/// A symbol with more callers than this is a utility, and says nothing about any of them.
const MOST_CALLERS: usize = 400;

/// One end of a call, seen from the other.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub symbol: Symbol<'a>,
    pub site: Site<'a>,
    /// From 0 to 1: how surely the call runs this very callee.
    pub confidence: f32,
}

impl Step<'_> {
    pub fn is_guess(self) -> bool {
        self.site.to().is_none()
    }
}

/// Remembers what it has looked up.
pub struct Neighbours<'a> {
    graph: Graph<'a>,
    callees: FxHashMap<Symbol<'a>, Rc<[Step<'a>]>>,
    callers: FxHashMap<Symbol<'a>, Rc<[Step<'a>]>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(graph: Graph<'a>) -> Self {
        Self { graph, callees: FxHashMap::default(), callers: FxHashMap::default() }
    }

    pub fn callees(&mut self, symbol: Symbol<'a>) -> Rc<[Step<'a>]> {
        let graph = self.graph;
        self.callees
            .entry(symbol)
            .or_insert_with(|| distinct(symbol, callees(graph, symbol)))
            .clone()
    }

    pub fn callers(&mut self, symbol: Symbol<'a>) -> Rc<[Step<'a>]> {
        let graph = self.graph;
        self.callers
            .entry(symbol)
            .or_insert_with(|| distinct(symbol, callers(graph, symbol)))
            .clone()
    }
}

fn callees<'a>(graph: Graph<'a>, symbol: Symbol<'a>) -> Vec<Step<'a>> {
    let mut steps = Vec::new();
    let bodies = match symbol.kind() {
        kind if kind.is_type() => edges::constructors(symbol).collect(),
        SymbolKind::Namespace => Vec::new(),
        _ => vec![symbol],
    };
    for site in bodies.into_iter().flat_map(Symbol::outgoing) {
        let mut add = |targets: Vec<Symbol<'a>>, confidence: f32| {
            let confidence = confidence / (targets.len() as f32).sqrt();
            steps.extend(targets.into_iter().map(|symbol| Step { symbol, site, confidence }));
        };
        // To use a model, or a member of one, is to reach its table.
        let models =
            site.to().into_iter().flat_map(Symbol::with_owners).filter(|it| it.kind().is_type());
        add(models.filter_map(edges::table_of).collect(), 0.9);
        match site.to() {
            Some(to) if leads_to(site, to) => {
                add(vec![to], 1.0);
                if to.kind() == SymbolKind::Method && to.name() != symbol.name() {
                    add(edges::overriders(to), 0.9);
                }
            }
            None if site.kind() == EdgeKind::Call && site.resolution() == Resolution::Unknown => {
                add(namesakes(graph, site.name(), symbol), 0.7);
            }
            _ => {}
        }
    }
    steps
}

fn callers<'a>(graph: Graph<'a>, symbol: Symbol<'a>) -> Vec<Step<'a>> {
    let mut steps = Vec::new();
    let mut add = |sites: &mut dyn Iterator<Item = Site<'a>>, confidence: f32| {
        let step = |site: Site<'a>| {
            Some(Step { symbol: edges::outside_bodies(site.from()?)?, site, confidence })
        };
        steps.extend(sites.take(MOST_CALLERS).filter_map(step));
    };
    let class = symbol.owner().filter(|_| symbol.kind() == SymbolKind::Constructor);
    for target in class.into_iter().chain([symbol]) {
        add(&mut target.incoming().filter(|&site| leads_to(site, target)), 1.0);
    }
    for base in edges::overridden(symbol) {
        add(
            &mut base
                .incoming()
                .filter(|site| site.from().is_some_and(|from| from.name() != base.name())),
            0.7,
        );
    }
    let namesakes = namesakes(graph, symbol.name(), symbol);
    if namesakes.contains(&symbol) {
        let mut calls =
            graph.unresolved_named(symbol.name()).filter(|site| site.kind() == EdgeKind::Call);
        add(&mut calls, 0.7 / (namesakes.len() as f32).sqrt());
    }
    steps
}

/// Reading a value that is long enough to hold code, such as a memoised function or a table of
/// handlers, counts too.
fn leads_to(site: Site<'_>, target: Symbol<'_>) -> bool {
    let holds_code = || {
        !target.kind().is_type()
            && target.kind() != SymbolKind::Namespace
            && target.lines().count() > 3
    };
    edges::runs(site.kind(), target) || site.kind() == EdgeKind::Reference && holds_code()
}

/// What an unresolved call of a name, near a symbol, may run.
fn namesakes<'a>(graph: Graph<'a>, name: &str, near: Symbol<'a>) -> Vec<Symbol<'a>> {
    let family = near.file().language().family;
    let may_be = |it: &Symbol<'a>| {
        it.kind().is_callable() && it.file().language().family == family && !edges::is_test(*it)
    };
    let all: Vec<Symbol<'a>> =
        graph.symbols_named(name).filter(may_be).take(MOST_NAMESAKES + 1).collect();
    if all.len() > MOST_NAMESAKES { Vec::new() } else { all }
}

/// The surest step to each other symbol. What is nested in a function is no neighbour of it.
fn distinct<'a>(of: Symbol<'a>, mut steps: Vec<Step<'a>>) -> Rc<[Step<'a>]> {
    steps.retain(|step| {
        step.symbol != of && edges::outside_bodies(step.symbol) == Some(step.symbol)
    });
    steps.sort_by(|a, b| a.symbol.cmp(&b.symbol).then(b.confidence.total_cmp(&a.confidence)));
    steps.dedup_by_key(|step| step.symbol);
    steps.into()
}
