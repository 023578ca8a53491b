//! Which symbols a text is about: how well their words match, and how likely a reader is to mean
//! them.

use anyhow::{Result, ensure};

use super::intent::Intent;
use super::{Question, Ranking, places, weights};
use crate::base::mentions::mentions;
use crate::base::model::{FileKind, SymbolFlags, SymbolKind};
use crate::base::text::is_name_char;
use crate::graph::{Context, edges, select};
use crate::snapshot::{Graph, Symbol};

/// In characters. A pasted trace fits, and a pasted file does not.
const LONGEST_TEXT: usize = 4000;
/// A name with more meanings than this is ranked as a word.
const MOST_NAMESAKES: usize = 12;
/// In lines. Beyond this, more code makes a symbol no likelier.
const LONG: f32 = 80.0;
const OPENING_WORDS: usize = 12;
const MEANINGS_KEPT: usize = 3;

pub struct Relevance<'a> {
    pub question: Question,
    pub ranking: Ranking,
    /// For each name that the text spells out, its likeliest meanings.
    pub named: Vec<Vec<Symbol<'a>>>,
    pub intent: Intent,
    /// By file id.
    file_factors: Vec<f32>,
    wants_tests: bool,
    wants_side_code: bool,
}

impl<'a> Relevance<'a> {
    pub fn of(cx: &Context<'a>, text: &str) -> Result<Self> {
        ensure!(
            !text.trim().is_empty(),
            "there is nothing to look for; pass a question or a few words"
        );
        ensure!(
            text.chars().count() <= LONGEST_TEXT,
            "the text is over {LONGEST_TEXT} characters; shorten it"
        );
        let question = Question::new(text);
        // Further down, a report speaks of tests and examples in passing.
        let opening =
            Question::new(&Vec::from_iter(text.split_whitespace().take(OPENING_WORDS)).join(" "));
        let mut relevance = Self {
            ranking: Ranking::of(cx.workspace, cx.graph, &question),
            named: Vec::new(),
            intent: Intent::Flow,
            file_factors: Vec::new(),
            wants_tests: opening.says(&["test", "tests", "tested", "testing"]),
            wants_side_code: opening.says(&[
                "generated",
                "example",
                "examples",
                "benchmark",
                "vendored",
                "fixture",
            ]),
            question,
        };
        relevance.named =
            names(text).filter_map(|name| relevance.meanings(cx.graph, name)).collect();
        relevance.named.extend(cited_lines(cx.graph, text).map(|symbol| vec![symbol]));
        relevance.intent = Intent::of(&relevance);
        // What changes often is likely to change again, which says less about how the code works.
        let history_weight =
            if relevance.intent == Intent::Task { 1.0 } else { weights::HISTORY_IN_QUESTION };
        relevance.file_factors =
            places::factors(cx, &relevance.question, &relevance.ranking, history_weight);
        Ok(relevance)
    }

    /// Only its ratio to the score of another symbol means anything.
    pub fn score(&self, symbol: Symbol<'_>) -> f32 {
        self.ranking.score(symbol) * self.prior(symbol) * self.file_factor(symbol)
    }

    fn file_factor(&self, symbol: Symbol<'_>) -> f32 {
        self.file_factors.get(symbol.file().id().index()).copied().unwrap_or(1.0)
    }

    /// What the text names, and then what matches it, the best first.
    pub fn best(&self, graph: Graph<'a>, most: usize) -> Vec<(Symbol<'a>, f32)> {
        let mut found: Vec<_> = self
            .ranking
            .matches(graph)
            .filter(|&(it, score)| score > 0.1 && !self.is_named(it))
            .collect();
        found.iter_mut().for_each(|(symbol, score)| *score = self.score(*symbol));
        by_score(&mut found);
        let top = found.first().map_or(1.0, |&(_, score)| score);
        let named = self.named.iter().flatten().map(|&symbol| (symbol, top));
        let mut seen = rustc_hash::FxHashSet::default();
        named
            .chain(found)
            .filter(|(it, _)| seen.insert((it.file(), it.qualified_name())))
            .take(most)
            .collect()
    }

    pub fn is_named(&self, symbol: Symbol<'a>) -> bool {
        self.named.iter().flatten().any(|&named| named == symbol)
    }

