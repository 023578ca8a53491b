//! Works out the value that a declaration has, and the instance of a type that it declares.

use super::evaluate::Evaluator;
use super::value::*;
use crate::lang::facts::*;

/// A variable that is assigned more often than this has an unknown type.
const MOST_ASSIGNMENTS: usize = 64;

impl<'a> Evaluator<'a> {
    pub fn value_of(&mut self, found: Lookup<'a>) -> Value<'a> {
        match found {
            Lookup::Value(value) | Lookup::Outside(value) => value,
            Lookup::Any(all) => Value::union(all.into_iter().map(|found| self.value_of(found))),
            Lookup::Decls(decls, env) | Lookup::Ambiguous(decls, env) => {
                self.value_of_decls(&decls, env)
            }
        }
    }

    fn value_of_decls(&mut self, decls: &[DeclRef<'a>], env: Env<'a>) -> Value<'a> {
        let of_shape =
            |shape: Shape| decls.iter().copied().filter(move |decl| decl.shape() == shape);
        let rank = |class: &DeclRef<'a>| (!class.is(Traits::SINGLETON), class.generics().len());
        let own = if let Some(class) = of_shape(Shape::Class).min_by_key(rank) {
            return Value::Type(class, env);
        } else if let Some(getter) =
            of_shape(Shape::Function).find(|it| it.is(Traits::GETTER) && it.parameters().len() == 0)
        {
            self.result(getter, &env)
        } else if of_shape(Shape::Function).next().is_some() {
            Value::Function(of_shape(Shape::Function).collect(), env.clone())
        } else if of_shape(Shape::Variable).next().is_some() {
            match of_shape(Shape::Variable)
                .find(|variable| variable.decl().declared != TermId::UNKNOWN)
            {
                Some(annotated) => self.eval(annotated.unit, annotated.decl().declared, &env),
                None if decls.len() > MOST_ASSIGNMENTS => Value::Unknown,
                None => {
                    let assigned = of_shape(Shape::Variable)
                        .map(|it| self.eval(it.unit, it.decl().value, &env));
                    Value::union(assigned)
                }
            }
        } else {
            return self.type_as_value(decls, env);
        };
        // A function or a variable may have had members put on it.
        match decls.iter().find(|decl| matches!(decl.shape(), Shape::Namespace | Shape::Extension))
        {
            Some(&added) => Value::Intersection([Value::Type(added, env), own].into()),
            None => own,
        }
    }

    /// A name that is neither a class, a function nor a variable, used for its members:
    /// `Trait::make`, `Alias::new`.
    fn type_as_value(&mut self, decls: &[DeclRef<'a>], env: Env<'a>) -> Value<'a> {
        let Some(&first) =
            decls.iter().find(|decl| decl.shape() == Shape::Namespace).or(decls.first())
        else {
            return Value::Unknown;
        };
        match (first.shape(), first.unit.key(first.id)) {
            (Shape::Namespace, Some(key)) if !self.semantics.namespaces_are_objects => {
                Value::Namespace(key)
            }
            (Shape::TypeAlias | Shape::TypeParameter, _) => {
                match self.instance_of(Lookup::Decls(Decls::One(first), env), &[]) {
                    Value::Object(class, env) => Value::Type(class, env),
                    other => other,
                }
            }
            _ => Value::Type(first, env),
        }
    }

    /// Of the types of one name, keeps those with so many type parameters.
    pub fn with_arity(&self, mut found: Lookup<'a>, arity: usize) -> Lookup<'a> {
        if self.semantics.generic_arity
            && let Lookup::Decls(decls, _) = &mut found
        {
            decls.prefer(|decl| decl.generics().len() == arity);
        }
        found
    }

    /// A value of the type that a name leads to.
    pub fn instance_of(&mut self, named: Lookup<'a>, arguments: &[Value<'a>]) -> Value<'a> {
        let (decls, env) = match named {
            Lookup::Decls(decls, env) => (decls, env),
            Lookup::Outside(unresolved @ Value::Unresolved(_)) => return unresolved,
            Lookup::Outside(Value::Library(_) | Value::Undeclared)
                if arguments.iter().all(Value::is_sealed) =>
            {
                return Value::Outside("");
            }
            // An associated type of a library's type may be anything.
            Lookup::Outside(Value::FromLibrary) => return Value::FromLibrary,
            Lookup::Outside(_) => return Value::Opaque(""),
            Lookup::Value(Value::Type(class, env) | Value::Object(class, env)) => {
                (Decls::One(class), env)
            }
            Lookup::Value(Value::Module(unit)) => match self.whole_module(unit, Space::Type) {
                Some(Lookup::Decls(decls, env)) => (decls, env),
                _ => return Value::Unknown,
            },
            _ => return Value::Unknown,
        };
        let is_type = |decl: &&DeclRef<'a>| {
            !matches!(
                decl.shape(),
                Shape::Variable | Shape::Function | Shape::Namespace | Shape::Extension
            )
        };
        // `typedef struct a a` names the struct, and a definition beats a forward declaration.
        let best = decls
            .iter()
            .filter(is_type)
            .min_by_key(|decl| (decl.is(Traits::BODILESS), decl.shape() == Shape::TypeAlias));
        let Some(&ty) = best else {
            return match self.value_of(Lookup::Decls(decls, env)) {
                Value::Type(class, env) => Value::Object(class, self.bind(class, arguments, env)),
                case if case.is_tag() => case,
                _ => Value::Unknown,
            };
        };
        match ty.shape() {
            Shape::TypeParameter => {
                env.get(ty).cloned().unwrap_or_else(|| self.eval(ty.unit, ty.decl().declared, &env))
            }
            Shape::TypeAlias => {
                let env = self.bind(ty, arguments, env);
                self.expand(ty, |this| this.eval(ty.unit, ty.decl().value, &env))
                    .unwrap_or(Value::Nothing)
            }
            _ => Value::Object(ty, self.bind(ty, arguments, env)),
        }
    }

    /// Binds the type parameters of `owner`. One that stays unbound evaluates to its bound.
    pub fn bind(
        &mut self,
        owner: DeclRef<'a>,
        arguments: &[Value<'a>],
        mut env: Env<'a>,
    ) -> Env<'a> {
        for (index, parameter) in owner.generics().enumerate() {
            let value = arguments
                .get(index)
                .cloned()
                .unwrap_or_else(|| self.eval(owner.unit, parameter.decl().value, &env));
            if let Some(value) = value.known() {
                env = env.with(parameter, value);
            }
        }
        env
    }
}
