//! What one file says, in terms that no language owns. This is all that the linker sees.
//!
//! Besides its symbols, a file is boiled down to *declarations*, which form a tree of scopes, and
//! *terms*, which say how to work out what an expression or a type is. Facts depend on a file's
//! content and extension alone, so they can be cached by content hash.

pub(super) mod builder;
pub mod scopes;
mod site_columns;

use serde::{Deserialize, Serialize};

use crate::base::model::{EdgeKind, ImportFlags, Lines, SymbolFlags, SymbolKind};

#[derive(Serialize, Deserialize, Default, Clone)]
pub struct Facts {
    pub doc: String,
    /// Why the file is only partly parsed. Empty when it is whole.
    pub fault: String,
    pub line_count: u32,
    pub has_main: bool,
    pub is_generated: bool,
    pub word_filter: Vec<u8>,
    /// A name that resolves to nothing may still be the repository's, as in a script that a web
    /// page loads.
    pub has_unseen_names: bool,
    /// In source order, each owner before its members.
    pub symbols: Vec<SymbolFacts>,
    #[serde(with = "site_columns")]
    pub sites: Vec<SiteFacts>,
    pub imports: Vec<ImportFacts>,
    pub routes: Vec<RouteFacts>,
    pub decls: Vec<Decl>,
    /// The scope whose names importers see.
    pub exports: DeclId,
    /// Wildcards: a name that the scope lacks is sought among the members of the term.
    pub wildcards: Vec<(DeclId, TermId)>,
    pub(super) terms: Vec<Term>,
    /// Each list is its length followed by its items.
    pub(super) lists: Vec<u32>,
    pub(super) name_text: String,
    pub(super) name_ends: Vec<u32>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq)]
pub struct SymbolFacts {
    pub name: String,
    /// An index among the file's symbols.
    pub owner: Option<u32>,
    /// The type that it belongs to, when it is written outside of it.
    pub receiver: Box<str>,
    pub kind: SymbolKind,
    pub flags: SymbolFlags,
    pub lines: Lines,
    /// The line of the name.
    pub line: u32,
    pub signature: String,
    pub doc: Box<str>,
    /// Separated by line feeds.
    pub decorators: Box<str>,
}

#[derive(Clone, Copy)]
pub struct SiteFacts {
    pub kind: EdgeKind,
    /// A name, a member, or a call of one.
    pub term: TermId,
    pub name: Name,
    pub line: u32,
    pub from: MaybeSymbol,
    /// The name is a key of a literal or of an argument, and not read from a receiver.
    pub is_key: bool,
}

#[derive(Serialize, Deserialize, Clone)]
pub struct ImportFacts {
    pub specifier: String,
    /// For `from a import b`: `b`, which may be a module of its own or a name in `a`.
    pub item: String,
    /// Set when the import is a name, not a path: it leads to the file that declares what this term
    /// names.
    pub named: TermId,
    /// The names that the statement lists, each followed by a space.
    pub names: String,
    pub line: u32,
    pub flags: ImportFlags,
    /// Lets names be resolved, but is no statement of the file.
    pub is_silent: bool,
}

/// A call or a decorator that looks like a route. The linker decides whether its router really is
/// one.
#[derive(Serialize, Deserialize, Clone)]
pub struct RouteFacts {
    pub router: TermId,
    /// The router needs no proof of where it came from.
    pub is_certain: bool,
    /// Empty when the handler is a router that is mounted at the path.
    pub method: String,
    pub path: String,
    pub handler: TermId,
    pub lines: Lines,
    pub from: MaybeSymbol,
}

/// An index among a file's symbols, in four bytes.
pub type MaybeSymbol = Option<std::num::NonZeroU32>;

pub fn symbol_index(symbol: MaybeSymbol) -> Option<u32> {
    symbol.map(|number| number.get() - 1)
}

