//! Turns a file's sites into edges.

use rustc_hash::FxHashSet;

use super::calls::Call;
use super::evaluate::Evaluator;
use super::members::accessors::setter_for;
use super::value::*;
use super::{Edge, Linked, SymbolRef};
use crate::base::model::{EdgeKind, Resolution, SymbolKind, name_hash};
use crate::base::paths::file_name;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;

/// Where a use of a name ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome<'a> {
    Unknown,
    /// Several declarations fit, and nothing decides between them.
    Ambiguous,
    Outside,
    At {
        target: DeclRef<'a>,
        /// The name stands for a variable that was set to the target, so the edge is only inferred.
        is_forwarded: bool,
    },
}

impl<'a> Outcome<'a> {
    fn target(self) -> Option<DeclRef<'a>> {
        if let Self::At { target, .. } = self { Some(target) } else { None }
    }
}

impl<'a> Evaluator<'a> {
    pub fn link(mut self) -> Linked {
        let mut linked = Linked { other_meanings: self.local_names(), ..Linked::default() };
        linked.edges.reserve(self.unit.facts.sites.len() + self.unit.facts.symbols.len());
        let mut outcomes = Vec::new();
        for site in &self.unit.facts.sites {
            self.start_site();
            outcomes.clear();
            self.site(site, &mut outcomes, &mut linked);
        }
        self.hierarchy(&mut linked);
        // Sites come by line, so little is left to sort.
        linked.edges.sort_by_key(|edge| edge.line);
        linked.edges.chunk_by_mut(|a, b| a.line == b.line).for_each(<[Edge]>::sort_unstable);
        // Two calls of one function on a line are two calls, but two mentions of it are one use.
        linked.edges.dedup_by(|a, b| a == b && a.kind != EdgeKind::Call);

        linked.other_meanings.sort_unstable();
        linked.other_meanings.dedup();

        linked.exports = self.exports();
        linked.imports = self.imports(&linked.edges);
        linked.routes = self.routes(&linked.exports);
        self.consulted.remove(&self.unit.number);
        linked.consulted = sorted(self.consulted);
        linked.sought_keys = sorted(self.sought_keys);
        linked
    }

    /// The hashes of the names of the file's locals, parameters and type parameters.
    fn local_names(&self) -> Vec<u32> {
        let facts = &self.unit.facts;
        let is_local = |decl: &&Decl| match decl.shape {
            Shape::TypeParameter => true,
            Shape::Variable => {
                decl.symbol.is_none() && !facts.decl(decl.parent).shape.has_members()
            }
            _ => false,
        };
        // PHP writes a variable with a sigil, and a search for a word finds it without.
        let hash = |decl: &Decl| name_hash(facts.name(decl.name).trim_start_matches('$'));
        facts.decls.iter().filter(is_local).map(hash).collect()
    }

    /// `outcomes` is empty, and lent so that it is allocated only once.
    fn site(&mut self, site: &SiteFacts, outcomes: &mut Vec<Outcome<'a>>, linked: &mut Linked) {
        let unit = self.unit;
        let (named, call, found) = self.lookup_site(site);
        self.outcomes(&found, site.kind == EdgeKind::Call, call.as_ref(), outcomes);
        // A call runs one function, and a test that the linker does not follow may have narrowed a
        // union, so alternatives that disagree prove nothing. Any other use of a union's member
        // holds for every alternative, which can only be renamed together.
        let mut targets = outcomes.iter().filter_map(|outcome| outcome.target()?.symbol());
        let disagree = targets.next().is_some_and(|first| targets.any(|other| other != first));
        if disagree && (site.kind == EdgeKind::Call || self.semantics.bare_calls) {
            *outcomes = vec![Outcome::Ambiguous];
        }
        let is_through_super = match unit.facts.term(named) {
            Term::Member { of, .. } => matches!(unit.facts.term(of), Term::Super(_)),
            _ => false,
        };
        let unresolved = Edge {
            line: site.line,
            kind: site.kind,
            name: site.name,
            from: symbol_index(site.from),
            to: None,
            resolution: Resolution::Outside,
            doubt: None,
            is_through_super,
            is_dependency: false,
        };
        if let Some(&Outcome::At { target, is_forwarded }) =
            outcomes.iter().find(|outcome| outcome.target().is_some())
        {
            let Some(kind) = self.kind_of_edge(site, target) else { return };
            let is_exact = !is_forwarded && self.needs_no_types(named);
            let edge = Edge {
                kind,
                to: target.symbol(),
                resolution: if is_exact { Resolution::Exact } else { Resolution::Inferred },
                is_dependency: !is_reopened_namespace(target, &found),
                ..unresolved
            };
            linked.edges.push(edge);
            if unit.uses_extensions()
                && let Some(operator) = call.and_then(|call| self.call_operator(&found, &call))
                && let to @ Some(_) = operator.symbol()
            {
                linked.edges.push(Edge { to, resolution: Resolution::Inferred, ..edge });
            }
            // The twin is what runs on another platform, where this very line uses it.
            let kind = if kind == EdgeKind::Call { EdgeKind::Reference } else { kind };
            let alternatives = outcomes
                .iter()
                .filter_map(|it| it.target())
                .filter(|it| it.symbol() != target.symbol());
            for twin in platform_twins(target, &found).chain(alternatives) {
                let to = twin.symbol();
                linked.edges.push(Edge { kind, to, resolution: Resolution::Inferred, ..edge });
            }
            return;
        }
        // The parameter's type has a site of its own.
        if site.kind == EdgeKind::Injects {
            return;
        }
        let is_member = site.kind != EdgeKind::Import
            && matches!(unit.facts.term(named), Term::Member { .. } | Term::Keyword { .. });
        match self.doubt(site, named, &found, outcomes) {
            doubt @ Some(_) => {
                linked.edges.push(Edge { resolution: Resolution::Unknown, doubt, ..unresolved });
            }
            None if site.kind == EdgeKind::Call || is_member => linked.edges.push(unresolved),
            None => linked.other_meanings.push(name_hash(unit.facts.name(site.name))),
        }
    }

