//! Compares what other files can see of a file, before and after an edit.
//!
//! Others enter a file by a name in one of its open scopes, or by a repository-wide key, and they
//! note which. So the file is compared name by name. All that can be reached from a name is written
//! down as a trace, without ids or lines, and equal traces mean equal answers.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::barrel::{ANY_BARREL, has_wildcards, passed_over};
use super::unit::Unit;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;

/// Names share little as a rule. Where they share much, linking again is cheaper than comparing.
const MOST_STEPS_PER_FACT: usize = 64;

/// What an edit to a file means for the others.
#[derive(Default)]
pub struct Change {
    /// Every file that consulted it is affected.
    pub is_whole: bool,
    /// Otherwise only those are that also sought one of these.
    pub keys: Vec<u32>,
    /// Any file that sought one of these is affected, whether or not it consulted this one.
    pub far_keys: Vec<u32>,
    /// The old and the new place of each symbol that unaffected files may use, sorted.
    pub moves: Vec<(u32, u32)>,
}

/// Sought by whoever looked for this name in an open scope of another file.
pub fn looked_up(word: Word<'_>) -> u32 {
    (word.hash >> 32) as u32
}

impl Change {
    /// `old` is `None` for a new file, and for one whose old facts are lost.
    pub(super) fn between(old: Option<&Unit>, new: &Unit) -> Self {
        old.and_then(|old| by_name(old, new)).unwrap_or_else(|| {
            let offered = new.scopes.children(new.facts.exports);
            let words = offered.map(|id| passed_over(new.word(new.facts.decl(id).name)));
            let far_keys = words.chain(has_wildcards(new).then_some(ANY_BARREL)).collect();
            Self { is_whole: true, far_keys, ..Self::default() }
        })
    }
}

fn by_name(old: &Unit, new: &Unit) -> Option<Change> {
    let (mut then, mut now) = (Tracer::new(old), Tracer::new(new));
    let mut change = Change::default();
    let mut keep_if_equal = |a: Trace, b: Trace| {
        let is_equal = a.steps == b.steps;
        change.moves.extend(a.symbols.into_iter().zip(b.symbols).filter(|_| is_equal));
        is_equal
    };
    keep_if_equal(then.whole_file()?, now.whole_file()?).then_some(())?;
    let (old_entries, new_entries, none) = (entries(old), entries(new), Vec::new());
    let added = new_entries.keys().filter(|name| !old_entries.contains_key(*name));
    let mut changed = FxHashSet::default();
    for &name in old_entries.keys().chain(added) {
        let [a, b] = [&old_entries, &new_entries].map(|all| all.get(name).unwrap_or(&none));
        if !keep_if_equal(then.entry(a)?, now.entry(b)?) {
            changed.insert(name);
        }
    }
    // This one is looked for without a note being taken.
    if changed.contains(protocol::WHOLE_MODULE) {
        return None;
    }
    change.keys.extend(changed.iter().map(|name| looked_up(Word::new(name))));
    change.far_keys.extend(changed.iter().map(|name| passed_over(Word::new(name))));
    for unit in [old, new] {
        let is_in_changed = |id: DeclId| {
            let mut outwards = unit.facts.scopes_from(id).map(|id| unit.facts.decl(id));
            let entry = outwards.find(|decl| unit.is_open(decl.parent));
            entry.is_none_or(|decl| changed.contains(unit.facts.name(decl.name)))
        };
        let declared = unit.declared().iter().filter(|entry| is_in_changed(entry.1));
        change.keys.extend(declared.map(|entry| entry.0.short()));
    }
    change.moves.sort_unstable();
    change.moves.dedup();
    let mut taken = FxHashSet::default();
    let is_one_to_one = change.moves.is_sorted_by(|a, b| a.0 < b.0)
        && change.moves.iter().all(|moved| taken.insert(moved.1));
    is_one_to_one.then_some(change)
}

/// The declarations directly in open scopes, by name. Of those without one, only the holders of
/// repository-wide names can be found.
fn entries(unit: &Unit) -> FxHashMap<&str, Vec<DeclId>> {
    let holders = unit.declared().iter().flat_map(|entry| unit.facts.scopes_from(entry.1));
    let holders: FxHashSet<DeclId> = holders.collect();
    let mut entries = FxHashMap::<_, Vec<_>>::default();
    for id in unit.facts.decl_ids().skip(1) {
        let decl = unit.facts.decl(id);
        if unit.is_open(decl.parent) && (decl.name != Name::default() || holders.contains(&id)) {
            entries.entry(unit.facts.name(decl.name)).or_default().push(id);
        }
    }
    entries
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Decl(DeclId),
    Term(TermId),
    /// The declarations of one name in a scope.
    Named(DeclId, Name),
    /// All the named declarations in a scope.
    Members(DeclId),
}

