//! Functions, accessors and constructors, which the grammar splits into a signature and a body.

use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn declare<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let holder = node.child("method_signature").unwrap_or(node);
    let Some(signature) = holder.children().find(|it| it.kind().ends_with("_signature")) else {
        walker.children(node);
        return;
    };
    let names: Vec<Node<'t>> = signature.fields("name").filter(|it| it.is_named()).collect();
    let Some(name) = names.last().copied().or(signature.field("operator")) else { return };
    let listed = signature.child("formal_parameter_list").into_iter().flat_map(Node::children);
    let parameters = listed.flat_map(|it| match it.kind() {
        "optional_formal_parameters" => it.children().collect(),
        _ => vec![it],
    });
    let before_body =
        holder.children().filter(|it| matches!(it.kind(), "initializers" | "redirection"));
    let body =
        node.child("function_body").and_then(|it| it.children().last().or(it.tokens().nth(1)));
    let found = Match::new(node, Role::Special)
        .with(
            Part::Generic,
            signature.child("type_parameters").into_iter().flat_map(Node::children),
        )
        .with(Part::Parameter, parameters.filter(|it| it.kind() == "formal_parameter"))
        .with(Part::Type, signature.field("return_type"))
        .with(Part::Also, before_body.chain(signature.field("target")))
        .with(Part::Body, body);
    let mut declaration = walker.gather(SymbolKind::Function, &found, name);
    declaration.head.end = signature.end();
    declaration.modifiers.extend(holder.has_token("static").then_some("static"));
    let constructs = signature.kind().ends_with("constructor_signature");
    match signature.kind() {
        _ if constructs && names.len() == 1 => declaration.kind = SymbolKind::Constructor,
        // A named constructor is called like a static method.
        _ if constructs => {
            declaration.shown_as = Some(SymbolKind::Constructor);
            declaration.traits |= Traits::STATIC;
        }
        "getter_signature" | "setter_signature" => {
            declaration.shown_as = walker.is_in_type().then_some(SymbolKind::Property);
            declaration.traits |= Traits::GETTER;
        }
        "operator_signature" => declaration.flags |= SymbolFlags::CALLED_FROM_OUTSIDE,
        _ => {}
    }
    let decl = walker.declare(declaration);
    if constructs {
        walker.out.decl(decl).declared = walker.this;
        // A constructor is complete without a body.
        walker.out.decl(decl).traits -= Traits::BODILESS;
        let symbol = walker.out.decl(decl).symbol;
        if let Some(symbol) = walker.out.symbol(symbol) {
            symbol.flags -= SymbolFlags::ABSTRACT;
        }
    }
}

/// `this.name` and `super.name` set a field, and have its type.
pub fn parameter<'t>(walker: &mut Walker<'t>, decl: DeclId, node: Node<'t>) {
    if node.parent().is_some_and(|list| list.kind() == "optional_formal_parameters") {
        walker.out.decl(decl).traits |= Traits::OPTIONAL;
    }
    let promoted = node.children().find(|it| it.kind().ends_with("_formal_parameter"));
    if let Some(name) = promoted.and_then(|it| it.field("name")) {
        let field = walker.out.member(walker.this, name.text());
        walker.out.site(EdgeKind::Write, field, name.start());
        walker.out.decl(decl).declared = field;
        walker.out.decl(decl).traits |= Traits::PROMOTED;
    }
}
