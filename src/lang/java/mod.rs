//! Java. Names are found by package, wherever their files lie.

mod facades;
mod lombok;
mod modules;
pub(super) mod spring;

use super::conversions::{Conversions, TEXT_LITERAL, cost};
use super::facts::*;
use super::treesitter::*;
use super::{Family, Language, Semantics};
use crate::base::model::{ImportFlags, SymbolKind};

pub static LANGUAGE: Language = Language {
    name: "java",
    extensions: &["java"],
    family: &FAMILY,
    definition_keywords: "class interface enum record",
    test_names: &["*Test", "*Tests", "*IT"],
    config_names: &["module-info", "package-info"],
    read: |_, source| GRAMMAR.read(&Java, source),
};

/// Kotlin and Scala belong to it too.
pub(super) static FAMILY: Family = Family {
    name: "java",
    semantics: Semantics {
        inherits_overloads: true,
        functional_interfaces: true,
        library_subtyping: true,
        common_library_methods: "add contains equals get isEmpty map put remove set toString",
        conversions: &CONVERSIONS,
        ..Semantics::NAMESPACED
    },
    prelude: (
        "prelude.java",
        concat!(include_str!("prelude.txt"), include_str!("kotlin_and_scala.txt")),
    ),
    is_manifest: modules::is_manifest,
    project: modules::project,
    ..Family::PLAIN
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_java::LANGUAGE.into(), include_str!("java.scm"));

/// <https://docs.oracle.com/javase/specs/jls/se21/html/jls-5.html#jls-5.3>
static CONVERSIONS: Conversions = Conversions {
    synonyms: &[
        ("String", TEXT_LITERAL),
        ("boolean", "bool"),
        ("int", "Int"),
        ("char", "Char"),
        ("Object", "Any AnyRef"),
    ],
    widenings: &[
        ("boolean", "Boolean"),
        ("byte", "short int long float double Byte Number"),
        ("short", "int long float double Short Number"),
        ("char", "int long float double Character"),
        ("int", "long float double Integer Number"),
        ("long", "float double Long Number"),
        ("float", "double Float Number"),
        ("double", "Double Number"),
        ("Boolean", "boolean"),
        ("Byte", "Number byte short int long float double"),
        ("Short", "Number short int long float double"),
        ("Character", "char int long float double"),
        ("Integer", "Number int long float double"),
        ("Long", "Number long float double"),
        ("Float", "Number float double"),
        ("Double", "Number double"),
        ("String", "CharSequence Comparable Serializable"),
        ("Class", "AnnotatedElement Type"),
        ("KClass", "KClassifier KAnnotatedElement"),
        ("Method", "Executable Member AnnotatedElement"),
        ("Constructor", "Executable Member AnnotatedElement"),
        ("Field", "Member AnnotatedElement"),
        ("ArrayList", "List Collection Iterable"),
        ("LinkedList", "List Deque Queue Collection Iterable"),
        ("List", "Collection Iterable"),
        ("HashSet", "Set Collection Iterable"),
        ("LinkedHashSet", "HashSet Set Collection Iterable"),
        ("Set", "Collection Iterable"),
        ("ArrayDeque", "Deque Queue Collection Iterable"),
        ("Deque", "Queue Collection Iterable"),
        ("Queue", "Collection Iterable"),
        ("Collection", "Iterable"),
        ("HashMap", "Map"),
        ("LinkedHashMap", "HashMap Map"),
        ("ConcurrentHashMap", "Map"),
        ("Map", ""),
        ("Iterable", ""),
        ("Iterator", ""),
        ("Stream", ""),
        ("Supplier", ""),
        ("Function", ""),
        ("Consumer", ""),
        ("Predicate", ""),
    ],
    scalars: "boolean byte short char int long float double",
    finals: "Boolean Byte Short Character Integer Long Float Double String Class KClass \
             Optional __Sequence",
    top: Some("Object"),
    // Type parameters are erased, so one without a bound is as good as `Object`.
    generic: cost::TOP,
    has_user_conversions: false,
    boxes_last: true,
    reifies_generics: false,
};

struct Java;

impl Dialect for Java {
    fn untyped_names(&self) -> &[&str] {
        &["var"]
    }
    fn visibility(&self, walker: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        Visibility::by_modifiers(walker, declaration, Visibility::Internal)
    }

    fn adjust<'t>(&self, _: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        if declaration.kind == SymbolKind::Variable
            && declaration.has("static")
            && declaration.has("final")
        {
            declaration.kind = SymbolKind::Constant;
        }
        if is_record_component(declaration) {
            declaration.modifiers.push("public");
        }
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        if is_record_component(declaration) {
            let accessor = Decl { shape: Shape::Function, ..*walker.out.decl(decl) };
            walker.out.facts.decls.push(accessor);
        }
        if declaration.kind == SymbolKind::Property {
            lombok::accessors(walker, decl, declaration);
        }
        if declaration.kind == SymbolKind::Class {
            lombok::builder(walker, decl, declaration);
        }
        spring::routes(walker, decl, declaration);
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        match (node.kind(), node.field("type").or(node.children().next())) {
            ("class_literal", Some(ty)) => {
                let ty = walker.ty(ty);
                return walker.out.builtin("Class", &[ty]);
            }
            ("array_creation_expression", Some(element)) => {
                for part in node.children().filter(|&part| part != element) {
                    walker.value(part);
                }
                let element = walker.ty(element);
                return walker.out.builtin(protocol::SEQUENCE, &[element]);
            }
            _ => {}
        }
        let path = node
            .children()
            .find(|child| child.kind().ends_with("identifier"))
            .map_or("", Node::text);
        if node.kind() == "package_declaration" {
            facades::declare_unimported(walker, node, path);
            walker.enter_namespace(path);
            return TermId::UNKNOWN;
        }
        let target = facades::imported(walker, path);
        walker.import_name(path, target, node, ImportFlags::empty());
        match names_in(path).last().filter(|_| node.child("asterisk").is_none()) {
            Some(name) => _ = walker.out.alias(walker.out.scope, name, target),
            None => walker.open(target),
        }
        TermId::UNKNOWN
    }
}

fn is_record_component(declaration: &Declaration<'_>) -> bool {
    declaration.node.kind() == "formal_parameter"
}
