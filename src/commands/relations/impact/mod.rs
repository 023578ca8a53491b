//! The blast radius of a change: who depends on it, which tests and routes get there, and whether
//! it is public.

pub mod changes;
pub mod covering;
mod reach;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use changes::{Changes, Removed};
use covering::{Reason, TestFile};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::base::model::{EdgeKind, FileKind};
use crate::commands::arguments::{Budget, Run, SYMBOL};
use crate::commands::ask::{Reply, Request};
use crate::commands::navigate::routes::Route;
use crate::graph::edges::Link;
use crate::graph::{Context, edges, select};
use crate::render::cite::{Definition, Doubts, Subject, Use};
use crate::render::source::Quoter;
use crate::render::{Answer, Page};
use crate::snapshot::{File, Graph, Site, Symbol};
use crate::workspace::git::diff::Diff;

#[derive(Serialize)]
pub struct Impact {
    #[serde(flatten)]
    cause: Cause,
    /// With a symbol, only files changed since this ref are reported.
    since: Option<String>,
    /// The symbols in question that code outside the repository can name.
    public_api: Vec<String>,
    /// How many of their dependents it can name.
    public_dependents: usize,
    /// Outside tests, as is `transitive`.
    direct: Vec<Use>,
    transitive: Vec<Dependent>,
    tests: Vec<TestFile>,
    routes: Vec<Route>,
    totals: Totals,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Cause {
    Symbol { symbol: Box<Subject>, doubts: Doubts },
    Changes(ChangeSet),
}

#[derive(Serialize)]
struct ChangeSet {
    changed_files: Vec<String>,
    changed: Vec<Definition>,
    removed: Vec<Removed>,
    /// Uses that lead nowhere and bear a removed name.
    orphans: Vec<Use>,
    /// Changed files whose effect the graph cannot tell.
    unindexed: Vec<String>,
    unresolved_calls: usize,
    skipped_files: usize,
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

/// What is in question, before anything is followed.
struct Start<'a> {
    seeds: Vec<Symbol<'a>>,
    /// Affected, though no edge leads from them to a seed.
    orphans: Vec<Site<'a>>,
    /// Tests that are affected whatever they call.
    tests: Vec<(File<'a>, Reason)>,
    /// The only files to report.
    only: Option<FxHashSet<File<'a>>>,
}

impl Impact {
    /// Of a symbol, of a symbol on the files changed since a ref, or of all that changed since a
    /// ref.
    pub fn of(cx: &Context<'_>, symbol: Option<&str>, since: Option<&str>) -> Result<Self> {
        let diff = since.map(|since| Diff::since(cx.workspace, since)).transpose()?;
        let (cause, start) = match (symbol, &diff) {
            (Some(symbol), diff) => from_symbol(cx, symbol, diff.as_ref())?,
            (None, Some(diff)) => from_changes(cx, &Changes::of(cx, diff)),
            (None, None) => {
                bail!("name a SYMBOL, or pass --since REF for the impact of what changed")
            }
        };
        Ok(Self::follow(cx, cause, start, since))
    }

    fn follow<'a>(cx: &Context<'a>, cause: Cause, start: Start<'a>, since: Option<&str>) -> Self {
        let root = &cx.workspace.root;
        let is_reported =
            |file: File<'a>| start.only.as_ref().is_none_or(|only| only.contains(&file));
        let broken: Vec<Symbol<'a>> = start.orphans.iter().filter_map(|site| site.from()).collect();
        let mut hops = reach::hops(&start.seeds, &broken);
        hops.iter_mut().for_each(|links| links.retain(|link| is_reported(link.site.file())));
        let links = || {
            hops.iter().zip(1..).flat_map(|(links, hop)| links.iter().map(move |&link| (hop, link)))
        };
        let in_source = || links().filter(|(_, link)| !edges::is_in_test(link.site));

        let sites = links()
            .map(|(hop, link)| (hop, link.site))
            .chain(start.orphans.iter().map(|&site| (1, site)));
        let mut tests = covering::reached(root, sites);
        let likely = likely_tests(cx.graph, &start, in_source().map(|(_, link)| link.site));
        let mut listed: FxHashSet<String> = tests.iter().map(|test| test.file.clone()).collect();
        let likely = likely
            .into_iter()
            .filter(|&(file, _)| is_reported(file) && listed.insert(file.path().into()));
        tests.extend(likely.map(|(file, reason)| TestFile::new(file, reason)));

