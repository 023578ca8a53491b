//! In a language with extensions, a call whose nearest namesake does not fit goes on to the next
//! receiver: <https://kotlinlang.org/spec/overload-resolution.html>.

use super::Call;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;
use crate::link::evaluate::Evaluator;
use crate::link::members::extensions::package_scope;
use crate::link::value::*;

impl<'a> Evaluator<'a> {
    /// The first member or extension that takes the arguments. A callee without a receiver is tried
    /// on each implicit one, from the innermost out, and last as a plain function.
    pub(super) fn on_any_receiver(
        &mut self,
        callee: TermId,
        call: &Call<'a>,
    ) -> Option<Lookup<'a>> {
        let (unit, env) = (call.unit, &call.env);
        let (scope, word) = match unit.facts.term(callee) {
            Term::Name { scope, name } => (scope, unit.word(name)),
            Term::Member { of, name } => {
                let receiver = self.qualifier(unit, of, env, Space::Callee);
                let found =
                    self.extension_in_scope(unit, of, receiver, unit.word(name), Space::Callee)?;
                return self.fitting(found, callee, call);
            }
            _ => return None,
        };
        for scope in unit.facts.scopes_from(scope).map(|id| DeclRef { unit, id }) {
            let receiver = match scope.shape() {
                shape if shape.has_members() => self.receiver(scope, env),
                _ if scope.is(Traits::IMPLICIT_RECEIVER) => {
                    self.eval(unit, scope.decl().value, env)
                }
                _ => continue,
            };
            if let found @ Some(_) = self.on_receiver(receiver, word, callee, call) {
                return found;
            }
        }
        let found = self.in_scopes(package_scope(unit), word, &Env::default(), Space::Callee)?;
        let Lookup::Decls(mut plain, env) = found else { return None };
        plain.retain(|it| !it.is(Traits::EXTENSION_METHOD));
        self.fitting(Lookup::Decls(plain, env), callee, call)
    }

    fn on_receiver(
        &mut self,
        receiver: Value<'a>,
        word: Word<'a>,
        callee: TermId,
        call: &Call<'a>,
    ) -> Option<Lookup<'a>> {
        let member = self.member(&receiver, word, Space::Callee);
        if member.decls().first().is_some_and(|it| it.shape() == Shape::Variable)
            && let Value::Function(held, env) = self.value_of(member.clone())
            && self.cheapest(&held, &env, callee, call).is_some()
        {
            return Some(member);
        }
        self.fitting(member, callee, call).or_else(|| {
            let (unit, unwritten) = (call.unit, TermId::UNKNOWN);
            let found = self.extension_in_scope(unit, unwritten, receiver, word, Space::Callee)?;
            self.fitting(found, callee, call)
        })
    }

    fn fitting(
        &mut self,
        found: Lookup<'a>,
        callee: TermId,
        call: &Call<'a>,
    ) -> Option<Lookup<'a>> {
        let Lookup::Decls(mut decls, env) = found else { return None };
        decls.retain(|it| it.shape() == Shape::Function && !it.unit.is_prelude);
        let best = self.cheapest(&decls, &env, callee, call)?.functions;
        let is_settled = best.iter().all(|&other| self.are_alike(best[0], other));
        Some(if is_settled { Lookup::Decls(best, env) } else { Lookup::Ambiguous(best, env) })
    }

    /// The `invoke` or the `apply` that a call of a value, an object or a class runs.
    pub fn call_operator(&mut self, found: &Lookup<'a>, call: &Call<'a>) -> Option<DeclRef<'a>> {
        let named = *found.decls().first().filter(|_| !call.constructs)?;
        if named.shape() == Shape::Function && !named.is(Traits::GETTER) {
            return None;
        }
        let (holder, class) = match self.value_of(found.clone()) {
            Value::Type(ty, env) if ty.is(Traits::SINGLETON) => (Value::Object(ty, env), None),
            Value::Type(ty, env) => (Value::Object(ty.companion().unwrap_or(ty), env), Some(ty)),
            value => (value.is_own().then_some(value)?, None),
        };
        let operators = self.own_member(&holder, Word::new(protocol::CALL), Space::Callee);
        let Lookup::Decls(mut operators, env) = operators else { return None };
        if let Some(class) = class.filter(|it| it.companion().is_none()) {
            operators.retain(|it| it.is(Traits::STATIC) && it.parent() == class);
        }
        // A constructor is only meant when it fits better, since one that fits as well is private.
        operators.append(&Vec::from_iter(
            class.iter().flat_map(|it| it.children()).filter(|it| it.is(Traits::CONSTRUCTOR)),
        ));
        let mut best = self.cheapest(&operators, &env, TermId::UNKNOWN, call)?.functions;
        best.retain(|it| !it.is(Traits::CONSTRUCTOR));
        if let [only] = best[..] { Some(only) } else { None }
    }
}
