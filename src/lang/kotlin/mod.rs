//! Kotlin. It shares Java's family, so each sees the classes of the other.

mod calls;
mod interop;
mod ktor;
mod mending;
mod statements;

use super::facts::*;
use super::treesitter::*;
use super::{Language, java};
use crate::base::model::{EdgeKind, ImportFlags, SymbolFlags, SymbolKind};

pub static LANGUAGE: Language = Language {
    name: "kotlin",
    extensions: &["kt", "kts"],
    family: &java::FAMILY,
    definition_keywords: "fun class interface object typealias val var",
    test_names: &["*Test", "*Tests", "*IT"],
    config_names: &["*.gradle"],
    read: |_, source| GRAMMAR.read_mended(&Kotlin, source, mending::changes),
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_kotlin_ng::LANGUAGE.into(), include_str!("kotlin.scm"));

struct Kotlin;

impl Dialect for Kotlin {
    fn visibility(&self, _: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        match (declaration.has("private"), declaration.has("internal")) {
            (true, _) => Visibility::Private,
            (_, true) => Visibility::Internal,
            _ => Visibility::Public,
        }
    }

    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        walker.out.decl(DeclId::FILE).traits |= Traits::READS_ACCESSORS;
        walker.file_with_extensions(root);
    }

    fn adjust<'t>(&self, walker: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        let node = declaration.node;
        if declaration.kind == SymbolKind::Class {
            adjust_class(declaration);
        } else if declaration.has("const") {
            declaration.kind = SymbolKind::Constant;
        }
        let mut before_name = node.tokens().take_while(|it| it.end() <= declaration.name_at);
        declaration.extended = before_name.find(|it| it.text() == ".").and_then(Node::previous);
        if let Some(accessor) = node.children().find(|it| matches!(it.kind(), "getter" | "setter"))
        {
            declaration.head.end = declaration.head.end.min(accessor.start());
        }
        declaration.also.extend(node.child("type_constraints"));
        // A companion's members are reached through its class, as static ones are.
        if node.ancestors().nth(1).is_some_and(|it| it.kind() == "companion_object") {
            declaration.flags |= SymbolFlags::STATIC;
            declaration.traits |= Traits::STATIC;
        }
        if declaration.has("private") && (!walker.is_in_type() || declaration.extended.is_some()) {
            declaration.traits |= Traits::FILE_PRIVATE;
        }
        if declaration.has("operator") {
            declaration.flags |= SymbolFlags::CALLED_FROM_OUTSIDE;
        }
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        let is_property = declaration.kind == SymbolKind::Property
            || declaration.kind == SymbolKind::Variable && !walker.is_local;
        if is_property && declaration.extended.is_none() {
            interop::accessors(walker, decl, declaration);
        }
        if declaration.traits.contains(Traits::SINGLETON) {
            interop::instance_field(walker, decl);
        }
        if declaration.has("operator") && declaration.name == "invoke" {
            walker.declare_call_operator(decl);
        }
        java::spring::routes(walker, decl, declaration);
    }

    fn variables_bound<'t>(&self, walker: &mut Walker<'t>, first: DeclId, holder: Node<'t>) {
        let before = holder.previous().filter(|it| it.kind() == "parameter_modifiers");
        let mut modifiers =
            before.or(holder.child("modifiers")).into_iter().flat_map(Node::children);
        if modifiers.any(|it| it.text() == "vararg") {
            let element = walker.out.decl(first).declared;
            walker.out.decl(first).declared = walker.out.builtin(protocol::SEQUENCE, &[element]);
            walker.out.decl(first).traits |= Traits::REST;
        }
    }

    fn label<'t>(&self, argument: Node<'t>) -> Option<&'t str> {
        match argument.kind() {
            "lambda_literal" => Some(protocol::TRAILING),
            "value_argument" if argument.has_token("=") => {
                argument.children().next().map(Node::text)
            }
            _ => None,
        }
    }

    fn bind<'t>(&self, walker: &mut Walker<'t>, pattern: Node<'t>, value: TermId) {
        statements::bind(walker, pattern, value);
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        match node.kind() {
            "package_header" => {
                walker.enter_namespace(path_of(node));
                interop::named_facade(walker, node, path_of(node));
            }
            "import" => import(walker, node),
            "companion_object" => companion(walker, node),
            "object_literal" => return object_literal(walker, node),
            "navigation_expression" => return class_literal(walker, node),
            "this_expression" => return labelled_this(walker, node),
            "call_expression" | "binary_expression" => return calls::call(walker, node),
            "lambda_literal" => return calls::lambda(walker, node),
            _ => return statements::read(walker, node),
        }
        TermId::UNKNOWN
    }
}

