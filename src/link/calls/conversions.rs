//! How well a value suits a type, which is what tells overloads apart.

use super::Call;
use super::overloads::{is_array, takes};
use crate::lang::conversions::cost;
use crate::lang::facts::*;
use crate::link::evaluate::Evaluator;
use crate::link::value::*;

impl<'a> Evaluator<'a> {
    /// `None` when the value cannot be passed as that type. `is_open` says that the type is a type
    /// parameter that the call is about to settle.
    pub fn conversion_cost(
        &mut self,
        given: &Value<'a>,
        wanted: &Value<'a>,
        is_open: bool,
    ) -> Option<u32> {
        let table = self.semantics.conversions;
        if let Value::Union(parts) = given {
            let costs = parts.iter().map(|part| self.conversion_cost(part, wanted, is_open));
            return costs.flatten().max();
        }
        if given.is_vague() {
            // What a library gave is rarely one of the repository's types, and never a lambda.
            let is_unlikely = given.is_sealed() && (wanted.is_own() || self.is_callable(wanted));
            return Some(cost::UNKNOWN + u32::from(is_unlikely));
        }
        if wanted.is_vague() {
            let boxing = table.boxing(given.library_name(), "");
            return Some(if is_open { table.generic + boxing } else { cost::PLAUSIBLE });
        }
        let wanted_name = wanted.library_name();
        match (given, wanted) {
            (Value::Nothing, _) => (!table.is_scalar(wanted_name)).then_some(cost::UNKNOWN),
            (Value::Function(functions, env), _) => {
                self.cost_of_function(functions[0], env, wanted)
            }
            (Value::Object(given_type, given_env), Value::Object(ty, env))
                if self.parts(*given_type).contains(ty) =>
            {
                let cost = self.cost_of_type_arguments(*ty, given_env, env);
                cost.or((!table.reifies_generics && !is_array(wanted)).then_some(cost::UNKNOWN))
            }
            _ if table.is_top(wanted_name) => {
                let name = given.library_name();
                Some(if table.is_top(name) {
                    0
                } else {
                    cost::TOP + table.boxing(name, wanted_name)
                })
            }
            (Value::Object(ty, env), _) if given.is_own() => {
                let bases = self.bases(*ty, env);
                let inherited = self.expand(*ty, |this| {
                    let costs = bases.iter().map(|base| this.conversion_cost(base, wanted, false));
                    costs.flatten().min()
                });
                let inherited = inherited.flatten().filter(|&it| it < cost::USER_DEFINED);
                // The language may give a type bases that it does not list, such as `Enum`.
                let is_unlisted = !wanted.is_own() && !table.is_known(wanted_name);
                inherited
                    .map(|it| it + 2)
                    .or_else(|| self.user_conversion(given, wanted))
                    .or(is_unlisted.then_some(cost::ASSUMED))
            }
            _ if wanted.is_own() => self.user_conversion(given, wanted),
            (Value::Object(..) | Value::Outside(_) | Value::Opaque(_), _)
                if !wanted_name.is_empty() =>
            {
                table.cost(given.library_name(), wanted_name)
            }
            _ => Some(cost::PLAUSIBLE),
        }
    }

    fn cost_of_type_arguments(
        &mut self,
        ty: DeclRef<'a>,
        given: &Env<'a>,
        wanted: &Env<'a>,
    ) -> Option<u32> {
        let table = self.semantics.conversions;
        let mut total = 0;
        for parameter in ty.generics() {
            let Some(given) = given.get(parameter).filter(|it| !it.is_vague()) else { continue };
            let Some(wanted) = wanted.get(parameter).filter(|it| !it.is_vague()) else {
                total += 1;
                continue;
            };
            let cost = self.step(|this| this.conversion_cost(given, wanted, false))??;
            // An array of one number type is no array of another, nor of objects.
            let is_scalar = |value: &Value<'a>| table.is_scalar(value.library_name());
            if cost > 0 && (is_scalar(given) || is_scalar(wanted)) || cost >= cost::USER_DEFINED {
                return None;
            }
            total += cost.min(cost::UNKNOWN);
        }
        Some(total)
    }

