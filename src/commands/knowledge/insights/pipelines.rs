//! Long chains of calls across files: the ways that work takes through the code.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{Insight, Section, hubs};
use crate::base::model::{EdgeKind, FileKind, SymbolFlags};
use crate::graph::edges;
use crate::render::cite::Definition;
use crate::snapshot::{File, Symbol};

const FEWEST_HOPS: usize = 3;
const MOST_HOPS: usize = 7;
const MOST: usize = 20;

#[derive(Serialize)]
#[serde(transparent)]
pub struct Pipelines(Vec<Vec<Definition>>);

/// The functions of some source files, and for each the places of those that it calls.
pub struct Calls<'a> {
    pub functions: Vec<Symbol<'a>>,
    pub callees: Vec<Vec<usize>>,
}

impl<'a> Calls<'a> {
    pub fn among(files: &[File<'a>]) -> Self {
        let source = || files.iter().filter(|file| file.kind() == FileKind::Source);
        let is_function = |it: &Symbol<'a>| {
            it.kind().is_callable()
                && !it.flags().contains(SymbolFlags::LOCAL)
                && !edges::is_test(*it)
        };
        let functions: Vec<Symbol<'a>> =
            source().flat_map(|file| file.symbols()).filter(is_function).collect();
        let places: FxHashMap<Symbol<'a>, usize> = functions.iter().copied().zip(0..).collect();
        let mut callees = vec![Vec::new(); functions.len()];
        for site in
            source().flat_map(|file| file.sites()).filter(|site| site.kind() == EdgeKind::Call)
        {
            let from =
                site.from().and_then(edges::outside_bodies).and_then(|from| places.get(&from));
            if let Some((&from, &to)) = from.zip(site.to().and_then(|to| places.get(&to)))
                && !callees[from].contains(&to)
            {
                callees[from].push(to);
            }
        }
        Self { functions, callees }
    }
}

impl Pipelines {
    /// The best chain from each function that nothing calls, and of those the best that hardly
    /// overlap.
    pub fn of(files: &[File<'_>]) -> Self {
        let Calls { functions, mut callees } = Calls::among(files);
        let called: FxHashSet<usize> = callees.iter().flatten().copied().collect();
        // Every chain would end in the same few utilities.
        let is_hub: Vec<bool> =
            functions.iter().map(|&function| hubs::reach(function).is_some()).collect();
        callees.iter_mut().for_each(|callees| callees.retain(|&callee| !is_hub[callee]));
        let gain = |from: usize, to: usize| {
            let substance = functions[to].lines().count().min(64).ilog2().saturating_sub(1);
            if functions[from].file() == functions[to].file() { 1 } else { 1 + 3 * substance }
        };
        // For each number of hops, the best gain from each function and the callee that it goes
        // through.
        let mut best: Vec<Vec<(u32, Option<usize>)>> = vec![vec![(0, None); functions.len()]];
        let chain = |best: &[Vec<(u32, Option<usize>)>], start: usize| -> Vec<usize> {
            let mut rounds = best.iter().rev();
            std::iter::successors(Some(start), |&at| rounds.next()?[at].1).collect()
        };
        for round in 0..MOST_HOPS {
            let onward = |from: usize| {
                let fresh = callees[from].iter().filter(|&&to| !chain(&best, to).contains(&from));
                fresh
                    .map(|&to| (gain(from, to) + best[round][to].0, Some(to)))
                    .max()
                    .unwrap_or((0, None))
            };
            best.push((0..functions.len()).map(onward).collect());
        }
        let mut starts: Vec<usize> = (0..functions.len()).collect();
        starts.sort_by_key(|&start| {
            (called.contains(&start), std::cmp::Reverse(best[MOST_HOPS][start].0))
        });
        let (mut seen, mut pipelines) = (FxHashSet::default(), Vec::new());
        for chain in starts.into_iter().map(|start| chain(&best, start)) {
            let crossings = chain
                .windows(2)
                .filter(|hop| functions[hop[0]].file() != functions[hop[1]].file())
                .count();
            let is_new = 3 * chain.iter().filter(|at| seen.contains(*at)).count() <= chain.len();
            if chain.len() > FEWEST_HOPS && crossings > 0 && is_new && pipelines.len() < MOST {
                pipelines.push(chain.iter().map(|&at| Definition::of(functions[at])).collect());
                seen.extend(chain);
            }
        }
        Self(pipelines)
    }
}

impl Insight for Pipelines {
    fn section(&self) -> Section {
        let row = |chain: &Vec<Definition>| {
            let mut last_file = "";
            let steps = chain
                .iter()
                .map(|step| step.cite_after(std::mem::replace(&mut last_file, &step.file)));
            format!("  {}", Vec::from_iter(steps).join(" → "))
        };
        let headline = format!(
            "Pipelines, the main chains of {FEWEST_HOPS} or more calls across files: {}",
            self.0.len()
        );
        Section { headline, rows: self.0.iter().map(row).collect(), caveat: None }
    }
}
