//! Finds the members that a value gets from outside its type, and those of an implicit receiver.

use crate::base::text::is_listed;
use crate::lang::conversions::cost;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;
use crate::link::evaluate::Evaluator;
use crate::link::unit::{Unit, registry};
use crate::link::value::*;

impl<'a> Evaluator<'a> {
    /// A method that is given to the receiver's type from outside. Of a library's type only the
    /// name is known, so another name does not rule it out.
    pub fn extension_method(&mut self, receiver: &Value<'a>, word: Word<'a>) -> Option<Lookup<'a>> {
        let key = self.unit.root.named(registry::EXTENSION_METHODS).child(word);
        let Some(candidates) = self.all_declared_as(key) else { return Some(Lookup::UNKNOWN) };
        self.best_extension(receiver, candidates, self.is_common_method(word))
    }

    /// The same for methods and properties, of which the file of the use must see the extension.
    /// `written` is the term of the receiver.
    pub fn extension_in_scope(
        &mut self,
        unit: &'a Unit,
        written: TermId,
        receiver: Value<'a>,
        word: Word<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        let receiver = match receiver {
            Value::Unknown | Value::Nothing | Value::Module(_) | Value::Namespace(_) => {
                return None;
            }
            _ if !matches!(space, Space::Value | Space::Callee) => return None,
            // A library's type stands here for its static members, or for its companion.
            Value::Undeclared => Value::Outside(unit.last_name(written)),
            other => other,
        };
        let key = unit.root.named(registry::EXTENSION_METHODS).child(word);
        let Some(mut candidates) = self.all_declared_as(key) else { return Some(Lookup::UNKNOWN) };
        if candidates.is_empty() {
            return None;
        }
        let package = package_scope(unit);
        let imported = self.in_scopes(package, word, &Env::default(), Space::Any);
        candidates.retain(|it| {
            it.unit.number == unit.number
                || !it.is(Traits::FILE_PRIVATE)
                    && (it.parent().shape().has_members()
                        || it.unit.key(it.parent().id) == unit.key(package.id)
                        || imported.as_ref().is_some_and(|found| found.decls().contains(it)))
        });
        let is_called = space == Space::Callee;
        let is_method = |it: DeclRef<'a>| it.shape() == Shape::Function && !it.is(Traits::GETTER);
        candidates.prefer(|it| is_method(it) == is_called);
        // Nothing but the receiver's type tells a property from a library's of the same name. The
        // same goes for an extension in a class that the file does not visibly bring in.
        let needs_exact_type = !is_called
            || self.is_common_method(word)
            || candidates.iter().any(|&it| !is_method(it) || self.is_out_of_sight(it, package));
        self.best_extension(&receiver, candidates, needs_exact_type)
    }

    /// The extensions that several imports bring in under one name compete with each other.
    pub fn imported_overloads(
        &mut self,
        aliases: &[DeclRef<'a>],
        space: Space,
    ) -> Option<Lookup<'a>> {
        let mut all = Decls::default();
        for &alias in aliases {
            if alias.shape() == Shape::Alias && alias.unit.uses_extensions() {
                all.append(self.follow(alias, space).decls());
            }
        }
        let compete = all.len() > 1 && all.iter().any(|it| it.is(Traits::EXTENSION_METHOD));
        compete.then(|| Lookup::Decls(all, Env::default()))
    }

    fn is_out_of_sight(&mut self, extension: DeclRef<'a>, package: DeclRef<'a>) -> bool {
        let holder = extension.parent();
        extension.unit.number != package.unit.number
            && matches!(holder.shape(), Shape::Class | Shape::Interface)
            && !self
                .in_scopes(package, holder.word(), &Env::default(), Space::Type)
                .is_some_and(|found| found.decls().contains(&holder))
    }

    /// A member of the value that a scope takes as its implicit receiver.
    pub fn in_receiver(
        &mut self,
        scope: DeclRef<'a>,
        word: Word<'a>,
        env: &Env<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        if !matches!(space, Space::Value | Space::Callee) {
            return None;
        }
        let receiver = self.eval(scope.unit, scope.decl().value, env);
        if !matches!(receiver, Value::Object(..) | Value::Type(..) | Value::Intersection(_)) {
            return None;
        }
        Some(self.own_member(&receiver, word, space)).filter(|it| matches!(it, Lookup::Decls(..)))
    }

    fn is_common_method(&self, word: Word<'a>) -> bool {
        is_listed(self.semantics.common_library_methods, word.text)
    }

    /// With `needs_exact_type`, an extension only suits the very type that it names.
    fn best_extension(
        &mut self,
        receiver: &Value<'a>,
        candidates: Decls<'a>,
        needs_exact_type: bool,
    ) -> Option<Lookup<'a>> {
        let mut is_possible = false;
        let mut suited: Vec<(u32, DeclRef<'a>)> = Vec::new();
        for &function in candidates.iter() {
            let wanted = self.eval(function.unit, function.decl().expected, &Env::default());
            let name = wanted.library_name();
            let is_same = match &wanted {
                // Extensions of `List<A>` and of `List<B>` are told apart by their arguments.
                Value::Object(ty, _) => {
                    self.as_instance_of(receiver, *ty).is_some()
                        && !(function.unit.uses_extensions()
                            && self.differ_in_arguments(receiver, &wanted))
                }
                _ => !name.is_empty() && name == receiver.library_name(),
            };
            let cost = if is_same {
                Some(0)
            } else if wanted.is_own() || matches!(receiver, Value::Type(..)) {
                // A singleton is an instance too, and what a library gave may be anything.
                is_possible |= function.unit.uses_extensions()
                    && (receiver.is_vague() || matches!(receiver, Value::Type(..)));
                continue;
            } else if needs_exact_type {
                None
            } else if self.semantics.library_subtyping {
                self.conversion_cost(receiver, &wanted, true).filter(|&it| it < cost::USER_DEFINED)
            } else {
                function
                    .is(Traits::BLANKET)
                    .then_some(cost::PLAUSIBLE)
                    .filter(|_| !matches!(receiver, Value::Library(_)))
            };
            suited.extend(cost.map(|cost| (cost, function)));
            is_possible = true;
        }
        let Some(least) = suited.iter().map(|it| it.0).min() else {
            return is_possible.then_some(Lookup::UNKNOWN);
        };
        let functions: Decls<'a> =
            suited.iter().filter(|it| it.0 == least).map(|it| it.1).collect();
        // Extensions of different types may fit a receiver that is hardly known equally well.
        let is_unsure = least > 0 || !receiver.is_own();
        if is_unsure && functions[0].unit.uses_extensions() && !self.extend_one_type(&functions) {
            return Some(Lookup::Ambiguous(functions, Env::default()));
        }
        // The receiver settles the type parameters that the extended type mentions.
        let first = functions[0];
        let generic =
            if first.parent().shape() == Shape::Extension { first.parent() } else { first };
        let arguments = self.infer_from_type(generic, first.decl().expected, receiver);
        Some(Lookup::Decls(functions, self.bind(generic, &arguments, Env::default())))
    }

    /// Whether a type argument of the repository's rules out that a value has a type.
    fn differ_in_arguments(&mut self, given: &Value<'a>, wanted: &Value<'a>) -> bool {
        let Value::Object(ty, asked) = wanted else { return false };
        let Some(actual) = self.as_instance_of(given, *ty) else { return false };
        ty.generics().any(|parameter| match (actual.get(parameter), asked.get(parameter)) {
            (Some(argument), Some(Value::Object(class, _))) if !class.unit.is_prelude => {
                argument.is_own() && self.as_instance_of(argument, *class).is_none()
            }
            _ => false,
        })
    }

    fn extend_one_type(&mut self, extensions: &[DeclRef<'a>]) -> bool {
        let extended = |it: &DeclRef<'a>| self.eval(it.unit, it.decl().expected, &Env::default());
        let types: Vec<Value<'a>> = extensions.iter().map(extended).collect();
        types.windows(2).all(|pair| {
            self.are_same_type(&pair[0], &pair[1]) && !self.differ_in_arguments(&pair[0], &pair[1])
        })
    }
}

/// The namespace that a file opens with, which holds its imports.
pub fn package_scope(unit: &Unit) -> DeclRef<'_> {
    let is_nested = |&id: &DeclId| {
        let decl = unit.facts.decl(id);
        decl.shape == Shape::Namespace && decl.parent.0 + 1 == id.0
    };
    let id = unit.facts.decl_ids().skip(1).take_while(is_nested).last().unwrap_or_default();
    DeclRef { unit, id }
}
