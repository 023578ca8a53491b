//! Finds what a name means: through scopes, imports, wildcards and repository-wide namespaces.

mod selection;

use rustc_hash::FxHashSet;

use super::evaluate::Evaluator;
use super::interface::looked_up;
use super::members::Side;
use super::memo::{Manner, Question};
use super::unit::Unit;
use super::value::*;
use crate::base::text::is_listed;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;
use crate::lang::{Reach, Semantics};

impl<'a> Evaluator<'a> {
    pub fn lookup(
        &mut self,
        unit: &'a Unit,
        term: TermId,
        env: &Env<'a>,
        space: Space,
    ) -> Lookup<'a> {
        match unit.facts.term(term) {
            Term::Name { scope, name } => {
                self.name(DeclRef { unit, id: scope }, unit.word(name), env, space)
            }
            Term::Builtin(name) => {
                self.builtin(unit.word(name), space).unwrap_or(Lookup::Outside(Value::Opaque("")))
            }
            Term::Member { of, name } => {
                let receiver = self.qualifier(unit, of, env, space);
                let word = unit.word(name);
                match self.member(&receiver, word, space) {
                    found
                        if space == Space::Value
                            && unit.reads_accessors()
                            && let Some(getter) = self.getter_for(&receiver, word, &found) =>
                    {
                        getter
                    }
                    found @ (Lookup::Value(Value::Unknown) | Lookup::Outside(_))
                        if unit.uses_extensions() =>
                    {
                        self.extension_in_scope(unit, of, receiver, word, space).unwrap_or(found)
                    }
                    found => found,
                }
            }
            Term::Import(index) => self.imported(unit, index),
            Term::Qualifier(inner) => match self.lookup(unit, inner, env, Space::Qualifier) {
                Lookup::Outside(Value::Undeclared) | Lookup::Value(Value::Unknown)
                    if self.semantics.separate_types =>
                {
                    self.lookup(unit, inner, env, Space::Any)
                }
                found => found,
            },
            Term::Keyword { call, name } => self.keyword(unit, call, unit.word(name), env),
            Term::Decl(id) if unit.facts.decl(id).shape != Shape::Object => {
                Lookup::Decls(Decls::One(DeclRef { unit, id }), env.clone())
            }
            _ => Lookup::Value(self.eval(unit, term, env)),
        }
    }

    pub fn qualifier(
        &mut self,
        unit: &'a Unit,
        term: TermId,
        env: &Env<'a>,
        space: Space,
    ) -> Value<'a> {
        let is_name = matches!(unit.facts.term(term), Term::Name { .. } | Term::Member { .. });
        if !is_name || matches!(space, Space::Value | Space::Callee) {
            return match (self.eval(unit, term, env), unit.facts.term(term)) {
                // A library's types have capitals. Any other name may be a variable that was not
                // seen.
                (Value::Undeclared, Term::Name { name, .. })
                    if !unit.facts.name(name).starts_with(char::is_uppercase) =>
                {
                    Value::FromLibrary
                }
                (value, _) => value,
            };
        }
        let space = if space == Space::Any { Space::Any } else { Space::Qualifier };
        let found = self.step(|this| this.lookup(unit, term, env, space));
        found.map_or(Value::Unknown, |found| self.value_of(found))
    }

    fn name(
        &mut self,
        from: DeclRef<'a>,
        word: Word<'a>,
        env: &Env<'a>,
        space: Space,
    ) -> Lookup<'a> {
        let mut found = self.in_scopes(from, word, env, space);
        // Where `size()` looks past a variable called `size`, it comes back to it if there is no
        // such function.
        if found.is_none() && space == Space::Callee && self.semantics.calls_skip_variables {
            found = self.in_scopes(from, word, env, Space::Value);
        }
        let may_be_ours = from.unit.facts.has_unseen_names
            && (space == Space::Callee
                || self.semantics.bare_calls && !word.text.starts_with(char::is_uppercase));
        found.or_else(|| self.builtin(word, space)).unwrap_or_else(|| {
            match self.semantics.known_globals {
                Some(known) if is_listed(known, word.text) => Lookup::Outside(Value::Library("")),
                _ if may_be_ours => Lookup::UNKNOWN,
                _ => Lookup::Outside(Value::Undeclared),
            }
        })
    }

    pub fn in_scopes(
        &mut self,
        from: DeclRef<'a>,
        word: Word<'a>,
        env: &Env<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        let mut side = Side::Static;
        let mut receivers = Vec::new();
        for id in from.unit.scopes.outwards(&from.unit.facts, from.id, word) {
            let scope = from.beside(id);
            // Every local hides the members of an implicit receiver, so those wait for their turn.
            if scope.is(Traits::IMPLICIT_RECEIVER) {
                receivers.push(scope);
            } else if !receivers.is_empty()
                && (id == DeclId::FILE || !matches!(scope.shape(), Shape::Block | Shape::Function))
                && let found @ Some(_) =
                    receivers.drain(..).find_map(|it| self.in_receiver(it, word, env, space))
            {
                return found;
            }
            if from.unit.scopes.may_give(id, word) {
                // Nothing at the top of a file depends on the bindings of what is inside.
                let env = if id == DeclId::FILE { &Env::default() } else { env };
                let found = self.in_one_scope(scope, word, env, space, side, scope == from);
                if found.is_some() {
                    return found;
                }
            }
            if scope.shape() == Shape::Function {
                side = if scope.is(Traits::STATIC) { Side::Static } else { Side::Instance };
            }
        }
        let Semantics { reach, imports_take_package_names, ambient_globals, .. } = self.semantics;
        if reach != Reach::Everybody && !imports_take_package_names && !ambient_globals {
            return None;
        }
        let question = Question::new(from.beside(DeclId::FILE), word, space, Manner::BeyondFile);
        self.remembering(question, |this| this.beyond_file(from.unit, word, space))
    }

    fn beyond_file(&mut self, unit: &'a Unit, word: Word<'a>, space: Space) -> Option<Lookup<'a>> {
        if self.semantics.reach == Reach::Everybody && !unit.is_prelude {
            return self.through_shared_imports(unit, word, space);
        }
        if self.semantics.imports_take_package_names {
            return self.imported_package(unit, word);
        }
        let sees_ambient_names =
            unit.key(DeclId::FILE).is_none() && self.semantics.ambient_globals && !unit.is_prelude;
        sees_ambient_names.then(|| {
            self.in_namespace(unit.root, word, space)
                .or_else(|| self.imported_unasked(unit, word, space))
        })?
    }

    fn imported_unasked(
        &mut self,
        unit: &'a Unit,
        word: Word<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        let layout = &self.program.layout;
        let finder = layout.finder();
        let project = self.program.project_for(unit.number);
        let providers = project.unasked_imports(&finder, layout.path(unit.number), word.text);
        self.sought_keys.extend(finder.into_probes());
        providers.into_iter().find_map(|(file, export)| {
            let unit = self.consult(file);
            let exports = DeclRef { unit, id: unit.facts.exports };
            self.step(|this| this.in_scope(exports, Word::new(export), &Env::default(), space))?
        })
    }

    fn in_one_scope(
        &mut self,
        scope: DeclRef<'a>,
        word: Word<'a>,
        env: &Env<'a>,
        space: Space,
        side: Side,
        is_body: bool,
    ) -> Option<Lookup<'a>> {
        let is_type = scope.shape().has_members();
        let seek = |this: &mut Self| match is_type {
            true => this.in_type_scope(scope, word, env, space, side, is_body),
            false => this.in_scope(scope, word, env, space),
        };
        let is_shared = scope.id == DeclId::FILE
            || scope.shape() == Shape::Namespace
            || is_type && self.semantics.implicit_receiver;
        if !is_shared || !env.is_empty() || self.resolving_bases.contains(&scope) {
            return seek(self);
        }
        let manner = match (is_type, is_body) {
            (false, _) => Manner::InScope(Side::Static),
            (true, false) => Manner::InScope(side),
            (true, true) => Manner::InBody(side),
        };
        self.remembering(Question::new(scope, word, space, manner), seek)
    }

    fn in_type_scope(
        &mut self,
        ty: DeclRef<'a>,
        word: Word<'a>,
        env: &Env<'a>,
        space: Space,
        side: Side,
        is_body: bool,
    ) -> Option<Lookup<'a>> {
        let is_base = self.resolving_bases.contains(&ty);
        let sees_all = is_body && self.semantics.class_body_is_a_scope;
        let own =
            ty.children_named(word).filter(|decl| sees_all || decl.shape() == Shape::TypeParameter);
        let own = self.select(own.collect(), env, space);
        // A name directly in an extension is part of its target, which has no members to offer yet.
        let is_target = is_body && ty.shape() == Shape::Extension;
        if own.is_some() || is_target || !self.semantics.implicit_receiver {
            return own;
        }
        if is_base {
            return self.select(
                ty.children_named(word).filter(|it| it.shape().has_members()).collect(),
                env,
                space,
            );
        }
        let receiver = self.receiver(ty, env);
        let Value::Object(class, env) = &receiver else { return None };
        let mut sides =
            [side, if side == Side::Static { Side::Instance } else { Side::Static }].into_iter();
        let member =
            sides.find_map(|side| self.member_of_type(*class, env, &receiver, word, side, space));
        // An out-of-line method also sees the namespace of its class, if it does not stand in it
        // anyway.
        let namespace_of = |decl: DeclRef<'a>| decl.unit.key(decl.parent().id);
        let is_apart = ty.shape() == Shape::Extension && namespace_of(ty) != namespace_of(*class);
        let beside_class =
            |this: &mut Self| this.in_scope(class.parent(), word, &Env::default(), space);
        member.filter(|found| matches!(found, Lookup::Decls(..))).or_else(|| {
            (is_apart && class.parent().shape() == Shape::Namespace).then(|| beside_class(self))?
        })
    }

    /// A name directly in a block, a function, a namespace or a file, or brought into it by a
    /// wildcard.
    pub fn in_scope(
        &mut self,
        scope: DeclRef<'a>,
        word: Word<'a>,
        env: &Env<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        self.declared_in(scope, word, env, space)
            .or_else(|| self.through_wildcards(scope, word, space))
    }

    fn declared_in(
        &mut self,
        scope: DeclRef<'a>,
        word: Word<'a>,
        env: &Env<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        let unit = scope.unit;
        if unit.number != self.unit.number && !unit.is_prelude && unit.is_open(scope.id) {
            self.sought_keys.insert(looked_up(word));
        }
        let mut own = scope.children_named(word).peekable();
        match scope.unit.container_key(scope.id) {
            // The files that share the namespace may hold more of the name: overloads, or a
            // prototype's definition.
            Some(key) => {
                let private = own.filter(|decl| decl.unit.key(decl.id).is_none());
                self.select(private.collect(), env, space)
                    .or_else(|| self.in_namespace(key, word, space))
            }
            None => own.peek().is_some().then(|| self.select(own.collect(), env, space))?,
        }
    }

    /// Searches breadth first and visits each module once, since barrels may form cycles.
    fn through_wildcards(
        &mut self,
        scope: DeclRef<'a>,
        word: Word<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        let is_default = self.semantics.default_exports && word.text == protocol::DEFAULT_EXPORT;
        if is_default || !scope.unit.facts.wildcards.iter().any(|open| open.0 == scope.id) {
            return None;
        }
        let mut scopes = vec![scope];
        let mut seen = FxHashSet::default();
        let (first, mut next) = (scope, 0);
        while let Some(&scope) = scopes.get(next) {
            next += 1;
            for term in self.wildcards_for(scope, word) {
                if let Term::Without { names, .. } = scope.unit.facts.term(term)
                    && is_listed(scope.unit.facts.name(names), word.text)
                {
                    continue;
                }
                let inner = match self.eval(scope.unit, term, &Env::default()) {
                    Value::Module(unit) => DeclRef { unit, id: unit.facts.exports },
                    Value::Type(namespace, _) if namespace.shape() == Shape::Namespace => namespace,
                    other => match self.member(&other, word, space) {
                        Lookup::Value(Value::Namespace(_))
                            if !self.semantics.wildcards_bring_namespaces =>
                        {
                            continue;
                        }
                        found @ (Lookup::Decls(..)
                        | Lookup::Value(Value::Namespace(_) | Value::Module(_))) => {
                            return Some(found);
                        }
                        _ => continue,
                    },
                };
                if inner != first && seen.insert(inner.identity()) {
                    scopes.push(inner);
                    if let Some(found) = self.declared_in(inner, word, &Env::default(), space) {
                        return Some(found);
                    }
                }
            }
        }
        None
    }

    pub fn builtin(&mut self, word: Word<'a>, space: Space) -> Option<Lookup<'a>> {
        let decls = self.prelude().children_named(word).collect();
        self.select(decls, &Env::default(), space)
    }

    pub fn in_module(&mut self, unit: &'a Unit, word: Word<'a>, space: Space) -> Lookup<'a> {
        let exports = DeclRef { unit, id: unit.facts.exports };
        if let Some(found) =
            self.in_scope(exports, word, &Env::default(), space).filter(Lookup::is_known)
        {
            return found;
        }
        let is_default = self.semantics.default_exports && word.text == protocol::DEFAULT_EXPORT;
        match self.whole_module(unit, space) {
            Some(whole) if is_default => whole,
            Some(whole) => {
                let whole = self.value_of(whole);
                self.step(|this| this.member(&whole, word, space)).unwrap_or(Lookup::UNKNOWN)
            }
            None if is_default => Lookup::Value(Value::Module(unit)),
            None => self.submodule(self.program.layout.path(unit.number), word),
        }
    }

    pub fn whole_module(&mut self, unit: &'a Unit, space: Space) -> Option<Lookup<'a>> {
        let exports = DeclRef { unit, id: unit.facts.exports };
        self.select(
            exports.children_named(Word::new(protocol::WHOLE_MODULE)).collect(),
            &Env::default(),
            space,
        )
    }

    pub fn in_folder(&mut self, path: &str, word: Word<'a>, space: Space) -> Lookup<'a> {
        match self.semantics.reach {
            Reach::Folder => self
                .in_namespace(self.unit.root.named(path), word, space)
                .unwrap_or(Lookup::UNKNOWN),
            _ => self.submodule(path, word),
        }
    }

    fn submodule(&mut self, parent: &str, word: Word<'a>) -> Lookup<'a> {
        let finder = self.program.layout.finder();
        let target =
            self.program.project_for(self.unit.number).submodule(&finder, parent, word.text);
        self.sought_keys.extend(finder.into_probes());
        Lookup::Value(target.map_or(Value::Unknown, |target| self.module_at(&target)))
    }
}
