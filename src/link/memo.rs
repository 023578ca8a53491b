//! What an evaluator has worked out already.

use rustc_hash::FxHashMap;

use super::evaluate::Evaluator;
use super::members::Side;
use super::unit::Unit;
use super::value::*;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::{DeclId, TermId};

/// The values of terms. Those in the empty environment are kept for the whole file. In any other,
/// a value depends on the bindings, which are made anew for each site.
pub struct TermValues<'a> {
    own_file: u32,
    /// For each term of the file being linked, and for those of others, its place in `states`. Zero
    /// is for a term that has none yet.
    own: Vec<u32>,
    foreign: FxHashMap<(u32, TermId), u32>,
    /// By the identity of the environment, which is held so that no other can take its address.
    bound: FxHashMap<(u32, TermId, usize), (u32, Env<'a>)>,
    /// The places that `bound` has given up.
    vacant: Vec<u32>,
    pub states: Vec<State<'a>>,
    /// The places of the provisional values, oldest first.
    pub provisional: Vec<usize>,
}

pub enum State<'a> {
    Untried,
    /// The term is being evaluated, so meeting it again means a cycle. `order` counts the
    /// evaluations that began before it.
    InProgress {
        order: u64,
    },
    /// The term is part of a cycle whose first term is still being evaluated.
    Provisional {
        order: u64,
        value: Value<'a>,
    },
    Done(Value<'a>),
}

impl<'a> TermValues<'a> {
    pub fn new(unit: &Unit) -> Self {
        let mut states = Vec::with_capacity(unit.facts.sites.len() / 2);
        states.push(State::Untried);
        let own = vec![0; unit.facts.term_count()];
        let (foreign, bound, vacant, provisional) = Default::default();
        Self { own_file: unit.number, own, foreign, bound, vacant, states, provisional }
    }

    /// Where a term's state is.
    #[inline]
    pub fn place(&mut self, unit: &Unit, term: TermId, env: &Env<'a>) -> usize {
        let place = match self.own.get_mut(term.0 as usize) {
            _ if !env.is_empty() => {
                let entry = self.bound.entry((unit.number, term, env.identity()));
                &mut entry.or_insert_with(|| (self.vacant.pop().unwrap_or(0), env.clone())).0
            }
            Some(own) if unit.number == self.own_file => own,
            _ => self.foreign.entry((unit.number, term)).or_default(),
        };
        if *place == 0 {
            *place = self.states.len() as u32;
            self.states.push(State::Untried);
        }
        *place as usize
    }

    /// Keeps only so many of the oldest.
    #[inline]
    pub fn truncate_provisional(&mut self, count: usize) {
        while self.provisional.len() > count
            && let Some(place) = self.provisional.pop()
        {
            self.states[place] = State::Untried;
        }
    }

    #[inline]
    pub fn forget_bound(&mut self) {
        // Draining takes time for each bucket, even an empty one.
        if self.bound.is_empty() {
            return;
        }
        for (_, (place, _)) in self.bound.drain() {
            self.states[place as usize] = State::Untried;
            self.vacant.push(place);
        }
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