        let api = cx.graph.public_api();
        let dependents: FxHashSet<Symbol<'a>> =
            in_source().filter_map(|(_, link)| link.site.from()).collect();
        let is_public = |symbol: &&Symbol<'a>| api.contains(&symbol.id());
        let public = outermost(&start.seeds.iter().filter(is_public).copied().collect::<Vec<_>>());
        let mut routes = routes(cx.graph, &start.seeds, links().map(|(_, link)| link.site));
        routes.retain(|route| {
            is_reported(route.file) || route.handler.is_some_and(|it| is_reported(it.file()))
        });
        let direct: Vec<Link<'a>> =
            in_source().filter(|&(hop, _)| hop == 1).map(|(_, link)| link).collect();
        let mut quoter = Quoter::new(root);
        Self {
            cause,
            since: since.map(str::to_owned),
            public_api: public
                .into_iter()
                .map(Symbol::qualified_name)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
            public_dependents: dependents.iter().filter(is_public).count(),
            direct: without_plain_imports(&direct)
                .map(|link| Use::of_link(link, &mut quoter))
                .collect(),
            transitive: transitive(in_source()),
            tests,
            routes: routes.into_iter().map(Route::of).collect(),
            totals: Totals {
                symbols: dependents.len(),
                files: in_source()
                    .map(|(_, link)| link.site.file())
                    .collect::<FxHashSet<_>>()
                    .len(),
            },
        }
    }

    pub fn into_test_files(self) -> TestFiles {
        TestFiles { tests: self.tests.into_iter().map(|test| test.file).collect() }
    }
}

fn from_symbol<'a>(
    cx: &Context<'a>,
    symbol: &str,
    diff: Option<&Diff<'_>>,
) -> Result<(Cause, Start<'a>)> {
    let selection = select::symbol(cx, symbol)?;
    let is_part =
        |symbol: &Symbol<'a>| symbol.with_owners().any(|owner| selection.all.contains(&owner));
    let changed =
        |path: &String| cx.graph.file_at(path).into_iter().chain(cx.graph.files_under(path));
    let start = Start {
        seeds: selection
            .first
            .file()
            .symbols()
            .filter(is_part)
            .chain(edges::detached_methods(cx.graph, selection.first))
            .collect(),
        orphans: Vec::new(),
        tests: Vec::new(),
        only: diff.map(|diff| diff.paths.iter().flat_map(changed).collect()),
    };
    Ok((
        Cause::Symbol {
            symbol: Box::new(Subject::of(&selection)),
            doubts: Doubts::about(cx, selection.first),
        },
        start,
    ))
}

fn from_changes<'a>(cx: &Context<'a>, changes: &Changes<'a>) -> (Cause, Start<'a>) {
    let orphans = changes.orphans(cx.graph);
    let mut quoter = Quoter::new(&cx.workspace.root);
    let names: BTreeMap<&str, Symbol<'a>> =
        changes.symbols.iter().map(|&symbol| (symbol.name(), symbol)).collect();
    let described = ChangeSet {
        changed_files: changes.files.iter().map(|file| file.path().into()).collect(),
        changed: outermost(&changes.symbols).into_iter().map(Definition::of).collect(),
        removed: changes.removed.clone(),
        orphans: orphans.iter().map(|&site| Use::of(site, &mut quoter)).collect(),
        unindexed: changes.unindexed.clone(),
        unresolved_calls: names
            .into_values()
            .map(|symbol| Doubts::unresolved_calls(cx.graph, symbol))
            .sum(),
        skipped_files: cx.graph.skipped().len(),
    };
    let has_changed_test = |file: &&File<'a>| {
        file.kind() == FileKind::Test
            || changes.symbols.iter().any(|&it| it.file() == **file && edges::is_test(it))
    };
    let loaders = |&file: &File<'a>| {
        edges::closure(file, |file| {
            file.importers().filter(|import| import.is_eager()).map(|import| import.from)
        })
    };
    let loading =
        changes.loaded.iter().flat_map(loaders).filter(|file| file.kind() == FileKind::Test);
    let changed_tests =
        changes.files.iter().filter(has_changed_test).map(|&file| (file, Reason::Changed));
    let tests = changed_tests.chain(loading.map(|file| (file, Reason::Imports))).collect();
    (
        Cause::Changes(described),
        Start { seeds: changes.symbols.clone(), orphans, tests, only: None },
    )
}

