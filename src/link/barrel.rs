//! An index of the names behind a long list of wildcards, so that a lookup visits only the modules
//! that may hold its name.

use rustc_hash::FxHashMap;

use super::Program;
use super::evaluate::Evaluator;
use super::unit::Unit;
use super::value::DeclRef;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::{Term, TermId};
use crate::lang::layout::ImportTarget;

/// A shorter list is as quick to walk.
const LEAST_INDEXED: usize = 16;
/// Sought by whoever used an index. It is stale once a module in it has wildcards of its own.
pub const ANY_BARREL: u32 = 1;

/// Each number is a place among the file's wildcards.
#[derive(Default)]
pub struct Barrel {
    by_name: FxHashMap<u64, Vec<usize>>,
    /// Those that may give any name.
    always: Vec<usize>,
}

/// Sought by whoever passed over modules because they lacked this name.
pub fn passed_over(word: Word<'_>) -> u32 {
    (word.hash >> 16) as u32
}

pub fn has_wildcards(unit: &Unit) -> bool {
    unit.facts.wildcards.iter().any(|open| open.0 == unit.facts.exports)
}

impl Barrel {
    fn of(unit: &Unit, program: &Program<'_>) -> Self {
        let mut barrel = Self::default();
        let wildcards = unit.facts.wildcards.iter().enumerate();
        for (place, &(_, term)) in wildcards.filter(|(_, open)| open.0 == unit.facts.exports) {
            let target = match unit.facts.term(term) {
                Term::Import(index) => unit.targets.get(index as usize),
                _ => None,
            };
            let module = match target {
                Some(&ImportTarget::File(file)) => Some(program.unit(file)),
                _ => None,
            };
            match module.filter(|it| !has_wildcards(it) && it.key(it.facts.exports).is_none()) {
                None => barrel.always.push(place),
                Some(unit) => {
                    for decl in (DeclRef { unit, id: unit.facts.exports }).children() {
                        barrel.by_name.entry(decl.word().hash).or_default().push(place);
                    }
                }
            }
        }
        barrel
    }
}

impl<'a> Evaluator<'a> {
    /// The wildcards of a scope that may bring in a name, in order.
    pub fn wildcards_for(&mut self, scope: DeclRef<'a>, word: Word<'a>) -> Vec<TermId> {
        let (unit, wildcards) = (scope.unit, &scope.unit.facts.wildcards);
        if wildcards.len() < LEAST_INDEXED || scope.id != unit.facts.exports {
            return wildcards.iter().filter(|open| open.0 == scope.id).map(|it| it.1).collect();
        }
        self.sought_keys.extend([ANY_BARREL, passed_over(word)]);
        let barrel = unit.barrel.get_or_init(|| Barrel::of(unit, self.program));
        let holders = barrel.by_name.get(&word.hash).into_iter().flatten();
        let mut places: Vec<usize> = holders.chain(&barrel.always).copied().collect();
        places.sort_unstable();
        places.dedup();
        places.into_iter().map(|place| wildcards[place].1).collect()
    }
}
