//! What the linker can know of an expression.

use std::rc::Rc;

use super::SymbolRef;
pub use super::decls::Decls;
use super::unit::{GlobalKey, Unit};
use crate::base::model::SymbolKind;
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;

/// A declaration in some file.
#[derive(Clone, Copy)]
pub struct DeclRef<'a> {
    pub unit: &'a Unit,
    pub id: DeclId,
}

impl PartialEq for DeclRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<'a> DeclRef<'a> {
    pub fn identity(self) -> (u32, DeclId) {
        (self.unit.number, self.id)
    }

    pub fn decl(self) -> &'a Decl {
        self.unit.facts.decl(self.id)
    }

    pub fn shape(self) -> Shape {
        self.decl().shape
    }

    pub fn is(self, traits: Traits) -> bool {
        self.decl().traits.intersects(traits)
    }

    pub fn is_for_other_platform(self) -> bool {
        self.is(Traits::OTHER_PLATFORM) || self.unit.other_platform.is_some()
    }

    pub fn word(self) -> Word<'a> {
        self.unit.word(self.decl().name)
    }

    pub fn parent(self) -> Self {
        self.beside(self.decl().parent)
    }

    pub fn beside(self, id: DeclId) -> Self {
        Self { unit: self.unit, id }
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.unit.scopes.children(self.id).map(move |id| self.beside(id))
    }

    #[inline]
    pub fn children_named(self, word: Word<'a>) -> impl Iterator<Item = Self> + Clone {
        self.unit.scopes.named(&self.unit.facts, self.id, word).map(move |id| self.beside(id))
    }

    /// The singleton of a class's name, or the class of a singleton's.
    pub fn companion(self) -> Option<Self> {
        self.parent().children_named(self.word()).find(|other| {
            other.shape().has_members() && other.is(Traits::SINGLETON) != self.is(Traits::SINGLETON)
        })
    }

    pub fn generics(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.unit.facts.decls_in(self.decl().generics).map(move |id| self.beside(id))
    }

    pub fn parameters(self) -> impl ExactSizeIterator<Item = Self> + DoubleEndedIterator + Clone {
        let list =
            if self.shape() == Shape::Function { self.decl().items } else { List::default() };
        self.unit.facts.decls_in(list).map(move |id| self.beside(id))
    }

    pub fn symbol_kind(self) -> Option<SymbolKind> {
        Some(self.unit.facts.symbols[symbol_index(self.decl().symbol)? as usize].kind)
    }

    pub fn symbol(self) -> Option<SymbolRef> {
        let index = symbol_index(self.decl().symbol).filter(|_| !self.unit.is_prelude)?;
        Some(SymbolRef { file: self.unit.number, index })
    }
}