    /// A converting constructor is looked at. A conversion operator is only assumed.
    fn user_conversion(&mut self, given: &Value<'a>, wanted: &Value<'a>) -> Option<u32> {
        if !self.semantics.conversions.has_user_conversions {
            return None;
        }
        let Value::Object(ty, env) = wanted else { return Some(cost::ASSUMED) };
        let converts = |it: &DeclRef<'a>| it.is(Traits::CONVERTS) && takes(*it, 1);
        let sources = ty.children().filter(converts).filter_map(|it| it.parameters().next());
        let costs = sources.filter_map(|parameter| {
            let source = self.eval(parameter.unit, parameter.decl().declared, env);
            let is_own = matches!(&source, Value::Object(other, _) if other == ty);
            self.expand(*ty, |this| {
                (!is_own).then(|| this.conversion_cost(given, &source, false))
            })??
        });
        let direct = costs.filter(|&it| it < cost::PLAUSIBLE).min();
        Some(direct.map_or(cost::ASSUMED + 1, |_| cost::USER_DEFINED))
    }

    fn cost_of_function(
        &mut self,
        function: DeclRef<'a>,
        env: &Env<'a>,
        wanted: &Value<'a>,
    ) -> Option<u32> {
        let table = self.semantics.conversions;
        let Some(signature) = self.signature(wanted, &Call::bare(self.unit)) else {
            let name = wanted.library_name();
            let may_be_callable = !wanted.is_own() && !table.is_known(name) && !table.is_top(name);
            return may_be_callable.then_some(cost::PLAUSIBLE);
        };
        // A named method may have overloads, or take the first argument as its receiver.
        let is_lambda = function.word().text.is_empty();
        if is_lambda && !takes(function, signature.function.parameters().len()) {
            return None;
        }
        let gives_value = function.is(Traits::RETURNS_VALUE)
            || (!is_lambda || function.is(Traits::EXPRESSION_BODY))
                && !matches!(self.result(function, env), Value::Nothing);
        let wants_value =
            !matches!(self.result(signature.function, &signature.env), Value::Nothing);
        Some(u32::from(gives_value != wants_value))
    }

    fn is_callable(&mut self, ty: &Value<'a>) -> bool {
        matches!(ty, Value::Object(..)) && self.signature(ty, &Call::bare(self.unit)).is_some()
    }

    pub fn are_same_type(&mut self, one: &Value<'a>, other: &Value<'a>) -> bool {
        match (one, other) {
            (Value::Object(a, a_env), Value::Object(b, b_env)) => {
                let compares_arguments =
                    is_array(one) || self.semantics.conversions.reifies_generics;
                self.parts(*a).contains(b)
                    && a.generics().filter(|_| compares_arguments).all(|parameter| {
                        let [a, b] =
                            [a_env, b_env].map(|it| it.get(parameter).cloned().unwrap_or_default());
                        self.step(|this| this.are_same_type(&a, &b)).unwrap_or(false)
                    })
            }
            _ => {
                let table = self.semantics.conversions;
                one.is_own() == other.is_own()
                    && table.canonical(one.library_name()) == table.canonical(other.library_name())
            }
        }
    }

    /// For types that match by structure: higher when the arguments are more plainly what the
    /// parameters ask for.
    pub fn structural_score(
        &mut self,
        function: DeclRef<'a>,
        env: &Env<'a>,
        call: &Call<'a>,
    ) -> i32 {
        let mut score = 0;
        let pairs = function.parameters().zip(call.arguments());
        for (parameter, argument) in pairs.filter(|(it, _)| !it.is(Traits::REST)) {
            let wanted = self.eval(function.unit, parameter.decl().declared, env);
            let given = self.eval(call.unit, argument, &call.env);
            let ranks = wanted.alternatives().iter().map(|it| self.structural_rank(it, &given));
            score += ranks.max().unwrap_or(0);
        }
        score
    }

    /// A negative rank speaks against the overload.
    fn structural_rank(&mut self, wanted: &Value<'a>, given: &Value<'a>) -> i32 {
        const MISFIT: i32 = -8;
        let is_plain = |value: &Value<'a>| matches!(value, Value::Outside(_) | Value::FromLibrary);
        match (wanted, given) {
            (Value::Object(ty, _), _) if self.as_instance_of(given, *ty).is_some() => 2,
            _ if is_plain(wanted) && is_plain(given) => 1,
            (Value::Function(..), Value::Function(..)) => 1,
            (Value::Object(..), Value::Function(..)) if self.is_callable(wanted) => 1,
            (Value::Object(..), Value::Function(..)) => MISFIT / 2,
            (plain, Value::Object(..) | Value::Function(..))
            | (Value::Object(..) | Value::Function(..), plain)
                if is_plain(plain) =>
            {
                MISFIT / 2
            }
            (Value::Function(..), Value::Object(..)) if !self.is_callable(given) => MISFIT,
            (Value::Object(..), Value::Object(ty, _)) if ty.shape() != Shape::Object => -1,
            _ => 0,
        }
    }
}
