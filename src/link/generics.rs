//! Infers type arguments: a parameter's type is evaluated with holes in it, and laid over the
//! argument.

use super::calls::{Call, Signature};
use super::evaluate::Evaluator;
use super::value::*;
use crate::lang::facts::*;

/// How far into a type a hole is sought.
const DEEPEST: u32 = 4;
const MOST_MEMBERS_COMPARED: usize = 12;

impl<'a> Evaluator<'a> {
    /// The callee's bindings for this call. Callbacks from `pending` on are left out, since their
    /// own parameters wait for the result.
    pub fn settle_generics(
        &mut self,
        signature: &Signature<'a>,
        call: &Call<'a>,
        pending: usize,
    ) -> Env<'a> {
        let generic = signature.generic;
        if generic.generics().len() == 0 {
            return signature.env.clone();
        }
        let mut arguments = self.eval_all(call.unit, call.type_arguments, &call.env);
        if arguments.is_empty() {
            arguments.resize(generic.generics().len(), Value::Unknown);
            let env = with_holes(generic, signature.env.clone());
            for (index, argument) in call.arguments().enumerate() {
                let waits = index == pending
                    || index > pending && matches!(call.unit.facts.term(argument), Term::Decl(_));
                if !waits
                    && arguments.iter().any(is_open)
                    && let Some(parameter) = signature.parameter(index)
                {
                    let pattern = self.type_of_argument(parameter, &env);
                    if !pattern.is_foreign() && !matches!(pattern, Value::Unknown) {
                        let given = self.eval(call.unit, argument, &call.env);
                        self.unify(&pattern, &given, &mut arguments, 0);
                    }
                }
            }
            for (argument, parameter) in
                arguments.iter_mut().zip(generic.generics()).filter(|(it, _)| is_open(it))
            {
                *argument = signature.env.get(parameter).cloned().unwrap_or_default();
            }
        }
        self.bind(generic, &arguments, signature.env.clone())
    }

    /// What the type parameters of `generic` must be for the type `term` to be `given`.
    pub fn infer_from_type(
        &mut self,
        generic: Ref<'a>,
        term: TermId,
        given: &Value<'a>,
    ) -> Vec<Value<'a>> {
        let mut arguments = vec![Value::Unknown; generic.generics().len()];
        let pattern = self.eval(generic.unit, term, &with_holes(generic, Env::default()));
        self.unify(&pattern, given, &mut arguments, 0);
        arguments
    }

    /// Fills the holes that are still open. Says whether `given` has the outline of the pattern at
    /// all.
    fn unify(
        &mut self,
        pattern: &Value<'a>,
        given: &Value<'a>,
        filled: &mut [Value<'a>],
        depth: u32,
    ) -> bool {
        if depth > DEEPEST || matches!(given, Value::Unknown | Value::Nothing) {
            return false;
        }
        match (pattern, given) {
            (&Value::Hole(index), _) => {
                filled
                    .get_mut(index)
                    .filter(|slot| is_open(slot))
                    .into_iter()
                    .for_each(|slot| *slot = given.clone());
                true
            }
            // In `Promise<T> | T`, the bare `T` takes only what nothing else does.
            (Value::Union(parts), _) => {
                let (bare, shaped): (Vec<_>, Vec<_>) =
                    parts.iter().partition(|part| matches!(part, Value::Hole(_)));
                shaped.into_iter().chain(bare).any(|part| self.unify(part, given, filled, depth))
            }
            (Value::Intersection(parts), _) => {
                parts.iter().filter(|part| self.unify(part, given, filled, depth + 1)).count() > 0
            }
            (Value::Tuple(patterns), Value::Tuple(items)) => {
                patterns
                    .iter()
                    .zip(items.iter())
                    .for_each(|(pattern, item)| _ = self.unify(pattern, item, filled, depth + 1));
                true
            }
            (Value::Object(ty, bound), _) => {
                self.unify_object(*ty, bound, given, filled, depth + 1)
            }
            (Value::Function(..), _) => {
                self.unify_callable(pattern, given, false, filled, depth + 1)
            }
            _ => false,
        }
    }

    fn unify_object(
        &mut self,
        ty: Ref<'a>,
        bound: &Env<'a>,
        given: &Value<'a>,
        filled: &mut [Value<'a>],
        depth: u32,
    ) -> bool {
        if let Some(actual) = self.as_instance_of(given, ty) {
            for parameter in ty.generics() {
                if let (Some(pattern), Some(argument)) =
                    (bound.get(parameter), actual.get(parameter))
                {
                    self.unify(pattern, argument, filled, depth);
                }
            }
            return true;
        }
        let pattern = Value::Object(ty, bound.clone());
        match given {
            _ if bound.is_empty() => false,
            Value::Function(..) => self.unify_callable(&pattern, given, false, filled, depth),
            Value::Type(..) => self.unify_callable(&pattern, given, true, filled, depth),
            // A literal is laid over the pattern member by member. To a dictionary, every member is
            // the same one.
            Value::Object(literal, _)
                if literal.shape() == Shape::Object || ty.shape() == Shape::Object =>
            {
                let listed = if literal.shape() == Shape::Object { *literal } else { ty };
                for member in listed.children().take(MOST_MEMBERS_COMPARED) {
                    let wanted = self.read(&pattern, member.word().text);
                    if !matches!(wanted, Value::Unknown | Value::Outside(_))
                        && filled.iter().any(is_open)
                    {
                        let actual = self.read(given, member.word().text);
                        self.unify(&wanted, &actual, filled, depth + 1);
                    }
                }
                !ty.unit.is_prelude
            }
            _ => false,
        }
    }

    fn unify_callable(
        &mut self,
        pattern: &Value<'a>,
        given: &Value<'a>,
        constructs: bool,
        filled: &mut [Value<'a>],
        depth: u32,
    ) -> bool {
        let call = Call { constructs, ..Call::bare(self.unit) };
        if let Value::Function(functions, env) = given {
            for (index, parameter) in functions[0].parameters().enumerate() {
                let annotation = self.eval(parameter.unit, parameter.decl().declared, env);
                if let Some(annotation) = annotation.known()
                    && let Some(wanted) = self.parameter_type(pattern, index)
                {
                    self.unify(&wanted, &annotation, filled, depth);
                }
            }
        }
        let wanted = self.call(pattern, &call);
        if !matches!(wanted, Value::Unknown | Value::Outside(_) | Value::Nothing)
            && filled.iter().any(is_open)
        {
            let result = self.call(given, &call);
            self.unify(&wanted, &result, filled, depth);
        }
        matches!(given, Value::Function(..) | Value::Type(..))
    }
}

fn with_holes<'a>(generic: Ref<'a>, env: Env<'a>) -> Env<'a> {
    generic
        .generics()
        .enumerate()
        .fold(env, |env, (index, parameter)| env.with(parameter, Value::Hole(index)))
}

fn is_open(slot: &Value<'_>) -> bool {
    matches!(slot, Value::Unknown)
}
