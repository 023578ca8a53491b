//! The blast radius of a change: who depends on it, which tests and routes get there, and whether
//! it is public.

mod cause;
mod changes;
pub mod covering;
mod execution;
mod reach;
mod review;
mod suite;
#[cfg(test)]
mod tests;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use cause::{Cause, Start};
use changes::Changes;
use covering::{Reason, TestFile};
use execution::Execution;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::base::model::{EdgeKind, FileKind, SymbolKind};
use crate::commands::applications::Applications;
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::commands::navigate::routes::Route;
use crate::graph::edges::Link;
use crate::graph::{Context, edges, select};
use crate::render::cite::Use;
use crate::render::source::Quoter;
use crate::render::{Answer, Page};
use crate::snapshot::{self, File, Graph, Site, Symbol};
use crate::workspace::git::diff::Diff;

#[derive(Serialize)]
pub struct Impact {
    #[serde(flatten)]
    cause: Cause,
    /// With a symbol, only files changed since this ref are reported.
    since: Option<String>,
    /// Whether the clone is too shallow to tell this branch's changes from those of that ref.
    shallow: bool,
    /// The symbols in question that code outside the repository can name.
    public_api: Vec<String>,
    /// How many of their dependents it can name.
    public_dependents: usize,
    /// Outside tests, as is `transitive`.
    direct: Vec<Use>,
    transitive: Vec<Dependent>,
    tests: Vec<TestFile>,
    /// The symbols in question that no test is known to run.
    untested: Vec<String>,
    routes: Vec<Route>,
    totals: Totals,
}

#[derive(Serialize)]
struct Dependent {
    /// `None` for the top level of a file.
    name: Option<String>,
    file: String,
    line: u32,
    hop: usize,
    /// The symbol of the hop before that it uses.
    via: String,
}

#[derive(Serialize)]
struct Totals {
    symbols: usize,
    files: usize,
}

impl Impact {
    /// Of a symbol or a file, of either on the files changed since a ref, or of all that changed
    /// since a ref.
    pub fn of(cx: &Context<'_>, subject: Option<&str>, since: Option<&str>) -> Result<Self> {
        let diff = since.map(|since| Diff::since(cx.workspace, since)).transpose()?;
        let mut changes = None;
        let (cause, mut start) = match (subject, &diff) {
            (Some(file), _) if select::is_file(cx, file) => cause::of_file(cx, file)?,
            (Some(symbol), _) => cause::of_symbol(cx, symbol)?,
            (None, Some(diff)) => cause::of_changes(cx, changes.insert(Changes::of(cx, diff))),
            (None, None) => {
                bail!("name a SYMBOL or a FILE, or pass --since REF for the impact of what changed")
            }
        };
        if let Some(diff) = diff.as_ref().filter(|_| subject.is_some()) {
            let files = |path: &String| {
                cx.graph.file_at(path).into_iter().chain(cx.graph.files_under(path))
            };
            start.only = Some(diff.paths.iter().flat_map(files).collect());
        }
        Ok(Self {
            since: since.map(str::to_owned),
            shallow: diff.is_some_and(|diff| diff.lacks_merge_base),
            ..Self::follow(cx, cause, &start, changes.as_ref())
        })
    }

