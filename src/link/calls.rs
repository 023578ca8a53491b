//! What a call gives, and what it asks of its arguments.

use super::evaluate::Evaluator;
use super::members::Side;
use super::unit::Unit;
use super::value::*;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;

/// A call's arguments, still to be evaluated where they are written.
pub struct Call<'a> {
    pub unit: &'a Unit,
    pub env: Env<'a>,
    pub arguments: List,
    pub type_arguments: List,
    pub constructs: bool,
    pub callee_name: &'a str,
}

impl<'a> Call<'a> {
    pub fn bare(unit: &'a Unit) -> Self {
        Self {
            unit,
            env: Env::default(),
            arguments: List::default(),
            type_arguments: List::default(),
            constructs: false,
            callee_name: "",
        }
    }

    /// Splits a call or a `new` into the term of its callee and the rest. Any other term gives
    /// `None`.
    pub fn at(unit: &'a Unit, term: TermId, env: &Env<'a>) -> Option<(TermId, Self)> {
        let term = unit.facts.term(term);
        let (Term::Call { callee, arguments, type_arguments }
        | Term::New { callee, arguments, type_arguments }) = term
        else {
            return None;
        };
        let constructs = matches!(term, Term::New { .. });
        let callee_name = unit.last_name(callee);
        Some((
            callee,
            Self { unit, env: env.clone(), arguments, type_arguments, constructs, callee_name },
        ))
    }

    pub fn arguments(&self) -> impl ExactSizeIterator<Item = TermId> + Clone + use<'a> {
        self.unit.facts.terms_in(self.arguments)
    }
}

/// The function that a call reaches.
pub struct Signature<'a> {
    pub function: DeclRef<'a>,
    /// Whose type parameters the call settles: the function's, or for a constructor its class's.
    pub generic: DeclRef<'a>,
    pub env: Env<'a>,
}

impl<'a> Signature<'a> {
    /// The parameter that takes an argument.
    pub fn parameter(&self, index: usize) -> Option<DeclRef<'a>> {
        let mut parameters = self.function.parameters();
        parameters
            .clone()
            .nth(index)
            .or_else(|| parameters.next_back().filter(|last| last.is(Traits::REST)))
    }
}

impl<'a> Evaluator<'a> {
    pub fn callee_of(
        &mut self,
        unit: &'a Unit,
        term: TermId,
        env: &Env<'a>,
    ) -> Option<(Value<'a>, Call<'a>)> {
        let (callee, call) = Call::at(unit, term, env)?;
        let found = self.lookup_callee(callee, &call);
        Some((self.value_of(found), call))
    }

    pub fn lookup_callee(&mut self, callee: TermId, call: &Call<'a>) -> Lookup<'a> {
        let names_a_type = call.constructs && !self.semantics.constructs_values;
        let space = if names_a_type { Space::Type } else { Space::Callee };
        let found = self.lookup(call.unit, callee, &call.env, space);
        match (&found, call.unit.facts.term(callee)) {
            (Lookup::Outside(_), Term::Name { name, .. })
                if self.semantics.argument_dependent_lookup =>
            {
                self.in_argument_namespaces(call.unit.word(name), call).unwrap_or(found)
            }
            _ => found,
        }
    }

    /// Argument-dependent lookup: <https://en.cppreference.com/w/cpp/language/adl>.
    fn in_argument_namespaces(&mut self, word: Word<'a>, call: &Call<'a>) -> Option<Lookup<'a>> {
        call.arguments().find_map(|argument| match self.eval(call.unit, argument, &call.env) {
            Value::Object(ty, _)
                if ty.parent().shape() == Shape::Namespace && !ty.unit.is_prelude =>
            {
                self.in_namespace(ty.unit.key(ty.parent().id)?, word, Space::Callee)
            }
            _ => None,
        })
    }

