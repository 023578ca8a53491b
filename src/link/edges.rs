//! Turns a file's sites into edges, and settles its imports and exports.

use rustc_hash::FxHashSet;

use super::calls::{Call, takes};
use super::evaluate::Evaluator;
use super::value::*;
use super::{Edge, Export, Import, Linked, SymbolRef};
use crate::base::model::{EdgeKind, ImportFlags, Resolution};
use crate::base::paths::parent;
use crate::lang::Reach;
use crate::lang::facts::*;
use crate::lang::layout::Target;

/// Where a use of a name ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome<'a> {
    Unknown,
    Outside,
    /// With whether the way there led through the value of a variable.
    At(Ref<'a>, bool),
}

impl<'a> Evaluator<'a> {
    pub fn link(mut self) -> Linked {
        let mut linked = Linked::default();
        let mut unknown_reads = FxHashSet::default();
        for site in &self.unit.facts.sites {
            self.start_site();
            self.site(site, &mut linked.edges, &mut unknown_reads);
        }
        self.hierarchy(&mut linked);
        linked.edges.sort_unstable();
        // Two calls of one function on a line are two calls, but two mentions of it are one use.
        linked.edges.dedup_by(|a, b| a == b && a.kind != EdgeKind::Call);
        linked.edges.shrink_to_fit();
        linked.exports = self.exports();
        linked.imports = self.imports(&linked.edges);
        linked.routes = self.routes(&linked.exports);
        self.consulted.remove(&self.unit.number);
        linked.consulted = sorted(self.consulted);
        linked.sought_keys = sorted(self.sought);
        linked
    }

    fn site(
        &mut self,
        site: &SiteFacts,
        edges: &mut Vec<Edge>,
        unknown_reads: &mut FxHashSet<Name>,
    ) {
        let (unit, env) = (self.unit, Env::default());
        let (named, call) = match (Call::at(unit, site.term, &env), unit.facts.term(site.term)) {
            (Some((callee, call)), _) => (callee, Some(call)),
            (_, Term::Instance { of, .. }) => (of, None),
            _ => (site.term, None),
        };
        let found = match (&call, site.kind) {
            (Some(call), _) => self.lookup_callee(named, call),
            (_, EdgeKind::Call | EdgeKind::Reference | EdgeKind::Write) => {
                self.lookup(unit, named, &env, Space::Value)
            }
            (_, EdgeKind::Import) => self.lookup(unit, named, &env, Space::Any),
            // A class may extend any value, such as a constant that holds a class.
            _ => match self.lookup(unit, named, &env, Space::Type) {
                Found::Outside(_) | Found::Value(_) if site.kind == EdgeKind::Extends => {
                    self.lookup(unit, named, &env, Space::Value)
                }
                found => found,
            },
        };
        let mut outcomes = Vec::new();
        self.outcomes(found, site.kind == EdgeKind::Call, call.as_ref(), &mut outcomes);
        // A test that the linker does not follow may have narrowed a union, so alternatives that
        // disagree prove nothing.
        let mut targets = outcomes
            .iter()
            .filter_map(|it| if let Outcome::At(target, _) = it { target.symbol() } else { None });
        if targets.next().is_some_and(|first| targets.any(|other| other != first)) {
            outcomes = vec![Outcome::Unknown];
        }
        let edge = |kind, to, resolution| Edge {
            line: site.line,
            kind,
            name: site.name,
            from: symbol_index(site.from),
            to,
            resolution,
        };
        let first_new = edges.len();
        for &outcome in &outcomes {
            if let Outcome::At(target, is_forwarded) = outcome
                && let Some(kind) = self.kind_of_edge(site, target)
                && edges[first_new..].iter().all(|earlier| earlier.to != target.symbol())
            {
                let is_exact = !is_forwarded && self.needs_no_types(named);
                edges.push(edge(
                    kind,
                    target.symbol(),
                    if is_exact { Resolution::Exact } else { Resolution::Inferred },
                ));
            }
        }
        if edges.len() > first_new {
            return;
        }
        let is_unknown = outcomes.contains(&Outcome::Unknown);
        match site.kind {
            EdgeKind::Call => edges.push(edge(
                site.kind,
                None,
                if is_unknown { Resolution::Unknown } else { Resolution::Outside },
            )),
            EdgeKind::Reference if is_unknown && unknown_reads.insert(site.name) => {
                edges.push(edge(site.kind, None, Resolution::Unknown));
            }
            _ => {}
        }
    }