    fn follow<'a>(
        cx: &Context<'a>,
        mut cause: Cause,
        start: &Start<'a>,
        changes: Option<&Changes<'a>>,
    ) -> Self {
        let broken: Vec<Symbol<'a>> = start.orphans.iter().filter_map(|site| site.from()).collect();
        let mut links: Vec<(usize, Link<'a>)> = Vec::new();
        for (in_hop, hop) in reach::hops(&start.seeds, &broken).into_iter().zip(1..) {
            let reported = in_hop.into_iter().filter(|link| start.reports(link.site.file()));
            links.extend(reported.map(|link| (hop, link)));
        }
        let in_source = || links.iter().copied().filter(|(_, link)| !edges::is_in_test(link.site));

        let execution = Execution::of(cx, &start.seeds, &start.orphans, &start.loaded);
        let untested = untested(&start.reviewed, &start.seeds, &execution);
        let applications = Applications::new(*cx);
        let mut api = cx.graph.public_api();
        api.retain(|&id| cx.graph.symbol(id).is_some_and(|it| !applications.holds(it.file())));
        let mut routes = routes(cx.graph, &start.seeds, links.iter().map(|(_, link)| link.site));
        routes.retain(|route| {
            start.reports(route.file) || route.handler.is_some_and(|it| start.reports(it.file()))
        });
        if let (Cause::Changes(set), Some(changes)) = (&mut cause, changes) {
            let behind_routes = &behind(&routes, &links);
            let evidence =
                review::Evidence { public_api: &api, behind_routes, untested: &untested };
            set.risks = review::risks(cx, changes, &start.reviewed, &evidence);
        }

        let is_public = |symbol: &&Symbol<'a>| api.contains(&symbol.id());
        let public = outermost(&start.seeds.iter().filter(is_public).copied().collect::<Vec<_>>());
        let public: BTreeSet<String> = public.into_iter().map(Symbol::qualified_name).collect();
        let dependents: FxHashSet<_> =
            in_source().filter_map(|(_, link)| link.site.from()).collect();
        let files: FxHashSet<_> = in_source().map(|(_, link)| link.site.file()).collect();
        let direct: Vec<_> = in_source().filter(|&(hop, _)| hop == 1).map(|it| it.1).collect();
        let mut quoter = Quoter::new(&cx.workspace.root);
        Self {
            cause,
            since: None,
            shallow: false,
            public_api: public.into_iter().collect(),
            public_dependents: dependents.iter().filter(is_public).count(),
            direct: without_plain_imports(&direct)
                .map(|it| Use::of_link(it, &mut quoter))
                .collect(),
            transitive: transitive(in_source()),
            tests: tests(cx, start, &links, &execution, &untested),
            untested: untested.iter().map(|symbol| symbol.qualified_name()).collect(),
            routes: routes.into_iter().map(Route::of).collect(),
            totals: Totals { symbols: dependents.len(), files: files.len() },
        }
    }

    pub fn into_test_files(self) -> TestFiles {
        let warnings = self.warnings_about_tests();
        TestFiles { tests: self.tests.into_iter().map(|test| test.file).collect(), warnings }
    }
}

/// Those of the `reviewed` symbols with code to run, of which no test runs any part.
fn untested<'a>(
    reviewed: &[Symbol<'a>],
    seeds: &[Symbol<'a>],
    execution: &Execution<'a>,
) -> Vec<Symbol<'a>> {
    let tested = seeds.iter().filter(|&&seed| execution.is_tested(seed));
    let tested: FxHashSet<_> = tested.flat_map(|seed| seed.with_owners()).collect();
    let has_code = |it: &Symbol<'a>| !matches!(it.kind(), SymbolKind::Interface | SymbolKind::Type);
    reviewed.iter().copied().filter(|it| has_code(it) && !tested.contains(it)).collect()
}

/// Each test file once, under the surest reason that it has.
fn tests<'a>(
    cx: &Context<'a>,
    start: &Start<'a>,
    links: &[(usize, Link<'a>)],
    execution: &Execution<'a>,
    untested: &[Symbol<'a>],
) -> Vec<TestFile> {
    let homes = |symbols: &[Symbol<'a>]| -> BTreeSet<File<'a>> {
        symbols.iter().map(|it| it.file()).collect()
    };
    let named = covering::named_after(cx.graph, &Vec::from_iter(homes(&start.seeds)));
    let importing = homes(untested).into_iter().flat_map(execution::nearest_importing);
    let likely = (start.changed_tests.iter().map(|&file| (file, Reason::Changed)))
        .chain(execution.tests.iter().map(|&file| (file, Reason::Possible)))
        .chain(importing.map(|file| (file, Reason::Imports)))
        .chain(named.into_iter().map(|file| (file, Reason::Name)));
    let mut reasons = BTreeMap::new();
    for (file, reason) in likely.filter(|&(file, _)| start.reports(file)) {
        reasons.entry(file.path()).or_insert((file, reason));
    }
    let sites = links.iter().map(|&(hop, link)| (hop, link.site));
    let sites = sites.chain(start.orphans.iter().map(|&site| (1, site)));
    let mut tests = covering::reached(&cx.workspace.root, sites);
    for test in &tests {
        reasons.remove(test.file.as_str());
    }
    let mut others: Vec<_> = reasons.into_values().collect();
    others.sort_by_key(|&(_, reason)| reason);
    tests.extend(others.into_iter().map(|(file, reason)| TestFile::new(file, reason)));
    tests.retain(|test| cx.graph.file_at(&test.file).is_some_and(suite::is_runnable));
    tests
}

/// The symbols that some routes run, as far as the links tell.
fn behind<'a>(
    routes: &[snapshot::Route<'a>],
    links: &[(usize, Link<'a>)],
) -> FxHashSet<Symbol<'a>> {
    // The key `None` stands for the routes themselves.
    let mut used: FxHashMap<Option<Symbol<'a>>, Vec<Symbol<'a>>> = FxHashMap::default();
    used.insert(None, routes.iter().filter_map(|route| route.handler).collect());
    for (_, Link { site, to, .. }) in links {
        let is_inline = |route: &snapshot::Route<'a>| {
            route.file == site.file() && route.lines.contains(site.line())
        };
        let users = site.from().into_iter().flat_map(edges::runners).map(Some);
        for user in users.chain(routes.iter().any(is_inline).then_some(None)) {
            used.entry(user).or_default().push(*to);
        }
    }
    let step = |user| used.get(&user).into_iter().flatten().copied().map(Some);
    edges::closure(None, step).into_iter().flatten().flat_map(Symbol::with_owners).collect()
}

/// The routes whose handler is affected, or whose registration holds an affected line.
fn routes<'a>(
    graph: Graph<'a>,
    seeds: &[Symbol<'a>],
    sites: impl Iterator<Item = Site<'a>>,
) -> Vec<snapshot::Route<'a>> {
    let mut symbols: FxHashSet<Symbol<'a>> =
        seeds.iter().copied().flat_map(edges::runners).collect();
    let mut lines = BTreeSet::new();
    for site in sites {
        symbols.extend(site.from().into_iter().flat_map(edges::runners));
        lines.insert((site.file(), site.line()));
    }
    let all = graph.files().filter(|file| file.kind() != FileKind::Test).flat_map(File::routes);
    all.filter(|route| {
        let first_from_start = lines.range((route.file, route.lines.start)..).next();
        route.handler.is_some_and(|handler| symbols.contains(&handler))
            || first_from_start
                .is_some_and(|&(file, line)| file == route.file && route.lines.contains(line))
    })
    .collect()
}

fn outermost<'a>(symbols: &[Symbol<'a>]) -> Vec<Symbol<'a>> {
    let all: FxHashSet<Symbol<'a>> = symbols.iter().copied().collect();
    symbols
        .iter()
        .copied()
        .filter(|symbol| !symbol.with_owners().skip(1).any(|owner| all.contains(&owner)))
        .collect()
}

