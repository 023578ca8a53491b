//! What matters to a question is what matches it, and what those matches call or are called by.
//!
//! The best matches hand their weight on along the calls, a few times over. So a step in the middle
//! of a flow ranks high though it holds none of the question's words, and a lone match by chance
//! sinks.

use rustc_hash::FxHashMap;

use super::intent::Intent;
use super::neighbours::{Neighbours, Step};
use super::relevance::{Relevance, by_score};
use super::weights;
use crate::graph::edges;
use crate::snapshot::{Graph, Symbol};

const MOST_MATCHES: usize = 150;
/// In lines. A nested function is found through the function around it, unless that is too long to
/// be an answer.
const LONGEST_OUTER: u32 = 150;
const ROUNDS: usize = 3;
/// So many of the heaviest hand weight on in each round.
const WAVE: usize = 40;

/// The best first.
pub fn weigh<'a>(
    graph: Graph<'a>,
    relevance: &Relevance<'a>,
    neighbours: &mut Neighbours<'a>,
) -> Vec<(Symbol<'a>, f32)> {
    let matches = relevance.best(graph, MOST_MATCHES);
    let top = matches.first().map_or(1.0, |&(_, score)| score);
    let unnamed = if relevance.intent == Intent::Users { weights::BESIDE_USERS } else { 1.0 };
    // A task names much in passing, and is about one place more than about a flow.
    let is_task = relevance.intent == Intent::Task;
    let named = if is_task { weights::NAMED_IN_TASK } else { weights::NAMED };
    let gain_weight = if is_task { weights::GAIN_IN_TASK } else { weights::GAIN };
    let mut wave = Vec::new();
    for (symbol, score) in matches {
        // Raised to a power, so that a crowd of fair matches does not outweigh a good one.
        let weight = if relevance.is_named(symbol) {
            if is_task {
                named + (relevance.score(symbol) / top).powf(weights::CONTRAST)
            } else {
                named
            }
        } else {
            unnamed * (score / top).powf(weights::CONTRAST)
        };
        let outer =
            edges::outside_bodies(symbol).filter(|outer| outer.lines().count() < LONGEST_OUTER);
        wave.push((outer.unwrap_or(symbol), weight));
    }
    let mut weights: FxHashMap<Symbol<'a>, f32> = FxHashMap::default();
    wave.retain(|&(symbol, weight)| *weights.entry(symbol).or_insert(weight) == weight);
    // A neighbour draws more for words of its own, and less for being called from everywhere.
    let appeal = |symbol: Symbol<'a>| {
        let is_utility = (1.0 + symbol.incoming_count() as f32 / 4.0).powf(weights::UTILITY);
        (weights::WORDLESS_APPEAL * relevance.prior(symbol).powi(2) + relevance.score(symbol) / top)
            / is_utility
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
                steps.iter().map(|it| (it.symbol, it.confidence * appeal(it.symbol))).collect()
            };
            let is_asked_for_users =
                round == 0 && relevance.intent == Intent::Users && relevance.is_named(symbol);
            hand_on(along(&neighbours.callees(symbol)), weights::TO_CALLEES);
            hand_on(
                along(&neighbours.callers(symbol)),
                if is_asked_for_users { weights::TO_CALLERS_IF_ASKED } else { weights::TO_CALLERS },
            );
            if symbol.kind().is_type() {
                let methods = symbol.members().chain(edges::detached_methods(graph, symbol));
                hand_on(
                    methods.map(|method| (method, appeal(method))).collect(),
                    weights::TO_MEMBERS,
                );
            }
        }
        wave = next.into_iter().collect();
        by_score(&mut wave);
        wave.iter().for_each(|&(symbol, weight)| *gains.entry(symbol).or_default() += weight);
    }
    // Gains level off, so that no symbol wins by its neighbours alone.
    for (symbol, gain) in gains {
        *weights.entry(symbol).or_default() += gain_weight * gain.powf(weights::GAIN_POWER);
    }
    let mut weights: Vec<_> = weights.into_iter().collect();
    by_score(&mut weights);
    diversify(&mut weights, relevance);
    if !is_task {
        weights.sort_by_key(|&(symbol, _)| !relevance.is_named(symbol));
    }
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
        (*of_file, *of_words) = (*of_file * weights::SAME_FILE, *of_words * weights::SAME_WORDS);
    }
    by_score(weights);
}
