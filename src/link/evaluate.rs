//! Works out the value of a term.
//!
//! Evaluation is lazy and recursive, and real programs are cyclic: a function returns a call of
//! itself, or a class extends a type that mentions it. So every recursion passes through
//! [`Evaluator::step`], and [`Evaluator::eval`] memoises only what no cycle has distorted.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Program;
use super::calls::Call;
use super::members::accessors::is_read_getter;
use super::memo::{Question, State, TermValues};
use super::unit::Unit;
use super::value::*;
use crate::lang::Semantics;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;
use crate::lang::layout::ImportTarget;

/// Types can be cyclic and can grow without end. These limits make every evaluation stop, with an
/// unknown value.
const MAX_DEPTH: usize = 96;
const STEPS_PER_SITE: u32 = 4000;

pub struct Evaluator<'a> {
    pub program: &'a Program<'a>,
    /// The file being linked.
    pub unit: &'a Unit,
    pub semantics: Semantics,
    /// The files whose facts were read. An edit to one of them calls for linking this file again.
    pub consulted: FxHashSet<u32>,
    /// The keys that were looked up, found or not, since a new declaration can change an answer.
    pub sought_keys: FxHashSet<u32>,
    /// The cache behind [`Self::parts`].
    pub parts: FxHashMap<(u32, DeclId), Decls<'a>>,
    /// The types whose list of bases is being evaluated. A name in that list is not sought among
    /// the inherited members, which would need the very same list, at a cost that doubles with each
    /// level.
    pub resolving_bases: Vec<DeclRef<'a>>,
    /// The functions, aliases and types that are being expanded.
    expanding: Vec<DeclRef<'a>>,
    memo: TermValues<'a>,
    depth: usize,
    /// How many terms have been entered in the memo as being in progress.
    begun: u64,
    /// The earliest of them that a cycle has led back to during the current evaluation: the
    /// low-link of Tarjan's algorithm. It is `u64::MAX` while there has been no cycle.
    low_link: u64,
    /// How often a limit has refused a step.
    refusals: u32,
    steps_left: u32,
    /// The cache behind [`Self::remembering`].
    pub answers: FxHashMap<Question, Option<Lookup<'a>>>,
    /// How often a cycle or a limit has cut an evaluation short. An answer that was worked out
    /// meanwhile may be too vague to keep.
    pub cuts: u32,
    /// How many types are having their parts gathered, and so still lack members.
    pub unfinished_types: u32,
    /// Whether any limit has cut the work on the current site short.
    pub has_hit_limit: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program<'a>, unit: &'a Unit) -> Self {
        Self {
            program,
            unit,
            semantics: unit.family.semantics,
            consulted: FxHashSet::default(),
            sought_keys: unit.probes.iter().copied().collect(),
            parts: FxHashMap::default(),
            resolving_bases: Vec::new(),
            expanding: Vec::new(),
            memo: TermValues::new(unit),
            depth: 0,
            begun: 0,
            low_link: u64::MAX,
            refusals: 0,
            steps_left: STEPS_PER_SITE,
            has_hit_limit: false,
            answers: FxHashMap::with_capacity_and_hasher(
                unit.facts.name_count(),
                Default::default(),
            ),
            cuts: 0,
            unfinished_types: 0,
        }
    }

    /// Renews the budget of steps, so that one hard expression cannot starve those after it.
    pub fn start_site(&mut self) {
        self.steps_left = STEPS_PER_SITE;
        self.has_hit_limit = false;
        self.memo.forget_bound();
    }

    pub fn consult(&mut self, file: u32) -> &'a Unit {
        if self.consulted.insert(file) {
            self.program.demand(file);
        }
        self.program.unit(file)
    }

    pub fn prelude(&self) -> DeclRef<'a> {
        DeclRef { unit: self.program.prelude_for(self.unit.number), id: DeclId::FILE }
    }

    /// Runs one step of a recursion, unless the limits are reached.
    pub fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH || self.steps_left == 0 {
            self.refusals += 1;
            self.has_hit_limit = true;
            self.cuts += 1;
            return None;
        }
        self.depth += 1;
        self.steps_left -= 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// Expands a declaration, which may occur within itself once, as in `Partial<Partial<T>>`, but
    /// not without end.
    pub fn expand<T>(&mut self, decl: DeclRef<'a>, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.expanding.iter().filter(|&&other| other == decl).count() >= 2 {
            self.cuts += 1;
            return None;
        }
        self.expanding.push(decl);
        let result = self.step(work);
        self.expanding.pop();
        result
    }

    /// The value of a term, from the memo where that is possible.
    ///
    /// A term that is met again while it is being evaluated counts as unknown, which ends the
    /// cycle. The terms between the two meetings then come out vaguer than they would on their own.
    /// Their values serve until the cycle is closed, since following every way through it would take
    /// exponential time. Keeping them longer would make an answer depend on which site was linked
    /// first. The term at which the cycle began has seen all of it, and is kept.
    pub fn eval(&mut self, unit: &'a Unit, term: TermId, env: &Env<'a>) -> Value<'a> {
        match term {
            TermId::UNKNOWN => return Value::Unknown,
            TermId::PRIMITIVE => return Value::Outside(""),
            TermId::NOTHING => return Value::Nothing,
            // Under bindings, it is through variables that many ways lead to one term.
            _ if !env.is_empty() && !matches!(unit.facts.term(term), Term::Name { .. }) => {
                return self.step(|this| this.compute(unit, term, env)).unwrap_or_default();
            }
            _ => {}
        }
        let place = self.memo.place(unit, term, env);
        let (order, value) = match &self.memo.states[place] {
            State::Done(value) => return value.clone(),
            State::Untried => return self.eval_into(place, unit, term, env),
            State::InProgress { order } => (*order, Value::Unknown),
            State::Provisional { order, value } => (*order, value.clone()),
        };
        self.low_link = self.low_link.min(order);
        self.cuts += 1;
        value
    }

    /// Computes a term, and leaves at its place in the memo what may be used again.
    fn eval_into(
        &mut self,
        place: usize,
        unit: &'a Unit,
        term: TermId,
        env: &Env<'a>,
    ) -> Value<'a> {
        let (order, refusals, provisional) =
            (self.begun, self.refusals, self.memo.provisional.len());
        self.begun += 1;
        self.memo.states[place] = State::InProgress { order };
        let outer_low_link = std::mem::replace(&mut self.low_link, u64::MAX);
        let value = self.step(|this| this.compute(unit, term, env)).unwrap_or_default();
        let is_in_open_cycle = self.low_link < order;
        if is_in_open_cycle {
            self.low_link = self.low_link.min(outer_low_link);
        } else {
            self.low_link = outer_low_link;
            self.memo.truncate_provisional(provisional);
        }
        // A limit blurs everything under way. The outermost terms would hit the same limit again,
        // and so may be kept.
        self.memo.states[place] = if self.refusals != refusals && self.depth > 1 {
            State::Untried
        } else if is_in_open_cycle {
            self.memo.provisional.push(place);
            State::Provisional { order, value: value.clone() }
        } else {
            State::Done(value.clone())
        };
        value
    }

    pub fn eval_all(&mut self, unit: &'a Unit, list: List, env: &Env<'a>) -> Vec<Value<'a>> {
        unit.facts.terms_in(list).map(|term| self.eval(unit, term, env)).collect()
    }

    fn compute(&mut self, unit: &'a Unit, term: TermId, env: &Env<'a>) -> Value<'a> {
        let here = |id| DeclRef { unit, id };
        match unit.facts.term(term) {
            Term::Unknown => Value::Unknown,
            Term::Primitive => Value::Outside(""),
            Term::Scalar(name) => Value::Outside(unit.facts.name(name)),
            Term::Nothing => Value::Nothing,
            Term::Name { .. }
            | Term::Member { .. }
            | Term::Builtin(_)
            | Term::Qualifier(_)
            | Term::Keyword { .. } => {
                let found = self.lookup(unit, term, env, Space::Value);
                match self.value_of(found) {
                    function @ Value::Function(..)
                        if self.semantics.bare_calls || is_read_getter(unit, term, &function) =>
                    {
                        self.call(&function, &Call::bare(unit))
                    }
                    value => value,
                }
            }
            Term::Root => Value::Namespace(unit.root),
            Term::Tagged { of, name, tag } => {
                let whole = self.eval(unit, of, env);
                self.with_tag(whole, unit.facts.name(name), unit.facts.name(tag))
            }
            Term::Unwrap { of: term, name } => {
                let of = self.eval(unit, term, env);
                let mut word = unit.word(name);
                if word.text == protocol::OFFSET {
                    let is_pointer = |it: &DeclRef<'a>| it.is(Traits::POINTER);
                    if of.is_own()
                        && self.lookup(unit, term, env, Space::Value).decls().iter().any(is_pointer)
                    {
                        return of;
                    }
                    word = Word::new(protocol::INDEX);
                }
                Value::union(of.alternatives().iter().map(|part| self.unwrap(part, word)))
            }
            Term::Decl(id) if here(id).shape() == Shape::Object => {
                Value::Object(here(id), env.clone())
            }
            Term::Decl(id) => self.value_of(Lookup::Decls(Decls::One(here(id)), env.clone())),
            Term::Import(index) => {
                let found = self.imported(unit, index);
                self.value_of(found)
            }
            Term::Instance { of, arguments } => {
                let named = self.lookup(unit, of, env, Space::Type);
                let arguments = self.eval_all(unit, arguments, env);
                let named = self.with_arity(named, arguments.len());
                let is_library = matches!(named, Lookup::Outside(_));
                match self.instance_of(named, &arguments) {
                    Value::Outside("") if is_library => Value::Outside(unit.last_name(of)),
                    Value::Opaque("") => Value::Opaque(unit.last_name(of)),
                    instance => instance,
                }
            }
            Term::Call { .. } | Term::New { .. } => {
                let Some((callee, call)) = self.callee_of(unit, term, env) else {
                    return Value::Unknown;
                };
                self.call(&callee, &call)
            }
            Term::This(id) => self.receiver(here(id), env),
            Term::ThisType(id) => match self.receiver(here(id), env) {
                Value::Object(class, env) | Value::Type(class, env) => Value::Type(class, env),
                other => other,
            },
            Term::Super(id) => match self.receiver(here(id), &Env::default()) {
                Value::Object(class, _) => Value::Super(class, env.clone()),
                other => other,
            },
            Term::Union(parts) => {
                Value::union(unit.facts.terms_in(parts).map(|part| self.eval(unit, part, env)))
            }
            Term::FirstKnown(parts) => {
                let mut parts = unit.facts.terms_in(parts);
                let mut value = |part| Some(self.eval(unit, part, env)).filter(|it| !it.is_vague());
                parts.find_map(&mut value).unwrap_or_default()
            }
            Term::Intersection(parts) => {
                Value::Intersection(self.eval_all(unit, parts, env).into())
            }
            Term::Tuple(items) => Value::Tuple(self.eval_all(unit, items, env).into()),
            Term::Item { of, index } => {
                let of = self.eval(unit, of, env);
                Value::union(of.alternatives().iter().map(|part| self.item(part, index as usize)))
            }
            Term::Argument { call, index } => {
                self.expected_argument(unit, call, index as usize, env).unwrap_or_default()
            }
            Term::Parameter { of, index } => {
                let function = self.eval(unit, of, env);
                self.parameter_type(&function, index as usize).unwrap_or_default()
            }
            Term::Prefixed { of, .. } | Term::Labelled { of, .. } | Term::Without { of, .. } => {
                self.eval(unit, of, env)
            }
        }
    }

    pub fn receiver(&mut self, owner: DeclRef<'a>, env: &Env<'a>) -> Value<'a> {
        match (env.get(owner), owner.shape()) {
            (Some(receiver), _) => receiver.clone(),
            (None, Shape::Extension) => match self.eval(owner.unit, owner.decl().value, env) {
                extended @ Value::Object(..) => extended,
                _ => Value::Object(owner, env.clone()),
            },
            (None, _) => Value::Object(owner, env.clone()),
        }
    }

    /// Drops the alternatives whose member is known to hold another tag, unless that leaves none.
    fn with_tag(&mut self, whole: Value<'a>, name: &'a str, tag: &str) -> Value<'a> {
        let narrowed = match &whole {
            Value::Union(parts) => {
                let mut kept = parts.to_vec();
                kept.retain(|part| {
                    let held = self.read(part, name);
                    !held.is_tag() || held.library_name() == tag
                });
                Some(kept).filter(|kept| !kept.is_empty()).map(Value::union)
            }
            Value::Intersection(parts) => self.step(|this| {
                Value::Intersection(
                    parts.iter().map(|part| this.with_tag(part.clone(), name, tag)).collect(),
                )
            }),
            _ => None,
        };
        narrowed.unwrap_or(whole)
    }

    fn unwrap(&mut self, value: &Value<'a>, word: Word<'a>) -> Value<'a> {
        match self.member(value, word, Space::Value) {
            found @ Lookup::Decls(..) => self.value_of(found),
            Lookup::Value(element)
                if word.text == protocol::INDEX && matches!(value, Value::Tuple(_)) =>
            {
                element
            }
            _ if matches!(value, Value::Opaque(_)) => Value::Unknown,
            _ => value.clone(),
        }
    }

    fn item(&mut self, collection: &Value<'a>, index: usize) -> Value<'a> {
        match collection {
            Value::Tuple(items) => items.get(index).or(items.last()).cloned().unwrap_or_default(),
            Value::Object(ty, env) if collection.library_name() == protocol::PAIR => {
                ty.generics().nth(index).and_then(|it| env.get(it)).cloned().unwrap_or_default()
            }
            _ => self
                .read(collection, protocol::INDEX)
                .known()
                .unwrap_or_else(|| self.read(collection, protocol::ELEMENT)),
        }
    }

    /// The value of a member that the linker knows by name.
    pub fn read(&mut self, of: &Value<'a>, name: &'a str) -> Value<'a> {
        let found = self.member(of, Word::new(name), Space::Value);
        self.value_of(found)
    }

    pub fn imported(&mut self, unit: &'a Unit, index: u32) -> Lookup<'a> {
        let (Some(import), Some(target)) =
            (unit.facts.imports.get(index as usize), unit.targets.get(index as usize))
        else {
            return Lookup::UNKNOWN;
        };
        match target {
            ImportTarget::Outside | ImportTarget::Undeclared => {
                let quoted = protocol::ambient_module(&import.specifier);
                let described =
                    self.prelude().children().find(|module| module.word().text == quoted);
                Lookup::Outside(match described {
                    Some(module) => Value::Type(module, Env::default()),
                    None if *target == ImportTarget::Undeclared => {
                        Value::Unresolved(&import.specifier)
                    }
                    None => Value::Library(&import.specifier),
                })
            }
            target => Lookup::Value(self.module_at(target)),
        }
    }

    pub fn module_at(&mut self, target: &ImportTarget) -> Value<'a> {
        match target {
            &ImportTarget::File(file) => Value::Module(self.consult(file)),
            ImportTarget::Folder(path) => Value::Folder(path.as_str().into()),
            _ => Value::Unknown,
        }
    }
}
