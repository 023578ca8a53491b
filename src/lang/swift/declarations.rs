//! Functions, properties and the payloads of cases. The grammar calls types and names alike `name`,
//! so their parts are told by where they stand.

use super::statements;
use crate::base::model::{SymbolFlags, SymbolKind};
use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn function<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let is_keyword = |it: &Node<'t>| matches!(it.text(), "func" | "init" | "deinit" | "subscript");
    let Some(keyword) = node.tokens().find(is_keyword) else { return };
    let name = keyword.next().filter(|_| keyword.text() == "func").unwrap_or(keyword);
    let of_kind = |kind| move |it: &Node<'t>| it.kind() == kind;
    let generics = node.child("type_parameters").into_iter().flat_map(Node::children);
    let result = node.after("->").and_then(|it| match it.kind() {
        "type_modifiers" => it.next(),
        _ => Some(it),
    });
    let found = Match::new(node, Role::Special)
        .with(Part::Generic, generics.filter(of_kind("type_parameter")))
        .with(Part::Parameter, node.children().filter(of_kind("parameter")))
        .with(Part::Type, result)
        .with(
            Part::Also,
            node.children().filter(|it| matches!(it.kind(), "type_constraints" | "throws_clause")),
        )
        .with(Part::Body, node.field("body").or(node.child("computed_property")));
    let kind = if name.text() == "init" { SymbolKind::Constructor } else { SymbolKind::Function };
    let mut declaration = walker.gather(kind, &found, name);
    let is_operator = !name.text().contains(char::is_alphanumeric);
    if is_operator || matches!(name.text(), "deinit" | "subscript" | "callAsFunction") {
        declaration.flags |= SymbolFlags::CALLED_FROM_OUTSIDE;
    }
    let decl = walker.declare(declaration);
    if name.text() == "subscript" {
        let element = walker.out.declare(protocol::INDEX, Shape::Variable);
        walker.out.decl(element).declared = walker.out.decl(decl).declared;
    }
}

/// `var a: A = x, b = y` is one flat list of patterns, each followed by its own parts.
pub fn properties<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let tokens: Vec<Node<'t>> = node.tokens().collect();
    for binding in tokens.split(|it| it.text() == ",") {
        let part = |kind: &str| binding.iter().copied().find(|it| it.kind() == kind);
        let Some(pattern) = part("pattern") else { continue };
        let value = part("=").and_then(Node::next);
        let name = pattern.field("bound_identifier").or(pattern.child("simple_identifier"));
        let Some(name) = name else {
            let value = walker.statements(value.into_iter());
            if walker.is_local {
                statements::bind(walker, &[pattern], value, true);
            }
            continue;
        };
        let body = part("computed_property").or(part("willset_didset_block"));
        let found = Match::new(node, Role::Special)
            .with(Part::Type, part("type_annotation"))
            .with(Part::Value, value)
            .with(Part::Body, body);
        let mut declaration = walker.gather(SymbolKind::Variable, &found, name);
        // No value goes into a signature, not even that of another name in the same declaration.
        let first_value =
            tokens.iter().find(|it| it.text() == "=").map_or(usize::MAX, |it| it.start());
        declaration.head.end = declaration.head.end.min(first_value);
        let lacks_type = declaration.ty.is_none() && value.is_none();
        let wrapped = declaration.decorators.iter().find_map(|&it| type_in_wrapper(it));
        let decl = walker.declare(declaration);
        if let Some(ty) = wrapped.filter(|_| lacks_type) {
            let named = walker.named(ty);
            walker.out.decl(decl).declared = walker.out.instance(named, &[]);
        }
        if walker.is_local {
            walker.statements(body.into_iter());
        }
    }
}

/// The `Theme` of `@Environment(Theme.self)`, which is the type of a property that states none.
fn type_in_wrapper(attribute: Node<'_>) -> Option<Node<'_>> {
    let argument = attribute.child("navigation_expression")?;
    argument.field("target").filter(|_| argument.text().ends_with(".self"))
}

/// The name of the hidden member that holds the types of a case's associated values.
pub fn payload_name(case: &str) -> String {
    format!("{case}()")
}

pub fn payload<'t>(walker: &mut Walker<'t>, case: DeclId, declaration: &Declaration<'t>) {
    let name = declaration.node.children().find(|it| it.start() == declaration.name_at);
    let Some(list) = name.and_then(Node::next).filter(|it| it.kind() == "enum_type_parameters")
    else {
        return;
    };
    let written = list.children().filter(|it| it.kind().ends_with("_type"));
    let types: Vec<TermId> =
        walker.owned_by(case, |walker| written.clone().map(|it| walker.ty(it)).collect());
    let member = walker.out.declare(payload_name(&declaration.name), Shape::Variable);
    walker.out.decl(member).declared = walker.out.tuple(&types);
    let parameter = |(ty, declared): (Node<'t>, TermId)| {
        let label = ty.previous().filter(|it| it.text() == ":").and_then(Node::previous);
        Decl { name: walker.out.name(label.map_or("", Node::text)), declared, ..Decl::default() }
    };
    let parameters: Vec<Decl> = written.zip(types).map(parameter).collect();
    let case = *walker.out.decl(case);
    made_up_function(walker, Decl { traits: Traits::STATIC, ..case }, &parameters);
}

/// A struct without an initialiser in its body gets one that takes each stored property. The
/// struct stands for it.
pub fn memberwise_initialiser(walker: &mut Walker<'_>, ty: DeclId, declaration: &Declaration<'_>) {
    if declaration.body.is_none_or(|body| body.child("init_declaration").is_some()) {
        return;
    }
    let is_property = |it: &&Decl| {
        (it.parent, it.shape) == (ty, Shape::Variable) && !it.traits.contains(Traits::STATIC)
    };
    let members = walker.out.facts.decls.iter().skip(ty.0 as usize);
    let mut parameters: Vec<Decl> = members.filter(is_property).copied().collect();
    for parameter in &mut parameters {
        let label = parameter.name;
        parameter.expected = walker.out.term(Term::Labelled { of: TermId::UNKNOWN, label });
        parameter.traits = Traits::PROMOTED;
    }
    let initialiser = Decl {
        name: walker.out.name("init"),
        parent: ty,
        traits: Traits::CONSTRUCTOR,
        symbol: walker.out.decl(ty).symbol,
        declared: walker.out.term(Term::This(ty)),
        ..Decl::default()
    };
    made_up_function(walker, initialiser, &parameters);
}

/// Declares a function that the compiler writes. Any parameter may have a default.
fn made_up_function(walker: &mut Walker<'_>, function: Decl, parameters: &[Decl]) {
    let parent = walker.out.declare("", Shape::Function);
    let declare = |parameter: &Decl| {
        let id = walker.out.declare("", Shape::Variable);
        let traits = parameter.traits | Traits::PARAMETER | Traits::OPTIONAL;
        *walker.out.decl(id) = Decl { parent, shape: Shape::Variable, traits, ..*parameter };
        id
    };
    let parameters: Vec<DeclId> = parameters.iter().map(declare).collect();
    let items = walker.out.decls(&parameters);
    *walker.out.decl(parent) = Decl { shape: Shape::Function, items, ..function };
}
