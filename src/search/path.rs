//! The chain of calls that best tells the story of a question.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::neighbours::{Neighbours, Step};
use super::relevance::Relevance;
use super::weights;
use crate::snapshot::Symbol;

const LONGEST: usize = 8;
/// How many chains are kept at each length.
const BEAM: usize = 60;
/// How many symbols a search from one name to another looks at.
const MOST_VISITED: usize = 3000;

#[derive(Clone)]
pub struct Chain<'a> {
    pub start: Symbol<'a>,
    pub steps: Vec<Step<'a>>,
}

impl<'a> Chain<'a> {
    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'a>> {
        [self.start].into_iter().chain(self.steps.iter().map(|step| step.symbol))
    }

    pub fn end(&self) -> Symbol<'a> {
        self.steps.last().map_or(self.start, |step| step.symbol)
    }
}

/// The shortest way between two symbols that the question names, or else the heaviest through those
/// that matter.
pub fn best<'a>(
    relevance: &Relevance<'a>,
    weights: &[(Symbol<'a>, f32)],
    neighbours: &mut Neighbours<'a>,
) -> Option<Chain<'a>> {
    let named = &relevance.named[..relevance.named.len().min(3)];
    let pairs = named
        .iter()
        .flat_map(|from| named.iter().filter(move |to| *to != from).map(move |to| (from, to)));
    let between = pairs
        .filter_map(|(from, to)| shortest(from, to, neighbours))
        .min_by_key(|it| Reverse(it.steps.len()));
    between.or_else(|| heaviest(relevance, weights, neighbours))
}

fn shortest<'a>(
    from: &[Symbol<'a>],
    to: &[Symbol<'a>],
    neighbours: &mut Neighbours<'a>,
) -> Option<Chain<'a>> {
    let mut queue: VecDeque<Chain<'a>> =
        from.iter().map(|&start| Chain { start, steps: Vec::new() }).collect();
    let mut seen: rustc_hash::FxHashSet<Symbol<'a>> = from.iter().copied().collect();
    while let Some(chain) =
        queue.pop_front().filter(|chain| chain.steps.len() < LONGEST && seen.len() < MOST_VISITED)
    {
        for &step in neighbours.callees(chain.end()).iter().filter(|step| seen.insert(step.symbol))
        {
            let longer = Chain { start: chain.start, steps: [&chain.steps[..], &[step]].concat() };
            if to.contains(&step.symbol) {
                return Some(longer);
            }
            queue.push_back(longer);
        }
    }
    None
}

fn heaviest<'a>(
    relevance: &Relevance<'a>,
    weights: &[(Symbol<'a>, f32)],
    neighbours: &mut Neighbours<'a>,
) -> Option<Chain<'a>> {
    let top = weights.iter().map(|&(_, weight)| weight).fold(f32::MIN_POSITIVE, f32::max);
    // A good match may weigh little beside a better one, and is still a step worth taking.
    let best_match = weights
        .iter()
        .map(|&(symbol, _)| relevance.score(symbol))
        .fold(f32::MIN_POSITIVE, f32::max);
    let share = |symbol, weight: f32| {
        (1.0 - weights::PATH_MATCH_SHARE) * weight / top
            + weights::PATH_MATCH_SHARE * relevance.score(symbol) / best_match
    };
    let weight: FxHashMap<Symbol<'a>, f32> =
        weights.iter().map(|&(it, weight)| (it, share(it, weight))).collect();
    let worth = |chain: &Chain<'a>| {
        let words =
            chain.symbols().fold(0, |words, symbol| words | relevance.ranking.words_in(symbol));
        let doubt: f32 = chain.steps.iter().map(|step| 1.0 - step.confidence).sum();
        let gain: f32 = chain
            .symbols()
            .map(|symbol| weight.get(&symbol).unwrap_or(&0.0) - weights::PATH_TOLL)
            .sum();
        let is_on_topic =
            relevance.named.is_empty() || chain.symbols().any(|symbol| relevance.is_named(symbol));
        gain - 0.5 * doubt
            + weights::PATH_COVER * words.count_ones() as f32
            + f32::from(is_on_topic)
            + if chain.start.with_owners().any(|it| relevance.is_named(it)) {
                weights::PATH_FROM_NAMED
            } else {
                0.0
            }
    };
    let mut beam: Vec<Chain<'a>> =
        weights.iter().take(BEAM).map(|&(start, _)| Chain { start, steps: vec![] }).collect();
    let mut best: Option<(f32, Chain<'a>)> = None;
    for _ in 1..LONGEST {
        let mut longer: Vec<(f32, Chain<'a>)> = Vec::new();
        for chain in &beam {
            let callees = neighbours.callees(chain.end());
            let is_new = |step: &&Step<'a>| {
                weight.contains_key(&step.symbol) && chain.symbols().all(|it| it != step.symbol)
            };
            for &step in callees.iter().filter(is_new) {
                let chain =
                    Chain { start: chain.start, steps: [&chain.steps[..], &[step]].concat() };
                longer.push((worth(&chain), chain));
            }
        }
        longer.sort_by(|a, b| b.0.total_cmp(&a.0));
        best = best.into_iter().chain(longer.first().cloned()).max_by(|a, b| a.0.total_cmp(&b.0));
        beam = longer.into_iter().take(BEAM).map(|(_, chain)| chain).collect();
    }
    best.map(|(_, chain)| chain)
}
