//! The pieces that answers are made of: a symbol, a use of one, and what the graph cannot vouch
//! for.

use std::fmt;

use serde::Serialize;

use super::Page;
use super::page::{bracketed, count, quoted, some_of};
use super::source::Quoter;
use crate::base::model::{EdgeKind, Lines, Resolution, SymbolKind};
use crate::graph::edges::Link;
use crate::graph::select::{LooseLine, Selection, is_same_declaration, named};
use crate::snapshot::{Graph, Site, Symbol};

#[derive(Clone, Serialize)]
pub struct Definition {
    /// With its owners in front.
    pub name: String,
    pub kind: SymbolKind,
    pub file: String,
    #[serde(flatten)]
    pub lines: Lines,
    pub signature: String,
    pub doc: String,
    pub exported: bool,
}

impl Definition {
    pub fn of(symbol: Symbol<'_>) -> Self {
        Self {
            name: symbol.qualified_name(),
            kind: symbol.kind(),
            file: symbol.file().path().into(),
            lines: symbol.lines(),
            signature: symbol.signature().into(),
            doc: symbol.doc().into(),
            exported: symbol.is_exported(),
        }
    }

    /// `name path:lines`, without the path where it is that of the file just named.
    pub fn cite_after(&self, last_file: &str) -> String {
        format!(
            "{} {}:{}",
            self.name,
            if self.file == last_file { "" } else { &self.file },
            self.lines
        )
    }

    /// A SYMBOL argument that means this one, ready for a shell.
    pub fn selector(&self) -> String {
        quoted(&format!("{}:{}", self.file, self.name)).into_owned()
    }
}

impl fmt::Display for Definition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({}, {}:{})", self.name, self.kind, self.file, self.lines)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Exact,
    Inferred,
    /// A match by name alone.
    Guess,
}

impl Confidence {
    pub fn of(site: Site<'_>) -> Self {
        match site.resolution() {
            Resolution::Exact | Resolution::Outside => Self::Exact,
            Resolution::Inferred | Resolution::Conventional | Resolution::Requested => {
                Self::Inferred
            }
            Resolution::Unknown => Self::Guess,
        }
    }
}

/// A place where a name is used.
#[derive(Serialize)]
pub struct Use {
    pub file: String,
    pub line: u32,
    pub kind: EdgeKind,
    pub confidence: Confidence,
    /// The symbol around it. `None` at the top level of a file.
    pub from: Option<String>,
    /// The symbol that it reaches.
    pub to: Option<String>,
    /// The member of an interface or base class that it names, when it reaches `to` only by
    /// dispatch.
    pub through: Option<String>,
    /// How a framework joins it to `to`: `convention`, or `request` with its method and path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    pub text: String,
}

impl Use {
    pub fn of_link<'a>(link: Link<'a>, quoter: &mut Quoter<'a>) -> Self {
        let to = Some(link.to.qualified_name());
        let through = link.through.map(Symbol::qualified_name);
        Self { to, through, ..Self::of(link.site, quoter) }
    }

    pub fn of<'a>(site: Site<'a>, quoter: &mut Quoter<'a>) -> Self {
        Self {
            file: site.file().path().into(),
            line: site.line(),
            kind: site.kind(),
            confidence: Confidence::of(site),
            from: site.from().map(Symbol::qualified_name),
            to: site.to().map(Symbol::qualified_name),
            through: None,
            via: via(site),
            text: quoter.quote(site.file(), site.line(), site.name()),
        }
    }
}

/// A line for each use. A path is given once for a run of uses in one file; `mark` labels a use, or
/// gives `""`.
pub fn write_uses<'a>(
    page: &mut Page,
    uses: impl IntoIterator<Item = &'a Use>,
    mark: impl Fn(&Use) -> String,
) {
    let mut last_file = "";
    for used in uses {
        let file = if used.file == last_file { "  " } else { &used.file };
        last_file = &used.file;
        let from = used.from.as_ref().map_or_else(String::new, |from| format!(" {from}"));
        let through = used.through.as_ref().map(|base| format!("through {base}"));
        let marks: Vec<String> = [mark(used)]
            .into_iter()
            .filter(|mark| !mark.is_empty())
            .chain(through)
            .chain(used.via.clone())
            .collect();
        let marks = bracketed(&marks);
        page.line(format_args!("{file}:{}{from}{marks} | {}", used.line, used.text));
    }
}

/// `3 calls in 2 files`, for uses in the order of their paths.
pub fn spread(uses: &[Use], noun: &str) -> String {
    format!(
        "{} in {}",
        count(uses.len(), noun),
        count(uses.chunk_by(|a, b| a.file == b.file).count(), "file")
    )
}

/// What an answer is about.
#[derive(Serialize)]
pub struct Subject {
    #[serde(flatten)]
    pub definition: Definition,
    /// Selectors for the other symbols that the argument could have meant.
    pub namesakes: Vec<String>,
    /// Set when `path:line` named a line that does not declare this symbol, or not it alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Subject {
    pub fn of(selection: &Selection<'_>) -> Self {
        let others = selection.passed_over.iter();
        let mut namesakes: Vec<String> =
            others.map(|&other| Definition::of(other).selector()).collect();
        namesakes.dedup();
        let note = selection.loose_line.as_ref().map(|loose| match loose {
            LooseLine::Inside { line, used } if used.is_empty() => {
                format!("Line {line} declares no symbol; this is the one around it.")
            }
            LooseLine::Inside { line, used } => format!(
                "Line {line} declares no symbol; this is the one around it. The line uses {}",
                selectors(used)
            ),
            LooseLine::Shared { line, others } => {
                format!("Line {line} also declares {}", selectors(others))
            }
        });
        Self { definition: Definition::of(selection.first), namesakes, note }
    }

    pub fn write_namesakes(&self, page: &mut Page) {
        if let Some(note) = &self.note {
            page.keep(note);
        }
        if !self.namesakes.is_empty() {
            page.keep(format_args!("Others of that name: {}", some_of(&self.namesakes, 3)));
        }
    }
}

fn selectors(symbols: &[Symbol<'_>]) -> String {
    some_of(symbols.iter().map(|&symbol| Definition::of(symbol).selector()), 4)
}

/// The shortest SYMBOL argument that means just this symbol, ready for a shell.
pub fn selector(graph: Graph<'_>, symbol: Symbol<'_>) -> String {
    let name = symbol.qualified_name();
    if named(graph, &name).iter().all(|&other| is_same_declaration(other, symbol)) {
        quoted(&name).into_owned()
    } else {
        Definition::of(symbol).selector()
    }
}

pub fn via(site: Site<'_>) -> Option<String> {
    site.via().map(|how| match how {
        Resolution::Requested => format!("{how} {}", site.name()),
        _ => how.to_string(),
    })
}
