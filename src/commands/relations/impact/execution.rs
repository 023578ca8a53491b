//! Which test files may run some code.
//!
//! A missed test is worse than a spare one, so this follows more than the confirmed edges: calls on
//! unknown receivers, members that are called without their name, fixtures and test clients.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::suite::{self, FixtureUser, Suite};
use crate::base::model::{EdgeKind, FileKind, ImportFlags, SymbolFlags, SymbolKind};
use crate::graph::{Context, barrels, conventions, edges};
use crate::snapshot::{File, Route, Site, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'a> {
    /// Running, reading or constructing the symbol may run the code.
    Runs(Symbol<'a>),
    /// A call of this member may be dispatched to an override that does.
    Dispatches(Symbol<'a>),
    /// Loading the file may run the code, or hand it to something that will.
    Loads(File<'a>),
    /// Code in a test file may run it.
    Tests(File<'a>),
}

pub struct Execution<'a> {
    /// The files that a runner can be given.
    pub tests: BTreeSet<File<'a>>,
    /// The symbols from which one of those is reached.
    tested: FxHashSet<Symbol<'a>>,
}

impl<'a> Execution<'a> {
    /// Every use of the `changed` symbols counts. The `broken` sites no longer work, and the
    /// `loaded` files do something else when they are imported.
    pub fn of(
        cx: &Context<'a>,
        changed: &[Symbol<'a>],
        broken: &[Site<'a>],
        loaded: &[File<'a>],
    ) -> Self {
        let mut routes: FxHashMap<Symbol<'a>, Vec<Route<'a>>> = FxHashMap::default();
        for route in cx.graph.files().flat_map(File::routes) {
            if let Some(handler) = route.handler {
                routes.entry(handler).or_default().push(route);
            }
        }
        let walker = Walker {
            cx: *cx,
            suite: Suite::new(*cx),
            changed: changed.iter().copied().collect(),
            routes,
        };
        let mut pending: Vec<Node<'a>> = changed.iter().map(|&symbol| Node::Runs(symbol)).collect();
        pending.extend(broken.iter().map(|&site| user_of(site)));
        pending.extend(loaded.iter().map(|&file| Node::Loads(file)));
        let mut causes: FxHashMap<Node<'a>, Vec<Node<'a>>> =
            pending.iter().map(|&node| (node, Vec::new())).collect();
        while let Some(node) = pending.pop() {
            for next in walker.after(node) {
                if !causes.contains_key(&next) {
                    pending.push(next);
                }
                causes.entry(next).or_default().push(node);
            }
        }

        let test_file = |node: &Node<'a>| match *node {
            Node::Tests(file) => suite::is_runnable(file).then_some(file),
            _ => None,
        };
        let tests: BTreeSet<File<'a>> = causes.keys().filter_map(test_file).collect();
        let leading_to_tests = edges::closure(None, |node| match node {
            None => {
                tests.iter().map(|&file| Some(Node::Tests(file))).collect::<Vec<_>>().into_iter()
            }
            Some(node) => causes[&node].iter().copied().map(Some).collect::<Vec<_>>().into_iter(),
        });
        let symbol = |node| if let Some(Node::Runs(symbol)) = node { Some(symbol) } else { None };
        Self { tests, tested: leading_to_tests.into_iter().filter_map(symbol).collect() }
    }

    pub fn is_tested(&self, symbol: Symbol<'a>) -> bool {
        self.tested.contains(&symbol)
    }
}

/// For code that the graph leads nowhere from: the nearest tests among those that import its file.
pub fn nearest_importing(file: File<'_>) -> Vec<File<'_>> {
    let mut seen = FxHashSet::from_iter([file]);
    let mut ring = vec![file];
    while !ring.is_empty() {
        let imports = ring.into_iter().flat_map(barrels::imports_reaching);
        ring = imports.map(|import| import.from).filter(|&file| seen.insert(file)).collect();
        let tests: Vec<_> = ring.iter().copied().filter(|&it| suite::is_runnable(it)).collect();
        if !tests.is_empty() {
            return tests;
        }
    }
    Vec::new()
}

fn user_of(site: Site<'_>) -> Node<'_> {
    site.from().map_or(Node::Loads(site.file()), Node::Runs)
}

struct Walker<'a> {
    cx: Context<'a>,
    suite: Suite<'a>,
    changed: FxHashSet<Symbol<'a>>,
    routes: FxHashMap<Symbol<'a>, Vec<Route<'a>>>,
}

impl<'a> Walker<'a> {
    fn after(&self, node: Node<'a>) -> Vec<Node<'a>> {
        match node {
            Node::Runs(symbol) => self.after_running(symbol),
            Node::Dispatches(base) => {
                let links = edges::dispatched_links(base, base);
                let mut next: Vec<_> = links.map(|link| user_of(link.site)).collect();
                next.extend(self.unconfirmed_users(base));
                next
            }
            Node::Loads(file) => {
                let imports =
                    file.importers().filter(|it| !it.flags.contains(ImportFlags::TYPE_ONLY));
                let mut next: Vec<_> = imports.map(|import| Node::Loads(import.from)).collect();
                next.extend((file.kind() == FileKind::Test).then_some(Node::Tests(file)));
                if suite::is_shared_setup(file) {
                    next.extend(self.suite.governed_by(file).map(Node::Tests));
                }
                next
            }
            Node::Tests(_) => Vec::new(),
        }
    }

    fn after_running(&self, symbol: Symbol<'a>) -> Vec<Node<'a>> {
        let file = symbol.file();
        let is_changed = self.changed.contains(&symbol);
        let spreads = |site: &Site<'a>| match site.kind() {
            EdgeKind::Call | EdgeKind::Reference | EdgeKind::Write | EdgeKind::Extends => true,
            // A function that imports a name may keep it in a variable that the linker does not
            // follow.
            EdgeKind::Import => site.from().is_some(),
            EdgeKind::Overrides => false,
            // A Go or C struct comes into being wherever a variable has its type.
            _ => is_changed && !symbol.kind().is_callable() || symbol.kind() == SymbolKind::Struct,
        };
        // Calls lead to the signatures of an overloaded function, and run its one body.
        let has_no_edge = symbol.incoming_count() == 0 && symbol.kind().is_callable();
        let signatures =
            symbol.namesakes().filter(|&it| has_no_edge && edges::are_overloads(symbol, it));
        let links = [symbol].into_iter().chain(signatures).flat_map(edges::own_links);
        let mut next: Vec<_> = links.map(|link| link.site).filter(spreads).map(user_of).collect();
        next.extend(self.unconfirmed_users(symbol));
        let bases = edges::overridden(symbol);
        let has_no_user = next.is_empty()
            && bases.iter().all(|base| base.incoming().all(|it| it.kind() == EdgeKind::Overrides));
        next.extend(bases.into_iter().map(Node::Dispatches));
        next.extend(edges::runners(symbol).nth(1).map(Node::Runs));
        // A member that nothing names is a library's to call if its holder is an object, or else
        // simply unused.
        let is_in_object = symbol.owner().is_some_and(|owner| !owner.kind().is_type());
        if has_no_user && (is_in_object || is_changed)
            || conventions::is_called_unnamed(&self.cx, symbol)
        {
            next.extend(edges::holders(self.cx.graph, symbol).into_iter().map(Node::Runs));
        }

        let routes = self.routes.get(&symbol).into_iter().flatten();
        next.extend(routes.flat_map(|route| self.suite.requesting(route)).map(Node::Tests));
        if suite::is_fixture(symbol) {
            next.extend(self.suite.users_of_fixture(symbol).into_iter().map(|user| match user {
                FixtureUser::Function(function) => Node::Runs(function),
                FixtureUser::WholeFile(file) => Node::Tests(file),
            }));
        } else if has_no_user && self.is_registered(symbol) {
            next.push(Node::Loads(file));
        }
        if edges::is_test(symbol) {
            next.push(Node::Tests(file));
        }
        next
    }

    fn unconfirmed_users(&self, symbol: Symbol<'a>) -> impl Iterator<Item = Node<'a>> {
        let family = symbol.file().language().family;
        let is_hidden = symbol.flags().intersects(SymbolFlags::PRIVATE | SymbolFlags::LOCAL);
        // Reading `__call__` only inspects it, and its real uses come through its class.
        let is_protocol = conventions::is_protocol(symbol);
        let may_mean_it = move |site: &Site<'a>| {
            (site.kind() == EdgeKind::Call || site.kind() == EdgeKind::Reference && !is_protocol)
                && site.file().language().family == family
                && (!is_hidden || site.file() == symbol.file())
        };
        self.cx.graph.unresolved_named(symbol.name()).filter(may_mean_it).map(user_of)
    }

    /// Whether loading its file hands the symbol to something that calls it later.
    fn is_registered(&self, symbol: Symbol<'a>) -> bool {
        let is_hook = suite::is_shared_setup(symbol.file()) && symbol.name().starts_with("pytest_");
        symbol.owner().is_none()
            && (symbol.decorators().next().is_some() || symbol.name() == "init" || is_hook)
    }
}