/// Tests that no edge leads from: those that load affected top-level code, and those named after a
/// file in question.
fn likely_tests<'a>(
    graph: Graph<'a>,
    start: &Start<'a>,
    sites: impl Iterator<Item = Site<'a>>,
) -> Vec<(File<'a>, Reason)> {
    let run_on_load = sites.filter(|site| site.from().is_none() && site.kind() != EdgeKind::Import);
    let loaded: BTreeSet<File<'a>> = run_on_load.map(Site::file).collect();
    let loading = loaded.into_iter().flat_map(File::importers).map(|import| import.from);
    let homes: BTreeSet<File<'a>> = start.seeds.iter().map(|seed| seed.file()).collect();
    let named = covering::named_after(graph, &Vec::from_iter(homes));
    let loading =
        loading.filter(|file| file.kind() == FileKind::Test).map(|file| (file, Reason::Imports));
    start
        .tests
        .iter()
        .copied()
        .chain(loading)
        .chain(named.into_iter().map(|file| (file, Reason::Name)))
        .collect()
}

/// The routes whose handler is affected, or whose registration holds an affected line.
fn routes<'a>(
    graph: Graph<'a>,
    seeds: &[Symbol<'a>],
    sites: impl Iterator<Item = Site<'a>>,
) -> Vec<crate::snapshot::Route<'a>> {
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
}

impl Answer for TestFiles {
    fn write(&self, page: &mut Page) {
        self.tests.iter().for_each(|file| page.line(file));
    }

    fn is_for_pipe(&self) -> bool {
        true
    }
}

/// What a change reaches: dependents, tests, routes and public API
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = SYMBOL, required_unless_present = "since")]
    symbol: Option<String>,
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
        let impact =
            |cx: &Context<'_>| Impact::of(cx, self.symbol.as_deref(), self.since.as_deref());
        match self.tests {
            true => request.ask(|cx| impact(cx).map(Impact::into_test_files)),
            false => request.ask(impact),
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    fn impact(files: &str, symbol: &str) -> String {
        answer(&Repo::new(files), |cx| Impact::of(cx, Some(symbol), None))
    }

    #[test]
    fn it_reaches_callers_routes_tests_and_the_public_api() {
        let files = r#"
//- package.json
{"name": "shop", "main": "src/till.ts"}
//- src/price.ts
export function round() {}
//- src/till.ts
import { round } from './price';
export function close() { round(); }
export function open() {}
//- src/web.ts
import express from 'express';
import { close, open } from './till';
const app = express();
function endDay() { close(); }
app.post('/end', endDay);
app.get('/inline', () => {
  close();
});
app.get('/open', open);
//- test/till.test.ts
import { close, open } from '../src/till';
test('closes', () => close());
test('opens', () => open());
//- test/price.test.ts
//- test/other.test.ts
"#;
        expect![[r#"
            Impact of round (function, src/price.ts:1)
            Reaches 2 symbols in 2 files, 2 test files, 2 routes
            Public API: no; it reaches 1 public symbol
            Direct: 1 use in 1 file
            src/till.ts:2 close | export function close() { round(); }
            Routes:
              POST /end → endDay src/web.ts:4
              GET /inline → src/web.ts:6
            Tests:
              test/till.test.ts [2 hops] ("closes")
              test/price.test.ts [by file name]
            Transitive:
              src/web.ts:4 endDay, (top level) [hop 2, via close]
            Not counted: 0 unresolved calls named round; 0 files skipped.
        "#]]
        .assert_eq(&impact(files, "round"));
    }

    #[test]
    fn a_type_reaches_the_types_made_of_it_and_the_users_of_its_members() {
        let files = "
//- a.ts
interface Money { cents: number }
type Price = { net: Money };
function format(price: Price) {}
function print() { format(JSON.parse('')); }
function unrelated() {}
";
        expect![[r#"
            Impact of Money (interface, a.ts:1)
            Reaches 3 symbols in 1 file, 0 test files, 0 routes
            Public API: no
            Direct: 1 use in 1 file
            a.ts:2 Price.net [uses-type] | type Price = { net: Money };
            Transitive:
              a.ts:3 format [hop 2, via Price]
              a.ts:4 print [hop 3, via format]
            Not counted: 0 unresolved calls named Money; 0 files skipped.
        "#]]
        .assert_eq(&impact(files, "Money"));
    }
}