    /// How likely a symbol is to be meant, whatever its words: code that does something, that
    /// others use, and that is neither a test nor generated.
    pub fn prior(&self, symbol: Symbol<'_>) -> f32 {
        let length = symbol.lines().count() as f32;
        let kind = match symbol.kind() {
            _ if symbol.flags().contains(SymbolFlags::LOCAL) => weights::LOCAL,
            kind if kind.is_callable() && symbol.flags().contains(SymbolFlags::ABSTRACT) => {
                weights::DECLARATION
            }
            kind if kind.is_callable() => 1.0,
            SymbolKind::Class | SymbolKind::Struct | SymbolKind::Trait => weights::CLASS,
            kind if kind.is_type() => weights::DECLARATION,
            // A value that is long enough to hold code.
            _ if length > 5.0 => weights::LONG_VALUE,
            _ => weights::VALUE,
        };
        let place = match (edges::is_test(symbol), symbol.file().kind()) {
            (true, _) if self.wants_tests => weights::WANTED_TEST,
            (true, _) => weights::TEST,
            (_, FileKind::Source) => 1.0,
            (_, FileKind::Config) => weights::CONFIG,
            _ if self.wants_side_code => 1.0,
            _ => weights::SIDE_CODE,
        };
        let centrality =
            1.0 + weights::CENTRALITY * (symbol.incoming_count().min(30) as f32).ln_1p();
        let substance = (1.0 + weights::SUBSTANCE * length.min(LONG).ln())
            / (1.0 + weights::SUBSTANCE * LONG.ln());
        kind * place * centrality * substance
    }

    fn meanings(&self, graph: Graph<'a>, name: &str) -> Option<Vec<Symbol<'a>>> {
        let symbols = select::named(graph, name);
        let plainest = symbols.iter().map(|&symbol| select::obscurity(symbol)).min()?;
        let likely = symbols.into_iter().filter(|&symbol| select::obscurity(symbol) == plainest);
        let weigh = |symbol: Symbol<'a>| self.prior(symbol) * (0.2 + self.ranking.score(symbol));
        let mut likely: Vec<_> = likely.map(|symbol| (symbol, weigh(symbol))).collect();
        by_score(&mut likely);
        let least = likely.first().filter(|_| likely.len() <= MOST_NAMESAKES)?.1 * 0.6;
        Some(
            likely
                .into_iter()
                .take(MEANINGS_KEPT)
                .filter(|it| it.1 >= least)
                .map(|it| it.0)
                .collect(),
        )
    }
}

/// The highest first, and the same order for the same code.
pub fn by_score(symbols: &mut [(Symbol<'_>, f32)]) {
    symbols.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
}

/// The words that are written as code is, or the only word.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let alone = Some(text.trim()).filter(|word| !word.contains(char::is_whitespace));
    let alone = alone.map(|word| word.trim_matches(|c| !is_name_char(c)));
    let mentioned = if alone.is_some() { Vec::new() } else { mentions(text) };
    alone.into_iter().chain(mentioned.into_iter().map(|mention| mention.text))
}

/// The symbols on the lines that a text cites, as `src/a.ts:12` or as a Python traceback does.
fn cited_lines<'a>(graph: Graph<'a>, text: &str) -> impl Iterator<Item = Symbol<'a>> {
    let text = text.replace("\", line ", ":");
    let cited = |mention: &str| {
        let mut parts = mention.split(':');
        let (path, line) = (parts.next()?, parts.next()?.parse().ok()?);
        let [file] = places::files_ending_in(graph, path)[..] else { return None };
        edges::outside_bodies(file.symbol_at(line)?)
    };
    Vec::from_iter(mentions(&text).into_iter().filter_map(|mention| cited(mention.text)))
        .into_iter()
}
#[cfg(test)]
mod tests {
    #[test]
    fn only_words_that_look_like_code_are_names() {
        let text = "Does `run`, Cart.add() or on_commit's mergeMap call the HTTP Store, or map()?";
        assert_eq!(
            Vec::from_iter(super::names(text)),
            ["run", "Cart.add", "on_commit", "mergeMap", "Store", "map"]
        );
    }
}
