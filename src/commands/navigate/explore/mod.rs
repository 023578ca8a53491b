//! One call for a question: the few symbols that matter, the calls between them, their source and
//! their tests.

mod neighbours;
mod path;
mod spread;
#[cfg(test)]
mod tests;
mod text;

use anyhow::Result;
use neighbours::{Neighbours, Step};
use serde::Serialize;
use spread::Gaze;

use crate::base::model::{Lines, SymbolFlags};
use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::commands::knowledge::remarks;
use crate::commands::knowledge::remarks::Remarks;
use crate::commands::relations::impact::covering;
use crate::commands::relations::impact::covering::TestFile;
use crate::graph::Context;
use crate::memory::anchor::Place;
use crate::render::cite::Definition;
use crate::render::source;
use crate::search::Method;
use crate::search::relevance::Relevance;
use crate::snapshot::Symbol;

/// In tokens: 6,000 characters.
pub const BUDGET: usize = 1500;
pub const NOTHING: &str =
    "Nothing matches those words. Try others, or `codegraph grep` for exact text.";
const MOST_SYMBOLS: usize = 40;
/// So many of the best, and those on the path, come with their marks and notes.
const FOREMOST: usize = 8;
const MOST_SOURCES: usize = 4;
/// Of the best weight. Below it, a symbol is there by chance.
const LEAST_SHARE: f32 = 0.04;
/// How many calls away a test may be and still count as covering.
const TEST_DEPTH: u32 = 2;

#[derive(Serialize)]
pub struct Exploration {
    /// Each calls the next.
    path: Vec<Hop>,
    /// The others that matter, the best first.
    symbols: Vec<Entry>,
    /// Of the central ones.
    source: Vec<Excerpt>,
    tests: Vec<TestFile>,
    /// Of the question. Other words may find more.
    unknown_words: Vec<String>,
    #[serde(flatten)]
    remarks: Remarks,
    #[serde(flatten)]
    method: Method,
}

#[derive(Serialize)]
struct Hop {
    #[serde(flatten)]
    entry: Entry,
    /// The line of the symbol before on which it is called.
    called_at: Option<u32>,
    /// Whether that call is matched by name alone.
    guess: bool,
}

#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    definition: Definition,
    /// Such as `hub` or `calls X`.
    marks: Vec<String>,
}

#[derive(Serialize)]
struct Excerpt {
    name: String,
    file: String,
    #[serde(flatten)]
    range: Lines,
    lines: Vec<String>,
    /// How much of the question each line holds.
    #[serde(skip)]
    telling: Vec<f32>,
}

