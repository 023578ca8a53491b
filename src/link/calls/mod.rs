//! What a call gives, and what it asks of its arguments.

mod conversions;
mod generics;
pub mod labels;
mod overloads;
mod receivers;

use self::labels::Pairing;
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
    /// It is `this(…)`, by which one constructor runs another.
    pub calls_this: bool,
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
            calls_this: false,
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
        let calls_this = matches!(unit.facts.term(callee), Term::This(_));
        let env = env.clone();
        Some((
            callee,
            Self { unit, env, arguments, type_arguments, constructs, calls_this, callee_name },
        ))
    }

    pub fn arguments(&self) -> impl ExactSizeIterator<Item = TermId> + Clone + use<'a> {
        let facts = &self.unit.facts;
        facts.terms_in(self.arguments).map(|argument| match facts.term(argument) {
            Term::Labelled { of, .. } => of,
            _ => argument,
        })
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
    pub fn parameter_for(&self, call: &Call<'a>, index: usize) -> Option<DeclRef<'a>> {
        match labels::pair(self.function, call) {
            Pairing::Found(parameters) => parameters.get(index).copied(),
            Pairing::Misfit if !self.function.unit.is_prelude => None,
            Pairing::Misfit | Pairing::ByPlace => self.parameter(index),
        }
    }

    fn parameter(&self, index: usize) -> Option<DeclRef<'a>> {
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
        let found = match (&found, call.unit.facts.term(callee)) {
            (Lookup::Outside(_), Term::Name { name, .. })
                if self.semantics.argument_dependent_lookup =>
            {
                self.in_argument_namespaces(call.unit.word(name), call).unwrap_or(found)
            }
            _ => found,
        };
        if call.constructs {
            return self.with_arity(found, call.unit.facts.terms_in(call.type_arguments).len());
        }
        self.resolve_overloads(found, callee, call)
    }

    /// The parameter or the field that the name of an argument stands for.
    pub fn keyword(
        &mut self,
        unit: &'a Unit,
        call: TermId,
        word: Word<'a>,
        env: &Env<'a>,
    ) -> Lookup<'a> {
        let Some((callee, call)) = self.callee_of(unit, call, env) else { return Lookup::UNKNOWN };
        let function = self.signature(&callee, &call).map(|signature| signature.function);
        let parameter = function.and_then(|it| {
            it.parameters().find(|&it| labels::label_of(it).trim_start_matches('$') == word.text)
        });
        let field = match &callee {
            Value::Library(_) | Value::Undeclared => return Lookup::Outside(Value::FromLibrary),
            Value::Type(ty, env) => {
                self.member(&Value::Object(*ty, env.clone()), word, Space::Value)
            }
            _ => Lookup::UNKNOWN,
        };
        match (parameter, field.decls().first()) {
            (None, Some(_)) => field,
            (Some(parameter), Some(_)) if parameter.is(Traits::PROMOTED) => field,
            // The parameter may be the very declaration of the field.
            (Some(_), Some(field)) if !field.is(Traits::ASSIGNED) => Lookup::UNKNOWN,
            (Some(parameter), _) => Lookup::Decls(Decls::One(parameter), Env::default()),
            (None, None) => Lookup::UNKNOWN,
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
            Value::Union(parts) => Value::union(parts.iter().map(|part| self.call(part, call))),
            Value::Intersection(parts) => {
                parts.iter().find_map(|part| self.call(part, call).known()).unwrap_or_default()
            }
            Value::Unresolved(_) => callee.clone(),
            Value::Library(_) | Value::Undeclared | Value::Outside(_) | Value::FromLibrary => {
                let mut given =
                    call.arguments().chain(call.unit.facts.terms_in(call.type_arguments));
                let is_sealed = given.all(|term| self.eval(call.unit, term, &call.env).is_sealed());
                match (is_sealed, call.constructs) {
                    (true, true) => Value::Outside(call.callee_name),
                    (true, false) => Value::FromLibrary,
                    (false, true) => Value::Opaque(call.callee_name),
                    (false, false) => Value::Unknown,
                }
            }
            Value::Module(unit) => {
                let whole = self.whole_module_value(unit);
                self.step(|this| this.call(&whole, call)).unwrap_or_default()
            }
            Value::Type(ty, _) if ty.shape() == Shape::Namespace => Value::Unknown,
            Value::Type(ty, env)
                if ty.generics().len() == 0 && !ty.unit.is_prelude && !ty.is(Traits::SINGLETON) =>
            {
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

    pub fn signature(&mut self, callee: &Value<'a>, call: &Call<'a>) -> Option<Signature<'a>> {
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
            Value::Object(ty, env) if self.semantics.functional_interfaces && callee.is_own() => {
                self.sole_abstract_method(*ty, env)
                    .or_else(|| ty.unit.uses_extensions().then(|| through(self, protocol::CALL))?)
            }
            Value::Type(ty, env) if ty.is(Traits::SINGLETON) => match ty.companion() {
                Some(class) => self.signature(&Value::Type(class, env.clone()), call),
                None => through(self, protocol::CALL),
            },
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

    /// The method that a lambda stands for when it is passed as this interface.
    fn sole_abstract_method(&mut self, ty: DeclRef<'a>, env: &Env<'a>) -> Option<Signature<'a>> {
        let mut methods = ty.children().filter(|it| it.is(Traits::BODILESS));
        match (ty.shape(), methods.next(), methods.next()) {
            (Shape::Interface, Some(function), None) => {
                Some(Signature { function, generic: function, env: env.clone() })
            }
            (Shape::Interface, None, _) => {
                let bases = self.bases(ty, env);
                self.expand(ty, |this| {
                    bases.iter().find_map(|base| this.signature(base, &Call::bare(this.unit)))
                })?
            }
            _ => None,
        }
    }

    fn constructors(&mut self, ty: DeclRef<'a>, env: &Env<'a>) -> Option<(Decls<'a>, Env<'a>)> {
        let own: Decls<'a> = ty.children().filter(|child| child.is(Traits::CONSTRUCTOR)).collect();
        // Where a constructor has a name, an extension may add more of it.
        let may_have_more =
            ty.unit.uses_extensions() && self.semantics.inherited_constructor.is_some();
        if !own.is_empty() && !may_have_more {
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

    pub fn expected_argument(
        &mut self,
        unit: &'a Unit,
        call: TermId,
        index: usize,
        env: &Env<'a>,
    ) -> Option<Value<'a>> {
        let (callee, call) = self.callee_of(unit, call, env)?;
        let signature = self.signature(&callee, &call)?;
        let parameter = signature.parameter_for(&call, index)?;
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