#[derive(Default)]
struct Trace {
    steps: Vec<u64>,
    /// In the order in which they were met.
    symbols: Vec<u32>,
}

/// Walks breadth first, and writes for each node the number that it got when it was first met.
struct Tracer<'a> {
    unit: &'a Unit,
    trace: Trace,
    queue: Vec<Node>,
    numbers: FxHashMap<Node, u64>,
    steps_left: usize,
    wildcards: FxHashMap<DeclId, Vec<TermId>>,
    /// The scopes that hold a repository-wide name, directly or not.
    holders: FxHashMap<DeclId, Vec<DeclId>>,
}

impl<'a> Tracer<'a> {
    fn new(unit: &'a Unit) -> Self {
        let facts = &unit.facts;
        let mut wildcards = FxHashMap::<_, Vec<_>>::default();
        facts.wildcards.iter().for_each(|it| wildcards.entry(it.0).or_default().push(it.1));
        let held = unit.declared().iter().flat_map(|entry| facts.scopes_from(entry.1));
        let mut held: Vec<DeclId> = held.filter(|&id| id != DeclId::FILE).collect();
        held.sort_unstable();
        held.dedup();
        let mut holders = FxHashMap::<_, Vec<_>>::default();
        held.into_iter().for_each(|id| holders.entry(facts.decl(id).parent).or_default().push(id));
        let steps_left = MOST_STEPS_PER_FACT * (1000 + facts.decls.len() + facts.sites.len());
        let (trace, queue, numbers) = Default::default();
        Self { unit, trace, queue, numbers, steps_left, wildcards, holders }
    }

    /// What holds for the file whichever name it is entered by.
    fn whole_file(&mut self) -> Option<Trace> {
        let facts = &self.unit.facts;
        self.write(facts.has_unseen_names);
        self.refer(Node::Decl(DeclId::FILE));
        self.refer(Node::Decl(facts.exports));
        for &(scope, term) in facts.wildcards.iter().filter(|it| self.unit.is_open(it.0)) {
            self.refer(Node::Decl(scope));
            self.refer(Node::Term(term));
        }
        self.finish()
    }

    fn entry(&mut self, decls: &[DeclId]) -> Option<Trace> {
        self.list(decls.iter().copied().map(Node::Decl));
        self.finish()
    }

    fn finish(&mut self) -> Option<Trace> {
        let mut next = 0;
        while let Some(&node) = self.queue.get(next) {
            next += 1;
            match node {
                Node::Decl(id) => self.decl(id),
                Node::Term(id) => self.term(id),
                Node::Named(scope, name) => self.list(self.named(scope, name).map(Node::Decl)),
                Node::Members(scope) => self.list(self.unit.scopes.children(scope).map(Node::Decl)),
            }
            self.steps_left = self.steps_left.checked_sub(1)?;
        }
        (self.queue, self.numbers) = Default::default();
        Some(std::mem::take(&mut self.trace))
    }

    fn write(&mut self, step: impl Into<u64>) {
        self.trace.steps.push(step.into());
    }

    fn name(&mut self, name: Name) {
        self.write(self.unit.word(name).hash);
    }

    fn refer(&mut self, node: Node) {
        let number = *self.numbers.entry(node).or_insert_with(|| {
            self.queue.push(node);
            self.queue.len() as u64
        });
        self.write(number);
    }

    /// No node has the number that ends a list.
    fn list(&mut self, nodes: impl Iterator<Item = Node>) {
        nodes.for_each(|node| self.refer(node));
        self.write(0_u64);
    }

    fn terms(&mut self, single: &[TermId], lists: &[List]) {
        single.iter().for_each(|&term| self.refer(Node::Term(term)));
        for &list in lists {
            self.list(self.unit.facts.terms_in(list).map(Node::Term));
        }
    }