fn adjust_class(declaration: &mut Declaration<'_>) {
    let node = declaration.node;
    declaration.traits.set(Traits::SINGLETON, node.kind() == "object_declaration");
    if declaration.has("interface") {
        declaration.kind = SymbolKind::Interface;
    } else if declaration.has("enum") {
        declaration.kind = SymbolKind::Enum;
    }
    let list = node.child("primary_constructor").and_then(|it| it.child("class_parameters"));
    declaration.head_parameters = list.into_iter().flat_map(Node::children).collect();
    let is_property = |it: &Node<'_>| it.has_token("val") || it.has_token("var");
    declaration.parameters =
        declaration.head_parameters.iter().copied().filter(is_property).collect();
    for (base, code) in supertypes(node) {
        declaration.bases.push((base, EdgeKind::Extends));
        declaration.also.extend(code);
    }
}

/// Each type behind the colon, with the call of its constructor or the value it is delegated to.
fn supertypes(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, Option<Node<'_>>)> {
    let specifiers = node.child("delegation_specifiers").into_iter().flat_map(Node::children);
    specifiers.filter_map(|specifier| {
        let base = specifier.children().last()?;
        match base.kind() {
            "constructor_invocation" => Some((base.children().next()?, Some(base))),
            "explicit_delegation" => Some((base.children().next()?, base.after("by"))),
            _ => Some((base, None)),
        }
    })
}

/// Reads the supertypes of an object that is no symbol, and gives them all as one type.
fn unnamed_bases<'t>(walker: &mut Walker<'t>, object: Node<'t>) -> TermId {
    let mut bases = Vec::new();
    for (base, code) in supertypes(object) {
        bases.push(walker.ty(base));
        walker.statements(code.into_iter());
    }
    match bases[..] {
        [] => TermId::UNKNOWN,
        [only] => only,
        _ => walker.out.intersection(&bases),
    }
}

fn object_literal<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let base = unnamed_bases(walker, node);
    node.child("class_body").map_or(base, |body| walker.anonymous_class(base, body))
}

fn companion<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    unnamed_bases(walker, node);
    let class = walker.out.term(Term::ThisType(walker.out.scope));
    let name = node.field("name").map_or("Companion", Node::text);
    let companion = walker.out.declare(name, Shape::Variable);
    walker.out.decl(companion).value = class;
    if let Some(body) = node.child("class_body") {
        walker.children(body);
    }
}

/// `Till::class`, or the same of a value.
fn class_literal<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let named = walker.statements(node.children().take(1));
    let ty = walker.out.instance(named, &[]);
    walker.out.builtin("KClass", &[ty])
}

/// `this@Till` is the receiver of the class or of the extension function with that name.
fn labelled_this<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let label = walker.out.name(node.child("identifier").map_or("", Node::text));
    match walker.out.enclosing(|decl| decl.name == label) {
        Some(id) if walker.out.decl(id).shape.has_members() => walker.out.term(Term::This(id)),
        Some(id) => walker.out.decl(id).expected,
        None => TermId::UNKNOWN,
    }
}

fn path_of(statement: Node<'_>) -> &str {
    statement.children().next().map_or("", Node::text)
}

fn import<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let path = path_of(node);
    let target = walker.absolute(path);
    walker.import_name(path, target, node, ImportFlags::empty());
    let name = node.after("as").map(Node::text).or(names_in(path).last());
    match name.filter(|_| !node.has_token("*")) {
        Some(name) => _ = walker.out.alias(walker.out.scope, name, target),
        None => walker.open(target),
    }
}