macro_rules! index_type {
    ($($(#[$doc:meta])* $name:ident),+) => {$(
        $(#[$doc])*
        #[derive(Serialize, Deserialize, Clone, Copy, Debug, Default)]
        #[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);
    )+};
}

index_type! {
    /// The default is the empty name.
    Name,
    /// The default is the file itself.
    DeclId,
    /// The default is [`Term::Unknown`].
    TermId,
    /// The default is the empty list.
    List
}

impl DeclId {
    pub const FILE: Self = Self(0);
}

impl TermId {
    pub const UNKNOWN: Self = Self(0);
    pub const PRIMITIVE: Self = Self(1);
    pub const NOTHING: Self = Self(2);

    pub fn known(self) -> Option<Self> {
        (self != Self::UNKNOWN).then_some(self)
    }

    pub fn or(self, fallback: Self) -> Self {
        self.known().unwrap_or(fallback)
    }
}

/// Anything that has a name or holds names, whether or not it is a symbol.
#[derive(Serialize, Deserialize, Clone, Copy, Default)]
pub struct Decl {
    pub name: Name,
    pub parent: DeclId,
    pub shape: Shape,
    pub traits: Traits,
    pub symbol: MaybeSymbol,
    /// Declarations of its type parameters.
    pub generics: List,
    /// For a function, the declarations of its parameters. For a type, the terms of its bases.
    pub items: List,
    /// The annotation: a variable's type, a function's return type, a type parameter's bound.
    pub declared: TermId,
    /// An initialiser, what a function returns, what an alias or an extension stands for, a type
    /// parameter's default.
    pub value: TermId,
    /// The type that its context asks of a lambda or an object literal, the type that an extension
    /// method extends, the receiver of a function type, the label that a parameter demands, or the
    /// tuple of types that a function is specialised for.
    pub expected: TermId,
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Block,
    Namespace,
    /// A type that is a value too: a class, a struct, an enum.
    Class,
    Interface,
    /// An object literal or an anonymous type.
    Object,
    /// Members given to a type from outside it: an `impl` block, a Go receiver, a prototype
    /// assignment.
    Extension,
    Function,
    Variable,
    /// Another name for a declaration: an import or an export.
    Alias,
    TypeAlias,
    TypeParameter,
}

impl Shape {
    pub fn has_members(self) -> bool {
        matches!(self, Self::Class | Self::Interface | Self::Object | Self::Extension)
    }
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(u64);

bitflags::bitflags! {
    impl Traits: u64 {
        const STATIC = 1;
        /// No other file can name it.
        const FILE_PRIVATE = 1 << 1;
        /// A scope whose names every file of the family sees.
        const GLOBAL = 1 << 2;
        const PARAMETER = 1 << 3;
        const OPTIONAL = 1 << 4;
        /// A parameter that takes the remaining arguments.
        const REST = 1 << 5;
        /// A function without a body, or a forward declaration.
        const BODILESS = 1 << 6;
        const CONSTRUCTOR = 1 << 7;
        /// A function that is read, not called.
        const GETTER = 1 << 8;
        /// A variable that stands for its initialiser, so that calling it calls that.
        const FORWARDS = 1 << 9;
        /// Made by an assignment, so any real declaration of the name wins over it.
        const ASSIGNED = 1 << 10;
        /// A method for the type in `expected`, which may be a library's: a C# extension method,
        /// one of a Rust trait.
        const EXTENSION_METHOD = 1 << 11;
        /// A case of an enum, which is an instance of it however it is called.
        const VARIANT = 1 << 12;
        /// One of several parts of a class.
        const PARTIAL = 1 << 13;
        /// A type outside any header. Other files mean it only when nothing else has its name.
        const UNSHARED = 1 << 14;
        /// An alias in a header, which other files see.
        const SHARED = 1 << 15;
        /// Only the files of its own package can name it.
        const PACKAGE_PRIVATE = 1 << 16;
        /// The assumed platform does not build it.
        const OTHER_PLATFORM = 1 << 17;
        /// A macro or a prototype that makes up for what another platform's library lacks.
        const STAND_IN = 1 << 18;
        /// A variable that is read-only, or a function whose result is.
        const CONST = 1 << 19;
        /// A pointer or a reference.
        const INDIRECT = 1 << 20;
        const POINTER = 1 << 21;
        /// A method that does not change its receiver.
        const CONST_RECEIVER = 1 << 22;
        /// A method that can be called on its type, with the receiver as the first argument.
        const EXPLICIT_RECEIVER = 1 << 23;
        /// A function with a type parameter that no argument can settle.
        const NEEDS_TYPE_ARGUMENTS = 1 << 24;
        /// A function with a `return` statement that gives a value.
        const RETURNS_VALUE = 1 << 25;
        /// A constructor or an operator that converts its argument unasked.
        const CONVERTS = 1 << 26;
        /// A member that is only reached through the interface that it implements.
        const INTERFACE_ONLY = 1 << 27;
        /// An extension method that is given to every type which meets a bound.
        const BLANKET = 1 << 28;
        /// A function whose body is an expression, which may or may not give a value.
        const EXPRESSION_BODY = 1 << 29;
        /// A function of a language without overloads, in a family that has them.
        const NEVER_OVERLOADED = 1 << 30;
        /// A type alias that has code run for whatever it annotates.
        const RUNS_CODE = 1 << 31;
        /// A scope in which the members of its `value` need no receiver, unless a local hides them.
        const IMPLICIT_RECEIVER = 1 << 32;
        /// A parameter of a constructor that sets the field of its name.
        const PROMOTED = 1 << 33;
        /// A variable that holds a function, so that a call does not look past it.
        const CALLABLE = 1 << 34;
        /// A file in which a member that a type lacks may be an extension that is in scope.
        const USES_EXTENSIONS = 1 << 35;
        /// A file in which `a.name` may stand for another language's `getName` and `setName`.
        const READS_ACCESSORS = 1 << 36;
        /// A class that is its own one instance. It may have a companion: a class of the same name.
        const SINGLETON = 1 << 37;
    }
}

/// How to work out a value. A type is written as the value that has it, so one evaluator serves
/// both.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Unknown,
    /// A number, a string or the like: something with no member of the repository's.
    Primitive,
    /// A primitive whose type has this name, which may tell overloads apart.
    Scalar(Name),
    /// `null`, `None`, `void`: it drops out of a union.
    Nothing,
    Name {
        scope: DeclId,
        name: Name,
    },
    /// A name of the prelude, which no declaration can shadow.
    Builtin(Name),
    /// The outermost namespace of the family.
    Root,
    Member {
        of: TermId,
        name: Name,
    },
    /// The `a` of `a::b`, which is a module or a type even where a variable has that name.
    Qualifier(TermId),
    /// The name of an argument: a parameter of the callee, or a field of the class that is
    /// constructed.
    Keyword {
        call: TermId,
        name: Name,
    },
    /// The alternatives of a union whose member of this name may hold this tag.
    Tagged {
        of: TermId,
        name: Name,
        tag: Name,
    },
    /// The member when there is one, or else the value itself, as with `await`.
    Unwrap {
        of: TermId,
        name: Name,
    },
    Decl(DeclId),
    /// What the import with this index leads to.
    Import(u32),
    /// A value of the type that `of` names.
    Instance {
        of: TermId,
        arguments: List,
    },
    Call {
        callee: TermId,
        arguments: List,
        type_arguments: List,
    },
    New {
        callee: TermId,
        arguments: List,
        type_arguments: List,
    },
    /// The receiver of the members of this declaration.
    This(DeclId),
    /// The type of that receiver, as in a static method.
    ThisType(DeclId),
    Super(DeclId),
    Union(List),
    /// The first of these whose type is known.
    FirstKnown(List),
    Intersection(List),
    Tuple(List),
    /// An item of a tuple, or any element of a collection.
    Item {
        of: TermId,
        index: u32,
    },
    /// The type that a call asks of one of its arguments.
    Argument {
        call: TermId,
        index: u32,
    },
    /// The type of a parameter of a function type.
    Parameter {
        of: TermId,
        index: u32,
    },
    /// A router whose routes all start with a path.
    Prefixed {
        of: TermId,
        path: Name,
    },
    /// An argument that finds its parameter by a label, and not by its place.
    Labelled {
        of: TermId,
        label: Name,
    },
    /// A module whose wildcard leaves out these names, which are separated by spaces.
    Without {
        of: TermId,
        names: Name,
    },
}

/// Members that the linker knows by name. Preludes declare them, and extractors ask for them.
pub mod protocol {
    /// What iterating gives.
    pub const ELEMENT: &str = "__element";
    /// What subscripting gives.
    pub const INDEX: &str = "__index";
    /// The same, except that a variable which is a pointer gives what it points to.
    pub const OFFSET: &str = "__offset";
    pub const AWAITED: &str = "__awaited";
    /// What a smart pointer lends its members from.
    pub const POINTEE: &str = "__pointee";
    /// Marks a type of the prelude to which a framework may give the repository's members.
    pub const OPEN: &str = "__open";
    /// An instance of the class.
    pub const PROTOTYPE: &str = "prototype";
    pub const CALL: &str = "__call";
    pub const NEW: &str = "__new";
    /// The export that stands for the whole module, as after `module.exports = x`.
    pub const WHOLE_MODULE: &str = "export=";
    /// The export that an importer gets when it names none.
    pub const DEFAULT_EXPORT: &str = "default";
    /// What an optional value or a result holds.
    pub const UNWRAPPED: &str = "__unwrapped";
    /// Marks a file whose imports hold in other files too, as C#'s `global using` does.
    pub const SHARED_IMPORTS: &str = "<shared imports>";
    /// The namespace in which a file declares the name of its package.
    pub const PACKAGE: &str = "<package>";
    /// The built-in type whose type arguments are its items.
    pub const PAIR: &str = "pair";
    /// The type whose members give a mapped type its keys.
    pub const KEYS: &str = "__keys";
    /// Starts the name of a type with a single value, which can tell a union's alternatives apart.
    pub const TAG: char = '\'';
    /// What a function type gives to a lambda as its `this`.
    pub const RECEIVER: &str = "__receiver";
    /// The label of a lambda that is written behind the brackets of a call.
    pub const TRAILING: &str = "<trailing>";
    /// The built-in dictionary.
    pub const MAP: &str = "__Map";
    /// The built-in collection whose members a tuple has.
    pub const SEQUENCE: &str = "__Sequence";

    /// The name of the namespace that describes an imported module. The quotes keep it from
    /// shadowing a variable that is named after the module.
    pub fn ambient_module(specifier: &str) -> String {
        format!("\"{specifier}\"")
    }
}

impl Facts {
    /// Those of a file with nothing in it.
    pub fn empty() -> Self {
        builder::Builder::new("").finish()
    }

    /// For facts that are to be held for long.
    pub fn shrunk(mut self) -> Self {
        self.sites.shrink_to_fit();
        self.terms.shrink_to_fit();
        self.decls.shrink_to_fit();
        self.lists.shrink_to_fit();
        self.symbols.shrink_to_fit();
        self
    }

    pub fn name_count(&self) -> usize {
        self.name_ends.len()
    }

    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    pub fn name(&self, name: Name) -> &str {
        let end = |index: usize| self.name_ends.get(index).map_or(0, |&end| end as usize);
        let start = (name.0 as usize).checked_sub(1).map_or(0, end);
        self.name_text.get(start..end(name.0 as usize)).unwrap_or_default()
    }

    pub fn term(&self, id: TermId) -> Term {
        self.terms.get(id.0 as usize).copied().unwrap_or(Term::Unknown)
    }

    pub fn decl(&self, id: DeclId) -> &Decl {
        &self.decls[id.0 as usize]
    }

    pub fn decl_ids(&self) -> impl Iterator<Item = DeclId> + use<> {
        (0..self.decls.len() as u32).map(DeclId)
    }

    /// A scope, then its parent, and so on out to the file.
    pub fn scopes_from(&self, scope: DeclId) -> impl Iterator<Item = DeclId> {
        std::iter::successors(Some(scope), |&id| (id != DeclId::FILE).then(|| self.decl(id).parent))
    }

    pub fn terms_in(
        &self,
        list: List,
    ) -> impl ExactSizeIterator<Item = TermId> + DoubleEndedIterator + Clone {
        self.list(list).iter().copied().map(TermId)
    }

    pub fn decls_in(
        &self,
        list: List,
    ) -> impl ExactSizeIterator<Item = DeclId> + DoubleEndedIterator + Clone {
        self.list(list).iter().copied().map(DeclId)
    }

    fn list(&self, list: List) -> &[u32] {
        let Some((&length, rest)) =
            self.lists.get(list.0 as usize..).and_then(<[u32]>::split_first)
        else {
            return &[];
        };
        rest.get(..length as usize).unwrap_or_default()
    }
}