    /// A site's kind, put right by what it turned out to lead to. `None` when it is no edge after
    /// all.
    fn kind_of_edge(&mut self, site: &SiteFacts, target: Ref<'a>) -> Option<EdgeKind> {
        let is_interface = target.shape() == Shape::Interface;
        match site.kind {
            EdgeKind::Reference if self.rules.bare_calls && target.shape() == Shape::Function => {
                Some(EdgeKind::Call)
            }
            EdgeKind::Extends if is_interface && !self.rules.separate_types => {
                let from =
                    symbol_index(site.from).map(|from| self.unit.facts.symbols[from as usize].kind);
                let is_abstract = matches!(
                    from,
                    Some(
                        crate::base::model::SymbolKind::Interface
                            | crate::base::model::SymbolKind::Trait
                    )
                );
                Some(if is_abstract { EdgeKind::Extends } else { EdgeKind::Implements })
            }
            // A bag of options is data, not a collaborator.
            EdgeKind::Injects => {
                let has_behaviour = |part: &Ref<'a>| {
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
        let Term::Member { of, .. } = self.unit.facts.term(named) else { return true };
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

    pub fn outcomes(
        &mut self,
        found: Found<'a>,
        is_called: bool,
        call: Option<&Call<'a>>,
        outcomes: &mut Vec<Outcome<'a>>,
    ) {
        let inner = match found {
            Found::Any(all) => {
                return all
                    .into_iter()
                    .for_each(|found| self.outcomes(found, is_called, call, outcomes));
            }
            Found::Outside(_) => return outcomes.push(Outcome::Outside),
            Found::Decls(decls, env) => {
                return self.outcome_of_decls(&decls, &env, is_called, call, outcomes);
            }
            Found::Value(Value::Module(unit)) => self.whole_module(unit, Space::Value),
            Found::Value(Value::Super(ty, env)) => {
                self.bases(ty, &env).into_iter().next().map(|base| match base {
                    Value::Object(base, env) => Found::Decls(vec![base], env),
                    base if base.is_foreign() => Found::Outside(base),
                    _ => Found::UNKNOWN,
                })
            }
            Found::Value(Value::Type(ty, env)) => Some(Found::Decls(vec![ty], env)),
            Found::Value(Value::Namespace(_) | Value::Folder(_)) => None,
            Found::Value(_) => return outcomes.push(Outcome::Unknown),
        };
        match inner {
            Some(found) => _ = self.step(|this| this.outcomes(found, is_called, call, outcomes)),
            None => outcomes.push(Outcome::Outside),
        }
    }

    fn outcome_of_decls(
        &mut self,
        decls: &[Ref<'a>],
        env: &Env<'a>,
        is_called: bool,
        call: Option<&Call<'a>>,
        outcomes: &mut Vec<Outcome<'a>>,
    ) {
        let target = self.best_of(decls, env, call);
        let is_overloaded =
            |it: &Ref<'a>| it.shape() == Shape::Function && it.parent().shape().has_members();
        if let Some(call) = call.filter(|_| self.rules.overloads && !target.unit.is_prelude)
            && decls.iter().all(|it| is_overloaded(it) && !takes(*it, call.arguments().len()))
        {
            // None of these takes the arguments, so one of a base class is meant.
            let inherited = self.member(
                &Value::Super(target.parent(), env.clone()),
                target.word(),
                Space::Callee,
            );
            let is_new = !matches!(&inherited, Found::Decls(others, _) if others.contains(&target));
            let found = if is_new { inherited } else { Found::UNKNOWN };
            self.step(|this| this.outcomes(found, is_called, Some(call), outcomes));
            return;
        }
        if target.symbol().is_some() {
            return outcomes.push(Outcome::At(target, false));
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
                this.outcomes(found, is_called, call, outcomes);
            });
        }
        for outcome in &mut outcomes[first_new..] {
            match outcome {
                Outcome::At(_, is_forwarded) => *is_forwarded = true,
                // What a local was set to may be unknown, but the call still names only the local.
                Outcome::Unknown if !is_member && !matches!(source, Term::Member { .. }) => {
                    *outcome = Outcome::Outside
                }
                _ => {}
            }
        }
        if outcomes.len() == first_new {
            outcomes.push(if is_member && is_called { Outcome::Unknown } else { Outcome::Outside });
        }
    }

    /// The declaration that stands for a name: the overload that is called, and a definition before
    /// its prototype.
    fn best_of(&mut self, decls: &[Ref<'a>], env: &Env<'a>, call: Option<&Call<'a>>) -> Ref<'a> {
        if let [only] = decls {
            return *only;
        }
        let functions: Vec<Ref<'a>> =
            decls.iter().copied().filter(|decl| decl.shape() == Shape::Function).collect();
        // Without overloads, a type still gets one name from several traits, or from `From<A>` and
        // `From<B>`.
        let are_rivals = self.rules.extenders
            && functions.iter().all(|it| it.parent().shape() == Shape::Extension);
        if let Some(call) = call.filter(|_| self.rules.overloads || are_rivals)
            && let Some(chosen) = self.choose(&functions, env, call)
        {
            let is_definition =
                |it: &Ref<'a>| !it.is(Traits::BODILESS) && takes(*it, chosen.parameters().len());
            let definitions: Vec<Ref<'a>> =
                functions.iter().copied().filter(is_definition).collect();
            let same_length = definitions
                .iter()
                .copied()
                .filter(|it| it.parameters().len() == chosen.parameters().len());
            let best = chosen
                .is(Traits::BODILESS)
                .then(|| same_length.min_by_key(|&it| -self.fit(it, env, call)));
            return best.flatten().unwrap_or(chosen);
        }
        // Wherever it is used from, a partial class is its part with the plainest file name.
        if let Some(&part) = decls.iter().filter(|it| it.is(Traits::PARTIAL)).min_by_key(|it| {
            let path = self.program.layout.path(it.unit.number);
            (path.len(), path)
        }) {
            return part;
        }
        let rank = |decl: &Ref<'a>| {
            let is_secondary =
                matches!(decl.shape(), Shape::Namespace | Shape::Interface | Shape::TypeAlias);
            (decl.symbol().is_none(), decl.is(Traits::BODILESS), is_secondary)
        };
        decls.iter().copied().min_by_key(rank).unwrap_or(decls[0])
    }

    /// The symbol that a name leads to, whatever it is wanted as.
    pub fn symbol_behind(&mut self, found: Found<'a>) -> Option<SymbolRef> {
        let mut outcomes = Vec::new();
        self.outcomes(found, true, None, &mut outcomes);
        outcomes.into_iter().find_map(|outcome| {
            if let Outcome::At(target, _) = outcome { target.symbol() } else { None }
        })
    }

    fn exports(&mut self) -> Vec<Export> {
        let (unit, mut exports) = (self.unit, Vec::new());
        if self.rules.reach != Reach::Nobody {
            return exports;
        }
        let scope = Ref { unit, id: unit.facts.exports };
        let mut pending: Vec<Ref<'a>> =
            scope.children().filter(|decl| !decl.is(Traits::FILE_PRIVATE)).collect();
        pending.retain(|decl| decl.shape() != Shape::Extension);
        pending.sort_by_key(|decl| std::cmp::Reverse(decl.id));
        let mut seen = FxHashSet::default();
        while let Some(decl) = pending.pop() {
            self.start_site();
            if !seen.insert(decl.decl().name) {
                continue;
            }
            let name = Some(decl.decl().name);
            match self.settle(
                decl.parent().children_named(decl.word()).collect(),
                &Env::default(),
                Space::Any,
            ) {
                Some(Found::Value(Value::Module(module))) => {
                    exports.push(Export { name, symbol: None, module: Some(module.number) })
                }
                // `module.exports = { a, b }`
                Some(Found::Value(Value::Object(list, _))) if list.unit.number == unit.number => {
                    pending.extend(list.children())
                }
                Some(Found::Decls(merged, env)) if merged.len() > 1 => {
                    let mut symbols: Vec<_> = merged
                        .iter()
                        .map(|&it| self.symbol_behind(Found::Decls(vec![it], env.clone())))
                        .collect();
                    symbols.dedup();
                    exports.extend(symbols.into_iter().flatten().map(|symbol| Export {
                        name,
                        symbol: Some(symbol),
                        module: None,
                    }));
                }
                found => exports.push(Export {
                    name,
                    symbol: found.and_then(|found| self.symbol_behind(found)),
                    module: None,
                }),
            }
        }
        for &(_, term) in unit.facts.opens.iter().filter(|open| open.0 == scope.id) {
            self.start_site();
            if let Value::Module(module) = self.eval(unit, term, &Env::default()) {
                exports.push(Export { name: None, symbol: None, module: Some(module.number) });
            }
        }
        exports
    }

    fn imports(&mut self, edges: &[Edge]) -> Vec<Import> {
        let (unit, layout) = (self.unit, &self.program.layout);
        let mut seen = FxHashSet::from_iter([unit.number]);
        let used: Vec<(u32, u32)> = edges
            .iter()
            .filter_map(|edge| Some((edge.to?.file, edge.line)))
            .filter(|it| seen.insert(it.0))
            .collect();
        let mut imports = Vec::new();
        for (index, (import, target)) in unit
            .facts
            .imports
            .iter()
            .zip(&unit.targets)
            .enumerate()
            .filter(|(_, it)| !it.0.is_silent)
        {
            self.start_site();
            let files: Vec<u32> = match target {
                &Target::File(file) => vec![file],
                Target::Folder(folder) => used
                    .iter()
                    .map(|it| it.0)
                    .filter(|&file| parent(layout.path(file)) == folder)
                    .collect(),
                _ => match self.lookup(unit, import.named, &Env::default(), Space::Any) {
                    Found::Value(Value::Module(module)) => vec![module.number],
                    found => {
                        self.symbol_behind(found).map(|symbol| symbol.file).into_iter().collect()
                    }
                },
            };
            let row =
                |to| Import { statement: Some(index), to, line: import.line, flags: import.flags };
            imports.extend(
                files.iter().filter(|&&file| file != unit.number).map(|&file| row(Some(file))),
            );
            imports.extend(files.is_empty().then(|| row(None)));
        }
        imports.dedup_by_key(|import| (import.line, import.to));
        if self.rules.reach != Reach::Nobody || self.rules.remote_extensions {
            let written: FxHashSet<Option<u32>> = imports.iter().map(|import| import.to).collect();
            let implicit = used.into_iter().filter(|&(file, _)| !written.contains(&Some(file)));
            imports.extend(implicit.map(|(file, line)| Import {
                statement: None,
                to: Some(file),
                line,
                flags: ImportFlags::IMPLICIT,
            }));
        }
        imports
    }
}

fn sorted(set: FxHashSet<u32>) -> Vec<u32> {
    let mut items: Vec<u32> = set.into_iter().collect();
    items.sort_unstable();
    items
}