    pub fn call(&mut self, callee: &Value<'a>, call: &Call<'a>) -> Value<'a> {
        match callee {
            Value::Union(parts) => {
                Value::union(parts.iter().map(|part| self.call(part, call)).collect::<Vec<_>>())
            }
            Value::Intersection(parts) => {
                parts.iter().find_map(|part| self.call(part, call).known()).unwrap_or_default()
            }
            Value::Library(_) | Value::Outside(_) => {
                let mut given =
                    call.arguments().chain(call.unit.facts.terms_in(call.type_arguments));
                let is_sealed = given.all(|term| self.eval(call.unit, term, &call.env).is_sealed());
                if is_sealed {
                    Value::Outside(if call.constructs { call.callee_name } else { "" })
                } else if call.constructs {
                    Value::Opaque
                } else {
                    Value::Unknown
                }
            }
            Value::Module(unit) => {
                let whole = self.whole_module_value(unit);
                self.step(|this| this.call(&whole, call)).unwrap_or_default()
            }
            Value::Type(ty, _) if ty.shape() == Shape::Namespace => Value::Unknown,
            Value::Type(ty, env) if ty.generics().len() == 0 && !ty.unit.is_prelude => {
                Value::Object(*ty, env.clone())
            }
            Value::Function(functions, env)
                if call.constructs && functions[0].decl().declared == TermId::UNKNOWN =>
            {
                Value::Object(functions[0], env.clone())
            }
            Value::Object(..) if self.semantics.bare_calls => callee.clone(),
            _ => match (self.signature(callee, call), callee) {
                (Some(signature), _) => {
                    let env = self.infer_type_arguments(&signature, call, usize::MAX);
                    if signature.generic == signature.function {
                        self.result(signature.function, &env)
                    } else {
                        Value::Object(signature.generic, env)
                    }
                }
                (None, Value::Type(ty, env)) => {
                    let arguments = self.eval_all(call.unit, call.type_arguments, &call.env);
                    Value::Object(
                        *ty,
                        if arguments.is_empty() {
                            env.clone()
                        } else {
                            self.bind(*ty, &arguments, env.clone())
                        },
                    )
                }
                // Calling a case of an enum gives the enum.
                (None, Value::Object(ty, _))
                    if ty.children().any(|child| child.is(Traits::VARIANT)) =>
                {
                    callee.clone()
                }
                (None, _) => Value::Unknown,
            },
        }
    }

    fn whole_module_value(&mut self, unit: &'a Unit) -> Value<'a> {
        self.whole_module(unit, Space::Callee).map_or(Value::Unknown, |whole| self.value_of(whole))
    }

    pub fn result(&mut self, function: DeclRef<'a>, env: &Env<'a>) -> Value<'a> {
        let Decl { declared, value, .. } = *function.decl();
        self.expand(function, |this| this.eval(function.unit, declared.or(value), env))
            .unwrap_or(Value::Nothing)
    }

    fn signature(&mut self, callee: &Value<'a>, call: &Call<'a>) -> Option<Signature<'a>> {
        let through = |this: &mut Self, name: &'a str| {
            let found @ Lookup::Decls(..) = this.member(callee, Word::new(name), Space::Callee)
            else {
                return None;
            };
            let inner = this.value_of(found);
            this.step(|this| this.signature(&inner, call))?
        };
        match callee {
            Value::Function(overloads, env) => {
                let function = self.choose_overload(overloads, env, call)?;
                Some(Signature { function, generic: function, env: env.clone() })
            }
            Value::Object(..) => {
                through(self, if call.constructs { protocol::NEW } else { protocol::CALL })
            }
            Value::Type(ty, env) => through(self, protocol::NEW).or_else(|| {
                let (constructors, env) = self.constructors(*ty, env)?;
                let function = self.choose_overload(&constructors, &env, call)?;
                Some(Signature { function, generic: *ty, env })
            }),
            Value::Super(ty, env) => match self.bases(*ty, env).into_iter().next()? {
                Value::Object(base, env) => self.signature(&Value::Type(base, env), call),
                _ => None,
            },
            Value::Module(unit) => {
                let whole = self.whole_module_value(unit);
                self.step(|this| this.signature(&whole, call))?
            }
            Value::Union(parts) | Value::Intersection(parts) => {
                parts.iter().find_map(|part| self.signature(part, call))
            }
            _ => None,
        }
    }

    fn constructors(
        &mut self,
        ty: DeclRef<'a>,
        env: &Env<'a>,
    ) -> Option<(Vec<DeclRef<'a>>, Env<'a>)> {
        let own: Vec<DeclRef<'a>> =
            ty.children().filter(|child| child.is(Traits::CONSTRUCTOR)).collect();
        if !own.is_empty() {
            return Some((own, env.clone()));
        }
        let receiver = Value::Object(ty, env.clone());
        match self.member_of_type(
            ty,
            env,
            &receiver,
            Word::new(self.semantics.inherited_constructor?),
            Side::Instance,
            Space::Callee,
        )? {
            Lookup::Decls(inherited, env) if inherited[0].is(Traits::CONSTRUCTOR) => {
                Some((inherited, env))
            }
            _ => None,
        }
    }

    /// The overload that fits a call best. Where there are signatures, callers see them and not the
    /// implementation.
    pub fn choose_overload(
        &mut self,
        overloads: &[DeclRef<'a>],
        env: &Env<'a>,
        call: &Call<'a>,
    ) -> Option<DeclRef<'a>> {
        if let [only] = overloads {
            return Some(*only);
        }
        let hides_bodies = !self.semantics.overloads
            && overloads.iter().any(|function| function.is(Traits::BODILESS));
        let visible = overloads
            .iter()
            .copied()
            .filter(|function| !hides_bodies || function.is(Traits::BODILESS));
        let fitting: Vec<DeclRef<'a>> =
            visible.clone().filter(|&function| takes(function, call.arguments().len())).collect();
        match fitting[..] {
            [] => visible.into_iter().next(),
            [only] => Some(only),
            _ => fitting.into_iter().min_by_key(|&it| {
                (
                    -self.overload_score(it, env, call),
                    it.parameters().any(|last| last.is(Traits::REST)),
                )
            }),
        }
    }

    /// Higher when the arguments are more plainly what the parameters ask for.
    pub fn overload_score(&mut self, function: DeclRef<'a>, env: &Env<'a>, call: &Call<'a>) -> i32 {
        let mut score = 0;
        for (parameter, argument) in
            function.parameters().zip(call.arguments()).filter(|(it, _)| !it.is(Traits::REST))
        {
            let wanted = self.eval(function.unit, parameter.decl().declared, env);
            let given = self.eval(call.unit, argument, &call.env);
            score += wanted
                .alternatives()
                .iter()
                .map(|wanted| self.conversion_rank(wanted, &given))
                .max()
                .unwrap_or(0);
        }
        score
    }

    /// How well one argument suits one parameter. A negative rank speaks against the overload.
    fn conversion_rank(&mut self, wanted: &Value<'a>, given: &Value<'a>) -> i32 {
        const MISFIT: i32 = -8;
        match (wanted, given) {
            (Value::Object(ty, _), _) if self.as_instance_of(given, *ty).is_some() => 2,
            (Value::Outside(wanted), Value::Outside(given)) => {
                let canonical = self.semantics.canonical_primitive;
                match (canonical(wanted), canonical(given)) {
                    ("", _) | (_, "") => 1,
                    (wanted, given) if wanted == given => 2,
                    ("double", "int") => 1,
                    _ => -1,
                }
            }
            (Value::Function(..), Value::Function(..)) => 1,
            (Value::Object(..), Value::Function(..))
                if self.signature(wanted, &Call::bare(self.unit)).is_some() =>
            {
                1
            }
            (Value::Outside(_), Value::Object(..) | Value::Function(..))
            | (Value::Object(..), Value::Function(..)) => MISFIT / 2,
            (Value::Function(..) | Value::Object(..), Value::Outside(_)) => MISFIT / 2,
            (Value::Function(..), Value::Object(..))
                if self.signature(given, &Call::bare(self.unit)).is_none() =>
            {
                MISFIT
            }
            (Value::Object(..), Value::Object(ty, _)) if ty.shape() != Shape::Object => -1,
            _ => 0,
        }
    }

    pub fn expected_argument(
        &mut self,
        unit: &'a Unit,
        call: TermId,
        index: usize,
        env: &Env<'a>,
    ) -> Option<Value<'a>> {
        let (callee, call) = self.callee_of(unit, call, env)?;
        let signature = self.signature(&callee, &call)?;
        let parameter = signature.parameter(index)?;
        let env = self.infer_type_arguments(&signature, &call, index);
        Some(self.type_of_argument(parameter, &env))
    }

    pub fn parameter_type(&mut self, function: &Value<'a>, index: usize) -> Option<Value<'a>> {
        let signature = self.signature(function, &Call::bare(self.unit))?;
        Some(self.type_of_argument(signature.parameter(index)?, &signature.env))
    }

    pub fn type_of_argument(&mut self, parameter: DeclRef<'a>, env: &Env<'a>) -> Value<'a> {
        let Decl { declared, value, .. } = *parameter.decl();
        let ty = self.eval(parameter.unit, declared.or(value), env);
        if parameter.is(Traits::REST) { self.read(&ty, protocol::ELEMENT) } else { ty }
    }
}

pub fn takes(function: DeclRef<'_>, count: usize) -> bool {
    let required = function
        .parameters()
        .filter(|parameter| !parameter.is(Traits::OPTIONAL | Traits::REST))
        .count();
    count >= required
        && (count <= function.parameters().len()
            || function.parameters().any(|it| it.is(Traits::REST)))
}
