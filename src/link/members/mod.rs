//! Finds a member of a value: in its type, that type's other parts, and its bases.

pub mod accessors;
pub mod extensions;

use super::evaluate::Evaluator;
use super::memo::{Manner, Question};
use super::unit::registry;
use super::value::*;
use crate::base::model::SymbolKind;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;

/// A type that is declared in more files than this has its members sought by their own keys.
const MOST_PARTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Static,
    Instance,
}

pub type Bases<'a> = smallvec::SmallVec<[Value<'a>; 2]>;

/// A member being sought.
#[derive(Clone, Copy)]
struct MemberQuery<'s, 'a> {
    receiver: &'s Value<'a>,
    word: Word<'a>,
    side: Side,
    space: Space,
}

impl<'a> Evaluator<'a> {
    pub fn member(&mut self, of: &Value<'a>, word: Word<'a>, space: Space) -> Lookup<'a> {
        let found = self.own_member(of, word, space);
        let is_settled = matches!(found, Lookup::Decls(..) | Lookup::Any(_));
        if is_settled || space != Space::Callee {
            return found;
        }
        // With no method of that name, the callee is a field that holds a function, or else an
        // extension method.
        match self.semantics.calls_skip_variables.then(|| self.own_member(of, word, Space::Value)) {
            Some(field @ Lookup::Decls(..)) => field,
            _ if self.semantics.extension_methods
                && !matches!(of, Value::Unknown | Value::Undeclared) =>
            {
                self.extension_method(of, word).unwrap_or(found)
            }
            _ => found,
        }
    }

    pub fn own_member(&mut self, of: &Value<'a>, word: Word<'a>, space: Space) -> Lookup<'a> {
        let (holder, manner) = match *of {
            // While a list of bases is evaluated, the types around it look different.
            _ if !self.resolving_bases.is_empty() => return self.seek_own_member(of, word, space),
            Value::Object(ty, ref env) if env.is_empty() => (ty, Manner::Member(Side::Instance)),
            Value::Type(ty, ref env) if env.is_empty() => (ty, Manner::Member(Side::Static)),
            Value::Module(unit) => (DeclRef { unit, id: DeclId::FILE }, Manner::Export),
            _ => return self.seek_own_member(of, word, space),
        };
        let seek = |this: &mut Self| Some(this.seek_own_member(of, word, space));
        self.remembering(Question::new(holder, word, space, manner), seek)
            .unwrap_or(Lookup::UNKNOWN)
    }

    fn seek_own_member(&mut self, of: &Value<'a>, word: Word<'a>, space: Space) -> Lookup<'a> {
        match of {
            Value::Unknown | Value::Nothing | Value::InferenceVar(_) => Lookup::UNKNOWN,
            Value::Outside(_) | Value::FromLibrary => Lookup::Outside(Value::FromLibrary),
            Value::Unresolved(_) => Lookup::Outside(of.clone()),
            // Where a program can make globals as it runs, an undeclared one may hold anything.
            Value::Undeclared if self.semantics.known_globals.is_some() => {
                Lookup::Outside(Value::FromLibrary)
            }
            Value::Undeclared => self.own_member(&Value::Library(""), word, space),
            Value::Opaque(_) if self.semantics.smart_pointers => Lookup::UNKNOWN,
            Value::Opaque(_) => Lookup::Outside(Value::Unknown),
            // The prelude describes a library's types by their last name, however they are reached.
            Value::Library(_) => {
                self.builtin(word, space).unwrap_or_else(|| Lookup::Outside(of.clone()))
            }
            Value::Module(unit) => self.in_module(unit, word, space),
            Value::Folder(path) => self.in_folder(path, word, space),
            &Value::Namespace(key) => {
                self.in_namespace(key, word, space).unwrap_or(Lookup::Outside(Value::Undeclared))
            }
            Value::Type(ty, env) => self.static_member(*ty, env, word, space),
            Value::Object(ty, env) => {
                let found = self.member_of_type(*ty, env, of, word, Side::Instance, space);
                match found {
                    Some(found @ Lookup::Decls(..)) => found,
                    _ => self
                        .lent_member(*ty, env, of, word, space)
                        .or(found)
                        .unwrap_or(Lookup::UNKNOWN),
                }
            }
            Value::Super(ty, env) => {
                let receiver = self.receiver(*ty, env);
                let mut sides = [Side::Instance, Side::Static].into_iter();
                let found = sides.find_map(|side| {
                    self.inherited(*ty, env, MemberQuery { receiver: &receiver, word, side, space })
                });
                found.unwrap_or(Lookup::UNKNOWN)
            }
            Value::Function(functions, env) if word.text == protocol::RECEIVER => {
                Lookup::Value(self.eval(functions[0].unit, functions[0].decl().expected, env))
            }
            Value::Function(..) if self.semantics.invoking_methods.contains(&word.text) => {
                Lookup::Outside(of.clone())
            }
            Value::Function(..) => Lookup::Outside(Value::Unknown),
            Value::Tuple(items) if matches!(word.text, protocol::ELEMENT | protocol::INDEX) => {
                Lookup::Value(Value::union(items.iter().cloned()))
            }
            Value::Tuple(items) => match word.text.parse::<usize>() {
                Ok(index) => Lookup::Outside(items.get(index).cloned().unwrap_or_default()),
                Err(_) => {
                    let sequence = self.as_sequence(items);
                    self.own_member(&sequence, word, space)
                }
            },
            Value::Union(parts) => {
                let mut all: Vec<Lookup<'a>> =
                    parts.iter().map(|part| self.member(part, word, space)).collect();
                all.retain(Lookup::is_known);
                if all.len() > 1 { Lookup::Any(all) } else { all.pop().unwrap_or(Lookup::UNKNOWN) }
            }
            Value::Intersection(parts) => {
                let mut best = Lookup::UNKNOWN;
                for part in parts.iter() {
                    match self
                        .step(|this| this.member(part, word, space))
                        .unwrap_or(Lookup::UNKNOWN)
                    {
                        found @ (Lookup::Decls(..) | Lookup::Any(_)) => return found,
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
        sequence.map_or(Value::Opaque(""), |sequence| {
            self.instance_of(sequence, &[Value::union(items.iter().cloned())])
        })
    }

    fn static_member(
        &mut self,
        ty: DeclRef<'a>,
        env: &Env<'a>,
        word: Word<'a>,
        space: Space,
    ) -> Lookup<'a> {
        let instance = Value::Object(ty, env.clone());
        if word.text == protocol::PROTOTYPE && ty.shape() != Shape::Namespace {
            return Lookup::Outside(instance);
        }
        for namespace in self.parts(ty).iter().filter(|part| part.shape() == Shape::Namespace) {
            if let Some(found) = self.in_scope(*namespace, word, env, space) {
                return found;
            }
        }
        let mut found = self.member_of_type(ty, env, &instance, word, Side::Static, space);
        if found.is_none()
            && self.semantics.mixins_extend_themselves
            && ty.shape() == Shape::Interface
        {
            found = self.member_of_type(ty, env, &instance, word, Side::Instance, space);
        }
        found.unwrap_or_else(|| match ty.shape() {
            Shape::Namespace if ty.unit.is_prelude && word.text == protocol::DEFAULT_EXPORT => {
                Lookup::Outside(Value::Type(ty, env.clone()))
            }
            Shape::Namespace if ty.unit.is_prelude => Lookup::Outside(Value::Library("")),
            _ => Lookup::UNKNOWN,
        })
    }

    /// A member that a smart pointer lends from its pointee, or that a dictionary has for any name.
    fn lent_member(
        &mut self,
        ty: DeclRef<'a>,
        env: &Env<'a>,
        receiver: &Value<'a>,
        word: Word<'a>,
        space: Space,
    ) -> Option<Lookup<'a>> {
        let is_dictionary_access = self.semantics.index_signatures;
        if word.text.starts_with("__") {
            return None;
        }
        let lender =
            Word::new(if is_dictionary_access { protocol::INDEX } else { protocol::POINTEE });
        let found @ Lookup::Decls(..) =
            self.member_of_type(ty, env, receiver, lender, Side::Instance, Space::Value)?
        else {
            return None;
        };
        let lent = self.value_of(found);
        if is_dictionary_access {
            let is_list = ty.unit.is_prelude && ty.shape() == Shape::Class;
            return (!is_list).then_some(Lookup::Value(lent));
        }
        self.step(|this| this.member(&lent, word, space))
    }

    /// `None` when the type is known not to have the member.
    pub fn member_of_type(
        &mut self,
        ty: DeclRef<'a>,
        env: &Env<'a>,
        receiver: &Value<'a>,
        word: Word<'a>,
        side: Side,
        space: Space,
    ) -> Option<Lookup<'a>> {
        self.seek(ty, env, MemberQuery { receiver, word, side, space })
    }

    fn seek(
        &mut self,
        ty: DeclRef<'a>,
        env: &Env<'a>,
        query: MemberQuery<'_, 'a>,
    ) -> Option<Lookup<'a>> {
        let parts = self.parts(ty);
        let mut decls = match ty.unit.key(ty.id) {
            Some(key) if parts.len() >= MOST_PARTS => {
                let Some(all) = self.all_declared_as(key.child(query.word)) else {
                    return Some(Lookup::UNKNOWN);
                };
                all
            }
            _ => Decls::default(),
        };
        for part in parts.iter().filter(|part| part.shape().has_members()) {
            let known = decls.len();
            for member in part.children_named(query.word) {
                if member.shape() != Shape::TypeParameter && !decls[..known].contains(&member) {
                    decls.push(member);
                }
            }
        }
        let is_on_side =
            |decl: DeclRef<'a>| decl.is(Traits::STATIC) == (query.side == Side::Static);
        if self.semantics.separate_statics {
            decls.retain(|&decl| is_on_side(decl));
        } else if !self.semantics.overloads {
            decls.prefer(is_on_side);
        }
        let Some(Lookup::Decls(decls, _)) = self.select(decls, env, query.space) else {
            let inherited = self.inherited(ty, env, query);
            return inherited
                .or_else(|| ty.unit.is_prelude.then_some(Lookup::Outside(Value::Unknown)));
        };
        let mut env = env.clone();
        for holder in decls.chunk_by(|a, b| a.parent() == b.parent()).map(|it| it[0].parent()) {
            env = self.env_of_part(holder, ty, env);
            // Binding the receiver would take the member's terms out of the memo's reach, so it is
            // left out where it adds nothing.
            let is_plain_receiver = match query.receiver {
                Value::Object(own, bound) => *own == ty && bound.is_empty(),
                _ => false,
            };
            if !is_plain_receiver {
                env = env.with(holder, query.receiver.clone());
            }
        }
        Some(Lookup::Decls(decls, env))
    }

    /// The first base that has the member, unless a later one overrides that very member, as in a
    /// diamond.
    fn inherited(
        &mut self,
        ty: DeclRef<'a>,
        env: &Env<'a>,
        query: MemberQuery<'_, 'a>,
    ) -> Option<Lookup<'a>> {
        let mut best: Option<Lookup<'a>> = None;
        for base in &self.bases(ty, env) {
            let found = self.expand(ty, |this| match base {
                Value::Object(base, env) => this.seek(*base, env, query),
                Value::Unresolved(_) => Some(Lookup::Outside(base.clone())),
                _ if base.is_foreign() => Some(Lookup::Outside(Value::Unknown)),
                other => Some(this.member(other, query.word, query.space)).filter(Lookup::is_known),
            });
            best = match (best, found.flatten()) {
                (Some(Lookup::Decls(first, _)), Some(Lookup::Decls(later, env)))
                    if first[0].unit.is_prelude && !later[0].unit.is_prelude
                        || self.overrides(later[0], first[0]) =>
                {
                    Some(Lookup::Decls(later, env))
                }
                (Some(Lookup::Outside(_)), Some(later @ Lookup::Decls(..))) => Some(later),
                (best, found) => best.or(found),
            };
        }
        best
    }

    fn overrides(&mut self, member: DeclRef<'a>, other: DeclRef<'a>) -> bool {
        let holder = Value::Object(member.parent(), Env::default());
        member.parent() != other.parent() && self.as_instance_of(&holder, other.parent()).is_some()
    }

    pub fn bases(&mut self, ty: DeclRef<'a>, env: &Env<'a>) -> Bases<'a> {
        let mut bases = Bases::new();
        for &part in self
            .parts(ty)
            .iter()
            .filter(|part| part.shape().has_members() && part.decl().items != List::default())
        {
            let env = self.env_of_part(part, ty, env.clone());
            self.resolving_bases.push(part);
            for base in part.unit.facts.terms_in(part.decl().items) {
                bases.push(self.eval(part.unit, base, &env));
            }
            self.resolving_bases.pop();
        }
        bases
    }

    /// Each part of a type has type parameters of its own, which stand for the same arguments.
    fn env_of_part(&mut self, part: DeclRef<'a>, ty: DeclRef<'a>, env: Env<'a>) -> Env<'a> {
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

    /// Every declaration that gives members to a type: merged ones, partial ones and extensions.
    /// The type itself comes first.
    pub fn parts(&mut self, ty: DeclRef<'a>) -> Decls<'a> {
        if let Some(parts) = self.parts.get(&ty.identity()) {
            return parts.clone();
        }
        let mut parts = Decls::One(ty);
        let word = ty.word();
        // An extension's target may be sought among the very members that are being gathered.
        self.parts.insert(ty.identity(), parts.clone());
        self.unfinished_types += 1;
        if !word.text.is_empty() {
            let mut others: Decls<'a> = ty.parent().children_named(word).collect();
            if let Some(key) = ty.unit.key(ty.id) {
                others.append(&self.declared_as(key, MOST_PARTS));
                others.retain(|other| self.is_built_with(ty.unit, other.unit));
            }
            if self.semantics.remote_extensions
                && !ty.unit.is_prelude
                && ty.shape() != Shape::Extension
            {
                let key = ty.unit.home.named(registry::EXTENSIONS).child(word);
                let namesakes = self.all_declared_as(key).unwrap_or_default();
                let same = others.clone();
                others.append(&namesakes);
                others.retain(|&other| {
                    other.shape() != Shape::Extension || self.extends_one_of(other, &same)
                });
            }
            if ty.unit.uses_extensions() {
                // The cases of an enum are members of its companion, and nothing else is shared.
                others.retain(|other| {
                    other.is(Traits::SINGLETON) == ty.is(Traits::SINGLETON)
                        || other.symbol_kind() == Some(SymbolKind::Enum)
                });
            }
            if self.semantics.generic_arity {
                others.retain(|other| other.generics().len() == ty.generics().len());
            }
            for &other in others.iter() {
                if (other.shape().has_members() || other.shape() == Shape::Namespace)
                    && !parts.contains(&other)
                {
                    parts.push(other);
                }
            }
        }
        self.unfinished_types -= 1;
        if parts.len() > 1 {
            self.parts.insert(ty.identity(), parts.clone());
        }
        parts
    }

    fn extends_one_of(&mut self, extension: DeclRef<'a>, types: &[DeclRef<'a>]) -> bool {
        let extended = self.eval(extension.unit, extension.decl().value, &Env::default());
        matches!(extended, Value::Object(ty, _) if types.contains(&ty))
    }

    /// The bindings under which a value is an instance of a type, if it is one, however indirectly.
    pub fn as_instance_of(&mut self, value: &Value<'a>, wanted: DeclRef<'a>) -> Option<Env<'a>> {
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
}
