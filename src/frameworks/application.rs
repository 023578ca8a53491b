//! What the frameworks read from, and what they add to.

use std::path::Path;

use rayon::prelude::*;

use super::findings::{Definition, Edge, End, Findings};
use super::manifests::Signs;
use super::syntax::Source;
use super::tables::Tables;
use crate::base::model::{EdgeKind, FileKind, Lines, Resolution, SymbolKind};
use crate::graph::edges;
use crate::snapshot::word_filter::Probe;
use crate::snapshot::{File, Graph, Symbol};

pub struct Application<'a> {
    pub graph: Graph<'a>,
    pub root: &'a Path,
    pub signs: &'a Signs,
    pub routes: Vec<Route<'a>>,
    pub tables: Tables<'a>,
    pub findings: Findings,
}

#[derive(Clone)]
pub struct Route<'a> {
    pub file: File<'a>,
    pub lines: Lines,
    /// In capitals, or `ANY`.
    pub method: String,
    pub path: String,
    pub handler: Option<Symbol<'a>>,
    /// What code calls it by, when it has a name: `orders.show`, or `Service/Method` for an RPC.
    pub name: String,
}

impl<'a> Application<'a> {
    pub fn new(graph: Graph<'a>, root: &'a Path, signs: &'a Signs) -> Self {
        let routes = graph.files().flat_map(File::routes).map(|route| Route {
            file: route.file,
            lines: route.lines,
            method: route.method.into(),
            path: route.path,
            handler: route.handler,
            name: String::new(),
        });
        let (routes, tables) = (routes.collect(), Tables::default());
        Self { graph, root, signs, routes, tables, findings: Findings::default() }
    }

    pub fn source(&self, file: File<'a>) -> Option<Source<'a>> {
        Source::of(file, self.root)
    }

    /// Outside tests, in the order of their paths.
    pub fn sources(&self, is_wanted: impl Fn(File<'a>) -> bool) -> Vec<Source<'a>> {
        let files = self.graph.files().filter(|&it| it.kind() != FileKind::Test && is_wanted(it));
        files.filter_map(|file| self.source(file)).collect()
    }

    /// The same, of a family of languages and with any of some words, which spaces separate.
    pub fn sources_with(&self, family: &str, words: &str) -> Vec<Source<'a>> {
        let words: Vec<&str> = words.split(' ').collect();
        let is_wanted =
            |file: &File<'_>| file.kind() != FileKind::Test && file.language().family == family;
        self.holding(self.graph.files().filter(is_wanted).collect(), &words)
    }

    /// Those of some files in which any of some words stands. Only these count as read, so that an
    /// edit to one that merely passed its word filter does not make the pass run again.
    pub fn holding(&self, files: Vec<File<'a>>, words: &[&str]) -> Vec<Source<'a>> {
        let probes: Vec<Probe> = words.iter().copied().map(Probe::new).collect();
        let suspects = files.into_iter().filter(|it| probes.iter().any(|word| it.may_hold(word)));
        let root = self.root;
        let holds = |file: &File<'_>| {
            let text = file.unrecorded().read(root).unwrap_or_default();
            words.iter().any(|word| has_word(&text, word))
        };
        let holders = Vec::from_iter(suspects).into_par_iter().filter(holds);
        holders.filter_map(|file| Source::of(file, root)).collect()
    }

    /// The parts of the path are joined by one slash each.
    pub fn serve(
        &mut self,
        (file, lines): (File<'a>, Lines),
        method: &str,
        path: &[&str],
        handler: Option<Symbol<'a>>,
    ) -> &mut Route<'a> {
        let (method, path) = (method.to_ascii_uppercase(), joined(path));
        let at = self.routes.len();
        self.routes.push(Route { file, lines, method, path, handler, name: String::new() });
        &mut self.routes[at]
    }

    pub fn define(
        &mut self,
        (file, lines): (File<'a>, Lines),
        kind: SymbolKind,
        name: &str,
        owner: Option<usize>,
        signature: String,
    ) -> usize {
        let definitions = &mut self.findings.definitions;
        let name = name.into();
        definitions.push(Definition { file: file.id(), name, kind, lines, owner, signature });
        definitions.len() - 1
    }

    /// Adds an edge that only a convention gives. `name` is what the line calls its target.
    pub fn link(
        &mut self,
        (file, line): (File<'a>, u32),
        kind: EdgeKind,
        name: &str,
        to: End,
    ) -> &mut Edge {
        let around = |it: &Definition| it.file == file.id() && it.lines.contains(line);
        let from = file.symbol_at(line).map(|symbol| End::Linked(symbol.id()));
        let from =
            from.or_else(|| self.findings.definitions.iter().rposition(around).map(End::Found));
        let (edges, name, resolution) =
            (&mut self.findings.edges, name.into(), Resolution::Conventional);
        let at = edges.len();
        edges.push(Edge { file: file.id(), line, from, to, name, kind, resolution });
        &mut edges[at]
    }

    pub fn report(&mut self, file: File<'a>, problem: &str) {
        self.findings.problems.push((file.path().into(), problem.into()));
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let is_part = |at: Option<usize>| {
        let byte = at.and_then(|at| text.as_bytes().get(at));
        byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let mut found = memchr::memmem::find_iter(text.as_bytes(), word);
    found.any(|at| !is_part(at.checked_sub(1)) && !is_part(Some(at + word.len())))
}

/// Keeps a slash at the end, which matters to some routers.
pub fn joined(parts: &[&str]) -> String {
    let names: Vec<&str> =
        parts.iter().flat_map(|it| it.split('/')).filter(|it| !it.is_empty()).collect();
    let keeps_slash = parts.last().is_some_and(|last| last.ends_with('/') && last.len() > 1);
    format!("/{}{}", names.join("/"), if keeps_slash { "/" } else { "" })
}

/// A class, then what it derives from, the nearest first.
pub fn lineage(class: Symbol<'_>) -> Vec<Symbol<'_>> {
    let mut all = vec![class];
    let mut at = 0;
    while let Some(&next) = all.get(at) {
        let bases: Vec<_> =
            edges::supertypes(next).into_iter().filter(|it| !all.contains(it)).collect();
        all.extend(bases);
        at += 1;
    }
    all
}

/// Its own or an inherited one.
pub fn member<'a>(class: Symbol<'a>, name: &str) -> Option<Symbol<'a>> {
    lineage(class).into_iter().flat_map(Symbol::members).find(|member| member.name() == name)
}

/// The names of the libraries' classes that a class derives from, each after its qualifiers. A base
/// of the repository's own is left out, whatever it is called.
pub fn library_bases(class: Symbol<'_>) -> Vec<&str> {
    let mut names = Vec::new();
    for class in lineage(class) {
        let own = edges::supertypes(class);
        let head = class.signature().split_once(class.name()).map_or("", |it| it.1);
        let words = head.split(|c: char| !c.is_alphanumeric() && c != '_');
        names.extend(words.filter(|it| !it.is_empty() && own.iter().all(|own| own.name() != *it)));
    }
    names
}

pub fn classes(file: File<'_>) -> impl Iterator<Item = Symbol<'_>> {
    file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Class)
}

pub fn methods(class: Symbol<'_>) -> impl Iterator<Item = Symbol<'_>> {
    class.members().filter(|member| member.kind() == SymbolKind::Method)
}

/// Where a symbol stands, for [`Application::serve`].
pub fn place(symbol: Symbol<'_>) -> (File<'_>, Lines) {
    (symbol.file(), symbol.lines())
}
