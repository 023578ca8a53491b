//! Finds a member of a value: in its type, that type's other parts, and its bases.

use std::rc::Rc;

use super::evaluate::Evaluator;
use super::lookup::keep_if_any;
use super::unit::registry;
use super::value::*;
use crate::lang::facts::*;
use crate::lang::scopes::Word;

/// Of the files that declare or extend one type, only so many of the nearest count.
const MOST_PARTS: usize = 8;
const MOST_EXTENDING_FILES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Static,
    Instance,
}

/// A member being sought.
#[derive(Clone, Copy)]
struct Sought<'s, 'a> {
    receiver: &'s Value<'a>,
    word: Word<'a>,
    side: Side,
    space: Space,
}

impl<'a> Evaluator<'a> {
    pub fn member(&mut self, of: &Value<'a>, word: Word<'a>, space: Space) -> Found<'a> {
        let found = self.own_member(of, word, space);
        let is_settled = matches!(found, Found::Decls(..) | Found::Any(_));
        if is_settled || space != Space::Callee {
            return found;
        }
        // A delegate in a field, or else an extension method.
        match self.rules.overloads.then(|| self.own_member(of, word, Space::Value)) {
            Some(field @ Found::Decls(..)) => field,
            _ if self.rules.extenders && !matches!(of, Value::Unknown | Value::Library(_)) => {
                self.extender(of, word).unwrap_or(found)
            }
            _ => found,
        }
    }

    fn own_member(&mut self, of: &Value<'a>, word: Word<'a>, space: Space) -> Found<'a> {
        match of {
            Value::Unknown | Value::Nothing | Value::Hole(_) => Found::UNKNOWN,
            Value::Outside(_) => Found::Outside(Value::Outside("")),
            Value::Wrapper if self.rules.wrappers_lend => Found::UNKNOWN,
            Value::Wrapper => Found::Outside(Value::Unknown),
            // `typing.List` and `std::vector` are the prelude's, however they are reached.
            Value::Library(_) => {
                self.builtin(word, space).unwrap_or_else(|| Found::Outside(of.clone()))
            }
            Value::Module(unit) => self.in_module(unit, word, space),
            Value::Folder(path) => self.in_folder(path, word, space),
            &Value::Namespace(key) => {
                self.in_namespace(key, word, space).unwrap_or(Found::Outside(Value::Library("")))
            }
            Value::Type(ty, env) => self.static_member(*ty, env, word, space),
            Value::Object(ty, env) => {
                let found = self.member_of_type(*ty, env, of, word, Side::Instance, space);
                match found {
                    Some(found @ Found::Decls(..)) => found,
                    _ => self
                        .lent_member(*ty, env, of, word, space)
                        .or(found)
                        .unwrap_or(Found::UNKNOWN),
                }
            }
            Value::Super(ty, env) => {
                let receiver = self.receiver(*ty, env);
                let mut sides = [Side::Instance, Side::Static].into_iter();
                let found = sides.find_map(|side| {
                    self.inherited(*ty, env, Sought { receiver: &receiver, word, side, space })
                });
                found.unwrap_or(Found::UNKNOWN)
            }
            Value::Function(..) if matches!(word.text, "call" | "apply") => {
                Found::Outside(of.clone())
            }
            Value::Function(..) => Found::Outside(Value::Unknown),
            Value::Tuple(items) if matches!(word.text, protocol::ELEMENT | protocol::INDEX) => {
                Found::Value(Value::union(items.iter().cloned()))
            }
            Value::Tuple(items) => match word.text.parse::<usize>() {
                Ok(index) => Found::Outside(items.get(index).cloned().unwrap_or_default()),
                Err(_) => {
                    let sequence = self.as_sequence(items);
                    self.own_member(&sequence, word, space)
                }
            },
            Value::Union(parts) => {
                let mut all: Vec<Found<'a>> =
                    parts.iter().map(|part| self.member(part, word, space)).collect();
                all.retain(Found::is_known);
                if all.len() > 1 { Found::Any(all) } else { all.pop().unwrap_or(Found::UNKNOWN) }
            }
            Value::Intersection(parts) => {
                let mut best = Found::UNKNOWN;
                for part in parts.iter() {
                    match self.step(|this| this.member(part, word, space)).unwrap_or(Found::UNKNOWN)
                    {
                        found @ (Found::Decls(..) | Found::Any(_)) => return found,
                        found if !best.is_known() => best = found,
                        _ => {}
                    }
                }
                best
            }
        }
    }

    pub fn as_sequence(&mut self, items: &[Value<'a>]) -> Value<'a> {
        let sequence = self.builtin(Word::new(protocol::SEQUENCE), Space::Type);
        sequence.map_or(Value::Wrapper, |sequence| {
            self.instance_of(sequence, &[Value::union(items.iter().cloned())])
        })
    }

    fn static_member(
        &mut self,
        ty: Ref<'a>,
        env: &Env<'a>,
        word: Word<'a>,
        space: Space,
    ) -> Found<'a> {
        let instance = Value::Object(ty, env.clone());
        if word.text == protocol::PROTOTYPE && ty.shape() != Shape::Namespace {
            return Found::Outside(instance);
        }
        for namespace in self.parts(ty).iter().filter(|part| part.shape() == Shape::Namespace) {
            if let Some(found) = self.in_scope(*namespace, word, env, space) {
                return found;
            }
        }
        let mut found = self.member_of_type(ty, env, &instance, word, Side::Static, space);
        // A Ruby module may extend itself.
        if found.is_none() && self.rules.bare_calls && ty.shape() == Shape::Interface {
            found = self.member_of_type(ty, env, &instance, word, Side::Instance, space);
        }
        found.unwrap_or_else(|| match ty.shape() {
            Shape::Namespace if ty.unit.is_prelude && word.text == "default" => {
                Found::Outside(Value::Type(ty, env.clone()))
            }
            Shape::Namespace if ty.unit.is_prelude => Found::Outside(Value::Library("")),
            _ => Found::UNKNOWN,
        })
    }

    /// A member that a smart pointer lends from its pointee, or that a dictionary has for any name.
    fn lent_member(
        &mut self,
        ty: Ref<'a>,
        env: &Env<'a>,
        receiver: &Value<'a>,
        word: Word<'a>,
        space: Space,
    ) -> Option<Found<'a>> {
        let is_dictionary_access = self.rules.separate_types;
        if word.text.starts_with("__") {
            return None;
        }
        let lender =
            Word::new(if is_dictionary_access { protocol::INDEX } else { protocol::POINTEE });
        let found @ Found::Decls(..) =
            self.member_of_type(ty, env, receiver, lender, Side::Instance, Space::Value)?
        else {
            return None;
        };
        let lent = self.value_of(found);
        if is_dictionary_access {
            let is_list = ty.unit.is_prelude && ty.shape() == Shape::Class;
            return (!is_list).then_some(Found::Value(lent));
        }
        self.step(|this| this.member(&lent, word, space))
    }

    /// `None` when the type is known not to have the member.
    pub fn member_of_type(
        &mut self,
        ty: Ref<'a>,
        env: &Env<'a>,
        receiver: &Value<'a>,
        word: Word<'a>,
        side: Side,
        space: Space,
    ) -> Option<Found<'a>> {
        self.seek(ty, env, Sought { receiver, word, side, space })
    }

    fn seek(&mut self, ty: Ref<'a>, env: &Env<'a>, sought: Sought<'_, 'a>) -> Option<Found<'a>> {
        let parts = self.parts(ty);
        let mut decls = match ty.unit.key(ty.id) {
            Some(key) if parts.len() >= MOST_PARTS => {
                self.declared_as(key.child(sought.word), MOST_PARTS)
            }
            _ => Vec::new(),
        };
        for part in parts.iter().filter(|part| part.shape().has_members()) {
            let members = part
                .children_named(sought.word)
                .filter(|decl| decl.shape() != Shape::TypeParameter);
            decls.extend(members.filter(|member| !decls.contains(member)).collect::<Vec<_>>());
        }
        let is_on_side = |decl: Ref<'a>| decl.is(Traits::STATIC) == (sought.side == Side::Static);
        if self.rules.separate_statics {
            decls.retain(|&decl| is_on_side(decl));
        } else if !self.rules.overloads {
            keep_if_any(&mut decls, is_on_side);
        }
        let Some(Found::Decls(decls, _)) = self.settle(decls, env, sought.space) else {
            let inherited = self.inherited(ty, env, sought);
            return inherited
                .or_else(|| ty.unit.is_prelude.then_some(Found::Outside(Value::Unknown)));
        };
        let mut env = env.clone();
        let mut holders: Vec<Ref<'a>> = decls.iter().map(|decl| decl.parent()).collect();
        holders.dedup();
        for holder in holders {
            env = self.env_of_part(holder, ty, env);
            let is_plain_receiver = matches!(sought.receiver, Value::Object(own, bound) if *own == ty && bound.is_empty());
            if !is_plain_receiver {
                env = env.with(holder, sought.receiver.clone());
            }
        }
        Some(Found::Decls(decls, env))
    }

    /// The first base that has the member, unless a later one overrides that very member, as in a
    /// diamond.
    fn inherited(
        &mut self,
        ty: Ref<'a>,
        env: &Env<'a>,
        sought: Sought<'_, 'a>,
    ) -> Option<Found<'a>> {
        let mut best: Option<Found<'a>> = None;
        for base in self.bases(ty, env) {
            let found = self.expand(ty, |this| match &base {
                Value::Object(base, env) => this.seek(*base, env, sought),
                Value::Library(_) | Value::Outside(_) | Value::Wrapper => {
                    Some(Found::Outside(Value::Unknown))
                }
                other => {
                    Some(this.member(other, sought.word, sought.space)).filter(Found::is_known)
                }
            });
            best = match (best, found.flatten()) {
                (Some(Found::Decls(first, _)), Some(Found::Decls(later, env)))
                    if self.overrides(later[0], first[0]) =>
                {
                    Some(Found::Decls(later, env))
                }
                (Some(Found::Outside(_)), Some(later @ Found::Decls(..))) => Some(later),
                (best, found) => best.or(found),
            };
        }
        best
    }

    fn overrides(&mut self, member: Ref<'a>, other: Ref<'a>) -> bool {
        let holder = Value::Object(member.parent(), Env::default());
        member.parent() != other.parent() && self.as_instance_of(&holder, other.parent()).is_some()
    }

    pub fn bases(&mut self, ty: Ref<'a>, env: &Env<'a>) -> Vec<Value<'a>> {
        let mut bases = Vec::new();
        for &part in self
            .parts(ty)
            .iter()
            .filter(|part| part.shape().has_members() && part.decl().items != List::default())
        {
            let env = self.env_of_part(part, ty, env.clone());
            bases.extend(self.eval_all(part.unit, part.decl().items, &env));
        }
        bases
    }

    /// Each part of a type has type parameters of its own, which stand for the same arguments.
    fn env_of_part(&mut self, part: Ref<'a>, ty: Ref<'a>, env: Env<'a>) -> Env<'a> {
        if part == ty || part.generics().len() == 0 || env.is_empty() {
            return env;
        }
        let arguments = match part.shape() {
            Shape::Extension => {
                self.infer_from_type(part, part.decl().value, &Value::Object(ty, env.clone()))
            }
            _ => ty
                .generics()
                .map(|parameter| env.get(parameter).cloned().unwrap_or_default())
                .collect(),
        };
        self.bind(part, &arguments, env)
    }

    /// Every declaration that gives members to a type: merged ones, partial ones and extensions. It
    /// is the first.
    pub fn parts(&mut self, ty: Ref<'a>) -> Rc<[Ref<'a>]> {
        if let Some(parts) = self.parts.get(&ty.identity()) {
            return parts.clone();
        }
        let (mut parts, word) = (vec![ty], ty.word());
        // An extension's target may be sought among the very members that are being gathered.
        self.parts.insert(ty.identity(), parts.as_slice().into());
        if !word.text.is_empty() {
            let mut others: Vec<Ref<'a>> = ty.parent().children_named(word).collect();
            others.extend(
                ty.unit.key(ty.id).map(|key| self.declared_as(key, MOST_PARTS)).unwrap_or_default(),
            );
            if self.rules.remote_extensions && !ty.unit.is_prelude && ty.shape() != Shape::Extension
            {
                let namesakes = self.declared_as(
                    ty.unit.home.named(registry::EXTENSIONS).child(word),
                    MOST_EXTENDING_FILES,
                );
                let same = others.clone();
                others.extend(namesakes);
                others.retain(|&other| {
                    other.shape() != Shape::Extension || self.extends_one_of(other, &same)
                });
            }
            for other in others {
                if (other.shape().has_members() || other.shape() == Shape::Namespace)
                    && !parts.contains(&other)
                {
                    parts.push(other);
                }
            }
        }
        let parts: Rc<[Ref<'a>]> = parts.into();
        self.parts.insert(ty.identity(), parts.clone());
        parts
    }

    fn extends_one_of(&mut self, extension: Ref<'a>, types: &[Ref<'a>]) -> bool {
        let extended = self.eval(extension.unit, extension.decl().value, &Env::default());
        matches!(extended, Value::Object(ty, _) if types.contains(&ty))
    }

    /// The bindings under which a value is an instance of a type, if it is one, however indirectly.
    pub fn as_instance_of(&mut self, value: &Value<'a>, wanted: Ref<'a>) -> Option<Env<'a>> {
        match value {
            Value::Object(ty, env) if self.parts(*ty).contains(&wanted) => {
                Some(self.env_of_part(wanted, *ty, env.clone()))
            }
            Value::Object(ty, env) => {
                let bases = self.bases(*ty, env);
                self.expand(*ty, |this| {
                    bases.iter().find_map(|base| this.as_instance_of(base, wanted))
                })?
            }
            Value::Tuple(items) if wanted.unit.is_prelude => {
                let sequence = self.as_sequence(items);
                self.as_instance_of(&sequence, wanted)
            }
            Value::Union(parts) | Value::Intersection(parts) => {
                parts.iter().find_map(|part| self.as_instance_of(part, wanted))
            }
            _ => None,
        }
    }

    /// A method that is given to the receiver's type from outside. Of a library's type only the
    /// name is known, so another name does not rule it out.
    fn extender(&mut self, receiver: &Value<'a>, word: Word<'a>) -> Option<Found<'a>> {
        let mut candidates =
            self.declared_as(self.unit.root.named(registry::EXTENDERS).child(word), MOST_PARTS);
        let mut is_possible = false;
        candidates.retain(|function| {
            match (self.eval(function.unit, function.decl().expected, &Env::default()), receiver) {
                (Value::Object(wanted, _), _) => self.as_instance_of(receiver, wanted).is_some(),
                (Value::Outside(wanted), Value::Outside(given))
                    if wanted == *given && !wanted.is_empty() =>
                {
                    true
                }
                _ => {
                    is_possible = true;
                    false
                }
            }
        });
        if candidates.is_empty() {
            is_possible.then_some(Found::UNKNOWN)
        } else {
            Some(Found::Decls(candidates, Env::default()))
        }
    }
}