    fn named(&self, scope: DeclId, name: Name) -> impl Iterator<Item = DeclId> + use<'a> {
        self.unit.scopes.named(&self.unit.facts, scope, self.unit.word(name))
    }

    /// Each local opens such a scope, so how many there are says nothing.
    fn is_plain_block(&self, id: DeclId) -> bool {
        let decl = self.unit.facts.decl(id);
        decl.shape == Shape::Block
            && decl.traits.is_empty()
            && !self.unit.is_open(id)
            && !self.wildcards.contains_key(&id)
    }

    fn decl(&mut self, id: DeclId) {
        let (unit, facts) = (self.unit, &self.unit.facts);
        let decl = *facts.decl(id);
        self.name(decl.name);
        self.write(decl.shape as u64);
        self.write(decl.traits.bits());
        self.write(unit.key(id).map_or(0, |key| key.short()));
        let symbol = symbol_index(decl.symbol);
        self.write(symbol.map_or(0, |index| facts.symbols[index as usize].kind as u64 + 1));
        self.trace.symbols.extend(symbol);
        self.terms(&[decl.declared, decl.value, decl.expected], &[]);
        self.list(facts.decls_in(decl.generics).map(Node::Decl));
        match decl.shape {
            Shape::Function => self.list(facts.decls_in(decl.items).map(Node::Decl)),
            _ => self.terms(&[], &[decl.items]),
        }
        self.write(facts.decl(decl.parent).shape as u64);
        let outer = facts.scopes_from(decl.parent).find(|&scope| !self.is_plain_block(scope));
        self.list(outer.into_iter().map(Node::Decl));
        if unit.is_open(id) {
            return;
        }
        // Declarations of one name are merged.
        let has_namesakes = decl.name != Name::default();
        self.list(has_namesakes.then_some(Node::Named(decl.parent, decl.name)).into_iter());
        let has_members = !matches!(decl.shape, Shape::Block | Shape::Function | Shape::Variable);
        self.list(has_members.then_some(Node::Members(id)).into_iter());
        let held = self.holders.get(&id).cloned().unwrap_or_default();
        self.list(held.into_iter().map(Node::Decl));
        let wildcards = self.wildcards.get(&id).cloned().unwrap_or_default();
        self.list(wildcards.into_iter().map(Node::Term));
    }

    /// A lookup passes the scopes around it. What it finds in open ones is noted by whoever looks.
    fn lookup(&mut self, from: DeclId, name: Name) {
        self.name(name);
        self.write(self.is_plain_block(from));
        for scope in self.unit.facts.scopes_from(from) {
            self.steps_left = self.steps_left.saturating_sub(1);
            if !self.unit.is_open(scope) && self.named(scope, name).next().is_some() {
                self.write(u64::MAX);
                self.refer(Node::Named(scope, name));
            }
            if !self.is_plain_block(scope) {
                self.refer(Node::Decl(scope));
            }
        }
        self.write(0_u64);
    }

    fn term(&mut self, id: TermId) {
        let facts = &self.unit.facts;
        let term = facts.term(id);
        self.write(FxBuildHasher.hash_one(std::mem::discriminant(&term)));
        match term {
            Term::Unknown | Term::Primitive | Term::Nothing | Term::Root => {}
            Term::Scalar(name) | Term::Builtin(name) => self.name(name),
            Term::Name { scope, name } => self.lookup(scope, name),
            Term::Member { of, name }
            | Term::Unwrap { of, name }
            | Term::Keyword { call: of, name }
            | Term::Labelled { of, label: name }
            | Term::Without { of, names: name }
            | Term::Prefixed { of, path: name } => {
                self.name(name);
                self.terms(&[of], &[]);
            }
            Term::Tagged { of, name, tag } => {
                self.name(name);
                self.name(tag);
                self.terms(&[of], &[]);
            }
            Term::Qualifier(of) => self.terms(&[of], &[]),
            // Whoever holds a scope as a value may look at all of it.
            Term::Decl(decl) | Term::This(decl) | Term::ThisType(decl) | Term::Super(decl) => {
                self.refer(Node::Decl(decl));
                let is_scope = self.unit.is_open(decl) || facts.decl(decl).shape == Shape::Block;
                self.list(is_scope.then_some(Node::Members(decl)).into_iter());
            }
            Term::Import(index) => {
                let Some(import) = facts.imports.get(index as usize) else { return };
                self.write(Word::new(&import.specifier).hash);
                self.write(Word::new(&import.item).hash);
                self.write(import.flags.bits());
                self.write(import.is_silent);
                self.terms(&[import.named], &[]);
            }
            Term::Instance { of, arguments } => self.terms(&[of], &[arguments]),
            Term::Call { callee, arguments, type_arguments }
            | Term::New { callee, arguments, type_arguments } => {
                self.terms(&[callee], &[arguments, type_arguments]);
            }
            Term::Union(list)
            | Term::FirstKnown(list)
            | Term::Intersection(list)
            | Term::Tuple(list) => {
                self.terms(&[], &[list]);
            }
            Term::Item { of, index }
            | Term::Argument { call: of, index }
            | Term::Parameter { of, index } => {
                self.write(index);
                self.terms(&[of], &[]);
            }
        }
    }
}
