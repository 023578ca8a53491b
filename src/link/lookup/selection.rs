//! Chooses among the declarations that one name has in one place.

use crate::lang::facts::*;
use crate::link::evaluate::Evaluator;
use crate::link::value::*;

impl<'a> Evaluator<'a> {
    /// Of the declarations of one name in one place, keeps those that suit the use, and follows an
    /// alias.
    pub fn select(
        &mut self,
        mut decls: Decls<'a>,
        env: &Env<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        let takes_stand_ins = self.unit.other_platform.is_some();
        decls.retain(|&it| self.suits(it, space) && (takes_stand_ins || !it.is(Traits::STAND_IN)));
        match decls[..] {
            [] => None,
            [only] if only.shape() == Shape::Alias => Some(self.follow(only, space)),
            [only] if only.shape() != Shape::Extension => Some(Lookup::Decls(decls, env.clone())),
            _ => self.select_among(decls, env, space),
        }
    }

    #[inline(never)]
    fn select_among(
        &mut self,
        mut decls: Decls<'a>,
        env: &Env<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        // The sort is stable, so that the nearest still comes first among equals.
        decls.sort_by_key(|decl| {
            let is_for_this_file = decl.unit.other_platform.is_some()
                && decl.unit.other_platform == self.unit.other_platform;
            (
                !is_for_this_file,
                decl.is_for_other_platform() && decl.unit.number != self.unit.number
                    || decl.is(Traits::OTHER_PLATFORM),
            )
        });
        decls.prefer(|decl| !decl.is(Traits::INTERFACE_ONLY));
        if space != Space::Any && decls.iter().any(|decl| decl.is(Traits::SINGLETON)) {
            let wants_singleton = matches!(space, Space::Value | Space::Qualifier);
            decls.prefer(|decl| decl.is(Traits::SINGLETON) == wants_singleton);
        }
        // `a = None` stands in for an import that failed.
        if decls.len() > 1 && decls.iter().any(|decl| decl.shape() == Shape::Alias) {
            decls.retain(|decl| {
                decl.shape() != Shape::Variable || decl.decl().value != TermId::NOTHING
            });
        }
        let is_substantial =
            |decl: &DeclRef<'a>| !matches!(decl.shape(), Shape::Alias | Shape::Extension);
        let is_prototype =
            space == Space::Type && decls.iter().all(|decl| decl.shape() == Shape::Extension);
        if !decls.iter().any(is_substantial) && (!is_prototype || decls.is_empty()) {
            let aliases = decls.iter().copied().filter(|decl| decl.shape() == Shape::Alias);
            if let found @ Some(_) = self.imported_overloads(&decls, space) {
                return found;
            }
            let mut followed = aliases.map(|alias| self.follow(alias, space));
            // A module and a function in it may both be brought in under one name.
            let is_fit = |found: &Lookup<'a>| {
                found.is_known()
                    && !matches!(found, Lookup::Outside(Value::Undeclared | Value::Library("")))
                    && !(space == Space::Callee && matches!(found, Lookup::Value(Value::Module(_))))
            };
            let first = followed.next()?;
            return Some(if is_fit(&first) {
                first
            } else {
                followed.find(is_fit).unwrap_or(first)
            });
        }
        decls.retain(|decl| decl.shape() != Shape::Alias);
        // What is assigned to a variable tells its type, but says nothing of a method or a class.
        if decls.iter().any(|decl| decl.shape() != Shape::Variable) {
            decls.prefer(|decl| !decl.is(Traits::ASSIGNED));
        }
        if self.semantics.calls_prefer_functions {
            // A field and a method may share a name, and so may a struct and a function.
            let is_wanted =
                |decl: DeclRef<'a>| (decl.shape() == Shape::Function) == (space == Space::Callee);
            decls.prefer(|decl| space == Space::Any || is_wanted(decl));
        }
        Some(Lookup::Decls(decls, env.clone()))
    }

    pub fn follow(&mut self, alias: DeclRef<'a>, space: Space) -> Lookup<'a> {
        let found = self.expand(alias, |this| {
            this.lookup(alias.unit, alias.decl().value, &Env::default(), space)
        });
        found.unwrap_or(Lookup::UNKNOWN)
    }

    fn suits(&self, decl: DeclRef<'a>, space: Space) -> bool {
        match (decl.shape(), space) {
            (Shape::Alias | Shape::Class, _) | (_, Space::Any) => true,
            (Shape::Function, _)
                if decl.is(Traits::CONSTRUCTOR) && self.semantics.constructors_named_as_class =>
            {
                false
            }
            (Shape::Namespace, _) => space != Space::Type,
            (Shape::Variable, Space::Callee) => {
                !self.semantics.calls_skip_variables || decl.is(Traits::VARIANT | Traits::CALLABLE)
            }
            (
                Shape::Variable | Shape::Function | Shape::Extension,
                Space::Value | Space::Callee,
            ) => true,
            (Shape::Variable, Space::Type) if self.semantics.separate_types => {
                decl.is(Traits::VARIANT)
            }
            (Shape::Variable, _) => {
                self.semantics.variables_hold_types
                    && decl.decl().declared == TermId::UNKNOWN
                    && decl.decl().symbol.is_some()
            }
            (Shape::Extension, Space::Type) => self.semantics.prototypes,
            (Shape::Function | Shape::Extension, _) => false,
            (_, Space::Type) => true,
            _ => !self.semantics.separate_types,
        }
    }
}
