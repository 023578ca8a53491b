//! Cascades, initialiser lists, type promotion and the other forms that have no role.

use crate::base::model::EdgeKind;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn read<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    match node.kind() {
        "cascade" => {
            let Some(target) = node.tokens().next() else { return TermId::UNKNOWN };
            let receiver = walker.value(target);
            for section in node.children().filter(|&it| it != target) {
                cascade_section(walker, section, receiver);
            }
            receiver
        }
        "if_statement" => {
            let otherwise = node.field("alternative");
            walker.in_block(|walker| {
                for part in node.children().filter(|&it| Some(it) != otherwise) {
                    assume(walker, part);
                }
            });
            walker.statements(otherwise.into_iter())
        }
        "identifier_dollar_escaped" => {
            let name = walker.out.lookup(node.text());
            walker.out.site(EdgeKind::Reference, name, node.start());
            name
        }
        "static_member_shorthand" => {
            let ty = walker.expected();
            let member = walker.out.member(ty, node.child("identifier").map_or("", Node::text));
            walker.out.site(EdgeKind::Reference, member, node.start());
            member
        }
        "field_initializer" => {
            let field = walker.out.member(walker.this, node.field("name").map_or("", Node::text));
            walker.out.site(EdgeKind::Write, field, node.start());
            node.field("value").map_or(field, |value| walker.value_expecting(value, field))
        }
        // `: super.named(a)` and `: this(a)` run another constructor.
        _ => {
            let arguments = node.child("arguments").into_iter().flat_map(Node::children);
            let found = Match::new(node, Role::Call).with(Part::Argument, arguments);
            let keyword = node.tokens().find(|it| matches!(it.text(), "this" | "super"));
            walker.call(&match node.child("identifier") {
                Some(name) => found.with(Part::Object, keyword).with(Part::Name, [name]),
                None => found.with(Part::Callee, keyword),
            })
        }
    }
}

/// Reads a part of an `if`, and promotes the variables whose type its condition tests.
fn assume<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let tested = node.child("type_test").filter(|test| !test.text().starts_with("is!"));
    match (node.child("identifier"), tested.and_then(|test| test.child("type"))) {
        (Some(variable), Some(ty)) => {
            walker.value(variable);
            let ty = walker.ty(ty);
            walker.narrow(variable, ty);
        }
        _ if node.kind() == "logical_and_expression" => {
            for operand in node.children() {
                walker.deeper(|walker| assume(walker, operand));
            }
        }
        _ => _ = walker.value(node),
    }
    TermId::UNKNOWN
}

fn cascade_section<'t>(walker: &mut Walker<'t>, section: Node<'t>, receiver: TermId) {
    let mut parts = section.children();
    let Some(first) = parts.next() else { return };
    let assigned: Vec<Node<'t>> = parts.collect();
    let assigns = section.tokens().any(|it| !it.is_named() && it.text().ends_with('='));
    let kind = if assigns { EdgeKind::Write } else { EdgeKind::Reference };
    let target = cascaded(walker, first, receiver, Some(kind));
    for value in assigned {
        walker.value_expecting(value, target);
    }
}

/// A chain that starts at the receiver of a cascade. `kind` is the edge for the name it ends in.
fn cascaded<'t>(
    walker: &mut Walker<'t>,
    node: Node<'t>,
    receiver: TermId,
    kind: Option<EdgeKind>,
) -> TermId {
    walker.deeper(|walker| {
        let arguments = node.field("arguments");
        let name = node.field("property").or(node
            .child("identifier")
            .filter(|_| node.kind() == "cascade_selector" && !node.has_token("[")));
        let inner = node.children().next().filter(|it| it.kind().starts_with("cascade_"));
        let is_callee = arguments.is_some() && name.is_none();
        let inner_kind = (!is_callee).then_some(EdgeKind::Reference);
        let of = inner.map_or(receiver, |inner| cascaded(walker, inner, receiver, inner_kind));
        let named = name.map_or(of, |name| walker.out.member(of, name.text()));
        let at = name.or(arguments).unwrap_or(node).start();
        walker.statements(
            node.children().filter(|&it| ![inner, name, arguments].contains(&Some(it))),
        );
        if let Some(arguments) = arguments {
            let call = walker.invoke(node, named, arguments.children(), &[], false);
            walker.out.site(EdgeKind::Call, call.term, at);
            return call.term;
        }
        if let Some(kind) = kind.filter(|_| name.is_some()) {
            walker.out.site(kind, named, at);
        }
        if node.has_token("[") { walker.out.project(named, protocol::INDEX) } else { named }
    })
}