/// An import is news only in a file that does nothing else with the name, such as a barrel.
fn without_plain_imports<'a>(links: &[Link<'a>]) -> impl Iterator<Item = Link<'a>> {
    let is_import = |link: &Link<'a>| link.site.kind() == EdgeKind::Import;
    links.chunk_by(|a, b| a.site.file() == b.site.file()).flat_map(move |links| {
        let only_imports = links.iter().all(is_import);
        links.iter().copied().filter(move |link| only_imports || !is_import(link))
    })
}

/// Each dependent once, at its nearest hop, leaving out the direct ones.
fn transitive<'a>(links: impl Iterator<Item = (usize, Link<'a>)>) -> Vec<Dependent> {
    let mut seen = FxHashSet::default();
    let mut dependents = Vec::new();
    for (hop, Link { site, to, .. }) in
        links.filter(|(_, link)| link.site.kind() != EdgeKind::Import)
    {
        let named = site.from().and_then(edges::outside_bodies);
        if seen.insert((site.file(), named)) && hop > 1 {
            let (name, file) = (named.map(Symbol::qualified_name), site.file().path().into());
            dependents.push(Dependent {
                name,
                file,
                line: site.line(),
                hop,
                via: to.qualified_name(),
            });
        }
    }
    dependents
}

/// The affected test files alone, for a test runner.
#[derive(Serialize)]
pub struct TestFiles {
    tests: BTreeSet<String>,
    /// Why passing these tests may not mean that the change is safe.
    warnings: Vec<String>,
}

impl Answer for TestFiles {
    fn write(&self, page: &mut Page) {
        for file in &self.tests {
            page.line(file);
        }
    }

    fn is_for_pipe(&self) -> bool {
        true
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

/// What a change reaches: dependents, tests, routes and public API
#[derive(clap::Args)]
pub struct Arguments {
    /// A name, Class.method, path:name or path:line; or a file, for all that is in it
    #[arg(required_unless_present = "since", value_name = "SYMBOL")]
    symbols: Vec<String>,
    /// Start from what changed since this git ref; with a SYMBOL, report only the files changed
    /// since
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// Print only the test files, one a line
    #[arg(long)]
    tests: bool,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        let since = self.since.as_deref();
        let of_change = |cx: &Context<'_>| Impact::of(cx, None, since);
        let of_target = |cx: &Context<'_>, target: &str| Impact::of(cx, Some(target), since);
        match (&self.symbols[..], self.tests) {
            ([], true) => request.ask(|cx| of_change(cx).map(Impact::into_test_files)),
            ([], false) => request.ask(of_change),
            (targets, true) => {
                request.ask_each(targets, |cx, it| of_target(cx, it).map(Impact::into_test_files))
            }
            (targets, false) => request.ask_each(targets, of_target),
        }
    }
}
