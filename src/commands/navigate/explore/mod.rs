//! One call for a question or a task: the source that would be read next, in the order of its flow.

mod selection;
#[cfg(test)]
mod tests;
mod text;

use anyhow::Result;
use serde::Serialize;

use self::selection::Passage;
use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::commands::knowledge::remarks::{self, Remarks};
use crate::commands::relations::impact::covering::{self, TestFile};
use crate::graph::{Context, edges};
use crate::memory::anchor::Place;
use crate::render::cite::Definition;
use crate::search::intent::Intent;
use crate::search::neighbours::{Neighbours, Step};
use crate::search::relevance::Relevance;
use crate::search::{Method, path, spread, weights};
use crate::snapshot::Symbol;

/// In tokens: 12,000 characters.
pub const BUDGET: usize = 3000;
pub const NOTHING: &str =
    "Nothing matches those words. Try others, or `codegraph grep` for exact text.";
/// So many of the heaviest are considered at all.
const MOST_CANDIDATES: usize = 40;
/// So many of the best come with their marks, notes and tests.
const FOREMOST: usize = 4;
/// How many calls away a test may be and still count as covering.
const TEST_DEPTH: u32 = 2;

#[derive(Serialize)]
pub struct Exploration {
    /// Each calls the next.
    path: Vec<Hop>,
    /// The others that matter, the best first.
    symbols: Vec<Relevant>,
    /// In the order of reading.
    source: Vec<Passage>,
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
    symbol: Relevant,
    /// The line of the symbol before on which it is called.
    called_at: Option<u32>,
    /// Whether that call is matched by name alone.
    guess: bool,
}

#[derive(Serialize)]
struct Relevant {
    #[serde(flatten)]
    definition: Definition,
    /// Such as `hub` or `calls X`.
    marks: Vec<String>,
}

impl Exploration {
    /// `room` is the most that its text may take, in bytes. Most questions need less.
    pub fn of<'a>(cx: &Context<'a>, question: &str, room: usize) -> Result<Self> {
        let relevance = Relevance::of(cx, question)?;
        let mut neighbours = Neighbours::new(cx.graph);
        let mut weights = spread::weigh(cx.graph, &relevance, &mut neighbours);
        let chain = match relevance.intent {
            Intent::Flow | Intent::Place => path::best(&relevance, &weights, &mut neighbours),
            Intent::Users | Intent::Task => None,
        };
        let on_path: Vec<Symbol<'a>> = chain.iter().flat_map(|chain| chain.symbols()).collect();
        let least = weights.first().map_or(0.0, |&(_, weight)| weight * weights::LEAST_LISTED);
        weights.retain(|&(_, weight)| weight >= least);
        weights.truncate(MOST_CANDIDATES);
        let ranked: Vec<Symbol<'a>> = weights.iter().map(|&(symbol, _)| symbol).collect();

        let foremost = &ranked[..ranked.len().min(FOREMOST)];
        let marks = remarks::marks(cx, foremost);
        let users = users_asked_for(&relevance, &mut neighbours);
        let relevant = |symbol: Symbol<'a>| {
            let own = foremost.iter().position(|&it| it == symbol).map_or(&[][..], |at| &marks[at]);
            let calls =
                users.iter().filter(|(_, step)| step.symbol == symbol).map(|(named, step)| {
                    let verb = if step.is_guess() { "may call" } else { "calls" };
                    format!("{verb} {} at :{}", named.name(), step.site.line())
                });
            Relevant {
                definition: Definition::of(symbol),
                marks: calls.chain(own.iter().cloned()).collect(),
            }
        };
        let steps =
            [None].into_iter().chain(chain.iter().flat_map(|chain| chain.steps.iter().map(Some)));
        let hop = |(&symbol, step): (&Symbol<'a>, Option<&Step<'a>>)| Hop {
            symbol: relevant(symbol),
            called_at: step.map(|step| step.site.line()),
            guess: step.is_some_and(|step| step.is_guess()),
        };
        let files = Vec::from_iter(foremost.iter().map(|symbol| symbol.file()));
        let noted = foremost.iter().chain(&on_path).map(|&symbol| Place::Symbol(symbol));
        let noted: Vec<Place<'a>> =
            noted.chain(files.iter().map(|file| Place::Path(file.path()))).collect();
        let hops = edges::caller_hops(foremost, TEST_DEPTH);
        let reaching = (1..)
            .zip(&hops)
            .flat_map(|(hop, links)| links.iter().map(move |link| (hop, link.site)));
        let mut exploration = Self {
            path: on_path.iter().zip(steps).map(hop).collect(),
            symbols: ranked
                .iter()
                .copied()
                .filter(|it| !on_path.contains(it))
                .map(relevant)
                .collect(),
            source: Vec::new(),
            tests: covering::reached(&cx.workspace.root, reaching),
            unknown_words: relevance.ranking.unknown_words.clone(),
            remarks: Remarks::of(cx, &files, &noted),
            method: relevance.ranking.method.clone(),
        };
        let room = room.saturating_sub(exploration.size_without_source().min(room / 3));
        exploration.source =
            selection::choose(cx, &relevance, &weights, &on_path, &mut neighbours, room);
        Ok(exploration)
    }
}

/// For `What calls X?`, each symbol that the question names with a call of it.
fn users_asked_for<'a>(
    relevance: &Relevance<'a>,
    neighbours: &mut Neighbours<'a>,
) -> Vec<(Symbol<'a>, Step<'a>)> {
    let mut users = Vec::new();
    for &named in relevance.named.iter().flatten().filter(|_| relevance.intent == Intent::Users) {
        users.extend(neighbours.callers(named).iter().map(|&step| (named, step)));
    }
    users
}

/// Answer a question, a bug report or a task in one call: the source that matters, in the order of
/// its flow
#[derive(clap::Args)]
pub struct Arguments {
    /// A plain question, a bug report, a task or some names
    #[arg(required = true, value_name = "TEXT")]
    words: Vec<String>,
    /// The most tokens to print, or 0 for no limit [default: 3000]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| Exploration::of(cx, &self.words.join(" "), request.room(BUDGET)))
    }
}
