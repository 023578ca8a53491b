//! What a call gives, and what it asks of its arguments.

use super::evaluate::Evaluator;
use super::members::Side;
use super::unit::Unit;
use super::value::*;
use crate::lang::facts::*;
use crate::lang::scopes::Word;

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

    /// The callee's term and the rest of a call.
    pub fn at(unit: &'a Unit, term: TermId, env: &Env<'a>) -> Option<(TermId, Self)> {
        let term = unit.facts.term(term);
        let (Term::Call { callee, arguments, type_arguments }
        | Term::New { callee, arguments, type_arguments }) = term
        else {
            return None;
        };
        let (constructs, callee_name) = (matches!(term, Term::New { .. }), unit.last_name(callee));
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
    pub function: Ref<'a>,
    /// Whose type parameters the call settles: the function's, or for a constructor its class's.
    pub generic: Ref<'a>,
    pub env: Env<'a>,
}

impl<'a> Signature<'a> {
    /// The parameter that takes an argument.
    pub fn parameter(&self, index: usize) -> Option<Ref<'a>> {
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

    pub fn lookup_callee(&mut self, callee: TermId, call: &Call<'a>) -> Found<'a> {
        let names_a_type = call.constructs && !self.rules.separate_types && !self.rules.bare_calls;
        let found = self.lookup(
            call.unit,
            callee,
            &call.env,
            if names_a_type { Space::Type } else { Space::Callee },
        );
        match (&found, call.unit.facts.term(callee)) {
            (Found::Outside(_), Term::Name { name, .. }) if self.rules.argument_lookup => {
                self.beside_an_argument(call.unit.word(name), call).unwrap_or(found)
            }
            _ => found,
        }
    }

    fn beside_an_argument(&mut self, word: Word<'a>, call: &Call<'a>) -> Option<Found<'a>> {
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
                    Value::Wrapper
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
            Value::Object(..) if self.rules.bare_calls => callee.clone(),
            _ => match (self.signature(callee, call), callee) {
                (Some(signature), _) => {
                    let env = self.settle_generics(&signature, call, usize::MAX);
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

    pub fn result(&mut self, function: Ref<'a>, env: &Env<'a>) -> Value<'a> {
        let Decl { declared, value, .. } = *function.decl();
        self.expand(function, |this| this.eval(function.unit, declared.or(value), env))
            .unwrap_or(Value::Nothing)
    }

    fn signature(&mut self, callee: &Value<'a>, call: &Call<'a>) -> Option<Signature<'a>> {
        let through = |this: &mut Self, name: &'a str| {
            let found @ Found::Decls(..) = this.member(callee, Word::new(name), Space::Callee)
            else {
                return None;
            };
            let inner = this.value_of(found);
            this.step(|this| this.signature(&inner, call))?
        };
        match callee {
            Value::Function(overloads, env) => {
                let function = self.choose(overloads, env, call)?;
                Some(Signature { function, generic: function, env: env.clone() })
            }
            Value::Object(..) => {
                through(self, if call.constructs { protocol::NEW } else { protocol::CALL })
            }
            Value::Type(ty, env) => through(self, protocol::NEW).or_else(|| {
                let (constructors, env) = self.constructors(*ty, env)?;
                let function = self.choose(&constructors, &env, call)?;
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

    fn constructors(&mut self, ty: Ref<'a>, env: &Env<'a>) -> Option<(Vec<Ref<'a>>, Env<'a>)> {
        let own: Vec<Ref<'a>> =
            ty.children().filter(|child| child.is(Traits::CONSTRUCTOR)).collect();
        if !own.is_empty() {
            return Some((own, env.clone()));
        }
        let receiver = Value::Object(ty, env.clone());
        match self.member_of_type(
            ty,
            env,
            &receiver,
            Word::new("constructor"),
            Side::Instance,
            Space::Callee,
        )? {
            Found::Decls(inherited, env) if inherited[0].is(Traits::CONSTRUCTOR) => {
                Some((inherited, env))
            }
            _ => None,
        }
    }

    /// The overload that fits a call best. Where there are signatures, callers see them and not the
    /// implementation.
    pub fn choose(
        &mut self,
        overloads: &[Ref<'a>],
        env: &Env<'a>,
        call: &Call<'a>,
    ) -> Option<Ref<'a>> {
        if let [only] = overloads {
            return Some(*only);
        }
        let hides_bodies =
            !self.rules.overloads && overloads.iter().any(|function| function.is(Traits::BODILESS));
        let visible = overloads
            .iter()
            .copied()
            .filter(|function| !hides_bodies || function.is(Traits::BODILESS));
        let fitting: Vec<Ref<'a>> =
            visible.clone().filter(|&function| takes(function, call.arguments().len())).collect();
        match fitting[..] {
            [] => visible.into_iter().next(),
            [only] => Some(only),
            _ => fitting.into_iter().min_by_key(|&it| {
                (-self.fit(it, env, call), it.parameters().any(|last| last.is(Traits::REST)))
            }),
        }
    }

    /// Higher when the arguments are more plainly what the parameters ask for.
    pub fn fit(&mut self, function: Ref<'a>, env: &Env<'a>, call: &Call<'a>) -> i32 {
        let mut score = 0;
        for (parameter, argument) in
            function.parameters().zip(call.arguments()).filter(|(it, _)| !it.is(Traits::REST))
        {
            let wanted = self.eval(function.unit, parameter.decl().declared, env);
            let given = self.eval(call.unit, argument, &call.env);
            score += wanted
                .alternatives()
                .iter()
                .map(|wanted| self.likeness(wanted, &given))
                .max()
                .unwrap_or(0);
        }
        score
    }

    fn likeness(&mut self, wanted: &Value<'a>, given: &Value<'a>) -> i32 {
        const MISFIT: i32 = -8;
        match (wanted, given) {
            (Value::Object(ty, _), _) if self.as_instance_of(given, *ty).is_some() => 2,
            (Value::Outside(wanted), Value::Outside(given)) => {
                match (plain_type(wanted), plain_type(given)) {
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
        let env = self.settle_generics(&signature, &call, index);
        Some(self.type_of_argument(parameter, &env))
    }

    pub fn parameter_type(&mut self, function: &Value<'a>, index: usize) -> Option<Value<'a>> {
        let signature = self.signature(function, &Call::bare(self.unit))?;
        Some(self.type_of_argument(signature.parameter(index)?, &signature.env))
    }

    pub fn type_of_argument(&mut self, parameter: Ref<'a>, env: &Env<'a>) -> Value<'a> {
        let Decl { declared, value, .. } = *parameter.decl();
        let ty = self.eval(parameter.unit, declared.or(value), env);
        if parameter.is(Traits::REST) { self.read(&ty, protocol::ELEMENT) } else { ty }
    }
}

pub fn takes(function: Ref<'_>, count: usize) -> bool {
    let required = function
        .parameters()
        .filter(|parameter| !parameter.is(Traits::OPTIONAL | Traits::REST))
        .count();
    count >= required
        && (count <= function.parameters().len()
            || function.parameters().any(|it| it.is(Traits::REST)))
}

/// One name for the built-in types that a literal can be given to.
fn plain_type(name: &str) -> &str {
    match name {
        "String" | "CharSequence" | "char" => "string",
        "boolean" | "Boolean" => "bool",
        "float" | "Float" | "Double" | "decimal" => "double",
        "long" | "Long" | "Integer" | "short" | "byte" | "size_t" | "unsigned" => "int",
        _ if name.trim_start_matches('u').starts_with("int") => "int",
        _ => name,
    }
}
