//! Which symbols a text is about: how well their words match, and how likely a reader is to mean
//! them.

use anyhow::{Result, ensure};

use super::{Question, Ranking};
use crate::base::mentions::mentions;
use crate::base::model::{FileKind, SymbolFlags, SymbolKind};
use crate::base::text::is_name_char;
use crate::graph::{Context, edges, select};
use crate::snapshot::{Graph, Symbol};

/// In characters. A pasted trace fits, and a pasted file does not.
const LONGEST_TEXT: usize = 4000;
/// A name with more meanings than this is ranked as a word.
const MOST_NAMESAKES: usize = 12;
const MEANINGS_KEPT: usize = 3;

pub struct Relevance<'a> {
    pub question: Question,
    pub ranking: Ranking,
    /// For each name that the text spells out, its likeliest meanings.
    pub named: Vec<Vec<Symbol<'a>>>,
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
        let mut relevance = Self {
            ranking: Ranking::of(cx.workspace, cx.graph, &question),
            named: Vec::new(),
            wants_tests: question.says(&["test", "tests", "tested", "testing", "spec", "specs"]),
            wants_side_code: question.says(&[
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
        Ok(relevance)
    }

    /// About 1 for the best match.
    pub fn score(&self, symbol: Symbol<'_>) -> f32 {
        self.ranking.score(symbol) * self.prior(symbol)
    }

    /// What the text names, and then what matches it, the best first.
    pub fn best(&self, graph: Graph<'a>, most: usize) -> Vec<(Symbol<'a>, f32)> {
        let mut found: Vec<_> = self
            .ranking
            .matches(graph)
            .filter(|&(it, score)| score > 0.1 && !self.is_named(it))
            .collect();
        found.iter_mut().for_each(|(symbol, score)| *score *= self.prior(*symbol));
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
            _ if symbol.flags().contains(SymbolFlags::LOCAL) => 0.7,
            kind if kind.is_callable() && symbol.flags().contains(SymbolFlags::ABSTRACT) => 0.65,
            kind if kind.is_callable() => 1.0,
            SymbolKind::Class | SymbolKind::Struct | SymbolKind::Trait => 0.9,
            kind if kind.is_type() => 0.65,
            // A value that is long enough to hold code.
            _ if length > 5.0 => 0.9,
            _ => 0.6,
        };
        let place = match (edges::is_test(symbol), symbol.file().kind()) {
            (true, _) if self.wants_tests => 0.9,
            (true, _) => 0.4,
            (_, FileKind::Source) => 1.0,
            (_, FileKind::Config) => 0.7,
            _ if self.wants_side_code => 1.0,
            _ => 0.5,
        };
        let centrality = 1.0 + 0.03 * (symbol.incoming_count().min(30) as f32).ln_1p();
        let substance = (1.0 + 0.05 * length.min(40.0).ln()) / 1.2;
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
