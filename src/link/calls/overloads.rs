//! Chooses among functions of one name, by what it would cost to convert each argument.
//!
//! The types of many arguments are unknown, so the cheapest candidate is only taken when no
//! different one is as cheap.

use super::Call;
use super::labels::{self, Pairing};
use crate::lang::facts::*;
use crate::link::evaluate::Evaluator;
use crate::link::value::*;

/// A candidate that takes the remaining arguments is the last resort of every language.
const VARIADIC: u32 = 1_000_000;
/// How far a constant is traced back through members and variables.
const LONGEST_CONST_TRAIL: u32 = 6;

/// Lower is better, and the fields are compared in order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    conversions: u32,
    constness: u32,
    is_generic: bool,
    defaulted_parameters: usize,
}

/// The candidates that share the lowest cost.
pub(super) struct Cheapest<'a> {
    cost: Cost,
    pub functions: Decls<'a>,
    env: Env<'a>,
}

impl<'a> Evaluator<'a> {
    /// Narrows what a callee's name leads to down to the overload that the call means.
    pub fn resolve_overloads(
        &mut self,
        found: Lookup<'a>,
        callee: TermId,
        call: &Call<'a>,
    ) -> Lookup<'a> {
        let Lookup::Decls(decls, env) = &found else { return found };
        let first = decls[0];
        // Without overloads, a type still gets one name from several traits, or from `From<A>` and
        // `From<B>`.
        let are_rivals = self.semantics.extension_methods
            && decls.len() > 1
            && decls.iter().all(|it| it.parent().shape() == Shape::Extension);
        if !self.semantics.overloads && !are_rivals
            || first.unit.is_prelude
            || decls.iter().any(|it| it.shape() != Shape::Function)
            || decls.iter().any(|it| it.is(Traits::NEVER_OVERLOADED))
        {
            return found;
        }
        let holder = first.parent();
        let lacks_receiver = |it: &DeclRef<'a>| {
            it.is(Traits::EXTENSION_METHOD) && it.parent().shape() != Shape::Extension
        };
        if call.unit.uses_extensions()
            && matches!(call.unit.facts.term(callee), Term::Name { .. })
            && decls.iter().any(lacks_receiver)
            && let Some(Some(found)) = self.step(|this| this.on_any_receiver(callee, call))
        {
            return found;
        }
        let may_inherit = self.semantics.inherits_overloads && holder.shape().has_members();
        // An extension that does not fit may have a library's member for a namesake.
        let may_be_foreign = first.is(Traits::EXTENSION_METHOD) && call.unit.uses_extensions();
        if decls.len() == 1 && !may_inherit && !may_be_foreign {
            return found;
        }
        let had_hit_limit = std::mem::take(&mut self.has_hit_limit);
        let mut best = self.cheapest(decls, env, callee, call);
        let mut inherited = found.clone();
        while may_inherit && best.as_ref().is_none_or(|it| it.cost.conversions > 0) {
            let Lookup::Decls(own, env) = &inherited else { break };
            let base = Value::Super(own[0].parent(), env.clone());
            let next = self.step(|this| this.own_member(&base, first.word(), Space::Callee));
            inherited = next.filter(|next| next.decls() != &own[..]).unwrap_or(Lookup::UNKNOWN);
            if let Lookup::Decls(others, env) = &inherited
                && let Some(other) = self.cheapest(others, env, callee, call)
                && best.as_ref().is_none_or(|it| other.cost.conversions < it.cost.conversions)
                && !best
                    .as_ref()
                    .is_some_and(|it| self.are_alike(it.functions[0], other.functions[0]))
            {
                best = Some(other);
            }
        }
        // A limit may have blurred the type of an argument, and with it the choice.
        let is_blurred = self.has_hit_limit;
        self.has_hit_limit |= had_hit_limit;
        if is_blurred && decls.iter().any(|&other| !self.are_alike(first, other)) {
            return Lookup::UNKNOWN;
        }
        let Some(Cheapest { mut functions, env, .. }) = best else {
            return self.without_fitting_overload(found, inherited, callee, call);
        };
        let chosen = functions[0];
        if functions.iter().any(|&other| !self.are_alike(chosen, other)) {
            return Lookup::Ambiguous(functions, env);
        }
        // Only a prototype has the default values, so its definition may not have been a candidate.
        for &other in decls.iter() {
            if !functions.contains(&other)
                && chosen.is(Traits::BODILESS)
                && self.are_alike(chosen, other)
            {
                functions.push(other);
            }
        }
        Lookup::Decls(functions, env)
    }

    fn without_fitting_overload(
        &mut self,
        found: Lookup<'a>,
        inherited: Lookup<'a>,
        callee: TermId,
        call: &Call<'a>,
    ) -> Lookup<'a> {
        let Lookup::Decls(decls, env) = found else { return found };
        if call.unit.uses_extensions()
            && let Some(Some(further)) = self.step(|this| this.on_any_receiver(callee, call))
        {
            return further;
        }
        if self.semantics.extension_methods
            && let Term::Member { of, .. } = call.unit.facts.term(callee)
            && let receiver = self.eval(call.unit, of, &call.env)
            && let Some(Lookup::Decls(others, env)) =
                self.extension_method(&receiver, decls[0].word())
            && let Some(best) = self.cheapest(&others, &env, callee, call)
        {
            return Lookup::Decls(best.functions, env);
        }
        // The linker's idea of a type is rough, so the number of arguments has the last word.
        let fits = |&function: &DeclRef<'a>| match labels::pair(function, call) {
            Pairing::ByPlace => takes(function, call.arguments().len()),
            pairing => matches!(pairing, Pairing::Found(_)),
        };
        let fitting: Decls<'a> = decls.iter().copied().filter(fits).collect();
        match (fitting.first(), inherited) {
            (None, outside @ Lookup::Outside(_)) => outside,
            (Some(&first), _) if fitting.iter().all(|&it| self.are_alike(first, it)) => {
                Lookup::Decls(fitting, env)
            }
            // Macros and defaults that are not seen can change the number too.
            (None, _)
                if !self.semantics.inherits_overloads
                    && decls.iter().all(|&it| self.are_alike(decls[0], it)) =>
            {
                Lookup::Decls(decls, env)
            }
            _ => Lookup::Ambiguous(decls, env),
        }
    }

    /// The overload that gives a call its type. Where there are signatures, callers see them and
    /// not the implementation, and of equal ones the first wins.
    pub fn choose_overload(
        &mut self,
        overloads: &[DeclRef<'a>],
        env: &Env<'a>,
        call: &Call<'a>,
    ) -> Option<DeclRef<'a>> {
        if let [only] = overloads {
            return Some(*only);
        }
        if self.semantics.overloads {
            let best = self.cheapest(overloads, env, TermId::UNKNOWN, call);
            return best.map(|it| it.functions[0]).or(overloads.first().copied());
        }
        let hides_bodies = overloads.iter().any(|function| function.is(Traits::BODILESS));
        let mut visible =
            overloads.iter().copied().filter(|it| !hides_bodies || it.is(Traits::BODILESS));
        let fitting: Vec<DeclRef<'a>> =
            visible.clone().filter(|&function| takes(function, call.arguments().len())).collect();
        match fitting[..] {
            [] => visible.next(),
            [only] => Some(only),
            _ => fitting.into_iter().min_by_key(|&it| {
                let is_variadic = it.parameters().any(|last| last.is(Traits::REST));
                (-self.structural_score(it, env, call), is_variadic)
            }),
        }
    }

    pub(super) fn cheapest(
        &mut self,
        candidates: &[DeclRef<'a>],
        env: &Env<'a>,
        callee: TermId,
        call: &Call<'a>,
    ) -> Option<Cheapest<'a>> {
        let mut best: Option<Cheapest<'a>> = None;
        for &function in candidates {
            let Some(cost) = self.cost_of_call(function, env, callee, call) else { continue };
            match &mut best {
                Some(best) if best.cost == cost => best.functions.push(function),
                Some(best) if best.cost < cost => {}
                _ => {
                    best =
                        Some(Cheapest { cost, functions: Decls::One(function), env: env.clone() })
                }
            }
        }
        best
    }

    /// `None` when the function cannot take these arguments.
    fn cost_of_call(
        &mut self,
        function: DeclRef<'a>,
        env: &Env<'a>,
        callee: TermId,
        call: &Call<'a>,
    ) -> Option<Cost> {
        let arguments =
            call.arguments().skip(self.receivers_among_arguments(function, callee, call));
        let count = arguments.len();
        let parameters = function.parameters();
        let type_arguments = self.eval_all(call.unit, call.type_arguments, &call.env);
        let is_generic = function.generics().len() > 0;
        let lacks_type_arguments =
            type_arguments.is_empty() && function.is(Traits::NEEDS_TYPE_ARGUMENTS);
        let is_specialised = self.is_specialised_for(function, &type_arguments);
        let has_too_many =
            !type_arguments.is_empty() && !is_generic && !is_specialised && !call.constructs;
        if !takes(function, count) || lacks_type_arguments || has_too_many {
            return None;
        }
        let labelled = match labels::pair(function, call) {
            Pairing::Found(parameters) => parameters,
            Pairing::ByPlace => Vec::new(),
            Pairing::Misfit => return None,
        };
        let env = self.bind(function, &type_arguments, env.clone());
        let defaulted_parameters = parameters.len().saturating_sub(count);
        let mut cost = Cost { is_generic, defaulted_parameters, ..Cost::default() };
        let rest = parameters.clone().next_back().filter(|last| last.is(Traits::REST));
        cost.conversions += rest.map_or(0, |_| VARIADIC);
        for (index, argument) in arguments.enumerate() {
            let parameter =
                labelled.get(index).copied().or(parameters.clone().nth(index)).or(rest)?;
            let given = self.eval(call.unit, argument, &call.env);
            let mut wanted = self.eval(parameter.unit, parameter.decl().declared, &env);
            if parameter.is(Traits::REST) {
                let is_last = index + 1 == count && rest == Some(parameter);
                if is_last && count == parameters.len() && is_array(&given) {
                    cost.conversions -= VARIADIC;
                } else {
                    wanted = self.read(&wanted, protocol::ELEMENT);
                }
            }
            let is_open = type_arguments.is_empty() && has_type_parameter_as_type(parameter);
            cost.conversions += self.conversion_cost(&given, &wanted, is_open)?;
            if parameter.is(Traits::INDIRECT) {
                let is_const = self.is_const(call.unit, argument, LONGEST_CONST_TRAIL);
                cost.constness += constness_cost(is_const, parameter.is(Traits::CONST));
            }
        }
        if self.semantics.const_overloads {
            let is_const = self.has_const_receiver(call.unit, callee, LONGEST_CONST_TRAIL);
            cost.constness += constness_cost(is_const, function.is(Traits::CONST_RECEIVER));
        }
        Some(cost)
    }

    /// Whether a function is a template's own definition for exactly these type arguments.
    fn is_specialised_for(&mut self, function: DeclRef<'a>, arguments: &[Value<'a>]) -> bool {
        let Term::Tuple(own) = function.unit.facts.term(function.decl().expected) else {
            return false;
        };
        let own = self.eval_all(function.unit, own, &Env::default());
        own.len() == arguments.len()
            && own.iter().zip(arguments).all(|(a, b)| self.are_same_type(a, b))
    }

    /// A method's parameters leave out its receiver, which `Type.method(receiver)` does pass.
    fn receivers_among_arguments(
        &mut self,
        function: DeclRef<'a>,
        callee: TermId,
        call: &Call<'a>,
    ) -> usize {
        // To a language without extensions, one is a function that takes its receiver first.
        if function.is(Traits::EXTENSION_METHOD) && function.unit.uses_extensions() {
            return usize::from(!call.unit.uses_extensions());
        }
        if !function.is(Traits::EXPLICIT_RECEIVER) {
            return 0;
        }
        usize::from(match call.unit.facts.term(callee) {
            Term::Member { of, .. } => {
                matches!(self.eval(call.unit, of, &call.env), Value::Type(..))
            }
            other => matches!(other, Term::Name { .. }),
        })
    }

    /// Whether two declarations have the same parameters, as a prototype and its definition do.
    pub fn are_alike(&mut self, one: DeclRef<'a>, other: DeclRef<'a>) -> bool {
        one == other
            || one.is(Traits::NEVER_OVERLOADED)
            || other.is(Traits::NEVER_OVERLOADED)
            || one.parameters().len() == other.parameters().len()
                && labels::demand_the_same(one, other)
                && one.is(Traits::CONST_RECEIVER) == other.is(Traits::CONST_RECEIVER)
                && (one.generics().len() > 0) == (other.generics().len() > 0)
                && one.parameters().zip(other.parameters()).all(|(a, b)| {
                    let is_const =
                        |it: DeclRef<'a>| it.is(Traits::INDIRECT) && it.is(Traits::CONST);
                    let a_type = self.eval(a.unit, a.decl().declared, &Env::default());
                    let b_type = self.eval(b.unit, b.decl().declared, &Env::default());
                    is_const(a) == is_const(b) && self.are_same_type(&a_type, &b_type)
                })
    }

    /// Whether a value is known to be read-only where it is written.
    fn is_const(&mut self, unit: &'a crate::link::unit::Unit, term: TermId, trail: u32) -> bool {
        let Some(trail) = trail.checked_sub(1) else { return false };
        let env = Env::default();
        let found = match unit.facts.term(term) {
            Term::Name { .. } | Term::Member { .. } => self.lookup(unit, term, &env, Space::Value),
            Term::Unwrap { of, .. } => return self.is_const(unit, of, trail),
            _ => match Call::at(unit, term, &env) {
                Some((callee, call)) => {
                    let found = self.step(|this| this.lookup_callee(callee, &call));
                    return found
                        .is_some_and(|it| it.decls().iter().any(|it| it.is(Traits::CONST)));
                }
                None => return false,
            },
        };
        let Some(&decl) = found.decls().first() else { return false };
        match decl.decl() {
            _ if decl.is(Traits::CONST) => true,
            _ if decl.parent().shape().has_members() => {
                !decl.is(Traits::POINTER | Traits::STATIC)
                    && self.has_const_receiver(unit, term, trail)
            }
            Decl { declared: TermId::UNKNOWN, value, .. } => {
                self.is_const(decl.unit, *value, trail)
            }
            _ => false,
        }
    }

    fn has_const_receiver(
        &mut self,
        unit: &'a crate::link::unit::Unit,
        member: TermId,
        trail: u32,
    ) -> bool {
        match unit.facts.term(member) {
            Term::Name { scope, .. } => {
                let mut scopes = unit.facts.scopes_from(scope);
                scopes.any(|id| unit.facts.decl(id).traits.contains(Traits::CONST_RECEIVER))
            }
            // A smart pointer that is constant still lends a value that is not.
            Term::Member { of, .. } => {
                let receiver = self.eval(unit, of, &Env::default());
                self.read(&receiver, protocol::POINTEE).is_vague() && self.is_const(unit, of, trail)
            }
            _ => false,
        }
    }
}

fn constness_cost(is_const: bool, wants_const: bool) -> u32 {
    match (is_const, wants_const) {
        (true, false) => 4,
        (false, true) => 1,
        _ => 0,
    }
}

/// Whether a parameter's type is just one of its function's type parameters.
fn has_type_parameter_as_type(parameter: DeclRef<'_>) -> bool {
    let Term::Instance { of, .. } = parameter.unit.facts.term(parameter.decl().declared) else {
        return false;
    };
    parameter.parent().generics().any(|it| it.word().text == parameter.unit.last_name(of))
}

pub fn is_array(value: &Value<'_>) -> bool {
    matches!(value, Value::Object(ty, _) if ty.word().text == protocol::SEQUENCE)
}

pub fn takes(function: DeclRef<'_>, count: usize) -> bool {
    let mut parameters = function.parameters();
    let required = parameters.clone().filter(|it| !it.is(Traits::OPTIONAL | Traits::REST)).count();
    count >= required && (count <= parameters.len() || parameters.any(|it| it.is(Traits::REST)))
}
