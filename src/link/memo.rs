//! What an evaluator has worked out already.

use rustc_hash::FxHashMap;

use super::evaluate::Evaluator;
use super::members::Side;
use super::unit::Unit;
use super::value::*;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::{DeclId, TermId};

/// The values of terms. Only evaluations in the empty environment are kept, because the value of a
/// term in any other depends on the type arguments.
pub struct TermValues<'a> {
    own_file: u32,
    /// For each term of the file being linked, and for those of others, its place in `states`. Zero
    /// is for a term that has none yet.
    own: Vec<u32>,
    foreign: FxHashMap<(u32, TermId), u32>,
    pub states: Vec<State<'a>>,
}

pub enum State<'a> {
    Untried,
    /// The term is being evaluated at this depth, so meeting it again means a cycle.
    InProgress {
        depth: usize,
    },
    Done(Value<'a>),
}

impl TermValues<'_> {
    pub fn new(unit: &Unit) -> Self {
        let mut states = Vec::with_capacity(unit.facts.sites.len() / 2);
        states.push(State::Untried);
        let own = vec![0; unit.facts.term_count()];
        Self { own_file: unit.number, own, foreign: FxHashMap::default(), states }
    }

    /// Where a term's state is.
    pub fn place(&mut self, unit: &Unit, term: TermId) -> usize {
        let own = self.own.get_mut(term.0 as usize).filter(|_| unit.number == self.own_file);
        let place = own.unwrap_or_else(|| self.foreign.entry((unit.number, term)).or_default());
        if *place == 0 {
            *place = self.states.len() as u32;
            self.states.push(State::Untried);
        }
        *place as usize
    }
}

/// All that decides what a name leads to, where nothing is bound.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Question {
    holder: (u32, DeclId),
    name_hash: u64,
    space: Space,
    manner: Manner,
}

/// How a name is sought in a declaration.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Manner {
    /// From code directly in it.
    InBody(Side),
    /// From code in a scope inside it.
    InScope(Side),
    /// From a file that lacks the name.
    BeyondFile,
    Member(Side),
    Export,
}

impl Question {
    pub fn new(holder: DeclRef<'_>, word: Word<'_>, space: Space, manner: Manner) -> Self {
        Self { holder: holder.identity(), name_hash: word.hash, space, manner }
    }
}

impl<'a> Evaluator<'a> {
    /// Some names take a walk through barrels or bases to find, and are asked for again from every
    /// function. An answer is kept unless a cycle or a limit may have blurred it.
    #[inline]
    pub fn remembering(
        &mut self,
        question: Question,
        seek: impl FnOnce(&mut Self) -> Option<Lookup<'a>>,
    ) -> Option<Lookup<'a>> {
        if let Some(known) = self.answers.get(&question) {
            return known.clone();
        }
        let cuts = self.cuts;
        let found = seek(self);
        if self.cuts == cuts && self.unfinished_types == 0 && self.resolving_bases.is_empty() {
            self.answers.insert(question, found.clone());
        }
        found
    }
}
