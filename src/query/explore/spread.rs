//! What matters to a question is what matches it, and what those matches call or are called by.
//!
//! The best matches hand their weight on along the calls, a few times over. So a step in the middle of a flow ranks
//! high though it holds none of the question's words, and a lone match by chance sinks.

use rustc_hash::FxHashMap;

use super::neighbours::{Neighbours, Step};
use crate::query::edges;
use crate::query::relevance::{Relevance, by_score};
use crate::rank::knob;
use crate::snapshot::{Graph, Symbol};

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
        let verbs =
            ["call", "use", "using", "invok", "depend", "built", "reference", "rel", "need", "import", "trigger"];
        let verb = words.iter().position(|word| verbs.iter().any(|verb| word.starts_with(verb)));
        let name = |symbol: &Symbol<'_>| words.iter().position(|word| word.contains(&symbol.name().to_lowercase()));
        let asks = match (verb, relevance.named.iter().flatten().filter_map(name).min()) {
            (Some(verb), Some(name)) if verb < name => words[0] != "how",
            (Some(verb), Some(_)) => ["called", "used", "invoked"].iter().any(|it| words[verb].starts_with(it)),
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
    let matches = relevance.best(graph, 150);
    let top = matches.first().map_or(1.0, |&(_, score)| score);
    let (sharp, base, damp, hubs) = (knob("SHARP", 3.0), knob("BASE", 0.15), knob("DAMP", 0.5), knob("HUBS", 0.3));
    let (down, up, members, named_weight, pull) =
        (knob("DOWN", 0.5), knob("UP", 0.3), knob("MEMBERS", 0.5), knob("NAMED", 2.0), knob("PULL", 1.0));
    let mut wave = Vec::new();
    for (symbol, score) in matches {
        let weight = if relevance.is_named(symbol) { named_weight } else { (score / top).powf(sharp) };
        // A nested function is found through the function around it, unless that is too long to be an answer.
        let outer = edges::outside_bodies(symbol).filter(|outer| outer.lines().count() < 150);
        wave.push((outer.unwrap_or(symbol), weight));
    }
    let mut weights: FxHashMap<Symbol<'a>, f32> = FxHashMap::default();
    wave.retain(|&(symbol, weight)| *weights.entry(symbol).or_insert(weight) == weight);
    let appeal = |symbol: Symbol<'a>| {
        let is_utility = (1.0 + symbol.incoming_count() as f32 / 4.0).powf(hubs);
        (base * relevance.prior(symbol).powi(2) + (relevance.score(symbol) / top).powf(pull)) / is_utility
    };
    let mut gains: FxHashMap<Symbol<'a>, f32> = FxHashMap::default();
    for round in 0..knob("ROUNDS", 3.0) as usize {
        let mut next: FxHashMap<Symbol<'a>, f32> = FxHashMap::default();
        for &(symbol, weight) in wave.iter().take(knob("WAVE", 40.0) as usize) {
            let mut hand_on = |targets: Vec<(Symbol<'a>, f32)>, share: f32| {
                let crowd = (targets.iter().map(|(_, appeal)| appeal).sum::<f32>() + knob("CROWD", 0.3)).powf(damp);
                for (target, appeal) in targets {
                    *next.entry(target).or_default() += weight * share * appeal / crowd;
                }
            };
            let along =
                |steps: &[Step<'a>]| steps.iter().map(|it| (it.symbol, it.sureness * appeal(it.symbol))).collect();
            let is_asked_for_users = round == 0 && gaze == Gaze::AtUsers && relevance.is_named(symbol);
            hand_on(along(&neighbours.callees(symbol)), down);
            hand_on(along(&neighbours.callers(symbol)), if is_asked_for_users { 3.0 } else { up });
            if symbol.kind().is_type() {
                let methods = symbol.members().chain(edges::detached_methods(graph, symbol));
                hand_on(methods.map(|method| (method, appeal(method))).collect(), members);
            }
        }
        wave = next.into_iter().collect();
        by_score(&mut wave);
        wave.iter().for_each(|&(symbol, weight)| *gains.entry(symbol).or_default() += weight);
    }
    let concave = knob("CONCAVE", 0.7);
    for (symbol, gain) in gains {
        *weights.entry(symbol).or_default() += knob("GAIN", 0.7) * gain.powf(concave);
    }
    let mut weights: Vec<_> = weights.into_iter().collect();
    by_score(&mut weights);
    diversify(&mut weights, relevance);
    weights.sort_by_key(|&(symbol, _)| !relevance.is_named(symbol));
    weights
}

/// The tenth symbol of one file, or the tenth that holds the very same words, adds less than the first of another.
fn diversify<'a>(weights: &mut [(Symbol<'a>, f32)], relevance: &Relevance<'a>) {
    let (mut files, mut words) = (FxHashMap::default(), FxHashMap::default());
    let (f, w) = (knob("DFILE", 0.95), knob("DWORDS", 0.85));
    for (symbol, weight) in weights.iter_mut() {
        let of_file: &mut f32 = files.entry(symbol.file()).or_insert(1.0);
        let held = relevance.ranking.words_in(*symbol);
        let of_words: &mut f32 = words.entry(held).or_insert(1.0);
        *weight *= *of_file * of_words.max(0.3);
        (*of_file, *of_words) = (*of_file * f, *of_words * w);
    }
    by_score(weights);
}
