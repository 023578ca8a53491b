//! C#. Names are found by namespace, and the parts of a partial class are one type.

use super::facts::*;
use super::treesitter::*;
use super::{Family, Language, Semantics};
use crate::base::model::{ImportFlags, SymbolKind};

pub static LANGUAGE: Language = Language {
    name: "csharp",
    extensions: &["cs"],
    family: &FAMILY,
    definition_keywords: "class interface struct enum record",
    test_names: &["*Test", "*Tests"],
    config_names: &["AssemblyInfo"],
    read: |_, source| GRAMMAR.read(&CSharp, source),
};

static FAMILY: Family = Family {
    name: "csharp",
    semantics: Semantics { extension_methods: true, ..Semantics::NAMESPACED },
    prelude: ("prelude.cs", include_str!("prelude.txt")),
    ..Family::PLAIN
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_c_sharp::LANGUAGE.into(), include_str!("csharp.scm"));

struct CSharp;

impl Dialect for CSharp {
    fn visibility(&self, walker: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        let unmarked = if walker.is_in_type() && !declaration.has("internal") {
            Visibility::Private
        } else {
            Visibility::Internal
        };
        Visibility::by_modifiers(walker, declaration, unmarked)
    }

    fn adjust<'t>(&self, _: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        if declaration.has("const") {
            declaration.kind = SymbolKind::Constant;
        }
        declaration
            .traits
            .set(Traits::PARTIAL, declaration.has("partial") && declaration.kind.is_type());
        let rest_type = declaration.node.field("parameters").and_then(|list| list.field("type"));
        declaration.parameters.retain(|&parameter| Some(parameter) != rest_type);
        let extends =
            declaration.parameters.first().is_some_and(|first| first.text().starts_with("this "));
        declaration.traits.set(Traits::EXTENSION_METHOD, extends);
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        if !declaration.kind.is_callable() {
            return;
        }
        let parameters: Vec<DeclId> =
            walker.out.facts.decls_in(walker.out.facts.decl(decl).items).collect();
        // The grammar spreads `params T[] a` over the list itself.
        if let Some((ty, &rest)) = declaration
            .node
            .field("parameters")
            .and_then(|list| list.field("type"))
            .zip(parameters.last())
        {
            walker.out.decl(rest).declared = walker.inside(decl, |walker| walker.ty(ty));
            walker.out.decl(rest).traits |= Traits::REST;
        }
        // An extension method's first parameter is its receiver, and takes no argument.
        if let (true, [receiver, rest @ ..]) =
            (declaration.traits.contains(Traits::EXTENSION_METHOD), &parameters[..])
        {
            walker.out.decl(decl).expected = walker.out.decl(*receiver).declared;
            walker.out.decl(decl).items = walker.out.decls(rest);
        }
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        let name = found.node.field("name").map(Node::text);
        match (node.kind(), node.field("body")) {
            // In `a?.b.c()` the grammar puts `.b.c()` beside `a`, so its first dot stands for `a`.
            ("conditional_access_expression", _) => {
                return walker.in_block(|walker| {
                    let subject = node
                        .tokens()
                        .next()
                        .map_or(TermId::UNKNOWN, |subject| walker.value(subject));
                    walker.local(".".into(), TermId::UNKNOWN, subject);
                    node.children().last().map_or(TermId::UNKNOWN, |access| walker.value(access))
                });
            }
            ("implicit_object_creation_expression", _) => {
                return construct_declared_type(walker, node);
            }
            (".", _) => return walker.out.lookup("."),
            ("using_directive", _) => {
                let path =
                    node.children().last().map_or("", Node::text).trim_start_matches("global::");
                let target = walker.absolute(path.split('<').next().unwrap_or(path));
                walker.import_name(path, target, node, ImportFlags::empty());
                match name.filter(|_| node.children().count() > 1) {
                    Some(alias) => _ = walker.out.alias(walker.out.scope, alias, target),
                    None => walker.open(target),
                }
                if node.text().starts_with("global ") {
                    walker.out.declare_in(DeclId::FILE, protocol::SHARED_IMPORTS, Shape::Variable);
                }
            }
            (_, Some(body)) => walker.in_block(|walker| {
                walker.enter_namespace(name.unwrap_or_default());
                walker.children(body);
            }),
            (_, None) => {
                walker.enter_namespace(name.unwrap_or_default());
                for member in node.children().skip(1) {
                    walker.value(member);
                }
            }
        }
        TermId::UNKNOWN
    }
}

/// `Till till = new(1)` calls a constructor of `Till`.
fn construct_declared_type<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    walker.children(node);
    let holder = node
        .ancestors()
        .find(|it| !matches!(it.kind(), "variable_declarator" | "arrow_expression_clause"));
    let declaration = holder.filter(|it| it.kind().ends_with("_declaration"));
    let Some(ty) = declaration.and_then(|it| it.field("type").or(it.field("returns"))) else {
        return TermId::UNKNOWN;
    };
    let ty = walker.ty(ty);
    walker.out.construction_site(ty, node.start());
    ty
}
