//! What a note or a label is about, kept in a form that finds it again after the code has changed.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::paths::{file_name, is_within};
use crate::base::state;
use crate::snapshot::{File, Graph, Symbol};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// From the root, which is `""`.
    pub path: String,
    /// With its owners in front. Without one, the file or the folder is meant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// A hash of its text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    body: Option<String>,
    /// What looked like it already then, and so is not what it has become.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    twins: Vec<String>,
}

/// Where an anchor leads today.
#[derive(Clone, Copy, PartialEq)]
pub enum Place<'a> {
    /// The first declaration of its name in its file.
    Symbol(Symbol<'a>),
    /// A file or a folder.
    Path(&'a str),
}

impl Anchor {
    pub fn at(graph: Graph<'_>, root: &Path, place: Place<'_>) -> Self {
        match place {
            Place::Symbol(symbol) => {
                let text = symbol.file().read(root).unwrap_or_default();
                let (path, name) = (symbol.file().path().into(), Some(symbol.qualified_name()));
                let anchor =
                    Self { path, symbol: name, body: Some(body(symbol, &text)), twins: Vec::new() };
                let others = anchor
                    .namesakes(graph)
                    .chain(anchor.copies(symbol.file(), &text))
                    .map(Place::Symbol);
                Self {
                    twins: others.filter(|&other| !other.is(place)).map(Place::key).collect(),
                    ..anchor
                }
            }
            Place::Path(path) => {
                let body = graph.file_at(path).map(content);
                let anchor = Self { path: path.into(), symbol: None, body, twins: Vec::new() };
                let others = anchor.similar_files(graph).map(|file| Place::Path(file.path()));
                Self {
                    twins: others.filter(|&other| other != place).map(Place::key).collect(),
                    ..anchor
                }
            }
        }
    }

    /// Where it was; else the one new place with its name, or with its text. `None` when it is
    /// gone.
    pub fn follow<'a>(&'a self, graph: Graph<'a>, root: &Path) -> Option<Place<'a>> {
        let home = graph.file_at(&self.path);
        if self.symbol.is_none() {
            if home.is_some() || root.join(&self.path).exists() {
                return Some(Place::Path(&self.path));
            }
            return self.successor(
                self.similar_files(graph).map(|file| Place::Path(file.path())),
                graph,
                root,
            );
        }
        let in_place =
            home.and_then(|home| self.namesakes(graph).find(|symbol| symbol.file() == home));
        let moved = || self.successor(self.namesakes(graph).map(Place::Symbol), graph, root);
        let renamed = || {
            self.successor(self.copies(home?, &home?.read(root)?).map(Place::Symbol), graph, root)
        };
        in_place.map(Place::Symbol).or_else(moved).or_else(renamed)
    }

    /// Whether a symbol's text differs from what it was, apart from its name and its layout.
    pub fn has_changed(&self, symbol: Symbol<'_>, root: &Path) -> bool {
        self.body
            .as_ref()
            .zip(symbol.file().read(root))
            .is_some_and(|(old, text)| *old != body(symbol, &text))
    }

    /// The only new one, or among several the only one that is unchanged.
    fn successor<'a>(
        &self,
        places: impl Iterator<Item = Place<'a>>,
        graph: Graph<'a>,
        root: &Path,
    ) -> Option<Place<'a>> {
        let mut places: Vec<Place<'a>> =
            places.filter(|place| !self.twins.contains(&place.key())).collect();
        places.dedup_by(|later, first| later.is(*first));
        if places.len() > 1 {
            places.retain(|&place| match place {
                Place::Symbol(symbol) => !self.has_changed(symbol, root),
                Place::Path(path) => graph.file_at(path).map(content) == self.body,
            });
        }
        places.pop().filter(|_| places.is_empty())
    }

    fn namesakes<'a>(&self, graph: Graph<'a>) -> impl Iterator<Item = Symbol<'a>> {
        let name = self.symbol.as_deref().unwrap_or_default();
        // A name may hold dots itself.
        let tails =
            [name].into_iter().chain(name.match_indices('.').map(|(at, _)| &name[at + 1..]));
        tails
            .flat_map(move |tail| graph.symbols_named(tail))
            .filter(move |symbol| symbol.qualified_name() == name)
    }

    fn copies<'a>(&self, file: File<'a>, text: &str) -> impl Iterator<Item = Symbol<'a>> {
        let lines: Vec<&str> = text.lines().collect();
        file.symbols()
            .filter(move |&symbol| self.body.as_deref() == Some(&body_among(symbol, &lines)))
    }

    fn similar_files<'a>(&self, graph: Graph<'a>) -> impl Iterator<Item = File<'a>> {
        let has_its_name = |file: File<'_>| file_name(file.path()) == file_name(&self.path);
        let is_similar = move |&file: &File<'_>| {
            has_its_name(file) || self.body.as_deref() == Some(&content(file))
        };
        graph.files().filter(|_| self.body.is_some()).filter(is_similar)
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.symbol {
            Some(symbol) => write!(out, "{}:{symbol}", self.path),
            None => Place::Path(&self.path).fmt(out),
        }
    }
}

impl<'a> Place<'a> {
    pub fn path(self) -> &'a str {
        match self {
            Self::Symbol(symbol) => symbol.file().path(),
            Self::Path(path) => path,
        }
    }

    /// Overloads are one place.
    pub fn is(self, other: Place<'_>) -> bool {
        match (self, other) {
            (Self::Symbol(a), Place::Symbol(b)) => {
                a.file() == b.file() && a.qualified_name() == b.qualified_name()
            }
            (Self::Path(a), Place::Path(b)) => a == b,
            _ => false,
        }
    }

    /// Whether it is the other place, or lies around it.
    pub fn holds(self, other: Place<'_>) -> bool {
        match (self, other) {
            (Self::Path(path), _) => is_within(other.path(), path),
            (_, Place::Symbol(inner)) => {
                inner.with_owners().any(|owner| self.is(Place::Symbol(owner)))
            }
            _ => false,
        }
    }

    /// Short, and names no file that may be hidden later.
    fn key(self) -> String {
        format!("{:08x}", state::stable_hash(self.to_string().as_bytes()) as u32)
    }
}

/// As an argument that means it.
impl fmt::Display for Place<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Symbol(symbol) => {
                write!(out, "{}:{}", symbol.file().path(), symbol.qualified_name())
            }
            Self::Path(path) => out.write_str(if path.is_empty() { "." } else { path }),
        }
    }
}

fn content(file: File<'_>) -> String {
    format!("{:032x}", u128::from_be_bytes(file.hash()))
}

/// Of the last declaration of its name, which among overloads has the body.
fn body(symbol: Symbol<'_>, text: &str) -> String {
    let last = symbol
        .file()
        .symbols()
        .rfind(|&it| it.name() == symbol.name() && Place::Symbol(it).is(Place::Symbol(symbol)));
    body_among(last.unwrap_or(symbol), &Vec::from_iter(text.lines()))
}

/// Stored, so it must stay the same in every release. A symbol that moves is often exported anew.
fn body_among(symbol: Symbol<'_>, lines: &[&str]) -> String {
    let range = symbol.lines();
    let own =
        lines.iter().skip(range.start.saturating_sub(1) as usize).take(range.count() as usize);
    let words = own
        .flat_map(|line| line.split_whitespace())
        .filter(|word| !["export", "pub"].contains(word));
    format!(
        "{:016x}",
        state::stable_hash(words.collect::<String>().replace(symbol.name(), "").as_bytes())
    )
}
