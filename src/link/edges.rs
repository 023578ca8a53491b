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
use crate::lang::layout::ImportTarget;

/// Where a use of a name ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome<'a> {
    Unknown,
    Outside,
    At {
        target: DeclRef<'a>,
        /// The name stands for a variable that was set to the target, so the edge is only inferred.
        is_forwarded: bool,
    },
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
        linked.sought_keys = sorted(self.sought_keys);
        linked
    }

    fn site(
        &mut self,
        site: &SiteFacts,
        edges: &mut Vec<Edge>,
        unknown_reads: &mut FxHashSet<Name>,
    ) {
        let unit = self.unit;
        let env = Env::default();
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
                Lookup::Outside(_) | Lookup::Value(_) if site.kind == EdgeKind::Extends => {
                    self.lookup(unit, named, &env, Space::Value)
                }
                found => found,
            },
        };
        let mut outcomes = Vec::new();
        self.outcomes(found, site.kind == EdgeKind::Call, call.as_ref(), &mut outcomes);
        // A test that the linker does not follow may have narrowed a union, so alternatives that
        // disagree prove nothing.
        let mut targets = outcomes.iter().filter_map(|it| {
            if let Outcome::At { target, .. } = it { target.symbol() } else { None }
        });
        if targets.next().is_some_and(|first| targets.any(|other| other != first)) {
            outcomes = vec![Outcome::Unknown];
        }
        let is_through_super = match unit.facts.term(named) {
            Term::Member { of, .. } => matches!(unit.facts.term(of), Term::Super(_)),
            _ => false,
        };
        let edge = |kind, to, resolution| Edge {
            is_through_super,
            line: site.line,
            kind,
            name: site.name,
            from: symbol_index(site.from),
            to,
            resolution,
        };
        let first_new = edges.len();
        for &outcome in &outcomes {
            if let Outcome::At { target, is_forwarded } = outcome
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
        found: Lookup<'a>,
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
            Lookup::Decls(decls, env) => {
                return self.outcome_of_decls(&decls, &env, is_called, call, outcomes);
            }
            Lookup::Value(Value::Module(unit)) => self.whole_module(unit, Space::Value),
            Lookup::Value(Value::Super(ty, env)) => {
                self.bases(ty, &env).into_iter().next().map(|base| match base {
                    Value::Object(base, env) => Lookup::Decls(vec![base], env),
                    base if base.is_foreign() => Lookup::Outside(base),
                    _ => Lookup::UNKNOWN,
                })
            }
            Lookup::Value(Value::Type(ty, env)) => Some(Lookup::Decls(vec![ty], env)),
            Lookup::Value(Value::Namespace(_) | Value::Folder(_)) => None,
            Lookup::Value(_) => return outcomes.push(Outcome::Unknown),
        };
        match inner {
            Some(found) => _ = self.step(|this| this.outcomes(found, is_called, call, outcomes)),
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
        let target = self.best_of(decls, env, call);
        let is_overloaded =
            |it: &DeclRef<'a>| it.shape() == Shape::Function && it.parent().shape().has_members();
        if let Some(call) = call.filter(|_| self.semantics.overloads && !target.unit.is_prelude)
            && decls.iter().all(|it| is_overloaded(it) && !takes(*it, call.arguments().len()))
        {
            // None of these takes the arguments, so one of a base class is meant.
            let inherited = self.member(
                &Value::Super(target.parent(), env.clone()),
                target.word(),
                Space::Callee,
            );
            let is_new =
                !matches!(&inherited, Lookup::Decls(others, _) if others.contains(&target));
            let found = if is_new { inherited } else { Lookup::UNKNOWN };
            self.step(|this| this.outcomes(found, is_called, Some(call), outcomes));
            return;
        }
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
                this.outcomes(found, is_called, call, outcomes);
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
            outcomes.push(if is_member && is_called { Outcome::Unknown } else { Outcome::Outside });
        }
    }

    /// The declaration that stands for a name: the overload that is called, and a definition before
    /// its prototype.
    fn best_of(
        &mut self,
        decls: &[DeclRef<'a>],
        env: &Env<'a>,
        call: Option<&Call<'a>>,
    ) -> DeclRef<'a> {
        if let [only] = decls {
            return *only;
        }
        let functions: Vec<DeclRef<'a>> =
            decls.iter().copied().filter(|decl| decl.shape() == Shape::Function).collect();
        // Without overloads, a type still gets one name from several traits, or from `From<A>` and
        // `From<B>`.
        let are_rivals = self.semantics.extension_methods
            && functions.iter().all(|it| it.parent().shape() == Shape::Extension);
        if let Some(call) = call.filter(|_| self.semantics.overloads || are_rivals)
            && let Some(chosen) = self.choose_overload(&functions, env, call)
        {
            let is_definition = |it: &DeclRef<'a>| {
                !it.is(Traits::BODILESS) && takes(*it, chosen.parameters().len())
            };
            let definitions: Vec<DeclRef<'a>> =
                functions.iter().copied().filter(is_definition).collect();
            let same_length = definitions
                .iter()
                .copied()
                .filter(|it| it.parameters().len() == chosen.parameters().len());
            let best = chosen
                .is(Traits::BODILESS)
                .then(|| same_length.min_by_key(|&it| -self.overload_score(it, env, call)));
            return best.flatten().unwrap_or(chosen);
        }
        // Wherever it is used from, a partial class is its part with the plainest file name.
        if let Some(&part) = decls.iter().filter(|it| it.is(Traits::PARTIAL)).min_by_key(|it| {
            let path = self.program.layout.path(it.unit.number);
            (path.len(), path)
        }) {
            return part;
        }
        let rank = |decl: &DeclRef<'a>| {
            let is_secondary =
                matches!(decl.shape(), Shape::Namespace | Shape::Interface | Shape::TypeAlias);
            (decl.symbol().is_none(), decl.is(Traits::BODILESS), is_secondary)
        };
        decls.iter().copied().min_by_key(rank).unwrap_or(decls[0])
    }

    /// The symbol that a name leads to, whatever it is wanted as.
    pub fn symbol_behind(&mut self, found: Lookup<'a>) -> Option<SymbolRef> {
        let mut outcomes = Vec::new();
        self.outcomes(found, true, None, &mut outcomes);
        outcomes.into_iter().find_map(|outcome| {
            if let Outcome::At { target, .. } = outcome { target.symbol() } else { None }
        })
    }

    fn exports(&mut self) -> Vec<Export> {
        let unit = self.unit;
        let mut exports = Vec::new();
        if self.semantics.reach != Reach::Nobody {
            return exports;
        }
        let scope = DeclRef { unit, id: unit.facts.exports };
        let mut pending: Vec<DeclRef<'a>> =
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
            match self.select(
                decl.parent().children_named(decl.word()).collect(),
                &Env::default(),
                Space::Any,
            ) {
                Some(Lookup::Value(Value::Module(module))) => {
                    exports.push(Export { name, symbol: None, module: Some(module.number) })
                }
                // `module.exports = { a, b }`
                Some(Lookup::Value(Value::Object(list, _))) if list.unit.number == unit.number => {
                    pending.extend(list.children())
                }
                Some(Lookup::Decls(merged, env)) if merged.len() > 1 => {
                    let mut symbols: Vec<_> = merged
                        .iter()
                        .map(|&it| self.symbol_behind(Lookup::Decls(vec![it], env.clone())))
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
        for &(_, term) in unit.facts.wildcards.iter().filter(|open| open.0 == scope.id) {
            self.start_site();
            if let Value::Module(module) = self.eval(unit, term, &Env::default()) {
                exports.push(Export { name: None, symbol: None, module: Some(module.number) });
            }
        }
        exports
    }

    fn imports(&mut self, edges: &[Edge]) -> Vec<Import> {
        let unit = self.unit;
        let layout = &self.program.layout;
        let mut seen = FxHashSet::from_iter([unit.number]);
        // Each other file that an edge leads to, with the line of the first such edge.
        let mut used: Vec<(u32, u32)> = Vec::new();
        for edge in edges {
            if let Some(to) = edge.to
                && seen.insert(to.file)
            {
                used.push((to.file, edge.line));
            }
        }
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
                &ImportTarget::File(file) => vec![file],
                ImportTarget::Folder(folder) => used
                    .iter()
                    .map(|it| it.0)
                    .filter(|&file| parent(layout.path(file)) == folder)
                    .collect(),
                _ => match self.lookup(unit, import.named, &Env::default(), Space::Any) {
                    Lookup::Value(Value::Module(module)) => vec![module.number],
                    found => {
                        self.symbol_behind(found).map(|symbol| symbol.file).into_iter().collect()
                    }
                },
            };
            let row = |to| Import {
                statement: Some(index),
                names: import.names.clone(),
                to,
                line: import.line,
                flags: import.flags,
            };
            imports.extend(
                files.iter().filter(|&&file| file != unit.number).map(|&file| row(Some(file))),
            );
            imports.extend(files.is_empty().then(|| row(None)));
        }
        imports.dedup_by(|later, first| {
            let is_same = (later.line, later.to) == (first.line, first.to);
            if is_same {
                first.names.push_str(&later.names);
            }
            is_same
        });
        if self.semantics.implicit_imports {
            let written: FxHashSet<Option<u32>> = imports.iter().map(|import| import.to).collect();
            let implicit = used.into_iter().filter(|&(file, _)| !written.contains(&Some(file)));
            imports.extend(implicit.map(|(file, line)| Import {
                statement: None,
                names: String::new(),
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