    /// Adds the member of each part of a union or an intersection, which all declare the same one.
    fn member_of_each_part(
        &mut self,
        receiver: &Value<'a>,
        word: Word<'a>,
        all: &mut Vec<Lookup<'a>>,
    ) {
        match receiver {
            Value::Union(parts) | Value::Intersection(parts) => {
                for part in parts.iter() {
                    self.step(|this| this.member_of_each_part(part, word, all));
                }
            }
            _ => all.extend(
                Some(self.member(receiver, word, Space::Value)).filter(|it| !it.decls().is_empty()),
            ),
        }
    }

    /// A key of `{ [K in keyof T]: … }` is a use of the member of `T`.
    fn mapped_member(&mut self, named: TermId) -> Option<Lookup<'a>> {
        let Term::Member { of, name } = self.unit.facts.term(named) else { return None };
        let mapped = self.eval(self.unit, of, &Env::default());
        let source = self.read(&mapped, protocol::KEYS);
        Some(self.member(&source, self.unit.word(name), Space::Value))
            .filter(|it| !it.decls().is_empty())
    }

    /// The term of a site's name, the call that it is the callee of, and what it leads to.
    fn lookup_site(&mut self, site: &SiteFacts) -> (TermId, Option<Call<'a>>, Lookup<'a>) {
        let unit = self.unit;
        let env = Env::default();
        if let Some((callee, call)) = Call::at(unit, site.term, &env) {
            let found = self.lookup_callee(callee, &call);
            return (callee, Some(call), found);
        }
        let (named, arguments) = match unit.facts.term(site.term) {
            Term::Instance { of, arguments } => (of, arguments),
            _ => (site.term, List::default()),
        };
        let found = match site.kind {
            EdgeKind::Call if named != site.term => self.lookup(unit, named, &env, Space::Type),
            EdgeKind::Call | EdgeKind::Reference | EdgeKind::Write => {
                self.lookup(unit, named, &env, Space::Value)
            }
            EdgeKind::Import => self.lookup(unit, named, &env, Space::Any),
            // A class may extend any value, such as a constant that holds a class.
            _ => match self.lookup(unit, named, &env, Space::Type) {
                Lookup::Outside(_) | Lookup::Value(_) if site.kind == EdgeKind::Extends => {
                    self.lookup(unit, named, &env, Space::Value)
                }
                found => found,
            },
        };
        let found = match found {
            _ if site.kind == EdgeKind::Write && unit.reads_accessors() => setter_for(found),
            Lookup::Value(_) if self.semantics.index_signatures => {
                self.mapped_member(named).unwrap_or(found)
            }
            Lookup::Decls(..) | Lookup::Any(_)
                if matches!(site.kind, EdgeKind::Reference | EdgeKind::Write)
                    && self.semantics.index_signatures
                    && let Term::Member { of, name } = unit.facts.term(named)
                    && let receiver @ (Value::Union(_) | Value::Intersection(_)) =
                        self.eval(unit, of, &env) =>
            {
                let mut all = vec![found];
                self.member_of_each_part(&receiver, unit.word(name), &mut all);
                Lookup::Any(all)
            }
            // Without a call, nothing says which overload a name stands for.
            Lookup::Decls(decls, env)
                if self.semantics.overloads
                    && decls[0].shape() == Shape::Function
                    && decls.iter().any(|&other| !self.are_alike(decls[0], other)) =>
            {
                Lookup::Ambiguous(decls, env)
            }
            found if matches!(site.kind, EdgeKind::Import | EdgeKind::Reference) => found,
            found => self.with_arity(found, unit.facts.terms_in(arguments).len()),
        };
        (named, None, found)
    }

    /// A site's kind, put right by what it turned out to lead to. `None` when it is no edge after
    /// all.
    fn kind_of_edge(&mut self, site: &SiteFacts, target: DeclRef<'a>) -> Option<EdgeKind> {
        let is_interface = target.shape() == Shape::Interface;
        match site.kind {
            EdgeKind::Reference
                if self.semantics.bare_calls && target.shape() == Shape::Function =>
            {
                Some(EdgeKind::Call)
            }
            EdgeKind::Extends if is_interface && self.semantics.bases_include_interfaces => {
                let from =
                    symbol_index(site.from).map(|from| self.unit.facts.symbols[from as usize].kind);
                let is_abstract = matches!(from, Some(SymbolKind::Interface | SymbolKind::Trait));
                Some(if is_abstract { EdgeKind::Extends } else { EdgeKind::Implements })
            }
            // What such an alias annotates depends on its behaviour, and not only on its shape.
            EdgeKind::UsesType if target.is(Traits::RUNS_CODE) => Some(EdgeKind::Reference),
            // A bag of options is data, not a collaborator.
            EdgeKind::Injects => {
                let has_behaviour = |part: &DeclRef<'a>| {
                    part.children()
                        .any(|it| it.shape() == Shape::Function && !it.is(Traits::CONSTRUCTOR))
                };
                self.parts(target).iter().any(has_behaviour).then_some(site.kind)
            }
            kind => Some(kind),
        }
    }

    /// Whether scopes and imports alone settle a name.
    fn needs_no_types(&mut self, named: TermId) -> bool {
        let of = match self.unit.facts.term(named) {
            Term::Member { of, .. } => of,
            Term::Keyword { .. } => return false,
            _ => return true,
        };
        let is_static = |value: &Value<'a>| {
            matches!(
                value,
                Value::Module(_) | Value::Folder(_) | Value::Namespace(_) | Value::Type(..)
            )
        };
        match self.eval(self.unit, of, &Env::default()) {
            Value::Intersection(parts) => parts.first().is_some_and(is_static),
            Value::Unknown => !matches!(self.unit.facts.term(of), Term::Call { .. }),
            value => is_static(&value),
        }
    }

    fn outcomes(
        &mut self,
        found: &Lookup<'a>,
        is_called: bool,
        call: Option<&Call<'a>>,
        outcomes: &mut Vec<Outcome<'a>>,
    ) {
        let inner = match found {
            Lookup::Any(all) => {
                for found in all {
                    self.outcomes(found, is_called, call, outcomes);
                }
                return;
            }
            Lookup::Outside(_) => return outcomes.push(Outcome::Outside),
            Lookup::Ambiguous(..) => return outcomes.push(Outcome::Ambiguous),
            Lookup::Decls(decls, env) => {
                return self.outcome_of_decls(decls, env, is_called, call, outcomes);
            }
            Lookup::Value(Value::Module(unit)) => self.whole_module(unit, Space::Value),
            Lookup::Value(Value::Super(ty, env)) => {
                self.bases(*ty, env).into_iter().next().map(|base| match base {
                    Value::Object(base, env) => Lookup::Decls(Decls::One(base), env),
                    base if base.is_foreign() => Lookup::Outside(base),
                    _ => Lookup::UNKNOWN,
                })
            }
            Lookup::Value(Value::Type(ty, env)) => {
                Some(Lookup::Decls(Decls::One(*ty), env.clone()))
            }
            // `this(…)` in a constructor constructs the class.
            Lookup::Value(Value::Object(ty, env)) if call.is_some_and(|it| it.calls_this) => {
                Some(Lookup::Decls(self.parts(*ty), env.clone()))
            }
            Lookup::Value(Value::Namespace(_) | Value::Folder(_)) => None,
            Lookup::Value(_) => return outcomes.push(Outcome::Unknown),
        };
        match inner {
            Some(found) => {
                if self.step(|this| this.outcomes(&found, is_called, call, outcomes)).is_none() {
                    outcomes.push(Outcome::Unknown);
                }
            }
            None => outcomes.push(Outcome::Outside),
        }
    }

    fn outcome_of_decls(
        &mut self,
        decls: &[DeclRef<'a>],
        env: &Env<'a>,
        is_called: bool,
        call: Option<&Call<'a>>,
        outcomes: &mut Vec<Outcome<'a>>,
    ) {
        let target = self.best_of(decls);
        if target.symbol().is_some() {
            return outcomes.push(Outcome::At { target, is_forwarded: false });
        }
        let is_member = target.parent().shape().has_members() && !target.unit.is_prelude;
        let source = target.unit.facts.term(target.decl().value);
        let forwards = target.is(Traits::FORWARDS)
            && decls.len() == 1
            && matches!(source, Term::Name { .. } | Term::Member { .. });
        let first_new = outcomes.len();
        if forwards && (is_called || is_member) {
            self.step(|this| {
                let found = this.lookup(target.unit, target.decl().value, env, Space::Value);
                this.outcomes(&found, is_called, call, outcomes);
            });
        }
        for outcome in &mut outcomes[first_new..] {
            match outcome {
                Outcome::At { is_forwarded, .. } => *is_forwarded = true,
                // What a local was set to may be unknown, but the call still names only the local.
                Outcome::Unknown if !is_member && !matches!(source, Term::Member { .. }) => {
                    *outcome = Outcome::Outside
                }
                _ => {}
            }
        }
        if outcomes.len() == first_new {
            // A member that only an assignment or a literal declares may stand in for a symbol.
            let is_open = is_called || target.is(Traits::ASSIGNED | Traits::FORWARDS);
            outcomes.push(if is_member && is_open { Outcome::Unknown } else { Outcome::Outside });
        }
    }

    /// The declaration that stands for a name, such as a definition before its prototype.
    fn best_of(&self, decls: &[DeclRef<'a>]) -> DeclRef<'a> {
        if let [only] = decls {
            return *only;
        }
        let path = |decl: &DeclRef<'a>| self.program.layout.path(decl.unit.number);
        // Wherever it is used from, a partial class is its part with the plainest file name.
        let parts = decls.iter().filter(|it| it.is(Traits::PARTIAL));
        if let Some(&part) = parts.min_by_key(|it| {
            let name = file_name(path(it)).replace('_', "").to_lowercase();
            (!name.starts_with(&it.word().text.to_lowercase()), path(it).len(), path(it))
        }) {
            return part;
        }
        let rank = |decl: &DeclRef<'a>| {
            let is_secondary =
                matches!(decl.shape(), Shape::Namespace | Shape::Interface | Shape::TypeAlias);
            let has_default = decls.iter().any(|&other| is_default_for(other, *decl));
            let is_prototype = decl.is(Traits::BODILESS) && !has_default;
            (decl.symbol().is_none(), is_prototype, is_secondary)
        };
        decls.iter().copied().min_by_key(rank).unwrap_or(decls[0])
    }

    /// The symbol that a name leads to, whatever it is wanted as.
    pub fn symbol_behind(&mut self, found: Lookup<'a>) -> Option<SymbolRef> {
        let mut outcomes = Vec::new();
        self.outcomes(&found, true, None, &mut outcomes);
        outcomes.into_iter().find_map(|outcome| outcome.target()?.symbol())
    }
}

/// Whether an extension gives an interface's requirement a body. A call still leads to the
/// requirement, through which it reaches every implementation.
fn is_default_for(method: DeclRef<'_>, requirement: DeclRef<'_>) -> bool {
    requirement.unit.uses_extensions()
        && requirement.parent().shape() == Shape::Interface
        && method.parent().shape() == Shape::Extension
}

/// The other definitions of a name: the build takes one for each platform, and a default stands in
/// for a requirement.
fn platform_twins<'a>(
    target: DeclRef<'a>,
    found: &Lookup<'a>,
) -> impl Iterator<Item = DeclRef<'a>> {
    found.decls().iter().copied().filter(move |other| {
        let is_default = is_default_for(*other, target);
        (other.is_for_other_platform() || target.is_for_other_platform() || is_default)
            && other.shape() == target.shape()
            && !other.is(Traits::BODILESS)
            && other.symbol().is_some_and(|symbol| Some(symbol) != target.symbol())
    })
}

/// To name a module that many files open is to depend on none of them.
fn is_reopened_namespace(target: DeclRef<'_>, found: &Lookup<'_>) -> bool {
    found.decls().iter().any(|other| other.unit.number != target.unit.number)
        && target.symbol_kind() == Some(SymbolKind::Namespace)
}

fn sorted(set: FxHashSet<u32>) -> Vec<u32> {
    let mut items: Vec<u32> = set.into_iter().collect();
    items.sort_unstable();
    items
}
