//! Swift. The files of a target see each other's names, and any file may extend any type.

mod declarations;
mod expectations;
mod expressions;
mod plist;
mod statements;
mod targets;
mod xcode;

use super::conversions::{Conversions, TEXT_LITERAL};
use super::facts::*;
use super::treesitter::*;
use super::{Family, Language, Semantics};
use crate::base::model::{ImportFlags, SymbolFlags, SymbolKind};

pub static LANGUAGE: Language = Language {
    name: "swift",
    extensions: &["swift"],
    family: &FAMILY,
    definition_keywords: "func class struct enum protocol actor typealias let var",
    test_names: &["*Tests", "*Test"],
    config_names: &["Package"],
    read: |_, source| GRAMMAR.read(&Swift, source),
};

static FAMILY: Family = Family {
    name: "swift",
    semantics: Semantics {
        remote_extensions: true,
        library_subtyping: true,
        common_library_methods: "add append contains encode decode filter first insert map remove \
                                 replacingOccurrences set sorted split string update",
        inherits_overloads: true,
        constructors_named_as_class: false,
        inherited_constructor: Some("init"),
        conversions: &CONVERSIONS,
        ..Semantics::NAMESPACED
    },
    prelude: ("prelude.swift", include_str!("prelude.txt")),
    is_manifest: |name| name == targets::MANIFEST || name == xcode::MANIFEST,
    project: targets::project,
    ..Family::PLAIN
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_swift::LANGUAGE.into(), include_str!("swift.scm"));

/// No value converts to another type, but a literal takes the one that is asked for.
static CONVERSIONS: Conversions = Conversions {
    synonyms: &[("String", TEXT_LITERAL), ("Int", "int"), ("Double", "double"), ("Bool", "bool")],
    widenings: &[
        ("Int", "Double CGFloat Float BinaryInteger Numeric Comparable"),
        ("Double", "CGFloat Float BinaryFloatingPoint Numeric Comparable"),
        ("String", "StringProtocol BidirectionalCollection Collection Sequence"),
        ("__Sequence", "RandomAccessCollection BidirectionalCollection Collection Sequence"),
    ],
    finals: "String Int Double Float CGFloat Bool URL Data Date __Sequence __Map",
    top: Some("Any"),
    ..Conversions::NONE
};

struct Swift;

impl Dialect for Swift {
    fn names_for_own_type(&self) -> &[&str] {
        &["Self"]
    }

    /// `$name` is what the wrapper of a property projects, while `$0` is a closure's parameter.
    fn without_sigil<'t>(&self, name: &'t str) -> &'t str {
        name.strip_prefix('$').filter(|rest| !rest.starts_with(char::is_numeric)).unwrap_or(name)
    }

    fn visibility(&self, _: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        visibility_of(declaration)
    }

    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        walker.file_with_extensions(root);
    }

    fn adjust<'t>(&self, walker: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        match declaration.kind {
            SymbolKind::Class if declaration.has("struct") => declaration.kind = SymbolKind::Struct,
            SymbolKind::Class if declaration.has("enum") => declaration.kind = SymbolKind::Enum,
            SymbolKind::Variant => {
                let raw = declaration.node.descendants().find(|it| it.text() == "=");
                declaration.head.end = raw.map_or(declaration.head.end, Node::start);
            }
            kind if !kind.is_type() && declaration.has("class") => {
                declaration.flags |= SymbolFlags::STATIC;
                declaration.traits |= Traits::STATIC;
            }
            _ => {}
        }
        let is_top_level = walker.out.scope == DeclId::FILE;
        let is_extension = walker.out.facts.decl(walker.out.scope).shape == Shape::Extension;
        match visibility_of(declaration) {
            Visibility::Private if is_top_level || is_extension => {
                declaration.traits |= Traits::FILE_PRIVATE
            }
            Visibility::Internal if is_top_level && !declaration.has("package") => {
                declaration.traits |= Traits::PACKAGE_PRIVATE;
            }
            _ => {}
        }
        if declaration.kind == SymbolKind::Function
            && declaration.name.starts_with("test")
            && walker.is_in_type()
            && walker.out.facts.imports.iter().any(|import| import.specifier == "XCTest")
        {
            declaration.flags |= SymbolFlags::TEST;
        }
        walker.out.facts.has_main |= declaration.decorators.iter().any(|it| it.text() == "@main");
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        walker.register_extension_member(decl);
        match declaration.kind {
            SymbolKind::Variant => declarations::payload(walker, decl, declaration),
            SymbolKind::Struct => declarations::memberwise_initialiser(walker, decl, declaration),
            SymbolKind::Constructor => walker.out.decl(decl).declared = walker.this,
            _ => {}
        }
    }

    fn variables_bound<'t>(&self, walker: &mut Walker<'t>, first: DeclId, holder: Node<'t>) {
        let label = holder.child("simple_identifier").filter(|_| holder.kind() == "parameter");
        if let Some(label) = label.filter(|it| it.text() != "_") {
            walker.out.decl(first).expected = walker.out.labelled(TermId::UNKNOWN, label.text());
        }
    }

    fn label<'t>(&self, argument: Node<'t>) -> Option<&'t str> {
        if argument.kind() != "lambda_literal" {
            return argument.child("value_argument_label").map(Node::text);
        }
        let name = argument.previous().filter(|it| it.text() == ":").and_then(Node::previous);
        Some(name.map_or(protocol::TRAILING, Node::text))
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        match node.kind() {
            "import_declaration" => {
                let path = node.child("identifier").map_or("", Node::text);
                let module = names_in(path).next().unwrap_or_default();
                walker.out.import(module, node.start(), ImportFlags::empty());
            }
            kind if kind.ends_with("property_declaration") => {
                declarations::properties(walker, node)
            }
            kind if kind.ends_with("_declaration") => declarations::function(walker, node),
            kind if kind.ends_with("_statement") || kind == "catch_block" => {
                statements::read(walker, node)
            }
            _ => return expressions::read(walker, node),
        }
        TermId::UNKNOWN
    }
}

/// A case, a requirement and a member of an extension go by their holder unless they say otherwise.
fn visibility_of(declaration: &Declaration<'_>) -> Visibility {
    let written = |node: Node<'_>| {
        node.child("modifiers")?.children().find_map(|modifier| match modifier.text() {
            "public" | "open" => Some(Visibility::Public),
            "private" | "fileprivate" => Some(Visibility::Private),
            "internal" | "package" => Some(Visibility::Internal),
            _ => None,
        })
    };
    let holder = declaration.node.ancestors().nth(1).filter(|holder| {
        declaration.kind == SymbolKind::Variant
            || holder.has_token("extension")
            || holder.has_token("protocol")
    });
    written(declaration.node).or_else(|| written(holder?)).unwrap_or(Visibility::Internal)
}
