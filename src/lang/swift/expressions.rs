//! Calls with their trailing closures, closures, and members of the type that the context implies.

use super::expectations;
use crate::base::model::EdgeKind;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn read<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let expected = expectations::of(walker, node);
    match node.kind() {
        "ternary_expression"
        | "nil_coalescing_expression"
        | "array_literal"
        | "tuple_expression" => expectations::compound(walker, node, expected),
        "lambda_literal" => closure(walker, node, expected),
        "prefix_expression" => {
            let member = implied_member(walker, node, expected);
            walker.out.site(EdgeKind::Reference, member, node.start());
            member
        }
        "equality_expression" => {
            let left = node.field("lhs").map_or(TermId::UNKNOWN, |it| walker.value(it));
            if let Some(right) = node.field("rhs") {
                walker.value_expecting(right, left);
            }
            walker.scalar("bool")
        }
        _ => call(walker, node, expected),
    }
}

/// `.name` is a static member of the type that is asked for.
fn implied_member<'t>(walker: &mut Walker<'t>, node: Node<'t>, expected: TermId) -> TermId {
    walker.out.member(expected, node.field("target").map_or("", Node::text))
}

fn call<'t>(walker: &mut Walker<'t>, node: Node<'t>, expected: TermId) -> TermId {
    let Some(first) = node.children().next() else { return TermId::UNKNOWN };
    let is_suffix = |it: &Node<'t>| matches!(it.kind(), "call_suffix" | "constructor_suffix");
    let mut suffixes: Vec<Node<'t>> = node.children().filter(is_suffix).collect();
    let mut callee = without_operators(walker, first);
    // A trailing closure may be read as a call of the call before it.
    if suffixes.iter().all(|it| it.child("value_arguments").is_none())
        && let Some(own) = callee.children().find(is_suffix).filter(|it| it.text().starts_with('('))
        && let Some(inner) = callee.children().next()
    {
        suffixes.insert(0, own);
        callee = without_operators(walker, inner);
    }
    let arguments =
        suffixes.iter().flat_map(|it| it.children()).flat_map(|part| match part.kind() {
            "value_arguments" => part.children().collect(),
            "lambda_literal" => vec![part],
            _ => Vec::new(),
        });
    if suffixes.first().is_some_and(|it| it.text().starts_with('[')) {
        let collection = walker.value(callee);
        walker.statements(arguments);
        return walker.out.project(collection, protocol::INDEX);
    }
    if node.kind() == "macro_invocation" || callee.text() == "defer" {
        walker.statements(arguments);
        return TermId::UNKNOWN;
    }
    if matches!(callee.kind(), "array_literal" | "array_type") {
        walker.statements(arguments);
        let element = callee.children().next().map_or(TermId::UNKNOWN, |it| walker.ty(it));
        return walker.out.builtin(protocol::SEQUENCE, &[element]);
    }
    if is_implied(callee) {
        let member = implied_member(walker, callee, expected);
        let call = walker.invoke(node, member, arguments, &[], false);
        walker.out.site(EdgeKind::Call, call.term, callee.start());
        return expected;
    }
    let found = Match::new(node, Role::Call).with(Part::Callee, [callee]);
    walker.call(&found.with(Part::Argument, arguments))
}

fn is_implied(node: Node<'_>) -> bool {
    node.kind() == "prefix_expression" && node.has_token(".")
}

/// The grammar reads `a + f(x)` as `(a + f)(x)`. This reads the `a`, and gives the `f`.
fn without_operators<'t>(walker: &mut Walker<'t>, mut callee: Node<'t>) -> Node<'t> {
    loop {
        let operand = match callee.kind() {
            "prefix_expression" if !is_implied(callee) => callee.field("target"),
            "try_expression" | "await_expression" => callee.field("expr"),
            _ => ["rhs", "if_nil", "if_false", "end"].iter().find_map(|name| callee.field(name)),
        };
        let Some(operand) = operand else { return callee };
        walker.statements(callee.children().filter(|&it| it != operand));
        callee = operand;
    }
}

fn closure<'t>(walker: &mut Walker<'t>, node: Node<'t>, expected: TermId) -> TermId {
    let head = node.field("type");
    let list = head.and_then(|it| it.child("lambda_function_type_parameters"));
    let parameters = list.into_iter().flat_map(Node::children).collect();
    let closure = Closure { parameters, unwritten: &["$0", "$1"], expected, ..Closure::default() };
    walker.closure(&closure, |walker| {
        for capture in node.field("captures").into_iter().flat_map(Node::children) {
            if let Some((name, value)) = capture.field("name").zip(capture.after("=")) {
                let value = walker.value(value);
                walker.local(name.text().into(), TermId::UNKNOWN, value);
            }
        }
        let declared = head.and_then(|it| it.after("->")).map(|ty| walker.ty(ty));
        let last = walker.statements(node.child("statements").into_iter());
        declared.unwrap_or(last)
    })
}
