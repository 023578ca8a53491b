//! Infers type arguments by unification. A parameter's type is evaluated with an inference variable
//! for each type parameter, and then matched against the argument.

use super::{Call, Signature};
use crate::lang::facts::*;
use crate::link::evaluate::Evaluator;
use crate::link::value::*;

/// How far into a type an inference variable is sought.
const MAX_DEPTH: u32 = 4;
const MOST_MEMBERS_COMPARED: usize = 12;

impl<'a> Evaluator<'a> {
    /// The callee's bindings for this call. Callbacks from `pending` on are left out, since their
    /// own parameters wait for the result.
    pub fn infer_type_arguments(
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
            let env = with_inference_vars(generic, signature.env.clone());
            for (index, argument) in call.arguments().enumerate() {
                let waits = index == pending
                    || index > pending && matches!(call.unit.facts.term(argument), Term::Decl(_));
                if !waits
                    && arguments.iter().any(is_open)
                    && let Some(parameter) = signature.parameter_for(call, index)
                {
                    let pattern = self.type_of_argument(parameter, &env);
                    if !pattern.is_foreign() && !matches!(pattern, Value::Unknown) {
                        let given = match self.eval(call.unit, argument, &call.env) {
                            Value::Tuple(results) if self.semantics.spreads_results => {
                                results.first().cloned().unwrap_or_default()
                            }
                            given => given,
                        };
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
        generic: DeclRef<'a>,
        term: TermId,
        given: &Value<'a>,
    ) -> Vec<Value<'a>> {
        let mut arguments = vec![Value::Unknown; generic.generics().len()];
        let pattern = self.eval(generic.unit, term, &with_inference_vars(generic, Env::default()));
        self.unify(&pattern, given, &mut arguments, 0);
        arguments
    }

    /// Solves the inference variables that are still open. The result says whether `given` has the
    /// structure of the pattern at all.
    fn unify(
        &mut self,
        pattern: &Value<'a>,
        given: &Value<'a>,
        filled: &mut [Value<'a>],
        depth: u32,
    ) -> bool {
        if depth > MAX_DEPTH || matches!(given, Value::Unknown | Value::Nothing) {
            return false;
        }
        match (pattern, given) {
            (&Value::InferenceVar(index), _) => {
                if let Some(slot) = filled.get_mut(index).filter(|slot| is_open(slot)) {
                    *slot = given.clone();
                }
                true
            }
            // In `Promise<T> | T`, the bare `T` takes only what nothing else does.
            (Value::Union(parts), _) => {
                let (bare, shaped): (Vec<_>, Vec<_>) =
                    parts.iter().partition(|part| matches!(part, Value::InferenceVar(_)));
                for part in shaped.into_iter().chain(bare) {
                    if self.unify(part, given, filled, depth) {
                        return true;
                    }
                }
                false
            }
            (Value::Intersection(parts), _) => {
                // Each part may solve variables of its own, so none is skipped.
                let mut has_matched = false;
                for part in parts.iter() {
                    has_matched |= self.unify(part, given, filled, depth + 1);
                }
                has_matched
            }
            (Value::Tuple(patterns), Value::Tuple(items)) => {
                for (pattern, item) in patterns.iter().zip(items.iter()) {
                    self.unify(pattern, item, filled, depth + 1);
                }
                true
            }
            (Value::Object(ty, bound), _) => {
                self.unify_object(*ty, bound, given, filled, depth + 1)
            }
            (Value::Function(..), _) => {
                self.unify_callable(pattern, given, &Call::bare(self.unit), filled, depth + 1)
            }
            _ => false,
        }
    }

    fn unify_object(
        &mut self,
        ty: DeclRef<'a>,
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
            Value::Function(..) => {
                self.unify_callable(&pattern, given, &Call::bare(self.unit), filled, depth)
            }
            Value::Type(..) => {
                let construction = Call { constructs: true, ..Call::bare(self.unit) };
                self.unify_callable(&pattern, given, &construction, filled, depth)
            }
            // A literal is laid over the pattern member by member. To a dictionary, every member is
            // the same one.
            Value::Object(literal, _)
                if literal.shape() == Shape::Object || ty.shape() == Shape::Object =>
            {
                let listed = if literal.shape() == Shape::Object { *literal } else { ty };
                for member in listed.children().take(MOST_MEMBERS_COMPARED) {
                    let wanted = self.read(&pattern, member.word().text);
                    if !matches!(wanted, Value::Unknown | Value::Outside(_) | Value::FromLibrary)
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
        call: &Call<'a>,
        filled: &mut [Value<'a>],
        depth: u32,
    ) -> bool {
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
        let wanted = self.call(pattern, call);
        if !matches!(
            wanted,
            Value::Unknown | Value::Outside(_) | Value::FromLibrary | Value::Nothing
        ) && filled.iter().any(is_open)
        {
            let result = self.call(given, call);
            self.unify(&wanted, &result, filled, depth);
        }
        matches!(given, Value::Function(..) | Value::Type(..))
    }
}

fn with_inference_vars<'a>(generic: DeclRef<'a>, env: Env<'a>) -> Env<'a> {
    generic
        .generics()
        .enumerate()
        .fold(env, |env, (index, parameter)| env.with(parameter, Value::InferenceVar(index)))
}

fn is_open(slot: &Value<'_>) -> bool {
    matches!(slot, Value::Unknown)
}
