//! Java. Names are found by package, wherever their files lie.

mod lombok;

use super::conversions::{Conversions, TEXT_LITERAL, cost};
use super::facts::*;
use super::treesitter::*;
use super::{Family, Language, Semantics};
use crate::base::model::{ImportFlags, SymbolKind};
use crate::base::paths::joined_route;

pub static LANGUAGE: Language = Language {
    name: "java",
    extensions: &["java"],
    family: &FAMILY,
    definition_keywords: "class interface enum record",
    test_names: &["*Test", "*Tests", "*IT"],
    config_names: &["module-info", "package-info"],
    read: |_, source| GRAMMAR.read(&Java, source),
};

static FAMILY: Family = Family {
    name: "java",
    semantics: Semantics {
        inherits_overloads: true,
        functional_interfaces: true,
        conversions: &CONVERSIONS,
        ..Semantics::NAMESPACED
    },
    prelude: ("prelude.java", include_str!("prelude.txt")),
    ..Family::PLAIN
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_java::LANGUAGE.into(), include_str!("java.scm"));

/// <https://docs.oracle.com/javase/specs/jls/se21/html/jls-5.html#jls-5.3>
static CONVERSIONS: Conversions = Conversions {
    synonyms: &[("String", TEXT_LITERAL), ("boolean", "bool")],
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
    finals: "Boolean Byte Short Character Integer Long Float Double String Class Optional \
             __Sequence",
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
        spring_routes(walker, decl, declaration);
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
            walker.enter_namespace(path);
            return TermId::UNKNOWN;
        }
        let target = walker.absolute(path);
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

/// Spring's `@GetMapping("/b")` on a method, under its class's `@RequestMapping("/a")`.
fn spring_routes<'t>(walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
    let mapping = |walker: &Walker<'t>, node: Node<'t>| {
        walker
            .decorators_of(node)
            .into_iter()
            .find_map(|it| Some((walker.decorator_name(it).strip_suffix("Mapping")?, it)))
    };
    let Some((verb, annotation)) =
        mapping(walker, declaration.node).filter(|_| declaration.kind == SymbolKind::Method)
    else {
        return;
    };
    let methods: Vec<&str> = match (verb, element(annotation, "method")) {
        ("Request", Some(listed)) => listed
            .text()
            .trim_matches(['{', '}'])
            .split(',')
            .filter_map(|it| names_in(it.trim()).last())
            .collect(),
        ("Request", None) => vec!["ANY"],
        ("Get" | "Post" | "Put" | "Patch" | "Delete", _) => vec![verb],
        _ => return,
    };
    let class = declaration.node.ancestors().nth(1).and_then(|class| mapping(walker, class));
    let handler = walker.out.term(Term::Decl(decl));
    for prefix in class.map_or(vec![String::new()], |(_, annotation)| paths(annotation)) {
        for path in paths(annotation).iter().map(|path| joined_route(&prefix, path)) {
            for method in &methods {
                let range = declaration.range.clone();
                walker.out.route(TermId::UNKNOWN, method, &path, handler, range).is_certain = true;
            }
        }
    }
}

fn element<'t>(annotation: Node<'t>, key: &str) -> Option<Node<'t>> {
    annotation
        .field("arguments")?
        .children()
        .find(|pair| pair.field("key").is_some_and(|it| it.text() == key))?
        .field("value")
}

/// A constant is a hole, which the frameworks' pass tries to fill.
fn paths(annotation: Node<'_>) -> Vec<String> {
    let unnamed =
        || annotation.field("arguments")?.children().find(|it| it.kind() != "element_value_pair");
    let value =
        element(annotation, "value").or_else(|| element(annotation, "path")).or_else(unnamed);
    let items = value.into_iter().flat_map(|value| match value.kind() {
        "element_value_array_initializer" => value.children().collect(),
        _ => vec![value],
    });
    let part = |text: &str| match text.strip_prefix('"') {
        Some(literal) => literal.trim_end_matches('"').to_owned(),
        None => format!("${{{text}}}"),
    };
    let spelled = |item: Node<'_>| match item.string() {
        Some(text) => text.to_owned(),
        None => item.text().split('+').map(str::trim).map(part).collect(),
    };
    let paths: Vec<String> =
        items.filter(|it| !it.kind().ends_with("comment")).map(spelled).collect();
    if paths.is_empty() { vec![String::new()] } else { paths }
}
