//! Small repositories for unit tests.

mod core;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::base::model::Topic;
use crate::graph::Context;
use crate::graph::miss::Miss;
use crate::index::{Options, refresh};
use crate::render::{Answer, Page};
use crate::snapshot::{Graph, Site, Snapshot, Symbol};
use crate::workspace::Workspace;

/// Starts the end of a fixture's line, which says where the line leads.
pub const MARK: &str = " ==> ";

/// An indexed folder whose state lies beside it, far from the real home.
pub struct Repo {
    pub workspace: Workspace,
    snapshot: Snapshot,
    _removed_on_drop: TempDir,
}

impl Repo {
    /// Each file opens with a line such as `//- src/a.ts`.
    pub fn new(files: &str) -> Self {
        let scratch = tempfile::Builder::new().prefix("codegraph-test-").tempdir().unwrap();
        let folder = dunce::canonicalize(scratch.path()).unwrap();
        let root = folder.join("repo");
        fs::create_dir(&root).unwrap();
        let mut workspace = Workspace::at(root.clone(), root, crate::index::HOST).unwrap();
        workspace.state_home = Some(folder.join("state"));
        fixture_files(files).for_each(|(path, content)| write(&workspace, path, content));
        let snapshot = refresh(&workspace, Options::default()).unwrap().snapshot;
        Self { workspace, snapshot, _removed_on_drop: scratch }
    }

    pub fn graph(&self) -> Graph<'_> {
        self.snapshot.graph().unwrap()
    }

    /// Leaves the graph stale until [`Self::refresh`].
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        write(&self.workspace, path, content);
    }

    /// Gives the number of files that were parsed.
    pub fn refresh(&mut self) -> usize {
        self.refresh_counting().0
    }

    /// Gives the numbers of files that were parsed and linked.
    pub fn refresh_counting(&mut self) -> (usize, usize) {
        let refreshed = refresh(&self.workspace, Options::default()).unwrap();
        assert_eq!(refreshed.caveat, None);
        self.snapshot = refreshed.snapshot;
        (refreshed.parsed, refreshed.linked)
    }
}

/// All that a snapshot says of the code, for comparing two.
pub fn described(graph: Graph<'_>) -> String {
    let mut out = Vec::new();
    crate::commands::reports::export::write_json_lines(graph, &mut out).unwrap();
    for file in graph.files() {
        let importers: Vec<_> = file.importers().map(|import| import.from.path()).collect();
        let exports: Vec<_> =
            file.exports().map(|export| (export.name, export.symbol.map(Symbol::id))).collect();
        let symbols: Vec<_> = file
            .symbols()
            .map(|symbol| (symbol.id(), symbol.flags(), found_by_index(symbol)))
            .collect();
        writeln!(out, "{} {:?} {importers:?} {exports:?} {symbols:?}", file.path(), file.doc())
            .unwrap();
    }
    graph
        .entries()
        .for_each(|entry| writeln!(out, "{} {}", entry.label, entry.file.path()).unwrap());
    writeln!(out, "{} {:?}", graph.symbol_count(), Vec::from_iter(graph.symbol_names())).unwrap();
    writeln!(out, "{:?}", Vec::from_iter(graph.skipped())).unwrap();
    Topic::ALL.iter().flat_map(|&it| graph.brief(it)).for_each(|it| writeln!(out, "{it}").unwrap());
    String::from_utf8(out).unwrap()
}

/// What each of the snapshot's indexes gives for a symbol.
fn found_by_index(symbol: Symbol<'_>) -> impl std::fmt::Debug {
    let graph = symbol.file().graph;
    let place = |site: Site<'_>| (site.file().id(), site.line());
    (
        (symbol.incoming_count(), Vec::from_iter(symbol.incoming().map(place))),
        Vec::from_iter(graph.unresolved_named(symbol.name()).map(place)),
        Vec::from_iter(symbol.namesakes().map(Symbol::id)),
        graph.symbol(symbol.id()).map(|same| same.line()),
    )
}

/// The path and the text of each file.
pub fn fixture_files(fixture: &str) -> impl Iterator<Item = (&str, &str)> {
    fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap())
}

pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// With the marks that say where its lines lead.
pub fn marked_language_fixture(language: &str) -> String {
    fs::read_to_string(fixture_path(&format!("languages/{language}.txt"))).unwrap()
}

pub fn language_fixture(language: &str) -> String {
    unmarked(&marked_language_fixture(language))
}

pub fn unmarked(fixture: &str) -> String {
    fixture.lines().flat_map(|line| [line.split(MARK).next().unwrap(), "\n"]).collect()
}

fn write(workspace: &Workspace, path: &str, content: impl AsRef<[u8]>) {
    let path = workspace.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// The whole text of the answer to a question about a test repository, or of its error.
pub fn answer<A: Answer>(
    repo: &Repo,
    question: impl FnOnce(&Context<'_>) -> anyhow::Result<A>,
) -> String {
    match question(&Context { graph: repo.graph(), workspace: &repo.workspace })
        .map_err(|error| error.downcast::<Miss>())
    {
        Ok(answer) => Page::render(usize::MAX, |page| answer.write(page)),
        Err(Ok(miss)) => Page::render(usize::MAX, |page| miss.write(page)),
        Err(Err(error)) => format!("error: {error:#}"),
    }
}

/// Those with a reader of their own, and so with a fixture.
pub fn parsed_languages() -> impl Iterator<Item = &'static crate::lang::Language> {
    crate::lang::LANGUAGES
        .iter()
        .copied()
        .filter(|language| !language.definition_keywords.is_empty())
}