#[derive(Clone, Default)]
pub enum Value<'a> {
    #[default]
    Unknown,
    /// No value at all. It drops out of a union.
    Nothing,
    /// Something that a library names, with the specifier that it was imported by.
    Library(&'a str),
    /// Something that is imported from a package that no manifest declares, with the specifier.
    Unresolved(&'a str),
    /// What a name stands for that nothing declares: as a rule a built-in.
    Undeclared,
    /// A value of a built-in or library type that holds nothing of the repository's, with the name
    /// of the type if that is known.
    Outside(&'a str),
    /// The same for a type that may hold the repository's, so that what its members give is
    /// unknown.
    Opaque(&'a str),
    /// What a library gave when it was handed nothing of the repository's. That is no proof that it
    /// is the library's own, as a registry or a parser shows.
    FromLibrary,
    Module(&'a Unit),
    Folder(Rc<str>),
    /// A repository-wide namespace.
    Namespace(GlobalKey),
    /// A class or a namespace itself, whose members are the static ones.
    Type(DeclRef<'a>, Env<'a>),
    Object(DeclRef<'a>, Env<'a>),
    /// The receiver seen as an instance of the bases of this type.
    Super(DeclRef<'a>, Env<'a>),
    /// A function, as the list of its overloads.
    Function(Decls<'a>, Env<'a>),
    Union(Rc<[Value<'a>]>),
    Intersection(Rc<[Value<'a>]>),
    Tuple(Rc<[Value<'a>]>),
    /// Stands for the type parameter with this index while its argument is being inferred.
    InferenceVar(usize),
}

impl<'a> Value<'a> {
    pub fn known(self) -> Option<Self> {
        (!matches!(self, Self::Unknown)).then_some(self)
    }

    pub fn is_foreign(&self) -> bool {
        matches!(self, Self::Opaque(_) | Self::Unresolved(_))
            || self.is_sealed() && !matches!(self, Self::Nothing)
    }

    /// Whether it is an instance of one of the repository's types.
    pub fn is_own(&self) -> bool {
        matches!(self, Self::Object(ty, _) if !ty.unit.is_prelude)
    }

    /// The name of its built-in or library type. It is empty for any other value.
    pub fn library_name(&self) -> &'a str {
        match self {
            Self::Outside(name) | Self::Opaque(name) => name,
            Self::Object(ty, _) if ty.unit.is_prelude => ty.word().text,
            _ => "",
        }
    }

    /// Whether it is a type with a single value.
    pub fn is_tag(&self) -> bool {
        self.library_name().starts_with(protocol::TAG)
    }

    /// Whether nothing is known of its type.
    pub fn is_vague(&self) -> bool {
        matches!(self, Self::Unknown) || self.is_foreign() && self.library_name().is_empty()
    }

    /// Whether inference takes it to hold nothing of the repository's.
    pub fn is_sealed(&self) -> bool {
        matches!(
            self,
            Self::Library(_)
                | Self::Undeclared
                | Self::Outside(_)
                | Self::FromLibrary
                | Self::Nothing
        )
    }

    /// Alternatives that say nothing are dropped when another says something. With too many, the
    /// whole is unknown, since one that was left out might disagree with the rest.
    pub fn union(values: impl IntoIterator<Item = Self>) -> Self {
        const MOST: usize = 64;
        let mut values = values.into_iter().peekable();
        let first = values.next().unwrap_or(Self::Nothing);
        if values.peek().is_none() && !matches!(first, Self::Union(_)) {
            return first;
        }
        let (mut parts, mut fallback): (Vec<Self>, _) = (Vec::new(), Self::Nothing);
        for value in std::iter::once(first).chain(values) {
            for part in value.alternatives() {
                match part {
                    Self::Nothing => {}
                    Self::Unknown => fallback = Self::Unknown,
                    _ if let Some(same) = parts.iter_mut().find(|other| other.is_same(part)) => {
                        // Built-in types all count as one alternative, which then has no name.
                        if same.library_name() != part.library_name()
                            && let Self::Outside(name) | Self::Opaque(name) = same
                        {
                            *name = "";
                        }
                    }
                    _ if parts.len() == MOST => return Self::Unknown,
                    _ => parts.push(part.clone()),
                }
            }
        }
        match &parts[..] {
            _ if matches!(fallback, Self::Unknown) && parts.iter().all(Self::is_foreign) => {
                fallback
            }
            [] => fallback,
            [only] => only.clone(),
            _ => Self::Union(parts.into()),
        }
    }

    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Union(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Object(a, a_env), Self::Object(b, b_env))
            | (Self::Type(a, a_env), Self::Type(b, b_env)) => {
                a == b && a_env.identity() == b_env.identity()
            }
            (Self::Outside(_), Self::Outside(_))
            | (Self::Opaque(_), Self::Opaque(_))
            | (Self::FromLibrary, Self::FromLibrary) => true,
            _ => false,
        }
    }
}

/// What type parameters and receivers stand for. A receiver is bound to the declaration of its
/// type.
#[derive(Clone, Default)]
pub struct Env<'a>(Option<Rc<(DeclRef<'a>, Value<'a>, Env<'a>)>>);

impl<'a> Env<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn with(self, decl: DeclRef<'a>, value: Value<'a>) -> Self {
        Self(Some(Rc::new((decl, value, self))))
    }

    pub fn get(&self, decl: DeclRef<'a>) -> Option<&Value<'a>> {
        let mut bindings =
            std::iter::successors(self.0.as_deref(), |binding| binding.2.0.as_deref());
        bindings.find(|binding| binding.0 == decl).map(|binding| &binding.1)
    }

    /// Equal for clones, and for no others that live at the same time.
    pub fn identity(&self) -> usize {
        self.0.as_ref().map_or(0, |binding| Rc::as_ptr(binding).addr())
    }
}

/// What a name leads to.
#[derive(Clone)]
pub enum Lookup<'a> {
    /// One or more declarations of the name, as overloads are, and what their context binds.
    Decls(Decls<'a>, Env<'a>),
    /// Something that has no declaration, such as a module, or nothing known.
    Value(Value<'a>),
    /// A member of something that is not the repository's, and what it gives.
    Outside(Value<'a>),
    /// A member of several alternatives of a union.
    Any(Vec<Lookup<'a>>),
    /// Overloads that fit a call equally well.
    Ambiguous(Decls<'a>, Env<'a>),
}

impl<'a> Lookup<'a> {
    pub const UNKNOWN: Self = Self::Value(Value::Unknown);

    pub fn decls(&self) -> &[DeclRef<'a>] {
        if let Self::Decls(decls, _) = self { decls } else { &[] }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Value(Value::Unknown))
    }
}

/// What a name is wanted as, since one name may mean several things.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Value,
    Callee,
    Type,
    /// The `a` of the type `a.B`.
    Qualifier,
    Any,
}