impl Exploration {
    pub fn of<'a>(cx: &Context<'a>, question: &str) -> Result<Self> {
        let relevance = Relevance::of(cx, question)?;
        let (mut neighbours, gaze) = (Neighbours::new(cx.graph), Gaze::of(&relevance));
        let weights = spread::weigh(cx.graph, &relevance, &mut neighbours, gaze);
        let chain = path::best(&relevance, &weights, &mut neighbours);
        let on_path: Vec<Symbol<'a>> = chain.iter().flat_map(|chain| chain.symbols()).collect();
        let least = weights.first().map_or(0.0, |&(_, weight)| weight * LEAST_SHARE);
        let ranked: Vec<Symbol<'a>> =
            weights.iter().filter(|it| it.1 >= least).map(|it| it.0).take(MOST_SYMBOLS).collect();

        let asked_about = relevance.named.iter().flatten().filter(|_| gaze == Gaze::AtUsers);
        let users: Vec<(Symbol<'a>, Step<'a>)> = asked_about
            .flat_map(|&named| {
                neighbours.callers(named).iter().map(|&it| (named, it)).collect::<Vec<_>>()
            })
            .collect();
        let foremost: Vec<Symbol<'a>> =
            on_path.iter().chain(ranked.iter().take(FOREMOST)).copied().collect();
        let marks = remarks::marks(cx, &foremost);
        let entry = |symbol: Symbol<'a>| {
            let marks =
                foremost.iter().position(|&it| it == symbol).map_or(&[][..], |at| &marks[at]);
            let calls =
                users.iter().filter(|(_, step)| step.symbol == symbol).map(|(named, step)| {
                    format!(
                        "{} {} at :{}",
                        if step.is_guess() { "may call" } else { "calls" },
                        named.name(),
                        step.site.line()
                    )
                });
            Entry {
                definition: Definition::of(symbol),
                marks: calls.chain(marks.iter().cloned()).collect(),
            }
        };
        let steps = [None]
            .into_iter()
            .chain(chain.iter().flat_map(|chain| chain.steps.iter().copied().map(Some)));
        let hop = |(&symbol, step): (&Symbol<'a>, Option<Step<'a>>)| Hop {
            entry: entry(symbol),
            called_at: step.map(|step| step.site.line()),
            guess: step.is_some_and(Step::is_guess),
        };
        let central = central(&ranked);
        let listed: Vec<Symbol<'a>> = on_path.iter().chain(&ranked).copied().collect();
        let files = central.iter().map(|symbol| Place::Path(symbol.file().path()));
        let noted: Vec<Place<'a>> =
            foremost.iter().copied().map(Place::Symbol).chain(files).collect();
        let hops = crate::graph::edges::caller_hops(&central, TEST_DEPTH);
        let reaching = (1..)
            .zip(&hops)
            .flat_map(|(hop, links)| links.iter().map(move |link| (hop, link.site)));
        Ok(Self {
            path: on_path.iter().zip(steps).map(hop).collect(),
            symbols: ranked
                .iter()
                .copied()
                .filter(|symbol| !on_path.contains(symbol))
                .map(entry)
                .collect(),
            source: central
                .iter()
                .filter_map(|&symbol| Excerpt::of(cx, symbol, &relevance, &listed))
                .collect(),
            tests: covering::reached(&cx.workspace.root, reaching),
            unknown_words: relevance.ranking.unknown_words.clone(),
            remarks: Remarks::of(
                cx,
                &Vec::from_iter(central.iter().map(|symbol| symbol.file())),
                &noted,
            ),
            method: relevance.ranking.method.clone(),
        })
    }
}

/// The best symbols that have code of their own to read. A long class is better told by its
/// members.
fn central<'a>(ranked: &[Symbol<'a>]) -> Vec<Symbol<'a>> {
    let mut central: Vec<Symbol<'a>> = Vec::new();
    for &symbol in ranked {
        let is_container = !symbol.kind().is_callable()
            && symbol.lines().count() > 40
            && symbol.members().count() > 3;
        let is_inside =
            |inner: Symbol<'a>, outer: Symbol<'a>| inner.with_owners().any(|owner| owner == outer);
        let overlaps =
            central.iter().any(|&other| is_inside(symbol, other) || is_inside(other, symbol));
        if central.len() < MOST_SOURCES
            && !is_container
            && !overlaps
            && !symbol.flags().contains(SymbolFlags::ABSTRACT)
        {
            central.push(symbol);
        }
    }
    central
}

impl Excerpt {
    fn of<'a>(
        cx: &Context<'a>,
        symbol: Symbol<'a>,
        relevance: &Relevance<'a>,
        listed: &[Symbol<'a>],
    ) -> Option<Self> {
        let (text, range) = (symbol.file().read(&cx.workspace.root)?, symbol.lines());
        let lines: Vec<String> = source::slice(&text, range).map(str::to_owned).collect();
        let mut telling = crate::search::by_keywords(&relevance.question, &lines);
        for site in symbol.outgoing() {
            let is_listed =
                site.to().or_else(|| site.guess()).is_some_and(|to| listed.contains(&to));
            if let Some(telling) = telling.get_mut(site.line().saturating_sub(range.start) as usize)
            {
                *telling += if is_listed { 0.3 } else { 0.02 };
            }
        }
        Some(Self {
            name: symbol.qualified_name(),
            file: symbol.file().path().into(),
            range,
            lines,
            telling,
        })
    }
}

/// Answer a question in one call: the symbols that matter, the call path between them, source and
/// tests
#[derive(clap::Args)]
pub struct Arguments {
    /// A plain question, an area or some names
    #[arg(required = true, value_name = "TEXT")]
    words: Vec<String>,
    /// The most tokens to print, or 0 for no limit [default: 1500, and no limit for JSON]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        request.within(self.budget).ask(|cx| Exploration::of(cx, &self.words.join(" ")))
    }
}
