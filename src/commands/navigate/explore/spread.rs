//! What matters to a question is what matches it, and what those matches call or are called by.
//!
//! The best matches hand their weight on along the calls, a few times over. So a step in the middle
//! of a flow ranks high though it holds none of the question's words, and a lone match by chance
//! sinks.

use rustc_hash::FxHashMap;

use super::neighbours::{Neighbours, Step};
use crate::graph::edges;
use crate::search::relevance::{Relevance, by_score};
use crate::snapshot::{Graph, Symbol};

const MOST_MATCHES: usize = 150;
/// In lines. A nested function is found through the function around it, unless that is too long to
/// be an answer.
const LONGEST_OUTER: u32 = 150;
/// The first weight of a symbol that the question spells out. The best other match has 1.
const NAMED: f32 = 2.0;
/// What only shares some words with a name hardly matters to `Who calls X?`.
const BESIDE_USERS: f32 = 0.05;
const ROUNDS: usize = 3;
/// So many of the heaviest hand weight on in each round.
const WAVE: usize = 40;
/// The shares of its weight that a symbol hands on.
const TO_CALLEES: f32 = 0.5;
const TO_CALLERS: f32 = 0.3;
const TO_CALLERS_IF_ASKED: f32 = 3.0;
const TO_MEMBERS: f32 = 0.5;
/// What a symbol keeps for each better one in its file, and for each that holds the same words.
const SAME_FILE: f32 = 0.95;
const SAME_WORDS: f32 = 0.85;

/// Which way a question looks from the symbols that it names.
#[derive(Clone, Copy, PartialEq)]
pub enum Gaze {
    /// `How does X work?`
    Inside,
    /// `What calls X?`
    AtUsers,
}

impl Gaze {
    pub fn of(relevance: &Relevance<'_>) -> Self {
        let question = &relevance.question;
        let words: Vec<String> = question.text.split_whitespace().map(str::to_lowercase).collect();
        let verbs = [
            "call",
            "use",
            "using",
            "invok",
            "depend",
            "built",
            "reference",
            "rel",
            "need",
            "import",
            "trigger",
        ];
        let verb = words.iter().position(|word| verbs.iter().any(|verb| word.starts_with(verb)));
        let name = |symbol: &Symbol<'_>| {
            words.iter().position(|word| word.contains(&symbol.name().to_lowercase()))
        };
        let asks = match (verb, relevance.named.iter().flatten().filter_map(name).min()) {
            (Some(verb), Some(name)) if verb < name => words[0] != "how",
            (Some(verb), Some(_)) => {
                ["called", "used", "invoked"].iter().any(|it| words[verb].starts_with(it))
            }
            _ => false,
        };
        if asks || question.says(&["callers", "usages"]) { Self::AtUsers } else { Self::Inside }
    }
}

/// The best first.
pub fn weigh<'a>(
    graph: Graph<'a>,
    relevance: &Relevance<'a>,
    neighbours: &mut Neighbours<'a>,
    gaze: Gaze,
) -> Vec<(Symbol<'a>, f32)> {
    let matches = relevance.best(graph, MOST_MATCHES);
    let top = matches.first().map_or(1.0, |&(_, score)| score);
    let unnamed =
        if gaze == Gaze::AtUsers && !relevance.named.is_empty() { BESIDE_USERS } else { 1.0 };
    let mut wave = Vec::new();
    for (symbol, score) in matches {
        // Cubed, so that a crowd of fair matches does not outweigh a good one.
        let weight =
            if relevance.is_named(symbol) { NAMED } else { unnamed * (score / top).powi(3) };
        let outer =
            edges::outside_bodies(symbol).filter(|outer| outer.lines().count() < LONGEST_OUTER);
        wave.push((outer.unwrap_or(symbol), weight));
    }
    let mut weights: FxHashMap<Symbol<'a>, f32> = FxHashMap::default();
    wave.retain(|&(symbol, weight)| *weights.entry(symbol).or_insert(weight) == weight);
    // A neighbour draws more for words of its own, and less for being called from everywhere.
    let appeal = |symbol: Symbol<'a>| {
        let is_utility = (1.0 + symbol.incoming_count() as f32 / 4.0).powf(0.3);
        (0.15 * relevance.prior(symbol).powi(2) + relevance.score(symbol) / top) / is_utility
    };
    let mut gains: FxHashMap<Symbol<'a>, f32> = FxHashMap::default();
    for round in 0..ROUNDS {
        let mut next: FxHashMap<Symbol<'a>, f32> = FxHashMap::default();
        for &(symbol, weight) in wave.iter().take(WAVE) {
            let mut hand_on = |targets: Vec<(Symbol<'a>, f32)>, share: f32| {
                let crowd = (targets.iter().map(|(_, appeal)| appeal).sum::<f32>() + 0.3).sqrt();
                for (target, appeal) in targets {
                    *next.entry(target).or_default() += weight * share * appeal / crowd;
                }
            };
            let along = |steps: &[Step<'a>]| {
                steps.iter().map(|it| (it.symbol, it.sureness * appeal(it.symbol))).collect()
            };
            let is_asked_for_users =
                round == 0 && gaze == Gaze::AtUsers && relevance.is_named(symbol);
            hand_on(along(&neighbours.callees(symbol)), TO_CALLEES);
            hand_on(
                along(&neighbours.callers(symbol)),
                if is_asked_for_users { TO_CALLERS_IF_ASKED } else { TO_CALLERS },
            );
            if symbol.kind().is_type() {
                let methods = symbol.members().chain(edges::detached_methods(graph, symbol));
                hand_on(methods.map(|method| (method, appeal(method))).collect(), TO_MEMBERS);
            }
        }
        wave = next.into_iter().collect();
        by_score(&mut wave);
        wave.iter().for_each(|&(symbol, weight)| *gains.entry(symbol).or_default() += weight);
    }
    // Gains level off, so that no symbol wins by its neighbours alone.
    for (symbol, gain) in gains {
        *weights.entry(symbol).or_default() += 0.7 * gain.powf(0.7);
    }
    let mut weights: Vec<_> = weights.into_iter().collect();
    by_score(&mut weights);
    diversify(&mut weights, relevance);
    weights.sort_by_key(|&(symbol, _)| !relevance.is_named(symbol));
    weights
}

/// The tenth symbol of one file, or the tenth that holds the very same words, adds less than the
/// first of another.
fn diversify<'a>(weights: &mut [(Symbol<'a>, f32)], relevance: &Relevance<'a>) {
    let (mut files, mut words) = (FxHashMap::default(), FxHashMap::default());
    for (symbol, weight) in weights.iter_mut() {
        let of_file: &mut f32 = files.entry(symbol.file()).or_insert(1.0);
        let held = relevance.ranking.words_in(*symbol);
        let of_words: &mut f32 = words.entry(held).or_insert(1.0);
        *weight *= *of_file * of_words.max(0.3);
        (*of_file, *of_words) = (*of_file * SAME_FILE, *of_words * SAME_WORDS);
    }
    by_score(weights);
}
