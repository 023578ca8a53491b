//! The ways in which name resolution differs between families of languages.
//!
//! The linker reads these flags and never asks which language it is linking. Each flag stands for
//! one behaviour, so that a new language can pick any mix of them.

use super::conversions::Conversions;

#[derive(Clone, Copy)]
pub struct Semantics {
    pub reach: Reach,
    /// A file can use another without an import statement, so each such use counts as an import.
    pub implicit_imports: bool,
    /// A file with no namespace of its own still sees the names that others declare as global.
    pub ambient_globals: bool,
    /// Where a global can be made at run time, those that are the platform's, separated by spaces.
    pub known_globals: Option<&'static str>,
    /// A module has a default export, which is the module itself when it names none.
    pub default_exports: bool,
    /// To open a namespace is to bring the namespaces inside it into scope too.
    pub wildcards_bring_namespaces: bool,
    /// An imported folder goes by the package name that its files declare.
    pub imports_take_package_names: bool,
    /// A method may name the members of its type without a receiver.
    pub implicit_receiver: bool,
    /// Code directly in a class body sees the names of the class, although its methods do not.
    pub class_body_is_a_scope: bool,
    /// A type and a value may share a name, and each hides only its own kind.
    pub separate_types: bool,
    /// A namespace is an object that merges with a class or a function of its name.
    pub namespaces_are_objects: bool,
    /// An annotation may name a variable that was set to a type.
    pub variables_hold_types: bool,

    /// A type and its instances have no members in common.
    pub separate_statics: bool,
    /// The members on the prototype of a function make it a class.
    pub prototypes: bool,
    /// A type may declare what a member of any other name holds.
    pub index_signatures: bool,
    /// A mixin's instance methods may be called on the mixin itself.
    pub mixins_extend_themselves: bool,
    /// Any file may add members to a type.
    pub remote_extensions: bool,
    /// An extension holds the body of a method that its class declares, so it has that class's
    /// bases.
    pub out_of_line_methods: bool,
    /// Methods may be given to a library's types too.
    pub extension_methods: bool,
    /// A library's generic type may lend out the members of what it holds, as a smart pointer does.
    pub smart_pointers: bool,
    /// No compiler checks what a library's value holds, so it may have the repository's members.
    pub open_library_values: bool,
    /// A library's type may have bases that are not seen, so an extension method for one of a
    /// library's types may suit any other.
    pub library_subtyping: bool,
    /// The methods that many of the library's types have of their own, separated by spaces. An
    /// extension method of such a name is only taken for the very type that it extends.
    pub common_library_methods: &'static str,
    /// Types of one name are different types when they have different numbers of type parameters.
    pub generic_arity: bool,

    /// A type implements every interface whose methods it has.
    pub structural_interfaces: bool,
    /// A base only lends its methods. Calls on it are never dispatched to the type that embeds it.
    pub bases_are_embedded: bool,
    /// A class that names an interface among its bases implements it.
    pub bases_include_interfaces: bool,

    /// Functions of one name are told apart by their parameters.
    pub overloads: bool,
    /// A method competes with those of its name in the bases, and does not hide them.
    pub inherits_overloads: bool,
    /// Methods may differ in whether their receiver is constant.
    pub const_overloads: bool,
    /// A lambda may stand for an interface with one abstract method.
    pub functional_interfaces: bool,
    /// A call that gives several results may supply all the arguments of another.
    pub spreads_results: bool,
    /// Of a function and a variable with one name, a call means the function and a read the other.
    pub calls_prefer_functions: bool,
    /// A call looks past a variable, even a nearer one, as long as a function has that name.
    pub calls_skip_variables: bool,
    /// A function is also sought in the namespaces of its arguments' types.
    pub argument_dependent_lookup: bool,
    /// Naming a method calls it.
    pub bare_calls: bool,
    /// What is constructed is any value that holds a class, and need not be the name of a type.
    pub constructs_values: bool,
    /// A constructor has the name of its class, which it must not hide.
    pub constructors_named_as_class: bool,
    /// The name under which a class without a constructor finds that of its base.
    pub inherited_constructor: Option<&'static str>,
    /// The methods of a function value that call it.
    pub invoking_methods: &'static [&'static str],
    /// What the built-in types convert to.
    pub conversions: &'static Conversions,
}

/// Who sees a file's top-level names without importing the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nobody,
    Folder,
    Everybody,
}

impl Semantics {
    /// Each file is a module, and nothing is implicit.
    pub(super) const MODULAR: Self = Self {
        reach: Reach::Nobody,
        implicit_imports: false,
        ambient_globals: false,
        implicit_receiver: false,
        class_body_is_a_scope: false,
        separate_types: false,
        namespaces_are_objects: false,
        variables_hold_types: true,
        separate_statics: false,
        prototypes: false,
        index_signatures: false,
        mixins_extend_themselves: false,
        remote_extensions: false,
        out_of_line_methods: false,
        extension_methods: false,
        smart_pointers: false,
        structural_interfaces: false,
        bases_are_embedded: false,
        bases_include_interfaces: true,
        overloads: false,
        calls_prefer_functions: true,
        calls_skip_variables: false,
        argument_dependent_lookup: false,
        bare_calls: false,
        constructs_values: false,
        constructors_named_as_class: false,
        inherited_constructor: None,
        invoking_methods: &["call", "apply"],
        conversions: &Conversions::NONE,
        inherits_overloads: false,
        const_overloads: false,
        functional_interfaces: false,
        spreads_results: false,
        open_library_values: true,
        library_subtyping: false,
        common_library_methods: "",
        generic_arity: false,
        default_exports: false,
        wildcards_bring_namespaces: false,
        imports_take_package_names: false,
        known_globals: None,
    };

    /// Every file sees the top-level names of every other.
    pub(super) const GLOBAL: Self =
        Self { reach: Reach::Everybody, implicit_imports: true, ..Self::MODULAR };

    /// Names live in namespaces that span files, and a class's members are in scope inside it.
    pub(super) const NAMESPACED: Self = Self {
        implicit_receiver: true,
        variables_hold_types: false,
        overloads: true,
        calls_skip_variables: true,
        constructors_named_as_class: true,
        open_library_values: false,
        ..Self::GLOBAL
    };
}
